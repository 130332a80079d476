//! What is on the graphics card, kept for as long as the drawing has it.

use crate::drawing::{Batch, GpuInstance, GpuMesh, MipChain, TextureSet};
use eframe::egui_wgpu::RenderState;
use glam::Vec4;
use nestwire_graph::{Filter, Wrap};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;
use wgpu::util::DeviceExt;
use wgpu::*;

/// By the address of its source, which it keeps alive.
struct UploadCache<Source, Uploaded>(FxHashMap<usize, (Arc<Source>, Uploaded)>);

impl<Source, Uploaded> Default for UploadCache<Source, Uploaded> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<Source, Uploaded> UploadCache<Source, Uploaded> {
    fn get(&mut self, source: &Arc<Source>, upload: impl FnOnce() -> Uploaded) -> &mut Uploaded {
        &mut self.0.entry(Arc::as_ptr(source).addr()).or_insert_with(|| (source.clone(), upload())).1
    }

    fn sweep(&mut self) {
        self.0.retain(|_, (source, _)| Arc::strong_count(source) > 1);
    }
}

pub struct Uploads {
    state: RenderState,
    layout: BindGroupLayout,
    white: TextureView,
    gpu_meshes: UploadCache<GpuMesh, Option<MeshBuffers>>,
    instances: UploadCache<Vec<GpuInstance>, Buffer>,
    texture_sets: UploadCache<TextureSet, BindGroup>,
    /// As data, and as sRGB.
    images: UploadCache<MipChain, [Option<TextureView>; 2]>,
}

struct MeshBuffers {
    vertices: Buffer,
    indices: Buffer,
}

impl MeshBuffers {
    /// `None` if the mesh is larger than the adapter's buffers.
    fn new(state: &RenderState, mesh: &GpuMesh) -> Option<Self> {
        let largest = size_of_val(&mesh.vertices[..]).max(size_of_val(&mesh.indices[..]));
        if largest as u64 > state.device.limits().max_buffer_size {
            return None;
        }
        Some(Self {
            vertices: buffer(state, BufferUsages::VERTEX, &mesh.vertices),
            indices: buffer(state, BufferUsages::INDEX, &mesh.indices),
        })
    }
}

/// Not mapped at creation, which panics when memory is full.
pub fn buffer(state: &RenderState, usage: BufferUsages, contents: &[impl bytemuck::Pod]) -> Buffer {
    let usage = usage | BufferUsages::COPY_DST;
    let descriptor =
        BufferDescriptor { label: None, size: size_of_val(contents) as u64, usage, mapped_at_creation: false };
    let buffer = state.device.create_buffer(&descriptor);
    state.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(contents));
    buffer
}

