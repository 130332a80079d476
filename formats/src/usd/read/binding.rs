//! Which material a prim has, by its own bindings and those above it, direct or through collections.

use super::prim::Prim;
use nestwire_graph::Result;
use openusd::sdf::Path;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::rc::Rc;

/// In order of preference.
const DIRECT: [&str; 3] = ["material:binding:preview", "material:binding", "material:binding:full"];

#[derive(Debug)]
struct Binding {
    material: Path,
    /// Whether it overrules the bindings beneath it.
    is_strong: bool,
}

impl Binding {
    fn new(prim: &Prim, relationship: &str, material: &Path) -> Result<Self> {
        let strength = prim.metadata_word(relationship, "bindMaterialAs")?;
        Ok(Self { material: material.clone(), is_strong: strength.is_some_and(|own| own == "strongerThanDescendants") })
    }
}

/// How a collection lists a prim.
#[derive(Clone, Copy, PartialEq)]
enum Listing {
    Excluded,
    Alone,
    WithAllBeneath,
}

/// The bindings of one prim.
#[derive(Default)]
struct Level {
    direct: Option<Binding>,
    of_collections: Vec<Binding>,
    /// For each prim that is listed, the collections that do so.
    listings: FxHashMap<Path, Vec<(usize, Listing)>>,
    /// The prims whose contents the collections do not treat as they do the prim.
    divided: FxHashSet<Path>,
}

impl Level {
    fn of(prim: &Prim) -> Result<Self> {
        let mut level = Self::default();
        for name in DIRECT {
            if let Some(material) = prim.targets(name)?.first()
                && level.direct.is_none()
            {
                level.direct = Some(Binding::new(prim, name, material)?);
            }
        }
        for name in prim.names_within("material:binding:collection:") {
            let [collection, material] = &prim.targets(name)?[..] else { continue };
            for (path, listing) in members(prim, collection)? {
                level.divided.extend(path.strict_ancestors());
                if listing == Listing::Alone {
                    level.divided.insert(path.clone());
                }
                level.listings.entry(path).or_default().push((level.of_collections.len(), listing));
            }
            level.of_collections.push(Binding::new(prim, name, material)?);
        }
        Ok(level)
    }

    /// That of the first collection whose nearest listing includes the prim, or else the direct one.
    fn binding(&self, path: &Path) -> Option<&Binding> {
        let mut is_member = BTreeMap::new();
        for listed in path.ancestors() {
            for &(collection, listing) in self.listings.get(&listed).into_iter().flatten() {
                if listing != Listing::Alone || listed == *path {
                    is_member.entry(collection).or_insert(listing != Listing::Excluded);
                }
            }
        }
        let first = is_member.into_iter().find(|(_, is_member)| *is_member);
        first.map(|(collection, _)| &self.of_collections[collection]).or(self.direct.as_ref())
    }
}

/// What a collection lists, and those that it includes. It has the last word over them.
fn members(binder: &Prim, collection: &Path) -> Result<FxHashMap<Path, Listing>> {
    let mut members = FxHashMap::default();
    let mut seen = FxHashSet::default();
    let mut waiting = vec![collection.clone()];
    while let Some(collection) = waiting.pop() {
        let Some((owner, name)) = collection.split_property() else { continue };
        if !seen.insert(collection.clone()) {
            continue;
        }
        let other = if owner == *binder.path() { None } else { Some(binder.other(&owner)?) };
        let owner = other.as_ref().unwrap_or(binder);
        for path in owner.targets(&format!("{name}:excludes"))? {
            members.entry(path).or_insert(Listing::Excluded);
        }
        let listing = match owner.word(&format!("{name}:expansionRule"))?.as_deref() {
            Some("explicitOnly") => Listing::Alone,
            _ => Listing::WithAllBeneath,
        };
        let mut included = owner.targets(&format!("{name}:includes"))?;
        if owner.number(&format!("{name}:includeRoot"), 0.0, 0.0)? != 0.0 {
            included.push(Path::abs_root());
        }
        for path in included {
            if path.is_property_path() {
                waiting.push(path);
            } else {
                members.entry(path).or_insert(listing);
            }
        }
    }
    Ok(members)
}

/// Those of a prim and of all above it. The nearest come last.
#[derive(Clone, Default)]
pub struct Bindings(Vec<Rc<Level>>);

impl Bindings {
    pub fn add(&mut self, prim: &Prim) -> Result<()> {
        let level = Level::of(prim)?;
        if level.direct.is_some() || !level.of_collections.is_empty() {
            self.0.push(Rc::new(level));
        }
        Ok(())
    }

    /// The outermost that is strong, or else the nearest.
    fn prevailing(&self, path: &Path) -> Option<&Binding> {
        let all = self.0.iter().filter_map(|level| level.binding(path));
        all.reduce(|outer, inner| if outer.is_strong { outer } else { inner })
    }

    pub fn material(&self, path: &Path) -> Option<&Path> {
        self.prevailing(path).map(|binding| &binding.material)
    }

    /// Equal for instances whose contents are bound alike from above.
    pub fn key(&self, instance: &Path) -> String {
        let is_divided = self.0.iter().any(|level| level.divided.contains(instance));
        if is_divided { instance.to_string() } else { format!("{:?}", self.prevailing(instance)) }
    }
}
