/** Things on the graphics card, each kept while it is asked for. */
export class Pool<Key, Item> {
  #used = new Map<Key, Item>();
  #spare = new Map<Key, Item>();
  readonly #dispose: (item: Item) => void;

  constructor(dispose: (item: Item) => void) {
    this.#dispose = dispose;
  }

  get(key: Key, make: () => Item): Item {
    const item = this.#used.get(key) ?? this.#spare.get(key) ?? make();
    this.#spare.delete(key);
    this.#used.set(key, item);
    return item;
  }

  /**
   * Starts a round, and frees what the last one did not ask for.
   *
   * That is one round late on purpose: a shader lives on if a new material has been drawn before the old one goes.
   */
  nextRound(): void {
    for (const item of this.#spare.values()) this.#dispose(item);
    this.#spare = this.#used;
    this.#used = new Map();
  }
}
