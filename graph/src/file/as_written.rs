//! Links that keep their spelling, for a file whose own folder says nothing, such as one that git hands over.
//!
//! Each is read as a stand-in: an absolute path that holds the spelling, and that no file can have.

use base64::prelude::{BASE64_URL_SAFE, Engine};
use std::path::{Path, PathBuf};

const MARK: char = '\0';

/// How a file's links are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Paths {
    Resolved,
    AsWritten,
}

pub fn stand_in(written: &str) -> PathBuf {
    format!("/{MARK}{}", BASE64_URL_SAFE.encode(written)).into()
}

/// `None` for a real path.
pub fn spelling(path: &Path) -> Option<String> {
    let encoded = path.file_name()?.to_str()?.strip_prefix(MARK)?;
    String::from_utf8(BASE64_URL_SAFE.decode(encoded).ok()?).ok()
}
