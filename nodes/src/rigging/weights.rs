//! Vertex groups for bones: worked out from where those lie, or read off another mesh.
//!
//! The first is inverse-distance weighting, to each bone as a segment. The second interpolates at the nearest spot.
//!
//! Guarantee: the groups are sparse, and points in one place get the same weights. Those by distance add up to one.

use crate::spatial::probe::Probe;
use glam::{DAffine3, DVec3};
use nestwire_graph::{Attribute, Binding, Mesh};
use rayon::prelude::*;

/// A bone with less than this share of the nearest one's pull has none.
const FAINTEST: f64 = 0.02;
/// Points closer to a bone than this share of its length count as that far, so that thin limbs bend smoothly too.
const LEAST_THICKNESS: f64 = 0.15;

/// A group for each binding. A bone's pull falls with the sixth power of its distance, so a joint blends over about the
/// thickness of its limb, and the next limb gets nothing.
pub fn by_distance(mesh: &Mesh, to_skin: DAffine3, bindings: &[Option<Binding>]) -> Vec<Option<Attribute>> {
    let squared_distance = |binding: &Binding, point: DVec3| {
        let from_head = point - binding.rest.translation;
        let along = binding.rest.y_axis * binding.length;
        let share = (from_head.dot(along) / along.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        from_head.distance_squared(along * share) + (along * LEAST_THICKNESS).length_squared() + f64::MIN_POSITIVE
    };
    let of_point = |position: &glam::Vec3| {
        let point = to_skin.transform_point3(position.as_dvec3());
        let distances =
            bindings.iter().map(|own| own.as_ref().map_or(f64::INFINITY, |own| squared_distance(own, point)));
        let nearest = distances.clone().fold(f64::INFINITY, f64::min);
        let pulls = Vec::from_iter(
            distances.map(|own| (nearest / own).powi(3) - FAINTEST).enumerate().filter(|(_, pull)| *pull > 0.0),
        );
        let sum: f64 = pulls.iter().map(|(_, pull)| pull).sum();
        pulls.into_iter().map(|(bone, pull)| (bone, (pull / sum) as f32)).collect()
    };
    let groups = into_groups(mesh.positions().par_iter().with_min_len(1024).map(of_point).collect(), bindings.len());
    groups.into_iter().zip(bindings).map(|(group, binding)| binding.as_ref().map(|_| group)).collect()
}

/// Those groups of `source`, at its nearest spot to each point.
pub fn by_nearest_surface(mesh: &Mesh, to_source: DAffine3, source: &Mesh, groups: &[&Attribute]) -> Vec<Attribute> {
    let probe = Probe::new(source);
    let of_point = |position: &glam::Vec3| {
        let mix = probe.nearest(to_source.transform_point3(position.as_dvec3()).as_vec3()).map(|(_, mix)| mix);
        let read = |group: &&Attribute| {
            mix.iter().flatten().map(|&(point, share)| group.get(point as usize)[0] * share).sum::<f32>()
        };
        groups.iter().map(read).enumerate().filter(|(_, weight)| *weight > 0.0).collect()
    };
    into_groups(mesh.positions().par_iter().with_min_len(1024).map(of_point).collect(), groups.len())
}

fn into_groups(by_point: Vec<Vec<(usize, f32)>>, count: usize) -> Vec<Attribute> {
    let mut groups = vec![Vec::new(); count];
    for (weights, point) in by_point.iter().zip(0..) {
        for &(group, weight) in weights {
            groups[group].push((point, weight));
        }
    }
    groups.into_iter().map(|weights| Attribute::weights(by_point.len(), weights)).collect()
}
