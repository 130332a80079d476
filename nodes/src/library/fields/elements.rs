//! What each element is.

use glam::DVec3;
use nestwire_graph::field::{Kernel, Lift};
use nestwire_graph::{Chosen, Kind, Moment, Result, TypeName, builtin, kind};

pub fn kinds() -> Vec<Kind> {
    vec![
        builtin::field::<Position>(),
        builtin::field::<Normal>(),
        builtin::field::<Index>(),
        builtin::field::<Attribute>(),
        builtin::gathering::<AtIndex>(),
        builtin::field::<AlongCurve>(),
    ]
}

kind! {
    /// Where each element is in its object's own space. For a face, the mean of its points.
    struct Position {} -> {
        /// That place.
        position: DVec3,
    }
}

impl Lift for Position {
    fn kernel(self, _: &mut Moment) -> Result<Kernel> {
        Ok(Box::new(|chunk, lanes| {
            let positions = &chunk.elements.positions()[chunk.range.clone()];
            chunk.fill(lanes, |at| positions[at].to_array());
        }))
    }
}

kind! {
    /// Which way each element faces. Where there is no face, that is +Y.
    struct Normal {} -> {
        /// A unit vector.
        normal: DVec3,
    }
}

impl Lift for Normal {
    fn kernel(self, _: &mut Moment) -> Result<Kernel> {
        Ok(Box::new(|chunk, lanes| {
            let normals = &chunk.elements.normals()[chunk.range.clone()];
            chunk.fill(lanes, |at| normals[at].to_array());
        }))
    }
}

kind! {
    /// The number of each element or copy.
    struct Index {} -> {
        /// From 0.
        index: i64,
        /// How many there are.
        count: i64,
    }
}

impl Lift for Index {
    fn kernel(self, _: &mut Moment) -> Result<Kernel> {
        Ok(Box::new(|chunk, lanes| {
            let count = chunk.elements.count() as f32;
            chunk.fill(lanes, |at| [(chunk.range.start + at) as f32, count]);
        }))
    }
}

kind! {
    /// What a mesh has stored under a name, such as a vertex group, `uv`, `color` or `top`.
    struct Attribute {
        /// Of the attribute. It is averaged onto other elements than it is stored on.
        name: String = String::new(),
        /// What to read it as.
        value_type as "type": TypeName = TypeName::Float,
    } -> {
        /// Zero where the mesh lacks it.
        value: Chosen,
        /// Whether the mesh has it.
        exists: bool,
    }
}

impl Lift for Attribute {
    fn kernel(self, _: &mut Moment) -> Result<Kernel> {
        Ok(Box::new(move |chunk, lanes| {
            let (stored, width) = (chunk.elements.attribute(self.name.trim()), lanes.len() - 1);
            lanes[width].fill(stored.is_some().into());
            for channel in 0..width {
                let read = |own: &[f32]| {
                    own.get(channel).copied().unwrap_or(if channel == 3 {
                        1.0
                    } else if own.len() == 1 {
                        own[0]
                    } else {
                        0.0
                    })
                };
                chunk.fill(&mut lanes[channel..], |at| {
                    [stored.as_ref().map_or(0.0, |stored| read(stored.get(chunk.range.start + at)))]
                });
            }
        }))
    }
}

kind! {
    /// The value that a field has on another element.
    struct AtIndex {
        /// The field.
        #[port(lifting())]
        field: Chosen = Chosen::default(),
        /// The element. It is rounded, and kept between the first and the last.
        #[port(lifting())]
        index: f64 = 0.0,
        /// Of the field.
        value_type as "type": TypeName = TypeName::Float,
    } -> {
        /// Its value there.
        value: Chosen,
    }
}

impl Lift for AtIndex {
    fn kernel(self, _: &mut Moment) -> Result<Kernel> {
        Ok(Box::new(|chunk, lanes| {
            let there = |at: usize| chunk.table[(chunk.inputs[1][0][at].round() as usize).min(chunk.table.len() - 1)];
            (0..lanes.len()).for_each(|channel| chunk.fill(&mut lanes[channel..], |at| [there(at)[channel]]));
        }))
    }
}

kind! {
    /// Where each point lies on its curve. A Sweep keeps this for the points that it makes.
    struct AlongCurve {} -> {
        /// The unit direction there.
        tangent: DVec3,
        /// From the start.
        length: f64,
        /// From 0 at the start to 1 at the end.
        share: f64,
    }
}

impl Lift for AlongCurve {
    fn kernel(self, _: &mut Moment) -> Result<Kernel> {
        Ok(Box::new(|chunk, lanes| {
            let all = &chunk.elements.along()[chunk.range.clone()];
            chunk.fill(lanes, |at| {
                [all[at].tangent.x, all[at].tangent.y, all[at].tangent.z, all[at].length, all[at].share]
            });
        }))
    }
}
