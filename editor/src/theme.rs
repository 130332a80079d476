//! Colours and spacing.

use egui::{Color32, CornerRadius, FontId, Stroke, TextStyle, vec2};
use nestwire_graph::{Kind, Type};

const fn rgb(hex: u32) -> Color32 {
    let [_, red, green, blue] = hex.to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

pub const DEEP: Color32 = rgb(0x15171b);
pub const CANVAS: Color32 = rgb(0x1b1d22);
pub const PANEL: Color32 = rgb(0x24272d);
pub const CARD: Color32 = rgb(0x2d3138);
pub const WIDGET: Color32 = rgb(0x3d424c);
const HOVERED: Color32 = rgb(0x505764);
pub const TEXT: Color32 = rgb(0xe2e5ea);
pub const WEAK: Color32 = rgb(0x969daa);
pub const ACCENT: Color32 = rgb(0x35629c);
pub const SELECTED: Color32 = rgb(0xffa63d);
pub const NESTING: Color32 = rgb(0xe8dcc0);
pub const FIELD: Color32 = rgb(0xff7ac8);
/// A wire that names a node without nesting it.
pub const REFERENCE: Color32 = rgb(0xb98cff);
pub const CODE: Color32 = rgb(0xd6e6a8);
pub const ERROR: Color32 = rgb(0xff7068);
pub const WARNING: Color32 = rgb(0xf0c850);
pub const KEY: Color32 = rgb(0xf2d24b);
pub const AXES: [Color32; 3] = [rgb(0xf0525c), rgb(0x86d045), rgb(0x4a94f8)];

pub fn install(context: &egui::Context) {
    context.set_fonts(fonts());
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        set_sizes(style);
        set_colors(&mut style.visuals);
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.35;
        // A blinking cursor would keep an idle editor painting.
        style.visuals.text_cursor.blink = false;
    });
}

/// Only the monospaced font has arrows, which messages about loops use, so the other falls back on it.
fn fonts() -> egui::FontDefinitions {
    let mut fonts = egui::FontDefinitions::default();
    if let Some(monospace) = fonts.families[&egui::FontFamily::Monospace].first().cloned() {
        fonts.families.entry(egui::FontFamily::Proportional).or_default().push(monospace);
    }
    fonts
}

fn set_sizes(style: &mut egui::Style) {
    style.text_styles.insert(TextStyle::Body, FontId::proportional(13.5));
    style.text_styles.insert(TextStyle::Button, FontId::proportional(13.5));
    style.text_styles.insert(TextStyle::Small, FontId::proportional(11.5));
    style.spacing.button_padding = vec2(7.0, 3.0);
    style.spacing.interact_size.y = 21.0;
    style.spacing.tooltip_width = 380.0;
}

fn set_colors(visuals: &mut egui::Visuals) {
    visuals.panel_fill = PANEL;
    visuals.window_fill = CARD;
    visuals.extreme_bg_color = DEEP;
    visuals.error_fg_color = ERROR;
    visuals.warn_fg_color = WARNING;
    visuals.weak_text_color = Some(WEAK);
    visuals.selection.bg_fill = ACCENT;
    visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);

    let widgets = &mut visuals.widgets;
    widgets.noninteractive.fg_stroke.color = TEXT;
    widgets.noninteractive.bg_stroke.color = WIDGET;
    fill_widget(&mut widgets.inactive, WIDGET);
    fill_widget(&mut widgets.hovered, HOVERED);
    fill_widget(&mut widgets.open, HOVERED);
    fill_widget(&mut widgets.active, ACCENT);
}

fn fill_widget(widget: &mut egui::style::WidgetVisuals, fill: Color32) {
    widget.bg_fill = fill;
    widget.weak_bg_fill = fill;
    widget.fg_stroke.color = TEXT;
    widget.corner_radius = CornerRadius::same(3);
    widget.expansion = 0.0;
}

/// For sockets and their wires.
pub fn of_type(value_type: Type) -> Color32 {
    match value_type {
        Type::List(item) => of_type(*item),
        Type::Object => NESTING,
        Type::Bool => rgb(0xc4b4e8),
        Type::Int => rgb(0x6aa86e),
        Type::Float => rgb(0xa8b2c0),
        Type::Vec2 => rgb(0x8fb4f0),
        Type::Vec3 => rgb(0x7f82f0),
        Type::Color => rgb(0xe0d040),
        Type::Matrix => rgb(0xe89050),
        Type::Text | Type::Choice(_) => rgb(0x68c0f0),
        Type::Geometry => rgb(0x22d0a4),
        Type::Material => rgb(0xf07c78),
        Type::Texture | Type::Image => rgb(0xd08c48),
        _ => WEAK,
    }
}

/// For a node's title bar, and its dot in the tree.
pub fn of_kind(kind: &Kind) -> Color32 {
    if kind.is_modifier() {
        return rgb(0x3468b0);
    }
    match kind.family() {
        "Fields" | "Mesh Fields" | "Sampling" => rgb(0x9a3c6c),
        "Primitives" | "Curves" | "Volumes" => rgb(0x23806c),
        "Surfaces" => rgb(0x9c4a50),
        "Stage" => rgb(0x8c742c),
        "Modules" => rgb(0x8a4a8c),
        "Drawing" => rgb(0x2c7890),
        "Animation" => rgb(0x6c7a2c),
        _ if kind.holds() => rgb(0x96602e),
        _ => rgb(0x5c549c),
    }
}
