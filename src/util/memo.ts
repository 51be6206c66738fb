/** The results of a function for the keys that were asked for lately. When it is full, it starts anew. */
export class Memo<Key, Value extends {}> {
  private readonly known = new Map<Key, Value>();

  constructor(
    private readonly limit: number,
    private readonly make: (key: Key) => Value,
  ) {}

  get(key: Key): Value {
    let value = this.known.get(key);
    if (value === undefined) {
      if (this.known.size >= this.limit) this.known.clear();
      this.known.set(key, (value = this.make(key)));
    }
    return value;
  }
}
