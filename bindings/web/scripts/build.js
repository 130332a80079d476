// Builds the package into `dist/`. It needs Rust's wasm32-unknown-unknown target.

import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

process.chdir(join(import.meta.dirname, ".."));

/** @param {string[]} words */
function cargo(...words) {
  return execFileSync("cargo", words, { stdio: ["ignore", "pipe", "inherit"], encoding: "utf8" });
}

rmSync("dist", { recursive: true, force: true });
mkdirSync("dist");

const target = "wasm32-unknown-unknown";
cargo("build", "--locked", "--package=nestwire-web", "--profile=web", `--target=${target}`);
const { target_directory } = JSON.parse(cargo("metadata", "--format-version=1", "--no-deps"));
cargo("run", "--locked", "--package=nestwire-split", join(target_directory, target, "web/nestwire_web.wasm"), "dist");

/** @type {import("esbuild").BuildOptions} */
const bundle = { bundle: true, format: "esm", target: "es2022", outdir: "dist", loader: { ".css": "text" } };
const library = { index: "js/index.ts", three: "js/three/index.ts", worker: "js/view/worker.ts" };
await build({ ...bundle, entryPoints: library, external: ["three"] });
// The element brings its own three.js, so that one script tag is enough.
await build({ ...bundle, entryPoints: { view: "js/view/index.ts" }, minify: true });

execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.types.json"], { stdio: "inherit" });
