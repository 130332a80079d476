//! Sharp edges for marching cubes, by the method of Kobbelt and others.
//!
//! Where the normals around a loop disagree, it becomes a fan about the point in which their planes meet. The side
//! between two such fans is then flipped, so that it runs along the edge.
//!
//! Guarantee: the solid stays sound. A fan whose faces would cross others is taken back.

use super::blocks::{Lattice, NO_SOURCE};
use super::marching::{Marched, Vertex, add_fan};
use crate::health::{crossing_pairs, is_degenerate, resolution};
use glam::{DMat3, DVec3, Vec3};
use nestwire_graph::geometry::triangulate;
use nestwire_graph::{IndexLists, Mesh, Result, Run};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// The cosine of the least angle between two normals that makes an edge.
const SHARP: f32 = 0.87;
/// How often the search for each crossing halves its range, before a last straight line.
const HALVINGS: usize = 10;
/// An edge's point may be this many voxels from the middle of its loop.
const REACH: f64 = 2.5;
/// What it takes for each point, beside the mesh.
const WORKING_BYTES: u64 = 450;

type Field<'a> = &'a dyn Fn(&[Vec3]) -> Result<Vec<f32>>;

/// The mesh, and the number of cells that had to stay blunt.
pub fn sharpened(mut marched: Marched, lattice: &Lattice, field: Field, run: &Run) -> Result<(Mesh, usize)> {
    run.reserve_bytes(marched.vertices.len() as u64 * WORKING_BYTES)?;
    let normals = refine(&mut marched.vertices, lattice, field)?;
    let positions = marched.positions(lattice);
    let voxel = lattice.step.max_element();
    let tip_of = |at: usize| tip(marched.loops.get(at), &positions, &normals, voxel);
    let tips = (0..marched.loops.len()).into_par_iter().map(tip_of).collect();
    let mut fans = Fans { loops: &marched.loops, positions: &positions, normals: &normals, tips };
    let mut blunt = 0;
    loop {
        run.proceed()?;
        let (mesh, owners) = fans.mesh()?;
        let faulty = faulty_faces(&mesh).into_iter().flat_map(|face| owners[face as usize]);
        let taken_back = faulty.filter_map(|at| fans.tips[at as usize].take()).count();
        if taken_back == 0 {
            return Ok((mesh, blunt));
        }
        blunt += taken_back;
    }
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
        if vertex.source == NO_SOURCE {
            Vec3::AXES[usize::from(vertex.axis)] * if vertex.start[vertex.axis.into()] < 0 { -1.0 } else { 1.0 }
        } else {
            gradient.normalize_or_zero()
        }
    };
    Ok(vertices.iter().zip(gradients).map(normal).collect())
}

fn is_sharp(a: Vec3, b: Vec3) -> bool {
    a != Vec3::ZERO && b != Vec3::ZERO && a.dot(b) < SHARP
}

/// Where the planes through a loop's points meet, if it is sharp. Along an edge, that is the point nearest its middle.
fn tip(points: &[u32], positions: &[Vec3], normals: &[Vec3], voxel: f64) -> Option<Vec3> {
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
    (tip.distance(middle) < REACH * voxel).then(|| tip.as_vec3())
}

struct Fans<'a> {
    loops: &'a IndexLists,
    positions: &'a [Vec3],
    normals: &'a [Vec3],
    /// For each loop.
    tips: Vec<Option<Vec3>>,
}

impl Fans<'_> {
    /// With the loops that each face is made from.
    fn mesh(&self) -> Result<(Mesh, Vec<[u32; 2]>)> {
        let mut positions = self.positions.to_vec();
        let mut faces = IndexLists::default();
        let mut owners = Vec::new();
        // The sides of fans, each with its loop and its tip.
        let mut sides = Vec::new();
        for ((points, tip), number) in self.loops.iter().zip(&self.tips).zip(0..) {
            let Some(tip) = tip else {
                add_fan(points, &mut faces);
                owners.resize(faces.len(), [number; 2]);
                continue;
            };
            let onward = points.iter().cycle().skip(1);
            sides.extend(points.iter().zip(onward).map(|(&from, &to)| ([from, to], (number, positions.len() as u32))));
            positions.push(*tip);
        }
        let fan_along = FxHashMap::from_iter(sides.iter().copied());
        let mut joined = FxHashSet::default();
        let mut flipped = FxHashSet::default();
        for ([from, to], (number, tip)) in sides {
            if flipped.contains(&[to, from]) {
                continue;
            }
            let crosses_edge = is_sharp(self.normals[from as usize], self.normals[to as usize]);
            match fan_along.get(&[to, from]) {
                Some(&(other, far_tip)) if crosses_edge && joined.insert([tip.min(far_tip), tip.max(far_tip)]) => {
                    flipped.insert([from, to]);
                    faces.extend([[tip, from, far_tip], [far_tip, to, tip]]);
                    owners.extend([[number, other]; 2]);
                }
                _ => {
                    faces.push([from, to, tip]);
                    owners.push([number; 2]);
                }
            }
        }
        Ok((Mesh::new(positions, faces)?, owners))
    }
}

fn faulty_faces(mesh: &Mesh) -> Vec<u32> {
    let triangles = triangulate(mesh);
    let points =
        Vec::from_iter(triangles.iter().map(|own| own.corners.map(|corner| mesh.faces().corners()[corner as usize])));
    let flat = (0..points.len() as u32)
        .filter(|&own| is_degenerate(points[own as usize].map(|point| mesh.positions()[point as usize])));
    let crossing = crossing_pairs(mesh.positions(), &points).into_flattened();
    flat.chain(crossing).map(|own| triangles[own as usize].face).collect()
}
