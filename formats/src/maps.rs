//! The textures of what is drawn, as PNG files beside an export: `rock_normal.png`, then `rock_normal_2.png` and so on.

use crate::images::png;
use image::ImageFormat;
use nestwire_graph::{EvaluatedScene, Image, Material, Result, Scene, Staged, Texture};
use nestwire_nodes::images::{decode_image, format_of};
use rustc_hash::FxHashSet;
use std::path::Path;
use std::sync::Arc;

fn named_textures(material: &Material) -> impl Iterator<Item = (&'static str, &Option<Arc<Texture>>)> {
    let drawn = [
        ("color", &material.base_color_texture),
        ("normal", &material.normal_texture),
        ("occlusion", &material.occlusion_texture),
        ("metallic_roughness", &material.metallic_roughness_texture),
        ("emissive", &material.emissive_texture),
    ];
    drawn.into_iter().chain(material.passthrough_textures.iter().map(|texture| ("data", texture)))
}

/// Each distinct image with what it is for, in drawing order.
fn maps_of(evaluated: &EvaluatedScene) -> Result<Vec<(&'static str, &Image)>> {
    let mut seen = FxHashSet::default();
    let mut maps = Vec::new();
    for (_, copy) in evaluated.copies()? {
        let materials = (0..copy.mesh.materials().len().max(1)).filter_map(|slot| copy.material(slot));
        for (role, texture) in materials.filter(|own| seen.insert(Arc::as_ptr(own))).flat_map(|own| named_textures(own))
        {
            if let Some(image) = texture.as_ref().and_then(|texture| texture.image.as_ref())
                && !maps.contains(&(role, image))
            {
                maps.push((role, image));
            }
        }
    }
    Ok(maps)
}

pub fn stage(
    evaluated: &EvaluatedScene,
    scene: &Scene,
    path: &Path,
    warnings: &mut Vec<String>,
) -> Result<Vec<Staged>> {
    let host = scene.host();
    let maps = maps_of(evaluated)?;
    if maps.is_empty() {
        warnings.push("nothing has a texture, so no maps were written".into());
    }
    let mut files = Vec::new();
    for (index, &(role, image)) in maps.iter().enumerate() {
        let file = if format_of(image, host.limits()).is_ok_and(|format| format == ImageFormat::Png) {
            image.clone()
        } else if let Some(pixels) = decode_image(image, host.limits()) {
            png(pixels)?
        } else {
            warnings.push(format!("a {role} map cannot be read, and was not written"));
            continue;
        };
        let number = match maps[..index].iter().filter(|(own, _)| *own == role).count() {
            0 => String::new(),
            earlier => format!("_{}", earlier + 1),
        };
        let own = path.with_file_name(format!("{}_{role}{number}.png", crate::stem(path)));
        scene.check_unlinked(&own)?;
        files.push(host.stage(&own, |out| Ok(out.write_all(file.bytes())?))?);
    }
    Ok(files)
}
