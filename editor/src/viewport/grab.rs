//! G, R and S: the selection follows the pointer or a typed value, along an axis if one is named, until a click or Enter.
//!
//! Meanwhile every key and click is its own, so that X names an axis and deletes nothing.

use super::camera::ViewCamera;
use super::gizmo::{GizmoTarget, SNAP_DEGREES, SNAP_METRES, SNAP_SCALE, rotation_about, rounded};
use crate::action::Tool;
use crate::session::{DraftEnd, PanelContext};
use crate::value_editor::read_number;
use crate::widgets::{Labelled, drag_tooltip};
use crate::{summary, theme};
use egui::{Event, Key, Pos2, Sense, Ui};
use glam::{DAffine3, DMat3, DVec3};
use nestwire_graph::placement::about;
use nestwire_graph::{Error, Result};

const AXES: [&str; 3] = ["X", "Y", "Z"];

#[derive(Clone, Copy, PartialEq)]
struct Lock {
    axis: usize,
    /// Whether it is the other two that are free.
    is_plane: bool,
    is_local: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum End {
    Kept,
    Dropped,
}

pub struct Grab {
    tool: Tool,
    /// Known once the worker has told where the selection is.
    target: Option<GizmoTarget>,
    from: Option<Pos2>,
    /// How far the pointer has gone round the target, in degrees, and where it last was.
    swept: (f64, Option<Pos2>),
    lock: Option<Lock>,
    typed: String,
    issued: DAffine3,
    end: Option<End>,
}

impl Grab {
    pub fn new(tool: Tool) -> Self {
        let issued = DAffine3::IDENTITY;
        Self { tool, target: None, from: None, swept: (0.0, None), lock: None, typed: String::new(), issued, end: None }
    }

    pub fn take_keys(&mut self, context: &egui::Context) {
        let is_of_keys = |event: &mut Event| {
            matches!(event, Event::Key { .. } | Event::Text(_) | Event::Copy | Event::Cut | Event::Paste(_))
        };
        for event in context.input_mut(|input| Vec::from_iter(input.events.extract_if(.., is_of_keys))) {
            match event {
                Event::Key { key, pressed: true, modifiers, .. } => self.press(key, modifiers.shift),
                Event::Text(text) => {
                    self.typed.extend(text.chars().filter(|c| c.is_ascii_digit() || ".,+-*/()".contains(*c)))
                }
                _ => {}
            }
        }
    }

    fn press(&mut self, key: Key, is_shifted: bool) {
        match key {
            Key::Enter | Key::Space => self.end = Some(End::Kept),
            Key::Escape => self.end = Some(End::Dropped),
            Key::Backspace => drop(self.typed.pop()),
            Key::G => self.tool = Tool::Move,
            Key::R => self.tool = Tool::Turn,
            Key::S => self.tool = Tool::Scale,
            _ => {}
        }
        let Some(axis) = [Key::X, Key::Y, Key::Z].iter().position(|own| *own == key) else { return };
        let of_world = Lock { axis, is_plane: is_shifted, is_local: false };
        // The same key goes from the world's axis to the node's own, and then to none.
        self.lock = match self.lock {
            Some(lock) if lock == of_world => Some(Lock { is_local: true, ..lock }),
            Some(lock) if lock == (Lock { is_local: true, ..of_world }) => None,
            _ => Some(of_world),
        };
    }

    /// Returns whether it goes on.
    pub fn show(&mut self, ui: &Ui, context: &mut PanelContext, camera: &ViewCamera, snaps: bool) -> bool {
        self.take_clicks(ui);
        let pointer = ui.pointer_latest_pos().unwrap_or(camera.screen.center());
        let from = *self.from.get_or_insert(pointer);
        // Asked for in every pass, which keeps its port watched.
        let current = GizmoTarget::of_selection(context);
        if context.is_current {
            self.target = self.target.take().or(current);
        }
        let Some(target) = self.target.clone() else { return self.wait(ui, context, pointer) };
        if target.pivot_of.is_some() {
            self.tool = Tool::Move;
        }
        self.sweep(camera, target.origin, pointer);
        self.paint_axes(ui, camera, &target);

        let snaps = snaps != ui.input(|input| input.modifiers.command);
        match self.motion(&target, camera, [from, pointer], snaps) {
            Ok((motion, reading)) => {
                drag_tooltip(ui, pointer, &format!("{} {reading}", self.heading()), theme::TEXT);
                if motion.is_finite() && std::mem::replace(&mut self.issued, motion) != motion {
                    context.issue(target.command(context.scene, self.tool, motion));
                }
            }
            Err(error) => {
                drag_tooltip(ui, pointer, &format!("{} {error}", self.heading()), theme::WARNING);
                self.end.take_if(|end| *end == End::Kept);
            }
        }
        context.end_draft(match self.end {
            None => DraftEnd::NotYet,
            Some(End::Kept) => DraftEnd::WithDrag,
            Some(End::Dropped) => DraftEnd::Dropped,
        });
        self.end.is_none()
    }

    /// What was typed ahead of the worker still counts when the place arrives.
    fn wait(&self, ui: &Ui, context: &PanelContext, pointer: Pos2) -> bool {
        let is_coming = context.active_node().is_some_and(|node| node.is_placed());
        let text = if is_coming { "Waiting for the scene to be evaluated" } else { "This node has no placement" };
        drag_tooltip(ui, pointer, &format!("{text}. Escape ends this."), theme::WARNING);
        self.end.is_none() || self.end == Some(End::Kept) && is_coming
    }

