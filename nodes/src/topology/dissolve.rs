//! Joining faces that are nearly flat together into n-gons.
//!
//! Each n-gon grows from its largest face, by faces within the angle of that one, so a curved surface stays curved. A
//! face joins only along one run of edges, so an n-gon has no hole. Then the points go that lie on a straight edge.
//! The faces of an n-gon that comes out creased or faulty get a narrower angle, and all is done again.
//!
//! Guarantee: no seam of UVs, colours or materials is dissolved, and a sound solid stays so or else the node warns.

use crate::health::{Health, is_sheet, warn_of_damage};
use crate::surface::{FaceSizes, Facets, Seams};
use glam::DVec3;
use nestwire_graph::geometry::{Rebuild, Triangle, area_vector, triangulate};
use nestwire_graph::{Domain, Geometry, Mesh, Modify, Result, Run, kind};
use std::cell::LazyCell;
use std::collections::VecDeque;

/// Directions that differ by less than this many radians are the same but for rounding.
const ROUNDING: f64 = 1e-5;
/// An n-gon's triangles may lean by twice the angle, and this many degrees.
const LEEWAY: f64 = 1.0;
/// The share of the angle that a face has, by how often its n-gon has failed. After the last it is *spared*, and stays.
const NARROWING: [f64; 3] = [1.0, 0.3, 0.0];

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
        let upright = (2.0 * self.angle + LEEWAY).min(90.0).to_radians().cos();
        let sizes = FaceSizes::of(&mesh);
        let facets = Facets::of(&mesh, &sizes);
        let seams = Seams::of(&mesh);
        let was_sheet = is_sheet(&mesh);
        let was_sound = LazyCell::new(|| Health::of(&mesh).is_sound());
        let mut angles = Angles::new(self.angle, mesh.faces().len());
        let dissolved = loop {
            run.proceed()?;
            let ngons = ngons(&mesh, &sizes.largest_first, &facets, &seams, &angles);
            let dissolved = rebuilt(&mesh, &ngons, &kept_points(&mesh, &ngons, &angles))?;
            if angles.narrow(&ngons, creased(&dissolved, &ngons, &facets, upright)) {
                continue;
            }
            if was_sheet {
                break dissolved;
            }
            let health = Health::of(&dissolved);
            if health.is_sound() {
                break dissolved;
            }
            if !(*was_sound && angles.narrow(&ngons, faces_at_faults(&dissolved, health))) {
                warn_of_damage(&mesh, &dissolved, "try a smaller `angle`", run)?;
                break dissolved;
            }
        };
        Ok(dissolved.into())
    }
}

/// By how much each face may still bend.
struct Angles {
    cosines: [f64; NARROWING.len()],
    failures: Vec<u8>,
}

impl Angles {
    fn new(degrees: f64, faces: usize) -> Self {
        let cosines = NARROWING.map(|share| (share * degrees.to_radians() + ROUNDING).cos());
        Self { cosines, failures: vec![0; faces] }
    }

    /// Unless the face is spared.
    fn cosine(&self, face: usize) -> Option<f64> {
        self.cosines.get(usize::from(self.failures[face])).copied()
    }

    /// For the faces of the n-gons with those numbers. Returns whether any was not yet spared.
    fn narrow(&mut self, ngons: &[Ngon], mut failed: Vec<u32>) -> bool {
        failed.sort_unstable();
        failed.dedup();
        let mut has_changed = false;
        for &face in failed.iter().flat_map(|&ngon| &ngons[ngon as usize].faces) {
            if self.cosine(face).is_some() {
                self.failures[face] += 1;
                has_changed = true;
            }
        }
        has_changed
    }
}

struct Ngon {
    /// The face that it has grown from.
    seed: usize,
    faces: Vec<usize>,
    /// The corners around it.
    rim: Vec<usize>,
}

