//! The values of ports, both ways. They travel as JSON, but for those that are large or have a class in Python.

use crate::arrays::Array;
use crate::copies::PyGeometry;
use crate::mesh::PyMesh;
use glam::DMat4;
use nestwire_graph::plain::{self, Hosted};
use nestwire_graph::{Error, Host, Result, Type, Value};
use pyo3::prelude::*;
use std::path::PathBuf;

/// On its way to `_values.received`.
#[derive(IntoPyObject)]
pub enum Passed {
    Json(String),
    Geometry(PyGeometry),
    Mesh(PyMesh),
    Array(Array),
    Path(PathBuf),
    List(Vec<Passed>),
}

impl Passed {
    pub fn of(value: &Value, host: &Host) -> Result<Self> {
        Ok(match value {
            Value::Geometry(geometry) => Self::Geometry(PyGeometry(geometry.clone())),
            Value::Matrix(matrix) => {
                Self::Array(Array::of(DMat4::from(**matrix).transpose().to_cols_array().into(), &[4]))
            }
            Value::Path(path) => Self::Path(path.to_path_buf()),
            Value::List(items) => Self::List(items.iter().map(|item| Self::of(item, host)).collect::<Result<_>>()?),
            _ => Self::Json(plain::write(value, &mut Hosted(host))?.to_string()),
        })
    }
}

/// From `_values.given`.
#[derive(FromPyObject)]
pub enum Given {
    Json(String),
    Geometry(Py<PyGeometry>),
    Geometries(Vec<Py<PyGeometry>>),
}

impl Given {
    pub fn to_value(&self, wanted: Type, host: &Host) -> Result<Value> {
        let geometry = |own: &Py<PyGeometry>| Value::from(own.get().0.clone());
        match self {
            Self::Json(text) => {
                plain::read(&serde_json::from_str(text).map_err(Error::format)?, wanted, &mut Hosted(host))
            }
            Self::Geometry(only) => Ok(geometry(only)),
            Self::Geometries(several) => Ok(Value::List(several.iter().map(geometry).collect())),
        }
    }
}
