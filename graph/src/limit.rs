//! How much the process takes on. The limits are its own, and no scene's, because its memory is.

use crate::{Error, ErrorKind, Result, not_found};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A limit of the whole process. Set it before making the scenes that it is to hold for.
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
}

const ALL: [(Limit, &str, &str); 7] = [
    (Limit::Elements, "elements", "elements"),
    (Limit::Nesting, "nesting", "levels of nesting"),
    (Limit::FileBytes, "file_bytes", "bytes"),
    (Limit::ImagePixels, "image_pixels", "pixels"),
    (Limit::MessageBytes, "message_bytes", "bytes"),
    (Limit::Frames, "frames", "frames"),
    (Limit::CacheBytes, "cache_bytes", "bytes"),
];

static CURRENT: [AtomicU64; ALL.len()] = [
    AtomicU64::new(100_000_000),
    AtomicU64::new(1_000_000),
    AtomicU64::new(1 << 32),
    AtomicU64::new(16_384 * 16_384),
    AtomicU64::new(1 << 28),
    AtomicU64::new(100_000),
    AtomicU64::new(1 << 30),
];

impl Limit {
    /// The most that it allows.
    pub fn get(self) -> u64 {
        CURRENT[self as usize].load(Relaxed)
    }

    /// Changes that.
    pub fn set(self, most: u64) {
        CURRENT[self as usize].store(most, Relaxed);
    }

    #[doc(hidden)]
    pub fn check(self, count: u64) -> Result<()> {
        self.check_against(count, self.get())
    }

    fn check_against(self, count: u64, most: u64) -> Result<()> {
        let (_, name, unit) = ALL[self as usize];
        let too_many = || {
            Error::new(
                ErrorKind::Limit,
                format_args!("{count} {unit} are more than the limit of {most}, which is `{name}`"),
            )
        };
        (count <= most).then_some(()).ok_or_else(too_many)
    }

    #[doc(hidden)]
    pub fn named(name: &str) -> Result<Self> {
        let names = ALL.map(|(_, name, _)| name);
        let found = ALL.iter().find(|(_, own, _)| own.eq_ignore_ascii_case(name)).map(|(limit, ..)| *limit);
        found.ok_or_else(|| not_found(format_args!("the limits are {}; there is no", names.join(", ")), name, names))
    }
}

/// Refuses work on more than `limit` elements, before any memory is taken for it.
pub fn within_limit(elements: u64, limit: u64) -> Result<()> {
    Limit::Elements.check_against(elements, limit)
}
