// Uses the commands on a local cluster, and notes the exit code, JSON fields and piped columns of each.
// A step is known by its command line, so add steps but do not change them.
import { userInfo } from 'node:os';
import { waitFor } from '../../support/wait.js';
import { otherAddressOf } from '../support/home.js';
import { fieldsOf } from '../support/releases.js';

const JOBS = `- {id: done, cmd: echo é日本, instances: 2, labels: {team: red}}
- {id: broken, cmd: exit 3, constraints: [[hostname, IS, a1]]}
- {id: mobile, cmd: sleep 600, replaceAfterSeconds: 1, constraints: [[hostname, IS, a3]]}
- id: flaky
  cmd: mkdir "\${MESOS_SANDBOX%%/local/*}/tried" && exit 1; sleep 600
  retries: 1
  constraints: [[hostname, IS, a1]]
- id: spread
  args: [sleep, '600']
  instances: 3
  cpus: 0.25
  mem: 96M
  env: {COLOUR: blue}
  ports: [{name: http}]
  killGraceSeconds: 1
  constraints: [[hostname, UNIQUE], [hostname, UNLIKE, a3]]
- id: pair
  cmd: sleep 600
  sidecars: [{name: helper, cmd: sleep 600, cpus: 0.1, mem: 32}]
  constraints: [[hostname, IS, a1]]
- id: echo
  cmd: cat
  interactive: true
  healthCheck: {protocol: COMMAND, command: 'true', intervalSeconds: 60}
  constraints: [[hostname, IS, a1]]
`;

const UI_SETTINGS = `# Written by hand.
ui:
  theme: { accent: magenta }
  keys:
    kill: ctrl+k
    logs: [l, f2]
    copy: []
  columns:
    tasks: [state, name, host]
`;

/** Ids, times, addresses and the user differ from run to run. */
const varies = (cell) => /[0-9a-f]{6}|\d\d:\d\d|127\.0\.0\.1/.test(cell) || cell === userInfo().username;

/** Each cell by its place: its text, or if that varies, the JSON field that has the same. */
function cellsOf(line, row, unheld) {
  return line.split('\t').map((cell, index) => {
    const place = index + 1;
    if (unheld.includes(place)) return `${place}`;
    if (!varies(cell)) return `${place} "${cell}"`;
    const fieldWith = (read) => Object.keys(row).find((field) => read(String(row[field])) === cell);
    return `${place} .${fieldWith((text) => text) ?? fieldWith((time) => time.replace(/\.\d+Z$/, 'Z'))}`;
  });
}

class Notes {
  exits = {};
  fields = {};
  columns = {};

  constructor(cli) {
    this.cli = cli;
  }

  /** `unnamed` is more arguments, which differ from run to run and so are no part of the step's name. */
  async exit(line, ...unnamed) {
    const result = await this.cli.run(line, ...unnamed);
    this.exits[line] = [String(result.code)];
    return result;
  }

  async json(line, ...unnamed) {
    const output = await this.cli.json(line, ...unnamed);
    this.fields[line] = fieldsOf(output);
    return output;
  }

  /** Notes the first row. `unheld` has the places of columns whose text is a sentence, or is left to chance. */
  async list(line, { unheld = [], rowsOf = (rows) => rows } = {}) {
    const [row] = rowsOf(await this.json(line));
    this.columns[line] = cellsOf((await this.cli.ok(line)).split('\n')[0], row, unheld);
    return row;
  }
}

async function connect(notes) {
  const { url, credential_file: credential } = await notes.json('local up');
  const { host, port } = new URL(url);
  notes.cli = notes.cli.with({ MESOS_MASTER: host });
  await notes.json('start --role * --role web --failover-timeout 2w --hold 10m --max-offers 1 --content-type json', [
    '--credential',
    credential,
    '--header',
    'X-Team: red',
    '--user',
    userInfo().username,
  ]);
  await notes.cli.ok(`status -m ${otherAddressOf(port)} --credential`, [credential]);
  await notes.json('local failover');
  await waitFor('the daemon to be back', async () => {
    const { connected, cluster, agents } = await notes.cli.json('status');
    return connected && cluster === 'live' && agents === 3;
  });
  return { port: Number(port), credential };
}

/** Leaves tasks and jobs in each state that a journal must keep. */
async function makeWork(notes) {
  const { cli } = notes;
  cli.file('jobs.yaml', JOBS);
  cli.file('dropped.json', { id: 'dropped', cmd: 'sleep 600', constraints: [['hostname', 'IS', 'a2']] });
  await notes.list('submit dropped.json --dry-run', { rowsOf: ({ tasks }) => tasks });
  await notes.json('submit jobs.yaml');
  await cli.ok('submit dropped.json');
  await notes.json('scale dropped 2');
  await notes.json('accept a3 --name doomed -- sleep 600');
  await notes.json('run --name once -- true');
  await notes.exit('run --name crash --executor-id own --executor-command false');
  await waitFor('the jobs to settle', async () => {
    const tasks = await cli.json('tasks --all');
    const count = (state) => tasks.filter((task) => task.job && task.state === state).length;
    const healthy = tasks.some((task) => task.healthy);
    return healthy && count('TASK_RUNNING') === 9 && count('TASK_FINISHED') === 2 && count('TASK_FAILED') === 2;
  });
  await notes.json('cancel dropped');
  await notes.json('message echo-0 hello --reply');
  await notes.list('broadcast echo 7 --reply', { rowsOf: ({ deliveries }) => deliveries });
  await notes.json('broadcast echo 7 --reduce sum');

  await notes.json('maintenance schedule a2 --in 520w --for 1h --yes');
  await cli.row('preemptions', () => true);
  await notes.json('preemptions decline a2');
  await notes.json('local lose a3');
  await cli.ok('wait doomed --state unreachable');
  await notes.exit('kill doomed --grace 7s');
  await cli.row('jobs', ({ name, queued }) => name === 'mobile' && queued === 1);
  await notes.json('suppress');
}

