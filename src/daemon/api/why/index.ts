// Answers `why`: finds what a name means, and passes it to the part that explains such a thing.
import type { Job } from '../../../framework/state/state.js';
import { agentName } from '../../../framework/waits/wording.js';
import type { WhyQuery } from '../../../rpc/why.js';
import { MesosError } from '../../../util/errors.js';
import { quote } from '../../../util/text.js';
import { SUBJECT_KINDS, type Explanation, type SubjectKind } from '../../../views/reasons.js';
import { bestOf, exactly, Fit, type Match } from '../name-match.js';
import { awaitNames, catchUp, type ApiRequest } from '../request.js';
import { explainAgent } from './agent.js';
import type { Answer, WhyRequest } from './answer.js';
import { explainCluster } from './attention.js';
import { explainFramework } from './framework.js';
import { explainJob } from './job.js';
import { explainNewTask } from './new-task.js';
import { explainTask } from './task.js';

interface Subject extends Pick<Explanation, 'subject' | 'subject_kind'> {
  explain: () => Promise<Answer>;
}

/** A `run` that has found no place yet has neither a task nor a listed job. */
const waitingRun = ({ framework }: ApiRequest, name: string): Match<Job> | undefined =>
  exactly([...framework.state.waitingJobs].findLast(({ oneOff, spec }) => oneOff && spec.id === name));

function matchSubject(request: WhyRequest, name: string, kind: SubjectKind): Match<Subject> | undefined {
  const { names, framework } = request;
  const as = <T>(
    found: Match<T> | undefined,
    nameOf: (item: T) => string,
    explain: (request: WhyRequest, item: T) => Promise<Answer>,
  ): Match<Subject> | undefined =>
    found && {
      fit: found.fit,
      get() {
        const item = found.get();
        return { subject: nameOf(item), subject_kind: kind, explain: () => explain(request, item) };
      },
    };
  switch (kind) {
    case 'job':
      return as(names.matchJob(name) ?? waitingRun(request, name), (job) => job.spec.id, explainJob);
    case 'task':
      return as(names.matchTask(name), (task) => task.name, explainTask);
    case 'framework':
      return as(names.matchFramework(name), ({ id }) => framework.cluster.state.frameworkName(id), explainFramework);
    case 'agent':
      return as(names.matchAgent(name), agentName, explainAgent);
  }
}

async function subjectOf(request: WhyRequest, { name, kind, job, role }: WhyQuery): Promise<Subject> {
  if (job) return { subject: null, subject_kind: 'request', explain: () => explainNewTask(request, job, role) };
  if (name === undefined) return { subject: null, subject_kind: 'cluster', explain: () => explainCluster(request) };
  await awaitNames(request, [name]);
  const found: (Match<Subject> | undefined)[] = [];
  for (const each of kind ? [kind] : SUBJECT_KINDS) {
    found.push(matchSubject(request, name, each));
    if ((found.at(-1)?.fit ?? Fit.IdEnd) < Fit.IdEnd) break;
  }
  const best = bestOf(found);
  if (!best)
    throw new MesosError(
      'not_found',
      `There is no ${kind ?? 'job, task, framework or agent'} ${quote(name)}. ${request.framework.cluster.warning ?? "'mesos-ts why' with no name says what needs attention."}`,
    );
  const rivals = found.flatMap((each) => (each?.fit === best.fit ? each.get().subject_kind : []));
  if (rivals.length > 1)
    throw new MesosError(
      'ambiguous',
      `${quote(name)} ends the id of more than one thing. Add --kind ${rivals.join(' or --kind ')}.`,
    );
  return best.get();
}

export async function why(given: ApiRequest, query: WhyQuery): Promise<Explanation> {
  const request = { ...given, quick: query.quick === true };
  const { cluster } = request.framework;
  if (!request.quick) await Promise.all([cluster.settled(false, request.signal), catchUp(request)]);
  const { explain, ...subject } = await subjectOf(request, query);
  const { summary, reasons = [], agents = null, stderr = null, remedies = [], missing = [] } = await explain();
  const gaps = cluster.warning ? [cluster.warning, ...missing] : missing;
  return { ...subject, summary, reasons, agents, stderr, remedies, missing: gaps };
}
