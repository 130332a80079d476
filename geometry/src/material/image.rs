use crate::disk::Host;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// An encoded picture. It is stored in the scene file, unless it is linked to a file of its own.
#[derive(Clone, PartialEq, Eq)]
pub struct Image(Arc<Encoded>);

#[derive(PartialEq, Eq)]
struct Encoded {
    link: Option<PathBuf>,
    bytes: Vec<u8>,
}

impl Image {
    /// From the bytes of a PNG, JPEG or WebP file.
    pub fn stored(bytes: Vec<u8>) -> Self {
        Self(Arc::new(Encoded { link: None, bytes }))
    }

    /// Reads the file now. One that cannot be read gives an image without bytes, so that the link is not lost.
    pub fn linked(path: impl AsRef<Path>) -> Self {
        Self::linked_in(&Host::default(), path)
    }

    /// The same, from the files of that host.
    pub fn linked_in(host: &Host, path: impl AsRef<Path>) -> Self {
        let link = host.absolute(path.as_ref());
        Self(Arc::new(Encoded { bytes: host.read(&link).unwrap_or_default(), link: Some(link) }))
    }

    /// The encoded bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    /// The file that it is linked to.
    pub fn link(&self) -> Option<&Path> {
        self.0.link.as_deref()
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({} bytes, {:?})", self.bytes().len(), self.link())
    }
}
