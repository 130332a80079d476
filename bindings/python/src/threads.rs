//! The threads that Nestwire works on.
//!
//! A thread of a pool runs other jobs while it waits for one. If it did so inside a Python function, it would start a
//! second function under whatever locks the first has. So what a function asks for is done by another pool.

use crate::raised;
use nestwire_graph::{Error, Result};
use nestwire_protocol::Pools;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::{Mutex, PoisonError};

pub struct Threads {
    /// A child that `multiprocessing` has forked inherits none of its parent's threads.
    process: u32,
    pub for_scenes: Pools,
    /// It runs no Python, so all can share it.
    for_meshes: ThreadPool,
}

/// It takes the GIL, as a fork does, so that no child starts with the lock held.
pub fn threads(_: Python) -> Result<&'static Threads> {
    static THREADS: Mutex<Option<&Threads>> = Mutex::new(None);
    let mut known = THREADS.lock().unwrap_or_else(PoisonError::into_inner);
    let process = std::process::id();
    if let Some(threads) = known.filter(|threads| threads.process == process) {
        return Ok(threads);
    }
    let for_meshes = ThreadPoolBuilder::new().build().map_err(Error::refused)?;
    Ok(known.insert(Box::leak(Box::new(Threads { process, for_scenes: Pools::default(), for_meshes }))))
}

/// Runs `wait` without the GIL, on a thread that is in no pool and so does nothing else meanwhile.
pub fn outside_pools<T: Send>(py: Python, wait: impl FnOnce() -> T + Send) -> T {
    if rayon::current_thread_index().is_none() {
        return py.detach(wait);
    }
    let joined = py.detach(|| std::thread::scope(|scope| scope.spawn(wait).join()));
    joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Runs work on a mesh, without the GIL.
pub fn released<T: Send>(py: Python, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    threads(py).and_then(|threads| outside_pools(py, || threads.for_meshes.install(work))).map_err(raised)
}
