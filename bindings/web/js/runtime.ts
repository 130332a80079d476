// One instance of the WebAssembly module, which has one scene. `src/lib.rs` is its other half.

import { type ErrorKind, messageOf, NestwireError } from "./error.js";
import type { FileStore } from "./files.js";
import { loadCore, loadPart } from "./modules.js";

interface Exports extends WebAssembly.Exports {
  memory: WebAssembly.Memory;
  nestwire_request(length: number): number;
  nestwire_call(methodLength: number): number;
  nestwire_draw(): number;
  nestwire_reply_length(): number;
}

type Reply = { result: unknown } | { error: { kind: ErrorKind; message: string } };

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export class Runtime {
  #exports!: Exports;
  /** Once this is set, the instance may have stopped anywhere, and is not called again. */
  #panic: string | undefined;

  static async start(files: FileStore): Promise<Runtime> {
    const runtime = new Runtime();
    const instance = await WebAssembly.instantiate(await loadCore(), { host: runtime.#imports(files) });
    runtime.#exports = instance.exports as Exports;
    return runtime;
  }

  /** It is detached whenever the memory grows. */
  get memory(): ArrayBuffer {
    return this.#exports.memory.buffer;
  }

  call(method: string, params: unknown): unknown {
    const request = encoder.encode(method + JSON.stringify(params, asPlainData));
    return this.#ask(() => {
      const address = this.#exports.nestwire_request(request.length);
      this.#bytes(address, request.length).set(request);
      return this.#exports.nestwire_call(encoder.encode(method).length);
    });
  }

  draw(): unknown {
    return this.#ask(() => this.#exports.nestwire_draw());
  }

  #ask(enter: () => number): unknown {
    let address = 0;
    if (this.#panic === undefined) {
      try {
        address = enter();
      } catch (trap) {
        this.#panic ??= `${messageOf(trap)}${trap instanceof WebAssembly.RuntimeError ? ", as when memory runs out" : ""}`;
      }
    }
    if (this.#panic !== undefined) throw new NestwireError("panic", `Nestwire has stopped: ${this.#panic}`);
    const reply: Reply = JSON.parse(this.#text(address, this.#exports.nestwire_reply_length()));
    if ("error" in reply) throw new NestwireError(reply.error.kind, reply.error.message);
    return reply.result;
  }

  #bytes(address: number, length: number): Uint8Array {
    // An address past 2 GB arrives as a negative number.
    return new Uint8Array(this.memory, address >>> 0, length >>> 0);
  }

  #text(address: number, length: number): string {
    return decoder.decode(this.#bytes(address, length));
  }

  /** Those of `src/host.rs`, and the one of the stubs. */
  #imports(files: FileStore): WebAssembly.ModuleImports {
    const contentOf = (path: string) => files.find(path)?.bytes ?? encoder.encode(files.whyMissing(path));
    return {
      file_revision: (path: number, pathLength: number) => files.find(this.#text(path, pathLength))?.revision ?? 0,
      file_length: (path: number, pathLength: number) => contentOf(this.#text(path, pathLength)).length,
      read_file: (path: number, pathLength: number, into: number, length: number) => {
        this.#bytes(into, length).set(contentOf(this.#text(path, pathLength)));
      },
      write_file: (path: number, pathLength: number, bytes: number, length: number) => {
        files.write(this.#text(path, pathLength), this.#bytes(bytes, length));
      },
      panicked: (message: number, length: number) => {
        this.#panic = this.#text(message, length);
      },
      load_part: (part: number) => {
        new WebAssembly.Instance(loadPart(part), { core: this.#exports });
      },
    };
  }
}

/** JSON would spell a typed array as an object, and NaN as null, which means "none" to many inputs. */
function asPlainData(_key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value))
    throw new NestwireError("refused", "numbers must be finite");
  return ArrayBuffer.isView(value) ? Array.from(value as Float64Array) : value;
}
