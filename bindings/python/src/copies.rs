//! Geometry with its copies, which stay instanced both ways.

use crate::arrays::{Array, Column, Numbers};
use crate::mesh::PyMesh;
use crate::threads::released;
use glam::{DAffine3, DMat4, Mat3, Mat4, Vec3, Vec4};
use nestwire_formats::draw::group_alike;
use nestwire_graph::geometry::{MeshCopy, Placements};
use nestwire_graph::{Attribute, Domain, Error, EvaluatedNode, EvaluatedScene, Geometry, Limit, ROOT, Result, Scene};
use pyo3::prelude::*;
use std::collections::BTreeMap;
use std::path::Path;

#[pyclass(frozen, name = "Geometry", module = "nestwire._native")]
pub struct PyGeometry(pub Geometry);

/// The copies of one mesh: the id of the node that draws them, the mesh, their matrices, and what they carry.
pub type Copies = (String, PyMesh, Array, BTreeMap<String, Array>);

/// One attribute of a group of copies. A copy that lacks it has zero.
struct Carried<'a> {
    like: &'a Attribute,
    floats: Vec<f32>,
    ints: Vec<i64>,
}

#[derive(Default)]
struct Gathered<'a> {
    /// By rows, as numpy has them.
    matrices: Vec<[f64; 16]>,
    tints: Vec<[f32; 4]>,
    carried: BTreeMap<&'a str, Carried<'a>>,
    /// An attribute that these copies have in two types.
    mixed: Option<&'a str>,
}

const UNTINTED: [f32; 4] = [1.0; 4];

impl<'a> Gathered<'a> {
    fn add(&mut self, copy: &MeshCopy<'a>) {
        let before = self.matrices.len();
        self.matrices.push(DMat4::from(copy.matrix).transpose().to_cols_array());
        if let Some(tint) = copy.tint() {
            self.tints.resize(before, UNTINTED);
            self.tints.push(tint.into());
        }
        for (name, like, index) in copy.attributes() {
            let carried = self.carried.entry(name).or_insert(Carried { like, floats: Vec::new(), ints: Vec::new() });
            if (like.exact_type(), like.width()) != (carried.like.exact_type(), carried.like.width()) {
                self.mixed = Some(name);
            } else if like.exact_type().is_some() {
                carried.ints.resize(before, 0);
                carried.ints.push(like.int(index));
            } else {
                carried.floats.resize(before * like.width(), 0.0);
                carried.floats.extend(like.get(index));
            }
        }
    }

    fn finish(mut self, node: &str, first: &MeshCopy) -> Result<Copies> {
        if let Some(name) = self.mixed {
            return Err(Error::mistyped(format_args!("copies of one mesh have `{name}` in different types")));
        }
        let count = self.matrices.len();
        let columns = self.carried.into_iter().map(|(name, carried)| (name.to_owned(), carried.finish(count)));
        let mut attributes = BTreeMap::from_iter(columns);
        // The colours of copies within copies multiply.
        if !self.tints.is_empty() {
            self.tints.resize(count, UNTINTED);
            attributes.insert(Attribute::COLOR.into(), Array::of(self.tints.into_flattened(), &[4]));
        }
        let matrices = Array::of(self.matrices.into_flattened(), &[4, 4]);
        Ok((node.into(), PyMesh(first.painted(first.mesh.clone())), matrices, attributes))
    }
}

impl Carried<'_> {
    fn finish(mut self, count: usize) -> Array {
        let width = self.like.width();
        if self.like.exact_type().is_none() {
            self.floats.resize(count * width, 0.0);
            return Array::of_attribute(&Attribute::new(Domain::Copy, width, self.floats));
        }
        self.ints.resize(count, 0);
        if self.like.as_bools().is_some() {
            return Array::of(self.ints.into_iter().map(|int| int != 0).collect(), &[]);
        }
        Array::of(self.ints, &[])
    }
}

pub fn copies_of(evaluated: &EvaluatedScene) -> Result<Vec<Copies>> {
    evaluated.check_copies()?;
    let mut all = Vec::new();
    for item in &evaluated.items {
        for (first, gathered) in group_alike(item.copies(), Gathered::add) {
            all.push(gathered.finish(&item.id, &first)?);
        }
    }
    Ok(all)
}

/// From matrices by rows.
fn placements(numbers: &[f32]) -> Result<Placements> {
    let mut positions = Vec::new();
    let mut axes = Vec::new();
    for (copy, rows) in numbers.as_chunks().0.iter().enumerate() {
        let matrix = Mat4::from_cols_array(rows).transpose();
        if !matrix.is_finite() || !matrix.row(3).abs_diff_eq(Vec4::W, 1e-6) {
            return Err(Error::refused(format_args!(
                "the matrix of copy {copy} is not finite, or its last row is not 0, 0, 0, 1"
            )));
        }
        positions.push(Vec3::from_slice(matrix.w_axis.as_ref()));
        axes.push(Mat3::from_mat4(matrix));
    }
    if axes.iter().all(|own| *own == Mat3::IDENTITY) {
        axes = Vec::new();
    }
    Ok(Placements::new(positions, axes))
}

#[pymethods]
impl PyGeometry {
    #[new]
    fn new(py: Python, parts: Vec<Py<Self>>) -> PyResult<Self> {
        let in_place = parts.iter().map(|part| (part.get().0.clone(), DAffine3::IDENTITY));
        released(py, || Ok(Self(Geometry::instances(in_place))))
    }

    fn counts(&self) -> (u64, u64, u64) {
        let counts = self.0.counts();
        (counts.objects, counts.vertices, counts.faces)
    }

    fn repeated(&self, py: Python, matrices: Numbers<f32>, attributes: Vec<(String, Column)>) -> PyResult<Self> {
        released(py, || {
            let mut placements = placements(&matrices.0)?;
            for (name, values) in attributes {
                placements.set_attribute(&name, values.on(Domain::Copy))?;
            }
            Ok(Self(self.0.clone().repeated(placements)))
        })
    }

    /// As a scene file, which keeps all that geometry has.
    fn pickled(&self, py: Python) -> PyResult<String> {
        released(py, || {
            let mut scene = Scene::new(nestwire_formats::kinds());
            scene.edit(|edit| edit.add_with("Mesh", "pickled", ROOT, [("mesh", self.0.clone().into())]))?;
            scene.to_ron(Path::new("/"))
        })
    }

    #[staticmethod]
    fn unpickled(py: Python, text: &str) -> PyResult<Self> {
        released(py, || {
            let mut scene = Scene::from_ron(text, Path::new("/"), nestwire_formats::kinds())?;
            Ok(Self(scene.get("pickled", "mesh")?.to().unwrap_or_default()))
        })
    }

    fn realize(&self, py: Python) -> PyResult<PyMesh> {
        released(py, || self.0.realize(Limit::Elements.get()).map(PyMesh))
    }

    fn copies(&self, py: Python) -> PyResult<Vec<Copies>> {
        let mut alone = EvaluatedScene::default();
        alone.limit = Limit::Elements.get();
        alone.items.push(EvaluatedNode::new("".into(), DAffine3::IDENTITY, self.0.clone()));
        released(py, || copies_of(&alone))
    }
}
