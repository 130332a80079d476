//! Ctrl+C. Python notices a signal only on its main thread, so that one waits while others evaluate.

use crate::raised;
use crate::threads::{outside_pools, threads};
use nestwire_graph::{Error, ErrorKind, Monitor, Result};
use pyo3::prelude::*;
use pyo3::{ffi, intern};
use rayon::ThreadPool;
use std::cell::RefCell;
use std::ffi::c_ulong;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

const BETWEEN_CHECKS: Duration = Duration::from_millis(20);

/// Of scenes that functions evaluate, within scenes that run functions. Each level takes a pool of threads.
const DEEPEST: usize = 16;

thread_local! {
    /// That of the scene whose function this thread is in.
    static OUTER: RefCell<Option<Arc<Interrupter>>> = const { RefCell::new(None) };
}

/// Whether this thread is in a kind's function.
pub fn is_in_function() -> bool {
    OUTER.with_borrow(Option::is_some)
}

/// Stops the work of one scene, in Rust and in Python.
#[derive(Default)]
pub struct Interrupter {
    /// The scene comes after its kinds, which need this.
    pub monitor: OnceLock<Monitor>,
    /// The threads that are in one of its functions. They come and go under the GIL.
    callers: Mutex<Vec<c_ulong>>,
    /// How many scenes the present call is within.
    depth: AtomicUsize,
}

impl Interrupter {
    fn callers(&self) -> MutexGuard<'_, Vec<c_ulong>> {
        self.callers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn proceed(&self) -> Result<()> {
        self.monitor.get().map_or(Ok(()), Monitor::proceed)
    }

    /// Runs a kind's function so that [`interrupt`](Self::interrupt) can stop it.
    pub fn call<T>(self: &Arc<Self>, py: Python, call: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
        let thread = py.import(intern!(py, "_thread"))?.call_method0(intern!(py, "get_ident"))?.extract()?;
        // An interruption may have come while this thread waited for the GIL.
        self.proceed().map_err(raised)?;
        self.callers().push(thread);
        OUTER.set(Some(self.clone()));
        let result = call();
        OUTER.set(None);
        self.callers().retain(|&own| own != thread);
        result
    }

    /// Cancels the evaluation, and raises `KeyboardInterrupt` in each function, which need not ask about that.
    pub fn interrupt(&self, _: Python) {
        self.monitor.get().inspect(|monitor| monitor.cancel());
        for &thread in self.callers().iter() {
            // SAFETY: the GIL is held, and the exception is a class that lives as long as the interpreter.
            unsafe { ffi::PyThreadState_SetAsyncExc(thread as _, ffi::PyExc_KeyboardInterrupt) };
        }
    }

    /// Runs work without the GIL. It is interrupted with the scene around it, or if a signal's handler raises.
    pub fn run<T: Send>(&self, py: Python, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
        let outer = OUTER.with_borrow(Clone::clone);
        let depth = outer.as_ref().map_or(0, |outer| outer.depth.load(Relaxed) + 1);
        if depth > DEEPEST {
            return Err(raised(Error::new(ErrorKind::Limit, format_args!("scenes nest {DEEPEST} deep at most"))));
        }
        self.depth.store(depth, Relaxed);
        // An interruption is for the call that was running then.
        self.monitor.get().inspect(|monitor| monitor.resume());

        let mut cause = None;
        let check = || {
            Python::try_attach(|py| {
                let outer_proceeds = || outer.as_ref().map_or(Ok(()), |outer| outer.proceed().map_err(raised));
                if let Err(error) = py.check_signals().and_then(|()| outer_proceeds()) {
                    cause = Some(error);
                    self.interrupt(py);
                }
            });
        };
        let pools = &threads(py).map_err(raised)?.for_scenes;
        let result = outside_pools(py, || pools.lend(|pool| while_waiting(pool, work, check))?);
        cause.map_or_else(|| result.map_err(raised), Err)
    }
}

/// Runs `work` in the pool, and `check` on this thread now and then until that is done.
fn while_waiting<T: Send>(pool: &ThreadPool, work: impl FnOnce() -> T + Send, mut check: impl FnMut()) -> T {
    let mut result = None;
    pool.in_place_scope(|scope| {
        let (working, finished) = mpsc::channel::<()>();
        scope.spawn(|_| {
            result = Some(work());
            drop(working);
        });
        while finished.recv_timeout(BETWEEN_CHECKS) == Err(RecvTimeoutError::Timeout) {
            check();
        }
    });
    result.expect("a scope waits for its work")
}
