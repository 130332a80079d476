//! What the module asks of JavaScript, which keeps the files.

use nestwire_graph::{Error, Files, Result, Stamp};
use std::path::Path;

// SAFETY: `js/runtime.ts` supplies these with the same signatures. None calls back into the module or throws.
#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Zero if there is no such file. The next two then take the reason for its content.
    fn file_revision(path: *const u8, path_length: usize) -> u32;
    fn file_length(path: *const u8, path_length: usize) -> usize;
    fn read_file(path: *const u8, path_length: usize, into: *mut u8, length: usize);
    fn write_file(path: *const u8, path_length: usize, bytes: *const u8, length: usize);
    fn panicked(message: *const u8, length: usize);
}

pub struct HostFiles;

fn revision_of(name: &str) -> Option<u32> {
    // SAFETY: the host only reads the name.
    let revision = unsafe { file_revision(name.as_ptr(), name.len()) };
    if revision == 0 { None } else { Some(revision) }
}

fn length_of(name: &str) -> usize {
    // SAFETY: the host only reads the name.
    unsafe { file_length(name.as_ptr(), name.len()) }
}

impl Files for HostFiles {
    fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let name = self.name_of(path);
        let mut bytes = vec![0; length_of(&name)];
        // SAFETY: the host only reads the name, and writes no more than the length that it is given.
        unsafe { read_file(name.as_ptr(), name.len(), bytes.as_mut_ptr(), bytes.len()) };
        if revision_of(&name).is_none() {
            return Err(Error::io(path, String::from_utf8_lossy(&bytes)));
        }
        Ok(bytes)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let name = self.name_of(path);
        // SAFETY: the host only reads both, and copies what it keeps.
        unsafe { write_file(name.as_ptr(), name.len(), bytes.as_ptr(), bytes.len()) };
        Ok(())
    }

    fn stamp(&self, path: &Path) -> Option<Stamp> {
        let name = self.name_of(path);
        let revision = revision_of(&name)?;
        Some(Stamp::new(length_of(&name) as u64, revision.into()))
    }
}

impl HostFiles {
    fn name_of(&self, path: &Path) -> String {
        self.resolve(path).to_string_lossy().into_owned()
    }
}

/// A panic ends in a trap, which has no message of its own.
pub fn report_panic(message: &str) {
    // SAFETY: the host only reads the message.
    unsafe { panicked(message.as_ptr(), message.len()) };
}
