//! The threads that all scenes share. They end with the last scene, so that an engine can unload the library.

use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread::JoinHandle;

pub struct Threads {
    // Fields are dropped in order: the pool tells its threads to end, and then they are waited for.
    pub pool: ThreadPool,
    _running: Joined,
}

struct Joined(Vec<JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        for thread in self.0.drain(..) {
            thread.join().ok();
        }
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

impl Threads {
    pub fn shared() -> Option<Arc<Self>> {
        static SHARED: Mutex<Weak<Threads>> = Mutex::new(Weak::new());
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        let threads = shared.upgrade().or_else(|| Self::start().map(Arc::new))?;
        *shared = Arc::downgrade(&threads);
        Some(threads)
    }

    fn start() -> Option<Self> {
        let mut running = Joined(Vec::new());
        let builder = ThreadPoolBuilder::new().spawn_handler(|thread| {
            running.0.push(std::thread::Builder::new().name("nestwire".into()).spawn(|| thread.run())?);
            Ok(())
        });
        Some(Self { pool: builder.build().ok()?, _running: running })
    }
}
