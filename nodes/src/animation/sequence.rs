//! Geometry that is stored for several moments, as a point cache or a simulation from another program is.

use nestwire_graph::geometry::{AttributeType, GeometryInternals};
use nestwire_graph::{Attribute, Error, Geometry, Material, Mesh, Result, Run, Source, kind};
use std::sync::Arc;

kind! {
    /// Stored shapes that follow each other in time, as a point cache has them. Two with as many points are blended.
    pub struct Sequence {
        /// The moment that is drawn. Wire a Clip's or a Time's `seconds` here.
        #[port(measured_in("s"))]
        seconds: f64 = 0.0,
        /// Of each shape, in seconds and in order.
        #[port(unwirable())]
        times: Vec<f64> = Vec::new(),
        /// One that has points alone moves those of the last whole shape before it, and keeps the rest of that.
        #[port(unwirable())]
        shapes: Vec<Geometry> = Vec::new(),
        /// The material in each slot, for shapes whose faces have several.
        materials: Vec<Option<Arc<Material>>> = Vec::new(),
    }
}

fn is_points_alone(mesh: &Mesh) -> bool {
    mesh.faces().is_empty() && mesh.lines().is_empty()
}

impl Sequence {
    /// The last shape up to that one which has faces or lines, if all since then have as many points.
    fn whole_before(&self, index: usize, points: usize) -> Option<&Mesh> {
        let earlier = self.shapes[..=index].iter().rev().map_while(Geometry::own_mesh);
        earlier.take_while(|mesh| mesh.positions().len() == points).find(|mesh| !is_points_alone(mesh))
    }

    fn shape(&self, index: usize, shape: &Mesh) -> Result<Mesh> {
        let next = self.shapes.get(index + 1).and_then(Geometry::own_mesh);
        let next = next.filter(|next| next.positions().len() == shape.positions().len());
        let (next, share) = match next {
            Some(next) if self.seconds > self.times[index] => {
                (next, (self.seconds - self.times[index]) / (self.times[index + 1] - self.times[index]))
            }
            _ => (shape, 0.0),
        };
        let pairs = shape.positions().iter().zip(next.positions());
        let positions = pairs.map(|(from, to)| from.lerp(*to, share as f32)).collect();
        let whole = self.whole_before(index, shape.positions().len()).unwrap_or(shape);
        let mut mesh = whole.with_positions(positions)?;
        for (name, from) in shape.attributes() {
            mesh.set_attribute(name, blended(from, next.find_attribute(name), share as f32))?;
        }
        Ok(mesh)
    }
}

fn blended(from: &Attribute, to: Option<&Attribute>, share: f32) -> Attribute {
    let is_float = |own: &Attribute| own.value_type() == AttributeType::Float;
    match to {
        Some(to) if share > 0.0 && is_float(from) && is_float(to) && from.numbers().len() == to.numbers().len() => {
            let numbers = from.numbers().iter().zip(to.numbers()).map(|(from, to)| from + (to - from) * share);
            Attribute::new(from.domain(), from.width(), numbers.collect()).with_meaning(from.meaning())
        }
        _ => from.clone(),
    }
}

impl Source for Sequence {
    fn geometry(self, _: &mut Run) -> Result<Geometry> {
        /// A time that is meant for a frame can lie this many seconds after it.
        const SLACK: f64 = 1e-9;
        if self.times.len() != self.shapes.len() || !self.times.is_sorted() {
            return Err(Error::refused("it needs `times` in order, and one of the `shapes` for each"));
        }
        let index = self.times.partition_point(|time| *time <= self.seconds + SLACK).saturating_sub(1);
        let Some(stored) = self.shapes.get(index) else { return Ok(Geometry::default()) };
        let drawn = match stored.own_mesh() {
            Some(shape) if stored.children().is_empty() => self.shape(index, shape)?.into(),
            _ => stored.clone(),
        };
        Ok(if self.materials.is_empty() { drawn } else { drawn.with_materials(&self.materials) })
    }
}
