// The commands and their flags, as --help tells them.

/** How many operands a command needs, and how many it takes. */
function operandsIn(usage) {
  const operands = usage.match(/<[^>]*>|\[(?!options|command|flags)[^\]]*\]/g) ?? [];
  const needed = operands.filter((operand) => operand.startsWith('<')).length;
  const most = operands.some((operand) => operand.includes('...')) ? 'any' : operands.length;
  return [`needs ${needed}`, `takes ${most}`];
}

/** `-o, --output <folder>` gives `--output VALUE` and `-o is --output`. Choices are as `--kind=task`. */
function flagsIn(entry) {
  const [, short, long, value = '', about = ''] =
    /^(?:(-\w), )?(--[^\s=]+)( [<[]\S+|=\S+)?(?: +(.*))?$/.exec(entry) ?? [];
  if (!long) return [];
  const choices = long === '--sort' ? about.match(/\w+/g) : /choices: (.*)\)/.exec(about)?.[1].match(/[\w-]+(?=")/g);
  return [
    `${long}${value && ' VALUE'}${value.includes('...') ? 'S' : ''}`,
    ...(short ? [`${short} is ${long}`] : []),
    ...(choices ?? []).map((choice) => `${long}=${choice}`),
  ];
}

export async function commandsOf(cli, words = []) {
  const help = (await cli.ok(words, '--help')).replaceAll(/\n {3,}/g, ' ');
  const sections = help.split('\n\n').filter((section) => !/^(Arguments|Examples?):/.test(section));
  const entries = sections.flatMap((section) => section.match(/(?<=^ {2})\S.*/gm) ?? []);
  const listing = { [['mesos-ts', ...words].join(' ')]: [...operandsIn(sections[0]), ...entries.flatMap(flagsIn)] };
  const names = entries.flatMap((entry) => /^[a-z][\w-]*/.exec(entry) ?? []);
  for (let at = 0; at < names.length; at += 4) {
    const batch = names.slice(at, at + 4).map((name) => commandsOf(cli, [...words, name]));
    Object.assign(listing, ...(await Promise.all(batch)));
  }
  return listing;
}

/** A command may come to need fewer operands, and to take more. */
export function usageStands(item, items) {
  const count = (text) => Number(text.slice(6).replace('any', 'Infinity'));
  if (item.startsWith('needs ')) return count(items[0]) <= count(item);
  if (item.startsWith('takes ')) return count(items[1]) >= count(item);
  return items.includes(item);
}
