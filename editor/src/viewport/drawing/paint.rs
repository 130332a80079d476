//! The textures of a material, decoded and with their smaller levels.

use image::RgbaImage;
use image::imageops::thumbnail;
use nestwire_graph::{Image, Material, Texture};
use std::sync::Arc;

/// Every adapter takes textures of this size.
const LONGEST_SIDE: u32 = 2048;

/// From the full size down to one pixel.
pub struct Levels(pub Vec<RgbaImage>);

/// Base colour, metallic-roughness and emissive.
#[derive(Default)]
pub struct Paint(pub [Option<(Arc<Texture>, Arc<Levels>)>; 3]);

type Textures = [Option<Arc<Texture>>; 3];

#[derive(Default)]
pub struct Paints {
    plain: Arc<Paint>,
    /// By the textures that they were made of. The flag is for those in use.
    textured: Vec<(Textures, Arc<Paint>, bool)>,
    images: Vec<(Image, Arc<Levels>)>,
}

impl Paints {
    pub fn of(&mut self, material: &Material) -> Arc<Paint> {
        let textures = [&material.base_color_texture, &material.metallic_roughness_texture, &material.emissive_texture]
            .map(Clone::clone);
        if textures.iter().all(Option::is_none) {
            return self.plain.clone();
        }
        if let Some((_, paint, is_used)) = self.textured.iter_mut().find(|(own, ..)| *own == textures) {
            *is_used = true;
            return paint.clone();
        }
        let paint = Arc::new(Paint(
            textures.clone().map(|texture| Some((texture.clone()?, self.levels(texture?.image.as_ref()?)?))),
        ));
        self.textured.push((textures, paint.clone(), true));
        paint
    }

    fn levels(&mut self, image: &Image) -> Option<Arc<Levels>> {
        if let Some((_, levels)) = self.images.iter().find(|(own, _)| own == image) {
            return Some(levels.clone());
        }
        let halved = |level: &RgbaImage| {
            (level.dimensions() != (1, 1))
                .then(|| thumbnail(level, (level.width() / 2).max(1), (level.height() / 2).max(1)))
        };
        let all = std::iter::successors(Some(nestwire_nodes::decode_image(image)?), halved);
        let levels =
            Arc::new(Levels(all.skip_while(|level| level.width().max(level.height()) > LONGEST_SIDE).collect()));
        self.images.push((image.clone(), levels.clone()));
        Some(levels)
    }

    /// Drops those that have not been asked for since the last sweep.
    pub fn sweep(&mut self) {
        self.textured.retain_mut(|(.., is_used)| std::mem::take(is_used));
        let used = Vec::from_iter(self.textured.iter().flat_map(|(_, paint, _)| paint.0.iter().flatten()));
        self.images.retain(|(_, levels)| used.iter().any(|(_, own)| Arc::ptr_eq(own, levels)));
    }
}
