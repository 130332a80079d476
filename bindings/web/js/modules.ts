// The WebAssembly modules: a core, and parts that load when they are first called. `split/` makes them.

import { download, downloadNow } from "./download.js";
import { messageOf, NestwireError } from "./error.js";

// Each is spelled out, so that bundlers find it. The parts are in the order of `split/src/parts.rs`.
const CORE = new URL("./core.wasm", import.meta.url);
const PARTS = [
  new URL("./text.wasm", import.meta.url),
  new URL("./motion.wasm", import.meta.url),
  new URL("./assets.wasm", import.meta.url),
  new URL("./volumes.wasm", import.meta.url),
  new URL("./solids.wasm", import.meta.url),
  new URL("./modelling.wasm", import.meta.url),
  new URL("./queries.wasm", import.meta.url),
  new URL("./deflate.wasm", import.meta.url),
  new URL("./usd.wasm", import.meta.url),
  new URL("./exchange.wasm", import.meta.url),
  new URL("./models.wasm", import.meta.url),
  new URL("./images.wasm", import.meta.url),
  new URL("./editing.wasm", import.meta.url),
];

// Not an import, which a bundler would try to follow for the browser.
const disk = globalThis.process?.getBuiltinModule?.("node:fs");

const compiled = new Map<URL, WebAssembly.Module>();
let loading: Promise<WebAssembly.Module> | undefined;

function unloadable(url: URL, cause: unknown): NestwireError {
  return new NestwireError("io", `${url} could not be loaded: ${messageOf(cause)}`);
}

async function compile(url: URL): Promise<WebAssembly.Module> {
  try {
    const module =
      compiled.get(url) ?? (await WebAssembly.compile(disk?.readFileSync(url) ?? (await download(url)).bytes));
    compiled.set(url, module);
    return module;
  } catch (cause) {
    throw unloadable(url, cause);
  }
}

/** The core, compiled once for all scenes. */
export function loadCore(): Promise<WebAssembly.Module> {
  loading ??= compile(CORE).catch((error: unknown) => {
    loading = undefined;
    throw error;
  });
  return loading;
}

/** Loads all parts of the module, so that no later call has to wait for the network. */
export async function preload(): Promise<void> {
  await Promise.all([loadCore(), ...PARTS.map(compile)]);
}

/** A part, in the middle of the call that needs it. */
export function loadPart(index: number): WebAssembly.Module {
  const url = PARTS[index] as URL;
  try {
    const module = compiled.get(url) ?? new WebAssembly.Module(disk?.readFileSync(url) ?? downloadNow(url));
    compiled.set(url, module);
    return module;
  } catch (cause) {
    throw unloadable(url, cause);
  }
}
