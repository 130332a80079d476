//! The open document, the selection, and the results that the worker has made of them.
//!
//! Commands run at once on the window's own scene, which never runs a node's body. One that needs a body goes to the
//! worker's mirror instead, and later ones wait their turn.

mod command;
pub mod commands;
mod desk;
mod exchange;
pub mod key_commands;
pub mod module_commands;
mod preview;
mod remote;
mod results;
pub mod rig_commands;
mod selection;
#[cfg(unix)]
mod socket;
mod space;
mod worker;

pub use command::{Command, Report};
pub use desk::Desk;
pub use preview::previewable;
pub use results::{Note, Results};
pub use selection::Selection;
pub use space::Space;

use crate::Id;
use crate::app::Action;
use desk::Outbox;
use exchange::{Activity, Exchange, Shared, Wishes};
use nestwire_graph::{Error, ErrorKind, Keep, Monitor, Result, Scene, Version};
use results::{State, Subject};
use std::collections::VecDeque;
use std::mem::take;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

/// An evaluation may finish within this. After that it gives way to a newer value.
const SHORT: Duration = Duration::from_millis(250);

pub enum Order {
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

pub struct Session {
    scene: Scene,
    pub selection: Selection,
    pub space: Space,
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
    pub has_imported: bool,
    pub monitor: Monitor,
    shared: Arc<Shared>,
    outbox: Outbox,
    orders: VecDeque<Order>,
    wishes: Wishes,
    is_drafting: bool,
    has_user_edits: bool,
    /// Set while the worker has a command of the user's, to whether that is heavy.
    awaited: Option<bool>,
    socket: Option<tempfile::TempPath>,
}

impl Session {
    pub fn new(mut scene: Scene, context: &egui::Context) -> Self {
        let (mirror, shared) = (scene.mirror(), Arc::<Shared>::default());
        scene.allow_bodies(false);
        let (monitor, worker, theirs) =
            (mirror.monitor(), worker::Worker::new(mirror, context.clone()), shared.clone());
        std::thread::spawn(move || worker.run(&theirs));
        let (selection, results, outbox, orders, wishes) = Default::default();
        let (notice, activity, remote_file, socket) = Default::default();
        Self {
            scene,
            selection,
            space: Space::default(),
            results,
            is_live: true,
            notice,
            activity,
            remote_file,
            monitor,
            shared,
            outbox,
            orders,
            wishes,
            is_drafting: false,
            awaited: None,
            has_user_edits: false,
            displaced: None,
            refusal: None,
            has_imported: false,
            socket,
        }
    }

    pub fn listen(&mut self, path: &Path, context: &egui::Context) -> Result<()> {
        #[cfg(unix)]
        let socket = socket::listen(path, self.shared.clone(), context.clone());
        #[cfg(not(unix))]
        let socket = Err((context, "this system has no Unix sockets").1);
        let failed = |cause| Error::new(ErrorKind::Io, format_args!("cannot listen at {}: {cause}", path.display()));
        self.socket = Some(socket.map_err(failed)?);
        Ok(())
    }

    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    pub fn desk(&mut self) -> Desk<'_> {
        let is_current = self.is_current();
        Desk {
            scene: &self.scene,
            results: &self.results,
            is_current,
            selection: &mut self.selection,
            space: &self.space,
            outbox: &mut self.outbox,
        }
    }

    pub fn is_current(&self) -> bool {
        self.results.evaluated == Some(State::of(&self.scene)) && self.results.subject == self.subject()
    }

    fn subject(&self) -> Subject {
        let Outbox { is_sheet, preview, heat, .. } = &self.outbox;
        let preview = preview.clone().filter(|(node, _)| self.scene.by_id(node).is_some());
        Subject { module: self.space.module().cloned(), is_sheet: *is_sheet, preview, heat: heat.clone() }
    }

    /// Whether nothing waits, on either thread.
    pub fn is_idle(&self) -> bool {
        let exchange = self.shared.lock();
        let is_collected = exchange.results.is_none()
            && exchange.for_window.is_empty()
            && exchange.reports.is_empty()
            && exchange.reloaded.is_empty();
        self.orders.is_empty() && exchange.activity.is_none() && !exchange.has_news() && is_collected
    }

