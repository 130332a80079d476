//! A scene with all that C may borrow of it.

use crate::batches::Drawing;
use crate::files::AddedFiles;
use crate::status::Status;
use crate::threads::Threads;
use nestwire_graph::{Error, Host, Monitor, Registry, Result, Scene, Type};
use nestwire_protocol::{Connection, guarded};
use serde_json::json;
use std::ffi::CString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A scene. Any thread may use it, one at a time, and different scenes work side by side.
///
/// It has a lock inside, which is why even the functions that change it take it as `const`.
pub struct Session {
    state: Mutex<State>,
    monitor: Monitor,
    threads: Arc<Threads>,
}

pub struct State {
    scene: Scene,
    connection: Connection,
    files: Arc<AddedFiles>,
    pub drawing: Drawing,
    pub result: CString,
}

/// A status that is no error, and a result as JSON.
type Answer = Result<(Status, String)>;

/// C would take a zero for the end.
pub fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

impl Session {
    pub fn new(kinds: Registry) -> Self {
        let files = Arc::new(AddedFiles::default());
        let scene = Scene::with_host(kinds, Host::default().with_files(files.clone()));
        let monitor = scene.monitor();
        let state = State {
            scene,
            connection: Connection::default(),
            files,
            drawing: Drawing::default(),
            result: c"null".into(),
        };
        Self { state: Mutex::new(state), monitor, threads: Threads::shared() }
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn cancel(&self) {
        self.monitor.cancel();
    }

    /// Does the work on the library's threads, and keeps its result or its message.
    pub fn run(session: Option<&Self>, work: impl FnOnce(&mut State) -> Answer + Send) -> Status {
        let Some(session) = session else { return Status::Refused };
        let state = &mut *session.lock();
        // A cancel is for the call that was running then.
        session.monitor.resume();
        let answer =
            catch_unwind(AssertUnwindSafe(|| session.threads.pools.lend(|pool| pool.install(|| work(state)))?));
        let answer = answer.unwrap_or_else(|_| Err(Error::refused("Nestwire has a fault")));
        let (status, text) = answer.unwrap_or_else(|error| (error.kind().into(), error.to_string()));
        state.result = c_text(&text);
        status
    }
}

impl State {
    pub fn call(&mut self, method: &str, params: &str) -> Answer {
        Ok((Status::Ok, guarded(&mut self.scene, |scene| self.connection.call(scene, method, params))?))
    }

    pub fn set_number(&mut self, label: &str, number: f64) -> Answer {
        let parameter = self.scene.parameter(label)?;
        // A slider of floats ends beside the limit that it was given, and not on it.
        let limits = ["min", "max"].into_iter().filter_map(|limit| parameter.input_state(limit));
        let mut limits = limits.filter(|limit| limit.is_set).filter_map(|limit| limit.literal.to::<f64>());
        let number = limits.find(|&limit| f64::from(limit as f32) == number).unwrap_or(number);
        let value = if parameter.input_type("default")? == Type::Bool { json!(number != 0.0) } else { json!(number) };
        self.call("set", &json!({ "label": label, "value": value }).to_string())
    }

    pub fn add_file(&mut self, path: &str, bytes: &[u8]) -> Answer {
        self.files.add(Path::new(path), bytes.to_vec());
        Ok((Status::Ok, "null".into()))
    }

    pub fn draw(&mut self) -> Answer {
        let (_, evaluation) = self.call("evaluate", "{}")?;
        guarded(&mut self.scene, |scene| self.drawing.update(scene))?;
        let status = if self.scene.findings().errors.is_empty() { Status::Ok } else { Status::Incomplete };
        Ok((status, evaluation))
    }
}
