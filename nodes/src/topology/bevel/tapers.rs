//! Giving a long edge its width back, a little way from an end that has no room.
//!
//! A strip runs straight from one joint to the next, so it would be narrow all along. Its edge is therefore split near
//! that end, and the bevel is built again. A split that gains no width, as along a thin wall, is left out again.

use super::build::{Bevelled, Cuts, build};
use super::profile::Profile;
use crate::surface::Slab;
use crate::topology::retreat::{Retreat, Surface};
use nestwire_graph::geometry::Rebuild;
use nestwire_graph::{Mesh, Result, Run};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// An end is narrow if it has less than this share of its width.
const NARROW: f64 = 0.75;
/// A split lies this many whole widths beyond the station at that end,
const TAPER_LENGTH: f64 = 3.0;
/// and within this share of its edge.
const FARTHEST: f64 = 0.4;
/// It is worth its faces if it gets this many times the width that the strip had there.
const LEAST_GAIN: f64 = 1.2;
/// A face that is warped by more than this many widths gets no split, with which it would fold another way.
const MOST_WARP: f64 = 0.2;
/// Leaving some out can take room from others, but seldom much.
const MOST_TRIALS: usize = 2;

struct Split {
    /// The corner of its edge at the narrow end.
    corner: usize,
    /// Of the way from there.
    share: f64,
    old_width: f64,
}

pub fn with_short_tapers(surface: &Surface, cuts: &Cuts, profile: &Profile, run: &Run) -> Result<Bevelled> {
    let mut retreat = cuts.retreat(surface, profile);
    let plain = build(&mut retreat, profile, run)?;
    if plain.shrinking.is_none() {
        return Ok(plain);
    }
    let slabs = slabs_of(surface);
    let sectors = 0..retreat.sectors.len();
    let mut splits = Vec::from_iter(sectors.filter_map(|sector| split_near(&retreat, &slabs, sector)));
    for trial in 1..=MOST_TRIALS {
        if splits.is_empty() {
            break;
        }
        let (finer_mesh, finer_cuts) = split_edges(surface, cuts, &splits)?;
        let finer_surface = Surface::of(&finer_mesh);
        let mut finer = finer_cuts.retreat(&finer_surface, profile);
        let bevelled = build(&mut finer, profile, run)?;
        if bevelled.has_faults {
            break;
        }
        let mut widths = vec![0.0; finer_mesh.positions().len()];
        for joint in finer.joints.iter().filter(|joint| !joint.is_dropped) {
            widths[joint.point as usize] = joint.width;
        }
        let count = splits.len();
        let new_widths = splits.into_iter().zip(&widths[surface.mesh.positions().len()..]);
        splits = new_widths.filter(|(split, width)| **width > LEAST_GAIN * split.old_width).map(|own| own.0).collect();
        if splits.len() == count || trial == MOST_TRIALS && !splits.is_empty() {
            return Ok(bevelled);
        }
    }
    Ok(plain)
}

/// On the cut that leaves a sector, if that is narrow and the cut is long.
fn split_near(retreat: &Retreat, slabs: &[Slab], sector: usize) -> Option<Split> {
    let surface = retreat.surface;
    let next = retreat.next_of(sector)?;
    let [near, far] = [sector, next].map(|own| &retreat.joints[retreat.sectors[own].joint]);
    if near.width >= NARROW * near.wanted {
        return None;
    }
    let origin = retreat.origin(sector);
    let along = (retreat.origin(next) - origin).try_normalize()?;
    let advance = (retreat.positions[retreat.station(sector, 0) as usize] - origin).dot(along);
    let distance = advance.max(0.0) + TAPER_LENGTH * near.wanted;

    let corner = retreat.sectors[sector].edge;
    let [start, end] = [corner, surface.adjacency.next(corner)].map(|own| (surface.at(own) - origin).dot(along));
    let share = (distance - start) / (end - start);
    let old_width = near.width + (far.width - near.width) * distance / origin.distance(retreat.origin(next));
    let is_inside = distance - start > near.wanted && share < FARTHEST;
    let is_worth_it = is_inside && LEAST_GAIN * old_width < near.wanted;
    let mut sides = std::iter::once(corner).chain(surface.adjacency.twin(corner));
    let warp_at = |side: usize| slabs[surface.adjacency.face_of(side)].rise_of(surface.at(side));
    let is_flat = |side: usize| warp_at(side) < MOST_WARP * near.wanted;
    (is_worth_it && sides.all(is_flat)).then_some(Split { corner, share, old_width })
}

/// For each face.
fn slabs_of(surface: &Surface) -> Vec<Slab> {
    let faces = surface.mesh.faces();
    let slab_of = |face| Slab::around(faces.range(face).map(|corner| surface.at(corner)), surface.facets.normal(face));
    (0..faces.len()).map(slab_of).collect()
}

/// The new points follow the old ones, in the order of their splits.
fn split_edges(surface: &Surface, cuts: &Cuts, splits: &[Split]) -> Result<(Mesh, Cuts)> {
    let Surface { mesh, adjacency, .. } = surface;
    let mut rebuild = Rebuild::with_points(mesh);
    let mut finer = Cuts { is_cut: Vec::new(), widths: cuts.widths.clone() };
    // For a corner, the new points on its edge, each with its share of the way.
    let mut stops = FxHashMap::<usize, SmallVec<[(f32, u32); 2]>>::default();
    for &Split { corner, share, .. } in splits {
        let next = adjacency.next(corner);
        let position = surface.at(corner).lerp(surface.at(next), share).as_vec3();
        let share = share as f32;
        let mix = [(adjacency.point(corner), 1.0 - share), (adjacency.point(next), share)];
        let point = rebuild.mixed_point(position, mix);
        finer.widths.push(mix.iter().map(|&(old, weight)| cuts.widths[old as usize] * weight).sum());
        stops.entry(corner).or_default().insert(0, (share, point));
        if let Some(twin) = adjacency.twin(corner) {
            stops.entry(twin).or_default().push((1.0 - share, point));
        }
    }
    for face in 0..mesh.faces().len() {
        let mut corners = SmallVec::<[_; 8]>::new();
        for corner in mesh.faces().range(face) {
            corners.push((adjacency.point(corner), corner));
            finer.is_cut.push(cuts.is_cut[corner]);
            for &(share, point) in stops.get(&corner).into_iter().flatten() {
                let mix = [(corner as u32, 1.0 - share), (adjacency.next(corner) as u32, share)];
                corners.push((point, rebuild.blended_corner(mix)));
                finer.is_cut.push(true);
            }
        }
        rebuild.face(face, corners);
    }
    Ok((rebuild.finish_with_all_points()?, finer))
}
