//! From a document to the text of a file. Each input has a line of its own, and nodes come in order of id.

use super::stored::Packer;
use crate::document::{Document, NodeRecord, Slot};
use crate::kind::Role;
use crate::memory::check_room;
use crate::{Error, Host, Result, Type, Value, plain};
use serde_json::Value as Json;
use std::fmt::{self, Display, Formatter, Write};
use std::path::Path;

/// The most that stands around a stored entry, or after the last.
const PUNCTUATION: usize = 20;

pub fn write(document: &Document, folder: &Path, host: &Host) -> Result<String> {
    let mut nodes: Vec<_> = document.iter().collect();
    nodes.sort_unstable_by_key(|(slot, record)| (*slot != Slot::ROOT, &record.id));
    let mut packer = Packer::new(folder, host);
    let mut text = format!("Nestwire(\n    version: {},\n    nodes: {{\n", super::VERSION);
    for (_, record) in nodes {
        let mut literals = Vec::with_capacity(record.literals.len());
        for (port, value) in &record.literals {
            literals.push((record.kind.input(*port).name(), literal(record.role(), value, &mut packer)?));
        }
        write!(text, "{}", Block { document, record, literals }).map_err(Error::format)?;
    }
    text += "    },\n    stored: {\n";
    let stored = packer.finish();
    // Growing step by step could take twice the file's size.
    let length: usize = stored.iter().map(|(key, packed)| key.len() + packed.len() + PUNCTUATION).sum();
    check_room(length as u64, 1)?;
    text.reserve_exact(length + PUNCTUATION);
    for (key, packed) in stored {
        writeln!(text, "        \"{key}\": \"{packed}\",").map_err(Error::format)?;
    }
    Ok(text + "    },\n)\n")
}

/// One literal of a node in that role, as a file in `folder` has it.
pub fn spell(role: &Role, value: &Value, folder: &Path, host: &Host) -> Result<String> {
    literal(role, value, &mut Packer::new(folder, host))
}

fn literal(role: &Role, value: &Value, packer: &mut Packer) -> Result<String> {
    Ok(match (role, value) {
        (Role::Unknown, Value::List(_)) => {
            let pieces = plain::write(value, packer)?;
            Vec::from_iter(pieces.as_array().into_iter().flatten().filter_map(Json::as_str)).join("\"")
        }
        (_, Value::Choice(name)) if is_bare(name) => (*name).into(),
        _ => Ron(&plain::write(value, packer)?).to_string(),
    })
}

/// Whether ron reads the word back as that name, without quotes.
pub fn is_bare(word: &str) -> bool {
    const RESERVED: [&str; 10] =
        ["true", "false", "Some", "None", "inf", "inff32", "inff64", "NaN", "NaNf32", "NaNf64"];
    word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !RESERVED.contains(&word)
}

/// The lines of one node.
struct Block<'a> {
    document: &'a Document,
    record: &'a NodeRecord,
    literals: Vec<(&'a str, String)>,
}

impl Display for Block<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { document, record, literals } = self;
        write!(f, "        {}: (kind: {}", Quoted(&record.id), Quoted(record.kind.name()))?;
        if record.kind.is_namesake {
            f.write_str(", foreign: true")?;
        }
        if let Some(name) = &record.name {
            write!(f, ", name: {}", Quoted(name))?;
        }
        if let Some([x, y]) = record.canvas {
            write!(f, ", canvas: ({x:?}, {y:?})")?;
        }
        if !literals.is_empty() {
            entries(f, "inputs", literals)?;
        }
        let wires = record.wires.chunk_by(|a, b| a.input == b.input).map(|wires| {
            let ends: Json = wires.iter().map(|wire| document[wire.from].output_path(wire.output)).collect();
            let is_list = wires.len() > 1 || matches!(record.input_type(wires[0].input), Type::List(_));
            (record.kind.input(wires[0].input).name(), Ron(if is_list { &ends } else { &ends[0] }).to_string())
        });
        if !record.wires.is_empty() {
            entries(f, "wires", &wires.collect::<Vec<_>>())?;
        }
        if !record.held.is_empty() {
            f.write_str(", holds: [\n")?;
            for &held in &record.held {
                writeln!(f, "            {},", Quoted(&document[held].id))?;
            }
            f.write_str("        ]")?;
        }
        f.write_str("),\n")
    }
}

fn entries(f: &mut Formatter, title: &str, entries: &[(&str, String)]) -> fmt::Result {
    let bare = entries.iter().all(|(name, _)| is_bare(name));
    writeln!(f, ", {title}: {}", if bare { '(' } else { '{' })?;
    for (name, text) in entries {
        if bare {
            writeln!(f, "            {name}: {text},")
        } else {
            writeln!(f, "            {}: {text},", Quoted(name))
        }?;
    }
    write!(f, "        {}", if bare { ')' } else { '}' })
}

/// Escapes only what must be, so that the bytes do not depend on a version of Unicode.
struct Quoted<'a>(&'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_char('"')?;
        for c in self.0.chars() {
            if c.is_control() || c == '"' || c == '\\' { c.escape_default().fmt(f) } else { f.write_char(c) }?;
        }
        f.write_char('"')
    }
}

/// Plain data in RON, on one line. Vectors, colours and matrices are tuples.
struct Ron<'a>(&'a Json);

impl Display for Ron<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let separator = |index: usize| if index == 0 { "" } else { ", " };
        match self.0 {
            Json::Null => f.write_str("None"),
            Json::Bool(_) | Json::Number(_) => self.0.fmt(f),
            Json::String(text) => Quoted(text).fmt(f),
            Json::Array(items) => {
                let (open, close) =
                    if items.len() > 1 && items.iter().all(Json::is_number) { ('(', ')') } else { ('[', ']') };
                f.write_char(open)?;
                for (index, item) in items.iter().enumerate() {
                    write!(f, "{}{}", separator(index), Ron(item))?;
                }
                f.write_char(close)
            }
            Json::Object(fields) => {
                f.write_char('{')?;
                for (index, (name, field)) in fields.iter().enumerate() {
                    write!(f, "{}{}: {}", separator(index), Quoted(name), Ron(field))?;
                }
                f.write_char('}')
            }
        }
    }
}
