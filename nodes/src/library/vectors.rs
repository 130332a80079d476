//! Vectors.

use glam::DVec3;
use nestwire_graph::field::{Kernel, Lift};
use nestwire_graph::{Compute, Error, Kind, Moment, Result, builtin, choice, kind};

pub fn kinds() -> Vec<Kind> {
    vec![builtin::lifted::<VectorMath>(), builtin::lifted::<Split>(), builtin::lifted::<Combine>()]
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
        #[port(lifting())]
        a: DVec3 = DVec3::ZERO,
        /// The second operand, where there is one.
        #[port(lifting())]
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
        match self.op {
            VectorOp::Divide if self.b.cmpeq(DVec3::ZERO).any() => Err(Error::refused("division by zero")),
            op => Ok(op.of(self.a, self.b)),
        }
    }
}

impl Lift for VectorMath {
    fn kernel(self, _: &mut Moment) -> Result<Kernel> {
        Ok(Box::new(move |chunk, lanes| {
            chunk.fill(lanes, |at| {
                let (vector, value) = self.op.of(chunk.vector(0, at).as_dvec3(), chunk.vector(1, at).as_dvec3());
                vector.extend(value).as_vec4().to_array()
            });
        }))
    }
}

impl VectorOp {
    #[inline]
    fn of(self, a: DVec3, b: DVec3) -> (DVec3, f64) {
        let number = |value| (DVec3::splat(value), value);
        let vector = match self {
            VectorOp::Dot => return number(a.dot(b)),
            VectorOp::Length => return number(a.length()),
            VectorOp::Distance => return number(a.distance(b)),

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
        (vector + 0.0, vector.length())
    }
}

kind! {
    /// The three numbers of a vector.
    struct Split {
        /// The vector.
        #[port(lifting())]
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
        #[port(lifting())]
        x: f64 = 0.0,
        /// The second.
        #[port(lifting())]
        y: f64 = 0.0,
        /// The third.
        #[port(lifting())]
        z: f64 = 0.0,
    } -> {
        /// The vector.
        vector: DVec3,
        /// The first two alone.
        xy: glam::DVec2,
    }
}

impl Compute for Combine {
    fn compute(self, _: &mut Moment) -> Result<(DVec3, glam::DVec2)> {
        Ok((DVec3::new(self.x, self.y, self.z), glam::dvec2(self.x, self.y)))
    }
}

impl Lift for Split {
    fn kernel(self, _: &mut Moment) -> Result<Kernel> {
        Ok(Box::new(|chunk, lanes| lanes.iter_mut().zip(chunk.inputs[0]).for_each(|(lane, axis)| *lane = *axis)))
    }
}

impl Lift for Combine {
    fn kernel(self, _: &mut Moment) -> Result<Kernel> {
        Ok(Box::new(|chunk, lanes| {
            lanes.iter_mut().zip(chunk.inputs.iter().cycle()).for_each(|(lane, number)| *lane = *number[0])
        }))
    }
}
