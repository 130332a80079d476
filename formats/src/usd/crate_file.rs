//! What reading and writing a binary layer share: how it refers to values, and how it packs whole numbers.

pub const MAGIC: &[u8; 8] = b"PXR-USDC";

/// Where a value is and what it is: flags, a type, and either the value itself or its offset in the file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ValueRep(pub u64);

impl ValueRep {
    pub const ARRAY: u64 = 1 << 63;
    pub const INLINED: u64 = 1 << 62;
    pub const COMPRESSED: u64 = 1 << 61;

    pub fn new(flags: u64, type_code: u8, payload: u64) -> Self {
        Self(flags | u64::from(type_code) << 48 | payload)
    }

    pub fn has(self, flag: u64) -> bool {
        self.0 & flag != 0
    }

    pub fn type_code(self) -> u8 {
        (self.0 >> 48) as u8
    }

    pub fn payload(self) -> u64 {
        self.0 & ((1 << 48) - 1)
    }
}

/// The codes of the types that are named in either direction.
pub mod code {
    pub const BOOL: u8 = 1;
    pub const UCHAR: u8 = 2;
    pub const INT: u8 = 3;
    pub const INT64: u8 = 5;
    pub const HALF: u8 = 7;
    pub const FLOAT: u8 = 8;
    pub const DOUBLE: u8 = 9;
    pub const STRING: u8 = 10;
    pub const TOKEN: u8 = 11;
    pub const ASSET: u8 = 12;
    pub const MATRIX2D: u8 = 13;
    pub const MATRIX4D: u8 = 15;
    pub const QUATF: u8 = 17;
    pub const QUATH: u8 = 18;
    pub const VEC2F: u8 = 20;
    pub const VEC3F: u8 = 24;
    pub const VEC3H: u8 = 25;
    pub const VEC4F: u8 = 28;
    pub const DICTIONARY: u8 = 31;
    pub const TOKEN_LIST_OP: u8 = 32;
    pub const PATH_LIST_OP: u8 = 34;
    pub const REFERENCE_LIST_OP: u8 = 35;
    pub const INT64_LIST_OP: u8 = 37;
    pub const UINT64_LIST_OP: u8 = 39;
    pub const PATH_VECTOR: u8 = 40;
    pub const TOKEN_VECTOR: u8 = 41;
    pub const SPECIFIER: u8 = 42;
    pub const VARIABILITY: u8 = 44;
    pub const VARIANT_SELECTIONS: u8 = 45;
    pub const TIME_SAMPLES: u8 = 46;
    pub const DOUBLE_VECTOR: u8 = 48;
    pub const STRING_VECTOR: u8 = 50;
    pub const UNREGISTERED_LIST_OP: u8 = 54;
    pub const PAYLOAD_LIST_OP: u8 = 55;
    pub const TIME_CODE: u8 = 56;
    pub const RELOCATES: u8 = 58;
}

/// Its length, and then one chunk of LZ4.
pub fn compressed(bytes: &[u8]) -> Vec<u8> {
    let packed = lz4_flex::compress(bytes);
    [&(1 + packed.len() as u64).to_le_bytes()[..], &[0], &packed].concat()
}

/// The bytes of a step from one whole number to the next, by its two-bit code. With none, it is the common step.
const STEP_BYTES: [usize; 4] = [0, 1, 2, 4];

/// The common step, then a code for each number, then the steps that are not the common one.
pub fn encode_ints(ints: &[i32]) -> Vec<u8> {
    let common = 0_i32;
    let mut bytes = Vec::from(common.to_le_bytes());
    bytes.resize(4 + ints.len().div_ceil(4), 0);
    let mut latest = 0;
    for (index, &int) in ints.iter().enumerate() {
        let step = int.wrapping_sub(std::mem::replace(&mut latest, int));
        let code = [step == common, i8::try_from(step).is_ok(), i16::try_from(step).is_ok()];
        let code = code.iter().position(|fits| *fits).unwrap_or(3);
        bytes[4 + index / 4] |= (code as u8) << (2 * (index % 4));
        bytes.extend(&step.to_le_bytes()[..STEP_BYTES[code]]);
    }
    bytes
}

pub fn decode_ints(bytes: &[u8], count: usize) -> Option<Vec<i32>> {
    let (common, rest) = bytes.split_first_chunk()?;
    let (codes, mut steps) = rest.split_at_checked(count.div_ceil(4))?;
    let mut latest = 0_i32;
    let mut next = |index: usize| {
        let code = codes[index / 4] >> (2 * (index % 4)) & 3;
        let step = match *steps.split_off(..STEP_BYTES[usize::from(code)])? {
            [a] => (a as i8).into(),
            [a, b] => i16::from_le_bytes([a, b]).into(),
            [a, b, c, d] => i32::from_le_bytes([a, b, c, d]),
            _ => i32::from_le_bytes(*common),
        };
        latest = latest.wrapping_add(step);
        Some(latest)
    };
    (0..count).map(&mut next).collect()
}
