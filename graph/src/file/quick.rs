//! A short cut through a file that is laid out as it was saved, since ron would take most of the time of opening it.
//!
//! It knows that layout, plain strings and numbers. Any other value goes to ron, and so does any other node.

use super::syntax::{Entries, File, Node, OPTIONS, Plain, Word};
use serde::Deserialize;
use serde_json::Value as Json;

const NODE: &str = "\n        ";
const ENTRY: &str = "\n            ";

/// `None` if ron has to parse all of it, which is also how a mistake gets its message.
pub fn parse_as_saved(text: &str) -> Option<File<'_, Plain<'_>>> {
    let mut rest = Cursor(text);
    let mut nodes = Vec::new();
    let version = rest.skip("Nestwire(\n    version: ")?.any()?;
    rest.skip(",\n    nodes: {")?;
    while rest.skip("\n    },\n    stored: ").is_none() {
        let id = rest.skip(NODE)?.word()?;
        let start = *rest.skip(": ")?;
        let node = rest.node().or_else(|| {
            rest = start;
            rest.any()
        });
        nodes.push((id, node?));
        rest.skip(",")?;
    }
    let stored = rest.any()?;
    if rest.0 != ",\n)\n" {
        return None;
    }
    Some(File { version, nodes: Entries(nodes), stored })
}

/// The text that is not yet parsed.
#[derive(Clone, Copy)]
struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    fn skip(&mut self, expected: &str) -> Option<&mut Self> {
        self.0 = self.0.strip_prefix(expected)?;
        Some(self)
    }

    fn any<T: Deserialize<'a>>(&mut self) -> Option<T> {
        let mut reader = ron::Deserializer::from_str_with_options(self.0, &OPTIONS).ok()?;
        let value = T::deserialize(&mut reader).ok()?;
        self.0 = reader.remainder();
        Some(value)
    }

    fn word(&mut self) -> Option<Word<'a>> {
        let Some((word, rest)) = self.0.strip_prefix('"')?.split_once('"').filter(|(word, _)| !word.contains('\\'))
        else {
            return self.any();
        };
        self.0 = rest;
        Some(Word(word.into()))
    }

    fn literal(&mut self) -> Option<Plain<'a>> {
        let line = self.0.split_once('\n')?.0.strip_suffix(',')?;
        let number = |word: &str| word.parse().ok().map(Json::Number);
        let numbers = match line.strip_prefix('(').and_then(|line| line.strip_suffix(')')) {
            Some(tuple) => tuple.split(',').map(|word| number(word.trim_start_matches(' '))).collect(),
            None => number(line),
        };
        match numbers.filter(|numbers| numbers.as_array().is_none_or(|tuple| tuple.len() > 1)) {
            Some(numbers) => self.skip(line).map(|_| Plain::Data(numbers)),
            None => self.any(),
        }
    }

    /// One item a line, if it goes on with `start`.
    fn lines<T>(&mut self, start: &str, end: &str, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        if self.skip(start).is_some() {
            while self.skip(ENTRY).is_some() {
                items.push(item(self)?);
                self.skip(",")?;
            }
            self.skip(NODE)?.skip(end)?;
        }
        items.shrink_to_fit();
        Some(items)
    }

    fn entries<T>(&mut self, start: &str, value: impl Fn(&mut Self) -> Option<T>) -> Option<Entries<'a, T>> {
        let entry = |rest: &mut Self| {
            let name = rest.0.split_once(':')?.0;
            if !super::write::is_bare(name) {
                return None;
            }
            Some((Word(name.into()), value(rest.skip(name)?.skip(": ")?)?))
        };
        self.lines(start, ")", entry).map(Entries)
    }

    fn node(&mut self) -> Option<Node<'a>> {
        let kind = self.skip("(kind: ")?.word()?;
        let name = match self.skip(", name: ") {
            Some(rest) => rest.word()?.0.into(),
            None => String::new(),
        };
        let canvas = match self.skip(", canvas: ") {
            Some(rest) => Some(rest.any()?),
            None => None,
        };
        let inputs = self.entries(", inputs: (", Self::literal)?;
        let wires = self.entries(", wires: (", Self::any)?;
        let holds = self.lines(", holds: [", "]", Self::word)?;
        self.skip(")")?;
        Some(Node { kind, foreign: false, name, canvas, inputs, wires, holds })
    }
}
