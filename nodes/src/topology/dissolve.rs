//! Joining faces that are nearly flat together into n-gons.
//!
//! Each n-gon grows from its largest face, by faces within the angle of that one, so a curved surface stays curved. A
//! face joins only along one run of edges, so an n-gon has no hole. Then the points go that lie on a straight edge.
//!
//! Guarantee: no seam of UVs, colours or materials is dissolved, and a sound solid stays so or else the node warns.

use crate::health::warn_of_damage;
use crate::surface::{Facets, Seams, largest_first};
use glam::DVec3;
use nestwire_graph::geometry::{Rebuild, area_vector, triangulate};
use nestwire_graph::{Domain, Geometry, Mesh, Modify, Result, Run, kind};
use std::collections::VecDeque;

/// Directions that differ by less than this many radians are the same but for rounding.
const ROUNDING: f64 = 1e-5;
/// An n-gon's triangles may lean by twice the angle, and this many degrees.
const LEEWAY: f64 = 1.0;

kind! {
    /// Joins neighbouring faces into n-gons, and takes the points off straight edges. Seams stay.
    pub struct Dissolve {
        /// Faces and edges that bend by less than this are joined.
        #[port(within(0, 90), measured_in("°"))]
        angle: f64 = 1.0,
    }
}

impl Modify for Dissolve {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = run.realize(geometry)?.welded()?;
        let flat = (self.angle.to_radians() + ROUNDING).cos();
        let upright = (2.0 * self.angle + LEEWAY).min(90.0).to_radians().cos();
        let facets = Facets::of(&mesh);
        let mut is_spared = vec![false; mesh.faces().len()];
        let dissolved = loop {
            run.proceed()?;
            let ngons = ngons(&mesh, &facets, &is_spared, flat);
            let is_kept = kept_points(&mesh, &ngons, &is_spared, flat);
            let dissolved = rebuilt(&mesh, &ngons, &is_kept)?;
            // A warped n-gon can be drawn with slivers that stand on edge. Its faces then stay as they were.
            let mut has_spared = false;
            for triangle in triangulate(&dissolved) {
                let ngon = &ngons[triangle.face as usize];
                let points = triangle.corners.map(|corner| dissolved.faces().corners()[corner as usize]);
                let area = area_vector(dissolved.positions(), &points);
                if !is_spared[ngon.seed] && area.dot(facets.normal(ngon.seed)) < upright * area.length() {
                    ngon.faces.iter().for_each(|&face| is_spared[face] = true);
                    has_spared = true;
                }
            }
            if !has_spared {
                break dissolved;
            }
        };
        warn_of_damage(&mesh, &dissolved, "try a smaller `angle`", run)?;
        Ok(dissolved.into())
    }
}

struct Ngon {
    /// The face that it has grown from.
    seed: usize,
    faces: Vec<usize>,
    /// The corners around it.
    rim: Vec<usize>,
}

fn rebuilt(mesh: &Mesh, ngons: &[Ngon], is_kept: &[bool]) -> Result<Mesh> {
    let points = mesh.faces().corners();
    let mut rebuild = Rebuild::with_points(mesh);
    rebuild.keep_normals();
    for ngon in ngons {
        let kept = ngon.rim.iter().filter(|&&corner| is_kept[points[corner] as usize]);
        rebuild.face(ngon.seed, kept.map(|&corner| (points[corner], corner)));
    }
    rebuild.finish()
}

