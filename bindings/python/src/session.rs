//! One scene, with its side of the protocol.

use crate::copies::{Copies, copies_of};
use crate::interrupt::{Callers, interruptibly};
use crate::kinds::Definition;
use crate::mesh::PyMesh;
use crate::raised;
use crate::values::{Given, Passed};
use nestwire_graph::{Error, EvaluatedScene, Monitor, Result, Scene, grouping};
use nestwire_protocol::{Connection, Space, guarded, joined_mesh};
use nestwire_render::{RenderOptions, render};
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

#[pyclass(frozen, module = "nestwire._native")]
pub struct Session {
    state: Mutex<(Scene, Connection)>,
    monitor: Monitor,
    callers: Arc<Callers>,
}

impl Session {
    /// The package lets one thread in at a time.
    fn with<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut Scene, &mut Connection) -> Result<T> + Send,
    ) -> PyResult<T> {
        // A `cancel` is for the call that was running then.
        self.monitor.resume();
        interruptibly(py, &self.monitor, &self.callers, || {
            let (scene, connection) = &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner);
            guarded(scene, |scene| work(scene, connection))
        })
    }
}

#[pymethods]
impl Session {
    #[new]
    fn new(definitions: Vec<Py<Definition>>) -> PyResult<Self> {
        let callers = Arc::default();
        let mut kinds = nestwire_formats::kinds();
        for definition in definitions {
            definition.get().kind(&callers).and_then(|kind| kinds.add(kind)).map_err(raised)?;
        }
        let scene = Scene::new(kinds);
        Ok(Self { monitor: scene.monitor(), state: Mutex::new((scene, Connection::default())), callers })
    }

    fn call(&self, py: Python, method: &str, params: &str) -> PyResult<String> {
        self.with(py, |scene, connection| connection.call(scene, method, params))
    }

    fn cancel(&self, py: Python) {
        self.monitor.cancel();
        self.callers.interrupt(py);
    }

    fn begin_edit(&self, py: Python) -> PyResult<()> {
        self.with(py, |scene, _| {
            grouping::begin(scene);
            Ok(())
        })
    }

    fn end_edit(&self, py: Python, keeps: bool) -> PyResult<()> {
        self.with(py, |scene, _| {
            if keeps {
                grouping::keep(scene)
            } else {
                grouping::roll_back(scene)
            }
            Ok(())
        })
    }

    /// The inputs that every node of a kind has.
    fn declared_inputs(&self, py: Python, kind: &str) -> PyResult<Vec<String>> {
        self.with(py, |scene, _| Ok(scene.kinds().get(kind)?.inputs().map(|input| input.name().to_owned()).collect()))
    }

    fn frame(&self, py: Python) -> PyResult<f64> {
        self.with(py, |scene, _| Ok(scene.frame()))
    }

    /// The id of its node.
    fn parameter(&self, py: Python, label: &str) -> PyResult<String> {
        self.with(py, |scene, _| Ok(scene.parameter(label)?.id().to_owned()))
    }

    fn get(&self, py: Python, node: &str, port: &str) -> PyResult<Passed> {
        self.with(py, |scene, _| Passed::of(&scene.get(node, port)?, scene.host()))
    }

    fn set(&self, py: Python, node: &str, input: &str, value: Given) -> PyResult<()> {
        self.with(py, |scene, _| {
            scene.edit(|edit| match &value {
                Given::Json(text) => {
                    nestwire_protocol::set(edit, node, input, &serde_json::from_str(text).map_err(Error::format)?)
                }
                _ => edit.set(node, input, value.to_value(nestwire_graph::Type::Geometry, edit.scene().host())?),
            })
        })
    }

    fn mesh(&self, py: Python, node: &str, is_local: bool) -> PyResult<PyMesh> {
        let space = if is_local { Space::Local } else { Space::World };
        self.with(py, |scene, _| joined_mesh(scene, node, space).map(PyMesh))
    }

    fn copies(&self, py: Python, node: &str) -> PyResult<Vec<Copies>> {
        self.with(py, |scene, _| copies_of(&EvaluatedScene::of_node(scene, node)?))
    }

    fn render(&self, py: Python, path: PathBuf, shot: Shot) -> PyResult<()> {
        let mut options = RenderOptions::default();
        options.size = shot.size;
        options.camera = shot.camera;
        options.transparent = shot.transparent;
        options.samples = shot.samples;
        options.exposure = shot.exposure;
        self.with(py, |scene, _| render(scene, path, &options))
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Shot {
    size: [u32; 2],
    camera: Option<String>,
    transparent: bool,
    samples: Option<u32>,
    exposure: f64,
}
