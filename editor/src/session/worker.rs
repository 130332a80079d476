//! The thread that evaluates. It has a mirror of the scene, so the panels never wait for it.

use super::Command;
use super::exchange::{Activity, Exchange, Shared, Wishes};
use super::remote::{Call, Clients};
use super::results::{Results, State, Subject};
use crate::Id;
use crate::viewport::{Bone, DrawingBuilder, Marker, heat};
use nestwire_graph::{Error, ErrorKind, Picture, Result, Scene};
use std::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A script's next request usually comes within this, and spares an evaluation.
const NEXT_CALL: Duration = Duration::from_millis(3);
/// But the picture does not wait for a script longer than this.
const LONGEST_UNSEEN: Duration = Duration::from_millis(200);

/// How often linked files are looked at.
const LINK_POLL: Duration = Duration::from_millis(500);

pub struct Worker {
    scene: Scene,
    context: egui::Context,
    clients: Clients,
    builder: DrawingBuilder,
    wishes: Wishes,
    results: Results,
    /// Since when the results have lagged behind the scene or the wishes.
    behind: Option<Instant>,
    /// The state whose evaluation the user cancelled.
    halted: Option<State>,
    play: Option<Arc<[Id]>>,
    last_poll: Instant,
}

enum Task {
    Command(Command),
    Calls(Vec<Call>),
    Evaluate,
}

impl Worker {
    pub fn new(mut scene: Scene, context: egui::Context) -> Self {
        scene.keep_times();
        let (clients, builder, wishes, results) = Default::default();
        Self {
            scene,
            context,
            clients,
            builder,
            wishes,
            results,
            behind: None,
            halted: None,
            play: None,
            last_poll: Instant::now(),
        }
    }

    pub fn run(mut self, shared: &Shared) {
        let mut exchange = shared.lock();
        loop {
            exchange = self.wait(shared, exchange);
            if exchange.is_closed {
                return;
            }
            if self.scene.has_links() && self.last_poll.elapsed() >= LINK_POLL {
                drop(exchange);
                self.poll_links(shared);
                exchange = shared.lock();
                continue;
            }
            let (journal, task) = (take(&mut exchange.for_worker), self.take_task(&mut exchange));
            let litter = exchange.litter.take();
            drop((exchange, litter));
            if !journal.is_empty() {
                self.fall_behind();
                self.scene.follow(journal);
                self.clients.notify(&mut self.scene);
            }
            exchange = catch_unwind(AssertUnwindSafe(|| self.carry_out(task, shared)))
                .unwrap_or_else(|_| self.recover(shared));
            if take(&mut exchange.is_halted) {
                (self.halted, self.play) = (Some(State::of(&self.scene)), None);
            }
            self.context.request_repaint();
        }
    }

    fn wait<'a>(&self, shared: &'a Shared, mut exchange: MutexGuard<'a, Exchange>) -> MutexGuard<'a, Exchange> {
        if self.behind.is_some_and(|since| since.elapsed() < LONGEST_UNSEEN) && self.clients.any() {
            let waited = shared.news.wait_timeout_while(exchange, NEXT_CALL, |exchange| !exchange.has_news());
            return waited.unwrap_or_else(PoisonError::into_inner).0;
        }
        while self.behind.is_none() && !exchange.has_news() && !exchange.is_closed {
            exchange.activity = None;
            let Some(rest) =
                LINK_POLL.checked_sub(self.last_poll.elapsed()).or((!self.scene.has_links()).then_some(Duration::MAX))
            else {
                break;
            };
            exchange = shared.news.wait_timeout(exchange, rest).unwrap_or_else(PoisonError::into_inner).0;
        }
        exchange
    }

    fn poll_links(&mut self, shared: &Shared) {
        let outdated = self.scene.forget_outdated_links();
        self.last_poll = Instant::now();
        if !outdated.is_empty() {
            (self.results.evaluated, self.halted) = (None, None);
            self.fall_behind();
            shared.lock().reloaded.extend(outdated);
        }
    }

    fn fall_behind(&mut self) {
        self.behind.get_or_insert_with(Instant::now);
    }

    fn take_task(&mut self, exchange: &mut Exchange) -> Task {
        if let Some(wishes) = exchange.wishes.take() {
            self.wishes = wishes;
            self.fall_behind();
        }
        if let Some(play) = exchange.play.take() {
            (self.play, self.halted) = (Some(play), None);
            self.fall_behind();
        }
        let is_overdue = self.behind.is_some_and(|since| since.elapsed() >= LONGEST_UNSEEN);
        let (title, task) = match exchange.command.take() {
            Some(command) => (command.name.clone(), Task::Command(command)),
            None if exchange.has_errand() && !is_overdue => {
                ("Remote request".into(), Task::Calls(take(&mut exchange.calls)))
            }
            None => ("Evaluating".into(), Task::Evaluate),
        };
        exchange.worker_leads = !matches!(task, Task::Evaluate);
        exchange.activity = Some(Activity { title, since: Instant::now() });
        self.scene.monitor().resume();
        task
    }

