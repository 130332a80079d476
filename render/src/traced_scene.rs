//! All that rays can meet, as a two-level BVH: a tree of copies, each of which refers to a mesh with a tree of its own.
//!
//! A ray is taken into the space of each copy that it comes near. Guarantee: memory grows with the distinct meshes and
//! with the number of copies, not with their product, whatever the copies carry.

use super::surface::{Carried, Paint, Paints, Spot, Surface};
use super::traced_mesh::{Primitive, TracedMesh};
use super::view::View;
use glam::{Affine3A, DAffine3, Mat3A, Vec3A, Vec4};
use nestwire_graph::geometry::{MeshCopy, MeshIdentity, join};
use nestwire_graph::parallel::map_ranges;
use nestwire_graph::placement::{invert, largest_stretch, normal_matrix};
use nestwire_graph::{EvaluatedScene, Limits, Mesh, Result};
use nestwire_nodes::assets::tangents::Frame;
use nestwire_nodes::spatial::bvh::build_bvh;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::ray::{Ray, RayHit};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// In pixels, of a line that has no width.
const THIN_RADIUS: f32 = 0.9;

pub struct TracedScene {
    meshes: Vec<TracedMesh>,
    copies: Vec<TracedCopy>,
    bvh: Bvh2,
    paints: Paints,
    /// The paint in each material slot, copy after copy.
    slots: Vec<usize>,
    pub has_glass: bool,
}

struct TracedCopy {
    mesh: usize,
    to_scene: Affine3A,
    to_mesh: Affine3A,
    for_normals: Mat3A,
    /// The last is for every slot beyond.
    slots: Range<usize>,
    is_opaque: bool,
    carried: Option<Box<Carried>>,
}

impl TracedCopy {
    fn bounds(&self, mesh: &TracedMesh) -> Aabb {
        let centre = self.to_scene.transform_point3a(mesh.bounds.center());
        let reach = self.to_scene.matrix3.abs() * mesh.bounds.diagonal() * 0.5001;
        Aabb::new(centre - reach, centre + reach)
    }
}

/// The distinct meshes of a scene, each with how much its first copy is stretched.
#[derive(Default)]
struct DistinctMeshes {
    meshes: Vec<(Mesh, f64)>,
    indices: FxHashMap<MeshIdentity, usize>,
}

impl DistinctMeshes {
    fn add(&mut self, mesh: Mesh, stretch: f64) -> usize {
        self.meshes.push((mesh, stretch));
        self.meshes.len() - 1
    }

    fn index_of(&mut self, copy: &MeshCopy) -> usize {
        let index = *self.indices.entry(MeshIdentity::of(copy.mesh)).or_insert(self.meshes.len());
        if index == self.meshes.len() {
            self.add(copy.mesh.clone(), largest_stretch(&copy.matrix));
        }
        index
    }

    fn place(&mut self, copy: &MeshCopy, slots: Range<usize>, is_opaque: bool) -> Result<TracedCopy> {
        let Some(inverse) = invert(&copy.matrix) else {
            // No ray can be taken into a collapsed space, so such a copy is flattened beforehand.
            return Ok(TracedCopy {
                mesh: self.add(flattened(copy)?, 1.0),
                to_scene: Affine3A::IDENTITY,
                to_mesh: Affine3A::IDENTITY,
                for_normals: Mat3A::IDENTITY,
                slots,
                is_opaque,
                carried: None,
            });
        };
        Ok(TracedCopy {
            mesh: self.index_of(copy),
            to_scene: copy.matrix.as_affine3a(),
            to_mesh: inverse.as_affine3a(),
            for_normals: for_normals(&copy.matrix),
            slots,
            is_opaque,
            carried: Carried::by(copy).map(Box::new),
        })
    }
}

fn for_normals(matrix: &DAffine3) -> Mat3A {
    (normal_matrix(matrix) / largest_stretch(matrix).powi(2)).as_mat3().into()
}

