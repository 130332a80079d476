// <nestwire-view src="gear.ron" controls>

import { messageOf, NestwireError } from "../error.js";
import type { ExportOptions, Parameter, Value } from "../protocol.js";
import type { Exported, Format } from "../scene.js";
import { ParameterPanel } from "./controls.js";
import { element } from "./dom.js";
import type { Settings } from "./messages.js";
import { Playback } from "./playback.js";
import { RemoteScene, type WholeDrawing } from "./remote-scene.js";
import { Stage } from "./stage.js";
import style from "./style.css";

/** What the `draw` event tells. */
export interface Findings {
  errors: string[];
  warnings: string[];
}

/** Each is as its usual readers expect it. */
const DOWNLOADS: [Format, string, ExportOptions][] = [
  ["glb", "For engines and viewers", {}],
  ["stl", "For a slicer: in millimetres, with Z up", { unit: "mm", up: "z" }],
];

// A page that is rendered on a server imports this too.
const Base = globalThis.HTMLElement ?? (class {} as typeof HTMLElement);

/** Shows the scene at `src`. With `controls` it has a panel, and with `autoplay` it starts to play. */
export class NestwireView extends Base {
  static readonly observedAttributes = ["src"];

  readonly #panel = new ParameterPanel((label, value) => void this.set(label, value));
  readonly #playback = new Playback((frame) => void this.seek(frame));
  readonly #notes = element("ul", { className: "notes", role: "status" });
  readonly #stageBox = element("div", { className: "stage" }, element("div", { className: "busy" }), this.#notes);
  #stage: Stage | undefined;
  #scene: RemoteScene | undefined;
  #drawing: WholeDrawing | undefined;
  #findings: Findings = { errors: [], warnings: [] };

  /** What has been asked for while the worker was busy. Only the latest of each is drawn. */
  #pending: Settings = new Map();
  #pendingFrame: number | undefined;
  /** The work that is queued, the last of which is a drawing that has not begun if `#next` is set. */
  #queue: Promise<unknown> = Promise.resolve();
  #next: Promise<Findings> | undefined;

  constructor() {
    super();
    const buttons = DOWNLOADS.map(([format, title, options]) => {
      const onclick = () => void this.#download(format, options);
      return element("button", { type: "button", title, onclick }, `Download ${format.toUpperCase()}`);
    });
    const downloads = element("div", { className: "row downloads" }, ...buttons);
    const panel = element("div", { className: "panel" }, this.#panel.root, this.#playback.root, downloads);
    panel.part.add("panel");
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(style);
    const shadow = this.attachShadow({ mode: "open" });
    shadow.adoptedStyleSheets = [sheet];
    shadow.append(element("div", { className: "frame" }, this.#stageBox, panel));
  }

  /** The address of its scene or model. */
  get src(): string {
    return this.getAttribute("src") ?? "";
  }

  set src(address: string) {
    this.setAttribute("src", address);
  }

  /** Those of the scene, as they were last drawn. */
  get parameters(): Parameter[] {
    return this.#drawing?.parameters ?? [];
  }

  /** Settles when all that has been asked for is drawn, or has failed. */
  get drawn(): Promise<Findings> {
    return this.#next ?? this.#queue.then(() => this.#findings);
  }

  /** Sets a parameter, and settles when that is drawn. A value that is refused is among the `errors`. */
  set(label: string, value: Value): Promise<Findings> {
    this.#pending.set(label, value);
    return this.#drawSoon();
  }

  /** Goes to a frame, and settles when that is drawn. */
  seek(frame: number): Promise<Findings> {
    this.#pendingFrame = frame;
    return this.#drawSoon();
  }

  play(): void {
    this.#playback.setPlaying(true);
  }

  pause(): void {
    this.#playback.setPlaying(false);
  }

  /** The scene as a file, with all that has been set. */
  export(format: Format, options: ExportOptions = {}): Promise<Exported> {
    const scene = this.#scene;
    if (!scene) return Promise.reject(new NestwireError("refused", "the view has no scene"));
    return this.#enqueue(() => scene.export(format, options));
  }

  connectedCallback(): void {
    if (!this.#scene) this.#open();
  }

  disconnectedCallback(): void {
    // An element that is only moved is connected again at once.
    queueMicrotask(() => {
      if (this.isConnected) return;
      this.#close();
      this.#stage?.dispose();
      this.#stage = undefined;
    });
  }

  attributeChangedCallback(_name: string, before: string | null, now: string | null): void {
    if (before === now) return;
    this.#close();
    if (this.isConnected) this.#open();
  }

  #open(): void {
    if (!this.src) return;
    this.#scene = new RemoteScene(new URL(this.src, this.baseURI).href);
    this.#playback.setPlaying(this.hasAttribute("autoplay"));
    void this.#drawSoon();
  }

  #close(): void {
    if (!this.#scene) return;
    this.#scene.close();
    this.#scene = undefined;
    this.#drawing = undefined;
    this.#pending = new Map();
    this.#pendingFrame = undefined;
    this.#stage?.clear();
    this.#showState();
    this.#showNotes({ errors: [], warnings: [] });
  }

  #enqueue<Result>(work: () => Promise<Result>): Promise<Result> {
    const done = this.#queue.then(work);
    const queue = done.catch(() => {});
    this.#queue = queue;
    this.ariaBusy = "true";
    void queue.then(() => {
      if (this.#queue === queue) this.ariaBusy = "false";
    });
    return done;
  }

  #drawSoon(): Promise<Findings> {
    this.#next ??= this.#enqueue(() => {
      this.#next = undefined;
      return this.#draw();
    });
    return this.#next;
  }

