//! Zip archives, which 3MF and USDZ files are. They are unpacked in memory, so no name in one ever reaches a disk.

use nestwire_graph::memory::check_room;
use nestwire_graph::{Error, Limit, Limits, Result};
use rustc_hash::FxHashMap;
use std::io::{Cursor, Read, Write};
use std::sync::Arc;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

/// What reading a part takes at its peak, for each of its bytes.
const BYTES_FOR_A_BYTE: u64 = 3;

pub struct Archive {
    zip: ZipArchive<Cursor<Arc<[u8]>>>,
    /// The index of each part, by its [`key`].
    parts: FxHashMap<String, usize>,
    names: Vec<String>,
}

/// Programs differ in the letter case, the slashes and the escapes of a name. `None` if it leads out of the archive.
fn key(name: &str) -> Option<String> {
    let name = percent_encoding::percent_decode_str(name).decode_utf8_lossy().to_lowercase();
    let mut parts = Vec::new();
    for part in name.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            part => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

impl Archive {
    /// Refuses one whose parts come to more than a file may have.
    pub fn open(bytes: Arc<[u8]>, limits: &Limits) -> Result<Self> {
        let damaged = |cause| Error::format(format_args!("it is no zip archive, or is cut short: {cause}"));
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let mut parts = FxHashMap::default();
        let mut names = Vec::new();
        let mut unpacked = 0_u64;
        for index in 0..zip.len() {
            let part = zip.by_index_raw(index).map_err(damaged)?;
            unpacked = unpacked.saturating_add(part.size());
            // USD's own programs write UTF-8 without saying so.
            let name = str::from_utf8(part.name_raw()).unwrap_or(part.name());
            if let Some(key) = key(name) {
                parts.entry(key).or_insert(index);
            }
            names.push(name.into());
        }
        limits.check(Limit::FileBytes, unpacked).map_err(|error| error.at("unpacking it"))?;
        Ok(Self { zip, parts, names })
    }

    /// In the order of the archive.
    #[cfg(feature = "usd")]
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    /// The one name of a part, however it is spelled.
    #[cfg(feature = "3mf")]
    pub fn own_name<'a>(&'a self, name: &'a str) -> &'a str {
        self.index_of(name).map_or(name, |index| &self.names[index])
    }

    pub fn has(&self, name: &str) -> bool {
        self.index_of(name).is_some()
    }

    fn index_of(&self, name: &str) -> Option<usize> {
        self.parts.get(&key(name)?).copied()
    }

    pub fn read(&mut self, name: &str) -> Result<Vec<u8>> {
        let damaged =
            |cause: &dyn std::fmt::Display| Error::format(format_args!("`{name}` cannot be unpacked: {cause}"));
        let index = self.index_of(name).ok_or_else(|| Error::format(format_args!("the archive has no `{name}`")))?;
        let part = self.zip.by_index(index).map_err(|cause| damaged(&cause))?;
        let size = part.size();
        check_room(size, BYTES_FOR_A_BYTE).map_err(|error| error.at(format_args!("unpacking `{name}`")))?;
        let mut bytes = Vec::new();
        part.take(size + 1).read_to_end(&mut bytes).map_err(|cause| damaged(&cause))?;
        if bytes.len() as u64 > size {
            return Err(damaged(&"it is longer than the archive says"));
        }
        Ok(bytes)
    }
}

/// How the parts of a new archive are kept.
#[derive(Clone, Copy)]
pub enum Packing {
    #[cfg(feature = "3mf")]
    Deflated,
    /// As they are, each on a multiple of 64 bytes.
    #[cfg(feature = "usd")]
    Aligned,
}

/// The same parts always give the same bytes.
pub fn pack<'a>(parts: impl IntoIterator<Item = (&'a str, &'a [u8])>, packing: Packing) -> Result<Vec<u8>> {
    let options = match packing {
        #[cfg(feature = "3mf")]
        Packing::Deflated => {
            SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Deflated).compression_level(Some(3))
        }
        #[cfg(feature = "usd")]
        Packing::Aligned => SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored).with_alignment(64),
    };
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        zip.start_file(name, options.large_file(u32::try_from(bytes.len()).is_err())).map_err(Error::refused)?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish().map_err(Error::refused)?.into_inner())
}
