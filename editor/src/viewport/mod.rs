//! The viewport panel.

mod bones;
mod brush;
mod brush_stroke;
mod camera;
mod controls;

mod gizmo;
mod gpu;
mod health;
mod heat_bar;
mod overlay;
mod pick;
mod points;
mod toolbar;

pub use camera::ViewCamera;

use crate::action::{Action, Shading, Side};
use crate::drawing::Drawing;
use crate::menus::node_menu;

use crate::session::{PanelContext, Selection};
use crate::widgets::Labelled;
use crate::{Id, theme};
use camera::Orbit;
use egui::{PointerButton, Rect, Response, Sense, Ui, Vec2};
use glam::DAffine3;
use nestwire_graph::{CameraOrLight, Projection, Value};
use rustc_hash::FxHashMap;

/// What to bring into view.
#[derive(Clone, Copy, PartialEq)]
enum Framing {
    Selection,
    All,
    AllWhenEvaluated,
    /// The same, in 2D if all of it is flat.
    FirstSight,
}

pub struct Viewport {
    pub gizmo: gizmo::Gizmo,
    pub brush: brush::Brush,
    pub shading: Shading,
    /// As of the last pass.
    pub camera: ViewCamera,
    orbit: Orbit,
    /// The open module, and how each other one and the scene were last looked at.
    module: Option<Id>,
    orbits: FxHashMap<Option<Id>, Orbit>,
    points: points::PointEditor,
    /// The camera node that is looked through.
    through: Option<Id>,
    framing: Option<Framing>,
    gpu: Option<gpu::Gpu>,
}

impl Default for Viewport {
    fn default() -> Self {
        let orbit = Orbit::default();
        Self {
            gizmo: gizmo::Gizmo::default(),
            brush: brush::Brush::default(),
            shading: Shading::default(),
            camera: orbit.camera(Rect::from_min_size(egui::Pos2::ZERO, Vec2::splat(1.0))),
            orbit,
            module: None,
            orbits: FxHashMap::default(),
            points: points::PointEditor::default(),
            through: None,
            framing: Some(Framing::FirstSight),
            gpu: None,
        }
    }
}

impl Viewport {
    pub fn draw_with(&mut self, state: &eframe::egui_wgpu::RenderState) {
        self.gpu = Some(gpu::Gpu::new(state));
    }

    /// For another document.
    pub fn start_over(&mut self) {
        self.orbit = Orbit::default();
        self.through = None;
        self.framing = Some(Framing::FirstSight);
        self.module = None;
        self.orbits.clear();
        self.brush.is_on = false;
    }

    pub fn frame(&mut self, all: bool) {
        self.framing = Some(if all { Framing::All } else { Framing::Selection });
    }

    pub fn frame_when_evaluated(&mut self) {
        self.framing = Some(Framing::AllWhenEvaluated);
    }

    pub fn look_from(&mut self, side: Side) {
        self.through = None;
        self.orbit.look_from(side);
    }

    pub fn toggle_2d(&mut self) {
        self.through = None;
        self.orbit.set_2d(!self.orbit.is_2d);
    }

    /// The inputs of a camera that sees what the 2D view does. In 3D there are none.
    pub fn camera_inputs_in_2d(&self) -> Vec<(&'static str, Value)> {
        if self.orbit.is_2d { orthographic_inputs(self.camera.half_height) } else { Vec::new() }
    }

    pub fn toggle_orthographic(&mut self) {
        self.orbit.is_2d = false;
        self.orbit.is_orthographic = !self.orbit.is_flat();
        self.orbit.side = None;
        self.through = None;
    }

    /// The selected camera, or else the one that is looked through, or else the first, with its world matrix.
    pub fn camera_node(&self, drawing: &Drawing, selection: &Selection) -> Option<(Id, DAffine3)> {
        let cameras = drawing
            .cameras_and_lights
            .iter()
            .filter(|(.., camera_or_light)| matches!(camera_or_light, CameraOrLight::Camera(_)));
        let best = cameras.min_by_key(|(id, ..)| (!selection.contains(id), Some(id) != self.through.as_ref()));
        best.map(|(id, world, _)| (id.clone(), *world))
    }