    fn take_clicks(&mut self, ui: &Ui) {
        let window = ui.content_rect();
        let cover = egui::Area::new(egui::Id::new("grab"))
            .order(egui::Order::Foreground)
            .fixed_pos(window.min)
            .constrain(false);
        let cover = cover.show(ui.ctx(), |ui| ui.allocate_response(window.size(), Sense::CLICK | Sense::DRAG)).inner;
        cover.labelled(|| self.heading());
        if ui.input(|input| input.pointer.secondary_released()) {
            self.end = Some(End::Dropped);
        } else if ui.input(|input| input.pointer.primary_released()) {
            self.end = Some(End::Kept);
        }
    }

    fn heading(&self) -> String {
        let Some(Lock { axis, is_plane, is_local }) = self.lock else { return format!("{:?}:", self.tool) };
        let way = match self.tool {
            Tool::Turn => "about",
            _ if is_plane => "across",
            _ => "along",
        };
        format!("{:?} {way} {}{}:", self.tool, if is_local { "its own " } else { "" }, AXES[axis])
    }

    /// Counting whole turns too.
    fn sweep(&mut self, camera: &ViewCamera, origin: DVec3, pointer: Pos2) {
        let centre = camera.project(origin).unwrap_or(camera.screen.center());
        if let Some(last) = self.swept.1.replace(pointer) {
            let step = f64::from((last - centre).angle() - (pointer - centre).angle()).to_degrees();
            self.swept.0 += step - 360.0 * (step / 360.0).round();
        }
    }

    fn axes(&self, target: &GizmoTarget) -> DMat3 {
        if self.lock.is_some_and(|lock| lock.is_local) { target.axes } else { DMat3::IDENTITY }
    }

    /// 1 for each axis that may change.
    fn free(&self) -> DVec3 {
        match self.lock {
            Some(Lock { axis, is_plane: true, .. }) => DVec3::ONE - DVec3::AXES[axis],
            Some(Lock { axis, .. }) => DVec3::AXES[axis],
            None => DVec3::ONE,
        }
    }

    /// In the world, and how it reads.
    fn motion(
        &self,
        target: &GizmoTarget,
        camera: &ViewCamera,
        way: [Pos2; 2],
        snaps: bool,
    ) -> Result<(DAffine3, String)> {
        let typed = if self.typed.is_empty() { None } else { Some(read_number(&self.typed)?) };
        let step = |snapped: f64, free: f64| if snaps { snapped } else { free };
        let axes = self.axes(target);
        let free = self.free();
        let about_origin = |turn: DMat3| about(target.origin, &DAffine3::from_mat3(turn));
        Ok(match self.tool {
            Tool::Move => {
                let finest = 10f64.powf(camera.point_size(target.origin).log10().floor());
                let followed =
                    || self.shift(target, camera, way).map(|length| rounded(length, step(SNAP_METRES, finest)));
                // Without an axis, a typed length is along the first that is free.
                let first_free = DVec3::AXES[free.max_position()];
                let shift = typed.map_or_else(followed, |length| length * first_free);
                (DAffine3::from_translation(axes * shift), format!("{} m", summary::brief(&shift.into())))
            }
            Tool::Turn => {
                let axis = self.lock.map_or(camera.axes.z_axis, |lock| axes.col(lock.axis));
                let seen = self.swept.0 * axis.dot(camera.axes.z_axis).signum();
                let degrees = typed.unwrap_or(rounded(seen, step(SNAP_DEGREES, 0.1)));
                (about_origin(rotation_about(axis, degrees)), format!("{}°", summary::number(degrees)))
            }
            Tool::Scale => {
                let centre = camera.project(target.origin).unwrap_or(camera.screen.center());
                let [before, now] = way.map(|at| f64::from(at.distance(centre).max(1.0)));
                let factor = typed.unwrap_or(rounded(now / before, step(SNAP_SCALE, 0.001)).max(0.001));
                if factor == 0.0 {
                    return Err(Error::refused("a scale of 0 would leave nothing"));
                }
                let stretch = DMat3::IDENTITY + axes * DMat3::from_diagonal(free * (factor - 1.0)) * axes.transpose();
                (about_origin(stretch), format!("× {}", summary::number(factor)))
            }
        })
    }

    /// Along the axes that it is locked to, so that the target stays with the pointer.
    fn shift(&self, target: &GizmoTarget, camera: &ViewCamera, way: [Pos2; 2]) -> DVec3 {
        let axes = self.axes(target);
        let toward_eye = camera.axes.z_axis;
        let normal = match self.lock {
            Some(Lock { axis, is_plane: true, .. }) => axes.col(axis),
            Some(Lock { axis, .. }) => toward_eye.reject_from(axes.col(axis)),
            None => toward_eye,
        };
        // From the target itself, since the pointer may have started far from it.
        let start = camera.project(target.origin).unwrap_or(way[0]);
        let (origin, direction) = camera.ray(start + (way[1] - way[0]));
        let depth = (target.origin - origin).dot(normal) / direction.dot(normal);
        let shift = axes.transpose() * (origin + direction * depth - target.origin) * self.free();
        let is_sound = shift.is_finite() && (camera.is_orthographic || depth > 0.0) && way[0] != way[1];
        if is_sound { shift } else { DVec3::ZERO }
    }

    fn paint_axes(&self, ui: &Ui, camera: &ViewCamera, target: &GizmoTarget) {
        let Some(lock) = self.lock else { return };
        let painter = ui.painter().with_clip_rect(camera.screen);
        let reach = camera.point_size(target.origin) * f64::from(camera.screen.size().length());
        for axis in
            (0..3).filter(|&axis| if self.tool == Tool::Turn { axis == lock.axis } else { self.free()[axis] == 1.0 })
        {
            if let Some(ends) =
                camera.project_line([-reach, reach].map(|end| target.origin + self.axes(target).col(axis) * end))
            {
                painter.line_segment(ends, (1.5, theme::AXES[axis]));
            }
        }
    }
}