/// The n-gons that are so warped that they are drawn with a triangle on edge.
fn creased(dissolved: &Mesh, ngons: &[Ngon], facets: &Facets, upright: f64) -> Vec<u32> {
    let is_on_edge = |triangle: &Triangle| {
        let points = triangle.corners.map(|corner| dissolved.faces().corners()[corner as usize]);
        let area = area_vector(dissolved.positions(), &points);
        area.dot(facets.normal(ngons[triangle.face as usize].seed)) < upright * area.length()
    };
    triangulate(dissolved).into_iter().filter(is_on_edge).map(|triangle| triangle.face).collect()
}

fn faces_at_faults(mesh: &Mesh, health: Health) -> Vec<u32> {
    let mut is_at_fault = vec![false; mesh.positions().len()];
    for &point in health.open_edges.iter().chain(&health.non_manifold_edges).flatten() {
        is_at_fault[point as usize] = true;
    }
    let has_faulty_edge =
        |&face: &u32| mesh.faces().get(face as usize).iter().filter(|&&point| is_at_fault[point as usize]).count() > 1;
    let at_edges = (0..mesh.faces().len() as u32).filter(has_faulty_edge);
    at_edges.chain(health.degenerate_faces).chain(health.intersecting_faces).collect()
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
fn ngons(mesh: &Mesh, seeds: &[u32], facets: &Facets, seams: &Seams, angles: &Angles) -> Vec<Ngon> {
    const NONE: u32 = u32::MAX;
    let adjacency = mesh.adjacency();
    let beside = |face: usize| {
        mesh.faces().range(face).filter_map(|corner| seams.twin(corner)).map(|twin| adjacency.face_of(twin))
    };
    let mut seed_of = vec![NONE; mesh.faces().len()];
    // The last n-gon that has had each point.
    let mut last_at = vec![NONE; mesh.positions().len()];
    let mut ngons = Vec::new();
    let mut waiting = VecDeque::new();
    for seed in seeds.iter().map(|&seed| seed as usize) {
        let mut members = Vec::new();
        waiting.push_back(seed);
        while let Some(face) = waiting.pop_front() {
            let points = mesh.faces().get(face);
            let is_flat = || {
                let cosine = facets.normal(face).dot(facets.normal(seed));
                [seed, face].iter().all(|&own| angles.cosine(own).is_some_and(|least| cosine >= least))
            };
            let touches_along_one_run = || {
                let shared_edges = beside(face).filter(|&other| seed_of[other] == seed as u32).count();
                points.iter().filter(|&&point| last_at[point as usize] == seed as u32).count() == shared_edges + 1
            };
            if seed_of[face] != NONE || face != seed && !(is_flat() && touches_along_one_run()) {
                continue;
            }
            seed_of[face] = seed as u32;
            members.push(face);
            points.iter().for_each(|&point| last_at[point as usize] = seed as u32);
            waiting.extend(beside(face));
        }
        let inner_twin = |corner: usize| {
            adjacency.twin(corner).filter(|&twin| {
                seed_of[adjacency.face_of(twin)] == seed as u32 && adjacency.face_of(twin) != adjacency.face_of(corner)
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
    ngons.sort_unstable_by_key(|ngon| ngon.seed);
    ngons
}

/// A point with just two edges goes, until those since the last that stayed have turned by the angle.
fn kept_points(mesh: &Mesh, ngons: &[Ngon], angles: &Angles) -> Vec<bool> {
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
        let flat = angles.cosine(*seed).unwrap_or(f64::INFINITY);
        let mut heading = heading_at(start);
        verdicts[point(start)] = Some(true);
        for step in start + 1..start + corners.len() {
            if *verdicts[point(step)].get_or_insert(heading_at(step).dot(heading) < flat) {
                heading = heading_at(step);
            }
        }
        let kept = (0..corners.len()).filter(|&step| verdicts[point(step)] == Some(true)).count();
        if angles.cosine(*seed).is_none() || kept < 3 {
            (0..corners.len()).for_each(|step| verdicts[point(step)] = Some(true));
        }
    }
    verdicts.into_iter().map(|verdict| verdict != Some(false)).collect()
}
