//! A glTF file's JSON together with the bytes that it refers to.

use super::schema::Root;
use super::{BINARY_CHUNK, GLB_MAGIC, JSON_CHUNK};
use crate::formats::text;
use base64::prelude::{BASE64_STANDARD, Engine};
use nestwire_graph::{Error, Result, disk};
use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::Path;

pub struct Document<'a> {
    pub root: Root,
    pub limit: u64,
    folder: &'a Path,
    binary: Option<&'a [u8]>,
    buffers: Vec<OnceCell<Result<Cow<'a, [u8]>>>>,
}

/// The item that an index in the file names.
pub fn item<'a, T>(items: &'a [T], index: usize, what: &str) -> Result<&'a T> {
    items
        .get(index)
        .ok_or_else(|| Error::format(format_args!("there is no {what} {index}: the file has {}", items.len())))
}

impl<'a> Document<'a> {
    pub fn read(bytes: &'a [u8], path: &'a Path, limit: u64) -> Result<Self> {
        let (json, binary) = if bytes.starts_with(GLB_MAGIC) { chunks(bytes)? } else { (bytes, None) };
        let root: Root = serde_json::from_str(text::decode(json).trim_end_matches('\0'))
            .map_err(|cause| Error::format(cause).at("not glTF"))?;
        if !root.asset.version.starts_with('2') {
            return Err(Error::format(format_args!(
                "its `asset.version` is {:?}, and only glTF 2 is read",
                root.asset.version
            )));
        }
        let buffers = root.buffers.iter().map(|_| OnceCell::new()).collect();
        Ok(Self { root, limit, folder: disk::folder_of(path), binary, buffers })
    }

    /// The bytes of a buffer view, and its stride or zero.
    pub fn view(&self, index: usize) -> Result<(&[u8], usize)> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let buffer =
            item(&self.buffers, view.buffer, "buffer")?.get_or_init(|| match &self.root.buffers[view.buffer].uri {
                Some(uri) => self.fetch(uri).map(Cow::Owned),
                None => self.binary.map(Cow::Borrowed).ok_or_else(|| Error::format("it has no data")),
            });
        let buffer = buffer.as_ref().map_err(|error| error.clone().at(format_args!("buffer {}", view.buffer)))?;
        let bytes = buffer.get(view.byte_offset..).and_then(|rest| rest.get(..view.byte_length));
        Ok((
            bytes
                .ok_or_else(|| Error::format(format_args!("buffer view {index} reaches past the end of its buffer")))?,
            view.byte_stride,
        ))
    }

    /// The bytes of a data URI, or of a file beside this one. Nothing is fetched from a network.
    pub fn fetch(&self, uri: &str) -> Result<Vec<u8>> {
        if let Some(data) = uri.strip_prefix("data:") {
            let (_, encoded) = data.split_once(";base64,").ok_or_else(|| Error::format("a data URI is not base64"))?;
            return BASE64_STANDARD.decode(encoded).map_err(|cause| Error::format(cause).at("a data URI is damaged"));
        }
        if uri.contains("://") {
            return Err(Error::format(format_args!("`{uri:.80}` is a URL, and those are not fetched")));
        }
        disk::read(&self.folder.join(percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/")))
    }
}

fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let cut_short = || Error::format("the GLB is cut short");
    let (mut rest, mut json, mut binary) = (bytes.get(12..).ok_or_else(cut_short)?, None, None);
    while let (None, Some((&[a, b, c, d, ref name @ ..], after))) = (binary, rest.split_first_chunk::<8>()) {
        let (chunk, after) = after.split_at_checked(u32::from_le_bytes([a, b, c, d]) as usize).ok_or_else(cut_short)?;
        match name {
            JSON_CHUNK => json = Some(chunk),
            BINARY_CHUNK => binary = Some(chunk),
            _ => {}
        }
        rest = after;
    }
    Ok((json.ok_or_else(|| Error::format("the GLB has no JSON chunk"))?, binary))
}
