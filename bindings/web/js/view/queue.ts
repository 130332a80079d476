// What has been asked of a view, in order. Changes that come while the worker is busy are drawn together.

import type { Settings } from "./messages.js";

/** The latest value of each parameter that was set, and the latest frame. */
export interface Changes {
  settings: Settings;
  frame?: number;
}

export class Queue<Drawn> {
  readonly #draw: (changes: Changes) => Promise<Drawn>;
  readonly #showBusy: (isBusy: boolean) => void;
  #last: Promise<unknown> = Promise.resolve();
  /** The last in the queue, if that is a drawing which has not begun. */
  #open: { changes: Changes; drawn: Promise<Drawn> } | undefined;

  constructor(draw: (changes: Changes) => Promise<Drawn>, showBusy: (isBusy: boolean) => void) {
    this.#draw = draw;
    this.#showBusy = showBusy;
  }

  /** What is still to be drawn. */
  get pending(): Changes {
    return this.#open?.changes ?? { settings: new Map() };
  }

  /** Settles when all that is in it now is done. */
  get done(): Promise<unknown> {
    return this.#last;
  }

  /** Adds to the next drawing. */
  change(add: (changes: Changes) => void): Promise<Drawn> {
    if (!this.#open) {
      const changes = { settings: new Map() };
      const drawn = this.add(() => {
        if (this.#open?.changes === changes) this.#open = undefined;
        return this.#draw(changes);
      });
      this.#open = { changes, drawn };
    }
    add(this.#open.changes);
    return this.#open.drawn;
  }

  /** Other work, which sees the changes before it and none after. */
  add<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#open = undefined;
    const result = this.#last.then(work);
    const last = result.catch(() => {});
    this.#last = last;
    this.#showBusy(true);
    void last.then(() => this.#last === last && this.#showBusy(false));
    return result;
  }
}
