// A terminal's cells as SVG. Each word is placed by itself, so columns line up in whatever monospace font is found.
const CELL = { width: 8.4, height: 19 };
const MARGIN = 14;
const BACKGROUND = '#15181e';
const FOREGROUND = '#d5d9e0';
const PALETTE = ['#15181e', '#f2777a', '#8fd18a', '#f0c674', '#7aa6f0', '#c79bf0', '#68cfd8', '#d5d9e0'];
/** Rules and bars are drawn as boxes, since fonts disagree about them. Each has its top and its height in the cell. */
const BOXES = {
  '─': [9, 1],
  '━': [9, 2],
  '■': [5, 9],
  ...Object.fromEntries(Array.from('▁▂▃▄▅▆▇', (bar, at) => [bar, [15 - at * 2, 2 + at * 2]])),
};

const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
const across = (cells) => Number((cells * CELL.width).toFixed(1));

const styleOf = (cell) => ({
  colour: cell.isFgPalette() ? PALETTE[cell.getFgColor() % 8] : FOREGROUND,
  bold: cell.isBold() !== 0,
  dim: cell.isDim() !== 0,
  inverse: cell.isInverse() !== 0,
});

/** Neighbouring cells that `keyOf` puts together. Those that it gives no key are left out. */
function runs(cells, keyOf) {
  const found = [];
  cells.forEach((cell, x) => {
    const key = keyOf(cell);
    const last = found.at(-1);
    if (key && last?.key === key && last.x + last.length === x) {
      last.text += cell.text;
      last.length++;
    } else if (key) found.push({ ...cell, key, x, length: 1 });
  });
  return found;
}

function drawRow(cells, y) {
  const top = y * CELL.height;
  const box = ({ x, length }, from, height, paint) =>
    `<rect x="${across(x)}" y="${from}" width="${across(length)}" height="${height}" ${paint}/>`;
  const backgrounds = runs(cells, (cell) => cell.inverse && cell.colour).map((run) =>
    box(run, top, CELL.height, `fill="${run.colour}"`),
  );
  const wordKey = ({ text, ...style }) => text !== ' ' && JSON.stringify([style, BOXES[text]]);
  const words = runs(cells, wordKey).map((run) => {
    const paint = `fill="${run.inverse ? BACKGROUND : run.colour}"${run.dim ? ' opacity=".6"' : ''}`;
    const [from, height] = BOXES[run.text[0]] ?? [];
    if (height) return box(run, top + from, height, paint);
    const place = `x="${across(run.x)}" y="${top + 14}" textLength="${across(run.length)}"`;
    return `<text ${place} ${paint}${run.bold ? ' font-weight="bold"' : ''}>${escaped(run.text)}</text>`;
  });
  return [...backgrounds, ...words].join('');
}

export function screenToSvg(terminal, title) {
  const { cols, rows } = terminal.emulator;
  const [width, height] = [across(cols) + 2 * MARGIN, rows * CELL.height + 2 * MARGIN];
  const cellAt = (x, y) => ({ text: terminal.cell(x, y).getChars() || ' ', ...styleOf(terminal.cell(x, y)) });
  const lines = Array.from({ length: rows }, (_, y) =>
    drawRow(
      Array.from({ length: cols }, (_, x) => cellAt(x, y)),
      y,
    ),
  );
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img">
<title>${escaped(title)}</title>
<rect width="${width}" height="${height}" rx="8" fill="${BACKGROUND}"/>
<g transform="translate(${MARGIN} ${MARGIN})" font-family="ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="14">
${lines.join('\n')}
</g>
</svg>
`;
}
