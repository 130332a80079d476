import * as THREE from "three";
import { type Batch, type EncodedImage, imagesOf, type Material } from "../batches.js";
import { type DecodingImage, decode, disposeMaterial, materialOf } from "./materials.js";
import { geometryOf, meshOf, strokesOf } from "./objects.js";
import { Pool } from "./pool.js";

type Drawn = THREE.Mesh | THREE.LineSegments | THREE.Points;

/** The materials of three.js that stand for one of Nestwire's, by what they are drawn on. */
type Variants = Map<string, THREE.Material>;

function disposeObject(object: Drawn): void {
  if (object instanceof THREE.InstancedMesh) object.dispose();
  // A mesh shares its geometry, and strokes have their own.
  if (!(object instanceof THREE.Mesh)) object.geometry.dispose();
}

/** A group that shows a scene. Each child is one batch, is named after its node, and has the group's shadows. */
export class SceneGroup extends THREE.Group {
  readonly #objects = new Pool<Batch, Drawn>(disposeObject);
  readonly #geometries = new Pool<Batch["primitive"], THREE.BufferGeometry>((geometry) => geometry.dispose());
  readonly #materials = new Pool<Material, Variants>((variants) => variants.forEach(disposeMaterial));
  readonly #images = new Pool<string, DecodingImage>(({ source }) => source.data?.close());

  /**
   * Shows what `scene.draw()` gives, and uploads only what has changed.
   *
   * The children are there at once. The promise settles when their images are decoded too.
   */
  async update(batches: readonly Batch[]): Promise<void> {
    for (const pool of [this.#objects, this.#geometries, this.#materials, this.#images]) pool.nextRound();
    const images = batches.flatMap(({ material }) => imagesOf(material));
    const decoding = new Set(images.map((image) => this.#imageOf(image).decoded));
    // Not `clear`, which takes time by the square of their number.
    for (const child of this.children) child.parent = null;
    this.children.length = 0;
    const { castShadow, receiveShadow } = this;
    for (const batch of batches) this.add(Object.assign(this.#objectOf(batch), { castShadow, receiveShadow }));
    await Promise.all(decoding);
  }

  /** Frees all that it has on the graphics card. */
  dispose(): void {
    void this.update([]);
    void this.update([]);
  }

  #objectOf(batch: Batch): Drawn {
    const { primitive, copies } = batch;
    const material = this.#materialOf(batch);
    const geometry = this.#geometries.get(primitive, () => geometryOf(primitive));
    return this.#objects.get(batch, () => {
      const object = primitive.mode === "triangles" ? meshOf(geometry, material, copies) : strokesOf(batch, material);
      object.name = batch.node;
      return object;
    });
  }

  #materialOf(batch: Batch): THREE.Material {
    const variants = this.#materials.get(batch.material, () => new Map());
    const variant = [batch.primitive.mode, batch.primitive.colors.length > 0, batch.copies.colors.length > 0].join();
    const material = variants.get(variant) ?? materialOf(batch, (image) => this.#imageOf(image));
    variants.set(variant, material);
    return material;
  }

  #imageOf(image: EncodedImage): DecodingImage {
    return this.#images.get(image.id, () => decode(image));
  }
}
