//! The file as it is written, before any of it is understood. Pieces borrow from the text, which gives their place.

use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;
use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::sync::LazyLock;

pub use ron::value::RawValue as Raw;

/// `V` is how literals are taken: as [`Plain`] data, or as [`Raw`] text.
#[derive(Deserialize)]
#[serde(rename = "Nestwire", deny_unknown_fields)]
pub struct File<'a, V> {
    pub version: Version,
    #[serde(borrow)]
    pub nodes: Entries<'a, Node<'a, V>>,
    #[serde(borrow, default)]
    pub stored: Entries<'a, Word<'a>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Node<'a, V = Plain<'a>> {
    #[serde(borrow)]
    pub kind: Word<'a>,
    /// Whether its kind is a program's own, with the name of a built-in one.
    #[serde(default)]
    pub foreign: bool,
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub canvas: Option<(f32, f32)>,
    #[serde(borrow, default = "Entries::default")]
    pub inputs: Entries<'a, V>,
    #[serde(borrow, default)]
    pub wires: Entries<'a, Words<'a>>,
    #[serde(borrow, default)]
    pub holds: Vec<Word<'a>>,
}

/// Refuses a newer file as soon as its version is read, before anything else in it can confuse.
#[derive(Deserialize)]
#[serde(try_from = "u32")]
pub struct Version(pub u32);

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        match version {
            1..=super::VERSION => Ok(Self(version)),
            0 => Err("format versions start at 1".into()),
            _ => {
                Err(format!("format version {version} is newer than {}; open it with a newer Nestwire", super::VERSION))
            }
        }
    }
}

/// A string. Only one with escapes is copied.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Word<'a>(#[serde(borrow)] pub Cow<'a, str>);

impl std::ops::Deref for Word<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// One string, or a list of them.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected \"node.output\", or a list of those")]
pub enum Words<'a> {
    One(#[serde(borrow)] Word<'a>),
    Several(#[serde(borrow)] Vec<Word<'a>>),
}

impl<'a> Words<'a> {
    pub fn as_slice(&self) -> &[Word<'a>] {
        match self {
            Self::One(word) => std::slice::from_ref(word),
            Self::Several(words) => words,
        }
    }
}

/// `(name: …)` or `{"name": …}`, in order and with any repeats.
pub struct Entries<'a, T>(pub Vec<(Word<'a>, T)>);

impl<T> Default for Entries<'_, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de: 'a, 'a, T: Deserialize<'de>> Deserialize<'de> for Entries<'a, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EntriesVisitor(PhantomData))
    }
}

struct EntriesVisitor<'a, T>(PhantomData<Entries<'a, T>>);

impl<'de: 'a, 'a, T: Deserialize<'de>> Visitor<'de> for EntriesVisitor<'a, T> {
    type Value = Entries<'a, T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("named entries, as in `(size: 2)`")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut entries: Vec<_> = std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>()?;
        entries.shrink_to_fit();
        Ok(Entries(entries))
    }

    // ron cannot tell empty parentheses from an empty tuple.
    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        match items.next_element::<de::IgnoredAny>()? {
            None => Ok(Entries::default()),
            Some(_) => Err(de::Error::invalid_type(de::Unexpected::Seq, &self)),
        }
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Entries::default())
    }
}

/// A value as plain data. Going through an untagged enum makes ron keep bare names such as `Subtract`, as text.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number, text, a name, a list or named fields")]
pub enum Plain<'a> {
    /// `Data` would take it too, but only after the others have failed with a message each.
    Number(serde_json::Number),
    List(#[serde(borrow)] Vec<Plain<'a>>),
    Fields(#[serde(borrow)] Entries<'a, Plain<'a>>),
    Data(Json),
}

impl<'a> Plain<'a> {
    /// The error is a name that is given twice.
    pub fn data(&self) -> Result<Json, &Word<'a>> {
        match self {
            Self::Number(number) => Ok(number.clone().into()),
            Self::List(items) => items.iter().map(Self::data).collect(),
            Self::Fields(fields) => {
                let mut all = serde_json::Map::new();
                for (name, field) in &fields.0 {
                    if all.insert(name.to_string(), field.data()?).is_some() {
                        return Err(name);
                    }
                }
                Ok(all.into())
            }
            Self::Data(data) => Ok(data.clone()),
        }
    }

    /// Its own, or those of its items.
    pub fn fields(&self) -> impl Iterator<Item = &(Word<'a>, Self)> {
        let records = if let Self::List(items) = self { items } else { std::slice::from_ref(self) };
        records.iter().flat_map(|record| if let Self::Fields(fields) = record { &fields.0[..] } else { &[] })
    }
}

pub static OPTIONS: LazyLock<ron::Options> =
    LazyLock::new(|| ron::Options::default().with_default_extension(ron::extensions::Extensions::IMPLICIT_SOME));

pub fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> ron::error::SpannedResult<T> {
    OPTIONS.from_str(text)
}

/// Whether a file that parses has a comment, which saving drops.
pub fn has_comments(text: &str) -> bool {
    let mut bytes = text.bytes();
    let mut is_quoted = false;
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_quoted = !is_quoted,
            b'\\' => drop(bytes.next()),
            b'/' if !is_quoted => return true,
            _ => {}
        }
    }
    false
}
