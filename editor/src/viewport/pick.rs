//! Which object is under the pointer. It needs no graphics card.
//!
//! A ray is tested against a sphere around each instance, and then against each triangle of those that it meets. Lines
//! and points are tested on the screen instead, so that they are as easy to hit at any distance.

use super::camera::ViewCamera;
use crate::Id;
use crate::drawing::{Batch, Drawing, GpuInstance};
use crate::widgets::nearest_along;
use egui::Pos2;
use glam::DVec3;

/// How near, on the screen, a line or a point must be.
const REACH: f32 = 6.0;

pub fn object_at(drawing: &Drawing, camera: &ViewCamera, pointer: Pos2) -> Option<Id> {
    nearest(drawing, camera, pointer, |_| true).map(|(_, id)| id.clone())
}

/// Where the pointer is on one object, whatever is in front of that.
pub fn point_on(drawing: &Drawing, object: &str, camera: &ViewCamera, pointer: Pos2) -> Option<DVec3> {
    let (origin, direction) = camera.ray(pointer);
    nearest(drawing, camera, pointer, |id| **id == *object).map(|(depth, _)| origin + direction * depth)
}

/// The depth of the nearest hit on an object that `is_wanted`, and that object.
fn nearest<'a>(
    drawing: &'a Drawing,
    camera: &ViewCamera,
    pointer: Pos2,
    is_wanted: impl Fn(&Id) -> bool,
) -> Option<(f64, &'a Id)> {
    let mut nearest = None;
    for batch in &drawing.batches {
        for (instance, &owner) in batch.instances.iter().zip(&batch.owners) {
            let id = &drawing.objects[owner as usize];
            if is_wanted(id)
                && let Some(depth) = depth_of(batch, instance, camera, pointer)
                && nearest.is_none_or(|(least, _)| depth < least)
            {
                nearest = Some((depth, id));
            }
        }
    }
    nearest
}

fn depth_of(batch: &Batch, instance: &GpuInstance, camera: &ViewCamera, pointer: Pos2) -> Option<f64> {
    let (origin, direction) = camera.ray(pointer);
    let [low, high] = instance.bounds(&batch.gpu_mesh);
    let centre = low.midpoint(high);
    let radius = low.distance(high) / 2.0;
    let margin = f64::from(REACH) * camera.point_size(centre - camera.axes.z_axis * radius);
    if (centre - origin).reject_from(direction).length() > radius + margin {
        return None;
    }
    let matrix = instance.matrix();
    let at = |index: u32| matrix.transform_point3(batch.gpu_mesh.places[index as usize].position.as_dvec3());
    let triangles = batch.gpu_mesh.indices_of(batch.submesh()).as_chunks::<3>().0.iter();
    let is_in_view = |depth: &f64| camera.is_orthographic || *depth > camera.near;
    if batch.submesh().is_stroke {
        // The first triangle of each quad has both ends of its stroke.
        let strokes = triangles.step_by(2).map(|&[from, _, to]| [at(from), at(to)]);
        strokes.filter_map(|ends| meet_stroke(ends, camera, pointer)).filter(is_in_view).reduce(f64::min)
    } else {
        triangles
            .filter_map(|corners| meet_triangle(corners.map(at), origin, direction))
            .filter(is_in_view)
            .reduce(f64::min)
    }
}

fn meet_triangle([a, b, c]: [DVec3; 3], origin: DVec3, direction: DVec3) -> Option<f64> {
    let sides = [(a, b), (b, c), (c, a)].map(|(from, to)| (from - origin).cross(to - from).dot(direction));
    let normal = (b - a).cross(c - a);
    let is_inside = sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0);
    let depth = (a - origin).dot(normal) / direction.dot(normal);
    if is_inside && depth.is_finite() { Some(depth) } else { None }
}

fn meet_stroke(ends: [DVec3; 2], camera: &ViewCamera, pointer: Pos2) -> Option<f64> {
    let [from, to] = camera.project_line(ends)?;
    let share = nearest_along([from, to], pointer);
    if from.lerp(to, share).distance(pointer) > REACH {
        return None;
    }
    // A stroke wins over the face that it lies on.
    let met = ends[0].lerp(ends[1], share.into());
    Some(camera.depth(met) - f64::from(REACH) * camera.point_size(met))
}
