//! Warnings of what a format cannot hold.

use crate::outgoing::assets::has_extras;
use nestwire_graph::{Attribute, CameraOrLight, Domain, EvaluatedScene, Result, Scene, some_names};
use std::collections::BTreeSet;
use std::sync::Arc;

fn attributes(evaluated: &EvaluatedScene) -> impl Iterator<Item = (&str, &Attribute)> {
    evaluated.items.iter().flat_map(|item| item.geometry.distinct_meshes()).flat_map(|mesh| mesh.attributes())
}

/// No model format has a place for these.
pub fn on_edges(evaluated: &EvaluatedScene) -> Option<String> {
    let on_edges = attributes(evaluated).filter(|(_, attribute)| attribute.domain() == Domain::Edge);
    let names = some_names(BTreeSet::from_iter(on_edges.map(|(name, _)| name)))?;
    Some(format!("this format has no attributes on edges, so it lacks {names}"))
}

/// For a format that has whole numbers as floats in single precision.
pub fn rounded_ints(evaluated: &EvaluatedScene) -> Result<Option<String>> {
    let is_rounded = |&int: &i64| int as f32 as i128 != i128::from(int);
    let mut names = BTreeSet::new();
    for (name, attribute) in attributes(evaluated).filter(|(_, attribute)| attribute.domain() != Domain::Edge) {
        if attribute.as_ints().is_some_and(|ints| ints.iter().any(is_rounded)) {
            names.insert(name);
        }
    }
    for (name, attribute, index) in evaluated.copies()?.flat_map(|(_, copy)| copy.attributes()) {
        if attribute.as_ints().is_some_and(|ints| is_rounded(&ints[index])) {
            names.insert(name);
        }
    }
    Ok(some_names(names).map(|names| format!("this format rounds whole numbers above 16777216, as in {names}")))
}

/// For a format that has cameras and lights, but only plain ones.
pub fn of_stage(evaluated: &EvaluatedScene) -> Vec<String> {
    let lacking = |what: &str, has_it: fn(&CameraOrLight) -> bool| {
        let items = evaluated.items.iter().filter(|item| item.camera_or_light.as_ref().is_some_and(has_it));
        some_names(items.map(|item| &*item.id)).map(|names| format!("this format has no {what}, as {names} has"))
    };
    let light = lacking("light from all around", |own| matches!(own, CameraOrLight::Environment(_)));
    let blur = lacking("depth of field", |own| matches!(own, CameraOrLight::Camera(camera) if camera.aperture > 0.0));
    light.into_iter().chain(blur).collect()
}

/// For a format that has nothing but what is drawn.
pub fn of_assets(scene: &Scene, assets: &[(usize, Arc<str>)]) -> Option<String> {
    let has_more = |id: &&str| scene.by_id(id).is_some_and(has_extras);
    let names = some_names(assets.iter().map(|(_, id)| &**id).filter(has_more))?;
    Some(format!("only glTF has the levels of detail and the collision shapes of {names}"))
}

/// For a format without materials.
pub fn textures(evaluated: &EvaluatedScene) -> Result<Option<String>> {
    let mut textured = BTreeSet::new();
    for (item, copy) in evaluated.copies()? {
        let mut materials = copy.materials().flatten();
        if materials.any(|material| material.textures().next().is_some()) {
            textured.insert(&*item.id);
        }
    }
    Ok(some_names(textured).map(|names| format!("this format has no textures, so it lacks those of {names}")))
}
