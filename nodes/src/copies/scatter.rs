//! Random copies on a surface: stratified samples by area, thinned out by chance and then by distance.
//!
//! Guarantee: a seed gives the same copies on any number of threads.

use super::placing::{Align, axes, placements};
use super::surface::Surface;
use super::volume::Volume;
use crate::random::chance;
use crate::spatial::Spaced;
use glam::{DAffine3, DVec3};
use nestwire_graph::field::{Elements, FaceSpot, FieldInput, Origins};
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

impl Modify for Scatter {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = run.realize(geometry)?;
        let (places, spots) = if self.within == Within::Surface {
            self.places(&mesh, run)?
        } else {
            (self.places_inside(&mesh, run)?, Vec::new())
        };
        let rest = if self.keep_surface { geometry.clone() } else { Geometry::default() };
        if self.module.is_none() {
            return Ok(Geometry::instances([(rest, DAffine3::IDENTITY), (places.into(), DAffine3::IDENTITY)]));
        }
        let mut points = run.elements(&places, Domain::Point);
        if !spots.is_empty() {
            points = points.sampled_from(&mesh, Origins::OnFaces(&spots));
        }
        let axes = axes(&points, self.align, &self.copy_rotation, &self.copy_scale)?;
        let placements = placements(&points, axes, &self.carry, run)?;
        builtin::request_instances(run, placements, &[], &points)?;
        Ok(rest)
    }
}

impl Scatter {
    /// A loose point for each copy, and where on the surface it is, if a field may ask.
    fn places(&self, mesh: &Mesh, run: &Run) -> Result<(Mesh, Vec<FaceSpot>)> {
        let surface = Surface::of(mesh);
        let peak = if self.by == Amount::Density { self.peak_density(mesh, run) } else { 0.0 };
        let count = match self.by {
            Amount::Count => self.count.into(),
            Amount::Density => (f64::from(peak) * surface.area()).round() as u64,
        };
        run.reserve(count)?;
        let seed = self.seed as u32;
        let is_thinned = self.mask.single() != Some(1.0) || self.min_distance > 0.0 || self.by == Amount::Density;
        if is_thinned {
            let (points, spots) = surface.points(count as usize, seed)?;
            let stays =
                self.staying(&run.elements(&points, Domain::Point).sampled_from(mesh, Origins::OnFaces(&spots)), peak);
            let spots = spots.into_iter().zip(&stays).filter_map(|(spot, stays)| stays.then_some(spot)).collect();
            Ok((points.keep_points(|point| stays[point as usize])?, spots))
        } else if self.reads_attributes(run) {
            surface.points(count as usize, seed)
        } else {
            Ok((Mesh::new(surface.positions(count as usize, seed), IndexLists::default())?, Vec::new()))
        }
    }

    fn places_inside(&self, mesh: &Mesh, run: &mut Run) -> Result<Mesh> {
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
        let stays = self.staying(&run.elements(&points, Domain::Point), peak);
        points.keep_points(|point| stays[point as usize])
    }

    fn peak_density(&self, mesh: &Mesh, run: &Run) -> f32 {
        let densities = [Domain::Point, Domain::Face].map(|domain| self.density.on(&run.elements(mesh, domain)));
        densities.into_iter().flatten().fold(0.0, f32::max)
    }

    fn reads_attributes(&self, run: &Run) -> bool {
        let has_fields = self.copy_rotation.single().is_none()
            || self.copy_scale.single().is_none()
            || builtin::has_field_parameters(run);
        has_fields || self.align != Align::Nothing || self.module.is_none() || !self.carry.is_empty()
    }

    /// `peak` is the density that the points have.
    fn staying(&self, elements: &Elements, peak: f32) -> Vec<bool> {
        let points = elements.mesh();
        let seed = self.seed as u32;
        let mut odds = self.mask.on(elements);
        if self.by == Amount::Density {
            for (odds, density) in odds.iter_mut().zip(self.density.on(elements)) {
                *odds *= density / peak;
            }
        }
        let mut stays = Vec::from_iter((0..).zip(odds).map(|(point, odds)| chance(seed, point, STAYING) < odds));
        if self.min_distance > 0.0 {
            // In the order of the surface, the first would crowd the others out in rows.
            let mut order = Vec::from_iter((0..stays.len() as u32).filter(|&point| stays[point as usize]));
            order.sort_by_cached_key(|&point| chance(seed, point, PRECEDENCE).to_bits());
            let mut spaced = Spaced::new(self.min_distance as f32);
            for point in order {
                stays[point as usize] = spaced.join(points.positions()[point as usize], point) == point;
            }
        }
        stays
    }
}
