//! Attributes: one value for each element of a domain, with a type and a meaning.

mod convert;
mod meaning;
mod named;
mod picks;
mod stencils;
mod values;

pub use meaning::Meaning;
pub use named::Attributes;
pub(crate) use picks::{NONE as NO_PICK, Picks};
pub use stencils::Stencils;
pub(crate) use values::Values;
pub use values::are_finite;

use crate::parallel::in_batches;
use crate::{Error, Result};
use std::sync::{Arc, OnceLock};

/// The elements that an attribute has one value for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Domain {
    /// Each point.
    Point,
    /// Each corner of each face.
    Corner,
    /// Each face.
    Face,
    /// Each pair of points that a face or a line joins, as [`Adjacency`](crate::Adjacency) numbers them.
    Edge,
    /// Each copy in a geometry, as [`Geometry::copy_origins`](crate::Geometry::copy_origins) numbers them.
    Copy,
}

/// What an attribute's values are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AttributeType {
    /// On or off. Never blended.
    Bool,
    /// A whole number. Never blended.
    Int,
    /// One to four floats.
    Float,
    /// One float on each point, of which only those other than zero are stored.
    Weights,
}

/// One value for each element of a [`Domain`]. Cloning shares the values.
///
/// Every type can be read as floats, and any single number on points serves as a vertex group. Two attributes are
/// equal if they have the same numbers on the same elements, whatever their types and meanings.
#[derive(Clone, Debug)]
pub struct Attribute {
    domain: Domain,
    meaning: Meaning,
    width: usize,
    stored: Arc<Stored>,
    /// For an attribute on corners, its values on points: lines and loose points have no corners.
    on_points: Option<Arc<Attribute>>,
}

#[derive(Debug)]
struct Stored {
    values: Values,
    /// The other types as floats, made only if something asks for that.
    floats: OnceLock<Vec<f32>>,
}

impl Attribute {
    /// The name of stored normals, three wide.
    pub const NORMAL: &str = "normal";
    /// The name of stored tangents, four wide: the last is the handedness.
    pub const TANGENT: &str = "tangent";
    /// The name of vertex colours, four wide and linear.
    pub const COLOR: &str = "color";
    /// The name of how wide lines and loose points are drawn: one number on points. Without it they are thin.
    pub const STROKE_WIDTH: &str = "stroke_width";
    /// The name of the direction of the curve that a point was made from, three wide.
    pub const CURVE_TANGENT: &str = "curve_tangent";
    /// The name of how far along that curve it was: a length, and a share.
    pub const CURVE_PLACE: &str = "curve_place";

    /// The name of a UV set, two wide: `uv`, `uv1`, `uv2` and so on.
    pub fn uv_name(set: u32) -> String {
        if set == 0 { "uv".into() } else { format!("uv{set}") }
    }

    /// From `width` floats for each element, one element after another.
    pub fn new(domain: Domain, width: usize, numbers: Vec<f32>) -> Self {
        Self::of(domain, width, Values::Floats(numbers))
    }

    /// From an array of floats, or a vector, for each element.
    pub fn floats<const N: usize>(domain: Domain, values: impl IntoIterator<Item = impl Into<[f32; N]>>) -> Self {
        Self::new(domain, N, Vec::from_iter(values.into_iter().map(Into::into)).into_flattened())
    }

    /// From a function that gives the floats, or the vector, of each of that many elements. It runs across threads.
    pub fn from_fn<const N: usize, V: Into<[f32; N]>>(
        domain: Domain,
        count: usize,
        value_of: impl Fn(usize) -> V + Sync,
    ) -> Self {
        let mut numbers = vec![0.0; count * N];
        in_batches(numbers.as_chunks_mut::<N>().0, |elements, values| {
            for (value, element) in values.iter_mut().zip(elements) {
                *value = value_of(element).into();
            }
        });
        Self::new(domain, N, numbers)
    }

