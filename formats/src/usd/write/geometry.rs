//! What an object draws, in the structure that it has: its own mesh, its parts, and its copies.
//!
//! What several objects draw alike is written once, as a class that they all reference.

use super::Writer;
use super::copies::{Batch, is_sheared};
use super::layer::Value;
use super::recording::Drawn;
use super::timeline::{Cast, Timeline};
use glam::DAffine3;
use nestwire_graph::geometry::{GeometryInternals, Instance, MeshIdentity};
use nestwire_graph::{Limit, Result, within_limit};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// What a prim that is written counts for in the limit of elements.
const ELEMENTS_IN_A_PRIM: u64 = 25;

/// Equal for two that draw the same.
#[derive(PartialEq, Eq, Hash)]
enum Likeness {
    /// With the material of each slot, and of any slot beyond.
    Mesh(MeshIdentity, Vec<usize>),
    Nested {
        serial: u64,
        material: usize,
        is_repainted: bool,
    },
}

#[derive(Default)]
pub struct Shared {
    /// By what they draw, and whether copies tint that.
    indices: FxHashMap<(Timeline<Likeness>, bool), usize>,
    contents: Vec<Contents>,
    /// A likeness tells meshes apart only while they live.
    contents_drawn: Vec<Timeline<Drawn>>,
}

/// The prims of one geometry, which lie in the first of its users for now.
struct Contents {
    name: String,
    prims: Vec<usize>,
    users: Vec<usize>,
}

/// The node in a module that a part is, and how many earlier parts have that name too.
type PartKey = (Option<Arc<str>>, usize);

impl Writer {
    /// Puts what is drawn into an Xform. `depth` counts the instances around it.
    pub fn add_geometry(&mut self, holder: usize, name: &str, drawn: &Timeline<Drawn>, depth: usize) -> Result<()> {
        /// What lies deeper is realized, since USD's own programs recurse.
        const DEEPEST: usize = 100;
        let limit = self.limits.get(Limit::Elements);
        within_limit(self.layer.prims.len() as u64 * ELEMENTS_IN_A_PRIM, limit)?;
        let mut drawn = drawn.map(unwrapped);
        if depth >= DEEPEST {
            let realized = |(frame, own): &(i32, Drawn)| {
                Ok((*frame, Drawn { geometry: own.geometry.realize(limit)?.into(), ..own.clone() }))
            };
            drawn = drawn.runs().iter().map(realized).collect::<Result<_>>()?;
        }
        let likeness = (drawn.map(|own| self.likeness(own)), self.materials.is_tinted);
        if let Some(&index) = self.shared.indices.get(&likeness) {
            self.shared.contents[index].users.push(holder);
            return Ok(());
        }
        let earlier = self.layer.prims[holder].children.len();
        self.add_shapes(holder, name, &drawn)?;
        self.add_instances(holder, name, &drawn, depth + 1)?;
        let prims = self.layer.prims[holder].children[earlier..].into();
        self.shared.indices.insert(likeness, self.shared.contents.len());
        self.shared.contents.push(Contents { name: name.into(), prims, users: vec![holder] });
        self.shared.contents_drawn.push(drawn);
        Ok(())
    }

    fn likeness(&mut self, drawn: &Drawn) -> Likeness {
        let list = &mut self.materials.list;
        match drawn.geometry.own_mesh() {
            Some(mesh) if drawn.geometry.children().is_empty() => {
                let slots = mesh.materials().iter().map(Option::as_ref).chain([None]);
                Likeness::Mesh(
                    MeshIdentity::of(mesh),
                    slots.map(|own| list.index_of(drawn.material_for(own).as_ref())).collect(),
                )
            }
            _ => Likeness::Nested {
                serial: drawn.geometry.serial(),
                material: list.index_of(drawn.material.as_ref()),
                is_repainted: drawn.is_repainted,
            },
        }
    }

    /// Copies go into a PointInstancer, and each other instance is an Xform.
    fn add_instances(&mut self, holder: usize, name: &str, drawn: &Timeline<Drawn>, depth: usize) -> Result<()> {
        let mut parts = Cast::<PartKey, (DAffine3, Drawn)>::default();
        let mut batches = Vec::new();
        for (frame, own) in drawn.runs() {
            let (copies, singles) = sorted_out(own, self.limits.get(Limit::Elements))?;
            let mut counts = FxHashMap::<_, usize>::default();
            let keyed = singles.into_iter().map(|(node, matrix, drawn)| {
                let earlier = counts.entry(node.clone()).and_modify(|count| *count += 1).or_default();
                ((node, *earlier), (matrix, drawn))
            });
            parts.record(*frame, keyed);
            batches.push((*frame, copies));
        }
        for part in &parts.members {
            let name = part.key.0.as_deref().unwrap_or(name);
            let prim = self.layer.add(holder, "Xform", name);
            self.layer.prims[prim].place(&part.states.map(|(matrix, _)| *matrix));
            self.layer.prims[prim].show(&part.is_there);
            self.add_geometry(prim, name, &part.states.map(|(_, drawn)| drawn.clone()), depth)?;
        }
        if batches.iter().any(|(_, copies)| !copies.is_empty()) {
            self.add_instancer(holder, name, &batches, depth)?;
        }
        Ok(())
    }