fn texture(state: &RenderState, MipChain(levels): &MipChain, is_srgb: bool) -> TextureView {
    let descriptor = TextureDescriptor {
        label: None,
        size: Extent3d { width: levels[0].width(), height: levels[0].height(), depth_or_array_layers: 1 },
        mip_level_count: levels.len() as u32,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format: if is_srgb { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm },
        usage: TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let bytes = Vec::from_iter(levels.iter().map(|level| &level.as_raw()[..])).concat();
    state
        .device
        .create_texture_with_data(&state.queue, &descriptor, Default::default(), &bytes)
        .create_view(&Default::default())
}

fn sampler(device: &Device, texture: &nestwire_graph::Texture) -> Sampler {
    let address_mode = |wrap| match wrap {
        Wrap::Clamp => AddressMode::ClampToEdge,
        Wrap::Mirror => AddressMode::MirrorRepeat,
        _ => AddressMode::Repeat,
    };
    device.create_sampler(&SamplerDescriptor {
        address_mode_u: address_mode(texture.wrap_u),
        address_mode_v: address_mode(texture.wrap_v),
        mag_filter: if texture.filter == Filter::Nearest { FilterMode::Nearest } else { FilterMode::Linear },
        min_filter: FilterMode::Linear,
        mipmap_filter: MipmapFilterMode::Linear,
        ..Default::default()
    })
}

/// Two rows of the shader's `UvTransforms`.
fn uv_transform(texture: &nestwire_graph::Texture) -> [Vec4; 2] {
    let placing = texture.placing();
    let uv_set = texture.uv_set.min(1) as f32;
    [0, 1].map(|row| Vec4::new(placing.x_axis[row], placing.y_axis[row], placing.translation[row], uv_set))
}

/// Binds three maps, each placed and sampled as its texture says.
fn bind_maps(
    state: &RenderState,
    layout: &BindGroupLayout,
    maps: [(nestwire_graph::Texture, TextureView); 3],
) -> BindGroup {
    let device = &state.device;
    let transforms = buffer(state, BufferUsages::UNIFORM, &maps.each_ref().map(|(texture, _)| uv_transform(texture)));
    let samplers = maps.each_ref().map(|(texture, _)| sampler(device, texture));
    let mut resources = vec![transforms.as_entire_binding()];
    for ((_, view), sampler) in maps.iter().zip(&samplers) {
        resources.push(BindingResource::TextureView(view));
        resources.push(BindingResource::Sampler(sampler));
    }
    let entries = Vec::from_iter((0..).zip(resources).map(|(binding, resource)| BindGroupEntry { binding, resource }));
    device.create_bind_group(&BindGroupDescriptor { label: None, layout, entries: &entries })
}

impl Uploads {
    pub fn new(state: &RenderState, layout: &BindGroupLayout) -> Self {
        let white = texture(state, &MipChain(vec![image::RgbaImage::from_pixel(1, 1, [255; 4].into())]), false);
        Self {
            state: state.clone(),
            layout: layout.clone(),
            white,
            gpu_meshes: UploadCache::default(),
            instances: UploadCache::default(),
            texture_sets: UploadCache::default(),
            images: UploadCache::default(),
        }
    }

    /// A group with only a colour map, or with none.
    pub fn bind_single(&self, map: Option<&TextureView>) -> BindGroup {
        let maps =
            [map.unwrap_or(&self.white), &self.white, &self.white].map(|view| (Default::default(), view.clone()));
        bind_maps(&self.state, &self.layout, maps)
    }

    pub fn bind_textures(&mut self, pass: &mut RenderPass, textures: &Arc<TextureSet>) {
        let group = self.texture_sets.get(textures, || {
            let maps = std::array::from_fn(|map| {
                let Some(decoded) = &textures.0[map] else { return (Default::default(), self.white.clone()) };
                // The second map is metallic-roughness, which is data and no colour.
                let is_srgb = map != 1;
                let view = &mut self.images.get(&decoded.levels, Default::default)[usize::from(is_srgb)];
                let view = view.get_or_insert_with(|| texture(&self.state, &decoded.levels, is_srgb));
                ((*decoded.texture).clone(), view.clone())
            });
            bind_maps(&self.state, &self.layout, maps)
        });
        pass.set_bind_group(1, &*group, &[]);
    }

    /// Draws some of its mesh's indices for each instance. `false` if the mesh is too large for the adapter.
    pub fn draw(&mut self, pass: &mut RenderPass, batch: &Batch, indices: Range<u32>) -> bool {
        self.draw_some(pass, batch, indices, 0..batch.instances.len() as u32)
    }

    pub fn draw_some(&mut self, pass: &mut RenderPass, batch: &Batch, indices: Range<u32>, copies: Range<u32>) -> bool {
        let state = &self.state;
        let Some(mesh) = self.gpu_meshes.get(&batch.gpu_mesh, || MeshBuffers::new(state, &batch.gpu_mesh)) else {
            return false;
        };
        let instances = self.instances.get(&batch.instances, || buffer(state, BufferUsages::VERTEX, &batch.instances));
        pass.set_vertex_buffer(0, mesh.vertices.slice(..));
        pass.set_vertex_buffer(1, instances.slice(..));
        pass.set_index_buffer(mesh.indices.slice(..), IndexFormat::Uint32);
        pass.draw_indexed(indices, 0, copies);
        true
    }

    pub fn clear(&mut self) {
        self.gpu_meshes.0.clear();
        self.instances.0.clear();
        self.texture_sets.0.clear();
        self.images.0.clear();
    }

    /// Frees what no drawing has any more.
    pub fn sweep(&mut self) {
        self.gpu_meshes.sweep();
        self.instances.sweep();
        self.texture_sets.sweep();
        self.images.sweep();
    }
}
