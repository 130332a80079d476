//! Modifiers that change what points, edges, corners, faces and copies carry.

mod paint;
mod project_uv;
mod shading;
mod store;
mod weighted;

use nestwire_graph::Kind;

pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::modifier::<paint::Paint>().shadowable_since(4),
        Kind::modifier::<store::StoreAttribute>(),
        Kind::modifier::<store::VertexGroup>(),
        Kind::modifier::<shading::SetMaterial>(),
        Kind::modifier::<shading::Normals>(),
        Kind::modifier::<project_uv::ProjectUv>(),
    ]
}
