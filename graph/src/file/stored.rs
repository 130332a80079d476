//! The file's section of stored meshes and images: base64 text, once each, under a hash of its content.

use super::packed::{PackedGeometry, PackedInstance, PackedMaterial, PackedMesh};
use super::syntax::Word;
use crate::error::not_found;
use crate::geometry::Instance;
use crate::plain::{self, ReadBulk, WriteBulk};
use crate::{Error, Geometry, Image, Material, Result, Type, Value};
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::DAffine3;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value as Json;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const GEOMETRY: &str = "geometry:";
const IMAGE: &str = "image:";

/// Without symbolic links, so that `..` means the same to us as to the system.
fn resolved(folder: &Path) -> PathBuf {
    folder.canonicalize().or_else(|_| std::path::absolute(folder)).unwrap_or_else(|_| folder.into())
}

pub struct Packer {
    folder: PathBuf,
    entries: BTreeMap<String, String>,
    /// By serial number for geometry, and by address for images.
    geometry_keys: FxHashMap<u64, String>,
    image_keys: FxHashMap<usize, String>,
}

impl Packer {
    pub fn new(folder: &Path) -> Self {
        Self {
            folder: resolved(folder),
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

    fn material(&mut self, material: &Option<Arc<Material>>) -> Result<PackedMaterial> {
        Ok(plain::write(&material.clone().into(), self)?.to_string())
    }

    /// All that the geometry instances must be stored already.
    fn pack(&mut self, geometry: &Geometry) -> Result<String> {
        let mesh = geometry.own_mesh().map(|mesh| {
            Ok::<_, Error>(PackedMesh::pack(
                mesh,
                mesh.materials().iter().map(|slot| self.material(slot)).collect::<Result<_>>()?,
            ))
        });
        let mesh = mesh.transpose()?;
        let instance = |(instance, copy): (&Instance, usize)| {
            Ok(PackedInstance {
                geometry: self.geometry_keys[&instance.geometry.serial()].clone(),
                matrix: instance.matrix_of(copy).to_cols_array(),
                material: self.material(&instance.material)?,
                repaint: instance.repaint,
                node: instance.node.as_deref().map(Into::into),
            })
        };
        let copies =
            geometry.children().iter().flat_map(|instance| (0..instance.count()).map(move |copy| (instance, copy)));
        let instances = copies.map(instance).collect::<Result<_>>()?;
        let bytes = postcard::to_stdvec(&PackedGeometry { mesh, instances }).map_err(Error::format)?;
        Ok(self.store(GEOMETRY, &bytes))
    }
}

impl WriteBulk for Packer {
    fn path(&self, path: &Path) -> Json {
        let relative = pathdiff::diff_paths(path, &self.folder).unwrap_or_else(|| path.into());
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
    folder: PathBuf,
    entries: FxHashMap<&'a str, &'a str>,
    geometries: FxHashMap<String, Geometry>,
    images: FxHashMap<String, Image>,
}

impl<'a> Unpacker<'a> {
    pub fn new(entries: &'a [(Word, Word)], folder: &Path) -> Self {
        let entries = entries.iter().map(|(key, text)| (&**key, &**text)).collect();
        Self { folder: resolved(folder), entries, geometries: FxHashMap::default(), images: FxHashMap::default() }
    }

    /// What is stored under that key, if anything is.
    pub fn any(&mut self, key: &str) -> Result<Option<Value>> {
        Ok(match self.entries.contains_key(key) {
            true if key.starts_with(GEOMETRY) => Some(self.geometry(key)?.into()),
            true if key.starts_with(IMAGE) => Some(self.image(key)?.into()),
            _ => None,
        })
    }

    fn bytes(&self, key: &str) -> Result<Vec<u8>> {
        let text = self
            .entries
            .get(key)
            .ok_or_else(|| not_found("nothing is stored as", key, self.entries.keys().copied()))?;
        BASE64_STANDARD.decode(text).map_err(|cause| damaged(key, cause))
    }

    fn material(&mut self, packed: &PackedMaterial) -> Result<Option<Arc<Material>>> {
        Ok(plain::read(&serde_json::from_str(packed).map_err(Error::format)?, Type::Material, self)?.to())
    }

    fn unpack(&mut self, PackedGeometry { mesh, instances }: PackedGeometry) -> Result<Geometry> {
        let mesh = mesh.map(|mesh| mesh.unpack(|material| self.material(material))).transpose()?;
        let instance = |packed: PackedInstance| {
            Ok(Instance {
                geometry: self
                    .geometries
                    .get(&packed.geometry)
                    .cloned()
                    .ok_or_else(|| Error::format("it instances itself"))?,
                matrix: Some(DAffine3::from_cols_array(&packed.matrix))
                    .filter(DAffine3::is_finite)
                    .ok_or_else(|| Error::format("a matrix is not finite"))?,
                material: self.material(&packed.material)?,
                repaint: packed.repaint,
                node: packed.node.map(Into::into),
                many: None,
            })
        };
        Ok(Geometry::new(mesh, instances.into_iter().map(instance).collect::<Result<_>>()?))
    }
}

fn damaged(key: &str, cause: impl std::fmt::Display) -> Error {
    Error::format(format_args!("the stored `{key}` is damaged: {cause}"))
}

impl ReadBulk for Unpacker<'_> {
    fn path(&self, written: &str) -> PathBuf {
        self.folder.join(written.replace('\\', "/"))
    }

    fn geometry(&mut self, top: &str) -> Result<Geometry> {
        let (mut waiting, mut begun) = (vec![(top.to_owned(), None)], FxHashSet::default());
        while let Some((key, packed)) = waiting.pop() {
            if let Some(packed) = packed {
                let geometry = self.unpack(packed).map_err(|cause| damaged(&key, cause))?;
                self.geometries.insert(key, geometry);
            } else if !self.geometries.contains_key(&key) && begun.insert(key.clone()) {
                let packed: PackedGeometry =
                    postcard::from_bytes(&self.bytes(&key)?).map_err(|cause| damaged(&key, cause))?;
                let inner: Vec<_> = packed.instances.iter().map(|instance| (instance.geometry.clone(), None)).collect();
                waiting.push((key, Some(packed)));
                waiting.extend(inner);
            }
        }
        Ok(self.geometries[top].clone())
    }

    fn image(&mut self, name: &str) -> Result<Image> {
        if let Some(image) = self.images.get(name) {
            return Ok(image.clone());
        }
        let image =
            if name.starts_with(IMAGE) { Image::stored(self.bytes(name)?) } else { Image::linked(self.path(name)) };
        self.images.insert(name.into(), image.clone());
        Ok(image)
    }
}