    /// Moves the contents that have several users into classes.
    pub fn finish_shared(&mut self) {
        let mut scope = None;
        let mut references = Vec::new();
        for Contents { name, prims, users } in std::mem::take(&mut self.shared.contents) {
            if users.len() < 2 || prims.is_empty() {
                continue;
            }
            let scope = *scope.get_or_insert_with(|| self.layer.add(self.top, "Scope", "Prototypes"));
            self.layer.prims[scope].is_class = true;
            let class = self.layer.add(scope, "Xform", &name);
            self.layer.prims[class].metadata.clear();
            self.layer.hand_over(&prims, users[0], class);
            references.extend(users.into_iter().map(|user| (user, class)));
        }
        for (mut user, class) in references {
            // An instance can hold nothing else.
            if !self.layer.prims[user].children.is_empty() {
                user = self.layer.add(user, "Xform", &self.layer.prims[class].name.clone());
            }
            let is_prototype = self.layer.prims[self.layer.prims[user].parent].type_name == "PointInstancer";
            let prim = &mut self.layer.prims[user];
            prim.reference = Some(class);
            if !is_prototype {
                prim.metadata.push(("instanceable", Value::bool(true)));
            }
        }
    }
}

/// Without the instances that only wrap another geometry.
fn unwrapped(drawn: &Drawn) -> Drawn {
    let mut drawn = drawn.clone();
    while let ([only], None) = (drawn.geometry.children(), drawn.geometry.own_mesh())
        && only.many.is_none()
        && only.matrix == DAffine3::IDENTITY
    {
        drawn = drawn.inside(only);
    }
    drawn
}

type Single = (Option<Arc<str>>, DAffine3, Drawn);

/// The instances of a geometry that a PointInstancer can hold, and the others.
fn sorted_out(drawn: &Drawn, limit: u64) -> Result<(Vec<Batch>, Vec<Single>)> {
    let instances = drawn.geometry.children();
    let is_nameless = |instance: &Instance| instance.many.is_none() && instance.node.is_none();
    let mut uses = FxHashMap::<u64, usize>::default();
    for instance in instances.iter().filter(|instance| is_nameless(instance)) {
        *uses.entry(instance.geometry.serial()).or_default() += 1;
    }
    let mut batches = Vec::new();
    let mut singles = Vec::new();
    for instance in instances {
        let inside = drawn.inside(instance);
        let is_repeated = is_nameless(instance) && uses[&instance.geometry.serial()] > 1;
        let batch = match &instance.many {
            Some(placements) => {
                Some(Batch { prototype: (instance.matrix, inside.clone()), placements: placements.clone() })
            }
            None if is_repeated => Some(Batch::of_one(instance.matrix, inside.clone())),
            None => None,
        };
        match batch {
            Some(batch) if !is_sheared(&batch) => batches.push(batch),
            _ => {
                within_limit(instance.count() as u64 * ELEMENTS_IN_A_PRIM, limit)?;
                for copy in 0..instance.count() {
                    singles.push((
                        instance.node.clone(),
                        instance.matrix_of(copy),
                        with_carried(&inside, instance, copy, limit)?,
                    ));
                }
            }
        }
    }
    Ok((batches, singles))
}

/// An Xform carries no attributes, so those of a copy go onto its points.
fn with_carried(inside: &Drawn, instance: &Instance, copy: usize, limit: u64) -> Result<Drawn> {
    let Some(placements) = instance.many.as_ref().filter(|own| !own.attributes().is_empty()) else {
        return Ok(inside.clone());
    };
    let mut in_place = nestwire_graph::geometry::Placements::new(vec![glam::Vec3::ZERO], Vec::new());
    for (name, attribute) in placements.subset(&[copy as u32]).attributes().iter() {
        in_place.set_attribute(name, attribute.clone())?;
    }
    Ok(Drawn { geometry: inside.geometry.clone().repeated(in_place).realize(limit)?.into(), ..inside.clone() })
}
