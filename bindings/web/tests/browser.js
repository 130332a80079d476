// The demo on a server of its own, in Chromium.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { launchChromium } from "../scripts/chromium.js";
import { serve, writeSite } from "../scripts/site.js";

export const site = mkdtempSync(join(tmpdir(), "nestwire-"));
writeSite(site);
export const server = await serve(site, 0);
const browser = await launchChromium();

after(async () => {
  await browser.close();
  await server.stop();
  rmSync(site, { recursive: true });
});

export function publish(path, content) {
  mkdirSync(dirname(join(site, path)), { recursive: true });
  writeFileSync(join(site, path), content);
}

export function publishPage(path, body, script = "/nestwire/view.js") {
  publish(path, `<!doctype html><meta charset="utf-8"><script type="module" src="${script}"></script>${body}`);
}

/** Opens a page and waits for its first drawing. The test fails on any uncaught error, or complaint of three.js. */
export async function visit(test, path, options = {}) {
  const context = await browser.newContext({ viewport: { width: 900, height: 760 }, ...options });
  const page = await context.newPage();
  const uncaught = [];
  const requested = [];
  page.on("pageerror", (error) => uncaught.push(error));
  page.on("console", (message) => message.text().startsWith("THREE") && uncaught.push(message.text()));
  context.on("request", (request) => requested.push(new URL(request.url()).pathname));
  test.after(async () => {
    await context.close();
    assert.deepEqual(uncaught, []);
  });
  await page.goto(server.address + path);
  const view = page.locator("nestwire-view");
  const drawn = () => view.evaluate((own) => own.drawn);
  const picture = async () => {
    await drawn();
    return page.locator("canvas").screenshot();
  };
  return { page, view, drawn, picture, requested, findings: await drawn() };
}
