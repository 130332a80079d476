//! The one place that reads accessors: plain, interleaved, sparse and quantised.

use super::document::{Document, item};
use super::schema::{Accessor, Sparse, SparsePart};
use super::{BYTE, FLOAT, SHORT, UNSIGNED_BYTE, UNSIGNED_INT, UNSIGNED_SHORT, WIDTHS};
use nestwire_graph::{Error, Result, within_limit};

/// How one number is stored.
#[derive(Clone, Copy)]
struct Component {
    size: usize,
    decode: fn(&[u8]) -> f64,
    /// What stands for 1 when it is normalised.
    full: f64,
}

impl Component {
    fn of(component_type: u32) -> Result<Self> {
        Ok(match component_type {
            BYTE => Self { size: 1, decode: |b| (b[0] as i8).into(), full: i8::MAX.into() },
            UNSIGNED_BYTE => Self { size: 1, decode: |b| b[0].into(), full: u8::MAX.into() },
            SHORT => Self { size: 2, decode: |b| i16::from_le_bytes([b[0], b[1]]).into(), full: i16::MAX.into() },
            UNSIGNED_SHORT => {
                Self { size: 2, decode: |b| u16::from_le_bytes([b[0], b[1]]).into(), full: u16::MAX.into() }
            }
            UNSIGNED_INT => {
                Self { size: 4, decode: |b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(), full: u32::MAX.into() }
            }
            FLOAT => Self { size: 4, decode: |b| f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(), full: 1.0 },
            _ => return Err(Error::format(format_args!("{component_type} is not a component type"))),
        })
    }
}

/// Where a run of elements lies, and how each is stored.
#[derive(Clone, Copy)]
struct Layout {
    view: usize,
    offset: usize,
    component: Component,
    width: usize,
    count: usize,
}

/// The numbers in each element.
fn width_of(accessor: &Accessor) -> Result<usize> {
    match WIDTHS.iter().position(|name| *name == accessor.element_type) {
        Some(index) => Ok(index + 1),
        None if accessor.element_type == "MAT4" => Ok(16),
        None => Err(Error::format(format_args!("the type {:?} does not belong here", accessor.element_type))),
    }
}

impl Document<'_> {
    /// The numbers of an accessor, and how many each element has.
    pub fn floats(&self, index: usize) -> Result<(Vec<f32>, usize)> {
        self.numbers(index, |number| number as f32)
    }

    /// The elements of an accessor that must be `N` wide.
    pub fn vectors<const N: usize>(&self, index: usize) -> Result<Vec<[f32; N]>> {
        match self.floats(index)? {
            (numbers, width) if width == N => Ok(numbers.as_chunks().0.to_vec()),
            _ => Err(Error::format(format_args!("accessor {index} must be {}", WIDTHS.get(N - 1).unwrap_or(&"MAT4")))),
        }
    }

    pub fn indices(&self, index: usize) -> Result<Vec<u32>> {
        Ok(self.numbers(index, |number| number as u32)?.0)
    }

    fn numbers<T: Copy + Default>(&self, index: usize, convert: impl Fn(f64) -> T) -> Result<(Vec<T>, usize)> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        self.read_accessor(index, accessor, convert).map_err(|error| error.at(format_args!("accessor {index}")))
    }

    fn read_accessor<T: Copy + Default>(
        &self,
        index: usize,
        accessor: &Accessor,
        convert: impl Fn(f64) -> T,
    ) -> Result<(Vec<T>, usize)> {
        let component = Component::of(accessor.component_type)?;
        let width = width_of(accessor)?;
        let convert = |raw: f64| convert(if accessor.normalized { (raw / component.full).max(-1.0) } else { raw });
        if let Some(decoded) = self.decoded.borrow().get(&index) {
            return Ok((decoded.iter().copied().map(convert).collect(), width));
        }
        let count = accessor.count;
        within_limit(count as u64, self.limit)?;
        let mut numbers = match accessor.buffer_view {
            Some(view) => {
                self.packed(Layout { view, offset: accessor.byte_offset, component, width, count }, convert)?
            }
            None => {
                self.check_claim(count)?;
                vec![T::default(); count * width]
            }
        };
        if let Some(sparse) = &accessor.sparse {
            let targets = self.sparse_indices(sparse)?;
            let SparsePart { buffer_view: view, byte_offset: offset, .. } = sparse.values;
            let values = self.packed(Layout { view, offset, component, width, count: sparse.count }, convert)?;
            for (target, value) in targets.into_iter().zip(values.chunks(width)) {
                let Some(element) = numbers.chunks_mut(width).nth(target) else {
                    return Err(Error::format(format_args!("its sparse index {target} is out of range")));
                };
                element.copy_from_slice(value);
            }
        }
        Ok((numbers, width))
    }

    fn sparse_indices(&self, sparse: &Sparse) -> Result<Vec<usize>> {
        let SparsePart { buffer_view: view, byte_offset: offset, component_type } = sparse.indices;
        let component = Component::of(component_type)?;
        self.packed(Layout { view, offset, component, width: 1, count: sparse.count }, |raw| raw as usize)
    }

    fn packed<T>(&self, layout: Layout, convert: impl Fn(f64) -> T) -> Result<Vec<T>> {
        let Layout { view, offset, component, width, count } = layout;
        let (bytes, stride) = self.view(view)?;
        let size = component.size * width;
        let stride = stride.max(size);
        let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let bytes = bytes.get(offset..).and_then(|rest| rest.get(..length));
        let bytes = bytes.ok_or_else(|| {
            Error::format(format_args!("its {count} elements reach past the end of buffer view {view}"))
        })?;
        let mut numbers = Vec::with_capacity(count * width);
        for element in bytes.chunks(stride) {
            numbers
                .extend(element[..size].chunks_exact(component.size).map(|bytes| convert((component.decode)(bytes))));
        }
        Ok(numbers)
    }
}
