//! One point of a skinned mesh, without deforming the rest.

use crate::rigging::Weighing;
use crate::rigging::skinning::{Blending, Influences, Pose};
use glam::DVec3;
use nestwire_graph::{Attribute, Binding, Error, IndexLists, Mesh, Result, Scene, Skinning};

/// Where the nearest Skin above an object takes one of its points, in the object's own space.
///
/// The object's `world` takes that on into the world. Modifiers above the Skin do not count.
pub fn skinned_point(scene: &mut Scene, object: &str, index: usize) -> Result<DVec3> {
    let Skinning { skin, geometry, posing } = scene.skinning(object)?;
    let mesh = geometry.realize(scene.element_limit())?;
    let missing = || Error::refused(format_args!("`{object}` has no point {index}: it has {}", mesh.positions().len()));
    let position = *mesh.positions().get(index).ok_or_else(missing)?;
    let bindings: Vec<Binding> = scene.get(&skin, "bones")?.to().unwrap_or_default();
    let mut point = Mesh::new(vec![position], IndexLists::default())?;
    for (name, group) in bindings.iter().filter_map(|binding| Some((&binding.group, mesh.group(&binding.group)?))) {
        point.set_attribute(name, Attribute::weights(1, vec![(0, group.get(index)[0])]))?;
    }
    if scene.get(&skin, "rest_pose")? == true.into() {
        return Ok(position.as_dvec3());
    }
    let pose = Pose::new(&posing.matrices, scene.get(&skin, "blending")?.to().unwrap_or(Blending::Linear));
    let influences = Influences::new(&Weighing::of(&point, &bindings, &posing).groups(), 1);
    Ok(pose.matrix_at(&influences, 0).transform_point3(position.as_dvec3()))
}
