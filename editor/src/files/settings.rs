//! What the editor remembers from one run to the next.

use crate::dock::Dock;
use nestwire_graph::Result;
use nestwire_graph::disk::Staged;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

const FILE: &str = "settings.json";
const MAX_RECENT: usize = 10;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub recent: Vec<PathBuf>,
    pub dock: Dock,
}

impl Settings {
    /// Settings that cannot be read are not worth stopping for.
    pub fn read(folder: &Path) -> Self {
        std::fs::read(folder.join(FILE)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    /// Reads them afresh first, since another window may have changed them.
    pub fn update(folder: &Path, change: impl FnOnce(&mut Self)) -> Result<()> {
        let mut settings = Self::read(folder);
        change(&mut settings);
        std::fs::create_dir_all(folder)?;
        let file = folder.join(FILE);
        let staged =
            Staged::new(&file, |out| Ok(serde_json::to_writer(out, &settings).map_err(std::io::Error::from)?))?;
        staged.commit()
    }
}

pub fn put_first(recent: &mut Vec<PathBuf>, path: &Path) {
    recent.retain(|other| other != path);
    recent.insert(0, path.into());
    recent.truncate(MAX_RECENT);
}
