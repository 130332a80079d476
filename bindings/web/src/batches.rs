//! Batches as `js/batches.ts` reads them: the parts that have changed, each array as its address and its length.

use nestwire_formats::draw::{Batch, DrawList, Primitive, image_of};
use nestwire_graph::{AlphaMode, Filter, Material, Texture, Wrap};
use serde_json::{Value as Json, json};
use std::collections::BTreeMap;
use std::sync::Arc;
use xxhash_rust::xxh3::xxh3_64;

/// The hash of each image by its address, since many batches may show one.
type ImageIds = BTreeMap<*const u8, u64>;

pub fn describe(list: &DrawList) -> String {
    let mut image_ids = ImageIds::new();
    let described = Vec::from_iter(list.batches().iter().map(|own| batch(own, &mut image_ids).to_string()));
    format!("[{}]", described.join(","))
}

fn span<T>(items: &[T]) -> Json {
    json!([items.as_ptr().expose_provenance(), items.len()])
}

fn batch(batch: &Batch, image_ids: &mut ImageIds) -> Json {
    let mut described = json!({ "id": batch.id, "node": *batch.node });
    if batch.changed.primitive {
        described["primitive"] = primitive(&batch.primitive);
    }
    if batch.changed.copies {
        described["copies"] = json!({
            "matrices": span(batch.copies.matrices.as_flattened()),
            "colors": span(batch.copies.colors.as_flattened()),
            "mirrored": batch.is_mirrored,
        });
    }
    if batch.changed.material {
        described["material"] = material(&batch.material, image_ids);
    }
    described
}

fn primitive(primitive: &Primitive) -> Json {
    json!({
        "id": primitive.id,
        "mode": format!("{:?}", primitive.mode).to_lowercase(),
        "indices": span(&primitive.indices),
        "positions": span(&primitive.positions),
        "normals": span(&primitive.normals),
        "tangents": span(&primitive.tangents),
        "uvs": span(&primitive.uvs[0]),
        "uvs1": span(&primitive.uvs[1]),
        "colors": span(&primitive.colors),
    })
}

fn material(material: &Material, image_ids: &mut ImageIds) -> Json {
    let alpha_mode = match material.alpha_mode {
        AlphaMode::Mask => "mask",
        AlphaMode::Blend => "blend",
        _ => "opaque",
    };
    json!({
        "label": material.label,
        "baseColor": material.base_color.0,
        "metallic": material.metallic,
        "roughness": material.roughness,
        "emissive": material.emissive.0[..3],
        "transmission": material.transmission,
        "ior": material.ior,
        "alphaMode": alpha_mode,
        "alphaCutoff": material.alpha_cutoff,
        "doubleSided": material.double_sided,
        "unlit": material.unlit,
        "normalScale": material.normal_scale,
        "occlusionStrength": material.occlusion_strength,
        "textures": {
            "baseColor": texture(&material.base_color_texture, image_ids),
            "metallicRoughness": texture(&material.metallic_roughness_texture, image_ids),
            "normal": texture(&material.normal_texture, image_ids),
            "occlusion": texture(&material.occlusion_texture, image_ids),
            "emissive": texture(&material.emissive_texture, image_ids),
        },
    })
}

fn texture(texture: &Option<Arc<Texture>>, image_ids: &mut ImageIds) -> Option<Json> {
    let texture = texture.as_ref()?;
    let bytes = image_of(texture)?;
    let id = image_ids.entry(bytes.as_ptr()).or_insert_with(|| xxh3_64(bytes));
    let wrap = |wrap| match wrap {
        Wrap::Mirror => "mirror",
        Wrap::Clamp => "clamp",
        _ => "repeat",
    };
    Some(json!({
        "image": { "id": format!("{id:x}"), "bytes": span(bytes) },
        "uvSet": texture.uv_set,
        "uvMatrix": texture.placing().to_cols_array(),
        "wrap": [wrap(texture.wrap_u), wrap(texture.wrap_v)],
        "nearest": texture.filter == Filter::Nearest,
    }))
}
