//! Parting a mesh into pieces, each a mesh of its own. That takes time in proportion to the pieces together.

use crate::fields::islands;
use crate::spatial::lbvh::box_around;
use glam::DAffine3;
use nestwire_graph::field::FieldInput;
use nestwire_graph::geometry::{AttributeType, Buckets, Placements, Rebuild};
use nestwire_graph::{Attribute, Domain, Geometry, Mesh, Modify, Result, Run, choice, kind};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// About what a mesh takes before it has any points.
const BYTES_IN_A_PIECE: u64 = 1500;

choice! {
    pub enum Parted { Islands, Faces, Curves, Groups }
}

kind! {
    /// Makes each island, face, curve or group a copy about its own centre, for a MoveCopies or a Delete above it.
    pub struct Separate {
        /// What a piece is. With Faces or Curves, all else stays together, and is no copy.
        by: Parted = Parted::Islands,
        /// For Groups: faces, curves and loose points with the same number here are one piece.
        group: FieldInput<i64> = FieldInput::all(0),
    }
}

impl Modify for Separate {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let source = run.realize(geometry)?;
        let pieces = match self.by {
            Parted::Groups => {
                let on = |domain| source.for_welded(domain, self.group.on(&run.elements(&source, domain)));
                Pieces::by_groups(source.welded()?, &on(Domain::Face), &on(Domain::Point))
            }
            by => Pieces::of(source.welded()?, by),
        };
        run.reserve(source.count(Domain::Corner) as u64)?;
        run.reserve_bytes(pieces.count as u64 * BYTES_IN_A_PIECE)?;
        let (rest, meshes) = pieces.meshes()?;
        let copies: Vec<_> = meshes.par_iter().map(about_centre).collect::<Result<_>>()?;
        Ok(Geometry::instances([rest.into()].into_iter().chain(copies).map(|part| (part, DAffine3::IDENTITY))))
    }
}

/// One copy that draws the mesh, with its origin in the middle of the mesh's bounds.
pub fn about_centre(mesh: &Mesh) -> Result<Geometry> {
    let [low, high] = mesh.bounds();
    let centre = low.midpoint(high);
    let mut centred = mesh.with_positions(mesh.positions().iter().map(|position| position - centre).collect())?;
    for (name, attribute) in mesh.attributes().filter(|(_, attribute)| attribute.meaning().is_shading()) {
        centred.set_attribute(name, attribute.clone())?;
    }
    Ok(Geometry::from(centred).repeated(Placements::new(vec![centre], Vec::new())))
}

#[derive(Clone, Copy, Default)]
enum Member {
    Face(u32),
    Line(u32),
    LoosePoint(u32),
    #[default]
    Nothing,
}

/// A welded mesh, with the piece that each of its faces, lines and loose points is in.
pub struct Pieces {
    mesh: Mesh,
    /// What is in no piece has the number after the last.
    members: Vec<(u32, Member)>,
    pub count: usize,
}

impl Pieces {
    pub fn of(mesh: Mesh, by: Parted) -> Self {
        let (islands, count) = match by {
            Parted::Faces => (Vec::new(), mesh.faces().len()),
            Parted::Curves => (Vec::new(), mesh.lines().len()),
            _ => islands::of_points(&mesh, |_| true),
        };
        let piece_of = |member: Member| match (by, member) {
            (Parted::Faces, Member::Face(own)) | (Parted::Curves, Member::Line(own)) => own,
            (Parted::Faces | Parted::Curves, _) => count as u32,
            _ => islands[member.points(&mesh)[0] as usize],
        };
        let members = members_of(&mesh).map(|member| (piece_of(member), member)).collect();
        Self { mesh, members, count }
    }

