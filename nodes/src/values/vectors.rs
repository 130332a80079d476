//! Vectors.

use glam::DVec3;
use nestwire_graph::field::{FieldInput, Kernel, MakeField};
use nestwire_graph::{Compute, Error, Kind, Moment, Result, choice, kind};

pub fn kinds() -> Vec<Kind> {
    vec![Kind::value_or_field::<VectorMath>(), Kind::value_or_field::<Split>(), Kind::value_or_field::<Combine>()]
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
        a: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
        /// The second operand, where there is one.
        b: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
    } -> {
        /// The result. For Dot, Length and Distance, that number on each axis.
        vector: DVec3,
        /// For Dot, Length and Distance, the result. Otherwise the length of `vector`.
        value: f64,
    }
}

impl Compute for VectorMath {
    fn compute(self, _: &mut Moment) -> Result<(DVec3, f64)> {
        let a = self.a.value()?;
        let b = self.b.value()?;
        match self.op {
            VectorOp::Divide if b.cmpeq(DVec3::ZERO).any() => Err(Error::refused("division by zero")),
            op => Ok(op.of(a, b)),
        }
    }
}

impl MakeField for VectorMath {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::new(move |chunk, outputs| {
            let a = chunk.read(&self.a);
            let b = chunk.read(&self.b);
            outputs.fill(|at| {
                let (vector, value) = self.op.of(a.get(at).as_dvec3(), b.get(at).as_dvec3());
                (vector.as_vec3(), value as f32)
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
        vector: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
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
        Ok(self.vector.value()?.into())
    }
}

kind! {
    /// A vector of three numbers.
    struct Combine {
        /// The first.
        x: FieldInput<f64> = FieldInput::all(0.0),
        /// The second.
        y: FieldInput<f64> = FieldInput::all(0.0),
        /// The third.
        z: FieldInput<f64> = FieldInput::all(0.0),
    } -> {
        /// The vector.
        vector: DVec3,
        /// The first two alone.
        xy: glam::DVec2,
    }
}

impl Compute for Combine {
    fn compute(self, _: &mut Moment) -> Result<(DVec3, glam::DVec2)> {
        let vector = DVec3::new(self.x.value()?, self.y.value()?, self.z.value()?);
        Ok((vector, vector.truncate()))
    }
}

impl MakeField for Split {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::new(move |chunk, outputs| {
            let [x, y, z, _] = chunk.read(&self.vector).lanes();
            outputs.fill(|at| (x[at], y[at], z[at]));
        }))
    }
}

impl MakeField for Combine {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::new(move |chunk, outputs| {
            let [x, y, z] = [&self.x, &self.y, &self.z].map(|axis| chunk.read(axis));
            outputs.fill(|at| {
                let vector = glam::vec3(x.get(at), y.get(at), z.get(at));
                (vector, vector.truncate())
            });
        }))
    }
}
