//! `merge` and `diff`, which git can call as its drivers.

use super::arguments::{Merge, misused};
use super::batch::Batch;
use super::messages::{counted, say, warn};
use nestwire::{Aspect, Comparison, Difference, Error, Host, Merged, Result};
use nestwire_graph::disk::folder_of;
use std::io::Write;
use std::path::{Path, PathBuf};

/// Git's name for a file that is not there, on Windows too.
const NO_FILE: &str = "/dev/null";

fn read(file: &Path) -> Result<String> {
    if file == Path::new(NO_FILE) { Ok(String::new()) } else { Host::default().read_text(file) }
}

fn comparison(path: &Path) -> Comparison {
    Comparison::new(folder_of(path), nestwire::kinds())
}

pub fn merge(Merge { base, ours, theirs, out, prefer, path }: &Merge) -> Result<()> {
    let path = path.as_ref().unwrap_or(ours);
    let name = path.display();
    let merged = comparison(path).merge(&read(base)?, &read(ours)?, &read(theirs)?, prefer);
    let Merged { text, conflicts, renamed, warnings, .. } = merged.map_err(|error| error.at(&name))?;
    for (old, new) in renamed {
        say(format_args!("{name}: both sides added a `{old}`, so theirs becomes `{new}`"));
    }
    for conflict in &conflicts {
        match conflict.winner {
            Some(side) => say(format_args!("settled for {side}: {name}: {conflict}")),
            None => say(format_args!("conflict: {name}: {conflict}")),
        }
    }
    for warning in warnings {
        warn(format_args!("{name}: {warning}"));
    }
    let Some(text) = text else {
        let open = counted(conflicts.iter().filter(|conflict| conflict.winner.is_none()).count(), "conflict");
        let cure = "merge again with --prefer ours, --prefer theirs, or --prefer NODE.INPUT=SIDE for each";
        return Err(Error::refused(format_args!("{name}: {open}, so nothing was merged; {cure}")));
    };
    let stage = || Host::default().stage(out, |file| Ok(file.write_all(text.as_bytes())?)).map(Into::into);
    Batch::run(ours, false, |batch| batch.write(out, stage))
}

pub fn diff(files: &[PathBuf], shows_canvas: bool, out: &mut impl Write) -> Result<()> {
    let (old_path, old, new, new_path) = match files {
        [old, new] => {
            let differences = differences(old, new, if new == Path::new(NO_FILE) { old } else { new })?;
            return print(&differences, shows_canvas, out);
        }
        // Git gives the path, then the file, hash and mode of each version, and after a rename the new path and a note.
        [path, old, _, _, new, _, _] => (path, old, new, path),
        [old_path, old, _, _, new, _, _, new_path, _] => (old_path, old, new, new_path),
        [path] if std::env::var_os("GIT_DIFF_PATH_COUNTER").is_some() => {
            return Ok(writeln!(out, "{} is not merged", path.display())?);
        }
        _ => misused("diff takes OLD and NEW, or the 7 or 9 arguments that git gives an external diff"),
    };
    for (sign, folder, path, file) in [("---", "a", old_path, old), ("+++", "b", new_path, new)] {
        if file == Path::new(NO_FILE) {
            writeln!(out, "{sign} {NO_FILE}")?;
        } else {
            writeln!(out, "{sign} {folder}/{}", path.display())?;
        }
    }
    match differences(old, new, new_path) {
        Ok(differences) => print(&differences, shows_canvas, out),
        // If this failed, git would show no further file or commit.
        Err(error) => Ok(writeln!(out, "not compared: {error}")?),
    }
}

fn differences(old: &Path, new: &Path, path: &Path) -> Result<Vec<Difference>> {
    comparison(path).diff(&read(old)?, &read(new)?)
}

fn print(differences: &[Difference], shows_canvas: bool, out: &mut impl Write) -> Result<()> {
    let (shown, moved): (Vec<_>, Vec<_>) =
        differences.iter().partition(|difference| shows_canvas || difference.aspect != Aspect::Canvas);
    for difference in shown {
        writeln!(out, "{difference}")?;
    }
    if !moved.is_empty() {
        writeln!(out, "{} moved on the canvas", counted(moved.len(), "node"))?;
    }
    Ok(())
}
