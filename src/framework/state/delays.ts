/** Times in order, so that those still to come are counted without a walk through them. */
export class Delays {
  private times: number[] = [];

  add(time: number, now: number): void {
    const past = this.countUpTo(now);
    if (past * 2 > this.times.length) this.times = this.times.slice(past);
    this.times.splice(this.countUpTo(time), 0, time);
  }

  /** One that is past counts for nothing, and is dropped in bulk by `add`. */
  remove(time: number, now: number): void {
    const position = time > now ? this.countUpTo(time) - 1 : -1;
    if (this.times[position] === time) this.times.splice(position, 1);
  }

  reset(times: number[]): void {
    this.times = times.sort((a, b) => a - b);
  }

  /** How many are later than `now`, and the first of those. */
  after(now: number): { count: number; next: number | undefined } {
    const past = this.countUpTo(now);
    return { count: this.times.length - past, next: this.times[past] };
  }

  private countUpTo(time: number): number {
    let [low, high] = [0, this.times.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.times[middle] as number) <= time) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
