//! Building a skeleton, binding meshes to it, and bringing it back to rest.

use super::{Keyed, field, key_moved, space_of};
use crate::mesh::weights;
use glam::{DAffine3, DVec3};
use nestwire_graph::geometry::{Copies, join};
use nestwire_graph::placement::{Pose, invert};
use nestwire_graph::{Attribute, Binding, Edit, Error, Keep, Mesh, Node, Result};
use std::sync::Arc;

fn world(edit: &mut Edit, node: &str) -> Result<DAffine3> {
    Ok(edit.get(node, "world")?.to().unwrap_or_default())
}

fn inverse_world(edit: &mut Edit, node: &str) -> Result<DAffine3> {
    invert(&world(edit, node)?).ok_or_else(|| Error::refused(format_args!("`{node}` is collapsed")))
}

fn bindings_of(skin: Node) -> Result<Vec<Binding>> {
    let bindings = skin.field("bones").filter(|_| skin.is_skin()).and_then(|field| field.literal.to());
    bindings.ok_or_else(|| Error::refused(format_args!("`{}` is a {}, not a Skin", skin.id(), skin.kind().name())))
}

/// Those that a skin holds, and those under its skeleton, each before what it holds.
fn bones_of(skin: Node) -> Vec<Arc<str>> {
    let skeleton = skin.field("skeleton").and_then(|field| skin.other(field.wires.first()?.node));
    let (nodes, mut seen) = (
        skeleton.into_iter().chain([skin]).flat_map(|top| [top].into_iter().chain(top.own_nodes())),
        rustc_hash::FxHashSet::default(),
    );
    nodes.filter(|node| node.is_bone() && seen.insert(node.key())).map(Node::shared_id).collect()
}

/// Records the bones as they stand as the rest pose, and weighs the meshes that have no weights. Returns their ids.
///
/// A stored mesh gets vertex groups. For any other, the skin is set to work them out, unless they come `from` a mesh.
pub fn bind(edit: &mut Edit, skin: &str, from: Option<&str>) -> Result<Vec<String>> {
    let node = edit.scene().node(skin)?;
    let (before, bones) = (bindings_of(node)?, bones_of(node));
    if bones.is_empty() {
        return Err(Error::refused(format_args!("`{skin}` has no bones: nest some in it, or wire its `skeleton`")));
    }
    let objects = node
        .walk(|own| own.key() == node.key() || !own.is_bone() && !own.is_module() && !own.is_skin())
        .filter(|own| own.draws());
    let is_stored = |object: Node| {
        let mut between = object.holders().take_while(|above| above.key() != node.key());
        object.kind().is("Mesh")
            && between.all(|above| !above.kind().is_modifier() || above.has_pivot() || above.kind().is("Morph"))
    };
    let objects = Vec::from_iter(objects.map(|object| (object.shared_id(), is_stored(object))));
    let has_clips = bones.iter().filter_map(|bone| node.other(bone)).any(|bone| tracks_of(bone).next().is_some());
    edit.all_or_nothing(|edit| {
        let (to_skin, mut bindings) = (inverse_world(edit, skin)?, Vec::<Binding>::new());
        for bone in bones {
            let mut binding = Binding::default();
            binding.group = before.iter().find(|own| *own.bone == *bone).map_or(&*bone, |own| &own.group).into();
            (binding.rest, binding.length) =
                (to_skin * world(edit, &bone)?, edit.get(&bone, "length")?.to().unwrap_or_default());
            // A clip's pose is no rest pose, so known bones keep theirs, and a new one rests with its holder.
            if has_clips {
                let holder = edit
                    .scene()
                    .node(&bone)?
                    .holders()
                    .find_map(|above| bindings.iter().find(|own| own.bone == above.id()));
                if let Some(known) = before.iter().find(|own| *own.bone == *bone) {
                    binding.rest = known.rest;
                } else if let Some(holder) = holder {
                    binding.rest = holder.rest * inverse_world(edit, &holder.bone)? * world(edit, &bone)?;
                }
            }
            invert(&binding.rest).ok_or_else(|| Error::refused(format_args!("`{bone}` is collapsed")))?;
            binding.bone = bone.to_string();
            bindings.push(binding);
        }
        edit.set(skin, "bones", bindings.clone())?;
        let is_at_rest = has_clips && !before.is_empty();
        let source = from.map(|from| weighted_surface(edit, from, &bindings, is_at_rest)).transpose()?;
        let (mut weighed, mut is_automatic) = (Vec::new(), false);
        for (object, is_stored) in objects {
            let drawn = if is_stored || source.is_some() {
                edit.own_geometry(&object)?
            } else {
                edit.picture_of(&object)?.into_geometry()
            };
            if drawn.is_empty()
                || drawn.distinct_meshes().any(|mesh| bindings.iter().any(|own| mesh.group(&own.group).is_some()))
            {
                continue;
            }
            weighed.push(object.to_string());
            if is_stored || source.is_some() {
                let (mut mesh, to_world) = (drawn.realize(edit.scene().element_limit())?, world(edit, &object)?);
                let groups = match &source {
                    Some(source) => copied(&mesh, to_world, source, &bindings),
                    None => weights::by_distance(
                        &mesh,
                        to_skin * to_world,
                        &Vec::from_iter(bindings.iter().cloned().map(Some)),
                    ),
                };
                bindings
                    .iter()
                    .zip(groups)
                    .filter_map(|(own, group)| Some((own, group?)))
                    .try_for_each(|(own, group)| mesh.set_attribute(&own.group, group))?;
                edit.store_geometry(&object, mesh.into())?;
            } else {
                is_automatic = true;
            }
        }
        if is_automatic {
            edit.set(skin, "automatic", true)?;
        }
        Ok(weighed)
    })
}

