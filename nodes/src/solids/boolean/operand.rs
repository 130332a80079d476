//! A mesh as users have it, made into a solid that the kernel can cut.
//!
//! A face that is there twice counts once, faces that are wound against their neighbours are turned, small holes are
//! plugged, and parts that face inward are turned outward. Where the mesh overlaps itself, the solid is all that it
//! winds around.

use crate::health::{Health, Place, enclosed_volume};
use crate::spatial::first_in_each_place;
use crate::surface::{Wound, holes};
use glam::Vec3;
use manifold_rust::manifold::Manifold;
use manifold_rust::types::{Error as Status, MeshGL, WindingRule};
use nestwire_graph::geometry::{Rebuild, area_vector, corner_normals, triangulate};
use nestwire_graph::{Attribute, Domain, Mesh};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// Holes that together are no more than this share of the surface are pinholes. More is an open sheet.
const MOST_HOLE_AREA: f64 = 0.1;

pub struct Operand {
    /// The id of each of its faces is a number in `triangles`.
    pub solid: Manifold,
    /// The face and the points of each.
    pub triangles: Vec<(u32, [u32; 3])>,
    /// With a face in each pinhole, and with stored normals, so that each piece is shaded as it was within its whole.
    pub mesh: Mesh,
    /// What to say of those holes after its name.
    pub pinholes: Option<String>,
    /// Whether any of its faults may be left.
    pub has_faults: bool,
}

impl Operand {
    /// An error is what to say after its name.
    pub fn of(mesh: &Mesh) -> Result<Self, String> {
        if mesh.faces().is_empty() {
            return Err("is open: it has no faces".into());
        }
        let mut surface = Surface::of(mesh);
        let mut plugged = None;
        if !surface.wound.rim().is_empty() {
            let leaders = first_in_each_place(mesh.positions());
            surface.wound.join(&leaders);
            if let Some(single) = without_repeats(mesh, &leaders) {
                return Self::of(&single);
            }
            surface.wound.wind_alike();
            plugged = surface.plug(mesh)?;
        }
        let failed = |cause: String| format!("cannot be made a solid: {cause}");
        let as_mesh = Mesh::new(mesh.positions().to_vec(), surface.wound.0.iter().copied().collect());
        let health = Health::of(&as_mesh.map_err(|cause| failed(cause.to_string()))?);
        // A part that faces outward within another is one with that, or its cavity. Their winding tells which.
        let has_nested_parts = health.inside_out_parts.iter().any(|part| surface.faces_outward(mesh, part));
        if !has_nested_parts {
            health.inside_out_parts.iter().flatten().for_each(|&own| surface.wound.0[own as usize].swap(1, 2));
        }
        let input = surface.for_kernel(mesh);
        let has_no_area = health.degenerate_faces.len() == surface.wound.0.len();
        let overlaps = has_nested_parts
            || health.inside_out_parts.len() > 1
            || !health.intersecting_faces.is_empty()
            || !health.non_manifold_edges.is_empty();
        let solid = if has_no_area || surface.wound.0.len() < 4 {
            Manifold::empty()
        } else if overlaps {
            Manifold::from_mesh_gl_robust(&input).rebuild_solid(WindingRule::Nonzero)
        } else {
            Manifold::from_mesh_gl(&input)
        };
        if solid.status() != Status::NoError {
            let is_open = solid.status() == Status::NotClosed;
            return Err(failed(if is_open { "its gaps do not close".into() } else { format!("{:?}", solid.status()) }));
        }
        let (plugged, pinholes) = plugged.unzip();
        let mut mesh = plugged.unwrap_or_else(|| mesh.clone());
        if !mesh.is_faceted() && mesh.find_attribute(Attribute::NORMAL).is_none() {
            let normals = Attribute::floats(Domain::Corner, corner_normals(&mesh));
            mesh.set_attribute(Attribute::NORMAL, normals).map_err(|cause| failed(cause.to_string()))?;
        }
        Ok(Self { solid, triangles: surface.triangles, mesh, pinholes, has_faults: !health.is_sound() })
    }

    /// What a cut has left of it, which needs no mending and is not checked again.
    pub fn of_part(&self, mesh: Mesh) -> Option<Self> {
        let surface = Surface::of(&mesh);
        let solid = Manifold::from_mesh_gl(&surface.for_kernel(&mesh));
        let is_taken = solid.status() == Status::NoError && !solid.is_empty();
        is_taken.then_some(Self {
            solid,
            triangles: surface.triangles,
            mesh,
            pinholes: None,
            has_faults: self.has_faults,
        })
    }
}

/// With only the first of the faces that have their points in the same places, if that leaves it less open.
fn without_repeats(mesh: &Mesh, leaders: &[u32]) -> Option<Mesh> {
    let openness = |mesh: &Mesh| {
        let mut surface = Surface::of(mesh);
        surface.wound.join(leaders);
        surface.wound.wind_alike();
        surface.wound.rim().len()
    };
    // Two parts that lie against each other both need their face there, so a face's reverse may be no repeat.
    let trials = [false, true].into_iter().filter_map(|counts_reverse| first_faces(mesh, leaders, counts_reverse));
    let (least, best) = trials.map(|trial| (openness(&trial), trial)).min_by_key(|(openness, _)| *openness)?;
    (least < openness(mesh)).then_some(best)
}