    fn carry_out<'a>(&mut self, task: Task, shared: &'a Shared) -> MutexGuard<'a, Exchange> {
        let (before, mut report, mut file) = (State::of(&self.scene), None, None);
        match task {
            Task::Command(command) => report = Some(command.run(&mut self.scene)),
            Task::Calls(calls) => file = self.clients.answer(&mut self.scene, calls),
            Task::Evaluate => {
                // What gave way is taken up again after the news.
                self.behind = self.evaluate().is_err().then(Instant::now);
                let (results, mut exchange) = (self.results.clone(), shared.lock());
                exchange.results = Some(results);
                return exchange;
            }
        }
        self.clients.notify(&mut self.scene);
        if State::of(&self.scene) != before {
            self.fall_behind();
        }
        let mut exchange = shared.lock();
        self.scene.report_to(&mut exchange.for_window);
        exchange.reports.extend(report);
        exchange.file = file.or(exchange.file.take());
        exchange.worker_leads = false;
        exchange
    }

    /// After a panic. An unfinished edit has rolled itself back; the lead must not be lost with it.
    fn recover<'a>(&mut self, shared: &'a Shared) -> MutexGuard<'a, Exchange> {
        (self.clients, self.builder, self.behind, self.play) = Default::default();
        let mut exchange = shared.lock();
        self.scene.report_to(&mut exchange.for_window);
        exchange.reports.push(Err(Error::refused("an internal error stopped the last step; the document is whole")));
        exchange.worker_leads = exchange.command.is_some();
        exchange
    }

    /// Fails only when cancelled, and then leaves the last picture.
    fn evaluate(&mut self) -> Result<()> {
        let state = Some(State::of(&self.scene));
        if self.results.subject != self.wishes.subject {
            // Another subject is drawn even when Live is off, since the last picture is of something else.
            self.results.evaluated = None;
            self.play = (self.halted != state).then(Arc::default);
        }
        let is_due = self.wishes.is_live && self.halted != state && self.results.evaluated != state;
        match self.play.clone() {
            Some(nodes) if !nodes.is_empty() && !is_due && self.results.evaluated != state => self.draw(&nodes)?,
            play if is_due || play.is_some() => self.draw(&[])?,
            _ => {}
        }
        self.play = None;
        self.results.highlight = self.builder.highlight(&self.scene, &self.wishes.selection);

        self.scene.allow_bodies(self.results.evaluated == state && self.halted != state);
        self.results.markers = Marker::all(&mut self.scene, self.wishes.subject.module.as_deref());
        self.results.bones = Bone::all(&mut self.scene, self.wishes.subject.module.as_deref());
        self.results.active = self.wishes.selection.last().and_then(|id| self.builder.item(id));
        let values = self.wishes.probes.iter().map(|probe| (probe.clone(), self.scene.get(&probe.0, &probe.1)));
        let last = take(&mut self.results.values);
        self.results.values = values
            .filter_map(|(probe, value)| match value {
                Err(error) if error.kind() == ErrorKind::Cancelled => {
                    last.get(&probe).map(|last| (probe, last.clone()))
                }
                value => Some((probe, value)),
            })
            .collect();
        self.scene.allow_bodies(true);
        Ok(())
    }

    /// Evaluates those nodes, or everything if there are none.
    fn draw(&mut self, nodes: &[Id]) -> Result<()> {
        let Subject { module, is_sheet, preview, heat } = self.wishes.subject.clone();
        let nodes = if preview.is_some() { &[] } else { nodes };
        let picture = match module.filter(|id| self.scene.by_id(id).is_some_and(|node| node.is_module())) {
            _ if !nodes.is_empty() => Picture::of_part(&mut self.scene, nodes),
            Some(module) => Picture::of_module(&mut self.scene, &module),
            None => Picture::of(&mut self.scene),
        };
        let picture = picture.and_then(|mut picture| {
            let shown =
                preview.map(|port| super::preview::show_alone(&mut self.scene, &port, &mut picture)).transpose()?;
            let attribute = shown.flatten().or(heat.as_deref());
            self.results.heat_range = attribute.map(|name| heat::paint(&mut picture, name)).transpose()?.flatten();
            Ok(picture)
        });
        match picture.and_then(|picture| self.builder.draw(&self.scene, picture, nodes, is_sheet)) {
            Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
            Err(error) => self.results.problem = Some(error.to_string()),
            Ok(drawing) => (self.results.problem, self.results.drawing) = (drawing.omission.clone(), drawing),
        }
        self.results.subject = self.wishes.subject.clone();
        self.results.notes = Arc::new(self.scene.findings().into());
        self.results.cached = self.scene.cached_frames();
        self.results.times = Arc::new(self.scene.times());
        self.results.evaluated = nodes.is_empty().then(|| State::of(&self.scene));
        Ok(())
    }
}
