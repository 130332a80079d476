//! Pockets: a few triangles that a collapse has pinched off, so that they hang from the surface by one edge, which then
//! has four faces. The smallest is two triangles back to back. One that lies on the surface can go unseen, which spares
//! a second attempt.

use crate::spatial::probe::nearest_on;
use glam::Vec3;
use nestwire_graph::Mesh;

const MOST_FACES: usize = 16;
/// As a share of a triangle's longest side. What stands off further may be all that is left of an ear or a wing.
const MOST_DISTANCE: f32 = 0.05;

/// The faces of the pocket on that edge, if it has one that lies on the surface and whose points may go.
pub fn flat_pocket(collapsed: &Mesh, ends: [u32; 2], may_go: &[bool]) -> Option<Vec<usize>> {
    let adjacency = collapsed.adjacency();
    let edge = adjacency.edge_between(ends[0], ends[1])?;
    if adjacency.face_count(edge) != 4 {
        return None;
    }
    let around = || ends.iter().flat_map(|&end| adjacency.corners_at(end)).map(|&corner| corner as usize);
    let is_spare = |pocket: &Vec<usize>| {
        let surface = || around().map(|corner| adjacency.face_of(corner)).filter(|face| !pocket.contains(face));
        let points = pocket.iter().flat_map(|&face| collapsed.faces().get(face));
        points
            .filter(|point| !ends.contains(point))
            .all(|&point| may_go[point as usize] && surface().any(|face| lies_on(collapsed, point, face)))
    };
    let along_edge = around().filter(|&corner| adjacency.edge_of(corner) == edge);
    along_edge.filter_map(|corner| pocket_from(collapsed, corner)).find(is_spare)
}

/// The faces that can be reached from a corner's without crossing its edge, if they are few and close up there.
fn pocket_from(collapsed: &Mesh, start: usize) -> Option<Vec<usize>> {
    let adjacency = collapsed.adjacency();
    let mut pocket = vec![adjacency.face_of(start)];
    let mut rim = Vec::new();
    for visited in 0..=MOST_FACES {
        let Some(&face) = pocket.get(visited) else {
            let [other] = rim[..] else { return None };
            let is_same_edge = adjacency.edge_of(other) == adjacency.edge_of(start);
            let runs_back = adjacency.point(other) != adjacency.point(start);
            return (is_same_edge && runs_back).then_some(pocket);
        };
        for corner in collapsed.faces().range(face).filter(|&corner| corner != start) {
            match adjacency.twin(corner).map(|twin| adjacency.face_of(twin)) {
                Some(neighbour) if pocket.contains(&neighbour) => {}
                Some(neighbour) => pocket.push(neighbour),
                None => rim.push(corner),
            }
        }
    }
    None
}

fn lies_on(collapsed: &Mesh, point: u32, face: usize) -> bool {
    let at = |point: u32| collapsed.positions()[point as usize];
    let [a, b, c]: [Vec3; 3] = std::array::from_fn(|corner| at(collapsed.faces().get(face)[corner]));
    let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
    let (nearest, _) = nearest_on([a, b, c], at(point));
    nearest.distance(at(point)) <= MOST_DISTANCE * longest
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The faces to take off a square that has those faces on its diagonal.
    fn taken_off(tips: [[f32; 3]; 2], pocket: &[[u32; 3]], may_go: [bool; 6]) -> Option<Vec<usize>> {
        let positions = [Vec3::ZERO, Vec3::X, Vec3::Z, Vec3::NEG_Z].into_iter().chain(tips.map(Vec3::from));
        let faces = [[0, 2, 1], [0, 1, 3]].iter().chain(pocket).copied();
        let mesh = Mesh::new(positions.collect(), faces.collect()).expect("it is sound");
        let mut faces = flat_pocket(&mesh, [0, 1], &may_go)?;
        faces.sort_unstable();
        Some(faces)
    }

    #[test]
    fn only_a_pocket_that_lies_on_the_surface_and_may_go_may_go() {
        let low = [[0.3, 0.01, 0.3], [0.3, 0.02, -0.3]];
        let fin = [[0, 1, 4], [1, 0, 4]];
        let tetrahedron = [[0, 1, 4], [1, 0, 5], [4, 1, 5], [0, 4, 5]];
        assert_eq!(taken_off(low, &fin, [true; 6]), Some(vec![2, 3]));
        assert_eq!(taken_off(low, &tetrahedron, [true; 6]), Some(vec![2, 3, 4, 5]));
        assert_eq!(taken_off(low, &fin, [true, true, true, true, false, true]), None);
        assert_eq!(taken_off([[0.3, 1.0, 0.0]; 2], &fin, [true; 6]), None, "it stands up");
        assert_eq!(taken_off([[0.3, 0.0, 3.0]; 2], &fin, [true; 6]), None, "it juts out");
        assert_eq!(taken_off(low, &[[0, 1, 4], [1, 0, 5]], [true; 6]), None, "it is open");
    }
}
