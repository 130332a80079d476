//! Opening, importing and exporting files, each format chosen by its extension.

pub mod draw;
mod export;
mod file_node;
mod gltf;
mod images;
mod left_out;
mod maps;
mod model;
mod obj;
mod ply;
mod precision;
mod side_file;
mod stl;
pub mod table;
mod text;
mod vertices;

pub use export::{ExportOptions, StagedExport, holds_motion, stage_export};
pub use file_node::kinds;

use glam::DVec3;
use model::Model;
use nestwire_graph::memory::check_room;
use nestwire_graph::{Edit, Error, ErrorKind, Host, ROOT, Registry, Result, Scene, saving};
use nestwire_nodes::animation::clips::last_frame;
use side_file::SourceFile;
use std::path::Path;

/// What reading a model takes at its peak, for each byte of its file.
const BYTES_FOR_A_BYTE_READ: u64 = 3;

/// How to take a model's coordinates. By default they stay as they are.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ImportOptions {
    /// Whether the model has Z up, and is to be turned so that Y is.
    pub z_up: bool,
    /// The metres in one of the model's units.
    pub unit: f64,
}

impl Default for ImportOptions {
    fn default() -> Self {
        Self { z_up: false, unit: 1.0 }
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

/// Opens a scene (`.ron`), or a model (glTF, GLB, OBJ, STL, PLY) as editable nodes.
pub fn open(path: impl AsRef<Path>, kinds: Registry, options: ImportOptions) -> Result<Opened> {
    open_with_host(path, kinds, options, Host::default())
}

/// The same, from the files of that host and within its limits. The scene keeps the host.
pub fn open_with_host(path: impl AsRef<Path>, kinds: Registry, options: ImportOptions, host: Host) -> Result<Opened> {
    let path = path.as_ref();
    let keeps_coordinates = options == ImportOptions::default();
    if extension(path) == "ron" {
        let scene = saving::open(path, kinds, host)?;
        let mut warnings = Vec::new();
        if !keeps_coordinates {
            warnings.push(format!("{}: an up axis and a unit apply to models only", path.display()));
        }
        return Ok(Opened { scene, warnings });
    }
    let mut scene = Scene::with_host(kinds, host);
    let warnings = if keeps_coordinates {
        scene.edit(|edit| add_model(edit, path, ROOT))?
    } else {
        scene.edit(|edit| import(edit, path, ROOT, options))?.warnings
    };
    scene.clear_history();
    Ok(Opened { scene, warnings })
}

/// Adds a model (glTF, GLB, OBJ, STL, PLY) as nodes, in a new Group that `into` holds.
pub fn import(edit: &mut Edit, path: impl AsRef<Path>, into: &str, options: ImportOptions) -> Result<Imported> {
    if options.unit <= 0.0 {
        return Err(Error::refused("the unit must be above zero"));
    }
    let name = stem(path.as_ref());
    let id = edit.free_id(&model::id_stem(&name, "model"));
    let rotation = DVec3::X * if options.z_up { -90.0 } else { 0.0 };
    edit.all_or_nothing(|edit| {
        edit.add_with("Group", &id, into, [("rotation", (rotation + 0.0).into()), ("scale", options.unit.into())])?;
        edit.rename(&id, if name == id { "" } else { &name })?;
        Ok(Imported { warnings: add_model(edit, path.as_ref(), &id)?, id })
    })
}

fn add_model(edit: &mut Edit, path: &Path, holder: &str) -> Result<Vec<String>> {
    let read: fn(&[u8], SourceFile) -> Result<Model> = match extension(path).as_str() {
        "gltf" | "glb" => gltf::read,
        "obj" => obj::read,
        "stl" => stl::read,
        "ply" => ply::read,
        _ => {
            let cause = "not a model: those end in .gltf, .glb, .obj, .stl or .ply, and a scene is opened from .ron";
            return Err(Error::format(cause).at(path.display()));
        }
    };
    let host = edit.scene().host();
    let bytes = host.read(path)?;
    check_room(bytes.len() as u64, BYTES_FOR_A_BYTE_READ).map_err(|error| error.at(path.display()))?;
    // What a mesh or a node refuses is a fault of the file here.
    let in_file = |error: Error| match error.kind() {
        ErrorKind::Refused => Error::format(error).at(path.display()),
        _ => error.at(path.display()),
    };
    let mut model = read(&bytes, SourceFile { host, path }).map_err(in_file)?;
    if model.is_empty() {
        model.warn("there is nothing in it");
    }
    if let Some(duration) = model.duration
        && is_blank(edit.scene())
    {
        edit.set(ROOT, "last_frame", last_frame(duration, edit.scene().fps()))?;
    }
    model.build(edit, holder).map_err(in_file)?;
    Ok(naming_file(path, &model.warnings))
}

/// Whether a scene has no length of its own, and no node but the root and the Group that a model is going into.
fn is_blank(scene: &Scene) -> bool {
    scene.nodes().nth(2).is_none() && scene.root().input_state("last_frame").is_some_and(|input| !input.is_set)
}

fn naming_file<'a>(path: &Path, warnings: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    warnings.into_iter().map(|warning| format!("{}: {warning}", path.display())).collect()
}
