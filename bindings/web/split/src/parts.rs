//! The parts, and the Rust paths of what each has.

/// Each part with its paths. The first that fits a name counts. `js/modules.ts` lists them in the same order.
pub const PARTS: [(&str, &[&str]); 13] = [
    ("text", &["nestwire_nodes::curves::text::", "harfrust::", "skrifa::", "read_fonts::", "unicode_bidi::"]),
    ("motion", &["nestwire_nodes::soft::", "nestwire_nodes::sparse::", "nestwire_nodes::rigging::"]),
    ("assets", &["nestwire_nodes::assets::", "uvunwrap::"]),
    ("volumes", &["nestwire_nodes::volumes::"]),
    (
        "solids",
        &[
            "nestwire_nodes::solids::Boolean",
            "nestwire_nodes::solids::boolean::",
            "nestwire_nodes::solids::fracture::",
            "nestwire_nodes::solids::hull::",
            "nestwire_nodes::solids::voronoi::",
            "manifold_rust::",
        ],
    ),
    (
        "modelling",
        &[
            "nestwire_nodes::topology::bevel::",
            "nestwire_nodes::topology::decimate::",
            "nestwire_nodes::topology::retreat::",
            "nestwire_nodes::topology::dissolve::",
            "nestwire_nodes::topology::inset::",
            "nestwire_nodes::topology::fill_holes::",
            "nestwire_nodes::topology::bisect::",
            "nestwire_nodes::topology::subdivide::",
            "nestwire_nodes::curves::loft::",
            "nestwire_nodes::curves::slice::",
            "nestwire_nodes::curves::clipping::",
            "nestwire_nodes::curves::from_mesh::",
            "nestwire_nodes::topology::delaunay::",
            "nestwire_nodes::topology::dual::",
            "nestwire_nodes::topology::sort::",
            "nestwire_nodes::topology::solidify::",
            "nestwire_nodes::deform::erode::",
            "nestwire_nodes::deform::lattice::",
            "nestwire_nodes::copies::for_each::",
            "nestwire_nodes::copies::pieces::",
            "nestwire_nodes::curves::fillet::",
            "nestwire_nodes::curves::modifiers::Lathe",
            "nestwire_nodes::curves::modifiers::Sweep",
        ],
    ),
    (
        "queries",
        &[
            "nestwire_nodes::spatial::",
            "nestwire_nodes::copies::scatter::",
            "nestwire_nodes::fields::blur::",
            "nestwire_nodes::fields::copy_info::",
            "nestwire_nodes::fields::curvature::",
            "nestwire_nodes::fields::curve_info::",
            "nestwire_nodes::fields::groups::",
            "nestwire_nodes::fields::info::",
            "nestwire_nodes::fields::islands::",
            "nestwire_nodes::fields::mapping::",
            "nestwire_nodes::fields::nearest::",
            "nestwire_nodes::fields::on_curves::",
            "nestwire_nodes::fields::on_targets::",
            "nestwire_nodes::fields::paths::",
            "nestwire_nodes::fields::related::",
            "nestwire_nodes::fields::sampling::",
            "nestwire_nodes::fields::statistics::",
            "nestwire_nodes::values::decomposing::",
            "nestwire_nodes::values::matrices::",
            "nestwire_nodes::values::rotations::",
            "obvhs::",
            "rdst::",
        ],
    ),
    ("deflate", &["flate2::", "zlib_rs::", "zopfli::"]),
    ("usd", &["nestwire_formats::usd::read::", "openusd::", "anyhow::", "logos::", "regex_lite::"]),
    (
        "exchange",
        &[
            "nestwire_formats::archive::",
            "nestwire_formats::svg::",
            "nestwire_formats::threemf::",
            "nestwire_formats::usd::",
            "quick_xml::",
            "roxmltree::",
            "simplecss::",
            "svgtypes::",
            "usvg::",
            "zip::",
        ],
    ),
    (
        "models",
        &[
            "nestwire_formats::add_model",
            "nestwire_formats::export::",
            "nestwire_formats::model::",
            "nestwire_formats::gltf::",
            "nestwire_formats::obj::",
            "nestwire_formats::outgoing::",
            "nestwire_formats::ply::",
            "nestwire_formats::registry::FORMATS",
            "nestwire_formats::side_file::",
            "nestwire_formats::stl::",
            "nestwire_formats::table::",
            "nestwire_render::",
            "draco_core::",
            "encoding_rs::variant::",
            "meshoptimizer_rs::codec::",
            "tiny_skia_path::",
        ],
    ),
    ("images", &["image::", "exr::", "image_webp::", "png::", "zune_jpeg::", "gif::", "weezl::"]),
    (
        "editing",
        &[
            "nestwire_protocol::actions::",
            "nestwire_protocol::action_methods::",
            "nestwire_graph::command::apply::",
            "nestwire_graph::command::copying::",
            "nestwire_graph::command::Edit>::apply_around",
            "nestwire_graph::command::Edit>::duplicate",
            "nestwire_graph::eval::audit::",
            "nestwire_graph::file::write::",
            "nestwire_graph::file::legacy::",
            "nestwire_graph::file::packed::",
            "nestwire_graph::file::stored::Packer",
            "nestwire_graph::file::tagged::",
        ],
    ),
];

/// What lies on those paths or is given their closures, but serves the simplest scenes too.
const IN_THE_CORE: [&str; 6] = [
    "nestwire_graph::file::write::is_bare",
    "nestwire_nodes::assets::tangents::mapped_set",
    "nestwire_nodes::spatial::lbvh::",
    "nestwire_nodes::spatial::spaced::",
    "nestwire_nodes::topology::lift::",
    "nestwire_nodes::topology::offset::",
];

/// The part that a function belongs to by its name.
///
/// Type parameters count only for one that is reached through pointers alone. Otherwise its callers know better: the
/// compiler merges `Vec<A>::push` with `Vec<B>::push`, and keeps either name.
pub fn part_named(name: &str, is_called_directly: bool) -> Option<usize> {
    let fits = |path: &&str| if is_called_directly { starts_with(name, path) } else { mentions(name, path) };
    if IN_THE_CORE.iter().any(fits) {
        return None;
    }
    PARTS.iter().position(|(_, paths)| paths.iter().any(fits))
}

fn starts_with(name: &str, path: &str) -> bool {
    name.trim_start_matches('<').starts_with(path)
}

fn mentions(name: &str, path: &str) -> bool {
    let continues_a_path = |letter: char| letter.is_alphanumeric() || letter == '_' || letter == ':';
    name.match_indices(path).any(|(at, _)| !name[..at].ends_with(continues_a_path))
}

#[cfg(test)]
mod tests {
    use super::{PARTS, part_named};

    #[test]
    fn type_parameters_count_only_behind_a_pointer() {
        let part = |name, is_called_directly| part_named(name, is_called_directly).map(|part| PARTS[part].0);
        assert_eq!(part("<image::Rgba>::blend", true), Some("images"));
        assert_eq!(part("core::ptr::drop_in_place::<image::Rgba>", false), Some("images"));
        assert_eq!(part("core::ptr::drop_in_place::<image::Rgba>", true), None);
        assert_eq!(part("<nestwire_geometry::material::image::Image>::bytes", false), None);
        assert_eq!(part("nestwire_nodes::spatial::lbvh::clusters", true), None);
    }
}
