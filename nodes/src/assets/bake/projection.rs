//! From a spot on the object to the spot on the source that it stands for.
//!
//! A ray comes in along the shading normal, and takes the first face that looks at it, so a bolt hides the plate under
//! it. It starts no farther out than halfway to another part of the object, so one finger does not show on the next.
//! Where it meets nothing, as beside a rounded corner, the nearest spot stands in.

use super::raster::Band;
use super::surface::Surface;
use crate::assets::occlusion::clearance;
use crate::spatial::probe::Site;
use glam::Vec3;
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

    pub fn project(&self, bands: &[Band], run: &Run) -> Result<Vec<Sample>> {
        let on_itself =
            |&(texel, spot): &(u32, FaceSpot)| Sample { texel, on_object: spot, seen: spot, is_missed: false };
        let mut samples = Vec::with_capacity(bands.iter().map(Vec::len).sum());
        for band in bands {
            samples.par_extend(band.par_iter().map(on_itself));
        }
        if std::ptr::eq(self.object, self.source) {
            return Ok(samples);
        }
        samples.par_chunks_mut(BATCH).try_for_each(|batch| {
            batch.iter_mut().for_each(|sample| self.project_one(sample));
            run.proceed()
        })?;
        Ok(samples)
    }

    fn project_one(&self, sample: &mut Sample) {
        let Self { object, source, reach, clearance } = *self;
        let position = Vec3::from(object.position(&sample.on_object));
        let normal = Vec3::from(object.shading_normal(&sample.on_object));
        // A ray that leaves a face sees its back, and so does not meet it.
        let free = object.probe.hit_front(position, normal, 2.0 * reach).map_or(2.0 * reach, |(distance, ..)| distance);
        let room = free / 2.0 + clearance;
        let hit = source.probe.hit_front(position + normal * room, -normal, room + reach);
        let nearest = || source.probe.nearest_within(position, reach).map(|own| (own.site, own.weights.into()));
        match hit.map(|(_, site, weights)| (site, weights)).or_else(nearest) {
            Some((Site { face: Some((face, corners)), .. }, weights)) => {
                sample.seen = FaceSpot { face, corners, weights }
            }
            _ => sample.is_missed = true,
        }
    }
}
