//! Catmull-Clark subdivision. All that depends on the faces alone is a [`Plan`], which moved points can use again.

use super::edges::Edges;
use super::rebuild::{Mixes, is_normal};
use glam::Vec3;
use nestwire_graph::geometry::positions_to_fill;
use nestwire_graph::{Attribute, Domain, IndexLists, Mesh, Result};
use std::sync::{Mutex, MutexGuard, PoisonError};

#[derive(PartialEq)]
pub struct Rules {
    pub levels: u32,
    pub keeps_corners: bool,
    /// From 0 for smooth to 1 for sharp, for the edge of each corner. It is empty if all are smooth.
    pub creases: Vec<f32>,
}

struct Level {
    coarse_faces: IndexLists,
    face_points: Mixes,
    /// The old points and then those of edges and line segments, from the old points and then the face points.
    other_points: Mixes,
}

pub struct Plan {
    levels: Vec<Level>,
    /// It has the final faces and lines, which all results share.
    pattern: Mesh,
    /// The attributes of the last run, and what they became.
    carried: Mutex<Vec<[Attribute; 2]>>,
    /// The memory in which a level's old points and face points lie together.
    scratch: Mutex<Vec<f32>>,
}

fn lock<T>(kept: &Mutex<T>) -> MutexGuard<'_, T> {
    kept.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The points and the faces of the result, at most.
pub fn size(mesh: &Mesh, levels: u32) -> u64 {
    let (corners, segments) = (mesh.faces().corners().len() as u64, mesh.lines().corners().len() as u64);
    let faces = corners.saturating_mul(4u64.saturating_pow(levels - 1));
    let on_lines = segments.saturating_mul(2u64.saturating_pow(levels));
    faces.saturating_mul(2).saturating_add(on_lines).saturating_add(mesh.positions().len() as u64)
}

impl Plan {
    pub fn new(mesh: &Mesh, rules: &Rules) -> Result<Self> {
        let mut net = Net {
            points: mesh.positions().len(),
            faces: mesh.faces().clone(),
            lines: mesh.lines().clone(),
            creases: rules.creases.clone(),
        };
        let levels = Vec::from_iter((0..rules.levels).map(|_| net.refine(rules.keeps_corners)));
        Ok(Self {
            levels,
            pattern: Mesh::with_lines(vec![Vec3::ZERO; net.points], net.faces, net.lines)?,
            carried: Mutex::default(),
            scratch: Mutex::default(),
        })
    }

    pub fn apply(&self, mesh: &Mesh) -> Result<Mesh> {
        let positions = self.on_points(bytemuck::cast_slice(mesh.positions()), 3);
        let mut fine = self.pattern.with_positions(bytemuck::cast_vec(positions))?;
        let (last, mut carried) = (std::mem::take(&mut *lock(&self.carried)), Vec::new());
        for (name, coarse) in mesh.attributes().filter(|(name, _)| !is_normal(name)) {
            let known = last.iter().find(|[before, _]| before == coarse);
            carried.push([coarse.clone(), known.map_or_else(|| self.carry(coarse), |[_, refined]| refined.clone())]);
            fine.set_attribute(name, carried[carried.len() - 1][1].clone())?;
        }
        *lock(&self.carried) = carried;
        let slots = Vec::from_iter((0..mesh.faces().len()).map(|face| mesh.material_slot(face) as u32));
        if slots.iter().any(|&slot| slot != 0) {
            fine.set_material_slots(self.on_faces(slots, 1))?;
        }
        fine.set_materials(mesh.materials().to_vec());
        Ok(fine)
    }

    /// What is on points is smoothed as they are, and what is on corners is spread evenly over each face.
    fn carry(&self, coarse: &Attribute) -> Attribute {
        let (numbers, width) = (coarse.numbers(), coarse.width());
        let fine = match coarse.domain() {
            Domain::Point => self.on_points(numbers, width),
            Domain::Corner => {
                self.levels.iter().fold(numbers.to_vec(), |numbers, level| level.on_corners(&numbers, width))
            }
            _ => self.on_faces(numbers.to_vec(), width),
        };
        Attribute::new(coarse.domain(), width, fine)
    }

    fn on_points(&self, numbers: &[f32], width: usize) -> Vec<f32> {
        let mut known = std::mem::take(&mut *lock(&self.scratch));
        let finest = self.levels.iter().fold(numbers.to_vec(), |coarse, level| {
            let (others, all) = (level.other_points.len() * width, level.other_points.len() + level.face_points.len());
            let mut fine = if width == 3 { bytemuck::cast_vec(positions_to_fill(all)) } else { vec![0.0; all * width] };
            level.face_points.apply_into(&coarse, width, &mut fine[others..]);
            known.clear();
            known.extend_from_slice(&coarse);
            known.extend_from_slice(&fine[others..]);
            level.other_points.apply_into(&known, width, &mut fine[..others]);
            fine
        });
        *lock(&self.scratch) = known;
        finest
    }

    fn on_faces<T: Copy>(&self, values: Vec<T>, width: usize) -> Vec<T> {
        self.levels.iter().fold(values, |values, level| {
            level
                .coarse_faces
                .iter()
                .zip(values.chunks(width))
                .flat_map(|(face, value)| value.repeat(face.len()))
                .collect()
        })
    }
}

