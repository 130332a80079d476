//! The file's section of stored meshes and images: base64 text, once each, under a hash of its content.

use super::as_written::{self, Paths};
use super::legacy::{self, LegacyGeometry};
use super::packed::{self, References, Referents};
use super::syntax::Word;
use super::tagged::{self, Section};
use crate::error::not_found;
use crate::geometry::GeometryInternals;
use crate::memory::check_room;
use crate::plain::{self, ReadBulk, WriteBulk};
use crate::{Error, Geometry, Host, Image, Material, Mesh, Result, Type, Value, disk};
use base64::prelude::{BASE64_STANDARD, Engine};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value as Json;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const GEOMETRY: &str = "geometry:";
const IMAGE: &str = "image:";

/// The first format version in which a mesh has just the links that it records.
const FIRST_WITH_LINKS: u32 = 3;

pub struct Packer {
    host: Host,
    /// Without symbolic links, so that `..` means the same to us as to the system.
    folder: PathBuf,
    entries: BTreeMap<String, String>,
    /// By serial number for geometry, and by address for images.
    geometry_keys: FxHashMap<u64, String>,
    image_keys: FxHashMap<usize, String>,
}

impl Packer {
    pub fn new(folder: &Path, host: &Host) -> Self {
        Self {
            host: host.clone(),
            folder: host.resolve(folder),
            entries: BTreeMap::new(),
            geometry_keys: FxHashMap::default(),
            image_keys: FxHashMap::default(),
        }
    }

    pub fn finish(self) -> BTreeMap<String, String> {
        self.entries
    }

    fn store(&mut self, prefix: &str, bytes: &[u8]) -> String {
        let key = format!("{prefix}{:032x}", xxhash_rust::xxh3::xxh3_128(bytes));
        self.entries.entry(key.clone()).or_insert_with(|| BASE64_STANDARD.encode(bytes));
        key
    }

    /// All that the geometry instances must be stored already.
    fn pack(&mut self, geometry: &Geometry) -> Result<String> {
        const COPIES_ON_THE_WAY: u64 = 4;
        check_room(geometry.own_bytes(), COPIES_ON_THE_WAY)?;
        let bytes = tagged::encode(&packed::pack(geometry, self)?)?;
        Ok(self.store(GEOMETRY, &bytes))
    }
}

impl References for Packer {
    fn key_of(&self, instanced: &Geometry) -> &str {
        &self.geometry_keys[&instanced.serial()]
    }

    fn text_of(&mut self, material: &Option<Arc<Material>>) -> Result<String> {
        Ok(plain::write(&material.clone().into(), self)?.to_string())
    }
}

impl WriteBulk for Packer {
    fn path(&self, path: &Path) -> Json {
        if let Some(written) = as_written::spelling(path) {
            return written.into();
        }
        let relative = disk::relative(&self.host, path, &self.folder);
        relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").into()
    }

    fn geometry(&mut self, top: &Geometry) -> Result<Json> {
        let mut waiting = vec![(top, false)];
        while let Some((geometry, is_ready)) = waiting.pop() {
            if is_ready {
                let key = self.pack(geometry)?;
                self.geometry_keys.insert(geometry.serial(), key);
            } else if !self.geometry_keys.contains_key(&geometry.serial()) {
                waiting.push((geometry, true));
                waiting.extend(geometry.children().iter().map(|instance| (&instance.geometry, false)));
            }
        }
        Ok(self.geometry_keys[&top.serial()].as_str().into())
    }

    fn image(&mut self, image: &Image) -> Result<Json> {
        if let Some(link) = image.link() {
            return Ok(self.path(link));
        }
        let address = image.bytes().as_ptr().addr();
        let key = self.image_keys.get(&address).cloned().unwrap_or_else(|| self.store(IMAGE, image.bytes()));
        self.image_keys.insert(address, key.clone());
        Ok(key.into())
    }
}

pub struct Unpacker<'a> {
    host: &'a Host,
    /// Of the file.
    version: u32,
    paths: Paths,
    folder: PathBuf,
    second_folder: Option<PathBuf>,
    entries: FxHashMap<&'a str, &'a str>,
    geometries: FxHashMap<String, Geometry>,
    images: FxHashMap<String, Image>,
}

impl<'a> Unpacker<'a> {
    pub fn new(entries: &'a [(Word, Word)], folder: &Path, host: &'a Host, version: u32, paths: Paths) -> Self {
        let entries = entries.iter().map(|(key, text)| (&**key, &**text)).collect();
        Self {
            host,
            version,
            paths,
            folder: host.resolve(folder),
            second_folder: None,
            entries,
            geometries: FxHashMap::default(),
            images: FxHashMap::default(),
        }
    }

