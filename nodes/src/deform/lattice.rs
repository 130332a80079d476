//! Free-form deformation: each point moves by the trilinear blend of the eight points of the cage around it.
//!
//! Guarantee: a cage at rest moves nothing, and one that is moved as a whole moves everything by as much.

use super::deform;
use glam::{DAffine3, DVec3, UVec3, Vec3};
use nestwire_graph::field::FieldInput;
use nestwire_graph::geometry::MeshCopy;
use nestwire_graph::placement::invert;
use nestwire_graph::{Attribute, Domain, Error, Geometry, IndexLists, Mesh, Modify, Result, Run, Source, kind};

/// The attribute in which the points of a cage keep their places at rest.
const REST: &str = "rest";

kind! {
    /// A grid of points and lines for a Lattice. Deform it with any modifier.
    pub struct Cage {
        /// Along X, Y and Z.
        #[port(at_least(1e-6), measured_in("m"))]
        size: DVec3 = DVec3::ONE,
        /// Points along X.
        #[port(within(2, 64))]
        columns: u32 = 2,
        /// Points along Y.
        #[port(within(2, 64))]
        layers: u32 = 2,
        /// Points along Z.
        #[port(within(2, 64))]
        rows: u32 = 2,
    }
}

impl Source for Cage {
    fn geometry(self, run: &mut Run) -> Result<Geometry> {
        let counts = UVec3::new(self.columns, self.layers, self.rows);
        run.reserve(counts.element_product().into())?;
        let points = 0..counts.element_product();
        let place = |point| ((cell_of(point, counts).as_dvec3() / (counts - 1).as_dvec3() - 0.5) * self.size).as_vec3();
        let positions = Vec::from_iter(points.clone().map(place));
        let mut lines = IndexLists::default();
        for axis in 0..3 {
            for start in points.clone().filter(|&point| cell_of(point, counts)[axis] == 0) {
                lines.push((0..counts[axis]).map(|step| start + step * strides(counts)[axis]));
            }
        }
        let mut mesh = Mesh::with_lines(positions.clone(), IndexLists::default(), lines)?;
        mesh.set_attribute(REST, Attribute::floats(Domain::Point, positions))?;
        Ok(mesh.into())
    }
}

/// How far apart the numbers of neighbouring points are, along each axis.
fn strides(counts: UVec3) -> UVec3 {
    UVec3::new(1, counts.x, counts.x * counts.y)
}

fn cell_of(point: u32, counts: UVec3) -> UVec3 {
    UVec3::splat(point) / strides(counts) % counts
}

kind! {
    /// Moves points as those of a cage have moved from their rest. What is outside moves as the nearest side does.
    pub struct Lattice {
        /// A Cage, or a modifier that holds one.
        cage: Geometry = Geometry::default(),
        /// The share of the effect that each point gets.
        mask: FieldInput<f64> = FieldInput::all(1.0),
    }
}

impl Modify for Lattice {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let Some(cage) = self.cage.copies().next() else { return Ok(geometry.clone()) };
        let grid =
            Grid::of(&cage).ok_or_else(|| Error::refused("`cage` is not the points of a Cage, in their order"))?;
        deform(&run.realize(geometry)?, &self.mask, run, |_, position| position + grid.move_at(position))
    }
}

/// How far each point of a cage has moved from its rest.
struct Grid {
    to_cage: DAffine3,
    low: Vec3,
    high: Vec3,
    counts: UVec3,
    moves: Vec<Vec3>,
}

impl Grid {
    fn of(cage: &MeshCopy) -> Option<Self> {
        let rest = cage.mesh.attribute(REST, 3).filter(|rest| rest.domain() == Domain::Point)?;
        let rest: &[Vec3] = bytemuck::cast_slice(rest.numbers());
        let low = *rest.first()?;
        let high = *rest.last()?;
        let count_along = |axis: usize| rest.len() / rest.iter().filter(|own| own[axis] == low[axis]).count();
        let counts = UVec3::from([0, 1, 2].map(|axis| count_along(axis) as u32));
        let is_full = counts.as_u64vec3().element_product() == rest.len() as u64;
        if !is_full || counts.min_element() < 2 || !high.cmpgt(low).all() {
            return None;
        }
        let moved = |(now, rest): (&Vec3, &Vec3)| cage.matrix.transform_vector3((now - rest).as_dvec3()).as_vec3();
        let moves = cage.mesh.positions().iter().zip(rest).map(moved).collect();
        Some(Self { to_cage: invert(&cage.matrix)?, low, high, counts, moves })
    }

    fn move_at(&self, position: Vec3) -> Vec3 {
        let in_cage = self.to_cage.transform_point3(position.as_dvec3()).as_vec3();
        let shares = ((in_cage - self.low) / (self.high - self.low)).clamp(Vec3::ZERO, Vec3::ONE);
        let in_cells = shares * (self.counts - 1).as_vec3();
        let cell = in_cells.as_uvec3().min(self.counts - 2);
        let pull = |bits| {
            let corner = cell + cell_of(bits, UVec3::splat(2));
            let weight = (Vec3::ONE - (in_cells - corner.as_vec3()).abs()).element_product();
            self.moves[corner.dot(strides(self.counts)) as usize] * weight
        };
        (0..8).map(pull).sum()
    }
}
