//! Which object is under the pointer. It needs no graphics card.

use super::camera::Lens;
use super::drawing::{Batch, Drawing, Instance};
use crate::Id;
use egui::Pos2;
use glam::{DVec3, Vec3};

/// How near, on the screen, a line or a point must be.
const REACH: f32 = 6.0;

pub fn object_at(drawing: &Drawing, lens: &Lens, pointer: Pos2) -> Option<Id> {
    nearest(drawing, lens, pointer, |_| true).map(|(_, id)| id.clone())
}

/// Where the pointer is on one object, whatever is in front of that.
pub fn point_on(drawing: &Drawing, object: &str, lens: &Lens, pointer: Pos2) -> Option<DVec3> {
    let (origin, direction) = lens.ray(pointer);
    nearest(drawing, lens, pointer, |id| **id == *object).map(|(depth, _)| origin + direction * depth)
}

fn nearest<'a>(
    drawing: &'a Drawing,
    lens: &Lens,
    pointer: Pos2,
    counts: impl Fn(&Id) -> bool,
) -> Option<(f64, &'a Id)> {
    let copies = drawing
        .batches
        .iter()
        .flat_map(|batch| batch.instances.iter().zip(&batch.owners).map(move |copy| (batch, copy)));
    let copies = copies
        .map(|(batch, (instance, &owner))| (batch, instance, &drawing.objects[owner as usize]))
        .filter(|(.., id)| counts(id));
    copies
        .filter_map(|(batch, instance, id)| Some((depth_of(batch, instance, lens, pointer)?, id)))
        .min_by(|a, b| a.0.total_cmp(&b.0))
}

fn depth_of(batch: &Batch, instance: &Instance, lens: &Lens, pointer: Pos2) -> Option<f64> {
    let ((origin, direction), [low, high]) = (lens.ray(pointer), instance.bounds(&batch.shape));
    let (centre, radius) = (low.midpoint(high), low.distance(high) / 2.0);
    if (centre - origin).reject_from(direction).length()
        > radius + f64::from(REACH) * lens.point_size(centre - lens.axes.z_axis * radius)
    {
        return None;
    }
    let matrix = instance.matrix();
    let at = |index: u32| matrix.transform_point3(Vec3::from(batch.shape.vertices[index as usize].position).as_dvec3());
    let triangles = batch.shape.indices_of(batch.part()).as_chunks::<3>().0.iter();
    let depths: &mut dyn Iterator<Item = f64> = match batch.part().is_stroke {
        // The first triangle of each quad has both ends of its stroke.
        true => &mut triangles.step_by(2).filter_map(|&[from, _, to]| meet_stroke([at(from), at(to)], lens, pointer)),
        false => &mut triangles.filter_map(|corners| meet_triangle(corners.map(at), origin, direction)),
    };
    depths.filter(|&depth| lens.is_orthographic || depth > lens.near).reduce(f64::min)
}

fn meet_triangle([a, b, c]: [DVec3; 3], origin: DVec3, direction: DVec3) -> Option<f64> {
    let sides = [(a, b), (b, c), (c, a)].map(|(from, to)| (from - origin).cross(to - from).dot(direction));
    let normal = (b - a).cross(c - a);
    let is_inside = sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0);
    Some((a - origin).dot(normal) / direction.dot(normal)).filter(|depth| is_inside && depth.is_finite())
}

fn meet_stroke(ends: [DVec3; 2], lens: &Lens, pointer: Pos2) -> Option<f64> {
    let [from, to] = lens.project_line(ends)?;
    let share = ((pointer - from).dot(to - from) / from.distance_sq(to).max(1e-6)).clamp(0.0, 1.0);
    let met = ends[0].lerp(ends[1], share.into());
    (from.lerp(to, share).distance(pointer) <= REACH).then(|| lens.depth(met) - f64::from(REACH) * lens.point_size(met))
}
