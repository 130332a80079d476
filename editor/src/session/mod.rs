//! The open document, the selection, and the results that the worker has made of them.
//!
//! Commands run at once on the window's own scene, which never runs a node's body. One that needs a body goes to the
//! worker's mirror instead, and later ones wait their turn.

pub mod apply;
mod cage;
pub mod canvas;
mod command;
pub mod commands;
mod exchange;
mod health;
pub mod key_commands;
pub mod module_commands;
mod module_path;
mod named_inputs;
mod panel_context;
mod preview;
mod remote;
pub mod reroutes;
mod results;
pub mod rig_commands;
mod selection;
#[cfg(unix)]
mod socket;
mod spreadsheet_data;
mod worker;

pub use cage::Cage;
pub use command::{Command, Consent, Report};
pub use module_path::ModulePath;
pub use panel_context::{DraftEnd, PanelContext};
pub use preview::previewable;
pub use results::{NodeMessage, Results, SceneState};
pub use selection::Selection;
pub use spreadsheet_data::{SpreadsheetData, SpreadsheetRequest};

use crate::Id;
use crate::action::Action;
use exchange::{Activity, Exchange, Query, Shared};
use nestwire_graph::{Error, ErrorKind, Keep, Monitor, Result, Scene, Version};
use panel_context::Outbox;
use results::DrawOptions;
use std::collections::VecDeque;
use std::mem::take;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

/// An evaluation may finish within this. After that it gives way to a newer value.
const GRACE_PERIOD: Duration = Duration::from_millis(250);

/// A change of the window's scene, which waits while the worker leads.
pub enum Request {
    Run(Command),
    KeepDraft,
    DropDraft,
    Undo,
    Redo,
    Seek(f64),
    Replace(Box<Scene>),
}

/// The last thing that the editor had to say.
pub struct Notice {
    pub text: String,
    pub color: egui::Color32,
}

struct AwaitedCommand {
    is_heavy: bool,
}

pub struct Session {
    scene: Scene,
    pub selection: Selection,
    pub module_path: ModulePath,
    pub results: Results,
    pub is_live: bool,
    pub notice: Option<Notice>,
    /// What the worker is doing.
    pub activity: Option<Activity>,
    /// The file that a remote client has opened or saved.
    pub remote_file: Option<(PathBuf, Version)>,
    /// A document that the user had edited, and that a remote client has put another in place of.
    pub displaced: Option<(Scene, Version)>,
    /// Why a long command was refused, which is worth a dialog.
    pub refusal: Option<Error>,
    consent: Option<Consent>,
    pub has_imported: bool,
    pub monitor: Monitor,
    shared: Arc<Shared>,
    outbox: Outbox,
    requests: VecDeque<Request>,
    query: Query,
    is_drafting: bool,
    has_user_edits: bool,
    /// Set while the worker has a command of the user's.
    awaited: Option<AwaitedCommand>,
    socket: Option<tempfile::TempPath>,
}

impl Session {
    pub fn new(mut scene: Scene, context: &egui::Context) -> Self {
        let mirror = scene.mirror();
        let shared = Arc::<Shared>::default();
        scene.allow_bodies(false);
        let monitor = mirror.monitor();
        let worker = worker::Worker::new(mirror, context.clone());
        let shared_with_worker = shared.clone();
        std::thread::spawn(move || worker.run(&shared_with_worker));
        Self {
            scene,
            selection: Selection::default(),
            module_path: ModulePath::default(),
            results: Results::default(),
            is_live: true,
            notice: None,
            activity: None,
            remote_file: None,
            displaced: None,
            refusal: None,
            consent: None,
            has_imported: false,
            monitor,
            shared,
            outbox: Outbox::default(),
            requests: VecDeque::new(),
            query: Query::default(),
            is_drafting: false,
            has_user_edits: false,
            awaited: None,
            socket: None,
        }
    }