    /// The same, with a second folder for links to start from, where they lead to nothing from the first.
    pub fn or_from(self, second_folder: Option<&Path>) -> Self {
        Self { second_folder: second_folder.map(PathBuf::from), ..self }
    }

    /// The file that a link leads to.
    pub fn resolve(&self, written: &str) -> PathBuf {
        let from = |folder: &PathBuf| self.host.absolute(&folder.join(written.replace('\\', "/")));
        let exists = |path: &Path| self.host.stamp(path).is_some();
        let first = from(&self.folder);
        match self.second_folder.as_ref().map(from) {
            Some(second) if !exists(&first) && exists(&second) => second,
            _ => first,
        }
    }

    /// What is stored under that key, if anything is.
    pub fn any(&mut self, key: &str) -> Result<Option<Value>> {
        if !self.entries.contains_key(key) {
            Ok(None)
        } else if key.starts_with(GEOMETRY) {
            Ok(Some(self.geometry(key)?.into()))
        } else if key.starts_with(IMAGE) {
            Ok(Some(self.image(key)?.into()))
        } else {
            Ok(None)
        }
    }

    fn bytes(&self, key: &str) -> Result<Vec<u8>> {
        let text = self
            .entries
            .get(key)
            .ok_or_else(|| not_found("nothing is stored as", key, self.entries.keys().copied()))?;
        BASE64_STANDARD.decode(text).map_err(|cause| damaged(key, cause))
    }
}

impl Referents for Unpacker<'_> {
    fn instanced(&self, key: &str) -> Result<Geometry> {
        self.geometries.get(key).cloned().ok_or_else(|| Error::format("it instances itself"))
    }

    fn material(&mut self, text: &str) -> Result<Option<Arc<Material>>> {
        Ok(plain::read(&serde_json::from_str(text).map_err(Error::format)?, Type::Material, self)?.to())
    }
}

/// Stored geometry that waits for what it instances.
enum Decoded {
    Tagged(Vec<Section<'static>>),
    Legacy(Box<LegacyGeometry>),
}

impl Decoded {
    /// The bytes decide, and not the file's version, which people raise by hand.
    fn of(bytes: &[u8]) -> Result<Self> {
        if tagged::has_magic(bytes) {
            tagged::decode(bytes).map(Self::Tagged)
        } else {
            postcard::from_bytes(bytes).map(Self::Legacy).map_err(Error::format)
        }
    }

    fn inner_keys(&self) -> Vec<String> {
        match self {
            Self::Tagged(sections) => packed::inner_keys(sections),
            Self::Legacy(legacy) => legacy.inner_keys(),
        }
    }

    fn unpack(self, referents: &mut dyn Referents) -> Result<Geometry> {
        match self {
            Self::Tagged(sections) => packed::unpack(sections, referents),
            Self::Legacy(legacy) => legacy.unpack(referents),
        }
    }
}

fn damaged(key: &str, cause: impl std::fmt::Display) -> Error {
    Error::format(format_args!("the stored `{key}` is damaged: {cause}"))
}

impl ReadBulk for Unpacker<'_> {
    fn path(&self, written: &str) -> PathBuf {
        match self.paths {
            Paths::Resolved => self.resolve(written),
            Paths::AsWritten => as_written::stand_in(written),
        }
    }

    fn geometry(&mut self, top: &str) -> Result<Geometry> {
        let mut waiting: Vec<(String, Option<Decoded>)> = vec![(top.to_owned(), None)];
        let mut begun = FxHashSet::default();
        while let Some((key, decoded)) = waiting.pop() {
            if let Some(decoded) = decoded {
                let geometry = decoded.unpack(self).map_err(|cause| damaged(&key, cause))?;
                self.geometries.insert(key, geometry);
            } else if !self.geometries.contains_key(&key) && begun.insert(key.clone()) {
                let decoded = Decoded::of(&self.bytes(&key)?).map_err(|cause| damaged(&key, cause))?;
                let inner = decoded.inner_keys();
                waiting.push((key, Some(decoded)));
                waiting.extend(inner.into_iter().map(|key| (key, None)));
            }
        }
        Ok(self.geometries[top].clone())
    }

    fn migrated(&self, mesh: Mesh) -> Result<Mesh> {
        if self.version < FIRST_WITH_LINKS && !mesh.has_links() { legacy::migrated(mesh) } else { Ok(mesh) }
    }

    fn image(&mut self, name: &str) -> Result<Image> {
        if let Some(image) = self.images.get(name) {
            return Ok(image.clone());
        }
        let image = if name.starts_with(IMAGE) {
            Image::stored(self.bytes(name)?)
        } else {
            Image::linked_in(self.host, self.path(name))
        };
        self.images.insert(name.into(), image.clone());
        Ok(image)
    }
}
