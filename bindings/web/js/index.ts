export type { Batch, Copies, EncodedImage, Material, Primitive, Texture, TextureSlot, Wrap } from "./batches.js";
export { type ErrorKind, NestwireError } from "./error.js";
export type { FileContent, LinkedFiles } from "./files.js";
export { preload } from "./modules.js";
export type * from "./protocol.js";
export { type Exported, type Format, type OpenOptions, Scene, type SceneOptions } from "./scene.js";
