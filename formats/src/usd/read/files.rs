//! The layers and images of a stage, from the scene's host and from USDZ packages. `openusd` gets them here alone.
//!
//! A package counts as a folder: `chair.usdz/textures/wood.png`.

use super::branching::{InnerArcs, OuterArcs};
use super::prim::fault;
use super::survey::{Outline, Survey};
use super::{check_binary, check_text};
use crate::archive::Archive;
use crate::side_file::SourceFile;
use crate::usd::crate_file::MAGIC;
use nestwire_graph::memory::check_room;
use nestwire_graph::{Error, Host, Limit, Result};
use openusd::ar::{self, Asset, ResolvedPath, Resolver};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::fmt::Display;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

/// The name of the layer that chooses variants.
pub const SESSION: &str = "choice of variants.usda";

/// `openusd` goes by extensions, and files are often misnamed. So a resolved layer gets the right one after its own.
const AS_TEXT: &str = "#.usda";
const AS_BINARY: &str = "#.usdc";

#[derive(Clone)]
pub struct Files(Rc<RefCell<State>>);

struct State {
    host: Host,
    /// Each that has been asked for, checked and prepared.
    layers: FxHashMap<PathBuf, Vec<u8>>,
    packages: FxHashMap<PathBuf, Archive>,
    /// By the name as it is written, and the layer that has it.
    identifiers: FxHashMap<(String, PathBuf), String>,
    /// The identifiers that lead to a file. No other is ever read.
    found: FxHashSet<String>,
    /// A root layer that is to seem empty when it is next opened.
    skimmed: Option<PathBuf>,
    survey: Survey,
    /// By the layer at its top, which has none yet while its sublayers are read.
    stacks: FxHashMap<PathBuf, LayerStack>,
    /// While a prim is composed.
    arcs: Option<OuterArcs>,
    bytes_read: u64,
    /// The first layer that is there, but cannot be read or composed.
    failure: Option<Error>,
}

/// A layer with its sublayers.
struct LayerStack {
    size: usize,
    arcs: InnerArcs,
}

pub fn is_layer(path: &Path) -> bool {
    ["usd", "usda", "usdc", "usdz"].contains(&&*crate::extension(path))
}

fn without_mark(path: &Path) -> PathBuf {
    let text = path.to_string_lossy();
    text.strip_suffix(AS_TEXT).or(text.strip_suffix(AS_BINARY)).unwrap_or(&text).into()
}

impl Files {
    /// And the identifier of the root layer.
    pub fn open(bytes: &[u8], file: SourceFile) -> Result<(Self, String)> {
        let mut state = State {
            host: file.host.clone(),
            layers: FxHashMap::default(),
            packages: FxHashMap::default(),
            identifiers: FxHashMap::default(),
            found: FxHashSet::default(),
            skimmed: None,
            survey: Survey::default(),
            stacks: FxHashMap::default(),
            arcs: None,
            bytes_read: 0,
            failure: None,
        };
        let path = PathBuf::from(&*file.host.absolute(file.path).to_string_lossy());
        let root = state.take_in(&path, bytes)?.to_string_lossy().into();
        Ok((Self(Rc::new(RefCell::new(state))), root))
    }

    /// `openusd` parses a root layer twice, first for its expression variables alone. Without any, that is spared.
    pub fn expect_opening(&self, root: &str) {
        let state = &mut *self.0.borrow_mut();
        let text = state.layers.get(Path::new(root)).filter(|bytes| !bytes.starts_with(MAGIC));
        let text = text.and_then(|bytes| str::from_utf8(bytes).ok());
        if text.is_some_and(|text| !text.contains("expressionVariables")) {
            state.skimmed = Some(root.into());
        }
    }

    /// Asks what may be the first question about a prim, for which `openusd` composes it.
    pub fn composing<T, E: Display>(&self, ask: impl FnOnce() -> Result<T, E>) -> Result<T> {
        self.0.borrow_mut().arcs = Some(OuterArcs::default());
        let answer = ask();
        self.0.borrow_mut().arcs = None;
        self.failure().map_or_else(|| answer.map_err(fault), Err)
    }

    pub fn set_session(&self, text: &str) {
        self.0.borrow_mut().layers.insert(SESSION.into(), text.as_bytes().into());
    }

    /// The bytes of an image that has been resolved.
    pub fn read(&self, path: &str) -> Result<Vec<u8>> {
        self.0.borrow_mut().read(Path::new(path))
    }

    pub fn is_text(&self, layer: &str) -> bool {
        self.0.borrow().layers.get(Path::new(layer)).is_some_and(|bytes| !bytes.starts_with(MAGIC))
    }

