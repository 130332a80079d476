//! Draws the scene into a texture, again only when the scene or the view has changed.

mod frame;
mod grid;
mod pipelines;
mod shadows;
mod uploads;

use super::ViewCamera;
use super::elements::Marks;
use crate::action::Shading;
use crate::drawing::{Batch, Drawing, Highlight};
use crate::theme;
use crate::widgets::line;
use eframe::egui_wgpu::RenderState;
use egui::{Align2, Color32, Rect, TextureId, Ui, pos2};
use frame::FrameUniforms;
use nestwire_graph::placement::normal_matrix;
use pipelines::{COLOR, DEPTH, MASK, Pipelines, SAMPLES};
use shadows::Shadows;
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
    shadows: Option<Shadows>,
    /// For a picture without shadows.
    no_shadows: BindGroup,
    shown: Option<Shot>,
    /// Whether the adapter took every mesh.
    is_whole: bool,
}

/// All that a picture depends on.
pub struct Shot {
    pub drawing: Arc<Drawing>,
    pub highlight: Arc<Highlight>,
    pub marks: Option<Arc<Marks>>,
    pub camera: ViewCamera,
    pub shading: Shading,
    pub has_shadows: bool,
}

impl Shot {
    fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.drawing, &other.drawing)
            && Arc::ptr_eq(&self.highlight, &other.highlight)
            && self.marks.as_ref().map(Arc::as_ptr) == other.marks.as_ref().map(Arc::as_ptr)
            && (self.camera, self.shading, self.has_shadows) == (other.camera, other.shading, other.has_shadows)
    }

    /// A heat map is to be read by its colours alone.
    fn wants_shadows(&self) -> bool {
        self.has_shadows
            && self.shading != Shading::Wireframe
            && !self.drawing.is_2d
            && self.drawing.heat_scale.is_none()
    }
}

struct Targets {
    size: [u32; 2],
    samples: TextureView,
    depth: TextureView,
    mask_samples: TextureView,
    mask: TextureView,
    mask_as_map: BindGroup,
    resolved: TextureView,
    id: TextureId,
}

impl Gpu {
    pub fn new(state: &RenderState) -> Self {
        let pipelines = Pipelines::new(&state.device);
        let uploads = Uploads::new(state, &pipelines.texture_layout);
        Self {
            state: state.clone(),
            no_shadows: Shadows::blank(state, &pipelines),
            shadows: None,
            pipelines,
            no_maps: uploads.bind_single(None),
            uploads,
            targets: None,
            shown: None,
            is_whole: true,
        }
    }

    pub fn free_all(&mut self) {
        if let Some(targets) = self.targets.take() {
            self.state.renderer.write().free_texture(&targets.id);
        }
        self.uploads.clear();
        self.shadows = None;
        self.shown = None;
    }

