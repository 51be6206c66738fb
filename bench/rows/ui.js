// The UI on a large cluster: its start, its keys, its heap, and what it costs when idle.
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { KEYS } from '../../test/support/terminal.js';
import { waitFor } from '../../test/support/wait.js';
import { alternate, atMost, compared, figure, number, percentile } from '../figures.js';
import { bundled, cpuMs, emptyNode, ENV, run, timed } from '../processes.js';
import { Scene } from '../scene.js';
import { Screen } from '../screen.js';

const FEW = { agents: 4, tasks: 10 };
/** About a held key's rate. It is uneven, so that keys do not fall into step with the UI's refresh. */
const betweenKeys = () => sleep(15 + Math.random() * 40);

async function plainFrame({ keys }) {
  const command = [process.execPath, await bundled('ink-table'), String(Math.ceil(keys / 5))];
  return percentile(JSON.parse(await run(command, { ...ENV, FORCE_COLOR: '1' })), 0.5);
}

async function whileEventsArrive(scene, { perSecond }, work) {
  const pacing = scene.order('pace', { kind: 'health', perSecond });
  const result = await work();
  await Promise.all([scene.order('stopPacing'), pacing]);
  return result;
}

/** The 95th percentile of the time until another task is selected, going `reach` steps one way and then back. */
async function timeMoves(screen, count, [forward, back], reach) {
  const times = [];
  for (let press = 0; press < count; press++) {
    await betweenKeys();
    const before = screen.selectedTask;
    const key = Math.floor(press / reach) % 2 === 0 ? forward : back;
    times.push(await screen.timeKey(key, () => ![before, undefined].includes(screen.selectedTask)));
  }
  screen.type(KEYS.home);
  await sleep(200);
  return percentile(times, 0.95);
}

export function screen(size) {
  return Scene.withJob(size, async (scene) => {
    async function firstScreen() {
      const ui = new Screen(scene);
      const full = () => /web-\d+ .*running/.test(ui.text) && ui.text.includes('connected') && ui.lines.at(-1) !== '';
      return ui.timeStart(full).finally(() => ui.close());
    }
    function nothing() {
      const terminal = new Screen(scene, ['sh', '-c', '"$@"; echo ended', 'sh', ...emptyNode()]);
      return terminal.timeStart(() => terminal.text.includes('ended')).finally(() => terminal.close());
    }
    const [ours, node] = await alternate(Math.ceil(size.starts / 3), [firstScreen, nothing]);
    const what = `First full screen, ${number(size.tasks)} tasks`;
    return [compared(what, ours, 'ms', ['empty Node', node], atMost(5, '×'))];
  });
}

export function keys(size) {
  return Scene.withJob(size, (many) =>
    Scene.withJob(FEW, async (few) => {
      const [onMany, onFew] = [await Screen.onTasks(many), await Screen.onTasks(few)];
      const arrows = [KEYS.down, KEYS.up];
      const side = (scene, ui, pair, reach) => () =>
        whileEventsArrive(scene, size, () => timeMoves(ui, size.keys, pair, reach));
      async function wholePages() {
        onMany.type('z');
        await onMany.seesNo(/─ Events/);
        const reach = Math.min(size.keys, Math.floor(size.tasks / 50));
        const time = await side(many, onMany, [KEYS.pageDown, KEYS.pageUp], reach)();
        onMany.type('z');
        await onMany.sees(/─ Events/);
        return time;
      }
      const [ours, small, scrolls, pages, frame] = await alternate(size.runs, [
        side(many, onMany, arrows, FEW.tasks - 1),
        side(few, onFew, arrows, FEW.tasks - 1),
        side(many, onMany, arrows, size.keys),
        wholePages,
        () => plainFrame(size),
      ]);
      const plain = ['plain Ink frame', frame];
      const what = `Arrow key to screen, 95th percentile, ${number(size.tasks)} tasks`;
      return [
        compared(what, ours, 'ms', plain, atMost(1, '×')),
        compared('The same', ours, 'ms', [`${FEW.tasks} tasks`, small], atMost(1.5, '×')),
        compared('The same when each key scrolls', scrolls, 'ms', plain, atMost(1, '×')),
        compared('The same for Page Down, with tasks on the whole screen', pages, 'ms', plain, atMost(1, '×')),
      ];
    }),
  );
}

