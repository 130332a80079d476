//! A range of numbers along one side of the screen, with round ticks.

use egui::Rangef;

#[derive(Clone, Copy)]
pub struct Axis {
    pub numbers: [f64; 2],
    /// Where the first and the last of them are. It may run backward.
    pub points: Rangef,
}

impl Axis {
    fn points_in_one(self) -> f64 {
        f64::from(self.points.max - self.points.min) / (self.numbers[1] - self.numbers[0])
    }

    pub fn point(self, number: f64) -> f32 {
        self.points.min + ((number - self.numbers[0]) * self.points_in_one()).clamp(-1e5, 1e5) as f32
    }

    pub fn number(self, point: f32) -> f64 {
        self.numbers[0] + f64::from(point - self.points.min) / self.points_in_one()
    }

    /// The nearest whole number at a point. It is never -0.
    pub fn whole_number(self, point: f32) -> f64 {
        self.number(point).round() + 0.0
    }

    /// The number at a point, with no more digits than the screen tells apart.
    pub fn round_number(self, point: f32) -> f64 {
        let per_unit = 10f64.powf(self.points_in_one().abs().log10().ceil());
        (self.number(point) * per_unit).round() / per_unit + 0.0
    }

    /// Its numbers after the pointer has panned it by `pan` points, and zoomed it about where it is now.
    pub fn moved(self, pointer: f32, pan: f32, zoom: f32) -> [f64; 2] {
        let held = self.number(pointer - pan);
        self.numbers.map(|end| held + (end - self.number(pointer)) / f64::from(zoom))
    }

    /// Multiples of 1, 2 or 5 times a power of ten, at least `gap` points and `least` apart.
    pub fn ticks(self, gap: f64, least: f64) -> impl Iterator<Item = f64> {
        let wanted = (gap / self.points_in_one().abs()).max(least);
        let power = 10f64.powf(wanted.log10().floor());
        let step =
            [1.0, 2.0, 5.0].map(|times| times * power).into_iter().find(|step| *step >= wanted).unwrap_or(10.0 * power);
        let first = (self.numbers[0] / step).ceil();
        (0..200).map(move |index| (first + f64::from(index)) * step).take_while(move |tick| *tick <= self.numbers[1])
    }
}

/// The least and the greatest of some numbers, with a margin around them and at least `least` between them.
pub fn span(numbers: impl Iterator<Item = f64>, margin: f64, least: f64) -> [f64; 2] {
    let [low, high] =
        numbers.map(|number| [number; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default();
    let length = if high > low { high - low } else { least.max(high.abs()) };
    let reach = length * (0.5 + margin);
    [low.midpoint(high) - reach, low.midpoint(high) + reach]
}
