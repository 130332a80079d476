//! Joining faces that are nearly flat together into n-gons.
//!
//! Each n-gon grows from its largest face, by faces within the angle of that one, so a curved surface stays curved. A
//! face joins only along one run of edges, so an n-gon has no hole. Then the points go that lie on a straight edge.
//!
//! Guarantee: no seam of UVs, colours or materials is dissolved, and a sound solid stays so or else the node warns.

use crate::health::warn_of_damage;
use crate::surface::{Facets, Seams, largest_first};
use glam::DVec3;
use nestwire_graph::geometry::Rebuild;
use nestwire_graph::{Domain, Geometry, Mesh, Modify, Result, Run, kind};
use std::collections::VecDeque;

/// Directions that differ by less than this many radians are the same but for rounding.
const ROUNDING: f64 = 1e-5;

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
        let ngons = ngons(&mesh, flat);
        let is_kept = kept_points(&mesh, &ngons, flat);
        let points = mesh.faces().corners();
        let mut rebuild = Rebuild::with_points(&mesh);
        rebuild.keep_normals();
        for (face, corners) in &ngons {
            let kept = corners.iter().filter(|&&corner| is_kept[points[corner] as usize]);
            rebuild.face(*face, kept.map(|&corner| (points[corner], corner)));
        }
        let dissolved = rebuild.finish()?;
        warn_of_damage(&mesh, &dissolved, "try a smaller `angle`", run)?;
        Ok(dissolved.into())
    }
}

/// The face that each has grown from and the corners around it, in the order of those faces.
fn ngons(mesh: &Mesh, flat: f64) -> Vec<(usize, Vec<usize>)> {
    let adjacency = mesh.adjacency();
    let facets = Facets::of(mesh);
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
            let is_flat = facets.normal(face).dot(facets.normal(seed)) >= flat;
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
        let mut corners = members.into_iter().flat_map(|face| mesh.faces().range(face));
        let Some(start) = corners.find(|&corner| inner_twin(corner).is_none()) else { continue };
        let next_on_rim = |&corner: &usize| {
            let mut next = adjacency.next(corner);
            while let Some(twin) = inner_twin(next) {
                next = adjacency.next(twin);
            }
            (next != start).then_some(next)
        };
        ngons.push((seed, std::iter::successors(Some(start), next_on_rim).collect()));
    }
    ngons.sort_by_key(|(seed, _)| *seed);
    ngons
}

/// A point with just two edges goes, until those since the last that stayed have turned by the angle.
fn kept_points(mesh: &Mesh, ngons: &[(usize, Vec<usize>)], flat: f64) -> Vec<bool> {
    let adjacency = mesh.adjacency();
    let mut is_on_rim = vec![false; mesh.count(Domain::Edge)];
    for &corner in ngons.iter().flat_map(|(_, corners)| corners) {
        is_on_rim[adjacency.edge_of(corner)] = true;
    }
    let is_junction = |point: u32| {
        let edges = adjacency.edges_at(point).iter().map(|&edge| edge as usize);
        edges.filter(|&edge| is_on_rim[edge] || adjacency.face_count(edge) == 0).count() != 2
    };
    let mut verdicts =
        Vec::from_iter((0..mesh.positions().len() as u32).map(|point| is_junction(point).then_some(true)));
    for (_, corners) in ngons {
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
        if (0..corners.len()).filter(|&step| verdicts[point(step)] == Some(true)).count() < 3 {
            (0..corners.len()).for_each(|step| verdicts[point(step)] = Some(true));
        }
    }
    verdicts.into_iter().map(|verdict| verdict != Some(false)).collect()
}
