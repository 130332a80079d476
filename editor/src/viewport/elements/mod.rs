//! Picking the points, edges or faces of the active object.
//!
//! What is picked is view state until an operation makes a Pick node of it. While a Pick node is selected, it is that
//! node that is shown and changed.

mod operations;
mod reach;

use super::ViewCamera;
use super::toolbar::{plate, toolbar_row};
use crate::action::{Action, Operation};
use crate::drawing::{Batch, batches_of};
use crate::session::{Cage, Command, PanelContext};
use crate::theme;
use crate::widgets::{Labelled, counted, help_text};
use egui::{Button, PointerButton, Pos2, Rect, Response, StrokeKind, Ui};
use nestwire_graph::{AlphaMode, Color, Domain, Error, IndexLists, Material, Mesh, Result, Scene};
use operations::{Picked, name_of};
use reach::Sight;
use std::sync::Arc;

/// With more points than this, only the picked ones get dots.
const MOST_DOTS: usize = 20_000;

/// What the viewport draws over the scene.
#[derive(Default)]
pub struct Marks {
    /// Its edges are drawn.
    pub cage: Vec<Batch>,
    pub picked: Vec<Batch>,
}

pub struct Picker {
    pub is_on: bool,
    pub marks: Option<Arc<Marks>>,
    cage: Option<Arc<Cage>>,
    /// Whether that is of the selection and the document as they are now.
    is_current: bool,
    picked: Picked,
    box_from: Option<Pos2>,
}

impl Default for Picker {
    fn default() -> Self {
        let picked = Picked { domain: Domain::Face, mask: Vec::new() };
        Self { is_on: false, marks: None, cage: None, is_current: false, picked, box_from: None }
    }
}

impl Picker {
    /// Takes the newest cage. Call it before the scene is drawn.
    pub fn follow(&mut self, context: &mut PanelContext) {
        let known = context.cage(self.is_on);
        self.is_current = known.is_some() && context.is_current;
        match known {
            Some(Ok(cage)) if self.cage.as_ref().is_none_or(|own| !Arc::ptr_eq(own, cage)) => {
                self.take_cage(context.scene, cage)
            }
            Some(Ok(_)) => {}
            // The cage of a new selection is on its way.
            None if self.is_on && context.active_node().is_some() => {}
            _ => {
                self.cage = None;
                self.marks = None;
            }
        }
    }

    fn take_cage(&mut self, scene: &Scene, cage: &Arc<Cage>) {
        let last = self.cage.replace(cage.clone()).filter(|last| last.object == cage.object);
        if let Some(picked) = cage.pick.as_ref().and_then(|id| Picked::of_node(scene.by_id(id)?, cage)) {
            self.picked = picked;
        } else if last.as_ref().is_none_or(|last| last.topology != cage.topology) {
            self.picked = Picked::nothing(&cage.mesh, self.picked.domain);
            // What was just extruded or inset stays picked, for the next step.
            let is_one_more = |last: Arc<Cage>| {
                let below = scene.by_id(&last.source).and_then(|below| below.holder());
                below.is_some_and(|new| {
                    *new.id() == *cage.source && (new.kind().is("Extrude") || new.kind().is("Inset"))
                })
            };
            if last.is_some_and(is_one_more)
                && let Some(top) = cage.mesh.find_attribute("top").filter(|top| top.domain() == Domain::Face)
            {
                let mask = (0..cage.mesh.faces().len()).map(|face| top.get(face)[0] >= 0.5).collect();
                self.picked = Picked { domain: Domain::Face, mask }.on(&cage.mesh, self.picked.domain);
            }
        }
        self.mark();
    }

