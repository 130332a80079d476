// A program outside the checkout, which `.ci/web` type-checks and runs against the packed file.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { type Batch, Scene } from "nestwire";
import { NestwireView } from "nestwire/view";

const scene = await Scene.open(readFileSync("gear.ron", "utf8"));
const faces: number = scene.call("stats", {}).faces;
const batches: Batch[] = scene.draw();
assert.ok(faces > 0 && batches.length > 0);
assert.equal(new TextDecoder().decode(scene.export("glb").bytes.subarray(0, 4)), "glTF");
assert.deepEqual(NestwireView.observedAttributes, ["src"]);
