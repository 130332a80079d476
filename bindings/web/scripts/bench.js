// Times each example here and natively on one thread: `node scripts/bench.js NESTWIRE_BINARY [EXAMPLE...]`.
//
// A run opens the scene and evaluates its last frame, and is repeated for two seconds. `first` is the first run here,
// before the engine has loaded and optimised what it needs. The others are the best. All are in milliseconds.

import { spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join, parse } from "node:path";
import { createInterface } from "node:readline";

const REPEATED_FOR = 2000;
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
async function timesOf(call, path) {
  const times = [];
  for (const end = performance.now() + REPEATED_FOR; performance.now() < end; ) {
    const start = performance.now();
    await call("open", { path });
    await call("seek", { frame: await call("get", { node: "scene", port: "last_frame" }) });
    await call("evaluate");
    times.push(performance.now() - start);
  }
  return times;
}

const rows = [];
for (const file of readdirSync(examples).filter((name) => name.endsWith(".ron"))) {
  const { name } = parse(file);
  if (chosen.length > 0 && !chosen.includes(name)) continue;
  const scene = await Scene.create({ files: { [file]: readFileSync(join(examples, file)) } });
  const times = await timesOf((method, params) => scene.call(method, params), file);
  const web = Math.min(...times);
  const own = Math.min(...(await timesOf(native, join(examples, file))));
  const [first = 0] = times;
  rows.push({
    name,
    native: +own.toFixed(1),
    first: +first.toFixed(),
    web: +web.toFixed(1),
    ratio: +(web / own).toFixed(2),
  });
}
server.stdin.end();
console.table(rows);
