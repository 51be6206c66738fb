// The yardstick for the UI: prints the time of each frame of a plain Ink table at 200x50 whose text keeps changing.
import { Writable } from 'node:stream';
import { Box, render, Text } from 'ink';
import { createElement as h, type ReactElement } from 'react';

const [COLUMNS, ROWS, CELLS] = [200, 50, 8];
const WARM_UP_FRAMES = 5;

const times = (count: number, make: (index: number) => ReactElement): ReactElement[] =>
  Array.from({ length: count }, (_, index) => make(index));

const cell = (text: string, column: number): ReactElement =>
  h(Box, { width: COLUMNS / CELLS }, h(Text, { color: column === 1 ? 'green' : undefined, wrap: 'truncate' }, text));

const row = (number: number): ReactElement =>
  h(Box, null, ...times(CELLS, (column) => cell(`cell-${column}-of-${number}`, column)));

const table = (top: number): ReactElement =>
  h(Box, { flexDirection: 'column' }, ...times(ROWS, (line) => row(top + line)));

let onFrame = (): void => {};
const stdout = new Writable({
  write(_chunk, _encoding, done) {
    onFrame();
    done();
  },
});
// `debug` writes every frame at once, where Ink would otherwise wait for its next tick.
const ink = render(table(0), {
  stdout: Object.assign(stdout, { columns: COLUMNS, rows: ROWS }) as NodeJS.WriteStream,
  debug: true,
  patchConsole: false,
});
const frames: number[] = [];
for (let top = 1; top <= WARM_UP_FRAMES + Number(process.argv[2]); top++) {
  const startedAt = performance.now();
  await new Promise<void>((resolve) => {
    onFrame = resolve;
    ink.rerender(table(top));
  });
  frames.push(performance.now() - startedAt);
}
ink.unmount();
console.log(JSON.stringify(frames.slice(WARM_UP_FRAMES)));
