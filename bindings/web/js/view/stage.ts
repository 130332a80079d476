// The canvas, which is drawn again only when something has changed.

import * as THREE from "three";
import type { Batch } from "../batches.js";
import type { Camera } from "../protocol.js";
import { SceneGroup } from "../three/index.js";
import { lamp, lightBySky } from "./studio.js";
import { isFlat, Viewpoint } from "./viewpoint.js";

/** A phone has more pixels than can be seen. */
const MOST_PIXEL_RATIO = 2;

let shared: THREE.WebGLRenderer | undefined;

/** A page may have few WebGL contexts, so all its views draw with one, and each copies its picture. */
function renderer(): THREE.WebGLRenderer {
  shared ??= Object.assign(new THREE.WebGLRenderer({ antialias: true, alpha: true }), {
    toneMapping: THREE.NeutralToneMapping,
  });
  return shared;
}

export class Stage {
  readonly #renderer = renderer();
  readonly canvas = document.createElement("canvas");
  readonly #world = new THREE.Scene();
  readonly #group = new SceneGroup();
  readonly #viewpoint = new Viewpoint(this.canvas, () => this.#renderSoon());
  readonly #resizing = new ResizeObserver(() => this.#resize());
  readonly #bounds = new THREE.Box3();
  /** What the view is fitted to. */
  readonly #framed = new THREE.Box3();
  #camera: Camera | null = null;
  #tick = 0;

  constructor() {
    this.#world.add(this.#group, this.#viewpoint.camera.add(lamp()));
    this.canvas.tabIndex = 0;
    this.canvas.ariaLabel = "The scene. Drag to orbit, and double-click to go back.";
    this.canvas.ondblclick = () => this.#frame();
    this.#resizing.observe(this.canvas);
  }

  /** `isReshaped` says that more than the frame has changed. It settles once the images are there too. */
  async show(batches: Batch[], camera: Camera | null, isReshaped: boolean): Promise<void> {
    const decoding = this.#group.update(batches);
    this.#bounds.setFromObject(this.#group);
    this.#camera = camera;
    // Shapes in one plane are painted in order, since no depth tells them apart.
    const hasDepth = !isFlat(this.#bounds);
    for (const { material } of this.#group.children as THREE.Mesh<THREE.BufferGeometry, THREE.Material>[]) {
      material.depthTest = hasDepth;
      lightBySky(material);
    }
    if (this.#framed.isEmpty() || (isReshaped && this.#isOutgrown())) this.#framed.copy(this.#bounds);
    if (!this.#viewpoint.isMoved) this.#viewpoint.frame(this.#framed, camera);
    await decoding.finally(() => this.#render());
  }

  /** For another scene. */
  clear(): void {
    this.#group.dispose();
    this.#framed.makeEmpty();
    this.#viewpoint.isMoved = false;
    this.#renderSoon();
  }

  dispose(): void {
    cancelAnimationFrame(this.#tick);
    this.#resizing.disconnect();
    this.#viewpoint.dispose();
    this.#group.dispose();
    this.canvas.remove();
  }

  /** The view stays while it serves, so that a change of size can be seen. */
  #isOutgrown(): boolean {
    const diagonal = (box: THREE.Box3) => box.getSize(new THREE.Vector3()).length();
    const room = this.#framed.clone().expandByScalar(diagonal(this.#framed) / 50);
    return !room.containsBox(this.#bounds) || diagonal(this.#bounds) < diagonal(this.#framed) / 2;
  }

  #frame(): void {
    this.#framed.copy(this.#bounds);
    this.#viewpoint.frame(this.#framed, this.#camera);
    this.#renderSoon();
  }

  #resize(): void {
    const { clientWidth, clientHeight } = this.canvas;
    if (clientWidth === 0 || clientHeight === 0) return;
    const ratio = Math.min(devicePixelRatio, MOST_PIXEL_RATIO);
    this.canvas.width = Math.ceil(ratio * clientWidth);
    this.canvas.height = Math.ceil(ratio * clientHeight);
    this.#viewpoint.camera.aspect = clientWidth / clientHeight;
    if (!this.#viewpoint.isMoved) this.#viewpoint.frame(this.#framed, this.#camera);
    this.#render();
  }

  #renderSoon(): void {
    this.#tick ||= requestAnimationFrame(() => this.#render());
  }

  #render(): void {
    cancelAnimationFrame(this.#tick);
    this.#tick = 0;
    this.#viewpoint.clipTo(this.#bounds);
    const { width, height } = this.canvas;
    const drawn = this.#renderer.domElement;
    if (drawn.width !== width || drawn.height !== height) this.#renderer.setSize(width, height, false);
    this.#renderer.sortObjects = !isFlat(this.#bounds);
    this.#renderer.render(this.#world, this.#viewpoint.camera);
    const copy = this.canvas.getContext("2d");
    copy?.clearRect(0, 0, width, height);
    copy?.drawImage(drawn, 0, 0);
  }
}
