import { invalid } from '../../../util/errors.js';
import { needScheduler } from '../request.js';
import type { Handler } from './handler.js';

export const stdin: Handler<'stdin'> = {
  needs: { calls: ['MESSAGE'], ifRefused: 'The input was not delivered.' },
  async run(request, input) {
    const task = request.names.ownTask(input.task, 'send it input');
    if (!task.job?.spec.stdin) throw invalid(`${task.name} was not launched with --stdin.`);
    await needScheduler(request);
    const piece = Buffer.from(input.base64, 'base64');
    const open =
      !task.ended &&
      (await request.framework.messenger.feed(task, piece, request.signal).catch((error: unknown) => {
        // A program need not read all of its input.
        if (task.ended) return false;
        throw error;
      }));
    return { open, message: `${task.name} ${open ? 'takes' : 'takes no'} more input.` };
  },
};
