//! The status bar, and the page of mouse controls.

use crate::dock::Pane;
use crate::files::Files;
use crate::session::Session;
use crate::theme;
use crate::widgets::{counted, prose};
use egui::{Align, Button, Label, Layout, RichText, Ui};
use std::time::Duration;

/// Progress that comes and goes faster than this would only flicker.
const NOTICEABLE: Duration = Duration::from_millis(200);

const CONTROLS: [(Pane, &[(&str, &str)]); 7] = [
    (Pane::UVs, &[("Drag", "pan"), ("Wheel", "zoom"), ("Double-click", "see the whole square")]),
    (Pane::Spreadsheet, &[("Click a column", "show it as a heat map")]),
    (
        Pane::Viewport,
        &[
            ("Click", "select"),
            ("Drag", "orbit, or pan in 2D"),
            ("Shift+drag", "pan"),
            ("Wheel", "zoom"),
            ("G, R or S", "move, turn or scale"),
            ("Then X, Y or Z, and a number", "along an axis, by that much"),
            ("Ctrl", "snap"),
            ("Esc", "cancel a drag"),
        ],
    ),
    (
        Pane::Graph,
        &[
            ("Right-click", "add"),
            ("Ctrl+Space", "maximise"),
            ("Middle- or right-drag", "pan"),
            ("Wheel", "zoom"),
            ("Drag a socket", "wire"),
            ("Drag", "box select"),
            ("Ctrl+right-drag", "cut wires"),
            ("Double-click a wire", "reroute"),
            ("Double-click a module", "enter it"),
        ],
    ),
    (
        Pane::Tree,
        &[
            ("Drag", "nest or reorder"),
            ("Shift on dropping", "keep the world pose"),
            ("Double-click", "rename"),
            ("Ctrl- or Shift-click", "select several"),
        ],
    ),
    (
        Pane::Curves,
        &[
            ("Drag a key", "move it"),
            ("Shift", "one way only"),
            ("Double-click", "add a key"),
            ("Drag", "box select"),
            ("Middle- or right-drag", "pan"),
            ("Wheel", "zoom time"),
            ("Ctrl+wheel", "zoom values"),
        ],
    ),
    (
        Pane::Properties,
        &[
            ("Drag a number", "change it"),
            ("Shift", "finely"),
            ("Click", "type, also arithmetic"),
            ("Tab", "next number"),
        ],
    ),
];

const WHILE_PICKING: &[(&str, &str)] = &[
    ("Click or drag", "pick"),
    ("Shift", "add"),
    ("Double-click", "loop"),
    ("L", "linked"),
    ("E, I, Ctrl+B, X", "extrude, inset, bevel, delete"),
    ("Alt+drag", "orbit"),
    ("P", "end"),
];

pub fn show(ui: &mut Ui, session: &mut Session, files: &Files, hovered: Option<Pane>, is_picking: bool) {
    let controls = match CONTROLS.iter().find(|(pane, _)| Some(*pane) == hovered) {
        Some((Pane::Viewport, _)) if is_picking => WHILE_PICKING,
        Some((_, controls)) => controls,
        None => &[],
    };
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        totals(ui, session.results.drawing.counts);
        failures(ui, session);
        if let Some(task) = &files.writing
            && progress(ui, &task.title, *files.frames_done.lock())
        {
            task.monitor.cancel();
        }
        evaluation(ui, session);
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| message(ui, session, controls));
    });
}

fn totals(ui: &mut Ui, counts: nestwire_graph::Counts) {
    let objects = counted(counts.objects, "object", "objects");
    let vertices = counted(counts.vertices, "vertex", "vertices");
    let faces = counted(counts.faces, "face", "faces");
    ui.weak(format!("{objects}  ·  {vertices}  ·  {faces}"));
}

/// The worker's progress, or else whether the results are out of date.
fn evaluation(ui: &mut Ui, session: &Session) {
    if let Some(activity) = &session.activity
        && activity.since.elapsed() > NOTICEABLE
    {
        if progress(ui, &activity.title, session.monitor.progress()) {
            session.cancel();
        }
    } else if !session.is_current() && (!session.is_live || session.is_idle()) {
        if ui.small_button("Evaluate All").clicked() {
            session.play(Default::default());
        }
        ui.colored_label(theme::WARNING, "Out of date");
    }
}

fn failures(ui: &mut Ui, session: &mut Session) {
    let diagnostics = session.results.diagnostics.clone();
    if !diagnostics.failed.is_empty() {
        let text =
            RichText::new(counted(diagnostics.failed.len() as u64, "node failed", "nodes failed")).color(theme::ERROR);
        if ui.add(Button::new(text).frame(false)).on_hover_text("Click to select").clicked() {
            session.selection.set(diagnostics.failed.iter().cloned());
        }
    }
}

/// Whether the user cancels.
fn progress(ui: &mut Ui, title: &str, (done, found): (u64, u64)) -> bool {
    let is_cancelled = ui.small_button("Cancel").clicked();
    if found > 1 {
        ui.add(egui::ProgressBar::new(done as f32 / found as f32).desired_width(120.0).desired_height(8.0));
        ui.weak(format!("{done} of {found}"));
    }
    ui.label(format!("{title}…"));
    is_cancelled
}

fn message(ui: &mut Ui, session: &mut Session, controls: &[(&str, &str)]) {
    let problem = session.results.problem.as_ref().map(|text| (text, theme::WARNING));
    if let Some((text, color)) = session.notice.as_ref().map(|notice| (&notice.text, notice.color)).or(problem) {
        let shown = prose(&text.replace('\n', "  ·  "), 13.5, color);
        if ui.add(Label::new(shown).truncate().sense(egui::Sense::CLICK)).clicked() {
            session.notice = None;
        }
    } else {
        let hints = Vec::from_iter(controls.iter().map(|(gesture, effect)| format!("{gesture}: {effect}")));
        ui.add(Label::new(RichText::new(hints.join("      ")).weak()).truncate());
    }
}

pub fn help(context: &egui::Context, is_open: &mut bool) {
    let window = egui::Window::new("Mouse Controls").open(is_open).collapsible(false).resizable(false);
    let window = window.vscroll(true).default_height((context.content_rect().height() - 100.0).min(760.0));
    window.pivot(egui::Align2::CENTER_CENTER).default_pos(context.content_rect().center()).show(context, |ui| {
        egui::Grid::new("controls").spacing([24.0, 2.0]).show(ui, |ui| {
            for (pane, controls) in CONTROLS {
                for (index, (gesture, effect)) in controls.iter().enumerate() {
                    ui.strong(if index == 0 { format!("{pane:?}") } else { String::new() });
                    ui.label(*gesture);
                    ui.weak(*effect);
                    ui.end_row();
                }
            }
        });
        ui.separator();
        ui.weak("The menus show the keys. Drag a panel by its tab to dock it elsewhere.");
    });
}
