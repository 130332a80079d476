//! Cutting a mesh with a plane. It may be open, and may have curves.
//!
//! A point that is all but on the plane counts as on it, so no sliver is cut off. Guarantee: with caps, a closed
//! surface stays closed, and a sound solid stays sound or the node warns.

use super::caps::{caps, with_caps_marked};
use crate::health::{Place, is_nearly_closed, resolution, warn_of_damage};
use crate::outlines::Plane;
use crate::surface::{holes, without_cracks};
use glam::DVec3;
use nestwire_graph::geometry::{Rebuild, area_vector, triangulate};
use nestwire_graph::{Attribute, Domain, Error, Geometry, Mesh, Modify, Result, Run, choice, kind};
use rustc_hash::FxHashMap;
use std::cmp::Ordering;

/// A point within this many times the [`resolution`] of the plane is on it.
const SLACK: f32 = 32.0;

choice! {
    pub enum Kept { Below, Above, Both }
}

kind! {
    /// Cuts each object with a plane. The faces that close the cut have the attribute `cap`.
    pub struct Bisect {
        /// The normal of the plane, which points to what is above it. Its length does not matter.
        direction: DVec3 = DVec3::Y,
        /// How far along that the plane is.
        #[port(measured_in("m"))]
        height: f64 = 0.0,
        /// What stays. With Both, the cut only adds edges.
        keep: Kept = Kept::Below,
        /// Whether each outline that the cut leaves is closed.
        caps: bool = true,
    }
}

impl Modify for Bisect {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let normal = self.direction.try_normalize().ok_or_else(|| Error::refused("`direction` is zero"))?;
        // From here on, what is above goes.
        let sense = if self.keep == Kept::Above { -1.0 } else { 1.0 };
        let mesh = super::realize_to_grow(geometry, 2, run)?.welded()?;
        let slack = f64::from(SLACK * resolution(mesh.bounds()));
        let knife =
            Knife { normal: normal * sense, height: self.height * sense, slack, keeps_both: self.keep == Kept::Both };
        let cut = knife.cut(&mesh)?;
        if !self.caps || knife.keeps_both {
            return Ok(cut.into());
        }
        let (capped, loose_end) = knife.capped(&cut)?;
        if let Some(place) = loose_end
            && is_nearly_closed(&mesh)
        {
            run.warn(format!(
                "the cut has no cap {place}, where the mesh has a gap; a Weld or a Remesh beneath closes that"
            ));
        }
        if !capped.faces().is_empty() {
            warn_of_damage(&mesh, &capped, "move the plane a little", run)?;
        }
        Ok(capped.into())
    }
}

struct Knife {
    normal: DVec3,
    height: f64,
    slack: f64,
    keeps_both: bool,
}

struct Cutting<'a> {
    mesh: &'a Mesh,
    rebuild: Rebuild<'a>,
    altitudes: Vec<f64>,
    /// The new number of each old point that stays.
    numbers: Vec<Option<u32>>,
    /// The new point on each edge that is cut.
    on_edges: FxHashMap<[u32; 2], u32>,
}

impl Knife {
    /// Zero for what is on the plane.
    fn altitudes(&self, mesh: &Mesh, slack: f64) -> Vec<f64> {
        let altitudes = mesh.positions().iter().map(|position| position.as_dvec3().dot(self.normal) - self.height);
        altitudes.map(|altitude| if altitude.abs() <= slack { 0.0 } else { altitude }).collect()
    }

    fn cut(&self, mesh: &Mesh) -> Result<Mesh> {
        let altitudes = self.altitudes(mesh, self.slack);
        let mut rebuild = Rebuild::new(mesh);
        rebuild.keep_normals();
        let keep_point = |(point, &altitude): (u32, &f64)| {
            (altitude <= 0.0 || self.keeps_both).then(|| rebuild.point(mesh.positions()[point as usize], point))
        };
        let numbers = (0..).zip(&altitudes).map(keep_point).collect();
        let mut cutting = Cutting { mesh, rebuild, altitudes, numbers, on_edges: FxHashMap::default() };
        let triangles = triangulate(mesh);
        for own in triangles.chunk_by(|a, b| a.face == b.face) {
            let face = own[0].face as usize;
            let corners = Vec::from_iter(mesh.faces().range(face));
            if cutting.is_cut_simply(&corners) {
                self.add_pieces(&mut cutting, face, &corners);
                continue;
            }
            for triangle in own {
                self.add_pieces(&mut cutting, face, &triangle.corners.map(|corner| corner as usize));
            }
        }
        mesh.lines().iter().for_each(|line| cutting.add_line(line));
        cutting.rebuild.finish()
    }

    fn add_pieces(&self, cutting: &mut Cutting, face: usize, corners: &[usize]) {
        let has_any = |side| corners.iter().any(|&corner| cutting.side(corner) == side);
        let has_below = has_any(Ordering::Less);
        let has_above = has_any(Ordering::Greater);
        let looks_up = || area_vector(cutting.mesh.positions(), cutting.mesh.faces().get(face)).dot(self.normal) > 0.0;
        // A face in the plane bounds what it looks away from.
        if has_below || !has_above && (self.keeps_both || looks_up()) {
            cutting.add_piece(face, corners, Ordering::Greater);
        }
        if has_above && self.keeps_both {
            cutting.add_piece(face, corners, Ordering::Less);
        }
    }

