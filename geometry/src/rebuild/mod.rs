//! Making a mesh out of another, so that attributes, materials and links come along.
//!
//! An algorithm says which old elements each new one is made of. [`Lineage`] does the rest.

mod lineage;
mod subset;

pub(crate) use lineage::Lineage;

use crate::attribute::Picks;
use crate::{Domain, Error, IndexLists, Mesh, Result, Stencils, Topology, first_flagged};
use glam::Vec3;
use smallvec::SmallVec;
use std::sync::Arc;

/// A new mesh in the making, each element of which says which elements of a source mesh it is like.
///
/// All attributes then follow by their types and meanings, and so do materials. An edge takes the attributes of the
/// old edge that it lies along, and any other edge has zeros. Stored normals and tangents are dropped, unless you
/// [keep](Self::keep_normals) them.
///
/// A number that is out of range is an error when you finish, but the methods that read an old face panic at once.
pub struct Rebuild<'a> {
    source: &'a Mesh,
    positions: Vec<Vec3>,
    faces: IndexLists,
    lines: IndexLists,
    old_points: Stencils,
    old_corners: Picks,
    old_faces: Picks,
    blended_corners: Stencils,
    keeps_normals: bool,
}

impl<'a> Rebuild<'a> {
    /// With nothing in it yet.
    pub fn new(source: &'a Mesh) -> Self {
        Self {
            source,
            positions: Vec::new(),
            faces: IndexLists::default(),
            lines: IndexLists::default(),
            old_points: Stencils::default(),
            old_corners: Picks::default(),
            old_faces: Picks::default(),
            blended_corners: Stencils::default(),
            keeps_normals: false,
        }
    }

    /// With all points and lines as they are, under their old numbers, and no faces yet.
    pub fn with_points(source: &'a Mesh) -> Self {
        Self {
            positions: source.positions().to_vec(),
            lines: source.lines().clone(),
            old_points: Stencils::picking(0..source.positions().len() as u32),
            ..Self::new(source)
        }
    }

    /// Says that stored normals and tangents still hold, since the surface is where it was.
    pub fn keep_normals(&mut self) {
        self.keeps_normals = true;
    }

    /// Adds a point with the attributes of an old one, and returns its number.
    #[inline]
    pub fn point(&mut self, position: Vec3, like: u32) -> u32 {
        self.mixed_point(position, [(like, 1.0)])
    }

    /// Adds a point whose attributes are a weighted sum of old points', and returns its number.
    #[inline]
    pub fn mixed_point(&mut self, position: Vec3, mix: impl IntoIterator<Item = (u32, f32)>) -> u32 {
        self.old_points.push(mix);
        self.positions.push(position);
        self.positions.len() as u32 - 1
    }

    /// Where the points so far are.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// The same, to move them.
    pub fn positions_mut(&mut self) -> &mut [Vec3] {
        &mut self.positions
    }

    /// Adds a face with the attributes of an old one. Each corner is a new point, and the old corner that it is like.
    ///
    /// Repeats in a row are dropped, and with them a face that has fewer than three corners left.
    pub fn face(&mut self, like: usize, corners: impl IntoIterator<Item = (u32, usize)>) {
        self.add_face(Some(like), corners.into_iter().map(|(point, corner)| (point, Some(corner))).collect());
    }

    /// The same for three corners, and quicker.
    #[inline(always)]
    pub fn triangle(&mut self, like: usize, corners: [(u32, usize); 3]) {
        let points @ [a, b, c] = corners.map(|(point, _)| point);
        if a != b && b != c && c != a {
            self.faces.push(points);
            self.old_corners.push_all(corners.map(|(_, corner)| corner));
            self.old_faces.push(Some(like));
        }
    }

    /// Likewise for four.
    #[inline(always)]
    pub fn quad(&mut self, like: usize, corners: [(u32, usize); 4]) {
        let points @ [a, b, c, d] = corners.map(|(point, _)| point);
        if a == b || b == c || c == d || d == a {
            return self.face(like, corners);
        }
        self.faces.push(points);
        self.old_corners.push_all(corners.map(|(_, corner)| corner));
        self.old_faces.push(Some(like));
    }

    /// The same, with each corner a weighted sum of old corners. A corner without any takes its point's values.
    pub fn mixed_face<Mix: IntoIterator<Item = (u32, f32)>>(
        &mut self,
        like: Option<usize>,
        corners: impl IntoIterator<Item = (u32, Mix)>,
    ) {
        let corners = corners.into_iter().map(|(point, mix)| (point, self.corner_for(mix))).collect();
        self.add_face(like, corners);
    }

    /// The one corner, old or blended, that stands for a weighted sum of such.
    fn corner_for(&mut self, mix: impl IntoIterator<Item = (u32, f32)>) -> Option<usize> {
        let old_count = self.source.count(Domain::Corner);
        let mut terms = SmallVec::<[_; 4]>::new();
        for (corner, weight) in mix {
            match (corner as usize).checked_sub(old_count) {
                Some(blended) if blended < self.blended_corners.len() => {
                    terms.extend(self.blended_corners.terms(blended).iter().map(|&(old, share)| (old, share * weight)));
                }
                _ => terms.push((corner, weight)),
            }
        }
        match terms[..] {
            [] => None,
            [(corner, 1.0)] if (corner as usize) < old_count => Some(corner as usize),
            _ => Some(self.blended_corner(terms)),
        }
    }

