// Remembers what runs of bytes were decoded to, so that equal bytes are decoded once and give one value.
// A Map would need a string for each key, which takes longer to make than most of these values do.

const SLOTS = 2 ** 14;
const ROOM_BYTES = 2 ** 20;
export const MAX_SHARED_BYTES = 2048;

export function hashOf(bytes: DataView, start: number, end: number): number {
  let hash = end - start;
  let at = start;
  for (; at + 4 <= end; at += 4) {
    hash = Math.imul(hash ^ bytes.getInt32(at, true), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  for (; at < end; at++) hash = Math.imul(hash ^ bytes.getUint8(at), 0x85ebca6b);
  return hash ^ (hash >>> 16);
}

/** Each hash has one slot, and a newer value takes it from an older one. `kind` tells apart what bytes were read as. */
export class SharedValues {
  private readonly values: unknown[] = Array.from({ length: SLOTS });
  private readonly kinds: unknown[] = Array.from({ length: SLOTS });
  private readonly starts = new Int32Array(SLOTS);
  private readonly lengths = new Int32Array(SLOTS);
  private readonly lastOffered = new Int32Array(SLOTS);
  private readonly kept = new DataView(new ArrayBuffer(ROOM_BYTES));
  private used = 0;

  find(hash: number, kind: unknown, bytes: DataView, start: number, end: number): unknown {
    const slot = hash & (SLOTS - 1);
    if (this.kinds[slot] !== kind || this.lengths[slot] !== end - start) return undefined;
    const { kept } = this;
    const shift = (this.starts[slot] as number) - start;
    let at = start;
    for (; at + 4 <= end; at += 4) if (bytes.getInt32(at, true) !== kept.getInt32(at + shift, true)) return undefined;
    for (; at < end; at++) if (bytes.getUint8(at) !== kept.getUint8(at + shift)) return undefined;
    return this.values[slot];
  }

  /** A value is kept once it comes a second time, so that those that never repeat die young and displace nothing. */
  offer(hash: number, kind: unknown, bytes: DataView, start: number, end: number, value: unknown): void {
    const slot = hash & (SLOTS - 1);
    if (this.lastOffered[slot] !== hash) {
      this.lastOffered[slot] = hash;
      return;
    }
    if (this.used + end - start > ROOM_BYTES) {
      this.kinds.fill(undefined);
      this.values.fill(undefined);
      this.used = 0;
    }
    const { kept } = this;
    const shift = this.used - start;
    let at = start;
    for (; at + 4 <= end; at += 4) kept.setInt32(at + shift, bytes.getInt32(at, true), true);
    for (; at < end; at++) kept.setUint8(at + shift, bytes.getUint8(at));
    this.values[slot] = value;
    this.kinds[slot] = kind;
    this.starts[slot] = this.used;
    this.lengths[slot] = end - start;
    this.used += end - start;
  }
}
