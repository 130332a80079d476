//! The surface on which a field is zero.
//!
//! A small lattice is sampled whole. On a large one, a coarse survey finds where the field comes near to zero, and the
//! surface is followed from there. A field that is level somewhere gives no sign of what lies between the survey's
//! samples, and is sampled whole after all. The walls of the box lie halfway between two layers of samples.

use super::blocks::{
    Block, CELLS, Lattice, POINTS_IN_A_BLOCK, SAMPLES, check_room_for, corner_around, follow_surface, offset_of,
};
use super::marching::Marched;
use super::sharp::sharpened;
use glam::{DVec3, IVec3, Vec3};
use nestwire_graph::field::FieldInput;
use nestwire_graph::{Domain, Geometry, IndexLists, Mesh, Result, Run, Source, kind};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A lattice with no more samples than this is sampled whole.
const FEW_SAMPLES: i64 = 1 << 20;
/// The most that are sampled for a field that is level.
const MOST_SAMPLES: i64 = 1 << 27;
/// The least voxels between the samples of a survey, and the most samples that it has.
const SURVEY_STRIDE: i32 = 4;
const MOST_SURVEYED: i64 = 1 << 24;
/// The places that a field is given at a time.
const BATCH: usize = 1 << 19;

kind! {
    /// The surface of all within a box where a field is negative. It is a sound solid, closed at the box's walls.
    pub struct Isosurface {
        /// Of the box, along X, Y and Z.
        #[port(at_least(0), measured_in("m"))]
        size: DVec3 = DVec3::splat(2.0),
        /// About the size of each face. Finer detail is lost.
        #[port(at_least(1e-6), measured_in("m"))]
        voxel: f64 = 0.05,
        /// A field of the Position, negative inside. It need not be a true distance.
        distance: FieldInput<f64> = FieldInput::all(-1.0),
        /// Whether edges and corners are kept, rather than cut off by a voxel.
        sharp: bool = false,
    }
}

impl Source for Isosurface {
    fn geometry(self, run: &mut Run) -> Result<Geometry> {
        if self.size.min_element() == 0.0 || self.distance.single().is_some_and(|distance| distance >= 0.0) {
            return Ok(Geometry::default());
        }
        let counts = (self.size / self.voxel - 1e-9).ceil().max(DVec3::ONE);
        let step = self.size / counts;
        let clearance = if self.sharp { Lattice::SMOOTH / 5.0 } else { Lattice::SMOOTH };
        let lattice = Lattice::new((step - self.size) / 2.0, step, [(self.size / 2.0).as_vec3(); 2], clearance)?;
        let has_gaps = AtomicBool::new(false);
        let is_unsure = AtomicBool::new(false);
        let sampler = Sampler {
            field: &self.distance,
            lattice,
            counts: counts.as_ivec3(),
            has_gaps: &has_gaps,
            is_unsure: &is_unsure,
            run,
        };
        let marched = Marched::through(&follow_surface(sampler.seeds()?, run, &|corners| sampler.blocks(corners))?)?;
        let (mesh, blunt) = if self.sharp {
            sharpened(marched, &lattice, &|places| sampler.at_places(places), run)?
        } else {
            (Mesh::new(marched.positions(&lattice), marched.faces())?, 0)
        };
        if has_gaps.into_inner() {
            run.warn("`distance` is no number in some places, which count as outside");
        }
        if is_unsure.into_inner() {
            run.warn(
                "`distance` is level in some places, so thin parts may be missed; use a true distance, or fewer voxels",
            );
        }
        if blunt > 0 {
            run.warn(format!("an edge is cut off in {blunt} voxels, where its faces would cross; try another `voxel`"));
        }
        Ok(mesh.into())
    }
}

struct Sampler<'a> {
    field: &'a FieldInput<f64>,
    lattice: Lattice,
    /// The samples within the box, from 0 on.
    counts: IVec3,
    has_gaps: &'a AtomicBool,
    /// Whether the survey may have missed something.
    is_unsure: &'a AtomicBool,
    run: &'a Run<'a>,
}

