//! Sums and statistics of a field, over all elements or group by group. They add up in double precision.
//!
//! Linked points count once.

use super::target::on_target;
use super::{AnyElements, NUMBER_TYPES, OwnElements};
use glam::Vec4;
use nestwire_graph::field::{Elements, FieldInput, Kernel, MakeField, Sample};
use nestwire_graph::{Attribute, Chosen, Domain, Geometry, Moment, Result, Type, TypeName, kind};
use rayon::prelude::*;

/// The elements that have the same number, each in their own order.
pub struct Groups {
    members: Vec<u32>,
    ends: Vec<usize>,
    /// Each point that is left out for being linked, with its leader.
    followers: Vec<(usize, usize)>,
}

/// Whether an element counts by itself, and is not a point that follows another.
pub fn leads(elements: &Elements, element: usize) -> bool {
    elements.domain() != Domain::Point || elements.mesh().leader(element as u32) as usize == element
}

impl Groups {
    pub fn of(elements: &Elements, numbers: &[i64]) -> Self {
        let number = |member: &u32| numbers[*member as usize];
        let mut members = Vec::from_iter((0..numbers.len() as u32).filter(|&own| leads(elements, own as usize)));
        members.par_sort_by_key(number);
        let mut ends = vec![0];
        for group in members.chunk_by(|a, b| number(a) == number(b)) {
            ends.push(ends[ends.len() - 1] + group.len());
        }
        let links = elements.mesh().links().filter(|&(follower, _)| !leads(elements, follower));
        Self { members, ends, followers: links.collect() }
    }

    /// In the order of their numbers.
    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        self.ends.array_windows().map(|&[start, end]| &self.members[start..end])
    }

    /// Gives linked points their leader's value, of which each element has `width`.
    pub fn share_with_followers<T: Copy>(&self, values: &mut [T], width: usize) {
        for &(follower, leader) in &self.followers {
            values.copy_within(leader * width..(leader + 1) * width, follower * width);
        }
    }

    /// Numbers for each element, as an attribute of the sort of `like`.
    fn attribute(&self, mut numbers: Vec<f64>, like: &Attribute) -> Attribute {
        self.share_with_followers(&mut numbers, like.width());
        match like.exact_type() {
            Some(_) => Attribute::ints(like.domain(), numbers.into_iter().map(|own| own.round() as i64).collect()),
            None => Attribute::new(like.domain(), like.width(), numbers.into_iter().map(|own| own as f32).collect()),
        }
    }
}

fn number_at(values: &Attribute, element: u32, channel: usize) -> f64 {
    values.as_ints().map_or_else(|| values.get(element as usize)[channel].into(), |ints| ints[element as usize] as f64)
}

kind! {
    /// Adds a field up from element to element, as for stacking things of different sizes.
    pub struct Accumulate {
        /// What to add.
        field: FieldInput<Chosen> = FieldInput::all(Chosen::default()),
        /// Elements with the same number here have a sum of their own.
        group: FieldInput<i64> = FieldInput::all(0),
        /// What it is worked out on.
        elements: OwnElements = OwnElements::Own,
        /// Of the field.
        #[port(offering(NUMBER_TYPES))]
        value_type as "type": TypeName = TypeName::Float,
    } -> {
        /// The sum over the earlier elements of the group.
        before: Chosen,
        /// The same with this one.
        through: Chosen,
        /// The sum over the whole group.
        total: Chosen,
    }
}

impl MakeField for Accumulate {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        let field = self.field.clone();
        let group = self.group.clone();
        let kernel = Kernel::whole(self.elements.domain(), move |whole| {
            let values = whole.attribute(&self.field, self.value_type.into());
            let groups = Groups::of(whole.elements(), &whole.values(&self.group));
            let width = values.width();
            let [mut before, mut through, mut totals] = [(); 3].map(|()| vec![0.0; whole.elements().count() * width]);
            for (members, channel) in groups.iter().flat_map(|members| (0..width).map(move |own| (members, own))) {
                let mut sum = 0.0;
                for &member in members {
                    before[member as usize * width + channel] = sum;
                    sum += number_at(&values, member, channel);
                    through[member as usize * width + channel] = sum;
                }
                members.iter().for_each(|&member| totals[member as usize * width + channel] = sum);
            }
            Ok([before, through, totals].map(|sums| groups.attribute(sums, &values)).into())
        });
        Ok(kernel.gathering(&field).gathering(&group))
    }
}

/// The least, the greatest, the sum, the mean, the median and the standard deviation. All are zero of nothing.
fn summary(values: &Attribute, members: &[u32], channel: usize) -> [f64; 6] {
    let mut numbers = Vec::from_iter(members.iter().map(|&member| number_at(values, member, channel)));
    let count = numbers.len();
    if count == 0 {
        return [0.0; 6];
    }
    let sum: f64 = numbers.iter().sum();
    let mean = sum / count as f64;
    let variance = numbers.iter().map(|number| (number - mean).powi(2)).sum::<f64>() / count as f64;
    numbers.par_sort_unstable_by(f64::total_cmp);
    let median = numbers[(count - 1) / 2].midpoint(numbers[count / 2]);
    [numbers[0], numbers[count - 1], sum, mean, median, variance.sqrt()]
}

