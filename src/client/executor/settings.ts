// What an agent tells its executors through their environment.
import { existsSync } from 'node:fs';
import type { TlsOptions } from '../../mesos/connection.js';
import { parseDuration } from '../../mesos/durations.js';
import { invalid, messageOf } from '../../util/errors.js';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface ExecutorSettings {
  frameworkId: string;
  executorId: string;
  url: URL;
  socketPath: string | undefined;
  tls: TlsOptions;
  token: string | undefined;
  checkpoint: boolean;
  /** How long to wait for an agent that has gone. */
  recoveryMs: number;
  /** How long a restarted agent waits for us. */
  backoffMaxMs: number;
  shutdownGraceMs: number;
}

export function readExecutorSettings(env: Environment): ExecutorSettings {
  const required = (name: string): string => {
    const value = env[name];
    if (!value) throw invalid(`${name} is not set. An executor is started by a Mesos agent, not by hand.`);
    return value;
  };
  const isOn = (name: string): boolean => env[name] === '1' || env[name] === 'true';
  const duration = (name: string, fallback: string): number => {
    try {
      return parseDuration(env[name] || fallback);
    } catch (error) {
      throw invalid(`${name}: ${messageOf(error)}`);
    }
  };

  // An agent names its socket even to an executor in an image, where it is not mounted.
  const named = env['MESOS_DOMAIN_SOCKET'] || undefined;
  const socketPath = named && env['MESOS_AGENT_ENDPOINT'] && !existsSync(named) ? undefined : named;
  const scheme = isOn('LIBPROCESS_SSL_ENABLED') ? 'https' : 'http';
  const origin = socketPath ? 'http://localhost' : `${scheme}://${required('MESOS_AGENT_ENDPOINT')}`;
  if (!URL.canParse(origin)) throw invalid('MESOS_AGENT_ENDPOINT is not an address such as 10.0.0.5:5051.');
  // On its domain socket, an agent answers only under the name of its process, such as `slave(1)`.
  const agentName = socketPath && env['MESOS_SLAVE_PID']?.split('@')[0];
  return {
    frameworkId: required('MESOS_FRAMEWORK_ID'),
    executorId: required('MESOS_EXECUTOR_ID'),
    url: new URL(`${agentName ? `/${agentName}` : ''}/api/v1/executor`, origin),
    socketPath,
    tls: {
      caFile: env['LIBPROCESS_SSL_CA_FILE'],
      certFile: env['LIBPROCESS_SSL_CERT_FILE'],
      keyFile: env['LIBPROCESS_SSL_KEY_FILE'],
      // As in Mesos's own executors, which check the agent's certificate only when told to.
      insecure: !isOn('LIBPROCESS_SSL_VERIFY_SERVER_CERT') && !isOn('LIBPROCESS_SSL_VERIFY_CERT'),
    },
    token: env['MESOS_EXECUTOR_AUTHENTICATION_TOKEN'] || undefined,
    checkpoint: isOn('MESOS_CHECKPOINT'),
    recoveryMs: duration('MESOS_RECOVERY_TIMEOUT', '15mins'),
    backoffMaxMs: duration('MESOS_SUBSCRIPTION_BACKOFF_MAX', '2secs'),
    shutdownGraceMs: duration('MESOS_EXECUTOR_SHUTDOWN_GRACE_PERIOD', '5secs'),
  };
}
