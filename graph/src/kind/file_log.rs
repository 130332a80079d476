//! Which files one run of a body has used, so that a reload notices when any of them changes.

use crate::{Files, Host, Result, Stamp, Value};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

/// Files, each as it was before it was read. `None` is for one that was looked for in vain.
pub(crate) type Stamps = BTreeMap<PathBuf, Option<Stamp>>;

/// Costs nothing until the body asks for its host, or is given a path.
#[derive(Default)]
pub(crate) struct FileLog(OnceLock<Box<(Host, Arc<LoggedFiles>)>>);

struct LoggedFiles {
    host: Host,
    stamps: Mutex<Stamps>,
}

impl FileLog {
    /// The host to hand to the body.
    pub fn watching(&self, host: &Host) -> &Host {
        &self.start(host).0
    }

    /// A body may open the paths that it is given by itself.
    #[inline]
    pub fn note_paths_among(&self, arguments: &[Value], host: &Host) {
        for argument in arguments {
            match argument {
                Value::Path(path) => self.start(host).1.note(path),
                // A list has one type, and long ones are of numbers.
                Value::List(items) if items.first().is_some_and(can_hold_path) => self.note_paths_among(items, host),
                Value::Record(fields) => {
                    for (_, field) in fields.iter() {
                        self.note_paths_among(std::slice::from_ref(field), host);
                    }
                }
                _ => {}
            }
        }
    }

    /// Empties it. `None` if no file was used.
    #[inline]
    pub fn take(&mut self) -> Option<Stamps> {
        let stamps = std::mem::take(&mut *self.0.take()?.1.stamps());
        if stamps.is_empty() { None } else { Some(stamps) }
    }

    fn start(&self, host: &Host) -> &(Host, Arc<LoggedFiles>) {
        self.0.get_or_init(|| {
            let files = Arc::new(LoggedFiles { host: host.clone(), stamps: Mutex::default() });
            Box::new((host.clone().with_files(files.clone()), files))
        })
    }
}

fn can_hold_path(item: &Value) -> bool {
    match item {
        Value::Record(fields) => fields.iter().any(|(_, field)| can_hold_path(field)),
        _ => matches!(item, Value::Path(_) | Value::None),
    }
}

impl LoggedFiles {
    fn stamps(&self) -> MutexGuard<'_, Stamps> {
        self.stamps.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, path: &Path) {
        let stamp = self.host.stamp(path);
        self.stamps().entry(path.into()).or_insert(stamp);
    }
}

impl Files for LoggedFiles {
    fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.note(path);
        self.host.read(path)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.host.write(path, bytes)
    }

    /// What is there and is not read does not matter, but what is missing may turn up.
    fn stamp(&self, path: &Path) -> Option<Stamp> {
        let stamp = self.host.stamp(path);
        if stamp.is_none() {
            self.stamps().entry(path.into()).or_default();
        }
        stamp
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        self.host.resolve(path)
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        self.host.list(folder)
    }
}
