// Runs one of the daemon's actions, with its question, its progress and its result on screen.
import { ACTIONS, type ActionInput, type ActionName, type ActionOutput, type Plan } from '../../rpc/actions.js';
import { MesosError } from '../../util/errors.js';
import type { App } from '../app.js';
import { askIfFree, Confirmation } from '../dialogs/confirmation.js';

interface Options {
  /** What the notice says meanwhile. */
  doing: string;
  /** Asks even where a subcommand would not: a key is pressed by mistake more easily than a line is typed. */
  askFirst?: boolean;
}

export async function perform<Name extends ActionName>(
  app: App,
  name: Name,
  input: ActionInput<Name>,
  { doing, askFirst = false }: Options,
): Promise<ActionOutput<Name>> {
  const { daemon } = app.host;
  const dialog = askFirst || ACTIONS[name].asks(input) ? new Confirmation(app) : undefined;
  const start = (): void => {
    app.pane?.marked.clear();
    app.say(doing, 'busy');
  };
  let answer: boolean | string | undefined;
  // Some actions ask only once their plan shows that tasks would die. One answer serves, whoever asks.
  const confirm = async (plan: Plan<Name>): Promise<boolean | string> => {
    answer ??= await (dialog ? dialog.ask(plan) : askIfFree(app, plan));
    if (answer === false) throw new MesosError('aborted', 'Nothing was done.');
    start();
    return answer;
  };
  try {
    const plan = askFirst ? await daemon.plan(name, input) : undefined;
    if (plan) await confirm(plan);
    if (!dialog) start();
    const output = await daemon.act(name, plan?.input ?? input, {
      confirm,
      onProgress: (progress) => app.say(progress, 'busy'),
    });
    app.say(output.message, 'good');
    return output;
  } finally {
    dialog?.close();
  }
}

/** For a key with no form to go back to: a refusal becomes the notice. */
export function attempt<Name extends ActionName>(
  app: App,
  name: Name,
  input: ActionInput<Name>,
  options: Options,
): void {
  perform(app, name, input, options).catch((error: unknown) => app.report(error));
}
