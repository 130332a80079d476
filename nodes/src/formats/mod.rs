//! Opening, importing and exporting files, each format chosen by its extension.

mod gltf;
mod model;
mod obj;
mod ply;
mod side_file;
mod stl;
mod text;

use crate::{RenderOptions, Shoot};
use glam::DVec3;
use model::Model;
use nestwire_graph::disk::{self, Staged};
use nestwire_graph::{Edit, Error, Picture, ROOT, Registry, Result, Scene};
use std::ops::RangeInclusive;
use std::path::Path;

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

/// An export that has been written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exported {
    /// What its format could not hold.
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
    let path = path.as_ref();
    let (mut scene, is_as_it_is) = (Scene::new(kinds.clone()), options == ImportOptions::default());
    let warnings = match extension(path).as_str() {
        "ron" => {
            let scene = Scene::from_ron(&disk::read_text(path)?, disk::folder_of(path), kinds);
            let unused =
                (!is_as_it_is).then(|| format!("{}: an up axis and a unit apply to models only", path.display()));
            return Ok(Opened {
                scene: scene.map_err(|error| error.at(path.display()))?,
                warnings: unused.into_iter().collect(),
            });
        }
        _ if is_as_it_is => scene.edit(|edit| add_model(edit, path, ROOT))?,
        _ => scene.edit(|edit| import(edit, path, ROOT, options))?.warnings,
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
    let read: fn(&[u8], &Path, u64) -> Result<Model> = match extension(path).as_str() {
        "gltf" | "glb" => gltf::read,
        "obj" => obj::read,
        "stl" => stl::read,
        "ply" => ply::read,
        _ => {
            return Err(Error::format(
                "not a model: those end in .gltf, .glb, .obj, .stl or .ply, and a scene is opened from .ron",
            )
            .at(path.display()));
        }
    };
    let (bytes, in_file) = (disk::read(path)?, |error: Error| error.at(path.display()));
    // What a mesh or a node refuses is a fault of the file here.
    let as_malformed =
        |error: Error| if error.kind() == nestwire_graph::ErrorKind::Refused { Error::format(error) } else { error };
    let mut model = read(&bytes, path, edit.scene().element_limit()).map_err(as_malformed).map_err(in_file)?;
    if model.is_empty() {
        model.warn("there is nothing in it");
    }
    let is_alone = edit.scene().nodes().nth(2).is_none()
        && edit.scene().root().field("last_frame").is_some_and(|field| !field.is_set);
    if let Some(duration) = model.duration.filter(|_| is_alone) {
        edit.set(ROOT, "last_frame", crate::actions::last_frame(duration, edit.scene().fps()))?;
    }
    model.build(edit, holder).map_err(as_malformed).map_err(in_file)?;
    Ok(model.warnings.iter().map(|warning| format!("{}: {warning}", path.display())).collect())
}

/// Writes the scene (`.ron`), or what it draws at the current frame (`.glb`, `.gltf`, `.obj`, `.stl`, `.ply`, `.svg`).
///
/// glTF also gets the motion over the scene's frames. Nodes that fail are left out; [`Scene::evaluate`] lists them. If
/// writing fails, existing files stay as they were.
pub fn export(scene: &mut Scene, path: impl AsRef<Path>) -> Result<Exported> {
    stage_export(scene, path.as_ref(), Some(scene.frame_range()))?.commit().map(|warnings| Exported { warnings })
}

/// The files of an export, written but not yet in place.
#[derive(Default)]
pub struct StagedExport {
    /// The files.
    pub files: Vec<Staged>,
    /// What they cannot hold.
    pub warnings: Vec<String>,
}

impl StagedExport {
    /// Puts the files in place, and returns the warnings.
    pub fn commit(self) -> Result<Vec<String>> {
        self.files.into_iter().try_for_each(Staged::commit).map(|()| self.warnings)
    }
}

impl From<Staged> for StagedExport {
    fn from(file: Staged) -> Self {
        Self { files: vec![file], warnings: Vec::new() }
    }
}

/// Whether files of that name can hold motion.
pub fn holds_motion(path: &Path) -> bool {
    matches!(extension(path).as_str(), "glb" | "gltf")
}

/// Without `frames`, glTF is a still too.
pub fn stage_export(scene: &mut Scene, path: &Path, frames: Option<RangeInclusive<i32>>) -> Result<StagedExport> {
    let write = match extension(path).as_str() {
        "ron" => {
            let text = scene.to_ron(disk::folder_of(path))?;
            return Staged::new(path, |out| Ok(out.write_all(text.as_bytes())?)).map(Into::into);
        }
        "obj" => return Ok(StagedExport { files: obj::write(&Picture::of(scene)?, path)?, warnings: Vec::new() }),
        "svg" => return Shoot::new(scene, RenderOptions::default())?.stage_svg(scene, path).map(Into::into),
        "glb" | "gltf" => return stage_gltf(scene, path, frames),
        "stl" => stl::write,
        "ply" => ply::write,
        _ => {
            let cause = "cannot export this: use .ron, .glb, .gltf, .obj, .stl, .ply or .svg";
            return Err(Error::format(cause).at(path.display()));
        }
    };
    let picture = Picture::of(scene)?;
    Staged::new(path, |out| write(&picture, out)).map(Into::into)
}

fn stage_gltf(scene: &mut Scene, path: &Path, frames: Option<RangeInclusive<i32>>) -> Result<StagedExport> {
    let export = gltf::Export::of(scene, frames)?;
    let write = if extension(path) == "glb" { gltf::write_binary } else { gltf::write_text };
    let warnings = export.warnings.iter().map(|warning| format!("{}: {warning}", path.display())).collect();
    Ok(StagedExport { files: vec![Staged::new(path, |out| write(&export, out))?], warnings })
}
