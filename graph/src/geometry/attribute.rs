use std::sync::Arc;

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
#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    domain: Domain,
    width: usize,
    numbers: Arc<Vec<f32>>,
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
        Self { domain, width, numbers: Arc::new(numbers) }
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
        &self.numbers[element * self.width..][..self.width]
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
        &self.numbers
    }
}
