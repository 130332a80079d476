//! The thread that evaluates. It has a mirror of the scene, so the panels never wait for it.

use super::Command;
use super::cage::CageResult;
use super::exchange::{Activity, Exchange, Query, Shared};
use super::health::SelectionHealth;
use super::remote::{Call, Clients};
use super::results::{DrawOptions, Results, SceneState};
use super::spreadsheet_data::SpreadsheetData;
use crate::Id;
use crate::drawing::{Bone, Drawing, DrawingBuilder, Marker};
use nestwire_graph::{Error, ErrorKind, EvaluatedScene, Result, Scene, Value};
use std::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A script's next request usually comes within this, and spares an evaluation.
const NEXT_CALL: Duration = Duration::from_millis(3);
/// But the viewport does not wait for a script longer than this.
const LONGEST_UNSEEN: Duration = Duration::from_millis(200);

/// How often linked files are looked at.
const LINK_POLL: Duration = Duration::from_millis(500);

pub struct Worker {
    scene: Scene,
    context: egui::Context,
    clients: Clients,
    builder: DrawingBuilder,
    query: Query,
    results: Results,
    /// Since when the results have lagged behind the scene or the query.
    behind: Option<Instant>,
    /// The state whose evaluation the user cancelled.
    halted: Option<SceneState>,
    play: Option<Arc<[Id]>>,
    last_poll: Instant,
}

enum Task {
    Command(Command),
    Calls(Vec<Call>),
    Evaluate,
}

impl Task {
    fn title(&self) -> &str {
        match self {
            Self::Command(command) => &command.name,
            Self::Calls(_) => "Remote request",
            Self::Evaluate => "Evaluating",
        }
    }
}

impl Worker {
    pub fn new(mut scene: Scene, context: egui::Context) -> Self {
        scene.keep_times();
        Self {
            scene,
            context,
            clients: Clients::default(),
            builder: DrawingBuilder::default(),
            query: Query::default(),
            results: Results::default(),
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
            let journal = take(&mut exchange.for_worker);
            let task = self.take_task(&mut exchange);
            let stale_results = exchange.stale_results.take();
            drop(exchange);
            // Freed only now, so that the window does not wait for the lock meanwhile.
            drop(stale_results);
            if !journal.is_empty() {
                self.fall_behind();
                self.scene.follow(journal);
                self.clients.notify(&mut self.scene);
            }
            exchange = catch_unwind(AssertUnwindSafe(|| self.carry_out(task, shared)))
                .unwrap_or_else(|_| self.recover(shared));
            if take(&mut exchange.is_halted) {
                self.halted = Some(SceneState::of(&self.scene));
                self.play = None;
            }
            self.context.request_repaint();
        }
    }

    fn wait<'a>(&self, shared: &'a Shared, mut exchange: MutexGuard<'a, Exchange>) -> MutexGuard<'a, Exchange> {
        if self.behind.is_some_and(|since| since.elapsed() < LONGEST_UNSEEN) && self.clients.any() {
            let waited = shared.changed.wait_timeout_while(exchange, NEXT_CALL, |exchange| !exchange.has_work());
            return waited.unwrap_or_else(PoisonError::into_inner).0;
        }
        while self.behind.is_none() && !exchange.has_work() && !exchange.is_closed {
            exchange.activity = None;
            let Some(rest) = self.time_until_poll() else { break };
            exchange = shared.changed.wait_timeout(exchange, rest).unwrap_or_else(PoisonError::into_inner).0;
        }
        exchange
    }

    /// `None` if linked files are due to be looked at.
    fn time_until_poll(&self) -> Option<Duration> {
        if !self.scene.has_links() {
            return Some(Duration::MAX);
        }
        LINK_POLL.checked_sub(self.last_poll.elapsed())
    }

    fn poll_links(&mut self, shared: &Shared) {
        let outdated = self.scene.forget_outdated_links();
        self.last_poll = Instant::now();
        if !outdated.is_empty() {
            self.results.evaluated = None;
            self.halted = None;
            self.fall_behind();
            shared.lock().reloaded.extend(outdated);
        }
    }

    fn fall_behind(&mut self) {
        self.behind.get_or_insert_with(Instant::now);
    }

    fn take_task(&mut self, exchange: &mut Exchange) -> Task {
        if let Some(query) = exchange.query.take() {
            self.query = query;
            self.fall_behind();
        }
        if let Some(play) = exchange.play.take() {
            self.play = Some(play);
            self.halted = None;
            self.fall_behind();
        }
        let is_overdue = self.behind.is_some_and(|since| since.elapsed() >= LONGEST_UNSEEN);
        let task = match exchange.command.take() {
            Some(command) => Task::Command(command),
            None if exchange.has_urgent_task() && !is_overdue => Task::Calls(take(&mut exchange.calls)),
            None => Task::Evaluate,
        };
        exchange.worker_leads = !matches!(task, Task::Evaluate);
        exchange.activity = Some(Activity { title: task.title().into(), since: Instant::now() });
        self.scene.monitor().resume();
        task
    }

