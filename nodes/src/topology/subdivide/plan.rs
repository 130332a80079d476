//! All levels of one subdivision, and how they carry positions and attributes.
//!
//! | On | Floats and weights | Ints and Bools |
//! |---|---|---|
//! | points | smoothed as the positions are | of one old point that it is made of |
//! | corners | spread evenly over each face | of the corner that the quad was made of |
//! | faces | of the old face | the same |
//! | edges | of the old edge, and zero within a face | the same |
//!
//! UVs that are to be smoothed go to corners, and are subdivided as a mesh of their [islands](super::uv_islands).

use super::level::{Boundary, Level};
use super::uv_islands::UvIslands;
use nestwire_graph::geometry::{AttributeType, Meaning, Stencils, positions_to_fill};
use nestwire_graph::{Attribute, Domain, IndexLists, Mesh, Result};
use std::array::from_fn;
use std::sync::{Mutex, MutexGuard, PoisonError};

#[derive(Clone, PartialEq)]
pub struct Rules {
    pub levels: u32,
    pub boundary: Boundary,
    /// From 0 for smooth to 1 for sharp, for the edge of each corner. It is empty if all are smooth.
    pub creases: Vec<f32>,
    pub smooths_uvs: bool,
}

pub struct Plan {
    levels: Vec<Level>,
    /// It has the final faces and lines, which all results share.
    pattern: Mesh,
    /// For the islands of UVs, if those are smoothed.
    uv_rules: Option<Rules>,
    /// The attributes of the last run, and what they became.
    carried: Mutex<Vec<[Attribute; 2]>>,
    /// The memory in which a level's old points and face points lie together.
    scratch: Mutex<Vec<f32>>,
}

fn lock<T>(kept: &Mutex<T>) -> MutexGuard<'_, T> {
    kept.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Plan {
    pub fn new(mesh: &Mesh, rules: &Rules) -> Result<Self> {
        let mut pattern = mesh.clone();
        let mut creases = rules.creases.clone();
        let mut levels = Vec::new();
        for _ in 0..rules.levels {
            let (level, fine) = Level::refine(&pattern, &creases, rules.boundary)?;
            if !creases.is_empty() {
                creases = level.along_edges(&creases);
            }
            levels.push(level);
            pattern = fine;
        }
        let uv_rules =
            rules.smooths_uvs.then(|| Rules { boundary: Boundary::Linear, smooths_uvs: false, ..rules.clone() });
        Ok(Self { levels, pattern, uv_rules, carried: Mutex::default(), scratch: Mutex::default() })
    }

    pub fn apply(&self, mesh: &Mesh) -> Result<Mesh> {
        let positions = self.smooth(bytemuck::cast_slice(mesh.positions()), 3);
        let mut fine = self.pattern.with_positions(bytemuck::cast_vec(positions))?;
        let last = std::mem::take(&mut *lock(&self.carried));
        let mut carried = Vec::new();
        for (name, coarse) in mesh.attributes().filter(|(_, attribute)| !attribute.meaning().is_shading()) {
            let known = last.iter().find(|[before, _]| before.is_identical(coarse));
            let refined = match (known, &self.uv_rules) {
                (Some([_, refined]), _) => refined.clone(),
                (None, Some(rules)) if are_uvs_of_faces(mesh, coarse) => self.smooth_uvs(mesh, coarse, rules)?,
                (None, _) => self.carry(mesh, coarse),
            };
            fine.set_attribute(name, refined.clone())?;
            carried.push([coarse.clone(), refined]);
        }
        *lock(&self.carried) = carried;
        if (0..mesh.faces().len()).any(|face| mesh.material_slot(face) != 0) {
            let slots = self.old_faces().map(|face| mesh.material_slot(face as usize) as u32);
            fine.set_material_slots(slots.collect())?;
        }
        fine.set_materials(mesh.materials().to_vec());
        Ok(fine)
    }

    fn carry(&self, mesh: &Mesh, coarse: &Attribute) -> Attribute {
        let width = coarse.width();
        let fine = match (coarse.domain(), coarse.value_type()) {
            (Domain::Point, AttributeType::Float) => {
                Attribute::new(Domain::Point, width, self.smooth(coarse.numbers(), width))
            }
            (Domain::Point, AttributeType::Weights) => self.levels.iter().fold(coarse.clone(), smooth_weights),
            (Domain::Point, _) => Stencils::picking(self.old_points()).carry(coarse),
            (Domain::Corner, AttributeType::Float) => {
                let spread = |numbers: Vec<f32>, level| spread_over_faces(level, &numbers, width);
                Attribute::new(Domain::Corner, width, self.levels.iter().fold(coarse.numbers().to_vec(), spread))
            }
            (Domain::Corner, _) => Stencils::picking(self.old_corners()).carry(coarse),
            (Domain::Face, _) => Stencils::picking(self.old_faces()).carry(coarse),
            _ => Stencils::picking(self.old_edges(mesh)).carry(coarse),
        };
        let fine = fine.with_meaning(coarse.meaning());
        match coarse.on_strokes() {
            Some(strokes) if coarse.domain() == Domain::Corner => fine.with_strokes(self.carry(mesh, strokes)),
            _ => fine,
        }
    }

    fn smooth_uvs(&self, mesh: &Mesh, coarse: &Attribute, rules: &Rules) -> Result<Attribute> {
        let islands = UvIslands::of(mesh, &mesh.converted(coarse, Domain::Corner))?;
        // The islands have the same faces in the same order, so their new corners are the surface's too.
        let plan = Self::new(&islands.mesh, rules)?;
        let on_points = plan.smooth(islands.uvs.as_flattened(), 2);
        let on_points = on_points.as_chunks::<2>().0;
        let on_corners = plan.pattern.faces().corners().iter().map(|&point| on_points[point as usize]);
        let fine = Attribute::floats(Domain::Corner, on_corners).with_meaning(Meaning::Uv);
        Ok(match coarse.on_strokes() {
            Some(strokes) if mesh.has_strokes() => fine.with_strokes(self.carry(mesh, strokes)),
            _ => fine,
        })
    }

    /// From `width` floats on each old point to as many on each new one.
    fn smooth(&self, numbers: &[f32], width: usize) -> Vec<f32> {
        let mut known = std::mem::take(&mut *lock(&self.scratch));
        let mut coarse = numbers.to_vec();
        for level in &self.levels {
            let count = level.fine_points();
            let mut fine =
                if width == 3 { bytemuck::cast_vec(positions_to_fill(count)) } else { vec![0.0; count * width] };
            let (others, of_faces) = fine.split_at_mut(level.other_points.len() * width);
            level.face_points.apply_into(&coarse, width, of_faces);
            known.clear();
            known.extend_from_slice(&coarse);
            known.extend_from_slice(of_faces);
            level.other_points.apply_into(&known, width, others);
            coarse = fine;
        }
        *lock(&self.scratch) = known;
        coarse
    }

    /// For each new point, an old one that it is made of. An old point keeps its own.
    fn old_points(&self) -> Vec<u32> {
        let mut olds = Vec::from_iter(0..self.levels[0].coarse_points as u32);
        for level in &self.levels {
            let middles = (level.coarse_points..level.other_points.len()).map(|point| level.other_points.terms(point));
            let centres = (0..level.face_points.len()).map(|face| level.face_points.terms(face));
            for terms in middles.chain(centres) {
                olds.push(olds[terms[0].0 as usize]);
            }
        }
        olds
    }

    /// The new faces that each old corner becomes. They follow one another.
    fn quads_per_corner(&self) -> usize {
        4_usize.pow(self.levels.len() as u32 - 1)
    }

    fn old_corners(&self) -> impl Iterator<Item = u32> {
        (0..self.pattern.count(Domain::Corner)).map(|corner| (corner / (4 * self.quads_per_corner())) as u32)
    }

    fn old_faces(&self) -> impl Iterator<Item = u32> {
        let faces = (0..).zip(self.levels[0].coarse_faces.ranges());
        faces.flat_map(|(face, corners)| std::iter::repeat_n(face, corners.len() * self.quads_per_corner()))
    }

    /// For each new edge, the old one that it is a piece of.
    fn old_edges(&self, mesh: &Mesh) -> Vec<Option<u32>> {
        let coarse = mesh.adjacency();
        let fine = self.pattern.adjacency();
        let mut of_corners =
            Vec::from_iter((0..mesh.count(Domain::Corner)).map(|own| Some(coarse.edge_of(own) as u32)));
        for level in &self.levels {
            of_corners = level.along_edges(&of_corners);
        }
        let mut olds = vec![None; fine.edges().len()];
        for (corner, old) in of_corners.into_iter().enumerate() {
            olds[fine.edge_of(corner)] = old;
        }
        for (old_line, line) in mesh.lines().iter().zip(self.pattern.lines().iter()) {
            for (piece, &[from, to]) in line.array_windows().enumerate() {
                let segment = piece >> self.levels.len();
                if let Some(edge) = fine.edge_between(from, to) {
                    olds[edge] = coarse.edge_between(old_line[segment], old_line[segment + 1]).map(|old| old as u32);
                }
            }
        }
        olds
    }
}

