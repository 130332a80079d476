// The package in node.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import validator from "gltf-validator";
import { NestwireError, Scene } from "nestwire";
import { SceneGroup } from "nestwire/three";
import { Box3, Vector3 } from "three";
import { blocks, example, natively, root } from "./support.js";

const TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

test("the core is under 1.5 MB with gzip", () => {
  assert.ok(gzipSync(readFileSync(join(import.meta.dirname, "../dist/core.wasm"))).length < 1_500_000);
});

for (const name of readdirSync(join(root, "examples")).filter((file) => file.endsWith(".ron"))) {
  test(`${name} has the native counts`, async () => {
    const counts = ({ objects, vertices, faces }) => ({ objects, vertices, faces });
    const requests = [["stats"], ["evaluate"], ["seek", { frame: 3 }], ["stats"]];
    const [, first, evaluation, , later] = natively([["open", { path: join(root, "examples", name) }], ...requests]);
    const scene = await Scene.open(example(name));
    const own = requests.map(([method, params]) => scene.call(method, params));
    assert.deepEqual([counts(own[0]), own[1], counts(own[3])], [counts(first), evaluation, counts(later)]);
    assert.ok(scene.draw().length > 0);
  });
}

test("every kind and format runs, whichever part has it", async () => {
  const empty = await Scene.create();
  for (const { name, holds } of empty.call("kinds")) {
    const requests = [
      ["add", { kind: name, id: "own" }],
      ["add", { kind: "Box", into: holds && name !== "Library" ? "own" : "scene" }],
    ];
    requests.push(["seek", { frame: 2 }], ["evaluate"], ["check"]);
    const scene = await Scene.create();
    const own = requests.map(([method, params]) => scene.call(method, params));
    assert.deepEqual(own, natively(requests), name);
    scene.draw();
  }
  const robot = await Scene.open(example("robot.ron"));
  for (const [format, options] of [["gltf"], ["obj", { maps: true }], ["glb", { compress: true }], ["ply"], ["stl"]]) {
    robot.call("export", { path: `out/robot.${format}`, ...options });
    assert.ok(robot.readFile(`out/robot.${format}`).length > 0);
    const before = robot.call("stats").faces;
    robot.call("import", { path: `out/robot.${format}` });
    assert.ok(robot.call("stats").faces >= 2 * before, format);
    robot.call("undo");
  }
  assert.match(new TextDecoder().decode(robot.export("svg").bytes), /<svg/);
});

test("a refusal has a kind, and the scene goes on", async () => {
  const scene = await Scene.open(example("gear.ron"));
  assert.throws(() => scene.set("tooth", 20), { name: "NestwireError", kind: "not_found" });
  assert.throws(() => scene.set("teeth", Number.NaN), { kind: "refused", message: /finite/ });
  assert.throws(() => scene.call("größe"), { kind: "not_found", message: /größe/ });
  assert.throws(() => scene.export("obj"), NestwireError);
  await assert.rejects(Scene.open("Nestwire(version: 2, nodes: {"), { kind: "format" });
  scene.call("add", { kind: "Box", name: "☃", inputs: { size: new Float32Array([1, 2, 3]) } });
  assert.deepEqual(scene.call("get", { node: "☃", port: "size" }), [1, 2, 3]);
  assert.deepEqual(scene.call("check").problems, []);
});

test("copies stay instanced, and what has not changed is the same object", async () => {
  const scene = await Scene.open(example("terrain.ron"));
  const before = scene.draw();
  const trees = (batches) => batches.findLast(({ copies }) => copies.matrices.length > 16);
  assert.ok(before.length < 20 && trees(before).copies.matrices.length > 16 * 100);
  assert.ok(scene.draw().every((batch, index) => batch === before[index]));

  const kept = trees(before).copies.matrices.slice();
  scene.set("trees_per_m2", 9);
  const after = trees(scene.draw());
  assert.equal(after.primitive, trees(before).primitive);
  assert.notEqual(after.copies.matrices.length, kept.length);
  assert.deepEqual(trees(before).copies.matrices, kept);
});

