//! Random copies on a surface: stratified samples by area, thinned out by chance and then by distance.
//!
//! Guarantee: a seed gives the same copies on any number of threads.

use super::placing::{Align, axes, axes_along, placements};
use super::surface::Surface;
use super::volume::Volume;
use crate::random::chance;
use crate::spatial::thinned;
use glam::{DAffine3, DVec3, Vec3};
use nestwire_graph::field::{Elements, FaceSpot, FieldInput, Origins};
use nestwire_graph::geometry::face_normals;
use nestwire_graph::parallel::{filled, numbers_where};
use nestwire_graph::{Domain, Geometry, IndexLists, Mesh, Modify, Object, Result, Run, builtin, choice, kind};

/// The streams of random numbers for thinning out. `Surface` draws from those before them.
const STAYING: u32 = 3;
const PRECEDENCE: u32 = 4;

choice! {
    pub enum Amount { Count, Density }
}

choice! {
    pub enum Within { Surface, Volume }
}

kind! {
    /// Strews copies of a module evenly over a surface, or through a solid. Without a module it adds points.
    pub struct Scatter {
        /// A Module, whose parameters become inputs here, or any object.
        module: Option<Object> = None,
        /// How many, before `mask` and `min_distance` thin them out.
        count: u32 = 100,
        /// Another gives other places.
        seed: i32 = 0,
        /// The chance that a copy stays.
        mask: FieldInput<f64> = FieldInput::all(1.0),
        /// Whether `count` or `density` says how many there are.
        by: Amount = Amount::Count,
        /// Copies on a square metre. Its greatest value is looked for on the surface's points and faces.
        #[port(at_least(0))]
        density: FieldInput<f64> = FieldInput::all(10.0),
        /// No two copies are closer than this.
        #[port(at_least(0), measured_in("m"))]
        min_distance: f64 = 0.0,
        /// Normal stands each copy's Y on the surface.
        align: Align = Align::Nothing,
        /// Of each copy.
        #[port(measured_in("°"))]
        copy_rotation: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
        /// Of each copy.
        copy_scale: FieldInput<DVec3> = FieldInput::all(DVec3::ONE),
        /// Whether the surface is still drawn.
        keep_surface: bool = true,
        /// The names of attributes that each copy takes from its place. A `color` tints it.
        #[port(shadowable())]
        carry: Vec<String> = Vec::new(),
        /// In a Volume, `density` is for a cubic metre, and the places have no attributes.
        #[port(shadowable())]
        within: Within = Within::Surface,
    }
}

/// A loose point for each copy, with no more about where it lies than is asked for.
#[derive(Default)]
struct Places {
    points: Mesh,
    /// If a field may read the surface there. The points then have its attributes.
    spots: Vec<FaceSpot>,
    /// Otherwise, if the copies stand on it.
    faces: Vec<u32>,
}

impl Places {
    fn elements<'a>(&'a self, surface: &'a Mesh, run: &Run) -> Elements<'a> {
        let elements = run.elements(&self.points, Domain::Point);
        if self.spots.is_empty() { elements } else { elements.sampled_from(surface, Origins::OnFaces(&self.spots)) }
    }

    /// Only those of them, without attributes.
    fn subset(&self, kept: &[u32]) -> Result<Self> {
        fn picked<T: Copy + Default + Send + Sync>(all: &[T], kept: &[u32]) -> Vec<T> {
            filled(if all.is_empty() { 0 } else { kept.len() }, |own| all[kept[own] as usize])
        }
        let points = Mesh::new(picked(self.points.positions(), kept), IndexLists::default())?;
        Ok(Self { points, spots: picked(&self.spots, kept), faces: picked(&self.faces, kept) })
    }
}

impl Modify for Scatter {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = run.realize(geometry)?;
        let places =
            if self.within == Within::Surface { self.places(&mesh, run)? } else { self.places_inside(&mesh, run)? };
        let rest = if self.keep_surface { geometry.clone() } else { Geometry::default() };
        if self.module.is_none() {
            return Ok(Geometry::instances([(rest, DAffine3::IDENTITY), (places.points.into(), DAffine3::IDENTITY)]));
        }
        let points = places.elements(&mesh, run);
        let axes = if places.faces.is_empty() {
            axes(&points, self.align, &self.copy_rotation, &self.copy_scale)?
        } else {
            let normals = Vec::from_iter(face_normals(&mesh).into_iter().map(|normal| normal.normalize_or(Vec3::Y)));
            let normal_of = |copy: usize| normals[places.faces[copy] as usize];
            axes_along(&points, self.align, &normal_of, &self.copy_rotation, &self.copy_scale)?
        };
        let placements = placements(&points, axes, &self.carry, run)?;
        builtin::request_instances(run, placements, &[], &points)?;
        Ok(rest)
    }
}

