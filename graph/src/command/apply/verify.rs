//! What Apply guarantees: the current frame looks as before. It is checked on the result, so no special case can break it.

use super::appearance::{Appearance, looks_alike};
use super::past::Past;
use crate::document::{Document, Slot};
use crate::eval::{Call, Context, Facet};
use crate::kind::{PortId, standard};
use crate::{Error, Result, Scene, Type, Value};
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// What the scene drew, and what wires read, before a modifier was applied.
pub struct Snapshot {
    appearances: Vec<(Slot, Arc<str>, Option<Appearance>)>,
    /// The same for the nodes of each definition, in each way that it is entered.
    inside: Vec<(Call, Vec<Slot>, Vec<Option<Appearance>>)>,
    readings: Vec<(Slot, PortId, Value)>,
    pasts: Vec<Past>,
}

impl Snapshot {
    pub fn before_applying(modifier: Slot, scene: &mut Scene) -> Result<Self> {
        scene.settle()?;
        let document = &scene.document;
        let reach = reach(document, modifier);
        let shown = document.own_subtree(reach).filter(|&slot| document[slot].role().is_placed());
        let appearances = shown.map(|slot| (slot, document[slot].id.clone(), appearance(scene, slot))).collect();

        let leaving = document.subtree(modifier).flat_map(|slot| document.wires_from(slot));
        let of_geometry =
            leaving.filter(|(reader, wire)| document[*reader].input_type(wire.input).item() == Type::Geometry);
        let inputs: Vec<_> = of_geometry.map(|(reader, wire)| (reader, wire.input)).collect();
        let read = |(reader, port)| Ok((reader, port, scene.ask(reader, |query| query.input(reader, port))?));
        let readings = inputs.into_iter().map(read).collect::<Result<_>>()?;
        let pasts = Past::beneath(scene, reach, modifier)?;
        let by_default = scene.document.home(modifier).map(|definition| Call { definition, invocation: None });
        let calls = if reach == Slot::ROOT { scene.evaluator.calls() } else { Vec::new() };
        let look_inside = |call: Call| {
            let placed = |slot: &Slot| scene.document[*slot].role().is_placed();
            let slots = Vec::from_iter(scene.document.own_subtree(call.definition).filter(placed));
            appearances_inside(scene, &call, &slots).map(|appearances| (call, slots, appearances))
        };
        Ok(Self {
            appearances,
            readings,
            pasts,
            inside: calls.into_iter().chain(by_default).map(look_inside).collect::<Result<_>>()?,
        })
    }

    /// That input may read something else, as long as the same is drawn.
    pub fn excuse(&mut self, reader: Slot, port: PortId) {
        self.readings.retain(|reading| (reading.0, reading.1) != (reader, port));
    }

    pub fn confirm(self, scene: &mut Scene) -> Result<()> {
        scene.settle()?;
        let limit = scene.element_limit();
        for (reader, port, before) in self.readings {
            if scene.document.get(reader).is_some_and(|record| record.is_wired(port)) {
                let now = scene.ask(reader, |query| query.input(reader, port))?;
                if !Appearance::of_value(&before).looks_like(&Appearance::of_value(&now), limit)? {
                    let input = scene.document[reader].input_path(port);
                    return Err(Error::refused(format_args!("{input} reads geometry that this would change")));
                }
            }
        }
        for past in &self.pasts {
            past.confirm(scene)?;
        }
        for (slot, id, before) in self.appearances {
            let now = scene.document.get(slot).and_then(|_| appearance(scene, slot));
            if !looks_alike(before.as_ref(), now.as_ref(), limit)? {
                return Err(Error::refused(format_args!("it would change how `{id}` is drawn")));
            }
        }
        for (call, slots, before) in self.inside {
            let now = appearances_inside(scene, &call, &slots)?;
            for ((slot, before), now) in slots.into_iter().zip(before).zip(now) {
                if !looks_alike(before.as_ref(), now.as_ref(), limit)? {
                    let id = scene.document.get(slot).map_or("an object", |node| &node.id);
                    let module = &scene.document[call.definition].id;
                    let which = if call.invocation.is_some() { "some" } else { "the" };
                    return Err(Error::refused(format_args!(
                        "it would change how `{id}` is drawn in {which} instances of `{module}`"
                    )));
                }
            }
        }
        Ok(())
    }
}

/// The node outside of which applying a modifier can change nothing.
fn reach(document: &Document, modifier: Slot) -> Slot {
    let acts_on_it = |slot: &Slot| document[*slot].role().is_modifier();
    let outermost = document.upward(modifier).filter(acts_on_it).last().unwrap_or(modifier);
    let is_read_whole =
        |slot| document.wires_from(slot).any(|(_, wire)| [standard::OBJECT, standard::GEOMETRY].contains(&wire.output));
    let inside: FxHashSet<Slot> = document.subtree(outermost).collect();
    let leaves = |slot: &Slot| document.wires_from(*slot).any(|(reader, _)| !inside.contains(&reader));
    let has_readers = inside.iter().any(leaves) || document.upward(outermost).any(is_read_whole);
    let meets_module =
        document.home(modifier).is_some() || inside.iter().any(|&slot| document[slot].role().is_definition());
    if has_readers || meets_module { Slot::ROOT } else { outermost }
}

fn appearance(scene: &Scene, slot: Slot) -> Option<Appearance> {
    let settled = |facet| scene.evaluator.settled(slot, facet);
    let world = *scene.evaluator.worlds.get(slot);
    Appearance::new(world, settled(Facet::Scope).scope(), settled(Facet::Drawn), settled(Facet::Own))
}

fn appearances_inside(scene: &mut Scene, call: &Call, slots: &[Slot]) -> Result<Vec<Option<Appearance>>> {
    scene.ask(call.definition, |query| {
        let inside = query.cache.contexts.intern(Context::now(call.invocation.clone()));
        let appearance = |&slot: &Slot| {
            query.document.get(slot).filter(|node| node.role().draws())?;
            let mut read = |facet| query.read_in(inside, slot, facet).clone();
            Appearance::new(
                read(Facet::World).matrix(),
                read(Facet::Scope).scope(),
                &read(Facet::Drawn),
                &read(Facet::Own),
            )
        };
        slots.iter().map(appearance).collect()
    })
}
