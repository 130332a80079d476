//! Threads for a program with several scenes. Each call borrows a whole pool, so a busy scene keeps no other waiting.

use nestwire_graph::{Error, Result};
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

/// As much as a main thread has, since a kind's body may be in another language.
const STACK_BYTES: usize = 8 << 20;

/// As many pools as there have been calls at once. Dropping it waits until their threads have ended.
#[derive(Default)]
pub struct Pools {
    idle: Mutex<Vec<ThreadPool>>,
    threads: Mutex<Vec<JoinHandle<()>>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Pools {
    /// Lends `work` a pool that nothing else uses. Refused if a new one is needed, and its threads cannot be started.
    pub fn lend<T>(&self, work: impl FnOnce(&ThreadPool) -> T) -> Result<T> {
        let idle = lock(&self.idle).pop();
        let pool = idle.map_or_else(|| self.start(), Ok)?;
        let result = work(&pool);
        lock(&self.idle).push(pool);
        Ok(result)
    }

    fn start(&self) -> Result<ThreadPool> {
        let builder = ThreadPoolBuilder::new().spawn_handler(|worker| {
            let thread = std::thread::Builder::new().name("nestwire".into()).stack_size(STACK_BYTES);
            lock(&self.threads).push(thread.spawn(|| worker.run())?);
            Ok(())
        });
        builder.build().map_err(|cause| Error::refused(cause).at("no thread could be started"))
    }
}

impl Drop for Pools {
    fn drop(&mut self) {
        lock(&self.idle).clear();
        for thread in lock(&self.threads).drain(..) {
            thread.join().ok();
        }
    }
}
