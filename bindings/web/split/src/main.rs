//! Splits the WebAssembly module into a core, and parts that load when they are first called.
//!
//! Run it as `nestwire-split MODULE FOLDER`. `plan` says which function goes where, and `write` makes the modules.
//!
//! Guarantee: together they compute what the whole does, whatever the plan. They share one memory, one table and the
//! globals, which is all the state that a Rust program has there. A poor plan only loads a part sooner than it need.

mod constants;
mod parts;
mod plan;
mod write;

use anyhow::{Context, Result, bail};
use parts::PARTS;
use plan::Plan;
use std::path::Path;

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args_os().skip(1));
    let [module, folder] = &arguments[..] else { bail!("run it as `nestwire-split MODULE FOLDER`") };
    let whole = std::fs::read(module).with_context(|| module.display().to_string())?;
    let plan = Plan::of(&whole)?;
    let save = |name: &str, bytes: Vec<u8>| {
        let path = Path::new(folder).join(name).with_extension("wasm");
        std::fs::write(&path, bytes).with_context(|| path.display().to_string())
    };
    save("core", write::core(&whole, &plan)?)?;
    for (part, (name, _)) in PARTS.iter().enumerate() {
        save(name, write::part(&whole, &plan, part)?)?;
    }
    Ok(())
}
