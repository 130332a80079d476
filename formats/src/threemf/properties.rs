//! The materials, colours and textures of triangles.

use super::part::{Part, Property};
use glam::DVec2;
use nestwire_graph::{Color, Wrap};

/// Properties that triangles refer to by index.
pub enum Group {
    /// Each with its name.
    Materials(Vec<(String, Color)>),
    Colors(Vec<Color>),
    /// The id of an image, and places on it.
    Texture(u32, Vec<DVec2>),
    /// The ids of other groups, lowest layer first, and for each entry an index into each of those.
    Layers(Vec<u32>, Vec<Vec<u32>>),
}

pub struct ImagePart {
    pub path: String,
    pub wraps: [Wrap; 2],
}

/// The triangles that agree in this share a Material.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Slot {
    Plain,
    /// A group, and an index into it.
    Material(u32, u32),
    /// White, under colours on corners.
    Colors,
    Image(u32),
}

/// What one triangle looks like.
pub struct Paint {
    pub slot: Slot,
    pub colors: [Color; 3],
    pub uvs: [DVec2; 3],
    /// Whether it has further layers, which were left out.
    pub is_simplified: bool,
}

impl Paint {
    pub const PLAIN: Self =
        Self { slot: Slot::Plain, colors: [Color::WHITE; 3], uvs: [DVec2::ZERO; 3], is_simplified: false };

    /// `None` if the part has no such property.
    pub fn of(part: &Part, (id, indices): Property) -> Option<Self> {
        Some(match part.groups.get(&id)? {
            Group::Materials(all) => {
                all.get(indices[0] as usize)?;
                Self { slot: Slot::Material(id, indices[0]), ..Self::PLAIN }
            }
            Group::Colors(all) => {
                Self { slot: Slot::Colors, colors: picked(all, indices)?.map(|color| *color), ..Self::PLAIN }
            }
            Group::Texture(image, all) => {
                Self { slot: Slot::Image(*image), uvs: picked(all, indices)?.map(|uv| *uv), ..Self::PLAIN }
            }
            Group::Layers(groups, entries) => {
                let (layer, group) = groups.iter().enumerate().next_back()?;
                if matches!(part.groups.get(group)?, Group::Layers(..)) {
                    return None;
                }
                let indices = picked(entries, indices)?.map(|entry| entry.get(layer).copied().unwrap_or(0));
                Self { is_simplified: layer > 0, ..Self::of(part, (*group, indices))? }
            }
        })
    }
}

fn picked<T>(all: &[T], [a, b, c]: [u32; 3]) -> Option<[&T; 3]> {
    Some([all.get(a as usize)?, all.get(b as usize)?, all.get(c as usize)?])
}
