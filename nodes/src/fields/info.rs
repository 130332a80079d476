//! Measures of single points, edges, faces, curves and copies.

use crate::curves::polyline::{distinct, is_closed};
use crate::spatial::lbvh::box_around;
use crate::values::matrices::decomposed;
use glam::{DAffine3, DVec3, Vec3};
use nestwire_graph::field::{Elements, Kernel, MakeField};
use nestwire_graph::geometry::{GeometryInternals, SingleCopy, area_vector, face_normals, triangulate};
use nestwire_graph::{Attribute, Domain, Geometry, Material, Mesh, Moment, Result, kind};
use rustc_hash::FxHashMap;
use std::sync::{Arc, OnceLock};

kind! {
    /// What lies around each point.
    pub struct PointInfo {} -> {
        /// How many edges end at it.
        neighbours: i64,
        /// How many faces have it.
        faces: i64,
        /// Whether it is on the rim of a surface.
        boundary: bool,
    }
}

impl MakeField for PointInfo {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::whole(Some(Domain::Point), |whole| {
            let adjacency = whole.mesh().adjacency();
            let points = || 0..whole.elements().count() as u32;
            Ok(vec![
                Attribute::ints(Domain::Point, points().map(|point| adjacency.edges_at(point).len() as i64).collect()),
                Attribute::ints(
                    Domain::Point,
                    points().map(|point| adjacency.corners_at(point).len() as i64).collect(),
                ),
                Attribute::bools(Domain::Point, points().map(|point| is_on_boundary(whole.mesh(), point)).collect()),
            ])
        }))
    }
}

pub fn is_on_boundary(mesh: &Mesh, point: u32) -> bool {
    let adjacency = mesh.adjacency();
    adjacency.edges_at(point).iter().any(|&edge| adjacency.face_count(edge as usize) == 1)
}

kind! {
    /// The measures of each edge.
    pub struct EdgeInfo {} -> {
        /// The degrees between the normals of its two faces, negative in a hollow. Without just two, it is 0.
        angle: f64,
        /// From one end to the other.
        length: f64,
        /// The unit vector from its first point to its second.
        direction: DVec3,
        /// How many faces have it.
        faces: i64,
        /// Whether that is just one.
        boundary: bool,
    }
}

impl MakeField for EdgeInfo {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::whole(Some(Domain::Edge), |whole| {
            let mesh = whole.mesh();
            let spans = || mesh.adjacency().edges().iter().map(|&ends| span(mesh, ends));
            let faces = || (0..whole.elements().count()).map(|edge| mesh.adjacency().face_count(edge));
            Ok(vec![
                numbers(Domain::Edge, dihedral_angles(mesh).into_iter().map(f32::to_degrees)),
                numbers(Domain::Edge, spans().map(Vec3::length)),
                Attribute::floats(Domain::Edge, spans().map(Vec3::normalize_or_zero)),
                Attribute::ints(Domain::Edge, faces().map(|count| count as i64).collect()),
                Attribute::bools(Domain::Edge, faces().map(|count| count == 1).collect()),
            ])
        }))
    }
}

pub fn numbers(domain: Domain, values: impl IntoIterator<Item = f32>) -> Attribute {
    Attribute::new(domain, 1, values.into_iter().collect())
}

pub fn span(mesh: &Mesh, [from, to]: [u32; 2]) -> Vec3 {
    mesh.positions()[to as usize] - mesh.positions()[from as usize]
}

/// For each edge, in radians. It is positive on a ridge, as seen from the front of the edge's first face.
pub fn dihedral_angles(mesh: &Mesh) -> Vec<f32> {
    let adjacency = mesh.adjacency();
    let normals = face_normals(mesh);
    let angle = |edge: usize| {
        let (&[first, second], 2) = (adjacency.corners_along(edge), adjacency.face_count(edge)) else { return 0.0 };
        let [first, second] = [first as usize, second as usize];
        let is_wound_alike = adjacency.twin(first).is_some();
        let own = normals[adjacency.face_of(first)];
        let other = normals[adjacency.face_of(second)] * if is_wound_alike { 1.0 } else { -1.0 };
        let along = span(mesh, [first, adjacency.next(first)].map(|corner| adjacency.point(corner)));
        let axis = own.cross(other);
        // Adding zero keeps a face without an area from giving half a turn.
        axis.length().atan2(own.dot(other) + 0.0).copysign(axis.dot(along)) + 0.0
    };
    (0..adjacency.edges().len()).map(angle).collect()
}

