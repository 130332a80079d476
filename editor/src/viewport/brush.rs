//! Painting the weights of a vertex group on the active object.

use super::brush_stroke::{BrushStroke, Effect, with_derived_groups};
use super::camera::ViewCamera;
use super::pick;
use super::toolbar::{plate, toolbar_row};
use crate::drawing::heat::is_paintable;
use crate::drawing::is_flat;
use crate::session::{Command, PanelContext};
use crate::widgets::{Labelled, TextShape, has_drag_ended, has_pointer_moved, text_field};
use egui::{Button, Color32, DragValue, Rect, Response, Ui, vec2};
use glam::{DAffine3, DVec3};
use nestwire_graph::geometry::MeshCopy;
use nestwire_graph::{Binding, EvaluatedNode, Geometry, Mesh, Node};
use std::collections::BTreeSet;

pub struct Brush {
    pub is_on: bool,
    effect: Effect,
    /// On the screen.
    radius: f32,
    strength: f32,
    /// The last one that was painted.
    group: Option<String>,
    stroke: Option<BrushStroke>,
}

impl Default for Brush {
    fn default() -> Self {
        Self { is_on: false, effect: Effect::Add, radius: 40.0, strength: 0.5, group: None, stroke: None }
    }
}

impl Brush {
    /// Whether the pointer is its own.
    pub fn show(&mut self, ui: &mut Ui, context: &mut PanelContext, camera: &ViewCamera, view: &Response) -> bool {
        let was_painting = self.stroke.is_some();
        if has_drag_ended(ui) {
            self.stroke = None;
        }
        if !self.is_on {
            return false;
        }
        let Some(node) = context.active_node().filter(|node| node.draws()) else { return false };
        let results = context.results;
        let object = results.active.as_ref().filter(|object| *object.id == *node.id());
        let drawn_mesh = object.and_then(|object| Some(object.geometry.copies().next()?.mesh));
        // Asked for in every pass, so that they are there when a stroke begins.
        let own = context.value_as::<Geometry>(node, "geometry");
        let skin = automatic_skin(context, node);
        let group = self.settings(ui, context, node, drawn_mesh, camera.screen);
        if !node.kind().is("Mesh") {
            let own = if object.and_then(only_copy).is_some() { own } else { None };
            offer_to_store(
                ui,
                context,
                node,
                own.and_then(|own| Some(own.copies().next()?.mesh.clone())),
                camera.screen,
            );
            return false;
        }

        let pointer = match ui.pointer_latest_pos() {
            Some(pointer) if view.hovered() || self.stroke.is_some() => pointer,
            _ => return was_painting,
        };
        ui.painter().circle_stroke(pointer, self.radius, (1.0, Color32::WHITE));
        let is_pressed = ui.input(|input| input.pointer.primary_pressed());
        let is_due = is_pressed || (self.stroke.is_some() && has_pointer_moved(ui));
        if is_due
            && let Some(drawn) = object.and_then(only_copy)
            && let Some(hit) = pick::point_on(&results.drawing, node.id(), camera, pointer)
        {
            let at = if results.drawing.is_2d { without_lift(hit, &drawn) } else { hit };
            if is_pressed {
                let own = own.and_then(|own| Some(own.copies().next()?.mesh.clone()));
                let mesh = own.and_then(|own| with_derived_groups(own, &drawn, skin));
                self.stroke =
                    mesh.map(|mesh| BrushStroke::begin(node.shared_id(), mesh, &drawn, group, self.effect, at));
            }
            if let Some(stroke) = &mut self.stroke {
                context.issue(stroke.dab(at, f64::from(self.radius) * camera.point_size(at), self.strength));
            }
        }
        was_painting || self.stroke.is_some()
    }

    /// Returns the group. The heat map shows that, unless it shows something that cannot be painted.
    fn settings(
        &mut self,
        ui: &mut Ui,
        context: &mut PanelContext,
        node: Node,
        drawn: Option<&Mesh>,
        screen: Rect,
    ) -> String {
        let groups = groups_of(node, drawn);
        let follows_heat = !shows_unpaintable(context, drawn);
        let current = if follows_heat { context.heat().clone() } else { self.group.clone() };
        let mut group = current.or(groups.first().cloned()).unwrap_or("group".into());
        if node.kind().is("Mesh") {
            plate().show(&mut toolbar_row(ui, screen, 2), |ui| {
                ui.horizontal_wrapped(|ui| {
                    choose_group(ui, &mut group, groups);
                    self.edit_effect(ui);
                })
            });
        }
        if follows_heat {
            *context.heat() = Some(group.clone());
        }
        self.group = Some(group.clone());
        group
    }

