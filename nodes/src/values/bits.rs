//! Whole numbers as rows of bits, as for several flags in one attribute.

use nestwire_graph::field::{FieldInput, Kernel, MakeField};
use nestwire_graph::{Moment, Result, choice, kind};

choice! {
    pub enum BitOp { And, Or, Xor, Not, Shift, Rotate }
}

kind! {
    /// Works on the lowest 32 bits of whole numbers. The highest of those is the sign.
    pub struct BitMath {
        /// Not takes `a` alone. Shift and Rotate move it left by `b` bits, or right if that is negative.
        op: BitOp = BitOp::And,
        /// The first.
        a: FieldInput<i64> = FieldInput::all(0),
        /// The second.
        b: FieldInput<i64> = FieldInput::all(0),
    } -> {
        /// The result.
        value: i64,
    }
}

impl MakeField for BitMath {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        Ok(Kernel::new(move |chunk, outputs| {
            let [a, b] = [&self.a, &self.b].map(|input| chunk.read(input));
            outputs.fill(|at| i64::from(self.op.of(a.get(at) as u32, b.get(at) as i32) as i32));
        }))
    }
}

impl BitOp {
    fn of(self, a: u32, b: i32) -> u32 {
        match self {
            Self::And => a & b as u32,
            Self::Or => a | b as u32,
            Self::Xor => a ^ b as u32,
            Self::Not => !a,
            Self::Shift if b < 0 => a.unbounded_shr(b.unsigned_abs()),
            Self::Shift => a.unbounded_shl(b as u32),
            Self::Rotate => a.rotate_left(b.rem_euclid(32) as u32),
        }
    }
}
