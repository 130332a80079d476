//! A mesh as arrays.

use crate::arrays::{Array, Column, Numbers, domain_named, name_of};
use crate::copies::PyGeometry;
use crate::threads::released;
use crate::values::{Given, Passed};
use glam::Vec3;
use nestwire_graph::geometry::{corner_normals, triangulate};
use nestwire_graph::{Error, Host, IndexLists, Mesh, Record, Result, Type};
use pyo3::prelude::*;

#[pyclass(frozen, name = "Mesh", module = "nestwire._native")]
pub struct PyMesh(pub Mesh);

/// The size of each list, and then all their indices.
type PackedLists = (Numbers<u32>, Numbers<u32>);

fn unpacked((sizes, indices): PackedLists) -> Result<IndexLists> {
    let total: u64 = sizes.0.iter().copied().map(u64::from).sum();
    if total != indices.0.len() as u64 {
        return Err(Error::refused(format_args!("the sizes add up to {total}, for {} indices", indices.0.len())));
    }
    let mut indices = indices.0.into_iter();
    let mut lists = IndexLists::default();
    for size in sizes.0 {
        lists.push(indices.by_ref().take(size as usize));
    }
    Ok(lists)
}

fn points(numbers: Numbers<f32>) -> Result<Vec<Vec3>> {
    bytemuck::allocation::try_cast_vec(numbers.0).map_err(|_| Error::refused("a position is three numbers"))
}

impl PyMesh {
    fn packed(&self, lists: fn(&Mesh) -> &IndexLists) -> (Array, Array) {
        let sizes = lists(&self.0).ranges().map(|range| range.len() as u32).collect();
        (Array::of(sizes, &[]), Array::within(self.0.clone(), &[], |mesh| lists(mesh).corners()))
    }

    fn vectors(&self, part: fn(&Mesh) -> &[Vec3]) -> Array {
        Array::within(self.0.clone(), &[3], |mesh| bytemuck::cast_slice::<_, f32>(part(mesh)))
    }
}

#[pymethods]
impl PyMesh {
    #[new]
    fn new(
        py: Python,
        positions: Numbers<f32>,
        faces: PackedLists,
        lines: PackedLists,
        faceted: bool,
    ) -> PyResult<Self> {
        released(py, || {
            let mut mesh = Mesh::with_lines(points(positions)?, unpacked(faces)?, unpacked(lines)?)?;
            mesh.set_faceted(faceted);
            Ok(Self(mesh))
        })
    }

    fn positions(&self) -> Array {
        self.vectors(Mesh::positions)
    }

    fn point_normals(&self, py: Python) -> PyResult<Array> {
        released(py, || Ok(self.vectors(Mesh::point_normals)))
    }

    fn corner_normals(&self, py: Python) -> PyResult<Array> {
        released(py, || Ok(Array::of(bytemuck::cast_vec::<_, f32>(corner_normals(&self.0)), &[3])))
    }

    fn faces(&self) -> (Array, Array) {
        self.packed(Mesh::faces)
    }

    fn lines(&self) -> (Array, Array) {
        self.packed(Mesh::lines)
    }

    fn edges(&self, py: Python) -> PyResult<Array> {
        released(py, || Ok(Array::within(self.0.clone(), &[2], |mesh| mesh.adjacency().edges().as_flattened())))
    }

    fn triangles(&self, py: Python) -> PyResult<Array> {
        released(py, || {
            let corners = triangulate(&self.0).into_iter().flat_map(|triangle| triangle.corners);
            Ok(Array::of(corners.map(|corner| self.0.faces().corners()[corner as usize]).collect(), &[3]))
        })
    }

    fn material_slots(&self) -> Array {
        Array::of((0..self.0.faces().len()).map(|face| self.0.material_slot(face) as u32).collect(), &[])
    }

    fn materials(&self, py: Python) -> PyResult<Vec<Passed>> {
        let records =
            self.0.materials().iter().map(|own| own.as_ref().map(|own| own.to_whole_record()).unwrap_or_default());
        released(py, || records.map(|record| Passed::of(&record, &Host::default())).collect())
    }

    /// Each name with its domain.
    fn domains(&self) -> Vec<(&str, &str)> {
        self.0.attributes().map(|(name, attribute)| (name, name_of(attribute.domain()))).collect()
    }

    /// On its own domain, or on that one.
    fn attribute(&self, py: Python, name: &str, domain: Option<&str>) -> PyResult<Array> {
        released(py, || {
            let names = self.0.attributes().map(|(name, _)| name);
            let own =
                self.0.find_attribute(name).ok_or_else(|| nestwire_graph::not_found("no attribute", name, names))?;
            let domain = domain.map_or(Ok(own.domain()), domain_named)?;
            let is_there = domain == own.domain();
            Ok(Array::of_attribute(&if is_there { own.clone() } else { self.0.converted(own, domain) }))
        })
    }

    fn with_positions(&self, py: Python, positions: Numbers<f32>) -> PyResult<Self> {
        released(py, || self.0.with_positions_linked(points(positions)?).map(Self))
    }

    fn with_attribute(&self, py: Python, name: &str, domain: &str, values: Column) -> PyResult<Self> {
        released(py, || {
            let mut mesh = self.0.clone();
            mesh.set_attribute(name, values.on(domain_named(domain)?))?;
            Ok(Self(mesh))
        })
    }

    /// Without `slots`, its faces keep theirs.
    fn with_materials(&self, py: Python, materials: Vec<Given>, slots: Option<Numbers<u32>>) -> PyResult<Self> {
        released(py, || {
            let read = |given: &Given| Ok(given.to_value(Type::Material, &Host::default())?.to());
            let mut mesh = self.0.clone();
            mesh.set_materials(materials.iter().map(read).collect::<Result<_>>()?);
            if let Some(slots) = slots {
                if let Some(slot) = slots.0.iter().find(|&&slot| slot as usize >= materials.len().max(1)) {
                    return Err(Error::refused(format_args!(
                        "there is no slot {slot} for {} materials",
                        materials.len()
                    )));
                }
                mesh.set_material_slots(slots.0)?;
            }
            Ok(Self(mesh))
        })
    }

    fn without_attribute(&self, name: &str) -> Self {
        let mut mesh = self.0.clone();
        mesh.remove_attribute(name);
        Self(mesh)
    }

    fn geometry(&self) -> PyGeometry {
        PyGeometry(self.0.clone().into())
    }
}
