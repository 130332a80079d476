//! Where each copy in an object stands over time. That can be animated while the object has the same meshes throughout.

use super::motion::Address;
use glam::DAffine3;
use nestwire_graph::geometry::MeshCopy;
use nestwire_graph::{EvaluatedNode, Geometry};
use rustc_hash::{FxHashMap, FxHashSet};

/// About 400 MB. An object that would take it past this holds still, with a warning.
const MOST_MATRICES: usize = 4_000_000;

/// For each copy, its matrix at each sample.
type Tracks = Vec<Vec<DAffine3>>;

#[derive(Default)]
pub struct CopyMotion {
    /// `None` for an object that has turned out to change in other ways.
    objects: FxHashMap<Address, Option<Tracks>>,
    matrices: usize,
}

impl CopyMotion {
    /// Records one of that many samples, and says whether that is all by which the object differs from the still.
    pub fn follow(
        &mut self,
        object: Address,
        still: &EvaluatedNode,
        now: &EvaluatedNode,
        sample: usize,
        samples: usize,
    ) -> bool {
        if self.objects.get(&object).is_some_and(Option::is_none) || !have_same_meshes(&still.geometry, &now.geometry) {
            self.objects.insert(object, None);
            return false;
        }
        let tracks = self.objects.entry(object).or_insert_with(|| {
            let wanted = self.matrices.saturating_add(still.geometry.counts().objects as usize * samples);
            if wanted > MOST_MATRICES {
                return None;
            }
            self.matrices = wanted;
            Some(still.geometry.copies().map(|copy| vec![copy.matrix; samples]).collect())
        });
        let Some(tracks) = tracks else { return false };
        let mut is_all = true;
        for ((track, before), after) in tracks.iter_mut().zip(still.geometry.copies()).zip(now.geometry.copies()) {
            track[sample] = after.matrix;
            is_all &= look_alike(&before, &after);
        }
        is_all
    }

    /// The matrices of an object's copy of that number, unless it stands at `still` throughout.
    pub fn track(&self, object: Address, copy: usize, still: &DAffine3) -> Option<&[DAffine3]> {
        let track = self.objects.get(&object)?.as_ref()?.get(copy)?;
        track.iter().any(|matrix| matrix != still).then_some(track)
    }
}

fn have_same_meshes(a: &Geometry, b: &Geometry) -> bool {
    let mut compared = FxHashSet::default();
    let is_same = |(a, b): (MeshCopy, MeshCopy)| {
        !compared.insert([a.mesh, b.mesh].map(std::ptr::from_ref)) || std::ptr::eq(a.mesh, b.mesh) || a.mesh == b.mesh
    };
    a.counts() == b.counts() && a.copies().zip(b.copies()).all(is_same)
}

fn look_alike(a: &MeshCopy, b: &MeshCopy) -> bool {
    a.materials().eq(b.materials())
        && a.tint() == b.tint()
        && a.attributes()
            .map(|(name, own, at)| (name, own.get(at)))
            .eq(b.attributes().map(|(name, own, at)| (name, own.get(at))))
}
