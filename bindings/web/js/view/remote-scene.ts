// A scene in a worker, as the page's thread sees it. It outlives a panic by starting again from what last worked.

import type { Batch, Primitive } from "../batches.js";
import { NestwireError } from "../error.js";
import type { ChangedBatch, Drawing, Query, Replies, Reply, Request, Requests, Settings } from "./messages.js";

export type WholeDrawing = Omit<Drawing, "batches"> & { batches: Batch[] };

let loader: string | undefined;

function startWorker(): Worker {
  if (new URL(import.meta.url).origin === location.origin) {
    // Spelled so that bundlers find it.
    return new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  }
  // A page may start no worker from another server, such as a CDN, but its own worker may import one.
  const address = import.meta.url.replace(/[^/]*$/, "worker.js");
  loader ??= URL.createObjectURL(new Blob([`import ${JSON.stringify(address)};`], { type: "text/javascript" }));
  return new Worker(loader, { type: "module" });
}

/** One worker, with promises for its replies. */
class Thread {
  readonly #worker = startWorker();
  readonly #waiting: ((reply: Reply) => void)[] = [];
  #farewell: Reply | undefined;

  constructor() {
    this.#worker.onmessage = ({ data }: MessageEvent<Reply>) => this.#waiting.shift()?.(data);
    this.#worker.onerror = ({ message }) => this.stop(`the worker has stopped: ${message ?? "it could not be loaded"}`);
  }

  async ask<Type extends keyof Requests>(type: Type, request: Requests[Type]): Promise<Replies[Type]> {
    this.#worker.postMessage({ type, ...request } as Request);
    const reply = this.#farewell ?? (await new Promise<Reply>((resolve) => this.#waiting.push(resolve)));
    if ("error" in reply) throw new NestwireError(reply.error.kind, reply.error.message);
    return reply.result as Replies[Type];
  }

  stop(message: string): void {
    this.#worker.terminate();
    this.#farewell ??= { error: { kind: "panic", message } };
    for (const resolve of this.#waiting.splice(0)) resolve(this.#farewell);
  }
}

export class RemoteScene {
  readonly #url: string;
  #thread: Thread | undefined;
  #openingWarnings: string[] = [];
  /** The values and the frame of the last drawing. */
  readonly #settings: Settings = new Map();
  #frame: number | undefined;
  #batches = new Map<number, Batch>();

  constructor(url: string) {
    this.#url = url;
  }

  /** Sets values, seeks and draws. If that fails, it is as if nothing had been asked. One call runs at a time. */
  async draw(changes: Settings, frame: number | undefined): Promise<WholeDrawing> {
    const settings = this.#thread ? changes : new Map([...this.#settings, ...changes]);
    const { thread, opened } = this.#start();
    try {
      await opened;
      const drawing = await thread.ask("draw", { settings, frame: frame ?? this.#frame });
      for (const [label, value] of changes) {
        if (!drawing.refusals.has(label)) this.#settings.set(label, value);
      }
      this.#frame = drawing.timeline.frame;
      const warnings = [...this.#openingWarnings, ...drawing.warnings];
      return { ...drawing, warnings, batches: this.#completed(drawing.batches) };
    } catch (error) {
      if (thread === this.#thread) this.stop();
      throw error;
    }
  }

  /** Asks what changes nothing, of the scene as it was last drawn. */
  async query<Type extends Query>(type: Type, request: Requests[Type]): Promise<Replies[Type]> {
    if (!this.#thread) await this.draw(new Map(), undefined);
    const { thread } = this.#start();
    try {
      return await thread.ask(type, request);
    } catch (error) {
      if (error instanceof NestwireError && error.kind === "panic" && thread === this.#thread) this.stop();
      throw error;
    }
  }

  /** Ends the worker. The values and the frame stay for the next drawing. */
  stop(): void {
    this.#thread?.stop("the scene has been closed");
    this.#thread = undefined;
    this.#batches.clear();
  }

  #start(): { thread: Thread; opened?: Promise<void> } {
    if (this.#thread) return { thread: this.#thread };
    this.#thread = new Thread();
    const opened = this.#thread.ask("open", { url: this.#url }).then(({ warnings }) => {
      this.#openingWarnings = warnings;
    });
    return { thread: this.#thread, opened };
  }

  #completed(changed: ChangedBatch[]): Batch[] {
    // A message makes a new object of a primitive that the page has already.
    const known = new Map<number, Primitive>(
      [...this.#batches.values()].map(({ primitive }) => [primitive.id, primitive]),
    );
    const complete = (changes: ChangedBatch): Batch => {
      const before = this.#batches.get(changes.id) as Batch;
      if (!changes.primitive && !changes.copies && !changes.material) return before;
      const batch = { ...before, ...changes };
      return { ...batch, primitive: known.get(batch.primitive.id) ?? batch.primitive };
    };
    const batches = changed.map(complete);
    this.#batches = new Map(batches.map((batch) => [batch.id, batch]));
    return batches;
  }
}
