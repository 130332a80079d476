//! Joining points that lie close together.

use super::rebuild::Rebuild;
use glam::{I64Vec3, Vec3};
use nestwire_graph::{Mesh, Result};
use rustc_hash::FxHashMap;

/// Points that keep a distance from each other, in cells twice that wide.
pub struct Spaced {
    distance: f32,
    cells: FxHashMap<I64Vec3, Vec<(Vec3, u32)>>,
}

impl Spaced {
    pub fn new(distance: f32) -> Self {
        Self { distance, cells: FxHashMap::default() }
    }

    /// The first point within the distance. If there is none, this one is added.
    pub fn join(&mut self, position: Vec3, point: u32) -> u32 {
        let exact = I64Vec3::from((position + 0.0).to_array().map(|number| number.to_bits().into()));
        let cell_of = |shift: f64| (position.as_dvec3() / f64::from(2.0 * self.distance) + shift).floor().as_i64vec3();
        let (own, first, count) =
            if self.distance > 0.0 { (cell_of(0.0), cell_of(-0.5), 8) } else { (exact, exact, 1) };
        let cells = (0..count)
            .filter_map(|bits| self.cells.get(&first.saturating_add(I64Vec3::new(bits & 1, bits >> 1 & 1, bits >> 2))));
        let near = cells
            .flatten()
            .filter(|(other, _)| other.distance(position) <= self.distance)
            .map(|(_, other)| *other)
            .min();
        near.unwrap_or_else(|| {
            self.cells.entry(own).or_default().push((position, point));
            point
        })
    }
}

/// For each point, the first that is within the distance.
pub fn leaders(positions: &[Vec3], distance: f32) -> Vec<u32> {
    let mut spaced = Spaced::new(distance);
    positions.iter().zip(0..).map(|(&position, point)| spaced.join(position, point)).collect()
}

/// Each point goes to its leader, which is itself or an earlier one. What collapses is dropped.
pub fn merge(mesh: &Mesh, leaders: &[u32]) -> Result<Mesh> {
    let (mut rebuild, mut renumbered) = (Rebuild::new(mesh), Vec::new());
    for ((point, &leader), &position) in (0..).zip(leaders).zip(mesh.positions()) {
        renumbered.push(if leader == point { rebuild.point(position, point) } else { renumbered[leader as usize] });
    }
    (0..mesh.faces().len())
        .for_each(|face| rebuild.copy_face(face, false, |corner| renumbered[mesh.faces().corners()[corner] as usize]));
    for line in mesh.lines().iter() {
        let mut line = Vec::from_iter(line.iter().map(|&point| renumbered[point as usize]));
        line.dedup();
        rebuild.lines.extend((line.len() > 1).then_some(line));
    }
    rebuild.finish()
}

/// Points and corners may differ in their UVs alone. Once they are joined, only corners can hold that.
pub fn with_seams_on_corners(mesh: &Mesh) -> Result<Mesh> {
    let mut moved = mesh.clone();
    for (name, attribute) in mesh.attributes().filter(|(name, _)| name.starts_with("uv") && !mesh.faces().is_empty()) {
        moved.set_attribute(name, mesh.converted(attribute, nestwire_graph::Domain::Corner))?;
    }
    Ok(moved)
}
