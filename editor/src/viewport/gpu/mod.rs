//! Draws the scene into a texture, again only when the scene or the view has changed.

mod frame;
mod pipelines;
mod uploads;

use super::drawing::{Batch, Drawing, Highlight};
use super::{Lens, Shading};
use crate::session::Results;
use crate::theme;
use eframe::egui_wgpu::RenderState;
use egui::{Align2, Color32, Rect, TextureId, Ui, pos2};
use frame::Frame;
use pipelines::{COLOR, DEPTH, MASK, Pipelines, SAMPLES};
use std::sync::Arc;
use uploads::{Uploads, buffer};
use wgpu::*;

const BACKDROP: Color = Color { r: 0.2, g: 0.215, b: 0.25, a: 1.0 };

pub struct Gpu {
    state: RenderState,
    pipelines: Pipelines,
    uploads: Uploads,
    no_maps: BindGroup,
    targets: Option<Targets>,
    /// What the picture is of.
    shown: Option<(Arc<Drawing>, Arc<Highlight>, Lens, Shading)>,
    is_whole: bool,
}

struct Targets {
    size: [u32; 2],
    samples: TextureView,
    depth: TextureView,
    mask_samples: TextureView,
    mask: TextureView,
    mask_as_map: BindGroup,
    picture: TextureView,
    id: TextureId,
}

impl Gpu {
    pub fn new(state: &RenderState) -> Self {
        let pipelines = Pipelines::new(&state.device);
        let uploads = Uploads::new(state, &pipelines.paint_layout);
        Self {
            state: state.clone(),
            pipelines,
            no_maps: uploads.bind_single(None),
            uploads,
            targets: None,
            shown: None,
            is_whole: true,
        }
    }

    pub fn paint(&mut self, ui: &Ui, results: &Results, lens: &Lens, shading: Shading) {
        let (longest, pixels) =
            (self.state.device.limits().max_texture_dimension_2d, lens.screen.size() * ui.pixels_per_point());
        let size = [pixels.x, pixels.y].map(|side| (side.round() as u32).clamp(1, longest));
        let targets = self.targets_of(size);
        let is_shown = self.shown.as_ref().is_some_and(|(drawing, highlight, own_lens, own_shading)| {
            Arc::ptr_eq(drawing, &results.drawing)
                && Arc::ptr_eq(highlight, &results.highlight)
                && (own_lens, *own_shading) == (lens, shading)
        });
        if !is_shown {
            self.shown = Some((results.drawing.clone(), results.highlight.clone(), *lens, shading));
            self.render(&targets, results, lens, shading);
            self.uploads.sweep();
        }
        let on_pixels = egui::emath::GuiRounding::round_to_pixels(lens.screen.min, ui.pixels_per_point());
        let place = Rect::from_min_size(on_pixels, pixels.round() / ui.pixels_per_point());
        ui.painter().image(targets.id, place, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
        if !self.is_whole {
            let text = "A mesh is too large for this graphics adapter, and is not shown.";
            crate::widgets::line(
                ui.painter(),
                lens.screen.shrink(8.0),
                Align2::CENTER_BOTTOM,
                text,
                13.0,
                theme::WARNING,
            );
        }
        self.targets = Some(targets);
    }

    fn targets_of(&mut self, size: [u32; 2]) -> Targets {
        let mut renderer = self.state.renderer.write();
        let former = match self.targets.take() {
            Some(targets) if targets.size == size => return targets,
            other => other.map(|targets| targets.id),
        };
        let device = &self.state.device;
        let [samples, depth, mask_samples, mask, picture] =
            [(COLOR, SAMPLES), (DEPTH, SAMPLES), (MASK, SAMPLES), (MASK, 1), (COLOR, 1)].map(
                |(format, sample_count)| {
                    let usage = TextureUsages::RENDER_ATTACHMENT
                        | if sample_count == 1 { TextureUsages::TEXTURE_BINDING } else { TextureUsages::empty() };
                    let (size, dimension) =
                        (Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 }, TextureDimension::D2);
                    let descriptor = TextureDescriptor {
                        label: None,
                        size,
                        mip_level_count: 1,
                        sample_count,
                        dimension,
                        format,
                        usage,
                        view_formats: &[],
                    };
                    device.create_texture(&descriptor).create_view(&Default::default())
                },
            );
        if let Some(id) = &former {
            renderer.free_texture(id);
        }
        let id = renderer.register_native_texture(device, &picture, FilterMode::Nearest);
        self.shown = None;
        Targets {
            size,
            samples,
            depth,
            mask_samples,
            mask_as_map: self.uploads.bind_single(Some(&mask)),
            mask,
            picture,
            id,
        }
    }

