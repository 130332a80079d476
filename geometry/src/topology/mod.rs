//! How the points of a mesh hang together, apart from where they are.

mod adjacency;
mod buckets;
mod index_lists;
mod linking;
mod links;
mod onto_points;
mod weld;

pub use adjacency::Adjacency;
pub use buckets::Buckets;
pub use index_lists::IndexLists;
pub(crate) use linking::link_manifoldly;
pub(crate) use links::Links;
pub use links::position_bits;
pub use onto_points::OwnPoints;

use crate::parallel::{Derived, numbers_where};
use crate::rebuild::Lineage;
use crate::{Error, Mesh, Result};
use std::sync::Arc;

/// The faces, lines and links of a mesh. Meshes that only differ in positions or attributes share one, and with it
/// all that is derived from it.
#[derive(Debug, Default)]
pub struct Topology {
    pub(crate) points: usize,
    pub(crate) faces: IndexLists,
    pub(crate) lines: IndexLists,
    pub(crate) links: Links,
    edges: Derived<Box<adjacency::EdgeTable>>,
    loose: Derived<Box<[u32]>>,
    /// The way to its welded form, unless it is that already.
    welding: Derived<Option<Box<Lineage>>>,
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

    /// The points that no face or line uses, in order.
    pub(crate) fn loose_points(&self) -> &[u32] {
        self.loose.get_or_init(|| {
            let is_used = self.used_points();
            if is_used.contains(&false) {
                numbers_where(self.points, |point| !is_used[point]).into()
            } else {
                [].into()
            }
        })
    }

    /// Spares the search for loose points.
    pub(crate) fn note_all_points_used(&self) {
        self.loose.get_or_init(Box::default);
    }

    /// Whether a face or a line uses each point.
    pub(crate) fn used_points(&self) -> Vec<bool> {
        used_points(self.points, [&self.faces, &self.lines])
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

/// Whether any of the lists has each of that many points.
pub(crate) fn used_points(count: usize, lists: [&IndexLists; 2]) -> Vec<bool> {
    let mut is_used = vec![false; count];
    for lists in lists {
        for &point in lists.corners() {
            is_used[point as usize] = true;
        }
    }
    is_used
}

/// The two points of each side of a face.
#[inline]
fn sides(face: &[u32]) -> impl Iterator<Item = [u32; 2]> + Clone {
    face.array_windows().copied().chain([[face[face.len() - 1], face[0]]])
}

/// Whether fewer than three sides are left of a face once its points are replaced by their leaders.
fn collapses(face: &[u32], leader: impl Fn(u32) -> u32) -> bool {
    sides(face).filter(|&[from, to]| leader(from) != leader(to)).count() < 3
}

fn check_lists(what: &str, lists: &IndexLists, fewest: usize, points: usize) -> Result<()> {
    if lists.are_sound(fewest, points) {
        return Ok(());
    }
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
