// The rig, with agents whose resources are counted and tasks that do as they are told.
import { forgetAllocated, unknownAgent } from '../../src/cluster/records.js';
import { unallocatedOn } from '../../src/cluster/unallocated.js';
import { describeHold } from '../../src/framework/jobs/holds.js';
import { changesFor, restartOf, scalingOf, submissionOf } from '../../src/framework/jobs/submission.js';
import { hasLostItsPlace } from '../../src/framework/placement/occupancy.js';
import { liveTasks } from '../../src/framework/state/state.js';
import { parseConstraint } from '../../src/job/check.js';
import { parseResources } from '../../src/mesos/resource-text.js';
import { rig } from './rig.js';

export const CHECKED = { healthCheck: { protocol: 'COMMAND', command: 'true' } };

/** There is one agent for each of `racks`, named a1, a2 and so on. */
export function simulation(t, racks = ['r1', 'r2', 'r3'], resources = 'cpus:8;mem:4096;ports:[80-83]') {
  const parts = rig(t);
  const { state, store, launcher, supervisor, sender, report } = parts;
  const agents = parts.cluster.state.agents.byId;
  racks.forEach((rack, position) => {
    const hostname = `a${position + 1}`;
    const attributes = [{ name: 'rack', type: 'TEXT', text: { value: rack } }];
    const id = `S-${hostname}`;
    agents.set(id, { ...unknownAgent(id), hostname, attributes, resources: parseResources(resources) });
  });
  sender.sendWhenStored = () => {};

  function recount() {
    for (const agent of agents.values()) {
      agent.tasks = state.liveByAgent.get(agent.id) ?? [];
      forgetAllocated(agent);
    }
  }
  const carryOut = (submission, instances) =>
    changesFor(submission, { agents, instances }).forEach((change) => store.record(change));
  const live = () => liveTasks(state).sort((a, b) => a.createdAt - b.createdAt || a.index - b.index);
  const reachable = () => live().filter((task) => agents.get(task.agentId).state === 'active');
  let updates = 0;

  const world = {
    ...parts,
    agents,
    live,
    reachable,
    job: (id = 'job') => state.jobsByName.get(id),
    /** As `submit --replace`. Constraints are in their short form. */
    submit({ constraints, ...more } = {}) {
      const spec = { id: 'job', cmd: 'true', instances: 1, cpus: 1, mem: 32, ...more };
      if (constraints?.length) spec.constraints = constraints.map(parseConstraint);
      carryOut(submissionOf(world.job(spec.id), spec, true));
      return world.job(spec.id);
    },
    restart: () => carryOut(restartOf(world.job()), world.job().instances.length),
    scale: (instances) => store.record(scalingOf(world.job(), instances, agents)),
    /** Offers what these agents have free, or all of them. */
    offer(...hostnames) {
      recount();
      const offering = [...agents.values()].filter(
        (agent) => agent.state === 'active' && (hostnames.length === 0 || hostnames.includes(agent.hostname)),
      );
      const offers = offering.map((agent) => ({
        ...parts.offer(agent.hostname),
        attributes: agent.attributes,
        resources: unallocatedOn(agent),
      }));
      launcher.placeWaiting(offers, { agentsListed: true });
    },
    report: (task, name, more) => report(task, name, { uuid: `u${++updates}`, ...more }),
    run: (task) => world.report(task, 'RUNNING', { healthy: true }),
    /** Moves the clock, and carries out the plans. */
    tick(ms = 1000) {
      t.mock.timers.tick(ms);
      recount();
      supervisor.tick(Date.now());
    },
    /** Rounds in which nothing goes wrong: launches start, kills take effect, and a second passes. */
    rounds(times = 1, afterEach = () => {}) {
      for (let round = 0; round < times; round++) {
        world.offer();
        afterEach();
        for (const task of reachable()) {
          if (task.kill) world.report(task, 'KILLED');
          else if (task.state !== 'TASK_RUNNING') world.run(task);
        }
        world.tick();
        afterEach();
      }
    },
    lose(agent) {
      agent.state = 'unreachable';
      for (const task of state.liveByAgent.get(agent.id) ?? []) report(task, 'UNREACHABLE', { unreachableAt: 1 });
    },
    restore(agent) {
      agent.state = 'active';
      for (const task of state.liveByAgent.get(agent.id) ?? []) {
        if (task.replaced === 'lost' && !task.kill && hasLostItsPlace(state, task, agents))
          store.record({ kind: 'kill', ids: [task.id], cause: 'replaced' });
        world.run(task);
      }
    },
    holds: (id) => supervisor.planOf(world.job(id), Date.now()).holds().map(describeHold),
    hosts: (tasks = live()) => tasks.map(({ hostname }) => hostname).sort(),
  };
  return world;
}
