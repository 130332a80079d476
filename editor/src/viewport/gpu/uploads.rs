//! What is on the graphics card, kept for as long as the drawing has it.

use crate::drawing::{Batch, GpuInstance, IS_SRGB, Look, MAPS, MipChain, Place, Sky, Tangent, TextureSet};
use eframe::egui_wgpu::RenderState;
use glam::{Vec3, Vec4};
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
    places: Buffers<Place>,
    looks: Buffers<Look>,
    tangents: Buffers<Tangent>,
    indices: Buffers<u32>,
    instances: Buffers<GpuInstance>,
    texture_sets: UploadCache<TextureSet, BindGroup>,
    skies: UploadCache<Sky, TextureView>,
    /// As data, and as sRGB.
    images: UploadCache<MipChain, [Option<TextureView>; 2]>,
}

/// There is none for a list that is larger than the adapter's buffers.
type Buffers<T> = UploadCache<Vec<T>, Option<Buffer>>;

impl<T: bytemuck::Pod> Buffers<T> {
    fn slice(&mut self, state: &RenderState, usage: BufferUsages, list: &Arc<Vec<T>>) -> Option<BufferSlice<'_>> {
        let fits = || size_of_val(&list[..]) as u64 <= state.device.limits().max_buffer_size;
        Some(self.get(list, || fits().then(|| buffer(state, usage, list))).as_ref()?.slice(..))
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
    let format = if is_srgb { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm };
    let bytes = Vec::from_iter(levels.iter().map(|level| &level.as_raw()[..])).concat();
    mipmapped(state, levels[0].dimensions(), levels.len(), format, &bytes)
}

fn sky_texture(state: &RenderState, Sky { levels, .. }: &Sky) -> TextureView {
    let texels = Vec::from_iter(levels.iter().flat_map(|level| &level.pixels).map(|&light| shared_exponent(light)));
    let size = (levels[0].width as u32, levels[0].height as u32);
    mipmapped(state, size, levels.len(), TextureFormat::Rgb9e5Ufloat, bytemuck::cast_slice(&texels))
}

/// Nine bits for each channel, and five for their exponent: the one format for bright light that every adapter filters.
fn shared_exponent(light: Vec3) -> u32 {
    let exponent = (light.max_element().log2().floor() + 16.0).clamp(0.0, 31.0);
    let [red, green, blue] = (light / (exponent - 24.0).exp2()).round().min(Vec3::splat(511.0)).as_uvec3().to_array();
    red | green << 9 | blue << 18 | (exponent as u32) << 27
}

