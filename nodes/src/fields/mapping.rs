//! From one range of values to another. These serve single values and fields alike.

use crate::animation::curve::Curve;
use glam::DVec4;
use multiversion::multiversion;
use nestwire_graph::field::{FieldInput, Kernel, LANE, Lane, MakeField, Sample};
use nestwire_graph::{
    Chosen, Color, Compute, Error, Kind, Moment, Result, Type, TypeName, Value, choice, kind, record,
};

pub fn kinds() -> Vec<Kind> {
    vec![Kind::value_or_field::<Mix>(), Kind::value_or_field::<MapRange>(), Kind::value_or_field::<Ramp>()]
}

kind! {
    /// A value between two others.
    struct Mix {
        /// A Float, a Vec2, a Vec3 or a Color.
        #[port(offering(&["Float", "Vec2", "Vec3", "Color"]))]
        value_type as "type": TypeName = TypeName::Float,
        /// From 0 for `a` to 1 for `b`. A comparison here chooses between them.
        factor: FieldInput<f64> = FieldInput::all(0.5),
        /// The first.
        a: FieldInput<Chosen> = FieldInput::all(Chosen::default()),
        /// The second.
        b: FieldInput<Chosen> = FieldInput::all(Chosen::default()),
    } -> {
        /// The blend.
        value: Chosen,
    }
}

/// An end is given as it is, whatever the other one holds.
#[inline(always)]
fn mix(a: f64, b: f64, factor: f64) -> f64 {
    if factor == 0.0 {
        a
    } else if factor == 1.0 {
        b
    } else {
        a + (b - a) * factor
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn mix_lanes(a: &Lane, b: &Lane, factors: &Lane, mixed: &mut Lane) {
    for at in 0..LANE {
        // Adding zero turns -0 into 0, as reading a `Sample` does.
        mixed[at] = mix(f64::from(a[at]) + 0.0, f64::from(b[at]) + 0.0, factors[at].into()) as f32;
    }
}

impl Compute for Mix {
    fn compute(self, _: &mut Moment) -> Result<Chosen> {
        let value_type = Type::from(self.value_type);
        let factor = self.factor.value()?;
        let ends = Curve::channels_of(&self.a.value()?.0).zip(Curve::channels_of(&self.b.value()?.0));
        let (Some((a, b)), Some(_)) = (ends, value_type.lanes()) else {
            return Err(Error::refused(format_args!("it works on numbers, vectors and colours, not on {value_type}")));
        };
        let channel = |index: usize| a.get(index).map_or(0.0, |&a| mix(a, b[index], factor));
        Ok(Chosen(Value::from_channels(value_type, DVec4::from_array(std::array::from_fn(channel)))))
    }
}

/// Whether any may stand for a whole number that single precision does not hold.
fn has_large(numbers: &[f32]) -> bool {
    numbers.iter().fold(false, |has_large, number| has_large | (number.abs() >= Sample::EXACT_UP_TO))
}

impl MakeField for Mix {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::<Self>::new(move |chunk, outputs| {
            let factors = chunk.read(&self.factor);
            let a = chunk.read(&self.a);
            let b = chunk.read(&self.b);
            let blend = |at| mix(a.sample(at).number(), b.sample(at).number(), factors.get(at).into());
            match self.value_type {
                TypeName::Bool => outputs.fill(|at| Sample::from(i64::from(blend(at) >= 0.5))),
                TypeName::Int => outputs.fill(|at| Sample::from(blend(at).round())),
                TypeName::Float if !a.fits_lanes() || !b.fits_lanes() => outputs.fill(|at| Sample::from(blend(at))),
                _ => {
                    for ((a, b), mixed) in a.lanes().into_iter().zip(b.lanes()).zip(outputs.lanes()) {
                        mix_lanes(a, b, factors.lanes()[0], mixed);
                    }
                    if self.value_type == TypeName::Float && has_large(&outputs.lanes()[0][..chunk.range().len()]) {
                        outputs.fill(|at| Sample::from(blend(at)));
                    }
                }
            }
        }))
    }
}

choice! {
    enum Easing { Clamped, Smooth, Unbounded }
}

kind! {
    /// Takes a number from one range to another.
    struct MapRange {
        /// The number.
        number: FieldInput<f64> = FieldInput::all(0.0),
        /// What goes to `to_min`.
        from_min: FieldInput<f64> = FieldInput::all(0.0),
        /// What goes to `to_max`. If it equals `from_min`, the result jumps there.
        from_max: FieldInput<f64> = FieldInput::all(1.0),
        /// The result at `from_min`.
        to_min: FieldInput<f64> = FieldInput::all(0.0),
        /// The result at `from_max`.
        to_max: FieldInput<f64> = FieldInput::all(1.0),
        /// Smooth eases in and out, and Unbounded goes on beyond the ends.
        easing: Easing = Easing::Clamped,
    } -> {
        /// The result.
        value: f64,
    }
}

