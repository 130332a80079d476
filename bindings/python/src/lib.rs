//! `nestwire._native`: what the Python package cannot do through JSON. `nestwire/_native.pyi` has its types.
//!
//! Nothing here evaluates or computes on a mesh while it holds the GIL.

mod arrays;
mod copies;
mod interrupt;
mod kinds;
mod mesh;
mod session;
mod threads;
mod turn;
mod values;

use pyo3::prelude::*;

pyo3::import_exception!(nestwire._error, Error);

fn raised(error: nestwire_graph::Error) -> PyErr {
    Error::new_err((error.to_string(), nestwire_protocol::kind_name(&error)))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        arrays::Array,
        copies::PyGeometry,
        kinds::{Definition, Port},
        mesh::PyMesh,
        session::Session,
        turn::Turn,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
