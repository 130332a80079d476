//! 3MF, the format of 3D printing: XML in a zip archive, with Z up.

mod part;
mod properties;
mod read;
mod slicer;
mod write;
mod write_mesh;
mod xml;

pub use read::read;
pub use write::stage;

const RELATIONSHIPS: &str = "_rels/.rels";
const MODEL: &str = "3D/3dmodel.model";
