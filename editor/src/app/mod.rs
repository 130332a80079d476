//! The application: menus and panels around a session.

mod breadcrumbs;
mod pacing;
mod panels;
mod perform;
mod search;
mod status;
mod top_bar;

pub use pacing::InputPacer;

use crate::action::{Action, FilePurpose};
use crate::dock::{Dock, Pane};
use crate::files::{Files, Settings};
use crate::graphics_fault::GraphicsFault;
use crate::session::{SceneState, Session, commands};
use crate::{Options, question, theme, value_editor};
use egui::{Context, Event, Frame, Ui};
use nestwire_graph::{Result, Scene, Version};
use panels::Panels;
use search::{Choice, Search, Sought};

/// The whole editor, apart from its window.
pub struct Editor {
    pub(crate) session: Session,
    pub(crate) files: Files,
    pub(crate) panels: Panels,
    pub(crate) pacing: InputPacer,
    pub(crate) fault: GraphicsFault,
    dock: Dock,
    search: Option<Search>,
    examples: &'static [(&'static str, &'static str)],
    /// Actions that wait for a text field to give up what was typed into it.
    deferred: Vec<Action>,
    /// Tells one document from the next.
    origin: Version,
    shows_help: bool,
    title: String,
}

impl Editor {
    /// Fails only if it cannot listen where it is asked to.
    pub fn new(context: &Context, scene: Scene, options: Options) -> Result<Self> {
        theme::install(context);
        let Settings { recent, dock } = options.data_folder.as_deref().map(Settings::read).unwrap_or_default();
        let mut session = Session::new(scene, context);
        if let Some(path) = &options.listen {
            session.listen(path, context)?;
        }
        session.warn(&options.warnings);
        let files = Files::new(options.file.as_deref(), session.scene(), options.data_folder, recent);
        Ok(Self {
            origin: session.scene().origin(),
            session,
            files,
            panels: Panels::default(),
            pacing: InputPacer::default(),
            fault: GraphicsFault::default(),
            dock: dock.completed(),
            search: None,
            examples: options.examples,
            deferred: Vec::new(),
            shows_help: false,
            title: String::new(),
        })
    }

    /// Gives the viewport a device. Without one it does everything but draw the scene.
    pub(crate) fn draw_with(&mut self, state: &eframe::egui_wgpu::RenderState) {
        self.panels.viewport.draw_with(state);
    }

    /// Whether all edits have been evaluated, and all files written.
    pub fn is_idle(&self) -> bool {
        self.session.is_idle() && !self.files.is_busy() && self.deferred.is_empty()
    }

    /// What must go on even while the window is hidden.
    pub fn keep_up(&mut self, context: &Context) {
        self.session.update(context);
        self.follow_graphics_fault();
        self.files.update(context, &mut self.session);
        if self.origin != self.session.scene().origin() {
            self.origin = self.session.scene().origin();
            self.panels.start_over();
        }
        if std::mem::take(&mut self.session.has_imported) {
            self.panels.viewport.frame_when_evaluated();
            if let Some(model) = self.session.selection.active(self.session.scene()) {
                self.panels.tree.fold(model);
                self.panels.graph.fold_import(model);
            }
        }
    }

    fn follow_graphics_fault(&mut self) {
        let failed = self.fault.get().failed.clone();
        if self.fault.get().lost.is_some() {
            self.rescue();
        } else if let Some(cause) = failed {
            self.files.autosave_now();
            self.panels.viewport.stop_drawing(cause, self.fault.clone());
        }
    }

    /// For when the window cannot go on.
    fn rescue(&mut self) {
        if let Some(rescued) = self.files.rescue(&self.session) {
            self.fault.get().rescued = Some(rescued);
        }
    }

    /// One pass over the whole window.
    pub fn show(&mut self, ui: &mut Ui) {
        // An evaluation may keep all other threads busy for seconds.
        nestwire_graph::parallel::alone(|| self.pass(ui));
    }

    fn pass(&mut self, ui: &mut Ui) {
        let context = ui.ctx().clone();
        let before = self.visible_state();
        self.take_input(&context);
        self.panels.graph.try_sockets(&mut self.session);
        self.show_panels(ui);
        self.panels.viewport.show_grab(ui, &mut self.session.panel_context());
        self.show_search(&context);
        if let Some(complaint) = value_editor::take_complaint(&context) {
            self.session.show_error(&complaint);
            context.request_repaint();
        }
        self.files.show(&context, &mut self.session);
        if !self.files.is_asking() {
            self.session.ask_for_consent(&context);
        }
        status::help(&context, &mut self.shows_help);

        let shown_state = SceneState::of(self.session.scene());
        self.carry_out_requests(&context);
        // A second pass lets every panel show an edit in the frame that made it.
        let has_changed = before != self.visible_state();
        if has_changed && !context.input(|input| input.pointer.any_down()) {
            context.request_discard("the document or the selection has changed");
        }
        if has_changed || shown_state != SceneState::of(self.session.scene()) {
            context.request_repaint();
        }
        self.set_title(&context);
    }

    /// Does what the panels, the menus and the keys have asked for in this pass.
    fn carry_out_requests(&mut self, context: &Context) {
        self.panels.timeline.playback.update(context, &mut self.session);
        self.session.collect(context);
        self.session.update(context);
        for action in self.session.take_actions() {
            self.perform(context, action);
            context.request_repaint();
        }
        self.keep_up(context);
    }

