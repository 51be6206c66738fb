// Acts out the notes of the recording of roles and quota. The cluster has two agents with 20 ports each.
import { waitFor } from '../support/wait.js';
import { amount, askMaster, frameworkInfo, scalar, Scheduler } from './wire.js';

export function roleSteps(cluster) {
  const schedulers = [];
  let agent_id;
  const reserved = (role) => [scalar('cpus', 1, { reservations: [{ type: 'DYNAMIC', role }] })];
  const subscribe = async (name, role, wishes) => {
    const scheduler = await Scheduler.subscribe(cluster, frameworkInfo({ name, roles: [role] }), wishes);
    schedulers.push(scheduler);
    return scheduler;
  };
  const offered = ({ offers }, name) => offers.reduce((sum, offer) => sum + (amount(offer, name) ?? 0), 0);

  return {
    'one cpu is reserved for db, and one for web/front': async () => {
      agent_id = (await askMaster(cluster, 'GET_AGENTS')).get_agents.agents[0].agent_info.id;
      for (const role of ['db', 'web/front'])
        await askMaster(cluster, 'RESERVE_RESOURCES', { agent_id, resources: reserved(role) });
    },
    'a framework of web/back runs a task with 2 cpus, and holds offers of the rest': async () => {
      const scheduler = await subscribe('back', 'web/back');
      const resources = [scalar('cpus', 2), scalar('mem', 64)];
      await scheduler.launch([['back', 'sleep 600', { resources }]], (offer) => amount(offer, 'cpus') === 4);
      await scheduler.update('back', 'TASK_RUNNING');
      await waitFor('the rest', () => offered(scheduler, 'mem') === 8128);
    },
    'all frameworks give their offers back, and take no more': async () => {
      for (const scheduler of schedulers) {
        await scheduler.call('SUPPRESS', {});
        await scheduler.call('DECLINE', { offer_ids: scheduler.offers.splice(0).map(({ id }) => id) });
      }
      await waitFor('no offers', async () =>
        (await askMaster(cluster, 'GET_FRAMEWORKS')).get_frameworks.frameworks.every(({ offers }) => !offers),
      );
    },
    'the newest framework takes offers again': async () => {
      const scheduler = schedulers.at(-1);
      await scheduler.call('REVIVE', {});
      await waitFor('offers', () => scheduler.offers.length > 0);
    },
    'a framework of batch subscribes': async () => {
      const scheduler = await subscribe('batch', 'batch');
      await waitFor('its guarantee', () => offered(scheduler, 'cpus') >= 3);
    },
    'all frameworks are removed, and the reservations too': async () => {
      for (const { id } of schedulers) await askMaster(cluster, 'TEARDOWN', { framework_id: id });
      for (const role of ['db', 'web/front'])
        await askMaster(cluster, 'UNRESERVE_RESOURCES', { agent_id, resources: reserved(role) });
    },
  };
}
