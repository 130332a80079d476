//! What the text formats share.

use nestwire_graph::{Error, Result};
use std::borrow::Cow;
use std::str::FromStr;

/// No model format names its encoding. It is UTF-16 after that byte order mark, or UTF-8 if it can be, or else Latin-1.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let encoding = if str::from_utf8(bytes).is_ok() { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
    encoding.decode(bytes).0
}

/// Each line with its number. A carriage return alone ends a line too, and is counted in a text without line feeds.
pub fn numbered_lines(text: &str) -> impl Iterator<Item = (&str, usize)> {
    let counted = if text.contains('\n') { '\n' } else { '\r' };
    let lines = text.split_terminator(counted).map(|line| line.trim_end_matches('\r'));
    lines.zip(1..).flat_map(|(line, number)| line.split('\r').map(move |line| (line, number)))
}

/// What comes before a `#`, unless that is part of a number such as `-1.#IND`.
pub fn without_comment(line: &str) -> &str {
    let is_in_number = |at: usize| {
        let (before, after) = line.split_at(at);
        (before.ends_with("1.") || before.ends_with("1,")) && after[1..].starts_with(['I', 'Q', 'S', 'J', 'R'])
    };
    line.match_indices('#').find(|&(at, _)| !is_in_number(at)).map_or(line, |(at, _)| &line[..at])
}

pub fn number<T: FromStr>(word: Option<&str>) -> Result<T> {
    let word = word.ok_or_else(|| Error::format("a number is missing"))?;
    word.parse().map_err(|_| Error::format(format_args!("`{word:.40}` is not the number that belongs here")))
}

/// A number with a decimal point or comma, as any C library prints it. It need not be finite.
pub fn real(word: Option<&str>) -> Result<f64> {
    match word.and_then(|word| word.parse().ok().or_else(|| spelled_otherwise(word))) {
        Some(real) => Ok(real),
        None => number(word),
    }
}

fn spelled_otherwise(word: &str) -> Option<f64> {
    let pointed = word.replacen(',', ".", 1);
    // Microsoft's library prints `1.#INF` and `-nan(ind)`.
    let unsigned = pointed.trim_start_matches(['+', '-']).to_ascii_lowercase();
    if unsigned.starts_with("1.#") || unsigned.starts_with("nan(") { Some(f64::NAN) } else { pointed.parse().ok() }
}

/// A number that is finite in single precision too.
pub fn finite(word: Option<&str>) -> Result<f64> {
    let number = real(word)?;
    if !(number as f32).is_finite() {
        return Err(Error::format("a number is not finite"));
    }
    Ok(number)
}

/// A name that stays on its line, and is not taken for a comment or a continuation.
pub fn one_line(name: &str) -> String {
    name.replace(|c: char| c.is_control() || ['#', '\\', '\u{2028}', '\u{2029}'].contains(&c), "_")
}