/// What a node draws, in the world. If the skin keeps an earlier rest pose, a stored mesh is taken in that too.
fn weighted_surface(edit: &mut Edit, node: &str, bindings: &[Binding], is_at_rest: bool) -> Result<Mesh> {
    let mut picture = edit.picture_of(node)?;
    picture.check_spelled_out()?;
    for item in picture.items.iter_mut().filter(|_| is_at_rest) {
        if edit.scene().node(&item.id)?.kind().is("Mesh") {
            item.geometry = edit.own_geometry(&item.id)?;
        }
    }
    let mesh = join(&Vec::from_iter(Copies::new(&picture.into_geometry(), DAffine3::IDENTITY, None)))?;
    let has_weights = bindings.iter().any(|own| mesh.group(&own.group).is_some());
    has_weights.then_some(mesh).ok_or_else(|| Error::refused(format_args!("`{node}` has no weights for these bones")))
}

fn copied(mesh: &Mesh, to_world: DAffine3, source: &Mesh, bindings: &[Binding]) -> Vec<Option<Attribute>> {
    let there = Vec::from_iter(bindings.iter().map(|own| source.group(&own.group)));
    let mut copies =
        weights::by_nearest_surface(mesh, to_world, source, &Vec::from_iter(there.iter().flatten().copied()))
            .into_iter();
    there.iter().map(|group| group.and_then(|_| copies.next())).collect()
}

const POSE: [&str; 3] = ["position", "rotation", "scale"];

/// The inputs of its pose that a Track drives, each with that.
fn tracks_of(bone: Node<'_>) -> impl Iterator<Item = (&str, Node<'_>)> {
    let drivers = bone
        .wires()
        .filter(|(input, _)| POSE.contains(input))
        .filter_map(move |(input, end)| Some((input, bone.other(end.node)?)));
    drivers.filter(|(_, driver)| driver.kind().is("Track"))
}

/// Puts each bone where it was bound, with keys if it has some. A clip that drives any is stopped; other wires stay.
pub fn rest(edit: &mut Edit, skin: &str) -> Result<()> {
    let node = edit.scene().node(skin)?;
    let (bindings, bones) = (bindings_of(node)?, bones_of(node));
    let tracks = bones.iter().filter_map(|bone| node.other(bone)).flat_map(tracks_of);
    let clips =
        Vec::from_iter(tracks.filter_map(|(_, track)| Some(track.field("clip")?.wires.first()?.node.to_owned())));
    edit.all_or_nothing(|edit| {
        clips.iter().try_for_each(|clip| edit.set(clip, "clip", ""))?;
        for (bone, binding) in
            bones.iter().filter_map(|bone| Some((bone, bindings.iter().find(|own| *own.bone == **bone)?)))
        {
            let wanted = world(edit, skin)? * binding.rest;
            let node = edit.scene().node(bone)?;
            let placing = node.wires().filter(|(input, _)| POSE.contains(input) || *input == "offset");
            match (
                placing
                    .filter_map(|(_, end)| node.other(end.node))
                    .filter(|driver| !Keyed::is_kind_of(*driver))
                    .count(),
                tracks_of(node).count(),
            ) {
                (0, _) => key_moved(edit, bone, |edit| edit.place_at(bone, wanted))?,
                (drivers, tracks) if drivers == tracks => rest_on_tracks(edit, bone, wanted)?,
                _ => {}
            }
        }
        Ok(())
    })
}