    /// Also a place where an outline stays open, if there is one.
    fn capped(&self, mesh: &Mesh) -> Result<(Mesh, Option<Place>)> {
        let adjacency = mesh.adjacency();
        let altitudes = self.altitudes(mesh, 2.0 * self.slack);
        let open = (0..mesh.count(Domain::Corner)).filter(|&own| adjacency.face_count(adjacency.edge_of(own)) == 1);
        let sides =
            open.map(|own| ([own, adjacency.next(own)].map(|end| adjacency.point(end)), adjacency.face_of(own) as u32));
        let mut rim = Vec::from_iter(sides.filter(|(ends, _)| ends.iter().all(|&end| altitudes[end as usize] == 0.0)));
        let mut rings = holes(rim.clone());
        if rings.iter().map(|(ring, _)| ring.len()).sum::<usize>() < rim.len() {
            rim = without_cracks(rim, mesh.positions());
            rings = holes(rim.clone());
        }
        let beside =
            FxHashMap::from_iter(rings.iter().flat_map(|(ring, face)| ring.iter().map(|&point| (point, *face))));
        let loose_end = rim.iter().flat_map(|(ends, _)| ends).find(|point| !beside.contains_key(point));
        let plane = Plane::facing(self.normal);

        let mut rebuild = Rebuild::with_points(mesh);
        rebuild.keep_normals();
        (0..mesh.faces().len()).for_each(|face| rebuild.keep_face(face));
        for cap in caps(mesh, Vec::from_iter(rings.iter().map(|(ring, _)| &ring[..])), &plane) {
            rebuild.mixed_face(Some(beside[&cap[0]] as usize), cap.into_iter().map(|point| (point, [])));
        }
        let mut capped = with_caps_marked(rebuild, mesh.faces().len())?;
        self.flatten_caps(&mut capped, mesh.count(Domain::Corner), &plane)?;
        Ok((capped, loose_end.map(|&point| Place(mesh.positions()[point as usize]))))
    }

    /// Gives the corners from `first` on the plane's normal, and UVs that count metres on it.
    fn flatten_caps(&self, mesh: &mut Mesh, first: usize, plane: &Plane) -> Result<()> {
        if first == mesh.count(Domain::Corner) {
            return Ok(());
        }
        mesh.remove_attribute(Attribute::TANGENT);
        for (name, width) in [(Attribute::NORMAL, 3), ("uv", 2)] {
            let Some(stored) = mesh.attribute(name, width) else { continue };
            let mut numbers = mesh.converted(stored, Domain::Corner).numbers()[..first * width].to_vec();
            for &point in &mesh.faces().corners()[first..] {
                let flat = plane.flat(mesh, point);
                let value = if width == 3 { self.normal } else { DVec3::new(flat.x, -flat.y, 0.0) };
                numbers.extend(&value.as_vec3().to_array()[..width]);
            }
            mesh.set_attribute(name, Attribute::new(Domain::Corner, width, numbers))?;
        }
        Ok(())
    }
}

impl Cutting<'_> {
    fn point(&self, corner: usize) -> u32 {
        self.mesh.faces().corners()[corner]
    }

    fn side(&self, corner: usize) -> Ordering {
        self.altitudes[self.point(corner) as usize].total_cmp(&0.0)
    }

    /// Whether it lies on one side, or the plane passes through it just once.
    fn is_cut_simply(&self, corners: &[usize]) -> bool {
        let sides = || corners.iter().map(|&corner| self.side(corner));
        let count = |side| sides().filter(|&own| own == side).count();
        if count(Ordering::Less) == 0 || count(Ordering::Greater) == 0 {
            return true;
        }
        let pairs = sides().zip(sides().cycle().skip(1));
        count(Ordering::Equal) + pairs.filter(|&(from, to)| from.is_ne() && from == to.reverse()).count() == 2
    }

    /// The new point between two old ones on different sides, and its share of the way.
    fn crossing(&mut self, from: u32, to: u32) -> Option<(u32, f32)> {
        let [start, end] = [from, to].map(|point| self.altitudes[point as usize]);
        if start * end >= 0.0 {
            return None;
        }
        let share = start / (start - end);
        let point = *self.on_edges.entry([from.min(to), from.max(to)]).or_insert_with(|| {
            let [a, b] = [from, to].map(|point| self.mesh.positions()[point as usize].as_dvec3());
            // The same from either end, so that parts which only meet are cut in the same places.
            let position = (b * start - a * end) / (start - end);
            self.rebuild.mixed_point(position.as_vec3(), [(from, 1.0 - share as f32), (to, share as f32)])
        });
        Some((point, share as f32))
    }

    /// A polygon without what is on one side of the plane.
    fn add_piece(&mut self, face: usize, corners: &[usize], without: Ordering) {
        let mut piece = Vec::new();
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            if self.side(from) != without {
                piece.extend(self.numbers[self.point(from) as usize].map(|point| (point, from)));
            }
            if let Some((point, share)) = self.crossing(self.point(from), self.point(to)) {
                piece.push((point, self.rebuild.blended_corner([(from as u32, 1.0 - share), (to as u32, share)])));
            }
        }
        self.rebuild.face(face, piece);
    }

    fn add_line(&mut self, line: &[u32]) {
        let mut passed = vec![self.numbers[line[0] as usize]];
        for &[from, to] in line.array_windows() {
            passed.extend(self.crossing(from, to).map(|(point, _)| Some(point)));
            passed.push(self.numbers[to as usize]);
        }
        // A closed curve that is cut open starts at the cut.
        if line.first() == line.last()
            && let Some(gap) = passed.iter().position(Option::is_none)
        {
            passed.rotate_left(gap);
        }
        for piece in passed.split(Option::is_none) {
            self.rebuild.line(piece.iter().flatten().copied());
        }
    }
}
