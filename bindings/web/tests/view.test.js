// <nestwire-view> and the demo, in a real browser.

import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import validator from "gltf-validator";
import { Scene } from "nestwire";
import { publish, publishPage, site, visit } from "./browser.js";
import { blocks, example, root } from "./support.js";

async function downloaded(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText(button).click()]);
  return { name: download.suggestedFilename(), bytes: new Uint8Array(readFileSync(await download.path())) };
}

function shownValue(view, label) {
  return view.evaluate((own, wanted) => own.parameters.find((each) => each.label === wanted).value, label);
}

async function dragAcross(page, locator, from, to) {
  const { x, y, width, height } = await locator.boundingBox();
  await page.mouse.move(x + from * width, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + to * width, y + height / 2, { steps: 8 });
  await page.mouse.up();
}

test("dragging a slider changes the picture, and the download is that gear", async (t) => {
  const { page, view, picture, requested, findings } = await visit(t, "");
  assert.deepEqual(findings, { errors: [], warnings: [] });
  const before = await picture();
  assert.deepEqual(await picture(), before);
  await dragAcross(page, page.getByRole("slider", { name: "teeth" }), 0.15, 0.4);
  assert.notDeepEqual(await picture(), before);
  const teeth = await shownValue(view, "teeth");
  assert.ok(teeth > 60);
  assert.equal(await page.getByRole("spinbutton", { name: "teeth" }).inputValue(), String(teeth));
  assert.deepEqual(
    requested.filter((path) => path.endsWith(".wasm")),
    ["/nestwire/core.wasm"],
  );

  const expected = await Scene.open(example("gear.ron"));
  expected.set("teeth", teeth);
  const glb = await downloaded(page, "Download GLB");
  assert.equal(glb.name, "gear.glb");
  assert.equal((await validator.validateBytes(glb.bytes)).issues.numErrors, 0);
  assert.deepEqual(glb.bytes, expected.export("glb").bytes);
  assert.deepEqual(
    (await downloaded(page, "Download STL")).bytes,
    expected.export("stl", { unit: "mm", up: "z" }).bytes,
  );
});

test("an export has the values that were set before it, and none after", async (t) => {
  const { view } = await visit(t, "");
  const lengths = await view.evaluate((own) => {
    const lengthWith = async (teeth) => {
      own.set("teeth", teeth);
      return (await own.export("stl")).bytes.length;
    };
    return Promise.all([16, 32, 64].map(lengthWith));
  });
  assert.ok(lengths[0] < lengths[1] && lengths[1] < lengths[2]);
});

test("a port is read with the values that were set before, and a wrong one is named", async (t) => {
  const { view } = await visit(t, "");
  const [teeth, complaint] = await view.evaluate((own) => {
    own.set("teeth", 31);
    return Promise.all([own.get("teeth", "value"), own.get("teth", "value").catch((error) => error.message)]);
  });
  assert.equal(teeth, 31);
  assert.match(complaint, /teth/);
});

test("it orbits, plays, and follows the gallery", async (t) => {
  const { page, view, picture, drawn } = await visit(t, "");
  const before = await picture();
  await dragAcross(page, page.locator("canvas"), 0.3, 0.5);
  assert.notDeepEqual(await picture(), before);
  assert.equal(await page.getByRole("button", { name: /Play|Pause/ }).count(), 0);

  await page.getByRole("link", { name: "fly", exact: true }).click();
  const frame = await page.getByRole("slider", { name: "Frame" }).elementHandle();
  await page.waitForFunction((slider) => slider.valueAsNumber > 3, frame);
  await page.getByRole("button", { name: "Pause" }).click();
  await drawn();
  const paused = await picture();
  assert.deepEqual(await picture(), paused);
  await view.evaluate((own) => own.seek(0));
  assert.notDeepEqual(await picture(), paused);
});

test("the page goes on while the worker is busy, and another scene stops that", async (t) => {
  publishPage("busy.html", `<nestwire-view src="flag.ron"></nestwire-view>`);
  const { view, page } = await visit(t, "busy.html");
  await view.evaluate(async (own) => {
    own.seek(90_000);
    for (let frame = 0; frame < 10; frame++) await new Promise(requestAnimationFrame);
  });
  assert.equal(await view.getAttribute("aria-busy"), "true");
  assert.equal(await page.getByText("Download GLB").isVisible(), false);
  await view.evaluate((own) => Object.assign(own, { src: "gear.ron" }).drawn);
  assert.equal(await shownValue(view, "holes"), (await Scene.open(example("gear.ron"))).call("parameters")[4].value);
});

