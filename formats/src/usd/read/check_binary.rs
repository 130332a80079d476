//! Looks over a binary layer before `openusd` reads it, since that takes memory for any count that it finds, and
//! follows any offset.

use super::{DEEPEST, INSTANCEABLE};
use crate::usd::crate_file::{ValueRep, code, compressed, decode_ints};
use nestwire_graph::memory::check_room;
use nestwire_graph::{Error, Result, within_limit};
use rustc_hash::FxHashSet;

/// LZ4 makes nothing smaller than this share.
const BEST_COMPRESSION: u64 = 255;
/// And a whole number takes two bits at least before that.
const INTS_IN_A_BYTE: u64 = 4;

fn damaged() -> Error {
    Error::format("it is cut short or damaged: it refers to more than it has")
}

#[derive(Clone, Copy)]
struct Cursor<'a> {
    file: &'a [u8],
    at: usize,
}

impl<'a> Cursor<'a> {
    fn to(self, offset: u64) -> Self {
        Self { at: usize::try_from(offset).unwrap_or(usize::MAX), ..self }
    }

    fn take(&mut self, count: u64, bytes_each: u64) -> Result<&'a [u8]> {
        let length = usize::try_from(count.saturating_mul(bytes_each)).map_err(|_| damaged())?;
        let taken = self.file.get(self.at..).and_then(|rest| rest.get(..length)).ok_or_else(damaged)?;
        self.at += length;
        Ok(taken)
    }

    fn int(&mut self, bytes: u64) -> Result<u64> {
        Ok(self.take(1, bytes)?.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte)))
    }

    /// Passes over a count and that many items.
    fn list(&mut self, bytes_each: u64) -> Result<&'a [u8]> {
        let count = self.int(8)?;
        self.take(count, bytes_each)
    }

    /// Follows an offset from here.
    fn jump(&mut self) -> Result<()> {
        let from = self.at as u64;
        let offset = self.int(8)?;
        *self = self.to(from.wrapping_add(offset));
        Ok(())
    }

    /// A compressed block that is to give at least that many bytes.
    fn block(&mut self, unpacked: u64) -> Result<&'a [u8]> {
        match self.list(1)? {
            [0, packed @ ..] if unpacked <= BEST_COMPRESSION * packed.len() as u64 => Ok(packed),
            _ => Err(damaged()),
        }
    }

    fn unpacked(&mut self, least: u64, most: u64) -> Result<Vec<u8>> {
        let packed = self.block(least)?;
        check_room(most, 4)?;
        lz4_flex::decompress(packed, most as usize).map_err(|_| damaged())
    }

    fn ints(&mut self, count: u64) -> Result<Vec<i32>> {
        let bytes = self.unpacked(count / INTS_IN_A_BYTE, count.saturating_mul(5).saturating_add(4))?;
        if count == 0 { Ok(Vec::new()) } else { decode_ints(&bytes, count as usize).ok_or_else(damaged) }
    }
}

/// The layer as `openusd` is to get it. `limit` is that of elements.
pub fn prepare(file: &[u8], limit: u64) -> Result<Vec<u8>> {
    const SECTION_BYTES: u64 = 32;
    let mut cursor = Cursor { file, at: 8 };
    let version = cursor.take(8, 1)?;
    if version[0] != 0 || !(4..=12).contains(&version[1]) {
        let cause =
            format!("it has version {}.{} of the binary format, and 0.4 to 0.12 can be read", version[0], version[1]);
        return Err(Error::format(cause));
    }
    let mut values = Values { minor_version: version[1], limit, numbers: 0, steps_left: 4 * file.len() };
    let contents = cursor.int(8)?;
    let mut prepared = file.to_vec();
    for (index, section) in cursor.to(contents).list(SECTION_BYTES)?.chunks_exact(SECTION_BYTES as usize).enumerate() {
        let mut cursor = cursor.to(Cursor { file: section, at: 16 }.int(8)?);
        let count = cursor.int(8)?;
        match section.split(|byte| *byte == 0).next().unwrap_or_default() {
            b"TOKENS" => {
                let bytes = cursor.int(8)?;
                if let Some(tokens) = without_instancing(cursor.unpacked(bytes, bytes)?) {
                    // The new section goes at the end, and its entry in the contents points there.
                    let start_in_entry = contents as usize + 8 + index * SECTION_BYTES as usize + 16;
                    let end = prepared.len() as u64;
                    prepared[start_in_entry..][..8].copy_from_slice(&end.to_le_bytes());
                    prepared.extend([&count.to_le_bytes()[..], &bytes.to_le_bytes(), &compressed(&tokens)].concat());
                }
            }
            b"STRINGS" => drop(cursor.take(count, 4)?),
            b"FIELDS" => values.check_fields(cursor, count)?,
            b"FIELDSETS" => drop(cursor.ints(count)?),
            b"PATHS" => check_paths(cursor, count)?,
            b"SPECS" => (0..3).try_for_each(|_| cursor.ints(count).map(drop))?,
            _ => {}
        }
    }
    Ok(prepared)
}

