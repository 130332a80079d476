// Writes the demo into `site/`, which any static server can serve, and serves it.

import { join } from "node:path";
import { serve, writeSite } from "./site.js";

const folder = join(import.meta.dirname, "../site");
writeSite(folder);
console.log(`The gallery is at ${(await serve(folder)).address}`);
