//! Shapes centred on their origin, with UVs. The order of their points is part of the file format.

use super::divided::{Icosphere, divided_box};
use crate::values::turns::around_circle;
use glam::{DVec2, DVec3, Vec3};
use nestwire_graph::field::FieldInput;
use nestwire_graph::parallel::filled;
use nestwire_graph::placement::sin_cos;
use nestwire_graph::{Attribute, Domain, Geometry, IndexLists, Kind, Mesh, Result, Run, Source, kind};
use std::iter::repeat_n;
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
    let degrees_of = |segment: usize| 360.0 * segment as f64 / f64::from(segments);
    let around = around_circle(segments as usize, degrees_of, |_, ratios| ratios);
    let is_pole = |ring: u32| (ring, top) == (0, End::Pole) || (ring, bottom) == (bands, End::Pole);
    let mut positions = Vec::with_capacity((bands as usize + 1) * around.len());
    let mut firsts = Vec::new();
    for ring in 0..bands + u32::from(bottom != End::Joined) {
        let DVec2 { x: radius, y } = profile(ring);
        let points = if is_pole(ring) { 1 } else { around.len() };
        firsts.push(positions.len() as u32);
        positions.extend(around[..points].iter().map(|(sin, cos)| DVec3::new(radius * sin, y, radius * cos).as_vec3()));
    }
    firsts.push(0);
    run.proceed()?;

    let sides = (bands * segments) as usize;
    let caps = Vec::from_iter([(top, 0), (bottom, bands)].into_iter().filter(|(end, _)| *end == End::Cap));
    let of_bands = (0..bands).map(|band| 4 - usize::from(is_pole(band)) - usize::from(is_pole(band + 1)));
    let lengths =
        of_bands.flat_map(|corners| repeat_n(corners, around.len())).chain(repeat_n(around.len(), caps.len()));
    let outward = |ring: u32| (0..segments).map(move |at| if ring == 0 { at } else { segments - 1 - at });
    let faces = IndexLists::from_fn(lengths, |face, points| match face.checked_sub(sides) {
        None => fill_side(face as u32, segments, is_pole, points, |ring, at| {
            firsts[ring as usize] + if is_pole(ring) || at == segments { 0 } else { at }
        }),
        Some(cap) => {
            let ring = caps[cap].1;
            points.iter_mut().zip(outward(ring)).for_each(|(point, at)| *point = firsts[ring as usize] + at);
        }
    });
    let uvs = faces.per_corner(|face, uvs: &mut [[f32; 2]]| match face.checked_sub(sides) {
        None => fill_side(face as u32, segments, is_pole, uvs, |ring, at| {
            [(at as f32 + if is_pole(ring) { 0.5 } else { 0.0 }) / segments as f32, ring as f32 / bands as f32]
        }),
        Some(cap) => {
            for (uv, at) in uvs.iter_mut().zip(outward(caps[cap].1)) {
                *uv = <[f64; 2]>::from(around[at as usize]).map(|side| 0.5 + 0.5 * side as f32);
            }
        }
    });
    let mut mesh = Mesh::new(positions, faces)?;
    mesh.set_attribute("uv", Attribute::new(Domain::Corner, 2, uvs.into_flattened()))?;
    Ok(mesh.into())
}

/// Writes a value for each corner of a face between two rings, from the ring and the segment that it lies on.
#[inline(always)]
fn fill_side<T: Copy>(
    face: u32,
    segments: u32,
    is_pole: impl Fn(u32) -> bool,
    values: &mut [T],
    at: impl Fn(u32, u32) -> T,
) {
    let band = face / segments;
    let segment = face % segments;
    let [a, b, c, d] = [at(band, segment), at(band + 1, segment), at(band + 1, segment + 1), at(band, segment + 1)];
    match values {
        [_, _, _, _] => values.copy_from_slice(&[a, b, c, d]),
        _ => values.copy_from_slice(&[a, b, if is_pole(band) { c } else { d }]),
    }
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
        let count = columns as usize * rows as usize;
        let uv_of = |point: usize| DVec2::new((point as u32 % columns).into(), (point as u32 / columns).into()) / last;
        let positions = filled(count, |point| {
            let flat = (uv_of(point) - 0.5) * size;
            Vec3::new(flat.x as f32, 0.0, flat.y as f32)
        });
        let quads = filled((columns - 1) as usize * (rows - 1) as usize, |face| {
            let first = face as u32 + face as u32 / (columns - 1);
            [first, first + columns, first + columns + 1, first + 1]
        });
        let mut mesh = Mesh::new(positions, IndexLists::uniform(quads))?;
        mesh.set_attribute("uv", Attribute::from_fn(Domain::Point, count, |point| uv_of(point).as_vec2()))?;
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
