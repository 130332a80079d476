//! The operators and functions of a formula. `docs/animation.md` lists them.

use super::stack::{Shape, write_numbers, write_vectors};
use glam::DVec3;
// Not the quicker one of `trig`: a comparison such as `cos(x) >= 0.5` would show its last digits.
use nestwire_graph::placement::sin_cos;

pub struct Function {
    pub name: &'static str,
    pub arity: usize,
    pub body: Body,
}

/// A column for each of three arguments, or for each of three axes.
type Columns<'a> = [&'a [f64]; 3];

/// It writes the result on each element.
pub enum Body {
    /// A function of numbers. If any argument is a vector, it works on each axis.
    EachAxis(fn(&mut [f64], Columns)),
    /// A function of whole vectors, with the shape of its result.
    Whole(Shape, fn(&mut [f64], [Columns; 3])),
}

macro_rules! each {
    ($name:literal, |$($argument:ident),+| $body:expr) => {
        Function {
            name: $name,
            arity: [$(stringify!($argument)),+].len(),
            body: Body::EachAxis(|results, [$($argument,)+ ..]| {
                $(let $argument = &$argument[..results.len()];)+
                for (at, result) in results.iter_mut().enumerate() {
                    $(let $argument = $argument[at];)+
                    *result = f64::from($body);
                }
            }),
        }
    };
}

fn tangent(degrees: f64) -> f64 {
    let (sin, cos) = sin_cos(degrees);
    sin / cos
}

macro_rules! whole {
    ($name:literal, $shape:ident, |$($argument:ident),+| $body:expr) => {
        Function {
            name: $name,
            arity: [$(stringify!($argument)),+].len(),
            body: Body::Whole(Shape::$shape, |results, [$($argument,)+ ..]| {
                whole!(@write $shape)(results, |at: usize| {
                    $(let $argument = DVec3::new($argument[0][at], $argument[1][at], $argument[2][at]);)+
                    $body
                });
            }),
        }
    };
    (@write Number) => { write_numbers };
    (@write Vector) => { write_vectors };
}

const fn axis<const AXIS: usize>(name: &'static str) -> Function {
    let body = Body::Whole(Shape::Number, |results, [vectors, ..]| results.copy_from_slice(vectors[AXIS]));
    Function { name, arity: 1, body }
}

/// Each with how tightly it binds. One that starts with another comes before it.
pub static INFIX: [(u8, Function); 14] = [
    (1, each!("||", |a, b| a != 0.0 || b != 0.0)),
    (2, each!("&&", |a, b| a != 0.0 && b != 0.0)),
    (3, each!("==", |a, b| a == b)),
    (3, each!("!=", |a, b| a != b)),
    (3, each!("<=", |a, b| a <= b)),
    (3, each!(">=", |a, b| a >= b)),
    (3, each!("<", |a, b| a < b)),
    (3, each!(">", |a, b| a > b)),
    (4, each!("+", |a, b| a + b)),
    (4, each!("-", |a, b| a - b)),
    (5, each!("*", |a, b| a * b)),
    (5, each!("/", |a, b| a / b)),
    (5, each!("%", |a, b| a - b * (a / b).floor())),
    (POWER, each!("^", |a, b| a.powf(b))),
];

/// Binds tighter than a sign, and from the right.
pub const POWER: u8 = 6;

pub static PREFIX: [Function; 3] = [each!("-", |a| -a), each!("+", |a| a), each!("!", |a| a == 0.0)];

pub static AXES: [Function; 3] = [axis::<0>(".x"), axis::<1>(".y"), axis::<2>(".z")];

pub static NAMED: [Function; 30] = [
    each!("sin", |x| sin_cos(x).0),
    each!("cos", |x| sin_cos(x).1),
    each!("tan", |x| tangent(x)),
    each!("asin", |a| a.asin().to_degrees()),
    each!("acos", |a| a.acos().to_degrees()),
    each!("atan", |a| a.atan().to_degrees()),
    each!("atan2", |y, x| y.atan2(x).to_degrees()),
    each!("abs", |a| a.abs()),
    each!("sign", |a| i8::from(a > 0.0) - i8::from(a < 0.0)),
    each!("floor", |a| a.floor()),
    each!("ceil", |a| a.ceil()),
    each!("round", |a| a.round()),
    each!("fract", |a| a - a.floor()),
    each!("sqrt", |a| a.sqrt()),
    each!("exp", |a| a.exp()),
    each!("log", |a| a.ln()),
    each!("pow", |a, b| a.powf(b)),
    each!("mod", |a, b| a - b * (a / b).floor()),
    each!("min", |a, b| a.min(b)),
    each!("max", |a, b| a.max(b)),
    each!("clamp", |a, low, high| a.max(low).min(high)),
    each!("mix", |a, b, share| a + (b - a) * share),
    each!("smoothstep", |low, high, a| {
        let share = ((a - low) / (high - low)).clamp(0.0, 1.0);
        share * share * (3.0 - 2.0 * share)
    }),
    each!("if", |condition, a, b| if condition != 0.0 { a } else { b }),
    whole!("vec", Vector, |x, y, z| DVec3::new(x.x, y.y, z.z)),
    whole!("length", Number, |a| a.length()),
    whole!("distance", Number, |a, b| a.distance(b)),
    whole!("dot", Number, |a, b| a.dot(b)),
    whole!("cross", Vector, |a, b| a.cross(b)),
    whole!("normalize", Vector, |a| a.normalize_or_zero()),
];
