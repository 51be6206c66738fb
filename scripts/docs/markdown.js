export const code = (words, separator = ', ') => words.map((word) => `\`${word}\``).join(separator);

export const table = (heading, rows) =>
  [heading, heading.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
