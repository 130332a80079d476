// The files of one scene, which stay outside its WebAssembly memory.

import { messageOf } from "./error.js";

/** What a file holds. Text is taken as UTF-8. */
export type FileContent = string | ArrayBuffer | ArrayBufferView;

/**
 * The files that a scene links, by path: an object, or a function that gives one at once, or undefined.
 * A path has `/` between its folders, and none in front.
 */
export type LinkedFiles = Record<string, FileContent> | ((path: string) => FileContent | undefined);

interface StoredFile {
  bytes: Uint8Array;
  revision: number;
}

/** A copy, since the caller may use its buffer again. */
function bytesOf(content: FileContent): Uint8Array {
  if (typeof content === "string") return new TextEncoder().encode(content);
  if (ArrayBuffer.isView(content))
    return new Uint8Array(content.buffer, content.byteOffset, content.byteLength).slice();
  if (content instanceof ArrayBuffer) return new Uint8Array(content).slice();
  throw new TypeError(`a file is text or bytes, not ${Object.prototype.toString.call(content)}`);
}

/** The one name of a file, as the module resolves it: without `.`, `..` or a slash in front. */
export function plainPath(path: string): string {
  const steps: string[] = [];
  for (const step of path.split("/")) {
    if (step === "..") steps.pop();
    else if (step !== "" && step !== ".") steps.push(step);
  }
  return steps.join("/");
}

export class FileStore {
  readonly #files = new Map<string, StoredFile>();
  /** Why each path that was asked for in vain has no file. */
  readonly #missing = new Map<string, string>();
  readonly #supply: (path: string) => FileContent | undefined;
  #revisions = 0;

  constructor(linked: LinkedFiles) {
    if (typeof linked === "function") {
      this.#supply = linked;
    } else {
      this.#supply = () => undefined;
      for (const [path, content] of Object.entries(linked)) this.write(path, content);
    }
  }

  /** It asks the host once for each path, and never throws. */
  find(path: string): StoredFile | undefined {
    const name = plainPath(path);
    if (!this.#files.has(name) && !this.#missing.has(name)) this.#askHost(name);
    return this.#files.get(name);
  }

  #askHost(name: string): void {
    try {
      const content = this.#supply(name);
      if (content === undefined || content === null) this.#missing.set(name, "there is no such file");
      else this.write(name, content);
    } catch (cause) {
      this.#missing.set(name, messageOf(cause));
    }
  }

  whyMissing(path: string): string {
    return this.#missing.get(plainPath(path)) ?? "";
  }

  /** The host is asked again for what it did not have. */
  forgetMissing(): void {
    this.#missing.clear();
  }

  write(path: string, content: FileContent): void {
    this.#files.set(plainPath(path), { bytes: bytesOf(content), revision: ++this.#revisions });
  }

  /** Removes a file that the module has written. */
  take(path: string): Uint8Array<ArrayBuffer> {
    const bytes = this.find(path)?.bytes;
    this.#files.delete(plainPath(path));
    return bytes as Uint8Array<ArrayBuffer>;
  }
}
