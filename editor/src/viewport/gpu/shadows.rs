//! The passes before the picture: a shadow map of the main light, and ambient occlusion in screen space.

use super::pipelines::{DEPTH, OCCLUSION, Pipelines};
use super::uploads::Uploads;
use super::{FrameEncoder, render_target};
use crate::drawing::{Batch, Drawing, GpuInstance};
use eframe::egui_wgpu::RenderState;
use wgpu::*;

pub const MAP_SIDE: u32 = 2048;
/// These passes draw the scene twice more, which a larger one cannot afford.
const MOST_TRIANGLES: usize = 10_000_000;

pub struct Shadows {
    shadow_map: TextureView,
    /// As the eye sees it, at half the size of the picture.
    depth: TextureView,
    depth_as_map: BindGroup,
    occlusion: TextureView,
    finished: BindGroup,
}

pub fn can_afford(drawing: &Drawing) -> bool {
    let triangles = |batch: &Batch| batch.submesh().indices.len() / 3 * batch.instances.len();
    drawing.batches.iter().map(triangles).sum::<usize>() <= MOST_TRIANGLES
}

fn bind(device: &Device, pipelines: &Pipelines, shadow_map: &TextureView, occlusion: &TextureView) -> BindGroup {
    let smooth =
        SamplerDescriptor { mag_filter: FilterMode::Linear, min_filter: FilterMode::Linear, ..Default::default() };
    let comparing =
        device.create_sampler(&SamplerDescriptor { compare: Some(CompareFunction::GreaterEqual), ..smooth.clone() });
    let smooth = device.create_sampler(&smooth);
    let resources = [
        BindingResource::TextureView(shadow_map),
        BindingResource::Sampler(&comparing),
        BindingResource::TextureView(occlusion),
        BindingResource::Sampler(&smooth),
    ];
    let entries = Vec::from_iter((0..).zip(resources).map(|(binding, resource)| BindGroupEntry { binding, resource }));
    device.create_bind_group(&BindGroupDescriptor { label: None, layout: &pipelines.shadow_layout, entries: &entries })
}

impl Shadows {
    /// Something to bind where the shader reads neither.
    pub fn blank(RenderState { device, .. }: &RenderState, pipelines: &Pipelines) -> BindGroup {
        bind(device, pipelines, &render_target(device, [1, 1], DEPTH, 1), &render_target(device, [1, 1], OCCLUSION, 1))
    }

    pub fn new(RenderState { device, .. }: &RenderState, pipelines: &Pipelines, picture: [u32; 2]) -> Self {
        let half = picture.map(|side| side.div_ceil(2));
        let shadow_map = render_target(device, [MAP_SIDE; 2], DEPTH, 1);
        let depth = render_target(device, half, DEPTH, 1);
        let occlusion = render_target(device, half, OCCLUSION, 1);
        let entries = &[BindGroupEntry { binding: 11, resource: BindingResource::TextureView(&depth) }];
        Self {
            depth_as_map: device.create_bind_group(&BindGroupDescriptor {
                label: None,
                layout: &pipelines.depth_layout,
                entries,
            }),
            finished: bind(device, pipelines, &shadow_map, &occlusion),
            shadow_map,
            depth,
            occlusion,
        }
    }

    /// The passes after this one in the frame read what it has drawn.
    pub(super) fn render(
        &self,
        frame: &mut FrameEncoder,
        pipelines: &Pipelines,
        uploads: &mut Uploads,
        drawing: &Drawing,
    ) {
        // What can be seen through casts no shadow, rather than a solid one.
        let casts = |batch: &&Batch| !batch.submesh().is_stroke && batch.instances.iter().all(GpuInstance::is_solid);
        let casters = Vec::from_iter(drawing.batches.iter().filter(casts));
        for (view, pipeline) in
            [(&self.shadow_map, &pipelines.depth_from_light), (&self.depth, &pipelines.depth_from_eye)]
        {
            let depth_ops = Some(Operations { load: LoadOp::Clear(0.0), store: StoreOp::Store });
            let depth_stencil_attachment =
                Some(RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None });
            let mut pass = frame
                .encoder
                .begin_render_pass(&RenderPassDescriptor { depth_stencil_attachment, ..Default::default() });
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &frame.uniforms, &[]);
            for batch in &casters {
                uploads.draw(&mut pass, batch);
            }
        }
        let mut pass = frame.begin_pass(&self.occlusion, None, LoadOp::Clear(Color::WHITE), None);
        pass.set_pipeline(&pipelines.occlusion);
        pass.set_bind_group(1, &self.depth_as_map, &[]);
        pass.draw(0..3, 0..1);
        drop(pass);
        frame.shadows = self.finished.clone();
    }
}