test("it recovers from a panic with the values that last worked", async (t) => {
  cpSync(join(site, "nestwire"), join(site, "faulty"), { recursive: true });
  // The module panics on a method that is longer than its request.
  const sabotage = `
    const { instantiate } = WebAssembly;
    addEventListener("message", ({ data }) => (self.isDoomed = data.settings?.get("teeth") === 77));
    WebAssembly.instantiate = async (...parts) => {
      const { exports } = await instantiate(...parts);
      return { exports: { ...exports, nestwire_call: (length) => exports.nestwire_call(self.isDoomed ? 1e6 : length) } };
    };`;
  publish("faulty/worker.js", sabotage + readFileSync(join(site, "nestwire/worker.js"), "utf8"));
  publishPage("faulty.html", `<nestwire-view src="gear.ron" controls></nestwire-view>`, "faulty/view.js");
  const { page, view, drawn } = await visit(t, "faulty.html");
  await view.evaluate((own) => own.set("teeth", 50));
  const field = page.getByRole("spinbutton", { name: "teeth" });
  await field.fill("77");
  await field.press("Enter");
  assert.match((await drawn()).errors[0], /panicked/);
  assert.match(await page.getByRole("status").first().textContent(), /Nestwire has stopped/);
  assert.equal(await field.inputValue(), "50");

  assert.deepEqual((await view.evaluate((own) => own.set("holes", 4))).errors, []);
  assert.deepEqual([await shownValue(view, "teeth"), await shownValue(view, "holes")], [50, 4]);
});

test("each type of parameter has a control, and labels stay text", async (t) => {
  const markup = `<img src=x onerror="document.title='run'">`;
  const scene = await Scene.create();
  const add = (label, inputs) => scene.call("add", { kind: "Parameter", inputs: { label, ...inputs } });
  add(markup, { type: "Text", default: markup, description: markup });
  add("on", { type: "Bool" });
  add("count", { type: "Int", default: 2 });
  add("place", { type: "Vec3" });
  add("paint", { type: "Color", default: [1, 1, 1, 0.5] });
  add("side", { type: "Text", choices: `Left, ${markup}`, default: "Left" });
  add("pose", { type: "Matrix" });
  scene.call("add", { kind: "File", inputs: { path: `${markup}.obj` } });
  publish("types.ron", scene.export("ron").bytes);
  publishPage("types.html", `<nestwire-view src="types.ron" controls></nestwire-view>`);

  const { page, view, drawn, findings } = await visit(t, "types.html");
  assert.ok(findings.errors[0].includes(markup));
  await page.getByLabel(markup).fill("a <b>word</b>");
  await page.getByLabel("on", { exact: true }).check();
  await page.getByLabel("count").fill("7");
  await page.getByLabel("place y").fill("1.5");
  await page.getByLabel("paint").fill("#ff0000");
  await page.getByLabel("side").selectOption(markup);
  await page.getByLabel("pose").fill("[2,0,0,0, 0,2,0,0, 0,0,2,0, 0,0,0,1]");
  await page.getByLabel("pose").blur();
  await drawn();
  await view.evaluate((own) => own.set("place", new Proxy([...own.parameters[3].value], {})));
  await drawn();
  const values = await view.evaluate((own) => own.parameters.map(({ value }) => value));
  assert.deepEqual(values.slice(0, -1), ["a <b>word</b>", true, 7, [0, 1.5, 0], [1, 0, 0, 0.5], markup]);
  assert.equal(values.at(-1)[0], 2);
  assert.deepEqual([await page.locator("img, b").count(), await page.title()], [0, ""]);

  await page.getByLabel("count").fill("2.5");
  await page.getByLabel("count").press("Enter");
  assert.match((await drawn()).errors[0], /expected Int/);
  assert.equal(await page.getByLabel("count").inputValue(), "7");
});

test("linked files come from beside the scene, and a missing scene is named", async (t) => {
  const text = `(version: 2, nodes: {"box": (kind: "Box", inputs: (material: (base_color_texture: "../maps/50% #1.png")))})`;
  publish("my scenes/box.ron", text);
  publish("maps/50% #1.png", readFileSync(join(root, "docs/gallery/rock.png")));
  publish("bare.ron", `(version: 2, nodes: {"box": (kind: "Box")})`);
  publishPage("linked.html", `<nestwire-view src="my scenes/box.ron"></nestwire-view>`);
  const { view, picture, findings } = await visit(t, "linked.html");
  assert.deepEqual(findings, { errors: [], warnings: [] });
  const textured = await picture();
  const show = (src) => view.evaluate((own, address) => Object.assign(own, { src: address }).drawn, src);
  await show("bare.ron");
  assert.ok((await picture()).length < textured.length / 2);
  assert.match((await show("gone.ron")).errors[0], /gone.ron: the server answered 404/);
});

