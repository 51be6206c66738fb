// Channels that are already joined to a driver's framework messages.
import type { ExecutorDriver } from '../client/executor/driver.js';
import type { ExecutorAddress, ExecutorMessage, SchedulerDriver } from '../client/scheduler/driver.js';
import { MessageChannel, type MessageChannelOptions } from './channel.js';

export type ChannelOptions = Omit<MessageChannelOptions, 'transmit'>;

class JoinedChannel extends MessageChannel {
  constructor(
    options: MessageChannelOptions,
    private readonly onClose: () => void,
  ) {
    super(options);
  }

  override close(reason?: Error): void {
    this.onClose();
    super.close(reason);
  }
}

/** One handler serves all of a driver's channels, so a message costs the same however many there are. */
const routes = new WeakMap<SchedulerDriver, Map<string, MessageChannel>>();

const keyOf = ({ agentId, executorId }: ExecutorAddress): string => `${agentId}/${executorId}`;

function routesOf(driver: SchedulerDriver): Map<string, MessageChannel> {
  const known = routes.get(driver);
  if (known) return known;
  const channels = new Map<string, MessageChannel>();
  routes.set(driver, channels);
  driver.on('frameworkMessage', (message: ExecutorMessage) => channels.get(keyOf(message))?.receive(message.data));
  driver.on('executorLost', (executor) => channels.get(keyOf(executor))?.close());
  void driver.join().then(() => channels.forEach((channel) => channel.close()));
  return channels;
}

/** A scheduler's end. It closes with the executor or the driver, and replaces an earlier channel to that executor. */
export function channelToExecutor(
  driver: SchedulerDriver,
  executor: ExecutorAddress,
  options: ChannelOptions = {},
): MessageChannel {
  const channels = routesOf(driver);
  const key = keyOf(executor);
  channels.get(key)?.close();
  const channel: MessageChannel = new JoinedChannel(
    { ...options, transmit: (data) => driver.message({ ...executor, data }) },
    () => channels.get(key) === channel && channels.delete(key),
  );
  channels.set(key, channel);
  return channel;
}

/** An executor's end. It closes with the driver. */
export function channelToScheduler(driver: ExecutorDriver, options: ChannelOptions = {}): MessageChannel {
  const receive = (data: Uint8Array): void => channel.receive(data);
  const channel = new JoinedChannel({ ...options, transmit: (data) => driver.message(data) }, () =>
    driver.off('frameworkMessage', receive),
  );
  void driver.join().then(() => channel.close());
  driver.on('frameworkMessage', receive);
  return channel;
}
