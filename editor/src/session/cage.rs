//! The mesh whose points, edges and faces are picked in the viewport. The worker makes it.

use super::preview::{as_one_mesh, item_of};
use super::results::SceneState;
use crate::Id;
use crate::drawing::{Batch, batches_of};
use glam::DAffine3;
use nestwire_graph::{Error, ErrorKind, EvaluatedScene, Mesh, Node, Result, Scene};
use nestwire_nodes::spatial::probe::Probe;
use std::sync::Arc;

pub struct Cage {
    /// The node that gives the mesh, and that a new modifier is to hold.
    pub source: Id,
    /// The object beneath that.
    pub object: Id,
    /// The Pick node that is being changed, if one is selected.
    pub pick: Option<Id>,
    pub mesh: Mesh,
    pub world: DAffine3,
    pub topology: String,
    pub probe: Probe,
    pub batches: Vec<Batch>,
}

/// A cage, or why the active node has none.
pub struct CageResult {
    state: SceneState,
    pub node: Id,
    pub cage: Result<Arc<Cage>>,
}

impl CageResult {
    /// The last one, if it still holds. There is none while the scene may not be evaluated.
    pub fn of(scene: &mut Scene, node: &Id, last: Option<Arc<Self>>) -> Option<Arc<Self>> {
        let state = SceneState::of(scene);
        if last.as_ref().is_some_and(|last| last.state == state && last.node == *node) {
            return last;
        }
        let cage = cage(scene, node).map(Arc::new);
        let is_cancelled = cage.as_ref().is_err_and(|error| error.kind() == ErrorKind::Cancelled);
        (!is_cancelled).then(|| Arc::new(Self { state, node: node.clone(), cage }))
    }
}

/// Draws the object as its cage has it, without the later steps, such as a pose, so that what is seen is what is picked.
pub fn show_as_picked(scene: &mut Scene, active: &Id, evaluated: &mut EvaluatedScene) -> Result<()> {
    let Subject { source, object, .. } = match subject(scene, active) {
        Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
        // The picker tells why.
        Err(_) => return Ok(()),
        Ok(subject) => subject,
    };
    if scene.node(&source)?.holders().any(|holder| holder.kind().is_modifier())
        && let Some(item) = evaluated.items.iter_mut().find(|item| item.id == object)
    {
        let caged = item_of(scene, &source, "geometry")?;
        item.world = caged.world;
        item.geometry = caged.geometry;
    }
    Ok(())
}

/// The nodes of a [`Cage`].
struct Subject {
    source: Id,
    object: Id,
    pick: Option<Id>,
}

fn subject(scene: &mut Scene, active: &Id) -> Result<Subject> {
    let node = scene.node(active)?;
    let pick = node.kind().is("Pick").then(|| active.clone());
    let start = if pick.is_some() { given_to_reader(node)? } else { active.clone() };
    let object = match &objects_of(scene, &start)?[..] {
        [only] => only.clone(),
        [] => return Err(Error::refused("Select an object, or a modifier of one, to pick from it.")),
        _ => {
            return Err(Error::refused(format_args!(
                "`{start}` has several objects, and a modifier would change them all."
            )));
        }
    };
    let source = if pick.is_some() { start } else { outermost_of_its_own(scene, start, &object)? };
    Ok(Subject { source, object, pick })
}

fn cage(scene: &mut Scene, active: &Id) -> Result<Cage> {
    let Subject { source, object, pick } = subject(scene, active)?;
    let (mesh, world) = as_one_mesh(&item_of(scene, &source, "geometry")?)?;
    // The panel reads it, and is not to wait for it.
    mesh.adjacency();
    let batches = batches_of(mesh.clone(), world, None);
    Ok(Cage {
        source,
        object,
        pick,
        topology: nestwire_nodes::topology_of(&mesh),
        probe: Probe::new(&mesh),
        mesh,
        world,
        batches,
    })
}

/// What the modifier that reads a Pick holds.
fn given_to_reader(pick: Node) -> Result<Id> {
    let held =
        super::preview::modifier_reading(pick).and_then(|modifier| modifier.held().find(|held| held.kind().holds()));
    held.map(Node::shared_id).ok_or_else(|| Error::refused("Wire this Pick to a modifier that holds something."))
}

/// Those at and beneath a node that draw anything.
fn objects_of(scene: &mut Scene, id: &str) -> Result<Vec<Id>> {
    let node = scene.node(id)?;
    if !node.kind().holds() || node.is_module() {
        return Ok(Vec::new());
    }
    let items = EvaluatedScene::of_node(scene, id)?.items.into_iter();
    Ok(items.filter(|item| item.geometry.counts().vertices > 0).map(|item| item.id).collect())
}

/// Goes up through the modifiers that change this object alone. A skin, a soft body and copies come after modelling.
fn outermost_of_its_own(scene: &mut Scene, mut source: Id, object: &Id) -> Result<Id> {
    loop {
        let shapes = |holder: &Node| holder.kind().is_modifier() && !holder.is_skin() && !holder.simulates();
        match scene.node(&source)?.holder().filter(shapes).map(Node::shared_id) {
            Some(holder) if objects_of(scene, &holder)? == [object.clone()] && is_one_mesh(scene, &holder)? => {
                source = holder;
            }
            _ => return Ok(source),
        }
    }
}

fn is_one_mesh(scene: &mut Scene, id: &Id) -> Result<bool> {
    Ok(item_of(scene, id, "geometry")?.geometry.counts().objects == 1)
}
