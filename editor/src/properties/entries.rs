//! A list of settings, one entry for each vertex group, and the fields of the chosen entry under their headings.

use crate::session::{PanelContext, commands};
use crate::value_editor::number_field_within;
use crate::widgets::{Labelled, help_text, pick_one};
use egui::{Button, Ui};
use nestwire_graph::geometry::Meaning;
use nestwire_graph::{Geometry, InputState, Node, RecordField, Type, Value};
use nestwire_nodes::soft::{InEffect, in_effect};
use std::collections::BTreeSet;

const LABEL_SIZE: egui::Vec2 = egui::vec2(112.0, 20.0);

/// The fields that it spells out.
type Entry = Vec<(&'static str, Value)>;

fn get<'a>(entry: &'a [(&str, Value)], name: &str) -> Option<&'a Value> {
    entry.iter().find(|(own, _)| *own == name).map(|(_, value)| value)
}

fn put(entry: &mut Entry, name: &'static str, value: Value) {
    entry.retain(|(own, _)| *own != name);
    entry.insert(entry.partition_point(|(own, _)| *own < name), (name, value));
}

pub fn show(ui: &mut Ui, context: &mut PanelContext, node: Node, state: &InputState) {
    let Value::List(records) = &state.literal else { return };
    let Type::List(Type::Record(types)) = state.value_type else { return };
    let before = Vec::from_iter(
        records.iter().map(|record| if let Value::Record(fields) = record { fields.to_vec() } else { Vec::new() }),
    );
    let mut entries = before.clone();
    let memory = ui.id().with((node.id(), "entry"));
    let geometry = context.value_as::<Geometry>(node, "geometry").unwrap_or_default();
    let attributes = geometry.distinct_meshes().flat_map(|mesh| mesh.groups());
    let mut groups = BTreeSet::new();
    let mut blended = BTreeSet::new();
    for (name, attribute) in attributes {
        if attribute.meaning() == Meaning::Diagnostic {
            blended.insert(name);
        } else {
            groups.insert(name);
        }
    }
    ui.separator();
    let chosen = list(ui, &mut entries, &groups, ui.data(|data| data.get_temp(memory)).unwrap_or(0));
    ui.data_mut(|data| data.insert_temp(memory, chosen));
    let mut is_dragged = false;
    if let Some(entry) = entries.get_mut(chosen) {
        preset_menu(ui, entry, types, state.input.record_fields());
        for part in state.input.record_fields().chunk_by(|a, b| a.part == b.part) {
            egui::CollapsingHeader::new(part[0].part).default_open(true).show_unindented(ui, |ui| {
                is_dragged |= field_grid(ui, context, entry, part, types, &blended);
            });
        }
    }
    if entries != before {
        let records = entries.into_iter().map(|entry| Value::Record(entry.into())).collect();
        context.issue(commands::set(node, state.input.name(), Value::List(records)).draft(is_dragged));
    }
}

/// A new preset shows in full, so it clears the fields that would override it.
fn preset_menu(ui: &mut Ui, entry: &mut Entry, types: &[(&str, Type)], fields: &[RecordField]) {
    let Some((_, Type::Choice(names))) = types.iter().find(|(name, _)| *name == "preset") else { return };
    let before = get(entry, "preset").cloned();
    ui.horizontal(|ui| {
        field_label(ui, "preset", "A material by name. It gives the values under Material, which you may then change.");
        edit_choice(ui, entry, "preset", names, 0).labelled(|| "Entry's preset".into());
    });
    if get(entry, "preset") != before.as_ref() {
        entry.retain(|(name, _)| !fields.iter().any(|field| field.name == *name && field.part == "Material"));
    }
}

