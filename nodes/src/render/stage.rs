//! All that rays can meet: a tree of copies, each of which refers to a shared shape with a tree of its own.

use super::shape::{Primitive, Shape};
use super::surface::{Paints, Spot, Surface};
use super::view::View;
use crate::mesh::box_tree::build_tree;
use glam::{Affine3A, DAffine3, Mat3A, Vec3A};
use nestwire_graph::geometry::{MeshIdentity, join};
use nestwire_graph::placement::{invert, largest_stretch, normal_matrix};
use nestwire_graph::{Picture, Result};
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::ray::{Ray, RayHit};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::ops::Range;

pub struct Stage {
    shapes: Vec<Shape>,
    copies: Vec<Placed>,
    bvh: Bvh2,
    paints: Paints,
    /// The paint in each material slot, copy after copy.
    slots: Vec<usize>,
}

struct Placed {
    shape: usize,
    to_stage: Affine3A,
    to_shape: Affine3A,
    for_normals: Mat3A,
    /// The last is for every slot beyond.
    slots: Range<usize>,
    is_opaque: bool,
}

#[derive(Clone, Copy)]
pub struct Hit {
    pub distance: f32,
    copy: usize,
    primitive: usize,
    weights: [f32; 2],
}

/// A surface where a ray met it. Both normals face the ray.
pub struct Contact {
    /// Where further rays start: just off the surface.
    pub point: Vec3A,
    pub normal: Vec3A,
    pub flat_normal: Vec3A,
    pub surface: Surface,
}

impl Stage {
    pub fn new(picture: &Picture, view: &View) -> Result<Self> {
        let (mut meshes, mut known, mut copies) = (Vec::new(), FxHashMap::default(), Vec::new());
        let (mut paints, mut slots) = (Paints::default(), Vec::new());
        for (_, mut copy) in picture.copies()? {
            copy.matrix = view.from_world * copy.matrix;
            let mut add = |mesh, stretch: f64| {
                meshes.push((mesh, 0.9 * view.pixel / stretch as f32));
                meshes.len() - 1
            };
            let (shape, matrix, inverse) = match invert(&copy.matrix) {
                Some(inverse) => {
                    let shape = known
                        .entry(MeshIdentity::of(copy.mesh))
                        .or_insert_with(|| add(copy.mesh.clone(), largest_stretch(&copy.matrix)));
                    (*shape, copy.matrix, inverse)
                }
                // No ray can be taken into a collapsed space, so such a copy is flattened beforehand.
                None => {
                    let mut flattened = join(&[copy])?;
                    flattened.set_material_slots(
                        (0..copy.mesh.faces().len()).map(|face| copy.mesh.material_slot(face) as u32).collect(),
                    )?;
                    (add(flattened, 1.0), DAffine3::IDENTITY, DAffine3::IDENTITY)
                }
            };
            let first = slots.len();
            slots.extend((0..=copy.mesh.materials().len()).map(|slot| paints.index_of(copy.material(slot))));
            copies.push(Placed {
                shape,
                to_stage: matrix.as_affine3a(),
                to_shape: inverse.as_affine3a(),
                for_normals: (normal_matrix(&matrix) / largest_stretch(&matrix).powi(2)).as_mat3().into(),
                slots: first..slots.len(),
                is_opaque: slots[first..].iter().all(|&paint| paints[paint].is_opaque()),
            });
        }
        let shapes: Vec<Shape> =
            meshes.into_par_iter().map(|(mesh, stroke_radius)| Shape::new(mesh, stroke_radius)).collect();
        copies.retain(|copy| {
            !shapes[copy.shape].primitives.is_empty() && copy.to_stage.is_finite() && copy.to_shape.is_finite()
        });
        let (bvh, copies) = build_tree(copies, 1, |copy| {
            let (bounds, matrix) = (shapes[copy.shape].bounds, copy.to_stage);
            let (centre, reach) =
                (matrix.transform_point3a(bounds.center()), matrix.matrix3.abs() * bounds.diagonal() * 0.5001);
            Aabb::new(centre - reach, centre + reach)
        });
        Ok(Self { shapes, copies, bvh, paints, slots })
    }

