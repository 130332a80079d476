//! Morph targets: stored offsets, added by weight to positions, normals and tangents.

use nestwire_graph::builtin::Invert;
use nestwire_graph::parallel::{BATCH, for_each};
use nestwire_graph::{Attribute, Compute, Domain, Geometry, Mesh, Modify, Moment, Result, Run, kind, record};

record! {
    /// How much of one morph target is added.
    pub struct Target {
        /// Of the attribute that has its offsets.
        name: String = String::new(),
        /// What those are multiplied by.
        weight: f64 = 0.0,
    }
}

impl Target {
    /// The attribute that has its offsets for a stored `normal` or `tangent`.
    pub fn attribute_for(name: &str, stored: &str) -> String {
        format!("{name} {stored}")
    }
}

kind! {
    /// Adds stored offsets to the points, each by its weight. Put it beneath a Skin.
    pub struct Morph {
        /// Wire a MorphTarget here for each.
        targets: Vec<Target> = Vec::new(),
    }
}

impl Morph {
    fn add(&self, mesh: &Mesh, numbers: &mut [f32], width: usize, name_of: impl Fn(&str) -> String) {
        for Target { name, weight } in self.targets.iter().filter(|target| target.weight != 0.0) {
            let Some(offsets) = mesh.attribute(&name_of(name.trim()), 3) else { continue };
            let offsets = mesh.converted(offsets, Domain::Point);
            let batches = numbers.chunks_mut(BATCH * width).zip(offsets.numbers().chunks(BATCH * 3));
            for_each(batches, |(values, offsets)| {
                let add = |(number, offset): (&mut f32, &f32)| *number += offset * *weight as f32;
                if width == 3 {
                    return values.iter_mut().zip(offsets).for_each(add);
                }
                values
                    .chunks_mut(width)
                    .zip(offsets.chunks(3))
                    .flat_map(|(own, offset)| own.iter_mut().zip(offset))
                    .for_each(add);
            });
        }
    }
}

impl Modify for Morph {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let acts = |target: &Target| {
            target.weight != 0.0
                && geometry.distinct_meshes().any(|mesh| mesh.attribute(target.name.trim(), 3).is_some())
        };
        if !self.targets.iter().any(acts) {
            return Ok(geometry.clone());
        }
        let mesh = run.realize(geometry)?;
        let mut positions = mesh.positions().to_vec();
        self.add(&mesh, bytemuck::cast_slice_mut(&mut positions), 3, str::to_owned);
        let mut morphed = mesh.with_positions_linked(positions)?;
        for (name, width) in [(Attribute::NORMAL, 3), (Attribute::TANGENT, 4)] {
            let Some(stored) = mesh.attribute(name, width).filter(|stored| stored.domain() == Domain::Point) else {
                continue;
            };
            let mut numbers = stored.numbers().to_vec();
            self.add(&mesh, &mut numbers, width, |target| Target::attribute_for(target, name));
            morphed.set_attribute(name, Attribute::new(Domain::Point, width, numbers))?;
        }
        Ok(morphed.into())
    }
}

impl Invert for Morph {
    fn invert(mut self, morphed: &Geometry, run: &mut Run) -> Result<Geometry> {
        for target in &mut self.targets {
            target.weight = -target.weight;
        }
        self.modify(morphed, run)
    }
}

kind! {
    /// One target of a Morph, with a weight that can be keyed.
    pub struct MorphTarget {
        /// Of a Vec3 attribute, which has each point's offset. StoreAttribute makes one.
        name: String = String::new(),
        /// What the offsets are multiplied by.
        weight: f64 = 0.0,
    } -> {
        /// For a Morph's `targets`.
        target: Target,
    }
}

impl Compute for MorphTarget {
    fn compute(self, _: &mut Moment) -> Result<Target> {
        Ok(Target { name: self.name, weight: self.weight })
    }
}
