//! Opening, importing and exporting files, each format chosen by its extension.

#[cfg(any(feature = "3mf", feature = "usd"))]
mod archive;
mod complaints;
pub mod draw;
mod export;
#[cfg(feature = "fbx")]
mod fbx;
mod file_node;
mod gltf;
#[cfg(any(feature = "svg", feature = "usd"))]
mod guard;
mod images;
mod left_out;
mod maps;
mod model;
mod obj;
mod outgoing;
mod pixels;
mod ply;
mod precision;
mod registry;
mod side_file;
mod stl;
#[cfg(feature = "svg")]
mod svg;
pub mod table;
mod text;
#[cfg(feature = "3mf")]
mod threemf;
#[cfg(feature = "usd")]
mod usd;
mod vertices;

pub use export::{ExportOptions, StagedExport, holds_motion, stage_export};
pub use file_node::kinds;
pub use registry::{FORMATS, Format, extensions, listed_extensions};

use glam::DVec3;
use model::placement::Z_TO_Y;
use nestwire_graph::memory::check_room;
use nestwire_graph::{Edit, Error, ErrorKind, Host, ROOT, Registry, Result, Scene, saving};
use nestwire_nodes::animation::clips::last_frame;
use side_file::SourceFile;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

/// What reading a model takes at its peak, for each byte of its file.
const BYTES_FOR_A_BYTE_READ: u64 = 3;

/// How to take a model. By default it is as its file has it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ImportOptions {
    /// Whether the model has Z up, and is to be turned so that Y is.
    pub z_up: bool,
    /// The metres in one of the model's units.
    pub unit: f64,
    variants: &'static str,
}

impl Default for ImportOptions {
    fn default() -> Self {
        Self { z_up: false, unit: 1.0, variants: "" }
    }
}

impl ImportOptions {
    /// Chooses among the variants of a USD stage. Each choice is `SET=NAME` for all prims that have that variant, or
    /// `/path/of/prim{SET=NAME}` for one.
    pub fn choose_variants(&mut self, choices: impl IntoIterator<Item = impl AsRef<str>>) {
        // The options are `Copy`, so each distinct text is kept for good.
        static KNOWN: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
        let choices = Vec::from_iter(choices.into_iter().map(|choice| choice.as_ref().trim().to_owned()));
        let text = choices.join(",");
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        self.variants = known.get(&*text).copied().unwrap_or_else(|| text.leak());
        known.insert(self.variants);
    }

    /// Those choices.
    pub fn variants(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.variants.split(',').map(str::trim).filter(|choice| !choice.is_empty())
    }
}

/// A file that has been opened.
#[non_exhaustive]
pub struct Opened {
    /// Its nodes, with an empty history.
    pub scene: Scene,
    /// What had to be left out.
    pub warnings: Vec<String>,
}

/// A model that has been imported.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The new Group that holds it.
    pub id: String,
    /// What had to be left out.
    pub warnings: Vec<String>,
}

/// A path's extension in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Opens a scene (`.ron`), or a model in any of the [`FORMATS`] as editable nodes.
pub fn open(path: impl AsRef<Path>, kinds: Registry, options: ImportOptions) -> Result<Opened> {
    open_with_host(path, kinds, options, Host::default())
}

/// The same, from the files of that host and within its limits. The scene keeps the host.
pub fn open_with_host(path: impl AsRef<Path>, kinds: Registry, options: ImportOptions, host: Host) -> Result<Opened> {
    let path = path.as_ref();
    let keeps_coordinates = !options.z_up && options.unit == 1.0;
    if extension(path) == "ron" {
        let scene = saving::open(path, kinds, host)?;
        let mut warnings = Vec::new();
        if !keeps_coordinates {
            warnings.push(format!(
                "{}: an up axis and a unit apply to models only; those of an export are `--out-up` and `--out-unit`",
                path.display()
            ));
        }
        warnings.extend(unused_variants(path, options));
        return Ok(Opened { scene, warnings });
    }
    let mut scene = Scene::with_host(kinds, host);
    let warnings = if keeps_coordinates {
        scene.edit(|edit| add_model(edit, path, ROOT, options))?
    } else {
        scene.edit(|edit| import(edit, path, ROOT, options))?.warnings
    };
    scene.clear_history();
    Ok(Opened { scene, warnings })
}

