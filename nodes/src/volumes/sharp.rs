//! Sharp edges for marching cubes, by the method of Kobbelt and others.
//!
//! Where the normals around a loop disagree, it becomes a fan about the point in which their planes meet. The side
//! between two such fans is then flipped, so that it runs along the edge. Two tips that are in the wrong order on their
//! edge would turn the faces between them over, and become one.
//!
//! Guarantee: the solid stays sound. A fan whose faces would cross others is taken back.

use super::blocks::{Lattice, NO_SOURCE};
use super::marching::{Marched, Vertex, add_fan};
use crate::health::{Health, height, resolution};
use crate::spatial::probe::Probe;
use crate::surface::without_loose_points;
use glam::{DMat3, DVec3, Vec3};
use nestwire_graph::{IndexLists, Mesh, Result, Run};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// The cosine of the least angle between two normals that makes an edge.
const SHARP: f32 = 0.87;
/// How often the search for each crossing halves its range, before a last straight line.
const HALVINGS: usize = 10;
/// An edge's point may be this many voxels from the middle of its loop.
const REACH: f64 = 2.5;
/// The cosine between a face and the surface there, below which that face is as good as turned over.
const UPRIGHT: f32 = 0.2;
/// An edge counts as cut off where the mesh is this many voxels short of it.
const BLUNT: f32 = 0.1;
const MERGING_ROUNDS: usize = 3;
/// What it takes for each point, beside the mesh.
const WORKING_BYTES: u64 = 450;

type Field<'a> = &'a dyn Fn(&[Vec3]) -> Result<Vec<f32>>;

/// The mesh, and the number of cells that had to stay blunt.
pub fn sharpened(mut marched: Marched, lattice: &Lattice, field: Field, run: &Run) -> Result<(Mesh, usize)> {
    run.check_stage(0, marched.vertices.len() as u64 * WORKING_BYTES)?;
    let normals = refine(&mut marched.vertices, lattice, field)?;
    let positions = marched.positions(lattice);
    let voxel = lattice.step.max_element();
    let tip_of = |at: usize| tip(marched.loops.get(at), &positions, &normals, voxel);
    let mut tips = Vec::from_par_iter((0..marched.loops.len()).into_par_iter().map(tip_of));
    let mut lost = Vec::new();
    loop {
        run.proceed()?;
        let fans = Fans::new(&marched.loops, &positions, &normals, &tips, voxel as f32);
        let (mesh, owners) = fans.mesh()?;
        let faulty = Vec::from_iter(faulty_faces(&mesh).into_iter().flat_map(|face| owners[face as usize]));
        let lost_before = lost.len();
        lost.extend(faulty.into_iter().filter_map(|at| tips[at as usize].take()));
        if lost.len() == lost_before {
            let blunt = count_far(&lost, &mesh, BLUNT * voxel as f32);
            return Ok((mesh, blunt));
        }
    }
}

/// Most tips that are taken back lie on the edge that their neighbours make anyway.
fn count_far(tips: &[Tip], mesh: &Mesh, distance: f32) -> usize {
    if tips.is_empty() {
        return 0;
    }
    let probe = Probe::new(mesh);
    let is_far =
        |tip: &&Tip| probe.nearest(tip.position).is_some_and(|(spot, _)| spot.distance(tip.position) > distance);
    tips.iter().filter(is_far).count()
}

