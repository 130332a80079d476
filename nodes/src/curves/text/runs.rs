//! Splitting text into runs of one direction and one script, which is what can be shaped in one go.
//!
//! Directions come from the Unicode bidirectional algorithm (UAX #9). Spaces, digits, punctuation and marks have no
//! script of their own, and go with the letters before them.
//!
//! Guarantee: the runs cover the text once, and are in order from left to right.

use harfrust::{Direction, Script, UnicodeBuffer, script};
use std::ops::Range;
use unicode_bidi::{Level, ParagraphBidiInfo};

pub struct TextRun {
    pub bytes: Range<usize>,
    pub direction: Direction,
    pub script: Script,
}

/// Whether its first letter that has a direction is read from right to left.
pub fn is_right_to_left(line: &str) -> bool {
    unicode_bidi::get_base_direction(line) == unicode_bidi::Direction::Rtl
}

/// `text` is all or part of a line that is read in that direction.
pub fn split(text: &str, is_right_to_left: bool) -> Vec<TextRun> {
    if text.is_empty() {
        return Vec::new();
    }
    let base = if is_right_to_left { Level::rtl() } else { Level::ltr() };
    let (levels, stretches) = ParagraphBidiInfo::new(text, Some(base)).visual_runs(0..text.len());
    let mut runs = Vec::new();
    for stretch in stretches {
        if levels[stretch.start].is_rtl() {
            runs.extend(split_by_script(text, stretch, Direction::RightToLeft).into_iter().rev());
        } else {
            runs.extend(split_by_script(text, stretch, Direction::LeftToRight));
        }
    }
    runs
}

/// In reading order.
fn split_by_script(text: &str, stretch: Range<usize>, direction: Direction) -> Vec<TextRun> {
    let mut scratch = UnicodeBuffer::new();
    let mut runs = Vec::new();
    let mut open = TextRun { bytes: stretch.clone(), direction, script: script::UNKNOWN };
    for (offset, letter) in text[stretch.clone()].char_indices() {
        let script = script_of(letter, &mut scratch);
        if script == script::UNKNOWN || script == open.script {
            continue;
        }
        if open.script != script::UNKNOWN {
            let at = stretch.start + offset;
            runs.push(TextRun { bytes: open.bytes.start..at, ..open });
            open.bytes.start = at;
        }
        open.script = script;
    }
    runs.push(open);
    runs
}

/// Unknown for what many scripts share. The shaper shows its table of scripts only by guessing that of a buffer.
fn script_of(letter: char, scratch: &mut UnicodeBuffer) -> Script {
    scratch.clear();
    scratch.add(letter, 0);
    scratch.guess_segment_properties();
    scratch.script()
}
