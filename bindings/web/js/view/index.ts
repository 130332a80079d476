// <nestwire-view src="gear.ron" controls>

import { pathOf } from "../download.js";
import { messageOf, NestwireError } from "../error.js";
import type { ExportOptions, Parameter, Value } from "../protocol.js";
import type { Exported, Format } from "../scene.js";
import { ParameterPanel } from "./controls.js";
import { element } from "./dom.js";
import { type Query, type Replies, type Requests, unwrapped } from "./messages.js";
import { Playback } from "./playback.js";
import { type Changes, Queue } from "./queue.js";
import { RemoteScene, type WholeDrawing } from "./remote-scene.js";
import { Stage } from "./stage.js";
import style from "./style.css";

/** What the event `nestwire-draw` tells. */
export interface Findings {
  errors: string[];
  warnings: string[];
}

/** Each is as its usual readers expect it. */
const DOWNLOADS: [Format, string, ExportOptions][] = [
  ["glb", "For engines and viewers", {}],
  ["stl", "For a slicer: in millimetres, with Z up", { unit: "mm", up: "z" }],
];

const CLOSED = "the view has no scene, or is in no page";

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
  /** Each scene has its own, so that what was asked of one is never done to the next. */
  #queue = this.#newQueue();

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

  get controls(): boolean {
    return this.hasAttribute("controls");
  }

  set controls(isOn: boolean) {
    this.toggleAttribute("controls", isOn);
  }

  get autoplay(): boolean {
    return this.hasAttribute("autoplay");
  }

  set autoplay(isOn: boolean) {
    this.toggleAttribute("autoplay", isOn);
  }

  /** The frame that was last drawn. */
  get frame(): number {
    return this.#drawing?.timeline.frame ?? 0;
  }

  /** Those of the scene, as they were last drawn. */
  get parameters(): Parameter[] {
    return this.#drawing?.parameters ?? [];
  }

  /** Settles when all that has been asked for is drawn, or has failed. */
  get drawn(): Promise<Findings> {
    return this.#queue.done.then(() => this.#findings);
  }

  /** Sets a parameter, and settles when that is drawn. A value that is refused is among the `errors`. */
  set(label: string, value: Value): Promise<Findings> {
    return this.#queue.change(({ settings }) => settings.set(label, unwrapped(value)));
  }

  /** Goes to a frame, and settles when that is drawn. */
  seek(frame: number): Promise<Findings> {
    return this.#queue.change((changes) => Object.assign(changes, { frame }));
  }

  play(): void {
    this.#playback.setPlaying(true);
  }

  pause(): void {
    this.#playback.setPlaying(false);
  }

  /** The value of a node's input or output, with all that has been set. */
  get(node: string, port: string): Promise<Value> {
    return this.#query("get", { node, port });
  }

  /** The scene as a file, with all that has been set. */
  export(format: Format, options: ExportOptions = {}): Promise<Exported> {
    return this.#query("export", { format, options: unwrapped(options) });
  }

  #query<Type extends Query>(type: Type, request: Requests[Type]): Promise<Replies[Type]> {
    const queue = this.#queue;
    return queue.add(async () => {
      if (!this.#scene || !this.isConnected || queue !== this.#queue) throw new NestwireError("refused", CLOSED);
      return this.#scene.query(type, request);
    });
  }

  connectedCallback(): void {
    if (!this.#stage) this.#start();
  }

  disconnectedCallback(): void {
    // An element that is only moved is connected again at once.
    queueMicrotask(() => {
      if (this.isConnected) return;
      this.#stop();
      this.#stage?.dispose();
      this.#stage = undefined;
    });
  }

  attributeChangedCallback(_name: string, before: string | null, now: string | null): void {
    if (before === now) return;
    this.#stop();
    this.#scene = undefined;
    this.#drawing = undefined;
    this.#stage?.clear();
    this.#showState();
    this.#showNotes({ errors: [], warnings: [] });
    if (this.isConnected) this.#start();
  }

  /** An element that comes back to the page goes on with the values that it had. */
  #start(): void {
    if (!this.src) return;
    this.#scene ??= new RemoteScene(new URL(this.src, this.baseURI).href);
    this.#playback.setPlaying(this.autoplay);
    void this.#queue.change(() => {});
  }

  #stop(): void {
    if (!this.#scene) return;
    this.#scene.stop();
    this.pause();
    this.#queue = this.#newQueue();
    this.ariaBusy = "false";
  }

  #newQueue(): Queue<Findings> {
    const queue: Queue<Findings> = new Queue(
      async (changes) => (queue === this.#queue ? this.#draw(changes) : { errors: [CLOSED], warnings: [] }),
      (isBusy) => queue === this.#queue && this.setAttribute("aria-busy", String(isBusy)),
    );
    return queue;
  }

  async #draw({ settings, frame }: Changes): Promise<Findings> {
    const scene = this.#scene;
    const queue = this.#queue;
    if (!scene || !this.isConnected) return { errors: [CLOSED], warnings: [] };
    const asked = scene.draw(settings, frame);
    const findings: Findings = { errors: [], warnings: [] };
    const note = (error: unknown) => void findings.errors.push(messageOf(error));
    // The worker starts first, since a new canvas takes a while too.
    const answered = asked.catch(note);
    await this.#prepareStage().catch(note);
    const drawing = await answered;
    if (queue !== this.#queue) return findings;

    if (drawing) {
      this.#drawing = drawing;
      findings.errors.push(...drawing.refusals.values(), ...drawing.errors);
      findings.warnings.push(...drawing.warnings);
      await this.#stage?.show(drawing.batches, drawing.camera, settings.size > 0).catch(note);
      if (queue !== this.#queue) return findings;
    } else {
      this.pause();
    }
    this.#showState();
    this.#showNotes(findings);
    this.dispatchEvent(new CustomEvent("nestwire-draw", { detail: findings }));
    return findings;
  }

  async #prepareStage(): Promise<void> {
    if (this.#stage) return;
    this.#stage = new Stage();
    this.#stageBox.prepend(this.#stage.canvas);
  }

  #showState(): void {
    const { settings, frame } = this.#queue.pending;
    this.#panel.show(this.parameters, settings);
    this.#playback.show(this.#drawing?.timeline, frame !== undefined);
  }

  #showNotes(findings: Findings): void {
    if (JSON.stringify(findings) === JSON.stringify(this.#findings)) return;
    this.#findings = findings;
    const errors = findings.errors.map((text) => element("li", { className: "error" }, text));
    this.#notes.replaceChildren(...errors, ...findings.warnings.map((text) => element("li", {}, text)));
  }

  async #download(format: Format, options: ExportOptions): Promise<void> {
    try {
      const name = pathOf(new URL(this.src, this.baseURI)).match(/([^/]{1,80}?)(\.\w+)?$/)?.[1] ?? "scene";
      const { bytes, errors, warnings } = await this.export(format, options);
      const href = URL.createObjectURL(new Blob([bytes]));
      element("a", { href, download: `${name}.${format}` }).click();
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

  interface HTMLElementEventMap {
    "nestwire-draw": CustomEvent<Findings>;
  }
}

if (globalThis.customElements && !customElements.get("nestwire-view")) {
  customElements.define("nestwire-view", NestwireView);
}
