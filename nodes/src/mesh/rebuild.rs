//! Making a mesh out of another, so that attributes and materials come along.

use glam::Vec3;
use nestwire_graph::{Attribute, Domain, IndexLists, Mesh, Result};
use rayon::prelude::*;

/// For each new element, the old ones that it is a weighted sum of.
#[derive(Default)]
pub struct Mixes {
    ends: Vec<u32>,
    terms: Vec<(u32, f32)>,
}

impl Mixes {
    pub fn push(&mut self, terms: impl IntoIterator<Item = (u32, f32)>) {
        self.terms.extend(terms);
        self.ends.push(self.terms.len() as u32);
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// From `width` numbers for each old element to as many for each new one.
    pub fn apply(&self, numbers: &[f32], width: usize) -> Vec<f32> {
        let mut mixed = vec![0.0; self.len() * width];
        self.apply_into(numbers, width, &mut mixed);
        mixed
    }

    pub fn apply_into(&self, numbers: &[f32], width: usize, mixed: &mut [f32]) {
        [Self::sum::<1>, Self::sum::<2>, Self::sum::<3>, Self::sum::<4>][width - 1](self, numbers, mixed);
    }

    fn sum<const N: usize>(&self, numbers: &[f32], mixed: &mut [f32]) {
        const SHARE: usize = 8192;
        let values = numbers.as_chunks::<N>().0;
        mixed.as_chunks_mut::<N>().0.par_chunks_mut(SHARE).enumerate().for_each(|(share, sums)| {
            let mut start = (share * SHARE).checked_sub(1).map_or(0, |before| self.ends[before] as usize);
            for (sum, &end) in sums.iter_mut().zip(&self.ends[share * SHARE..]) {
                *sum = self.terms[start..end as usize].iter().fold([0.0; N], |sum, &(old, weight)| {
                    let value = values[old as usize];
                    std::array::from_fn(|channel| sum[channel] + value[channel] * weight)
                });
                start = end as usize;
            }
        });
    }
}

pub struct Rebuild<'a> {
    source: &'a Mesh,
    pub positions: Vec<Vec3>,
    points: Mixes,
    faces: IndexLists,
    corners: Mixes,
    origins: Vec<Option<u32>>,
    pub lines: IndexLists,
    /// Whether stored normals and tangents still hold.
    pub keeps_normals: bool,
}

impl<'a> Rebuild<'a> {
    pub fn new(source: &'a Mesh) -> Self {
        let (positions, points, faces, corners, origins, lines) = Default::default();
        Self { source, positions, points, faces, corners, origins, lines, keeps_normals: false }
    }

    /// With all points and lines as they are, and no faces yet.
    pub fn with_points(source: &'a Mesh) -> Self {
        let mut rebuild = Self { lines: source.lines().clone(), ..Self::new(source) };
        source.positions().iter().zip(0..).for_each(|(&position, point)| _ = rebuild.point(position, point));
        rebuild
    }

    /// A new point with the attributes of an old one.
    pub fn point(&mut self, position: Vec3, like: u32) -> u32 {
        self.mixed_point(position, [(like, 1.0)])
    }

    pub fn mixed_point(&mut self, position: Vec3, mix: impl IntoIterator<Item = (u32, f32)>) -> u32 {
        self.points.push(mix);
        self.positions.push(position);
        self.positions.len() as u32 - 1
    }

    /// A new face with the attributes of an old one. Each corner is a new point, and the old corner that it is like.
    ///
    /// Repeats in a row are dropped, and with them a face that has fewer than three corners left.
    pub fn face(&mut self, like: usize, corners: impl IntoIterator<Item = (u32, usize)>) {
        self.mixed_face(Some(like), corners.into_iter().map(|(point, corner)| (point, [(corner as u32, 1.0)])));
    }

    pub fn mixed_face<Mix: IntoIterator<Item = (u32, f32)>>(
        &mut self,
        like: Option<usize>,
        corners: impl IntoIterator<Item = (u32, Mix)>,
    ) {
        let mut corners = Vec::from_iter(corners);
        corners.dedup_by_key(|corner| corner.0);
        if corners.len() > 1 && corners[0].0 == corners[corners.len() - 1].0 {
            corners.pop();
        }
        if corners.len() >= 3 {
            self.faces.push(corners.iter().map(|corner| corner.0));
            corners.into_iter().for_each(|(_, mix)| self.corners.push(mix));
            self.origins.push(like.map(|face| face as u32));
        }
    }

