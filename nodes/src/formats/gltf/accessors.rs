//! The one place that reads accessors: plain, interleaved, sparse and quantised.

use super::document::{Document, item};
use super::schema::SparsePart;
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
        let (size, decode, full): (_, fn(&[u8]) -> f64, _) = match component_type {
            BYTE => (1, |b| (b[0] as i8).into(), 127.0),
            UNSIGNED_BYTE => (1, |b| b[0].into(), 255.0),
            SHORT => (2, |b| i16::from_le_bytes([b[0], b[1]]).into(), 32767.0),
            UNSIGNED_SHORT => (2, |b| u16::from_le_bytes([b[0], b[1]]).into(), 65535.0),
            UNSIGNED_INT => (4, |b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(), u32::MAX.into()),
            FLOAT => (4, |b| f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(), 1.0),
            _ => return Err(Error::format(format_args!("{component_type} is not a component type"))),
        };
        Ok(Self { size, decode, full })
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
        let read = || {
            let component = Component::of(accessor.component_type)?;
            let width = WIDTHS
                .iter()
                .position(|shape| *shape == accessor.shape)
                .map(|at| at + 1)
                .or((accessor.shape == "MAT4").then_some(16));
            let width = width
                .ok_or_else(|| Error::format(format_args!("the type {:?} does not belong here", accessor.shape)))?;
            let convert = |raw: f64| convert(if accessor.normalized { (raw / component.full).max(-1.0) } else { raw });
            if let Some(decoded) = self.decoded.borrow().get(&index) {
                return Ok((decoded.iter().copied().map(convert).collect(), width));
            }
            within_limit(accessor.count as u64, self.limit)?;
            let mut numbers = match accessor.buffer_view {
                Some(view) => self.packed(view, accessor.byte_offset, component, width, accessor.count, convert)?,
                None => self.check_claim(accessor.count).map(|()| vec![T::default(); accessor.count * width])?,
            };
            if let Some(sparse) = &accessor.sparse {
                let SparsePart { buffer_view, byte_offset, component_type } = sparse.indices;
                let targets =
                    self.packed(buffer_view, byte_offset, Component::of(component_type)?, 1, sparse.count, |raw| {
                        raw as usize
                    })?;
                let values = self.packed(
                    sparse.values.buffer_view,
                    sparse.values.byte_offset,
                    component,
                    width,
                    sparse.count,
                    convert,
                )?;
                for (target, value) in targets.into_iter().zip(values.chunks(width)) {
                    let element = numbers.chunks_mut(width).nth(target);
                    element
                        .ok_or_else(|| Error::format(format_args!("its sparse index {target} is out of range")))?
                        .copy_from_slice(value);
                }
            }
            Ok((numbers, width))
        };
        read().map_err(|error: Error| error.at(format_args!("accessor {index}")))
    }

    fn packed<T>(
        &self,
        view: usize,
        offset: usize,
        component: Component,
        width: usize,
        count: usize,
        convert: impl Fn(f64) -> T,
    ) -> Result<Vec<T>> {
        let ((bytes, stride), size) = (self.view(view)?, component.size * width);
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
