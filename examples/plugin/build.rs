//! Copies the sources of some built-in kinds, with their imports turned to `nestwire`, for `tests/built_in.rs`.
//!
//! A crate of your own needs none of this.

use std::path::{Path, PathBuf};

const SOURCES: [&str; 4] = ["deform/displace.rs", "fields/elements.rs", "topology/delete.rs", "topology/mirror.rs"];

fn main() -> std::io::Result<()> {
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets it"));
    for source in SOURCES {
        let path = Path::new("../../nodes/src").join(source);
        println!("cargo::rerun-if-changed={}", path.display());
        let text = std::fs::read_to_string(&path)?;
        let swapped = text.replace("nestwire_graph", "nestwire").replace("use glam::", "use nestwire::glam::");
        // `include!` takes no inner doc comments.
        std::fs::write(out.join(source.replace('/', "_")), swapped.replace("//!", "//"))?;
    }
    Ok(())
}