impl Level {
    fn on_corners(&self, numbers: &[f32], width: usize) -> Vec<f32> {
        let mut fine = Vec::with_capacity(4 * numbers.len());
        for face in self.coarse_faces.ranges() {
            let at = |corner: usize, channel: usize| numbers[(face.start + corner % face.len()) * width + channel];
            let mean = |channel| (0..face.len()).map(|corner| at(corner, channel)).sum::<f32>() / face.len() as f32;
            let centre: [f32; 4] = std::array::from_fn(|channel| if channel < width { mean(channel) } else { 0.0 });
            for corner in 0..face.len() {
                let toward =
                    |other: usize| (0..width).map(move |channel| (at(corner, channel) + at(other, channel)) / 2.0);
                fine.extend(
                    toward(corner)
                        .chain(toward(corner + 1))
                        .chain(centre.into_iter().take(width))
                        .chain(toward(corner + face.len() - 1)),
                );
            }
        }
        fine
    }
}

struct Net {
    points: usize,
    faces: IndexLists,
    lines: IndexLists,
    creases: Vec<f32>,
}

/// An edge or a line segment, as seen from one of its ends.
#[derive(Clone, Copy)]
struct Spoke {
    point: u32,
    to: u32,
    sharpness: f32,
    /// The points of its two faces.
    beside: [u32; 2],
}

impl Net {
    fn refine(&mut self, keeps_corners: bool) -> Level {
        let (edges, points) = (Edges::of(&self.faces), self.points as u32);
        let crease = |corner: u32| self.creases.get(corner as usize).copied().unwrap_or(0.0);
        let of_edges = edges.all.iter().map(|edge| Spoke {
            point: edge.ends[0],
            to: edge.ends[1],
            sharpness: if edge.uses == 2 { crease(edge.corners[0]).max(crease(edge.corners[1])) } else { 1.0 },
            beside: edge.corners.map(|corner| points + edges.face(corner as usize) as u32),
        });
        let segments = self.lines.iter().flat_map(|line| line.array_windows());
        let halves = Vec::from_iter(of_edges.chain(segments.map(|&[point, to]| Spoke {
            point,
            to,
            sharpness: 1.0,
            beside: [0; 2],
        })));
        let mut spokes =
            Vec::from_iter(halves.iter().flat_map(|&half| [half, Spoke { point: half.to, to: half.point, ..half }]));
        spokes.sort_by_key(|spoke| spoke.point);

        let (mut face_points, mut other_points, mut rest) = (Mixes::default(), Mixes::default(), &spokes[..]);
        self.faces.iter().for_each(|face| face_points.push(face.iter().map(|&point| (point, 1.0 / face.len() as f32))));
        for point in 0..points {
            let own =
                rest.split_off(..rest.iter().take_while(|spoke| spoke.point == point).count()).unwrap_or_default();
            other_points.push(point_mask(point, own, keeps_corners));
        }
        for &Spoke { point, to, sharpness, beside } in &halves {
            let [end, face] = [(1.0 + sharpness) / 4.0, (1.0 - sharpness) / 4.0];
            other_points.push(
                [(point, end), (to, end), (beside[0], face), (beside[1], face)]
                    .into_iter()
                    .filter(|term| term.1 != 0.0),
            );
        }

        let (first_face_point, middle) = (other_points.len() as u32, |corner: usize| points + edges.of_corner[corner]);
        let corners = 0..self.faces.corners().len();
        let quad = |corner| {
            [
                edges.point(corner),
                middle(corner),
                first_face_point + edges.face(corner) as u32,
                middle(edges.previous(corner)),
            ]
        };
        let faces = corners.clone().map(quad).collect();
        let creases = corners
            .filter(|_| !self.creases.is_empty())
            .flat_map(|corner| [crease(corner as u32), 0.0, 0.0, crease(edges.previous(corner) as u32)]);
        let (creases, mut middles) = (creases.collect(), points + edges.all.len() as u32..);
        let halved = |line: &[u32]| {
            Vec::from_iter(
                [line[0]].into_iter().chain(line[1..].iter().zip(&mut middles).flat_map(|(&to, middle)| [middle, to])),
            )
        };
        let lines = self.lines.iter().map(halved).collect();
        let coarse =
            std::mem::replace(self, Self { points: other_points.len() + face_points.len(), faces, lines, creases });
        Level { coarse_faces: coarse.faces, face_points, other_points }
    }
}

/// The smooth rule, blended with that of a crease for two sharp edges, or of a corner for more.
fn point_mask(point: u32, spokes: &[Spoke], keeps_corners: bool) -> Vec<(u32, f32)> {
    let (sharp, valence) = (Vec::from_iter(spokes.iter().filter(|spoke| spoke.sharpness > 0.0)), spokes.len() as f32);
    let sharpness = sharp.iter().map(|spoke| spoke.sharpness).sum::<f32>() / sharp.len().max(1) as f32;
    let is_faces_corner =
        spokes.len() == 2 && sharp.len() == 2 && spokes[0].beside[0] != 0 && spokes[0].beside[0] == spokes[0].beside[1];
    let (share, mut mask) = match sharp[..] {
        _ if spokes.len() < 2 || is_faces_corner && keeps_corners => return vec![(point, 1.0)],
        [] | [_] => (0.0, Vec::new()),
        [a, b] => (sharpness, vec![(point, 0.75 * sharpness), (a.to, 0.125 * sharpness), (b.to, 0.125 * sharpness)]),
        _ => (sharpness, vec![(point, sharpness)]),
    };
    if share < 1.0 {
        let (weight, first) = ((1.0 - share) / (valence * valence), mask.len());
        mask.extend(spokes.iter().flat_map(|spoke| spoke.beside).map(|face| (face, weight / 2.0)));
        // Each face comes up once for each of its two edges here.
        mask[first..].sort_by_key(|term| term.0);
        mask.dedup_by(|later, earlier| (later.0 == earlier.0).then(|| earlier.1 += later.1).is_some());
        mask.extend(
            spokes.iter().map(|spoke| (spoke.to, weight)).chain([(point, (1.0 - share) * (valence - 2.0) / valence)]),
        );
    }
    mask
}
