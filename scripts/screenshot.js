// Drives the real UI on a local cluster, and renders the terminal's cells as docs/screenshot.svg.
import { writeFileSync } from 'node:fs';
import { scratchCli } from '../test/support/cli.js';
import { KEYS } from '../test/support/terminal.js';
import { screenToSvg } from './screen-svg.js';

const cli = scratchCli().with({ MESOS_MASTER: 'local' });
let ui;
try {
  await cli.ok('local up --agents 4');
  await cli.ok('run --detach --name web --host a1 --cpus 1 --mem 512 --ports 1 -- sleep 600');
  await cli.ok('run --detach --name worker --host a4 --cpus 2 --mem 1GB -- sleep 600');
  await cli.ok('run --name backup --host a2 -- true');
  await cli.ok('run --detach --name echo --host a3 -i -- cat');

  ui = cli.terminal([], { columns: 112, rows: 27 });
  await ui.sees(/Offers 4/);
  await cli.ok('local lose a4');
  await ui.sees(/AGENT LOST a4 unreachable/);
  await ui.sees(/worker +unreachable/);
  ui.type('2', 'm', 'hello', KEYS.enter);
  await ui.sees('echo replied: hello');
  await ui.sees('from echo: hello');
  writeFileSync(new URL('../docs/screenshot.svg', import.meta.url), screenToSvg(ui, 'The mesos-ts terminal UI'));
} finally {
  await ui?.close();
  await cli.close();
}
