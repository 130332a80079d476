//! Someone at the editor.

use crate::drawing::Drawing;
use crate::{Editor, Options};
pub use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, Vec2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
pub use glam::{DAffine3, DVec3, dvec3};
pub use nestwire_graph::{Edit, ROOT, Registry, Scene, Value};
use nestwire_graph::{Keep, Node};
use std::time::{Duration, Instant};

/// Only so that a fault ends the test.
const PATIENCE: Duration = Duration::from_secs(60);

pub const COMMAND: Modifiers = Modifiers::COMMAND;

/// Nodes as `Kind id`, with what each holds in braces after it.
pub fn scene_of(kinds: Registry, outline: &str, more: impl FnOnce(&mut Edit) -> nestwire_graph::Result<()>) -> Scene {
    let mut scene = Scene::new(kinds);
    let build = |edit: &mut Edit| {
        let mut words = outline.split_whitespace();
        let mut holders = vec![ROOT];
        let mut last = ROOT;
        while let Some(word) = words.next() {
            match word {
                "{" => holders.push(last),
                "}" => drop(holders.pop()),
                kind => {
                    last = words.next().unwrap();
                    edit.add(kind, last, ROOT)?;
                    edit.nest(last, holders.last().unwrap(), None, Keep::Placement)?;
                }
            }
        }
        more(edit)
    };
    scene.edit(build).unwrap();
    scene.clear_history();
    scene
}

pub struct User {
    pub harness: Harness<'static, Option<Editor>>,
    pointer: Pos2,
    modifiers: Modifiers,
    pub clipboard: String,
    pub window_commands: Vec<egui::ViewportCommand>,
}

impl User {
    pub fn with(outline: &str) -> Self {
        Self::with_inputs(outline, |_| Ok(()))
    }

    pub fn with_inputs(outline: &str, more: impl FnOnce(&mut Edit) -> nestwire_graph::Result<()>) -> Self {
        Self::at(scene_of(nestwire_formats::kinds(), outline, more), Options::default())
    }

    pub fn at(scene: Scene, options: Options) -> Self {
        let mut start = Some((scene, options));
        let pass = move |ui: &mut egui::Ui, editor: &mut Option<Editor>| {
            if let Some((scene, options)) = start.take() {
                *editor = Some(Editor::new(ui.ctx(), scene, options).unwrap());
            }
            editor.as_mut().unwrap().show(ui);
        };
        let harness = Harness::builder().with_size([2000.0, 1400.0]).with_step_dt(0.1).build_ui_state(pass, None);
        let mut user = Self {
            harness,
            pointer: Pos2::ZERO,
            modifiers: Modifiers::NONE,
            clipboard: String::new(),
            window_commands: Vec::new(),
        };
        user.settle();
        user
    }

    pub fn editor(&self) -> &Editor {
        self.harness.state().as_ref().unwrap()
    }

    pub fn editor_mut(&mut self) -> &mut Editor {
        self.harness.state_mut().as_mut().unwrap()
    }

    pub fn drawing(&self) -> &Drawing {
        &self.editor().session.results.drawing
    }

    pub fn scene(&self) -> &Scene {
        self.editor().session.scene()
    }

    /// One frame, with those events.
    pub fn frame(&mut self, events: impl IntoIterator<Item = Event>) {
        self.harness.input_mut().events.extend(events);
        self.harness.step();
        let output = self.harness.output();
        self.window_commands.extend(output.viewport_output.values().flat_map(|window| window.commands.clone()));
        for command in &output.platform_output.commands {
            if let egui::OutputCommand::CopyText(text) = command {
                self.clipboard.clone_from(text);
            }
        }
    }

    pub fn wait_until(&mut self, is_so: impl Fn(&Self) -> bool) {
        let started = Instant::now();
        while !is_so(self) {
            assert!(started.elapsed() < PATIENCE, "it never happened");
            std::thread::sleep(Duration::from_millis(1));
            self.frame([]);
        }
    }

    /// Until everything is evaluated and shown.
    pub fn settle(&mut self) {
        for _ in 0..4 {
            self.wait_until(|user| user.editor().is_idle());
            self.frame([]);
        }
    }

    pub fn sees(&self, label: &str) -> bool {
        self.harness.query_all_by_label(label).next().is_some()
    }

    pub fn sees_text(&self, part: &str) -> bool {
        self.harness.query_all_by_label_contains(part).next().is_some()
    }

    pub fn can_use(&self, label: &str) -> bool {
        !egui_kittest::kittest::NodeT::accesskit_node(&self.harness.get_by_label(label)).is_disabled()
    }

    /// Of several with that label, the one drawn last.
    pub fn rect(&self, label: &str) -> Rect {
        self.harness.query_all_by_label(label).last().unwrap_or_else(|| panic!("nothing is labelled {label:?}")).rect()
    }

    pub fn centre_of(&self, label: &str) -> Pos2 {
        self.rect(label).center()
    }

    /// A place on the canvas with nothing on it.
    pub fn empty_canvas(&self) -> Pos2 {
        self.rect("Canvas").left_bottom() + vec2(12.0, -8.0)
    }

