//! Single numbers, decisions and time.

use multiversion::multiversion;
use nestwire_graph::field::{FieldInput, Kernel, Lane, MakeField, Sample};
use nestwire_graph::placement::sin_cos;
use nestwire_graph::{Chosen, Compute, Error, Kind, Lazy, Moment, Result, TypeName, choice, kind, trig};
use std::array::from_fn;

pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::value::<Number>(),
        Kind::value::<Integer>().shadowable_since(2),
        Kind::value_or_field::<Math>(),
        Kind::value_or_field::<Compare>(),
        Kind::value::<Switch>(),
        Kind::value::<Time>(),
    ]
}

kind! {
    /// One number, for several inputs to share.
    struct Number {
        /// The number.
        number: f64 = 0.0,
    } -> {
        /// The same number.
        value: f64,
    }
}

impl Compute for Number {
    fn compute(self, _: &mut Moment) -> Result<f64> {
        Ok(self.number)
    }
}

kind! {
    /// One whole number, for counts and seeds.
    struct Integer {
        /// The number.
        number: i64 = 0,
    } -> {
        /// The same number.
        value: i64,
    }
}

impl Compute for Integer {
    fn compute(self, _: &mut Moment) -> Result<i64> {
        Ok(self.number)
    }
}

choice! {
    enum MathOp {
        Add, Subtract, Multiply, Divide, Modulo, Power, Minimum, Maximum, Absolute, Sign, Floor, Ceiling, Round,
        SquareRoot, Exponential, Logarithm, Sine, Cosine, Tangent, Arcsine, Arccosine, Arctangent2,
    }
}

kind! {
    /// Arithmetic on one or two numbers. Angles are degrees.
    struct Math {
        /// What to work out. Modulo has the sign of `b`; Logarithm is natural; Arctangent2 takes y, then x.
        op: MathOp = MathOp::Add,
        /// The first operand.
        a: FieldInput<f64> = FieldInput::all(0.0),
        /// The second operand, where there is one.
        b: FieldInput<f64> = FieldInput::all(0.0),
    } -> {
        /// The result.
        value: f64,
    }
}

impl Compute for Math {
    #[inline]
    fn compute(self, _: &mut Moment) -> Result<f64> {
        let a = self.a.value()?;
        let b = self.b.value()?;
        match self.op {
            MathOp::Divide | MathOp::Modulo if b == 0.0 => Err(Error::refused("division by zero")),
            // Adding zero turns -0 into 0, so that a product which stays zero counts as unchanged.
            op => Ok(op.of(a, b) + 0.0),
        }
    }
}

impl MakeField for Math {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::<Self>::new(move |chunk, outputs| {
            let a = chunk.read(&self.a);
            let b = chunk.read(&self.b);
            let is_done = a.fits_lanes()
                && b.fits_lanes()
                && on_lanes(self.op, a.lanes()[0], b.lanes()[0], &mut outputs.lanes()[0]);
            if !is_done {
                outputs.fill(|at| match self.op {
                    MathOp::Sine => trig::sin_cos(a.sample(at).number()).0,
                    MathOp::Cosine => trig::sin_cos(a.sample(at).number()).1,
                    op => op.of(a.sample(at).number(), b.sample(at).number()),
                });
            }
        }))
    }
}

/// The quick way for the commonest operations. `false` if it is another, or a result is too large to be exact.
#[multiversion(targets("x86_64+avx2"))]
fn on_lanes(op: MathOp, a: &Lane, b: &Lane, results: &mut Lane) -> bool {
    *results = match op {
        MathOp::Add => from_fn(|at| a[at] + b[at]),
        MathOp::Subtract => from_fn(|at| a[at] - b[at]),
        MathOp::Multiply => from_fn(|at| a[at] * b[at]),
        MathOp::Divide => from_fn(|at| a[at] / b[at]),
        _ => return false,
    };
    // Without a way out, this loop takes vector instructions.
    results.iter().fold(true, |all, result| all & (result.abs() < Sample::EXACT_UP_TO))
}