    /// Whether the user has asked for changes that the scene does not have yet.
    pub fn has_pending(&self) -> bool {
        self.awaited.is_some() || self.orders.iter().any(|order| !matches!(order, Order::Seek(_)))
    }

    /// Gives up the document, with whatever was still to be done to it.
    pub fn replace(&mut self, scene: Scene) {
        self.cancel();
        self.orders = [Order::Replace(Box::new(scene))].into();
    }

    pub fn rehearse(&mut self, command: &Command) -> Result<()> {
        command.rehearse(&mut self.scene)
    }

    pub fn take_actions(&mut self) -> Vec<Action> {
        take(&mut self.outbox.actions)
    }

    pub fn order(&mut self, order: Order) {
        let is_draft_of =
            |name: &str, order: &Order| matches!(order, Order::Run(own) if own.is_draft && own.name == name);
        if let Order::Run(Command { is_draft: true, name, .. }) = &order {
            self.orders.pop_back_if(|last| is_draft_of(name, last));
            self.is_drafting = true;
        }
        if matches!(order, Order::Seek(_)) {
            self.orders.pop_back_if(|last| matches!(last, Order::Seek(_)));
        }
        self.orders.push_back(order);
    }

    pub fn issue(&mut self, mut command: Command) {
        if let Some(module) = self.space.module().filter(|_| command.is_addition).cloned() {
            command = command.then(move |edit, new| match edit.scene().node(new)?.home() {
                Some(_) => Ok(()),
                None => edit.nest(new, &module, None, Keep::Placement),
            });
        }
        self.order(Order::Run(command));
    }

    /// Evaluates those nodes, or everything if there are none.
    pub fn play(&self, nodes: Arc<[Id]>) {
        self.shared.tell(|exchange| exchange.play = Some(nodes));
    }

