//! The application: menus and panels around a session.

mod action;
mod breadcrumbs;
mod dock;
mod menus;
mod pacing;
mod perform;
mod search;
mod status;

pub use action::Action;
pub use dock::Dock;
pub use menus::node_menu;
pub use pacing::Pacing;

use crate::files::{Files, Settings};
use crate::session::{Session, commands};
use crate::{Options, theme};
use dock::{Pane, Panels};
use egui::{Context, Event, Frame, Ui};
use nestwire_graph::{Result, Scene, Version};
use search::{Answer, Search};

/// The whole editor, apart from its window.
pub struct Editor {
    pub(crate) session: Session,
    pub(crate) files: Files,
    pub(crate) panels: Panels,
    pub(crate) pacing: Pacing,
    dock: Dock,
    search: Option<Search>,
    examples: &'static [(&'static str, &'static str)],
    /// Actions that wait for a field to give up what was typed into it.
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
        options.listen.iter().try_for_each(|path| session.listen(path, context))?;
        session.warn(&options.warnings);
        let files = Files::new(options.file.as_deref(), session.scene(), options.data_folder, recent);
        let (panels, pacing, search, deferred, title) = Default::default();
        Ok(Self {
            origin: session.scene().origin(),
            session,
            files,
            panels,
            pacing,
            dock: dock.completed(),
            search,
            examples: options.examples,
            deferred,
            shows_help: false,
            title,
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
        self.session.keep_up(context);
        self.files.keep_up(context, &mut self.session);
        if std::mem::replace(&mut self.origin, self.session.scene().origin()) != self.origin {
            let Panels { tree, graph, viewport, curves, timeline, .. } = &mut self.panels;
            (*tree, *graph, *curves, *timeline) = Default::default();
            viewport.start_over();
        }
        if std::mem::take(&mut self.session.has_imported) {
            self.panels.viewport.frame_when_evaluated();
        }
    }

    /// One pass over the whole window.
    pub fn show(&mut self, ui: &mut Ui) {
        let context = ui.ctx().clone();
        let before = self.milestone();
        self.take_input(&context);
        self.panels.graph.judge(&mut self.session);
        self.show_panels(ui);
        self.show_search(&context);
        self.files.show(&context, &mut self.session);
        status::help(&context, &mut self.shows_help);

        let passing = |session: &Session| (session.scene().version(), session.scene().frame());
        let drafted = passing(&self.session);
        self.panels.timeline.playback.keep_up(&context, &mut self.session);
        self.session.collect(&context);
        self.session.keep_up(&context);
        for action in self.session.take_actions() {
            self.perform(&context, action);
            context.request_repaint();
        }
        self.keep_up(&context);
        // A second pass lets every panel show an edit in the frame that made it.
        let has_changed = before != self.milestone();
        if has_changed && !context.input(|input| input.pointer.any_down()) {
            context.request_discard("the document or the selection has changed");
        }
        if has_changed || drafted != passing(&self.session) {
            context.request_repaint();
        }
        self.set_title(&context);
    }

    /// What all panels should show a change of in the same frame.
    fn milestone(&self) -> (Version, u64, Option<crate::Id>) {
        let session = &self.session;
        (session.scene().version_before_draft(), session.selection.revision(), session.space.module().cloned())
    }

    fn take_input(&mut self, context: &Context) {
        if self.files.is_asking() || self.search.is_some() {
            return;
        }
        let is_typing = context.text_edit_focused();
        let pressed = Action::take_pressed(context, is_typing);
        let due = std::mem::take(&mut self.deferred);
        if is_typing && !pressed.is_empty() {
            context.memory_mut(|memory| memory.stop_text_input());
            context.request_repaint();
            self.deferred = pressed;
        } else if !context.input(|input| input.pointer.any_down()) {
            due.into_iter().chain(pressed).for_each(|action| self.session.desk().act(action));
        }
        let pasted = |event: &Event| if let Event::Paste(text) = event { Some(text.clone()) } else { None };
        if let Some(text) = context.input(|input| input.events.iter().find_map(pasted)).filter(|_| !is_typing) {
            let pointer = context.pointer_latest_pos().filter(|_| self.panels.hovered == Some(Pane::Graph));
            let command = commands::paste(text, pointer.map(|at| self.panels.graph.spot(at).position));
            self.session.issue(if pointer.is_some() { self.panels.graph.pinned(command) } else { command });
        }
        for file in context.input(|input| input.raw.dropped_files.clone()) {
            self.files.take_dropped(context, &mut self.session, file.path().into());
        }
    }

    fn show_panels(&mut self, ui: &mut Ui) {
        let bar = Frame::new().fill(theme::DEEP).inner_margin(egui::Margin::symmetric(8, 4));
        let mut is_live = self.session.is_live;
        egui::Panel::top("menus").frame(bar).show_separator_line(false).show(ui, |ui| {
            let (recent, is_writing) = (&self.files.recent, self.files.writing.is_some());
            menus::Bar { recent, examples: self.examples, is_live: &mut is_live, is_writing }
                .show(ui, &mut self.session.desk());
        });
        self.session.is_live = is_live;
        egui::Panel::bottom("status").frame(bar).show_separator_line(false).exact_size(28.0).show(ui, |ui| {
            status::show(ui, &mut self.session, &self.files, self.panels.hovered);
        });
        egui::Panel::bottom("timeline").frame(bar).show_separator_line(false).exact_size(38.0).show(ui, |ui| {
            self.panels.timeline.show(ui, &mut self.session.desk());
        });
        egui::CentralPanel::no_frame().frame(Frame::new().fill(theme::DEEP)).show(ui, |ui| {
            self.panels.graph.example = self.examples.first().copied();
            self.dock.show(ui, &mut self.panels, &mut self.session.desk());
        });
    }

    fn show_search(&mut self, context: &Context) {
        if let Some((at, spot)) = self.panels.graph.wants_search.take() {
            self.search = Some(Search::new(at, Some(spot)));
        }
        let Some(answer) = self.search.as_mut().and_then(|search| search.show(context, self.session.scene().kinds()))
        else {
            return;
        };
        let spot = self.search.take().and_then(|search| search.spot);
        context.memory_mut(|memory| memory.stop_text_input());
        context.request_repaint();
        if let Answer::Kind(kind) = answer {
            self.add(&kind, spot);
        }
    }

    fn set_title(&mut self, context: &Context) {
        let title =
            format!("{}{} - Nestwire", self.files.name, if self.files.is_unsaved(&self.session) { " *" } else { "" });
        if title != self.title {
            context.send_viewport_cmd(egui::ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        if !self.title.is_empty() {
            self.files.remember(|settings| settings.dock = self.dock.clone());
        }
    }
}
