//! Writing a scene in the format that a file's name ends in.

use crate::{extension, gltf, left_out, maps, naming_file, obj, ply, stl};
use glam::{DAffine3, DVec3};
use nestwire_graph::{Error, EvaluatedScene, Geometry, Node, Result, Scene, Staged, saving};
use rustc_hash::FxHashSet;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

/// What writing takes for each point and face, as vertices and as bytes.
const BYTES_TO_WRITE: u64 = 140;

/// How to write a model. By default it has all that is drawn, as it is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExportOptions {
    /// The node to write alone, with what it holds.
    pub only: Option<String>,
    /// For glTF: whether the copies of a mesh are one node, by `EXT_mesh_gpu_instancing`.
    pub instancing: bool,
    /// For glTF: whether vertices are small whole numbers, by `KHR_mesh_quantization`.
    pub quantize: bool,
    /// For glTF: whether its arrays are compressed without loss, by `EXT_meshopt_compression`.
    pub compress: bool,
    /// For STL, OBJ and PLY: whether the file has Z up.
    pub z_up: bool,
    /// For those too: the metres in one of the file's units.
    pub unit: f64,
    /// Whether each texture is also written beside it, as a PNG file.
    pub maps: bool,
}

impl Default for ExportOptions {
    fn default() -> Self {
        Self { only: None, instancing: false, quantize: false, compress: false, z_up: false, unit: 1.0, maps: false }
    }
}

impl ExportOptions {
    /// Refuses the options that a format has no use for, since the file would not be what was asked for.
    pub fn check_for(&self, path: &Path) -> Result<()> {
        let is_gltf = holds_motion(path);
        let cause = match extension(path).as_str() {
            _ if !(self.unit.is_normal() && self.unit > 0.0) => "the unit must be above zero",
            "ron" | "svg" if *self != Self::default() => "the options of an export apply to models only",
            _ if is_gltf && (self.z_up || self.unit != 1.0) => "glTF is always in metres, with Y up",
            _ if !is_gltf && (self.instancing || self.quantize || self.compress) => {
                "only glTF has instancing, quantising and compression"
            }
            _ => return Ok(()),
        };
        Err(Error::refused(cause).at(path.display()))
    }

    /// Takes all but `only` out of the picture, and gives the ids of the nodes that stay. Holders keep their places.
    pub(crate) fn narrow(&self, scene: &Scene, evaluated: &mut EvaluatedScene) -> Result<Option<FxHashSet<Arc<str>>>> {
        let Some(only) = &self.only else { return Ok(None) };
        let kept = FxHashSet::from_iter(scene.node(only)?.walk(|_| true).map(Node::shared_id));
        if !evaluated.items.iter().any(|item| kept.contains(&item.id) && !item.is_hidden && !item.is_consumed) {
            let cause = "is hidden, is in a module, has gone into another object, or is no object";
            return Err(Error::refused(format_args!("`{only}` draws nothing: it {cause}")));
        }
        for item in evaluated.items.iter_mut().filter(|item| !kept.contains(&item.id)) {
            item.geometry = Geometry::default();
            item.camera_or_light = None;
        }
        Ok(Some(kept))
    }

    fn in_file_space(&self, evaluated: &mut EvaluatedScene) {
        if !self.z_up && self.unit == 1.0 {
            return;
        }
        let [x, y, z] = if self.z_up { [DVec3::X, DVec3::Z, DVec3::NEG_Y] } else { DVec3::AXES };
        let to_file = DAffine3::from_cols(x / self.unit, y / self.unit, z / self.unit, DVec3::ZERO);
        for item in &mut evaluated.items {
            item.world = to_file * item.world;
        }
    }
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
        for file in self.files {
            file.commit()?;
        }
        Ok(self.warnings)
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

/// Writes the files of an export through the scene's host. Without `frames`, glTF is a still too.
pub fn stage_export(
    scene: &mut Scene,
    path: &Path,
    frames: Option<RangeInclusive<i32>>,
    options: &ExportOptions,
) -> Result<StagedExport> {
    options.check_for(path)?;
    let mut warnings = Vec::new();
    let files = match extension(path).as_str() {
        "ron" => {
            warnings.extend(saving::overwrite_warning(scene, path).map(String::from));
            vec![saving::stage(scene, path)?]
        }
        "glb" | "gltf" => stage_gltf(scene, path, frames, options, &mut warnings)?,
        "obj" | "stl" | "ply" => stage_meshes(scene, path, options, &mut warnings)?,
        _ => {
            let cause = "cannot export this: use .ron, .glb, .gltf, .obj, .stl, .ply or .svg";
            return Err(Error::format(cause).at(path.display()));
        }
    };
    Ok(StagedExport { files, warnings: naming_file(path, &warnings) })
}

fn stage_gltf(
    scene: &mut Scene,
    path: &Path,
    frames: Option<RangeInclusive<i32>>,
    options: &ExportOptions,
    warnings: &mut Vec<String>,
) -> Result<Vec<Staged>> {
    let host = scene.host().clone();
    let is_binary = extension(path) == "glb";
    let as_base64 = if is_binary { 0 } else { BYTES_TO_WRITE / 2 };
    EvaluatedScene::of(scene)?.check_room_shared(BYTES_TO_WRITE + as_base64)?;
    let export = gltf::Export::of(scene, frames, options, warnings)?;
    warnings.extend(left_out::on_edges(&export.still));
    warnings.extend(left_out::rounded_ints(&export.still)?);
    warnings.extend(left_out::of_stage(&export.still));
    let mut files = if options.maps { maps::stage(&export.still, scene, path, warnings)? } else { Vec::new() };
    let write = if is_binary { gltf::write_binary } else { gltf::write_text };
    files.push(host.stage(path, |out| write(&export, out, warnings))?);
    Ok(files)
}

/// The formats that have no hierarchy.
fn stage_meshes(
    scene: &mut Scene,
    path: &Path,
    options: &ExportOptions,
    warnings: &mut Vec<String>,
) -> Result<Vec<Staged>> {
    let host = scene.host().clone();
    let format = extension(path);
    let mut evaluated = EvaluatedScene::of(scene)?;
    let kept = options.narrow(scene, &mut evaluated)?;
    options.in_file_space(&mut evaluated);
    match format.as_str() {
        "obj" => evaluated.check_room_shared(BYTES_TO_WRITE)?,
        "stl" => evaluated.check_room_shared(BYTES_TO_WRITE / 4)?,
        _ => evaluated.check_room_spelled_out(BYTES_TO_WRITE)?,
    }
    warnings.extend(left_out::on_edges(&evaluated));
    warnings.extend(left_out::of_assets(scene, &gltf::assets_in(scene, &evaluated, kept.as_ref())));
    let mut files = if options.maps { maps::stage(&evaluated, scene, path, warnings)? } else { Vec::new() };
    if format != "obj" && !options.maps {
        warnings.extend(left_out::textures(&evaluated)?);
    }
    match format.as_str() {
        "obj" => files.extend(obj::write(&evaluated, &host, path, warnings)?),
        "stl" => files.push(host.stage(path, |out| stl::write(&evaluated, out, warnings))?),
        _ => files.push(host.stage(path, |out| ply::write(&evaluated, out))?),
    }
    Ok(files)
}