    /// From a whole number for each element.
    pub fn ints(domain: Domain, values: Vec<i64>) -> Self {
        Self::of(domain, 1, Values::Ints(values))
    }

    /// From a flag for each element.
    pub fn bools(domain: Domain, values: Vec<bool>) -> Self {
        Self::of(domain, 1, Values::Bools(values))
    }

    /// A sparse vertex group, from the weights of some of that many points. The weights of one point add up.
    pub fn weights(points: usize, weights: Vec<(u32, f32)>) -> Self {
        Self::of(Domain::Point, 1, Values::weights(points, weights)).with_meaning(Meaning::Weight)
    }

    pub(crate) fn of(domain: Domain, width: usize, values: Values) -> Self {
        let stored = Arc::new(Stored { values, floats: OnceLock::new() });
        Self { domain, meaning: Meaning::Plain, width, stored, on_points: None }
    }

    /// The same values with that meaning.
    #[must_use]
    pub fn with_meaning(self, meaning: Meaning) -> Self {
        let on_points = self.on_points.map(|own| Arc::new(Self::clone(&own).with_meaning(meaning)));
        Self { meaning, on_points, ..self }
    }

    /// The same values, taken as those of another domain's elements.
    #[must_use]
    pub fn with_domain(self, domain: Domain) -> Self {
        match self.values() {
            Values::Weights { .. } if domain != Domain::Point => {
                Self::new(domain, 1, self.values().to_floats()).with_meaning(self.meaning)
            }
            _ => Self { domain, on_points: None, ..self },
        }
    }

    /// An attribute on corners, with the values on points that its lines and loose points are to have.
    #[must_use]
    pub fn with_strokes(self, on_points: Self) -> Self {
        Self { on_points: Some(Arc::new(on_points.with_meaning(self.meaning))), ..self }
    }

    pub(crate) fn without_strokes(self) -> Self {
        Self { on_points: None, ..self }
    }

    /// The elements that it has values for.
    #[inline]
    pub fn domain(&self) -> Domain {
        self.domain
    }

    /// What its values are.
    pub fn value_type(&self) -> AttributeType {
        match self.values() {
            Values::Floats(_) => AttributeType::Float,
            Values::Ints(_) => AttributeType::Int,
            Values::Bools(_) => AttributeType::Bool,
            Values::Weights { .. } => AttributeType::Weights,
        }
    }

    /// Its type, if that is one which is never blended: Bool or Int.
    #[inline]
    pub fn exact_type(&self) -> Option<AttributeType> {
        self.values().exact_type()
    }

    /// What its values stand for.
    pub fn meaning(&self) -> Meaning {
        self.meaning
    }

    /// The numbers in each value.
    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    /// Whether it is one number on each point.
    pub fn is_group(&self) -> bool {
        self.domain == Domain::Point && self.width == 1
    }

    /// What lines and loose points have of it, on points: itself, or the values that it keeps beside its corners.
    pub fn on_strokes(&self) -> Option<&Self> {
        if self.domain == Domain::Point { Some(self) } else { self.on_points.as_deref() }
    }

    /// The value of one element, as floats.
    #[inline]
    pub fn get(&self, element: usize) -> &[f32] {
        match self.values() {
            Values::Bools(flags) => &[0.0, 1.0][usize::from(flags[element])..][..1],
            Values::Weights { nonzero, .. } => {
                match nonzero.binary_search_by_key(&(element as u32), |(point, _)| *point) {
                    Ok(at) => std::slice::from_ref(&nonzero[at].1),
                    Err(_) => &[0.0],
                }
            }
            _ => &self.numbers()[element * self.width..][..self.width],
        }
    }

    /// The value of one element as a whole number: an Int exactly, and a float rounded.
    #[inline]
    pub fn int(&self, element: usize) -> i64 {
        match self.values() {
            Values::Ints(ints) => ints[element],
            _ => self.get(element)[0].round() as i64,
        }
    }