/// The copy as a mesh of its own, with what it carries and with its material slots as they were.
fn flattened(copy: &MeshCopy) -> Result<Mesh> {
    let mut mesh = join(std::slice::from_ref(copy))?;
    mesh.set_material_slots((0..mesh.faces().len()).map(|face| copy.mesh.material_slot(face) as u32).collect())?;
    Ok(mesh)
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
    /// The same on its other side.
    pub beyond: Vec3A,
    /// Whether the ray came from the side that the face is turned to.
    pub is_front: bool,
    pub normal: Vec3A,
    pub flat_normal: Vec3A,
    pub surface: Surface,
}

impl TracedScene {
    pub fn new(evaluated: &EvaluatedScene, view: &View, limits: &Limits) -> Result<Self> {
        let mut distinct = DistinctMeshes::default();
        let mut copies = Vec::new();
        let mut paints = Paints::within(*limits);
        let mut slots = Vec::new();
        for (_, mut copy) in evaluated.copies()? {
            copy.matrix = view.from_world * copy.matrix;
            let first = slots.len();
            slots.extend(copy.materials().map(|material| paints.index_of(material)));
            let is_opaque = slots[first..].iter().all(|&paint| paints[paint].is_opaque());
            copies.push(distinct.place(&copy, first..slots.len(), is_opaque)?);
        }
        let meshes = map_ranges(distinct.meshes.len(), 1, |only| {
            let (mesh, stretch) = &distinct.meshes[only.start];
            TracedMesh::new(mesh.clone(), THIN_RADIUS * view.pixel / *stretch as f32)
        });
        copies.retain(|copy| {
            !meshes[copy.mesh].primitives.is_empty() && copy.to_scene.is_finite() && copy.to_mesh.is_finite()
        });
        let (bvh, copies) = build_bvh(copies, 1, |copy| copy.bounds(&meshes[copy.mesh]));
        Ok(Self { has_glass: paints.has_glass(), meshes, copies, bvh, paints, slots })
    }

    /// The nearest hit. A surface lets the ray through if its opacity is below `threshold`.
    pub fn nearest(&self, ray: Ray, mut threshold: f32) -> Option<Hit> {
        let mut nearest = None;
        self.bvh.ray_traverse(ray, &mut RayHit::none(), |ray, copy| {
            let (traced, ray) = self.enter(copy, ray);
            let mut in_mesh = RayHit::none();
            traced.bvh.ray_traverse(ray, &mut in_mesh, |ray, primitive| {
                self.meet(copy, primitive, ray, &mut threshold)
                    .map_or(f32::INFINITY, |hit| nearest.insert(hit).distance)
            });
            in_mesh.t
        });
        nearest
    }

    pub fn is_clear(&self, ray: Ray, mut threshold: f32) -> bool {
        self.bvh.ray_traverse_miss(ray, |ray, copy| {
            let (traced, ray) = self.enter(copy, ray);
            let distance = |ray: &Ray, primitive| {
                self.meet(copy, primitive, ray, &mut threshold).map_or(f32::INFINITY, |hit| hit.distance)
            };
            if traced.bvh.ray_traverse_miss(ray, distance) { f32::INFINITY } else { 0.0 }
        })
    }

    /// The direction keeps the length that the matrix gives it, so distances along the ray hold in both spaces.
    #[inline]
    fn enter(&self, copy: usize, ray: &Ray) -> (&TracedMesh, Ray) {
        let TracedCopy { mesh, to_mesh, .. } = &self.copies[copy];
        let direction = to_mesh.transform_vector3a(ray.direction);
        let inv_direction = direction.recip().clamp(Vec3A::splat(-1e30), Vec3A::splat(1e30));
        (&self.meshes[*mesh], Ray { origin: to_mesh.transform_point3a(ray.origin), direction, inv_direction, ..*ray })
    }

    #[inline]
    fn meet(&self, copy: usize, primitive: usize, ray: &Ray, threshold: &mut f32) -> Option<Hit> {
        let (distance, weights) = self.meshes[self.copies[copy].mesh].meet(primitive, ray)?;
        let hit = Hit { distance, copy, primitive, weights };
        if self.copies[copy].is_opaque {
            return Some(hit);
        }
        // What is left of the threshold is stretched out again, so that the next layer decides by itself.
        let opacity = self.surface(&hit).opacity;
        let stops = opacity > *threshold;
        let left = if stops { *threshold / opacity } else { (*threshold - opacity) / (1.0 - opacity) };
        *threshold = left.min(1.0_f32.next_down());
        stops.then_some(hit)
    }