    fn carry_out<'a>(&mut self, task: Task, shared: &'a Shared) -> MutexGuard<'a, Exchange> {
        let before = SceneState::of(&self.scene);
        let mut report = None;
        let mut file = None;
        match task {
            Task::Command(command) => report = Some(command.run(&mut self.scene)),
            Task::Calls(calls) => file = self.clients.answer(&mut self.scene, calls),
            Task::Evaluate => {
                self.behind = None;
                if self.evaluate().is_err() {
                    // An evaluation that gave way is taken up again after what it gave way to.
                    self.fall_behind();
                }
                let results = self.results.clone();
                let mut exchange = shared.lock();
                exchange.results = Some(results);
                return exchange;
            }
        }
        self.clients.notify(&mut self.scene);
        if SceneState::of(&self.scene) != before {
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
        self.clients = Default::default();
        self.builder = Default::default();
        self.behind = None;
        self.play = None;
        let mut exchange = shared.lock();
        self.scene.report_to(&mut exchange.for_window);
        exchange.reports.push(Err(Error::refused("an internal error stopped the last step; the document is whole")));
        exchange.worker_leads = exchange.command.is_some();
        exchange
    }

    /// Fails only when cancelled, and then leaves the last drawing.
    fn evaluate(&mut self) -> Result<()> {
        let state = Some(SceneState::of(&self.scene));
        let is_halted = self.halted == state;
        if self.results.draw_options != self.query.draw_options {
            // Drawn even when Live is off, since the last drawing is of something else.
            self.results.evaluated = None;
            self.play = if is_halted { None } else { Some(Arc::default()) };
        }
        let is_outdated = self.results.evaluated != state;
        if self.query.is_live && is_outdated && !is_halted {
            self.draw(&[])?;
        } else if let Some(nodes) = self.play.clone() {
            self.draw(if is_outdated { &nodes } else { &[] })?;
        }
        self.play = None;
        self.results.highlight = self.builder.highlight(&self.scene, &self.query.selection);
        self.results.active = self.query.selection.last().and_then(|id| self.builder.object(id));

        // Reading must not start an evaluation that the user has not asked for.
        self.scene.allow_bodies(self.results.evaluated == state && !is_halted);
        let module = self.query.draw_options.module.as_deref();
        self.results.markers = Marker::all(&mut self.scene, module);
        self.results.bones = Bone::all(&mut self.scene, module);
        self.read_watched_ports();
        self.examine_selection();
        self.scene.allow_bodies(true);
        self.inspect();
        Ok(())
    }

    /// A port that cannot be evaluated now keeps its last value.
    fn read_watched_ports(&mut self) {
        let last = take(&mut self.results.values);
        for port @ (node, name) in &self.query.watched_ports {
            let value = match self.scene.get(node, name) {
                Err(error) if error.kind() == ErrorKind::Cancelled => last.get(port).cloned(),
                value => Some(value),
            };
            if let Some(value) = value {
                self.results.values.insert(port.clone(), value);
            }
        }
    }

    fn examine_selection(&mut self) {
        let last = self.results.health.take();
        if self.query.wants_health {
            self.results.health = SelectionHealth::of(&mut self.scene, &self.query.selection, last);
        }
        let last = self.results.cage.take();
        if let Some(active) = &self.query.draw_options.picked_from {
            self.results.cage = CageResult::of(&mut self.scene, active, last);
        }
    }

    fn inspect(&mut self) {
        let last = self.results.spreadsheet.take();
        let Some(request) = &self.query.spreadsheet else { return };
        let Some(Ok(Value::Geometry(geometry))) = self.results.values.get(&request.port()) else { return };
        self.results.spreadsheet = match last {
            Some(last) if last.is_of(request, geometry) => Some(last),
            _ => SpreadsheetData::new(request, geometry).map(Arc::new),
        };
    }

    /// Evaluates those nodes, or everything if there are none.
    fn draw(&mut self, nodes: &[Id]) -> Result<()> {
        let nodes = if self.query.draw_options.preview.is_some() { &[] } else { nodes };
        match self.build_drawing(nodes) {
            Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
            Err(error) => self.results.problem = Some(error.to_string()),
            Ok(drawing) => {
                self.results.problem = drawing.omission.clone();
                self.results.drawing = drawing;
            }
        }
        self.results.draw_options = self.query.draw_options.clone();
        self.results.diagnostics = Arc::new(self.scene.findings().into());
        self.results.cached = self.scene.cached_frames();
        self.results.times = Arc::new(self.scene.times());
        self.results.evaluated = if nodes.is_empty() { Some(SceneState::of(&self.scene)) } else { None };
        Ok(())
    }

    fn build_drawing(&mut self, nodes: &[Id]) -> Result<Arc<Drawing>> {
        let DrawOptions { module, is_2d, preview, heat, picked_from } = self.query.draw_options.clone();
        let mut evaluated = self.evaluate_scene(nodes, module)?;
        if let Some(active) = &picked_from {
            super::cage::show_as_picked(&mut self.scene, active, &mut evaluated)?;
        }
        let previewed_field = match &preview {
            Some(port) => super::preview::show_alone(&mut self.scene, port, &mut evaluated)?,
            None => None,
        };
        self.builder.draw(&self.scene, evaluated, nodes, is_2d, previewed_field.or(heat.as_deref()))
    }

    fn evaluate_scene(&mut self, nodes: &[Id], module: Option<Id>) -> Result<EvaluatedScene> {
        if !nodes.is_empty() {
            return EvaluatedScene::of_part(&mut self.scene, nodes);
        }
        match module.filter(|id| self.scene.by_id(id).is_some_and(|node| node.is_module())) {
            Some(module) => EvaluatedScene::of_module(&mut self.scene, &module),
            None => EvaluatedScene::of(&mut self.scene),
        }
    }
}
