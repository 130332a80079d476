//! Shapes whose sides are divided evenly. Points that sides share are found by their whole coordinates.

use glam::{DVec2, DVec3, IVec3, UVec3, Vec2, Vec3};
use nestwire_graph::{Attribute, Domain, Geometry, IndexLists, Mesh, Result, Run, Source, kind};
use rustc_hash::FxHashMap;
use std::f64::consts::{PI, TAU};
use std::hash::Hash;

/// Numbers points in the order in which they are first asked for.
struct Points<Key> {
    numbers: FxHashMap<Key, u32>,
    positions: Vec<Vec3>,
}

impl<Key: Hash + Eq> Points<Key> {
    fn new() -> Self {
        Self { numbers: FxHashMap::default(), positions: Vec::new() }
    }

    fn add(&mut self, place: DVec3) -> u32 {
        self.positions.push(place.as_vec3());
        self.positions.len() as u32 - 1
    }

    fn at(&mut self, key: Key, place: impl FnOnce() -> DVec3) -> u32 {
        *self.numbers.entry(key).or_insert_with(|| {
            self.positions.push(place().as_vec3());
            self.positions.len() as u32 - 1
        })
    }
}

/// Each side shows the whole texture, as that of a plain box does.
pub fn divided_box(size: DVec3, divisions: UVec3, run: &Run) -> Result<Mesh> {
    const SIDES: [[IVec3; 2]; 6] = [
        [IVec3::X, IVec3::Y],
        [IVec3::NEG_Z, IVec3::Y],
        [IVec3::NEG_X, IVec3::Y],
        [IVec3::Z, IVec3::Y],
        [IVec3::X, IVec3::NEG_Z],
        [IVec3::X, IVec3::Z],
    ];
    let [x, y, z] = divisions.to_array().map(u64::from);
    run.reserve(4 * (x * y + y * z + z * x) + 2)?;
    let counts = divisions.as_ivec3();
    let mut points = Points::new();
    let mut faces = IndexLists::default();
    let mut uvs = Vec::new();
    for [right, up] in SIDES {
        let first = (right.cross(up) - right - up).max(IVec3::ZERO) * counts;
        let [columns, rows] = [right, up].map(|way| way.abs().dot(counts));
        // Only those on its rim can be another side's too.
        let mut inner = vec![None; (columns as usize + 1) * (rows as usize + 1)];
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
            let corners = [(column, row), (column + 1, row), (column + 1, row + 1), (column, row + 1)];
            faces.push(corners.map(|(column, row)| {
                let cell = first + right * column + up * row;
                let place = || (cell.as_dvec3() / counts.as_dvec3() - 0.5) * size;
                if column == 0 || column == columns || row == 0 || row == rows {
                    return points.at(cell, place);
                }
                *inner[row as usize * (columns as usize + 1) + column as usize]
                    .get_or_insert_with(|| points.add(place()))
            }));
            uvs.extend(corners.map(|(column, row)| [column as f32 / columns as f32, 1.0 - row as f32 / rows as f32]));
        }
    }
    let mut mesh = Mesh::new(points.positions, faces)?;
    mesh.set_attribute("uv", Attribute::floats(Domain::Corner, uvs))?;
    Ok(mesh)
}

kind! {
    /// A sphere of triangles that are nearly alike: an icosahedron with its edges divided.
    pub struct Icosphere {
        /// From the centre to each point.
        #[port(at_least(0), measured_in("m"))]
        radius: f64 = 1.0,
        /// Along each edge of the icosahedron. It has 20 times the square of this in faces.
        #[port(within(1, 100_000))]
        divisions: u32 = 4,
    }
}

impl Source for Icosphere {
    fn geometry(self, run: &mut Run) -> Result<Geometry> {
        let steps = self.divisions;
        run.reserve(30 * u64::from(steps).pow(2) + 2)?;
        let (corners, triangles) = icosahedron();
        let mut points = Points::new();
        let mut faces = IndexLists::default();
        let mut uvs = Vec::new();
        for triangle in triangles {
            for (along, across) in (0..steps).flat_map(|along| (0..steps - along).map(move |across| (along, across))) {
                let upright = [(along, across), (along + 1, across), (along, across + 1)];
                let inverted = [(along + 1, across), (along + 1, across + 1), (along, across + 1)];
                for small in [upright, inverted].into_iter().take(if along + across + 1 < steps { 2 } else { 1 }) {
                    let weights = small.map(|(along, across)| [steps - along - across, along, across]);
                    let directions = weights.map(|own| direction(triangle.map(|corner| corners[corner]), own));
                    faces.push(
                        [0, 1, 2].map(|at| points.at(key(triangle, weights[at]), || directions[at] * self.radius)),
                    );
                    uvs.extend(sphere_uvs(directions));
                }
            }
        }
        let mut mesh = Mesh::new(points.positions, faces)?;
        mesh.set_attribute("uv", Attribute::floats(Domain::Corner, uvs))?;
        Ok(mesh.into())
    }
}

/// With a corner at each pole.
fn icosahedron() -> (Vec<DVec3>, Vec<[usize; 3]>) {
    let on_ring = |tenth: u32| {
        let (sin, cos) = (TAU * f64::from(tenth) / 10.0).sin_cos();
        DVec3::new(sin, if tenth.is_multiple_of(2) { 0.5 } else { -0.5 }, cos).normalize()
    };
    let corners = (0..10).map(on_ring).chain([DVec3::Y, DVec3::NEG_Y]).collect();
    let of_fifth = |first: usize| {
        let [a, b, c, d] = [0, 1, 2, 3].map(|step| (first + step) % 10);
        [[10, a, c], [a, b, c], [b, d, c], [11, d, b]]
    };
    (corners, (0..10).step_by(2).flat_map(of_fifth).collect())
}

/// The same for a point, from whichever triangle it is seen.
fn key(triangle: [usize; 3], weights: [u32; 3]) -> [(u8, u32); 3] {
    let mut terms = [0, 1, 2].map(|at| (if weights[at] == 0 { 0 } else { triangle[at] as u8 }, weights[at]));
    terms.sort_unstable();
    terms
}

/// By the sines of the weights, which spaces the points along each edge at equal angles.
fn direction(corners: [DVec3; 3], weights: [u32; 3]) -> DVec3 {
    let step = 2.0_f64.atan() / f64::from(weights.iter().sum::<u32>());
    (0..3).map(|at| corners[at] * (step * f64::from(weights[at])).sin()).sum::<DVec3>().normalize()
}

/// Longitude and latitude, as a Sphere has them. A triangle keeps to one side of the seam.
fn sphere_uvs(directions: [DVec3; 3]) -> [Vec2; 3] {
    let longitude = |way: DVec3| (way.x.atan2(way.z) / TAU).rem_euclid(1.0);
    let middle = longitude(directions.into_iter().sum());
    directions.map(|way| {
        let turns = if way.x == 0.0 && way.z == 0.0 { middle } else { longitude(way) };
        DVec2::new(turns + (middle - turns).round(), way.y.acos() / PI).as_vec2()
    })
}
