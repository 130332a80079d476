//! A list of settings, one entry for each vertex group, and the fields of the chosen entry under their headings.

use crate::fields::summary;
use crate::session::{Desk, commands};
use crate::widgets::labelled;
use egui::{Button, DragValue, Ui};
use nestwire_graph::{Field, Geometry, Node, RecordField, Type, Value};
use std::collections::BTreeSet;

/// The fields that it spells out.
type Entry = Vec<(&'static str, Value)>;

fn get<'a>(entry: &'a Entry, name: &str) -> Option<&'a Value> {
    entry.iter().find(|(own, _)| *own == name).map(|(_, value)| value)
}

fn put(entry: &mut Entry, name: &'static str, value: Value) {
    entry.retain(|(own, _)| *own != name);
    entry.insert(entry.partition_point(|(own, _)| *own < name), (name, value));
}

pub fn show(ui: &mut Ui, desk: &mut Desk, node: Node, field: &Field) {
    let (Value::List(records), Type::List(Type::Record(types))) = (&field.literal, field.value_type) else { return };
    let before = Vec::from_iter(
        records.iter().map(|record| if let Value::Record(fields) = record { fields.to_vec() } else { Vec::new() }),
    );
    let (mut entries, memory, mut is_dragged) = (before.clone(), ui.id().with((node.id(), "entry")), false);
    let geometry =
        desk.value(node, "geometry").and_then(|value| value.as_ref().ok()?.to::<Geometry>()).unwrap_or_default();
    let attributes = geometry.distinct_meshes().flat_map(|mesh| mesh.attributes()).filter(|(_, own)| own.is_group());
    let (blended, groups): (BTreeSet<&str>, _) =
        attributes.map(|(name, _)| name).partition(|name| name.starts_with(nestwire_nodes::BLENDED_PREFIX));
    ui.separator();
    let chosen = list(ui, &mut entries, &groups, ui.data(|data| data.get_temp(memory)).unwrap_or(0));
    ui.data_mut(|data| data.insert_temp(memory, chosen));
    if let Some(entry) = entries.get_mut(chosen) {
        for part in field.input.record_fields().chunk_by(|a, b| a.part == b.part) {
            egui::CollapsingHeader::new(part[0].part).default_open(true).show_unindented(ui, |ui| {
                egui::Grid::new(part[0].part).min_col_width(18.0).show(ui, |ui| {
                    for own in part {
                        let value_type =
                            types.iter().find(|(name, _)| *name == own.name).map_or(Type::Float, |(_, own)| *own);
                        is_dragged |= row(ui, entry, own, value_type);
                        heat_button(
                            ui,
                            desk,
                            blended.iter().find(|name| name.rsplit('.').next() == Some(own.name)).copied(),
                        );
                        ui.end_row();
                    }
                });
            });
        }
    }
    if entries != before {
        let records = entries.into_iter().map(|entry| Value::Record(entry.into())).collect();
        desk.issue(commands::set(node, field.input.name(), Value::List(records)).draft(is_dragged));
    }
}

