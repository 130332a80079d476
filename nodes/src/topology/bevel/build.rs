//! Building a bevel, and again with less width wherever its faces cross.

use super::arcs::rounded_end;
use super::bridges::Bridges;
use super::clearance::Clearance;
use super::profile::Profile;
use crate::topology::retreat::{Retreat, Surface};
use nestwire_graph::{Domain, Mesh, Result, Run};

/// Each shrinks the joints whose faces have crossed, and this is enough to pinch any.
const MOST_BUILDS: usize = 24;

/// What is to be bevelled of a mesh.
pub struct Cuts {
    /// For each corner's edge.
    pub is_cut: Vec<bool>,
    /// For each point.
    pub widths: Vec<f32>,
}

pub struct Bevelled {
    pub mesh: Mesh,
    /// What to say of where it had no room.
    pub shrinking: Option<String>,
    /// Whether some of its faces still cross, or have no area.
    pub has_faults: bool,
    /// Whether it may be unsound in any way.
    pub is_doubtful: bool,
}

impl Cuts {
    pub fn retreat<'a>(&self, surface: &'a Surface<'a>, profile: &Profile) -> Retreat<'a> {
        let width_at = |corners: &[u32]| f64::from(self.widths[surface.adjacency.point(corners[0] as usize) as usize]);
        let least_width = surface.slack * profile.segments as f64;
        let mut retreat = Retreat::new(surface, self.is_cut.clone(), false, width_at, least_width);
        // A station cannot move a third face along, so the surface would tear.
        let is_branching = branching_points(surface.mesh);
        retreat.pinch(|joint| is_branching[joint.point as usize]);
        retreat
    }
}

pub fn build(retreat: &mut Retreat, profile: &Profile, run: &Run) -> Result<Bevelled> {
    let mut clearance = None;
    let mut builds = 0;
    loop {
        retreat.settle(&|retreat, sector| rounded_end(retreat, sector, profile), run)?;
        let mut bridges = Bridges::with_caps(retreat, profile);
        let find_clearance = || clearance.take().unwrap_or_else(|| Clearance::of(retreat));
        let ((), known) = rayon::join(|| bridges.add_strips(), find_clearance);
        let blamed = clearance.insert(known).joints_at_faults(&bridges)?;
        builds += 1;
        let can_mend = blamed.iter().flatten().any(|&joint| !retreat.joints[joint as usize].is_pinched());
        if !can_mend || builds == MOST_BUILDS {
            let mesh = bridges.builder.rebuild.finish()?;
            let has_faults = blamed.is_some();
            // A part that is smaller than the width can turn inside out, and then crosses nothing.
            let was_cramped = retreat.joints.iter().any(|joint| joint.width < joint.wanted);
            let is_doubtful = has_faults || was_cramped || retreat.reshaped_faces().next().is_some() && has_rim(&mesh);
            return Ok(Bevelled { mesh, shrinking: retreat.shrinking(), has_faults, is_doubtful });
        }
        drop(bridges);
        retreat.shrink(blamed.unwrap_or_default());
    }
}

/// For each point, whether an edge there has faces that are not each other's twins.
fn branching_points(mesh: &Mesh) -> Vec<bool> {
    let adjacency = mesh.adjacency();
    let mut is_branching = vec![false; mesh.positions().len()];
    for corner in (0..mesh.count(Domain::Corner)).filter(|&corner| adjacency.twin(corner).is_none()) {
        let edge = adjacency.edge_of(corner);
        for end in adjacency.edges()[edge] {
            is_branching[end as usize] |= adjacency.face_count(edge) > 1;
        }
    }
    is_branching
}

fn has_rim(mesh: &Mesh) -> bool {
    (0..mesh.count(Domain::Corner)).any(|corner| mesh.adjacency().twin(corner).is_none())
}
