//! Numbers on their way to and from numpy.

use nestwire_graph::{Attribute, Domain, Error, Result};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use std::any::Any;

/// A type of number, with its code in numpy's array interface.
pub trait Number: Send + Sync + 'static {
    const CODE: &str;
}

macro_rules! numbers {
    ($($type:ty => $code:literal),*) => {
        $(impl Number for $type {
            const CODE: &str = $code;
        })*
    };
}
numbers!(bool => "|b1", u32 => "=u4", i64 => "=i8", f32 => "=f4", f64 => "=f8");

/// Numbers that `numpy.asarray` looks at where they are. The array is read-only, and keeps this alive.
#[pyclass(frozen, module = "nestwire._native")]
pub struct Array {
    _owner: Box<dyn Any + Send + Sync>,
    address: usize,
    shape: Vec<usize>,
    code: &'static str,
}

impl Array {
    /// The numbers that `part` finds in `owner`, in rows of that shape.
    pub fn within<Owner: Send + Sync + 'static, T: Number>(
        owner: Owner,
        row: &[usize],
        part: impl FnOnce(&Owner) -> &[T],
    ) -> Self {
        let owner = Box::new(owner);
        let numbers = part(&owner);
        let rows = numbers.len() / row.iter().product::<usize>();
        let address = numbers.as_ptr().expose_provenance();
        Self { _owner: owner, address, shape: [&[rows], row].concat(), code: T::CODE }
    }

    pub fn of<T: Number>(numbers: Vec<T>, row: &[usize]) -> Self {
        Self::within(numbers, row, Vec::as_slice)
    }

    pub fn of_attribute(attribute: &Attribute) -> Self {
        let own = attribute.clone();
        if attribute.as_bools().is_some() {
            Self::within(own, &[], |own| own.as_bools().unwrap_or_default())
        } else if attribute.as_ints().is_some() {
            Self::within(own, &[], |own| own.as_ints().unwrap_or_default())
        } else if attribute.width() == 1 {
            Self::within(own, &[], Attribute::numbers)
        } else {
            Self::within(own, &[attribute.width()], Attribute::numbers)
        }
    }
}

#[pymethods]
impl Array {
    #[getter]
    fn __array_interface__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        const IS_READ_ONLY: bool = true;
        let interface = PyDict::new(py);
        interface.set_item("version", 3)?;
        interface.set_item("shape", pyo3::types::PyTuple::new(py, &self.shape)?)?;
        interface.set_item("typestr", self.code)?;
        interface.set_item("data", (self.address, IS_READ_ONLY))?;
        Ok(interface)
    }
}

/// A copy of an array's numbers, which are of exactly that type.
pub struct Numbers<T>(pub Vec<T>);

impl<T: pyo3::buffer::Element> FromPyObject<'_, '_> for Numbers<T> {
    type Error = PyErr;

    fn extract(array: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        PyBuffer::get(&array)?.to_vec(array.py()).map(Self)
    }
}

/// The values of an attribute, as `_arrays.column` gives them.
#[derive(FromPyObject)]
pub enum Column {
    Floats(Numbers<f32>, usize),
    Ints(Numbers<i64>),
    Bools(Numbers<u8>),
}

impl Column {
    pub fn on(self, domain: Domain) -> Attribute {
        match self {
            Self::Floats(numbers, width) => Attribute::new(domain, width, numbers.0),
            Self::Ints(numbers) => Attribute::ints(domain, numbers.0),
            Self::Bools(bytes) => Attribute::bools(domain, bytes.0.into_iter().map(|byte| byte != 0).collect()),
        }
    }
}

const DOMAINS: [(&str, Domain); 4] =
    [("point", Domain::Point), ("edge", Domain::Edge), ("corner", Domain::Corner), ("face", Domain::Face)];

pub fn domain_named(name: &str) -> Result<Domain> {
    let found = DOMAINS.iter().find(|(own, _)| *own == name).map(|(_, domain)| *domain);
    found.ok_or_else(|| Error::refused(format_args!("the domain `{name}` is none of point, edge, corner and face")))
}

pub fn name_of(domain: Domain) -> &'static str {
    DOMAINS.iter().find(|(_, own)| *own == domain).map_or("copy", |(name, _)| name)
}
