//! Sums and statistics of a field, over all elements or group by group. They add up in double precision.
//!
//! Linked points count once.

use super::groups::{Groups, chosen};
use super::target::on_target;
use super::{AnyElements, NUMBER_TYPES, OwnElements};
use glam::Vec4;
use nestwire_graph::field::{FieldInput, Kernel, MakeField, Sample};
use nestwire_graph::parallel::{BATCH, filled, map_ranges};
use nestwire_graph::{Attribute, Chosen, Geometry, Moment, Result, Type, TypeName, kind};
use std::ops::Range;

/// One channel of each element.
fn numbers_in(values: &Attribute, channel: usize) -> Vec<f64> {
    match values.as_ints() {
        Some(ints) => ints.iter().map(|&int| int as f64).collect(),
        None if values.width() == 1 => values.numbers().iter().map(|&number| number.into()).collect(),
        None => values.numbers().chunks_exact(values.width()).map(|value| value[channel].into()).collect(),
    }
}

fn channels_of(values: &Attribute) -> Vec<Vec<f64>> {
    (0..values.width()).map(|channel| numbers_in(values, channel)).collect()
}

/// An attribute of the sort of `like`, from the number in each channel of each element.
fn attribute_like(like: &Attribute, number_at: impl Fn(usize, usize) -> f64 + Sync) -> Attribute {
    let width = like.width();
    match like.as_ints() {
        Some(ints) => {
            Attribute::ints(like.domain(), filled(ints.len(), |element| number_at(element, 0).round() as i64))
        }
        None if width == 1 => Attribute::from_fn(like.domain(), like.numbers().len(), |own| [number_at(own, 0) as f32]),
        None => Attribute::new(
            like.domain(),
            width,
            filled(like.numbers().len(), |at| number_at(at / width, at % width) as f32),
        ),
    }
}

/// For each group.
fn sums(groups: &Groups, numbers: &[f64]) -> Vec<f64> {
    let mut sums = vec![0.0; groups.count()];
    groups.leaders().for_each(|(element, group)| sums[group] += numbers[element]);
    sums
}

/// For each element, the sum over the earlier ones of its group.
fn sums_before(groups: &Groups, numbers: &[f64]) -> Vec<f64> {
    let mut sums = vec![0.0; groups.count()];
    let mut before = vec![0.0; numbers.len()];
    groups.leaders().for_each(|(element, group)| {
        before[element] = sums[group];
        sums[group] += numbers[element];
    });
    groups.share_with_followers(&mut before, 1);
    before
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
            let groups = Groups::by(whole, &self.group);
            let channels = channels_of(&values);
            let each =
                |sums: fn(&Groups, &[f64]) -> Vec<f64>| Vec::from_iter(channels.iter().map(|own| sums(&groups, own)));
            let running = |counts_own: bool| {
                let before = each(sums_before);
                let own = |element: usize, channel: usize| if counts_own { channels[channel][element] } else { 0.0 };
                attribute_like(&values, |element, channel| before[channel][element] + own(element, channel))
            };
            let total = || {
                let totals = each(sums);
                attribute_like(&values, |element, channel| totals[channel][groups.group_of(element)])
            };
            Ok(whole.outputs(&[&|| running(false), &|| running(true), &total]))
        });
        Ok(kernel.gathering(&field).gathering(&group))
    }
}

/// In the order of the outputs.
#[derive(Clone, Copy)]
enum Figure {
    Min,
    Max,
    Sum,
    Mean,
    Median,
    Deviation,
}

impl Figure {
    const ALL: [Self; 6] = [Self::Min, Self::Max, Self::Sum, Self::Mean, Self::Median, Self::Deviation];

