//! The container of stored geometry: a magic, and then a list of tagged sections of tagged arrays, in postcard.
//!
//! Guarantee: reading takes memory in proportion to the bytes that are there, whatever lengths they claim. A tag that
//! nothing reads is an error, so that no data is dropped in silence.

use crate::{Error, IndexLists, Result};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// The geometry of earlier versions starts with the byte 0 or 1.
const MAGIC: &[u8] = b"NWG3";

/// The order of the variants is the format.
#[derive(Serialize, Deserialize)]
pub enum Array<'a> {
    Floats(Cow<'a, [f32]>),
    Doubles(Cow<'a, [f64]>),
    Indices(Cow<'a, [u32]>),
    Ints(Cow<'a, [i64]>),
    Bools(Cow<'a, [bool]>),
    Texts(Cow<'a, [String]>),
}

/// What an [`Array`] can be made of.
pub trait Item: Clone + 'static {
    fn wrap(items: Cow<'_, [Self]>) -> Array<'_>;
    fn unwrap(array: Array) -> Option<Vec<Self>>;
}

macro_rules! items {
    ($($item:ty => $variant:ident),+) => {$(
        impl Item for $item {
            fn wrap(items: Cow<'_, [Self]>) -> Array<'_> {
                Array::$variant(items)
            }

            fn unwrap(array: Array) -> Option<Vec<Self>> {
                if let Array::$variant(items) = array { Some(items.into_owned()) } else { None }
            }
        }
    )+};
}

items!(f32 => Floats, f64 => Doubles, u32 => Indices, i64 => Ints, bool => Bools, String => Texts);

/// An array that is left out is empty.
#[derive(Serialize, Deserialize)]
pub struct Section<'a> {
    pub tag: Cow<'a, str>,
    arrays: Vec<(Cow<'a, str>, Array<'a>)>,
}

impl<'a> Section<'a> {
    pub fn new(tag: &'a str) -> Self {
        Self { tag: tag.into(), arrays: Vec::new() }
    }

    pub fn put<T: Item>(&mut self, tag: &'a str, items: impl Into<Cow<'a, [T]>>) {
        let items = items.into();
        if !items.is_empty() {
            self.arrays.push((tag.into(), T::wrap(items)));
        }
    }

    pub fn put_one<T: Item>(&mut self, tag: &'a str, item: T) {
        self.put::<T>(tag, vec![item]);
    }

    /// In single precision, if that loses nothing.
    pub fn put_numbers(&mut self, tag: &'a str, numbers: Vec<f64>) {
        if numbers.iter().all(|&number| f64::from(number as f32) == number) {
            self.put::<f32>(tag, Vec::from_iter(numbers.iter().map(|&number| number as f32)));
        } else {
            self.put::<f64>(tag, numbers);
        }
    }

    pub fn put_lists(&mut self, [lengths, indices]: [&'a str; 2], lists: &'a IndexLists) {
        self.put::<u32>(lengths, Vec::from_iter(lists.iter().map(|list| list.len() as u32)));
        self.put::<u32>(indices, lists.corners());
    }

    fn find(&self, tag: &str) -> Option<&Array<'a>> {
        self.arrays.iter().find(|(own, _)| own == tag).map(|(_, array)| array)
    }

    /// The texts of that tag, which stay there.
    pub fn texts(&self, tag: &str) -> &[String] {
        if let Some(Array::Texts(texts)) = self.find(tag) { texts } else { &[] }
    }

    pub fn take<T: Item>(&mut self, tag: &str) -> Result<Vec<T>> {
        let Some(at) = self.arrays.iter().position(|(own, _)| own == tag) else { return Ok(Vec::new()) };
        T::unwrap(self.arrays.swap_remove(at).1).ok_or_else(|| self.error(tag, "has another type"))
    }

    pub fn take_optional<T: Item>(&mut self, tag: &str) -> Result<Option<T>> {
        let mut items = self.take(tag)?;
        if items.len() > 1 {
            return Err(self.error(tag, "has several items"));
        }
        Ok(items.pop())
    }

    pub fn take_one<T: Item>(&mut self, tag: &str) -> Result<T> {
        self.take_optional(tag)?.ok_or_else(|| self.error(tag, "is missing"))
    }

    /// Finite numbers of either precision, `N` at a time.
    pub fn take_vectors<const N: usize>(&mut self, tag: &str) -> Result<Vec<[f64; N]>> {
        let numbers = match self.find(tag) {
            Some(Array::Floats(_)) => self.take::<f32>(tag)?.into_iter().map(f64::from).collect(),
            _ => self.take::<f64>(tag)?,
        };
        if !numbers.iter().all(|number| number.is_finite()) {
            return Err(self.error(tag, "has a number that is not finite"));
        }
        self.in_chunks(tag, &numbers).map(<[_]>::to_vec)
    }

    pub fn in_chunks<'n, T, const N: usize>(&self, tag: &str, numbers: &'n [T]) -> Result<&'n [[T; N]]> {
        match numbers.as_chunks() {
            (chunks, []) => Ok(chunks),
            _ => Err(self.error(tag, "ends within a vector")),
        }
    }

    pub fn take_lists(&mut self, [lengths, indices]: [&str; 2]) -> Result<IndexLists> {
        lists_of(&self.take(lengths)?, &self.take(indices)?)
    }

    /// Refuses what has not been taken.
    pub fn finish(self) -> Result<()> {
        match self.arrays.first() {
            Some((tag, _)) => Err(self.error(tag, "is not expected there")),
            None => Ok(()),
        }
    }

    pub fn error(&self, tag: &str, cause: &str) -> Error {
        Error::format(format_args!("`{tag}` of the section `{}` {cause}", self.tag))
    }
}

pub fn lists_of(lengths: &[u32], mut indices: &[u32]) -> Result<IndexLists> {
    let mut lists = IndexLists::default();
    for &length in lengths {
        let list = indices.split_off(..length as usize).ok_or_else(|| Error::format("too few indices"))?;
        lists.push(list.iter().copied());
    }
    if indices.is_empty() { Ok(lists) } else { Err(Error::format("too many indices")) }
}

pub fn encode(sections: &[Section]) -> Result<Vec<u8>> {
    postcard::to_extend(sections, MAGIC.to_vec()).map_err(Error::format)
}

pub fn has_magic(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

pub fn decode(bytes: &[u8]) -> Result<Vec<Section<'static>>> {
    let body = bytes.strip_prefix(MAGIC).ok_or_else(|| Error::format("it is no geometry"))?;
    match postcard::take_from_bytes(body).map_err(Error::format)? {
        (sections, []) => Ok(sections),
        _ => Err(Error::format("it goes on after its end")),
    }
}
