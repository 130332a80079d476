//! Laying points onto another surface.

use super::partly;
use crate::health::resolution;
use crate::spatial::probe::{Probe, Spot};
use glam::Vec3;
use nestwire_graph::field::FieldInput;
use nestwire_graph::{Domain, Geometry, Mesh, Modify, Result, Run, choice, kind};

choice! {
    pub enum Way { Nearest, AlongNormal }
}

kind! {
    /// Moves each point onto other geometry.
    pub struct ShrinkWrap {
        /// What to wrap, where it stands.
        target: Geometry = Geometry::default(),
        /// To the nearest spot, or the shorter way along the point's normal. A point whose ray meets nothing stays.
        way: Way = Way::Nearest,
        /// How far in front of the target's faces it comes to lie.
        #[port(measured_in("m"))]
        gap: FieldInput<f64> = FieldInput::all(0.0),
        /// The share of the effect that each point gets.
        mask: FieldInput<f64> = FieldInput::all(1.0),
    }
}

impl Modify for ShrinkWrap {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        if self.target.is_empty() {
            run.warn("wire some geometry to `target`");
            return Ok(geometry.clone());
        }
        let target = run.realize(&self.target)?;
        let probe = Probe::new(&target);
        let mesh = run.realize(geometry)?;
        let points = run.elements(&mesh, Domain::Point);
        let gaps = self.gap.reader(&points);
        let mask = self.mask.reader(&points);
        let is_masked = self.mask.single() != Some(1.0);
        // Asked for within a batch, they would be worked out by one thread.
        let normals = if self.way == Way::AlongNormal { mesh.point_normals() } else { &[] };
        let wrapped = mesh.deformed_in_batches(&|batch, placed| {
            let walk = probe.walk();
            let goal = |point: usize, gap: f32| {
                let position = mesh.positions()[point];
                let spot = match self.way {
                    Way::Nearest => walk.nearest_spot(position),
                    Way::AlongNormal => nearer_hit(&probe, position, normals[point]),
                };
                spot.map_or(position, |spot| spot.position + outward(&spot, position, &target, self.way) * gap)
            };
            let inputs = gaps.read(batch.clone()).into_iter().zip(mask.read(batch.clone()));
            for ((placed, point), (gap, share)) in placed.iter_mut().zip(batch).zip(inputs) {
                let goal = || goal(point, gap);
                *placed = if is_masked { partly(mesh.positions()[point], share, goal) } else { goal() };
            }
        });
        Ok(wrapped?.into())
    }
}

fn nearer_hit(probe: &Probe, from: Vec3, direction: Vec3) -> Option<Spot> {
    let hits = [direction, -direction].into_iter().filter_map(|way| probe.hit(from, way, f32::MAX));
    hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, spot)| spot)
}

/// Beyond an edge, a corner or a curve, that is the way to the point, so the gap is kept there too.
fn outward(spot: &Spot, point: Vec3, target: &Mesh, way: Way) -> Vec3 {
    let normal = spot.site.normal(target.positions());
    let away = point - spot.position;
    let is_beyond_edge = way == Way::Nearest && spot.weights.contains(&0.0) && away.dot(normal) >= 0.0;
    let is_clear = away.length() > 64.0 * resolution([point]);
    if is_beyond_edge && is_clear { away.normalize() } else { normal }
}