/// Moves each vertex to where the field is zero on its edge, and returns the field's normal there.
fn refine(vertices: &mut [Vertex], lattice: &Lattice, field: Field) -> Result<Vec<Vec3>> {
    let at_shares = |vertices: &[Vertex], share_of: &dyn Fn(usize) -> f32| {
        field(&Vec::from_iter(vertices.iter().enumerate().map(|(at, vertex)| vertex.place_at(share_of(at), lattice))))
    };
    let starts = at_shares(vertices, &|_| 0.0)?;
    let ends = at_shares(vertices, &|_| 1.0)?;
    let mut ranges = Vec::from_iter(starts.into_iter().zip(ends).map(|(start, end)| [(0.0_f32, start), (1.0, end)]));
    for _ in 0..HALVINGS {
        let middle = |range: &[(f32, f32); 2]| range[0].0.midpoint(range[1].0);
        let values = at_shares(vertices, &|at| middle(&ranges[at]))?;
        for (range, value) in ranges.iter_mut().zip(values) {
            range[usize::from((value < 0.0) != (range[0].1 < 0.0))] = (middle(range), value);
        }
    }
    let least = lattice.clearance;
    for (vertex, [(from, start), (to, end)]) in vertices.iter_mut().zip(ranges) {
        let share = from + (to - from) * (start / (start - end));
        if vertex.source != NO_SOURCE && share.is_finite() {
            vertex.share = share.clamp(least, 1.0 - least);
        }
    }

    let places = Vec::from_iter(vertices.iter().map(|vertex| vertex.place_at(vertex.share, lattice)));
    let reach = (0.002 * lattice.step.min_element() as f32).max(200.0 * resolution(places.iter().copied()));
    let mut gradients = vec![Vec3::ZERO; places.len()];
    for way in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let values = field(&Vec::from_iter(places.iter().map(|place| place + way * reach)))?;
        gradients.iter_mut().zip(values).for_each(|(gradient, value)| *gradient += way * value);
    }
    let normal = |(vertex, gradient): (&Vertex, Vec3)| {
        let axis = usize::from(vertex.axis);
        match vertex.source {
            NO_SOURCE if vertex.start[axis] < 0 => -Vec3::AXES[axis],
            NO_SOURCE => Vec3::AXES[axis],
            _ => gradient.normalize_or_zero(),
        }
    };
    Ok(vertices.iter().zip(gradients).map(normal).collect())
}

fn is_sharp(a: Vec3, b: Vec3) -> bool {
    a != Vec3::ZERO && b != Vec3::ZERO && a.dot(b) < SHARP
}

/// Where the planes through a loop's points meet, if it is sharp. Along an edge, that is the point nearest its middle.
fn tip(points: &[u32], positions: &[Vec3], normals: &[Vec3], voxel: f64) -> Option<Tip> {
    /// Holds the point back in the directions that the planes say next to nothing about.
    const DAMPING: f64 = 0.02;
    let normal = |point: &u32| normals[*point as usize];
    if !points.iter().any(|a| points.iter().any(|b| is_sharp(normal(a), normal(b)))) {
        return None;
    }
    let planes = || points.iter().map(|point| (positions[*point as usize].as_dvec3(), normal(point).as_dvec3()));
    let middle = planes().map(|(place, _)| place).sum::<DVec3>() / points.len() as f64;
    let squares: DMat3 = planes().map(|(_, own)| DMat3::from_cols(own * own.x, own * own.y, own * own.z)).sum();
    let damped = (squares + DMat3::IDENTITY * DAMPING).inverse();
    let mut tip = middle;
    for _ in 0..8 {
        tip += damped * planes().map(|(place, own)| own * own.dot(place - tip)).sum::<DVec3>();
    }
    let firmness = squares.determinant() as f32;
    (tip.distance(middle) < REACH * voxel).then(|| Tip { position: tip.as_vec3(), firmness })
}

#[derive(Clone, Copy)]
struct Tip {
    position: Vec3,
    /// How well its planes pin it down. It is about zero on an edge, and more in a corner.
    firmness: f32,
}

/// A side of a fan.
#[derive(Clone, Copy)]
struct Side {
    ends: [u32; 2],
    own: u32,
    /// The loop beyond it, if that is a fan too and the side crosses an edge.
    beyond: Option<u32>,
}

struct Fans<'a> {
    loops: &'a IndexLists,
    positions: &'a [Vec3],
    /// For each loop. Those that have become one have the tip of their leader.
    tips: Vec<Option<Tip>>,
    leaders: UnionFind<u32>,
    sides: Vec<Side>,
}

