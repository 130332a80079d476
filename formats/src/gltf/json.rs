//! JSON as exporters really write it.
//!
//! A whole number may be `3.0`, a member that is `null` counts as missing, and of two members of one name the later
//! counts. serde's derived readers refuse all three.

use serde::de::{Deserialize, Deserializer, Error, Unexpected, Visitor};
use serde_json::Value as Json;
use std::borrow::Cow;
use std::collections::BTreeMap;

/// What a member of an object can be.
pub trait Member: Sized {
    fn read<'de, D: Deserializer<'de>>(json: D) -> Result<Self, D::Error>;
}

/// Lets serde read a member in that way.
pub struct Lenient<T>(pub T);

impl<'de, T: Member> Deserialize<'de> for Lenient<T> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        T::read(json).map(Self)
    }
}

struct WholeNumber;

impl Visitor<'_> for WholeNumber {
    type Value = u64;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a whole number from 0 up")
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<u64, E> {
        Ok(number)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<u64, E> {
        if number as u64 as f64 != number {
            return Err(E::invalid_value(Unexpected::Float(number), &self));
        }
        Ok(number as u64)
    }
}

fn whole<'de, D: Deserializer<'de>, T: TryFrom<u64>>(json: D) -> Result<T, D::Error> {
    let number = json.deserialize_u64(WholeNumber)?;
    T::try_from(number).map_err(|_| D::Error::custom(format_args!("{number} is too large")))
}

impl Member for usize {
    fn read<'de, D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        whole(json)
    }
}

impl Member for u32 {
    fn read<'de, D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        whole(json)
    }
}

impl<T: Member> Member for Option<T> {
    fn read<'de, D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        T::read(json).map(Some)
    }
}

impl<T: Member> Member for Vec<T> {
    fn read<'de, D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        Ok(Vec::deserialize(json)?.into_iter().map(|Lenient(item)| item).collect())
    }
}

impl<T: Member> Member for BTreeMap<String, T> {
    fn read<'de, D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        Ok(BTreeMap::<String, _>::deserialize(json)?.into_iter().map(|(name, Lenient(item))| (name, item)).collect())
    }
}

macro_rules! plain_members {
    ($($type:ty),*) => {$(
        impl Member for $type {
            fn read<'de, D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
                Deserialize::deserialize(json)
            }
        }
    )*};
}

plain_members!(bool, f64, [f64; 2], [f64; 3], [f64; 4], [f64; 16], String, Json, serde_json::Map<String, Json>);

/// Whether `byteOffset` is the key of the field `byte_offset`.
pub fn is_key_of(key: &str, field: &str) -> bool {
    let words = field.split('_').enumerate();
    let camel = words.flat_map(|(place, word)| {
        word.bytes()
            .enumerate()
            .map(move |(at, byte)| if place > 0 && at == 0 { byte.to_ascii_uppercase() } else { byte })
    });
    key.bytes().next() == field.bytes().next() && key.bytes().eq(camel)
}

/// Declares structs whose fields are members, each with its keys if they are not its name, and its default.
macro_rules! objects {
    ($($name:ident { $($field:ident $(as $($key:literal)|+)?: $type:ty $(= $default:expr)?),* $(,)? })*) => {$(
        pub struct $name {
            $(pub $field: $type),*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: objects!(@default $($default)?)),* }
            }
        }

        impl $crate::gltf::json::Member for $name {
            fn read<'de, D: serde::Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
                json.deserialize_map(Self::default())
            }
        }

        impl<'de> serde::de::Visitor<'de> for $name {
            type Value = Self;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: serde::de::MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
                while let Some(key) = members.next_key::<String>()? {
                    $(if objects!(@is_key key, $field $($($key)+)?) {
                        if let Some($crate::gltf::json::Lenient(value)) = members.next_value()? {
                            self.$field = value;
                        }
                        continue;
                    })*
                    members.next_value::<serde::de::IgnoredAny>()?;
                }
                Ok(self)
            }
        }
    )*};
    (@default) => { Default::default() };
    (@default $default:expr) => { $default };
    (@is_key $given:ident, $field:ident) => { $crate::gltf::json::is_key_of(&$given, stringify!($field)) };
    (@is_key $given:ident, $field:ident $($key:literal)+) => { [$($key),+].contains(&$given.as_str()) };
}
pub(super) use objects;

/// With `null` for each `NaN` and `Infinity`, which Python writes though JSON has no such words.
pub fn with_finite_numbers(text: &str) -> Cow<'_, str> {
    const WORDS: [&str; 4] = ["-Infinity", "Infinity", "-NaN", "NaN"];
    let mut mended = String::new();
    let mut copied = 0;
    let mut is_in_string = false;
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => drop(bytes.next()),
            b'-' | b'I' | b'N' if !is_in_string && at >= copied => {
                if let Some(word) = WORDS.into_iter().find(|word| text[at..].starts_with(word)) {
                    mended.extend([&text[copied..at], "null"]);
                    copied = at + word.len();
                }
            }
            _ => {}
        }
    }
    if copied == 0 { text.into() } else { (mended + &text[copied..]).into() }
}
