// `run -- true` with a warm daemon, against a bare script on the library's driver, on the local cluster.
import { join } from 'node:path';
import type { TaskRow } from '../../src/views/tasks.js';
import { alternate, atMost, compared, median, pluck, type Other } from '../figures.js';
import { withLocalCluster, type Local } from '../local.js';
import type { Row } from '../plan.js';
import { profileOfStart } from '../probe.js';
import { bundled, run as runProgram, timed, timeRun } from '../processes.js';

/** `staging` is the time from the launch to the executor's first update. */
async function timeTask({ cli }: Local, ...flags: string[]): Promise<Record<'ms' | 'staging', number>> {
  const running = cli('run', '--json', ...flags, '--', 'true');
  const ms = await timed(() => running);
  const task = JSON.parse(await running) as TaskRow;
  const [first = ''] = (await cli('events', '--json')).split('\n').filter((line) => line.includes(task.id));
  return { ms, staging: Date.parse((JSON.parse(first) as { time: string }).time) - Date.parse(task.created_at ?? '') };
}

export const run: Row = ({ build, runs, lasting, profiles }) =>
  withLocalCluster(build, async (local) => {
    const script = await bundled('programs/bare-run', build.folder);
    // The first launches start the daemon, and show it that the agent has a Node.js of its own.
    for (const flags of [[], ['-i']]) await local.cli('run', ...flags, '--', 'true');
    const cluster = JSON.parse(await local.cli('local', 'status', '--json')) as Record<
      'url' | 'credential_file',
      string
    >;
    const { bare, plain, interactive } = await alternate(runs * lasting(5, 1), {
      bare: () => timeRun([...script, cluster.url, cluster.credential_file]),
      plain: () => timeTask(local),
      interactive: () => timeTask(local, '-i'),
    });
    if (profiles)
      await profileOfStart(join(profiles, 'run'), (env) =>
        runProgram([...build.command, 'run', '--', 'true'], { ...local.env, ...env }),
      );
    const usualStaging = median(pluck(plain, 'staging'));
    const withoutExecutor = interactive.map(({ ms, staging }) => ms - (staging - usualStaging));
    const other: Other = ['a bare script', bare];
    return [
      compared('`run -- true`, with a warm daemon', pluck(plain, 'ms'), 'ms', other, atMost(1.25, '×')),
      compared(
        "The same with `-i`, less the executor's fetch and start",
        withoutExecutor,
        'ms',
        other,
        atMost(1.25, '×'),
      ),
      compared('The same, all told', pluck(interactive, 'ms'), 'ms', other),
    ];
  });