    pub fn listen(&mut self, path: &Path, context: &egui::Context) -> Result<()> {
        #[cfg(unix)]
        let socket = socket::listen(path, *self.scene.host().limits(), self.shared.clone(), context.clone());
        #[cfg(not(unix))]
        let socket = {
            let _ = context;
            Err("this system has no Unix sockets")
        };
        let failed = |cause| Error::new(ErrorKind::Io, format_args!("cannot listen at {}: {cause}", path.display()));
        self.socket = Some(socket.map_err(failed)?);
        Ok(())
    }

    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    pub fn panel_context(&mut self) -> PanelContext<'_> {
        let is_current = self.is_current();
        PanelContext {
            scene: &self.scene,
            results: &self.results,
            is_current,
            selection: &mut self.selection,
            module_path: &self.module_path,
            outbox: &mut self.outbox,
        }
    }

    pub fn is_current(&self) -> bool {
        self.results.evaluated == Some(SceneState::of(&self.scene)) && self.results.draw_options == self.draw_options()
    }

    fn draw_options(&self) -> DrawOptions {
        let Outbox { is_2d, preview, heat, .. } = &self.outbox;
        let preview = preview.clone().filter(|(node, _)| self.scene.by_id(node).is_some());
        let picked_from = if self.outbox.wants_cage { self.selection.ids().last().cloned() } else { None };
        DrawOptions {
            module: self.module_path.module().cloned(),
            is_2d: *is_2d,
            preview,
            heat: heat.clone(),
            picked_from,
        }
    }

    /// Whether nothing waits, on either thread.
    pub fn is_idle(&self) -> bool {
        let exchange = self.shared.lock();
        let is_collected = exchange.results.is_none()
            && exchange.for_window.is_empty()
            && exchange.reports.is_empty()
            && exchange.reloaded.is_empty();
        self.requests.is_empty() && exchange.activity.is_none() && !exchange.has_work() && is_collected
    }

    /// Whether the user has asked for changes that the scene does not have yet.
    pub fn has_pending(&self) -> bool {
        self.awaited.is_some() || self.requests.iter().any(|request| !matches!(request, Request::Seek(_)))
    }

    /// Gives up the document, with whatever was still to be done to it.
    pub fn replace(&mut self, scene: Scene) {
        self.cancel();
        self.requests = [Request::Replace(Box::new(scene))].into();
    }

    pub fn rehearse(&mut self, command: &Command) -> Result<()> {
        command.rehearse(&mut self.scene)
    }

    pub fn take_actions(&mut self) -> Vec<Action> {
        take(&mut self.outbox.actions)
    }

    /// A newer moment of a drag, or a newer frame, takes the place of one that is still waiting.
    pub fn request(&mut self, request: Request) {
        match &request {
            Request::Run(new) if new.is_draft => {
                self.requests
                    .pop_back_if(|last| matches!(last, Request::Run(old) if old.is_draft && old.name == new.name));
                self.is_drafting = true;
            }
            Request::Seek(_) => {
                self.requests.pop_back_if(|last| matches!(last, Request::Seek(_)));
            }
            _ => {}
        }
        self.requests.push_back(request);
    }

    pub fn issue(&mut self, mut command: Command) {
        if command.is_addition
            && let Some(module) = self.module_path.module().cloned()
        {
            command = command.then_on_selected(move |edit, new| match edit.scene().node(new)?.home() {
                Some(_) => Ok(()),
                None => edit.nest(new, &module, None, Keep::Placement),
            });
        }
        self.request(Request::Run(command));
    }

    /// Shows the question of a command that waits for an answer, if there is one.
    pub fn ask_for_consent(&mut self, context: &egui::Context) {
        let Some(consent) = self.consent.take() else { return };
        match crate::question::ask(context, consent.title, &consent.text, &[consent.answer, "Cancel"]) {
            Some("Cancel") => {}
            Some(_) => self.issue(consent.command),
            None => self.consent = Some(consent),
        }
    }

    /// Evaluates those nodes, or everything if there are none.
    pub fn play(&self, nodes: Arc<[Id]>) {
        self.shared.change(|exchange| exchange.play = Some(nodes));
    }

    pub fn cancel(&self) {
        let mut exchange = self.shared.lock();
        if exchange.activity.is_some() {
            exchange.is_halted = true;
            self.monitor.cancel();
        }
    }

    pub fn inform(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), color: crate::theme::TEXT });
    }

    pub fn warn(&mut self, warnings: &[String]) {
        let Some((first, rest)) = warnings.split_first() else { return };
        // The file that they are all about is named once.
        let file = first.split_inclusive(": ").next().unwrap_or_default();
        let mut text = first.clone();
        for warning in rest {
            text.push('\n');
            text.push_str(warning.strip_prefix(file).unwrap_or(warning));
        }
        self.notice = Some(Notice { text, color: crate::theme::WARNING });
    }

    pub fn show_error(&mut self, error: &Error) {
        self.notice = Some(Notice { text: error.to_string(), color: crate::theme::ERROR });
    }

    /// Takes what the panels asked for in this pass.
    pub fn collect(&mut self, context: &egui::Context) {
        for command in take(&mut self.outbox.commands) {
            self.issue(command);
        }
        if let Some(frame) = self.outbox.frame.take() {
            self.request(Request::Seek(frame));
        }
        match take(&mut self.outbox.draft) {
            _ if !self.is_drafting => {}
            DraftEnd::WithDrag => self.end_draft_with_drag(context),
            DraftEnd::NotYet => {}
            DraftEnd::Dropped => {
                self.is_drafting = false;
                self.request(Request::DropDraft);
            }
        }
        self.send_query();
    }

    /// A drag ends with its button, or is cancelled by Escape.
    fn end_draft_with_drag(&mut self, context: &egui::Context) {
        if crate::widgets::is_escape_pressed(context) {
            self.is_drafting = false;
            self.request(Request::DropDraft);
        } else if !context.input(|input| input.pointer.any_down()) {
            self.is_drafting = false;
            self.request(Request::KeepDraft);
        }
    }

    fn send_query(&mut self) {
        let query = Query {
            is_live: self.is_live,
            selection: self.selection.ids().clone(),
            watched_ports: take(&mut self.outbox.watched_ports),
            draw_options: self.draw_options(),
            spreadsheet: self.outbox.spreadsheet.take(),
            wants_health: self.outbox.shows_health,
        };
        if !query.is_same_as(&self.query) {
            self.query = query.clone();
            self.shared.change(|exchange| exchange.query = Some(query));
        }
    }

    /// Catches up with the worker, and carries out the requests whose turn it is.
    pub fn update(&mut self, context: &egui::Context) {
        let shared = self.shared.clone();
        let mut exchange = shared.lock();
        self.follow_worker(&mut exchange);
        self.take_reports(&mut exchange);
        while !exchange.worker_leads
            && let Some(request) = self.requests.pop_front()
        {
            self.carry_out(request, &mut exchange);
        }
        self.scene.report_to(&mut exchange.for_worker);
        exchange.window_waits = !self.requests.is_empty();

        self.activity.clone_from(&exchange.activity);
        if self.should_interrupt(&exchange) {
            self.monitor.cancel();
        }
        if self.activity.is_some() || exchange.has_work() {
            shared.changed.notify_one();
            context.request_repaint_after(GRACE_PERIOD / 2);
        }
        drop(exchange);
        self.selection.refresh(&self.scene);
        self.module_path.refresh(&self.scene, &self.selection);
    }

    /// Takes the worker's edits and its newest results.
    fn follow_worker(&mut self, exchange: &mut Exchange) {
        if exchange.for_window.replaces() && take(&mut self.has_user_edits) {
            self.displaced = Some((self.scene.snapshot(), self.scene.version()));
        }
        if !exchange.for_window.is_empty() {
            self.scene.follow(take(&mut exchange.for_window));
        }
        if let Some(file) = exchange.file.take() {
            self.remote_file = Some(file);
        }
        if let Some(results) = exchange.results.take() {
            exchange.stale_results = Some(std::mem::replace(&mut self.results, results));
        }
    }

    fn take_reports(&mut self, exchange: &mut Exchange) {
        for report in take(&mut exchange.reports) {
            let was_heavy = self.awaited.take().is_some_and(|command| command.is_heavy);
            match report {
                Err(error) if was_heavy && error.kind() != ErrorKind::Cancelled => self.refusal = Some(error),
                report => self.show_report(report),
            }
        }
        if !exchange.reloaded.is_empty() {
            self.reload_libraries(take(&mut exchange.reloaded));
        }
    }

    /// Whether the worker has been evaluating for long, and something newer waits for it.
    fn should_interrupt(&self, exchange: &Exchange) -> bool {
        let is_evaluating = !exchange.worker_leads || exchange.command.is_some();
        let is_outdated = exchange.has_urgent_task() || (self.is_live && !exchange.for_worker.is_empty());
        let is_long = self.activity.as_ref().is_some_and(|activity| activity.since.elapsed() > GRACE_PERIOD);
        is_evaluating && is_outdated && is_long
    }

    /// The ports of a library are part of the document, so following them is a command.
    fn reload_libraries(&mut self, nodes: Vec<String>) {
        let message = format!("Changed on disk: {}", nodes.join(", "));
        let reload = Command::new("Reload libraries", move |edit| {
            edit.relink()?;
            Ok(Report::with_message(message.clone()))
        });
        self.issue(reload.heavy());
    }

    fn carry_out(&mut self, request: Request, exchange: &mut Exchange) {
        match request {
            Request::Run(command) => self.run_or_hand_over(command, exchange),
            Request::Seek(frame) => self.scene.seek(frame).unwrap_or_else(|error| self.show_error(&error)),
            Request::KeepDraft => self.scene.keep_draft(),
            Request::DropDraft => self.scene.drop_draft(),
            Request::Undo => {
                if let Some(text) = self.scene.undo_name().map(|name| format!("Undid {name}")) {
                    self.inform(text);
                } else if self.scene.has_forgotten_steps() {
                    self.inform("Older steps were forgotten, since they took more memory than `undo_bytes` allows");
                }
                self.scene.undo();
            }
            Request::Redo => {
                if let Some(text) = self.scene.redo_name().map(|name| format!("Redid {name}")) {
                    self.inform(text);
                }
                self.scene.redo();
            }
            Request::Replace(scene) => {
                self.scene.replace(*scene);
                self.consent = None;
                self.selection.set([]);
                self.module_path.open(None);
                self.outbox.preview = None;
                self.outbox.heat = None;
                exchange.play = Some(Arc::default());
                exchange.is_halted = false;
            }
        }
    }

    /// The window's scene refuses as cancelled whatever needs a node's body. That, and what is heavy, is the worker's.
    fn run_or_hand_over(&mut self, command: Command, exchange: &mut Exchange) {
        self.has_user_edits = true;
        if !command.is_heavy {
            let report = command.run(&mut self.scene);
            let needs_body = report.as_ref().is_err_and(|error| error.kind() == ErrorKind::Cancelled);
            if !needs_body {
                return self.show_report(report);
            }
        }
        self.awaited = Some(AwaitedCommand { is_heavy: command.is_heavy });
        exchange.command = Some(command);
        exchange.worker_leads = true;
    }

    fn show_report(&mut self, report: Result<Report>) {
        let report = match report {
            Ok(report) => report,
            Err(error) => return self.show_error(&error),
        };
        self.has_imported |= report.has_imported;
        self.consent = report.consent.or(self.consent.take());
        self.notice = None;
        if let Some(message) = report.message {
            self.inform(message);
        }
        self.warn(&report.warnings);
        if let Some(ids) = report.select {
            self.selection.set(ids);
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.shared.change(|exchange| exchange.is_closed = true);
        self.monitor.cancel();
    }
}
