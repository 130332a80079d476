//! Ctrl+C. Python notices a signal only on its main thread, so that one waits while others evaluate.

use crate::raised;
use crate::threads::{outside_pools, pool_for_scenes};
use nestwire_graph::{Monitor, Result};
use pyo3::prelude::*;
use pyo3::{ffi, intern};
use std::ffi::c_ulong;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

const BETWEEN_CHECKS: Duration = Duration::from_millis(20);

/// The threads that are in a Python function for one scene. It is only touched under the GIL.
#[derive(Default)]
pub struct Callers(Mutex<Vec<c_ulong>>);

impl Callers {
    fn lock(&self) -> MutexGuard<'_, Vec<c_ulong>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs Python code so that [`interrupt`](Self::interrupt) can stop it.
    pub fn call<T>(&self, py: Python, call: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
        let thread = py.import(intern!(py, "_thread"))?.call_method0(intern!(py, "get_ident"))?.extract()?;
        self.lock().push(thread);
        let result = call();
        let mut callers = self.lock();
        if let Some(index) = callers.iter().position(|&own| own == thread) {
            callers.swap_remove(index);
        }
        result
    }

    /// Raises `KeyboardInterrupt` in each, since a function need not ask whether it is cancelled.
    pub fn interrupt(&self, _: Python) {
        for &thread in self.lock().iter() {
            // SAFETY: the GIL is held, and the exception is a class that lives as long as the interpreter.
            unsafe { ffi::PyThreadState_SetAsyncExc(thread as _, ffi::PyExc_KeyboardInterrupt) };
        }
    }
}

/// Runs work without the GIL. If a signal's handler raises meanwhile, the work is cancelled and that is raised.
pub fn interruptibly<T: Send>(
    py: Python,
    monitor: &Monitor,
    callers: &Callers,
    work: impl FnOnce() -> Result<T> + Send,
) -> PyResult<T> {
    let pool = pool_for_scenes(py)?;
    let mut result = None;
    let mut signalled = None;
    outside_pools(py, || {
        pool.in_place_scope(|scope| {
            let (working, finished) = mpsc::channel::<()>();
            scope.spawn(|_| {
                result = Some(work());
                drop(working);
            });
            while finished.recv_timeout(BETWEEN_CHECKS) == Err(RecvTimeoutError::Timeout) {
                Python::try_attach(|py| {
                    if let Err(error) = py.check_signals() {
                        signalled = Some(error);
                        monitor.cancel();
                        callers.interrupt(py);
                    }
                });
            }
        });
    });
    if let Some(error) = signalled {
        monitor.resume();
        return Err(error);
    }
    result.expect("a scope waits for its work").map_err(raised)
}