/// The fields under one heading. Returns whether one is being dragged.
fn field_grid(
    ui: &mut Ui,
    context: &mut PanelContext,
    entry: &mut Entry,
    fields: &[RecordField],
    types: &[(&str, Type)],
    blended: &BTreeSet<&str>,
) -> bool {
    let mut is_dragged = false;
    let record = Value::Record(entry[..].into());
    let in_effect = in_effect(&record).unwrap_or(InEffect { entry: record, unused: Vec::new() });
    egui::Grid::new(fields[0].part).min_col_width(18.0).show(ui, |ui| {
        for field in fields {
            let value_type = types.iter().find(|(name, _)| *name == field.name).map_or(Type::Float, |(_, own)| *own);
            is_dragged |= field_row(ui, entry, field, value_type, &in_effect);
            if let Some(attribute) = blended.iter().find(|name| name.rsplit('.').next() == Some(field.name)) {
                heat_button(ui, context, attribute);
            }
            ui.end_row();
        }
    });
    is_dragged
}

/// What the buttons of an entry can ask of the list.
enum ListChange {
    Choose(usize),
    SwapWithNext(usize),
    Remove(usize),
}

fn group_of(entry: &Entry) -> String {
    get(entry, "group").and_then(Value::to).unwrap_or_default()
}

/// Returns the entry that is chosen now.
fn list(ui: &mut Ui, entries: &mut Vec<Entry>, groups: &BTreeSet<&str>, mut chosen: usize) -> usize {
    let count = entries.len();
    let mut change = None;
    for (index, entry) in entries.iter_mut().enumerate() {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            if entry_summary(ui, entry, index, index == chosen, groups) {
                change = Some(ListChange::Choose(index));
            }
            if let Some(asked) = order_buttons(ui, index, count) {
                change = Some(asked);
            }
        });
    }
    match change {
        Some(ListChange::Choose(index)) => chosen = index,
        Some(ListChange::SwapWithNext(upper)) => {
            entries.swap(upper, upper + 1);
            if chosen == upper {
                chosen = upper + 1;
            } else if chosen == upper + 1 {
                chosen = upper;
            }
        }
        Some(ListChange::Remove(index)) => {
            entries.remove(index);
        }
        None => {}
    }
    let is_for_all = |entry: &Entry| group_of(entry).is_empty();
    if entries.iter().any(is_for_all) && !entries.iter().all(is_for_all) {
        ui.small("Entries that overlap are averaged. For the points outside a group, choose it and switch Invert on.");
    }
    if ui.button("Add Entry").clicked() {
        chosen = entries.len();
        entries.push(Entry::new());
    }
    chosen.min(entries.len().saturating_sub(1))
}

/// An entry's number, its group, and whether that is inverted. Returns whether the user has chosen the entry.
fn entry_summary(ui: &mut Ui, entry: &mut Entry, index: usize, is_chosen: bool, groups: &BTreeSet<&str>) -> bool {
    let number = index + 1;
    let button = ui.add(Button::selectable(is_chosen, number.to_string()));
    let mut is_picked = button.labelled(|| format!("Entry {number}")).clicked();

    let group = group_of(entry);
    let shown = |name: &str| if name.is_empty() { "All points".into() } else { name.to_owned() };
    let menu = egui::ComboBox::from_id_salt(("group", index)).selected_text(shown(&group)).width(88.0).truncate();
    let menu = menu.show_ui(ui, |ui| {
        for name in [""].into_iter().chain(groups.iter().copied()) {
            if ui.selectable_label(name == group, shown(name)).clicked() {
                put(entry, "group", name.into());
                is_picked = true;
            }
        }
    });
    menu.response.labelled(|| format!("Group of entry {number}"));

    let mut inverts = get(entry, "invert") == Some(&true.into());
    let invert = ui.checkbox(&mut inverts, "Invert").labelled(|| format!("Invert entry {number}"));
    if invert.on_hover_text("For the points outside the group: each counts with 1 minus its weight").changed() {
        put(entry, "invert", inverts.into());
    }
    is_picked
}

