// The camera: where it starts, and orbiting.

import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Camera } from "../protocol.js";

const FOV = 30;
/** A lens this long looks orthographic, and orbits and zooms like any other. */
const FLAT_FOV = 2;
const FROM_THE_FRONT_RIGHT = new THREE.Vector3(0.55, 0.5, 1).normalize();
const RENDERED_ASPECT = 16 / 9;
const MARGIN = 1.12;

export function isFlat(bounds: THREE.Box3): boolean {
  const size = bounds.getSize(new THREE.Vector3());
  return !bounds.isEmpty() && size.z <= 1e-6 * size.length();
}

function cornersOf({ min, max }: THREE.Box3): THREE.Vector3[] {
  const pick = (corner: number, bit: number) => (corner & bit ? max : min);
  return Array.from({ length: 8 }, (_, own) => new THREE.Vector3(pick(own, 1).x, pick(own, 2).y, pick(own, 4).z));
}

export class Viewpoint {
  readonly camera = new THREE.PerspectiveCamera(FOV);
  /** Whether the user has moved it since it was last framed. */
  isMoved = false;
  readonly #orbit: OrbitControls;

  constructor(canvas: HTMLCanvasElement, onMove: () => void) {
    this.#orbit = new OrbitControls(this.camera, canvas);
    this.#orbit.listenToKeyEvents(canvas);
    this.#orbit.addEventListener("change", onMove);
    this.#orbit.addEventListener("start", () => {
      this.isMoved = true;
    });
  }

  /** Looks through the scene's camera if it has one, and otherwise at all of it. */
  frame(bounds: THREE.Box3, own: Camera | null): void {
    if (own) this.#lookThrough(own, bounds);
    else if (!bounds.isEmpty()) this.#fit(bounds);
    this.isMoved = false;
    this.#orbit.update();
  }

  #lookThrough(own: Camera, bounds: THREE.Box3): void {
    const world = new THREE.Matrix4().fromArray(own.world);
    const eye = new THREE.Vector3().setFromMatrixPosition(world);
    const backward = new THREE.Vector3().setFromMatrixColumn(world, 2).normalize();
    const toMiddle = bounds.getCenter(new THREE.Vector3()).sub(eye);
    const depth = Math.max(-toMiddle.dot(backward), toMiddle.length() / 4, 1e-3);
    this.#orbit.target.copy(eye).addScaledVector(backward, -depth);
    this.camera.fov = own.orthographic ? FLAT_FOV : own.fov;
    const distance = own.orthographic ? own.height / 2 / this.#slope() : depth;
    this.camera.position.copy(this.#orbit.target).addScaledVector(backward, distance);
    this.#widenFor(bounds);
  }

  /** A camera is set for a wide picture. A narrower one keeps the sides too, as far as there is anything there. */
  #widenFor(bounds: THREE.Box3): void {
    this.camera.lookAt(this.#orbit.target);
    this.camera.updateMatrixWorld();
    const sidewaysSlope = (corner: THREE.Vector3) => {
      const { x, z } = corner.applyMatrix4(this.camera.matrixWorldInverse);
      return z < 0 ? Math.abs(x / z) : Number.POSITIVE_INFINITY;
    };
    const sideways = Math.min(
      MARGIN * Math.max(...cornersOf(bounds).map(sidewaysSlope)),
      RENDERED_ASPECT * this.#slope(),
    );
    const upward = Math.max(this.#slope(), sideways / this.camera.aspect || 0);
    this.camera.fov = THREE.MathUtils.radToDeg(2 * Math.atan(upward));
  }

  #fit(bounds: THREE.Box3): void {
    const backward = isFlat(bounds) ? new THREE.Vector3(0, 0, 1) : FROM_THE_FRONT_RIGHT;
    this.camera.fov = isFlat(bounds) ? FLAT_FOV : FOV;
    const middle = bounds.getCenter(this.#orbit.target);
    const right = this.camera.up.clone().cross(backward).normalize();
    const up = backward.clone().cross(right);
    const distanceFor = (corner: THREE.Vector3) => {
      corner.sub(middle);
      const aside = Math.max(Math.abs(corner.dot(right)) / this.camera.aspect, Math.abs(corner.dot(up)));
      return corner.dot(backward) + (MARGIN * aside) / this.#slope();
    };
    const distance = Math.max(...cornersOf(bounds).map(distanceFor));
    this.camera.position.copy(middle).addScaledVector(backward, distance || 1);
  }

  #slope(): number {
    return Math.tan(THREE.MathUtils.degToRad(this.camera.fov / 2));
  }

  /** Puts the near and far planes around all that is drawn, which may be millimetres or kilometres. */
  clipTo(bounds: THREE.Box3): void {
    const { center, radius } = bounds.getBoundingSphere(new THREE.Sphere());
    const distance = this.camera.position.distanceTo(center);
    this.camera.far = 1.1 * (distance + Math.abs(radius));
    this.camera.near = Math.max(0.5 * (distance - radius), this.camera.position.distanceTo(this.#orbit.target) / 200);
    this.camera.updateProjectionMatrix();
  }

  dispose(): void {
    this.#orbit.dispose();
  }
}