fn mipmapped(
    state: &RenderState,
    (width, height): (u32, u32),
    levels: usize,
    format: TextureFormat,
    bytes: &[u8],
) -> TextureView {
    let descriptor = TextureDescriptor {
        label: None,
        size: Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: levels as u32,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format,
        usage: TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let texture = state.device.create_texture_with_data(&state.queue, &descriptor, Default::default(), bytes);
    texture.create_view(&Default::default())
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

/// Two rows of the shader's `MapUniforms`.
fn uv_transform(texture: &nestwire_graph::Texture) -> [Vec4; 2] {
    let placing = texture.placing();
    let uv_set = texture.uv_set.min(1) as f32;
    [0, 1].map(|row| Vec4::new(placing.x_axis[row], placing.y_axis[row], placing.translation[row], uv_set))
}

/// Binds the maps of a material, each placed and sampled as its texture says.
fn bind_maps(
    state: &RenderState,
    layout: &BindGroupLayout,
    maps: [(nestwire_graph::Texture, TextureView); MAPS],
    [normal, occlusion]: [f32; 2],
) -> BindGroup {
    let rows = maps.iter().flat_map(|(texture, _)| uv_transform(texture));
    let uniforms = Vec::from_iter(rows.chain([Vec4::new(normal, occlusion, 0.0, 0.0)]));
    bind(state, layout, &buffer(state, BufferUsages::UNIFORM, &uniforms), &maps)
}

fn bind(
    state: &RenderState,
    layout: &BindGroupLayout,
    uniforms: &Buffer,
    maps: &[(nestwire_graph::Texture, TextureView)],
) -> BindGroup {
    let device = &state.device;
    let samplers = Vec::from_iter(maps.iter().map(|(texture, _)| sampler(device, texture)));
    let mut resources = vec![uniforms.as_entire_binding()];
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
            places: UploadCache::default(),
            looks: UploadCache::default(),
            tangents: UploadCache::default(),
            indices: UploadCache::default(),
            instances: UploadCache::default(),
            texture_sets: UploadCache::default(),
            skies: UploadCache::default(),
            images: UploadCache::default(),
        }
    }

    /// A group with only a colour map, or with none.
    pub fn bind_single(&self, map: Option<&TextureView>) -> BindGroup {
        let mut maps = std::array::from_fn(|_| (Default::default(), self.white.clone()));
        maps[0].1 = map.unwrap_or(&self.white).clone();
        bind_maps(&self.state, &self.layout, maps, [0.0; 2])
    }

    /// The group that all passes of a frame have.
    pub fn bind_frame(&mut self, layout: &BindGroupLayout, uniforms: &Buffer, sky: Option<&Arc<Sky>>) -> BindGroup {
        let view = sky.map_or(&self.white, |sky| self.skies.get(sky, || sky_texture(&self.state, sky)));
        let mut around = nestwire_graph::Texture::default();
        around.wrap_v = Wrap::Clamp;
        bind(&self.state, layout, uniforms, &[(around, view.clone())])
    }

    pub fn bind_textures(&mut self, pass: &mut RenderPass, textures: &Arc<TextureSet>) {
        let group = self.texture_sets.get(textures, || {
            let maps = std::array::from_fn(|map| {
                let Some(decoded) = &textures.maps[map] else { return (Default::default(), self.white.clone()) };
                let is_srgb = IS_SRGB[map];
                let view = &mut self.images.get(&decoded.levels, Default::default)[usize::from(is_srgb)];
                let view = view.get_or_insert_with(|| texture(&self.state, &decoded.levels, is_srgb));
                ((*decoded.texture).clone(), view.clone())
            });
            let [normal, occlusion] = textures.strengths;
            let has_normals = textures.maps[3].is_some();
            bind_maps(&self.state, &self.layout, maps, [if has_normals { normal } else { 0.0 }, occlusion])
        });
        pass.set_bind_group(1, &*group, &[]);
    }

    /// Draws each instance of its submesh. `false` if the mesh is too large for the adapter.
    pub fn draw(&mut self, pass: &mut RenderPass, batch: &Batch) -> bool {
        let copies = 0..batch.instances.len() as u32;
        self.draw_indexed(pass, batch, &batch.gpu_mesh.indices, batch.submesh().indices.clone(), copies).is_some()
    }

    /// The same for the outlines of its mesh's faces, on some of the instances.
    pub fn draw_outlines(&mut self, pass: &mut RenderPass, batch: &Batch, copies: Range<u32>) -> bool {
        let outlines = &batch.gpu_mesh.outlines;
        outlines.is_empty() || self.draw_indexed(pass, batch, outlines, 0..outlines.len() as u32, copies).is_some()
    }

    fn draw_indexed(
        &mut self,
        pass: &mut RenderPass,
        Batch { gpu_mesh, instances, .. }: &Batch,
        indices: &Arc<Vec<u32>>,
        drawn: Range<u32>,
        copies: Range<u32>,
    ) -> Option<()> {
        let state = &self.state;
        pass.set_vertex_buffer(0, self.places.slice(state, BufferUsages::VERTEX, &gpu_mesh.places)?);
        pass.set_vertex_buffer(1, self.looks.slice(state, BufferUsages::VERTEX, &gpu_mesh.looks)?);
        pass.set_vertex_buffer(2, self.tangents.slice(state, BufferUsages::VERTEX, &gpu_mesh.tangents)?);
        pass.set_vertex_buffer(3, self.instances.slice(state, BufferUsages::VERTEX, instances)?);
        pass.set_index_buffer(self.indices.slice(state, BufferUsages::INDEX, indices)?, IndexFormat::Uint32);
        pass.draw_indexed(drawn, 0, copies);
        Some(())
    }

    pub fn clear(&mut self) {
        self.places.0.clear();
        self.looks.0.clear();
        self.tangents.0.clear();
        self.indices.0.clear();
        self.instances.0.clear();
        self.texture_sets.0.clear();
        self.skies.0.clear();
        self.images.0.clear();
    }

    /// Frees what no drawing has any more.
    pub fn sweep(&mut self) {
        self.places.sweep();
        self.looks.sweep();
        self.tangents.sweep();
        self.indices.sweep();
        self.instances.sweep();
        self.texture_sets.sweep();
        self.skies.sweep();
        self.images.sweep();
    }
}
