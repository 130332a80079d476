//! Facets: the flat regions of a mesh, however they are cut into faces.
//!
//! Each grows from its largest face. A sliver's normal is noise, so a face also joins if its points lie in the plane.

use crate::health::resolution;
use crate::radix::order_by;
use glam::DVec3;
use nestwire_graph::Mesh;
use nestwire_graph::geometry::area_vector;
use nestwire_graph::parallel::filled;

/// The cosine of the angle within which faces lie in one plane: a twentieth of a degree.
const COPLANAR: f64 = 1.0 - 3.8e-7;
/// How far off its plane rounding can have put a point, in resolutions. Text files often keep only six digits.
const SLACK: f32 = 8.0;

pub struct Facets {
    pub of_face: Vec<u32>,
    pub normals: Vec<DVec3>,
}

/// How far rounding can have put any point of a mesh from where it is meant to be.
pub fn slack_of(mesh: &Mesh) -> f64 {
    f64::from(SLACK * resolution(mesh.bounds()))
}

pub struct FaceSizes {
    /// For each face, twice its area along its normal.
    pub areas: Vec<DVec3>,
    pub largest_first: Vec<u32>,
}

impl FaceSizes {
    pub fn of(mesh: &Mesh) -> Self {
        let areas = filled(mesh.faces().len(), |face| area_vector(mesh.positions(), mesh.faces().get(face)));
        let largest_first = order_by(areas.len(), |face| !(areas[face].length() as f32).to_bits());
        Self { areas, largest_first }
    }
}

impl Facets {
    pub fn of(mesh: &Mesh, sizes: &FaceSizes) -> Self {
        Self::parted(mesh, sizes, &|_| false)
    }

    /// None reaches from one face to another that it is parted from.
    pub fn parted(mesh: &Mesh, sizes: &FaceSizes, are_parted: &dyn Fn([usize; 2]) -> bool) -> Self {
        let adjacency = mesh.adjacency();
        let slack = slack_of(mesh);
        let at = |corner: usize| mesh.positions()[adjacency.point(corner) as usize].as_dvec3();
        let FaceSizes { areas, largest_first: seeds } = sizes;
        let twins_of = |face: usize| mesh.faces().range(face).filter_map(|corner| adjacency.twin(corner));
        // Whether the face of a corner lies in a plane through that corner.
        let lies_in = |twin: usize, normal: DVec3| {
            let face = adjacency.face_of(twin);
            let offsets = || mesh.faces().range(face).map(|corner| at(corner) - at(twin));
            let facing = areas[face].dot(normal);
            let is_thin = || areas[face].length() <= slack * offsets().map(DVec3::length).fold(0.0, f64::max);
            let is_in_plane = || offsets().all(|offset| offset.dot(normal).abs() <= slack);
            facing > COPLANAR * areas[face].length() || is_in_plane() && (facing > 0.0 || is_thin())
        };
        // On a curved surface few can, and in the order of the faces that is found far sooner than in that of size.
        let can_grow = filled(seeds.len(), |face| {
            let normal = areas[face].normalize_or_zero();
            twins_of(face).any(|twin| lies_in(twin, normal))
        });
        let mut of_face = vec![u32::MAX; seeds.len()];
        let mut normals = Vec::new();
        let mut waiting = Vec::new();
        for seed in seeds.iter().map(|&seed| seed as usize) {
            if of_face[seed] != u32::MAX {
                continue;
            }
            of_face[seed] = normals.len() as u32;
            let mut whole = areas[seed];
            let mut normal = whole.normalize_or_zero();
            waiting.extend(can_grow[seed].then_some(seed));
            while let Some(face) = waiting.pop() {
                for twin in twins_of(face) {
                    let other = adjacency.face_of(twin);
                    if of_face[other] == u32::MAX && !are_parted([face, other]) && lies_in(twin, normal) {
                        of_face[other] = of_face[seed];
                        whole += areas[other];
                        normal = whole.normalize_or(normal);
                        waiting.push(other);
                    }
                }
            }
            normals.push(normal);
        }
        Self { of_face, normals }
    }

    pub fn normal(&self, face: usize) -> DVec3 {
        self.normals[self.of_face[face] as usize]
    }
}