    /// Returns whether the pointer is its own.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        context: &mut PanelContext,
        camera: &ViewCamera,
        view: &Response,
        sees_through: bool,
    ) -> bool {
        if !self.is_on {
            return false;
        }
        plate()
            .show(&mut toolbar_row(ui, camera.screen, 1), |ui| ui.horizontal_wrapped(|ui| self.show_bar(ui, context)));
        let Some(cage) = self.cage.clone() else { return false };
        let Some(sight) = Sight::new(&cage, camera, sees_through) else { return false };
        let modifiers = ui.input(|input| input.modifiers);
        if view.drag_started_by(PointerButton::Primary) && !modifiers.alt {
            self.box_from = ui.input(|input| input.pointer.press_origin());
        }
        let Some(pointer) = ui.pointer_interact_pos() else { return false };
        let domain = self.picked.domain;
        let elements = if let Some(from) = self.box_from {
            let area = Rect::from_two_pos(from, pointer);
            ui.painter().rect(area, 0, theme::ACCENT.gamma_multiply(0.2), (1.0, theme::TEXT), StrokeKind::Inside);
            if ui.input(|input| input.pointer.primary_down()) {
                return true;
            }
            self.box_from = None;
            sight.within(area, domain)
        } else if view.double_clicked() || view.clicked() && modifiers.alt {
            sight.under(pointer, Domain::Edge).map_or(Vec::new(), |edge| reach::loop_through(&cage.mesh, edge, domain))
        } else if view.clicked() {
            Vec::from_iter(sight.under(pointer, domain))
        } else {
            return false;
        };
        let takes_out =
            modifiers.command || modifiers.shift && matches!(elements[..], [only] if self.picked.mask[only]);
        if !modifiers.shift && !modifiers.command {
            self.picked.mask.fill(false);
        }
        for element in elements {
            self.picked.mask[element] = !takes_out;
        }
        self.changed().into_iter().for_each(|command| context.issue(command));
        ui.request_repaint();
        true
    }

    /// Whether a click is for the elements, and not for another object.
    pub fn has_cage(&self) -> bool {
        self.cage.is_some()
    }

    fn show_bar(&mut self, ui: &mut Ui, context: &mut PanelContext) {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.spacing_mut().button_padding.x = 5.0;
        let Some(cage) = self.cage.clone() else {
            let error = context.cage(true).and_then(|cage| cage.as_ref().err()).map(Error::to_string);
            ui.label(help_text(error.as_deref().unwrap_or("Click an object to pick its points, edges or faces.")));
            return;
        };
        for domain in [Domain::Point, Domain::Edge, Domain::Face] {
            let button = ui.add(Button::selectable(self.picked.domain == domain, name_of(domain)));
            let help = "Click or drag a box; Shift adds and Ctrl takes out. Double-click an edge for its loop. Alt+drag orbits.";
            if button.labelled(|| format!("Pick {}", name_of(domain))).on_hover_text(help).clicked() {
                self.picked = self.picked.on(&cage.mesh, domain);
                self.changed().into_iter().for_each(|command| context.issue(command));
                ui.request_repaint();
            }
        }
        let count = self.picked.indices().count() as u64;
        let makers = [Operation::Bevel, Operation::Extrude, Operation::Inset, Operation::Delete, Operation::Mask];
        let makers = if cage.pick.is_some() { &[][..] } else { &makers };
        for &operation in [Operation::Linked].iter().chain(makers) {
            let action = Action::Picked(operation);
            let help = match operation {
                Operation::Mask => "Make a Pick node, to wire to any mask".into(),
                _ => action.shortcut(ui.ctx()),
            };
            let button = ui.add_enabled(count > 0, Button::new(format!("{operation:?}")));
            if button.labelled(|| format!("{operation:?} picked")).on_hover_text(help).clicked() {
                context.act(action);
            }
        }
        ui.weak(counted(count, "picked", "picked"));
    }

    /// Returns the command that it takes, if any.
    pub fn operate(&mut self, operation: Operation) -> Result<Option<Command>> {
        let cage = self
            .cage
            .clone()
            .ok_or_else(|| Error::refused("Pick some points, edges or faces first: P over the viewport."))?;
        let Picked { domain, mask } = &self.picked;
        let mask = match operation {
            Operation::All => vec![true; mask.len()],
            Operation::None => vec![false; mask.len()],
            Operation::Linked => reach::linked(&cage.mesh, mask, *domain),
            _ if cage.pick.is_some() => {
                return Err(Error::refused("This changes an earlier pick. For a new step, select the object."));
            }
            _ if !self.is_current => return Err(Error::refused("The last step has not been evaluated yet.")),
            _ => return self.picked.command(operation, &cage).map(Some),
        };
        self.picked = Picked { domain: *domain, mask }.on(&cage.mesh, *domain);
        Ok(self.changed())
    }

    /// Returns the command for a Pick node that is being changed.
    fn changed(&mut self) -> Option<Command> {
        self.mark();
        let cage = self.cage.as_ref()?;
        Some(self.picked.store_in(cage, cage.pick.clone()?))
    }

    fn mark(&mut self) {
        let Some(cage) = &self.cage else { return };
        let mut picked = Vec::new();
        if self.picked.domain == Domain::Point && cage.mesh.positions().len() <= MOST_DOTS {
            let mut rest =
                Picked { domain: Domain::Point, mask: self.picked.mask.iter().map(|is_picked| !is_picked).collect() };
            cage.mesh.links().for_each(|(follower, _)| rest.mask[follower] = false);
            picked.extend(marks_of(cage, &rest, Color::BLACK));
        }
        picked.extend(marks_of(cage, &self.picked, Color([1.0, 0.38, 0.04, 0.6])));
        self.marks = Some(Arc::new(Marks { cage: cage.batches.clone(), picked }));
    }
}

/// Those elements alone, each with points of its own.
fn marks_of(cage: &Cage, picked: &Picked, color: Color) -> Vec<Batch> {
    let mut positions = Vec::new();
    let mut faces = IndexLists::default();
    let mut lines = IndexLists::default();
    for element in picked.indices() {
        let first = positions.len() as u32;
        let alone = [element as u32];
        let points = match picked.domain {
            Domain::Face => cage.mesh.faces().get(element),
            Domain::Edge => &cage.mesh.adjacency().edges()[element],
            _ => &alone[..],
        };
        positions.extend(points.iter().map(|&point| cage.mesh.positions()[point as usize]));
        match picked.domain {
            Domain::Face => faces.push(first..positions.len() as u32),
            Domain::Edge => lines.push(first..positions.len() as u32),
            _ => {}
        }
    }
    let mut material = Material::from(color);
    material.unlit = true;
    material.alpha_mode = AlphaMode::Blend;
    Mesh::with_lines(positions, faces, lines).map_or(Vec::new(), |mesh| batches_of(mesh, cage.world, Some(material)))
}