    /// A face that is made of nothing old.
    pub fn bare_face(&mut self, points: impl IntoIterator<Item = u32>) {
        self.mixed_face(None, points.into_iter().map(|point| (point, [])));
    }

    /// An old face, with the new point at each of its corners.
    pub fn copy_face(&mut self, face: usize, is_turned: bool, point_at: impl Fn(usize) -> u32) {
        let std::ops::Range { start, end } = self.source.faces().range(face);
        // Backwards from the first corner, it keeps its triangles.
        let corners =
            (start..end).map(|corner| if is_turned && corner > start { start + end - corner } else { corner });
        self.face(face, corners.map(|corner| (point_at(corner), corner)));
    }

    pub fn face_count(&self) -> usize {
        self.faces.len()
    }

    pub fn finish(self) -> Result<Mesh> {
        let (source, mut faces) = (self.source, Mixes::default());
        self.origins.iter().for_each(|origin| faces.push(origin.map(|face| (face, 1.0))));
        let mut mesh = Mesh::with_lines(self.positions, self.faces, self.lines)?;
        for (name, attribute) in source.attributes().filter(|(name, _)| self.keeps_normals || !is_normal(name)) {
            let mixes = match attribute.domain() {
                Domain::Point => &self.points,
                Domain::Corner => &self.corners,
                _ => &faces,
            };
            let numbers = mixes.apply(attribute.numbers(), attribute.width());
            mesh.set_attribute(name, Attribute::new(attribute.domain(), attribute.width(), numbers))?;
        }
        // What is made of lines has their slot, and what is made of outlines has that of the first.
        let bare = if source.lines().is_empty() && !source.faces().is_empty() { source.material_slot(0) } else { 0 };
        let slots =
            self.origins.iter().map(|origin| origin.map_or(bare, |face| source.material_slot(face as usize)) as u32);
        mesh.set_material_slots(slots.collect())?;
        mesh.set_materials(source.materials().to_vec());
        mesh.set_faceted(source.is_faceted());
        Ok(mesh)
    }
}

pub fn is_normal(attribute: &str) -> bool {
    [Attribute::NORMAL, Attribute::TANGENT].contains(&attribute)
}

/// Without the points that are not kept, and what uses those. A line is cut where it loses a point.
pub fn keep_points(mesh: &Mesh, is_kept: &[bool], keeps_face: impl Fn(usize) -> bool) -> Result<Mesh> {
    let mut rebuild = Rebuild { keeps_normals: true, ..Rebuild::new(mesh) };
    let kept = mesh.positions().iter().zip(0..).zip(is_kept);
    let renumbered = Vec::from_iter(
        kept.map(|((&position, point), &is_kept)| if is_kept { rebuild.point(position, point) } else { 0 }),
    );
    for (face, points) in mesh.faces().iter().enumerate() {
        if keeps_face(face) && points.iter().all(|&point| is_kept[point as usize]) {
            rebuild.copy_face(face, false, |corner| renumbered[mesh.faces().corners()[corner] as usize]);
        }
    }
    let pieces = mesh.lines().iter().flat_map(|line| line.split(|&point| !is_kept[point as usize]));
    rebuild.lines.extend(
        pieces.filter(|piece| piece.len() > 1).map(|piece| piece.iter().map(|&point| renumbered[point as usize])),
    );
    rebuild.finish()
}

/// Without the points that have become loose. `loose` has those that were so before, by their present numbers.
pub fn without_orphans(mesh: Mesh, loose: &[u32]) -> Result<Mesh> {
    let mut is_kept = vec![true; mesh.positions().len()];
    mesh.loose_points().into_iter().for_each(|point| is_kept[point as usize] = false);
    loose.iter().for_each(|&point| is_kept[point as usize] = true);
    if is_kept.contains(&false) { keep_points(&mesh, &is_kept, |_| true) } else { Ok(mesh) }
}
