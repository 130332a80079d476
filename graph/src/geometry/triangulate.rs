use super::Mesh;
use super::normals::area_vector;
use glam::{DVec2, DVec3};

/// A piece of a face.
#[derive(Clone, Copy, Debug)]
pub struct Triangle {
    /// Three of the mesh's corners, wound like the face.
    pub corners: [u32; 3],
    /// The face that it belongs to.
    pub face: u32,
}

/// Cuts every face into triangles, concave ones too.
pub fn triangulate(mesh: &Mesh) -> Vec<Triangle> {
    let mut triangles = Vec::with_capacity(mesh.faces().corners().len() - 2 * mesh.faces().len());
    let (mut earcut, mut outline, mut ears) = (earcut::Earcut::new(), Vec::new(), Vec::<u32>::new());
    for (face, corners) in mesh.faces().ranges().enumerate() {
        let (first, points) = (corners.start as u32, &mesh.faces().corners()[corners]);
        let mut push =
            |corners: [u32; 3]| triangles.push(Triangle { corners: corners.map(|at| first + at), face: face as u32 });
        if points.len() == 3 {
            push([0, 1, 2]);
            continue;
        }
        // In this basis the outline runs counter-clockwise.
        let normal = area_vector(mesh.positions(), points).normalize_or(DVec3::Y);
        let across = normal.any_orthonormal_vector();
        let (up, origin) = (normal.cross(across), mesh.positions()[points[0] as usize].as_dvec3());
        outline.clear();
        outline.extend(points.iter().map(|&point| {
            let offset = mesh.positions()[point as usize].as_dvec3() - origin;
            DVec2::new(offset.dot(across), offset.dot(up))
        }));
        let turn = |[a, b, c]: [u32; 3]| {
            (outline[b as usize] - outline[a as usize]).perp_dot(outline[c as usize] - outline[a as usize])
        };
        let count = points.len() as u32;
        if count == 4 {
            let halves = if turn([0, 1, 2]) > 0.0 && turn([0, 2, 3]) > 0.0 {
                [[0, 1, 2], [0, 2, 3]]
            } else {
                [[0, 1, 3], [1, 2, 3]]
            };
            halves.into_iter().for_each(push);
        } else if (0..count).all(|at| turn([at, (at + 1) % count, (at + 2) % count]) > 0.0) {
            (1..count - 1).for_each(|at| push([0, at, at + 1]));
        } else {
            earcut.earcut(outline.iter().map(|point| point.to_array()), &[], &mut ears);
            let ears = ears.as_chunks::<3>().0;
            let backwards = ears.iter().map(|&ear| turn(ear)).sum::<f64>() < 0.0;
            ears.iter().for_each(|&[a, b, c]| push(if backwards { [a, c, b] } else { [a, b, c] }));
        }
    }
    triangles
}