  async #draw(): Promise<Findings> {
    const scene = this.#scene;
    if (!scene) return this.#findings;
    const settings = this.#pending;
    const asked = scene.draw(settings, this.#pendingFrame);
    this.#pending = new Map();
    this.#pendingFrame = undefined;
    const findings: Findings = { errors: [], warnings: [] };
    const note = (error: unknown) => void findings.errors.push(messageOf(error));
    // The worker starts first, since a new canvas takes a while too.
    const answered = asked.catch(note);
    await this.#prepareStage().catch(note);
    const drawing = await answered;
    if (scene !== this.#scene) return findings;

    if (drawing) {
      this.#drawing = drawing;
      findings.errors.push(...drawing.refusals.values(), ...drawing.errors);
      findings.warnings.push(...drawing.warnings);
      await this.#stage?.show(drawing.batches, drawing.camera, settings.size > 0).catch(note);
      if (scene !== this.#scene) return findings;
    } else {
      this.pause();
    }
    this.#showState();
    this.#showNotes(findings);
    this.dispatchEvent(new CustomEvent("draw", { detail: findings }));
    return findings;
  }

  async #prepareStage(): Promise<void> {
    if (this.#stage) return;
    this.#stage = new Stage();
    this.#stageBox.prepend(this.#stage.canvas);
  }

  #showState(): void {
    this.#panel.show(this.parameters, this.#pending);
    this.#playback.show(this.#drawing?.timeline, this.#pendingFrame !== undefined);
  }

  #showNotes(findings: Findings): void {
    if (JSON.stringify(findings) === JSON.stringify(this.#findings)) return;
    this.#findings = findings;
    const errors = findings.errors.map((text) => element("li", { className: "error" }, text));
    this.#notes.replaceChildren(...errors, ...findings.warnings.map((text) => element("li", {}, text)));
  }

  async #download(format: Format, options: ExportOptions): Promise<void> {
    try {
      const name = new URL(this.src, this.baseURI).pathname.match(/([^/]{1,80}?)(\.\w+)?$/)?.[1] ?? "scene";
      const { bytes, errors, warnings } = await this.export(format, options);
      const href = URL.createObjectURL(new Blob([bytes]));
      element("a", { href, download: `${decodeURIComponent(name)}.${format}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      this.#showNotes({ errors: errors.map(({ node, message }) => `${node} is left out: ${message}`), warnings });
    } catch (error) {
      this.#showNotes({ errors: [messageOf(error)], warnings: [] });
    }
  }
}

declare global {
  interface HTMLElementTagNameMap {
    "nestwire-view": NestwireView;
  }
}

if (globalThis.customElements && !customElements.get("nestwire-view")) {
  customElements.define("nestwire-view", NestwireView);
}
