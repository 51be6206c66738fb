// What the master's port answers, with a leader and without one.
import { serveOpenPath } from '../http/about.js';
import { replyJson } from '../http/calls.js';
import { FILE_ENDPOINTS } from '../http/files.js';
import { authenticate, Refusal, unauthorized, type Exchange, type Handler } from '../http/server.js';
import { LOOPBACK } from '../messages.js';
import type { Credential } from '../settings.js';
import { ENDPOINTS } from './endpoints.js';
import { aboutMaster } from './metrics.js';
import { serveOperator } from './operator-api.js';
import { serveScheduler } from './scheduler-api.js';
import type { Master } from './state.js';

const pathOf = ({ url }: Exchange): string => url.pathname.replace(/^\/master(?=\/)/, '').replace(/\/$/, '');

export function leaderRoutes(master: Master, credential: Credential | undefined): Handler {
  return async (exchange) => {
    const path = pathOf(exchange);
    if (serveOpenPath(exchange, path)) return;
    if (path === '/api/v1/scheduler')
      return serveScheduler(master, exchange, authenticate(exchange, credential, 'mesos-master-scheduler'));
    if (path === '/api/v1') {
      if (!master.settings.operatorApi) throw unauthorized('mesos-master-readwrite');
      return serveOperator(master, exchange, authenticate(exchange, credential, 'mesos-master-readwrite'));
    }
    if (path === '/redirect') throw new Refusal(307, '', { Location: `//${LOOPBACK}:${master.info.port}` });
    const endpoint = ENDPOINTS.get(path);
    const serveFile = FILE_ENDPOINTS.get(path);
    if (!endpoint && !serveFile) throw new Refusal(404, '404 Not Found.');
    authenticate(exchange, credential, 'mesos-master-readonly');
    if (!endpoint) return serveFile?.(master.files, exchange);
    replyJson(exchange, endpoint(master, exchange.url.searchParams, aboutMaster(master, credential !== undefined)));
  };
}

/** A master that does not lead: it sends callers to the port that it takes for the leader's, or knows of none. */
export function followerRoutes(leaderPort: number | undefined): Handler {
  return (exchange) => {
    const path = pathOf(exchange);
    if (serveOpenPath(exchange, path)) return;
    if (path === '/metrics/snapshot') return replyJson(exchange, { 'master/elected': 0 });
    if (leaderPort === undefined) throw new Refusal(503, 'No leader elected');
    throw new Refusal(307, '', { Location: `//${LOOPBACK}:${leaderPort}/master${path}${exchange.url.search}` });
  };
}
