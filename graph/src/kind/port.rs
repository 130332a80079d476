//! The declarations of single ports.

use crate::field::{Implicit, Takes};
use crate::{Error, PortType, Result, Type, Value};
use std::borrow::Cow;
use std::sync::Arc;

/// Names an input or an output within its kind. The ports that roles share have the same number in every kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PortId(pub u32);

impl PortId {
    const FIRST_OWN: u32 = 16;

    /// The port that a kind declares at that position.
    pub const fn own(index: usize) -> Self {
        Self(Self::FIRST_OWN + index as u32)
    }

    pub fn own_index(self) -> Option<usize> {
        self.0.checked_sub(Self::FIRST_OWN).map(|index| index as usize)
    }
}

/// An input of a kind. In [`kind!`](crate::kind!), `#[port(…)]` lists calls of the methods that return `Self`.
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    pub(crate) name: Cow<'static, str>,
    pub(crate) value_type: Type,
    pub(crate) default: Value,
    description: &'static str,
    range: Option<(f64, f64)>,
    unit: &'static str,
    pub(crate) wirable: bool,
    pub(crate) lazy: bool,
    pub(crate) unplaced: bool,
    pub(crate) restores_placements: bool,
    pub(crate) takes: Takes,
    pub(crate) implicit: Option<Implicit>,
    record_fields: &'static [RecordField],
    /// On an instance, the id of the parameter that it comes from.
    pub(crate) origin: Option<Arc<str>>,
}

/// What is known of one field of the records that an input lists.
#[derive(Clone, Debug, PartialEq)]
pub struct RecordField {
    /// The heading that it stands under.
    pub part: &'static str,
    /// As in the record.
    pub name: &'static str,
    /// What it is for.
    pub description: &'static str,
    /// The least and the most that it allows.
    pub range: (f64, f64),
    /// What a record that omits it counts with. A switch or a choice is 0 or 1.
    pub default: f64,
}

impl Input {
    #[doc(hidden)]
    pub fn new<T: PortType>(name: &'static str, description: &'static str, default: T) -> Self {
        Self {
            name: name.into(),
            value_type: T::TYPE,
            default: default.into_value(),
            description: description.trim_ascii(),
            range: None,
            unit: "",
            // The type of other ports cannot wait for an evaluation.
            wirable: T::TYPE != <crate::TypeName>::TYPE,
            lazy: T::LAZY,
            unplaced: false,
            restores_placements: false,
            takes: if T::FIELD { Takes::Field } else { Takes::Single },
            implicit: None,
            record_fields: &[],
            origin: None,
        }
    }

    /// Every number must lie within these bounds. A literal outside is refused; a wired value fails the node.
    #[must_use]
    pub fn within(self, least: impl Into<f64>, most: impl Into<f64>) -> Self {
        Self { range: Some((least.into(), most.into())), ..self }
    }

    /// Every number must be at least this.
    #[must_use]
    pub fn at_least(self, least: impl Into<f64>) -> Self {
        self.within(least, f64::INFINITY)
    }

    /// The unit to show beside it.
    #[must_use]
    pub fn measured_in(self, unit: &'static str) -> Self {
        Self { unit, ..self }
    }

    /// It takes a literal only.
    #[must_use]
    pub fn unwirable(self) -> Self {
        Self { wirable: false, ..self }
    }

    /// Wired geometry arrives in its source's own space, rather than where it stands in the world.
    #[must_use]
    pub fn unplaced(self) -> Self {
        Self { unplaced: true, ..self }
    }

    /// While this `Bool` is on, the node's [`unplaced`](Self::unplaced) inputs arrive where they stand after all.
    #[doc(hidden)]
    #[must_use]
    pub fn restores_placements(self) -> Self {
        Self { restores_placements: true, ..self.unwirable() }
    }

    /// A field that is wired to it makes the node's outputs fields.
    #[doc(hidden)]
    #[must_use]
    pub fn lifting(self) -> Self {
        Self { takes: Takes::Lifting, ..self }
    }

    /// The same, and without a wire it is that field.
    #[doc(hidden)]
    #[must_use]
    pub fn or_else(self, implicit: Implicit) -> Self {
        Self { implicit: Some(implicit), ..self.lifting() }
    }

    #[doc(hidden)]
    pub fn implicit(&self) -> Option<Implicit> {
        self.implicit
    }

    #[doc(hidden)]
    #[must_use]
    pub fn with_fields(self, record_fields: &'static [RecordField]) -> Self {
        Self { record_fields, ..self }
    }

    #[doc(hidden)]
    pub fn record_fields(&self) -> &'static [RecordField] {
        self.record_fields
    }

    /// Whether it takes a field as well as a single value.
    #[doc(hidden)]
    pub fn takes_fields(&self) -> bool {
        self.takes != Takes::Single
    }

    /// The name that scripts and files use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it carries.
    pub fn value_type(&self) -> Type {
        self.value_type
    }

    /// Its value on a new node.
    pub fn default(&self) -> &Value {
        &self.default
    }

    /// What it is for.
    pub fn description(&self) -> &str {
        self.description
    }

    /// The least and the most that it allows.
    pub fn range(&self) -> Option<(f64, f64)> {
        self.range
    }

    /// Its unit, or nothing.
    pub fn unit(&self) -> &str {
        self.unit
    }

    /// Whether it takes wires.
    pub fn is_wirable(&self) -> bool {
        self.wirable
    }

    #[doc(hidden)]
    pub fn check_range(&self, value: &Value) -> Result<()> {
        let records =
            if let (Value::List(records), [_, ..]) = (value, self.record_fields) { &records[..] } else { &[] };
        for (name, value) in
            records.iter().flat_map(|record| if let Value::Record(fields) = record { &fields[..] } else { &[] })
        {
            self.record_fields
                .iter()
                .filter(|field| field.name == *name)
                .try_for_each(|field| check_within(name, value, field.range))?;
        }
        self.range.map_or(Ok(()), |range| check_within(&self.name, value, range))
    }
}

fn check_within(name: &str, value: &Value, (least, most): (f64, f64)) -> Result<()> {
    if value.all_numbers(&|number| (least..=most).contains(&number)) {
        return Ok(());
    }
    let allowed = if most.is_finite() { format!("from {least} to {most}") } else { format!("at least {least}") };
    Err(Error::refused(format_args!("`{name}` must be {allowed}")))
}

/// An output of a kind.
#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    pub(crate) name: Cow<'static, str>,
    pub(crate) value_type: Type,
    description: &'static str,
    /// On an instance, the id of the output node that it comes from.
    pub(crate) origin: Option<Arc<str>>,
}

impl Output {
    #[doc(hidden)]
    pub fn new<T: PortType>(name: &'static str, description: &'static str) -> Self {
        Self { name: name.into(), value_type: T::TYPE, description: description.trim_ascii(), origin: None }
    }

    /// The name that scripts and files use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it carries.
    pub fn value_type(&self) -> Type {
        self.value_type
    }

    /// What it gives.
    pub fn description(&self) -> &str {
        self.description
    }
}
