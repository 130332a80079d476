//! Painting the weights of a vertex group on the active object.

use super::camera::Lens;
use super::pick;
use crate::session::{Command, Desk};
use crate::widgets::{labelled, typed};
use crate::{Id, theme};
use egui::{Button, Color32, DragValue, Rect, Response, Ui, UiBuilder, vec2};
use glam::{DAffine3, DVec3};
use nestwire_graph::geometry::{Copies, MeshCopy};
use nestwire_graph::{Attribute, Binding, Geometry, Mesh, Node};
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Effect {
    Add,
    Subtract,
    Smooth,
}

pub struct Brush {
    pub is_on: bool,
    effect: Effect,
    /// On the screen.
    radius: f32,
    strength: f32,
    /// The last one that was painted.
    group: Option<String>,
    stroke: Option<Stroke>,
}

impl Default for Brush {
    fn default() -> Self {
        Self { is_on: false, effect: Effect::Add, radius: 40.0, strength: 0.5, group: None, stroke: None }
    }
}

/// A point goes toward its goal by the most that any dab has covered it, so the pace of the hand does not count.
struct Stroke {
    node: Id,
    group: String,
    mesh: Mesh,
    /// Of each point in the world, as it is drawn.
    places: Vec<DVec3>,
    before: Vec<f32>,
    goals: Vec<f32>,
    covered: Vec<f32>,
    last: DVec3,
}

fn is_paintable(name: &str, attribute: &Attribute) -> bool {
    attribute.is_group() && !name.starts_with(nestwire_nodes::BLENDED_PREFIX)
}

fn first_copy(geometry: &Geometry, world: DAffine3) -> Option<MeshCopy<'_>> {
    Copies::new(geometry, world, None).next()
}

/// The mean of each point's weight and those of the faces around it.
fn blurred(mesh: &Mesh, weights: Vec<f32>) -> Vec<f32> {
    let on_faces =
        mesh.converted(&Attribute::new(nestwire_graph::Domain::Point, 1, weights), nestwire_graph::Domain::Face);
    mesh.converted(&on_faces, nestwire_graph::Domain::Point).numbers().to_vec()
}

impl Stroke {
    fn begin(
        (node, skin): (Node, Option<(Node, DAffine3)>),
        own: &Geometry,
        drawn: MeshCopy,
        group: &str,
        effect: Effect,
        at: DVec3,
    ) -> Option<Self> {
        let mut mesh = first_copy(own, Default::default())?.mesh.clone();
        let is_alike = drawn.mesh.positions().len() == mesh.positions().len();
        // Weights that a skin works out become the mesh's own, or else it would lose them with the first of these.
        for (name, group) in drawn.mesh.attributes().filter(|(name, own)| is_alike && is_paintable(name, own)) {
            if mesh.group(name).is_none() {
                mesh.set_attribute(name, group.clone()).ok()?;
            }
        }
        if let Some((skin, world)) = skin.filter(|_| !is_alike) {
            let bindings: Vec<Binding> = skin.field("bones")?.literal.to()?;
            let lacks_all = bindings.iter().all(|binding| mesh.group(&binding.group).is_none());
            let all = Vec::from_iter(bindings.iter().cloned().map(Some).filter(|_| lacks_all));
            for (binding, group) in
                bindings.iter().zip(nestwire_nodes::automatic_weights(&mesh, world.inverse() * drawn.matrix, &all))
            {
                mesh.set_attribute(&binding.group, group?).ok()?;
            }
        }
        let places = Vec::from_iter(
            if is_alike { drawn.mesh } else { &mesh }
                .positions()
                .iter()
                .map(|point| drawn.matrix.transform_point3(point.as_dvec3())),
        );
        let before = mesh.group(group).map_or_else(|| vec![0.0; places.len()], |own| own.numbers().to_vec());
        let goals = match effect {
            Effect::Smooth => blurred(&mesh, blurred(&mesh, before.clone())),
            _ => vec![f32::from(effect == Effect::Add); places.len()],
        };
        Some(Self {
            node: node.shared_id(),
            group: group.into(),
            mesh,
            covered: vec![0.0; places.len()],
            places,
            before,
            goals,
            last: at,
        })
    }

