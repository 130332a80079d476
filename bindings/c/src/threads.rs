//! The threads that all scenes share. They end with the last scene, so that an engine can unload the library.

use nestwire_protocol::Pools;
use std::sync::{Arc, Mutex, PoisonError, Weak};

#[derive(Default)]
pub struct Threads {
    pub pools: Pools,
}

impl Threads {
    pub fn shared() -> Arc<Self> {
        static SHARED: Mutex<Weak<Threads>> = Mutex::new(Weak::new());
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        let threads = shared.upgrade().unwrap_or_default();
        *shared = Arc::downgrade(&threads);
        threads
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        drop(std::mem::take(&mut self.pools));
        // On a thread of its own, since whichever collects gets a record too, which lasts as long as that thread.
        if let Ok(collector) = std::thread::Builder::new().spawn(collect_garbage) {
            collector.join().ok();
        }
    }
}

/// Rayon's queues keep a record of each thread, which is freed some epochs after its end. A leak checker would list it.
fn collect_garbage() {
    const EPOCHS: usize = 4;
    for _ in 0..EPOCHS {
        crossbeam_epoch::pin().flush();
    }
}
