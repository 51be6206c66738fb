// Whether a task that does not exist yet could start.
import { checkPlaceable } from '../../../framework/placement/place.js';
import { survey } from '../../../framework/waits/survey.js';
import { amountsOf, countsOf, reasonsOf, remediesOf, roomIn } from '../../../framework/waits/wording.js';
import { checkJob } from '../../../job/check.js';
import type { JobSpec } from '../../../job/spec.js';
import { needCluster } from '../request.js';
import type { Answer, WhyRequest } from './answer.js';

export async function explainNewTask(request: WhyRequest, spec: JobSpec, role: string | undefined): Promise<Answer> {
  const { framework, quick } = request;
  checkJob(spec);
  checkPlaceable(spec);
  await needCluster(request);
  // A few offers say nothing of the rest of the cluster.
  if (!framework.cluster.loaded && framework.cluster.error) throw framework.cluster.error;
  const capacity = await framework.surveys.capacity(quick, role);
  const found = await survey(capacity, { spec, instances: 1, now: Date.now() });
  const reasons = reasonsOf(found, capacity);
  const task = `A task of ${amountsOf(found.needs) || 'that kind'} in the role ${capacity.roles.join(' or ')}`;
  return {
    summary: reasons.length > 0 ? `${task} would wait.` : `${task} could start: ${roomIn(found)}.`,
    reasons,
    agents: countsOf(found),
    remedies: remediesOf(found, 1, capacity.frameworkName),
    missing: framework.cluster.holdings.gaps,
  };
}