    pub fn cancel(&self) {
        let mut exchange = self.shared.lock();
        if exchange.activity.is_some() {
            exchange.is_halted = true;
            self.monitor.cancel();
        }
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), color: crate::theme::TEXT });
    }

    pub fn warn(&mut self, warnings: &[String]) {
        let Some((first, rest)) = warnings.split_first() else { return };
        // The file that they are all about is named once.
        let file = first.split_inclusive(": ").next().unwrap_or_default();
        let text = rest.iter().fold(first.clone(), |text, next| text + "\n" + next.strip_prefix(file).unwrap_or(next));
        self.notice = Some(Notice { text, color: crate::theme::WARNING });
    }

    pub fn complain(&mut self, error: &Error) {
        self.notice = Some(Notice { text: error.to_string(), color: crate::theme::ERROR });
    }

    /// Takes what the panels asked for in this pass. A drag ends with its button, or is cancelled by Escape.
    pub fn collect(&mut self, context: &egui::Context) {
        take(&mut self.outbox.commands).into_iter().for_each(|command| self.issue(command));
        if let Some(frame) = self.outbox.frame.take() {
            self.order(Order::Seek(frame));
        }
        let (is_cancelled, is_held) =
            context.input(|input| (input.key_pressed(egui::Key::Escape), input.pointer.any_down()));
        if (is_cancelled || !is_held) && take(&mut self.is_drafting) {
            self.order(if is_cancelled { Order::DropDraft } else { Order::KeepDraft });
        }
        let wishes = Wishes {
            is_live: self.is_live,
            selection: self.selection.ids().clone(),
            probes: take(&mut self.outbox.probes),
            subject: self.subject(),
        };
        let last = &self.wishes;
        if wishes.is_live != last.is_live
            || !Arc::ptr_eq(&wishes.selection, &last.selection)
            || (&wishes.probes, &wishes.subject) != (&last.probes, &last.subject)
        {
            self.wishes = wishes.clone();
            self.shared.tell(|exchange| exchange.wishes = Some(wishes));
        }
    }

    /// Catches up with the worker, and carries out the orders whose turn it is.
    pub fn keep_up(&mut self, context: &egui::Context) {
        let shared = self.shared.clone();
        let mut exchange = shared.lock();
        if exchange.for_window.replaces() && take(&mut self.has_user_edits) {
            self.displaced = Some((self.scene.snapshot(), self.scene.version()));
        }
        if !exchange.for_window.is_empty() {
            self.scene.follow(take(&mut exchange.for_window));
        }
        for report in take(&mut exchange.reports) {
            match (self.awaited.take(), report) {
                (Some(true), Err(error)) if error.kind() != ErrorKind::Cancelled => self.refusal = Some(error),
                (_, report) => self.hear(report),
            }
        }
        if !exchange.reloaded.is_empty() {
            self.hear_of_reload(take(&mut exchange.reloaded));
        }
        self.remote_file = exchange.file.take().or(self.remote_file.take());
        if let Some(results) = exchange.results.take() {
            exchange.litter = Some(std::mem::replace(&mut self.results, results));
        }
        while let Some(order) = self.orders.pop_front_if(|_| !exchange.worker_leads) {
            self.carry_out(order, &mut exchange);
        }
        self.scene.report_to(&mut exchange.for_worker);
        exchange.window_waits = !self.orders.is_empty();

        self.activity.clone_from(&exchange.activity);
        let is_evaluating = !exchange.worker_leads || exchange.command.is_some();
        let is_outdated = exchange.has_errand() || self.is_live && !exchange.for_worker.is_empty();
        if is_evaluating
            && is_outdated
            && self.activity.as_ref().is_some_and(|activity| activity.since.elapsed() > SHORT)
        {
            self.monitor.cancel();
        }
        if self.activity.is_some() || exchange.has_news() {
            shared.news.notify_one();
            context.request_repaint_after(SHORT / 2);
        }
        drop(exchange);
        self.selection.refresh(&self.scene);
        self.space.refresh(&self.scene, &self.selection);
    }

    /// The ports of a library are part of the document, so following them is a command.
    fn hear_of_reload(&mut self, nodes: Vec<String>) {
        let remark = format!("Changed on disk: {}", nodes.join(", "));
        let report = move |()| Report { remark: Some(remark.clone()), ..Report::default() };
        self.issue(Command::new("Reload libraries", move |edit| edit.relink().map(&report)).heavy());
    }

    fn carry_out(&mut self, order: Order, exchange: &mut Exchange) {
        match order {
            Order::Run(command) => {
                self.has_user_edits = true;
                let needs_body =
                    |report: &Result<Report>| report.as_ref().is_err_and(|error| error.kind() == ErrorKind::Cancelled);
                match (!command.is_heavy).then(|| command.run(&mut self.scene)).filter(|report| !needs_body(report)) {
                    Some(report) => self.hear(report),
                    None => {
                        (self.awaited, exchange.command, exchange.worker_leads) =
                            (Some(command.is_heavy), Some(command), true)
                    }
                }
            }
            Order::Seek(frame) => self.scene.seek(frame).unwrap_or_else(|error| self.complain(&error)),
            Order::KeepDraft => self.scene.keep_draft(),
            Order::DropDraft => self.scene.drop_draft(),
            Order::Undo => {
                if let Some(text) = self.scene.undo_name().map(|name| format!("Undid {name}")) {
                    self.say(text);
                }
                self.scene.undo();
            }
            Order::Redo => {
                if let Some(text) = self.scene.redo_name().map(|name| format!("Redid {name}")) {
                    self.say(text);
                }
                self.scene.redo();
            }
            Order::Replace(scene) => {
                self.scene.replace(*scene);
                self.selection.set([]);
                self.space.open(None);
                (self.outbox.preview, self.outbox.heat) = (None, None);
                (exchange.play, exchange.is_halted) = (Some(Arc::default()), false);
            }
        }
    }

    fn hear(&mut self, report: Result<Report>) {
        match report {
            Ok(Report { select, warnings, remark, has_imported }) => {
                self.has_imported |= has_imported;
                self.notice = None;
                if let Some(remark) = remark {
                    self.say(remark);
                }
                self.warn(&warnings);
                if let Some(ids) = select {
                    self.selection.set(ids);
                }
            }
            Err(error) => self.complain(&error),
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.shared.tell(|exchange| exchange.is_closed = true);
        self.monitor.cancel();
    }
}
