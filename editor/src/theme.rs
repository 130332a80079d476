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
pub const FIELD: Color32 = rgb(0x3d424c);
pub const TEXT: Color32 = rgb(0xe2e5ea);
pub const WEAK: Color32 = rgb(0x969daa);
pub const ACCENT: Color32 = rgb(0x35629c);
pub const SELECTED: Color32 = rgb(0xffa63d);
pub const NESTING: Color32 = rgb(0xe8dcc0);
pub const ERROR: Color32 = rgb(0xff7068);
pub const WARNING: Color32 = rgb(0xf0c850);
pub const KEY: Color32 = rgb(0xf2d24b);
pub const AXES: [Color32; 3] = [rgb(0xf0525c), rgb(0x86d045), rgb(0x4a94f8)];

pub fn install(context: &egui::Context) {
    // Only the monospaced font has arrows, which messages about loops use.
    let mut fonts = egui::FontDefinitions::default();
    let fallbacks = fonts.families[&egui::FontFamily::Monospace].clone();
    fonts.families.entry(egui::FontFamily::Proportional).or_default().extend(fallbacks.into_iter().take(1));
    context.set_fonts(fonts);
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        for text in [TextStyle::Body, TextStyle::Button] {
            style.text_styles.insert(text, FontId::proportional(13.5));
        }
        style.text_styles.insert(TextStyle::Small, FontId::proportional(11.5));
        style.spacing.button_padding = vec2(7.0, 3.0);
        style.spacing.interact_size.y = 21.0;
        style.spacing.tooltip_width = 380.0;
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.35;

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, CARD, DEEP);
        (visuals.error_fg_color, visuals.warn_fg_color, visuals.weak_text_color) = (ERROR, WARNING, Some(WEAK));
        (visuals.selection.bg_fill, visuals.selection.stroke) = (ACCENT, Stroke::new(1.0, Color32::WHITE));
        // A blinking cursor would keep an idle editor painting.
        visuals.text_cursor.blink = false;
        let widgets = &mut visuals.widgets;
        (widgets.noninteractive.fg_stroke.color, widgets.noninteractive.bg_stroke.color) = (TEXT, FIELD);
        let lit = rgb(0x505764);
        for (widget, fill) in [
            (&mut widgets.inactive, FIELD),
            (&mut widgets.hovered, lit),
            (&mut widgets.open, lit),
            (&mut widgets.active, ACCENT),
        ] {
            (widget.bg_fill, widget.weak_bg_fill, widget.fg_stroke.color) = (fill, fill, TEXT);
            (widget.corner_radius, widget.expansion) = (CornerRadius::same(3), 0.0);
        }
    });
}

/// For sockets and their wires.
pub fn of_type(value_type: Type) -> Color32 {
    match value_type {
        Type::List(item) => of_type(*item),
        Type::Object => NESTING,
        Type::Bool => rgb(0xd9a0dc),
        Type::Int => rgb(0x6aa86e),
        Type::Float => rgb(0xa8b2c0),
        Type::Vec2 => rgb(0x8fb4f0),
        Type::Vec3 => rgb(0x7f82f0),
        Type::Color => rgb(0xe0d040),
        Type::Matrix => rgb(0xd0509c),
        Type::Text | Type::Choice(_) => rgb(0x68c0f0),
        Type::Geometry => rgb(0x22d0a4),
        Type::Material => rgb(0xf07c78),
        Type::Texture | Type::Image => rgb(0xd08c48),
        _ => WEAK,
    }
}

/// For a node's title bar, and its dot in the tree.
pub fn of_kind(kind: &Kind) -> Color32 {
    match kind.family() {
        _ if kind.is_modifier() => rgb(0x3468b0),
        "Fields" => rgb(0x9a3c6c),
        "Primitives" | "Curves" => rgb(0x23806c),
        "Surfaces" => rgb(0x9c4a50),
        "Stage" => rgb(0x8c742c),
        "Modules" => rgb(0x8a4a8c),
        "Drawing" => rgb(0x2c7890),
        "Animation" => rgb(0x6c7a2c),
        _ if kind.holds() => rgb(0x96602e),
        _ => rgb(0x5c549c),
    }
}
