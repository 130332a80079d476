//! Faces that close rings of points, with holes where one ring lies within another.

use crate::fields::islands;
use crate::outlines::{FillRule, Plane, Region, regions};
use nestwire_graph::geometry::{Rebuild, area_vector};
use nestwire_graph::{Attribute, Domain, Mesh, Result};

const CAP: &str = "cap";

/// Faces that close some rings. Where parts overlap, each is closed by itself, and at worst each ring is.
pub fn caps(mesh: &Mesh, mut rings: Vec<&[u32]>, plane: &Plane) -> Vec<Vec<u32>> {
    if let Some(faces) = covering(mesh, &rings, plane) {
        return faces;
    }
    let (islands, _) = islands::of_points(mesh, |_| true);
    rings.sort_by_key(|ring| islands[ring[0] as usize]);
    let parts = rings.chunk_by(|a, b| islands[a[0] as usize] == islands[b[0] as usize]);
    parts
        .flat_map(|own| covering(mesh, own, plane).unwrap_or_else(|| own.iter().map(|ring| ring.to_vec()).collect()))
        .collect()
}

/// What the rings enclose, if faces over just their points can cover that.
fn covering(mesh: &Mesh, rings: &[&[u32]], plane: &Plane) -> Option<Vec<Vec<u32>>> {
    let regions = regions(mesh, rings, &|point| plane.flat(mesh, point), FillRule::NonZero).ok()?;
    let spots: usize = regions.iter().map(|region| region.spots.len()).sum();
    let area: f64 =
        rings.iter().map(|ring| area_vector(mesh.positions(), ring).dot(plane.axes[0].cross(plane.axes[1]))).sum();
    if spots != rings.iter().map(|ring| ring.len()).sum::<usize>() || area < 0.0 {
        return None;
    }
    let faces_of = |region: &Region| {
        Vec::from_iter(
            region.faces().map(|face| face.iter().map(|&spot| region.spots[spot as usize].point()).collect()),
        )
    };
    regions.iter().flat_map(faces_of).collect()
}

/// The new mesh, in which the faces from `first_cap` on have `cap`, beside those that had it.
pub fn with_caps_marked(rebuild: Rebuild, first_cap: usize) -> Result<Mesh> {
    let mut mesh = rebuild.finish()?;
    let earlier = mesh.attribute(CAP, 1).filter(|own| own.domain() == Domain::Face);
    let is_cap = |face: usize| face >= first_cap || earlier.is_some_and(|own| own.int(face) != 0);
    mesh.set_attribute(CAP, Attribute::bools(Domain::Face, (0..mesh.faces().len()).map(is_cap).collect()))?;
    Ok(mesh)
}
