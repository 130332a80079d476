//! Building a skeleton, and what the actions on skins know of one.

use super::{input_of, space_of};
use glam::{DAffine3, DVec3};
use nestwire_graph::placement::invert;
use nestwire_graph::{Binding, Edit, Error, Keep, Node, Result};
use rustc_hash::FxHashSet;
use std::sync::Arc;

pub const POSE: [&str; 3] = ["position", "rotation", "scale"];

pub fn world(edit: &mut Edit, node: &str) -> Result<DAffine3> {
    Ok(edit.get(node, "world")?.to().unwrap_or_default())
}

pub fn inverse_world(edit: &mut Edit, node: &str) -> Result<DAffine3> {
    invert(&world(edit, node)?).ok_or_else(|| Error::refused(format_args!("`{node}` is collapsed")))
}

pub fn length_of(edit: &mut Edit, bone: &str) -> Result<f64> {
    Ok(edit.get(bone, "length")?.to().unwrap_or_default())
}

pub fn binding_of<'a>(bindings: &'a [Binding], bone: &str) -> Option<&'a Binding> {
    bindings.iter().find(|binding| binding.bone == bone)
}

pub fn bindings_of(skin: Node) -> Result<Vec<Binding>> {
    if skin.is_skin()
        && let Some(bindings) = input_of(skin, "bones")?.literal.to()
    {
        return Ok(bindings);
    }
    Err(Error::refused(format_args!("`{}` is a {}, not a Skin", skin.id(), skin.kind().name())))
}

/// Those that a skin holds, and those under its skeleton, each before what it holds.
pub fn bones_of(skin: Node) -> Vec<Arc<str>> {
    let skeleton = skin.input_state("skeleton").and_then(|state| skin.other(state.wires.first()?.node));
    let nodes = skeleton.into_iter().chain([skin]).flat_map(|top| [top].into_iter().chain(top.own_nodes()));
    let mut seen = FxHashSet::default();
    nodes.filter(|node| node.is_bone() && seen.insert(node.key())).map(Node::shared_id).collect()
}

/// The inputs of its pose that a Track drives, each with that.
pub fn tracks_of(bone: Node<'_>) -> impl Iterator<Item = (&str, Node<'_>)> {
    let wires = bone.wires().filter(|(input, _)| POSE.contains(input));
    let drivers = wires.filter_map(move |(input, end)| Some((input, bone.other(end.node)?)));
    drivers.filter(|(_, driver)| driver.kind().is("Track"))
}

/// Adds a bone to a holder, at the tip and of the length of that if it is a bone too. Returns its id.
pub fn add_bone(edit: &mut Edit, holder: &str) -> Result<String> {
    let mut inputs = Vec::new();
    if edit.scene().node(holder)?.is_bone() {
        let length = length_of(edit, holder)?;
        inputs = vec![("length", length.into()), ("position", (DVec3::Y * length).into())];
    }
    let id = edit.free_id("bone");
    edit.add_with("Bone", &id, holder, inputs)?;
    Ok(id)
}

/// Drives a bone and the one that holds it by a TwoBoneIk. Returns the ids of that, its target and its pole.
pub fn add_ik(edit: &mut Edit, lower: &str) -> Result<[String; 3]> {
    let limb = Limb::ending_in(edit.scene().node(lower)?, lower)?;
    let Limb { upper, lower, space, .. } = &limb;
    let ids @ [solver, target, pole] = &["ik", "target", "pole"].map(|what| edit.free_id(&format!("{lower}_{what}")));
    edit.all_or_nothing(|edit| {
        let tip = limb.tip(edit)?;
        let upper_world = world(edit, upper)?;
        let lower_world = world(edit, lower)?;
        let root = upper_world.translation;
        let end = lower_world.transform_point3(tip);
        let toward = pole_position([root, lower_world.translation, end], upper_world.z_axis);
        let axis = (end - root).cross(toward - root);
        let hinge_in = |bone: DAffine3| (bone.matrix3.transpose() * axis).normalize_or(DVec3::X);
        let inputs = [
            ("root", edit.get(upper, "position")?),
            ("joint", edit.get(lower, "position")?),
            ("tip", tip.into()),
            ("upper_hinge", hinge_in(upper_world).into()),
            ("lower_hinge", hinge_in(lower_world).into()),
        ];
        edit.add_with("TwoBoneIk", solver, space, inputs)?;
        for (id, input, place) in [(target, "target", end), (pole, "pole", toward)] {
            edit.add_with("Group", id, space, [("position", place.into())])?;
            edit.connect(id, "world", solver, input)?;
        }
        if let Some(holder) = &limb.holder {
            edit.connect(holder, "world", solver, "holder")?;
        }
        if let Some(character) = &limb.character {
            edit.nest(target, character, None, Keep::World)?;
            edit.nest(pole, character, None, Keep::World)?;
        }
        edit.connect(solver, "upper", upper, "rotation")?;
        edit.connect(solver, "lower", lower, "rotation")
    })?;
    Ok(ids.clone())
}

/// Two bones that are to reach a target, and the nodes around them.
struct Limb {
    upper: Arc<str>,
    lower: Arc<str>,
    /// The first bone that the lower holds.
    next: Option<Arc<str>>,
    /// The nearest placed node above the upper.
    holder: Option<Arc<str>>,
    /// What holds the handles: they follow the character, but no bone, and no Skin deforms what they hold.
    character: Option<Arc<str>>,
    space: String,
}

impl Limb {
    /// `name` is what the user called that bone.
    fn ending_in(lower: Node, name: &str) -> Result<Self> {
        let Some(upper) = lower.holder().filter(|upper| upper.is_bone() && lower.is_bone()) else {
            return Err(Error::refused(format_args!("`{name}` is no bone that a bone holds")));
        };
        for bone in [upper, lower] {
            if !input_of(bone, "rotation")?.wires.is_empty() {
                let cause = format_args!("{}.rotation is wired already; disconnect it first", bone.id());
                return Err(Error::refused(cause));
            }
        }
        let placed_above = || upper.holders().take_while(|above| !above.is_module()).filter(|above| above.is_placed());
        let is_outside_the_rig = |node: &Node| !node.is_bone() && !node.is_skin() && !node.holders().any(Node::is_skin);
        Ok(Self {
            upper: upper.shared_id(),
            lower: lower.shared_id(),
            next: lower.held().find(|held| held.is_bone()).map(Node::shared_id),
            holder: placed_above().next().map(Node::shared_id),
            character: placed_above().find(is_outside_the_rig).map(Node::shared_id),
            space: space_of(lower),
        })
    }

    /// In the lower bone's space.
    fn tip(&self, edit: &mut Edit) -> Result<DVec3> {
        match &self.next {
            Some(next) => Ok(edit.get(next, "position")?.to().unwrap_or_default()),
            None => Ok(DVec3::Y * length_of(edit, &self.lower)?),
        }
    }
}

/// One bone's length from the joint, the way that the limb is bent. A straight one takes `when_straight`.
fn pole_position([root, joint, end]: [DVec3; 3], when_straight: DVec3) -> DVec3 {
    let length = root.distance(joint);
    let bend = (joint - root).reject_from(end - root);
    let way = if bend.length() > 1e-6 * length { bend } else { when_straight };
    joint + way.normalize_or_zero() * length
}
