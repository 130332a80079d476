//! The levels of detail and the collision shapes of each Asset, as nodes with the names that engines look for.

use nestwire_graph::geometry::{MeshCopy, join};
use nestwire_graph::{EvaluatedNode, EvaluatedScene, Geometry, Mesh, Node, Result, Scene, some_names};
use nestwire_nodes::assets::Engine;
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// The index and the id of each, among the nodes that are `kept` if not all are.
pub fn assets_in(
    scene: &Scene,
    evaluated: &EvaluatedScene,
    kept: Option<&FxHashSet<Arc<str>>>,
) -> Vec<(usize, Arc<str>)> {
    let is_asset = |item: &EvaluatedNode| {
        let is_shown = !item.is_hidden && kept.is_none_or(|kept| kept.contains(&item.id));
        is_shown && scene.by_id(&item.id).is_some_and(|node| node.kind().is("Asset"))
    };
    let assets = evaluated.items.iter().enumerate().filter(|(_, item)| is_asset(item));
    assets.map(|(index, item)| (index, item.id.clone())).collect()
}

/// An instance draws geometry alone.
pub fn warning_of_modules(scene: &Scene) -> Option<String> {
    let in_modules = scene.nodes().filter(|node| node.kind().is("Asset") && node.home().is_some() && has_extras(*node));
    let names = some_names(in_modules.map(Node::id))?;
    Some(format!(
        "an Asset in a module has no levels and no collision shapes in an export, so it lacks those of {names}"
    ))
}

pub fn has_extras(asset: Node) -> bool {
    asset.wires().any(|(input, _)| ["levels", "collision"].contains(&input))
}

/// Adds those of the Asset that is the item of that index.
pub fn add_extras(
    scene: &mut Scene,
    still: &mut EvaluatedScene,
    asset: usize,
    warnings: &mut Vec<String>,
) -> Result<()> {
    let id = still.items[asset].id.clone();
    let mut geometries = |input| Ok::<_, nestwire_graph::Error>(scene.get(&id, input)?.to::<Vec<Geometry>>());
    let levels = geometries("levels")?.unwrap_or_default();
    let collision = geometries("collision")?.unwrap_or_default();
    let is_convex = scene.get(&id, "convex")? == true.into();
    let engine = scene.get(&id, "engine")?.to().unwrap_or(Engine::Godot);
    let label = scene.get(&id, "label")?.to::<String>().filter(|label| !label.trim().is_empty());
    let name = label.map_or(still.items[asset].name.to_string(), |label| label.trim().into());

    let reshapes = |holder: &Node| holder.kind().is_modifier() && !holder.has_pivot();
    if has_extras(scene.node(&id)?)
        && let Some(modifier) = scene.node(&id)?.holders().find(reshapes)
    {
        warnings.push(format!("`{}` does not reach the levels and the collision shapes of `{id}`", modifier.id()));
    }
    let drawn_name = name_drawn(still, asset, &name, if levels.is_empty() { "" } else { "_LOD0" });
    // An importer would number one of two nodes that have the same name.
    if drawn_name == still.items[asset].name {
        still.items[asset].name = format!("{name}_root").into();
    }
    for (level, geometry) in (1..).zip(levels) {
        let mesh = geometry.realize(still.limit)?;
        add_beneath(still, asset, format!("{name}_LOD{level}"), mesh);
    }
    for (number, copy) in collision.iter().flat_map(Geometry::copies).enumerate() {
        let name = match engine {
            Engine::Unreal => format!("UCX_{drawn_name}_{number:02}"),
            _ if is_convex => format!("{name}_{number:02}-convcolonly"),
            _ => format!("{name}_{number:02}-colonly"),
        };
        add_beneath(still, asset, name, bare(copy)?);
    }
    if engine == Engine::Unreal && !is_convex && !collision.is_empty() {
        warnings.push(format!("Unreal takes each collision shape of `{id}` as convex"));
    }
    Ok(())
}

/// Names the objects that it draws after it, and gives the name of the first.
fn name_drawn(still: &mut EvaluatedScene, asset: usize, name: &str, suffix: &str) -> Arc<str> {
    // What an item holds comes right after it.
    let beneath = still.items[asset + 1..].iter_mut().take_while(|item| item.parent >= Some(asset));
    let mut drawn = Vec::from_iter(beneath.filter(|item| !item.geometry.is_empty()));
    let is_alone = drawn.len() == 1;
    for item in &mut drawn {
        item.name = if is_alone { format!("{name}{suffix}") } else { format!("{name}_{}{suffix}", item.name) }.into();
    }
    drawn.first().map_or(name.into(), |item| item.name.clone())
}

fn add_beneath(still: &mut EvaluatedScene, asset: usize, name: String, mesh: Mesh) {
    let holder = &still.items[asset];
    // No node has such an id, so nothing that is looked up by id applies to it.
    let mut item = EvaluatedNode::new(format!("{}\n{name}", holder.id).into(), holder.world, mesh.into());
    item.name = name.into();
    item.parent = Some(asset);
    item.local = glam::DAffine3::IDENTITY;
    item.material = holder.material.clone();
    still.items.push(item);
}

/// Only points and faces, in place.
fn bare(copy: MeshCopy) -> Result<Mesh> {
    let placed = join(&[copy])?.welded()?;
    let mut mesh = Mesh::new(placed.positions().to_vec(), placed.faces().clone())?;
    mesh.set_faceted(true);
    Ok(mesh)
}
