// Nestwire's materials and images as three.js has them.

import * as THREE from "three";
import type { Batch, EncodedImage, Material, Texture } from "../batches.js";

const WRAPPING = {
  repeat: THREE.RepeatWrapping,
  mirror: THREE.MirroredRepeatWrapping,
  clamp: THREE.ClampToEdgeWrapping,
};

/** In pixels. */
const POINT_SIZE = 4;

/** An image that is being decoded. The textures that show it share one upload. */
export interface DecodingImage {
  source: THREE.Texture<ImageBitmap | null>["source"];
  decoded: Promise<void>;
}

export function decode({ bytes }: EncodedImage): DecodingImage {
  // By way of a texture, since the class has another name in other versions of three.js.
  const { source } = new THREE.Texture<ImageBitmap | null>(null);
  const asStored = { premultiplyAlpha: "none", colorSpaceConversion: "none" } as const;
  const fill = async () => {
    source.data = await createImageBitmap(new Blob([bytes]), asStored);
    source.needsUpdate = true;
  };
  return { source, decoded: fill() };
}

type ImageOf = (image: EncodedImage) => DecodingImage;

function textureOf(described: Texture, colorSpace: THREE.ColorSpace, imageOf: ImageOf): THREE.Texture {
  const { source, decoded } = imageOf(described.image);
  const texture = new THREE.Texture();
  texture.source = source;
  texture.flipY = false;
  texture.colorSpace = colorSpace;
  texture.channel = described.uvSet;
  texture.wrapS = WRAPPING[described.wrap[0]];
  texture.wrapT = WRAPPING[described.wrap[1]];
  texture.magFilter = described.nearest ? THREE.NearestFilter : THREE.LinearFilter;
  const [ux, uy, vx, vy, shiftX, shiftY] = described.uvMatrix;
  texture.matrixAutoUpdate = false;
  texture.matrix.set(ux, vx, shiftX, uy, vy, shiftY, 0, 0, 1);
  // Not `needsUpdate`, which would upload the shared image again. The group reports an image that fails.
  const show = () => void Object.assign(texture, { version: 1 });
  if (source.data) show();
  else decoded.then(show, () => {});
  return texture;
}

function linear([red, green, blue]: [number, number, number, ...number[]]): THREE.Color {
  return new THREE.Color().setRGB(red, green, blue, THREE.LinearSRGBColorSpace);
}

function surfaceOf(material: Material, shared: THREE.MeshBasicMaterialParameters, imageOf: ImageOf): THREE.Material {
  const map = (texture: Texture | undefined, colorSpace: THREE.ColorSpace = THREE.NoColorSpace) =>
    texture ? textureOf(texture, colorSpace, imageOf) : null;
  const { textures } = material;
  const unlit = {
    ...shared,
    map: map(textures.baseColor, THREE.SRGBColorSpace),
    side: material.doubleSided ? THREE.DoubleSide : THREE.FrontSide,
  };
  if (material.unlit) return new THREE.MeshBasicMaterial(unlit);
  const metallicRoughness = map(textures.metallicRoughness);
  const lit = {
    ...unlit,
    metalness: material.metallic,
    metalnessMap: metallicRoughness,
    roughness: material.roughness,
    roughnessMap: metallicRoughness,
    emissive: linear(material.emissive),
    emissiveMap: map(textures.emissive, THREE.SRGBColorSpace),
    normalMap: map(textures.normal),
    normalScale: new THREE.Vector2().setScalar(material.normalScale),
    aoMap: map(textures.occlusion),
    aoMapIntensity: material.occlusionStrength,
  };
  if (material.transmission === 0) return new THREE.MeshStandardMaterial(lit);
  return new THREE.MeshPhysicalMaterial({ ...lit, transmission: material.transmission, ior: material.ior });
}

export function materialOf({ material, primitive, copies }: Batch, imageOf: ImageOf): THREE.Material {
  const shared = {
    name: material.label,
    color: linear(material.baseColor),
    opacity: material.alphaMode === "opaque" ? 1 : material.baseColor[3],
    transparent: material.alphaMode === "blend",
    depthWrite: material.alphaMode !== "blend",
    alphaTest: material.alphaMode === "mask" ? material.alphaCutoff : 0,
    vertexColors: primitive.colors.length > 0,
  };
  if (primitive.mode === "triangles") return surfaceOf(material, shared, imageOf);
  shared.vertexColors ||= copies.colors.length > 0;
  if (primitive.mode === "lines") return new THREE.LineBasicMaterial(shared);
  return new THREE.PointsMaterial({ ...shared, size: POINT_SIZE, sizeAttenuation: false });
}

export function disposeMaterial(material: THREE.Material): void {
  for (const value of Object.values(material)) {
    if (value instanceof THREE.Texture) value.dispose();
  }
  material.dispose();
}
