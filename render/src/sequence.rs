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

/// One of the samples of a pixel.
pub struct SampleSequence {
    pub pixel: u32,
    pub sample: u32,
}

impl SampleSequence {
    /// Two numbers from 0 to 1, for one of the first 64 samples.
    pub fn pair(&self, purpose: Purpose) -> Vec2 {
        let seed = hash(self.pixel.wrapping_mul(8).wrapping_add(purpose as u32));
        let index = shuffle(self.sample, seed);
        let shift = hash(seed);
        Vec2::new(unit(index.reverse_bits() ^ shift), unit(second_dimension(index) ^ shift.rotate_left(16)))
    }

    /// The same for any of a pixel's samples, and for any number of purposes: Burley's Owen scrambling (2020).
    pub fn deep_pair(&self, purpose: u32) -> Vec2 {
        let seed = hash(hash(self.pixel) ^ purpose);
        let index = scramble(self.sample, seed);
        // The generator of the second dimension is Pascal's triangle, which five steps apply.
        let mut second = index;
        for (shift, mask) in [(1, 0xaaaa_aaaa), (2, 0xcccc_cccc), (4, 0xf0f0_f0f0), (8, 0xff00_ff00), (16, 0xffff_0000)]
        {
            second ^= (second & mask) >> shift;
        }
        Vec2::new(unit(scramble(index.reverse_bits(), hash(seed))), unit(scramble(second.reverse_bits(), hash(!seed))))
    }
}

/// Flips each bit by a hash of the bits above it, which keeps a sequence stratified.
fn scramble(bits: u32, seed: u32) -> u32 {
    let mut bits = bits.reverse_bits().wrapping_add(seed);
    for even in [0x9e37_79ba, 0x7feb_352e, 0x846c_a68a, 0x5bd1_e996_u32] {
        bits ^= bits.wrapping_mul(even);
    }
    bits.reverse_bits()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deep_pairs_put_one_sample_into_each_cell() {
        for (pixel, purpose) in [(0, 0), (7, 3), (90_000, 41)] {
            let cell = |sample| (SampleSequence { pixel, sample }.deep_pair(purpose) * 32.0).as_uvec2().to_array();
            assert_eq!(std::collections::BTreeSet::from_iter((0..1024).map(cell)).len(), 1024);
        }
    }
}