kind! {
    /// The measures of each face.
    pub struct FaceInfo {} -> {
        /// Of the triangles that it is drawn with.
        area: f64,
        /// How many it has.
        sides: i64,
        /// Their length together.
        perimeter: f64,
        /// How far its points are from lying in one plane: the thickness of the slab that holds them.
        warp: f64,
        /// How many of its sides have another face.
        neighbours: i64,
        /// Which of the mesh's materials it has, from 0.
        slot: i64,
    }
}

impl MakeField for FaceInfo {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::whole(Some(Domain::Face), |whole| {
            let mesh = whole.mesh();
            let faces = mesh.faces();
            let is_shared = |corner: &usize| mesh.adjacency().face_count(mesh.adjacency().edge_of(*corner)) > 1;
            let neighbours = faces.ranges().map(|corners| corners.filter(is_shared).count() as i64);
            Ok(vec![
                numbers(Domain::Face, face_areas(mesh)),
                Attribute::ints(Domain::Face, faces.iter().map(|points| points.len() as i64).collect()),
                numbers(Domain::Face, faces.iter().map(|points| perimeter(mesh, points))),
                numbers(Domain::Face, faces.iter().map(|points| warp(mesh, points))),
                Attribute::ints(Domain::Face, neighbours.collect()),
                Attribute::ints(Domain::Face, (0..faces.len()).map(|face| mesh.material_slot(face) as i64).collect()),
            ])
        }))
    }
}

pub fn face_areas(mesh: &Mesh) -> Vec<f32> {
    let mut areas = vec![0.0; mesh.faces().len()];
    for triangle in triangulate(mesh) {
        let points = triangle.corners.map(|corner| mesh.faces().corners()[corner as usize]);
        areas[triangle.face as usize] += area_vector(mesh.positions(), &points).length() / 2.0;
    }
    areas.into_iter().map(|area| area as f32).collect()
}

fn length(mesh: &Mesh, points: &[u32]) -> f32 {
    points.array_windows().map(|&ends| f64::from(span(mesh, ends).length())).sum::<f64>() as f32
}

fn perimeter(mesh: &Mesh, points: &[u32]) -> f32 {
    length(mesh, points) + span(mesh, [points[points.len() - 1], points[0]]).length()
}

fn warp(mesh: &Mesh, points: &[u32]) -> f32 {
    let normal = area_vector(mesh.positions(), points).normalize_or_zero().as_vec3();
    let heights = points.iter().map(|&point| span(mesh, [points[0], point]).dot(normal));
    heights.clone().fold(0.0, f32::max) - heights.fold(0.0, f32::min)
}

kind! {
    /// The faces that a SetMaterial, a model or a Join has given a material.
    pub struct HasMaterial {
        /// Without one, the faces that have their object's.
        paint: Option<Arc<Material>> = None,
    } -> {
        /// Whether a face has it.
        mask: bool,
    }
}

impl MakeField for HasMaterial {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::whole(Some(Domain::Face), move |whole| {
            let mesh = whole.mesh();
            let in_slots = Vec::from_iter(mesh.materials().iter().map(|own| *own == self.paint));
            let has_it = |face| in_slots.get(mesh.material_slot(face)).copied().unwrap_or(self.paint.is_none());
            Ok(vec![Attribute::bools(Domain::Face, (0..mesh.faces().len()).map(has_it).collect())])
        }))
    }
}

