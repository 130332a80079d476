//! An attribute as colours on the meshes that have it, and the bar that says what is shown.

use crate::fields::summary;
use crate::session::{Desk, previewable};
use crate::theme;
use crate::widgets::labelled;
use egui::{Rect, Sense, Ui, UiBuilder, vec2};
use glam::Vec3;
use nestwire_graph::{Attribute, Color, Geometry, Item, Mesh, Picture, Result};
use rustc_hash::FxHashMap;

/// An object with more copies than this keeps its colours.
const MOST_COPIES: u64 = 200_000;

/// From cold to hot, in linear light. It gets brighter all the way, so that it reads without telling hues apart.
fn color(share: f32) -> Vec3 {
    const STOPS: [[f32; 3]; 5] =
        [[0.01, 0.015, 0.2], [0.16, 0.02, 0.36], [0.62, 0.04, 0.14], [0.95, 0.3, 0.02], [1.0, 0.9, 0.3]];
    let along = share.clamp(0.0, 1.0) * (STOPS.len() - 1) as f32;
    let from = (along as usize).min(STOPS.len() - 2);
    Vec3::from(STOPS[from]).lerp(STOPS[from + 1].into(), along - from as f32)
}

/// A vector counts by its length.
fn sizes(attribute: &Attribute) -> impl Iterator<Item = f32> {
    attribute.numbers().chunks(attribute.width()).map(|value| match value {
        [single] => *single,
        several => several.iter().map(|number| number * number).sum::<f32>().sqrt(),
    })
}

fn painted(mesh: &Mesh, attribute: &Attribute, [low, high]: [f32; 2]) -> Result<Mesh> {
    let colors = sizes(attribute).flat_map(|size| color((size - low) / (high - low)).extend(1.0).to_array());
    let (mut mesh, is_color) = (mesh.clone(), attribute.width() == 4);
    mesh.set_attribute(
        Attribute::COLOR,
        if is_color { attribute.clone() } else { Attribute::new(attribute.domain(), 4, colors.collect()) },
    )?;
    mesh.set_materials(vec![Some(std::sync::Arc::new(Color::WHITE.into())); mesh.materials().len().max(1)]);
    Ok(mesh)
}

/// Returns the range of the colours, if any mesh has that attribute. Values between 0 and 1 get all of that range.
pub fn paint(picture: &mut Picture, name: &str) -> Result<Option<[f32; 2]>> {
    let find = |mesh: &Mesh| mesh.attributes().find(|(own, _)| *own == name).map(|(_, attribute)| attribute.clone());
    let is_small = |item: &&mut Item| item.geometry.counts().objects <= MOST_COPIES;
    let items = Vec::from_iter(picture.items.iter_mut().filter(is_small));
    let meshes = items.iter().flat_map(|item| item.copies()).map(|copy| (std::ptr::from_ref(copy.mesh), copy.mesh));
    let meshes = Vec::from_iter(
        FxHashMap::from_iter(meshes).into_iter().filter_map(|(key, mesh)| Some((key, mesh, find(mesh)?))),
    );
    let all = meshes.iter().flat_map(|(.., attribute)| sizes(attribute)).map(|size| [size; 2]);
    let Some([low, high]) = all.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]) else { return Ok(None) };
    let is_share = low >= 0.0 && high <= 1.0 && (low == 0.0 || high == low || high - low > 0.2);
    let range = if is_share { [0.0, 1.0] } else { [low, high.max(low.next_up())] };
    let shown =
        meshes.iter().map(|(key, mesh, attribute)| Ok((*key, Geometry::from(painted(mesh, attribute, range)?))));
    let shown: FxHashMap<_, _> = shown.collect::<Result<_>>()?;
    for item in items {
        let copies = || nestwire_graph::geometry::Copies::new(&item.geometry, Default::default(), None);
        let hot = copies().filter_map(|copy| Some((shown.get(&std::ptr::from_ref(copy.mesh))?.clone(), copy.matrix)));
        let hot = Geometry::instances(hot);
        if !hot.is_empty() {
            item.geometry = hot;
        }
    }
    Ok(Some(range))
}

/// Under the toolbar, while the viewport shows something else than the scene. Returns whether it is closed.
pub fn show_bar(ui: &mut Ui, desk: &mut Desk, screen: Rect) -> bool {
    let preview = desk.preview().clone().and_then(|(id, output)| Some((desk.scene.by_id(&id)?, output)));
    if preview.is_none() && desk.heat().is_none() {
        return false;
    }
    let place = UiBuilder::new()
        .max_rect(screen.shrink(6.0).with_min_y(screen.top() + 38.0))
        .layout(egui::Layout::left_to_right(egui::Align::Min));
    let plate = egui::Frame::new().fill(theme::DEEP.gamma_multiply(0.9)).corner_radius(5).inner_margin(4);
    plate.show(&mut ui.new_child(place), |ui| {
        ui.horizontal(|ui| {
            if let Some((node, output)) = preview {
                ui.menu_button(format!("Preview of {}.{output}", node.label()), |ui| {
                    for other in previewable(desk.scene, node).into_iter().filter(|other| ui.button(*other).clicked()) {
                        *desk.preview() = Some((node.shared_id(), other.into()));
                    }
                });
            }
            if let Some(name) = desk.heat() {
                ui.label(format!("Heat map of {name}"));
            }
            if desk.results.heat_range.is_none() && desk.heat().is_some() {
                ui.weak("which nothing has yet");
            }
            if let Some(range) = desk.results.heat_range {
                legend(ui, range);
            }
            if labelled(ui.small_button("✖"), || "Show the scene".into())
                .on_hover_text("Show the scene again")
                .clicked()
            {
                *desk.preview() = None;
                *desk.heat() = None;
            }
        })
    });
    desk.preview().is_none() && desk.heat().is_none()
}

fn legend(ui: &mut Ui, range: [f32; 2]) {
    const STEPS: u8 = 40;
    let [low, high] = range.map(|end| summary::number(end.into()));
    ui.weak(&low);
    let (rect, bar) = ui.allocate_exact_size(vec2(2.0 * f32::from(STEPS), 12.0), Sense::hover());
    for step in (0..STEPS).map(f32::from) {
        let Vec3 { x, y, z } = color(step / f32::from(STEPS - 1));
        ui.painter().rect_filled(rect.with_min_x(rect.left() + 2.0 * step), 0, egui::Rgba::from_rgb(x, y, z));
    }
    labelled(bar, || format!("From {low} to {high}"));
    ui.weak(high);
}
