//! Links: points that a file keeps apart, for the sake of their UVs or normals, and that are one point of the surface.
//!
//! Linked points always have the same position. The first of them is their leader, and the others follow it.

use crate::{Attribute, Domain, Error, Mesh, Result, Stencils};
use glam::Vec3;
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Links {
    /// For each point. It is empty if no point is linked.
    leaders: Vec<u32>,
    /// The points that are not their own leaders.
    followers: Vec<u32>,
}

impl Links {
    /// From the leader of each point, which is its own leader.
    pub fn new(leaders: Vec<u32>) -> Self {
        let followers = Vec::from_iter((0..leaders.len() as u32).filter(|&point| leaders[point as usize] != point));
        if followers.is_empty() { Self::default() } else { Self { leaders, followers } }
    }

    #[inline]
    pub fn leader(&self, point: u32) -> u32 {
        self.leaders.get(point as usize).copied().unwrap_or(point)
    }

    /// For each point, or none if no point is linked.
    pub fn leaders(&self) -> &[u32] {
        &self.leaders
    }

    /// Each follower, with its leader.
    pub fn pairs(&self) -> impl ExactSizeIterator<Item = (usize, usize)> + Clone {
        self.followers.iter().map(|&point| (point as usize, self.leaders[point as usize] as usize))
    }

    /// The links that are left at those positions, unless all are.
    pub fn after_moving(&self, positions: &[Vec3]) -> Option<Self> {
        if self.pairs().all(|(follower, leader)| positions[follower] == positions[leader]) {
            return None;
        }
        let mut firsts = FxHashMap::default();
        let leader_of = |(point, &leader): (u32, &u32)| {
            *firsts.entry((leader, position_bits(positions[point as usize]))).or_insert(point)
        };
        Some(Self::new((0..).zip(&self.leaders).map(leader_of).collect()))
    }
}

/// Equal for equal positions: adding zero turns -0 into 0.
pub fn position_bits(position: Vec3) -> [u32; 3] {
    (position + 0.0).to_array().map(f32::to_bits)
}

/// Refuses leaders that are not, for each of that many points, itself or an earlier point that leads itself.
pub fn check_leaders(leaders: &[u32], points: usize) -> Result<()> {
    if leaders.len() != points {
        return Err(Error::refused(format_args!("{} leaders for {points} points", leaders.len())));
    }
    for (point, &leader) in leaders.iter().enumerate() {
        if leader as usize > point || leaders[leader as usize] != leader {
            let message = format_args!("point {point} follows point {leader}, which is no earlier leader");
            return Err(Error::refused(message));
        }
    }
    Ok(())
}

impl Mesh {
    /// Whether any points are linked: kept apart for their attributes, but one point of the surface.
    #[inline]
    pub fn has_links(&self) -> bool {
        !self.topology.links.followers.is_empty()
    }

    /// The first of the points that a point is linked to, or else itself.
    #[inline]
    pub fn leader(&self, point: u32) -> u32 {
        self.topology.links.leader(point)
    }

    /// Each point that follows another, with its leader.
    pub fn links(&self) -> impl ExactSizeIterator<Item = (usize, usize)> + Clone {
        self.topology.links.pairs()
    }

    /// The same mesh with just these links: for each point its leader, which is itself or an earlier point in its
    /// place.
    pub fn with_links(&self, leaders: Vec<u32>) -> Result<Self> {
        check_leaders(&leaders, self.positions().len())?;
        let links = Links::new(leaders);
        let is_apart = |&(follower, leader): &(usize, usize)| self.positions()[follower] != self.positions()[leader];
        if let Some((follower, leader)) = links.pairs().find(is_apart) {
            return Err(Error::refused(format_args!("the linked points {leader} and {follower} are not in one place")));
        }
        Ok(self.relinked(links))
    }

    /// The same mesh with every point on its own.
    #[must_use]
    pub fn unlinked(&self) -> Self {
        self.relinked(Links::default())
    }

    pub(crate) fn relinked(&self, links: Links) -> Self {
        if links == self.topology.links {
            return self.clone();
        }
        let mut relinked = self.clone();
        relinked.topology = Arc::new(self.topology.relinked(links));
        relinked.forget_normals();
        if self.has_attribute_on(Domain::Edge) {
            let edges = Stencils::picking(relinked.first_per_edge(self.adjacency().edges_of_half_edges()));
            let on_edges = self.attributes().filter(|(_, attribute)| attribute.domain() == Domain::Edge);
            for (name, attribute) in on_edges {
                relinked.replace_attribute(name, edges.carry(attribute));
            }
        }
        relinked
    }

    /// From a value for each half-edge, that of the first along each edge.
    pub(crate) fn first_per_edge(&self, of_half_edges: &[u32]) -> Vec<u32> {
        let mut firsts = Vec::new();
        for (&edge, &value) in self.adjacency().edges_of_half_edges().iter().zip(of_half_edges) {
            // Edges are numbered in order of first use.
            if edge as usize == firsts.len() {
                firsts.push(value);
            }
        }
        firsts
    }

    /// An attribute on points with one value for the points that are linked: the mean of floats, or else the leader's.
    pub fn evened(&self, attribute: &Attribute) -> Attribute {
        if attribute.domain() != Domain::Point || !attribute.differs_within(self.links()) {
            return attribute.clone();
        }
        let points = 0..self.positions().len() as u32;
        let members = super::Buckets::new(points.len(), points.clone().map(|point| (self.leader(point), point)));
        let mut means = Stencils::default();
        for point in points.clone() {
            // Only a leader has members.
            let members = members.get(point);
            let pairs = members.iter().map(|&member| (member as usize, point as usize));
            // The mean of equal numbers could be off by a bit.
            let members = if attribute.differs_within(pairs) { members } else { &[point] };
            means.push(members.iter().map(|&member| (member, 1.0 / members.len() as f32)));
        }
        Stencils::picking(points.map(|point| self.leader(point))).carry(&means.carry(attribute))
    }
}

impl Attribute {
    /// Whether the two elements of any pair have different values.
    pub(crate) fn differs_within(&self, mut pairs: impl Iterator<Item = (usize, usize)>) -> bool {
        match self.as_ints() {
            Some(ints) => pairs.any(|(a, b)| ints[a] != ints[b]),
            None => pairs.any(|(a, b)| self.get(a) != self.get(b)),
        }
    }
}