kind! {
    /// What a field comes to over all elements, or over each one's group. A vector is taken axis by axis.
    pub struct GroupStatistic {
        /// The field.
        field: FieldInput<Chosen> = FieldInput::all(Chosen::default()),
        /// Elements with the same number here, such as the `index` of an Island, are taken together.
        group: FieldInput<i64> = FieldInput::all(0),
        /// What it is worked out on.
        elements: OwnElements = OwnElements::Own,
        /// Of the field.
        #[port(offering(NUMBER_TYPES))]
        value_type as "type": TypeName = TypeName::Float,
    } -> {
        /// The least.
        min: Chosen,
        /// The greatest.
        max: Chosen,
        /// All together.
        sum: Chosen,
        /// The sum over the count.
        mean: Chosen,
        /// Half are below it.
        median: Chosen,
        /// The standard deviation.
        deviation: Chosen,
        /// How many elements the group has.
        count: i64,
        /// The place of this element among them, from 0 for the least. A vector goes by its X.
        rank: i64,
    }
}

impl MakeField for GroupStatistic {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        let field = self.field.clone();
        let group = self.group.clone();
        let kernel = Kernel::whole(self.elements.domain(), move |whole| {
            let values = whole.attribute(&self.field, self.value_type.into());
            let groups = Groups::of(whole.elements(), &whole.values(&self.group));
            let width = values.width();
            let mut columns = [(); 6].map(|()| vec![0.0; whole.elements().count() * width]);
            for (members, channel) in groups.iter().flat_map(|members| (0..width).map(move |own| (members, own))) {
                for (column, figure) in columns.iter_mut().zip(summary(&values, members, channel)) {
                    members.iter().for_each(|&member| column[member as usize * width + channel] = figure);
                }
            }
            let columns = columns.map(|column| groups.attribute(column, &values));
            Ok(columns.into_iter().chain(counts_and_ranks(&groups, &values, whole.elements().count())).collect())
        });
        Ok(kernel.gathering(&field).gathering(&group))
    }
}

fn counts_and_ranks(groups: &Groups, values: &Attribute, elements: usize) -> [Attribute; 2] {
    let mut counts = vec![0; elements];
    let mut ranks = vec![0; elements];
    for members in groups.iter() {
        let mut in_order = Vec::from_iter(members.iter().map(|&member| (number_at(values, member, 0) + 0.0, member)));
        in_order.par_sort_by(|a, b| a.0.total_cmp(&b.0));
        for ((_, member), rank) in in_order.into_iter().zip(0..) {
            counts[member as usize] = members.len() as i64;
            ranks[member as usize] = rank;
        }
    }
    [counts, ranks].map(|mut ints| {
        groups.share_with_followers(&mut ints, 1);
        Attribute::ints(values.domain(), ints)
    })
}

kind! {
    /// What a field comes to over some geometry, as single values. A vector is taken axis by axis.
    pub struct Statistic {
        /// What to measure, where it stands in the world.
        of: Geometry = Geometry::default(),
        /// It is read on that.
        #[port(for_target())]
        field: FieldInput<Chosen> = FieldInput::all(Chosen::default()),
        /// What it is read on.
        elements: AnyElements = AnyElements::Points,
        /// Only the elements on which this is a half or more count.
        #[port(for_target())]
        mask: FieldInput<f64> = FieldInput::all(1.0),
        /// Of the field.
        #[port(offering(NUMBER_TYPES))]
        value_type as "type": TypeName = TypeName::Float,
    } -> {
        /// The least. Like all others, it is 0 if no element counts.
        min: Chosen,
        /// The greatest.
        max: Chosen,
        /// All together.
        sum: Chosen,
        /// The sum over the count.
        mean: Chosen,
        /// Half are below it.
        median: Chosen,
        /// The standard deviation.
        deviation: Chosen,
        /// How many elements count.
        count: i64,
    }
}

impl MakeField for Statistic {
    fn kernel(self, moment: &mut Moment) -> Result<Kernel<Self>> {
        let value_type = Type::from(self.value_type);
        let (values, members) = on_target(&self.of, self.elements.domain(), moment, |elements| {
            Ok((self.field.to_attribute(elements, value_type)?, chosen(&self.mask, elements)))
        })?;
        let summaries = Vec::from_iter((0..values.width()).map(|channel| summary(&values, &members, channel)));
        let [min, max, sum, mean, median, deviation] = std::array::from_fn(|figure| match &summaries[..] {
            [only] => Sample::from(only[figure]),
            _ => Vec4::from_array(std::array::from_fn(|at| summaries.get(at).map_or(0.0, |own| own[figure] as f32)))
                .into(),
        });
        let count = members.len() as i64;
        Ok(Kernel::new(move |_, outputs| outputs.fill(|_| (min, max, sum, mean, median, deviation, count))))
    }
}

/// The elements that a mask selects, with linked points once.
pub fn chosen(mask: &FieldInput<f64>, elements: &Elements) -> Vec<u32> {
    let is_chosen = mask.selected(elements);
    (0..is_chosen.len()).filter(|&own| is_chosen[own] && leads(elements, own)).map(|own| own as u32).collect()
}