    /// The nearest hit. A surface lets the ray through if its opacity is below `threshold`.
    pub fn nearest(&self, ray: Ray, threshold: f32) -> Option<Hit> {
        let mut nearest = None;
        self.bvh.ray_traverse(ray, &mut RayHit::none(), |ray, copy| {
            let (shape, ray) = self.enter(copy, ray);
            let mut in_shape = RayHit::none();
            shape.bvh.ray_traverse(ray, &mut in_shape, |ray, primitive| {
                self.meet(copy, primitive, ray, threshold).map_or(f32::INFINITY, |hit| nearest.insert(hit).distance)
            });
            in_shape.t
        });
        nearest
    }

    pub fn is_clear(&self, ray: Ray, threshold: f32) -> bool {
        self.bvh.ray_traverse_miss(ray, |ray, copy| {
            let (shape, ray) = self.enter(copy, ray);
            let distance = |ray: &Ray, primitive| {
                self.meet(copy, primitive, ray, threshold).map_or(f32::INFINITY, |hit| hit.distance)
            };
            if shape.bvh.ray_traverse_miss(ray, distance) { f32::INFINITY } else { 0.0 }
        })
    }

    /// The direction keeps the length that the matrix gives it, so distances along the ray hold in both spaces.
    #[inline]
    fn enter(&self, copy: usize, ray: &Ray) -> (&Shape, Ray) {
        let Placed { shape, to_shape, .. } = &self.copies[copy];
        let direction = to_shape.transform_vector3a(ray.direction);
        let inv_direction = direction.recip().clamp(Vec3A::splat(-1e30), Vec3A::splat(1e30));
        (&self.shapes[*shape], Ray { origin: to_shape.transform_point3a(ray.origin), direction, inv_direction, ..*ray })
    }

    #[inline]
    fn meet(&self, copy: usize, primitive: usize, ray: &Ray, threshold: f32) -> Option<Hit> {
        let (distance, weights) = self.shapes[self.copies[copy].shape].meet(primitive, ray)?;
        Some(Hit { distance, copy, primitive, weights })
            .filter(|hit| self.copies[copy].is_opaque || self.surface(hit).opacity > threshold)
    }

    fn surface(&self, hit: &Hit) -> Surface {
        let (copy, [u, v]) = (&self.copies[hit.copy], hit.weights);
        let shape = &self.shapes[copy.shape];
        let spot =
            Spot { mesh: &shape.mesh, primitive: &shape.primitives[hit.primitive], weights: [1.0 - u - v, u, v] };
        let slots = &self.slots[copy.slots.clone()];
        self.paints[slots[spot.slot().min(slots.len() - 1)]].at(&spot)
    }

    pub fn contact(&self, hit: &Hit, ray: &Ray) -> Contact {
        let (copy, [u, v], surface) = (&self.copies[hit.copy], hit.weights, self.surface(hit));
        let shape = &self.shapes[copy.shape];
        let Primitive::Triangle(corners, triangle) = shape.primitives[hit.primitive] else {
            let (normal, surface) = (-ray.direction, Surface { is_unlit: true, ..surface });
            return Contact { point: ray.origin + ray.direction * hit.distance, normal, flat_normal: normal, surface };
        };
        let corners = corners.map(|corner| copy.to_stage.transform_point3a(corner.into()));
        let blend = |[a, b, c]: [Vec3A; 3]| a * (1.0 - u - v) + b * u + c * v;
        let (point, sides) = (blend(corners), [corners[1] - corners[0], corners[2] - corners[0]]);
        let flat_normal = sides[0].cross(sides[1]).normalize_or(-ray.direction);
        let flat_normal = flat_normal * -flat_normal.dot(ray.direction).signum();
        let normals = triangle.corners.map(|corner| {
            let normal = (copy.for_normals * Vec3A::from(shape.normals[corner as usize])).normalize_or(flat_normal);
            normal * normal.dot(flat_normal).signum()
        });
        // Starting from the curved surface that the normals imply keeps facets from shadowing each other.
        let bulge = blend([0, 1, 2].map(|at| normals[at] * (corners[at] - point).dot(normals[at]).max(0.0)));
        let clearance = 4e-6 * (point.length() + corners[0].length() + hit.distance);
        Contact {
            point: point + bulge + flat_normal * clearance,
            normal: blend(normals).normalize_or(flat_normal),
            flat_normal,
            surface,
        }
    }
}
