// The thread that has the scene of one <nestwire-view>.

import type { Batch } from "../batches.js";
import { download, downloadNow, pathOf } from "../download.js";
import { messageOf, NestwireError } from "../error.js";
import { loadCore } from "../modules.js";
import type { Diagnostic, Value } from "../protocol.js";
import { Scene } from "../scene.js";
import {
  type ChangedBatch,
  type Drawing,
  FILE_TYPES,
  type Replies,
  type Reply,
  type Request,
  type Requests,
} from "./messages.js";

// The module compiles while the scene downloads. Opening that reports what goes wrong here.
loadCore().catch(() => {});

let scene: Scene;
let sceneAddress: URL;
let sent = new Map<number, Batch>();

async function isModel(path: string): Promise<boolean> {
  const formats = (await Scene.create()).call("formats").filter((format) => format.read);
  return formats.some(({ extensions }) => extensions.some((ending) => path.toLowerCase().endsWith(`.${ending}`)));
}

async function open({ url }: Requests["open"]): Promise<Replies["open"]> {
  const source = new URL(url);
  const { bytes, address } = await download(source).catch((cause: unknown) => {
    throw new NestwireError("io", `${source.protocol === "data:" ? "the scene" : source}: ${messageOf(cause)}`);
  });
  sceneAddress = address;
  const isOnServer = address.protocol === "http:" || address.protocol === "https:";
  // Only a path goes into the address, so a scene can reach no other server than its own.
  const fromServer = (path: string) =>
    downloadNow(new URL(path.split("/").map(encodeURIComponent).join("/"), address.origin));
  const path = isOnServer ? pathOf(address) : "scene";
  const hasFormat = /\.ron$/i.test(path) || (await isModel(path));
  scene = await Scene.open(bytes, { path: hasFormat ? path : `${path}.ron`, files: isOnServer ? fromServer : {} });
  return { warnings: scene.warnings };
}

function changesOf(batch: Batch): ChangedBatch {
  const before = sent.get(batch.id);
  const changes: ChangedBatch = { id: batch.id, node: batch.node };
  if (batch.primitive !== before?.primitive) changes.primitive = batch.primitive;
  if (batch.copies !== before?.copies) changes.copies = batch.copies;
  if (batch.material !== before?.material) changes.material = batch.material;
  return changes;
}

function takesFile(label: string): boolean {
  return scene.call("parameters").some((own) => own.label === label && FILE_TYPES.includes(own.type));
}

/** A page names a file by an address, which may be relative to the scene's, or has the bytes of an image. */
function asFile(label: string, value: Value): Value {
  if (value instanceof Uint8Array) {
    scene.writeFile(`(given)/${label}`, value);
    return `/(given)/${label}`;
  }
  if (typeof value !== "string" || value === "") return value;
  const address = new URL(value, sceneAddress);
  if (address.origin !== sceneAddress.origin) throw new Error(`${value} is not on the scene's server; give its bytes`);
  return pathOf(address);
}

function draw({ settings, frame }: Requests["draw"]): Drawing {
  const refusals = new Map<string, string>();
  for (const [label, value] of settings) {
    try {
      scene.set(label, takesFile(label) ? asFile(label, value) : value);
    } catch (error) {
      if (error instanceof NestwireError && error.kind === "panic") throw error;
      refusals.set(label, messageOf(error));
    }
  }
  if (frame !== undefined) scene.seek(frame);
  const { errors, warnings } = scene.call("evaluate");
  const describe = ({ node, message }: Diagnostic) => `${node}: ${message}`;
  const findings = { refusals, errors: errors.map(describe), warnings: warnings.map(describe) };
  const state = {
    parameters: scene.call("parameters"),
    timeline: scene.call("timeline"),
    camera: scene.call("camera"),
  };
  const batches = scene.draw();
  const changes = batches.map(changesOf);
  sent = new Map(batches.map((batch) => [batch.id, batch]));
  return { batches: changes, ...state, ...findings };
}

async function answer(request: Request): Promise<Reply> {
  try {
    if (request.type === "open") return { result: await open(request) };
    if (request.type === "draw") return { result: draw(request) };
    if (request.type === "get") return { result: scene.call("get", { node: request.node, port: request.port }) };
    return { result: scene.export(request.format, request.options) };
  } catch (error) {
    return { error: { kind: error instanceof NestwireError ? error.kind : "panic", message: messageOf(error) } };
  }
}

let answered = Promise.resolve();
addEventListener("message", ({ data }: MessageEvent<Request>) => {
  answered = answered.then(async () => postMessage(await answer(data)));
});