impl MathOp {
    #[inline(always)]
    fn of(self, a: f64, b: f64) -> f64 {
        match self {
            MathOp::Add => a + b,
            MathOp::Subtract => a - b,
            MathOp::Multiply => a * b,
            MathOp::Divide => a / b,
            MathOp::Modulo => a - b * (a / b).floor(),
            MathOp::Power => a.powf(b),
            MathOp::Minimum => a.min(b),
            MathOp::Maximum => a.max(b),
            MathOp::Absolute => a.abs(),
            MathOp::Sign => f64::from(i8::from(a > 0.0) - i8::from(a < 0.0)),
            MathOp::Floor => a.floor(),
            MathOp::Ceiling => a.ceil(),
            MathOp::Round => a.round(),
            MathOp::SquareRoot => a.sqrt(),
            MathOp::Exponential => a.exp(),
            MathOp::Logarithm => a.ln(),
            MathOp::Sine => sin_cos(a).0,
            MathOp::Cosine => sin_cos(a).1,
            MathOp::Tangent => sin_cos(a).0 / sin_cos(a).1,
            MathOp::Arcsine => a.asin().to_degrees(),
            MathOp::Arccosine => a.acos().to_degrees(),
            MathOp::Arctangent2 => a.atan2(b).to_degrees(),
        }
    }
}

choice! {
    enum Comparison { Less, LessOrEqual, Equal, NotEqual, GreaterOrEqual, Greater }
}

kind! {
    /// Compares two numbers.
    struct Compare {
        /// What must hold between `a` and `b`.
        op: Comparison = Comparison::Less,
        /// The left side.
        a: FieldInput<f64> = FieldInput::all(0.0),
        /// The right side.
        b: FieldInput<f64> = FieldInput::all(0.0),
    } -> {
        /// Whether it holds.
        value: bool,
    }
}

impl Compute for Compare {
    fn compute(self, _: &mut Moment) -> Result<bool> {
        Ok(self.op.holds(self.a.value()?, self.b.value()?))
    }
}

impl MakeField for Compare {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::new(move |chunk, outputs| {
            let a = chunk.read(&self.a);
            let b = chunk.read(&self.b);
            outputs.fill(|at| self.op.holds(a.sample(at).number(), b.sample(at).number()));
        }))
    }
}

impl Comparison {
    fn holds(self, a: f64, b: f64) -> bool {
        match self {
            Comparison::Less => a < b,
            Comparison::LessOrEqual => a <= b,
            Comparison::Equal => a == b,
            Comparison::NotEqual => a != b,
            Comparison::GreaterOrEqual => a >= b,
            Comparison::Greater => a > b,
        }
    }
}

kind! {
    /// Passes one of two values on. The other is not evaluated.
    struct Switch {
        /// The type of both values. Geometry passes through where it stands.
        value_type as "type": TypeName = TypeName::Float,
        /// Chooses the value.
        condition: bool = false,
        /// The value while `condition` is off.
        #[port(lifting())]
        if_false: Lazy<Chosen> = Lazy::default(),
        /// The value while `condition` is on.
        #[port(lifting())]
        if_true: Lazy<Chosen> = Lazy::default(),
    } -> {
        /// The chosen value.
        value: Chosen,
    }
}

impl Compute for Switch {
    fn compute(self, moment: &mut Moment) -> Result<Chosen> {
        moment.read(if self.condition { &self.if_true } else { &self.if_false })
    }
}

kind! {
    /// The current time.
    struct Time {} -> {
        /// The frame over the scene's `fps`.
        seconds: f64,
        /// The frame.
        frame: f64,
    }
}

impl Compute for Time {
    fn compute(self, moment: &mut Moment) -> Result<(f64, f64)> {
        Ok((moment.seconds(), moment.frame()))
    }
}
