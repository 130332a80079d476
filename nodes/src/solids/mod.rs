//! Modifiers that make one thing of several, or several of one.

mod boolean;
mod fracture;
mod hull;
mod voronoi;

pub use boolean::united;

use crate::solids::boolean::{Operation, boolean};
use crate::solids::hull::hull;
use nestwire_graph::{Attribute, Combine, Domain, Geometry, Kind, Modify, Result, Run, choice, kind};

pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::combiner::<Join>(),
        Kind::modifier::<Realize>(),
        Kind::combiner::<Boolean>(),
        Kind::modifier::<ConvexHull>().working_in(260),
        Kind::modifier::<fracture::Fracture>().working_in(1500).pose_dependent().shadowable_since(4),
    ]
}

kind! {
    /// Makes one object of all that it holds, in the first. Instances stay shared.
    struct Join {}
}

impl Combine for Join {
    fn combine(self, operands: &[Geometry], _: &mut Run) -> Result<Geometry> {
        Ok(together(operands))
    }
}

/// All operands as one geometry, each where it stands.
pub fn together(operands: &[Geometry]) -> Geometry {
    Geometry::instances(operands.iter().map(|operand| (operand.clone(), Default::default())))
}

kind! {
    /// Spells instances out into one mesh. Its points get what their copy carries, and its number as `copy`.
    struct Realize {}
}

impl Modify for Realize {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mut mesh = run.realize(geometry)?;
        let mut numbers = Vec::with_capacity(mesh.positions().len());
        for (number, copy) in (0..).zip(geometry.copies()) {
            numbers.resize(numbers.len() + copy.mesh.positions().len(), number);
        }
        mesh.set_attribute("copy", Attribute::ints(Domain::Point, numbers))?;
        Ok(mesh.into())
    }
}

choice! {
    pub enum BooleanOperation { Union, Difference, Intersection }
}

kind! {
    /// Unites, cuts or intersects closed solids. Each port is one operand, and the first object gets the result.
    struct Boolean {
        /// Difference takes all other operands from the first.
        operation: BooleanOperation = BooleanOperation::Union,
    }
}

impl Combine for Boolean {
    fn combine(self, operands: &[Geometry], run: &mut Run) -> Result<Geometry> {
        let operation = match self.operation {
            BooleanOperation::Union => Operation::Add,
            BooleanOperation::Difference => Operation::Subtract,
            BooleanOperation::Intersection => Operation::Intersect,
        };
        Ok(boolean(operands, operation, run)?.into())
    }
}

kind! {
    /// The smallest convex solid around all points.
    struct ConvexHull {}
}

impl Modify for ConvexHull {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let hull = hull(&run.realize(geometry)?, &|| run.proceed())?;
        if hull.is_none() && !geometry.is_empty() {
            run.warn("the points lie in one plane, so they have no hull");
        }
        Ok(hull.map_or_else(|| geometry.clone(), Into::into))
    }
}
