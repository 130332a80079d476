//! For readers whose crates recurse as deep as a file goes, or panic at an index that is out of range.

use nestwire_graph::{Error, Result};
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

const STACK_BYTES: usize = 256 << 20;

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `read` on a large stack, and takes a panic for a damaged file.
pub fn guarded<T: Send>(read: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    // A pool, so that work which the reader hands to other threads cannot wait for the caller's.
    let Ok(pool) = rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(STACK_BYTES).build() else {
        // A browser has no threads.
        return read();
    };
    static QUIETENED: Once = Once::new();
    QUIETENED.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_GUARDED.get() {
                earlier(panic);
            }
        }));
    });
    pool.install(|| {
        IS_GUARDED.set(true);
        panic::catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|panic| {
            let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            Err(Error::format(format_args!("it is damaged: {}", cause.unwrap_or("it cannot be read"))))
        })
    })
}
