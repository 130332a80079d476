//! Writing the variants of a table side by side. Each thread has a scene of its own, which keeps what rows share.

use super::arguments::{Output, Source};
use super::batch::Batch;
use super::messages::say;
use super::table::{Variant, Variants};
use indicatif::{ProgressBar, ProgressStyle};
use nestwire::{Error, Result, Scene};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Writes the files of one variant under that name.
pub type WriteVariant<'a> = dyn Fn(&mut Scene, &Source, &Path, &mut Batch) -> Result<()> + Sync + 'a;

pub fn write_all(
    scene: &mut Scene,
    source: &Source,
    output: &Output,
    table: &Path,
    write: &WriteVariant,
) -> Result<()> {
    let variants = Variants::read(scene, table, &output.out, &source.file)?;
    let chosen = variants.chosen(output.rows.as_ref())?;
    chosen.iter().try_for_each(|variant| make_folder_for(&variant.out))?;
    let style = ProgressStyle::with_template("{wide_bar} row {pos} of {len}, {eta} left");
    let progress =
        ProgressBar::new(chosen.len() as u64).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let scenes = Vec::from_iter((0..rayon::current_num_threads().min(chosen.len())).map(|_| scene.scratch_copy()));
    Batch::run(&source.file, output.resume, |batch| {
        let done = AtomicUsize::new(0);
        let write_row = |scene: &mut Scene, variant: &Variant| {
            let source = Source { row: Some(variant.row), ..source.clone() };
            variants.with(scene, variant, |scene| write(scene, &source, &variant.out, &mut batch.for_row(table)))?;
            progress.inc(1);
            // A farm's log has no bar.
            if progress.is_hidden() {
                say(format_args!("{} of {}: {}", done.fetch_add(1, Relaxed) + 1, chosen.len(), variant.out.display()));
            }
            Ok(())
        };
        let outcome = side_by_side(scenes, chosen, write_row);
        progress.finish_and_clear();
        outcome
    })
}

pub fn make_folder_for(file: &Path) -> Result<()> {
    let Some(folder) = file.parent() else { return Ok(()) };
    std::fs::create_dir_all(folder).map_err(|cause| Error::from(cause).at(folder.display()))
}

/// No row is begun after one has failed. The error is that of the first which did.
fn side_by_side(
    scenes: Vec<Scene>,
    variants: &[Variant],
    write: impl Fn(&mut Scene, &Variant) -> Result<()> + Sync,
) -> Result<()> {
    let next = AtomicUsize::new(0);
    let work = |mut scene: Scene| {
        while let Some(variant) = variants.get(next.fetch_add(1, Relaxed)) {
            if let Err(error) = write(&mut scene, variant) {
                next.store(variants.len(), Relaxed);
                return Some((variant.row, error));
            }
        }
        None
    };
    let first_failure = std::thread::scope(|scope| {
        let workers = Vec::from_iter(scenes.into_iter().map(|scene| scope.spawn(|| work(scene))));
        let outcomes =
            workers.into_iter().map(|worker| worker.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause)));
        outcomes.flatten().min_by_key(|(row, _)| *row)
    });
    first_failure.map_or(Ok(()), |(row, error)| Err(error.at(format_args!("row {row}"))))
}
