//! A mesh's UVs as lines to draw, with the measures of an atlas.

use egui::Pos2;
use glam::Vec2;
use nestwire_graph::{Attribute, Domain, Mesh};

/// With more corners than this, only the outlines of the islands are drawn.
const MOST_CORNERS_DRAWN: usize = 120_000;

#[derive(Default)]
pub struct UvLayout {
    /// Edges with a face on both sides.
    pub inner: Vec<[Pos2; 2]>,
    pub outlines: Vec<[Pos2; 2]>,
    /// The area of all faces, as a share of the unit square.
    pub fill: f32,
}

impl UvLayout {
    pub fn of(mesh: &Mesh, uvs: &Attribute) -> Self {
        let uvs = mesh.converted(uvs, Domain::Corner);
        let uv = |corner: usize| Vec2::from_slice(uvs.get(corner));
        let adjacency = mesh.adjacency();
        let draws_inner = mesh.count(Domain::Corner) <= MOST_CORNERS_DRAWN;
        let mut layout = Self::default();
        for corners in mesh.faces().ranges() {
            let origin = uv(corners.start);
            let mut twice_area = 0.0;
            for corner in corners {
                let ends = [uv(corner), uv(adjacency.next(corner))];
                twice_area += (ends[0] - origin).perp_dot(ends[1] - origin);
                let line = ends.map(|end| Pos2::from(end.to_array()));
                match adjacency.twin(corner).filter(|&twin| [uv(adjacency.next(twin)), uv(twin)] == ends) {
                    None => layout.outlines.push(line),
                    Some(twin) if twin > corner && draws_inner => layout.inner.push(line),
                    Some(_) => {}
                }
            }
            layout.fill += twice_area.abs() / 2.0;
        }
        layout.outlines.truncate(MOST_CORNERS_DRAWN);
        layout
    }
}
