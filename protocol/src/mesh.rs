//! The `mesh` method: what a node draws, spelled out as one mesh.

use glam::DAffine3;
use nestwire_graph::geometry::{Copies, MeshCopy, join};
use nestwire_graph::placement::invert;
use nestwire_graph::{Attribute, Domain, Error, EvaluatedScene, Mesh, Result, Scene};
use serde::Deserialize;
use serde_json::{Value as Json, json};

/// What the reply takes for each point and face.
const BYTES_AS_JSON: u64 = 900;

/// What it takes as a mesh.
const BYTES_AS_MESH: u64 = 100;

/// What positions are relative to.
#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Space {
    /// The scene.
    #[default]
    World,
    /// The node that is asked for.
    Local,
}

/// What the `mesh` method describes. It shares the arrays of an object that stands in that space as it is.
pub fn joined_mesh(scene: &mut Scene, node: &str, space: Space) -> Result<Mesh> {
    let evaluated = EvaluatedScene::of_node(scene, node)?;
    let copies_in_space = || copies_in(space, &evaluated, scene.node(node)?.id());
    if evaluated.counts().objects == 1
        && let [only] = &copies_in_space()?[..]
        && only.matrix == DAffine3::IDENTITY
    {
        return Ok(only.painted(only.to_mesh()?));
    }
    evaluated.check_room_spelled_out(BYTES_AS_MESH)?;
    join(&copies_in_space()?)
}

pub fn mesh(scene: &mut Scene, node: &str, space: Space) -> Result<Json> {
    let evaluated = EvaluatedScene::of_node(scene, node)?;
    evaluated.check_room_spelled_out(BYTES_AS_JSON)?;
    let copies = copies_in(space, &evaluated, scene.node(node)?.id())?;
    let joined = join(&copies)?;
    // From the copies, since the joined mesh has them in single precision.
    let positions = copies.iter().flat_map(MeshCopy::positions).map(|position| position.to_array());
    Ok(json!({
        "positions": Vec::from_iter(positions),
        "faces": Vec::from_iter(joined.faces().iter()),
        "lines": Vec::from_iter(joined.lines().iter()),
        "edges": joined.adjacency().edges(),
        "attributes": point_attributes(&joined),
        "edge_attributes": attributes_on(&joined, Domain::Edge),
        "face_attributes": attributes_on(&joined, Domain::Face),
        "corner_attributes": attributes_on(&joined, Domain::Corner),
    }))
}

fn copies_in<'a>(space: Space, evaluated: &'a EvaluatedScene, id: &str) -> Result<Vec<MeshCopy<'a>>> {
    let own = evaluated.items.first().filter(|first| *first.id == *id);
    let to_own_space = own.and_then(|own| invert(&own.world));
    let mut copies = Vec::new();
    for item in &evaluated.items {
        let matrix = match (space, to_own_space) {
            (Space::World, _) => item.world,
            (Space::Local, _) if *item.id == *id => DAffine3::IDENTITY,
            (Space::Local, Some(to_own_space)) => to_own_space * item.world,
            (Space::Local, None) => return Err(Error::refused(format_args!("`{id}` has no space of its own"))),
        };
        copies.extend(Copies::new(&item.geometry, matrix, item.material.as_ref()));
    }
    Ok(copies)
}

/// Here a Bool is 0 or 1, like any vertex group.
fn point_attributes(mesh: &Mesh) -> Json {
    let on_points = mesh.attributes().filter_map(|(name, attribute)| Some((name, attribute.on_strokes()?)));
    on_points.map(|(name, attribute)| (name, numbers(attribute, mesh.positions().len()))).collect()
}

fn attributes_on(mesh: &Mesh, domain: Domain) -> Json {
    let values = |attribute: &Attribute| match attribute.as_bools() {
        Some(flags) => json!(flags),
        None => numbers(attribute, mesh.count(domain)),
    };
    let on_domain = mesh.attributes().filter(|(_, attribute)| attribute.domain() == domain);
    on_domain.map(|(name, attribute)| (name, values(attribute))).collect()
}

fn numbers(attribute: &Attribute, count: usize) -> Json {
    if let Some(ints) = attribute.as_ints() {
        return json!(ints);
    }
    let value = |element| match attribute.get(element) {
        [single] => json!(single),
        several => json!(several),
    };
    (0..count).map(value).collect()
}
