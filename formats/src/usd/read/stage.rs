//! Composing a stage, with the variants that the user has chosen.

use super::files::{Files, SESSION, is_layer};
use super::prim::{Prim, fault};
use crate::model::Model;
use nestwire_graph::{Error, Result, not_found, within_limit};
use openusd::pcp;
use openusd::usd::Stage;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;

/// `SET=NAME`, or `/prim{SET=NAME}`.
struct Choice<'a> {
    prim: Option<&'a str>,
    set: &'a str,
    name: &'a str,
}

impl<'a> Choice<'a> {
    fn parse(text: &'a str) -> Result<Self> {
        let (prim, pair) = match text.strip_suffix('}').and_then(|text| text.split_once('{')) {
            Some((prim, pair)) => (Some(prim.trim()).filter(|prim| !prim.is_empty()), pair),
            None => (None, text),
        };
        let misspelt =
            || Error::refused(format_args!("`{text}` chooses no variant: write SET=NAME or /prim{{SET=NAME}}"));
        let (set, name) = pair.split_once('=').ok_or_else(misspelt)?;
        Ok(Self { prim, set: set.trim(), name: name.trim() })
    }
}

/// For the path of each prim, the variant that each of its sets is to have.
type Selections = BTreeMap<Vec<String>, BTreeMap<String, String>>;

/// `most_prims` bounds the search for the prims that have those variants.
pub fn compose<'a>(
    files: &Files,
    root: &str,
    choices: impl Iterator<Item = &'a str>,
    most_prims: u64,
) -> Result<Stage> {
    let mut choices = choices.map(Choice::parse).collect::<Result<Vec<_>>>()?;
    // That for one prim comes last, and so overrules that for all.
    choices.sort_by_key(|choice| choice.prim.is_some());
    let mut selections = Selections::new();
    // A variant can bring prims with variants of their own.
    loop {
        let mut builder = Stage::builder().resolver(files.clone());
        if !selections.is_empty() {
            files.set_session(&session_layer(&selections));
            builder = builder.session_layer(SESSION);
        }
        let explained = |cause| files.failure().or_else(|| files.syntax_error(root)).unwrap_or_else(|| fault(cause));
        files.expect_opening(root);
        let stage = builder.open(root).map_err(explained)?;
        if choices.is_empty() {
            return Ok(stage);
        }
        let earlier = selections.clone();
        let offers =
            select(&Prim::pseudo_root(&stage, files, Default::default()), &choices, &mut selections, most_prims)?;
        if selections == earlier {
            choices.iter().zip(&offers).try_for_each(|(choice, offer)| offer.check(choice))?;
            return Ok(stage);
        }
    }
}

/// What the prims that a choice is for have.
#[derive(Clone, Default)]
struct Offer {
    sets: BTreeSet<String>,
    names: BTreeSet<String>,
}

impl Offer {
    fn check(&self, choice: &Choice) -> Result<()> {
        let error = if !self.sets.contains(choice.set) {
            not_found("no variant set", choice.set, self.sets.iter().map(String::as_str))
        } else if !self.names.contains(choice.name) {
            let names = Vec::from_iter(self.names.iter().map(String::as_str)).join(", ");
            Error::refused(format_args!("`{}` has no variant `{}`, but {names}", choice.set, choice.name))
        } else {
            return Ok(());
        };
        Err(if let Some(prim) = choice.prim { error.at(prim) } else { error })
    }
}

fn select(root: &Prim, choices: &[Choice], selections: &mut Selections, most_prims: u64) -> Result<Vec<Offer>> {
    let mut offers = vec![Offer::default(); choices.len()];
    let mut waiting = root.child_handles()?;
    let mut seen = 0;
    while let Some(handle) = waiting.pop() {
        seen += 1;
        within_limit(seen, most_prims).map_err(|error| error.at("looking for variants"))?;
        let prim = root.beside(handle)?;
        waiting.extend(prim.child_handles()?);
        for (set, names) in prim.variant_sets()? {
            for (choice, offer) in choices.iter().zip(&mut offers) {
                if choice.prim.is_some_and(|own| own != prim.path().as_str()) {
                    continue;
                }
                offer.sets.insert(set.clone());
                if set == choice.set {
                    offer.names.extend(names.iter().cloned());
                }
                if set == choice.set && names.contains(choice.name) {
                    let path = prim.path().as_str().split('/').skip(1).map(String::from).collect();
                    selections.entry(path).or_default().insert(set.clone(), choice.name.into());
                }
            }
        }
    }
    Ok(offers)
}

fn session_layer(selections: &Selections) -> String {
    let prims = BTreeSet::from_iter(selections.keys().flat_map(|path| (1..=path.len()).map(|depth| &path[..depth])));
    let mut text = String::from("#usda 1.0\n");
    let mut open = 0;
    for path in prims {
        text += &"}\n".repeat(open + 1 - path.len());
        open = path.len();
        let _ = writeln!(text, "over \"{}\" (\nvariants = {{", path[open - 1]);
        for (set, name) in selections.get(path).into_iter().flatten() {
            let _ = writeln!(text, "string \"{set}\" = \"{name}\"");
        }
        text += "}\n)\n{\n";
    }
    text + &"}\n".repeat(open)
}

pub fn check_for_cycles(stage: &Stage) -> Result<()> {
    let is_cycle = |error: &pcp::Error| matches!(error, pcp::Error::ArcCycle(_) | pcp::Error::SublayerCycle { .. });
    let Some(cycle) = stage.composition_errors().into_iter().find(is_cycle) else { return Ok(()) };
    Err(Error::format(format_args!("it has a circular reference, or a chain of 100 references or more: {cycle}")))
}

/// What went wrong in composing the prims that have been read. A layer that is missing is no reason to refuse the rest.
pub fn report(stage: &Stage, files: &Files, root: &str, model: &mut Model) -> Result<()> {
    if let Some(failure) = files.failure() {
        return Err(failure);
    }
    check_for_cycles(stage)?;
    for name in files.missing_layers() {
        model.warn_of("the layer {} was not found, and is left out; none is fetched", name);
    }
    for error in stage.composition_errors() {
        match &error {
            pcp::Error::MalformedLayer { asset_path, .. } | pcp::Error::MalformedSublayer { asset_path, .. } => {
                if is_layer(Path::new(asset_path)) {
                    return Err(files.syntax_error(root).unwrap_or_else(|| Error::format(&error)));
                }
                model.warn_of("only USD layers can be referenced, so {} was left out", asset_path);
            }
            pcp::Error::UnresolvedLayer { .. } | pcp::Error::UnresolvedSublayer { .. } => {}
            _ => model
                .warn_of("a part could not be composed, and was left out: {}", format!("{:.200}", error.to_string())),
        }
    }
    Ok(())
}
