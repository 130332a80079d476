//! Transmission and the index of refraction. Whatever else their extensions say passes through.

use nestwire_graph::Material;
use serde_json::{Map, Value as Json};

const TRANSMISSION: &str = "KHR_materials_transmission";
const IOR: &str = "KHR_materials_ior";
const VOLUME: &str = "KHR_materials_volume";
/// In metres. Any thickness says that it is solid, and an engine without rays bends light by about that much.
const THICKNESS: f64 = 0.1;

pub fn take(extensions: &mut Map<String, Json>, material: &mut Material) {
    let mut take = |extension: &str, member: &str, range: std::ops::RangeInclusive<f64>| {
        let members = extensions.get_mut(extension)?.as_object_mut()?;
        let number = members.get(member)?.as_f64().filter(|number| range.contains(number))?;
        members.remove(member);
        if members.is_empty() {
            extensions.remove(extension);
        }
        Some(number)
    };
    material.transmission = take(TRANSMISSION, "transmissionFactor", f64::MIN_POSITIVE..=1.0).unwrap_or(0.0);
    material.ior = take(IOR, "ior", 1.0..=10.0).unwrap_or(material.ior);
    let thickness = extensions.get(VOLUME).and_then(|volume| volume["thicknessFactor"].as_f64());
    material.thin_walled = material.transmission > 0.0 && thickness.unwrap_or(0.0) <= 0.0;
}

/// Adds them to a material that has its passthrough already, and gives the extensions that this takes.
pub fn write(material: &Material, json: &mut Json) -> Vec<&'static str> {
    let is_glass = material.transmission > 0.0;
    let thickness = json["extensions"][VOLUME]["thicknessFactor"].as_f64().filter(|thickness| *thickness > 0.0);
    let needs_thickness = is_glass && !material.thin_walled && thickness.is_none();
    let members = [
        (is_glass, TRANSMISSION, "transmissionFactor", material.transmission.min(1.0)),
        (material.ior != Material::default().ior, IOR, "ior", material.ior.max(1.0)),
        (needs_thickness, VOLUME, "thicknessFactor", THICKNESS),
        (is_glass && material.thin_walled && thickness.is_some(), VOLUME, "thicknessFactor", 0.0),
    ];
    // A solid has no back faces to draw.
    if needs_thickness {
        json["doubleSided"] = false.into();
    }
    let mut used = Vec::new();
    for (_, extension, member, number) in members.into_iter().filter(|(is_needed, ..)| *is_needed) {
        let content = &mut json["extensions"][extension];
        if !content.is_object() {
            *content = Map::new().into();
        }
        content[member] = number.into();
        used.push(extension);
    }
    used
}
