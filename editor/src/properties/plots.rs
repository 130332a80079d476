//! Lists that are easier to drag than to type: a gradient as a bar, and points or keys as a curve.

use super::table::Change;
use crate::value_editor::{paint_gradient, span_of};
use crate::widgets::{Labelled, has_pointer_moved, line};
use crate::{summary, theme};
use egui::{Align2, Color32, Pos2, Rect, Sense, Ui, Vec2, vec2};
use glam::{DVec2, dvec2};
use nestwire_graph::{Color, InputState, Node, PortType, Type};
use nestwire_nodes::animation::curve::{Interpolation, Key};
use nestwire_nodes::{Gradient, Stop};
use nestwire_protocol::actions::Keyed;

/// More could not be told apart.
const MOST_POINTS: usize = 100;
const HELP: &str = "Drag a dot to move it, and right-click to remove it. A click elsewhere adds one.";

#[derive(Clone, Copy)]
enum PointEdit {
    Move(usize, DVec2),
    Add(DVec2),
    Remove(usize),
}

pub fn show(ui: &mut Ui, node: Node, state: &InputState) -> Option<Change> {
    let name = state.input.name();
    let (list, edit) = if state.value_type == Vec::<Stop>::TYPE {
        let mut stops: Vec<Stop> = state.literal.to()?;
        // A Ramp that gives only its `value` is a curve, and its colours mean nothing.
        let reads = |output| node.readers().any(|(.., own)| own == output);
        let edit = if reads("value") && !reads("color") {
            grey_curve(ui, name, &mut stops)
        } else {
            gradient_bar(ui, name, &mut stops)
        }?;
        (stops.into(), edit)
    } else if state.value_type == Vec::<DVec2>::TYPE {
        let mut points: Vec<DVec2> = state.literal.to()?;
        let edit = outline(ui, name, &mut points)?;
        (points.into(), edit)
    } else {
        let keyed = Keyed::of(node).filter(|keyed| keyed.curve.value_type() == Type::Float && name == "keys")?;
        let mut keys = keyed.curve.keys().to_vec();
        let edit = key_curve(ui, name, &keyed, &mut keys)?;
        (keys.into(), edit)
    };
    Some((Ok(list), matches!(edit, PointEdit::Move(..))))
}

/// Carries an edit out on a list that keeps at least one item. `at` makes an item of a point and, if any, an old one.
fn apply<T>(edit: PointEdit, items: &mut Vec<T>, index_of_new: usize, at: impl Fn(DVec2, Option<&T>) -> T) {
    match edit {
        PointEdit::Move(index, to) => items[index] = at(to, Some(&items[index])),
        PointEdit::Add(point) => items.insert(index_of_new, at(point, None)),
        PointEdit::Remove(index) if items.len() > 1 => drop(items.remove(index)),
        PointEdit::Remove(_) => {}
    }
}

fn index_by(edit: PointEdit, places: impl Iterator<Item = f64>) -> usize {
    let PointEdit::Add(new) = edit else { return 0 };
    places.filter(|place| *place <= new.x).count()
}

fn gradient_bar(ui: &mut Ui, name: &str, stops: &mut Vec<Stop>) -> Option<PointEdit> {
    let [low, high] = span_of(stops);
    let plot = Plot::allocate(ui, name, 40.0, [dvec2(low, 0.0), dvec2(high, 1.0)]);
    let [low, high] = plot.bounds.map(|corner| corner.x);
    paint_gradient(ui.painter(), plot.rect.with_min_y(plot.rect.top() - 5.0), stops, [low, high]);
    let edit = plot.dots(ui, stops.iter().map(|stop| (dvec2(stop.at, 0.0), summary::swatch(stop.color))))?;
    let gradient = Gradient::new(stops.clone());
    let index = index_by(edit, stops.iter().map(|stop| stop.at));
    apply(edit, stops, index, |to, old| Stop { at: to.x, color: old.map_or(gradient.color_at(to.x), |old| old.color) });
    Some(edit)
}