    /// Where a point of the world is on the screen.
    pub fn on_screen(&self, point: DVec3) -> Pos2 {
        self.editor().panels.viewport.camera.project(point).unwrap()
    }

    pub fn hold_keys(&mut self, modifiers: Modifiers) {
        self.modifiers = modifiers;
        self.frame([Event::ModifiersChanged(modifiers)]);
    }

    pub fn point_at(&mut self, at: Pos2) {
        self.pointer = at;
        self.frame([Event::PointerMoved(at)]);
        self.frame([]);
    }

    pub fn button(&mut self, button: PointerButton, pressed: bool) {
        self.frame([Event::PointerButton { pos: self.pointer, button, pressed, modifiers: self.modifiers }]);
    }

    /// Without waiting for what follows.
    pub fn tap(&mut self, at: Pos2, button: PointerButton) {
        self.point_at(at);
        self.button(button, true);
        self.button(button, false);
    }

    pub fn click_at(&mut self, at: Pos2) {
        self.tap(at, PointerButton::Primary);
        self.settle();
    }

    pub fn click(&mut self, label: &str) {
        self.click_at(self.centre_of(label));
    }

    pub fn choose(&mut self, path: &[&str]) {
        for label in path {
            self.click(label);
        }
    }

    pub fn right_click(&mut self, at: Pos2) {
        self.tap(at, PointerButton::Secondary);
        self.settle();
    }

    pub fn select(&mut self, ids: &[&str]) {
        for id in ids {
            self.click(&format!("Row {id}"));
            self.hold_keys(COMMAND);
        }
        self.hold_keys(Modifiers::NONE);
    }

    /// Presses, and moves with the button down.
    pub fn start_drag(&mut self, from: Pos2, to: Pos2) {
        self.point_at(from);
        self.button(PointerButton::Primary, true);
        for step in 1..=4 {
            self.point_at(from.lerp(to, step as f32 / 4.0));
        }
    }

    pub fn end_drag(&mut self) {
        self.button(PointerButton::Primary, false);
        self.settle();
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.start_drag(from, to);
        self.end_drag();
    }

    pub fn wire(&mut self, from: &str, to: &str) {
        self.drag(self.centre_of(from), self.centre_of(to));
    }

    /// Without waiting for what follows.
    pub fn send_key(&mut self, modifiers: Modifiers, key: Key) {
        self.frame([true, false].map(|pressed| Event::Key {
            key,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers,
        }));
    }

    pub fn press_with(&mut self, modifiers: Modifiers, key: Key) {
        self.send_key(modifiers, key);
        self.settle();
    }

    pub fn press(&mut self, key: Key) {
        self.press_with(Modifiers::NONE, key);
    }

    /// Types into what has the focus, and presses Enter.
    pub fn enter(&mut self, text: &str) {
        self.frame([Event::Text(text.into())]);
        self.press(Key::Enter);
    }

    pub fn fill(&mut self, label: &str, text: &str) {
        self.click(label);
        self.enter(text);
    }

    pub fn saved(&self) -> String {
        self.scene().to_ron(".".as_ref()).unwrap()
    }

    /// Does something that must be exactly one undo step of that name, and checks undo and redo of it.
    #[track_caller]
    pub fn step(&mut self, name: &str, act: impl FnOnce(&mut Self)) {
        let before = self.saved();
        let step_before = self.scene().undo_name().map(String::from);
        act(self);
        let after = self.saved();
        assert_eq!(self.scene().undo_name(), Some(name));
        let selection = self.editor().session.selection.ids().clone();
        self.press_with(COMMAND, Key::Z);
        assert_eq!(self.saved(), before);
        assert_eq!(self.scene().undo_name(), step_before.as_deref());
        self.press_with(COMMAND | Modifiers::SHIFT, Key::Z);
        assert_eq!(self.saved(), after);
        self.editor_mut().session.selection.set(selection.iter().cloned());
        self.settle();
        assert_eq!(self.evaluated().check().unwrap(), [""; 0]);
    }

    /// The ids, with what each holds in braces after it.
    pub fn tree(&self) -> String {
        fn held(node: Node) -> String {
            let each = |node: Node| {
                if node.held().len() == 0 { node.id().into() } else { format!("{} {{ {} }}", node.id(), held(node)) }
            };
            Vec::from_iter(node.held().map(each)).join(" ")
        }
        held(self.scene().root())
    }

    pub fn selected(&self) -> String {
        self.editor().session.selection.ids().join(" ")
    }

    pub fn evaluated(&self) -> Scene {
        let mut scene = self.scene().snapshot();
        scene.allow_bodies(true);
        scene
    }

    pub fn get(&self, port: &str) -> Value {
        let (node, port) = port.split_once('.').unwrap();
        self.evaluated().get(node, port).unwrap()
    }

    pub fn matrix(&self, port: &str) -> DAffine3 {
        self.get(port).to().unwrap()
    }

    /// The least and the greatest corner of what the viewport shows.
    pub fn drawn_bounds(&self) -> [DVec3; 2] {
        self.drawing().bounds.unwrap()
    }
}

#[track_caller]
pub fn assert_alike(found: DAffine3, wanted: DAffine3) {
    assert!(found.abs_diff_eq(wanted, 1e-9), "{found} is not {wanted}");
}