    fn render(&mut self, targets: &Targets, results: &Results, lens: &Lens, shading: Shading) {
        let device = self.state.device.clone();
        let frame =
            buffer(&device, BufferUsages::UNIFORM, &[Frame::new(&results.drawing, lens, shading, targets.size)]);
        let entries = &[BindGroupEntry { binding: 0, resource: frame.as_entire_binding() }];
        let frame = device.create_bind_group(&BindGroupDescriptor {
            label: None,
            layout: &self.pipelines.frame_layout,
            entries,
        });
        let (mut encoder, no_maps) = (device.create_command_encoder(&Default::default()), self.no_maps.clone());
        let mut begin = |view, resolve_target, load, depth: Option<&TextureView>| {
            let (store, depth_ops) =
                (StoreOp::Store, Some(Operations { load: LoadOp::Clear(0.0), store: StoreOp::Discard }));
            let descriptor = RenderPassDescriptor {
                color_attachments: &[Some(RenderPassColorAttachment {
                    view,
                    depth_slice: None,
                    resolve_target,
                    ops: Operations { load, store },
                })],
                depth_stencil_attachment: depth.map(|view| RenderPassDepthStencilAttachment {
                    view,
                    depth_ops,
                    stencil_ops: None,
                }),
                ..Default::default()
            };
            let mut pass = encoder.begin_render_pass(&descriptor).forget_lifetime();
            pass.set_bind_group(0, &frame, &[]);
            pass.set_bind_group(1, &no_maps, &[]);
            pass
        };
        let backdrop = if results.drawing.is_sheet { Color::WHITE } else { BACKDROP };
        let pass = begin(&targets.samples, Some(&targets.picture), LoadOp::Clear(backdrop), Some(&targets.depth));
        self.draw_scene(pass, &results.drawing, lens, shading);
        if !results.highlight.batches.is_empty() {
            let mut pass = begin(&targets.mask_samples, Some(&targets.mask), LoadOp::Clear(Color::TRANSPARENT), None);
            for batch in &results.highlight.batches {
                pass.set_pipeline(&self.pipelines.masks[usize::from(batch.part().is_stroke)]);
                self.uploads.draw(&mut pass, batch, batch.part().indices.clone());
            }
            drop(pass);
            let mut pass = begin(&targets.picture, None, LoadOp::Load, None);
            pass.set_pipeline(&self.pipelines.outline);
            pass.set_bind_group(1, &targets.mask_as_map, &[]);
            pass.draw(0..3, 0..1);
        }
        self.state.queue.submit([encoder.finish()]);
    }

    fn draw_scene(&mut self, mut pass: RenderPass, drawing: &Drawing, lens: &Lens, shading: Shading) {
        let shown = drawing.batches.iter().filter(|batch| batch.part().is_stroke || shading != Shading::Wireframe);
        let (mut veils, solids): (Vec<&Batch>, Vec<_>) =
            shown.partition(|batch| batch.is_blended && !batch.part().is_stroke);
        let depth =
            |batch: &Batch| lens.depth(batch.instances[0].bounds(&batch.shape).iter().sum::<glam::DVec3>() / 2.0);
        veils.sort_by(|a, b| depth(b).total_cmp(&depth(a)));

        self.is_whole = true;
        solids.into_iter().for_each(|batch| self.draw_lit(&mut pass, batch));
        let grid = frame::grid(lens, if drawing.is_sheet { Color32::BLACK } else { Color32::WHITE });
        if !grid.is_empty() {
            pass.set_pipeline(&self.pipelines.grid);
            pass.set_vertex_buffer(0, buffer(&self.state.device, BufferUsages::VERTEX, &grid).slice(..));
            pass.draw(0..grid.len() as u32, 0..1);
        }
        veils.into_iter().for_each(|batch| self.draw_lit(&mut pass, batch));
        pass.set_pipeline(&self.pipelines.edges);
        // A shape's edges go with its first part.
        for batch in drawing.batches.iter().filter(|batch| shading != Shading::Lit && batch.part().indices.start == 0) {
            self.is_whole &= self.uploads.draw(&mut pass, batch, batch.shape.edges.clone());
        }
    }

    fn draw_lit(&mut self, pass: &mut RenderPass, batch: &Batch) {
        let is_textured = batch.paint.0.iter().any(Option::is_some);
        let faces = &self.pipelines.faces[usize::from(batch.is_blended)][usize::from(is_textured)];
        pass.set_pipeline(if batch.part().is_stroke { &self.pipelines.strokes } else { faces });
        if is_textured {
            self.uploads.bind_paint(pass, &batch.paint);
        }
        self.is_whole &= self.uploads.draw(pass, batch, batch.part().indices.clone());
    }
}