    /// Of some of the numbers. It is zero of none.
    fn of(self, all: &[f64], members: &[u32]) -> f64 {
        let numbers = members.iter().map(|&member| all[member as usize]);
        let count = members.len();
        match self {
            _ if count == 0 => 0.0,
            Self::Min => numbers.min_by(f64::total_cmp).unwrap_or(0.0),
            Self::Max => numbers.max_by(f64::total_cmp).unwrap_or(0.0),
            Self::Sum => numbers.sum(),
            Self::Mean => Self::Sum.of(all, members) / count as f64,
            Self::Median => {
                let mut numbers = Vec::from_iter(numbers);
                let (below, &mut upper, _) = numbers.select_nth_unstable_by(count / 2, f64::total_cmp);
                let lower = if count % 2 == 1 { None } else { below.iter().copied().max_by(f64::total_cmp) };
                lower.unwrap_or(upper).midpoint(upper)
            }
            Self::Deviation => {
                let mean = Self::Mean.of(all, members);
                (numbers.map(|number| (number - mean).powi(2)).sum::<f64>() / count as f64).sqrt()
            }
        }
    }

    /// For each group. Sums need no lists of members.
    fn of_groups(self, groups: &Groups, numbers: &[f64]) -> Vec<f64> {
        match self {
            Self::Sum => sums(groups, numbers),
            Self::Mean => {
                sums(groups, numbers).iter().zip(sizes(groups)).map(|(sum, size)| sum / size as f64).collect()
            }
            _ => map_ranges(groups.count(), 64, |some| {
                Vec::from_iter(some.map(|group| self.of(numbers, groups.members(group))))
            })
            .concat(),
        }
    }
}

fn sizes(groups: &Groups) -> Vec<i64> {
    let mut sizes = vec![0; groups.count()];
    groups.leaders().for_each(|(_, group)| sizes[group] += 1);
    sizes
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
            let groups = Groups::by(whole, &self.group);
            let channels = channels_of(&values);
            let column = |figure: Figure| {
                let figures = Vec::from_iter(channels.iter().map(|numbers| figure.of_groups(&groups, numbers)));
                attribute_like(&values, |element, channel| figures[channel][groups.group_of(element)])
            };
            let counts = || {
                let sizes = sizes(&groups);
                Attribute::ints(values.domain(), filled(channels[0].len(), |element| sizes[groups.group_of(element)]))
            };
            let [min, max, sum, mean, median, deviation] = Figure::ALL.map(|figure| move || column(figure));
            let ranks = || Attribute::ints(values.domain(), ranks(&groups, &channels[0]));
            Ok(whole.outputs(&[&min, &max, &sum, &mean, &median, &deviation, &counts, &ranks]))
        });
        Ok(kernel.gathering(&field).gathering(&group))
    }
}

fn ranks(groups: &Groups, numbers: &[f64]) -> Vec<i64> {
    let mut ranks = vec![0; numbers.len()];
    for members in groups.iter() {
        let mut in_order = Vec::from_iter(members.iter().map(|&member| (numbers[member as usize] + 0.0, member)));
        in_order.sort_by(|a, b| a.0.total_cmp(&b.0));
        for ((_, member), rank) in in_order.into_iter().zip(0..) {
            ranks[member as usize] = rank;
        }
    }
    groups.share_with_followers(&mut ranks, 1);
    ranks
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
        let in_a_batch = if members.len() < BATCH { Figure::ALL.len() } else { 1 };
        let summary = |all: &Vec<f64>| {
            let of_some =
                |some: Range<usize>| Vec::from_iter(Figure::ALL[some].iter().map(|own| own.of(all, &members)));
            map_ranges(Figure::ALL.len(), in_a_batch, of_some).concat()
        };
        let summaries = Vec::from_iter(channels_of(&values).iter().map(summary));
        let [min, max, sum, mean, median, deviation] = std::array::from_fn(|figure| match &summaries[..] {
            [only] => Sample::from(only[figure]),
            _ => Vec4::from_array(std::array::from_fn(|at| summaries.get(at).map_or(0.0, |own| own[figure] as f32)))
                .into(),
        });
        let count = members.len() as i64;
        Ok(Kernel::new(move |_, outputs| outputs.fill(|_| (min, max, sum, mean, median, deviation, count))))
    }
}
