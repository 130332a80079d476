//! The threads that Nestwire works on.
//!
//! A thread of a pool runs other jobs while it waits for one. If it did so inside a Python function, it would start a
//! second function under whatever locks the first has. So what a function asks for is done by another pool.

use crate::raised;
use nestwire_graph::{Error, Result};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::cell::Cell;
use std::sync::{Mutex, PoisonError};

/// As much as Python's own threads have, since a kind's function runs on these.
const STACK_BYTES: usize = 8 << 20;

/// The level of the pool for meshes, which runs no Python. Scenes have the next, and scenes in functions the one after.
const FOR_MESHES: usize = 0;
const LEVELS: usize = 8;

thread_local! {
    static LEVEL: Cell<usize> = const { Cell::new(FOR_MESHES) };
}

/// It takes the GIL, as a fork does, so that no child starts with the lock held.
fn pool(_: Python, level: usize) -> Result<&'static ThreadPool> {
    /// Each with its process: a child that `multiprocessing` has forked inherits none of its parent's threads.
    static POOLS: Mutex<[Option<(u32, &ThreadPool)>; LEVELS]> = Mutex::new([None; LEVELS]);
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    let known = pools.get_mut(level).ok_or_else(|| Error::refused("scenes within functions nest too deeply"))?;
    if let Some((process, pool)) = *known
        && process == std::process::id()
    {
        return Ok(pool);
    }
    let builder = ThreadPoolBuilder::new().stack_size(STACK_BYTES).start_handler(move |_| LEVEL.set(level));
    let pool = Box::leak(Box::new(builder.build().map_err(Error::refused)?));
    *known = Some((std::process::id(), pool));
    Ok(pool)
}

/// The pool that this thread hands an evaluation to.
pub fn pool_for_scenes(py: Python) -> PyResult<&'static ThreadPool> {
    pool(py, LEVEL.get() + 1).map_err(raised)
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
    pool(py, FOR_MESHES).and_then(|pool| outside_pools(py, || pool.install(work))).map_err(raised)
}
