//! Neighbours through space among the elements that a field is read on, each group by itself.

use super::groups::Groups;
use crate::spatial::first_within;
use crate::spatial::kd_tree::KdTree;
use glam::{DVec3, Vec3};
use nestwire_graph::field::{FieldInput, Implicit, Kernel, MakeField};
use nestwire_graph::parallel::{filled, map_ranges};
use nestwire_graph::{Attribute, Moment, Result, kind};

kind! {
    /// The nearest other element of the same geometry, through space.
    pub struct Nearest {
        /// 1 is the nearest, 2 the next, and so on.
        #[port(within(1, 256))]
        rank: u32 = 1,
        /// Only elements with the same number here find each other.
        group: FieldInput<i64> = FieldInput::all(0),
        /// Where each element is.
        #[port(or_else(Implicit::Position), measured_in("m"))]
        from: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
    } -> {
        /// Its number, or -1 if there are too few.
        index: i64,
        /// How far it is, or 0.
        distance: f64,
        /// Where it is, or else where this element is.
        position: DVec3,
    }
}

impl MakeField for Nearest {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        let group = self.group.clone();
        let from = self.from.clone();
        let kernel = Kernel::whole(None, move |whole| {
            let domain = whole.elements().domain();
            let places = whole.values(&self.from);
            let groups = Groups::by(whole, &self.group);
            let mut found = vec![None; places.len()];
            for members in groups.iter() {
                for (member, other) in neighbours(members, &places, self.rank as usize) {
                    found[member as usize] = other;
                }
            }
            groups.share_with_followers(&mut found, 1);
            let other = |own: usize| places[found[own].map_or(own, |other| other as usize)];
            Ok(whole.outputs(&[
                &|| Attribute::ints(domain, filled(found.len(), |own| found[own].map_or(-1, i64::from))),
                &|| Attribute::from_fn(domain, found.len(), |own| [other(own).distance(places[own])]),
                &|| Attribute::from_fn(domain, found.len(), other),
            ]))
        });
        Ok(kernel.gathering(&group).gathering(&from))
    }
}

/// Each member that has a place, with the other of that rank.
fn neighbours(members: &[u32], places: &[Vec3], rank: usize) -> impl Iterator<Item = (u32, Option<u32>)> {
    let tree = KdTree::new(members.iter().map(|&member| (places[member as usize], member)));
    // In the tree's own order, one search finds in the cache what the last has read.
    let batches = map_ranges(tree.len(), 1024, |entries| {
        let mut found = Vec::new();
        let search = |(position, member)| {
            tree.nearest(position, rank + 1, &mut found);
            (member, found.iter().map(|&(_, other)| other).filter(|&other| other != member).nth(rank - 1))
        };
        Vec::from_iter(entries.map(|entry| tree.get(entry)).map(search))
    });
    batches.into_iter().flatten()
}

kind! {
    /// Gathers elements that lie close together, as a Weld would join them.
    pub struct Cluster {
        /// Each goes to the first that is this close and has gone to no other.
        #[port(at_least(0), measured_in("m"))]
        distance: f64 = 0.1,
        /// Only elements with the same number here come together.
        group: FieldInput<i64> = FieldInput::all(0),
        /// Where each element is.
        #[port(or_else(Implicit::Position), measured_in("m"))]
        from: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
    } -> {
        /// The number of that first element.
        index: i64,
    }
}

impl MakeField for Cluster {
    fn kernel(self, _: &mut Moment) -> Result<Kernel<Self>> {
        let group = self.group.clone();
        let from = self.from.clone();
        let kernel = Kernel::whole(None, move |whole| {
            let places = whole.values(&self.from);
            let groups = Groups::by(whole, &self.group);
            let mut firsts = Vec::from_iter(0..places.len() as i64);
            for members in groups.iter() {
                let placed =
                    Vec::from_iter(members.iter().map(|&own| own as usize).filter(|&own| places[own].is_finite()));
                let own_places = Vec::from_iter(placed.iter().map(|&member| places[member]));
                for (&member, first) in placed.iter().zip(first_within(&own_places, self.distance as f32)) {
                    firsts[member] = placed[first as usize] as i64;
                }
            }
            groups.share_with_followers(&mut firsts, 1);
            Ok(vec![Attribute::ints(whole.elements().domain(), firsts)])
        });
        Ok(kernel.gathering(&group).gathering(&from))
    }
}
