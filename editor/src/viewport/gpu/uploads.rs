//! What is on the graphics card, kept for as long as the drawing has it.

use super::super::drawing::{Batch, Instance, Levels, Paint, Shape};
use eframe::egui_wgpu::RenderState;
use glam::Vec4;
use nestwire_graph::{Filter, Wrap};
use rustc_hash::FxHashMap;
use std::sync::Arc;
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::*;

/// By the address of its source, which it keeps alive.
struct Kept<Source, Uploaded>(FxHashMap<usize, (Arc<Source>, Uploaded)>);

impl<Source, Uploaded> Default for Kept<Source, Uploaded> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<Source, Uploaded> Kept<Source, Uploaded> {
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
    /// `None` for one that is larger than the adapter's buffers.
    shapes: Kept<Shape, Option<[Buffer; 2]>>,
    instances: Kept<Vec<Instance>, Buffer>,
    paints: Kept<Paint, BindGroup>,
    /// As data, and as sRGB.
    images: Kept<Levels, [Option<TextureView>; 2]>,
}

pub fn buffer(device: &Device, usage: BufferUsages, contents: &[impl bytemuck::Pod]) -> Buffer {
    device.create_buffer_init(&BufferInitDescriptor { label: None, contents: bytemuck::cast_slice(contents), usage })
}

fn texture(state: &RenderState, Levels(levels): &Levels, is_srgb: bool) -> TextureView {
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

/// Binds three maps, each placed and sampled as its texture says.
fn bind_maps(
    device: &Device,
    layout: &BindGroupLayout,
    maps: [(nestwire_graph::Texture, TextureView); 3],
) -> BindGroup {
    let rows = maps.each_ref().map(|(texture, _)| {
        let placing = texture.placing();
        [0, 1].map(|row| {
            Vec4::new(placing.x_axis[row], placing.y_axis[row], placing.translation[row], texture.uv_set.min(1) as f32)
        })
    });
    let samplers = maps.each_ref().map(|(texture, _)| {
        let [address_mode_u, address_mode_v] = [texture.wrap_u, texture.wrap_v].map(|wrap| match wrap {
            Wrap::Clamp => AddressMode::ClampToEdge,
            Wrap::Mirror => AddressMode::MirrorRepeat,
            _ => AddressMode::Repeat,
        });
        let mag_filter = if texture.filter == Filter::Nearest { FilterMode::Nearest } else { FilterMode::Linear };
        let (min_filter, mipmap_filter) = (FilterMode::Linear, MipmapFilterMode::Linear);
        device.create_sampler(&SamplerDescriptor {
            address_mode_u,
            address_mode_v,
            mag_filter,
            min_filter,
            mipmap_filter,
            ..Default::default()
        })
    });
    let placing = buffer(device, BufferUsages::UNIFORM, &rows);
    let resources = maps
        .iter()
        .zip(&samplers)
        .flat_map(|((_, view), sampler)| [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]);
    let entries = (0..)
        .zip([placing.as_entire_binding()].into_iter().chain(resources))
        .map(|(binding, resource)| BindGroupEntry { binding, resource });
    device.create_bind_group(&BindGroupDescriptor { label: None, layout, entries: &Vec::from_iter(entries) })
}

impl Uploads {
    pub fn new(state: &RenderState, layout: &BindGroupLayout) -> Self {
        let white = texture(state, &Levels(vec![image::RgbaImage::from_pixel(1, 1, [255; 4].into())]), false);
        let (shapes, instances, paints, images) = Default::default();
        Self { state: state.clone(), layout: layout.clone(), white, shapes, instances, paints, images }
    }

    /// A group with only a colour map, or with none.
    pub fn bind_single(&self, map: Option<&TextureView>) -> BindGroup {
        let maps =
            [map.unwrap_or(&self.white), &self.white, &self.white].map(|view| (Default::default(), view.clone()));
        bind_maps(&self.state.device, &self.layout, maps)
    }

    pub fn bind_paint(&mut self, pass: &mut RenderPass, paint: &Arc<Paint>) {
        let group = self.paints.get(paint, || {
            let maps = std::array::from_fn(|map| match &paint.0[map] {
                Some((own, levels)) => (
                    (**own).clone(),
                    self.images.get(levels, Default::default)[usize::from(map != 1)]
                        .get_or_insert_with(|| texture(&self.state, levels, map != 1))
                        .clone(),
                ),
                None => (Default::default(), self.white.clone()),
            });
            bind_maps(&self.state.device, &self.layout, maps)
        });
        pass.set_bind_group(1, &*group, &[]);
    }

    /// Draws some of its shape's indices for each instance. `false` if the shape is too large for the adapter.
    pub fn draw(&mut self, pass: &mut RenderPass, batch: &Batch, indices: std::ops::Range<u32>) -> bool {
        let (device, shape) = (&self.state.device, &batch.shape);
        let Some([vertices, all_indices]) = self.shapes.get(shape, || {
            let fits = size_of_val(&shape.vertices[..]).max(size_of_val(&shape.indices[..])) as u64
                <= device.limits().max_buffer_size;
            fits.then(|| {
                [
                    buffer(device, BufferUsages::VERTEX, &shape.vertices),
                    buffer(device, BufferUsages::INDEX, &shape.indices),
                ]
            })
        }) else {
            return false;
        };
        pass.set_vertex_buffer(0, vertices.slice(..));
        pass.set_vertex_buffer(
            1,
            self.instances.get(&batch.instances, || buffer(device, BufferUsages::VERTEX, &batch.instances)).slice(..),
        );
        pass.set_index_buffer(all_indices.slice(..), IndexFormat::Uint32);
        pass.draw_indexed(indices, 0, 0..batch.instances.len() as u32);
        true
    }

    /// Frees what no drawing has any more.
    pub fn sweep(&mut self) {
        self.shapes.sweep();
        self.instances.sweep();
        self.paints.sweep();
        self.images.sweep();
    }
}