    fn painted_spot(&self, hit: &Hit) -> (&Paint, Spot<'_>) {
        let copy = &self.copies[hit.copy];
        let [u, v] = hit.weights;
        let traced = &self.meshes[copy.mesh];
        let spot = Spot {
            mesh: &traced.mesh,
            primitive: &traced.primitives[hit.primitive],
            weights: [1.0 - u - v, u, v],
            carried: copy.carried.as_deref(),
        };
        let slots = &self.slots[copy.slots.clone()];
        (&self.paints[slots[spot.slot().min(slots.len() - 1)]], spot)
    }

    fn surface(&self, hit: &Hit) -> Surface {
        let (paint, spot) = self.painted_spot(hit);
        paint.at(&spot)
    }

    /// The normal that a normal map gives, on the side of `flat_normal`.
    fn mapped_normal(&self, hit: &Hit, corners: [u32; 3], flat_normal: Vec3A) -> Option<Vec3A> {
        let (paint, spot) = self.painted_spot(hit);
        let (value, uv_set) = paint.mapped_normal(&spot)?;
        let copy = &self.copies[hit.copy];
        let traced = &self.meshes[copy.mesh];
        let tangents = traced.tangents(uv_set);
        let mut normal = Vec3A::ZERO;
        let mut tangent = Vec4::ZERO;
        for (corner, weight) in corners.into_iter().zip(spot.weights) {
            normal += Vec3A::from(traced.normals[corner as usize]) * weight;
            tangent += tangents[corner as usize] * weight;
        }
        let side = (copy.for_normals * normal).dot(flat_normal).signum();
        (copy.for_normals * Frame::new(normal, tangent).decode(value) * side).try_normalize()
    }

    pub fn contact(&self, hit: &Hit, ray: &Ray) -> Contact {
        let copy = &self.copies[hit.copy];
        let [u, v] = hit.weights;
        let surface = self.surface(hit);
        let traced = &self.meshes[copy.mesh];
        let Primitive::Triangle(corners, triangle) = traced.primitives[hit.primitive] else {
            let normal = -ray.direction;
            let surface = Surface { is_unlit: true, ..surface };
            let point = ray.origin + ray.direction * hit.distance;
            return Contact { point, beyond: point, is_front: true, normal, flat_normal: normal, surface };
        };
        let corners = corners.map(|corner| copy.to_scene.transform_point3a(corner.into()));
        let blend = |[a, b, c]: [Vec3A; 3]| a * (1.0 - u - v) + b * u + c * v;
        let point = blend(corners);
        let sides = [corners[1] - corners[0], corners[2] - corners[0]];
        let flat_normal = sides[0].cross(sides[1]).normalize_or(-ray.direction);
        let is_mirrored = copy.to_scene.matrix3.determinant() < 0.0;
        let is_front = (flat_normal.dot(ray.direction) < 0.0) != is_mirrored;
        let flat_normal = flat_normal * -flat_normal.dot(ray.direction).signum();
        let normals = triangle.corners.map(|corner| {
            let normal = (copy.for_normals * Vec3A::from(traced.normals[corner as usize])).normalize_or(flat_normal);
            normal * normal.dot(flat_normal).signum()
        });
        // Starting from the curved surface that the normals imply keeps facets from shadowing each other.
        let bulge = blend([0, 1, 2].map(|at| normals[at] * (corners[at] - point).dot(normals[at]).max(0.0)));
        let clearance = 4e-6 * (point.length() + corners[0].length() + hit.distance);
        let mapped = self.mapped_normal(hit, triangle.corners, flat_normal);
        Contact {
            point: point + bulge + flat_normal * clearance,
            beyond: point - flat_normal * clearance,
            is_front,
            normal: mapped.unwrap_or_else(|| blend(normals).normalize_or(flat_normal)),
            flat_normal,
            surface,
        }
    }
}
