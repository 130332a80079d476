//! What PrusaSlicer and its descendants keep about objects, in a part of their own.

use super::xml::{Element, each_element};
use nestwire_graph::Result;
use rustc_hash::FxHashMap;
use std::fmt::Write;
use std::ops::Range;

pub const PRUSA_SETTINGS: &str = "Metadata/Slic3r_PE_model.config";
pub const BAMBU_SETTINGS: &str = "Metadata/model_settings.config";

/// Some triangles of one object, which a slicer takes for a part of it.
#[derive(Default)]
pub struct Volume {
    pub name: String,
    pub triangles: Range<usize>,
    /// Whether it is a modifier, a negative part or the like.
    pub is_auxiliary: bool,
}

#[derive(Default)]
pub struct Settings {
    pub name: String,
    pub is_auxiliary: bool,
    pub volumes: Vec<Volume>,
}

/// By the id of the object. Bambu's parts are objects too.
pub fn read(bytes: &[u8]) -> Result<FxHashMap<u32, Settings>> {
    let mut all = FxHashMap::<u32, Settings>::default();
    let mut object = None;
    each_element(bytes, &mut |element: &Element| {
        if matches!(element.name(), b"object" | b"part") {
            object = element.optional("id")?;
        }
        let Some(settings) = object.map(|id| all.entry(id).or_default()) else {
            return Ok(element.name() == b"config");
        };
        let value = element.text("value")?.unwrap_or_default();
        match (element.name(), element.text("key")?.as_deref(), settings.volumes.last_mut()) {
            (b"part", ..) => settings.is_auxiliary = element.text("subtype")?.is_some_and(|role| role != "normal_part"),
            (b"volume", ..) => {
                let [first, last] =
                    [element.required::<u32>("firstid")?, element.required("lastid")?].map(|id| id as usize);
                settings.volumes.push(Volume { triangles: first..last.saturating_add(1), ..Volume::default() });
            }
            (_, Some("name"), Some(volume)) => volume.name = value,
            (_, Some("name"), None) => settings.name = value,
            (_, Some("volume_type"), Some(volume)) => volume.is_auxiliary = value != "ModelPart",
            _ => {}
        }
        Ok(true)
    })?;
    Ok(all)
}

/// The entry of one object. The names have been escaped.
pub fn entry(id: usize, name: &str, volumes: &[Volume]) -> String {
    let named = |owner: &str, name: &str| format!(r#"<metadata type="{owner}" key="name" value="{name}"/>"#);
    let mut text = format!(r#"<object id="{id}" instances_count="1">{}"#, named("object", name));
    for Volume { name, triangles, .. } in volumes.iter().filter(|volume| !volume.triangles.is_empty()) {
        let last = triangles.end - 1;
        let _ = write!(
            text,
            "\n<volume firstid=\"{}\" lastid=\"{last}\">{}</volume>",
            triangles.start,
            named("volume", name)
        );
    }
    text + "</object>\n"
}
