//! Neighbours through space among the elements that a field is read on, each group by itself.

use super::groups::Groups;
use super::info::numbers;
use crate::spatial::Spaced;
use crate::spatial::kd_tree::KdTree;
use glam::{DVec3, Vec3};
use nestwire_graph::field::{FieldInput, Implicit, Kernel, MakeField};
use nestwire_graph::{Attribute, Moment, Result, kind};
use rayon::prelude::*;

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
            let groups = Groups::of(whole.elements(), &whole.values(&self.group));
            let mut found = vec![None; places.len()];
            for members in groups.iter() {
                for (&member, other) in members.iter().zip(neighbours(members, &places, self.rank as usize)) {
                    found[member as usize] = other;
                }
            }
            groups.share_with_followers(&mut found, 1);
            let others = || found.iter().zip(&places).map(|(other, &own)| other.map_or(own, |at| places[at as usize]));
            Ok(vec![
                Attribute::ints(domain, found.iter().map(|other| other.map_or(-1, i64::from)).collect()),
                numbers(domain, others().zip(&places).map(|(other, own)| other.distance(*own))),
                Attribute::floats(domain, others()),
            ])
        });
        Ok(kernel.gathering(&group).gathering(&from))
    }
}

fn neighbours(members: &[u32], places: &[Vec3], rank: usize) -> Vec<Option<u32>> {
    let tree = KdTree::new(members.iter().map(|&member| (places[member as usize], member)));
    let search = |found: &mut Vec<_>, &member: &u32| {
        tree.nearest(places[member as usize], rank + 1, found);
        found.iter().map(|&(_, other)| other).filter(|&other| other != member).nth(rank - 1)
    };
    members.par_iter().with_min_len(1024).map_init(Vec::new, search).collect()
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
            let groups = Groups::of(whole.elements(), &whole.values(&self.group));
            let mut firsts = Vec::from_iter(0..places.len() as i64);
            for members in groups.iter() {
                let mut spaced = Spaced::new(self.distance as f32);
                for &member in members.iter().filter(|&&member| places[member as usize].is_finite()) {
                    firsts[member as usize] = spaced.join(places[member as usize], member).into();
                }
            }
            groups.share_with_followers(&mut firsts, 1);
            Ok(vec![Attribute::ints(whole.elements().domain(), firsts)])
        });
        Ok(kernel.gathering(&group).gathering(&from))
    }
}
