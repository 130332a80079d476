//! From a spot on the object to the spot on the source that it stands for.
//!
//! A ray comes in along the shading normal, and takes the first face that looks at it, so a bolt hides the plate under
//! it. It starts no farther out than halfway to another part of the object, so one finger does not show on the next.
//! Where it meets nothing, as beside a rounded corner, the nearest spot stands in.

use super::surface::Surface;
use crate::assets::occlusion::clearance;
use crate::spatial::probe::Site;
use glam::{Vec3, Vec3A};
use nestwire_graph::field::FaceSpot;
use nestwire_graph::{Result, Run};
use rayon::prelude::*;

/// The samples that a thread takes at a time.
pub const BATCH: usize = 1024;

#[derive(Clone, Copy, Default)]
pub struct Sample {
    pub texel: u32,
    pub on_object: FaceSpot,
    /// On the source, or else on the object again.
    pub seen: FaceSpot,
    /// Whether there is a source, but not within reach.
    pub is_missed: bool,
}

pub struct Projection<'a> {
    pub object: &'a Surface<'a>,
    /// The object, if there is no other.
    pub source: &'a Surface<'a>,
    reach: f32,
    pub clearance: f32,
}

impl<'a> Projection<'a> {
    pub fn new(object: &'a Surface, source: Option<&'a Surface>, reach: f32) -> Self {
        Self { object, source: source.unwrap_or(object), reach, clearance: clearance(object.mesh.bounds()) }
    }

    /// What a sample's `seen` lies on.
    pub fn surface_of(&self, sample: &Sample) -> &'a Surface<'a> {
        if sample.is_missed { self.object } else { self.source }
    }

    pub fn project(&self, spots: Vec<(u32, FaceSpot)>, run: &Run) -> Result<Vec<Sample>> {
        let on_itself = |(texel, spot)| Sample { texel, on_object: spot, seen: spot, is_missed: false };
        let mut samples = Vec::from_iter(spots.into_iter().map(on_itself));
        if std::ptr::eq(self.object, self.source) {
            return Ok(samples);
        }
        samples.par_chunks_mut(BATCH).try_for_each(|batch| {
            // The samples of a texel have about as much room as each other.
            for alike in batch.chunk_by_mut(|a, b| a.texel == b.texel && a.on_object.face == b.on_object.face) {
                let room = self.room_above(&alike[0].on_object);
                for sample in alike {
                    match self.seen_from(&sample.on_object, room) {
                        Some(seen) => sample.seen = seen,
                        None => sample.is_missed = true,
                    }
                }
            }
            run.proceed()
        })?;
        Ok(samples)
    }

    fn room_above(&self, spot: &FaceSpot) -> f32 {
        let from = self.object.position(spot) + self.object.flat_normal(spot) * self.clearance;
        let ahead = self.object.probe.front_hit(from, self.object.shading_normal(spot), 2.0 * self.reach);
        ahead.map_or(self.reach, |(distance, ..)| distance / 2.0)
    }

    fn seen_from(&self, spot: &FaceSpot, room: f32) -> Option<FaceSpot> {
        let position = self.object.position(spot);
        let normal = self.object.shading_normal(spot);
        let start: Vec3A = position + normal * (room + self.clearance);
        let (site, weights) = match self.source.probe.front_hit(start, -normal, room + self.reach + self.clearance) {
            Some((_, site, weights)) => (site, weights),
            None => {
                let nearest = self.source.probe.nearest_within(position.into(), self.reach)?;
                (nearest.site, Vec3::from(nearest.weights))
            }
        };
        let Site { face: Some((face, corners)), .. } = site else { return None };
        Some(FaceSpot { face, corners, weights })
    }
}
