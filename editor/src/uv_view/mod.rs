//! The UVs of the active node's geometry, over one of its material's maps.

mod layout;

use crate::drawing::shrunk_for_texture;
use crate::session::PanelContext;
use crate::theme;
use crate::widgets::Labelled;
use egui::emath::RectTransform;
use egui::{Button, Color32, ColorImage, Pos2, Rect, Sense, Stroke, StrokeKind, TextureHandle, Ui, Vec2};
use layout::UvLayout;
use nestwire_graph::geometry::{GeometryInternals, MeshCopy};
use nestwire_graph::{Attribute, Geometry, Image, Limits, Texture};

const SQUARE: Rect = Rect::from_min_max(Pos2::ZERO, Pos2::new(1.0, 1.0));
const UV_SETS: u32 = 16;
/// Reaching an object costs as much as listing all before it.
const MAX_OBJECTS: u64 = 10_000;

#[derive(Default)]
pub struct UvView {
    object: u64,
    set: u32,
    /// The name of the map that lies behind the lines.
    map: Option<&'static str>,
    /// In doublings.
    zoom: f32,
    /// From the middle of the square to that of the panel, in UVs.
    pan: Vec2,
    /// With the geometry's serial number, the object and the set that it is of.
    layout: Option<((u64, u64, u32), UvLayout)>,
    texture: Option<(Image, Option<TextureHandle>)>,
}

/// Those of its first material that the set places.
fn maps_of<'a>(copy: &MeshCopy<'a>, set: u32) -> Vec<(&'static str, &'a Texture)> {
    let Some(material) = copy.material(0) else { return Vec::new() };
    let all = [
        ("colour map", &material.base_color_texture),
        ("normal map", &material.normal_texture),
        ("occlusion map", &material.occlusion_texture),
        ("roughness map", &material.metallic_roughness_texture),
        ("emissive map", &material.emissive_texture),
    ];
    let present = all.into_iter().filter_map(|(name, texture)| Some((name, texture.as_deref()?)));
    present.filter(|(_, texture)| texture.uv_set == set).collect()
}

impl UvView {
    pub fn show(&mut self, ui: &mut Ui, context: &mut PanelContext) {
        let node = context.active_node().filter(|node| node.outputs().any(|output| output.name == "geometry"));
        let geometry = node.and_then(|node| context.value_as::<Geometry>(node, "geometry")).unwrap_or_default();
        let objects = geometry.counts().objects.min(MAX_OBJECTS);
        self.object = self.object.min(objects.saturating_sub(1));
        let Some(copy) = geometry.copies().nth(self.object as usize) else {
            ui.centered_and_justified(|ui| ui.weak("Select an object or a modifier to see its UVs."));
            return;
        };
        let uvs_of = |set: u32| copy.mesh.attribute(&Attribute::uv_name(set), 2);
        let sets = Vec::from_iter((0..UV_SETS).filter(|&set| uvs_of(set).is_some()));
        if !sets.contains(&self.set) {
            self.set = sets.first().copied().unwrap_or(0);
        }
        let key = (geometry.serial(), self.object, self.set);
        if self.layout.as_ref().is_none_or(|(known, _)| *known != key) {
            self.layout = uvs_of(self.set).map(|uvs| (key, UvLayout::of(copy.mesh, uvs)));
        }
        let maps = maps_of(&copy, self.set);
        egui::Frame::new()
            .inner_margin(5)
            .show(ui, |ui| ui.horizontal_wrapped(|ui| self.header(ui, objects, &sets, &maps)));
        let image = maps.iter().find(|(name, _)| Some(*name) == self.map).and_then(|(_, own)| own.image.as_ref());
        self.load(ui, image, context.scene.host().limits());
        self.canvas(ui);
    }

    fn header(&mut self, ui: &mut Ui, objects: u64, sets: &[u32], maps: &[(&'static str, &Texture)]) {
        if objects > 1 {
            ui.weak("Object");
            ui.add(egui::DragValue::new(&mut self.object).range(0..=objects - 1).speed(0.1))
                .labelled(|| "Object of UVs".into());
        }
        for &set in sets {
            ui.selectable_value(&mut self.set, set, Attribute::uv_name(set));
        }
        match &self.layout {
            Some((_, layout)) => ui.weak(format!("covers {:.0}% of the square", 100.0 * layout.fill)),
            None => ui.weak("It has no UVs. An Unwrap around it makes some."),
        };
        for &(name, _) in maps {
            if ui.add(Button::selectable(self.map == Some(name), name)).clicked() {
                self.map = if self.map == Some(name) { None } else { Some(name) };
            }
        }
    }

    fn load(&mut self, ui: &Ui, image: Option<&Image>, limits: &Limits) {
        if self.texture.as_ref().map(|(known, _)| known) == image {
            return;
        }
        let upload = |image: &Image| {
            let pixels = shrunk_for_texture(nestwire_nodes::decode_image(image, limits)?.into());
            let shown = ColorImage::from_rgb([pixels.width() as usize, pixels.height() as usize], &pixels.into_rgb8());
            Some(ui.ctx().load_texture("map", shown, Default::default()))
        };
        self.texture = image.map(|image| (image.clone(), upload(image)));
    }

    /// Follows the pointer, and gives the way from UVs to the screen.
    fn navigate(&mut self, ui: &Ui, response: &egui::Response) -> RectTransform {
        let side = |zoom: f32| 0.94 * response.rect.size().min_elem().max(1.0) * zoom.exp2();
        self.pan -= response.drag_delta() / side(self.zoom);
        if let Some(pointer) = response.hover_pos() {
            let before = side(self.zoom);
            let wheel = ui.input(|input| input.smooth_scroll_delta.y / 200.0 + input.zoom_delta().log2());
            self.zoom = (self.zoom + wheel).clamp(-5.0, 10.0);
            self.pan += (pointer - response.rect.center()) * (before.recip() - side(self.zoom).recip());
        }
        if response.double_clicked() {
            self.zoom = 0.0;
            self.pan = Vec2::ZERO;
        }
        let side = side(self.zoom);
        RectTransform::from_to(
            SQUARE,
            Rect::from_center_size(response.rect.center() - self.pan * side, Vec2::splat(side)),
        )
    }

    fn canvas(&mut self, ui: &mut Ui) {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::click_and_drag());
        let to_screen = self.navigate(ui, &response);
        let square = *to_screen.to();
        painter.rect_filled(response.rect, 0, theme::DEEP);
        painter.rect(square, 0, theme::CARD, Stroke::new(1.0, theme::WIDGET), StrokeKind::Outside);
        if let Some((_, Some(texture))) = &self.texture {
            painter.image(texture.id(), square, SQUARE, Color32::WHITE);
        }
        let Some((_, layout)) = &self.layout else { return };
        let inner = Stroke::new(0.6, theme::TEXT.gamma_multiply(if self.texture.is_some() { 0.2 } else { 0.5 }));
        for (lines, stroke) in [(&layout.inner, inner), (&layout.outlines, Stroke::new(1.2, theme::SELECTED))] {
            painter.extend(lines.iter().map(|ends| egui::Shape::line_segment(ends.map(|end| to_screen * end), stroke)));
        }
    }
}
