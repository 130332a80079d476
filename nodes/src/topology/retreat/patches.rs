//! Patches: facets, or a few that are nearly flat together, each of which must fit within its new outline.

use super::outline::{Fit, View};
use super::{Retreat, SHARP, Surface};
use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHasher;
use smallvec::SmallVec;
use std::hash::{Hash, Hasher};

/// The cosine of the angle by which a facet may lean from its patch's plane: 45 degrees.
const MOST_LEAN: f64 = 0.707;
/// How often a patch's room is measured, before its joints are shrunk by trying.
const MOST_MEASURES: u8 = 8;

pub struct Patches {
    /// One that has joined another has no faces left.
    pub all: Vec<Patch>,
    pub of_face: Vec<u32>,
}

#[derive(Default)]
pub struct Patch {
    pub faces: SmallVec<[u32; 2]>,
    pub normal: DVec3,
    /// Triangles over nodes, if its own faces do not fit.
    pub refill: Option<Vec<[u32; 3]>>,
    /// A hash of the nodes and positions with which it has last fitted.
    fitted: u64,
    measures: u8,
}

/// Why a patch does not fit.
enum Misfit {
    Limit(Limit),
    Conflict(Conflict),
}

/// The most width that there is room for.
pub struct Limit {
    pub joint: usize,
    pub width: f64,
}

/// Sides that are in each other's way, with no telling by how much.
pub struct Conflict {
    /// The corners of the edges of its outline that are in the way.
    pub edges: Vec<u32>,
    /// The joints that have brought them there.
    pub joints: Vec<u32>,
}

impl Patches {
    pub fn of(surface: &Surface) -> Self {
        let mut all = Vec::from_iter(surface.facets.normals.iter().map(|&normal| Patch { normal, ..Patch::default() }));
        for (&facet, face) in surface.facets.of_face.iter().zip(0..) {
            all[facet as usize].faces.push(face);
        }
        Self { all, of_face: surface.facets.of_face.clone() }
    }
}

impl Retreat<'_> {
    pub(super) fn corners_in(&self, patch: &Patch) -> impl Iterator<Item = usize> + Clone {
        patch.faces.iter().flat_map(|&face| self.surface.mesh.faces().range(face as usize))
    }

    /// Fits each patch into its outline. If one does not fit, makes room and returns whether that has changed anything.
    pub(super) fn fit_patches(&mut self) -> bool {
        let mut all = std::mem::take(&mut self.patches.all);
        let misfits = Vec::from_par_iter(all.par_iter_mut().with_min_len(64).flat_map_iter(|patch| self.fit(patch)));
        self.patches.all = all;
        let mut limits = Vec::new();
        let mut conflicts = Vec::new();
        for misfit in misfits {
            match misfit {
                Misfit::Limit(limit) => limits.push(limit),
                Misfit::Conflict(conflict) => conflicts.push(conflict),
            }
        }
        // A conflict is often just what is left of a width that another patch has found a limit to.
        if limits.is_empty() {
            return self.resolve(conflicts);
        }
        self.keep_to(limits);
        true
    }

    fn keep_to(&mut self, mut limits: Vec<Limit>) {
        limits.sort_by(|a, b| a.joint.cmp(&b.joint).then(a.width.total_cmp(&b.width)));
        limits.dedup_by_key(|limit| limit.joint);
        for Limit { joint, width } in limits {
            if !self.stop_sliding(joint) {
                self.limit_width(joint, width);
            }
        }
    }

    /// Joins patches where it can, and else shrinks joints. Returns whether anything has changed.
    fn resolve(&mut self, conflicts: Vec<Conflict>) -> bool {
        let mut blamed = Vec::new();
        let mut has_joined = false;
        for conflict in conflicts {
            if self.join_patches(&conflict) {
                has_joined = true;
            } else {
                blamed.extend(conflict.joints);
            }
        }
        self.shrink(blamed) || has_joined
    }

    fn fit(&self, patch: &mut Patch) -> Vec<Misfit> {
        let mut hasher = FxHasher::default();
        let mut has_moved = false;
        for corner in self.corners_in(patch) {
            for node in self.nodes_at(corner) {
                has_moved |= node != self.surface.adjacency.point(corner);
                (node, self.positions[node as usize].to_array().map(f64::to_bits)).hash(&mut hasher);
            }
        }
        if has_moved && hasher.finish() == patch.fitted {
            return Vec::new();
        }
        patch.refill = None;
        patch.fitted = 0;
        match if has_moved { View::new(self, patch).fit() } else { Fit::Kept } {
            Fit::Kept => {}
            Fit::Refilled(triangles) => patch.refill = Some(triangles),
            Fit::Conflicts(conflicts) => {
                let limits = if patch.measures < MOST_MEASURES { View::new(self, patch).limits() } else { Vec::new() };
                if limits.is_empty() {
                    return conflicts.into_iter().map(Misfit::Conflict).collect();
                }
                patch.measures += 1;
                return limits.into_iter().map(Misfit::Limit).collect();
            }
        }
        patch.fitted = hasher.finish();
        Vec::new()
    }

    /// Joins the patches on both sides of one of a conflict's edges. Returns whether any edge lies within one now.
    fn join_patches(&mut self, conflict: &Conflict) -> bool {
        let Surface { adjacency, facets, .. } = self.surface;
        for corner in conflict.edges.iter().map(|&corner| corner as usize) {
            let is_gentle = self.surface.crease(corner).is_some_and(|cosine| cosine >= SHARP);
            let Some(twin) = adjacency.twin(corner) else { continue };
            if self.is_cut[corner] || !is_gentle {
                continue;
            }
            let [own, other] = [corner, twin].map(|corner| self.patches.of_face[adjacency.face_of(corner)] as usize);
            if own == other {
                return true;
            }
            let faces = || self.patches.all[own].faces.iter().chain(&self.patches.all[other].faces);
            let normals = || faces().map(|&face| facets.normal(face as usize));
            let normal = normals().sum::<DVec3>().normalize_or_zero();
            if normals().all(|own| own.dot(normal) > MOST_LEAN) {
                let joining = std::mem::take(&mut self.patches.all[other]).faces;
                joining.iter().for_each(|&face| self.patches.of_face[face as usize] = own as u32);
                self.patches.all[own].faces.extend(joining);
                self.patches.all[own].normal = normal;
                return true;
            }
        }
        false
    }
}
