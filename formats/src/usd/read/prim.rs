//! One composed prim. It remembers which of its properties have been read, so that a warning can name the rest.

use super::files::Files;
use super::numbers::{self, Numbers};
use glam::{DAffine3, DMat4, DVec3, Vec3};
use nestwire_graph::{Error, Result};
use openusd::pcp::{ArcType, Node, PrimIndex};
use openusd::sdf::{Path, Specifier, Value};
use openusd::usd::{self, AttributeQuery, Stage, TimeCode};
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::rc::Rc;

pub fn fault(cause: impl Display) -> Error {
    Error::format(format_args!("{cause:#}"))
}

/// While it is on, it gets the times of each sampled attribute that is read. All prims of a stage share one.
pub type SampleLog = Rc<RefCell<Option<Vec<Rc<[f64]>>>>>;

pub struct Prim {
    pub handle: usd::Prim,
    pub type_name: String,
    properties: BTreeMap<String, Property>,
    files: Files,
    log: SampleLog,
}

#[derive(Default)]
struct Property {
    is_read: Cell<bool>,
    samples: OnceCell<Option<Samples>>,
}

struct Samples {
    query: AttributeQuery,
    times: Rc<[f64]>,
    are_from_clips: bool,
    /// Whether it has been read between two value clips, where `openusd` holds the earlier and USD would blend.
    was_held: Cell<bool>,
}

impl Prim {
    /// Another prim of the same stage.
    pub fn beside(&self, handle: usd::Prim) -> Result<Self> {
        let type_name = self.files.composing(|| handle.type_name())?.map(|name| name.to_string()).unwrap_or_default();
        let names = handle.property_names().map_err(fault)?;
        let properties = names.iter().map(|name| (name.to_string(), Property::default())).collect();
        Ok(Self { handle, type_name, properties, files: self.files.clone(), log: self.log.clone() })
    }

    pub fn pseudo_root(stage: &Stage, files: &Files, log: SampleLog) -> Self {
        let handle = stage.prim(Path::abs_root());
        Self { handle, type_name: String::new(), properties: BTreeMap::new(), files: files.clone(), log }
    }

    /// The prim at a path, or that of a property. One that is not there has no type.
    pub fn other(&self, path: &Path) -> Result<Self> {
        self.beside(self.handle.stage().prim(path.prim_path()))
    }

    pub fn path(&self) -> &Path {
        self.handle.path()
    }

    pub fn name(&self) -> &str {
        self.path().name().unwrap_or_default()
    }

    /// All of them, whatever they are.
    pub fn child_handles(&self) -> Result<Vec<usd::Prim>> {
        let children = self.handle.children().map_err(fault)?;
        children.iter().try_for_each(|child| super::survey::check_path(child.path()))?;
        Ok(children)
    }

    /// Those that are active, and neither overrides nor classes.
    pub fn children(&self) -> Result<Vec<Self>> {
        let mut children = Vec::new();
        for (index, child) in self.child_handles()?.into_iter().enumerate() {
            // Each prim in a long circle takes long to compose, so this does not wait for the last.
            if index >= 16 && index.is_power_of_two() {
                super::stage::check_for_cycles(self.handle.stage())?;
            }
            let specifier = self.files.composing(|| child.specifier())?;
            if specifier == Some(Specifier::Def) && child.is_active().map_err(fault)? {
                children.push(self.beside(child)?);
            }
        }
        Ok(children)
    }

    pub fn has(&self, name: &str) -> bool {
        self.properties.contains_key(name)
    }

    pub fn names_within<'a>(&'a self, namespace: &'a str) -> impl Iterator<Item = &'a str> {
        self.properties.keys().map(String::as_str).filter(move |name| name.starts_with(namespace))
    }

    /// Counts a property as read. Returns whether the prim has it.
    pub fn mark(&self, name: &str) -> bool {
        self.properties.get(name).map(|property| property.is_read.set(true)).is_some()
    }

    pub fn unread(&self) -> impl Iterator<Item = &str> {
        self.properties.iter().filter(|(_, property)| !property.is_read.get()).map(|(name, _)| &**name)
    }