/// The pose goes where the clips do not see it. The first bone keeps its `offset`, which may place the character.
fn rest_on_tracks(edit: &mut Edit, bone: &str, wanted: DAffine3) -> Result<()> {
    let node = edit.scene().node(bone)?;
    let tracks = POSE.map(|input| tracks_of(node).find(|(own, _)| *own == input).map(|(_, track)| track.shared_id()));
    if node.holder().is_some_and(Node::is_bone) {
        edit.reset(bone, "offset")?;
    }
    let [position, rotation, scale] =
        POSE.map(|input| edit.get(bone, input).map(|value| value.to().unwrap_or_default()));
    let now = Pose { position: position?, rotation: rotation?, scale: scale? };
    let pose = now.nearest_giving(&(now.matrix() * inverse_world(edit, bone)? * wanted), 1e-4).unwrap_or(now);
    for ((input, track), value) in POSE.into_iter().zip(tracks).zip([pose.position, pose.rotation, pose.scale]) {
        edit.set(track.as_deref().unwrap_or(bone), if track.is_some() { "rest" } else { input }, value)?;
    }
    Ok(())
}

/// Adds a bone to a holder, at the tip and of the length of that if it is a bone too. Returns its id.
pub fn add_bone(edit: &mut Edit, holder: &str) -> Result<String> {
    let length = edit
        .scene()
        .node(holder)?
        .is_bone()
        .then(|| edit.get(holder, "length"))
        .transpose()?
        .and_then(|length| length.to::<f64>());
    let (id, inputs) = (
        edit.free_id("bone"),
        length.map(|length| [("length", length.into()), ("position", (DVec3::Y * length).into())]),
    );
    edit.add_with("Bone", &id, holder, inputs.into_iter().flatten()).map(|()| id)
}

/// Drives a bone and the one that holds it by a TwoBoneIk. Returns the ids of that, its target and its pole.
pub fn add_ik(edit: &mut Edit, lower: &str) -> Result<[String; 3]> {
    let node = edit.scene().node(lower)?;
    let upper = node.holder().filter(|upper| upper.is_bone() && node.is_bone());
    let upper = upper.ok_or_else(|| Error::refused(format_args!("`{lower}` is no bone that a bone holds")))?;
    if let Some(driven) =
        [upper, node].into_iter().find(|bone| field(*bone, "rotation").is_ok_and(|field| !field.wires.is_empty()))
    {
        return Err(Error::refused(format_args!("{}.rotation is wired already; disconnect it first", driven.id())));
    }
    let holder =
        upper.holders().take_while(|above| !above.is_module()).find(|above| above.is_placed()).map(Node::shared_id);
    let next = node.held().find(|held| held.is_bone()).map(Node::shared_id);
    let (space, upper, lower) = (space_of(node), upper.shared_id(), node.shared_id());
    let ids @ [solver, target, pole] = &["ik", "target", "pole"].map(|what| edit.free_id(&format!("{lower}_{what}")));
    edit.all_or_nothing(|edit| {
        let own_tip = DVec3::Y * edit.get(&lower, "length")?.to::<f64>().unwrap_or_default();
        let tip = next.map(|next| edit.get(&next, "position")).transpose()?.and_then(|tip| tip.to()).unwrap_or(own_tip);
        let (first, second) = (world(edit, &upper)?, world(edit, &lower)?);
        let (root, joint, end) = (first.translation, second.translation, second.transform_point3(tip));
        let bend =
            Some((joint - root).reject_from(end - root)).filter(|bend| bend.length() > 1e-6 * root.distance(joint));
        let toward = joint + bend.unwrap_or(first.z_axis).normalize_or_zero() * root.distance(joint);
        let hinge = |bone: DAffine3| {
            (bone.matrix3.transpose() * (end - root).cross(toward - root)).normalize_or(DVec3::X).into()
        };
        let inputs = [
            ("root", edit.get(&upper, "position")?),
            ("joint", edit.get(&lower, "position")?),
            ("tip", tip.into()),
            ("upper_hinge", hinge(first)),
            ("lower_hinge", hinge(second)),
        ];
        edit.add_with("TwoBoneIk", solver, &space, inputs)?;
        for (id, input, place) in [(target, "target", end), (pole, "pole", toward)] {
            edit.add_with("Group", id, &space, [("position", place.into())])?;
            edit.connect(id, "world", solver, input)?;
        }
        if let Some(holder) = &holder {
            edit.connect(holder, "world", solver, "holder")?;
            // The handles follow the character, but no bone, and no Skin deforms what they hold.
            let root = edit
                .scene()
                .node(&upper)?
                .holders()
                .take_while(|above| !above.is_module())
                .find(|above| {
                    above.is_placed() && !above.is_bone() && !above.is_skin() && !above.holders().any(Node::is_skin)
                })
                .map(Node::shared_id);
            root.iter()
                .try_for_each(|root| [target, pole].iter().try_for_each(|id| edit.nest(id, root, None, Keep::World)))?;
        }
        edit.connect(solver, "upper", &upper, "rotation")?;
        edit.connect(solver, "lower", &lower, "rotation")
    })?;
    Ok(ids.clone())
}
