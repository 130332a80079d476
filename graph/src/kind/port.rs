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
    /// Equals no port of any kind.
    pub const ABSENT: Self = Self(u32::MAX);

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
    alias: Option<&'static str>,
    pub(crate) value_type: Type,
    pub(crate) default: Value,
    description: Cow<'static, str>,
    range: Option<(f64, f64)>,
    unit: &'static str,
    offered: Option<&'static [&'static str]>,
    pub(crate) is_shadowable: bool,
    /// A format version, and what the input is in older files that do not give it.
    former_default: Option<(u32, Value)>,
    pub(crate) wirable: bool,
    pub(crate) lazy: bool,
    pub(crate) unplaced: bool,
    pub(crate) names_nodes: bool,
    pub(crate) restores_placements: bool,
    pub(crate) restores_locals: bool,
    pub(crate) takes: Takes,
    /// Whether its Rust type is a `FieldInput`.
    pub(crate) is_field_input: bool,
    pub(crate) is_for_target: bool,
    pub(crate) implicit: Option<Implicit>,
    record_fields: &'static [RecordField],
    record_defaults: Option<Value>,
    /// On an instance, the id of the parameter that it comes from. For one that a text names, that name.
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
    /// An input of the type of `default`, for a [`KindBuilder`](crate::KindBuilder).
    // Inlined into the declarations of all kinds, these would be a twentieth of what a web page downloads.
    #[inline(never)]
    pub fn new<T: PortType>(
        name: impl Into<Cow<'static, str>>,
        description: impl Into<Cow<'static, str>>,
        default: T,
    ) -> Self {
        let takes = if T::FIELD { Takes::Field } else { Takes::Single };
        let plain = Self::unchecked(name.into(), description.into(), T::TYPE, default.into_value());
        Self { lazy: T::LAZY, takes, is_field_input: T::FIELD, record_defaults: T::record_defaults(), ..plain }
    }

    /// The same for a type that is known only at run time. Refused if `default` is no literal of that type.
    pub fn of_type(
        name: impl Into<Cow<'static, str>>,
        description: impl Into<Cow<'static, str>>,
        value_type: Type,
        default: Value,
    ) -> Result<Self> {
        let name = name.into();
        let in_default = |error: Error| error.at(format_args!("the default of `{name}`"));
        let default = value_type.convert(default).map_err(in_default)?;
        default.check_literal().map_err(in_default)?;
        Ok(Self::unchecked(name, description.into(), value_type, default))
    }

    pub(crate) fn unchecked(
        name: Cow<'static, str>,
        description: Cow<'static, str>,
        value_type: Type,
        default: Value,
    ) -> Self {
        Self {
            name,
            alias: None,
            names_nodes: false,
            value_type,
            default,
            description: trimmed(description),
            range: None,
            unit: "",
            offered: None,
            is_shadowable: false,
            former_default: None,
            // The type of other ports cannot wait for an evaluation.
            wirable: value_type != <crate::TypeName>::TYPE,
            lazy: false,
            unplaced: false,
            restores_placements: false,
            restores_locals: false,
            takes: Takes::Single,
            is_field_input: false,
            is_for_target: false,
            implicit: None,
            record_fields: &[],
            record_defaults: None,
            origin: None,
        }
    }

    /// Every number must lie within these bounds. A literal outside is refused; a wired value fails the node.
    ///
    /// The values of a field are not checked: clamp those yourself.
    #[must_use]
    #[inline(never)]
    pub fn within(self, least: impl Into<f64>, most: impl Into<f64>) -> Self {
        Self { range: Some((least.into(), most.into())), ..self }
    }

    /// Every number must be at least this, as with [`within`](Self::within).
    #[must_use]
    pub fn at_least(self, least: impl Into<f64>) -> Self {
        self.within(least, f64::INFINITY)
    }

    /// Commands and files may also call it this.
    #[must_use]
    pub fn also_named(self, alias: &'static str) -> Self {
        Self { alias: Some(alias), ..self }
    }

    pub(crate) fn answers_to(&self, name: &str) -> bool {
        self.name == name || self.alias == Some(name)
    }

    /// The unit to show beside it.
    #[must_use]
    #[inline(never)]
    pub fn measured_in(self, unit: &'static str) -> Self {
        Self { unit, ..self }
    }

    /// Menus and the reference show only these of its choices. Files and commands may still give any.
    #[must_use]
    pub fn offering(self, names: &'static [&'static str]) -> Self {
        Self { offered: Some(names), ..self }
    }

    /// The choices to show for it. There are none unless its type is a choice.
    pub fn choices(&self) -> &'static [&'static str] {
        self.offered.unwrap_or_else(|| self.accepted_choices())
    }

    fn accepted_choices(&self) -> &'static [&'static str] {
        if let Type::Choice(names) = self.value_type { names } else { &[] }
    }

    /// For a new input of a modifier that gets ports from a module. A parameter with the same label keeps the name, as
    /// it did before there was this input, which is then `own_` and its name.
    #[must_use]
    pub fn shadowable(self) -> Self {
        Self { is_shadowable: true, ..self }
    }

    /// In a scene file of a format older than `version`, it is `value` unless the file gives it. So a new input can be
    /// on by default, while old files draw what they drew.
    #[must_use]
    pub fn before_version(self, version: u32, value: impl Into<Value>) -> Self {
        Self { former_default: Some((version, value.into())), ..self }
    }

    /// What it is in a file of that format version, where that is not its default.
    pub(crate) fn former_default(&self, file_version: u32) -> Option<&Value> {
        let (version, value) = self.former_default.as_ref()?;
        (file_version < *version).then_some(value)
    }

    pub(crate) fn check_declaration(&self) -> Result<()> {
        if let Some(stray) = self.choices().iter().find(|name| !self.accepted_choices().contains(name)) {
            return Err(Error::refused(format_args!("`{}` offers `{stray}`, which is none of its choices", self.name)));
        }
        if let Some((version, value)) = &self.former_default {
            let in_former = |error: Error| error.at(format_args!("`{}` before version {version}", self.name));
            let value = self.value_type.convert(value.clone()).map_err(in_former)?;
            value.check_literal().and_then(|()| self.check_range(&value)).map_err(in_former)?;
        }
        self.check_range(&self.default)
    }

    /// It takes a literal only.
    #[must_use]
    pub fn unwirable(self) -> Self {
        Self { wirable: false, ..self }
    }

    /// Its text, or each in its list, is an id or a `node.port`. When that node is copied along, it names the copy.
    #[must_use]
    pub fn naming_nodes(self) -> Self {
        Self { names_nodes: true, ..self }
    }

    /// Wired geometry arrives in its source's own space, rather than where it stands in the world.
    #[must_use]
    pub fn unplaced(self) -> Self {
        Self { unplaced: true, ..self }
    }

    /// While this `Bool` is on, the node's [`unplaced`](Self::unplaced) inputs arrive where they stand after all.
    #[must_use]
    pub fn restores_placements(self) -> Self {
        Self { restores_placements: true, ..self.unwirable() }
    }

    /// While this `Bool` is on, the node's [`unplaced`](Self::unplaced) inputs arrive as they stand in their holders.
    #[must_use]
    pub fn restores_locals(self) -> Self {
        Self { restores_locals: true, ..self.unwirable() }
    }

    /// For a [`Chosen`](crate::Chosen) that a value node passes on, as a Switch does: a field that is wired to it
    /// makes the node's outputs fields. The `FieldInput`s of a node that makes fields do so by themselves.
    #[must_use]
    pub fn lifting(self) -> Self {
        Self { takes: Takes::Lifting, ..self }
    }

    /// For a `FieldInput` of a [`Kind::field`](crate::Kind::field) or a [`Kind::function`](crate::Kind::function):
    /// without a wire it is that field, such as the position of each point.
    #[must_use]
    pub fn or_else(self, implicit: Implicit) -> Self {
        Self { implicit: Some(implicit), ..self.lifting() }
    }

    /// For a `FieldInput` of a node that makes fields, which that node evaluates by itself on other geometry. It is no
    /// input of the kernel, and does not make the outputs fields.
    #[must_use]
    pub fn for_target(self) -> Self {
        Self { is_for_target: true, ..self }
    }

    /// The field that it is without a wire.
    pub fn implicit(&self) -> Option<Implicit> {
        self.implicit
    }

    /// Whether it takes a field as well as a single value.
    pub fn takes_fields(&self) -> bool {
        self.takes != Takes::Single
    }

    /// Whether it is of [`Weights`](crate::field::Weights): text that also takes what a mask does.
    pub(crate) fn takes_weights(&self) -> bool {
        self.value_type == Type::Text && self.takes == Takes::Field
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
        &self.description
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

    /// Refuses a value with a number outside its [`range`](Self::range).
    pub fn check_range(&self, value: &Value) -> Result<()> {
        if let Value::List(records) = value
            && !self.record_fields.is_empty()
        {
            for record in records.iter() {
                self.check_record(record)?;
            }
        }
        self.range.map_or(Ok(()), |range| check_within(&self.name, value, range))
    }

    fn check_record(&self, record: &Value) -> Result<()> {
        let Value::Record(fields) = record else { return Ok(()) };
        for (name, value) in fields.iter() {
            if let Some(declared) = self.record_fields.iter().find(|field| field.name == *name) {
                check_within(name, value, declared.range)?;
            }
        }
        Ok(())
    }
}

