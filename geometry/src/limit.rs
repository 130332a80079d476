//! How much work is taken on: the limits of the process, and a scene's own.

use crate::error::not_found;
use crate::{Error, ErrorKind, Result};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A limit of the whole process. Set it before making the scenes that it is to hold for.
///
/// A [`Host`](crate::disk::Host) can give one scene another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// The points and faces in one result, query or export.
    Elements,
    /// The holders within holders in a file.
    Nesting,
    /// The bytes of a file that is read.
    FileBytes,
    /// The pixels of a texture. One that is rendered counts as four.
    ImagePixels,
    /// The bytes of one line of the protocol.
    MessageBytes,
    /// The frames or variants of one command, and the frames of a simulation at 24 a second.
    Frames,
    /// The bytes that a scene keeps of geometry on its way between modifiers. Past this, it is made again when needed.
    CacheBytes,
    /// The bytes that the process may come to by large work. The default is all that the system lets it have.
    MemoryBytes,
    /// The bytes that a scene keeps to undo with. Past this, the oldest steps are forgotten, but never the last.
    UndoBytes,
}

/// Each limit with its name and its unit, in the order of the enum.
const ALL: [(Limit, &str, &str); 9] = [
    (Limit::Elements, "elements", "elements"),
    (Limit::Nesting, "nesting", "levels of nesting"),
    (Limit::FileBytes, "file_bytes", "bytes"),
    (Limit::ImagePixels, "image_pixels", "pixels"),
    (Limit::MessageBytes, "message_bytes", "bytes"),
    (Limit::Frames, "frames", "frames"),
    (Limit::CacheBytes, "cache_bytes", "bytes"),
    (Limit::MemoryBytes, "memory_bytes", "bytes"),
    (Limit::UndoBytes, "undo_bytes", "bytes"),
];

/// Stands for a default that follows from the memory of the process.
const BY_MEMORY: u64 = u64::MAX - 1;

static CURRENT: [AtomicU64; ALL.len()] = [
    AtomicU64::new(100_000_000),
    AtomicU64::new(1_000_000),
    AtomicU64::new(1 << 32),
    AtomicU64::new(16_384 * 16_384),
    AtomicU64::new(1 << 28),
    AtomicU64::new(100_000),
    AtomicU64::new(BY_MEMORY),
    AtomicU64::new(BY_MEMORY),
    AtomicU64::new(BY_MEMORY),
];

impl Limit {
    /// The most that it allows.
    pub fn get(self) -> u64 {
        match (CURRENT[self as usize].load(Relaxed), self) {
            (BY_MEMORY, Self::MemoryBytes) => crate::memory::allowed(),
            (BY_MEMORY, Self::CacheBytes | Self::UndoBytes) => (Self::MemoryBytes.get() / 8).min(1 << 30),
            (most, _) => most,
        }
    }

    /// Changes that.
    pub fn set(self, most: u64) {
        CURRENT[self as usize].store(most, Relaxed);
    }

    /// Refuses a count that is more than the process allows.
    pub fn check(self, count: u64) -> Result<()> {
        self.check_against(count, self.get())
    }

    fn check_against(self, count: u64, most: u64) -> Result<()> {
        if count <= most {
            return Ok(());
        }
        let (_, name, unit) = ALL[self as usize];
        let cause = format_args!("{count} {unit} are more than the limit of {most}, which is `{name}`");
        Err(Error::new(ErrorKind::Limit, cause))
    }

    /// The limit that the command line and messages call so, such as `cache_bytes`.
    pub fn named(name: &str) -> Result<Self> {
        let names = ALL.map(|(_, name, _)| name);
        let found = ALL.iter().find(|(_, own, _)| own.eq_ignore_ascii_case(name)).map(|(limit, ..)| *limit);
        found.ok_or_else(|| not_found(format_args!("the limits are {}; there is no", names.join(", ")), name, names))
    }
}

/// The limits of one scene. Each that it has not been given is that of the process.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits([Option<u64>; ALL.len()]);

impl Limits {
    /// The most that a limit allows.
    #[inline]
    pub fn get(&self, limit: Limit) -> u64 {
        self.0[limit as usize].unwrap_or_else(|| limit.get())
    }

    /// Refuses a count that is more than that.
    pub fn check(&self, limit: Limit, count: u64) -> Result<()> {
        limit.check_against(count, self.get(limit))
    }

    pub(crate) fn set(&mut self, limit: Limit, most: u64) {
        self.0[limit as usize] = Some(most);
    }
}

/// Refuses work on more than `limit` elements, before any memory is taken for it.
pub fn within_limit(elements: u64, limit: u64) -> Result<()> {
    Limit::Elements.check_against(elements, limit)
}
