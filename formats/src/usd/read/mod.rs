//! From a stage to nodes. `openusd` parses and composes the layers; the schemas are read here.
//!
//! All lengths become metres, so no node is scaled for the stage's unit.

mod binding;
mod branching;
mod check_binary;
mod check_text;
mod curves;
mod files;
mod gprims;
mod inherited;
mod instancing;
mod lights;
mod material;
mod mesh;
mod numbers;
mod prim;
mod primvars;
mod shading;
mod shapes;
mod skel;
mod stage;
mod survey;
mod tint;
mod walk;
mod xform;

use crate::ImportOptions;
use crate::model::{ELEMENTS_IN_A_NODE, Model};
use crate::side_file::SourceFile;
use files::Files;
use nestwire_graph::{Error, Limit, Limits, Result, within_limit};
use prim::{Prim, SampleLog, fault};

/// Of prims within prims, and of brackets within brackets.
const DEEPEST: usize = 1000;

/// `openusd` loses what an instance within an instance holds. So it gets every layer with the first word replaced by
/// the second, composes instances as any other prims, and leaves it to [`instancing`] to share them.
const INSTANCEABLE: [&str; 2] = ["instanceable", "isShareable_"];

fn too_deep() -> Error {
    Error::format(format_args!("it is nested more than {DEEPEST} levels deep"))
}

struct Reader {
    model: Model,
    files: Files,
    limits: Limits,
    /// The points, faces, keys and prims so far.
    elements: u64,
    /// The metres in the stage's unit.
    unit: f64,
    is_z_up: bool,
    codes_per_second: f64,
    /// The time code whose values the nodes have while no clip plays.
    start: f64,
    log: SampleLog,
    materials: material::Materials,
    modules: instancing::Modules,
    rigs: skel::Rigs,
}

pub fn read(bytes: &[u8], file: SourceFile, options: ImportOptions) -> Result<Model> {
    crate::guard::guarded(|| read_stage(bytes, file, options))
}

fn read_stage(bytes: &[u8], file: SourceFile, options: ImportOptions) -> Result<Model> {
    let (files, root) = Files::open(bytes, file)?;
    let stage = stage::compose(&files, &root, options.variants(), file.element_limit() / ELEMENTS_IN_A_NODE)?;
    let metadata = |field| stage.stage_metadata(field).map_err(fault);
    let positive = |name: &str, number: f64| match number {
        number if number.is_normal() && number > 0.0 => Ok(number),
        _ => Err(Error::format(format_args!("its `{name}` is {number}, and must be above zero"))),
    };
    let unit = metadata("metersPerUnit")?.and_then(|value| numbers::doubles(&value).pop()).unwrap_or(0.01);
    let mut reader = Reader {
        model: Model::default(),
        files: files.clone(),
        limits: *file.host.limits(),
        elements: 0,
        unit: positive("metersPerUnit", unit)?,
        is_z_up: metadata("upAxis")?.as_ref().and_then(numbers::word).is_some_and(|axis| axis == "Z"),
        codes_per_second: positive("timeCodesPerSecond", stage.time_codes_per_second())?,
        start: stage.start_time_code(),
        log: SampleLog::default(),
        materials: material::Materials::new(file.host.limits()),
        modules: instancing::Modules::default(),
        rigs: skel::Rigs::default(),
    };
    // Time codes are frames, unless they are far finer.
    let fps = metadata("framesPerSecond")?.and_then(|value| numbers::doubles(&value).pop());
    reader.model.fps = Some(fps.unwrap_or(reader.codes_per_second)).filter(|fps| (1.0..=120.0).contains(fps));
    reader.model.begin_clip(&file.stem());
    let top = reader.is_z_up.then(|| reader.model.add_z_up());
    let walked = reader.walk(&Prim::pseudo_root(&stage, &files, reader.log.clone()), top);
    // A layer that could not be read is the likelier cause of any other error.
    stage::report(&stage, &files, &root, &mut reader.model)?;
    walked?;
    reader.bind_rigs()?;

    let [start, end] = [stage.start_time_code(), stage.end_time_code()].map(|code| code / reader.codes_per_second);
    let mut model = reader.model;
    model.set_clip_range([start, end]);
    model.keep_materials_from_children();
    model.add_clips();
    if start < 0.0 && model.playback.is_some() {
        model.warn_of_early_motion();
    }
    Ok(model)
}

impl Reader {
    fn spend(&mut self, elements: u64) -> Result<()> {
        /// A mesh with its attributes, as it is read and as it is kept.
        const BYTES_FOR_AN_ELEMENT: u64 = 60;
        self.elements = self.elements.saturating_add(elements);
        within_limit(self.elements, self.limits.get(Limit::Elements))?;
        nestwire_graph::memory::check_room(elements, BYTES_FOR_AN_ELEMENT)
    }

    /// What `read` gives, and the time codes at which anything that it has looked at has samples, in order.
    fn with_times<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Vec<f64>)> {
        let outer = self.log.replace(Some(Vec::new()));
        let result = read(self);
        let mut times = self.log.replace(outer).unwrap_or_default().concat();
        times.sort_by(f64::total_cmp);
        times.dedup();
        Ok((result?, times))
    }

    /// What `read` gives at the start, and then at each of the samples that it depends on, if any.
    fn over_time<T>(&mut self, read: impl Fn(&mut Self, f64) -> Result<T>) -> Result<(T, Vec<(f64, T)>)> {
        let (first, times) = self.with_times(|reader| read(reader, reader.start))?;
        Ok((first, self.sample(&times, read)?))
    }

    /// What `read` gives at each of those time codes, with the time in seconds.
    fn sample<T>(&mut self, times: &[f64], mut read: impl FnMut(&mut Self, f64) -> Result<T>) -> Result<Vec<(f64, T)>> {
        self.spend(times.len() as u64)?;
        times.iter().map(|&time| Ok((time / self.codes_per_second, read(self, time)?))).collect()
    }

    /// Those time codes, and the frames in each longer gap. A product of matrices follows no straight line.
    fn with_frames(&self, times: Vec<f64>) -> Vec<f64> {
        const USUAL_FPS: f64 = 24.0;
        let mut all = self.with_frames_at(USUAL_FPS, times.clone());
        let Some(own) = self.model.fps.filter(|own| *own != USUAL_FPS) else { return all };
        all.extend(self.with_frames_at(own, times));
        all.sort_by(f64::total_cmp);
        all.dedup();
        all
    }

    fn with_frames_at(&self, fps: f64, times: Vec<f64>) -> Vec<f64> {
        let step = self.codes_per_second / fps;
        let (Some(first), Some(last)) = (times.first(), times.last()) else { return times };
        if (last - first) / step > self.limits.get(Limit::Frames) as f64 {
            return times;
        }
        let mut all = vec![*first];
        for &[from, to] in times.array_windows() {
            if to - from > 1.001 * step {
                let frames = (from / step + 1.001).floor() as i64..=(to / step - 0.001).floor() as i64;
                all.extend(frames.map(|frame| frame as f64 * self.codes_per_second / fps));
            }
            all.push(to);
        }
        all
    }
}