/// Adds a model in any of the [`FORMATS`] as nodes, in a new Group that `into` holds.
pub fn import(edit: &mut Edit, path: impl AsRef<Path>, into: &str, options: ImportOptions) -> Result<Imported> {
    if options.unit <= 0.0 {
        return Err(Error::refused("the unit must be above zero"));
    }
    let name = stem(path.as_ref());
    let id = edit.free_id(&model::id_stem(&name, "model"));
    let rotation = if options.z_up { Z_TO_Y } else { DVec3::ZERO };
    edit.all_or_nothing(|edit| {
        edit.add_with("Group", &id, into, [("rotation", rotation.into()), ("scale", options.unit.into())])?;
        edit.rename(&id, if name == id { "" } else { &name })?;
        Ok(Imported { warnings: add_model(edit, path.as_ref(), &id, options)?, id })
    })
}

fn add_model(edit: &mut Edit, path: &Path, holder: &str, options: ImportOptions) -> Result<Vec<String>> {
    let Some(read) = Format::of(path).and_then(|format| format.read) else {
        let known = listed_extensions(Format::is_read);
        let cause = format!("not a model: those end in {known}, and a scene is opened from .ron");
        return Err(Error::format(cause).at(path.display()));
    };
    let host = edit.scene().host();
    let bytes = host.read(path)?;
    check_room(bytes.len() as u64, BYTES_FOR_A_BYTE_READ).map_err(|error| error.at(path.display()))?;
    // What a mesh or a node refuses is a fault of the file here.
    let in_file = |error: Error| match error.kind() {
        ErrorKind::Refused => Error::format(error).at(path.display()),
        _ => error.at(path.display()),
    };
    let mut model = read(&bytes, SourceFile { host, path }, options).map_err(in_file)?;
    if model.is_empty() {
        model.warn("there is nothing in it");
    }
    let fps = edit.scene().fps();
    if let Some([start, end]) = model.playback
        && is_blank(edit.scene())
    {
        edit.set(ROOT, "last_frame", last_frame(end, fps))?;
        if start > 0.0 {
            edit.set(ROOT, "first_frame", last_frame(start, fps))?;
        }
    }
    if let Some((own, seconds)) = model.fps.filter(|own| (own - fps).abs() > 1e-3).zip(model.playback) {
        let [first, last] = seconds.map(|time| last_frame(time, own));
        let own = (own * 1000.0).round() / 1000.0;
        model.warn(format!(
            "it has {own} frames a second, and plays at its true speed at any `fps`; to export each of its frames, \
             give the scene an `fps` of {own}, a `first_frame` of {first} and a `last_frame` of {last}"
        ));
    }
    model.build(edit, holder).map_err(in_file)?;
    Ok(naming_file(path, &model.all_warnings()).into_iter().chain(unused_variants(path, options)).collect())
}

fn unused_variants(path: &Path, options: ImportOptions) -> Option<String> {
    let is_unused = options.variants().next().is_some() && !extension(path).starts_with("usd");
    is_unused.then(|| format!("{}: only USD has variants to choose", path.display()))
}

/// Whether a scene has no length of its own, and no node but the root and the Group that a model is going into.
fn is_blank(scene: &Scene) -> bool {
    scene.nodes().nth(2).is_none() && scene.root().input_state("last_frame").is_some_and(|input| !input.is_set)
}

fn naming_file<'a>(path: &Path, warnings: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    warnings.into_iter().map(|warning| format!("{}: {warning}", path.display())).collect()
}
