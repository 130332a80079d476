//! The data of Nestwire: meshes, attributes, topology, copies and materials. It knows no node.
//!
//! Being the lowest crate, it also has what all others share: the error type, the limits, and the seam for files.
//! Programs depend on the `nestwire` crate, which re-exports the part of this one that stays stable.

mod angles;
mod attribute;
mod cells;
mod copies;
pub mod disk;
pub mod error;
mod geometry;
pub mod limit;
mod material;
pub mod memory;
mod mesh;
mod normals;
pub mod parallel;
pub mod placement;
mod positions;
mod quads;
mod rebuild;
pub mod temporary;
mod topology;
mod triangulate;
pub mod trig;

pub use attribute::{Attribute, AttributeType, Attributes, Domain, Meaning, Stencils, are_finite};
pub use cells::{Cells, turn};
pub use copies::{Copies, Instance, MeshCopy, Placements, SingleCopies, SingleCopy, join, losses_in_realizing};
pub use error::{Error, ErrorKind, Result};
pub use geometry::{Compared, Counts, Geometry, GeometryInternals};
pub use limit::Limit;
pub use material::{AlphaMode, Color, Filter, Image, Material, MaterialList, MinFilter, Texture, Wrap};
pub use mesh::{Mesh, MeshIdentity};
pub use normals::{SplitNormals, area_vector, corner_normals, face_normals, normals_by_angle};
pub use positions::{Positions, positions_to_fill};
pub use rebuild::Rebuild;
pub use topology::{Adjacency, Buckets, IndexLists, OwnPoints, Topology, position_bits};
pub use triangulate::{Triangle, Triangulator, triangulate};

/// The first item that is flagged, where there mostly is none. A fold without an early exit takes many at a time.
fn first_flagged<T: Sync>(items: &[T], is_flagged: impl Fn(&T) -> bool + Sync) -> Option<&T> {
    let has_none = |batch: &[T]| !batch.iter().fold(false, |has_any, item| has_any | is_flagged(item));
    if parallel::all_batches(items, has_none) { None } else { items.iter().find(|item| is_flagged(item)) }
}
