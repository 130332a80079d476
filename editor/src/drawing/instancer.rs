//! Turns each drawn copy of a mesh into instances, which look as that copy would once it were realized.

use super::batch::{Batch, Batcher, InstanceIndex};
use super::gpu_mesh::{GpuMesh, GpuMeshCache};
use super::heat::HeatedCopy;
use super::instance::GpuInstance;
use super::textures::{TextureCache, TextureSet};
use glam::Vec4;
use nestwire_graph::geometry::MeshCopy;
use nestwire_graph::{Color, Material, Mesh};
use nestwire_nodes::assets::tangents::mapped_set;
use std::sync::Arc;

/// The first UV set.
const UV: &str = "uv";

pub struct Instancer<'a> {
    gpu_meshes: &'a mut GpuMeshCache,
    texture_sets: &'a mut TextureCache,
    /// For what has neither a material nor colours.
    plain: Material,
    /// For what has colours and no material.
    white: Material,
    /// Copies of one mesh mostly come in a row, and need one look-up.
    last: Option<(&'a Mesh, Option<u32>, Arc<GpuMesh>)>,
    batcher: Batcher,
    /// For the 2D view, every instance in the order of the scene.
    order: Option<Vec<InstanceIndex>>,
}

impl<'a> Instancer<'a> {
    pub fn new(gpu_meshes: &'a mut GpuMeshCache, texture_sets: &'a mut TextureCache, is_2d: bool) -> Self {
        Self {
            gpu_meshes,
            texture_sets,
            plain: if is_2d { nestwire_render::INK.into() } else { Material::default() },
            white: Color::WHITE.into(),
            last: None,
            batcher: Batcher::default(),
            order: if is_2d { Some(Vec::new()) } else { None },
        }
    }

    /// `owner` is the index of the copy's object.
    pub fn add(&mut self, copy: &MeshCopy<'a>, owner: u32) {
        let gpu_mesh = self.gpu_mesh_of(copy.mesh, mapped_set(copy));
        let tint = copy.tint();
        let has_colors = gpu_mesh.has_vertex_colors || tint.is_some();
        let tint = tint.map_or(Vec4::ONE, as_vertex_color);
        let uv = carried_uv(copy).unwrap_or_default();
        for (index, submesh) in gpu_mesh.submeshes.iter().enumerate() {
            let material = match copy.material(submesh.slot) {
                Some(own) => own,
                None if has_colors => &self.white,
                None => &self.plain,
            };
            let mut instance = GpuInstance::new(&copy.matrix, material, tint);
            instance.uv = uv;
            let textures = self.texture_sets.of(material);
            self.push(&gpu_mesh, index, textures, instance, owner);
        }
    }

    pub fn add_heated(&mut self, copy: &MeshCopy, heated: HeatedCopy<'a>, owner: u32) {
        self.add_tinted(copy, heated.surface, as_vertex_color(heated.tint), owner);
        if let Some(lines) = heated.edge_lines {
            self.add_tinted(copy, lines, Vec4::ONE, owner);
        }
    }

    /// Another mesh in the copy's place, with no material.
    fn add_tinted(&mut self, copy: &MeshCopy, mesh: &'a Mesh, tint: Vec4, owner: u32) {
        let gpu_mesh = self.gpu_mesh_of(mesh, None);
        let instance = GpuInstance::new(&copy.matrix, &self.white, tint);
        for index in 0..gpu_mesh.submeshes.len() {
            let textures = self.texture_sets.of(&self.white);
            self.push(&gpu_mesh, index, textures, instance, owner);
        }
    }

    fn gpu_mesh_of(&mut self, mesh: &'a Mesh, mapped_set: Option<u32>) -> Arc<GpuMesh> {
        if let Some((last, set, gpu_mesh)) = &self.last
            && std::ptr::eq(*last, mesh)
            && *set == mapped_set
        {
            return gpu_mesh.clone();
        }
        let gpu_mesh = self.gpu_meshes.of(mesh, mapped_set);
        self.last = Some((mesh, mapped_set, gpu_mesh.clone()));
        gpu_mesh
    }

    fn push(
        &mut self,
        gpu_mesh: &Arc<GpuMesh>,
        submesh: usize,
        textures: Arc<TextureSet>,
        instance: GpuInstance,
        owner: u32,
    ) {
        let added = self.batcher.push(gpu_mesh, submesh, textures, instance, owner);
        if let Some(order) = &mut self.order {
            order.push(added);
        }
    }

    /// The batches, and for the 2D view the order of their instances.
    pub fn finish(self) -> (Vec<Batch>, Option<Vec<InstanceIndex>>) {
        (self.batcher.finish(), self.order)
    }
}

/// Vertex colours go from 0 to 1.
fn as_vertex_color(tint: Vec4) -> Vec4 {
    tint.clamp(Vec4::ZERO, Vec4::ONE)
}

/// A mesh's own `uv` goes before one that it carries.
fn carried_uv(copy: &MeshCopy) -> Option<[f32; 2]> {
    let (uvs, index) = copy.attribute(UV)?;
    if copy.mesh.find_attribute(UV).is_some() {
        return None;
    }
    uvs.get(index).try_into().ok()
}