async function look(notes) {
  await notes.json('status --since 0');
  await notes.list('tasks --filter name:echo-0');
  await notes.list('tasks --all --filter name:broken-0', { unheld: [10] });
  await notes.list('jobs --filter name:spread', { unheld: [9] });
  await notes.list('agents --filter a2');
  await notes.list('agents --filter a3');
  await notes.list('frameworks');
  await notes.list('executors --filter echo-0');
  await notes.list('preemptions', { unheld: [5] });
  await notes.list('maintenance list');
  await notes.list('ls echo-0 stdout', { unheld: [3] });
  for (const [kind, name] of Object.entries({ task: 'echo-0', job: 'spread', agent: 'a1', framework: 'mesos-ts' })) {
    await notes.json(`inspect ${name} --kind ${kind}`);
  }
  await notes.json('download echo-0 stdout -o saved');
  await notes.json('kill --all --dry-run');
  await notes.json('call operator GET_HEALTH');
  await notes.json('local status');
}

async function operate(notes) {
  const { cli } = notes;
  await notes.json('local restore a3');
  await cli.ok('wait doomed');
  await cli.ok('cancel mobile');
  await notes.list('losses', { unheld: [5, 6] });
  await notes.json('maintenance cancel a2 --yes');
  await notes.json('reserve a1 cpus:1 --role db');
  await notes.json('unreserve a1 cpus:1 --role db');
  await notes.json('volume create a1 data --size 64 --role db');
  await notes.list('volume list');
  await notes.json('volume destroy data --yes');
  await notes.json('revive');
  await notes.json('reconcile');
  await cli.ok('cancel spread');
  await notes.json('agent deactivate a1 a2 --yes');
  await notes.list('offers --filter a3', { unheld: [3] });
  await notes.json('agent reactivate a1 a2 --yes');
  await cli.ok('agent deactivate a3 --yes');
  await cli.row('offers', () => true);
  await notes.json('decline --all --yes');
  await notes.json('kill flaky-0');
  await notes.json('wait once');
}

async function fail(notes) {
  const { cli } = notes;
  await notes.exit('help kill');
  await notes.exit('--version');
  await notes.exit('completion words -- submit j');
  await notes.exit('wait once --state killed');
  await notes.exit('tasks --no-such-flag');
  await notes.exit('teardown');
  await notes.exit('--read-only suppress');
  await notes.exit('inspect nothing');
  await notes.exit('wait echo-0 --timeout 100ms');
  await notes.exit('run -- sh -c', ['exit 7']);
  await notes.exit('run --image none -- true');
  await notes.exit('exec echo-0 -- false');
  for (const signal of ['SIGINT', 'SIGTERM']) {
    const following = cli.spawn('events --follow');
    await following.prints(/\n/);
    notes.exits[`events --follow, on ${signal}`] = [String((await following.stop(signal)).code)];
  }
}

async function leave(notes, { credential }) {
  const { cli } = notes;
  await notes.json('doctor --credential', [credential]);
  await notes.exit('execute --name=old --resources=cpus:0.1;mem:32', ['--command=exit 5', '--credential', credential]);
  await notes.json('stop');
  const { framework_id: value } = await cli.json('start');
  // The daemon tells of this as an error.
  await cli.ok('call operator --yes', [JSON.stringify({ type: 'TEARDOWN', teardown: { framework_id: { value } } })]);
  await waitFor('an error event', () => cli.ok('events --type error'));
  await cli.ok('start');
  const events = await cli.jsonLines('events');
  for (const type of new Set(events.map((event) => event.type).toSorted())) {
    const fields = events.filter((event) => event.type === type);
    notes.fields[`events --type ${type}`] = fieldsOf(fields)
      .map((field) => field.replace('[].', ''))
      .slice(1);
  }
  await notes.json('teardown --yes');
  await notes.json('local down');
  await notes.exit('local status');
}

/** No command here contacts a cluster. */
async function nameContexts(notes, { port }) {
  const { cli } = notes;
  cli.file('config.yaml', UI_SETTINGS);
  for (const file of ['ca.pem', 'cert.pem', 'key.pem', 'secret']) cli.file(file, 'unread');
  await notes.json(
    'context add prod -m zk://zk1.test:2181/mesos -F batch --read-only --principal ops --secret-file secret',
    '--agent-credential local/credential.json --cacert ca.pem --cert cert.pem --key key.pem --insecure',
  );
  await cli.ok(`context add dev -m 127.0.0.1:${port} --credential local/credential.json --content-type json`, [
    '--header',
    'X-Team: red',
  ]);
  await notes.json('context use dev');
  await notes.list('context list');
  await notes.json('context current');
}

/** `whenBusy` is called while the framework has work of every kind, and nothing is changing. */
export async function tour(cli, whenBusy = async () => {}) {
  const notes = new Notes(cli);
  try {
    const cluster = await connect(notes);
    await makeWork(notes);
    await nameContexts(notes, cluster);
    await look(notes);
    await whenBusy({ home: cli.home, port: cluster.port });
    await operate(notes);
    await fail(notes);
    await leave(notes, cluster);
    return notes;
  } finally {
    // Closing the home ends only the daemons of `--master local`.
    if (notes.cli !== cli) await notes.cli.run('stop');
  }
}
