//! The loop over the pieces of an object. It only parts the object: the runtime passes the pieces through the module.

use super::pieces::{Parted, Pieces};
use glam::DAffine3;
use nestwire_graph::field::{CopyElements, Origins};
use nestwire_graph::geometry::Instance;
use nestwire_graph::{Domain, Geometry, Limit, Modify, Object, Result, Run, builtin, choice, kind};

choice! {
    pub enum Over { Islands, Faces, Curves, Copies }
}

kind! {
    /// Passes each piece of an object through a module, all side by side. A Parameter labelled `iteration` gets the
    /// piece's number, and the others take fields here.
    pub struct ForEach {
        /// Its first Geometry parameter takes the piece, and its first Geometry output gives it back.
        module: Option<Object> = None,
        /// What a piece is. A copy comes in its own space and goes back to its place. All that is no piece stays.
        over: Over = Over::Islands,
    }
}

impl Modify for ForEach {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        if self.module.is_none() {
            run.warn("wire a Module to `module`");
            return Ok(geometry.clone());
        }
        let by = match self.over {
            Over::Islands => Parted::Islands,
            Over::Faces => Parted::Faces,
            Over::Curves => Parted::Curves,
            Over::Copies => return pass_copies(geometry, run),
        };
        let mesh = run.realize(geometry)?.welded()?;
        let pieces = Pieces::of(mesh.clone(), by);
        if pieces.count == 0 && !geometry.is_empty() {
            run.warn(format!("there are no {:?} to pass", self.over));
        }
        let centres = if by == Parted::Faces { None } else { Some(pieces.centres()?) };
        let elements = match &centres {
            Some((centres, firsts)) => {
                run.elements(centres, Domain::Point).sampled_from(&mesh, Origins::AtPoints(firsts))
            }
            None => run.elements(&mesh, Domain::Face),
        };
        let mut rest = Geometry::default();
        builtin::request_passes(run, &elements, || {
            let (others, meshes) = pieces.meshes()?;
            rest = others.into();
            Ok(meshes.into_iter().map(|piece| Instance::new(piece.into(), DAffine3::IDENTITY)).collect())
        })?;
        Ok(rest)
    }
}

fn pass_copies(geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
    let limit = run.host().limits().get(Limit::Elements);
    let copies = CopyElements::of(geometry, limit)?;
    let mut rest = Geometry::default();
    let elements = copies.elements(run);
    builtin::request_passes(run, &elements, || {
        let (others, singles) = geometry.copies_apart(limit)?;
        rest = others;
        Ok(singles)
    })?;
    Ok(rest)
}
