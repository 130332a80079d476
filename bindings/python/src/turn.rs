//! A `with` block in which one thread has a scene to itself.
//!
//! It is native since Python raises `KeyboardInterrupt` anywhere in its own code. That could fall between opening a
//! group or taking a lock, and the `try` that would undo it.

use crate::interrupt::is_in_function;
use crate::raised;
use crate::session::Session;
use nestwire_graph::{Error, grouping};
use pyo3::intern;
use pyo3::prelude::*;

#[pyclass(frozen, module = "nestwire._native")]
pub struct Turn {
    session: Py<Session>,
    /// A `threading.RLock`, since waiting for that can be interrupted.
    lock: Py<PyAny>,
    /// Whether the block is one undo step, or none if it raises.
    is_edit: bool,
}

#[pymethods]
impl Turn {
    #[new]
    fn new(session: Py<Session>, lock: Py<PyAny>, is_edit: bool) -> Self {
        Self { session, lock, is_edit }
    }

    fn __enter__(&self, py: Python) -> PyResult<Py<Session>> {
        // A kind's function would wait for the evaluation that waits for it.
        let may_wait = !is_in_function();
        if !self.lock.call_method1(py, intern!(py, "acquire"), (may_wait,))?.is_truthy(py)? {
            let cause = "a kind's function cannot use a scene that is busy; wire what it needs to an input";
            return Err(raised(Error::refused(cause)));
        }
        if self.is_edit {
            self.session.get().with_scene(grouping::begin);
        }
        Ok(self.session.clone_ref(py))
    }

    #[pyo3(signature = (raised_class, _exception, _traceback, /))]
    fn __exit__(
        &self,
        py: Python,
        raised_class: Option<Py<PyAny>>,
        _exception: Py<PyAny>,
        _traceback: Py<PyAny>,
    ) -> PyResult<()> {
        let session = self.session.get();
        let ended = match (self.is_edit, raised_class) {
            (false, _) => Ok(()),
            (true, None) => {
                session.with_scene(grouping::keep);
                Ok(())
            }
            // Those who watch a node are told, which may evaluate.
            (true, Some(_)) => session.with(py, |scene, _| {
                grouping::roll_back(scene);
                Ok(())
            }),
        };
        self.lock.call_method0(py, intern!(py, "release"))?;
        ended
    }
}
