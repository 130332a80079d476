//! What each element is.

use super::FIELD_TYPES;
use glam::{DVec3, Vec4};
use nestwire_graph::field::{FieldInput, Kernel, MakeField, Sample};
use nestwire_graph::geometry::AttributeType;
use nestwire_graph::{Chosen, Domain, Kind, Moment, Result, Type, TypeName, choice, kind};
use std::ops::Range;

pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::field::<Position>(),
        Kind::field::<Normal>(),
        Kind::field::<Index>(),
        Kind::field::<Attribute>(),
        Kind::field::<AtIndex>(),
        Kind::field::<AlongCurve>(),
    ]
}

choice! {
    pub enum OwnElements { Own, Points, Edges, Corners, Faces }
}

impl OwnElements {
    /// `None` stands for the elements that the field is read on.
    pub fn domain(self) -> Option<Domain> {
        [None, Some(Domain::Point), Some(Domain::Edge), Some(Domain::Corner), Some(Domain::Face)][self as usize]
    }
}

kind! {
    /// Where each element is in its object's own space. For an edge its middle, and for a face the mean of its points.
    struct Position {} -> {
        /// That place.
        position: DVec3,
    }
}

impl MakeField for Position {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::new(|chunk, outputs| {
            outputs.copy_vectors(&chunk.elements().positions()[chunk.range()]);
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

impl MakeField for Normal {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::new(|chunk, outputs| {
            outputs.copy_vectors(&chunk.elements().normals()[chunk.range()]);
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

impl MakeField for Index {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::<Self>::new(|chunk, outputs| {
            let first = chunk.range().start;
            let count = chunk.elements().count() as i64;
            if count as f32 >= Sample::EXACT_UP_TO {
                return outputs.fill(|at| ((first + at) as i64, count));
            }
            outputs.lanes()[0] = std::array::from_fn(|at| (first as i32 + at as i32) as f32);
            outputs.lanes()[1].fill(count as f32);
        }))
    }
}

kind! {
    /// What a mesh has stored under a name, such as a vertex group, `uv`, `color` or `top`.
    struct Attribute {
        /// Of the attribute. On other elements than its own, floats are averaged, and an Int is that of one neighbour.
        name: String = String::new(),
        /// What to read it as.
        #[port(offering(FIELD_TYPES))]
        value_type as "type": TypeName = TypeName::Float,
    } -> {
        /// Zero where the mesh lacks it.
        value: Chosen,
        /// Whether the mesh has it.
        exists: bool,
    }
}

impl MakeField for Attribute {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::new(move |chunk, outputs| {
            let name = self.name.trim();
            let stored = match self.value_type {
                TypeName::Bool | TypeName::Int => chunk.elements().attribute(name),
                _ => chunk.elements().attribute_as_share(name),
            };
            let Some(stored) = stored else { return outputs.fill(|_| (Sample::default(), false)) };
            let Range { start: first, end } = chunk.range();
            let width = stored.width();
            let is_as_stored =
                matches!(self.value_type, TypeName::Float | TypeName::Vec2 | TypeName::Vec3 | TypeName::Color)
                    && stored.value_type() == AttributeType::Float
                    && Type::from(self.value_type).lanes() == Some(width);
            if is_as_stored {
                outputs.copy(&stored.numbers()[first * width..end * width], width);
                return outputs.lanes()[width].fill(1.0);
            }
            outputs.fill(|at| (read_as(&stored, first + at, self.value_type), true));
        }))
    }
}

fn read_as(stored: &nestwire_graph::Attribute, element: usize, wanted: TypeName) -> Sample {
    if wanted == TypeName::Int || wanted == TypeName::Float && stored.as_ints().is_some() {
        return stored.int(element).into();
    }
    // A number is a grey, and a vector an opaque colour.
    let channels = match *stored.get(element) {
        [number, ..] if wanted == TypeName::Bool => Vec4::splat(f32::from(number >= 0.5)),
        [number] => Vec4::splat(number).with_w(1.0),
        [x, y] => Vec4::new(x, y, 0.0, 1.0),
        [x, y, z] => Vec4::new(x, y, z, 1.0),
        ref four => Vec4::from_slice(four),
    };
    channels.into()
}

kind! {
    /// The value that a field has on another element.
    struct AtIndex {
        /// The field.
        field: FieldInput<Chosen> = FieldInput::all(Chosen::default()),
        /// The element. It is rounded, and kept between the first and the last.
        index: FieldInput<f64> = FieldInput::all(0.0),
        /// Of the field.
        #[port(offering(FIELD_TYPES))]
        value_type as "type": TypeName = TypeName::Float,
        /// What the field is worked out on, and `index` numbers.
        elements: OwnElements = OwnElements::Own,
    } -> {
        /// Its value there.
        value: Chosen,
    }
}

impl MakeField for AtIndex {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        let gathered = self.field.clone();
        let domain = self.elements.domain();
        let kernel = Kernel::<Self>::new(move |chunk, outputs| {
            let indices = chunk.read(&self.index);
            let last = chunk.gathered_count(&self.field) as i64 - 1;
            if last < 0 {
                chunk.elements().warn(format!("its AtIndex gives zeros, since there are no {:?} here", self.elements));
                return outputs.fill(|_| Sample::default());
            }
            outputs.fill(|at| chunk.read_at(&self.field, indices.sample(at).int().clamp(0, last) as usize));
        });
        Ok(kernel.gathering_on(&gathered, domain))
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

impl MakeField for AlongCurve {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::new(|chunk, outputs| {
            let places = &chunk.elements().along()[chunk.range()];
            outputs.fill(|at| (places[at].tangent, places[at].length, places[at].share));
        }))
    }
}
