//! What a prim gets from those above it: its material, constant primvars, and its skeleton.

use super::binding::Bindings;
use super::prim::Prim;
use nestwire_graph::Result;
use openusd::sdf::Path;
use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Clone, Default)]
pub struct Inherited {
    pub bindings: Bindings,
    /// The prim that has each, by the name of the attribute.
    pub primvars: BTreeMap<String, Rc<Prim>>,
    pub is_in_skel_root: bool,
    pub skeleton: Option<Path>,
    pub animation: Option<Path>,
    /// The joints that weights refer to, if those are not the skeleton's in its order.
    pub joints: Option<Rc<[String]>>,
}

impl Inherited {
    /// What the prim that a path leads to gets.
    pub fn above(path: &Path, any: &Prim) -> Result<Self> {
        let mut inherited = Self::default();
        for own in Vec::from_iter(path.ancestors_below_root().skip(1)).iter().rev() {
            inherited = inherited.at(&Rc::new(any.other(own)?))?;
        }
        Ok(inherited)
    }

    /// What holds at one of the prims that get this.
    pub fn at(&self, prim: &Rc<Prim>) -> Result<Self> {
        let mut own = self.clone();
        own.bindings.add(prim)?;
        for name in prim.primvars(|name| self.primvars.contains_key(name))? {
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

    /// Equal for instances whose contents get the same from above.
    pub fn key(&self, instance: &Path, time: f64) -> Result<String> {
        let mut key = self.bindings.key(instance);
        for (name, prim) in &self.primvars {
            for name in [name, &format!("{name}:indices")] {
                let value =
                    if prim.varies(name)? { prim.path().to_string() } else { format!("{:?}", prim.value(name, time)?) };
                key += &format!("{name} {value}");
            }
        }
        Ok(key)
    }
}
