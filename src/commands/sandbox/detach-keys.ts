// Finds Ctrl-P Ctrl-Q among the keys, as `docker attach` does.

export const DETACH_KEYS = 'Ctrl-P Ctrl-Q';
const SEQUENCE = Buffer.from([0x10, 0x11]);

export class DetachKeys {
  /** A Ctrl-P, until the next key shows whom it is for. */
  private held = Buffer.alloc(0);

  /** `keys` are those for the program. */
  push(data: Buffer): { keys: Buffer; detach: boolean } {
    const all = Buffer.concat([this.held, data]);
    const at = all.indexOf(SEQUENCE);
    if (at >= 0) return { keys: all.subarray(0, at), detach: true };
    const end = all.at(-1) === SEQUENCE[0] ? all.length - 1 : all.length;
    this.held = all.subarray(end);
    return { keys: all.subarray(0, end), detach: false };
  }
}
