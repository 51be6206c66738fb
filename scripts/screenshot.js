// Drives the real UI on local clusters, and renders the terminal's cells as the README's two pictures.
import { writeFileSync } from 'node:fs';
import { scratchCli } from '../test/support/cli.js';
import { KEYS } from '../test/support/terminal.js';
import { screenToSvg } from './screen-svg.js';

const COLUMNS = 112;

async function firstScreen(cli, open) {
  await cli.ok('local up --agents 4');
  await cli.ok('run --detach --name web --host a1 --cpus 1 --mem 512 --ports 1 -- sleep 600');
  await cli.ok('run --detach --name worker --host a4 --cpus 2 --mem 1GB -- sleep 600');
  await cli.ok('run --name backup --host a2 -- true');
  await cli.ok('run --detach --name echo --host a3 -i -- cat');

  const ui = open(27);
  await ui.sees(/Offers 4/);
  await cli.ok('local lose a4');
  await ui.sees(/AGENT LOST a4 unreachable/);
  await ui.sees(/worker +unreachable/);
  ui.type('2', 'm', 'hello', KEYS.enter);
  await ui.sees('echo replied: hello');
  await ui.sees('from echo: hello');
}

async function overview(cli, open) {
  const agents = 24;
  await cli.ok('local up --agents', String(agents));
  const jobs = [
    ['storage', { id: 'db', instances: 6, cpus: 1, mem: 1536, constraints: [['hostname', 'UNIQUE']] }],
    ['shop', { id: 'api', instances: 15, cpus: 0.75, mem: 512, constraints: [['rack', 'GROUP_BY', '3']] }],
    ['analytics', { id: 'etl', instances: 12, cpus: 2, mem: 1024, constraints: [['rack', 'GROUP_BY', '3']] }],
    ['mesos-ts', { id: 'train', instances: 5, cpus: 2.5, mem: 2048, constraints: [['rack', 'UNLIKE', 'r2']] }],
  ];
  for (const [framework, job] of jobs) {
    await cli.as(framework).ok('submit', [cli.file('job.json', { ...job, cmd: 'sleep 600' })]);
    await cli.as(framework).row('jobs', ({ running }) => running === job.instances);
  }

  const late = {
    id: 'render',
    instances: 2,
    cpus: 3,
    mem: 1024,
    cmd: 'sleep 600',
    constraints: [['rack', 'IS', 'r2']],
  };
  await cli.run('run --name backup --host a22 -c', ['exit 3']);

  const ui = open(24);
  await ui.sees('connected');
  ui.type('v');
  await ui.sees('Agents by rack');
  // The local cluster deals its agents out among three racks.
  await Promise.all(Array.from({ length: agents / 3 }, (_, at) => cli.ok(`local lose a${at * 3 + 2}`)));
  await cli.ok('submit', [cli.file('job.json', late)]);
  await ui.sees(/r2 +LOST[^]*Needs attention[^]*8 agents lost[^]*render waits/);
}

async function draw(file, title, scene) {
  const cli = scratchCli().with({ MESOS_MASTER: 'local' });
  let ui;
  try {
    await scene(cli, (rows) => (ui = cli.terminal([], { columns: COLUMNS, rows })));
    writeFileSync(new URL(`../docs/${file}`, import.meta.url), screenToSvg(ui, title));
  } finally {
    await ui?.close();
    await cli.close();
  }
}

await draw('screenshot.svg', 'The mesos-ts terminal UI', firstScreen);
await draw('overview.svg', 'The overview of a cluster that has lost a rack', overview);