    /// The first of those fields that the strongest spec with any of them has.
    fn strongest<'a>(&self, specs: &[(String, Path)], fields: &[&'a str]) -> Option<&'a str> {
        specs.iter().find_map(|(layer, path)| {
            let layer = self.handle.stage().layer(layer)?;
            fields.iter().copied().find(|field| layer.data().has_field(path, field))
        })
    }

    fn field(&self, (layer, path): &(String, Path), field: &str) -> Option<Value> {
        Some(self.handle.stage().layer(layer)?.data().try_field(path, field).ok()??.into_owned())
    }

    fn property_specs(&self, name: &str) -> Result<Vec<(String, Path)>> {
        self.handle.attribute(name).property_stack().map_err(fault)
    }

    /// A piece of a property's metadata.
    pub fn metadata(&self, name: &str, field: &str) -> Result<Option<Value>> {
        Ok(self.property_specs(name)?.iter().find_map(|spec| self.field(spec, field)))
    }

    pub fn metadata_word(&self, name: &str, field: &str) -> Result<Option<String>> {
        Ok(self.metadata(name, field)?.as_ref().and_then(numbers::word))
    }

    /// A piece of the prim's own, with the layer that has it.
    pub fn own_metadata(&self, field: &str) -> Result<Option<(Value, String)>> {
        let specs = self.handle.prim_stack().map_err(fault)?;
        Ok(specs.into_iter().find_map(|spec| Some((self.field(&spec, field)?, spec.0))))
    }

    /// The variants in each of its sets.
    pub fn variant_sets(&self) -> Result<BTreeMap<String, BTreeSet<String>>> {
        let words =
            |spec: &(String, Path), field| self.field(spec, field).as_ref().map(numbers::words).unwrap_or_default();
        let mut sets = BTreeMap::<_, BTreeSet<_>>::new();
        for spec in self.handle.prim_stack().map_err(fault)? {
            for set in words(&spec, "variantSetChildren") {
                let of_set = (spec.0.clone(), spec.1.append_variant_selection(&set, ""));
                sets.entry(set).or_default().extend(words(&of_set, "variantChildren"));
            }
        }
        Ok(sets)
    }

    fn samples(&self, name: &str) -> Result<Option<&Samples>> {
        let Some(Property { samples, .. }) = self.properties.get(name) else { return Ok(None) };
        if samples.get().is_none() {
            let attribute = self.handle.attribute(name);
            let times = attribute.time_sample_times().map_err(fault)?;
            if !times.iter().all(|time| time.is_finite()) {
                return Err(Error::format(format_args!("`{name}` has a time that is not finite")));
            }
            let specs = if times.is_empty() { Vec::new() } else { self.property_specs(name)? };
            let are_from_clips = self.strongest(&specs, &["timeSamples"]).is_none();
            // `openusd` would let the samples of a weaker layer overrule the default of a stronger one.
            let is_overruled =
                !are_from_clips && self.strongest(&specs, &["timeSamples", "default"]) == Some("default");
            let is_sampled = !times.is_empty() && !is_overruled;
            let found = || Samples {
                query: attribute.query(),
                times: times.into(),
                are_from_clips,
                was_held: Cell::new(false),
            };
            let _ = samples.set(is_sampled.then(found));
        }
        Ok(samples.get().and_then(Option::as_ref))
    }

    /// Whether an attribute is more than declared.
    pub fn has_value(&self, name: &str) -> Result<bool> {
        if !self.has(name) {
            return Ok(false);
        }
        Ok(self.strongest(&self.property_specs(name)?, &["default"]).is_some() || self.samples(name)?.is_some())
    }

    fn is_blocked(&self, name: &str) -> Result<bool> {
        Ok(self.samples(name)?.is_none() && matches!(self.metadata(name, "default")?, Some(Value::ValueBlock)))
    }

    /// The names of those that have a value. One that is only declared, or is blocked, hides none that is inherited.
    pub fn primvars(&self, is_inherited: impl Fn(&str) -> bool) -> Result<Vec<&str>> {
        let mut names = Vec::new();
        for name in self.names_within("primvars:").filter(|name| !name.ends_with(":indices")) {
            // Telling a block takes reading the value, which may be large.
            let gives_way = is_inherited(name) && self.is_blocked(name)?;
            if self.has_value(name)? && !gives_way {
                names.push(name);
            } else {
                self.mark(name);
                self.mark(&format!("{name}:indices"));
            }
        }
        Ok(names)
    }

    /// Whether an attribute has more than one sample.
    pub fn varies(&self, name: &str) -> Result<bool> {
        Ok(self.samples(name)?.is_some_and(|samples| samples.times.len() > 1))
    }

    pub fn value(&self, name: &str, time: f64) -> Result<Option<Value>> {
        if !self.mark(name) {
            return Ok(None);
        }
        let named = |cause| fault(cause).at(format_args!("`{name}`"));
        let Some(Samples { query, times, are_from_clips, was_held }) = self.samples(name)? else {
            return self.handle.attribute(name).get().map_err(named);
        };
        if let Some(log) = &mut *self.log.borrow_mut()
            && times.len() > 1
        {
            log.push(times.clone());
        }
        let at = |time: f64| query.get_at::<Value>(TimeCode::from(time)).map_err(named);
        let value = at(time)?;
        let (before, after) = times.split_at(times.partition_point(|own| *own <= time));
        let Some(&earlier) = before.last().filter(|earlier| **earlier < time) else { return Ok(value) };
        // A sample holds until one that is blocked, where `openusd` has nothing between the two.
        if value.is_none() {
            return at(earlier);
        }
        if *are_from_clips
            && let Some(&later) = after.first()
            && value == at(earlier)?
            && value != at(later)?
        {
            was_held.set(true);
        }
        Ok(value)
    }

    pub fn held_between_clips(&self) -> impl Iterator<Item = &str> {
        let was_held = |own: &Property| matches!(own.samples.get(), Some(Some(samples)) if samples.was_held.get());
        self.properties.iter().filter(move |(_, own)| was_held(own)).map(|(name, _)| &**name)
    }

    fn numbers<T>(&self, name: &str, time: f64, convert: fn(&Numbers) -> Vec<T>) -> Result<Vec<T>> {
        Ok(self.value(name, time)?.as_ref().and_then(Numbers::of).map_or_else(Vec::new, |(all, _)| convert(&all)))
    }

    pub fn doubles(&self, name: &str, time: f64) -> Result<Vec<f64>> {
        let doubles = self.numbers(name, time, |all| all.doubles())?;
        if !doubles.iter().all(|number| number.is_finite()) {
            return Err(Error::format(format_args!("`{name}` has a number that is not finite")));
        }
        Ok(doubles)
    }

    pub fn ints(&self, name: &str, time: f64) -> Result<Vec<i64>> {
        self.numbers(name, time, |all| all.ints())
    }

    pub fn indices(&self, name: &str, time: f64) -> Result<Vec<u32>> {
        self.numbers(name, time, |all| all.indices())
    }

    /// Each multiplied by `scale`.
    pub fn points(&self, name: &str, time: f64, scale: f64) -> Result<Vec<Vec3>> {
        let floats = self.numbers(name, time, |all| all.floats())?;
        Ok(floats.as_chunks().0.iter().map(|point| (Vec3::from(*point).as_dvec3() * scale).as_vec3()).collect())
    }

    pub fn number(&self, name: &str, time: f64, default: f64) -> Result<f64> {
        Ok(self.doubles(name, time)?.first().copied().unwrap_or(default))
    }

    /// The default of a number, which this does not count as read.
    pub fn peek_number(&self, name: &str) -> Result<Option<f64>> {
        let value = if self.has(name) { self.metadata(name, "default")? } else { None };
        Ok(value.and_then(|value| numbers::doubles(&value).pop()))
    }

    pub fn vectors(&self, name: &str, time: f64) -> Result<Vec<DVec3>> {
        Ok(self.doubles(name, time)?.as_chunks().0.iter().copied().map(DVec3::from).collect())
    }

    /// With their translations in metres.
    pub fn matrices(&self, name: &str, time: f64, unit: f64) -> Result<Vec<DAffine3>> {
        Ok(self.doubles(name, time)?.as_chunks().0.iter().map(|numbers| matrix_in_metres(numbers, unit)).collect())
    }

    /// Of a token that is not meant to change over time.
    pub fn word(&self, name: &str) -> Result<Option<String>> {
        Ok(self.value(name, 0.0)?.as_ref().and_then(numbers::word))
    }

    pub fn words(&self, name: &str) -> Result<Vec<String>> {
        Ok(self.value(name, 0.0)?.as_ref().map(numbers::words).unwrap_or_default())
    }

    pub fn is_left_handed(&self) -> Result<bool> {
        Ok(self.word("orientation")?.is_some_and(|orientation| orientation == "leftHanded"))
    }

    pub fn targets(&self, name: &str) -> Result<Vec<Path>> {
        if self.mark(name) { self.handle.relationship(name).forwarded_targets().map_err(fault) } else { Ok(Vec::new()) }
    }

    pub fn connection(&self, name: &str) -> Result<Option<Path>> {
        if !self.mark(name) {
            return Ok(None);
        }
        Ok(self.handle.attribute(name).connections().map_err(fault)?.into_iter().next())
    }

    /// The prims that its own references and payloads name, and that are not there.
    pub fn missing_targets(&self) -> Result<Vec<Path>> {
        let graph = self.handle.prim_index().graph().map_err(fault)?;
        let is_missing = |node: &&Node| {
            let holder = node.parent().map(|parent| graph.node(parent).path().prim_element_count());
            let is_own = matches!(node.arc(), ArcType::Reference | ArcType::Payload)
                && holder == Some(node.namespace_depth().into());
            is_own && !has_specs(&graph, node)
        };
        Ok(graph.all_nodes().filter(is_missing).map(|node| node.path().clone()).collect())
    }

    /// The attributes that have been read and follow a spline, of which only the default has been.
    pub fn splines(&self) -> Result<Vec<&str>> {
        let mut splines = Vec::new();
        for (name, property) in &self.properties {
            let has_no_samples = property.samples.get().is_some_and(Option::is_none);
            if has_no_samples && self.strongest(&self.property_specs(name)?, &["spline"]).is_some() {
                splines.push(&**name);
            }
        }
        Ok(splines)
    }
}

fn has_specs(graph: &PrimIndex, node: &Node) -> bool {
    node.has_specs() || node.children().iter().any(|&child| has_specs(graph, graph.node(child)))
}

pub fn matrix_in_metres(numbers: &[f64; 16], unit: f64) -> DAffine3 {
    let matrix = DAffine3::from_mat4(DMat4::from_cols_array(numbers));
    DAffine3 { translation: matrix.translation * unit, ..matrix }
}