    fn edit_effect(&mut self, ui: &mut Ui) {
        for effect in [Effect::Add, Effect::Subtract, Effect::Smooth] {
            let button = ui.add(Button::selectable(self.effect == effect, format!("{effect:?}")));
            if button.labelled(|| format!("Brush {effect:?}")).clicked() {
                self.effect = effect;
            }
        }
        let radius = DragValue::new(&mut self.radius).range(4.0..=400.0).prefix("radius ");
        ui.add(radius).labelled(|| "Brush radius".into());
        let strength = DragValue::new(&mut self.strength).range(0.01..=1.0).speed(0.005).prefix("strength ");
        ui.add(strength).labelled(|| "Brush strength".into());
    }
}

/// Only a Mesh keeps weights, and becoming one costs an object its inputs, so that is the user's to decide.
fn offer_to_store(ui: &mut Ui, context: &mut PanelContext, node: Node, mesh: Option<Mesh>, screen: Rect) {
    plate().show(&mut toolbar_row(ui, screen, 2), |ui| {
        ui.horizontal_wrapped(|ui| {
            let Some(mesh) = mesh else { return drop(ui.label("Only an object that draws one mesh can be painted.")) };
            ui.label(format!(
                "Only a Mesh keeps weights. As one, {} loses the inputs of a {}.",
                node.label(),
                node.kind().name()
            ));
            if ui.button("Make Mesh").clicked() {
                let id = node.shared_id();
                let name = format!("Make Mesh of {}", node.label());
                context.issue(Command::new(name, move |edit| edit.store_geometry(&id, mesh.clone().into())));
            }
        })
    });
}

fn choose_group(ui: &mut Ui, group: &mut String, groups: BTreeSet<String>) {
    let (rect, _) = ui.allocate_exact_size(vec2(110.0, 21.0), egui::Sense::hover());
    let (response, typed) = text_field(ui, rect, ui.id().with("group"), group, TextShape::Line);
    response.labelled(|| "Painted group".into()).on_hover_text("Type a new name to start a group");
    if let Some(name) = typed
        && !name.trim().is_empty()
    {
        *group = name.trim().into();
    }
    ui.menu_button("Groups", |ui| {
        egui::ScrollArea::vertical().show(ui, |ui| {
            for name in groups {
                if ui.button(&name).clicked() {
                    *group = name;
                }
            }
        })
    });
}

/// Those that the skins above it bind, and those that it has.
fn groups_of(node: Node, drawn: Option<&Mesh>) -> BTreeSet<String> {
    let skins = node.holders().filter(|above| above.is_skin());
    let bindings = skins.filter_map(|skin| skin.literal::<Vec<Binding>>("bones"));
    let mut groups = BTreeSet::from_iter(bindings.flatten().map(|binding| binding.group));
    if let Some(mesh) = drawn {
        groups.extend(mesh.attributes().filter(|(_, own)| is_paintable(own)).map(|(name, _)| name.to_owned()));
    }
    groups
}

/// Whether the heat map is of something else than a vertex group, such as a soft body's blend or an edge's crease.
fn shows_unpaintable(context: &mut PanelContext, drawn: Option<&Mesh>) -> bool {
    let results = context.results;
    let Some(name) = context.heat() else { return false };
    if let Some(attribute) = drawn.and_then(|mesh| mesh.find_attribute(name)) {
        return !is_paintable(attribute);
    }
    let is_drawn = results.draw_options.preview.is_none() && results.draw_options.heat.as_ref() == Some(name);
    is_drawn && results.drawing.heat_scale.is_some_and(|scale| !scale.is_paintable)
}

/// The Skin above a node that works its weights out, with its world matrix.
fn automatic_skin<'a>(context: &mut PanelContext, node: Node<'a>) -> Option<(Node<'a>, DAffine3)> {
    let is_automatic = |skin: Node| skin.input_state("automatic").is_some_and(|state| state.literal == true.into());
    let skin = node.holders().find(|&above| above.is_skin() && is_automatic(above))?;
    Some((skin, context.value_as(skin, "world")?))
}

/// An object that draws several cannot be painted: storing one mesh in its place would lose the others.
fn only_copy(object: &EvaluatedNode) -> Option<MeshCopy<'_>> {
    if object.geometry.counts().objects != 1 {
        return None;
    }
    object.copies().next()
}

/// The 2D view draws a flat object at a depth of its own choosing. This brings a point there back onto the object.
fn without_lift(hit: DVec3, drawn: &MeshCopy) -> DVec3 {
    let boxes = drawn.positions().map(|position| [position; 2]);
    match boxes.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]) {
        Some(bounds) if is_flat(bounds) => hit.with_z(bounds[0].z),
        _ => hit,
    }
}