#[doc(hidden)]
impl Input {
    #[must_use]
    pub fn with_fields(self, record_fields: &'static [RecordField]) -> Self {
        Self { record_fields, ..self }
    }

    pub fn record_fields(&self) -> &'static [RecordField] {
        self.record_fields
    }

    /// What a part of its value is before it is given: an item of its list, or that field of its records.
    pub fn blank(&self, field: Option<&str>, value_type: Type) -> Value {
        let Some(Value::Record(defaults)) = &self.record_defaults else { return value_type.zero() };
        defaults.iter().find(|(name, _)| Some(*name) == field).map_or(value_type.zero(), |(_, value)| value.clone())
    }
}

/// A doc comment starts with a space.
pub(super) fn trimmed(text: Cow<'static, str>) -> Cow<'static, str> {
    match text {
        Cow::Borrowed(text) => text.trim_ascii().into(),
        Cow::Owned(text) => text.trim_ascii().to_owned().into(),
    }
}

pub(crate) fn check_within(name: &str, value: &Value, (least, most): (f64, f64)) -> Result<()> {
    if value.all_numbers(&|number| (least..=most).contains(&number)) {
        return Ok(());
    }
    let allowed = match (least.is_finite(), most.is_finite()) {
        (true, true) => format!("from {least} to {most}"),
        (true, false) => format!("at least {least}"),
        (false, _) => format!("at most {most}"),
    };
    Err(Error::refused(format_args!("`{name}` must be {allowed}")))
}

/// An output of a kind.
#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    pub(crate) name: Cow<'static, str>,
    pub(crate) value_type: Type,
    description: Cow<'static, str>,
    /// On an instance, the id of the output node that it comes from.
    pub(crate) origin: Option<Arc<str>>,
}

impl Output {
    /// An output of that Rust type, for a [`KindBuilder`](crate::KindBuilder).
    #[inline(never)]
    pub fn new<T: PortType>(name: impl Into<Cow<'static, str>>, description: impl Into<Cow<'static, str>>) -> Self {
        Self::of_type(name, description, T::TYPE)
    }

    /// The same for a type that is known only at run time.
    pub fn of_type(
        name: impl Into<Cow<'static, str>>,
        description: impl Into<Cow<'static, str>>,
        value_type: Type,
    ) -> Self {
        Self { name: name.into(), value_type, description: trimmed(description.into()), origin: None }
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
        &self.description
    }
}
