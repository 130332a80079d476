//! Finds what `openusd` would never finish composing: a path that is its own parent, classes that inherit from each
//! other, arcs that multiply, and a template for more value clips than there can be frames.

use super::branching::InnerArcs;
use super::numbers::{doubles, words};
use super::prim::fault;
use crate::usd::crate_file::MAGIC;
use nestwire_graph::{Error, Limit, Limits, Result};
use openusd::sdf::{AbstractData, Path, Value};
use openusd::usdc::{CrateData, CrateFile};
use rustc_hash::{FxHashMap, FxHashSet};
use std::io::Cursor;

#[derive(Default)]
pub struct Survey {
    /// What each prim inherits from or specializes, in any layer so far.
    classes: FxHashMap<Path, Vec<Path>>,
}

/// What a layer adds to its stack.
#[derive(Default)]
pub struct Outline {
    pub sublayers: Vec<String>,
    pub arcs: InnerArcs,
}

impl Survey {
    /// `layer` has been prepared.
    pub fn add(&mut self, layer: &[u8], limits: &Limits) -> Result<Outline> {
        const TELLING_WORDS: [&str; 6] =
            ["inherits", "specializes", "references", "payload", "subLayers", "templateStride"];
        if layer.starts_with(MAGIC) {
            CrateFile::open(Cursor::new(layer)).map_err(fault)?.paths.iter().try_for_each(check_path)?;
            return self.look_over(&CrateData::open(Cursor::new(layer), true).map_err(fault)?, limits);
        }
        let text = str::from_utf8(layer).map_err(Error::format)?;
        // Parsing takes long, and one that cannot be parsed is refused later, with its line.
        if TELLING_WORDS.iter().any(|word| text.contains(word))
            && let Ok(data) = openusd::usda::parse(&without_arrays(text))
        {
            return self.look_over(&data, limits);
        }
        Ok(Outline::default())
    }

    fn look_over(&mut self, layer: &dyn AbstractData, limits: &Limits) -> Result<Outline> {
        let mut heirs = Vec::new();
        let mut arcs = InnerArcs::default();
        for spec in layer.spec_paths().into_iter().filter(|path| !path.is_property_path()) {
            // The parser takes any text for a prim's name.
            check_path(&spec)?;
            for field in ["inheritPaths", "specializes", "references", "payload", "clips"] {
                let Some(value) = layer.try_field(&spec, field).map_err(fault)? else { continue };
                arcs.add(&spec, &value);
                match &*value {
                    Value::PathListOp(classes) => {
                        let prim = spec.strip_all_variant_selections();
                        let classes = classes.flatten().into_iter().map(|class| prim.make_absolute(&class));
                        self.classes.entry(prim.clone()).or_default().extend(classes);
                        heirs.push(prim);
                    }
                    Value::Dictionary(sets) => {
                        let count = sets.values().map(clips_of_template).max().unwrap_or(0);
                        limits
                            .check(Limit::Frames, count)
                            .map_err(|error| error.at(format_args!("the value clips of {spec}")))?;
                    }
                    _ => {}
                }
            }
        }
        let mut finished = FxHashSet::default();
        heirs.iter().try_for_each(|heir| self.check_ancestry(heir, &mut Vec::new(), &mut finished))?;
        let sublayers = layer.try_field(&Path::abs_root(), "subLayers").map_err(fault)?;
        Ok(Outline { sublayers: sublayers.as_deref().map(words).unwrap_or_default(), arcs })
    }

    fn check_ancestry<'a>(
        &'a self,
        prim: &'a Path,
        heirs: &mut Vec<&'a Path>,
        finished: &mut FxHashSet<&'a Path>,
    ) -> Result<()> {
        if heirs.contains(&prim) {
            return Err(Error::format(format_args!("it has a circular reference: {prim} inherits from itself")));
        }
        if heirs.len() > super::DEEPEST {
            return Err(super::too_deep());
        }
        if finished.contains(prim) {
            return Ok(());
        }
        heirs.push(prim);
        for class in self.classes.get(prim).into_iter().flatten() {
            self.check_ancestry(class, heirs, finished)?;
        }
        heirs.pop();
        finished.insert(prim);
        Ok(())
    }
}

/// With its arrays of numbers emptied, which are most of a large layer.
fn without_arrays(text: &str) -> String {
    let is_in_array = |byte: u8| byte.is_ascii_digit() || byte.is_ascii_whitespace() || b"+-.eE,()".contains(&byte);
    let mut pieces = text.split_inclusive('[');
    let mut short = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let rest = &piece[piece.bytes().take_while(|&byte| is_in_array(byte)).count()..];
        short += if rest.starts_with(']') { rest } else { piece };
    }
    short
}

/// Braces belong around the choice of a variant, and nowhere else.
pub fn check_path(path: &Path) -> Result<()> {
    let is_choice = |text: &str| text.contains('=') && !text.contains(['{', '}', '/']);
    let mut pieces = path.as_str().split('}');
    let is_closed = pieces.next_back().is_some_and(|rest| !rest.contains('{'));
    if is_closed && pieces.all(|piece| piece.split_once('{').is_some_and(|(_, choice)| is_choice(choice))) {
        return Ok(());
    }
    Err(Error::format(format_args!("`{:.60}` is no path of a prim", path.as_str().escape_debug().to_string())))
}

fn clips_of_template(set: &Value) -> u64 {
    let Value::Dictionary(set) = set else { return 0 };
    let number = |name: &str| set.get(name).and_then(|value| doubles(value).pop()).unwrap_or(0.0);
    let stride = number("templateStride");
    if stride > 0.0 { ((number("templateEndTime") - number("templateStartTime")) / stride) as u64 } else { 0 }
}
