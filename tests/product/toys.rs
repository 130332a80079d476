//! Small kinds that exist only here, each to prove one ability of the runtime.

use nestwire::glam::{DAffine3, DVec3, Vec3};
use nestwire::{
    Combine, Compute, Error, Geometry, Kind, Lazy, Modify, Moment, Registry, Result, Run, choice, kind, record,
};

use std::sync::atomic::{AtomicU32, Ordering};

pub fn kinds() -> Registry {
    let mut kinds = nestwire::kinds();
    let toys = [
        Kind::modifier::<Slide>(),
        Kind::modifier::<Relax>(),
        Kind::modifier::<Meet>(),
        Kind::combiner::<Merge>(),
        Kind::value::<Delay>(),
        Kind::value::<Middle>(),
        Kind::value::<Total>(),
    ];
    toys.into_iter().for_each(|toy| kinds.add(toy).unwrap());
    kinds
}

choice! {
    enum Mood { Fine, Fail, Panic }
}

kind! {
    /// Scales points and then moves them, so that the order of two of these shows.
    struct Slide {
        /// Added last.
        by: DVec3 = DVec3::X,
        /// Multiplied first.
        times: f64 = 1.0,
        /// How it treats meshes of more than eight points.
        mood: Mood = Mood::Fine,
    }
}

impl Modify for Slide {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = run.realize(geometry)?;
        match (self.mood, mesh.positions().len()) {
            (Mood::Fail, 9..) => return Err(Error::refused("too round")),
            (Mood::Panic, 9..) => panic!("far too round"),
            _ => {}
        }
        let moved = mesh.positions().iter().map(|point| point * self.times as f32 + self.by.as_vec3());
        Ok(mesh.with_positions(moved.collect())?.into())
    }
}

kind! {
    /// Moves each point to the mean of its neighbours, whom it looks up once for each topology.
    struct Relax {
        /// The counter that a test reads to learn how often that was done.
        #[port(within(0, 1))]
        counter: u32 = 0,
    }
}

pub static PREPARATIONS: [AtomicU32; 2] = [const { AtomicU32::new(0) }; 2];

impl Modify for Relax {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = run.realize(geometry)?;
        let neighbours = run.prepare(&mesh, self.counter, |mesh, &counter| {
            PREPARATIONS[counter as usize].fetch_add(1, Ordering::Relaxed);
            let mut neighbours: Vec<Vec<u32>> = (0..mesh.positions().len() as u32).map(|point| vec![point]).collect();
            for face in mesh.faces().iter() {
                (0..face.len()).for_each(|at| neighbours[face[at] as usize].push(face[(at + 1) % face.len()]));
            }
            Ok(neighbours)
        })?;
        let mean = |points: &Vec<u32>| {
            points.iter().map(|&point| mesh.positions()[point as usize]).sum::<Vec3>() / points.len() as f32
        };
        Ok(mesh.with_positions(neighbours.iter().map(mean).collect())?.into())
    }
}

fn middle(geometry: &Geometry) -> Result<Vec3> {
    let mesh = geometry.realize(1_000_000)?;
    Ok(mesh.positions().iter().sum::<Vec3>() / mesh.positions().len().max(1) as f32)
}

kind! {
    /// Moves each object's points by where other geometry stands in that object's space.
    struct Meet {
        /// Where to go.
        target: Geometry = Geometry::default(),
    }
}

impl Modify for Meet {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        Slide { by: middle(&self.target)?.as_dvec3(), times: 1.0, mood: Mood::Fine }.modify(geometry, run)
    }
}

kind! {
    /// Joins all that it holds into the first object.
    struct Merge {}
}

impl Combine for Merge {
    fn combine(self, operands: &[Geometry], run: &mut Run) -> Result<Geometry> {
        let all = Geometry::instances(operands.iter().map(|operand| (operand.clone(), DAffine3::IDENTITY)));
        Ok(run.realize(&all)?.into())
    }
}

kind! {
    /// Reads its input at an earlier frame.
    struct Delay {
        /// What to read.
        input: Lazy<f64> = Lazy::default(),
        /// How much earlier.
        frames: f64 = 1.0,
    } -> {
        /// What it was.
        value: f64,
    }
}

impl Compute for Delay {
    fn compute(self, moment: &mut Moment) -> Result<f64> {
        let then = moment.frame() - self.frames;
        moment.read_at(&self.input, then)
    }
}

kind! {
    /// The mean of the points of some geometry.
    struct Middle {
        /// What to measure.
        of: Geometry = Geometry::default(),
    } -> {
        /// The mean.
        point: DVec3,
    }
}

impl Compute for Middle {
    fn compute(self, _: &mut Moment) -> Result<DVec3> {
        Ok(middle(&self.of)?.as_dvec3())
    }
}

record! {
    /// An entry of a [`Total`].
    struct Entry {
        price: f64 = 1.0,
        count: u32 = 1,
    }
}

kind! {
    /// Adds up a list of numbers and a list of records.
    struct Total {
        /// Each counts once.
        terms: Vec<f64> = Vec::new(),
        /// Each counts as its price times its count.
        entries: Vec<Entry> = Vec::new(),
    } -> {
        /// The sum.
        value: f64,
    }
}

impl Compute for Total {
    fn compute(self, _: &mut Moment) -> Result<f64> {
        Ok(self.terms.into_iter().chain(self.entries.iter().map(|entry| entry.price * f64::from(entry.count))).sum())
    }
}
