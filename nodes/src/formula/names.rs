//! The names in a formula. They are found without parsing it, so that a slip of a bracket costs no input its wire.

use super::Variable;
use nestwire_graph::{Names, Type};

/// The inputs that every Expression has. Like all built-in names, they may be written in either case.
pub const LETTERS: [&str; 6] = ["a", "b", "c", "d", "u", "v"];

/// More would fit on no card. One name beyond that is still noted, so that the node can say so.
pub const MOST_INPUTS: usize = 256;

pub const OF_TIME: [(&str, Variable); 2] = [("t", Variable::Seconds), ("frame", Variable::Frame)];

pub const OF_ELEMENTS: [(&str, Variable); 3] =
    [("position", Variable::Position), ("normal", Variable::Normal), ("index", Variable::Index)];

/// The letters, digits and underscores that a text starts with.
pub fn leading_word(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len())]
}

/// What follows an `@`: a word, or any name in double quotes. Returns the name, and the length of all that was read.
pub fn leading_attribute(text: &str) -> (&str, usize) {
    match text.strip_prefix('"').and_then(|quoted| quoted.split_once('"')) {
        Some((name, _)) => (name, name.len() + 2),
        None => (leading_word(text), leading_word(text).len()),
    }
}

/// Whether it has a `T` by itself, which is more often meant for a thickness than for the time.
pub fn has_capital_t(formula: &str) -> bool {
    formula.split(|c: char| !c.is_alphanumeric() && !"_@\"".contains(c)).any(|word| word == "T")
}

/// A name that is read by an axis somewhere, as in `size.x`, is a vector.
pub fn names_in(formula: &str) -> Names {
    let mut names = Names::default();
    let mut rest = formula;
    while let Some(first) = rest.chars().next() {
        let word = leading_word(rest);
        let length = match first {
            '@' => {
                names.reads_elements = true;
                1 + leading_attribute(&rest[1..]).1
            }
            // An axis, or the decimals of a number.
            '.' => 1 + leading_word(&rest[1..]).len(),
            _ if first.is_alphabetic() => {
                note(&mut names, word, rest[word.len()..].trim_start());
                word.len()
            }
            _ => word.len().max(first.len_utf8()),
        };
        rest = &rest[length..];
    }
    names
}

fn note(names: &mut Names, word: &str, after: &str) {
    let is = |name: &str| name.eq_ignore_ascii_case(word);
    let is_function = after.starts_with('(');
    if is_function || is("pi") || LETTERS.into_iter().any(is) || OF_TIME.iter().any(|(name, _)| is(name)) {
        return;
    }
    if OF_ELEMENTS.iter().any(|(name, _)| is(name)) {
        names.reads_elements = true;
        return;
    }
    let value_type = if after.starts_with('.') { Type::Vec3 } else { Type::Float };
    let has_room = names.inputs.len() <= MOST_INPUTS;
    match names.inputs.iter_mut().find(|(name, _)| name == word) {
        Some((_, known)) if value_type == Type::Vec3 => *known = value_type,
        None if has_room => names.inputs.push((word.into(), value_type)),
        _ => {}
    }
}
