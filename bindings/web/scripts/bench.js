// Times each example here and natively on one thread: `node scripts/bench.js NESTWIRE_BINARY [EXAMPLE...]`.
//
// A run opens the scene and evaluates its last frame. Each figure is the best of five, in milliseconds.
// The first runs of a function are slower, until the engine has optimised it.

import { spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join, parse } from "node:path";
import { createInterface } from "node:readline";

const RUNS = 5;
/** A run that takes this long is not repeated. */
const LONG = 5000;
const examples = join(import.meta.dirname, "../../../examples");
const [binary = "nestwire", ...chosen] = process.argv.slice(2);
/** @type {typeof import("../js/index.js")} */
const { Scene } = await import(new URL("../dist/index.js", import.meta.url).href);

const server = spawn(binary, ["serve"], { env: { ...process.env, RAYON_NUM_THREADS: "1" } });
const replies = createInterface(server.stdout)[Symbol.asyncIterator]();

/** @typedef {(method: string, params?: object) => unknown} Call */

/** @type {Call} */
async function native(method, params) {
  server.stdin.write(`${JSON.stringify({ id: 0, method, params })}\n`);
  return JSON.parse((await replies.next()).value).result;
}

/**
 * @param {Call} call
 * @param {string} path
 */
async function bestTime(call, path) {
  const times = [];
  for (let run = 0; run < RUNS && Math.max(...times) < LONG; run++) {
    const start = performance.now();
    await call("open", { path });
    await call("seek", { frame: await call("get", { node: "scene", port: "last_frame" }) });
    await call("evaluate");
    times.push(performance.now() - start);
  }
  return Math.min(...times);
}

const rows = [];
for (const file of readdirSync(examples).filter((name) => name.endsWith(".ron"))) {
  const { name } = parse(file);
  if (chosen.length > 0 && !chosen.includes(name)) continue;
  const scene = await Scene.create({ files: { [file]: readFileSync(join(examples, file)) } });
  const web = await bestTime((method, params) => scene.call(method, params), file);
  const own = await bestTime(native, join(examples, file));
  rows.push({ name, native: +own.toFixed(1), web: +web.toFixed(1), ratio: +(web / own).toFixed(2) });
}
server.stdin.end();
console.table(rows);
