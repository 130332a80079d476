//! Bones, Skins and Morphs, whatever format they come from.

use super::{Model, ModelNode};
use glam::{DAffine3, DVec3, Vec3};
use nestwire_graph::geometry::Meaning;
use nestwire_graph::{Attribute, Binding, Domain, Mesh, Result, Value};
use rustc_hash::FxHashSet;

/// The names that no vertex group and no morph target may take.
pub fn reserved_names() -> FxHashSet<String> {
    ["color", "color1", "normal", "tangent", "uv", "uv1"].map(String::from).into_iter().collect()
}

/// Files give a bone no length. It reaches the child that lies on its +Y, and is otherwise short beside its neighbours.
///
/// `place` is where it stands in its parent, and `children` where those stand in it.
pub fn bone_length(place: DVec3, children: &[DVec3]) -> f64 {
    /// How far a child may lie beside the axis, as a share of how far along it.
    const MOST_ASIDE: f64 = 0.05;
    /// The share of the distance to a neighbour that a bone without such a child has.
    const SHORT: f64 = 0.25;
    const WITHOUT_NEIGHBOURS: f64 = 0.1;
    let ahead = children.iter().find(|child| child.y > 0.0 && child.with_y(0.0).length() < MOST_ASIDE * child.y);
    let near = children.iter().chain([&place]).map(|at| at.length()).find(|length| *length > 0.0);
    let length = ahead.map(|child| child.y).or(near.map(|length| length * SHORT));
    length.filter(|length| length.is_finite()).unwrap_or(WITHOUT_NEIGHBOURS)
}

/// Stores the weights of one bone. Those that are not above zero, or name no point of the mesh, do nothing.
pub fn set_group(mesh: &mut Mesh, name: &str, mut weights: Vec<(u32, f32)>) -> Result<()> {
    let points = mesh.positions().len();
    weights.retain(|&(point, weight)| (point as usize) < points && weight > 0.0);
    if weights.is_empty() { Ok(()) } else { mesh.set_attribute(name, Attribute::weights(points, weights)) }
}

/// Stores what one morph target adds to some points.
pub fn set_offsets(mesh: &mut Mesh, name: &str, moved: impl Iterator<Item = (usize, Vec3)>) -> Result<()> {
    let mut offsets = vec![Vec3::ZERO; mesh.positions().len()];
    for (point, offset) in moved {
        if let Some(own) = offsets.get_mut(point) {
            *own += offset;
        }
    }
    mesh.set_attribute(name, Attribute::floats(Domain::Point, offsets).with_meaning(Meaning::Offset))
}

/// One slider of a blend shape, which may pass through in-between shapes. Each shape is a morph target of its own.
#[derive(Clone)]
pub struct BlendShape {
    /// The attribute with the offsets of each shape, and the weight of the slider at which it is reached.
    pub shapes: Vec<(String, f64)>,
}

impl BlendShape {
    /// The weight of one shape: 1 at its own stop, and falling to 0 at those beside it. Zero is the stop of no shape.
    pub fn share(&self, shape: usize, slider: f64) -> f64 {
        let mut stops = Vec::from_iter(self.stops());
        stops.sort_by(f64::total_cmp);
        stops.dedup();
        if stops.len() < 2 {
            return 0.0;
        }
        let upper = stops.partition_point(|stop| *stop < slider).clamp(1, stops.len() - 1);
        let along = (slider - stops[upper - 1]) / (stops[upper] - stops[upper - 1]);
        match self.shapes[shape].1 {
            own if own == stops[upper] => along,
            own if own == stops[upper - 1] => 1.0 - along,
            _ => 0.0,
        }
    }

    /// The keys of one shape. Where the slider passes a stop between two of its keys, the shape gets another.
    pub fn keys(&self, shape: usize, slider: &[(f64, f64)]) -> super::Keys {
        let mut keys = slider.to_vec();
        for &[(start, from), (end, to)] in slider.array_windows() {
            let passed = self.stops().filter(|stop| from.min(to) < *stop && *stop < from.max(to));
            keys.extend(passed.map(|stop| (start + (end - start) * (stop - from) / (to - from), stop)));
        }
        keys.sort_by(|a, b| a.0.total_cmp(&b.0));
        super::Keys::numbers(keys.into_iter().map(|(time, slider)| (time, self.share(shape, slider))))
    }

    fn stops(&self) -> impl Iterator<Item = f64> {
        self.shapes.iter().map(|(_, stop)| *stop).chain([0.0])
    }
}

impl Model {
    /// A MorphTarget in a Morph, and wired to it.
    pub fn add_morph_target(&mut self, morph: usize, name: &str, weight: f64) -> usize {
        let target = ModelNode::new("MorphTarget", name).with("name", name).with("weight", weight);
        let target = self.add(target.within(Some(morph)));
        self.nodes[morph].wires.push(("targets", target, "target"));
        target
    }

    /// A MorphTarget for each shape, with the slider at that weight.
    pub fn add_blend_shape(&mut self, morph: usize, blend_shape: &BlendShape, slider: f64) -> Vec<usize> {
        let shapes = blend_shape.shapes.iter().enumerate();
        shapes.map(|(shape, (name, _))| self.add_morph_target(morph, name, blend_shape.share(shape, slider))).collect()
    }

    /// Has a vertex group follow a Bone. `rest` is the bone's matrix in the Skin when it was bound.
    pub fn bind(&mut self, skin: usize, bone: usize, group: &str, rest: DAffine3) {
        let mut binding = Binding::default();
        binding.group = group.into();
        binding.rest = rest;
        binding.length = self.nodes[bone].input("length").and_then(Value::to).unwrap_or(binding.length);
        self.nodes[skin].bones.push((bone, binding));
    }
}
