//! What is not used here, but passes through from a glTF file to an export.

use super::read::Reader;
use crate::model::ModelNode;
use nestwire_graph::Scene;
use nestwire_nodes::objects::notes::Owner;
use rustc_hash::FxHashMap;
use serde_json::Value as Json;
use std::sync::Arc;

impl Reader<'_> {
    pub fn add_extras(&mut self, parent: Option<usize>, of: Owner, extras: &Json) {
        if !extras.is_null() && extras.as_object().is_none_or(|members| !members.is_empty()) {
            let inputs = vec![("json", extras.to_string().into()), ("of", of.into())];
            self.model.add(ModelNode { parent, inputs, ..ModelNode::new("Extras", "") });
        }
    }

    pub fn add_extras_of_file(&mut self) {
        let root = &self.file.root;
        let scene = root.scenes.get(root.scene.unwrap_or(0)).map_or(&Json::Null, |scene| &scene.extras);
        let all = [
            (Owner::Scene, scene),
            (Owner::Asset, &root.asset.extras),
            (Owner::File, &root.extras),
            (Owner::Copyright, &root.asset.copyright),
        ];
        for (of, extras) in all {
            self.add_extras(None, of, extras);
        }
    }
}

/// Those of all Extras nodes, by whose they are and the id of their holder. For the whole file that is empty.
#[derive(Default)]
pub struct Extras(FxHashMap<(u8, Arc<str>), Json>);

impl Extras {
    pub fn of(scene: &Scene) -> Self {
        let mut all = FxHashMap::<_, Json>::default();
        for node in scene.nodes().filter(|node| node.kind().is("Extras")) {
            let text = node.literal::<String>("json");
            let Some(json) = text.and_then(|text| serde_json::from_str(&text).ok()) else { continue };
            let Some(of) = node.literal::<Owner>("of") else { continue };
            let holder = match (of, node.holder()) {
                (Owner::Node | Owner::Mesh, Some(holder)) => holder.shared_id(),
                _ => Arc::default(),
            };
            match (all.entry((of as u8, holder)).or_default(), json) {
                (Json::Object(known), Json::Object(more)) => known.extend(more),
                (Json::String(known), Json::String(more)) if !known.contains(&more) => known.extend(["; ", &more]),
                (known @ Json::Null, json) => *known = json,
                _ => {}
            }
        }
        Self(all)
    }

    pub fn get(&self, of: Owner, holder: &Arc<str>) -> Option<&Json> {
        self.0.get(&(of as u8, holder.clone()))
    }

    /// Gives a glTF object those that there are.
    pub fn add_to(&self, object: &mut Json, of: Owner, holder: &Arc<str>) {
        let Some(extras) = self.get(of, holder) else { return };
        if of != Owner::Copyright {
            object["extras"] = extras.clone();
        } else if extras.is_string() {
            object["copyright"] = extras.clone();
        }
    }
}
