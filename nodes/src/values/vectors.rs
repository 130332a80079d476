//! Vectors.

use super::turns::vector_at;
use glam::DVec3;
use multiversion::multiversion;
use nestwire_graph::field::{FieldInput, Kernel, LANE, Lane, MakeField};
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
        Ok(Kernel::<Self>::new(move |chunk, outputs| {
            let [a, b] = [&self.a, &self.b].map(|input| chunk.read(input).lanes());
            outputs.lanes().copy_from_slice(&on_lanes(self.op, &a, &b));
        }))
    }
}

/// The common operations have loops of their own, which take vector instructions.
#[multiversion(targets("x86_64+avx2"))]
fn on_lanes(op: VectorOp, a: &[&Lane; 4], b: &[&Lane; 4]) -> [Lane; 4] {
    match op {
        VectorOp::Add => VectorOp::Add.of_each(a, b),
        VectorOp::Subtract => VectorOp::Subtract.of_each(a, b),
        VectorOp::Multiply => VectorOp::Multiply.of_each(a, b),
        VectorOp::Cross => VectorOp::Cross.of_each(a, b),
        VectorOp::Dot => VectorOp::Dot.of_each(a, b),
        VectorOp::Length => VectorOp::Length.of_each(a, b),
        VectorOp::Distance => VectorOp::Distance.of_each(a, b),
        VectorOp::Normalize => VectorOp::Normalize.of_each(a, b),
        _ => op.of_each(a, b),
    }
}

impl VectorOp {
    #[inline(always)]
    fn of_each(self, a: &[&Lane; 4], b: &[&Lane; 4]) -> [Lane; 4] {
        let mut lanes = [[0.0; LANE]; 4];
        for at in 0..LANE {
            let (vector, value) = self.of(vector_at(a, at), vector_at(b, at));
            for (lane, number) in lanes.iter_mut().zip(vector.extend(value).to_array()) {
                lane[at] = number as f32;
            }
        }
        lanes
    }

    #[inline(always)]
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
        Ok(Kernel::<Self>::new(move |chunk, outputs| {
            let axes = chunk.read(&self.vector).lanes();
            outputs.lanes().iter_mut().zip(axes).for_each(|(lane, axis)| *lane = *axis);
        }))
    }
}

impl MakeField for Combine {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::<Self>::new(move |chunk, outputs| {
            let [x, y, z] = [&self.x, &self.y, &self.z].map(|axis| chunk.read(axis).lanes()[0]);
            outputs.lanes().iter_mut().zip([x, y, z, x, y]).for_each(|(lane, axis)| *lane = *axis);
        }))
    }
}
