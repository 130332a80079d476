//! Modifiers that change what points, edges, corners, faces and copies carry.

mod names;
mod paint;
mod project_uv;
mod shading;
mod store;
mod weighted;

use nestwire_graph::Kind;

pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::modifier::<paint::Paint>().working_in(30).shadowable_since(4),
        Kind::modifier::<store::StoreAttribute>().working_in(30),
        Kind::modifier::<store::VertexGroup>().working_in(20),
        Kind::modifier::<names::RenameAttribute>().shadowable_since(4),
        Kind::modifier::<names::RemoveAttributes>().shadowable_since(4),
        Kind::modifier::<shading::SetMaterial>().working_in(10),
        Kind::modifier::<shading::Normals>().working_in(80),
        Kind::modifier::<project_uv::ProjectUv>().working_in(40),
    ]
}
