//! The viewport panel.

mod bones;
mod brush;
mod camera;
mod controls;
mod drawing;
mod gizmo;
mod gpu;
pub mod heat;
mod overlay;
mod pick;
mod points;

pub use bones::Bone;
pub use camera::{Lens, Side};
pub use drawing::{Drawing, DrawingBuilder, Highlight};
pub use gizmo::Tool;
pub use overlay::Marker;

use crate::app::{Action, node_menu};
use crate::files::Standpoint;
use crate::session::{Desk, Selection};
use crate::widgets::labelled;
use crate::{Id, theme};
use camera::Orbit;
use egui::{PointerButton, Rect, Response, Sense, Ui, Vec2};
use glam::DAffine3;
use nestwire_graph::{Fixture, Projection, Value};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Shading {
    #[default]
    Lit,
    Edges,
    Wireframe,
}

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
    pub lens: Lens,
    orbit: Orbit,
    /// The open module, and how each other one and the scene were last looked at.
    module: Option<Id>,
    orbits: FxHashMap<Option<Id>, Orbit>,
    points: points::Points,
    /// The camera node that is looked through.
    through: Option<Id>,
    framing: Option<Framing>,
    gpu: Option<gpu::Gpu>,
}

impl Default for Viewport {
    fn default() -> Self {
        let (gizmo, shading, orbit, through, gpu) = Default::default();
        let lens = Orbit::lens(&orbit, Rect::from_min_size(Default::default(), Vec2::splat(1.0)));
        let (module, orbits, points) = Default::default();
        Self {
            gizmo,
            brush: Default::default(),
            shading,
            lens,
            orbit,
            module,
            orbits,
            points,
            through,
            framing: Some(Framing::FirstSight),
            gpu,
        }
    }
}

impl Viewport {
    pub fn draw_with(&mut self, state: &eframe::egui_wgpu::RenderState) {
        self.gpu = Some(gpu::Gpu::new(state));
    }

    /// For another document.
    pub fn start_over(&mut self) {
        (self.orbit, self.through, self.framing) = (Orbit::default(), None, Some(Framing::FirstSight));
        (self.module, self.orbits, self.brush.is_on) = Default::default();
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

    pub fn toggle_sheet(&mut self) {
        self.through = None;
        self.orbit.set_sheet(!self.orbit.is_sheet);
    }

    /// The inputs of a camera that sees what the 2D view does. In 3D there are none.
    pub fn sheet_lens(&self) -> Vec<(&'static str, Value)> {
        let inputs =
            [("projection", Projection::Orthographic.into()), ("height", (2.0 * self.lens.half_height).into())];
        inputs.into_iter().filter(|_| self.orbit.is_sheet).collect()
    }

    pub fn toggle_orthographic(&mut self) {
        self.orbit.is_sheet = false;
        (self.orbit.is_orthographic, self.orbit.side, self.through) = (!self.orbit.is_flat(), None, None);
    }

    /// The selected camera, or else the one that is looked through, or else the first, with its world matrix.
    pub fn camera(&self, drawing: &Drawing, selection: &Selection) -> Option<(Id, DAffine3)> {
        let cameras = drawing.fixtures.iter().filter(|(.., fixture)| matches!(fixture, Fixture::Camera(_)));
        let best = cameras.min_by_key(|(id, ..)| (!selection.contains(id), Some(id) != self.through.as_ref()));
        best.map(|(id, world, _)| (id.clone(), *world))
    }

    /// Looks through that camera, or stops doing so. `false` if there is none.
    pub fn toggle_camera(&mut self, drawing: &Drawing, selection: &Selection) -> bool {
        let wanted = self.camera(drawing, selection).map(|(id, _)| id);
        self.through = wanted.clone().filter(|_| self.through != wanted);
        wanted.is_some()
    }

    pub fn pose(&self) -> DAffine3 {
        DAffine3::from_mat3_translation(self.lens.axes, self.lens.eye)
    }

    /// A camera that sees what the viewport does.
    pub fn standpoint(&self) -> Standpoint {
        let Lens { eye, axes, half_height, is_orthographic, focus, .. } = self.lens;
        let (eye, size) = match is_orthographic {
            true => (
                eye + axes.z_axis * focus * 10.0,
                vec![("projection", Projection::Orthographic.into()), ("height", (2.0 * half_height).into())],
            ),
            false => (eye, vec![("fov", (2.0 * half_height.atan()).to_degrees().into())]),
        };
        let place =
            vec![("offset", DAffine3::from_mat3_translation(axes, eye).into()), ("near", self.lens.near.into())];
        self.through.as_ref().map_or(Standpoint::Free([size, place].concat()), |id| Standpoint::Node(id.to_string()))
    }

    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let view = labelled(ui.interact(ui.max_rect(), ui.id().with("view port"), Sense::CLICK | Sense::DRAG), || {
            "Picture".into()
        });
        if view.rect.size().min_elem() < 2.0 {
            return;
        }
        self.follow_space(desk);
        self.keep_in_sight(desk, view.rect);
        desk.draw_as_sheet(self.orbit.is_sheet);
        let lens = self.current_lens(&desk.results.drawing, view.rect);
        self.lens = lens;
        match &mut self.gpu {
            Some(gpu) => gpu.paint(ui, desk.results, &lens, self.shading),
            None => {
                ui.painter().rect_filled(view.rect, 0, theme::CANVAS);
            }
        }
        let bone = bones::show(ui, desk, &lens);
        let marked = overlay::show(ui, desk, &lens, self.through.as_ref()).or(bone);
        let can_paint = self.brush.is_on && desk.selection.active(desk.scene).is_some_and(|node| node.draws());
        let is_painting = self.brush.show(ui, desk, &lens, &view);
        let is_gizmos = is_painting || !can_paint && self.gizmo.show(ui, desk, &lens, &view);
        self.points.show(ui, desk, &lens);
        if !is_gizmos {
            self.navigate(ui, &view);
        }
        if let Some(pointer) =
            view.interact_pointer_pos().filter(|_| !is_painting && (view.clicked() || view.secondary_clicked()))
        {
            let hit = marked.or_else(|| pick::object_at(&desk.results.drawing, &lens, pointer));
            if view.clicked() || hit.as_ref().is_some_and(|id| !desk.selection.contains(id)) {
                desk.selection.click(hit, ui.input(|input| input.modifiers.shift || input.modifiers.command));
            }
            if view.double_clicked() {
                desk.act(Action::Enter);
            }
        }
        view.context_menu(|ui| node_menu(ui, desk));
        self.show_controls(ui, desk, &lens);
        self.brush.is_on &= !heat::show_bar(ui, desk, view.rect);
    }

