//! Shapes centred on their origin, with UVs. The order of their points is part of the file format.

use super::divided::{Icosphere, divided_box};
use glam::{DVec2, DVec3, Vec3};
use nestwire_graph::field::FieldInput;
use nestwire_graph::placement::sin_cos;
use nestwire_graph::{Attribute, Domain, Geometry, IndexLists, Kind, Mesh, Result, Run, Source, kind};
use std::sync::LazyLock;

pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::source::<Cuboid>(),
        Kind::source::<Sphere>(),
        Kind::source::<Icosphere>().shadowable_since(4),
        Kind::source::<Cylinder>(),
        Kind::source::<Cone>(),
        Kind::source::<Torus>(),
        Kind::source::<Grid>(),
        Kind::source::<PointCloud>().shadowable_since(4),
    ]
}

kind! {
    /// A box of 8 points and 6 quads, unless it is divided.
    struct Cuboid as "Box" {
        /// Along X, Y and Z.
        #[port(at_least(0), measured_in("m"))]
        size: DVec3 = DVec3::ONE,
        /// Faces along X, Y and Z. They are rounded.
        #[port(within(1, 100_000))]
        divisions: DVec3 = DVec3::ONE,
    }
}

impl Source for Cuboid {
    fn geometry(self, run: &mut Run) -> Result<Geometry> {
        let divisions = self.divisions.round().as_uvec3();
        if divisions.max_element() > 1 {
            return Ok(divided_box(self.size, divisions, run)?.into());
        }
        /// All boxes share its faces and UVs.
        static UNIT: LazyLock<Result<Mesh>> = LazyLock::new(|| {
            let corners =
                (0..8).map(|bits| Vec3::from([bits & 1, bits >> 1 & 1, bits >> 2].map(|bit| bit as f32 - 0.5)));
            let faces = [[4, 5, 7, 6], [5, 1, 3, 7], [1, 0, 2, 3], [0, 4, 6, 2], [6, 7, 3, 2], [0, 1, 5, 4]];
            let mut mesh = Mesh::new(corners.collect(), faces.into_iter().collect())?;
            mesh.set_attribute(
                "uv",
                Attribute::new(Domain::Corner, 2, [0.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0].repeat(6)),
            )?;
            Ok(mesh)
        });
        let unit = UNIT.as_ref().map_err(Clone::clone)?;
        Ok(unit.with_positions(unit.positions().iter().map(|corner| corner * self.size.as_vec3()).collect())?.into())
    }
}

kind! {
    /// A sphere of rings about Y, with one point at each pole.
    struct Sphere {
        /// From the centre to the surface.
        #[port(at_least(0), measured_in("m"))]
        radius: f64 = 1.0,
        /// Faces around Y.
        #[port(at_least(3))]
        segments: u32 = 32,
        /// Faces from pole to pole.
        #[port(at_least(2))]
        rings: u32 = 16,
    }
}

impl Source for Sphere {
    fn geometry(self, run: &mut Run) -> Result<Geometry> {
        let profile = |ring: u32| {
            let (sin, cos) = sin_cos(180.0 * f64::from(ring) / f64::from(self.rings));
            DVec2::new(sin, cos) * self.radius
        };
        revolve(profile, self.rings, self.segments, [End::Pole; 2], run)
    }
}

kind! {
    /// A closed cylinder along Y.
    struct Cylinder {
        /// From the axis to the side.
        #[port(at_least(0), measured_in("m"))]
        radius: f64 = 1.0,
        /// Along Y.
        #[port(at_least(0), measured_in("m"))]
        height: f64 = 2.0,
        /// Faces around Y.
        #[port(at_least(3))]
        segments: u32 = 32,
    }
}

impl Source for Cylinder {
    fn geometry(self, run: &mut Run) -> Result<Geometry> {
        let Self { radius, height, segments } = self;
        Cone { radius, top_radius: radius, height, segments }.geometry(run)
    }
}

kind! {
    /// A closed cone that points along +Y.
    struct Cone {
        /// Of its base.
        #[port(at_least(0), measured_in("m"))]
        radius: f64 = 1.0,
        /// Above zero, its tip is cut off.
        #[port(at_least(0), measured_in("m"))]
        top_radius: f64 = 0.0,
        /// Along Y.
        #[port(at_least(0), measured_in("m"))]
        height: f64 = 2.0,
        /// Faces around Y.
        #[port(at_least(3))]
        segments: u32 = 32,
    }
}

impl Source for Cone {
    fn geometry(self, run: &mut Run) -> Result<Geometry> {
        let rims = [DVec2::new(self.top_radius, self.height / 2.0), DVec2::new(self.radius, -self.height / 2.0)];
        let ends = match (self.top_radius, self.radius) {
            (0.0, _) => [End::Pole, End::Cap],
            (_, 0.0) => [End::Cap, End::Pole],
            _ => [End::Cap; 2],
        };
        revolve(|ring| rims[ring as usize], 1, self.segments, ends, run)
    }
}

kind! {
    /// A ring about Y.
    struct Torus {
        /// From the centre to the middle of the tube.
        #[port(at_least(0), measured_in("m"))]
        radius: f64 = 1.0,
        /// Of the tube.
        #[port(at_least(0), measured_in("m"))]
        tube_radius: f64 = 0.25,
        /// Faces around Y.
        #[port(at_least(3))]
        segments: u32 = 48,
        /// Faces around the tube.
        #[port(at_least(3))]
        rings: u32 = 16,
    }
}

