//! What a kernel writes. The types of a kind's outputs decide which values it can fill them with.

use super::chunk::Residuals;
use super::lanes::spread;
use super::{LANE, Lane, Sample};
use crate::{Chosen, Color};
use glam::{Affine3A, DAffine3, DVec2, DVec3, Vec2, Vec3, Vec4};
use std::marker::PhantomData;

/// The lanes of all outputs of one node, one output after another.
pub struct Registers<'a> {
    pub(super) lanes: &'a mut [Lane],
    pub(super) residuals: &'a mut [Residuals],
    /// The elements in the chunk.
    pub(super) count: usize,
    /// The lanes of an output whose type is chosen.
    pub(super) chosen_width: usize,
}

/// A node's outputs on the elements of a chunk. `T` has their types: the type itself for one, and a tuple for several.
pub struct Outputs<'a, T>(Registers<'a>, PhantomData<fn(T)>);

impl<'a, T> Outputs<'a, T> {
    pub(super) fn new(registers: Registers<'a>) -> Self {
        Self(registers, PhantomData)
    }

    /// Calls `value_at` for each element of the chunk. It gives the value of the one output, or a tuple for several.
    #[inline(always)]
    pub fn fill<V: Fills<T>>(&mut self, value_at: impl Fn(usize) -> V) {
        // In a copy of its own, the compiler sees that nothing but the lanes changes.
        let Registers { ref mut lanes, ref mut residuals, count, chosen_width } = self.0;
        let mut registers = Registers { lanes, residuals, count, chosen_width };
        for at in 0..count.min(LANE) {
            value_at(at).write(&mut registers, 0, at);
        }
    }

    /// Fills the first `width` lanes from as many numbers for each element, one element after another.
    ///
    /// # Panics
    /// If `width` is not from 1 to 4, or there are fewer lanes, or more than [`LANE`] elements.
    pub fn copy(&mut self, numbers: &[f32], width: usize) {
        spread(numbers, &mut self.0.lanes[..width]);
    }

    /// Each channel of each output in turn, for a loop that takes vector instructions.
    pub fn lanes(&mut self) -> &mut [Lane] {
        self.0.lanes
    }
}

impl Outputs<'_, DVec3> {
    /// Fills the one output from a vector for each element.
    pub fn copy_vectors(&mut self, vectors: &[Vec3]) {
        self.copy(bytemuck::cast_slice(vectors), 3);
    }
}

/// A value that fills an output of the type `Port` on one element.
///
/// | Output | Filled with |
/// |---|---|
/// | `f64` | `f32`, or `f64` to keep a large whole number exact |
/// | `i64` | `i64`, or `f64` to round a number that may not be finite |
/// | `bool` | `bool` |
/// | `DVec2`, `DVec3`, `Color` | `Vec2`, `Vec3`, `Vec4` |
/// | `DAffine3` | `Affine3A` |
/// | `Chosen` | [`Sample`] |
pub trait Fills<Port>: Sized {
    /// Returns the lane after the last that it wrote.
    #[doc(hidden)]
    fn write(self, registers: &mut Registers, lane: usize, at: usize) -> usize;
}

impl Registers<'_> {
    #[inline(always)]
    fn write_channels(&mut self, channels: &[f32], first: usize, at: usize) -> usize {
        for (lane, &number) in self.lanes[first..first + channels.len()].iter_mut().zip(channels) {
            lane[at] = number;
        }
        first + channels.len()
    }

    #[inline(always)]
    pub(super) fn write_sample(&mut self, sample: Sample, width: usize, first: usize, at: usize) -> usize {
        if sample.residual != 0 {
            self.residuals[first].get_or_insert_with(|| Box::new([0; LANE]))[at] = sample.residual;
        }
        let channels = sample.channels.to_array();
        match width {
            1 => self.write_channels(&channels[..1], first, at),
            2 => self.write_channels(&channels[..2], first, at),
            3 => self.write_channels(&channels[..3], first, at),
            _ => self.write_channels(&channels, first, at),
        }
    }
}

/// `round` is a call, and a small number needs none.
#[inline(always)]
fn rounded(number: f64) -> f64 {
    if number.abs() < 1e9 {
        f64::from((number + 0.5_f64.next_down().copysign(number)) as i32).copysign(number)
    } else {
        number.round()
    }
}

macro_rules! fills {
    ($($value:ty => $port:ty: |$own:ident, $registers:ident, $lane:ident, $at:ident| $write:expr;)+) => {$(
        impl Fills<$port> for $value {
            #[inline(always)]
            fn write(self, $registers: &mut Registers, $lane: usize, $at: usize) -> usize {
                let $own = self;
                $write
            }
        }
    )+};
}

fills! {
    bool => bool: |own, to, lane, at| to.write_channels(&[own.into()], lane, at);
    f32 => f64: |own, to, lane, at| to.write_channels(&[own], lane, at);
    Vec2 => DVec2: |own, to, lane, at| to.write_channels(&own.to_array(), lane, at);
    Vec3 => DVec3: |own, to, lane, at| to.write_channels(&own.to_array(), lane, at);
    Vec4 => Color: |own, to, lane, at| to.write_channels(&own.to_array(), lane, at);
    Affine3A => DAffine3: |own, to, lane, at| to.write_channels(&own.to_cols_array(), lane, at);
    f64 => f64: |own, to, lane, at| to.write_sample(own.into(), 1, lane, at);
    i64 => i64: |own, to, lane, at| to.write_sample(own.into(), 1, lane, at);
    f64 => i64: |own, to, lane, at| to.write_sample(rounded(own).into(), 1, lane, at);
    Sample => Chosen: |own, to, lane, at| to.write_sample(own, to.chosen_width, lane, at);
}

macro_rules! tuples_fill {
    ($(($($value:ident $port:ident $index:tt),+))+) => {$(
        impl<$($port, $value: Fills<$port>),+> Fills<($($port,)+)> for ($($value,)+) {
            #[inline(always)]
            fn write(self, registers: &mut Registers, mut lane: usize, at: usize) -> usize {
                $(lane = self.$index.write(registers, lane, at);)+
                lane
            }
        }
    )+};
}

tuples_fill! {
    (A P 0, B Q 1)
    (A P 0, B Q 1, C R 2)
    (A P 0, B Q 1, C R 2, D S 3)
    (A P 0, B Q 1, C R 2, D S 3, E T 4)
    (A P 0, B Q 1, C R 2, D S 3, E T 4, F U 5)
    (A P 0, B Q 1, C R 2, D S 3, E T 4, F U 5, G V 6)
    (A P 0, B Q 1, C R 2, D S 3, E T 4, F U 5, G V 6, H W 7)
}