/// `None` if the tokens can stay as they are.
fn without_instancing(mut tokens: Vec<u8>) -> Option<Vec<u8>> {
    let [old, new] = INSTANCEABLE.map(str::as_bytes);
    tokens.split_mut(|byte| *byte == 0).find(|token| *token == old)?.copy_from_slice(new);
    Some(tokens)
}

/// The paths must be a tree, listed depth first.
fn check_paths(mut cursor: Cursor, count: u64) -> Result<()> {
    const BYTES_FOR_A_PATH: u64 = 200;
    let listed = cursor.int(8)?;
    cursor.ints(listed)?;
    cursor.ints(listed)?;
    let jumps = cursor.ints(listed)?;
    // The empty path is counted, and not listed.
    if count > 2 * listed + 1 {
        return Err(damaged());
    }
    check_room(count, BYTES_FOR_A_PATH)?;
    let mut siblings = Vec::new();
    let mut depth = 0;
    for (index, &jump) in jumps.iter().enumerate() {
        let has_child = jump > 0 || jump == -1;
        if jump > 0 {
            siblings.push((index + jump as usize, depth));
        }
        if has_child {
            depth += 1;
        } else if jump < 0 {
            let (next, its_depth) = siblings.pop().unwrap_or((jumps.len(), 0));
            if next != index + 1 {
                return Err(damaged());
            }
            depth = its_depth;
        }
        if depth > DEEPEST {
            return Err(super::too_deep());
        }
    }
    Ok(())
}

struct Values {
    minor_version: u8,
    limit: u64,
    /// In the field that is being looked at, with all its samples.
    numbers: u64,
    /// Dictionaries can share entries, and so stand for far more than the file has.
    steps_left: usize,
}

impl Values {
    fn check_fields(&mut self, mut cursor: Cursor, count: u64) -> Result<()> {
        cursor.ints(count)?;
        let reps = cursor.unpacked(8 * count, 8 * count)?;
        let reps = FxHashSet::from_iter(reps.as_chunks().0.iter().map(|bytes| ValueRep(u64::from_le_bytes(*bytes))));
        for rep in reps {
            self.numbers = 0;
            self.check(cursor, rep, 0)?;
            // A mesh has some corners for each of its points and faces.
            within_limit(self.numbers / 4, self.limit)?;
            check_room(self.numbers, 16)?;
        }
        Ok(())
    }

