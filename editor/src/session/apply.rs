//! Apply, which asks first if it would change other frames.

use super::commands::step_name;
use super::{Command, Consent, Report};
use crate::Id;
use nestwire_graph::{Edit, Error, Node, Result, Scene};
use std::sync::Arc;

/// The question lists this many, and counts the rest.
const MOST_LISTED: usize = 50;

pub fn command(scene: &Scene, modifiers: Arc<[Id]>) -> Command {
    let name = step_name("Apply", scene, &modifiers);
    let asking = Command::new(name.clone(), move |edit| {
        let mut frozen = Vec::new();
        let report = edit.all_or_nothing(|edit| {
            let report = apply(edit, &modifiers, &mut frozen)?;
            if frozen.is_empty() { Ok(report) } else { Err(Error::refused("not without asking")) }
        });
        if frozen.is_empty() {
            return report;
        }
        let modifiers = modifiers.clone();
        let command = Command::new(name.clone(), move |edit| apply(edit, &modifiers, &mut Vec::new())).heavy();
        let consent =
            Consent { title: "Other frames will change", text: listed(frozen), answer: "Apply Anyway", command };
        Ok(Report { consent: Some(consent), ..Report::default() })
    });
    asking.heavy()
}

/// If all can be applied, `frozen` gets what that has done to other frames.
fn apply(edit: &mut Edit, modifiers: &[Id], frozen: &mut Vec<String>) -> Result<Report> {
    let mut freed = Vec::new();
    let mut warnings = Vec::new();
    let mut changes = Vec::new();
    let is_read = |pick: &Node| pick.readers().next().is_some();
    let picks = edit.scene().nodes().filter(|node| node.kind().is("Pick")).filter(is_read);
    let picks = Vec::from_iter(picks.map(Node::shared_id));
    for id in modifiers {
        let Some(modifier) = edit.scene().by_id(id) else { continue };
        freed.extend(modifier.held().map(Node::shared_id));
        let applied = edit.apply_with_warnings(id)?;
        if applied.modifiers.len() > 1 {
            let inner = applied.modifiers[1..].join(", ");
            warnings.push(format!("Applied with `{id}`, since they act before it: {inner}"));
        }
        changes.extend(applied.warnings);
    }
    // They were for a mesh that is gone.
    for id in &picks {
        if edit.scene().by_id(id).is_some_and(|pick| !is_read(&pick)) {
            edit.remove(id)?;
        }
    }
    *frozen = changes;
    Ok(Report { select: Some(freed), warnings, ..Report::default() })
}

fn listed(mut lines: Vec<String>) -> String {
    if lines.len() > MOST_LISTED {
        let rest = lines.drain(MOST_LISTED..).count();
        lines.push(format!("and {rest} more"));
    }
    format!("The current frame stays as it is. After Apply:\n\n{}", lines.join("\n"))
}