impl Scatter {
    fn places(&self, mesh: &Mesh, run: &Run) -> Result<Places> {
        let surface = Surface::of(mesh);
        let peak = if self.by == Amount::Density { self.peak_density(mesh, run) } else { 0.0 };
        let count = match self.by {
            Amount::Count => self.count.into(),
            Amount::Density => (f64::from(peak) * surface.area()).round() as u64,
        };
        run.reserve(count)?;
        let count = count as usize;
        let seed = self.seed as u32;
        let points = Mesh::new(surface.positions(count, seed), IndexLists::default())?;
        let mut places = Places { points, ..Places::default() };
        let is_thinned_by_surface = !self.mask.is_plain() || self.by == Amount::Density && !self.density.is_plain();
        let reads_surface = is_thinned_by_surface || self.copies_read_surface(run);
        if reads_surface {
            places.spots = surface.spots(count, seed);
        } else if self.align == Align::Normal {
            places.faces = surface.faces(count, seed);
        }
        if self.mask.single() != Some(1.0) || self.min_distance > 0.0 || self.by == Amount::Density {
            if is_thinned_by_surface {
                surface.dress(&mut places.points, &places.spots)?;
            }
            places = places.subset(&self.staying(&places.elements(mesh, run), peak))?;
        }
        if reads_surface {
            surface.dress(&mut places.points, &places.spots)?;
        }
        Ok(places)
    }

    fn places_inside(&self, mesh: &Mesh, run: &mut Run) -> Result<Places> {
        let volume = Volume::of(mesh)?;
        let mut count = self.count.into();
        let mut peak = 0.0;
        if self.by == Amount::Density {
            let (places, size) = volume.survey();
            peak = self.peak_density(&Mesh::new(places, IndexLists::default())?, run);
            count = (f64::from(peak) * size).round() as u64;
        }
        run.reserve(count)?;
        let points = Mesh::new(volume.points(count as usize, self.seed as u32, run)?, IndexLists::default())?;
        if (points.positions().len() as u64) < count && !mesh.positions().is_empty() {
            run.warn("the object encloses too little to hold the copies; a Solidify gives a sheet a volume");
        }
        let kept = self.staying(&run.elements(&points, Domain::Point), peak);
        Places { points, ..Places::default() }.subset(&kept)
    }

    fn peak_density(&self, mesh: &Mesh, run: &Run) -> f32 {
        let densities = [Domain::Point, Domain::Face].map(|domain| self.density.on(&run.elements(mesh, domain)));
        densities.into_iter().flatten().fold(0.0, f32::max)
    }

    fn copies_read_surface(&self, run: &Run) -> bool {
        let has_fields =
            !self.copy_rotation.is_plain() || !self.copy_scale.is_plain() || builtin::has_field_parameters(run);
        let follows_curve = matches!(self.align, Align::Tangent | Align::LevelTangent);
        has_fields || follows_curve || self.module.is_none() || !self.carry.is_empty()
    }

    /// The numbers of those that stay, in order. `peak` is the density that the points have.
    fn staying(&self, elements: &Elements, peak: f32) -> Vec<u32> {
        let seed = self.seed as u32;
        let mut odds = self.mask.on(elements);
        if self.by == Amount::Density {
            for (odds, density) in odds.iter_mut().zip(self.density.on(elements)) {
                *odds *= density / peak;
            }
        }
        let lucky = numbers_where(odds.len(), |point| chance(seed, point as u32, STAYING) < odds[point]);
        if self.min_distance <= 0.0 {
            return lucky;
        }
        // In the order of the surface, the first would crowd the others out in rows.
        let precedence = |own: usize| (chance(seed, lucky[own], PRECEDENCE) * (1 << 24) as f32) as u32;
        let positions = filled(lucky.len(), |own| elements.positions()[lucky[own] as usize]);
        let stays = thinned(&positions, self.min_distance as f32, &filled(lucky.len(), precedence));
        let kept = numbers_where(stays.len(), |own| stays[own]);
        filled(kept.len(), |own| lucky[kept[own] as usize])
    }
}