test("three.js draws where the scene is, with mirrors, shear and lines", async () => {
  const scene = await Scene.create();
  const add = (kind, into, inputs) => scene.call("add", { kind, into, inputs }).id;
  const mirrored = add("Group", "scene", { scale: [-1, 2, 1], position: [-3, 0, 0] });
  add("Box", add("Array", mirrored, { count: 3 }), { rotation: [0, 0, 30] });
  add("Box", mirrored, { rotation: [0, 0, 30], position: [0, 5, 0] });
  add("CurveCircle", add("Array", "scene", { count: 4 }), { position: [0, 0, 9] });
  const group = new SceneGroup();
  await group.update(scene.draw());
  assert.deepEqual(
    group.children.map((child) => child.isInstancedMesh ?? child.type),
    [true, "Mesh", "LineSegments"],
  );
  const { min, max } = new Box3().setFromObject(group);
  const [least, greatest] = scene.call("stats").bounds.map((corner) => new Vector3(...corner));
  assert.ok(min.distanceTo(least) + max.distanceTo(greatest) < 1e-5);
  assert.ok(group.children[0].matrixWorld.determinant() < 0);

  const lines = group.children[2];
  scene.call("remove", { node: mirrored });
  await group.update(scene.draw());
  assert.ok(group.children.includes(lines));
});

test("GLB and STL come as bytes, and open again", async () => {
  const scene = await Scene.open(example("gear.ron"));
  const glb = scene.export("glb");
  assert.deepEqual([glb.errors, glb.warnings], [[], []]);
  assert.equal((await validator.validateBytes(glb.bytes)).issues.numErrors, 0);

  const stl = await Scene.open(scene.export("stl", { unit: "mm" }).bytes, { path: "gear.stl" });
  const ratio = stl.call("stats").bounds[1][0] / scene.call("stats").bounds[1][0];
  assert.ok(Math.abs(ratio - 1000) < 0.01);
});

test("the host supplies linked files, and the scene follows them", async () => {
  const text = `(version: 2, nodes: {"part": (kind: "File", inputs: (path: "../parts/a b.obj"))})`;
  const path = "scenes/main.ron";
  const given = await Scene.open(text, { path, files: { "./parts/a b.obj": TRIANGLE } });
  assert.equal(given.call("stats").faces, 1);
  given.writeFile("parts/a b.obj", `${TRIANGLE}f 3 2 1\n`);
  assert.deepEqual(given.call("reload"), { reloaded: ["part"] });
  assert.equal(given.call("stats").faces, 2);
  assert.match(new TextDecoder().decode(given.export("ron").bytes), /"\.\.\/parts\/a b.obj"/);

  let isOnline = false;
  const files = (asked) => (isOnline ? { "parts/a b.obj": TRIANGLE }[asked] : assert.fail("it is offline"));
  const asking = await Scene.open(text, { path, files });
  assert.match(asking.export("stl").errors[0].message, /parts\/a b.obj: it is offline/);
  isOnline = true;
  asking.call("reload");
  assert.equal(asking.call("stats").faces, 1);

  const promising = await Scene.open(text, { path, files: async () => TRIANGLE });
  assert.match(promising.call("evaluate").errors[0].message, /Promise/);
});

test("work that cannot fit in 32 bits fails on its node", async () => {
  const scene = await Scene.create();
  scene.call("add", { kind: "Grid", inputs: { columns: 7000, rows: 7000 } });
  assert.match(scene.call("evaluate").errors[0].message, /memory_bytes/);
});

test("a panic ends its own scene and no other", async (context) => {
  const other = await Scene.open(example("gear.ron"));
  const { instantiate } = WebAssembly;
  // The module panics on a method that is longer than its request.
  context.mock.method(WebAssembly, "instantiate", async (...parts) => {
    const { exports } = await instantiate(...parts);
    return { exports: { ...exports, nestwire_call: () => exports.nestwire_call(1e6) } };
  });
  const scene = await Scene.create();
  assert.throws(() => scene.call("stats"), { kind: "panic", message: /panicked/ });
  assert.throws(() => scene.draw(), { kind: "panic" });
  assert.ok(other.call("stats").faces > 0);
});

test("the JavaScript of the manual runs as written", () => {
  const code = blocks("docs/web.md", "js").join("\n");
  const inPackage = { cwd: join(import.meta.dirname, ".."), encoding: "utf8" };
  const inRoot = `process.chdir(${JSON.stringify(root)});\n`;
  assert.match(execFileSync(process.execPath, ["--input-type=module", "-e", inRoot + code], inPackage), /faces/);
});

test("USDZ, 3MF and SVG are written and read", async () => {
  const scene = await Scene.create();
  scene.call("add", { kind: "Box", inputs: { size: [1, 2, 3], position: [1, 1, -2] } });
  for (const format of ["usdz", "3mf"]) {
    const read = await Scene.open(scene.export(format).bytes, { path: `box.${format}` });
    const bounds = read.call("stats").bounds.flat();
    assert.deepEqual(
      bounds.map((number) => Math.round(2 * number) + 0),
      [1, 0, -7, 3, 4, -1],
    );
  }
  const drawing = await Scene.open(scene.export("svg").bytes, { path: "box.svg" });
  assert.ok(drawing.call("stats").faces > 0);
  assert.throws(() => scene.export("usda"), { kind: "format" });
});