    /// Looks through that camera, or stops doing so. `false` if there is none.
    pub fn toggle_camera(&mut self, drawing: &Drawing, selection: &Selection) -> bool {
        let wanted = self.camera_node(drawing, selection).map(|(id, _)| id);
        self.through = if self.through == wanted { None } else { wanted.clone() };
        wanted.is_some()
    }

    pub fn pose(&self) -> DAffine3 {
        DAffine3::from_mat3_translation(self.camera.axes, self.camera.eye)
    }

    /// The camera node that is looked through.
    pub fn through(&self) -> Option<&Id> {
        self.through.as_ref()
    }

    /// The inputs of a camera that sees what the viewport does.
    pub fn camera_inputs(&self) -> Vec<(&'static str, Value)> {
        let ViewCamera { mut eye, axes, half_height, is_orthographic, focus, near, .. } = self.camera;
        let mut inputs = if is_orthographic {
            // The viewport also sees what is behind an orthographic eye, and a camera node does not.
            eye += axes.z_axis * focus * 10.0;
            orthographic_inputs(half_height)
        } else {
            vec![("fov", (2.0 * half_height.atan()).to_degrees().into())]
        };
        inputs.push(("offset", DAffine3::from_mat3_translation(axes, eye).into()));
        inputs.push(("near", near.into()));
        inputs
    }

    pub fn show(&mut self, ui: &mut Ui, context: &mut PanelContext) {
        let view = ui
            .interact(ui.max_rect(), ui.id().with("view port"), Sense::CLICK | Sense::DRAG)
            .labelled(|| "Picture".into());
        if view.rect.size().min_elem() < 2.0 {
            return;
        }
        self.follow_open_module(context);
        self.keep_in_sight(context, view.rect);
        context.draw_in_2d(self.orbit.is_2d);
        let camera = self.current_camera(&context.results.drawing, view.rect);
        self.camera = camera;
        match &mut self.gpu {
            Some(gpu) => gpu.paint(ui, context.results, &camera, self.shading),
            None => {
                ui.painter().rect_filled(view.rect, 0, theme::CANVAS);
            }
        }
        health::show(ui, context, &camera);
        let bone = bones::show(ui, context, &camera);
        let marked = overlay::show(ui, context, &camera, self.through.as_ref()).or(bone);
        let can_paint = self.brush.is_on && context.active_node().is_some_and(|node| node.draws());
        let is_painting = self.brush.show(ui, context, &camera, &view);
        let is_pointer_taken = is_painting || (!can_paint && self.gizmo.show(ui, context, &camera, &view));
        self.points.show(ui, context, &camera);
        if !is_pointer_taken {
            self.navigate(ui, &view);
        }
        if !is_painting {
            self.select_by_click(ui, context, &view, marked);
        }
        view.context_menu(|ui| node_menu(ui, context));
        self.show_controls(ui, context, &camera);
        self.brush.is_on &= !heat_bar::show(ui, context, view.rect);
    }

    /// `marked` is the node whose bone or marker is under the pointer, which goes before any mesh.
    fn select_by_click(&self, ui: &Ui, context: &mut PanelContext, view: &Response, marked: Option<Id>) {
        if !view.clicked() && !view.secondary_clicked() {
            return;
        }
        let Some(pointer) = view.interact_pointer_pos() else { return };
        let hit = marked.or_else(|| pick::object_at(&context.results.drawing, &self.camera, pointer));
        if view.clicked() || hit.as_ref().is_some_and(|id| !context.selection.contains(id)) {
            context.selection.click(hit, ui.input(|input| input.modifiers.shift || input.modifiers.command));
        }
        if view.double_clicked() {
            context.act(Action::Enter);
        }
    }

