//! One scene, with its side of the protocol.

use crate::copies::{Copies, copies_of};
use crate::interrupt::Interrupter;
use crate::kinds::Definition;
use crate::mesh::PyMesh;
use crate::raised;
use crate::values::{Given, Passed};
use nestwire_graph::{Error, EvaluatedScene, Kind, Result, Scene};
use nestwire_protocol::{Connection, Space, guarded, joined_mesh};
use nestwire_render::{RenderOptions, Shoot, render};
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

#[pyclass(frozen, module = "nestwire._native")]
pub struct Session {
    state: Mutex<(Scene, Connection)>,
    interrupter: Arc<Interrupter>,
}

impl Session {
    /// For what evaluates nothing, and so needs neither a pool nor an eye on signals.
    pub fn with_scene<T>(&self, look: impl FnOnce(&mut Scene) -> T) -> T {
        look(&mut self.state.lock().unwrap_or_else(PoisonError::into_inner).0)
    }

    /// A `Turn` lets one thread in at a time.
    pub fn with<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut Scene, &mut Connection) -> Result<T> + Send,
    ) -> PyResult<T> {
        self.interrupter.run(py, || {
            let (scene, connection) = &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner);
            guarded(scene, |scene| work(scene, connection))
        })
    }
}

#[pymethods]
impl Session {
    #[new]
    fn new(definitions: Vec<Py<Definition>>) -> PyResult<Self> {
        let interrupter = Arc::<Interrupter>::default();
        let mut kinds = nestwire_formats::kinds();
        for definition in definitions {
            definition.get().kind(&interrupter).and_then(|kind| kinds.add(kind)).map_err(raised)?;
        }
        let scene = Scene::new(kinds);
        interrupter.monitor.get_or_init(|| scene.monitor());
        Ok(Self { state: Mutex::new((scene, Connection::default())), interrupter })
    }

    fn call(&self, py: Python, method: &str, params: &str) -> PyResult<String> {
        self.with(py, |scene, connection| connection.call(scene, method, params))
    }

    fn cancel(&self, py: Python) {
        self.interrupter.interrupt(py);
    }

    /// The inputs that every node of a kind has.
    fn declared_inputs(&self, kind: &str) -> PyResult<Vec<String>> {
        let names = |kind: &Kind| kind.inputs().map(|input| input.name().to_owned()).collect();
        self.with_scene(|scene| scene.kinds().get(kind).map(names)).map_err(raised)
    }

    fn frame(&self) -> f64 {
        self.with_scene(|scene| scene.frame())
    }

    /// The id of its node.
    fn parameter(&self, label: &str) -> PyResult<String> {
        self.with_scene(|scene| scene.parameter(label).map(|node| node.id().to_owned())).map_err(raised)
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

    fn preview(&self, py: Python, path: PathBuf) -> PyResult<()> {
        self.with(py, |scene, _| Shoot::preview().stage_still(scene, &path)?.commit())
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