    /// The value that holds at a corner, given the point and the face of that corner.
    ///
    /// An attribute on edges gives zero: [convert](crate::Mesh::converted) it first.
    #[inline]
    pub fn at_corner(&self, corner: usize, point: usize, face: usize) -> &[f32] {
        match self.domain {
            Domain::Point => self.get(point),
            Domain::Corner => self.get(corner),
            Domain::Face => self.get(face),
            Domain::Edge | Domain::Copy => &[0.0; 4][..self.width],
        }
    }

    /// All values as floats, one element after another. This spells sparse weights out, and keeps them so.
    #[inline]
    pub fn numbers(&self) -> &[f32] {
        match self.values() {
            Values::Floats(numbers) => numbers,
            other => self.stored.floats.get_or_init(|| other.to_floats()),
        }
    }

    /// All values, if it is an Int.
    #[inline]
    pub fn as_ints(&self) -> Option<&[i64]> {
        if let Values::Ints(ints) = self.values() { Some(ints) } else { None }
    }

    /// All values, if it is a Bool.
    #[inline]
    pub fn as_bools(&self) -> Option<&[bool]> {
        if let Values::Bools(flags) = self.values() { Some(flags) } else { None }
    }

    /// The floats that are not zero, each with its index among all.
    pub fn nonzero(&self) -> impl Iterator<Item = (u32, f32)> {
        let (sparse, dense) = match self.values() {
            Values::Weights { nonzero, .. } => (&nonzero[..], &[][..]),
            _ => (&[][..], self.numbers()),
        };
        sparse.iter().copied().chain((0..).zip(dense.iter().copied())).filter(|(_, number)| *number != 0.0)
    }

    /// Whether both are equal, and have the same type and meaning too.
    pub fn is_identical(&self, other: &Self) -> bool {
        let is_alike = self.meaning == other.meaning && self.values().exact_type() == other.values().exact_type();
        is_alike && self == other
    }

    #[inline]
    pub(crate) fn values(&self) -> &Values {
        &self.stored.values
    }

    /// Other values of the same width and meaning.
    pub(crate) fn with_values(&self, domain: Domain, values: Values) -> Self {
        Self::of(domain, self.width, values).with_meaning(self.meaning)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.values().bytes() + self.on_points.as_ref().map_or(0, |own| own.bytes())
    }

    /// Equal for attributes that are read alike from the same arrays.
    pub(crate) fn identity(&self) -> [usize; 4] {
        let on_points = self.on_points.as_ref().map_or(0, |own| Arc::as_ptr(own).addr());
        [Arc::as_ptr(&self.stored).addr(), on_points, self.domain as usize, self.meaning as usize]
    }

    /// Refuses an attribute that does not fit that many elements.
    pub(crate) fn check(&self, name: &str, elements: usize) -> Result<()> {
        let given = self.values().len();
        let width = self.width;
        if !(1..=4).contains(&width) || given != elements * width {
            let message = format_args!("`{name}` has {given} numbers for {elements} elements of {width}");
            return Err(Error::refused(message));
        }
        if !self.values().is_finite() {
            return Err(Error::refused(format_args!("`{name}` has a number that is not finite")));
        }
        self.meaning.check(name, self)
    }
}

impl PartialEq for Attribute {
    fn eq(&self, other: &Self) -> bool {
        let has_same_shape =
            self.domain == other.domain && self.width == other.width && self.values().len() == other.values().len();
        if !has_same_shape || self.on_points != other.on_points {
            return false;
        }
        match (self.values(), other.values()) {
            _ if Arc::ptr_eq(&self.stored, &other.stored) => true,
            (Values::Floats(a), Values::Floats(b)) => a == b,
            (Values::Ints(a), Values::Ints(b)) => a == b,
            (Values::Bools(a), Values::Bools(b)) => a == b,
            _ => self.nonzero().eq(other.nonzero()),
        }
    }
}
