/** The latest `capacity` items, in the order they came. */
export class Ring<T> {
  private readonly items: T[] = [];
  private oldest = 0;

  constructor(private readonly capacity: number) {}

  get size(): number {
    return this.items.length;
  }

  /** Returns the item that had to make room, if any. */
  push(item: T): T | undefined {
    if (this.items.length < this.capacity) {
      this.items.push(item);
      return undefined;
    }
    const dropped = this.items[this.oldest];
    this.items[this.oldest] = item;
    this.oldest = (this.oldest + 1) % this.capacity;
    return dropped;
  }

  slice(from = 0, to = this.size): T[] {
    const slice: T[] = [];
    for (let index = Math.max(0, from); index < Math.min(to, this.size); index++) {
      slice.push(this.items[(this.oldest + index) % this.size] as T);
    }
    return slice;
  }
}