#[inline(always)]
fn map_range(number: f64, [from_min, from_max]: [f64; 2], [to_min, to_max]: [f64; 2], easing: Easing) -> f64 {
    let share =
        if from_min == from_max { f64::from(number >= from_min) } else { (number - from_min) / (from_max - from_min) };
    let clamped = share.clamp(0.0, 1.0);
    let eased = match easing {
        Easing::Clamped => clamped,
        Easing::Smooth => clamped * clamped * (3.0 - 2.0 * clamped),
        Easing::Unbounded => share,
    };
    mix(to_min, to_max, eased)
}

#[multiversion(targets("x86_64+avx2"))]
fn map_lanes(numbers: &Lane, from: [&Lane; 2], to: [&Lane; 2], easing: Easing, mapped: &mut Lane) {
    for at in 0..LANE {
        let ends = |[min, max]: [&Lane; 2]| [min[at].into(), max[at].into()];
        mapped[at] = map_range(numbers[at].into(), ends(from), ends(to), easing) as f32;
    }
}

impl Compute for MapRange {
    fn compute(self, _: &mut Moment) -> Result<f64> {
        let from = [self.from_min.value()?, self.from_max.value()?];
        let to = [self.to_min.value()?, self.to_max.value()?];
        Ok(map_range(self.number.value()?, from, to, self.easing))
    }
}

impl MakeField for MapRange {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::<Self>::new(move |chunk, outputs| {
            let numbers = chunk.read(&self.number);
            let from = [chunk.read(&self.from_min), chunk.read(&self.from_max)];
            let to = [chunk.read(&self.to_min), chunk.read(&self.to_max)];
            if numbers.fits_lanes() && from.iter().all(|end| end.fits_lanes()) {
                let [from, to] = [&from, &to].map(|ends| ends.each_ref().map(|end| end.lanes()[0]));
                return map_lanes(numbers.lanes()[0], from, to, self.easing, &mut outputs.lanes()[0]);
            }
            outputs.fill(|at| {
                let from = from.each_ref().map(|end| end.sample(at).number());
                let to = to.each_ref().map(|end| end.get(at).into());
                map_range(numbers.sample(at).number(), from, to, self.easing) as f32
            });
        }))
    }
}

record! {
    /// A colour at one place of a ramp.
    pub struct Stop {
        at: f64 = 0.0,
        color: Color = Color::BLACK,
    }
}

kind! {
    /// A colour for each number, blended between stops.
    struct Ramp {
        /// The number. Beyond the first and the last stop, their colours hold.
        factor: FieldInput<f64> = FieldInput::all(0.5),
        /// Each has a place, `at`, and a `color`.
        stops: Vec<Stop> = Gradient::black_to_white(),
    } -> {
        /// The colour there.
        color: Color,
        /// The mean of its red, green and blue.
        value: f64,
    }
}

/// Stops in order, of which there is at least one.
pub struct Gradient(Vec<Stop>);

impl Gradient {
    pub fn black_to_white() -> Vec<Stop> {
        vec![Stop::default(), Stop { at: 1.0, color: Color::WHITE }]
    }

    pub fn new(mut stops: Vec<Stop>) -> Self {
        stops.sort_by(|a, b| a.at.total_cmp(&b.at));
        if stops.is_empty() {
            stops.push(Stop::default());
        }
        Self(stops)
    }

    #[inline]
    pub fn color_at(&self, factor: f64) -> Color {
        let after = self.0.partition_point(|stop| stop.at <= factor);
        let from = &self.0[after.saturating_sub(1)];
        let to = &self.0[after.min(self.0.len() - 1)];
        let share = map_range(factor, [from.at, to.at], [0.0, 1.0], Easing::Clamped);
        Color(std::array::from_fn(|channel| mix(from.color.0[channel], to.color.0[channel], share)))
    }
}

impl Ramp {
    fn reader(self) -> impl Fn(f64) -> (Color, f64) {
        let gradient = Gradient::new(self.stops);
        move |factor| {
            let color = gradient.color_at(factor);
            (color, color.0[..3].iter().sum::<f64>() / 3.0)
        }
    }
}

impl Compute for Ramp {
    fn compute(self, _: &mut Moment) -> Result<(Color, f64)> {
        let factor = self.factor.clone().value()?;
        Ok(self.reader()(factor))
    }
}

impl MakeField for Ramp {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        let factor = self.factor.clone();
        let read = self.reader();
        Ok(Kernel::new(move |chunk, outputs| {
            let factors = chunk.read(&factor);
            outputs.fill(|at| {
                let (color, value) = read(factors.get(at).into());
                (DVec4::from(color.0).as_vec4(), value as f32)
            });
        }))
    }
}
