//! From one range of values to another. These serve single values and fields alike.

use crate::curve::Curve;
use glam::DVec4;
use nestwire_graph::field::{Kernel, Lift};
use nestwire_graph::{
    Chosen, Color, Compute, Error, Kind, Moment, Result, Type, TypeName, Value, builtin, choice, kind, record,
};

pub fn kinds() -> Vec<Kind> {
    vec![builtin::lifted::<Mix>(), builtin::lifted::<MapRange>(), builtin::lifted::<Ramp>()]
}

kind! {
    /// A value between two others.
    struct Mix {
        /// A Float, a Vec2, a Vec3 or a Color.
        value_type as "type": TypeName = TypeName::Float,
        /// From 0 for `a` to 1 for `b`. A comparison here chooses between them.
        #[port(lifting())]
        factor: f64 = 0.5,
        /// The first.
        #[port(lifting())]
        a: Chosen = Chosen::default(),
        /// The second.
        #[port(lifting())]
        b: Chosen = Chosen::default(),
    } -> {
        /// The blend.
        value: Chosen,
    }
}

/// An end is given as it is, whatever the other one holds.
fn mix(a: f64, b: f64, factor: f64) -> f64 {
    if factor == 0.0 {
        a
    } else if factor == 1.0 {
        b
    } else {
        a + (b - a) * factor
    }
}

impl Compute for Mix {
    fn compute(self, _: &mut Moment) -> Result<Chosen> {
        let value_type = Type::from(self.value_type);
        let ends =
            Curve::channels_of(&self.a.0).zip(Curve::channels_of(&self.b.0)).filter(|_| value_type.lanes().is_some());
        let (a, b) = ends.ok_or_else(|| {
            Error::refused(format_args!("it works on numbers, vectors and colours, not on {value_type}"))
        })?;
        let channel = |index: usize| a.get(index).map_or(0.0, |&a| mix(a, b[index], self.factor));
        Ok(Chosen(Value::from_channels(value_type, DVec4::from_array(std::array::from_fn(channel)))))
    }
}

impl Lift for Mix {
    fn kernel(self, _: &mut Moment) -> Result<Kernel> {
        Ok(Box::new(|chunk, lanes| {
            for channel in 0..lanes.len() {
                let [factor, a, b] = [chunk.inputs[0][0], chunk.inputs[1][channel], chunk.inputs[2][channel]];
                chunk.fill(&mut lanes[channel..], |at| [mix(a[at].into(), b[at].into(), factor[at].into()) as f32]);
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
        #[port(lifting())]
        number: f64 = 0.0,
        /// What goes to `to_min`.
        #[port(lifting())]
        from_min: f64 = 0.0,
        /// What goes to `to_max`. If it equals `from_min`, the result jumps there.
        #[port(lifting())]
        from_max: f64 = 1.0,
        /// The result at `from_min`.
        #[port(lifting())]
        to_min: f64 = 0.0,
        /// The result at `from_max`.
        #[port(lifting())]
        to_max: f64 = 1.0,
        /// Smooth eases in and out, and Unbounded goes on beyond the ends.
        easing: Easing = Easing::Clamped,
    } -> {
        /// The result.
        value: f64,
    }
}

fn map_range([number, from_min, from_max, to_min, to_max]: [f64; 5], easing: Easing) -> f64 {
    let share =
        if from_min == from_max { f64::from(number >= from_min) } else { (number - from_min) / (from_max - from_min) };
    let clamped = share.clamp(0.0, 1.0);
    mix(to_min, to_max, [clamped, clamped * clamped * (3.0 - 2.0 * clamped), share][easing as usize])
}

impl Compute for MapRange {
    fn compute(self, _: &mut Moment) -> Result<f64> {
        Ok(map_range([self.number, self.from_min, self.from_max, self.to_min, self.to_max], self.easing))
    }
}

impl Lift for MapRange {
    fn kernel(self, _: &mut Moment) -> Result<Kernel> {
        Ok(Box::new(move |chunk, lanes| {
            let inputs = [0, 1, 2, 3, 4].map(|input| chunk.inputs[input][0]);
            chunk.fill(lanes, |at| [map_range(inputs.map(|lane| lane[at].into()), self.easing) as f32]);
        }))
    }
}

record! {
    /// A colour at one place of a ramp.
    struct Stop {
        at: f64 = 0.0,
        color: Color = Color::BLACK,
    }
}

kind! {
    /// A colour for each number, blended between stops.
    struct Ramp {
        /// The number. Beyond the first and the last stop, their colours hold.
        #[port(lifting())]
        factor: f64 = 0.5,
        /// Each has a place, `at`, and a `color`.
        stops: Vec<Stop> = vec![Stop::default(), Stop { at: 1.0, color: Color::WHITE }],
    } -> {
        /// The colour there.
        color: Color,
        /// The mean of its red, green and blue.
        value: f64,
    }
}

impl Ramp {
    fn reader(mut self) -> impl Fn(f64) -> (Color, f64) {
        self.stops.sort_by(|a, b| a.at.total_cmp(&b.at));
        self.stops.extend(self.stops.is_empty().then(Stop::default));
        move |factor| {
            let after = self.stops.partition_point(|stop| stop.at <= factor);
            let [from, to] = [after.saturating_sub(1), after.min(self.stops.len() - 1)].map(|stop| &self.stops[stop]);
            let share = map_range([factor, from.at, to.at, 0.0, 1.0], Easing::Clamped);
            let color: [f64; 4] = std::array::from_fn(|channel| mix(from.color.0[channel], to.color.0[channel], share));
            (Color(color), color[..3].iter().sum::<f64>() / 3.0)
        }
    }
}

impl Compute for Ramp {
    fn compute(self, _: &mut Moment) -> Result<(Color, f64)> {
        let factor = self.factor;
        Ok(self.reader()(factor))
    }
}

impl Lift for Ramp {
    fn kernel(self, _: &mut Moment) -> Result<Kernel> {
        let read = self.reader();
        Ok(Box::new(move |chunk, lanes| {
            chunk.fill(lanes, |at| {
                let (Color([red, green, blue, alpha]), value) = read(chunk.inputs[0][0][at].into());
                [red, green, blue, alpha, value].map(|number| number as f32)
            });
        }))
    }
}
