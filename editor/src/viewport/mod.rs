//! The viewport panel.

mod bones;
mod brush;
mod brush_stroke;
mod camera;
mod controls;
mod elements;
mod gizmo;
mod gpu;
mod grab;
mod health;
mod heat_bar;
mod overlay;
mod pick;
mod points;
mod toolbar;

pub use camera::ViewCamera;

use crate::action::{Action, Shading, Side, Tool};
use crate::drawing::Drawing;
use crate::graphics_fault::GraphicsFault;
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
    pub picker: elements::Picker,
    pub shading: Shading,
    /// Whether it has been shown in this pass.
    pub is_shown: bool,
    has_shadows: bool,
    grab: Option<grab::Grab>,
    /// Why it does not draw.
    stopped: Option<(String, GraphicsFault)>,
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
            picker: elements::Picker::default(),
            shading: Shading::default(),
            is_shown: false,
            has_shadows: true,
            grab: None,
            stopped: None,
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
        self.picker = elements::Picker::default();
        self.grab = None;
    }

    /// Frees all that it has on the adapter, until the user tries again.
    pub fn stop_drawing(&mut self, cause: String, fault: GraphicsFault) {
        if let Some(gpu) = &mut self.gpu {
            gpu.free_all();
        }
        self.stopped = Some((cause, fault));
    }

    pub fn toggle_picking(&mut self) {
        self.picker.is_on = !self.picker.is_on;
        self.brush.is_on = false;
    }

    pub fn start_grab(&mut self, tool: Tool, has_selection: bool) {
        self.gizmo.tool = tool;
        self.grab = has_selection.then(|| grab::Grab::new(tool));
    }

    /// Returns whether a grab has taken the keyboard.
    pub fn take_keys_for_grab(&mut self, context: &egui::Context) -> bool {
        self.grab.as_mut().map(|grab| grab.take_keys(context)).is_some()
    }

    /// It goes on wherever the pointer is, and even while the panel is hidden.
    pub fn show_grab(&mut self, ui: &mut Ui, context: &mut PanelContext) {
        let mut ui = ui.new_child(egui::UiBuilder::new());
        if !self.is_shown {
            ui.set_invisible();
        }
        if self.grab.take_if(|grab| !grab.show(&ui, context, &self.camera, self.gizmo.snaps)).is_some() {
            ui.request_repaint();
        }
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
        self.is_shown = true;
        self.picker.follow(context);
        self.draw(ui, context, &camera);
        health::show(ui, context, &camera);
        let bone = bones::show(ui, context, &camera);
        let marked = overlay::show(ui, context, &camera, self.through.as_ref()).or(bone);
        let can_paint = self.brush.is_on && context.active_node().is_some_and(|node| node.draws());
        let is_painting = self.brush.show(ui, context, &camera, &view);
        let is_picking = self.picker.show(ui, context, &camera, &view, self.shading == Shading::Wireframe);
        let has_gizmo = !can_paint && !self.picker.is_on && self.grab.is_none();
        let is_pointer_taken = is_painting || is_picking || (has_gizmo && self.gizmo.show(ui, context, &camera, &view));
        if !self.picker.is_on {
            self.points.show(ui, context, &camera);
        }
        if !is_pointer_taken {
            self.navigate(ui, &view);
        }
        if !is_painting && !self.picker.has_cage() {
            self.select_by_click(ui, context, &view, marked);
        }
        view.context_menu(|ui| node_menu(ui, context));
        self.show_controls(ui, context, &camera);
        self.brush.is_on &= !heat_bar::show(ui, context, view.rect, 1 + usize::from(self.picker.is_on));
    }

    fn draw(&mut self, ui: &mut Ui, context: &PanelContext, camera: &ViewCamera) {
        if let (Some(gpu), None) = (&mut self.gpu, &self.stopped) {
            let shot = gpu::Shot {
                drawing: context.results.drawing.clone(),
                highlight: context.results.highlight.clone(),
                marks: self.picker.marks.clone(),
                camera: *camera,
                shading: self.shading,
                has_shadows: self.has_shadows,
            };
            return gpu.paint(ui, shot);
        }
        ui.painter().rect_filled(camera.screen, 0, theme::CANVAS);
        let Some((cause, fault)) = &self.stopped else { return };
        let area = Rect::from_center_size(camera.screen.center(), Vec2::new(camera.screen.width().min(440.0), 90.0));
        let mut ui =
            ui.new_child(egui::UiBuilder::new().max_rect(area).layout(egui::Layout::top_down(egui::Align::Center)));
        ui.colored_label(theme::WARNING, format!("{cause}, so the viewport has stopped."));
        ui.weak("Unsaved work is autosaved, and you can go on. Hide or reduce what is largest.");
        if ui.button("Draw Again").clicked() {
            fault.get().failed = None;
            self.stopped = None;
        }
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
                if self.start_at_camera(drawing, screen) { None } else { drawing.bounds }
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

    /// Whoever gave a scene a camera has chosen a view of it. Returns whether there is one that sees it.
    fn start_at_camera(&mut self, drawing: &Drawing, screen: Rect) -> bool {
        if drawing.is_flat {
            return false;
        }
        let in_perspective = |(_, world, own): &(Id, DAffine3, CameraOrLight)| match own {
            CameraOrLight::Camera(node) if node.projection != Projection::Orthographic => Some((*world, node.clone())),
            _ => None,
        };
        let camera = drawing.cameras_and_lights.iter().find_map(in_perspective);
        let (Some((world, node)), Some([low, high])) = (camera, drawing.bounds) else { return false };
        let mut camera = ViewCamera::through(&world, &node, screen, 1.0);
        camera.focus = camera.depth(low.midpoint(high));
        if !(camera.focus > 0.0 && camera.focus.is_normal()) {
            return false;
        }
        self.orbit.stand_at(&camera);
        // The orbit has a lens of its own, and steps back or forth to see as much.
        self.orbit.zoom((self.orbit.camera(screen).half_height / camera.half_height) as f32);
        true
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
