//! What a prim gets from those above it: its material, constant primvars, and its skeleton.

use super::prim::Prim;
use nestwire_graph::Result;
use openusd::sdf::Path;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::rc::Rc;

/// In order of preference.
const BINDINGS: [&str; 3] = ["material:binding:preview", "material:binding", "material:binding:full"];

#[derive(Clone, Default)]
pub struct Inherited {
    material: Option<Path>,
    /// Whether that overrules the bindings beneath it.
    is_binding_strong: bool,
    /// Those of the nearest prim come last.
    collections: Vec<Rc<Collections>>,
    /// The prim that has each, by the name of the attribute.
    pub primvars: BTreeMap<String, Rc<Prim>>,
    pub is_in_skel_root: bool,
    pub skeleton: Option<Path>,
    pub animation: Option<Path>,
    /// The joints that weights refer to, if those are not the skeleton's in its order.
    pub joints: Option<Rc<[String]>>,
}

/// The materials that one prim binds to collections of prims, each with all beneath them.
#[derive(Default)]
struct Collections {
    materials: Vec<Path>,
    /// For each prim that is listed, the collections that include or exclude it.
    listings: FxHashMap<Path, Vec<(usize, bool)>>,
    /// The prims above any that is listed.
    holders: FxHashSet<Path>,
}

impl Collections {
    fn of(prim: &Prim) -> Result<Self> {
        let mut all = Self::default();
        for binding in prim.names_within("material:binding:collection:") {
            let [collection, material] = &prim.targets(binding)?[..] else { continue };
            let Some((owner, name)) = collection.split_property() else { continue };
            let other = if owner == *prim.path() { None } else { Some(prim.other(&owner)?) };
            for (list, is_included) in [("excludes", false), ("includes", true)] {
                for path in other.as_ref().unwrap_or(prim).targets(&format!("{name}:{list}"))? {
                    all.holders.extend(path.strict_ancestors());
                    all.listings.entry(path).or_default().push((all.materials.len(), is_included));
                }
            }
            all.materials.push(material.clone());
        }
        Ok(all)
    }

    /// Of the first collection whose nearest listing includes that prim.
    fn material(&self, path: &Path) -> Option<&Path> {
        let mut verdicts = BTreeMap::new();
        for &(collection, is_included) in path.ancestors().filter_map(|own| self.listings.get(&own)).flatten() {
            verdicts.entry(collection).or_insert(is_included);
        }
        verdicts.into_iter().find(|(_, is_included)| *is_included).map(|(collection, _)| &self.materials[collection])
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
                prim.mark(&format!("{name}:indices"));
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
        let collections = Collections::of(prim)?;
        if !collections.materials.is_empty() {
            self.collections.push(Rc::new(collections));
        }
        Ok(())
    }

    /// That of the prim at that path.
    pub fn material(&self, path: &Path) -> Option<&Path> {
        self.collections.iter().rev().find_map(|own| own.material(path)).or(self.material.as_ref())
    }

    /// Equal for instances whose contents get the same from above.
    pub fn key(&self, instance: &Path, time: f64) -> Result<String> {
        let mut key = format!("{:?} {}", self.material(instance), self.is_binding_strong);
        if self.collections.iter().any(|own| own.holders.contains(instance)) {
            key += instance.as_str();
        }
        for (name, prim) in &self.primvars {
            let value =
                if prim.varies(name)? { prim.path().to_string() } else { format!("{:?}", prim.value(name, time)?) };
            key += &format!("{name} {value}");
        }
        Ok(key)
    }
}
