//! Making one point of several.
//!
//! Guarantee: each face keeps the UVs, colours and normals that it had. Where the joined points differ in one, the
//! attribute moves to corners first. So does a line that meets a face, but lines that meet share the first one's.
//! Faces and lines that collapse are dropped.

use super::links::check_leaders;
use super::sides;
use crate::parallel::numbers_where;
use crate::rebuild::Lineage;
use crate::{Attribute, Domain, Meaning, Mesh, Rebuild, Result, Stencils};

impl Mesh {
    /// The same surface with its linked points made one, as a modifier that adds or removes faces wants it.
    ///
    /// Whatever differs across a seam moves to corners. Without links, this costs nothing.
    pub fn welded(&self) -> Result<Self> {
        match self.welding() {
            Some(lineage) => self.merge_by(lineage, &self.leaders(), |meaning| !meaning.moves_points()),
            None => Ok(self.clone()),
        }
    }

    /// From a value for each of its elements in that domain, one for each of those of the [welded](Self::welded) mesh.
    ///
    /// With this, a modifier reads its fields on the elements that the user sees, and works on the welded ones.
    ///
    /// # Panics
    /// If there are too few values.
    pub fn for_welded<T: Copy + Default + Send + Sync>(&self, domain: Domain, values: Vec<T>) -> Vec<T> {
        let Some(lineage) = self.welding() else { return values };
        match domain {
            Domain::Point => lineage.points.pick(&values),
            Domain::Corner => lineage.corners.pick(&values),
            Domain::Face => lineage.faces.pick(&values),
            Domain::Edge => lineage.edges(self).pick(&values),
            Domain::Copy => values,
        }
    }

    fn leaders(&self) -> Vec<u32> {
        (0..self.positions().len() as u32).map(|point| self.leader(point)).collect()
    }

    fn welding(&self) -> Option<&Lineage> {
        let welding = self.topology.welding.get_or_init(|| {
            let has_repeats = || self.faces().iter().flat_map(sides).any(|[from, to]| from == to);
            if !self.has_links() && !has_repeats() {
                return None;
            }
            let mut rebuild = self.merging(&self.leaders());
            rebuild.drop_orphans();
            Some(Box::new(rebuild.into_lineage().0))
        });
        welding.as_deref()
    }

    /// Joins each point to its leader, which is itself or an earlier point, and whose position it takes.
    ///
    /// Each face keeps its UVs, colours and normals. Other attributes on points are the leader's. No links are left.
    pub fn merged(&self, leaders: &[u32]) -> Result<Self> {
        check_leaders(leaders, self.positions().len())?;
        self.merge_by(&self.merging(leaders).into_lineage().0, leaders, Meaning::has_seams)
    }

    /// The same mesh with some of its attributes on points moved to corners. Lines and loose points keep theirs.
    pub fn with_seams_on_corners(&self, moves: impl Fn(&Attribute) -> bool) -> Result<Self> {
        let mut moved = self.clone();
        for (name, attribute) in self.attributes() {
            if attribute.domain() == Domain::Point && !self.faces().is_empty() && moves(attribute) {
                moved.set_attribute(name, self.converted(attribute, Domain::Corner).with_strokes(attribute.clone()))?;
            }
        }
        Ok(moved)
    }

    fn merging(&self, leaders: &[u32]) -> Rebuild<'_> {
        let kept = numbers_where(leaders.len(), |point| leaders[point] as usize == point);
        let mut rebuild = Rebuild::new(self);
        let mut renumbered = rebuild.keep_points(&kept);
        for (point, &leader) in leaders.iter().enumerate() {
            renumbered[point] = renumbered[leader as usize];
        }
        let points = self.faces().corners();
        rebuild.add_each(self.faces().len(), |part, face| {
            part.copy_face(face, |corner| renumbered[points[corner] as usize]);
        });
        for line in self.lines().iter() {
            rebuild.line(line.iter().map(|&point| renumbered[point as usize]));
        }
        rebuild
    }

    fn merge_by(&self, lineage: &Lineage, leaders: &[u32], splits: impl Fn(Meaning) -> bool) -> Result<Self> {
        let pairs =
            || leaders.iter().enumerate().map(|(point, &leader)| (point, leader as usize)).filter(|(a, b)| a != b);
        let mut source = self.with_seams_on_corners(|own| splits(own.meaning()) && own.differs_within(pairs()))?;
        source.let_lines_lead(leaders);
        let positions = lineage.points.apply(bytemuck::cast_slice(self.positions()), 3);
        lineage.dress(&source, bytemuck::cast_vec(positions), true)
    }

    /// Where a line's point is joined to a face's, the value for strokes is to be the line's.
    fn let_lines_lead(&mut self, leaders: &[u32]) {
        if self.lines().is_empty() {
            return;
        }
        let mut sources = Vec::from_iter(0..leaders.len() as u32);
        for &point in self.lines().corners().iter().rev() {
            sources[leaders[point as usize] as usize] = point;
        }
        let sources = Stencils::picking(sources);
        for (name, attribute) in self.clone().attributes().filter(|(_, own)| own.domain() == Domain::Corner) {
            if let Some(strokes) = attribute.on_strokes() {
                self.replace_attribute(name, attribute.clone().with_strokes(sources.carry(strokes)));
            }
        }
    }
}
