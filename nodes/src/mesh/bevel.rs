//! Rounding edges. The bevelled edges cut the faces around each point into sectors, and each sector gets a point.

use super::edges::Edges;
use super::face_normals;
use super::offset::{directions, mitre};
use super::rebuild::{Rebuild, without_orphans};
use glam::Vec3;
use nestwire_graph::{Mesh, Result, Run};
use std::collections::BTreeMap;

pub struct Bevel<'a> {
    mesh: &'a Mesh,
    edges: Edges<'a>,
    normals: Vec<Vec3>,
    /// By corner.
    is_cut: Vec<bool>,
    /// How many bevelled edges meet at each point.
    meeting: Vec<u32>,
}

impl<'a> Bevel<'a> {
    /// Takes the edges between chosen points whose faces meet at an angle with a cosine below `sharp`.
    pub fn new(mesh: &'a Mesh, is_chosen: &[bool], sharp: f32) -> Self {
        let (edges, normals) = (Edges::of(mesh.faces()), face_normals(mesh));
        let is_cut = Vec::from_iter((0..mesh.faces().corners().len()).map(|corner| {
            let [own, other] = [corner, edges.twin(corner).unwrap_or(corner)].map(|corner| edges.face(corner));
            own != other
                && normals[own].dot(normals[other]) < sharp
                && edges.edge(corner).ends.iter().all(|&end| is_chosen[end as usize])
        }));
        let mut meeting = vec![0; mesh.positions().len()];
        (0..is_cut.len()).for_each(|corner| meeting[edges.point(corner) as usize] += u32::from(is_cut[corner]));
        Self { mesh, edges, normals, is_cut, meeting }
    }

    fn at(&self, corner: usize) -> Vec3 {
        self.mesh.positions()[self.edges.point(corner) as usize]
    }

    /// The corners of each sector, counter-clockwise.
    fn sectors(&self) -> Vec<Vec<usize>> {
        let edges = &self.edges;
        let starts = (0..self.is_cut.len()).filter(|&corner| {
            self.meeting[edges.point(corner) as usize] > 0 && (self.is_cut[corner] || edges.twin(corner).is_none())
        });
        let onward = |&corner: &usize| edges.twin(edges.previous(corner)).filter(|&twin| !self.is_cut[twin]);
        starts.map(|start| std::iter::successors(Some(start), onward).collect()).collect()
    }

    /// The step that takes a sector's point one unit from its bevelled edges.
    fn step(&self, sector: &[usize]) -> Vec3 {
        let (edges, first, last) = (&self.edges, sector[0], sector[sector.len() - 1]);
        let [onward, backward] = [directions(self.mesh, edges, first)[0], directions(self.mesh, edges, last)[1]];
        let (normal, cuts) = (self.normals[edges.face(first)], [self.is_cut[first], self.is_cut[edges.previous(last)]]);
        let slide = |along: Vec3, from: &[Vec3]| {
            along * from.iter().map(|edge| edge.cross(along).length().max(0.25).recip()).sum::<f32>()
                / from.len() as f32
        };
        match cuts {
            // A bevel that ends among other edges runs out to a point.
            [true, true] if edges.of_corner[first] == edges.of_corner[edges.previous(last)] => Vec3::ZERO,
            [true, true] if sector.iter().all(|&corner| self.normals[edges.face(corner)].dot(normal) > 0.9999) => {
                mitre(onward, backward, normal)
            }
            [true, true] => slide(directions(self.mesh, edges, sector[sector.len() / 2])[0], &[onward, backward]),
            [true, false] => slide(directions(self.mesh, edges, first)[1], &[onward]),
            [false, true] => slide(directions(self.mesh, edges, last)[0], &[backward]),
            [false, false] => Vec3::ZERO,
        }
    }

    /// `widths` has one for each point. All shrink together if any edge would be used up.
    pub fn cut(&self, widths: &[f32], segments: u32, run: &mut Run) -> Result<Mesh> {
        let (edges, sectors, cuts) =
            (&self.edges, self.sectors(), self.is_cut.iter().filter(|is_cut| **is_cut).count() as u64);
        run.reserve(cuts.saturating_mul(u64::from(segments * (3 + segments))))?;
        let mut steps = vec![Vec3::ZERO; self.is_cut.len()];
        for sector in &sectors {
            let step = self.step(sector) * widths[edges.point(sector[0]) as usize].max(0.0);
            sector.iter().for_each(|&corner| steps[corner] = step);
        }
        let used = |corner: usize| {
            let along = self.at(edges.next(corner)) - self.at(corner);
            (steps[corner] - steps[edges.next(corner)]).dot(along) / along.length_squared().max(f32::MIN_POSITIVE)
        };
        let most = (0..steps.len()).map(used).fold(0.0, f32::max) / 0.999;
        if most > 1.0 {
            run.warn(format!("the width is cut to {:.0}%, which is what the shortest edge allows", 100.0 / most));
        }
        let (mut rebuild, mut points) = (Rebuild::with_points(self.mesh), self.mesh.faces().corners().to_vec());
        for sector in &sectors {
            let point = rebuild.point(self.at(sector[0]) + steps[sector[0]] / most.max(1.0), edges.point(sector[0]));
            sector.iter().for_each(|&corner| points[corner] = point);
        }
        (0..self.normals.len()).for_each(|face| rebuild.copy_face(face, false, |corner| points[corner]));
        let mut rims = self.add_strips(&mut rebuild, &points, segments);
        rims.sort_by_key(|(corner, _)| edges.point(*corner));
        for around in rims.chunk_by(|a, b| edges.point(a.0) == edges.point(b.0)) {
            self.add_cap(&mut rebuild, around, segments);
        }
        without_orphans(rebuild.finish()?, &self.mesh.loose_points())
    }