test("a texture is set by its address or by its bytes", async (t) => {
  const scene = await Scene.create();
  scene.call("add", { kind: "Parameter", id: "wood", inputs: { label: "wood", type: "Texture" } });
  for (const kind of ["Material", "Box"]) scene.call("add", { kind });
  scene.call("connect", { from: "wood", output: "value", to: "material", input: "base_color_texture" });
  scene.call("connect", { from: "material", output: "material", to: "box", input: "material" });
  publish("shop/100%.ron", scene.export("ron").bytes);
  for (const name of ["rock", "crate"])
    publish(`shop/${name}.png`, readFileSync(join(root, `docs/gallery/${name}.png`)));
  publishPage("shop.html", `<nestwire-view src="shop/100%25.ron" controls></nestwire-view>`);
  const { page, view, picture } = await visit(t, "shop.html");
  const setBytes = (own, name) => fetch(name).then(async (got) => own.set("wood", await got.bytes()));

  await page.getByLabel("wood").fill("rock.png");
  await page.getByLabel("wood").press("Enter");
  const rock = await picture();
  assert.deepEqual((await view.evaluate(setBytes, "shop/crate.png")).errors, []);
  assert.notDeepEqual(await picture(), rock);
  await view.evaluate(setBytes, "shop/rock.png");
  assert.deepEqual(await picture(), rock);
  const { errors } = await view.evaluate((own) => own.set("wood", "https://elsewhere.invalid/a.png"));
  assert.match(errors[0], /not on the scene's server/);
});

test("an element that leaves the page comes back with its values", async (t) => {
  const { view } = await visit(t, "");
  const teeth = await view.evaluate(async (own) => {
    await own.set("teeth", 50);
    own.remove();
    await new Promise(requestAnimationFrame);
    document.body.append(own);
    await own.drawn;
    return own.parameters[0].value;
  });
  assert.equal(teeth, 50);
});

test("a page may have more views than WebGL contexts", async (t) => {
  publishPage("many.html", `<nestwire-view src="pivots.ron" style="width: 80px; float: left"></nestwire-view>`);
  const { page, view } = await visit(t, "many.html");
  const pictures = await view.evaluate(async (first) => {
    const views = [first, ...Array.from({ length: 17 }, () => document.body.appendChild(first.cloneNode()))];
    await Promise.all(views.map((own) => own.drawn));
    await Promise.all(views.map((own) => own.seek(0)));
    return views.map((own) => own.shadowRoot.querySelector("canvas").toDataURL());
  });
  assert.deepEqual([new Set(pictures).size, await page.locator("canvas").count()], [1, 18]);
  assert.ok(pictures[0].length > 1000);
});

test("on a phone it fits the width, and a finger orbits and slides", async (t) => {
  const phone = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };
  const { page, view, picture } = await visit(t, "", phone);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  const screen = await page.context().newCDPSession(page);
  const swipe = async (locator, from, to) => {
    const { x, y, width, height } = await locator.boundingBox();
    for (let step = 0; step <= 8; step++) {
      const touchPoints = [{ x: x + width * (from + ((to - from) * step) / 8), y: y + height / 2 }];
      await screen.send("Input.dispatchTouchEvent", { type: step ? "touchMove" : "touchStart", touchPoints });
    }
    await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  };
  const before = await picture();
  await swipe(page.locator("canvas"), 0.3, 0.6);
  assert.notDeepEqual(await picture(), before);
  await swipe(page.getByRole("slider", { name: "teeth" }), 0.15, 0.6);
  await picture();
  assert.ok((await shownValue(view, "teeth")) > 90);
});

test("the package works from another origin, in the element and on the page's own thread", async (t) => {
  const cdn = createServer(({ url }, response) => {
    const type = url.endsWith(".js") ? "text/javascript" : "application/wasm";
    response.writeHead(200, { "Access-Control-Allow-Origin": "*", "Content-Type": type });
    response.end(readFileSync(join(site, "nestwire", url)));
  });
  await new Promise((resolve) => cdn.listen(0, "127.0.0.1", resolve));
  t.after(() => cdn.close());
  const origin = `http://127.0.0.1:${cdn.address().port}`;
  publishPage("far.html", `<nestwire-view src="name_plate.ron"></nestwire-view>`, `${origin}/view.js`);
  const { page, findings } = await visit(t, "far.html");
  assert.deepEqual(findings.errors, []);

  const facesOf = (name) =>
    page.evaluate(async (text) => (await window.own.Scene.open(text)).call("stats").faces, example(name));
  await page.evaluate(
    async (address) => void Object.assign(window, { own: await import(address) }),
    `${origin}/index.js`,
  );
  assert.equal(await facesOf("name_plate.ron"), (await Scene.open(example("name_plate.ron"))).call("stats").faces);
  await page.evaluate(() => window.own.preload());
  await page.context().setOffline(true);
  assert.ok((await facesOf("flag.ron")) > 0);
});

for (const manual of ["README.md", "docs/web.md"]) {
  test(`the HTML of ${manual} runs as written`, async (t) => {
    cpSync(join(site, "nestwire"), join(site, "node_modules/nestwire/dist"), { recursive: true });
    publish("manual.html", `<!doctype html>${blocks(manual, "html").join("")}`);
    const { page, findings } = await visit(t, "manual.html");
    assert.deepEqual(findings.errors, []);
    assert.equal(await page.getByRole("slider").count(), 5);
  });
}