impl Source for Torus {
    fn geometry(self, run: &mut Run) -> Result<Geometry> {
        let profile = |ring: u32| {
            let (sin, cos) = sin_cos(360.0 * f64::from(ring) / f64::from(self.rings));
            DVec2::new(self.radius + sin * self.tube_radius, cos * self.tube_radius)
        };
        revolve(profile, self.rings, self.segments, [End::Joined; 2], run)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    /// One point on the axis.
    Pole,
    /// A ring, closed by one polygon.
    Cap,
    /// The last ring is the first.
    Joined,
}

/// Turns a profile about Y. `profile` gives (radius, height) for each ring from 0 to `bands`, top first.
fn revolve(
    profile: impl Fn(u32) -> DVec2,
    bands: u32,
    segments: u32,
    [top, bottom]: [End; 2],
    run: &Run,
) -> Result<Geometry> {
    run.reserve((u64::from(segments) * (u64::from(bands) + 1)).saturating_mul(2))?;
    let around: Vec<_> =
        (0..segments).map(|segment| sin_cos(360.0 * f64::from(segment) / f64::from(segments))).collect();
    let is_pole = |ring: u32| (ring, top) == (0, End::Pole) || (ring, bottom) == (bands, End::Pole);
    let mut positions = Vec::new();
    let mut firsts = Vec::new();
    for ring in 0..bands + u32::from(bottom != End::Joined) {
        let DVec2 { x: radius, y } = profile(ring);
        let points = if is_pole(ring) { 1 } else { around.len() };
        firsts.push(positions.len() as u32);
        positions.extend(around[..points].iter().map(|(sin, cos)| DVec3::new(radius * sin, y, radius * cos).as_vec3()));
    }
    let point = |ring: u32, segment: u32| {
        firsts[ring as usize % firsts.len()] + if is_pole(ring) { 0 } else { segment % segments }
    };

    let mut faces = IndexLists::default();
    let mut uvs = Vec::new();
    for band in 0..bands {
        run.proceed()?;
        for segment in 0..segments {
            let quad = [(band, segment), (band + 1, segment), (band + 1, segment + 1), (band, segment + 1)];
            let corners = quad.into_iter().filter(|&(ring, at)| at == segment || !is_pole(ring));
            faces.push(corners.clone().map(|(ring, at)| point(ring, at)));
            let u = |ring, at: u32| (at as f32 + if is_pole(ring) { 0.5 } else { 0.0 }) / segments as f32;
            uvs.extend(corners.flat_map(|(ring, at)| [u(ring, at), ring as f32 / bands as f32]));
        }
    }
    for (_, ring) in [(top, 0), (bottom, bands)].into_iter().filter(|(end, _)| *end == End::Cap) {
        let outward = (0..segments).map(|at| if ring == 0 { at } else { segments - 1 - at });
        faces.push(outward.clone().map(|at| point(ring, at)));
        uvs.extend(outward.flat_map(|at| <[f64; 2]>::from(around[at as usize]).map(|side| 0.5 + 0.5 * side as f32)));
    }
    let mut mesh = Mesh::new(positions, faces)?;
    mesh.set_attribute("uv", Attribute::new(Domain::Corner, 2, uvs))?;
    Ok(mesh.into())
}

kind! {
    /// A plane in XZ that faces +Y. Its points run row by row from -Z.
    struct Grid {
        /// Along X and Z.
        #[port(at_least(0), measured_in("m"))]
        size: DVec2 = DVec2::ONE,
        /// Points along X.
        #[port(at_least(2))]
        columns: u32 = 2,
        /// Points along Z.
        #[port(at_least(2))]
        rows: u32 = 2,
    }
}

impl Source for Grid {
    fn geometry(self, run: &mut Run) -> Result<Geometry> {
        let Self { size, columns, rows } = self;
        run.reserve(
            (u64::from(columns) * u64::from(rows)).saturating_add(u64::from(columns - 1) * u64::from(rows - 1)),
        )?;
        let last = DVec2::new(f64::from(columns - 1), f64::from(rows - 1));
        let uvs =
            (0..rows).flat_map(|row| (0..columns).map(move |column| DVec2::new(column.into(), row.into()) / last));
        let positions =
            uvs.clone().map(|uv| (uv - 0.5) * size).map(|flat| Vec3::new(flat.x as f32, 0.0, flat.y as f32));
        let firsts = (0..rows - 1).flat_map(|row| (0..columns - 1).map(move |column| row * columns + column));
        let mut mesh =
            Mesh::new(positions.collect(), firsts.map(|at| [at, at + columns, at + columns + 1, at + 1]).collect())?;
        mesh.set_attribute(
            "uv",
            Attribute::new(Domain::Point, 2, uvs.flat_map(|uv| uv.as_vec2().to_array()).collect()),
        )?;
        Ok(mesh.into())
    }
}

kind! {
    /// Loose points, each where a field of its Index puts it.
    struct PointCloud {
        /// How many.
        count: u32 = 1,
        /// Where each is. A Random of the type Vec3 fills a box.
        #[port(measured_in("m"))]
        place: FieldInput<DVec3> = FieldInput::all(DVec3::ZERO),
    }
}

impl Source for PointCloud {
    fn geometry(self, run: &mut Run) -> Result<Geometry> {
        run.reserve(self.count.into())?;
        let at_origin = Mesh::new(vec![Vec3::ZERO; self.count as usize], IndexLists::default())?;
        Ok(at_origin.with_positions(self.place.on(&run.elements(&at_origin, Domain::Point)))?.into())
    }
}
