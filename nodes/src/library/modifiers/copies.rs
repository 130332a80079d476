//! Modifiers that make shared copies.

use crate::mesh::chance;
use crate::mesh::rebuild::keep_points;
use crate::mesh::scatter::Surface;
use crate::mesh::weld::Spaced;
use glam::{DVec3, Mat3, Quat, Vec3};
use nestwire_graph::field::{Each, Elements};
use nestwire_graph::geometry::Placements;
use nestwire_graph::placement::Pose;
use nestwire_graph::{
    Domain, Error, Geometry, IndexLists, Kind, Mesh, Modify, Object, Result, Run, builtin, choice, kind,
};
use rayon::prelude::*;

pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::modifier::<Array>(),
        builtin::copying::<Scatter>(),
        builtin::copying::<InstanceOnPoints>(),
        builtin::repeating::<Repeat>(),
    ]
}

choice! {
    enum Align { Nothing, Normal, Tangent, LevelTangent }
}

/// The rotation whose X is along a direction, with its Y as near to up as that allows.
pub fn facing(ahead: Vec3, up: Vec3) -> Mat3 {
    let ahead = ahead.normalize_or(Vec3::X);
    let side = ahead.cross(up).try_normalize().unwrap_or_else(|| Quat::from_rotation_arc(Vec3::X, ahead) * Vec3::Z);
    Mat3::from_cols(ahead, side.cross(ahead), side)
}

/// The axes of a copy at each element, unless none is turned or scaled.
fn axes(elements: &Elements, align: Align, rotation: &Each<DVec3>, scale: &Each<DVec3>) -> Result<Vec<Mat3>> {
    if (align, rotation.single(), scale.single()) == (Align::Nothing, Some(DVec3::ZERO), Some(DVec3::ONE)) {
        return Ok(Vec::new());
    }
    let aligned: Vec<Mat3> = match align {
        Align::Nothing => Vec::new(),
        Align::Normal => {
            elements.normals().iter().map(|&normal| Mat3::from_quat(Quat::from_rotation_arc(Vec3::Y, normal))).collect()
        }
        Align::Tangent => elements.along().iter().map(|along| facing(along.tangent, Vec3::Y)).collect(),
        Align::LevelTangent => {
            elements.along().iter().map(|along| facing(along.tangent.with_y(0.0), Vec3::Y)).collect()
        }
    };
    let poses = rotation.on(elements).into_par_iter().zip(scale.on(elements)).enumerate();
    let axes = Vec::from_par_iter(poses.map(|(copy, (rotation, scale))| {
        let own = Pose { rotation: rotation.as_dvec3(), scale: scale.as_dvec3(), ..Pose::IDENTITY }
            .matrix()
            .matrix3
            .as_mat3();
        aligned.get(copy).map_or(own, |aligned| *aligned * own)
    }));
    match axes.iter().position(|own| !own.is_finite()) {
        Some(copy) => Err(Error::refused(format_args!("the rotation or the scale of copy {copy} is not finite"))),
        None => Ok(axes),
    }
}

kind! {
    /// Repeats each object in a row, a ring or a helix. In its fields, Index is the number of the copy.
    struct Array {
        /// How many there are, the first included.
        count: u32 = 2,
        /// From each copy to the next.
        #[port(measured_in("m"))]
        step: DVec3 = DVec3::X,
        /// From each copy to the next, about the object's origin.
        #[port(measured_in("°"))]
        turn: DVec3 = DVec3::ZERO,
        /// Of the first copy, in front of the turn. It is the radius of a ring.
        #[port(measured_in("m"))]
        start: DVec3 = DVec3::ZERO,
        /// Of each copy, about its own origin.
        #[port(measured_in("°"))]
        copy_rotation: Each<DVec3> = Each::all(DVec3::ZERO),
        /// Of each copy.
        copy_scale: Each<DVec3> = Each::all(DVec3::ONE),
    }
}

impl Modify for Array {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        run.reserve(self.count.into())?;
        let frame = |copy: u32| {
            Pose { position: self.step * f64::from(copy), rotation: self.turn * f64::from(copy), ..Pose::IDENTITY }
                .matrix()
        };
        let origins = Mesh::new(
            (0..self.count).map(|copy| frame(copy).transform_point3(self.start).as_vec3()).collect(),
            IndexLists::default(),
        )?;
        let mut axes =
            axes(&run.elements(&origins, Domain::Point), Align::Nothing, &self.copy_rotation, &self.copy_scale)?;
        if self.turn != DVec3::ZERO {
            axes.resize(self.count as usize, Mat3::IDENTITY);
            axes.iter_mut().zip(0..).for_each(|(own, copy)| *own = frame(copy).matrix3.as_mat3() * *own);
        }
        Ok(geometry.clone().repeated(Placements::on(&origins, axes)))
    }
}

choice! {
    enum Amount { Count, Density }
}

kind! {
    /// Strews copies of a module over a surface, evenly by area. Without a module it adds points.
    struct Scatter {
        /// A Module, whose parameters become inputs here, or any object.
        module: Option<Object> = None,
        /// How many, before `mask` and `min_distance` thin them out.
        count: u32 = 100,
        /// Another gives other places.
        seed: i32 = 0,
        /// The chance that a copy stays.
        mask: Each<f64> = Each::all(1.0),
        /// Whether `count` or `density` says how many there are.
        by: Amount = Amount::Count,
        /// Copies on a square metre. Its greatest value is looked for on the surface's points and faces.
        #[port(at_least(0))]
        density: Each<f64> = Each::all(10.0),
        /// No two copies are closer than this.
        #[port(at_least(0), measured_in("m"))]
        min_distance: f64 = 0.0,
        /// Normal stands each copy's Y on the surface.
        align: Align = Align::Nothing,
        /// Of each copy.
        #[port(measured_in("°"))]
        copy_rotation: Each<DVec3> = Each::all(DVec3::ZERO),
        /// Of each copy.
        copy_scale: Each<DVec3> = Each::all(DVec3::ONE),
        /// Whether the surface is still drawn.
        keep_surface: bool = true,
    }
}

