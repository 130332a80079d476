//! What something is over a range of frames, kept only where it changes.

use rustc_hash::FxHashMap;
use std::hash::Hash;

/// Each state with the frame from which it holds. The first also holds before its own.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Timeline<T>(Vec<(i32, T)>);

impl<T> Default for Timeline<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: PartialEq> Timeline<T> {
    pub fn still(state: T) -> Self {
        Self(vec![(0, state)])
    }

    pub fn push(&mut self, frame: i32, state: T) {
        if self.last() != Some(&state) {
            self.0.push((frame, state));
        }
    }
}

impl<T> Timeline<T> {
    pub fn runs(&self) -> &[(i32, T)] {
        &self.0
    }

    pub fn states(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map(|(_, state)| state)
    }

    pub fn last(&self) -> Option<&T> {
        self.0.last().map(|(_, state)| state)
    }

    /// # Panics
    /// If it has no state.
    pub fn at(&self, frame: i32) -> &T {
        &self.0[self.0.partition_point(|(from, _)| *from <= frame).saturating_sub(1)].1
    }

    pub fn map<'a, U: PartialEq>(&'a self, mut change: impl FnMut(&'a T) -> U) -> Timeline<U> {
        self.0.iter().map(|(frame, state)| (*frame, change(state))).collect()
    }
}

impl<T: PartialEq> FromIterator<(i32, T)> for Timeline<T> {
    fn from_iter<Runs: IntoIterator<Item = (i32, T)>>(runs: Runs) -> Self {
        let mut timeline = Self::default();
        for (frame, state) in runs {
            timeline.push(frame, state);
        }
        timeline
    }
}

/// Things that come and go, each known by a key, in order of their first appearance.
pub struct Cast<Key, T> {
    pub members: Vec<Member<Key, T>>,
    indices: FxHashMap<Key, usize>,
    first_frame: Option<i32>,
}

pub struct Member<Key, T> {
    pub key: Key,
    pub states: Timeline<T>,
    pub is_there: Timeline<bool>,
}

impl<Key, T> Default for Cast<Key, T> {
    fn default() -> Self {
        Self { members: Vec::new(), indices: FxHashMap::default(), first_frame: None }
    }
}

impl<Key: Clone + Eq + Hash, T: PartialEq> Cast<Key, T> {
    /// All that is there from that frame on.
    pub fn record(&mut self, frame: i32, present: impl IntoIterator<Item = (Key, T)>) {
        let first_frame = *self.first_frame.get_or_insert(frame);
        let mut is_there = vec![false; self.members.len()];
        for (key, state) in present {
            let index = *self.indices.entry(key.clone()).or_insert(self.members.len());
            if index == self.members.len() {
                let is_there = Timeline(vec![(first_frame, frame == first_frame)]);
                self.members.push(Member { key, states: Timeline::default(), is_there });
            }
            self.members[index].states.push(frame, state);
            is_there.resize(self.members.len(), false);
            is_there[index] = true;
        }
        for (member, is_there) in self.members.iter_mut().zip(is_there) {
            member.is_there.push(frame, is_there);
        }
    }

    pub fn index_of(&self, key: &Key) -> Option<usize> {
        self.indices.get(key).copied()
    }
}
