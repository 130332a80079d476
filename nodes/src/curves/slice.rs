//! The outlines in which planes cut a surface.
//!
//! A point on a plane counts as below it, so each face is cut in pairs of edges, and neighbours agree on those.
//! Guarantee: a closed surface gives closed curves, which run counter-clockwise around its inside as seen from above.

use super::from_mesh::chains;
use super::route::add_curve;
use crate::health::{Place, is_nearly_closed};
use crate::outlines::NONZERO;
use crate::surface::without_loose_points;
use glam::DVec3;
use nestwire_graph::geometry::{Rebuild, area_vector};
use nestwire_graph::{Attribute, Domain, Error, Geometry, Mesh, Modify, Result, Run, kind};
use rustc_hash::FxHashMap;
use std::ops::Range;

kind! {
    /// The outlines in which planes cut each object, as curves. Their points get the plane's number as `layer`.
    pub struct Slice {
        /// The normal of the planes. Its length does not matter.
        direction: DVec3 = DVec3::Y,
        /// How far along that the plane of layer 0 is.
        #[port(measured_in("m"))]
        height: f64 = 0.0,
        /// From each plane to the next, both ways through the whole object. At 0 there is just one.
        #[port(at_least(0), measured_in("m"))]
        spacing: f64 = 0.0,
    }
}

/// Where a plane crosses an edge.
struct Crossing {
    layer: i64,
    position: DVec3,
    mix: [(u32, f32); 2],
}

impl Modify for Slice {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let normal = self.direction.try_normalize().ok_or_else(|| Error::refused("`direction` is zero"))?;
        let mesh = run.realize(geometry)?.welded()?;
        let planes = Planes { mesh: &mesh, normal, height: self.height, spacing: self.spacing };
        let sides = mesh.faces().iter().flat_map(sides);
        let layers = sides.map(|ends| planes.layers_across(ends));
        let count = layers.map(|layers| layers.end.abs_diff(layers.start)).fold(0, u64::saturating_add);
        run.reserve(count)?;
        run.reserve_bytes(count * size_of::<Crossing>() as u64)?;
        let (crossings, segments) = planes.cut();

        let mut rebuild = Rebuild::new(&mesh);
        let mut layers = Vec::new();
        let mut outlines = Vec::from_iter(chains(&segments, crossings.len()).iter().map(<[u32]>::to_vec));
        outlines.sort_by_key(|outline| crossings[outline[0] as usize].layer);
        let open = outlines.iter().find(|outline| outline.first() != outline.last());
        if let Some(outline) = open
            && is_nearly_closed(&mesh)
        {
            let place = Place(crossings[outline[0] as usize].position.as_vec3());
            run.warn(format!(
                "an outline is open {place}, where the mesh has a gap; a Weld or a Remesh beneath closes that"
            ));
        }
        for outline in outlines {
            let passed = outline.iter().map(|&crossing| &crossings[crossing as usize]);
            layers.extend(passed.clone().map(|crossing| crossing.layer));
            let points =
                passed.map(|crossing| rebuild.mixed_point(crossing.position.as_vec3(), crossing.mix)).collect();
            add_curve(&mut rebuild, points, outline.first() == outline.last());
        }
        let mut sliced = rebuild.finish_with_all_points()?;
        sliced.set_attribute(NONZERO, Attribute::bools(Domain::Point, vec![true; layers.len()]))?;
        sliced.set_attribute("layer", Attribute::ints(Domain::Point, layers))?;
        Ok(without_loose_points(sliced)?.into())
    }
}

fn sides(face: &[u32]) -> impl Iterator<Item = [u32; 2]> {
    face.array_windows().copied().chain([[face[face.len() - 1], face[0]]])
}

struct Planes<'a> {
    mesh: &'a Mesh,
    normal: DVec3,
    height: f64,
    spacing: f64,
}

impl Planes<'_> {
    fn place(&self, point: u32) -> DVec3 {
        self.mesh.positions()[point as usize].as_dvec3()
    }

    /// Above the plane of layer 0.
    fn altitude(&self, point: u32) -> f64 {
        self.place(point).dot(self.normal) - self.height
    }

    fn layers_across(&self, ends: [u32; 2]) -> Range<i64> {
        let first_not_below = |point| match self.spacing {
            0.0 => i64::from(self.altitude(point) > 0.0),
            spacing => (self.altitude(point) / spacing).ceil() as i64,
        };
        let [a, b] = ends.map(first_not_below);
        a.min(b)..a.max(b)
    }

    fn crossing(&self, [from, to]: [u32; 2], layer: i64) -> Crossing {
        let rise = self.altitude(to) - self.altitude(from);
        let share = ((layer as f64 * self.spacing - self.altitude(from)) / rise).clamp(0.0, 1.0);
        let position = self.place(from).lerp(self.place(to), share);
        Crossing { layer, position, mix: [(from, 1.0 - share as f32), (to, share as f32)] }
    }

    /// The crossings, and the segments between them.
    fn cut(&self) -> (Vec<Crossing>, Vec<[u32; 2]>) {
        let mut crossings = Vec::new();
        let mut known = FxHashMap::default();
        let mut segments = Vec::new();
        let mut on_face = Vec::new();
        for face in self.mesh.faces().iter() {
            let along = self.normal.cross(area_vector(self.mesh.positions(), face));
            on_face.clear();
            for [from, to] in sides(face) {
                let edge = [from.min(to), from.max(to)];
                for layer in self.layers_across(edge) {
                    let crossing = *known.entry((edge, layer)).or_insert_with(|| {
                        crossings.push(self.crossing(edge, layer));
                        crossings.len() as u32 - 1
                    });
                    let rises = self.altitude(to) > self.altitude(from);
                    on_face.push((layer, crossings[crossing as usize].position.dot(along), rises, crossing));
                }
            }
            on_face.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
            for &[(.., first_rises, first), (.., second)] in on_face.as_chunks().0 {
                segments.push(if first_rises { [second, first] } else { [first, second] });
            }
        }
        (crossings, segments)
    }
}
