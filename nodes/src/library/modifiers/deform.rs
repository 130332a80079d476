//! Modifiers that move points, and leave the faces as they are.

use crate::mesh::edges::Edges;
use crate::mesh::rebuild::Mixes;
use crate::mesh::store;
use glam::{DVec3, UVec3, Vec3};
use nestwire_graph::field::Each;
use nestwire_graph::geometry::{Copies, positions_to_fill};
use nestwire_graph::placement::{invert, sin_cos};
use nestwire_graph::{Domain, Error, Geometry, IndexLists, Kind, Mesh, Modify, Result, Run, Source, kind};
use rayon::prelude::*;

pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::modifier::<Displace>(),
        Kind::modifier::<SetPosition>(),
        Kind::modifier::<Twist>(),
        Kind::modifier::<Bend>(),
        Kind::modifier::<Taper>(),
        Kind::modifier::<Smooth>(),
        Kind::modifier::<Lattice>(),
        Kind::source::<Cage>(),
    ]
}

/// Takes each point that share of the way to where `moved` puts it.
fn deform(mesh: &Mesh, mask: &Each<f64>, run: &Run, moved: impl Fn(usize, Vec3) -> Vec3 + Sync) -> Result<Geometry> {
    let shares = if mask.single() == Some(1.0) { Vec::new() } else { mask.on(&run.elements(mesh, Domain::Point)) };
    let place = |(point, &position): (usize, &Vec3)| match shares.get(point) {
        Some(0.0) => position,
        Some(&share) => position + (moved(point, position) - position) * share,
        None => moved(point, position),
    };
    let mut positions = positions_to_fill(mesh.positions().len());
    mesh.positions().par_iter().enumerate().with_min_len(8192).map(place).collect_into_vec(&mut positions);
    Ok(mesh.with_positions(positions)?.into())
}

kind! {
    /// Moves each point along its normal. Points without faces move along Y.
    struct Displace {
        /// How far.
        #[port(measured_in("m"))]
        amount: Each<f64> = Each::all(0.0),
        /// The share of the effect that each point gets.
        mask: Each<f64> = Each::all(1.0),
    }
}

impl Modify for Displace {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = run.realize(geometry)?;
        let (amounts, normals) = (self.amount.on(&run.elements(&mesh, Domain::Point)), mesh.point_normals());
        deform(&mesh, &self.mask, run, |point, position| position + normals[point] * amounts[point])
    }
}

kind! {
    /// Moves each point by a vector, or to one.
    struct SetPosition {
        /// Added to each point.
        #[port(measured_in("m"))]
        vector: Each<DVec3> = Each::all(DVec3::ZERO),
        /// Whether the vector replaces the position instead.
        absolute: bool = false,
        /// The share of the effect that each point gets.
        mask: Each<f64> = Each::all(1.0),
    }
}

impl Modify for SetPosition {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = run.realize(geometry)?;
        let vectors = self.vector.on(&run.elements(&mesh, Domain::Point));
        deform(
            &mesh,
            &self.mask,
            run,
            |point, position| if self.absolute { vectors[point] } else { position + vectors[point] },
        )
    }
}

kind! {
    /// Turns each point about Y, the more the higher it is.
    struct Twist {
        /// For each metre along Y, counter-clockwise as seen from above.
        #[port(measured_in("°"))]
        angle: Each<f64> = Each::all(0.0),
        /// The share of the turn that each point gets.
        mask: Each<f64> = Each::all(1.0),
    }
}

impl Modify for Twist {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = run.realize(geometry)?;
        let [angles, shares] = [&self.angle, &self.mask].map(|input| input.on(&run.elements(&mesh, Domain::Point)));
        deform(&mesh, &Each::all(1.0), run, |point, position| {
            let DVec3 { x, y, z } = position.as_dvec3();
            let (sin, cos) = sin_cos(f64::from(angles[point] * shares[point]) * y);
            DVec3::new(x * cos + z * sin, y, z * cos - x * sin).as_vec3()
        })
    }
}

kind! {
    /// Bends the Y axis into an arc toward X. Lengths along that axis stay.
    struct Bend {
        /// For each metre along Y.
        #[port(measured_in("°"))]
        angle: f64 = 0.0,
        /// The share of the effect that each point gets.
        mask: Each<f64> = Each::all(1.0),
    }
}

impl Modify for Bend {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let curvature = self.angle.to_radians();
        deform(&run.realize(geometry)?, &self.mask, run, |_, position| {
            let DVec3 { x, y, z } = position.as_dvec3();
            // The chord of the arc stays exact however slight the bend is.
            let (half, (sin, cos)) = (curvature * y / 2.0, (curvature * y).sin_cos());
            let chord = if half == 0.0 { y } else { y * half.sin() / half };
            DVec3::new(chord * half.sin() + x * cos, chord * half.cos() - x * sin, z).as_vec3()
        })
    }
}

kind! {
    /// Scales each point about Y, the more the higher it is.
    struct Taper {
        /// What the scale loses for each metre along Y. It is 1 at the origin, and never below 0.
        amount: f64 = 0.0,
        /// The share of the effect that each point gets.
        mask: Each<f64> = Each::all(1.0),
    }
}

impl Modify for Taper {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let scaled =
            |_, position: Vec3| (position * (1.0 - self.amount as f32 * position.y).max(0.0)).with_y(position.y);
        deform(&run.realize(geometry)?, &self.mask, run, scaled)
    }
}

kind! {
    /// Moves each point toward the mean of its neighbours. Boundaries and the ends of lines stay.
    struct Smooth {
        /// How many times.
        #[port(within(0, 10_000))]
        iterations: u32 = 5,
        /// How much of the way each time.
        #[port(within(0, 1))]
        factor: f64 = 0.5,
        /// Multiplies that for each point.
        mask: Each<f64> = Each::all(1.0),
    }
}

