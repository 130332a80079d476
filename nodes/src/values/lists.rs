//! Lists. An input of a list takes several wires, which is how one is put together.

use crate::fields::groups::chosen;
use crate::fields::target::on_target;
use crate::fields::{AnyElements, FIELD_TYPES};
use crate::radix::{float_key, order_by};
use nestwire_graph::field::{FieldInput, Sample};
use nestwire_graph::{Chosen, Compute, Geometry, Kind, Moment, PortType, Result, Type, TypeName, Value, kind};
use std::sync::Arc;

pub fn kinds() -> Vec<Kind> {
    vec![Kind::value::<ListItem>(), Kind::value::<FieldToList>()]
}

/// A `Vec<Chosen>` that shares its items with the wire, since a list may have millions.
#[derive(Default)]
struct Items(Arc<[Value]>);

impl PortType for Items {
    const TYPE: Type = Vec::<Chosen>::TYPE;

    fn from_value(value: &Value) -> Option<Self> {
        if let Value::List(items) = value { Some(Self(items.clone())) } else { None }
    }

    fn into_value(self) -> Value {
        Value::List(self.0)
    }
}

kind! {
    /// One item of a list, or one of the wires that lead here.
    struct ListItem {
        /// Of the items.
        value_type as "type": TypeName = TypeName::Float,
        /// The items.
        #[port(unplaced())]
        list: Items = Items::default(),
        /// From 0. It wraps around, so -1 is the last.
        index: i64 = 0,
    } -> {
        /// That item. Of an empty list, it is zero or nothing.
        item: Chosen,
        /// How many there are.
        count: i64,
    }
}

impl Compute for ListItem {
    fn compute(self, _: &mut Moment) -> Result<(Chosen, i64)> {
        let count = self.list.0.len() as i64;
        let item = self.index.checked_rem_euclid(count).map(|index| self.list.0[index as usize].clone());
        Ok((Chosen(item.unwrap_or_else(|| Type::from(self.value_type).zero())), count))
    }
}

kind! {
    /// The values of a field on some geometry, as a list.
    struct FieldToList {
        /// What to read, where it stands.
        of: Geometry = Geometry::default(),
        /// It is read on that.
        field: FieldInput<Chosen> = FieldInput::all(Chosen::default()),
        /// Of the field.
        #[port(offering(FIELD_TYPES))]
        value_type as "type": TypeName = TypeName::Float,
        /// What it is read on.
        elements: AnyElements = AnyElements::Points,
        /// Only the elements on which this is a half or more are listed.
        mask: FieldInput<f64> = FieldInput::all(1.0),
        /// They are sorted by this, the least first.
        order: FieldInput<f64> = FieldInput::all(0.0),
    } -> {
        /// The values.
        list: Items,
    }
}

impl Compute for FieldToList {
    fn compute(self, moment: &mut Moment) -> Result<Items> {
        let value_type = Type::from(self.value_type);
        on_target(&self.of, self.elements.domain(), moment, |elements| {
            let values = self.field.to_attribute(elements, value_type)?;
            let mut listed = chosen(&self.mask, elements);
            if self.order.single().is_none() {
                let keys = self.order.on(elements);
                let in_order = order_by(listed.len(), |own| float_key(keys[listed[own] as usize]));
                listed = in_order.into_iter().map(|own| listed[own as usize]).collect();
            }
            Ok(Items(
                listed.iter().map(|&element| Sample::at(&values, element as usize).to_value(value_type)).collect(),
            ))
        })
    }
}