/// The faces that are not the same as an earlier one, unless those are all.
fn first_faces(mesh: &Mesh, leaders: &[u32], counts_reverse: bool) -> Option<Mesh> {
    let mut rebuild = Rebuild::with_points(mesh);
    rebuild.keep_normals();
    let mut seen = FxHashSet::default();
    for (face, points) in mesh.faces().iter().enumerate() {
        let mut places = SmallVec::<[u32; 4]>::from_iter(points.iter().map(|&point| leaders[point as usize]));
        if counts_reverse {
            places.sort_unstable();
        } else {
            let lowest = (0..places.len()).min_by_key(|&at| places[at]).unwrap_or(0);
            places.rotate_left(lowest);
        }
        if seen.insert(places) {
            rebuild.keep_face(face);
        }
    }
    if seen.len() == mesh.faces().len() { None } else { rebuild.finish_with_all_points().ok() }
}

struct Surface {
    triangles: Vec<(u32, [u32; 3])>,
    /// The same over joined points, and turned where they have to be.
    wound: Wound,
}

impl Surface {
    /// With its linked points as one.
    fn of(mesh: &Mesh) -> Self {
        let points = mesh.faces().corners();
        let triangles = triangulate(mesh).into_iter().map(|own| (own.face, own.corners.map(|at| points[at as usize])));
        let triangles = Vec::from_iter(triangles);
        let wound = Wound(triangles.iter().map(|(_, points)| points.map(|point| mesh.leader(point))).collect());
        Self { triangles, wound }
    }

    fn for_kernel(&self, mesh: &Mesh) -> MeshGL {
        MeshGL {
            num_prop: 3,
            vert_properties: bytemuck::cast_slice(mesh.positions()).to_vec(),
            tri_verts: self.wound.0.as_flattened().to_vec(),
            face_id: (0..self.wound.0.len() as u32).collect(),
            // Or else the crate numbers it by when it was made, and sorts the result by that.
            run_original_id: vec![0],
            ..MeshGL::default()
        }
    }

    fn faces_outward(&self, mesh: &Mesh, part: &[u32]) -> bool {
        enclosed_volume(mesh.positions(), part.iter().map(|&triangle| self.wound.0[triangle as usize])) > 0.0
    }

    /// Closes each hole with a face that is like one beside it.
    fn plug(&mut self, mesh: &Mesh) -> Result<Option<(Mesh, String)>, String> {
        let holes = holes(self.wound.rim());
        let area_of = |points: &[u32]| area_vector(mesh.positions(), points).length();
        let Some((largest, _)) = holes.iter().max_by(|a, b| area_of(&a.0).total_cmp(&area_of(&b.0))) else {
            return Ok(None);
        };
        let place =
            Place(largest.iter().map(|&point| mesh.positions()[point as usize]).sum::<Vec3>() / largest.len() as f32);
        let told = match holes.len() {
            1 => format!("a hole of {} edges {place}", largest.len()),
            count => format!("{count} holes, the largest of {} edges {place}", largest.len()),
        };
        let whole: f64 = self.wound.0.iter().map(|points| area_of(points)).sum();
        if holes.iter().map(|(points, _)| area_of(points)).sum::<f64>() > MOST_HOLE_AREA * whole {
            return Err(format!("is open: it has {told}"));
        }

        let mut rebuild = Rebuild::with_points(mesh);
        rebuild.keep_normals();
        (0..mesh.faces().len()).for_each(|face| rebuild.keep_face(face));
        let first_plug = rebuild.face_count() as u32;
        for (points, triangle) in &holes {
            let like = self.triangles[*triangle as usize].0 as usize;
            rebuild.mixed_face(Some(like), points.iter().map(|&point| (point, [])));
        }
        let plugged = rebuild.finish_with_all_points().map_err(|cause| cause.to_string())?;
        if plugged.count(Domain::Face) != mesh.count(Domain::Face) + holes.len() {
            return Err(format!("is open: it has {told}, and faces with a point twice"));
        }
        let plugs = Self::of(&plugged).triangles.into_iter().filter(|(face, _)| *face >= first_plug);
        for (face, points) in plugs {
            self.triangles.push((face, points));
            self.wound.0.push(points);
        }
        Ok(Some((plugged, format!("has {told}, which is taken as closed"))))
    }
}

/// The bare outside of a closed mesh whose parts overlap. `None` if none do, or if they cannot be united.
pub fn united(mesh: &Mesh) -> Option<Mesh> {
    let health = Health::of(mesh);
    if health.intersecting_faces.is_empty() && health.inside_out_parts.is_empty() {
        return None;
    }
    let outside = Operand::of(mesh).ok()?.solid.get_mesh_gl(-1);
    let positions = outside.vert_properties.chunks(outside.num_prop as usize).map(glam::Vec3::from_slice).collect();
    Mesh::new(positions, outside.tri_verts.as_chunks::<3>().0.iter().copied().collect()).ok()
}