/// In the order of their seeds. A face that is spared joins no other.
fn ngons(mesh: &Mesh, facets: &Facets, is_spared: &[bool], flat: f64) -> Vec<Ngon> {
    let adjacency = mesh.adjacency();
    let seams = Seams::of(mesh);
    let mut seed_of = vec![None; mesh.faces().len()];
    // The last n-gon that has had each point.
    let mut last_at = vec![None; mesh.positions().len()];
    let mut ngons = Vec::new();
    for seed in largest_first(mesh).0 {
        let mut waiting = VecDeque::from([seed]);
        let mut members = Vec::new();
        while let Some(face) = waiting.pop_front() {
            let corners = mesh.faces().range(face);
            let is_shared = |twin: &usize| seed_of[adjacency.face_of(*twin)] == Some(seed);
            let shared_edges = corners.clone().filter_map(|corner| seams.twin(corner)).filter(is_shared).count();
            let shared_points =
                mesh.faces().get(face).iter().filter(|&&point| last_at[point as usize] == Some(seed)).count();
            let is_flat = !is_spared[seed] && !is_spared[face] && facets.normal(face).dot(facets.normal(seed)) >= flat;
            if seed_of[face].is_some() || face != seed && !(is_flat && shared_points == shared_edges + 1) {
                continue;
            }
            seed_of[face] = Some(seed);
            members.push(face);
            mesh.faces().get(face).iter().for_each(|&point| last_at[point as usize] = Some(seed));
            waiting.extend(corners.filter_map(|corner| seams.twin(corner)).map(|twin| adjacency.face_of(twin)));
        }
        let inner_twin = |corner: usize| {
            adjacency.twin(corner).filter(|&twin| {
                seed_of[adjacency.face_of(twin)] == Some(seed) && adjacency.face_of(twin) != adjacency.face_of(corner)
            })
        };
        let mut corners = members.iter().flat_map(|&face| mesh.faces().range(face));
        let Some(start) = corners.find(|&corner| inner_twin(corner).is_none()) else { continue };
        let next_on_rim = |&corner: &usize| {
            let mut next = adjacency.next(corner);
            while let Some(twin) = inner_twin(next) {
                next = adjacency.next(twin);
            }
            (next != start).then_some(next)
        };
        let rim = std::iter::successors(Some(start), next_on_rim).collect();
        ngons.push(Ngon { seed, faces: members, rim });
    }
    ngons.sort_by_key(|ngon| ngon.seed);
    ngons
}

/// A point with just two edges goes, until those since the last that stayed have turned by the angle.
fn kept_points(mesh: &Mesh, ngons: &[Ngon], is_spared: &[bool], flat: f64) -> Vec<bool> {
    let adjacency = mesh.adjacency();
    let mut is_on_rim = vec![false; mesh.count(Domain::Edge)];
    for &corner in ngons.iter().flat_map(|ngon| &ngon.rim) {
        is_on_rim[adjacency.edge_of(corner)] = true;
    }
    let is_junction = |point: u32| {
        let edges = adjacency.edges_at(point).iter().map(|&edge| edge as usize);
        edges.filter(|&edge| is_on_rim[edge] || adjacency.face_count(edge) == 0).count() != 2
    };
    let mut verdicts =
        Vec::from_iter((0..mesh.positions().len() as u32).map(|point| is_junction(point).then_some(true)));
    for Ngon { seed, rim: corners, .. } in ngons {
        let point = |step: usize| adjacency.point(corners[step % corners.len()]) as usize;
        let onward = |step: usize| (mesh.positions()[point(step + 1)] - mesh.positions()[point(step)]).as_dvec3();
        let heading_at = |step: usize| onward(step).normalize_or(DVec3::X);
        let straightness = |step: &usize| match verdicts[point(*step)] {
            Some(true) => -2.0,
            _ => heading_at(*step).dot(heading_at(step + corners.len() - 1)),
        };
        let start = (0..corners.len()).min_by(|a, b| straightness(a).total_cmp(&straightness(b))).unwrap_or(0);
        let mut heading = heading_at(start);
        verdicts[point(start)] = Some(true);
        for step in start + 1..start + corners.len() {
            if *verdicts[point(step)].get_or_insert(heading_at(step).dot(heading) < flat) {
                heading = heading_at(step);
            }
        }
        if is_spared[*seed] || (0..corners.len()).filter(|&step| verdicts[point(step)] == Some(true)).count() < 3 {
            (0..corners.len()).for_each(|step| verdicts[point(step)] = Some(true));
        }
    }
    verdicts.into_iter().map(|verdict| verdict != Some(false)).collect()
}
