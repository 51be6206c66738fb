// An executor with no dependencies. It echoes messages, exits on `exit N`, and stays away for good after `desert`.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

const { MESOS_AGENT_ENDPOINT, MESOS_FRAMEWORK_ID, MESOS_EXECUTOR_ID } = process.env;
const ids = { framework_id: { value: MESOS_FRAMEWORK_ID }, executor_id: { value: MESOS_EXECUTOR_ID } };
let returns = true;

const call = (type, body) =>
  fetch(`http://${MESOS_AGENT_ENDPOINT}/api/v1/executor`, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify({ ...ids, type, [type.toLowerCase()]: body }),
  });

const update = (task_id, state) =>
  call('UPDATE', {
    status: {
      task_id,
      state,
      source: 'SOURCE_EXECUTOR',
      uuid: Buffer.from(randomUUID().replaceAll('-', ''), 'hex').toString('base64'),
    },
  });

async function handle({ type, launch, kill, message }) {
  const text = Buffer.from(message?.data ?? '', 'base64').toString();
  if (launch) await update(launch.task.task_id, 'TASK_RUNNING');
  if (kill) await update(kill.task_id, 'TASK_KILLED');
  if (type === 'SHUTDOWN') process.exit(0);
  if (text.startsWith('exit ')) process.exit(Number(text.slice(5)));
  if (text === 'desert') returns = false;
  if (message) await call('MESSAGE', message);
}

async function listen() {
  let rest = '';
  for await (const chunk of (await call('SUBSCRIBE', {})).body) {
    rest += Buffer.from(chunk).toString('latin1');
    for (let head; (head = /^(\d+)\n/.exec(rest)) && rest.length >= head[0].length + Number(head[1]);) {
      const end = head[0].length + Number(head[1]);
      await handle(JSON.parse(rest.slice(head[0].length, end)));
      rest = rest.slice(end);
    }
  }
}

for (; ; await sleep(50)) if (returns) await listen().catch(() => {});