    /// By their names as they are written.
    pub fn missing_layers(&self) -> Vec<String> {
        let state = self.0.borrow();
        let missing = state.identifiers.iter().filter(|(_, identifier)| !state.found.contains(*identifier));
        let is_image =
            |name: &str| image::ImageFormat::from_path(name.trim_end_matches(']')).is_ok() || name.ends_with(".tx");
        missing.map(|((name, _), _)| name.clone()).filter(|name| !name.is_empty() && !is_image(name)).collect()
    }

    pub fn failure(&self) -> Option<Error> {
        self.0.borrow().failure.clone()
    }

    /// The fault in a text layer, if one has any. It is named unless it is the root.
    pub fn syntax_error(&self, root: &str) -> Option<Error> {
        let state = self.0.borrow();
        let mut texts = state.layers.iter().filter(|(_, bytes)| !bytes.starts_with(MAGIC));
        let (path, error) = texts.find_map(|(path, bytes)| Some((path, check_text::syntax_error(bytes)?)))?;
        Some(if path == Path::new(root) { error } else { error.at(path.display()) })
    }
}

impl State {
    /// The innermost package that a path leads into, and the rest of it.
    fn package_of<'a>(&self, path: &'a Path) -> Option<(&'a Path, String)> {
        let package = path.ancestors().skip(1).find(|folder| self.packages.contains_key(*folder))?;
        Some((package, path.strip_prefix(package).ok()?.to_string_lossy().into()))
    }

    fn exists(&self, path: &Path) -> bool {
        match self.package_of(path) {
            Some((package, part)) => self.packages[package].has(&part),
            None => self.host.stamp(path).is_some(),
        }
    }

    fn read(&mut self, path: &Path) -> Result<Vec<u8>> {
        let packed = self.package_of(path).and_then(|(package, part)| Some((self.packages.get_mut(package)?, part)));
        let bytes = match packed {
            Some((package, part)) => package.read(&part)?,
            None => self.host.read(path)?,
        };
        self.bytes_read += bytes.len() as u64;
        self.host.limits().check(Limit::FileBytes, self.bytes_read).map_err(|error| error.at("all its files"))?;
        Ok(bytes)
    }

    /// Keeps a layer, or a package with its first layer. Returns the path of that layer.
    fn take_in(&mut self, path: &Path, bytes: &[u8]) -> Result<PathBuf> {
        /// What a parsed text takes, for each of its bytes.
        const BYTES_FOR_A_BYTE: u64 = 4;
        const MOST_PACKAGES_WITHIN_EACH_OTHER: usize = 8;
        if bytes.starts_with(b"PK") {
            if path.ancestors().filter(|own| self.packages.contains_key(*own)).count() > MOST_PACKAGES_WITHIN_EACH_OTHER
            {
                return Err(Error::format("it has packages within packages without end"));
            }
            self.packages.insert(path.into(), Archive::open(bytes.into(), self.host.limits())?);
            return self.layer(path);
        }
        let prepared = if bytes.starts_with(MAGIC) {
            check_binary::prepare(bytes, self.host.limits().get(Limit::Elements))?
        } else {
            check_room(bytes.len() as u64, BYTES_FOR_A_BYTE)?;
            check_text::prepare(bytes)?
        };
        let outline = self.survey.add(&prepared, self.host.limits())?;
        self.layers.insert(path.into(), prepared);
        self.take_in_sublayers(path, outline)?;
        Ok(path.into())
    }

    /// A layer counts once for each way that leads to it, as it does for `openusd`.
    fn take_in_sublayers(&mut self, layer: &Path, Outline { sublayers, mut arcs }: Outline) -> Result<()> {
        const MOST_LAYERS_IN_A_STACK: usize = 10_000;
        let mut size = 1;
        for name in &sublayers {
            let found = self.find(name, layer);
            if self.failure.is_some() {
                return Ok(());
            }
            let Some(sublayer) = found.filter(|path| self.layers.contains_key(path)) else { continue };
            let circle = || Error::format(format_args!("it has a circular reference: `{name}` is its own sublayer"));
            let stack = self.stacks.get(&sublayer).ok_or_else(circle)?;
            size += stack.size;
            arcs.include(&stack.arcs);
        }
        if size > MOST_LAYERS_IN_A_STACK {
            return Err(Error::format(format_args!("its sublayers multiply to more than {MOST_LAYERS_IN_A_STACK}")));
        }
        arcs.check()?;
        self.stacks.insert(layer.into(), LayerStack { size, arcs });
        Ok(())
    }

    /// Reads a layer if need be. For a package, gives the path of its first.
    fn layer(&mut self, path: &Path) -> Result<PathBuf> {
        if self.layers.contains_key(path) {
            return Ok(path.into());
        }
        if let Some(package) = self.packages.get(path) {
            let first = package.names().find(|name| is_layer(Path::new(name))).and_then(|name| within(path, name));
            let first = first.ok_or_else(|| Error::format("the package has no USD layer"))?;
            return self.layer(&first);
        }
        let bytes = self.read(path)?;
        self.take_in(path, &bytes)
    }

    fn layer_or_failure(&mut self, path: &Path) -> Option<PathBuf> {
        let layer = self.layer(path).map_err(|error| error.at(path.display()));
        layer.map_err(|error| self.failure = self.failure.take().or(Some(error))).ok()
    }

    fn identify(&mut self, name: &str, layer: &Path) -> String {
        let key = (name.to_owned(), layer.to_owned());
        if let Some(known) = self.identifiers.get(&key) {
            return known.clone();
        }
        let found = self.find(name, layer).map(|path| path.to_string_lossy().into_owned());
        self.found.extend(found.clone());
        self.identifiers.entry(key).or_insert(found.unwrap_or_else(|| missing(name))).clone()
    }

    /// The file that a layer means by a name, if it is there.
    fn find(&mut self, name: &str, layer: &Path) -> Option<PathBuf> {
        if let Some((package, part)) = ar::split_package_relative_path_outer(name) {
            let first = self.find(&package, layer)?;
            return self.find(&part, &first);
        }
        let path = match self.package_of(layer) {
            Some((package, own)) => {
                let beside = Path::new(&own).with_file_name(name);
                let candidates = [&*beside.to_string_lossy(), name].map(|name| within(package, name));
                candidates.into_iter().flatten().find(|path| self.exists(path))?
            }
            None => {
                let file = SourceFile { host: &self.host, path: layer };
                // The layers of different assets often have one name, so a namesake cannot stand in for one.
                let path = if is_layer(Path::new(name)) { file.as_written(name) } else { file.beside(name).ok() };
                self.host.absolute(&path?)
            }
        };
        if !self.exists(&path) {
            return None;
        }
        if is_layer(&path) { self.layer_or_failure(&path) } else { Some(path) }
    }
}

