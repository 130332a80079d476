use super::Material;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Numbers distinct materials in order of first use. Equal ones are one, whichever nodes they came from.
#[derive(Default)]
pub struct MaterialList {
    materials: Vec<Option<Arc<Material>>>,
    /// Spares a scene of many materials from comparing each with each.
    by_color_and_label: FxHashMap<Option<([u64; 4], String)>, Vec<usize>>,
}

impl MaterialList {
    /// The index of a material, or of the lack of one. A new one gets the next index.
    pub fn index_of(&mut self, material: Option<&Arc<Material>>) -> usize {
        let key = material.map(|material| (material.base_color.0.map(f64::to_bits), material.label.clone()));
        let alike = self.by_color_and_label.entry(key).or_default();
        alike.iter().copied().find(|&index| self.materials[index].as_ref() == material).unwrap_or_else(|| {
            alike.push(self.materials.len());
            self.materials.push(material.cloned());
            self.materials.len() - 1
        })
    }

    /// All of them, by index.
    pub fn as_slice(&self) -> &[Option<Arc<Material>>] {
        &self.materials
    }
}
