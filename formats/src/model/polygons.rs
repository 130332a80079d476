//! Faces as files list them, of which some may be no polygons, or run the other way.

use nestwire_graph::geometry::Stencils;
use nestwire_graph::{Attribute, Domain, IndexLists};

/// Which of a file's faces and corners a mesh has, and in what order.
pub struct Kept {
    /// `None` if it has them all, as they are.
    faces_and_corners: Option<[Vec<u32>; 2]>,
    pub dropped_faces: usize,
}

/// The faces that have three corners or more. `sizes` add up to the number of `points`.
pub fn polygons(sizes: &[u32], points: &[u32], is_clockwise: bool) -> (IndexLists, Kept) {
    let dropped_faces = sizes.iter().filter(|size| **size < 3).count();
    let mut faces = IndexLists::default();
    let mut kept = if is_clockwise || dropped_faces > 0 { Some([Vec::new(), Vec::new()]) } else { None };
    let mut end = 0;
    for (face, &size) in (0..).zip(sizes) {
        let start = end;
        end += size;
        if size < 3 {
            continue;
        }
        // A face that is turned keeps its first corner, and so its triangles.
        let wound = |corner| if is_clockwise && corner > start { start + end - corner } else { corner };
        faces.push((start..end).map(|corner| points[wound(corner) as usize]));
        if let Some([kept_faces, kept_corners]) = &mut kept {
            kept_faces.push(face);
            kept_corners.extend((start..end).map(wound));
        }
    }
    (faces, Kept { faces_and_corners: kept, dropped_faces })
}

impl Kept {
    /// From a value for each element of the file, one for each of the mesh.
    pub fn attribute(&self, attribute: Attribute) -> Attribute {
        match (&self.faces_and_corners, attribute.domain()) {
            (Some([kept, _]), Domain::Face) | (Some([_, kept]), Domain::Corner) => {
                Stencils::picking(kept.iter().copied()).carry(&attribute)
            }
            _ => attribute,
        }
    }

    pub fn of_faces(&self, values: Vec<u32>) -> Vec<u32> {
        match &self.faces_and_corners {
            Some([kept, _]) => kept.iter().map(|&face| values[face as usize]).collect(),
            None => values,
        }
    }
}
