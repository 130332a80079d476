//! Moving the points that are left to where their quadrics want them.
//!
//! A collapse leaves its point on the old surface, so a coarse mesh would lie wholly within a round one. This gives the
//! volume back. A point in a plane or on a straight crease stays in it, and one on a boundary stays where it is.

use super::collapser::Collapser;
use super::survey::Role;
use super::trial::Facet;
use crate::health::resolution;
use glam::Vec3;

/// The positions of all points, given the triangles that are left. One that is held does not move, and one whose move
/// would turn a triangle over or flatten a part is held from now on.
pub fn fit(collapser: &Collapser, triangles: &[[u32; 3]], is_held: &mut [bool]) -> Vec<Vec3> {
    let old = collapser.surface.positions;
    let mut positions = old.to_vec();
    let mut is_placed = is_held.to_vec();
    for &point in triangles.as_flattened() {
        if !std::mem::replace(&mut is_placed[point as usize], true) {
            positions[point as usize] = best_position(collapser, point);
        }
    }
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
                is_held[point as usize] = true;
                positions[point as usize] = old[point as usize];
            }
            is_settled = false;
        }
        if is_settled {
            return positions;
        }
    }
}

fn best_position(collapser: &Collapser, point: u32) -> Vec3 {
    let own = &collapser.points[point as usize];
    let position = collapser.surface.positions[point as usize];
    let offset = own.quadric.best_offset();
    let moved = (position.as_dvec3() + offset).as_vec3();
    let is_worth_it = offset.length() > f64::from(resolution([position]));
    if own.role == Role::Inner && is_worth_it && moved.is_finite() { moved } else { position }
}

fn may_move(before: [Vec3; 3], after: [Vec3; 3]) -> bool {
    let [old, new] = [before, after].map(|corners| Facet::new(corners.map(|corner| corner.as_dvec3())));
    old.may_become(&new, old.normal, before[0].abs().max_element().into())
}
