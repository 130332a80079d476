//! Builds a scene by wiring ports, then applies its Transform: `cargo run --example wire_ports`.

use nestwire::{ROOT, Result, Scene};

/// Prints the tree before and after Apply.
pub fn main() -> Result<()> {
    let mut scene = Scene::new(nestwire::kinds());
    scene.edit(|edit| {
        edit.add_with("Number", "width", ROOT, [("number", 2.into())])?;
        edit.add_with("Box", "crate", ROOT, [("position", [3.0, 0.0, 0.0].into())])?;
        edit.add_with("Transform", "turn", ROOT, [("rotation", [0.0, 0.0, 90.0].into())])?;
        edit.connect("width", "value", "crate", "size")?;
        // A wire into the spare port nests.
        edit.connect("crate", "object", "turn", "Input0")
    })?;
    print_tree(&scene);

    let before = scene.stats()?;
    scene.edit(|edit| edit.apply("turn"))?;
    print_tree(&scene);
    assert_eq!(scene.stats()?, before, "Apply never changes the picture");
    assert_eq!(scene.get("crate", "position")?, [0.0, 3.0, 0.0].into());
    Ok(())
}

fn print_tree(scene: &Scene) {
    for holder in scene.nodes().filter(|node| node.held().len() > 0) {
        println!("{} holds {:?}", holder.id(), holder.held().map(|node| node.id()).collect::<Vec<_>>());
    }
    println!();
}
