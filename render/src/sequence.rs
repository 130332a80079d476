//! The random numbers of a sample: Sobol's sequence in two dimensions, shuffled and shifted for each pixel and purpose.
//!
//! Guarantee: they depend on the pixel, the sample and the purpose alone, and never on a thread.

use glam::Vec2;

/// What a pair of numbers chooses.
#[derive(Clone, Copy)]
pub enum Purpose {
    SpotInPixel,
    SpotOnLamp,
    SkyDirection,
    Reflection,
    Opacity,
    WhichLamps,
}

/// One of the first 64 samples of a pixel.
pub struct SampleSequence {
    pub pixel: u32,
    pub sample: u32,
}

impl SampleSequence {
    /// Two numbers from 0 to 1.
    pub fn pair(&self, purpose: Purpose) -> Vec2 {
        let seed = hash(self.pixel.wrapping_mul(8).wrapping_add(purpose as u32));
        let index = shuffle(self.sample, seed);
        let shift = hash(seed);
        Vec2::new(unit(index.reverse_bits() ^ shift), unit(second_dimension(index) ^ shift.rotate_left(16)))
    }
}

fn second_dimension(index: u32) -> u32 {
    const DIRECTION_NUMBERS: [u32; 6] = [0x80, 0xc0, 0xa0, 0xf0, 0x88, 0xcc];
    let mut bits = 0;
    for (bit, direction) in DIRECTION_NUMBERS.into_iter().enumerate() {
        bits ^= (index >> bit & 1) * direction;
    }
    bits << 24
}

fn unit(bits: u32) -> f32 {
    (bits >> 8) as f32 / (1 << 24) as f32
}

/// Reorders 64 samples so that each aligned run of them stays a run, and so stays evenly spread.
fn shuffle(sample: u32, seed: u32) -> u32 {
    // In reverse, a sum or a product by an even number changes each bit by the coarser ones alone.
    let bits = (sample << 26).reverse_bits().wrapping_add(seed);
    (bits ^ bits.wrapping_mul(seed >> 8 << 1 | 4)).reverse_bits() >> 26
}

pub fn hash(bits: u32) -> u32 {
    let mixed = u64::from(bits ^ 0x5bd1_e995).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32
}
