//! A copy on each point of a mesh.

use super::placing::{Align, axes, placements};
use glam::DVec3;
use nestwire_graph::field::FieldInput;
use nestwire_graph::{Domain, Geometry, Modify, Object, Result, Run, builtin, kind};

kind! {
    /// Puts a copy of a module on each point. Resample a curve first to space copies along it. Weld an imported mesh
    /// first, or each side of a seam gets one.
    pub struct InstanceOnPoints {
        /// Modules or objects. The parameters of the first become inputs here, and go to all by their labels.
        module: Vec<Object> = Vec::new(),
        /// Which of them each point gets, from 0. It is rounded down, and wraps around.
        choice: FieldInput<f64> = FieldInput::all(0.0),
        /// The points on which this is a half or more.
        mask: FieldInput<f64> = FieldInput::all(1.0),
        /// Normal turns each copy's Y to the normal, Tangent its X along the curve, and LevelTangent keeps it upright.
        align: Align = Align::Nothing,
        /// Of each copy.
        #[port(measured_in("°"))]
        copy_rotation: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
        /// Of each copy.
        copy_scale: FieldInput<DVec3> = FieldInput::all(DVec3::ONE),
        /// Whether what has the points is still drawn.
        keep_source: bool = false,
        /// The names of attributes that each copy takes from its place. A `color` tints it.
        #[port(shadowable())]
        carry: Vec<String> = Vec::new(),
    }
}

impl Modify for InstanceOnPoints {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        if self.module.is_empty() {
            run.warn("wire a Module or an object to `module`");
            return Ok(geometry.clone());
        }
        // Each side of a seam gets a copy, by its own normal and attributes.
        let mesh = run.realize(geometry)?.unlinked();
        let points = run.elements(&mesh, Domain::Point);
        let modules = self.module.len();
        // A design that no wire stands for is not drawn.
        let design = |(choice, is_chosen): (f32, bool)| {
            if is_chosen { (choice.floor() as i64).rem_euclid(modules as i64) as usize } else { modules }
        };
        let is_one_for_all = modules == 1 && self.mask.single().is_some_and(|share| share >= 0.5);
        let mut designs = Vec::new();
        if !is_one_for_all {
            designs.extend(self.choice.on(&points).into_iter().zip(self.mask.selected(&points)).map(design));
        }
        let axes = axes(&points, self.align, &self.copy_rotation, &self.copy_scale)?;
        let placements = placements(&points, axes, &self.carry, run)?;
        builtin::request_instances(run, placements, &designs, &points)?;
        Ok(if self.keep_source { geometry.clone() } else { Geometry::default() })
    }
}