fn are_uvs_of_faces(mesh: &Mesh, attribute: &Attribute) -> bool {
    let varies_over_faces = matches!(attribute.domain(), Domain::Point | Domain::Corner);
    attribute.meaning() == Meaning::Uv && varies_over_faces && !mesh.faces().is_empty()
}

/// The same sums as for floats, over only the weights that are not zero.
fn smooth_weights(coarse: Attribute, level: &Level) -> Attribute {
    let of_faces = level.face_points.carry(&coarse);
    let before_face_points = |others: &Attribute, count: usize| {
        let shifted = of_faces.nonzero().map(|(face, weight)| (count as u32 + face, weight));
        Attribute::weights(count + level.face_points.len(), others.nonzero().chain(shifted).collect())
    };
    let others = level.other_points.carry(&before_face_points(&coarse, level.coarse_points));
    before_face_points(&others, level.other_points.len())
}

/// Bilinear interpolation of `width` floats on each corner.
fn spread_over_faces(level: &Level, numbers: &[f32], width: usize) -> Vec<f32> {
    [spread::<1>, spread::<2>, spread::<3>, spread::<4>][width - 1](&level.coarse_faces, numbers)
}

fn spread<const N: usize>(faces: &IndexLists, numbers: &[f32]) -> Vec<f32>
where
    [f32; N]: Default,
{
    let fine = faces.per_corner(|face, quads: &mut [[[f32; N]; 4]]| {
        let values = &numbers.as_chunks::<N>().0[faces.range(face)];
        let centre = from_fn(|channel| values.iter().map(|value| value[channel]).sum::<f32>() / values.len() as f32);
        let mut before = &values[values.len() - 1];
        for (corner, (quad, own)) in quads.iter_mut().zip(values).enumerate() {
            let halfway_to = |other: &[f32; N]| from_fn(|channel| (own[channel] + other[channel]) / 2.0);
            *quad = [*own, halfway_to(values.get(corner + 1).unwrap_or(&values[0])), centre, halfway_to(before)];
            before = own;
        }
    });
    fine.into_flattened().into_flattened()
}
