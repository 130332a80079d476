//! GPU instances as copies, with what each carries.

use super::read::Reader;
use super::schema::Instancing;
use crate::model::placement::quaternion;
use glam::{DAffine3, DQuat, DVec3, Vec3};
use nestwire_graph::geometry::Placements;
use nestwire_graph::{Attribute, Domain, Error, Geometry, Result};

pub struct Copies {
    matrices: Vec<DAffine3>,
    carried: Vec<(String, Attribute)>,
}

impl Copies {
    pub fn of(&self, geometry: Geometry) -> Result<Geometry> {
        if self.carried.is_empty() {
            return Ok(Geometry::instances(self.matrices.iter().map(|&matrix| (geometry.clone(), matrix))));
        }
        let positions = self.matrices.iter().map(|matrix| matrix.translation.as_vec3()).collect();
        let axes = self.matrices.iter().map(|matrix| matrix.matrix3.as_mat3()).collect();
        let mut placements = Placements::new(positions, axes);
        for (name, attribute) in &self.carried {
            placements.set_attribute(name, attribute.clone())?;
        }
        Ok(geometry.repeated(placements))
    }
}

impl Reader<'_> {
    fn carried(&self, name: &str, accessor: usize) -> Result<Option<(String, Attribute)>> {
        let Some(name) = name.strip_prefix('_') else { return Ok(None) };
        let attribute = match (name, self.file.floats(accessor)?) {
            ("COLOR_0", (numbers, 3)) => {
                Attribute::floats(Domain::Copy, numbers.chunks_exact(3).map(|own| Vec3::from_slice(own).extend(1.0)))
            }
            (_, (numbers, width)) => Attribute::new(Domain::Copy, width, numbers),
        };
        Ok(Some((if name == "COLOR_0" { Attribute::COLOR } else { name }.into(), attribute)))
    }

    pub fn copies(&mut self, Instancing { attributes }: &Instancing) -> Result<Copies> {
        let mut positions = Vec::new();
        let mut rotations = Vec::new();
        let mut scales = Vec::new();
        let mut others = Vec::new();
        for (name, &accessor) in attributes {
            self.file.spend(accessor, 3)?;
            match name.as_str() {
                "TRANSLATION" => positions = self.file.vectors::<3>(accessor)?,
                "ROTATION" => rotations = self.file.vectors::<4>(accessor)?,
                "SCALE" => scales = self.file.vectors::<3>(accessor)?,
                _ => others.push((name, accessor)),
            }
        }
        let copy = |index: usize| {
            let vector = |column: &[[f32; 3]], default| {
                column.get(index).map_or(default, |&vector| Vec3::from(vector).as_dvec3())
            };
            let rotation = rotations.get(index).map_or(DQuat::IDENTITY, |rotation| quaternion(rotation.map(f64::from)));
            let matrix = DAffine3::from_scale_rotation_translation(
                vector(&scales, DVec3::ONE),
                rotation,
                vector(&positions, DVec3::ZERO),
            );
            if !matrix.is_finite() {
                return Err(Error::format(format_args!("instance {index} is not finite")));
            }
            Ok(matrix)
        };
        let count = positions.len().max(rotations.len()).max(scales.len());
        let mut copies = Copies { matrices: (0..count).map(copy).collect::<Result<_>>()?, carried: Vec::new() };
        let mut trial = Placements::new(vec![Vec3::ZERO; count], Vec::new());
        for (name, accessor) in others {
            match self.carried(name, accessor) {
                Ok(Some((name, values))) if trial.set_attribute(&name, values.clone()).is_ok() => {
                    copies.carried.push((name, values))
                }
                _ => self.model.warn(format!("the instance attribute {name} was left out")),
            }
        }
        Ok(copies)
    }
}
