//! One output, shown alone. Geometry stands where its node does; a field is read on what its modifier is given.

use super::results::Probe;
use crate::Id;
use glam::DAffine3;
use nestwire_graph::field::{Elements, Field};
use nestwire_graph::{Attribute, Domain, Geometry, Item, Node, Picture, Result, Scene, Type, Value};
use rustc_hash::FxHashSet;

/// The attribute that a field's values are put in.
const FIELD: &str = "previewed field";
const MOST_ELEMENTS: u64 = 8_000_000;

/// The outputs of a node that have something to show.
pub fn previewable<'a>(scene: &Scene, node: Node<'a>) -> Vec<&'a str> {
    let fields = Vec::from_iter(scene.field_outputs().filter(|(own, _)| *own == node.key()).map(|(_, name)| name));
    let shown = node.outputs().filter(|output| output.value_type == Type::Geometry || fields.contains(&output.name));
    shown.filter(|_| !node.is_module()).map(|output| output.name).collect()
}

/// Puts it in place of what the picture has. Returns the attribute to show as a heat map, if it is a field.
pub fn show_alone(scene: &mut Scene, (node, output): &Probe, picture: &mut Picture) -> Result<Option<&'static str>> {
    let Value::Field(field) = scene.get(node, output)? else {
        picture.items = vec![item_of(scene, node, output)?];
        return Ok(None);
    };
    if let Some(given) = modifier_reading(scene.node(node)?).map(objects_in) {
        picture.items = given.iter().map(|held| item_of(scene, held, "geometry")).collect::<Result<_>>()?;
    }
    picture.items.iter_mut().try_for_each(|item| store(&field, item))?;
    Ok(Some(FIELD))
}

fn objects_in(modifier: Node) -> Vec<Id> {
    modifier.held().filter(|held| held.kind().holds() && !held.is_module()).map(Node::shared_id).collect()
}

fn modifier_reading(field: Node) -> Option<Node> {
    let (mut waiting, mut seen) = (std::collections::VecDeque::from([field]), FxHashSet::default());
    std::iter::from_fn(|| {
        let node = waiting.pop_front()?;
        waiting.extend(node.readers().map(|(reader, ..)| reader).filter(|reader| seen.insert(reader.key())));
        Some(node)
    })
    .find(|node| node.kind().is_modifier() && node.held().len() > 0)
}

fn item_of(scene: &mut Scene, id: &Id, output: &str) -> Result<Item> {
    let node = scene.node(id)?;
    // The geometry of a Transform has its placement in it already.
    let own = Some(node).filter(|node| !node.has_pivot());
    let space =
        own.into_iter().chain(node.holders()).take_while(|above| !above.is_module()).find(|above| above.is_placed());
    let space = space.map(Node::shared_id).filter(|_| output == "geometry");
    let world = space
        .map(|space| scene.get(&space, "world"))
        .transpose()?
        .and_then(|world| world.to())
        .unwrap_or(DAffine3::IDENTITY);
    let geometry = scene.get(id, output)?.to().unwrap_or_default();
    Ok(Item {
        id: id.clone(),
        name: id.clone(),
        parent: None,
        local: world,
        world,
        geometry,
        material: None,
        fixture: None,
        is_hidden: false,
    })
}

fn store(field: &Field, item: &mut Item) -> Result<()> {
    // A modifier reads it in each object's own space, so an only object stays in that.
    let only = item
        .copies()
        .next()
        .filter(|_| item.geometry.counts().objects == 1)
        .map(|copy| (copy.mesh.clone(), copy.matrix));
    let (mut mesh, world) =
        only.map_or_else(|| item.geometry.realize(MOST_ELEMENTS).map(|mesh| (mesh, item.world)), Ok)?;
    let mut numbers = field.evaluate(&Elements::new(&mesh, Domain::Point, world), field.width());
    numbers.iter_mut().filter(|number| !number.is_finite()).for_each(|number| *number = 0.0);
    mesh.set_attribute(FIELD, Attribute::new(Domain::Point, field.width(), numbers))?;
    (item.geometry, item.world) = (Geometry::from(mesh), world);
    Ok(())
}