    fn add_face(&mut self, like: Option<usize>, mut corners: SmallVec<[(u32, Option<usize>); 4]>) {
        corners.dedup_by_key(|corner| corner.0);
        if corners.len() > 1 && corners[0].0 == corners[corners.len() - 1].0 {
            corners.pop();
        }
        if corners.len() < 3 {
            return;
        }
        self.faces.push(corners.iter().map(|corner| corner.0));
        for &(_, corner) in &corners {
            self.old_corners.push(corner);
        }
        self.old_faces.push(like);
    }

    /// A weighted sum of old corners that many faces will use. They name it by this number, as if it were an old corner.
    #[inline]
    pub fn blended_corner(&mut self, mix: impl IntoIterator<Item = (u32, f32)>) -> usize {
        self.blended_corners.push(mix);
        self.source.count(Domain::Corner) + self.blended_corners.len() - 1
    }

    /// Adds a face that is like no old one.
    pub fn bare_face(&mut self, points: impl IntoIterator<Item = u32>) {
        self.add_face(None, points.into_iter().map(|point| (point, None)).collect());
    }

    /// Adds an old face as it was, if the points [kept their numbers](Self::with_points).
    pub fn keep_face(&mut self, face: usize) {
        let points = self.source.faces().corners();
        self.copy_face(face, |corner| points[corner]);
    }

    /// Adds an old face, with the new point at each of its old corners.
    pub fn copy_face(&mut self, face: usize, point_at: impl Fn(usize) -> u32) {
        self.face(face, self.source.faces().range(face).map(|corner| (point_at(corner), corner)));
    }

    /// The same, facing the other way.
    pub fn flip_face(&mut self, face: usize, point_at: impl Fn(usize) -> u32) {
        self.face(face, self.source.faces().wound(face, true).map(|corner| (point_at(corner), corner)));
    }

    /// The faces so far.
    pub fn faces(&self) -> &IndexLists {
        &self.faces
    }

    /// How many faces there are so far.
    pub fn face_count(&self) -> usize {
        self.faces.len()
    }

    /// Adds a polyline. Repeats in a row are dropped, and with them a line that has only one point left.
    pub fn line(&mut self, points: impl IntoIterator<Item = u32>) {
        let mut points = Vec::from_iter(points);
        points.dedup();
        if points.len() > 1 {
            self.lines.push(points);
        }
    }

    /// The new mesh, without the points that have lost all their faces and lines. Those that were loose stay.
    pub fn finish(mut self) -> Result<Mesh> {
        self.check()?;
        self.drop_orphans();
        self.dress()
    }

    /// The new mesh, in which each point has the number that it was given.
    pub fn finish_with_all_points(self) -> Result<Mesh> {
        self.check()?;
        self.dress()
    }

    fn dress(self) -> Result<Mesh> {
        let source = self.source;
        let keeps_normals = self.keeps_normals;
        let (lineage, positions) = self.into_lineage();
        let mesh = lineage.dress(source, positions, keeps_normals)?;
        Ok(lineage.carry_links(source, mesh))
    }

    pub(crate) fn into_lineage(self) -> (Lineage, Vec<Vec3>) {
        let topology = Arc::new(Topology::of_sound_lists(self.positions.len(), self.faces, self.lines));
        (
            Lineage {
                topology,
                points: self.old_points,
                corners: self.old_corners,
                faces: self.old_faces,
                blended_corners: self.blended_corners,
            },
            self.positions,
        )
    }

    fn check(&self) -> Result<()> {
        let count = |domain| self.source.count(domain);
        let strays = [
            ("point", Domain::Point, self.old_points.beyond(count(Domain::Point))),
            ("corner", Domain::Corner, self.old_corners.beyond(count(Domain::Corner) + self.blended_corners.len())),
            ("corner", Domain::Corner, self.blended_corners.beyond(count(Domain::Corner))),
            ("face", Domain::Face, self.old_faces.beyond(count(Domain::Face))),
        ];
        for (what, domain, stray) in strays {
            if let Some(index) = stray {
                let count = count(domain);
                return Err(Error::refused(format_args!("there is no old {what} {index}: the source has {count}")));
            }
        }
        let count = self.positions.len() as u32;
        let stray_in = |lists: &IndexLists| first_flagged(lists.corners(), |&point| point >= count).copied();
        match stray_in(&self.faces).or_else(|| stray_in(&self.lines)) {
            Some(point) => Err(Error::refused(format_args!("there is no new point {point}: {count} were added"))),
            None => Ok(()),
        }
    }

    pub(crate) fn drop_orphans(&mut self) {
        let mut is_kept = vec![false; self.positions.len()];
        for &point in self.faces.corners().iter().chain(self.lines.corners()) {
            is_kept[point as usize] = true;
        }
        let was_used = self.source.topology.used_points();
        for (point, is_kept) in is_kept.iter_mut().enumerate().filter(|(_, is_kept)| !**is_kept) {
            *is_kept = self.old_points.heaviest(point).is_none_or(|old| !was_used[old as usize]);
        }
        if !is_kept.contains(&false) {
            return;
        }
        let positions = std::mem::take(&mut self.positions);
        let old_points = std::mem::take(&mut self.old_points);
        let mut renumbered = vec![0; is_kept.len()];
        for point in (0..is_kept.len()).filter(|&point| is_kept[point]) {
            renumbered[point] = self.mixed_point(positions[point], old_points.terms(point).iter().copied());
        }
        self.faces.renumber(&renumbered);
        self.lines.renumber(&renumbered);
    }
}
