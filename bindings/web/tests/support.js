import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

export const root = join(import.meta.dirname, "../../..");

export function example(name) {
  return readFileSync(join(root, "examples", name), "utf8");
}

/** The results of `[method, params]` pairs from the native program, which NESTWIRE names. */
export function natively(requests) {
  const input = requests.map(([method, params], id) => JSON.stringify({ id, method, params })).join("\n");
  const binary = process.env.NESTWIRE ?? "nestwire";
  const { stdout, error } = spawnSync(binary, ["serve"], { input, encoding: "utf8", maxBuffer: 1 << 30 });
  if (error) throw error;
  return stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).result);
}

/** The blocks of code in one language on a page of the manual. */
export function blocks(page, language) {
  const text = readFileSync(join(root, page), "utf8");
  return Array.from(text.matchAll(new RegExp(`\`\`\`${language}\\n(.*?)\`\`\``, "gs")), (match) => match[1]);
}
