// An executor that knows nothing of mesos-ts. It answers each message with its task's data and that message.
import { randomUUID } from 'node:crypto';

const { MESOS_AGENT_ENDPOINT, MESOS_FRAMEWORK_ID, MESOS_EXECUTOR_ID, MESOS_EXECUTOR_AUTHENTICATION_TOKEN } =
  process.env;
const token = MESOS_EXECUTOR_AUTHENTICATION_TOKEN && { Authorization: `Bearer ${MESOS_EXECUTOR_AUTHENTICATION_TOKEN}` };

const send = (call) =>
  fetch(`http://${MESOS_AGENT_ENDPOINT}/api/v1/executor`, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json', Accept: 'application/json', ...token },
    body: JSON.stringify({
      framework_id: { value: MESOS_FRAMEWORK_ID },
      executor_id: { value: MESOS_EXECUTOR_ID },
      ...call,
    }),
  });

let greeting;

async function handle({ type, launch, message }) {
  if (type === 'SHUTDOWN') process.exit(7);
  if (type === 'MESSAGE') await send({ type, message: { data: btoa(greeting + atob(message.data)) } });
  if (type !== 'LAUNCH') return;
  greeting = atob(launch.task.data);
  const uuid = Buffer.from(randomUUID().replaceAll('-', ''), 'hex').toString('base64');
  const status = { task_id: launch.task.task_id, state: 'TASK_RUNNING', source: 'SOURCE_EXECUTOR', uuid };
  await send({ type: 'UPDATE', update: { status } });
}

let unread = Buffer.alloc(0);
for await (const chunk of (await send({ type: 'SUBSCRIBE', subscribe: {} })).body) {
  unread = Buffer.concat([unread, chunk]);
  for (let start; (start = unread.indexOf('\n') + 1) > 0;) {
    const end = start + Number(unread.toString('ascii', 0, start));
    if (unread.length < end) break;
    await handle(JSON.parse(unread.toString('utf8', start, end)));
    unread = unread.subarray(end);
  }
}
