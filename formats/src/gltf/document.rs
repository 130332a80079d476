//! A glTF file's JSON together with the bytes that it refers to.

use super::json::{Lenient, with_finite_numbers};
use super::schema::{self, Root};
use super::{BINARY_CHUNK, GLB_MAGIC, JSON_CHUNK};
use crate::side_file::SourceFile;
use crate::{extension, images, text};
use base64::engine::{DecodePaddingMode, Engine, GeneralPurpose, GeneralPurposeConfig};
use nestwire_graph::{Error, ErrorKind, Image, Result, within_limit};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// A file of any size may claim this many elements, since an accessor without a view takes no bytes.
pub const ELEMENTS_WITHOUT_DATA: usize = 1_000_000;
/// More than any compression gets out of one byte of a real model.
const ELEMENTS_IN_A_BYTE: usize = 100;
const GLB_HEADER_BYTES: usize = 12;
/// A compressed vertex counts as one element for each position that would fit in it.
const BYTES_IN_A_POSITION: usize = 12;

pub struct Document<'a> {
    pub root: Root,
    /// Whether its JSON has `NaN` or `Infinity`, each of which was read as `null`.
    pub has_nan: bool,
    pub limit: u64,
    /// The elements taken out of it so far, since one accessor can be used any number of times.
    spent: Cell<u64>,
    /// What Draco holds for the accessors of the primitive being read.
    pub decoded: RefCell<FxHashMap<usize, Vec<f64>>>,
    source: SourceFile<'a>,
    size: usize,
    unpacked: Vec<OnceCell<Result<Vec<u8>>>>,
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
    pub fn read(bytes: &'a [u8], source: SourceFile<'a>) -> Result<Self> {
        let (json, binary) = if bytes.starts_with(GLB_MAGIC) { chunks(bytes)? } else { (bytes, None) };
        let json = text::decode(json);
        let json = with_finite_numbers(json.trim_end_matches('\0'));
        let Lenient::<Root>(root) = serde_json::from_str(&json).map_err(|cause| Error::format(cause).at("not glTF"))?;
        if !root.asset.version.starts_with('2') {
            return Err(Error::format(format_args!(
                "its `asset.version` is {:?}, and only glTF 2 is read",
                root.asset.version
            )));
        }
        let buffers = root.buffers.iter().map(|_| OnceCell::new()).collect();
        let unpacked = root.buffer_views.iter().map(|_| OnceCell::new()).collect();
        Ok(Self {
            root,
            has_nan: matches!(json, Cow::Owned(_)),
            limit: source.element_limit(),
            spent: Cell::new(0),
            decoded: RefCell::default(),
            source,
            size: bytes.len(),
            unpacked,
            binary,
            buffers,
        })
    }

    pub fn spend_elements(&self, elements: usize) -> Result<()> {
        self.spent.set(self.spent.get().saturating_add(elements as u64));
        within_limit(self.spent.get(), self.limit).map_err(|error| error.at("with all before it"))
    }

    /// That many elements for each of an accessor's.
    pub fn spend(&self, accessor: usize, each: usize) -> Result<()> {
        let count = item(&self.root.accessors, accessor, "accessor")?.count;
        self.spend_elements(count.saturating_mul(each)).map_err(|error| error.at(format_args!("accessor {accessor}")))
    }

    /// Refuses more elements than the bytes read so far could possibly stand for.
    pub fn check_claim(&self, count: usize) -> Result<()> {
        let loaded = self.buffers.iter().filter_map(|buffer| buffer.get()?.as_ref().ok()).map(|bytes| bytes.len());
        within_limit(count as u64, self.limit)?;
        if count > ELEMENTS_WITHOUT_DATA + ELEMENTS_IN_A_BYTE * (self.size + loaded.sum::<usize>()) {
            let cause = format_args!("it claims {count} elements, far more than the file has data for");
            return Err(Error::new(ErrorKind::Limit, cause));
        }
        Ok(())
    }

    /// The bytes of a buffer view, and its stride or zero.
    pub fn view(&self, index: usize) -> Result<(&[u8], usize)> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let Some(packed) = &view.extensions.meshopt else {
            return Ok((self.buffer_range(index, view.buffer, view.byte_offset, view.byte_length)?, view.byte_stride));
        };
        let unpack = || {
            let bytes = self.buffer_range(index, packed.buffer, packed.byte_offset, packed.byte_length)?;
            self.check_claim(packed.count.saturating_mul(packed.byte_stride.div_ceil(BYTES_IN_A_POSITION)))
                .and_then(|()| super::meshopt::unpack_view(bytes, packed))
                .map_err(|error| error.at(format_args!("buffer view {index}")))
        };
        Ok((self.unpacked[index].get_or_init(unpack).as_ref().map_err(Error::clone)?, view.byte_stride))
    }

    fn buffer_range(&self, view: usize, buffer: usize, offset: usize, length: usize) -> Result<&[u8]> {
        let bytes = item(&self.buffers, buffer, "buffer")?.get_or_init(|| match &self.root.buffers[buffer].uri {
            Some(uri) => self.fetch_buffer(uri, self.root.buffers[buffer].byte_length).map(Cow::Owned),
            None => self.binary.map(Cow::Borrowed).ok_or_else(|| Error::format("it has no data")),
        });
        let bytes = bytes.as_ref().map_err(|error| error.clone().at(format_args!("buffer {buffer}")))?;
        let bytes = bytes.get(offset..).and_then(|rest| rest.get(..length));
        bytes.ok_or_else(|| Error::format(format_args!("buffer view {view} reaches past the end of its buffer")))
    }

    /// Any file could be named, and its bytes would become a mesh. So it must have the extension of a buffer, or else
    /// lie in the model's folder and have the length that the model gives.
    fn fetch_buffer(&self, uri: &str, length: usize) -> Result<Vec<u8>> {
        if let Some(data) = uri.strip_prefix("data:") {
            return decode_data(data);
        }
        let path = self.source.beside(uri)?;
        let is_buffer = matches!(extension(&path).as_str(), "bin" | "glbin" | "glbuf");
        if is_buffer || self.source.is_near(&path) {
            let bytes = self.source.host.read(&path)?;
            if is_buffer || bytes.len() == length {
                return Ok(bytes);
            }
        }
        Err(Error::format("it does not look like a buffer; if it is one, make its name end in .bin").at(path.display()))
    }

    /// From a buffer, a data URI, or a file beside this one.
    pub fn image(&self, index: usize) -> Result<Image> {
        let bytes = match item(&self.root.images, index, "image")? {
            schema::Image { buffer_view: Some(view), .. } => self.view(*view)?.0.to_vec(),
            schema::Image { uri: Some(uri), .. } => match uri.strip_prefix("data:") {
                Some(data) => decode_data(data)?,
                None => return self.source.image_beside(uri),
            },
            _ => return Err(Error::format("it has no data")),
        };
        images::to_store(bytes, "", self.source.host.limits())
    }
}

/// The bytes of a data URI, from what follows its scheme.
fn decode_data(data: &str) -> Result<Vec<u8>> {
    let (_, encoded) = data.split_once(";base64,").ok_or_else(|| Error::format("a data URI is not base64"))?;
    BASE64.decode(encoded).map_err(|cause| Error::format(cause).at("a data URI is damaged"))
}

/// The JSON of a GLB, and its binary chunk.
fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let cut_short = || Error::format("the GLB is cut short");
    let mut rest = bytes.get(GLB_HEADER_BYTES..).ok_or_else(cut_short)?;
    let mut json = None;
    let mut binary = None;
    while binary.is_none()
        && let Some((&[a, b, c, d, ref name @ ..], after)) = rest.split_first_chunk::<8>()
    {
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