    /// What all panels should show a change of in the same frame.
    fn visible_state(&self) -> (Version, u64, Option<crate::Id>) {
        let session = &self.session;
        (session.scene().version_before_draft(), session.selection.revision(), session.module_path.module().cloned())
    }

    fn take_input(&mut self, context: &Context) {
        if self.files.is_asking() || question::is_open(context) || self.search.is_some() {
            return;
        }
        if self.panels.viewport.take_keys_for_grab(context) {
            return;
        }
        let is_typing = context.text_edit_focused();
        self.take_shortcuts(context, is_typing);
        if !is_typing {
            self.take_paste(context);
        }
        for file in context.input(|input| input.raw.dropped_files.clone()) {
            self.files.take_dropped(context, &mut self.session, file.path().into());
        }
    }

    fn take_shortcuts(&mut self, context: &Context, is_typing: bool) {
        let pressed = Action::take_pressed(context, is_typing);
        let due = std::mem::take(&mut self.deferred);
        if is_typing && !pressed.is_empty() {
            context.memory_mut(|memory| memory.stop_text_input());
            context.request_repaint();
            self.deferred = pressed;
        } else if !context.input(|input| input.pointer.any_down()) {
            let is_picking = self.panels.viewport.picker.is_on && self.panels.hovered == Some(Pane::Viewport);
            for action in due.into_iter().chain(pressed) {
                self.session.panel_context().act(if is_picking { action.while_picking() } else { action });
            }
        }
    }

    /// Nodes land under the pointer, if that is over the graph.
    fn take_paste(&mut self, context: &Context) {
        let pasted = |event: &Event| if let Event::Paste(text) = event { Some(text.clone()) } else { None };
        let Some(text) = context.input(|input| input.events.iter().find_map(pasted)) else { return };
        let command = match self.panels.insertion_under_pointer(context) {
            Some(insertion) => self.panels.graph.pinned(commands::paste(text, Some(insertion.position))),
            None => commands::paste(text, None),
        };
        self.session.issue(command);
    }

    fn show_panels(&mut self, ui: &mut Ui) {
        let bar = Frame::new().fill(theme::DEEP).inner_margin(egui::Margin::symmetric(8, 4));
        let mut is_live = self.session.is_live;
        egui::Panel::top("menus").frame(bar).show_separator_line(false).show(ui, |ui| {
            let recent = &self.files.recent;
            let is_writing = self.files.writing.is_some();
            top_bar::TopBar { recent, examples: self.examples, is_live: &mut is_live, is_writing }
                .show(ui, &mut self.session.panel_context());
        });
        self.session.is_live = is_live;
        egui::Panel::bottom("status").frame(bar).show_separator_line(false).exact_size(28.0).show(ui, |ui| {
            status::show(ui, &mut self.session, &self.files, self.panels.hovered, self.panels.viewport.picker.is_on);
        });
        egui::Panel::bottom("timeline").frame(bar).show_separator_line(false).exact_size(38.0).show(ui, |ui| {
            self.panels.timeline.show(ui, &mut self.session.panel_context());
        });
        egui::CentralPanel::no_frame().frame(Frame::new().fill(theme::DEEP)).show(ui, |ui| {
            self.panels.graph.example = self.examples.first().copied();
            self.panels.show(ui, &mut self.dock, &mut self.session.panel_context());
        });
    }

    fn show_search(&mut self, context: &Context) {
        if let Some((at, insertion)) = self.panels.graph.wants_search.take() {
            self.search = Some(Search::new(at, Sought::Kind(Some(insertion))));
        }
        let Some(search) = &mut self.search else { return };
        let Some(choice) = search.show(context, self.session.scene()) else { return };
        let sought = std::mem::replace(&mut search.sought, Sought::Node);
        self.search = None;
        context.memory_mut(|memory| memory.stop_text_input());
        context.request_repaint();
        match (sought, choice) {
            (Sought::Kind(insertion), Choice::Kind(kind)) => self.add(&kind, insertion),
            (_, Choice::Node(id)) => {
                self.session.selection.set([id.clone()]);
                self.panels.graph.frame(self.session.scene(), &[id]);
                self.reveal(Pane::Graph);
            }
            (Sought::Font(node, input, _), Choice::Font(Some(path))) => {
                self.session.issue(commands::link(path, node, input))
            }
            (Sought::Font(node, input, _), Choice::Font(None)) => self.files.pick(FilePurpose::Font(node, input)),
            _ => {}
        }
    }

    /// Brings a panel to the front of its tabs, and out from behind one that is maximised.
    fn reveal(&mut self, pane: Pane) {
        self.dock.reveal(pane);
        self.panels.maximised.take_if(|shown| *shown != pane);
    }

    fn set_title(&mut self, context: &Context) {
        let mark = if self.files.is_unsaved(&self.session) { " *" } else { "" };
        let title = format!("{}{mark} - Nestwire", self.files.name);
        if title != self.title {
            context.send_viewport_cmd(egui::ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        // Neither a panic nor macOS, when it quits the editor from the Dock or logs out, lets it ask first.
        self.rescue();
        let was_shown = !self.title.is_empty();
        if was_shown {
            self.files.remember(|settings| settings.dock = self.dock.clone());
        }
    }
}