    pub fn paint(&mut self, ui: &Ui, shot: Shot) {
        let camera = shot.camera;
        let longest = self.state.device.limits().max_texture_dimension_2d;
        let pixels = camera.screen.size() * ui.pixels_per_point();
        let size = [pixels.x, pixels.y].map(|side| (side.round() as u32).clamp(1, longest));
        let targets = self.targets_of(size);
        if !self.shown.as_ref().is_some_and(|shown| shown.is(&shot)) {
            self.render(&targets, &shot);
            self.shown = Some(shot);
            self.uploads.sweep();
        }
        let on_pixels = egui::emath::GuiRounding::round_to_pixels(camera.screen.min, ui.pixels_per_point());
        let place = Rect::from_min_size(on_pixels, pixels.round() / ui.pixels_per_point());
        ui.painter().image(targets.id, place, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
        if !self.is_whole {
            let text = "A mesh is too large for this graphics adapter, and is not shown.";
            line(ui.painter(), camera.screen.shrink(8.0), Align2::CENTER_BOTTOM, text, 13.0, theme::WARNING);
        }
        self.targets = Some(targets);
    }

    /// Takes the targets, which are made anew if their size has changed.
    fn targets_of(&mut self, size: [u32; 2]) -> Targets {
        let mut renderer = self.state.renderer.write();
        match self.targets.take() {
            Some(targets) if targets.size == size => return targets,
            Some(targets) => renderer.free_texture(&targets.id),
            None => {}
        }
        self.shown = None;
        self.shadows = None;
        let device = &self.state.device;
        let mask = render_target(device, size, MASK, 1);
        let resolved = render_target(device, size, COLOR, 1);
        Targets {
            size,
            samples: render_target(device, size, COLOR, SAMPLES),
            depth: render_target(device, size, DEPTH, SAMPLES),
            mask_samples: render_target(device, size, MASK, SAMPLES),
            mask_as_map: self.uploads.bind_single(Some(&mask)),
            id: renderer.register_native_texture(device, &resolved, FilterMode::Nearest),
            mask,
            resolved,
        }
    }

    fn render(&mut self, targets: &Targets, shot: &Shot) {
        let Shot { drawing, highlight, camera, shading, .. } = shot;
        let has_shadows = shot.wants_shadows() && shadows::can_afford(drawing);
        let mut frame =
            self.begin_frame(FrameUniforms::new(drawing, camera, *shading, targets.size, has_shadows), drawing);
        if has_shadows {
            let shadows = self.shadows.get_or_insert_with(|| Shadows::new(&self.state, &self.pipelines, targets.size));
            shadows.render(&mut frame, &self.pipelines, &mut self.uploads, drawing);
        }
        let backdrop = LoadOp::Clear(if drawing.is_2d { Color::WHITE } else { BACKDROP });
        let mut pass = frame.begin_pass(&targets.samples, Some(&targets.resolved), backdrop, Some(&targets.depth));
        self.draw_scene(&mut pass, drawing, camera, *shading);
        if let Some(marks) = &shot.marks {
            self.draw_marks(&mut pass, marks);
        }
        drop(pass);
        if !highlight.batches.is_empty() && shot.marks.is_none() {
            self.draw_outline(&mut frame, targets, highlight);
        }
        self.state.queue.submit([frame.encoder.finish()]);
    }

    fn begin_frame(&mut self, uniforms: FrameUniforms, drawing: &Drawing) -> FrameEncoder {
        let device = &self.state.device;
        let uniforms = buffer(&self.state, BufferUsages::UNIFORM, &[uniforms]);
        FrameEncoder {
            encoder: device.create_command_encoder(&Default::default()),
            uniforms: self.uploads.bind_frame(&self.pipelines.frame_layout, &uniforms, drawing.sky.as_ref()),
            no_maps: self.no_maps.clone(),
            shadows: self.no_shadows.clone(),
        }
    }

    fn draw_marks(&mut self, pass: &mut RenderPass, marks: &Marks) {
        self.draw_edges(pass, &marks.cage);
        for batch in &marks.picked {
            pass.set_pipeline(if batch.submesh().is_stroke {
                &self.pipelines.strokes
            } else {
                &self.pipelines.marked_faces
            });
            self.uploads.draw(pass, batch);
        }
    }

    /// A sheet that is seen from its side covers no pixel, so its edges are drawn instead.
    fn draw_edge_on(&mut self, pass: &mut RenderPass, drawing: &Drawing, camera: &ViewCamera) {
        const MOST_SHEETS: usize = 4000;
        pass.set_pipeline(&self.pipelines.edges_in_own_color);
        let flat = drawing.batches.iter().filter(|batch| batch.submesh().indices.start == 0);
        let flat = flat.filter_map(|batch| Some((batch, batch.gpu_mesh.plane?)));
        let sheets =
            flat.flat_map(|(batch, normal)| (0..).zip(batch.instances.iter()).map(move |copy| (batch, normal, copy)));
        for (batch, normal, (index, instance)) in sheets.take(MOST_SHEETS) {
            let normal = normal_matrix(&instance.matrix()) * normal.as_dvec3();
            if camera.sees_edge_on(instance.bounds(&batch.gpu_mesh), normal) {
                self.uploads.draw_outlines(pass, batch, index..index + 1);
            }
        }
    }

    /// Draws the selection into a mask, and then the rim of that over the scene.
    fn draw_outline(&mut self, frame: &mut FrameEncoder, targets: &Targets, highlight: &Highlight) {
        let mut pass =
            frame.begin_pass(&targets.mask_samples, Some(&targets.mask), LoadOp::Clear(Color::TRANSPARENT), None);
        for batch in &highlight.batches {
            let submesh = batch.submesh();
            pass.set_pipeline(if submesh.is_stroke { &self.pipelines.stroke_mask } else { &self.pipelines.face_mask });
            self.uploads.draw(&mut pass, batch);
        }
        drop(pass);
        let mut pass = frame.begin_pass(&targets.resolved, None, LoadOp::Load, None);
        pass.set_pipeline(&self.pipelines.outline);
        pass.set_bind_group(1, &targets.mask_as_map, &[]);
        pass.draw(0..3, 0..1);
    }

    /// What is opaque, the grid, what is blended from back to front, and then the edges.
    fn draw_scene(&mut self, pass: &mut RenderPass, drawing: &Drawing, camera: &ViewCamera, shading: Shading) {
        let shown = drawing.batches.iter().filter(|batch| batch.submesh().is_stroke || shading != Shading::Wireframe);
        let (mut blended, opaque): (Vec<&Batch>, Vec<_>) =
            shown.partition(|batch| batch.is_blended && !batch.submesh().is_stroke);
        let depth = |batch: &Batch| {
            let [low, high] = batch.instances[0].bounds(&batch.gpu_mesh);
            camera.depth(low.midpoint(high))
        };
        blended.sort_by(|a, b| depth(b).total_cmp(&depth(a)));

        self.is_whole = true;
        for batch in opaque {
            self.draw_lit(pass, batch);
        }
        self.draw_grid(pass, camera, if drawing.is_2d { Color32::BLACK } else { Color32::WHITE });
        for batch in blended {
            self.draw_lit(pass, batch);
        }
        if matches!(shading, Shading::Edges | Shading::Wireframe) {
            self.draw_edges(pass, &drawing.batches);
        }
        self.draw_edge_on(pass, drawing, camera);
    }

    fn draw_grid(&self, pass: &mut RenderPass, camera: &ViewCamera, ink: Color32) {
        let vertices = grid::lines(camera, ink);
        if !vertices.is_empty() {
            pass.set_pipeline(&self.pipelines.grid);
            pass.set_vertex_buffer(0, buffer(&self.state, BufferUsages::VERTEX, &vertices).slice(..));
            pass.draw(0..vertices.len() as u32, 0..1);
        }
    }

    fn draw_edges(&mut self, pass: &mut RenderPass, batches: &[Batch]) {
        pass.set_pipeline(&self.pipelines.edges);
        // A mesh's edges go with its first submesh.
        for batch in batches.iter().filter(|batch| batch.submesh().indices.start == 0) {
            self.is_whole &= self.uploads.draw_outlines(pass, batch, 0..batch.instances.len() as u32);
        }
    }

    fn draw_lit(&mut self, pass: &mut RenderPass, batch: &Batch) {
        let is_textured = batch.textures.maps.iter().any(Option::is_some);
        let faces = &self.pipelines.faces[usize::from(batch.is_blended)][usize::from(is_textured)];
        pass.set_pipeline(if batch.submesh().is_stroke { &self.pipelines.strokes } else { faces });
        if is_textured {
            self.uploads.bind_textures(pass, &batch.textures);
        }
        self.is_whole &= self.uploads.draw(pass, batch);
    }
}

fn render_target(device: &Device, [width, height]: [u32; 2], format: TextureFormat, sample_count: u32) -> TextureView {
    let mut usage = TextureUsages::RENDER_ATTACHMENT;
    if sample_count == 1 {
        usage |= TextureUsages::TEXTURE_BINDING;
    }
    let descriptor = TextureDescriptor {
        label: None,
        size: Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    };
    device.create_texture(&descriptor).create_view(&Default::default())
}

/// The commands of one frame, and the bind groups that each of its passes starts with.
struct FrameEncoder {
    encoder: CommandEncoder,
    uniforms: BindGroup,
    no_maps: BindGroup,
    shadows: BindGroup,
}

impl FrameEncoder {
    fn begin_pass(
        &mut self,
        view: &TextureView,
        resolve_target: Option<&TextureView>,
        load: LoadOp<Color>,
        depth: Option<&TextureView>,
    ) -> RenderPass<'_> {
        let ops = Operations { load, store: StoreOp::Store };
        let depth_ops = Some(Operations { load: LoadOp::Clear(0.0), store: StoreOp::Discard });
        let depth = depth.map(|view| RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None });
        let mut pass = self.encoder.begin_render_pass(&RenderPassDescriptor {
            color_attachments: &[Some(RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops })],
            depth_stencil_attachment: depth,
            ..Default::default()
        });
        pass.set_bind_group(0, &self.uniforms, &[]);
        pass.set_bind_group(1, &self.no_maps, &[]);
        pass.set_bind_group(2, &self.shadows, &[]);
        pass
    }
}
