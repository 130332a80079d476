//! What a prim gets from those above it: its material, constant primvars, and its skeleton.

use super::prim::Prim;
use nestwire_graph::Result;
use openusd::sdf::Path;
use std::collections::BTreeMap;
use std::rc::Rc;

/// In order of preference.
const BINDINGS: [&str; 3] = ["material:binding:preview", "material:binding", "material:binding:full"];

#[derive(Clone, Default)]
pub struct Inherited {
    material: Option<Path>,
    /// Whether that overrules the bindings beneath it.
    is_binding_strong: bool,
    collections: Vec<Rc<Collection>>,
    /// The prim that has each, by the name of the attribute.
    pub primvars: BTreeMap<String, Rc<Prim>>,
    pub is_in_skel_root: bool,
    pub skeleton: Option<Path>,
    pub animation: Option<Path>,
    /// The joints that weights refer to, if those are not the skeleton's in its order.
    pub joints: Option<Rc<[String]>>,
}

/// A material that is bound to some prims, with all beneath them.
struct Collection {
    material: Path,
    includes: Vec<Path>,
    excludes: Vec<Path>,
}

impl Collection {
    fn of(prim: &Prim, binding: &str) -> Result<Option<Self>> {
        let [collection, material] = &prim.targets(binding)?[..] else { return Ok(None) };
        let Some((owner, name)) = collection.split_property() else { return Ok(None) };
        let owner = prim.other(&owner)?;
        let includes = owner.targets(&format!("{name}:includes"))?;
        Ok(Some(Self { material: material.clone(), includes, excludes: owner.targets(&format!("{name}:excludes"))? }))
    }

    fn has(&self, path: &Path) -> bool {
        let nearest =
            |list: &[Path]| list.iter().filter(|own| path.has_prefix(own)).map(|own| own.as_str().len()).max();
        nearest(&self.includes) > nearest(&self.excludes)
    }
}

impl Inherited {
    /// What holds for the children of the prim that a path leads to.
    pub fn beneath(path: &Path, any: &Prim) -> Result<Self> {
        let mut inherited = Self::default();
        for own in Vec::from_iter(path.ancestors_below_root()).iter().rev() {
            inherited = inherited.at(&Rc::new(any.other(own)?))?;
        }
        Ok(inherited)
    }

    /// What holds at one of the prims that get this.
    pub fn at(&self, prim: &Rc<Prim>) -> Result<Self> {
        let mut own = self.clone();
        own.bind(prim)?;
        for name in prim.names_within("primvars:").filter(|name| !name.ends_with(":indices")) {
            if prim.metadata_word(name, "interpolation")?.is_none_or(|own| own == "constant") {
                prim.mark(name);
                own.primvars.insert(name.into(), prim.clone());
            } else {
                own.primvars.remove(name);
            }
        }
        own.is_in_skel_root |= prim.type_name == "SkelRoot";
        for (name, path) in [("skel:skeleton", &mut own.skeleton), ("skel:animationSource", &mut own.animation)] {
            if prim.has(name) {
                *path = prim.targets(name)?.into_iter().next();
            }
        }
        let joints = prim.words("skel:joints")?;
        if !joints.is_empty() {
            own.joints = Some(joints.into());
        }
        Ok(own)
    }

    fn bind(&mut self, prim: &Prim) -> Result<()> {
        let mut has_own = false;
        for binding in BINDINGS {
            if let Some(material) = prim.targets(binding)?.into_iter().next()
                && !self.is_binding_strong
                && !std::mem::replace(&mut has_own, true)
            {
                self.material = Some(material);
                self.is_binding_strong =
                    prim.metadata_word(binding, "bindMaterialAs")?.is_some_and(|own| own == "strongerThanDescendants");
                self.collections.clear();
            }
        }
        let mut collections = Vec::new();
        for binding in prim.names_within("material:binding:collection:") {
            collections.extend(Collection::of(prim, binding)?.map(Rc::new));
        }
        self.collections.splice(..0, collections);
        Ok(())
    }

    /// That of the prim at that path.
    pub fn material(&self, path: &Path) -> Option<&Path> {
        let collected = self.collections.iter().find(|collection| collection.has(path));
        collected.map(|collection| &collection.material).or(self.material.as_ref())
    }

    /// Equal for instances whose contents get the same from above.
    pub fn key(&self, instance: &Path, time: f64) -> Result<String> {
        let mut key = format!("{:?} {}", self.material(instance), self.is_binding_strong);
        let mut listed = self.collections.iter().flat_map(|own| own.includes.iter().chain(&own.excludes));
        if listed.any(|path| path != instance && path.has_prefix(instance)) {
            key += instance.as_str();
        }
        for (name, prim) in &self.primvars {
            key += &format!("{name} {:?}", prim.value(name, time)?);
        }
        Ok(key)
    }
}
