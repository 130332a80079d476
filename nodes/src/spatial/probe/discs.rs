//! A flat cylinder around each child of a tree, turned as its surface is.
//!
//! Boxes stick out of a slanted surface by their own size. From afar, about the square root of all boxes are then nearer
//! than the nearest triangle. A disc is only as thick as its surface is curved, so a few remain on each level.

use super::tree::{Child, Leaf, Node, Tree};
use crate::spatial::wide::Wide;
use glam::{Vec3, Vec4};
use nestwire_graph::parallel::in_batches;

/// A disc is larger by this share of its coordinates, for the rounding of its centre.
const MARGIN: f32 = 2.0 * f32::EPSILON;

/// Those of the children of one node.
#[derive(Clone, Copy, Default)]
pub struct Discs {
    centres: Wide,
    /// Unit length. Zero makes it a ball, as around points or lines.
    normals: Wide,
    half_heights: Vec4,
    radii: Vec4,
}

#[derive(Clone, Copy, Default)]
struct Disc {
    centre: Vec3,
    normal: Vec3,
    half_height: f32,
    radius: f32,
}

impl Discs {
    /// For each node.
    pub fn of(tree: &Tree) -> Vec<Self> {
        let mut all = vec![Self::default(); tree.nodes.len()];
        for level in tree.levels.iter().rev() {
            let (own, deeper) = all[level.start..].split_at_mut(level.len());
            let of_child = |node: &Node, lane: usize| {
                let bounds = node.bounds.each_ref().map(|corner| corner.lane(lane));
                match node.children[lane].node_or_leaf() {
                    _ if node.children[lane] == Child::NONE => Disc::default(),
                    Ok(inner) => Disc::around_discs(&deeper[inner - level.end], &tree.nodes[inner], bounds),
                    Err(leaf) => Disc::around_leaf(&tree.leaves[leaf], bounds),
                }
            };
            in_batches(own, |nodes, own| {
                for (discs, node) in own.iter_mut().zip(&tree.nodes[level.start..][nodes]) {
                    let four = [0, 1, 2, 3].map(|lane| of_child(node, lane));
                    *discs = Self {
                        centres: Wide::of(four.map(|disc| disc.centre)),
                        normals: Wide::of(four.map(|disc| disc.normal)),
                        half_heights: four.map(|disc| disc.half_height).into(),
                        radii: four.map(|disc| disc.radius).into(),
                    };
                }
            });
        }
        all
    }

    /// From a place to each.
    #[inline(always)]
    pub fn squared_distances(&self, place: Wide) -> Vec4 {
        let away = place - self.centres;
        let heights = away.dot(self.normals);
        let above = (heights.abs() - self.half_heights).max(Vec4::ZERO);
        let beside = ((away - self.normals * heights).length_squared().sqrt() - self.radii).max(Vec4::ZERO);
        above * above + beside * beside
    }
}

impl Disc {
    fn around_leaf(leaf: &Leaf, bounds: [Vec3; 2]) -> Self {
        let [a, b, c] = leaf.corners;
        let normal = mean_direction((b - a).cross(c - a));
        let normals = Wide::splat(normal);
        let [a, b, c] = leaf.corners.map(|corner| corner - Wide::splat(middle_of(bounds)));
        let heights = [a, b, c].map(|corner| corner.dot(normals));
        let reaches = [a, b, c].map(|corner| corner.beside(normals).length_squared());
        let least = |[a, b, c]: [Vec4; 3]| a.min(b).min(c).min_element();
        let most = |[a, b, c]: [Vec4; 3]| a.max(b).max(c).max_element();
        Self::new(bounds, normal, [least(heights), most(heights)], most(reaches).sqrt())
    }

    fn around_discs(inner: &Discs, node: &Node, bounds: [Vec3; 2]) -> Self {
        let normal = mean_direction(inner.normals * (inner.radii * inner.radii));
        let normals = Wide::splat(normal);
        let is_used = node.used_lanes();
        let offsets = (inner.centres - Wide::splat(middle_of(bounds))).only(is_used);
        let heights = offsets.dot(normals);
        let rises = inner.half_heights * inner.normals.dot(normals).abs()
            + inner.radii * normals.beside(inner.normals).length_squared().sqrt();
        let lowest = Vec4::select(is_used, heights - rises, Vec4::INFINITY).min_element();
        let highest = Vec4::select(is_used, heights + rises, Vec4::NEG_INFINITY).max_element();
        let reaches = offsets.beside(normals).length_squared().sqrt()
            + inner.radii
            + inner.half_heights * inner.normals.beside(normals).length_squared().sqrt();
        Self::new(bounds, normal, [lowest, highest], reaches.max_element().min(bounds[0].distance(bounds[1]) / 2.0))
    }

    /// The heights and the radius are measured from the middle of the bounds.
    fn new(bounds: [Vec3; 2], normal: Vec3, [lowest, highest]: [f32; 2], radius: f32) -> Self {
        let margin = MARGIN * bounds[0].abs().max(bounds[1].abs()).max_element();
        Self {
            centre: middle_of(bounds) + normal * (lowest + highest) / 2.0,
            normal,
            half_height: (highest - lowest) / 2.0 + margin,
            radius: radius + margin,
        }
    }
}

fn middle_of([low, high]: [Vec3; 2]) -> Vec3 {
    low * 0.5 + high * 0.5
}

/// Of four vectors, each turned to the side of the first.
fn mean_direction(vectors: Wide) -> Vec3 {
    let senses = Vec4::ONE.copysign(vectors.dot(Wide::splat(vectors.lane(0))));
    let sum = (vectors * senses).reduce(Vec4::element_sum);
    // The square of a tiny area would lose its digits.
    (sum / sum.abs().max_element()).normalize_or_zero()
}
