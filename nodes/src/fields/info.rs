//! Measures of single points, edges and faces.

use glam::{DVec3, Vec3};
use nestwire_graph::field::{Kernel, MakeField};
use nestwire_graph::geometry::{Triangulator, area_vector, face_normals};
use nestwire_graph::parallel::{filled, in_batches};
use nestwire_graph::{Attribute, Domain, Material, Mesh, Moment, Result, kind, trig};
use std::sync::Arc;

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
            let count = whole.elements().count();
            Ok(whole.outputs(&[
                &|| ints(Domain::Point, count, |point| adjacency.edges_at(point as u32).len()),
                &|| ints(Domain::Point, count, |point| adjacency.corners_at(point as u32).len()),
                &|| Attribute::bools(Domain::Point, filled(count, |point| is_on_boundary(whole.mesh(), point as u32))),
            ]))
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
            let adjacency = mesh.adjacency();
            let edges = adjacency.edges();
            Ok(whole.outputs(&[
                &|| numbers(Domain::Edge, dihedral_angles(mesh).into_iter().map(f32::to_degrees)),
                &|| Attribute::from_fn(Domain::Edge, edges.len(), |edge| [span(mesh, edges[edge]).length()]),
                &|| Attribute::from_fn(Domain::Edge, edges.len(), |edge| span(mesh, edges[edge]).normalize_or_zero()),
                &|| ints(Domain::Edge, edges.len(), |edge| adjacency.face_count(edge)),
                &|| Attribute::bools(Domain::Edge, filled(edges.len(), |edge| adjacency.face_count(edge) == 1)),
            ]))
        }))
    }
}

pub fn numbers(domain: Domain, values: impl IntoIterator<Item = f32>) -> Attribute {
    Attribute::new(domain, 1, values.into_iter().collect())
}

fn ints(domain: Domain, count: usize, int_of: impl Fn(usize) -> usize + Sync) -> Attribute {
    Attribute::ints(domain, filled(count, |element| int_of(element) as i64))
}

#[inline]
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
        let degrees = trig::atan2(axis.length().into(), (own.dot(other) + 0.0).into());
        (degrees.to_radians() as f32).copysign(axis.dot(along)) + 0.0
    };
    filled(adjacency.edges().len(), angle)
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
            Ok(whole.outputs(&[
                &|| Attribute::new(Domain::Face, 1, face_areas(mesh)),
                &|| ints(Domain::Face, faces.len(), |face| faces.range(face).len()),
                &|| Attribute::from_fn(Domain::Face, faces.len(), |face| [perimeter(mesh, faces.get(face))]),
                &|| Attribute::from_fn(Domain::Face, faces.len(), |face| [warp(mesh, faces.get(face))]),
                &|| {
                    let adjacency = mesh.adjacency();
                    let is_shared = |corner: &usize| adjacency.face_count(adjacency.edge_of(*corner)) > 1;
                    ints(Domain::Face, faces.len(), |face| faces.range(face).filter(is_shared).count())
                },
                &|| ints(Domain::Face, faces.len(), |face| mesh.material_slot(face)),
            ]))
        }))
    }
}

pub fn face_areas(mesh: &Mesh) -> Vec<f32> {
    let mut areas = vec![0.0; mesh.faces().len()];
    in_batches(&mut areas, |faces, areas| {
        Triangulator::default().visit(mesh, faces.clone(), |face, triangles| {
            let area_of = |corners: &[u32; 3]| {
                area_vector(mesh.positions(), &corners.map(|corner| mesh.faces().corners()[corner as usize])).length()
            };
            areas[face - faces.start] = (triangles.iter().fold(0.0, |sum, own| sum + area_of(own)) / 2.0) as f32;
        });
    });
    areas
}

pub fn length(mesh: &Mesh, points: &[u32]) -> f32 {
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
