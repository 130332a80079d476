//! Nodes whose outputs differ from element to element.

mod blur;
mod cell_noise;
mod copy_info;
pub mod curvature;
mod curve_info;
pub mod elements;
pub mod groups;
pub mod info;
pub mod islands;
pub mod mapping;
mod nearest;
pub mod noise;
mod on_curves;
mod on_targets;
mod paths;
pub mod pick;
mod related;
pub mod sampling;
pub mod statistics;
pub mod target;

use elements::OwnElements;
use nestwire_graph::{Domain, Kind, choice};

/// The `type`s that a field, and so an attribute, can have.
pub const FIELD_TYPES: &[&str] = &["Bool", "Int", "Float", "Vec2", "Vec3", "Color"];

/// Those that can be added up and averaged.
const NUMBER_TYPES: &[&str] = &["Int", "Float", "Vec2", "Vec3", "Color"];

/// The fields that follow how a mesh hangs together.
pub fn of_meshes() -> Vec<Kind> {
    vec![
        Kind::field::<info::PointInfo>(),
        Kind::field::<info::EdgeInfo>(),
        Kind::field::<info::FaceInfo>(),
        Kind::field::<curve_info::CurveInfo>(),
        Kind::field::<copy_info::CopyInfo>(),
        Kind::field::<info::HasMaterial>(),
        Kind::field::<curvature::Curvature>(),
        Kind::field::<related::Related>(),
        Kind::field::<related::OnElements>(),
        Kind::field::<islands::Island>(),
        Kind::field::<paths::ShortestPath>(),
        Kind::field::<nearest::Nearest>(),
        Kind::field::<nearest::Cluster>(),
        Kind::field::<blur::Blur>(),
        Kind::field::<statistics::Accumulate>(),
        Kind::field::<statistics::GroupStatistic>(),
    ]
}

/// Those that read other geometry.
pub fn of_targets() -> Vec<Kind> {
    vec![
        Kind::function::<on_targets::SampleNearest>(),
        Kind::function::<on_targets::SampleIndex>(),
        Kind::function::<on_targets::SampleUv>(),
        Kind::function::<on_curves::SampleCurve>(),
        Kind::function::<on_targets::Inside>(),
        Kind::function::<statistics::Statistic>(),
    ]
}

choice! {
    pub enum MeshElements { Points, Edges, Corners, Faces }
}

choice! {
    pub enum AnyElements { Points, Edges, Corners, Faces, Copies }
}

impl MeshElements {
    pub fn domain(self) -> Domain {
        [Domain::Point, Domain::Edge, Domain::Corner, Domain::Face][self as usize]
    }
}

impl AnyElements {
    pub fn domain(self) -> Domain {
        [Domain::Point, Domain::Edge, Domain::Corner, Domain::Face, Domain::Copy][self as usize]
    }
}
