// Times the demo from the start of loading until the gear is on the screen, five times with an empty cache.

import { join } from "node:path";
import { launchChromium } from "./chromium.js";
import { serve, writeSite } from "./site.js";

const folder = join(import.meta.dirname, "../site");
writeSite(folder);
const server = await serve(folder, 0);
const browser = await launchChromium();
for (let run = 0; run < 5; run++) {
  const page = await browser.newPage();
  await page.addInitScript(() => {
    // The second frame begins once the first has been presented.
    const report = () => requestAnimationFrame(() => requestAnimationFrame(() => console.info(performance.now())));
    addEventListener("nestwire-draw", report, { capture: true });
  });
  const shown = page.waitForEvent("console", (message) => message.type() === "info");
  await page.goto(server.address);
  console.log(`${Math.round(Number((await shown).text()))} ms`);
  await page.close();
}
await browser.close();
await server.stop();
