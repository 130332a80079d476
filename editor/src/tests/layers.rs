//! Imports run one way.

use std::path::{Path, PathBuf};

/// From the bottom up. A module may use only those in the layers before its own, so no panel knows another.
const LAYERS: &[&[&str]] = &[
    &["Id", "Options", "fonts", "graphics_fault", "mac_menu", "theme"],
    &["widgets"],
    &["action", "dock", "drawing", "question", "summary"],
    &["session"],
    &["files", "menus", "value_editor"],
    &["graph", "properties", "spreadsheet", "timeline", "tree", "uv_view", "viewport"],
    &["app", "Editor"],
    &["window"],
    &["tests"],
];

fn layer_of(name: &str) -> usize {
    LAYERS.iter().position(|layer| layer.contains(&name)).unwrap_or_else(|| panic!("`{name}` is in no layer"))
}

fn sources_in(folder: &Path) -> Vec<PathBuf> {
    let mut sources = Vec::new();
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            sources.extend(sources_in(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            sources.push(path);
        }
    }
    sources
}

fn first_word(text: &str) -> &str {
    text.trim_start().split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap()
}

/// The first segment of a path, or of each path in a group such as `{a::{b, c}, d}`.
fn first_segments(path: &str) -> Vec<&str> {
    if !path.starts_with('{') {
        return vec![first_word(path)];
    }
    let mut segments = Vec::new();
    let mut depth = 0;
    for (at, letter) in path.char_indices() {
        match letter {
            '{' => depth += 1,
            '}' if depth == 1 => break,
            '}' => depth -= 1,
            _ => {}
        }
        if depth == 1 && matches!(letter, '{' | ',') {
            segments.push(first_word(&path[at + 1..]));
        }
    }
    segments.retain(|segment| !segment.is_empty());
    segments
}

/// What a module that lies `depth` below the crate's root names in that root.
fn imports(source: &str, depth: usize) -> Vec<&str> {
    let mut names = Vec::new();
    for root in ["crate::", &"super::".repeat(depth)] {
        names.extend(source.split(root).skip(1).flat_map(first_segments));
    }
    names
}

#[test]
fn imports_are_found_in_groups_in_expressions_and_through_super() {
    let source = "use crate::{a::{b, c},\n d,\n}; use super::e; fn f() { crate::g::h(super::super::i::J) }";
    assert_eq!(imports(source, 2), ["a", "d", "g", "i"]);
}

#[test]
fn no_module_imports_one_above_it_or_beside_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut violations = Vec::new();
    for path in sources_in(&root) {
        let relative = path.strip_prefix(&root).unwrap().with_extension("");
        let segments: Vec<&str> =
            relative.iter().map(|part| part.to_str().unwrap()).filter(|part| *part != "mod").collect();
        let module = segments[0];
        if module == "lib" || module == "tests" {
            continue;
        }
        let source = std::fs::read_to_string(&path).unwrap();
        for import in imports(&source, segments.len()) {
            if import != module && layer_of(import) >= layer_of(module) {
                violations.push(format!("{} imports `{import}`", relative.display()));
            }
        }
    }
    assert_eq!(violations, [""; 0]);
}
