//! Vectors.

use glam::DVec3;
use nestwire_graph::{Compute, Error, Kind, Moment, Result, choice, kind};

pub fn kinds() -> Vec<Kind> {
    vec![Kind::value::<VectorMath>(), Kind::value::<Split>(), Kind::value::<Combine>()]
}

choice! {
    enum VectorOp {
        Add,
        Subtract,
        Multiply,
        Divide,
        Minimum,
        Maximum,
        Cross,
        Dot,
        Project,
        Reflect,
        Normalize,
        Length,
        Distance,
    }
}

kind! {
    /// Arithmetic on one or two vectors. A single number counts for all three axes, so Multiply also scales.
    struct VectorMath {
        /// What to work out. Project is of `a` onto `b`, and Reflect is of `a` off the plane with normal `b`.
        op: VectorOp = VectorOp::Add,
        /// The first operand.
        a: DVec3 = DVec3::ZERO,
        /// The second operand, where there is one.
        b: DVec3 = DVec3::ZERO,
    } -> {
        /// The result. For Dot, Length and Distance, that number on each axis.
        vector: DVec3,
        /// For Dot, Length and Distance, the result. Otherwise the length of `vector`.
        value: f64,
    }
}

impl Compute for VectorMath {
    fn compute(self, _: &mut Moment) -> Result<(DVec3, f64)> {
        let Self { op, a, b } = self;
        let number = |value| Ok((DVec3::splat(value), value));
        let vector = match op {
            VectorOp::Dot => return number(a.dot(b)),
            VectorOp::Length => return number(a.length()),
            VectorOp::Distance => return number(a.distance(b)),
            VectorOp::Divide if b.cmpeq(DVec3::ZERO).any() => return Err(Error::refused("division by zero")),
            VectorOp::Add => a + b,
            VectorOp::Subtract => a - b,
            VectorOp::Multiply => a * b,
            VectorOp::Divide => a / b,
            VectorOp::Minimum => a.min(b),
            VectorOp::Maximum => a.max(b),
            VectorOp::Cross => a.cross(b),
            VectorOp::Project => b.normalize_or_zero() * a.dot(b.normalize_or_zero()),
            VectorOp::Reflect => a - 2.0 * b.normalize_or_zero() * a.dot(b.normalize_or_zero()),
            VectorOp::Normalize => a.normalize_or_zero(),
        };
        Ok((vector + 0.0, vector.length()))
    }
}

kind! {
    /// The three numbers of a vector.
    struct Split {
        /// The vector.
        vector: DVec3 = DVec3::ZERO,
    } -> {
        /// The first.
        x: f64,
        /// The second.
        y: f64,
        /// The third.
        z: f64,
    }
}

impl Compute for Split {
    fn compute(self, _: &mut Moment) -> Result<(f64, f64, f64)> {
        Ok(self.vector.into())
    }
}

kind! {
    /// A vector of three numbers.
    struct Combine {
        /// The first.
        x: f64 = 0.0,
        /// The second.
        y: f64 = 0.0,
        /// The third.
        z: f64 = 0.0,
    } -> {
        /// The vector.
        vector: DVec3,
    }
}

impl Compute for Combine {
    fn compute(self, _: &mut Moment) -> Result<DVec3> {
        Ok(DVec3::new(self.x, self.y, self.z))
    }
}