fn order_buttons(ui: &mut Ui, index: usize, count: usize) -> Option<ListChange> {
    let mut button = |glyph: &str, verb: &str, is_enabled: bool| {
        let response = ui.add_enabled(is_enabled, Button::new(glyph).small());
        response.labelled(|| format!("{verb} entry {}", index + 1)).on_hover_text(verb).clicked()
    };
    let mut change = None;
    if button("⏶", "Raise", index > 0) {
        change = Some(ListChange::SwapWithNext(index - 1));
    }
    if button("⏷", "Lower", index + 1 < count) {
        change = Some(ListChange::SwapWithNext(index));
    }
    if button("✖", "Remove", true) {
        change = Some(ListChange::Remove(index));
    }
    change
}

fn field_label(ui: &mut Ui, name: &str, description: &str) {
    let layout = egui::Layout::left_to_right(egui::Align::Center);
    ui.allocate_ui_with_layout(LABEL_SIZE, layout, |ui| {
        ui.set_min_size(LABEL_SIZE);
        ui.label(name).on_hover_text(help_text(description));
    });
}

/// Whether it is being dragged. A field that does nothing in this entry is greyed out.
fn field_row(ui: &mut Ui, entry: &mut Entry, field: &RecordField, value_type: Type, in_effect: &InEffect) -> bool {
    let name = field.name;
    let is_used = !in_effect.unused.contains(&name);
    ui.add_enabled_ui(is_used, |ui| field_label(ui, name, field.description));
    let editor = ui.add_enabled_ui(is_used, |ui| match value_type {
        Type::Bool => edit_switch(ui, entry, field),
        Type::Choice(names) => edit_choice(ui, entry, name, names, field.default as usize),
        _ => edit_number(ui, entry, field, in_effect),
    });
    editor.inner.labelled(|| format!("Entry's {name}")).dragged()
}

fn edit_switch(ui: &mut Ui, entry: &mut Entry, field: &RecordField) -> egui::Response {
    let mut is_on = get(entry, field.name).and_then(Value::to).unwrap_or(field.default == 1.0);
    let response = ui.add(egui::Checkbox::without_text(&mut is_on));
    if response.changed() {
        put(entry, field.name, is_on.into());
    }
    response
}

fn edit_choice(
    ui: &mut Ui,
    entry: &mut Entry,
    field: &'static str,
    names: &[&'static str],
    default: usize,
) -> egui::Response {
    let current = match get(entry, field) {
        Some(Value::Choice(name)) => name,
        _ => names[default],
    };
    let menu = egui::ComboBox::from_id_salt(field).selected_text(current).width(96.0);
    let menu = menu.show_ui(ui, |ui| pick_one(ui, names.iter().copied(), current));
    if let Some(picked) = menu.inner.flatten() {
        put(entry, field, Value::Choice(picked));
    }
    menu.response
}

fn edit_number(ui: &mut Ui, entry: &mut Entry, field: &RecordField, in_effect: &InEffect) -> egui::Response {
    let (least, most) = field.range;
    let Value::Record(values) = &in_effect.entry else { return ui.response() };
    let before = get(values, field.name).and_then(Value::to).unwrap_or(field.default);
    let mut number = before;
    let speed = if most <= 1.0 { 0.003 } else { 0.01 * if before > 0.0 { before } else { 0.01 } };
    let editor = number_field_within(ui, &mut number, least..=most).speed(speed).max_decimals(12);
    let response = ui.add_sized([96.0, 20.0], editor);
    if number != before {
        put(entry, field.name, number.into());
    }
    response
}

fn heat_button(ui: &mut Ui, context: &mut PanelContext, attribute: &str) {
    let is_shown = context.heat().as_deref() == Some(attribute);
    let button = ui.add(Button::selectable(is_shown, "👁").small()).labelled(|| format!("Show {attribute}"));
    if button.on_hover_text("Show its blend as a heat map").clicked() {
        context.toggle_heat(attribute);
    }
}
