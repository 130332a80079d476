//! Which material a prim has, by its own bindings and those above it, direct or through collections.

use super::numbers::words;
use super::prim::Prim;
use nestwire_graph::Result;
use openusd::sdf::Path;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::rc::Rc;

/// In order of preference. A binding for one of them overrules all for the later ones.
const PURPOSES: [&str; 3] = ["preview", "", "full"];

const OF_COLLECTION: &str = "material:binding:collection:";

#[derive(Debug)]
struct Binding {
    material: Path,
    purpose: String,
    /// Whether it overrules the bindings beneath it.
    is_strong: bool,
}

impl Binding {
    fn new(prim: &Prim, relationship: &str, purpose: &str, material: &Path) -> Result<Self> {
        let strength = prim.metadata_word(relationship, "bindMaterialAs")?;
        let is_strong = strength.is_some_and(|own| own == "strongerThanDescendants");
        Ok(Self { material: material.clone(), purpose: purpose.into(), is_strong })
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
    direct: Vec<Binding>,
    of_collections: Vec<Binding>,
    /// For each prim that is listed, the collections that do so.
    listings: FxHashMap<Path, Vec<(usize, Listing)>>,
    /// The prims whose contents the collections do not treat as they do the prim.
    divided: FxHashSet<Path>,
}

impl Level {
    fn of(prim: &Prim) -> Result<Self> {
        let mut level = Self::default();
        for purpose in PURPOSES {
            let name = format!("material:binding:{purpose}");
            let name = name.trim_end_matches(':');
            if let Some(material) = prim.targets(name)?.first() {
                level.direct.push(Binding::new(prim, name, purpose, material)?);
            }
        }
        for name in collection_bindings(prim)? {
            let [collection, material] = &prim.targets(name)?[..] else { continue };
            for (path, listing) in members(prim, collection)? {
                level.divided.extend(path.strict_ancestors());
                if listing == Listing::Alone {
                    level.divided.insert(path.clone());
                }
                level.listings.entry(path).or_default().push((level.of_collections.len(), listing));
            }
            let purpose = name[OF_COLLECTION.len()..].split_once(':').map_or("", |(purpose, _)| purpose);
            level.of_collections.push(Binding::new(prim, name, purpose, material)?);
        }
        Ok(level)
    }

    /// Those of the collections whose nearest listing includes the prim, in their order.
    fn including(&self, path: &Path) -> impl Iterator<Item = &Binding> {
        let mut nearest = BTreeMap::new();
        for listed in path.ancestors() {
            for &(collection, listing) in self.listings.get(&listed).into_iter().flatten() {
                if listing != Listing::Alone || listed == *path {
                    nearest.entry(collection).or_insert(listing);
                }
            }
        }
        let including = nearest.into_iter().filter(|(_, listing)| *listing != Listing::Excluded);
        including.map(|(collection, _)| &self.of_collections[collection])
    }

    /// Only a strong binding overrules one from `beneath`. Any collection overrules the direct one.
    fn prevailing<'a>(&'a self, path: &Path, purpose: &str, beneath: Option<&'a Binding>) -> Option<&'a Binding> {
        let direct = self.direct.iter().find(|own| own.purpose == purpose && (beneath.is_none() || own.is_strong));
        let is_decided_here = beneath.is_none() || direct.is_some();
        let collected = self.including(path).find(|own| own.purpose == purpose && (is_decided_here || own.is_strong));
        collected.or(direct).or(beneath)
    }
}

/// Their names: first as `reorder properties` has them, and then as in a dictionary.
fn collection_bindings(prim: &Prim) -> Result<Vec<&str>> {
    let mut names = Vec::from_iter(prim.names_within(OF_COLLECTION));
    if names.len() > 1 {
        let order = prim.own_metadata("propertyOrder")?.map(|(order, _)| words(&order)).unwrap_or_default();
        let rank = |name: &str| order.iter().position(|own| own == name).unwrap_or(order.len());
        names.sort_by_cached_key(|name| (rank(name), dictionary_key(name)));
    }
    Ok(names)
}

/// `brass` comes before `Zinc`, and `paint2` before `paint10`.
fn dictionary_key(name: &str) -> String {
    const DIGITS: usize = 20;
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let padded = |run: &[u8]| {
        let width = if run[0].is_ascii_digit() { DIGITS } else { 0 };
        format!("{:0>width$}", String::from_utf8_lossy(run).to_lowercase())
    };
    runs.map(padded).collect()
}

/// What a collection lists, and those that it includes. Its excludes count first, then its includes from the last.
fn members(binder: &Prim, collection: &Path) -> Result<FxHashMap<Path, Listing>> {
    let mut members = FxHashMap::default();
    let mut seen = FxHashSet::default();
    let mut waiting = vec![(collection.clone(), Listing::Alone)];
    while let Some((path, listing)) = waiting.pop() {
        let Some((owner, name)) = path.split_property() else {
            members.entry(path.clone()).or_insert(listing);
            continue;
        };
        if listing == Listing::Excluded || !seen.insert(path.clone()) {
            continue;
        }
        let other = if owner == *binder.path() { None } else { Some(binder.other(&owner)?) };
        let owner = other.as_ref().unwrap_or(binder);
        let listing = match owner.word(&format!("{name}:expansionRule"))?.as_deref() {
            Some("explicitOnly") => Listing::Alone,
            _ => Listing::WithAllBeneath,
        };
        if owner.number(&format!("{name}:includeRoot"), 0.0, 0.0)? != 0.0 {
            waiting.push((Path::abs_root(), listing));
        }
        for (list, listing) in [("includes", listing), ("excludes", Listing::Excluded)] {
            waiting.extend(owner.targets(&format!("{name}:{list}"))?.into_iter().map(|path| (path, listing)));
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
        if !level.direct.is_empty() || !level.of_collections.is_empty() {
            self.0.push(Rc::new(level));
        }
        Ok(())
    }

    fn prevailing<'a>(&'a self, path: &Path, purpose: &str, beneath: Option<&'a Binding>) -> Option<&'a Binding> {
        self.0.iter().rfold(beneath, |beneath, level| level.prevailing(path, purpose, beneath))
    }

    pub fn material(&self, path: &Path) -> Option<&Path> {
        PURPOSES.iter().find_map(|purpose| self.prevailing(path, purpose, None)).map(|binding| &binding.material)
    }

    /// Equal for instances whose contents are bound alike from above, whether or not those have bindings of their own.
    pub fn key(&self, instance: &Path) -> String {
        if self.0.iter().any(|level| level.divided.contains(instance)) {
            return instance.to_string();
        }
        let any = Binding { material: Path::abs_root(), purpose: String::new(), is_strong: false };
        let outcomes = |purpose| [None, Some(&any)].map(|own| self.prevailing(instance, purpose, own));
        format!("{:?}", PURPOSES.map(outcomes))
    }
}
