//! One undo step, as something that either thread can run.

use crate::Id;
use nestwire_graph::{Edit, Result, Scene};

/// A command on more nodes than this goes to the worker, since it may search a list of them for each.
const MAX_LIGHT_NODES: usize = 1000;

/// What a command has to tell.
#[derive(Default)]
pub struct Report {
    pub select: Option<Vec<Id>>,
    pub warnings: Vec<String>,
    pub message: Option<String>,
    /// Whether it has brought a model in, which could stand anywhere.
    pub has_imported: bool,
    /// What it has not done without asking.
    pub consent: Option<Consent>,
}

/// A step that loses something, and so waits for the user's word.
pub struct Consent {
    pub title: &'static str,
    pub text: String,
    /// On the button that runs the command.
    pub answer: &'static str,
    pub command: Command,
}

impl From<()> for Report {
    fn from((): ()) -> Self {
        Self::default()
    }
}

impl From<Vec<Id>> for Report {
    fn from(ids: Vec<Id>) -> Self {
        Self { select: Some(ids), ..Self::default() }
    }
}

impl Report {
    pub fn with_message(message: String) -> Self {
        Self { message: Some(message), ..Self::default() }
    }
}

type Body = Box<dyn Fn(&mut Edit) -> Result<Report> + Send>;

pub struct Command {
    pub name: String,
    /// Whether it is one moment of a drag, which the next one replaces.
    pub is_draft: bool,
    /// Whether it is known to take too long for the window's thread.
    pub is_heavy: bool,
    /// Whether the nodes that it selects are new ones at the root, which belong in the open module.
    pub is_addition: bool,
    body: Body,
}

impl Command {
    pub fn new<T: Into<Report>>(
        name: impl Into<String>,
        body: impl Fn(&mut Edit) -> Result<T> + Send + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            is_draft: false,
            is_heavy: false,
            is_addition: false,
            body: Box::new(move |edit| body(edit).map(T::into)),
        }
    }

    pub fn draft(self, is_draft: bool) -> Self {
        Self { is_draft, ..self }
    }

    pub fn adding(self) -> Self {
        Self { is_addition: true, ..self }
    }

    pub fn heavy(self) -> Self {
        Self { is_heavy: true, ..self }
    }

    /// Heavy if it acts on many nodes.
    pub fn heavy_if_many(self, nodes: usize) -> Self {
        Self { is_heavy: nodes > MAX_LIGHT_NODES, ..self }
    }

    /// The same step, with something else done first.
    pub fn preceded_by(self, first: impl Fn(&mut Edit) -> Result<()> + Send + 'static) -> Self {
        let body = self.body;
        Self { body: Box::new(move |edit| first(edit).and_then(|()| body(edit))), ..self }
    }

    /// The same step, with something else done last.
    pub fn followed_by(self, last: impl Fn(&mut Edit) -> Result<()> + Send + 'static) -> Self {
        let body = self.body;
        Self { body: Box::new(move |edit| body(edit).and_then(|report| last(edit).map(|()| report))), ..self }
    }

    /// The same step, with something else done to each node that it selects.
    pub fn then_on_selected(self, last: impl Fn(&mut Edit, &str) -> Result<()> + Send + 'static) -> Self {
        let first = self.body;
        let body = move |edit: &mut Edit| {
            let report = first(edit)?;
            for id in report.select.iter().flatten() {
                last(edit, id)?;
            }
            Ok(report)
        };
        Self { body: Box::new(body), ..self }
    }

    pub fn run(&self, scene: &mut Scene) -> Result<Report> {
        if self.is_draft {
            return scene.draft(&self.name, &self.body);
        }
        scene.edit(|edit| {
            edit.name_step(|| self.name.clone());
            (self.body)(edit)
        })
    }

    /// Whether it would succeed.
    pub fn rehearse(&self, scene: &mut Scene) -> Result<()> {
        scene.rehearse(|edit| (self.body)(edit).map(drop))
    }
}
