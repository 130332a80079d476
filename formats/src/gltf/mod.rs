//! glTF 2.0, as JSON or as GLB.
//!
//! Reading goes from `schema` and `document` through the `read` files to a `Model`. Writing first gathers an `Export`
//! by evaluating the scene, which the `write` files then turn into JSON and one buffer.

mod accessors;
mod buffer;
mod clips;
mod columns;
mod copy_motion;
mod document;
mod draco;
mod export;
mod extras;
mod glass;
mod json;
mod labels;
mod meshopt;
mod motion;
mod passthrough;
mod quantize;
mod read;
mod read_animation;
mod read_copies;
mod read_material;
mod read_mesh;
mod read_rig;
mod schema;
mod shear;
mod specular_glossiness;
mod write;
mod write_animation;
mod write_copies;
mod write_material;
mod write_mesh;

pub use export::Export;
pub use read::read;
pub use write::{write_binary, write_text};

use nestwire_graph::{Color, Material, MinFilter};
use std::sync::{Arc, LazyLock};

/// What a primitive without a material has: white, rough metal, seen from the front only.
static DEFAULT_MATERIAL: LazyLock<Arc<Material>> = LazyLock::new(|| {
    let mut material = Material::from(Color::WHITE);
    material.metallic = 1.0;
    material.roughness = 1.0;
    material.double_sided = false;
    Arc::new(material)
});

/// The same for a whole mesh, which any material of a holder replaces.
static FALLBACK_MATERIAL: LazyLock<Arc<Material>> = LazyLock::new(|| {
    let mut material = Material::clone(&DEFAULT_MATERIAL);
    material.fallback = true;
    Arc::new(material)
});

const GLB_MAGIC: &[u8; 4] = b"glTF";
const JSON_CHUNK: &[u8; 4] = b"JSON";
const BINARY_CHUNK: &[u8; 4] = b"BIN\0";

// The numbers that glTF takes from OpenGL.
const BYTE: u32 = 5120;
const UNSIGNED_BYTE: u32 = 5121;
const SHORT: u32 = 5122;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const NEAREST: u32 = 9728;
const LINEAR: u32 = 9729;
const MIN_FILTERS: [(u32, MinFilter); 6] = [
    (NEAREST, MinFilter::Nearest),
    (LINEAR, MinFilter::Linear),
    (9984, MinFilter::NearestMipmapNearest),
    (9985, MinFilter::LinearMipmapNearest),
    (9986, MinFilter::NearestMipmapLinear),
    (9987, MinFilter::LinearMipmapLinear),
];
const REPEAT: u32 = 10497;
const CLAMP: u32 = 33071;
const MIRROR: u32 = 33648;
const VERTEX_DATA: u32 = 34962;
const INDEX_DATA: u32 = 34963;
const POINTS: u32 = 0;
const LINES: u32 = 1;
const LINE_LOOP: u32 = 2;
const LINE_STRIP: u32 = 3;
const TRIANGLES: u32 = 4;
const TRIANGLE_STRIP: u32 = 5;
const TRIANGLE_FAN: u32 = 6;

/// The type of an accessor with one to four numbers in each element.
const WIDTHS: [&str; 4] = ["SCALAR", "VEC2", "VEC3", "VEC4"];
