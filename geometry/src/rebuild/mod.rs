//! Making a mesh out of another, so that attributes, materials and links come along.
//!
//! An algorithm says which old elements each new one is made of. [`Lineage`] does the rest.

mod batches;
mod lineage;
mod subset;

pub(crate) use lineage::Lineage;

use crate::attribute::Picks;
use crate::parallel::{BATCH, filled, for_each, numbers_where};
use crate::{Domain, Error, IndexLists, Mesh, Result, Stencils, Topology, first_flagged};
use glam::Vec3;
use smallvec::SmallVec;
use std::ops::Range;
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
    starts_with_old_points: bool,
    /// For a batch, what the whole had before.
    earlier: Option<Earlier<'a>>,
}

#[derive(Clone, Copy)]
struct Earlier<'a> {
    points: usize,
    blended_corners: &'a Stencils,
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
            starts_with_old_points: false,
            earlier: None,
        }
    }

    /// With all points and lines as they are, under their old numbers, and no faces yet.
    pub fn with_points(source: &'a Mesh) -> Self {
        Self {
            positions: source.positions().to_vec(),
            lines: source.lines().clone(),
            old_points: Stencils::from_fn(source.positions().len(), |point| [(point as u32, 1.0)]),
            starts_with_old_points: true,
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
        (self.first_point() + self.positions.len()) as u32 - 1
    }

    /// Adds those old points as they are, in that order. Returns the new number of each old point, or else zero.
    pub fn keep_points(&mut self, points: &[u32]) -> Vec<u32> {
        let old_positions = self.source.positions();
        let mut numbers = vec![0; old_positions.len()];
        for (&point, number) in points.iter().zip((self.first_point() + self.positions.len()) as u32..) {
            numbers[point as usize] = number;
        }
        self.add_points(points.len(), |at| (old_positions[points[at] as usize], points[at]));
        numbers
    }

    /// Adds copies of a few old points, and returns their numbers.
    #[inline]
    pub fn copy_points(&mut self, points: &[u32]) -> Range<u32> {
        let first = (self.first_point() + self.positions.len()) as u32;
        let old_positions = self.source.positions();
        self.positions.extend(points.iter().map(|&point| old_positions[point as usize]));
        for (like, &point) in self.old_points.push_picks(points.len()).iter_mut().zip(points) {
            *like = (point, 1.0);
        }
        first..first + points.len() as u32
    }

    /// Adds that many points, across threads. `point_at` gives the position of each, and the old point that it is like.
    pub fn add_points(&mut self, count: usize, point_at: impl Fn(usize) -> (Vec3, u32) + Sync) {
        let (positions, likes) = self.room_for_points(count);
        for_each(
            positions.chunks_mut(BATCH).zip(likes.chunks_mut(BATCH)).enumerate(),
            |(batch, (positions, likes))| {
                for ((position, like), at) in positions.iter_mut().zip(likes).zip(batch * BATCH..) {
                    let (own, old) = point_at(at);
                    *position = own;
                    *like = (old, 1.0);
                }
            },
        );
    }

    fn room_for_points(&mut self, count: usize) -> (&mut [Vec3], &mut [(u32, f32)]) {
        let first = self.positions.len();
        self.positions.resize(first + count, Vec3::ZERO);
        (&mut self.positions[first..], self.old_points.push_picks(count))
    }

    #[inline]
    fn first_point(&self) -> usize {
        self.earlier.map_or(0, |earlier| earlier.points)
    }

    /// The number of the first of its own blended corners.
    #[inline]
    fn first_blended(&self) -> usize {
        self.source.count(Domain::Corner) + self.earlier.map_or(0, |earlier| earlier.blended_corners.len())
    }

    /// Where the points so far are. A [batch](Self::add_each) has only its own.
    #[inline]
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
    #[inline]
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
            match self.terms_of_blended(corner as usize) {
                Some(blended) => terms.extend(blended.iter().map(|&(old, share)| (old, share * weight))),
                None => terms.push((corner, weight)),
            }
        }
        match terms[..] {
            [] => None,
            [(corner, 1.0)] if (corner as usize) < old_count => Some(corner as usize),
            _ => Some(self.blended_corner(terms)),
        }
    }

    fn terms_of_blended(&self, corner: usize) -> Option<&[(u32, f32)]> {
        match corner.checked_sub(self.first_blended()) {
            Some(own) => (own < self.blended_corners.len()).then(|| self.blended_corners.terms(own)),
            None => Some(self.earlier?.blended_corners.terms(corner.checked_sub(self.source.count(Domain::Corner))?)),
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
        self.first_blended() + self.blended_corners.len() - 1
    }

    /// Adds a face that is like no old one.
    pub fn bare_face(&mut self, points: impl IntoIterator<Item = u32>) {
        self.add_face(None, points.into_iter().map(|point| (point, None)).collect());
    }

    /// The same for four different points, and quicker.
    #[inline]
    pub fn bare_quad(&mut self, points: [u32; 4]) {
        self.faces.push(points);
        self.old_corners.0.extend([crate::attribute::NO_PICK; 4]);
        self.old_faces.push(None);
    }

    /// Adds an old face as it was, if the points [kept their numbers](Self::with_points).
    #[inline]
    pub fn keep_face(&mut self, face: usize) {
        let points = self.source.faces().corners();
        self.copy_face(face, |corner| points[corner]);
    }

    /// Adds an old face, with the new point at each of its old corners.
    #[inline]
    pub fn copy_face(&mut self, face: usize, point_at: impl Fn(usize) -> u32) {
        let corners = self.source.faces().range(face);
        let at = |step: usize| (point_at(corners.start + step), corners.start + step);
        match corners.len() {
            3 => self.triangle(face, [at(0), at(1), at(2)]),
            4 => self.quad(face, [at(0), at(1), at(2), at(3)]),
            sides => self.face(face, (0..sides).map(at)),
        }
    }

    /// The same, facing the other way.
    #[inline]
    pub fn flip_face(&mut self, face: usize, point_at: impl Fn(usize) -> u32) {
        let corners = self.source.faces().range(face);
        let at = |step: usize| (point_at(corners.start + step), corners.start + step);
        match corners.len() {
            3 => self.triangle(face, [at(0), at(2), at(1)]),
            4 => self.quad(face, [at(0), at(3), at(2), at(1)]),
            sides => self.face(face, [0].into_iter().chain((1..sides).rev()).map(at)),
        }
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
    #[inline]
    pub fn line(&mut self, points: impl IntoIterator<Item = u32>) {
        self.lines.push_line(points);
    }

    /// The new mesh, without the points that have lost all their faces and lines. Those that were loose stay.
    pub fn finish(mut self) -> Result<Mesh> {
        self.check()?;
        let had_unused = self.drop_orphans();
        let mesh = self.dress()?;
        if !had_unused {
            mesh.topology.note_all_points_used();
        }
        Ok(mesh)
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
                keeps_points: self.starts_with_old_points && topology.points == self.source.positions().len(),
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

    /// Returns whether any point was on no face and no line.
    pub(crate) fn drop_orphans(&mut self) -> bool {
        let is_used = super::topology::used_points(self.positions.len(), [&self.faces, &self.lines]);
        if !is_used.contains(&false) {
            return false;
        }
        let loose = self.source.topology.loose_points();
        let was_loose = |point| self.old_points.heaviest(point).is_none_or(|old| loose.binary_search(&old).is_ok());
        let kept = numbers_where(is_used.len(), |point| is_used[point] || was_loose(point));
        if kept.len() == is_used.len() {
            return true;
        }
        let mut renumbered = vec![0; is_used.len()];
        for (&point, number) in kept.iter().zip(0..) {
            renumbered[point as usize] = number;
        }
        self.positions = filled(kept.len(), |point| self.positions[kept[point] as usize]);
        self.old_points = self.old_points.subset(&kept);
        self.faces.renumber(&renumbered);
        self.lines.renumber(&renumbered);
        self.starts_with_old_points = false;
        true
    }
}
