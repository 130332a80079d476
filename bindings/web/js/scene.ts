import { type Batch, BatchReader, type DescribedBatch } from "./batches.js";
import { NestwireError } from "./error.js";
import { type FileContent, FileStore, type LinkedFiles, plainPath } from "./files.js";
import type { Diagnostic, ExportOptions, Results, Value } from "./protocol.js";
import { Runtime } from "./runtime.js";

export interface SceneOptions {
  /** The files that it links, such as models, images, fonts, tables and libraries. */
  files?: LinkedFiles;
}

export interface OpenOptions extends SceneOptions {
  /** Where it stands among those. Its extension tells a model from a scene. The default is `scene.ron`. */
  path?: string;
}

/** The extension of a format that is one file, or `ron`. The method `formats` lists them all. */
export type Format = "glb" | "usdz" | "3mf" | "stl" | "ply" | "svg" | "ron" | (string & {});

export interface Exported {
  bytes: Uint8Array<ArrayBuffer>;
  /** The nodes that failed, and so are left out. */
  errors: Diagnostic[];
  /** What the format cannot hold. */
  warnings: string[];
}

/** A scene in a WebAssembly instance of its own. Its methods evaluate on the calling thread. */
export class Scene {
  /** What had to be left out of the model that it was opened from. */
  warnings: string[] = [];

  readonly #runtime: Runtime;
  readonly #files: FileStore;
  readonly #batches = new BatchReader();
  #path = "scene.ron";

  private constructor(runtime: Runtime, files: FileStore) {
    this.#runtime = runtime;
    this.#files = files;
  }

  /** An empty scene. */
  static async create(options: SceneOptions = {}): Promise<Scene> {
    const files = new FileStore(options.files ?? {});
    return new Scene(await Runtime.start(files), files);
  }

  /** Opens the text of a scene file, or the bytes of a scene or a model. */
  static async open(content: FileContent, options: OpenOptions = {}): Promise<Scene> {
    const scene = await Scene.create(options);
    scene.#path = options.path ?? scene.#path;
    scene.writeFile(scene.#path, content);
    scene.warnings = scene.call("open", { path: scene.#path }).warnings;
    return scene;
  }

  /** Calls a method of the protocol, and gives its result. A refusal throws a `NestwireError`. */
  call<Method extends keyof Results>(method: Method, params?: object): Results[Method];
  call<Result = unknown>(method: string, params?: object): Result;
  call(method: string, params: object = {}): unknown {
    if (method === "reload") this.#files.forgetMissing();
    return this.#runtime.call(method, params);
  }

  /** Sets the parameter of that label. */
  set(label: string, value: Value): void {
    this.call("set", { label, value });
  }

  /** Changes the current frame. */
  seek(frame: number): void {
    this.call("seek", { frame });
  }

  /** What it draws at the current frame, with copies still instanced. The arrays are yours to keep, but not to change. */
  draw(): Batch[] {
    const described = this.#runtime.draw() as DescribedBatch[];
    return this.#batches.read(this.#runtime.memory, described);
  }

  /** What it draws as a model or a drawing, or itself as a scene file. */
  export(format: Format, options: ExportOptions = {}): Exported {
    const written = this.call("formats").filter((own) => own.written);
    const single = written.flatMap((own) => own.extensions.filter((ending) => !own.with_side_files.includes(ending)));
    if (format !== "ron" && !single.includes(format)) {
      throw new NestwireError(
        "format",
        `\`${format}\` is none of ron, ${single.join(", ")}; for more, call \`export\``,
      );
    }
    // Beside the scene, so that a scene file links the same paths.
    const path = plainPath(`${this.#path}/../(export).${format}`);
    const findings = this.call("export", { ...options, path });
    return { bytes: this.#files.take(path), ...findings };
  }

  /** A file that it has been given, or has written. */
  readFile(path: string): Uint8Array | undefined {
    return this.#files.find(path)?.bytes;
  }

  /** Adds or replaces a file. Nodes that link it follow at the next `call("reload")`. */
  writeFile(path: string, content: FileContent): void {
    this.#files.write(path, content);
  }
}