/// Returns the entry that is chosen now.
fn list(ui: &mut Ui, entries: &mut Vec<Entry>, groups: &BTreeSet<&str>, mut chosen: usize) -> usize {
    let (count, mut swapped, mut removed) = (entries.len(), None, None);
    for (index, entry) in entries.iter_mut().enumerate() {
        let (number, group) = (index + 1, get(entry, "group").and_then(Value::to::<String>).unwrap_or_default());
        let button = |ui: &mut Ui, text: &str, verb: &str, is_enabled: bool| {
            labelled(ui.add_enabled(is_enabled, Button::new(text).small()), || format!("{verb} entry {number}"))
                .on_hover_text(verb)
                .clicked()
        };
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            if labelled(ui.add(Button::selectable(index == chosen, number.to_string())), || format!("Entry {number}"))
                .clicked()
            {
                chosen = index;
            }
            let shown = |name: &str| if name.is_empty() { "All points".into() } else { name.to_owned() };
            let picker = egui::ComboBox::from_id_salt(("group", index))
                .selected_text(shown(&group))
                .width(104.0)
                .truncate()
                .show_ui(ui, |ui| {
                    for name in [""]
                        .into_iter()
                        .chain(groups.iter().copied())
                        .filter(|name| ui.selectable_label(*name == group, shown(name)).clicked())
                    {
                        put(entry, "group", name.into());
                        chosen = index;
                    }
                });
            labelled(picker.response, || format!("Group of entry {number}"));
            let inverts = get(entry, "invert") == Some(&true.into());
            if labelled(ui.add(Button::selectable(inverts, "1−")), || format!("Invert entry {number}"))
                .on_hover_text("Use 1 minus the weight")
                .clicked()
            {
                put(entry, "invert", (!inverts).into());
            }
            swapped = button(ui, "⏶", "Raise", index > 0).then(|| index - 1).or(swapped);
            swapped = button(ui, "⏷", "Lower", number < count).then_some(index).or(swapped);
            removed = button(ui, "✖", "Remove", true).then_some(index).or(removed);
        });
    }
    if let Some(upper) = swapped {
        entries.swap(upper, upper + 1);
        chosen = if chosen == upper { upper + 1 } else { chosen - usize::from(chosen == upper + 1) };
    }
    entries.drain(removed.map_or(0..0, |index| index..index + 1));
    let is_for_all = |entry: &Entry| get(entry, "group").and_then(Value::to::<String>).unwrap_or_default().is_empty();
    if entries.iter().any(is_for_all) && !entries.iter().all(is_for_all) {
        ui.small("Entries that overlap are averaged. For the points outside a group, choose it and switch 1− on.");
    }
    if ui.button("Add Entry").clicked() {
        chosen = entries.len();
        entries.push(Entry::new());
    }
    chosen.min(entries.len().saturating_sub(1))
}

/// Whether it is being dragged.
fn row(
    ui: &mut Ui,
    entry: &mut Entry,
    field @ &RecordField { name, range: (least, most), .. }: &RecordField,
    value_type: Type,
) -> bool {
    ui.add_sized([104.0, 20.0], egui::Label::new(name).halign(egui::Align::Min)).on_hover_text(field.description);
    let given = get(entry, name).cloned();
    let (response, changed) = match value_type {
        Type::Bool => {
            let mut is_on = given.and_then(|given| given.to()).unwrap_or(field.default == 1.0);
            let response = ui.add(egui::Checkbox::without_text(&mut is_on));
            let changed = response.changed().then(|| is_on.into());
            (response, changed)
        }
        Type::Choice(names) => {
            let current = if let Some(Value::Choice(name)) = given { name } else { names[field.default as usize] };
            let menu = egui::ComboBox::from_id_salt(name).selected_text(current).width(96.0);
            let shown = menu.show_ui(ui, |ui| {
                names.iter().copied().filter(|own| ui.selectable_label(*own == current, *own).clicked()).last()
            });
            (shown.response, shown.inner.flatten().map(Value::Choice))
        }
        _ => {
            let before = given.and_then(|given| given.to()).unwrap_or(field.default);
            let (mut number, speed) = (before, if most == 1.0 { 0.003 } else { 0.01 * before.clamp(0.01, 100.0) });
            let editor = DragValue::new(&mut number)
                .range(least..=most)
                .speed(speed)
                .update_while_editing(false)
                .max_decimals(12);
            let response = ui.add_sized([96.0, 20.0], editor.custom_formatter(|number, _| summary::number(number)));
            (response, (summary::number(number) != summary::number(before)).then(|| number.into()))
        }
    };
    changed.into_iter().for_each(|value| put(entry, name, value));
    labelled(response, || format!("Entry's {name}")).dragged()
}

fn heat_button(ui: &mut Ui, desk: &mut Desk, attribute: Option<&str>) {
    let Some(name) = attribute else { return };
    let is_shown = desk.heat().as_deref() == Some(name);
    if labelled(ui.add(Button::selectable(is_shown, "👁").small()), || format!("Show {name}"))
        .on_hover_text("Show its blend as a heat map")
        .clicked()
    {
        *desk.heat() = (!is_shown).then(|| name.into());
    }
}