impl<'a> Fans<'a> {
    fn new(loops: &'a IndexLists, positions: &'a [Vec3], normals: &[Vec3], tips: &[Option<Tip>], voxel: f32) -> Self {
        let mut sides = Vec::new();
        for (points, own) in loops.iter().zip(0..).filter(|(_, own)| tips[*own as usize].is_some()) {
            let onward = points.iter().cycle().skip(1);
            sides.extend(points.iter().zip(onward).map(|(&from, &to)| Side { ends: [from, to], own, beyond: None }));
        }
        let fan_along = FxHashMap::from_iter(sides.iter().map(|side| (side.ends, side.own)));
        for Side { ends: [from, to], beyond, .. } in &mut sides {
            if is_sharp(normals[*from as usize], normals[*to as usize]) {
                *beyond = fan_along.get(&[*to, *from]).copied();
            }
        }
        let mut fans = Self { loops, positions, tips: tips.to_vec(), leaders: UnionFind::new(tips.len()), sides };
        for _ in 0..MERGING_ROUNDS {
            fans.merge_disordered(normals, voxel);
        }
        fans
    }

    fn tip_of(&self, own: u32) -> Option<(u32, Tip)> {
        let leader = self.leaders.find(own);
        Some((leader, self.tips[leader as usize]?))
    }

    fn merge_disordered(&mut self, normals: &[Vec3], voxel: f32) {
        for at in 0..self.sides.len() {
            let Side { ends: [from, _], own, beyond } = self.sides[at];
            let Some(((first, near), (second, far))) = self.tip_of(own).zip(beyond.and_then(|own| self.tip_of(own)))
            else {
                continue;
            };
            let corners @ [a, b, c] = [near.position, self.positions[from as usize], far.position];
            let is_upright = (b - a).cross(c - a).normalize_or_zero().dot(normals[from as usize]) > UPRIGHT;
            let gap = a.distance(c);
            let is_sound = is_upright && gap > 0.01 * voxel && height(corners) > 4.0 * resolution(corners);
            if !is_sound && gap < REACH as f32 * voxel && self.leaders.union(first, second) {
                let firmer = if near.firmness >= far.firmness { near } else { far };
                self.tips[self.leaders.find(first) as usize] = Some(firmer);
            }
        }
    }

    /// With the loops that each face is made from.
    fn mesh(&self) -> Result<(Mesh, Vec<[u32; 2]>)> {
        let mut faces = IndexLists::default();
        let mut owners = Vec::new();
        for (points, own) in self.loops.iter().zip(0..).filter(|(_, own)| self.tips[*own as usize].is_none()) {
            add_fan(points, &mut faces);
            owners.resize(faces.len(), [own; 2]);
        }
        let mut positions = self.positions.to_vec();
        let mut numbers = FxHashMap::default();
        let mut point_of = |own: u32| {
            let (leader, tip) = self.tip_of(own)?;
            Some(*numbers.entry(leader).or_insert_with(|| {
                positions.push(tip.position);
                positions.len() as u32 - 1
            }))
        };
        for &Side { ends: [from, to], own, beyond } in &self.sides {
            match (point_of(own), beyond.and_then(&mut point_of)) {
                (Some(tip), None) => faces.push([from, to, tip]),
                (Some(tip), Some(far_tip)) if far_tip != tip => faces.push([tip, from, far_tip]),
                _ => {}
            }
            owners.resize(faces.len(), [own, beyond.unwrap_or(own)]);
        }
        Ok((without_loose_points(Mesh::new(positions, faces)?)?, owners))
    }
}

fn faulty_faces(mesh: &Mesh) -> Vec<u32> {
    let health = Health::of(mesh);
    let branching = FxHashSet::from_iter(health.non_manifold_edges.into_flattened());
    let branches =
        |face: &u32| mesh.faces().get(*face as usize).iter().filter(|point| branching.contains(point)).count() > 1;
    let at_branches = (0..mesh.faces().len() as u32).filter(branches);
    at_branches
        .chain(health.degenerate_faces)
        .chain(health.intersecting_faces)
        .chain(health.inside_out_parts.into_iter().flatten())
        .collect()
}