/// An identifier that leads to no file.
fn missing(name: &str) -> String {
    format!("missing {name}")
}

/// `None` if the name leads out of the package.
fn within(package: &Path, name: &str) -> Option<PathBuf> {
    let mut parts = Vec::new();
    for part in name.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            part if part.contains(':') => return None,
            part => parts.push(part),
        }
    }
    Some(package.join(parts.join("/")))
}

impl Resolver for Files {
    fn create_identifier(&self, name: &str, anchor: Option<&ResolvedPath>) -> String {
        let Some(anchor) = anchor else { return name.into() };
        let state = &mut *self.0.borrow_mut();
        let identifier = state.identify(name, &without_mark(anchor));
        if let Some(Err(error)) = state.arcs.as_mut().map(|arcs| arcs.count(&identifier)) {
            state.failure.get_or_insert(error);
        }
        // With no more files to follow, composing soon ends.
        if state.failure.is_some() { missing(name) } else { identifier }
    }

    fn resolve(&self, identifier: &str) -> Option<ResolvedPath> {
        let state = self.0.borrow();
        let mark = match state.layers.get(Path::new(identifier)) {
            Some(bytes) if bytes.starts_with(MAGIC) => AS_BINARY,
            Some(_) => AS_TEXT,
            None if state.found.contains(identifier) => "",
            None => return None,
        };
        Some(ResolvedPath::new(format!("{identifier}{mark}")))
    }

    fn resolve_for_new_asset(&self, _: &str) -> Option<ResolvedPath> {
        None
    }

    fn open_asset(&self, path: &ResolvedPath) -> io::Result<Box<dyn Asset>> {
        let state = &mut *self.0.borrow_mut();
        let path = without_mark(path);
        // `openusd` begins a prim anew after each layer that it had to open.
        if let Some(arcs) = &mut state.arcs {
            *arcs = OuterArcs::default();
        }
        if state.skimmed.take_if(|root| *root == path).is_some() {
            return Ok(Box::new(Cursor::new(Vec::from(*b"#usda 1.0"))));
        }
        let bytes = state.layers.get(&path).ok_or(io::ErrorKind::NotFound)?;
        Ok(Box::new(Cursor::new(bytes.clone())))
    }

    fn get_modification_timestamp(&self, _: &str, _: &ResolvedPath) -> Option<SystemTime> {
        None
    }
}