fn grey_curve(ui: &mut Ui, name: &str, stops: &mut Vec<Stop>) -> Option<PointEdit> {
    let points = Vec::from_iter(stops.iter().map(|stop| dvec2(stop.at, stop.color.0[..3].iter().sum::<f64>() / 3.0)));
    let plot = Plot::allocate(ui, name, 120.0, bounds_of(points.iter().copied().chain([DVec2::ZERO, DVec2::ONE])));
    let gradient = Gradient::new(stops.clone());
    plot.graph(ui, |at| gradient.color_at(at).0[..3].iter().sum::<f64>() / 3.0);
    let edit = plot.dots(ui, points.iter().map(|&point| (point, theme::SELECTED)))?;
    let index = index_by(edit, stops.iter().map(|stop| stop.at));
    apply(edit, stops, index, |to, _| Stop { at: to.x, color: Color::rgb(to.y, to.y, to.y) });
    Some(edit)
}

fn key_curve(ui: &mut Ui, name: &str, keyed: &Keyed, keys: &mut Vec<Key>) -> Option<PointEdit> {
    let points = Vec::from_iter(keys.iter().map(|key| dvec2(key.frame, key.value[0])));
    let plot =
        Plot::allocate(ui, name, 120.0, bounds_of(points.iter().copied().chain([DVec2::ZERO, dvec2(24.0, 1.0)])));
    plot.graph(ui, |frame| keyed.curve.channels_at(frame).x);
    let edit = plot.dots(ui, points.iter().map(|&point| (point, theme::KEY)))?;
    let between = match edit {
        // A key keeps its place in the order, so that the drag keeps hold of it.
        PointEdit::Move(index, _) => [index.checked_sub(1), Some(index + 1)].map(|other| Some(keys.get(other?)?.frame)),
        _ => [None; 2],
    };
    let index = index_by(edit, keys.iter().map(|key| key.frame));
    let interpolation = keys.get(index.saturating_sub(1)).map_or(Interpolation::Cubic, |key| key.interpolation);
    let model = Key { interpolation, ..Key::default() };
    apply(edit, keys, index, |to, old| {
        let old = old.unwrap_or(&model);
        let frame = to.x.round() + 0.0;
        let is_free = between[0].is_none_or(|before| before < frame) && between[1].is_none_or(|after| frame < after);
        Key { frame: if is_free { frame } else { old.frame }, value: vec![to.y], ..old.clone() }
    });
    Some(edit)
}

fn outline(ui: &mut Ui, name: &str, points: &mut Vec<DVec2>) -> Option<PointEdit> {
    const HEIGHT: f32 = 150.0;
    // Shapes keep their proportions.
    let [low, high] = bounds_of(points.iter().copied());
    let room = dvec2((ui.available_width() - 2.0 * MARGIN).into(), (HEIGHT - 2.0 * MARGIN).into());
    let reach = room * ((high - low) / room).max_element().max(1e-4) * 0.55;
    let plot = Plot::allocate(ui, name, HEIGHT, [low.midpoint(high) - reach, low.midpoint(high) + reach]);
    ui.painter()
        .line(points.iter().take(MOST_POINTS).map(|&point| plot.to_screen(point)).collect(), (1.5, theme::TEXT));
    let edit = plot.dots(ui, points.iter().map(|&point| (point, theme::SELECTED)))?;
    let detour = |index: usize, new: DVec2| match (index.checked_sub(1).map(|before| points[before]), points.get(index))
    {
        (Some(before), Some(&after)) => before.distance(new) + new.distance(after) - before.distance(after),
        (Some(end), None) | (None, Some(&end)) => end.distance(new),
        (None, None) => 0.0,
    };
    let index = match edit {
        PointEdit::Add(new) => (0..=points.len()).min_by(|&a, &b| detour(a, new).total_cmp(&detour(b, new)))?,
        _ => 0,
    };
    apply(edit, points, index, |to, _| to);
    Some(edit)
}

