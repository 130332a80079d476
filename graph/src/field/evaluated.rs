//! The values of a field on all elements.

use super::{Elements, FieldType, Sample};
use crate::parallel::{filled, in_batches};
use crate::{Attribute, Domain, Type};
use glam::Vec4;

/// A field's values on all elements.
pub struct Evaluated {
    /// One element after another.
    pub(super) numbers: Vec<f32>,
    pub(super) width: usize,
    /// For each element. It is empty if all are zero.
    pub(super) residuals: Vec<i64>,
}

/// An operand that a kernel reads on all elements.
pub(super) enum Table {
    /// With the count of those.
    Same(Sample, usize),
    Each(Evaluated),
}

impl Table {
    pub fn len(&self) -> usize {
        match self {
            Self::Same(_, count) => *count,
            Self::Each(evaluated) => evaluated.len(),
        }
    }

    #[inline]
    pub fn sample(&self, element: usize) -> Sample {
        match self {
            Self::Same(sample, count) => {
                assert!(element < *count, "there is no element {element}");
                *sample
            }
            Self::Each(evaluated) => evaluated.sample(element),
        }
    }

    pub fn to_attribute(&self, domain: Domain, value_type: Type) -> Attribute {
        let channels = |element| self.sample(element).channels;
        match (self, value_type.lanes().unwrap_or(1)) {
            (Self::Each(all), _) if value_type == Type::Int => Attribute::ints(domain, all.ints()),
            (Self::Each(all), _) if value_type == Type::Bool => Attribute::bools(domain, all.flags()),
            (Self::Same(sample, count), _) if value_type == Type::Int => {
                Attribute::ints(domain, vec![sample.int(); *count])
            }
            (Self::Same(sample, count), _) if value_type == Type::Bool => {
                Attribute::bools(domain, vec![bool::element(*sample); *count])
            }
            (Self::Each(all), width) if width == all.width => Attribute::new(domain, width, all.numbers.clone()),
            (_, 1) => Attribute::from_fn(domain, self.len(), |element| [channels(element).x]),
            (_, 2) => Attribute::from_fn(domain, self.len(), |element| channels(element).truncate().truncate()),
            (_, 3) => Attribute::from_fn(domain, self.len(), |element| channels(element).truncate()),
            _ => Attribute::from_fn(domain, self.len(), channels),
        }
    }
}

/// Which one value linked points get.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Agreement {
    Mean,
    Leader,
    /// For flags: on, if that of any is.
    Any,
}

impl Agreement {
    pub fn for_type(value_type: Type) -> Self {
        match value_type {
            Type::Bool => Self::Any,
            Type::Int => Self::Leader,
            _ => Self::Mean,
        }
    }
}

impl Evaluated {
    /// It must be as wide as that type.
    pub(super) fn into_attribute(self, domain: Domain, value_type: Type) -> Attribute {
        match value_type {
            Type::Bool => Attribute::bools(domain, self.flags()),
            Type::Int => Attribute::ints(domain, self.ints()),
            _ => Attribute::new(domain, self.width, self.numbers),
        }
    }

    /// Whether the first number of each element is a half or more.
    pub(super) fn flags(&self) -> Vec<bool> {
        self.firsts(|number| number >= 0.5)
    }

    /// The first number of each element as a whole one.
    pub(super) fn ints(&self) -> Vec<i64> {
        let mut ints = self.firsts(|number| Sample::from(Vec4::splat(number)).int());
        for (int, &residual) in ints.iter_mut().zip(&self.residuals) {
            *int = int.wrapping_add(residual);
        }
        ints
    }

    fn firsts<T: Clone + Default + Send>(&self, convert: impl Fn(f32) -> T + Sync) -> Vec<T> {
        if self.width > 1 {
            return filled(self.len(), |element| convert(self.numbers[element * self.width]));
        }
        let mut values = vec![T::default(); self.len()];
        in_batches(&mut values, |elements, values| {
            values.iter_mut().zip(&self.numbers[elements]).for_each(|(value, &number)| *value = convert(number));
        });
        values
    }

    pub(super) fn len(&self) -> usize {
        self.numbers.len() / self.width
    }

    #[inline(always)]
    pub(super) fn sample(&self, element: usize) -> Sample {
        let own = &self.numbers[element * self.width..][..self.width];
        let channels = Sample::channels_of(own);
        Sample { channels, residual: self.residuals.get(element).copied().unwrap_or(0) }
    }

    /// Gives linked points one value.
    pub(super) fn even_out(&mut self, elements: &Elements, agreement: Agreement) {
        let mesh = elements.mesh();
        if elements.domain() != Domain::Point || !mesh.has_links() {
            return;
        }
        let width = self.width;
        if agreement == Agreement::Mean {
            let uneven = Attribute::new(Domain::Point, width, std::mem::take(&mut self.numbers));
            self.numbers = mesh.evened(&uneven).numbers().to_vec();
            return;
        }
        if agreement == Agreement::Any {
            for (follower, leader) in mesh.links() {
                if self.numbers[follower * width] != 0.0 {
                    self.numbers.copy_within(follower * width..(follower + 1) * width, leader * width);
                }
            }
        }
        for (follower, leader) in mesh.links() {
            self.numbers.copy_within(leader * width..(leader + 1) * width, follower * width);
            if !self.residuals.is_empty() {
                self.residuals[follower] = self.residuals[leader];
            }
        }
    }
}
