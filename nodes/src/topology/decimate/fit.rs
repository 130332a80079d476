//! Moving the points that are left to where their quadrics want them.
//!
//! A collapse leaves its point on the old surface, so a coarse mesh would lie wholly within a round one. The fit gives
//! the volume back, with all offsets of a closed part stretched by one factor. A point in a plane or on a straight
//! crease stays in it, and one on a boundary stays where it is.

use super::collapser::Collapser;
use super::recut::may_move;
use super::surface::used_points;
use super::survey::Role;
use crate::health::resolution;
use glam::{DVec3, Vec3};

pub struct Fitter {
    is_held: Vec<bool>,
    /// For each part. They are found once, so that a repair in one place moves no point in another.
    stretches: Option<Vec<f64>>,
}

impl Fitter {
    pub fn new(points: usize) -> Self {
        Self { is_held: vec![false; points], stretches: None }
    }

    /// That point is not moved from now on.
    pub fn hold(&mut self, point: u32) {
        self.is_held[point as usize] = true;
    }

    /// The positions of all points, given the triangles that are left. A point whose move would turn a triangle over
    /// or flatten a part is held.
    pub fn fit(&mut self, collapser: &Collapser, triangles: &[[u32; 3]]) -> Vec<Vec3> {
        let old = collapser.surface.positions;
        let stretches = self.stretches.get_or_insert_with(|| {
            let positions = best_positions(collapser, triangles, |_| 1.0);
            let volumes = collapser.parts.measure(&positions, triangles).into_iter().enumerate();
            volumes.map(|(part, own)| collapser.parts.stretch_to_restore(part, own)).collect()
        });
        let stretch = |own: u32| if self.is_held[own as usize] { 0.0 } else { stretches[collapser.parts.part_of(own)] };
        let mut positions = best_positions(collapser, triangles, stretch);
        loop {
            let volumes = collapser.parts.measure(&positions, triangles);
            let mut is_settled = true;
            for triangle in triangles {
                let part = collapser.parts.part_of(triangle[0]);
                let [before, after] = [old, &positions].map(|own| triangle.map(|point| own[point as usize]));
                if before == after || may_move(before, after) && collapser.parts.is_enough(part, volumes[part]) {
                    continue;
                }
                for &point in triangle {
                    self.hold(point);
                    positions[point as usize] = old[point as usize];
                }
                is_settled = false;
            }
            if is_settled {
                return positions;
            }
        }
    }
}

fn best_positions(collapser: &Collapser, triangles: &[[u32; 3]], stretch: impl Fn(u32) -> f64) -> Vec<Vec3> {
    let mut positions = collapser.surface.positions.to_vec();
    for point in used_points(positions.len(), triangles) {
        let offset = best_offset(collapser, point) * stretch(point);
        let moved = (collapser.surface.position(point) + offset).as_vec3();
        if offset != DVec3::ZERO && moved.is_finite() {
            positions[point as usize] = moved;
        }
    }
    positions
}

fn best_offset(collapser: &Collapser, point: u32) -> DVec3 {
    let own = &collapser.points[point as usize];
    let offset = own.quadric.best_offset();
    let is_worth_it = offset.length() > f64::from(resolution([collapser.surface.positions[point as usize]]));
    if own.role == Role::Inner && is_worth_it { offset } else { DVec3::ZERO }
}