    /// In the order of their numbers. A line has that of its first point.
    fn by_groups(mesh: Mesh, of_faces: &[i64], of_points: &[i64]) -> Self {
        let group_of = |member: Member| match member {
            Member::Face(face) => of_faces[face as usize],
            _ => of_points[member.points(&mesh)[0] as usize],
        };
        let mut groups = Vec::from_iter(members_of(&mesh).map(group_of));
        groups.sort_unstable();
        groups.dedup();
        let piece_of = |member| groups.partition_point(|&group| group < group_of(member)) as u32;
        let members = members_of(&mesh).map(|member| (piece_of(member), member)).collect();
        Self { mesh, members, count: groups.len() }
    }

    /// A loose point in the middle of each, with the attributes of its first point. Also those points.
    pub fn centres(&self) -> Result<(Mesh, Vec<u32>)> {
        let members = self.by_piece();
        let mut firsts = Vec::new();
        let mut rebuild = Rebuild::new(&self.mesh);
        for own in (0..self.count as u32).map(|piece| members.get(piece)) {
            let points = own.iter().flat_map(|member| member.points(&self.mesh));
            let bounds = box_around(points.map(|&point| self.mesh.positions()[point as usize]));
            let first = own[0].points(&self.mesh)[0];
            rebuild.point(bounds.center().into(), first);
            firsts.push(first);
        }
        Ok((rebuild.finish_with_all_points()?, firsts))
    }

    fn by_piece(&self) -> Buckets<Member> {
        Buckets::new(self.count + 1, self.members.iter().copied())
    }

    /// What is in no piece, and the pieces.
    pub fn meshes(&self) -> Result<(Mesh, Vec<Mesh>)> {
        // Sparse weights, and corners that are read on points, would cost each piece as much as the whole.
        let mut surface = self.mesh.clone();
        for (name, own) in self.mesh.attributes().filter(|(_, own)| own.value_type() == AttributeType::Weights) {
            surface.set_attribute(
                name,
                Attribute::new(Domain::Point, 1, own.numbers().to_vec()).with_meaning(own.meaning()),
            )?;
        }
        let strokes = Rebuild::with_points(&surface).finish_with_all_points()?;
        let members = self.by_piece();
        let piece = |number: u32| {
            let own = members.get(number);
            piece_of(if matches!(own.first(), Some(Member::Face(_))) { &surface } else { &strokes }, own)
        };
        let pieces = (0..self.count as u32).into_par_iter().map(piece).collect::<Result<_>>()?;
        Ok((piece(self.count as u32)?, pieces))
    }
}

/// Faces come first.
fn members_of(mesh: &Mesh) -> impl Iterator<Item = Member> + use<> {
    let faces = (0..mesh.faces().len() as u32).map(Member::Face);
    let lines = (0..mesh.lines().len() as u32).map(Member::Line);
    faces.chain(lines).chain(mesh.loose_points().into_iter().map(Member::LoosePoint))
}

impl Member {
    fn points<'a>(&'a self, mesh: &'a Mesh) -> &'a [u32] {
        match self {
            Self::Face(face) => mesh.faces().get(*face as usize),
            Self::Line(line) => mesh.lines().get(*line as usize),
            Self::LoosePoint(point) => std::slice::from_ref(point),
            Self::Nothing => &[],
        }
    }
}

/// Its points keep their order.
fn piece_of(mesh: &Mesh, members: &[Member]) -> Result<Mesh> {
    let mut points = Vec::from_iter(members.iter().flat_map(|member| member.points(mesh)).copied());
    points.sort_unstable();
    points.dedup();
    let mut rebuild = Rebuild::new(mesh);
    rebuild.keep_normals();
    let added = points.into_iter().map(|point| (point, rebuild.point(mesh.positions()[point as usize], point)));
    let numbers = FxHashMap::from_iter(added);
    for member in members {
        match *member {
            Member::Face(face) => rebuild.copy_face(face as usize, |corner| numbers[&mesh.faces().corners()[corner]]),
            Member::Line(_) => rebuild.line(member.points(mesh).iter().map(|point| numbers[point])),
            _ => {}
        }
    }
    rebuild.finish_with_all_points()
}
