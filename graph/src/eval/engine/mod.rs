//! The engine: demand-driven, memoised evaluation by the red-green algorithm, as in salsa and rustc.
//!
//! 1. An edit marks the memos that read the changed [`Facts`] as dirty, and all downstream as maybe stale.
//! 2. A pull verifies a maybe-stale memo by going through its reads in order, and computes it only if one has changed.
//! 3. A result that comes out the same keeps its old revision, so its readers need not run: the early cut-off.
//!
//! It knows no role of a node. All that it asks of [`super::facets`] is in that file.

mod absorb;
mod budget;
mod cache;
mod context;
mod growth;
mod jobs;
mod key;
mod monitor;
mod query;
mod scheduler;
mod stopwatch;

pub use cache::{Cache, Memo, MemoId, NONE, Note, SlotQueue, State};
pub use context::{Context, ContextId, Invocation};
pub use growth::{Excess, OverLimit};
pub use jobs::{JobResult, confine};
pub use key::{Facts, Key};
pub use monitor::Monitor;
pub use query::{Computed, Dependencies, Query};
pub use scheduler::Worklist;
pub use stopwatch::Stopwatch;

#[cfg(test)]
mod tests {
    #[test]
    fn the_engine_names_no_role() {
        let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src/eval/engine");
        let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        for path in paths.filter(|path| !path.ends_with("mod.rs")) {
            let text = std::fs::read_to_string(&path).unwrap().to_lowercase();
            for word in ["role", "skin", "bone", "module", "definition", "instance", "scatter", "simulat", "modifier"] {
                assert!(!text.contains(word), "{} names `{word}`", path.display());
            }
        }
    }
}