impl Sampler<'_> {
    /// All values are finite.
    fn at_places(&self, places: &[Vec3]) -> Result<Vec<f32>> {
        let mut values = Vec::with_capacity(places.len());
        for batch in places.chunks(BATCH) {
            self.run.proceed()?;
            let points = Mesh::new(batch.to_vec(), IndexLists::default())?;
            values.extend(self.field.on(&self.run.elements(&points, Domain::Point)));
        }
        for value in values.iter_mut().filter(|value| !value.is_finite()) {
            self.has_gaps.fetch_or(value.is_nan(), Relaxed);
            *value = if *value < 0.0 { f32::MIN } else { f32::MAX };
        }
        Ok(values)
    }

    fn blocks(&self, corners: &[IVec3]) -> Result<Vec<Block>> {
        let last = self.counts - 1;
        let mut places = vec![Vec3::ZERO; corners.len() * SAMPLES];
        places.par_chunks_mut(SAMPLES).zip(corners).for_each(|(places, &corner)| {
            for (sample, place) in places.iter_mut().enumerate() {
                *place = self.lattice.place((corner + offset_of(sample)).clamp(IVec3::ZERO, last).as_dvec3());
            }
        });
        let is_within = |sample: IVec3| sample.clamp(IVec3::ZERO, last) == sample;
        let block_of = |(values, &corner): (&mut [f32], &IVec3)| {
            if !is_within(corner) || !is_within(corner + CELLS) {
                for sample in (0..SAMPLES).filter(|&sample| !is_within(corner + offset_of(sample))) {
                    values[sample] = f32::INFINITY;
                }
            }
            Block::of_values(corner, values, self.lattice.clearance)
        };
        Ok(self.at_places(&places)?.par_chunks_mut(SAMPLES).zip(corners).filter_map(block_of).collect())
    }

    /// The blocks that may have a surface.
    fn seeds(&self) -> Result<Vec<IVec3>> {
        let surveyed = |stride: i32| (self.counts + 2 * stride - 2) / stride;
        let samples = self.counts.as_i64vec3().element_product();
        let all_blocks = || blocks_over(IVec3::ZERO, self.counts - 1).collect();
        if samples <= FEW_SAMPLES {
            return Ok(all_blocks());
        }
        let mut stride = SURVEY_STRIDE;
        while surveyed(stride).as_i64vec3().element_product() > MOST_SURVEYED {
            stride *= 2;
        }
        let counts = surveyed(stride);
        let sample_of = |node: IVec3| (node * stride).min(self.counts - 1);
        let layer = |z: i32| {
            let nodes =
                (0..counts.y).flat_map(|y| (0..counts.x).map(move |x| IVec3::new(x, y, z.clamp(0, counts.z - 1))));
            self.at_places(&Vec::from_iter(nodes.map(|node| self.lattice.place(sample_of(node).as_dvec3()))))
        };
        let blocks_at_a_node = ((stride / CELLS).max(1) as u64).pow(3);
        let mut seeds = FxHashSet::default();
        let mut is_level = false;
        let mut layers = [layer(0)?, layer(0)?, Vec::new()];
        for z in 0..counts.z {
            layers[2] = layer(z + 1)?;
            let survey = Survey { layers: &layers, z, counts };
            is_level = is_level || survey.has_level_node();
            if is_level && samples <= MOST_SAMPLES {
                return Ok(all_blocks());
            }
            let nodes = survey.near_zero();
            // Few of those have a surface, but this bounds the time that they take.
            let blocks = seeds.len() as u64 + nodes.len() as u64 * blocks_at_a_node;
            check_room_for(blocks.saturating_mul(POINTS_IN_A_BLOCK) / 8, self.run)?;
            for sample in nodes.into_iter().map(sample_of) {
                seeds.extend(blocks_over(sample - stride / 2 + 1, sample + stride / 2 - 1));
            }
            layers.rotate_left(1);
        }
        self.is_unsure.store(is_level, Relaxed);
        Ok(seeds.into_iter().collect())
    }
}

/// The nodes of the middle one of three layers.
struct Survey<'a> {
    layers: &'a [Vec<f32>; 3],
    z: i32,
    counts: IVec3,
}

impl Survey<'_> {
    fn nodes(&self) -> impl ParallelIterator<Item = IVec3> {
        let Self { z, counts, .. } = *self;
        let row = move |y: i32| (0..counts.x).map(move |x| IVec3::new(x, y, z));
        (0..counts.y).into_par_iter().flat_map_iter(row)
    }

    fn value(&self, node: IVec3) -> f32 {
        let IVec3 { x, y, .. } = node.clamp(IVec3::ZERO, self.counts - 1);
        self.layers[(node.z - self.z + 1) as usize][(y * self.counts.x + x) as usize]
    }

    /// The most that the field changes on the way to a neighbour.
    fn change(&self, node: IVec3) -> f32 {
        let own = self.value(node);
        let neighbours = IVec3::AXES.into_iter().flat_map(|axis| [node + axis, node - axis]);
        neighbours.map(|other| (self.value(other) - own).abs()).fold(0.0, f32::max)
    }

    fn has_level_node(&self) -> bool {
        self.nodes().any(|node| self.value(node) == self.value(node + IVec3::X) && self.change(node) == 0.0)
    }

    /// Those at which the field would reach zero within a step, or is inside at a wall.
    fn near_zero(&self) -> Vec<IVec3> {
        /// A place can be this many steps from every node, and a slope this much steeper than along any axis.
        const REACH: f32 = 0.87 * 1.74;
        let is_near = |&node: &IVec3| {
            let own = self.value(node);
            let is_at_wall = node.min_element() == 0 || (self.counts - 1 - node).min_element() == 0;
            own < 0.0 && is_at_wall || own.abs() < REACH * self.change(node)
        };
        self.nodes().filter(is_near).collect()
    }
}

/// The corners of the blocks that own the samples from one to another.
fn blocks_over(low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> {
    let first = corner_around(low);
    let along = move |axis: usize| (first[axis]..=high[axis]).step_by(CELLS as usize);
    along(2).flat_map(move |z| along(1).flat_map(move |y| along(0).map(move |x| IVec3::new(x, y, z))))
}