export function filter(size) {
  return Scene.withJob(size, async (scene) => {
    const ui = await Screen.onTasks(scene);
    // Each filter is new, so that none is answered from an index that the daemon has kept.
    let filters = 1;
    async function typeFilters() {
      const times = [];
      while (times.length < size.keys) {
        ui.type('s/');
        const words = `web-${filters} running`;
        filters++;
        let typed = '';
        for (const key of words) {
          typed += key;
          await betweenKeys();
          if (key === ' ') ui.type(key);
          else times.push(await ui.timeKey(key, () => ui.lines.at(-2).includes(typed)));
        }
        ui.type(KEYS.escape);
        await ui.until('the filter line to close', () => !ui.lines.at(-2).includes(typed));
      }
      return percentile(times, 0.95);
    }
    const list = (...args) => timed(() => scene.cli('tasks', '--limit', '40', ...args));
    const [typing, frame, filtered, sorted] = await alternate(size.runs, [
      () => whileEventsArrive(scene, size, typeFilters),
      () => plainFrame(size),
      () => list('--filter', 'web-77'),
      () => list('--sort', 'name'),
    ]);
    const what = `Typing while ${number(size.tasks)} tasks are filtered and sorted, 95th percentile`;
    return [
      compared(what, typing, 'ms', ['plain Ink frame', frame], atMost(1, '×')),
      figure('`tasks --filter`, start to end', filtered, 'ms'),
      figure('`tasks --sort name`, start to end', sorted, 'ms'),
    ];
  });
}

export function heap({ agents, tasks, events, perSecond }) {
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, '../programs/heap-probe.cjs'))}` };
  // A small heap shows a leak sooner than a large one.
  return Scene.with({ agents: Math.ceil(agents / 100), env }, async (scene) => {
    await scene.start();
    await scene.order('addTasks', { tasks: Math.max(50, Math.floor(tasks / 100)) });
    await scene.advance('STARTING', 'RUNNING');
    const ui = await Screen.onTasks(scene);
    async function weigh(pid) {
      const file = join(scene.home, `heap-${pid}`);
      rmSync(file, { force: true });
      process.kill(pid, 'SIGUSR2');
      return (await waitFor('the size of the heap', () => Number(readFileSync(file, 'utf8')))) / 1e6;
    }
    async function heapsAfter(updates) {
      // Events alone draw only a few frames a second.
      const paging = setInterval(() => ui.type(Math.random() < 0.5 ? KEYS.pageDown : KEYS.pageUp), 50);
      await scene.order('pace', { kind: 'turnover', perSecond: perSecond * 5, updates });
      clearInterval(paging);
      await sleep(500);
      return [await weigh(scene.pid), await weigh(ui.pid)];
    }
    const early = await heapsAfter(events / 5);
    const late = await heapsAfter(events - events / 5);
    return ['daemon', 'UI'].map((name, index) => {
      const before = [`after ${number(events / 5)}`, [early[index]]];
      return compared(
        `Heap of the ${name} after ${number(events)} events`,
        [late[index]],
        'MB',
        before,
        atMost(1.1, '×'),
      );
    });
  });
}

export function idle(size) {
  return Scene.withJob(size, async (scene) => {
    const ui = await Screen.onTasks(scene);
    const journals = readdirSync(scene.home, { recursive: true }).filter((file) => file.endsWith('journal.jsonl'));
    const used = () => cpuMs(scene.pid) + cpuMs(ui.pid);
    const written = () => ui.bytes + statSync(join(scene.home, journals[0])).size;
    async function during(read) {
      const before = read();
      await sleep(size.restMs);
      return read() - before;
    }
    const share = async () => ((await during(used)) / size.restMs) * 100;
    await sleep(size.restMs);
    const [ticking] = await alternate(size.runs, [share]);
    ui.type('4');
    await ui.sees('active');
    await sleep(size.restMs / 2);
    const [still, bytes] = await Promise.all([share(), during(written)]);
    return [
      figure('Idle UI and daemon, first screen, whose ages tick', ticking, '% of a core', atMost(1, '%')),
      figure('The same on the agents, where nothing changes', [still], '% of a core', atMost(1, '%')),
      figure('Written meanwhile, to the terminal and the journal', [bytes], 'bytes', atMost(0)),
    ];
  });
}
