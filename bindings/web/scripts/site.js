// The demo as a static site: the package, the examples, and their pictures from the manual.

import { cpSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join, parse } from "node:path";
import { context } from "esbuild";

const web = join(import.meta.dirname, "..");
const root = join(web, "../..");

/** @param {string} folder */
export function writeSite(folder) {
  rmSync(folder, { recursive: true, force: true });
  cpSync(join(web, "demo"), folder, { recursive: true });
  cpSync(join(web, "dist"), join(folder, "nestwire"), { recursive: true });
  const pictures = readdirSync(join(root, "docs/gallery"));
  const gallery = [];
  for (const file of readdirSync(join(root, "examples")).filter((name) => name.endsWith(".ron"))) {
    const { name } = parse(file);
    const picture = pictures.find((own) => parse(own).name === name);
    cpSync(join(root, "examples", file), join(folder, file));
    if (picture) cpSync(join(root, "docs/gallery", picture), join(folder, "pictures", picture));
    gallery.push({ name, picture });
  }
  writeFileSync(join(folder, "gallery.json"), JSON.stringify(gallery));
}

/**
 * Serves a folder to this machine alone. Without a port, it takes the first free one from 8000.
 * @param {string} folder
 * @param {number} [port]
 */
export async function serve(folder, port) {
  const server = await context({});
  const served = await server.serve({ servedir: folder, host: "127.0.0.1", ...(port === undefined ? {} : { port }) });
  return { address: `http://127.0.0.1:${served.port}/`, stop: () => server.dispose() };
}
