//! The extensions of a material that are not drawn, but go into an export again.
//!
//! An export numbers all parts of a file anew. So the textures in an extension are found and renumbered, and one that
//! seems to have any other index into the file does not pass.

use nestwire_graph::Result;
use serde_json::Value as Json;

/// These have inputs of their own.
pub const UNLIT: &str = "KHR_materials_unlit";
pub const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";

pub fn passes_through(extension: &str, content: &Json) -> bool {
    const WITH_INDICES: [&str; 5] =
        ["MSFT_lod", "KHR_xmp", "KHR_xmp_json_ld", "KHR_techniques_webgl", "NV_materials_mdl"];
    !WITH_INDICES.contains(&extension) && !has_other_index(extension, content)
}

/// Whether a member of that name, or an item in a list of that name, is a use of a texture.
fn is_texture(name: &str, member: &Json) -> bool {
    let name = name.to_ascii_lowercase();
    let is_named_so = name.contains("texture") || name.ends_with("map") || name.ends_with("maps");
    member["index"].is_number() && (is_named_so || member.get("texCoord").is_some())
}

/// JSON's parser bounds the depth, here and below.
fn has_other_index(name: &str, member: &Json) -> bool {
    const PARTS: [&str; 8] = ["texture", "image", "sampler", "accessor", "bufferview", "material", "mesh", "node"];
    match member {
        _ if name == "extras" || is_texture(name, member) => false,
        Json::Object(members) => members.iter().any(|(name, member)| has_other_index(name, member)),
        Json::Array(items) => items.iter().any(|item| has_other_index(name, item)),
        Json::Number(number) if number.is_u64() => {
            let name = name.to_ascii_lowercase();
            let part = ["index", "indices", "id", "s"].into_iter().find_map(|ending| name.strip_suffix(ending));
            name == "index" || PARTS.iter().any(|known| part.unwrap_or(&name).ends_with(known))
        }
        _ => false,
    }
}

/// Lets `convert` rewrite each use of a texture in a member, and drops those that it turns down.
///
/// Returns whether the member itself stays.
pub fn convert_textures(
    name: &str,
    member: &mut Json,
    convert: &mut impl FnMut(&mut Json) -> Result<bool>,
) -> Result<bool> {
    if is_texture(name, member) {
        return convert(member);
    }
    match member {
        Json::Object(members) if name != "extras" => {
            for (name, mut inner) in std::mem::take(members) {
                if convert_textures(&name, &mut inner, convert)? {
                    members.insert(name, inner);
                }
            }
        }
        // The others keep their places.
        Json::Array(items) if name != "extras" => {
            for item in items {
                if !convert_textures(name, item, convert)? {
                    *item = Json::Null;
                }
            }
        }
        _ => {}
    }
    Ok(true)
}