impl Scatter {
    /// `peak` is the density that the points have.
    fn thin_out(&self, points: &Mesh, peak: f32, run: &Run) -> Result<Mesh> {
        let (elements, seed) = (run.elements(points, Domain::Point), self.seed as u32);
        let mut odds = self.mask.on(&elements);
        if self.by == Amount::Density {
            odds.iter_mut().zip(self.density.on(&elements)).for_each(|(odds, density)| *odds *= density / peak);
        }
        let mut stays = Vec::from_iter(odds.iter().zip(0..).map(|(&odds, point)| chance(seed, point, 3) < odds));
        if self.min_distance > 0.0 {
            // In the order of the surface, the first would crowd the others out in rows.
            let (mut order, mut spaced) = (
                Vec::from_iter((0..stays.len() as u32).filter(|&point| stays[point as usize])),
                Spaced::new(self.min_distance as f32),
            );
            order.sort_by_cached_key(|&point| chance(seed, point, 4).to_bits());
            order.into_iter().for_each(|point| {
                stays[point as usize] = spaced.join(points.positions()[point as usize], point) == point
            });
        }
        keep_points(points, &stays, |_| true)
    }
}

impl Modify for Scatter {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let (mesh, seed) = (run.realize(geometry)?, self.seed as u32);
        let (surface, rest) =
            (Surface::of(&mesh), if self.keep_surface { geometry.clone() } else { Geometry::default() });
        let densities = [Domain::Point, Domain::Face].into_iter().filter(|_| self.by == Amount::Density);
        let peak = densities.flat_map(|domain| self.density.on(&run.elements(&mesh, domain))).fold(0.0, f32::max);
        let count = if self.by == Amount::Count {
            self.count.into()
        } else {
            (f64::from(peak) * surface.area()).round() as u64
        };
        run.reserve(count)?;
        let is_thinned = self.mask.single() != Some(1.0) || self.min_distance > 0.0 || self.by == Amount::Density;
        let has_fields =
            self.copy_rotation.single().and(self.copy_scale.single()).is_none() || run.has_field_parameters();
        let mut points = match is_thinned || has_fields || self.align != Align::Nothing || self.module.is_none() {
            true => surface.points(count as usize, seed)?,
            false => Mesh::new(surface.positions(count as usize, seed), IndexLists::default())?,
        };
        if is_thinned {
            points = self.thin_out(&points, peak, run)?;
        }
        if self.module.is_none() {
            return Ok(Geometry::instances([rest, points.into()].map(|part| (part, Default::default()))));
        }
        let elements = run.elements(&points, Domain::Point);
        let axes = axes(&elements, self.align, &self.copy_rotation, &self.copy_scale)?;
        run.order(Placements::on(&points, axes), &[], &elements).map(|()| rest)
    }
}

kind! {
    /// Puts a copy of a module on each point. Resample a curve first to space copies along it.
    struct InstanceOnPoints {
        /// Modules or objects. The parameters of the first become inputs here, and go to all by their labels.
        module: Vec<Object> = Vec::new(),
        /// Which of them each point gets, from 0. It is rounded down, and wraps around.
        choice: Each<f64> = Each::all(0.0),
        /// The points on which this is a half or more.
        mask: Each<f64> = Each::all(1.0),
        /// Normal turns each copy's Y to the normal, Tangent its X along the curve, and LevelTangent keeps it upright.
        align: Align = Align::Nothing,
        /// Of each copy.
        #[port(measured_in("°"))]
        copy_rotation: Each<DVec3> = Each::all(DVec3::ZERO),
        /// Of each copy.
        copy_scale: Each<DVec3> = Each::all(DVec3::ONE),
        /// Whether what has the points is still drawn.
        keep_source: bool = false,
    }
}

impl Modify for InstanceOnPoints {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        if self.module.is_empty() {
            run.warn("wire a Module or an object to `module`");
            return Ok(geometry.clone());
        }
        let mesh = run.realize(geometry)?;
        let (points, modules) = (run.elements(&mesh, Domain::Point), self.module.len());
        // A design that no wire stands for is not drawn.
        let design = |(choice, is_chosen): (f32, bool)| {
            if is_chosen { (choice.floor() as i64).rem_euclid(modules as i64) as usize } else { modules }
        };
        let designs = Vec::from_iter(self.choice.on(&points).into_iter().zip(self.mask.selected(&points)).map(design));
        let axes = axes(&points, self.align, &self.copy_rotation, &self.copy_scale)?;
        run.order(Placements::on(&mesh, axes), &designs, &points)?;
        Ok(if self.keep_source { geometry.clone() } else { Geometry::default() })
    }
}

kind! {
    /// Passes each object through a module, again and again. A Parameter labelled `iteration` counts from 0.
    struct Repeat {
        /// Its first Geometry parameter takes the object, and its first Geometry output gives it back.
        module: Option<Object> = None,
        /// How many times.
        #[port(within(0, 1000))]
        count: u32 = 1,
    }
}