    fn follow_space(&mut self, desk: &Desk) {
        if self.module.as_ref() != desk.space.module() {
            self.orbits.insert(std::mem::replace(&mut self.module, desk.space.module().cloned()), self.orbit);
            let known = self.orbits.get(&self.module).copied();
            (self.orbit, self.framing) = (known.unwrap_or(self.orbit), known.is_none().then_some(Framing::FirstSight));
        }
    }

    fn current_lens(&mut self, drawing: &Drawing, screen: Rect) -> Lens {
        match drawing.fixtures.iter().find(|(id, ..)| Some(id) == self.through.as_ref()) {
            Some((_, world, Fixture::Camera(camera))) => {
                let subject = drawing.bounds.map(|[low, high]| low.midpoint(high).distance(world.translation));
                Lens::through(
                    world,
                    camera,
                    screen,
                    subject.filter(|distance| distance.is_normal()).unwrap_or(self.orbit.distance),
                )
            }
            _ => {
                self.through = None;
                self.orbit.lens(screen)
            }
        }
    }

    fn keep_in_sight(&mut self, desk: &mut Desk, screen: Rect) {
        let bounds = match self.framing {
            Some(Framing::Selection) => desk.results.highlight.bounds.or_else(|| {
                let node = desk.selection.active(desk.scene).filter(|node| node.is_placed())?;
                Some([desk.value(node, "world")?.as_ref().ok()?.to::<DAffine3>()?.translation; 2])
            }),
            Some(Framing::All) => desk.results.drawing.bounds,
            Some(Framing::AllWhenEvaluated) if desk.is_current => desk.results.drawing.bounds,
            Some(Framing::FirstSight) if desk.is_current => {
                let drawing = &desk.results.drawing;
                if drawing.bounds.is_some() && drawing.is_flat != self.orbit.is_sheet {
                    self.orbit.set_sheet(drawing.is_flat);
                }
                drawing.bounds
            }
            _ => return,
        };
        self.framing = None;
        if let Some(bounds) = bounds {
            self.through = None;
            self.orbit
                .frame(if self.orbit.is_sheet { bounds.map(|corner| corner.with_z(0.0)) } else { bounds }, screen);
        }
    }

    fn navigate(&mut self, ui: &Ui, view: &Response) {
        let (drag, modifiers) = (view.drag_delta(), ui.input(|input| input.modifiers));
        let is_over = ui.rect_contains_pointer(view.rect);
        let zoom = if is_over {
            ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta().y / 300.0).exp())
        } else {
            1.0
        };
        if drag == Vec2::ZERO && zoom == 1.0 {
            return;
        }
        if self.through.take().is_some() {
            let was_sheet = self.orbit.is_sheet;
            self.orbit.stand_at(&self.lens);
            if was_sheet {
                self.orbit.set_sheet(true);
            }
        }
        let pointed =
            |orbit: &Orbit| orbit.lens(view.rect).ray(ui.pointer_latest_pos().unwrap_or(view.rect.center())).0;
        let before = pointed(&self.orbit);
        self.orbit.zoom(zoom);
        if self.orbit.is_sheet {
            self.orbit.target += (before - pointed(&self.orbit)).with_z(0.0);
        }
        if modifiers.shift || view.dragged_by(PointerButton::Secondary) || self.orbit.is_sheet && !modifiers.command {
            self.orbit.pan(drag, view.rect);
        } else if modifiers.command {
            self.orbit.zoom((-drag.y / 150.0).exp());
        } else if drag != Vec2::ZERO {
            self.orbit.turn(drag);
        }
        ui.request_repaint();
    }
}