    /// Each module is looked at as it was when it was last open.
    fn follow_open_module(&mut self, context: &PanelContext) {
        let open = context.module_path.module();
        if self.module.as_ref() == open {
            return;
        }
        self.orbits.insert(self.module.take(), self.orbit);
        self.module = open.cloned();
        match self.orbits.get(&self.module) {
            Some(orbit) => {
                self.orbit = *orbit;
                self.framing = None;
            }
            None => self.framing = Some(Framing::FirstSight),
        }
    }

    fn current_camera(&mut self, drawing: &Drawing, screen: Rect) -> ViewCamera {
        let looked_through = drawing.cameras_and_lights.iter().find(|(id, ..)| Some(id) == self.through.as_ref());
        let Some((_, world, CameraOrLight::Camera(node))) = looked_through else {
            self.through = None;
            return self.orbit.camera(screen);
        };
        let to_scene = drawing.bounds.map(|[low, high]| low.midpoint(high).distance(world.translation));
        let focus = to_scene.filter(|distance| distance.is_normal()).unwrap_or(self.orbit.distance);
        ViewCamera::through(world, node, screen, focus)
    }

    fn keep_in_sight(&mut self, context: &mut PanelContext, screen: Rect) {
        let bounds = match self.framing {
            Some(Framing::Selection) => context.results.highlight.bounds.or_else(|| {
                let node = context.active_node().filter(|node| node.is_placed())?;
                Some([context.value_as::<DAffine3>(node, "world")?.translation; 2])
            }),
            Some(Framing::All) => context.results.drawing.bounds,
            Some(Framing::AllWhenEvaluated) if context.is_current => context.results.drawing.bounds,
            Some(Framing::FirstSight) if context.is_current => {
                let drawing = &context.results.drawing;
                if drawing.bounds.is_some() && drawing.is_flat != self.orbit.is_2d {
                    self.orbit.set_2d(drawing.is_flat);
                }
                drawing.bounds
            }
            _ => return,
        };
        self.framing = None;
        if let Some(bounds) = bounds {
            self.through = None;
            let bounds = if self.orbit.is_2d { bounds.map(|corner| corner.with_z(0.0)) } else { bounds };
            self.orbit.frame(bounds, screen);
        }
    }

    fn navigate(&mut self, ui: &Ui, view: &Response) {
        let drag = view.drag_delta();
        let modifiers = ui.input(|input| input.modifiers);
        let is_over = ui.rect_contains_pointer(view.rect);
        let zoom = if is_over {
            ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta().y / 300.0).exp())
        } else {
            1.0
        };
        if drag == Vec2::ZERO && zoom == 1.0 {
            return;
        }
        self.leave_camera_node();
        self.zoom_about(ui.pointer_latest_pos().unwrap_or(view.rect.center()), zoom, view.rect);
        if modifiers.shift || view.dragged_by(PointerButton::Secondary) || (self.orbit.is_2d && !modifiers.command) {
            self.orbit.pan(drag, view.rect);
        } else if modifiers.command {
            self.orbit.zoom((-drag.y / 150.0).exp());
        } else if drag != Vec2::ZERO {
            self.orbit.turn(drag);
        }
        ui.request_repaint();
    }

    /// The orbit goes on from where that camera stands.
    fn leave_camera_node(&mut self) {
        if self.through.take().is_none() {
            return;
        }
        self.orbit.stand_at(&self.camera);
        if self.orbit.is_2d {
            self.orbit.set_2d(true);
        }
    }

    /// In 2D, what is under the pointer stays there.
    fn zoom_about(&mut self, pointer: egui::Pos2, factor: f32, screen: Rect) {
        let (before, _) = self.orbit.camera(screen).ray(pointer);
        self.orbit.zoom(factor);
        if self.orbit.is_2d {
            let (after, _) = self.orbit.camera(screen).ray(pointer);
            self.orbit.target += (before - after).with_z(0.0);
        }
    }
}

fn orthographic_inputs(half_height: f64) -> Vec<(&'static str, Value)> {
    vec![("projection", Projection::Orthographic.into()), ("height", (2.0 * half_height).into())]
}