impl Modify for Smooth {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = run.realize(geometry)?;
        let means = run.prepare(&mesh, (), |mesh, ()| {
            let (edges, count) = (Edges::of(mesh.faces()), mesh.positions().len());
            let (mut neighbours, mut is_fixed, mut means) =
                (vec![Vec::new(); count], vec![false; count], Mixes::default());
            let segments = mesh.lines().iter().flat_map(|line| line.array_windows().copied());
            for [a, b] in edges.all.iter().map(|edge| edge.ends).chain(segments) {
                neighbours[a as usize].push(b);
                neighbours[b as usize].push(a);
            }
            edges
                .all
                .iter()
                .filter(|edge| edge.uses == 1)
                .flat_map(|edge| edge.ends)
                .for_each(|end| is_fixed[end as usize] = true);
            for ((point, around), is_fixed) in (0..).zip(neighbours).zip(is_fixed) {
                let around = if is_fixed || around.len() < 2 { vec![point] } else { around };
                means.push(around.iter().map(|&other| (other, 1.0 / around.len() as f32)));
            }
            Ok(means)
        })?;
        let (shares, mut positions) = (self.mask.on(&run.elements(&mesh, Domain::Point)), mesh.positions().to_vec());
        for _ in 0..self.iterations {
            run.proceed()?;
            let goals: Vec<Vec3> = bytemuck::cast_vec(means.apply(bytemuck::cast_slice(&positions), 3));
            positions
                .iter_mut()
                .zip(goals)
                .zip(&shares)
                .for_each(|((own, goal), share)| *own += (goal - *own) * share * self.factor as f32);
        }
        Ok(mesh.with_positions(positions)?.into())
    }
}

/// The attribute in which the points of a cage keep their places at rest.
const REST: &str = "rest";

kind! {
    /// A grid of points and lines for a Lattice. Deform it with any modifier.
    struct Cage {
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

fn cell_of(point: u32, counts: UVec3) -> UVec3 {
    UVec3::new(point % counts.x, point / counts.x % counts.y, point / (counts.x * counts.y))
}

impl Source for Cage {
    fn geometry(self, run: &mut Run) -> Result<Geometry> {
        let counts = UVec3::new(self.columns, self.layers, self.rows);
        run.reserve(counts.element_product().into())?;
        let (points, strides) = (0..counts.element_product(), [1, counts.x, counts.x * counts.y]);
        let positions =
            Vec::from_iter(points.clone().map(|point| {
                ((cell_of(point, counts).as_dvec3() / (counts - 1).as_dvec3() - 0.5) * self.size).as_vec3()
            }));
        let starts = (0..3).flat_map(|axis| {
            points.clone().filter(move |&point| cell_of(point, counts)[axis] == 0).map(move |point| (axis, point))
        });
        let lines =
            starts.map(|(axis, start)| (0..counts[axis]).map(move |step| start + step * strides[axis])).collect();
        let mut mesh = Mesh::with_lines(positions.clone(), IndexLists::default(), lines)?;
        store(&mut mesh, REST, Domain::Point, positions.into_iter().map(Into::into).collect()).map(|()| mesh.into())
    }
}

kind! {
    /// Moves points as those of a cage have moved from their rest. What is outside moves as the nearest side does.
    struct Lattice {
        /// A Cage, or a modifier that holds one.
        cage: Geometry = Geometry::default(),
        /// The share of the effect that each point gets.
        mask: Each<f64> = Each::all(1.0),
    }
}

impl Modify for Lattice {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let Some(cage) = Copies::new(&self.cage, Default::default(), None).next() else { return Ok(geometry.clone()) };
        let is_no_cage = || Error::refused("`cage` is not the points of a Cage, in their order");
        let rest = cage.mesh.attribute(REST, 3).filter(|rest| rest.domain() == Domain::Point).ok_or_else(is_no_cage)?;
        let rest: &[Vec3] = bytemuck::cast_slice(rest.numbers());
        let (low, high) = (rest[0], rest[rest.len() - 1]);
        let counts = UVec3::from(
            [0, 1, 2].map(|axis| (rest.len() / rest.iter().filter(|own| own[axis] == low[axis]).count()) as u32),
        );
        let is_grid = counts.min_element() > 1
            && counts.as_u64vec3().element_product() == rest.len() as u64
            && high.cmpgt(low).all();
        let to_cage = invert(&cage.matrix).filter(|_| is_grid).ok_or_else(is_no_cage)?;
        let moves = Vec::from_iter(
            cage.mesh
                .positions()
                .iter()
                .zip(rest)
                .map(|(now, rest)| cage.matrix.transform_vector3((now - rest).as_dvec3()).as_vec3()),
        );
        deform(&run.realize(geometry)?, &self.mask, run, |_, position| {
            let share = ((to_cage.transform_point3(position.as_dvec3()).as_vec3() - low) / (high - low))
                .clamp(Vec3::ZERO, Vec3::ONE);
            let within = share * (counts - 1).as_vec3();
            let cell = within.as_uvec3().min(counts - 2);
            let pull = |corner: UVec3| {
                let weight = (Vec3::ONE - (within - (cell + corner).as_vec3()).abs()).element_product();
                moves[(cell + corner).dot(UVec3::new(1, counts.x, counts.x * counts.y)) as usize] * weight
            };
            position + (0..8).map(|bits| pull(cell_of(bits, UVec3::splat(2)))).sum::<Vec3>()
        })
    }
}