fn bounds_of(points: impl Iterator<Item = DVec2>) -> [DVec2; 2] {
    points.map(|point| [point; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or([-DVec2::ONE, DVec2::ONE])
}

const MARGIN: f32 = 9.0;

/// A rectangle of the panel that stands for one of numbers.
struct Plot<'a> {
    name: &'a str,
    id: egui::Id,
    rect: Rect,
    bounds: [DVec2; 2],
    clicked_at: Option<Pos2>,
}

impl<'a> Plot<'a> {
    /// Its bounds hold still while the button is down.
    fn allocate(ui: &mut Ui, name: &'a str, height: f32, bounds: [DVec2; 2]) -> Self {
        let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::CLICK);
        let response = response.labelled(|| format!("Plot of {name}")).on_hover_text(HELP);
        let id = ui.id().with((name, "plot"));
        let is_held = ui.input(|input| input.pointer.primary_down());
        let bounds = if is_held { ui.data(|data| data.get_temp(id)).unwrap_or(bounds) } else { bounds };
        ui.data_mut(|data| data.insert_temp(id, bounds));
        ui.painter().rect_filled(area, 3, theme::DEEP);
        let clicked_at = if response.clicked() { response.interact_pointer_pos() } else { None };
        Self { name, id, rect: area.shrink(MARGIN), bounds, clicked_at }
    }

    fn to_screen(&self, point: DVec2) -> Pos2 {
        let share = ((point - self.bounds[0]) / (self.bounds[1] - self.bounds[0])).as_vec2();
        self.rect.lerp_inside(vec2(share.x, 1.0 - share.y))
    }

    /// With no more digits than the screen tells apart.
    fn to_numbers(&self, at: Pos2) -> DVec2 {
        let size = self.bounds[1] - self.bounds[0];
        let share = (self.rect.expand(MARGIN).clamp(at) - self.rect.min) / self.rect.size();
        let exact = self.bounds[0] + size * dvec2(share.x.into(), (1.0 - share.y).into());
        let steps_in_one = size.map(|length| 10f64.powf((200.0 / length).log10().floor()));
        (exact * steps_in_one).round() / steps_in_one + 0.0
    }

    fn graph(&self, ui: &Ui, function: impl Fn(f64) -> f64) {
        const STEPS: u8 = 120;
        let [low, high] = self.bounds;
        let across = (0..=STEPS).map(|step| low.x + (high.x - low.x) * f64::from(step) / f64::from(STEPS));
        let painter = ui.painter().with_clip_rect(self.rect.expand(MARGIN));
        painter.line(across.map(|x| self.to_screen(dvec2(x, function(x)))).collect(), (1.5, theme::TEXT));
        for (corner, align) in [(low, Align2::RIGHT_BOTTOM), (high, Align2::LEFT_TOP)] {
            line(&painter, self.rect, align, &summary::number(corner.y), 10.5, theme::WEAK);
        }
    }

    fn dots(&self, ui: &Ui, dots: impl Iterator<Item = (DVec2, Color32)>) -> Option<PointEdit> {
        let mut edit = self.clicked_at.map(|at| PointEdit::Add(self.to_numbers(at)));
        for (index, (point, color)) in dots.enumerate().take(MOST_POINTS) {
            let at = self.to_screen(point);
            let dot = ui.interact(
                Rect::from_center_size(at, Vec2::splat(14.0)),
                self.id.with(index),
                Sense::CLICK | Sense::DRAG,
            );
            let dot = dot.labelled(|| format!("Dot {index} of {}", self.name));
            ui.painter().circle(at, 5.0 + f32::from(dot.hovered()), color, (1.5, Color32::WHITE));
            if dot.secondary_clicked() {
                edit = Some(PointEdit::Remove(index));
            } else if dot.dragged() && has_pointer_moved(ui) {
                edit = dot.interact_pointer_pos().map(|to| PointEdit::Move(index, self.to_numbers(to)));
            }
        }
        edit
    }
}
