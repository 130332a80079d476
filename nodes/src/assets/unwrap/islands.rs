//! The pieces that seams cut a mesh into. A seam that ends within a piece opens a slit in it.

use glam::DVec3;
use nestwire_graph::Mesh;
use nestwire_graph::geometry::Triangle;
use petgraph::unionfind::UnionFind;

#[derive(Default)]
pub struct Island {
    /// A point on a slit is here once for each side.
    pub positions: Vec<DVec3>,
    pub triangles: Vec<Triangle>,
    /// For each triangle, its three of those positions.
    pub vertices: Vec<[u32; 3]>,
}

/// `seams` has a flag for each edge.
pub fn between(mesh: &Mesh, triangles: &[Triangle], seams: &[bool]) -> Vec<Island> {
    let adjacency = mesh.adjacency();
    let corners = mesh.faces().corners().len();
    let mut faces = UnionFind::<usize>::new(mesh.faces().len());
    let mut wedges = UnionFind::<usize>::new(corners);
    for corner in (0..corners).filter(|&corner| !seams[adjacency.edge_of(corner)]) {
        if let Some(twin) = adjacency.twin(corner) {
            faces.union(adjacency.face_of(corner), adjacency.face_of(twin));
            wedges.union(corner, adjacency.next(twin));
        }
    }

    let mut islands = Vec::<Island>::new();
    let mut island_of = vec![None; mesh.faces().len()];
    let mut vertex_of = vec![None; corners];
    for &triangle in triangles {
        let index = *island_of[faces.find_mut(triangle.face as usize)].get_or_insert_with(|| {
            islands.push(Island::default());
            islands.len() - 1
        });
        let island = &mut islands[index];
        let vertices = triangle.corners.map(|corner| {
            *vertex_of[wedges.find_mut(corner as usize)].get_or_insert_with(|| {
                island.positions.push(mesh.positions()[adjacency.point(corner as usize) as usize].as_dvec3());
                island.positions.len() as u32 - 1
            })
        });
        island.triangles.push(triangle);
        island.vertices.push(vertices);
    }
    islands
}

/// For each face, the index of its island.
pub fn numbers(mesh: &Mesh, islands: &[Island]) -> Vec<u32> {
    let mut numbers = vec![0; mesh.faces().len()];
    for (island, number) in islands.iter().zip(0..) {
        for triangle in &island.triangles {
            numbers[triangle.face as usize] = number;
        }
    }
    numbers
}
