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
}

/// One to four numbers for each point, corner or face. A vertex group is one number for each point.
#[derive(Clone, Debug)]
pub struct Attribute {
    domain: Domain,
    width: usize,
    numbers: Arc<Numbers>,
}

/// A bone's group is zero nearly everywhere, so it is spelled out only if something asks for all of it.
#[derive(Debug)]
struct Numbers {
    count: usize,
    all: OnceLock<Vec<f32>>,
    sparse: Option<Vec<(u32, f32)>>,
}

impl PartialEq for Attribute {
    fn eq(&self, other: &Self) -> bool {
        (self.domain, self.width, self.count()) == (other.domain, other.width, other.count())
            && (self.address() == other.address() || self.nonzero().eq(other.nonzero()))
    }
}

impl Attribute {
    /// The name of stored normals, three wide.
    pub const NORMAL: &str = "normal";
    /// The name of stored tangents, four wide: the last is the handedness.
    pub const TANGENT: &str = "tangent";
    /// The name of vertex colours, four wide and linear.
    pub const COLOR: &str = "color";
    /// How wide a mesh's lines and loose points are drawn: one number on points. Without it they are thin.
    #[doc(hidden)]
    pub const STROKE_WIDTH: &str = "stroke_width";
    /// The direction of the curve that a point was made from, three wide.
    #[doc(hidden)]
    pub const CURVE_TANGENT: &str = "curve_tangent";
    /// How far along that curve it was: a length, and a share.
    #[doc(hidden)]
    pub const CURVE_PLACE: &str = "curve_place";

    /// The name of a UV set, two wide: `uv`, `uv1`, `uv2` and so on.
    pub fn uv_name(set: u32) -> String {
        if set == 0 { "uv".into() } else { format!("uv{set}") }
    }

    /// From `width` numbers for each element, one element after another.
    pub fn new(domain: Domain, width: usize, numbers: Vec<f32>) -> Self {
        Self { domain, width, numbers: Arc::new(Numbers { count: numbers.len(), all: numbers.into(), sparse: None }) }
    }

    /// A vertex group, from the weights of some of that many points. The weights of one point add up.
    #[doc(hidden)]
    pub fn group(points: usize, mut weights: Vec<(u32, f32)>) -> Self {
        weights.retain(|&(point, weight)| (point as usize) < points && weight != 0.0);
        weights.sort_by_key(|(point, _)| *point);
        weights.dedup_by(|later, earlier| (later.0 == earlier.0).then(|| earlier.1 += later.1).is_some());
        Self {
            domain: Domain::Point,
            width: 1,
            numbers: Arc::new(Numbers { count: points, all: OnceLock::new(), sparse: Some(weights) }),
        }
    }

    /// The numbers that are not zero, each with its index among all.
    #[doc(hidden)]
    pub fn nonzero(&self) -> impl Iterator<Item = (u32, f32)> {
        let (sparse, dense) =
            self.numbers.sparse.as_ref().map_or_else(|| (&[][..], self.numbers()), |sparse| (sparse, &[]));
        sparse.iter().copied().chain((0..).zip(dense.iter().copied())).filter(|(_, number)| *number != 0.0)
    }

    /// Whether it is one number on each point.
    #[doc(hidden)]
    pub fn is_group(&self) -> bool {
        (self.domain, self.width) == (Domain::Point, 1)
    }

    pub(crate) fn count(&self) -> usize {
        self.numbers.count
    }

    pub(crate) fn stored_count(&self) -> usize {
        self.numbers.sparse.as_ref().map_or(self.count(), |sparse| 2 * sparse.len())
    }

    pub(crate) fn is_finite(&self) -> bool {
        match &self.numbers.sparse {
            Some(sparse) => sparse.iter().all(|(_, weight)| weight.is_finite()),
            None => self.numbers().iter().fold(true, |all, number| all & number.is_finite()),
        }
    }

    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.numbers).addr()
    }

    /// The elements that it has values for.
    pub fn domain(&self) -> Domain {
        self.domain
    }

    /// The numbers in each value.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The value of one element.
    pub fn get(&self, element: usize) -> &[f32] {
        match &self.numbers.sparse {
            Some(sparse) => sparse
                .binary_search_by_key(&(element as u32), |(point, _)| *point)
                .map_or(&[0.0], |at| std::slice::from_ref(&sparse[at].1)),
            None => &self.numbers()[element * self.width..][..self.width],
        }
    }

    /// The value that holds at a corner, given the point and the face of that corner.
    pub fn at_corner(&self, corner: usize, point: usize, face: usize) -> &[f32] {
        self.get(match self.domain {
            Domain::Point => point,
            Domain::Corner => corner,
            Domain::Face => face,
        })
    }

    /// All of them, one element after another.
    #[doc(hidden)]
    pub fn numbers(&self) -> &[f32] {
        self.numbers.all.get_or_init(|| {
            let mut all = vec![0.0; self.count()];
            self.numbers.sparse.iter().flatten().for_each(|&(point, weight)| all[point as usize] = weight);
            all
        })
    }
}
