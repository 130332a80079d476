//! The points, corners, faces and copies of the active node's result, as rows.

use crate::fields::summary;
use crate::session::Desk;
use crate::theme;
use crate::widgets::{counted, labelled, line};
use egui::{Align2, Button, Rect, Sense, Ui, vec2};
use nestwire_graph::geometry::{Copies, MeshCopy};
use nestwire_graph::{Domain, Geometry, Mesh};

const ROW: f32 = 19.0;
const NUMBER: f32 = 66.0;
/// Reaching a copy costs as much as listing all before it.
const MOST_COPIES: u64 = 10_000;

const TABS: [(Option<Domain>, &str, &str); 4] = [
    (Some(Domain::Point), "point", "points"),
    (Some(Domain::Corner), "corner", "corners"),
    (Some(Domain::Face), "face", "faces"),
    (None, "copy", "copies"),
];

#[derive(Default)]
pub struct Spreadsheet {
    /// An index into `TABS`.
    tab: usize,
    copy: u64,
}

struct Column<'a> {
    name: &'a str,
    width: usize,
    is_attribute: bool,
    cells: Box<dyn Fn(usize) -> Vec<String> + 'a>,
}

fn numbers<T: Into<f64> + Copy>(all: &[T]) -> Vec<String> {
    all.iter().map(|&number| summary::number(number.into())).collect()
}

fn column<'a>(name: &'a str, width: usize, cells: impl Fn(usize) -> Vec<String> + 'a) -> Column<'a> {
    Column { name, width, is_attribute: false, cells: Box::new(cells) }
}

fn columns_of(mesh: &Mesh, domain: Domain) -> Vec<Column<'_>> {
    let points_of = |face| {
        Vec::from_iter(mesh.faces().corners()[mesh.faces().range(face)].iter().take(12).map(u32::to_string)).join(" ")
    };
    let mut columns = match domain {
        Domain::Point => vec![column("position", 3, |point| numbers(mesh.positions()[point].as_ref()))],
        Domain::Corner => vec![column("point", 1, |corner| numbers(&[mesh.faces().corners()[corner]]))],
        _ => vec![
            column("points", 3, move |face| vec![points_of(face)]),
            column("material slot", 1, |face| vec![mesh.material_slot(face).to_string()]),
        ],
    };
    for (name, attribute) in mesh.attributes().filter(|(_, attribute)| attribute.domain() == domain) {
        columns.push(Column {
            is_attribute: true,
            ..column(name, attribute.width(), |element| numbers(attribute.get(element)))
        });
    }
    columns
}

fn columns_of_copies<'a>(copies: &'a [MeshCopy]) -> Vec<Column<'a>> {
    vec![
        column("object", 2, |copy| vec![copies[copy].node.unwrap_or_default().into()]),
        column("origin", 3, |copy| numbers(copies[copy].matrix.translation.as_ref())),
        column("points", 1, |copy| vec![copies[copy].mesh.positions().len().to_string()]),
        column("faces", 1, |copy| vec![copies[copy].mesh.faces().len().to_string()]),
    ]
}

impl Spreadsheet {
    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let node =
            desk.selection.active(desk.scene).filter(|node| node.outputs().any(|output| output.name == "geometry"));
        let geometry =
            node.and_then(|node| desk.value(node, "geometry")?.as_ref().ok()?.to::<Geometry>()).unwrap_or_default();
        let copies = || Copies::new(&geometry, Default::default(), None).take(MOST_COPIES as usize);
        let count = geometry.counts().objects;
        self.copy = self.copy.min(count.min(MOST_COPIES).saturating_sub(1));
        let Some(MeshCopy { mesh, .. }) = copies().nth(self.copy as usize) else {
            ui.centered_and_justified(|ui| ui.weak("Select an object or a modifier to see what its geometry carries."));
            return;
        };
        egui::Frame::new().inner_margin(5).show(ui, |ui| ui.horizontal(|ui| self.header(ui, mesh, count)));
        match TABS[self.tab].0 {
            Some(domain) => table(ui, desk, &columns_of(mesh, domain), mesh.count(domain)),
            None => {
                let copies = Vec::from_iter(copies());
                table(ui, desk, &columns_of_copies(&copies), copies.len());
            }
        }
    }

    fn header(&mut self, ui: &mut Ui, mesh: &Mesh, copies: u64) {
        let shown = TABS[self.tab].0;
        for (tab, (domain, one, several)) in TABS.into_iter().enumerate() {
            let text = counted(domain.map_or(copies, |domain| mesh.count(domain) as u64), one, several);
            if ui.add(Button::selectable(shown == domain, text)).clicked() {
                self.tab = tab;
            }
        }
        if copies > 1 && shown.is_some() {
            ui.weak("of copy");
            labelled(
                ui.add(egui::DragValue::new(&mut self.copy).range(0..=copies.min(MOST_COPIES) - 1).speed(0.1)),
                || "Shown copy".into(),
            );
        } else if copies > MOST_COPIES {
            ui.weak(format!("The first {} are listed.", counted(MOST_COPIES, "copy", "copies")));
        }
    }
}

fn table(ui: &mut Ui, desk: &mut Desk, columns: &[Column], rows: usize) {
    let width_of = |column: &Column| (NUMBER * column.width as f32).max(7.0 * column.name.len() as f32) + 12.0;
    let lefts = Vec::from_iter(
        columns.iter().scan(NUMBER, |left, column| Some(std::mem::replace(left, *left + width_of(column)))),
    );
    let whole = NUMBER + columns.iter().map(width_of).sum::<f32>();
    let cell = |row: Rect, at: usize| {
        Rect::from_min_size(row.min + vec2(lefts[at], 0.0), vec2(width_of(&columns[at]) - 6.0, ROW))
    };
    ui.spacing_mut().item_spacing.y = 0.0;
    egui::ScrollArea::horizontal().auto_shrink(false).show(ui, |ui| {
        let (head, _) = ui.allocate_exact_size(vec2(whole, ROW + 4.0), Sense::hover());
        for (at, Column { name, is_attribute, .. }) in columns.iter().enumerate() {
            let is_shown = desk.heat().as_deref() == Some(*name);
            if !is_attribute {
                line(ui.painter(), cell(head, at), Align2::CENTER_CENTER, name, 13.0, theme::WEAK);
            } else if labelled(ui.put(cell(head, at), Button::new(*name).selected(is_shown).truncate()), || {
                format!("Column {name}")
            })
            .on_hover_text("Show it as a heat map")
            .clicked()
            {
                *desk.heat() = (!is_shown).then(|| name.to_string());
            }
        }
        egui::ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW, rows, |ui, shown| {
            for index in shown {
                let (row, response) = ui.allocate_exact_size(vec2(whole, ROW), Sense::hover());
                ui.painter().rect_filled(row, 0, if index % 2 == 0 { theme::CANVAS } else { theme::PANEL });
                line(
                    ui.painter(),
                    row.with_max_x(row.left() + NUMBER - 10.0),
                    Align2::RIGHT_CENTER,
                    &index.to_string(),
                    12.0,
                    theme::WEAK,
                );
                let texts = Vec::from_iter(columns.iter().map(|column| (column.cells)(index)));
                for (at, parts) in texts.iter().enumerate() {
                    for (rect, text) in crate::fields::cells(cell(row, at), parts.len()).zip(parts) {
                        line(ui.painter(), rect, Align2::RIGHT_CENTER, text, 12.0, theme::TEXT);
                    }
                }
                labelled(response, || format!("{index}: {}", texts.concat().join(" ")));
            }
        });
    });
}