    /// Returns the ends of the strips, each with a corner at its point, and running the way that a cap does.
    fn add_strips(&self, rebuild: &mut Rebuild, points: &[u32], segments: u32) -> Vec<(usize, Vec<u32>)> {
        let (edges, mut arcs, mut rims) = (&self.edges, BTreeMap::<_, Vec<u32>>::new(), Vec::new());
        let pairs = (0..points.len())
            .filter(|&corner| self.is_cut[corner])
            .filter_map(|corner| Some((corner, edges.twin(corner)?)));
        for (corner, twin) in pairs.filter(|(corner, twin)| corner < twin) {
            let weight =
                ((1.0 + self.normals[edges.face(corner)].dot(self.normals[edges.face(twin)])) / 2.0).max(0.0).sqrt();
            let (next, along) = (edges.next(corner), directions(self.mesh, edges, corner)[0]);
            let [start, end] = [(corner, edges.next(twin)), (next, twin)].map(|(own, other)| {
                let (ends, old) = ([points[own], points[other]], edges.point(own));
                // Two bevels that meet share their arc.
                if let Some(arc) =
                    arcs.get(&[ends[1], ends[0]]).or(arcs.get(&ends)).filter(|_| self.meeting[old as usize] == 2)
                {
                    return if arc[0] == ends[0] { arc.clone() } else { arc.iter().rev().copied().collect() };
                }
                let [from, to] = ends.map(|end| rebuild.positions[end as usize]);
                let back =
                    if self.meeting[old as usize] > 2 { (from.midpoint(to) - self.at(own)).dot(along) } else { 0.0 };
                let on_arc = |step: u32| {
                    let (share, rest) = (step as f32 / segments as f32, 1.0 - step as f32 / segments as f32);
                    let weights = Vec3::new(rest * rest, 2.0 * weight * share * rest, share * share);
                    let position =
                        glam::Mat3::from_cols(from, self.at(own) + along * back, to) * weights / weights.element_sum();
                    if step == 0 || ends[0] == ends[1] {
                        ends[0]
                    } else if step == segments {
                        ends[1]
                    } else {
                        rebuild.point(position, old)
                    }
                };
                let arc = Vec::from_iter((0..=segments).map(on_arc));
                arcs.insert(ends, arc.clone());
                arc
            });
            for (a, b) in start.array_windows::<2>().zip(end.array_windows::<2>()) {
                rebuild.face(edges.face(corner), [(a[0], corner), (a[1], corner), (b[1], next), (b[0], next)]);
            }
            rims.extend([(corner, start.into_iter().rev().collect()), (next, end)]);
        }
        rims
    }

    fn add_cap(&self, rebuild: &mut Rebuild, around: &[(usize, Vec<u32>)], segments: u32) {
        let (corner, mut rest) = (around[0].0, BTreeMap::from_iter(around.iter().map(|(_, arc)| (arc[0], arc))));
        while let Some((_, first)) = rest.pop_first().filter(|_| around.len() > 2) {
            let mut outline = first.clone();
            while let Some(arc) = rest.remove(&outline[outline.len() - 1]) {
                outline.extend(&arc[1..]);
            }
            if segments == 1 {
                rebuild.face(self.edges.face(corner), outline.into_iter().map(|point| (point, corner)));
                continue;
            }
            let mean = outline[1..].iter().map(|&point| rebuild.positions[point as usize]).sum::<Vec3>()
                / (outline.len() - 1) as f32;
            // This share puts the corner of a rounded box on its sphere.
            let (top, axis) = (mean.lerp(self.at(corner), 0.266), (self.at(corner) - mean).normalize_or_zero());
            let (rings, rim) =
                (segments.div_ceil(2), Vec::from_iter(outline.iter().map(|&point| rebuild.positions[point as usize])));
            let is_closed = outline.first() == outline.last();
            for share in (1..=rings).map(|ring| ring as f32 / rings as f32) {
                let on_dome =
                    |from: &Vec3| from.lerp(top, share) + axis * (top - from).dot(axis) * share * (1.0 - share) * 1.15;
                let count = if share == 1.0 { 1 } else { rim.len() - usize::from(is_closed) };
                let inner = Vec::from_iter(
                    rim[..count].iter().map(|from| rebuild.point(on_dome(from), self.edges.point(corner))),
                );
                let inner = Vec::from_iter(inner.into_iter().cycle().take(rim.len()));
                for (&[a, b], &[d, c]) in outline.array_windows().zip(inner.array_windows()) {
                    rebuild.face(self.edges.face(corner), [a, b, c, d].map(|point| (point, corner)));
                }
                outline = inner;
            }
        }
    }
}
