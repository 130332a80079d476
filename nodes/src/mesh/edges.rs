//! The edges of a list of faces, and the ways from one corner to another. A corner's edge runs to the next corner.

use nestwire_graph::IndexLists;
use rustc_hash::FxHashMap;

pub struct Edge {
    pub ends: [u32; 2],
    /// The first two corners that have it. The second repeats the first on a boundary.
    pub corners: [u32; 2],
    pub uses: u32,
}

pub struct Edges<'a> {
    faces: &'a IndexLists,
    pub all: Vec<Edge>,
    pub of_corner: Vec<u32>,
    face_of: Vec<u32>,
}

impl<'a> Edges<'a> {
    pub fn of(faces: &'a IndexLists) -> Self {
        let face_of = faces.ranges().zip(0..).flat_map(|(corners, face)| corners.map(move |_| face)).collect();
        let (mut edges, mut known) =
            (Self { faces, all: Vec::new(), of_corner: Vec::new(), face_of }, FxHashMap::default());
        known.reserve(faces.corners().len() / 2);
        for corner in 0..faces.corners().len() {
            let [a, b] = [edges.point(corner), edges.point(edges.next(corner))];
            let index = *known.entry((a.min(b), a.max(b))).or_insert(edges.all.len() as u32);
            match edges.all.get_mut(index as usize) {
                Some(edge) => {
                    (edge.corners[1], edge.uses) =
                        (if edge.uses == 1 { corner as u32 } else { edge.corners[1] }, edge.uses + 1)
                }
                None => edges.all.push(Edge { ends: [a, b], corners: [corner as u32; 2], uses: 1 }),
            }
            edges.of_corner.push(index);
        }
        edges
    }

    pub fn point(&self, corner: usize) -> u32 {
        self.faces.corners()[corner]
    }

    pub fn face(&self, corner: usize) -> usize {
        self.face_of[corner] as usize
    }

    pub fn edge(&self, corner: usize) -> &Edge {
        &self.all[self.of_corner[corner] as usize]
    }

    pub fn next(&self, corner: usize) -> usize {
        let face = self.faces.range(self.face(corner));
        if corner + 1 == face.end { face.start } else { corner + 1 }
    }

    pub fn previous(&self, corner: usize) -> usize {
        let face = self.faces.range(self.face(corner));
        if corner == face.start { face.end - 1 } else { corner - 1 }
    }

    /// The corner that has the same edge the other way, if just those two have it.
    pub fn twin(&self, corner: usize) -> Option<usize> {
        let Edge { corners: [a, b], uses, .. } = *self.edge(corner);
        let other = (a ^ b) as usize ^ corner;
        (uses == 2 && self.point(other) != self.point(corner)).then_some(other)
    }
}
