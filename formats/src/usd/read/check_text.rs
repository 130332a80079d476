//! Makes a text layer fit for `openusd`'s parser, which recurses, and knows fewer spellings of a number than USD does.

use super::survey::check_path;
use super::{DEEPEST, INSTANCEABLE};
use crate::text;
use nestwire_graph::{Error, Result};
use openusd::usda::parser::Parser;

/// The parser would refuse a whole layer for it.
const UNKNOWN_TYPE: &str = "pathExpression";

/// The layer in UTF-8, with comments after `#`, `.5` as `0.5`, `5.` as `5.0` and `nan` as `inf`.
///
/// A time sample of `5` becomes `5.0` too, or it would be taken for a whole number, and not be blended.
pub fn prepare(bytes: &[u8]) -> Result<Vec<u8>> {
    let text = text::decode(bytes);
    let text = text.trim_start().as_bytes();
    if !text.starts_with(b"#usda ") {
        return Err(Error::format("it is no USD layer, which begins with `#usda 1.0` or `PXR-USDC`"));
    }
    let mut prepared = Vec::with_capacity(text.len());
    let mut copied = 0;
    let mut replace = |start: usize, length: usize, new: &[u8]| {
        prepared.extend_from_slice(&text[copied..start]);
        prepared.extend_from_slice(new);
        copied = start + length;
    };
    let is_in_word = |at: usize| text.get(at).is_some_and(|byte| byte.is_ascii_alphanumeric() || b"_:".contains(byte));
    let is_digit = |at: usize| text.get(at).is_some_and(u8::is_ascii_digit);
    let is_word = |at: usize, word: &str| {
        text[at..].starts_with(word.as_bytes()) && !is_in_word(at - 1) && !is_in_word(at + word.len())
    };
    let mut depth = 0_usize;
    let mut at = 0;
    while at < text.len() {
        match text[at] {
            b'{' | b'[' | b'(' if depth == DEEPEST => return Err(super::too_deep()),
            b'{' | b'[' | b'(' => depth += 1,
            b'}' | b']' | b')' => depth = depth.saturating_sub(1),
            b'.' if is_digit(at + 1) && !is_in_word(at - 1) => replace(at, 0, b"0"),
            b'.' if !is_digit(at + 1) && is_digit(at - 1) && !is_in_word(at + 1) => replace(at, 1, b".0"),
            b'n' if is_word(at, "nan") => replace(at, 3, b"inf"),
            b'i' if is_word(at, INSTANCEABLE[0]) => replace(at, INSTANCEABLE[0].len(), INSTANCEABLE[1].as_bytes()),
            b'p' if is_word(at, UNKNOWN_TYPE) => replace(at, UNKNOWN_TYPE.len(), b"string"),
            b'/' if text[at..].starts_with(b"//") => {
                replace(at, 1, b"#");
                at += text[at..].iter().take_while(|byte| **byte != b'\n').count();
            }
            b':' if let Some(end) = end_of_whole_sample(text, at) => replace(end, 0, b".0"),
            b'<' => {
                let path = text[at + 1..].split(|byte| *byte == b'>').next().unwrap_or_default();
                check_path(&String::from_utf8_lossy(path).into_owned().into())?;
                at += path.len() + 1;
            }
            b'"' | b'\'' | b'@' | b'#' | b'/' => at += quoted_length(&text[at..]) - 1,
            _ => {}
        }
        at += 1;
    }
    if depth > 0 {
        return Err(Error::format("it is cut short: it ends before its brackets are closed"));
    }
    prepared.extend_from_slice(&text[copied..]);
    Ok(prepared)
}

/// Where the value after a colon ends, if a number comes before that and a whole one after it.
fn end_of_whole_sample(text: &[u8], colon: usize) -> Option<usize> {
    let is_in_number = |byte: &&u8| byte.is_ascii_digit() || b"+-.".contains(byte);
    let before = text[..colon].trim_ascii_end();
    let (start, time) = before.split_at(before.len() - before.iter().rev().take_while(is_in_number).count());
    let after = text[colon + 1..].trim_ascii_start();
    let (value, rest) = after.split_at(after.iter().take_while(is_in_number).count());
    let is_apart = |byte: Option<&u8>| byte.is_some_and(|byte| byte.is_ascii_whitespace() || b",{}".contains(byte));
    let is_whole = value.last().is_some_and(u8::is_ascii_digit) && !value.contains(&b'.');
    (!time.is_empty() && is_whole && is_apart(start.last()) && is_apart(rest.first()))
        .then_some(text.len() - rest.len())
}

/// Of the string, asset or comment that `text` begins with.
fn quoted_length(text: &[u8]) -> usize {
    const MARKS: [(&str, &str); 8] = [
        ("\"\"\"", "\"\"\""),
        ("'''", "'''"),
        ("@@@", "@@@"),
        ("\"", "\""),
        ("'", "'"),
        ("@", "@"),
        ("#", "\n"),
        ("/*", "*/"),
    ];
    let Some((opening, closing)) = MARKS.iter().find(|(opening, _)| text.starts_with(opening.as_bytes())) else {
        return 1;
    };
    let has_escapes = opening.starts_with(['"', '\'']);
    let mut at = opening.len();
    while at < text.len() && !text[at..].starts_with(closing.as_bytes()) {
        at += if has_escapes && text[at] == b'\\' { 2 } else { 1 };
    }
    at + closing.len()
}

/// Why a prepared layer cannot be parsed, with the line, which `openusd` leaves out when it opens a stage.
pub fn syntax_error(prepared: &[u8]) -> Option<Error> {
    let mut parser = Parser::new(str::from_utf8(prepared).ok()?);
    let cause = parser.parse().err()?;
    let error = Error::format(format_args!("{:.200}", cause.root_cause().to_string()));
    Some(match parser.last_error_highlight() {
        Some(place) => error.at(format_args!("line {}", place.line)),
        None => error,
    })
}

/// What a string in a text layer stands for. `openusd` leaves its escapes in.
pub fn unescaped(text: &str) -> String {
    let mut letters = text.chars();
    let mut next = || match letters.next()? {
        '\\' => letters.next().map(|escaped| match escaped {
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            other => other,
        }),
        letter => Some(letter),
    };
    std::iter::from_fn(&mut next).collect()
}
