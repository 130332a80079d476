//! Writing a scene in the format that a file's name ends in.

use crate::outgoing::assets::assets_in;
use crate::registry::{Format, Space, Write, listed_extensions};
use crate::{extension, gltf, left_out, maps, naming_file, obj, ply, stl};
use glam::{DAffine3, DVec3};
use nestwire_graph::{Error, EvaluatedScene, Geometry, Node, Result, Scene, Staged, saving};
use rustc_hash::FxHashSet;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

/// What writing takes for each point and face, as vertices and as bytes.
pub const BYTES_TO_WRITE: u64 = 140;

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
        let is_other_than = |space: Space| self.z_up && !space.z_up || ![1.0, space.unit].contains(&self.unit);
        let cause = match Format::of(path).filter(|format| !format.is_painted()) {
            _ if !(self.unit.is_normal() && self.unit > 0.0) => "the unit must be above zero".into(),
            None if *self != Self::default() => "the options of an export apply to models only".into(),
            Some(Format { name, fixed_space: Some(space), .. }) if is_other_than(*space) => {
                format!("{name} is always {}", space.in_words)
            }
            Some(format) if !format.can_be_packed && (self.instancing || self.quantize || self.compress) => {
                "only glTF has instancing, quantising and compression".into()
            }
            _ => return Ok(()),
        };
        Err(Error::refused(cause).at(path.display()))
    }

    /// Without the options that a format has no use for.
    pub fn fitted_to(&self, path: &Path) -> Self {
        let Some(format) = Format::of(path).filter(|format| !format.is_painted()) else { return Self::default() };
        let mut fitted = self.clone();
        if format.fixed_space.is_some() {
            fitted.z_up = false;
            fitted.unit = 1.0;
        }
        if !format.can_be_packed {
            fitted.instancing = false;
            fitted.quantize = false;
            fitted.compress = false;
        }
        fitted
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
    Format::of(path).is_some_and(|format| format.holds_motion)
}

/// One export, as a format's writer gets it.
pub struct Job<'a> {
    pub scene: &'a mut Scene,
    pub path: &'a Path,
    /// `None` for the current frame, as it is drawn.
    pub frames: Option<RangeInclusive<i32>>,
    pub options: &'a ExportOptions,
    pub warnings: Vec<String>,
}

/// Writes the files of an export through the scene's host. Without `frames`, glTF and USD are stills too.
pub fn stage_export(
    scene: &mut Scene,
    path: &Path,
    frames: Option<RangeInclusive<i32>>,
    options: &ExportOptions,
) -> Result<StagedExport> {
    let write = match Format::of(path).map(|format| format.write) {
        Some(Write::Model(write)) => write,
        _ if extension(path) == "ron" => stage_scene,
        _ => {
            let cause = format!("cannot export this: use .ron, {}", listed_extensions(Format::is_written));
            return Err(Error::format(cause).at(path.display()));
        }
    };
    options.check_for(path)?;
    let mut job = Job { scene, path, frames, options: &options.fitted_to(path), warnings: Vec::new() };
    Ok(StagedExport { files: write(&mut job)?, warnings: naming_file(path, &job.warnings) })
}

impl Job<'_> {
    /// The current frame in the file's space, for a format that has nothing but what is drawn.
    pub fn still(&mut self) -> Result<EvaluatedScene> {
        let mut evaluated = EvaluatedScene::of(self.scene)?;
        let kept = self.options.narrow(self.scene, &mut evaluated)?;
        self.options.in_file_space(&mut evaluated);
        self.warnings.extend(left_out::on_edges(&evaluated));
        self.warnings.extend(left_out::of_assets(self.scene, &assets_in(self.scene, &evaluated, kept.as_ref())));
        Ok(evaluated)
    }

    /// The textures as files of their own, if those are asked for.
    pub fn maps(&mut self, evaluated: &EvaluatedScene) -> Result<Vec<Staged>> {
        if self.options.maps {
            maps::stage(evaluated, self.scene, self.path, &mut self.warnings)
        } else {
            Ok(Vec::new())
        }
    }

    /// The same, for a format that has no textures itself.
    pub fn maps_or_warning(&mut self, evaluated: &EvaluatedScene) -> Result<Vec<Staged>> {
        if !self.options.maps {
            self.warnings.extend(left_out::textures(evaluated)?);
        }
        self.maps(evaluated)
    }
}

fn stage_scene(job: &mut Job) -> Result<Vec<Staged>> {
    job.warnings.extend(saving::overwrite_warning(job.scene, job.path).map(String::from));
    Ok(vec![saving::stage(job.scene, job.path)?])
}

pub fn stage_gltf(job: &mut Job) -> Result<Vec<Staged>> {
    let is_binary = extension(job.path) == "glb";
    let as_base64 = if is_binary { 0 } else { BYTES_TO_WRITE / 2 };
    EvaluatedScene::of(job.scene)?.check_room_shared(BYTES_TO_WRITE + as_base64)?;
    let export = gltf::Export::of(job.scene, job.frames.clone(), job.options, &mut job.warnings)?;
    job.warnings.extend(left_out::on_edges(&export.still));
    job.warnings.extend(left_out::rounded_ints(&export.still)?);
    job.warnings.extend(left_out::of_stage(&export.still));
    let mut files = job.maps(&export.still)?;
    let write = if is_binary { gltf::write_binary } else { gltf::write_text };
    files.push(job.scene.host().stage(job.path, |out| write(&export, out, &mut job.warnings))?);
    Ok(files)
}

pub fn stage_obj(job: &mut Job) -> Result<Vec<Staged>> {
    let evaluated = job.still()?;
    evaluated.check_room_shared(BYTES_TO_WRITE)?;
    let mut files = job.maps(&evaluated)?;
    files.extend(obj::write(&evaluated, job.scene.host(), job.path, &mut job.warnings)?);
    Ok(files)
}

pub fn stage_stl(job: &mut Job) -> Result<Vec<Staged>> {
    let evaluated = job.still()?;
    evaluated.check_room_shared(BYTES_TO_WRITE / 4)?;
    let mut files = job.maps_or_warning(&evaluated)?;
    files.push(job.scene.host().stage(job.path, |out| stl::write(&evaluated, out, &mut job.warnings))?);
    Ok(files)
}

pub fn stage_ply(job: &mut Job) -> Result<Vec<Staged>> {
    let evaluated = job.still()?;
    evaluated.check_room_spelled_out(BYTES_TO_WRITE)?;
    let mut files = job.maps_or_warning(&evaluated)?;
    files.push(job.scene.host().stage(job.path, |out| ply::write(&evaluated, out))?);
    Ok(files)
}