    fn check(&mut self, cursor: Cursor, rep: ValueRep, depth: usize) -> Result<()> {
        const DEEPEST_DICTIONARY: usize = 64;
        if self.steps_left == 0 || depth >= DEEPEST_DICTIONARY {
            return Err(damaged());
        }
        self.steps_left -= 1;
        let mut cursor = cursor.to(rep.payload());
        if rep.has(ValueRep::INLINED) {
            let needs_offset = rep.has(ValueRep::ARRAY) && rep.payload() != 0;
            return if needs_offset { Err(damaged()) } else { Ok(()) };
        }
        match rep.type_code() {
            code::DICTIONARY => self.check_dictionary(&mut cursor, depth),
            code::TIME_SAMPLES => self.check_samples(cursor, depth),
            list
            @ (code::TOKEN_LIST_OP..=code::UINT64_LIST_OP | code::UNREGISTERED_LIST_OP | code::PAYLOAD_LIST_OP) => {
                self.check_list_op(cursor, list, depth)
            }
            code::DOUBLE_VECTOR => self.check_array(cursor, rep),
            code::PATH_VECTOR
            | code::TOKEN_VECTOR
            | code::VARIANT_SELECTIONS
            | code::DOUBLE_VECTOR..=code::STRING_VECTOR
            | code::RELOCATES => cursor.list(4).map(drop),
            _ if rep.has(ValueRep::ARRAY) => self.check_array(cursor, rep),
            _ => Ok(()),
        }
    }

    fn check_array(&mut self, mut cursor: Cursor, rep: ValueRep) -> Result<()> {
        /// `openusd` takes no shorter array for a compressed one.
        const SHORTEST_COMPRESSED: u64 = 4;
        if rep.payload() == 0 {
            return Ok(());
        }
        cursor.take(u64::from(self.minor_version < 5), 4)?;
        let count = cursor.int(if self.minor_version < 7 { 4 } else { 8 })?;
        self.numbers = self.numbers.saturating_add(count);
        if !rep.has(ValueRep::COMPRESSED) || count < SHORTEST_COMPRESSED {
            let least_bytes = match rep.type_code() {
                code::BOOL | code::UCHAR => 1,
                code::HALF => 2,
                code::MATRIX2D..=code::MATRIX4D => 32,
                _ => 4,
            };
            return cursor.take(count, least_bytes).map(drop);
        }
        let is_float = matches!(rep.type_code(), code::HALF..=code::DOUBLE | code::DOUBLE_VECTOR | code::TIME_CODE);
        if is_float && cursor.take(1, 1)? == b"t" {
            let table = cursor.int(4)?;
            cursor.take(table, [2, 4, 8][usize::from(rep.type_code() - code::HALF).min(2)])?;
        }
        cursor.block(count / INTS_IN_A_BYTE).map(drop)
    }

    fn check_dictionary(&mut self, cursor: &mut Cursor, depth: usize) -> Result<()> {
        for _ in 0..cursor.int(8)? {
            cursor.take(1, 4)?;
            cursor.jump()?;
            let rep = ValueRep(cursor.int(8)?);
            self.check(*cursor, rep, depth + 1)?;
        }
        Ok(())
    }

    fn check_samples(&mut self, mut cursor: Cursor, depth: usize) -> Result<()> {
        cursor.jump()?;
        let times = ValueRep(cursor.int(8)?);
        self.check(cursor, times, depth + 1)?;
        cursor.jump()?;
        let mut reps = cursor.list(8)?.as_chunks().0.iter();
        reps.try_for_each(|bytes| self.check(cursor, ValueRep(u64::from_le_bytes(*bytes)), depth + 1))
    }

    fn check_list_op(&mut self, mut cursor: Cursor, type_code: u8, depth: usize) -> Result<()> {
        /// An asset, a prim, an offset and a scale.
        const ARC_BYTES: u64 = 24;
        // The lowest bit tells whether it is explicit, and six more which lists follow.
        for _ in 0..(cursor.int(1)? & 0b111_1110).count_ones() {
            match type_code {
                code::REFERENCE_LIST_OP => {
                    for _ in 0..cursor.int(8)? {
                        cursor.take(1, ARC_BYTES)?;
                        self.check_dictionary(&mut cursor, depth)?;
                    }
                }
                code::PAYLOAD_LIST_OP => drop(cursor.list(if self.minor_version < 8 { 8 } else { ARC_BYTES })?),
                code::INT64_LIST_OP | code::UINT64_LIST_OP => drop(cursor.list(8)?),
                _ => drop(cursor.list(4)?),
            }
        }
        Ok(())
    }
}