    /// Covers the way from the last dab.
    fn dab(&mut self, at: DVec3, radius: f64, strength: f32) -> Command {
        let way = at - std::mem::replace(&mut self.last, at);
        for (covered, &place) in self.covered.iter_mut().zip(&self.places) {
            let back = ((at - place).dot(way) / way.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
            let inward = (1.0 - place.distance_squared(at - way * back) / (radius * radius)).max(0.0) as f32;
            *covered = covered.max(strength * inward * inward);
        }
        let weights = self
            .before
            .iter()
            .zip(&self.goals)
            .zip(&self.covered)
            .map(|((before, goal), covered)| before + (goal - before) * covered);
        let (node, name, mesh, weights) = (
            self.node.clone(),
            self.group.clone(),
            self.mesh.clone(),
            Attribute::group(self.places.len(), (0..).zip(weights).collect()),
        );
        let paint = move |edit: &mut nestwire_graph::Edit| {
            let mut mesh = mesh.clone();
            mesh.set_attribute(&name, weights.clone())?;
            edit.store_geometry(&node, mesh.into())
        };
        Command::new(format!("Paint {}", self.group), paint).draft(true)
    }
}

impl Brush {
    /// Whether the pointer is its own.
    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk, lens: &Lens, view: &Response) -> bool {
        let was_painting = self.stroke.is_some();
        self.stroke
            .take_if(|_| ui.input(|input| !input.pointer.primary_down() || input.key_pressed(egui::Key::Escape)));
        let Some(node) = desk.selection.active(desk.scene).filter(|node| self.is_on && node.draws()) else {
            return false;
        };
        let results = desk.results;
        let item = results.active.as_ref().filter(|(id, ..)| **id == *node.id());
        let drawn = item.and_then(|(_, geometry, world)| first_copy(geometry, *world));
        let group = self.settings(ui, desk, node, drawn.map(|copy| copy.mesh), lens.screen);
        let own = desk.value(node, "geometry").and_then(|value| value.as_ref().ok()?.to::<Geometry>());
        let automatic = node.holders().find(|above| {
            above.is_skin() && above.field("automatic").is_some_and(|field| field.literal == true.into())
        });
        let skin = automatic.and_then(|skin| Some((skin, desk.value(skin, "world")?.as_ref().ok()?.to()?)));
        let Some(pointer) = ui.pointer_latest_pos().filter(|_| view.hovered() || self.stroke.is_some()) else {
            return was_painting;
        };
        ui.painter().circle_stroke(pointer, self.radius, (1.0, Color32::WHITE));
        let (is_pressed, has_moved) =
            ui.input(|input| (input.pointer.primary_pressed(), input.pointer.delta() != egui::Vec2::ZERO));
        let is_due = is_pressed || has_moved && self.stroke.is_some();
        let hit = is_due.then(|| pick::point_on(&results.drawing, node.id(), lens, pointer)).flatten();
        if let Some(((at, own), drawn)) = hit.zip(own).zip(drawn).filter(|_| is_pressed && is_one_mesh(item)) {
            self.stroke = Stroke::begin((node, skin), &own, drawn, &group, self.effect, at);
        }
        if let Some((stroke, at)) = self.stroke.as_mut().zip(hit) {
            desk.issue(stroke.dab(at, f64::from(self.radius) * lens.point_size(at), self.strength));
        }
        was_painting || self.stroke.is_some()
    }

    /// Returns the group. The heat map shows that, unless it shows a soft body's blend, which cannot be painted.
    fn settings(&mut self, ui: &mut Ui, desk: &mut Desk, node: Node, drawn: Option<&Mesh>, screen: Rect) -> String {
        let bindings = node
            .holders()
            .filter(|above| above.is_skin())
            .filter_map(|skin| skin.field("bones")?.literal.to::<Vec<Binding>>());
        let mut groups = BTreeSet::from_iter(bindings.flatten().map(|binding| binding.group));
        groups.extend(
            drawn
                .into_iter()
                .flat_map(Mesh::attributes)
                .filter(|(name, own)| is_paintable(name, own))
                .map(|(name, _)| name.to_owned()),
        );
        let shows_blend = desk.heat().as_ref().is_some_and(|name| name.starts_with(nestwire_nodes::BLENDED_PREFIX));
        let mut group = if shows_blend { &self.group } else { &*desk.heat() }
            .clone()
            .or(groups.first().cloned())
            .unwrap_or("group".into());
        let place = UiBuilder::new()
            .max_rect(screen.shrink(6.0).with_min_y(screen.top() + 72.0))
            .layout(egui::Layout::left_to_right(egui::Align::Min));
        let plate = egui::Frame::new().fill(theme::DEEP.gamma_multiply(0.9)).corner_radius(5).inner_margin(4);
        plate.show(&mut ui.new_child(place), |ui| {
            ui.horizontal(|ui| {
                let (rect, _) = ui.allocate_exact_size(vec2(110.0, 21.0), egui::Sense::hover());
                let (field, name) = typed(ui, rect, ui.id().with("group"), &group, false);
                labelled(field, || "Painted group".into()).on_hover_text("Type a new name to start a group");
                group = name
                    .map(|name| name.trim().to_owned())
                    .filter(|name| !name.is_empty())
                    .unwrap_or(std::mem::take(&mut group));
                let menu = ui.menu_button("Groups", |ui| {
                    egui::ScrollArea::vertical()
                        .show(ui, |ui| groups.into_iter().filter(|name| ui.button(name).clicked()).last())
                        .inner
                });
                group = menu.inner.flatten().unwrap_or(std::mem::take(&mut group));
                for effect in [Effect::Add, Effect::Subtract, Effect::Smooth] {
                    if labelled(ui.add(Button::selectable(self.effect == effect, format!("{effect:?}"))), || {
                        format!("Brush {effect:?}")
                    })
                    .clicked()
                    {
                        self.effect = effect;
                    }
                }
                labelled(ui.add(DragValue::new(&mut self.radius).range(4.0..=400.0).prefix("radius ")), || {
                    "Brush radius".into()
                });
                labelled(
                    ui.add(DragValue::new(&mut self.strength).range(0.01..=1.0).speed(0.005).prefix("strength ")),
                    || "Brush strength".into(),
                );
            })
        });
        if !shows_blend {
            *desk.heat() = Some(group.clone());
        }
        self.group.insert(group).clone()
    }
}

/// Storing one mesh in place of an instance would lose the others that it draws.
fn is_one_mesh(drawn: Option<&(Id, Geometry, DAffine3)>) -> bool {
    drawn.is_some_and(|(_, geometry, _)| geometry.counts().objects == 1)
}
