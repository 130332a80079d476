//! The operators and functions of a formula. `docs/animation.md` lists them.

use glam::DVec3;
use nestwire_graph::placement::sin_cos;

#[derive(Clone, Copy, PartialEq)]
pub enum Gives {
    /// A vector if any argument is one.
    Alike,
    Number,
    Vector,
}

pub struct Function {
    pub name: &'static str,
    pub arity: usize,
    pub gives: Gives,
    /// Replaces each of the first values with the result. It may do the first axis alone, if all are numbers.
    pub run: fn(&mut [DVec3], [&[DVec3]; 2], bool),
}

/// A function of numbers, which works on each axis of a vector.
macro_rules! each {
    ($name:literal, |$($argument:ident),+| $body:expr) => {
        Function {
            name: $name,
            arity: [$(stringify!($argument)),+].len(),
            gives: Gives::Alike,
            run: |values, others, takes_vector| {
                for (at, value) in values.iter_mut().enumerate() {
                    let arguments = [*value, others[0][at], others[1][at]];
                    let on = |axis: usize| {
                        let [$($argument,)+ ..] = arguments.map(|argument| argument[axis]);
                        f64::from($body)
                    };
                    *value = if takes_vector { DVec3::new(on(0), on(1), on(2)) } else { DVec3::splat(on(0)) };
                }
            },
        }
    };
}

/// A function of whole vectors.
macro_rules! whole {
    ($name:literal, $arity:literal, $gives:expr, $body:expr) => {
        Function {
            name: $name,
            arity: $arity,
            gives: $gives,
            run: |values, others, _| {
                let body: fn([DVec3; 3]) -> DVec3 = $body;
                for (at, value) in values.iter_mut().enumerate() {
                    *value = body([*value, others[0][at], others[1][at]]);
                }
            },
        }
    };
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

pub static AXES: [Function; 3] = [
    whole!(".x", 1, Gives::Number, |[a, ..]| DVec3::splat(a.x)),
    whole!(".y", 1, Gives::Number, |[a, ..]| DVec3::splat(a.y)),
    whole!(".z", 1, Gives::Number, |[a, ..]| DVec3::splat(a.z)),
];

pub static NAMED: [Function; 30] = [
    each!("sin", |a| sin_cos(a).0),
    each!("cos", |a| sin_cos(a).1),
    each!("tan", |a| sin_cos(a).0 / sin_cos(a).1),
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
    whole!("vec", 3, Gives::Vector, |[x, y, z]| DVec3::new(x.x, y.y, z.z)),
    whole!("length", 1, Gives::Number, |[a, ..]| DVec3::splat(a.length())),
    whole!("distance", 2, Gives::Number, |[a, b, _]| DVec3::splat(a.distance(b))),
    whole!("dot", 2, Gives::Number, |[a, b, _]| DVec3::splat(a.dot(b))),
    whole!("cross", 2, Gives::Vector, |[a, b, _]| a.cross(b)),
    whole!("normalize", 1, Gives::Vector, |[a, ..]| a.normalize_or_zero()),
];
