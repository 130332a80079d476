//! One output, shown alone. Geometry stands where its node does; a field is read on what its modifier is given.

use super::results::PortRef;
use crate::Id;
use glam::DAffine3;
use nestwire_graph::field::{Elements, Field};
use nestwire_graph::{
    Attribute, Domain, EvaluatedNode, EvaluatedScene, Geometry, Mesh, Node, Result, Scene, Type, Value,
};
use rustc_hash::FxHashSet;

/// The attribute that a field's values are put in.
const FIELD: &str = "previewed field";
const MOST_ELEMENTS: u64 = 8_000_000;

/// The outputs of a node that have something to show.
pub fn previewable<'a>(scene: &Scene, node: Node<'a>) -> Vec<&'a str> {
    if node.is_module() {
        return Vec::new();
    }
    let fields = Vec::from_iter(scene.field_outputs().filter(|(own, _)| *own == node.key()).map(|(_, name)| name));
    let shown = node.outputs().filter(|output| output.value_type == Type::Geometry || fields.contains(&output.name));
    shown.map(|output| output.name).collect()
}

/// Puts it in place of what was evaluated. Returns the attribute to show as a heat map, if it is a field.
pub fn show_alone(
    scene: &mut Scene,
    (node, output): &PortRef,
    evaluated: &mut EvaluatedScene,
) -> Result<Option<&'static str>> {
    let Value::Field(field) = scene.get(node, output)? else {
        evaluated.items = vec![item_of(scene, node, output)?];
        return Ok(None);
    };
    if let Some(given) = modifier_reading(scene.node(node)?).map(objects_in) {
        evaluated.items = given.iter().map(|held| item_of(scene, held, "geometry")).collect::<Result<_>>()?;
    }
    for item in &mut evaluated.items {
        store_field(&field, item)?;
    }
    Ok(Some(FIELD))
}

fn objects_in(modifier: Node) -> Vec<Id> {
    modifier.held().filter(|held| held.kind().holds() && !held.is_module()).map(Node::shared_id).collect()
}

/// The nearest modifier downstream that holds something, by a breadth-first search.
pub(super) fn modifier_reading(field: Node) -> Option<Node> {
    let mut waiting = std::collections::VecDeque::from([field]);
    let mut seen = FxHashSet::default();
    while let Some(node) = waiting.pop_front() {
        if node.kind().is_modifier() && node.held().len() > 0 {
            return Some(node);
        }
        waiting.extend(node.readers().map(|(reader, ..)| reader).filter(|reader| seen.insert(reader.key())));
    }
    None
}

/// The node in whose space the `geometry` of a node is.
fn space_of(node: Node) -> Option<Id> {
    // The geometry of a Transform has its placement in it already.
    let upward = [node].into_iter().chain(node.holders()).skip(usize::from(node.has_pivot()));
    upward.take_while(|above| !above.is_module()).find(|above| above.is_placed()).map(Node::shared_id)
}

pub(super) fn item_of(scene: &mut Scene, id: &Id, output: &str) -> Result<EvaluatedNode> {
    let world = match space_of(scene.node(id)?) {
        Some(space) if output == "geometry" => scene.get(&space, "world")?.to().unwrap_or(DAffine3::IDENTITY),
        _ => DAffine3::IDENTITY,
    };
    let geometry = scene.get(id, output)?.to().unwrap_or_default();
    Ok(EvaluatedNode::new(id.clone(), world, geometry))
}

/// One mesh for all that a node draws, with its world matrix.
pub(super) fn as_one_mesh(item: &EvaluatedNode) -> Result<(Mesh, DAffine3)> {
    // A modifier reads a field in each object's own space, so an only object stays in that.
    if item.geometry.counts().objects == 1
        && let Some(only) = item.copies().next()
    {
        return Ok((only.to_mesh()?, only.matrix));
    }
    Ok((item.geometry.realize(MOST_ELEMENTS)?, item.world))
}

fn store_field(field: &Field, item: &mut EvaluatedNode) -> Result<()> {
    let (mut mesh, world) = as_one_mesh(item)?;
    // Of a matrix, that is its X axis.
    let width = if field.width() > 4 { 3 } else { field.width() };
    let mut numbers = field.evaluate(&Elements::new(&mesh, Domain::Point, world), width);
    for number in &mut numbers {
        if !number.is_finite() {
            *number = 0.0;
        }
    }
    mesh.set_attribute(FIELD, Attribute::new(Domain::Point, width, numbers))?;
    item.geometry = Geometry::from(mesh);
    item.world = world;
    Ok(())
}
