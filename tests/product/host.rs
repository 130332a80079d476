//! Scenes with files and limits of their own.

use crate::support::{assert_has, four_color_png};
use nestwire::{
    Compute, Error, ErrorKind, Files, Geometry, Host, Image, Kind, Limit, Moment, Result, Run, Scene, Source, Stamp,
    Value, kind,
};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

/// Each file with the number of times that it was written.
#[derive(Default)]
pub struct Memory(Mutex<BTreeMap<PathBuf, (Vec<u8>, u128)>>);

impl Files for Memory {
    fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let files = self.0.lock().unwrap();
        let (bytes, _) = files.get(&self.resolve(path)).ok_or_else(|| Error::io(path, "not in memory"))?;
        Ok(bytes.clone())
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let mut files = self.0.lock().unwrap();
        let (kept, writes) = files.entry(self.resolve(path)).or_default();
        *kept = bytes.to_vec();
        *writes += 1;
        Ok(())
    }

    fn stamp(&self, path: &Path) -> Option<Stamp> {
        let files = self.0.lock().unwrap();
        files.get(&self.resolve(path)).map(|(bytes, writes)| Stamp::new(bytes.len() as u64, *writes))
    }
}

pub fn in_memory() -> Host {
    Host::default().with_files(Arc::new(Memory::default()))
}

fn reopen(host: &Host, path: &str) -> Result<Scene> {
    let path = Path::new(path);
    Scene::from_ron_with_host(&host.read_text(path)?, path.parent().unwrap(), nestwire::kinds(), host.clone())
}

#[test]
fn a_library_is_saved_linked_and_reloaded_without_a_disk() -> Result<()> {
    let host = in_memory();
    let mut parts = Scene::with_host(nestwire::kinds(), host.clone());
    parts.edit(|edit| {
        edit.add("Module", "part", "scene")?;
        edit.add("Box", "first", "part")
    })?;
    parts.save("/in-memory/parts.ron")?;
    assert!(!Path::new("/in-memory").exists());

    let mut scene = Scene::with_host(nestwire::kinds(), host.clone());
    scene.edit(|edit| {
        edit.add_with("Library", "parts", "scene", [("path", "in-memory/parts.ron".into())])?;
        edit.add("Instance", "copy", "scene")?;
        edit.connect("parts", "object", "copy", "module")
    })?;
    assert_eq!(scene.stats()?.counts.objects, 1);
    assert_eq!(scene.reload()?, [""; 0]);

    parts.edit(|edit| edit.add("Box", "second", "part"))?;
    parts.save("/in-memory/parts.ron")?;
    assert_eq!(scene.reload()?, ["parts"]);
    assert_eq!(scene.stats()?.counts.objects, 2);

    scene.save("/in-memory/main.ron")?;
    assert_has(&host.read_text(Path::new("/in-memory/main.ron"))?, r#"path: "parts.ron""#);
    assert_eq!(reopen(&host, "/in-memory/main.ron")?.stats()?.counts.objects, 2);
    Ok(())
}

kind! {
    /// Reads a file of its scene.
    struct Sizes {
        /// Any image.
        image: Option<Image> = None,
        /// Any file.
        path: Option<PathBuf> = None,
    } -> {
        /// Of both together.
        bytes: i64,
    }
}

impl Compute for Sizes {
    fn compute(self, moment: &mut Moment) -> Result<i64> {
        let file = moment.host().read(&self.path.unwrap_or_default())?;
        Ok((file.len() + self.image.map_or(0, |image| image.bytes().len())) as i64)
    }
}

kind! {
    /// Warns of what a file says.
    struct Echo {
        /// Comes before the file, which is followed all the same.
        prefix: String = String::new(),
        /// Any text file.
        path: Option<PathBuf> = None,
    }
}

impl Source for Echo {
    fn geometry(self, run: &mut Run) -> Result<Geometry> {
        let text = run.host().read_text(&self.path.unwrap_or_default())?;
        run.warn(self.prefix + &text);
        Ok(Geometry::default())
    }
}

#[test]
fn bodies_and_linked_images_read_the_files_of_their_scene() -> Result<()> {
    let host = in_memory();
    host.write(Path::new("/art/four.png"), &four_color_png())?;
    host.write(Path::new("/art/note"), b"hello")?;
    let mut kinds = nestwire::kinds();
    kinds.add(Kind::value::<Sizes>())?;
    kinds.add(Kind::source::<Echo>())?;
    let text = r#"Nestwire(version: 2, nodes: {
        "sizes": (kind: "Sizes", inputs: (image: "four.png", path: "note")),
        "echo": (kind: "Echo", inputs: (path: "note")),
    })"#;
    let mut scene = Scene::from_ron_with_host(text, Path::new("/art"), kinds, host.clone())?;
    assert_eq!(scene.get("sizes", "bytes")?, Value::Int(four_color_png().len() as i64 + 5));
    assert_eq!(scene.evaluate()?.warnings[0].message, "hello");

    host.write(Path::new("/art/note"), b"again")?;
    assert_eq!(scene.reload()?, ["sizes", "echo"]);
    assert_eq!(scene.evaluate()?.warnings[0].message, "again");
    Ok(())
}

#[test]
fn a_staged_file_appears_only_when_it_is_committed() -> Result<()> {
    let host = in_memory();
    let path = Path::new("/out");
    let staged = host.stage(path, |out| Ok(out.write_all(b"whole")?))?;
    assert!(host.stage(path, |_| Err(Error::refused("half way"))).is_err());
    assert_eq!(host.stamp(path), None);
    staged.commit()?;
    assert_eq!(host.read(path)?, b"whole");
    Ok(())
}

#[test]
fn a_scene_has_limits_of_its_own() -> Result<()> {
    let host = in_memory();
    let mut scene = Scene::with_host(nestwire::kinds(), host.clone().with_limit(Limit::Elements, 20));
    scene.edit(|edit| {
        edit.add("Group", "outer", "scene")?;
        edit.add("Sphere", "ball", "outer")
    })?;
    assert_has(&scene.evaluate()?.errors[0].message, "limit of 20, which is `elements`");
    assert_eq!(scene.host().limits().get(Limit::Frames), Limit::Frames.get());

    scene.save("/ball.ron")?;
    assert_eq!(reopen(&host, "/ball.ron")?.evaluate()?.errors, []);
    let refusal = |limit| reopen(&host.clone().with_limit(limit, 1), "/ball.ron").err().map(|error| error.kind());
    assert_eq!(refusal(Limit::Nesting), Some(ErrorKind::Limit));
    assert_eq!(refusal(Limit::FileBytes), Some(ErrorKind::Limit));
    Ok(())
}