kind! {
    /// The curve that each point is on. Of several, that is the first.
    pub struct CurveInfo {} -> {
        /// Its number, or -1 for a point that is on none.
        curve: i64,
        /// Which of its points this one is, from 0.
        place: i64,
        /// How many points it has.
        points: i64,
        /// Of the whole curve.
        length: f64,
        /// Whether it returns to its start.
        closed: bool,
        /// The index of the point before this one. At an open start, that is this one.
        previous: i64,
        /// Likewise, of the point after it.
        next: i64,
    }
}

impl MakeField for CurveInfo {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::whole(Some(Domain::Point), |whole| {
            let mesh = whole.mesh();
            let count = mesh.positions().len();
            let mut curves = vec![-1; count];
            let mut places = vec![0; count];
            let mut sizes = vec![0; count];
            let mut lengths = vec![0.0; count];
            let mut closed = vec![false; count];
            let mut previous = Vec::from_iter(0..count as i64);
            let mut next = previous.clone();
            for curve in (0..mesh.lines().len()).rev() {
                let line = mesh.lines().get(curve);
                let points = distinct(line);
                let whole_length = length(mesh, line);
                let before_first = if is_closed(line) { points.len() - 1 } else { 0 };
                for (place, &point) in points.iter().enumerate() {
                    let point = point as usize;
                    curves[point] = curve as i64;
                    places[point] = place as i64;
                    sizes[point] = points.len() as i64;
                    lengths[point] = whole_length;
                    closed[point] = is_closed(line);
                    previous[point] = line[place.checked_sub(1).unwrap_or(before_first)].into();
                    next[point] = line[(place + 1).min(line.len() - 1)].into();
                }
            }
            let [curves, places, sizes, previous, next] =
                [curves, places, sizes, previous, next].map(|ints| Attribute::ints(Domain::Point, ints));
            let closed = Attribute::bools(Domain::Point, closed);
            Ok(vec![curves, places, sizes, numbers(Domain::Point, lengths), closed, previous, next])
        }))
    }
}

kind! {
    /// How each copy stands, for a modifier that works on Copies. Its origin is the Position.
    pub struct CopyInfo {} -> {
        /// Degrees about X, then Y, then Z.
        rotation: DVec3,
        /// Along its own axes.
        scale: DVec3,
        /// From its own space to its object's.
        matrix: DAffine3,
        /// Of the box around what it draws, in its own space.
        size: DVec3,
        /// Copies that draw the same have the same number here, from 0.
        design: i64,
    }
}

impl MakeField for CopyInfo {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        let designs = |elements: &Elements| {
            if elements.copies().len() != elements.count() {
                elements.warn("its CopyInfo is read on other elements than Copies, which are not turned or scaled");
            }
            let mut known = FxHashMap::default();
            let design_of = |copy: &SingleCopy| {
                let number = known.len() as i64;
                known.entry(copy.geometry.serial()).or_insert_with(|| (Arc::new(OnceLock::new()), number)).clone()
            };
            Vec::from_iter(elements.copies().iter().map(design_of))
        };
        Ok(Kernel::prepared(designs, |designs, chunk, outputs| {
            let wants_size = chunk.is_wanted(3);
            outputs.fill(|at| {
                let number = chunk.range().start + at;
                let (Some(copy), Some((size, design))) = (chunk.elements().copies().get(number), designs.get(number))
                else {
                    return (Vec3::ZERO, Vec3::ONE, glam::Affine3A::IDENTITY, Vec3::ZERO, 0);
                };
                let (pose, _) = decomposed(&copy.matrix);
                let size = if wants_size { *size.get_or_init(|| size_of_box(&copy.geometry)) } else { Vec3::ZERO };
                (pose.rotation.as_vec3(), pose.scale.as_vec3(), copy.matrix.as_affine3a(), size, *design)
            });
        }))
    }
}

fn size_of_box(geometry: &Geometry) -> Vec3 {
    let positions = geometry.copies().flat_map(|copy| copy.positions()).map(|position| position.as_vec3());
    box_around(positions).diagonal().into()
}
