//! What the text formats share.

use nestwire_graph::{Error, Result};
use std::borrow::Cow;
use std::str::FromStr;

/// No model format names its encoding. It is UTF-16 after that byte order mark, or UTF-8 if it can be, or else Latin-1.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let encoding = if str::from_utf8(bytes).is_ok() { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
    encoding.decode(bytes).0
}

/// Each line with its number. A carriage return alone ends a line too, but is not counted.
pub fn numbered_lines(text: &str) -> impl Iterator<Item = (&str, usize)> {
    text.lines().zip(1..).flat_map(|(line, number)| line.split('\r').map(move |line| (line, number)))
}

pub fn number<T: FromStr>(word: Option<&str>) -> Result<T> {
    let word = word.ok_or_else(|| Error::format("a number is missing"))?;
    word.parse().map_err(|_| Error::format(format_args!("`{word:.40}` is not the number that belongs here")))
}

/// A number that is finite in single precision too.
pub fn finite(word: Option<&str>) -> Result<f64> {
    let number: f64 = number(word)?;
    if !(number as f32).is_finite() {
        return Err(Error::format("a number is not finite"));
    }
    Ok(number)
}

/// A name that stays on its line, and is not taken for a comment or a continuation.
pub fn one_line(name: &str) -> String {
    name.replace(|c: char| c.is_control() || ['#', '\\', '\u{2028}', '\u{2029}'].contains(&c), "_")
}
