//! The elements of the active node's geometry, as rows. Only the rows in sight cost anything.

mod columns;
mod table;

use crate::session::{PanelContext, SpreadsheetData, SpreadsheetRequest};
use crate::theme;
use crate::widgets::{Labelled, counted};
use egui::{Button, Ui};
use nestwire_graph::Domain;

/// Reaching an object costs as much as listing all before it.
const MAX_OBJECTS: u64 = 10_000;

struct Tab {
    /// Without one, it lists the objects: every drawn mesh, however deep in a copy it lies.
    domain: Option<Domain>,
    one: &'static str,
    several: &'static str,
}

const TABS: [Tab; 6] = [
    Tab { domain: Some(Domain::Point), one: "point", several: "points" },
    Tab { domain: Some(Domain::Edge), one: "edge", several: "edges" },
    Tab { domain: Some(Domain::Corner), one: "corner", several: "corners" },
    Tab { domain: Some(Domain::Face), one: "face", several: "faces" },
    Tab { domain: Some(Domain::Copy), one: "copy", several: "copies" },
    Tab { domain: None, one: "object", several: "objects" },
];

#[derive(Default)]
pub struct Spreadsheet {
    /// An index into `TABS`.
    tab: usize,
    /// The one whose points, edges, corners and faces are listed.
    object: u64,
}

impl Spreadsheet {
    pub fn show(&mut self, ui: &mut Ui, context: &mut PanelContext) {
        let node = context.active_node().filter(|node| node.outputs().any(|output| output.name == "geometry"));
        let domain = TABS[self.tab].domain;
        let request = node.map(|node| SpreadsheetRequest { node: node.shared_id(), object: self.object, domain });
        let Some(data) = request.and_then(|request| context.spreadsheet_data(request)) else {
            ui.centered_and_justified(|ui| ui.weak("Select an object or a modifier to see what its geometry carries."));
            return;
        };
        egui::Frame::new().inner_margin(5).show(ui, |ui| ui.horizontal_wrapped(|ui| self.header(ui, data)));
        match (domain, &data.copies) {
            (None, _) => {
                let objects = Vec::from_iter(data.geometry.copies().take(MAX_OBJECTS as usize));
                table::show(ui, context, &columns::of_objects(&objects), objects.len());
            }
            (Some(Domain::Copy), Some(Err(error))) => {
                ui.colored_label(theme::WARNING, format!("The copies cannot be listed: {error}"));
            }
            (Some(domain), _) => {
                if let Some(rows) = data.count(domain) {
                    table::show(ui, context, &columns::of_domain(data, domain), rows);
                }
            }
        }
    }

    fn header(&mut self, ui: &mut Ui, data: &SpreadsheetData) {
        let objects = data.geometry.counts().objects;
        let shown = TABS[self.tab].domain;
        for (index, tab) in TABS.iter().enumerate() {
            let count = match tab.domain {
                Some(domain) => data.count(domain).map(|count| count as u64),
                None => Some(objects),
            };
            let text = count.map_or(tab.several.into(), |count| counted(count, tab.one, tab.several));
            if ui.add(Button::selectable(shown == tab.domain, text)).clicked() {
                self.tab = index;
                ui.request_repaint();
            }
        }
        let last = objects.min(MAX_OBJECTS) - 1;
        self.object = self.object.min(last);
        match shown {
            None if objects > MAX_OBJECTS => {
                ui.weak(format!("The first {} are listed.", counted(MAX_OBJECTS, "object", "objects")));
            }
            Some(domain) if domain != Domain::Copy && objects > 1 => {
                ui.weak("of object");
                let chooser = ui.add(egui::DragValue::new(&mut self.object).range(0..=last).speed(0.1));
                if chooser.labelled(|| "Shown object".into()).changed() {
                    ui.request_repaint();
                }
            }
            _ => {}
        }
    }
}
