//! Lists. An input of a list takes several wires, which is how one is put together.

use crate::fields::groups::chosen;
use crate::fields::target::on_target;
use crate::fields::{AnyElements, FIELD_TYPES};
use nestwire_graph::field::{FieldInput, Sample};
use nestwire_graph::{Chosen, Compute, Geometry, Kind, Moment, Result, Type, TypeName, kind};

pub fn kinds() -> Vec<Kind> {
    vec![Kind::value::<ListItem>(), Kind::value::<FieldToList>()]
}

kind! {
    /// One item of a list, or one of the wires that lead here.
    struct ListItem {
        /// Of the items.
        value_type as "type": TypeName = TypeName::Float,
        /// The items.
        #[port(unplaced())]
        list: Vec<Chosen> = Vec::new(),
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
    fn compute(mut self, _: &mut Moment) -> Result<(Chosen, i64)> {
        let count = self.list.len() as i64;
        let item = self.index.checked_rem_euclid(count).map(|index| self.list.swap_remove(index as usize));
        Ok((item.unwrap_or_else(|| Chosen(Type::from(self.value_type).zero())), count))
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
        list: Vec<Chosen>,
    }
}

impl Compute for FieldToList {
    fn compute(self, moment: &mut Moment) -> Result<Vec<Chosen>> {
        let value_type = Type::from(self.value_type);
        on_target(&self.of, self.elements.domain(), moment, |elements| {
            let values = self.field.to_attribute(elements, value_type)?;
            let keys = self.order.on(elements);
            let mut listed = chosen(&self.mask, elements);
            listed.sort_by(|&a, &b| keys[a as usize].total_cmp(&keys[b as usize]));
            Ok(listed.into_iter().map(|own| Chosen(Sample::at(&values, own as usize).to_value(value_type))).collect())
        })
    }
}
