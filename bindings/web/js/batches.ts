// What a scene draws, as typed arrays. `src/batches.rs` describes them, and this copies them out of the module.

/** The triangles in one material of a mesh, or its lines, or its loose points. An array that it lacks is empty. */
export interface Primitive {
  /** The same for all batches of a scene that draw it. */
  id: number;
  /** What three indices make, or two, or one. The front of a triangle is its counterclockwise side. */
  mode: "triangles" | "lines" | "points";
  indices: Uint32Array;
  /** Three numbers for each vertex. */
  positions: Float32Array;
  /** Three for each. Triangles always have them. */
  normals: Float32Array;
  /** Four for each, as in glTF, under a normal map. */
  tangents: Float32Array;
  /** Two for each. (0, 0) is an image's top left corner. */
  uvs: Float32Array;
  /** The second set. */
  uvs1: Float32Array;
  /** Linear RGBA for each, which multiplies the base colour. */
  colors: Float32Array;
}

/** Where the copies of a primitive stand. */
export interface Copies {
  /** Sixteen numbers for each copy: its matrix to the world, by columns. */
  matrices: Float32Array;
  /** Linear RGBA for each, which multiplies its colour. Empty if none has any. */
  colors: Float32Array;
  /** Whether all these matrices mirror. Otherwise none does. */
  mirrored: boolean;
}

/** A PNG, JPEG or WebP file. */
export interface EncodedImage {
  /** A hash of its bytes. */
  id: string;
  bytes: Uint8Array<ArrayBuffer>;
}

export type Wrap = "repeat" | "mirror" | "clamp";

export interface Texture {
  image: EncodedImage;
  /** 0 for `uvs`, and 1 for `uvs1`. */
  uvSet: number;
  /** From those to the image, as a 2 by 3 matrix by columns. */
  uvMatrix: [number, number, number, number, number, number];
  wrap: [Wrap, Wrap];
  /** Whether it is read as its nearest pixel, and not as a blend. */
  nearest: boolean;
}

export type TextureSlot = "baseColor" | "metallicRoughness" | "normal" | "occlusion" | "emissive";

/** glTF's metallic-roughness model. Colours are linear. */
export interface Material {
  label: string;
  baseColor: [number, number, number, number];
  metallic: number;
  roughness: number;
  emissive: [number, number, number];
  transmission: number;
  ior: number;
  alphaMode: "opaque" | "mask" | "blend";
  alphaCutoff: number;
  doubleSided: boolean;
  unlit: boolean;
  normalScale: number;
  occlusionStrength: number;
  textures: Partial<Record<TextureSlot, Texture>>;
}

/** One instanced draw call. Each part that has not changed is the very object that it was in the drawing before. */
export interface Batch {
  /** It stays the same from one drawing to the next. */
  id: number;
  /** The id of the node that draws it. */
  node: string;
  primitive: Primitive;
  copies: Copies;
  material: Material;
}

/** An address in the module's memory, and a number of items. */
type Span = [address: number, length: number];
type Described<T> = { [Key in keyof T]: T[Key] extends ArrayBufferView ? Span : T[Key] };
type DescribedTexture = Omit<Texture, "image"> & { image: Described<EncodedImage> };
type DescribedMaterial = Omit<Material, "textures"> & { textures: Record<TextureSlot, DescribedTexture | null> };

export interface DescribedBatch {
  id: number;
  node: string;
  primitive?: Described<Primitive>;
  copies?: Described<Copies>;
  material?: DescribedMaterial;
}

function floats(memory: ArrayBuffer, span: Span): Float32Array {
  return new Float32Array(memory, ...span).slice();
}

function readPrimitive(memory: ArrayBuffer, described: Described<Primitive>): Primitive {
  return {
    id: described.id,
    mode: described.mode,
    indices: new Uint32Array(memory, ...described.indices).slice(),
    positions: floats(memory, described.positions),
    normals: floats(memory, described.normals),
    tangents: floats(memory, described.tangents),
    uvs: floats(memory, described.uvs),
    uvs1: floats(memory, described.uvs1),
    colors: floats(memory, described.colors),
  };
}

function readCopies(memory: ArrayBuffer, { matrices, colors, mirrored }: Described<Copies>): Copies {
  return { matrices: floats(memory, matrices), colors: floats(memory, colors), mirrored };
}

/** The images that a material shows. */
export function imagesOf(material: Material): EncodedImage[] {
  return Object.values(material.textures).map((texture) => texture.image);
}

/** Keeps the last drawing of a scene, so that what is shared or unchanged is copied once. */
export class BatchReader {
  #batches = new Map<number, Batch>();
  #primitives = new Map<number, Primitive>();
  #images = new Map<string, EncodedImage>();

  read(memory: ArrayBuffer, described: DescribedBatch[]): Batch[] {
    const batches = described.map((own) => this.#readBatch(memory, own));
    this.#batches = new Map(batches.map((batch) => [batch.id, batch]));
    this.#primitives = new Map(batches.map(({ primitive }) => [primitive.id, primitive]));
    this.#images = new Map(batches.flatMap(({ material }) => imagesOf(material)).map((image) => [image.id, image]));
    return batches;
  }

  #readBatch(memory: ArrayBuffer, { id, node, primitive, copies, material }: DescribedBatch): Batch {
    const before = this.#batches.get(id) as Batch;
    if (!primitive && !copies && !material) return before;
    return {
      id,
      node,
      primitive: primitive ? this.#primitive(memory, primitive) : before.primitive,
      copies: copies ? readCopies(memory, copies) : before.copies,
      material: material ? this.#material(memory, material) : before.material,
    };
  }

  #primitive(memory: ArrayBuffer, described: Described<Primitive>): Primitive {
    const primitive = this.#primitives.get(described.id) ?? readPrimitive(memory, described);
    this.#primitives.set(primitive.id, primitive);
    return primitive;
  }

  #material(memory: ArrayBuffer, described: DescribedMaterial): Material {
    const textures: Material["textures"] = {};
    for (const [slot, texture] of Object.entries(described.textures)) {
      if (texture) textures[slot as TextureSlot] = { ...texture, image: this.#image(memory, texture.image) };
    }
    return { ...described, textures };
  }

  #image(memory: ArrayBuffer, { id, bytes }: Described<EncodedImage>): EncodedImage {
    const image = this.#images.get(id) ?? { id, bytes: new Uint8Array(memory, ...bytes).slice() };
    this.#images.set(id, image);
    return image;
  }
}
