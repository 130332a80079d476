//! How the points of a mesh hang together, apart from where they are.

mod adjacency;
mod buckets;
mod index_lists;
mod linking;
mod links;
mod weld;

pub use adjacency::Adjacency;
pub use buckets::Buckets;
pub use index_lists::IndexLists;
pub(crate) use linking::link_manifoldly;
pub(crate) use links::Links;
pub use links::position_bits;

use crate::rebuild::Lineage;
use crate::{Error, Mesh, Result};
use std::sync::{Arc, OnceLock};

/// The faces, lines and links of a mesh. Meshes that only differ in positions or attributes share one, and with it
/// all that is derived from it.
#[derive(Debug, Default)]
pub struct Topology {
    pub(crate) points: usize,
    pub(crate) faces: IndexLists,
    pub(crate) lines: IndexLists,
    pub(crate) links: Links,
    edges: OnceLock<Box<adjacency::EdgeTable>>,
    /// The way to its welded form, unless it is that already.
    welding: OnceLock<Option<Box<Lineage>>>,
}

impl Topology {
    /// That of a mesh.
    pub fn of(mesh: &Mesh) -> &Arc<Self> {
        &mesh.topology
    }

    pub(crate) fn new(points: usize, faces: IndexLists, lines: IndexLists) -> Result<Self> {
        check_lists("face", &faces, 3, points)?;
        check_lists("line", &lines, 2, points)?;
        Ok(Self::of_sound_lists(points, faces, lines))
    }

    pub(crate) fn of_sound_lists(points: usize, faces: IndexLists, lines: IndexLists) -> Self {
        Self { points, faces, lines, ..Self::default() }
    }

    /// The same faces and lines with other links.
    pub(crate) fn relinked(&self, links: Links) -> Self {
        Self { points: self.points, faces: self.faces.clone(), lines: self.lines.clone(), links, ..Self::default() }
    }

    /// The points at both ends of each half-edge: that of each corner, and then each segment of each line.
    pub(crate) fn half_edges(&self) -> impl Iterator<Item = [u32; 2]> + Clone {
        let of_faces = (0..self.faces.len()).flat_map(|face| sides(self.faces.get(face)));
        let of_lines = (0..self.lines.len()).flat_map(|line| self.lines.get(line).array_windows().copied());
        of_faces.chain(of_lines)
    }

    /// Whether a face or a line uses each point.
    pub(crate) fn used_points(&self) -> Vec<bool> {
        let mut is_used = vec![false; self.points];
        for &point in self.faces.corners().iter().chain(self.lines.corners()) {
            is_used[point as usize] = true;
        }
        is_used
    }
}

impl PartialEq for Topology {
    fn eq(&self, other: &Self) -> bool {
        self.points == other.points
            && self.faces == other.faces
            && self.lines == other.lines
            && self.links == other.links
    }
}

// With this, `Arc` compares addresses first.
impl Eq for Topology {}

/// The two points of each side of a face.
fn sides(face: &[u32]) -> impl Iterator<Item = [u32; 2]> + Clone {
    face.array_windows().copied().chain([[face[face.len() - 1], face[0]]])
}

/// Whether fewer than three sides are left of a face once its points are replaced by their leaders.
fn collapses(face: &[u32], leader: impl Fn(u32) -> u32) -> bool {
    sides(face).filter(|&[from, to]| leader(from) != leader(to)).count() < 3
}

fn check_lists(what: &str, lists: &IndexLists, fewest: usize, points: usize) -> Result<()> {
    for (number, list) in lists.iter().enumerate() {
        if list.len() < fewest {
            return Err(Error::refused(format_args!("{what} {number} has fewer than {fewest} points")));
        }
        if let Some(index) = list.iter().find(|&&index| index as usize >= points) {
            let message = format_args!("{what} {number} uses point {index}, but there are {points} points");
            return Err(Error::refused(message));
        }
    }
    Ok(())
}
