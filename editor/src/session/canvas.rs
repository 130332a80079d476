//! Where cards stand on the canvas, as far as commands must know.

use crate::Id;
use egui::{Pos2, vec2};
use nestwire_graph::{Edit, Result};

/// Of a narrow card.
const WIDTH: f32 = 112.0;
/// The room that a new card takes, with the wires beside it.
const COLUMN: f32 = 260.0;

/// Puts cards on whole points of the canvas, and skips those whose nodes are gone.
pub fn place(edit: &mut Edit, positions: &[(Id, Pos2)]) -> Result<()> {
    for (id, at) in positions {
        if edit.scene().by_id(id).is_some() {
            edit.set_canvas(id, Some(at.round().into()))?;
        }
    }
    Ok(())
}

/// Gives a new holder the place of a node on the canvas. That node's column, and all left of it, move aside.
pub fn make_room(edit: &mut Edit, holder: &str, held: &str) -> Result<()> {
    let Some(own) = edit.scene().node(held)?.canvas().map(Pos2::from) else { return Ok(()) };
    let top = edit.scene().node(held)?.home().unwrap_or(edit.scene().root());
    let mut moves = Vec::new();
    for node in top.own_nodes() {
        if let Some(at) = node.canvas().map(Pos2::from)
            && at.x < own.x + WIDTH / 2.0
        {
            moves.push((node.shared_id(), at - vec2(COLUMN, 0.0)));
        }
    }
    moves.push((holder.into(), own));
    place(edit, &moves)
}

/// Moves new copies off their originals: to a spot if there is one, and otherwise wherever the layout finds room.
pub fn place_copies(edit: &mut Edit, tops: &[Id], at: Option<Pos2>) -> Result<()> {
    let all = tops.iter().filter_map(|id| edit.scene().by_id(id)).flat_map(|top| top.walk(|node| !node.is_module()));
    let placed = Vec::from_iter(all.filter_map(|node| Some((node.shared_id(), Pos2::from(node.canvas()?)))));
    let Some(corner) = placed.iter().map(|(_, position)| *position).reduce(Pos2::min) else {
        if let Some(last) = tops.last() {
            edit.set_canvas(last, at.map(Into::into))?;
        }
        return Ok(());
    };
    for (id, position) in placed {
        edit.set_canvas(&id, at.map(|at| (at + (position - corner)).into()))?;
    }
    Ok(())
}
