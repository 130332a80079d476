//! Elements in groups, by a number that each has. Linked points count once.

use nestwire_graph::Domain;
use nestwire_graph::field::{Elements, FieldInput, Whole};
use nestwire_graph::geometry::Buckets;
use nestwire_graph::parallel::{filled, numbers_where};
use std::sync::OnceLock;

/// The elements that have the same number, each in their own order. Some groups may be empty.
pub struct Groups<'a> {
    elements: &'a Elements<'a>,
    /// For each element. They count up in the order of their numbers.
    of_element: Vec<u32>,
    count: usize,
    members: OnceLock<Buckets<u32>>,
}

/// Whether an element counts by itself, and is not a point that follows another.
#[inline]
pub fn leads(elements: &Elements, element: usize) -> bool {
    elements.domain() != Domain::Point || elements.mesh().leader(element as u32) as usize == element
}

impl<'a> Groups<'a> {
    /// By a gathered input.
    pub fn by(whole: &Whole<'a>, input: &FieldInput<i64>) -> Self {
        let elements = whole.elements();
        match whole.single(input) {
            Some(_) => Self { elements, of_element: vec![0; elements.count()], count: 1, members: OnceLock::new() },
            None => Self::of(elements, &whole.values(input)),
        }
    }

    pub fn of(elements: &'a Elements<'a>, numbers: &[i64]) -> Self {
        let (least, most) =
            numbers.iter().fold((i64::MAX, i64::MIN), |(least, most), &own| (least.min(own), most.max(own)));
        let span = most.abs_diff(least);
        if span < numbers.len() as u64 {
            let of_element = numbers.iter().map(|number| (number - least) as u32).collect();
            return Self { elements, of_element, count: span as usize + 1, members: OnceLock::new() };
        }
        let mut distinct = numbers.to_vec();
        distinct.sort_unstable();
        distinct.dedup();
        let of_element = filled(numbers.len(), |own| distinct.partition_point(|&other| other < numbers[own]) as u32);
        Self { elements, of_element, count: distinct.len(), members: OnceLock::new() }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    #[inline]
    pub fn group_of(&self, element: usize) -> usize {
        self.of_element[element] as usize
    }

    /// Each element that counts, in order, with its group.
    pub fn leaders(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        let all = self.of_element.iter().enumerate().map(|(element, &group)| (element, group as usize));
        all.filter(|&(element, _)| leads(self.elements, element))
    }

    pub fn members(&self, group: usize) -> &[u32] {
        let entries = || self.leaders().map(|(element, group)| (group as u32, element as u32));
        self.members.get_or_init(|| Buckets::new(self.count, entries())).get(group as u32)
    }

    /// Those that are not empty, in the order of their numbers.
    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.count).map(|group| self.members(group)).filter(|members| !members.is_empty())
    }

    /// Gives linked points their leader's value, of which each element has `width`.
    pub fn share_with_followers<T: Copy>(&self, values: &mut [T], width: usize) {
        for (follower, leader) in self.elements.mesh().links().filter(|&(follower, _)| !leads(self.elements, follower))
        {
            values.copy_within(leader * width..(leader + 1) * width, follower * width);
        }
    }
}

/// The elements that a mask selects, with linked points once.
pub fn chosen(mask: &FieldInput<f64>, elements: &Elements) -> Vec<u32> {
    if mask.single().is_some_and(|share| share >= 0.5) && !elements.mesh().has_links() {
        return Vec::from_iter(0..elements.count() as u32);
    }
    let is_chosen = mask.selected(elements);
    numbers_where(is_chosen.len(), |element| is_chosen[element] & leads(elements, element))
}
