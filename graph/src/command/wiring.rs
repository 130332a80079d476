//! Commands on ports.

use super::{Edit, Keep};
use crate::document::{Slot, Swap, Wire};
use crate::kind::standard::{self, PivotMode};
use crate::kind::{PortId, Role, nesting_port};
use crate::{Error, ErrorKind, Result, Type, Value};

use std::path::Path;

enum Target {
    Input(PortId),
    /// `Input0`, `Input1`, … or the spare.
    Nesting(usize),
}

impl Edit<'_> {
    /// Sets the literal of an input. A wire into that input still overrides it.
    pub fn set(&mut self, node: &str, input: &str, value: impl Into<Value>) -> Result<()> {
        let slot = self.document().find(node)?;
        let Target::Input(port) = self.target(slot, input)? else {
            return Err(Error::mistyped(format_args!("{node}.{input} takes a wire from a node's `object`")));
        };
        self.check_settable(slot, port)?;
        let value = self.with_absolute_path(self.document()[slot].input_type(port), value.into());
        let record = &self.document()[slot];
        record.check_parameter_range(port, &value).map_err(|error| error.at(record.input_path(port)))?;
        self.all_or_nothing(|edit| {
            let record = &edit.document()[slot];
            let chooses_type = record.kind.is_typed_by(port);
            let had_mode = record.pivot_mode();
            let derived = port == standard::PIVOT_MODE && had_mode != Some(PivotMode::Custom);
            let to_custom = derived && record.input_type(port).convert(value.clone()) == Ok(PivotMode::Custom.into());
            if to_custom {
                let pivot = edit.ask(slot, |query| query.pivot(slot))?;
                return edit.fix_pivot(slot, pivot);
            }
            edit.write(slot, port, value)?;
            if chooses_type { edit.retype(slot) } else { Ok(()) }
        })
    }

    /// Gives an input its default again. On an instance, it then follows the default of its parameter.
    pub fn reset(&mut self, node: &str, input: &str) -> Result<()> {
        let slot = self.document().find(node)?;
        let port = self.document()[slot].kind.find_input(input).map_err(|error| error.at(node))?;
        self.all_or_nothing(|edit| {
            let record = &edit.document()[slot];
            // The range of a parameter need not include zero.
            match record.default(port) {
                default if record.check_parameter_range(port, &default).is_ok() => edit.set(node, input, default)?,
                _ => edit.check_settable(slot, port)?,
            }
            edit.store(slot, port, None);
            Ok(())
        })
    }

    /// Wires an output to an input. From `object` to one of a holder's `Input0`, `Input1`, … ports, that nests.
    pub fn connect(&mut self, from: &str, output: &str, to: &str, input: &str) -> Result<()> {
        let source = self.document().find(from)?;
        let reader = self.document().find(to)?;
        let output = self.document()[source].kind.find_output(output).map_err(|error| error.at(from))?;
        let input = match self.target(reader, input)? {
            Target::Nesting(index) if output == standard::OBJECT => {
                return self.all_or_nothing(|edit| edit.take_port(source, reader, index));
            }
            Target::Nesting(_) => {
                return Err(self.document().mistyped_wire(source, output, &format!("{to}.{input}"), Type::Object));
            }
            Target::Input(port) => port,
        };
        let wire = Wire { input, from: source, output };
        self.document().check_wire(reader, wire)?;
        self.check_settable(reader, input)?;
        self.check_unlinked(self.document().holder(source))?;
        self.document()[reader].check_names_can_go(input)?;
        let takes_several = self.document()[reader].takes_several(input);
        self.rewire_whole(reader, input, |wires| {
            if !wires.contains(&wire) {
                if !takes_several {
                    wires.clear();
                }
                wires.push(wire);
            }
        })
    }

    /// Takes the wires off an input. On one of a holder's `Input0`, `Input1`, … ports, that unnests.
    pub fn disconnect(&mut self, node: &str, input: &str) -> Result<()> {
        let slot = self.document().find(node)?;
        match self.target(slot, input)? {
            Target::Input(port) => self.rewire_whole(slot, port, Vec::clear)?,
            Target::Nesting(index) => {
                if let Some(&held) = self.document()[slot].held.get(index) {
                    self.unnest_slot(held, Keep::Placement)?;
                }
            }
        }
        Ok(())
    }

    fn rewire_whole(&mut self, slot: Slot, port: PortId, change: impl FnOnce(&mut Vec<Wire>)) -> Result<()> {
        self.all_or_nothing(|edit| {
            edit.rewire(slot, port, change);
            Ok(())
        })
    }

    fn target(&self, slot: Slot, input: &str) -> Result<Target> {
        let record = &self.document()[slot];
        let nesting = if record.role().holds() { nesting_port(input) } else { None };
        match nesting {
            Some(index) if index <= record.held.len() => Ok(Target::Nesting(index)),
            Some(_) => {
                let message =
                    format_args!("`{}` has no {input}: its spare port is Input{}", record.id, record.held.len());
                Err(Error::new(ErrorKind::NotFound, message))
            }
            None => record.kind.find_input(input).map(Target::Input).map_err(|error| error.at(&record.id)),
        }
    }

    fn check_settable(&self, slot: Slot, port: PortId) -> Result<()> {
        self.check_unlinked(self.document().holder(slot))?;
        let record = &self.document()[slot];
        let reason = match (record.role(), record.pivot_mode()) {
            (Role::Unknown, _) => "belongs to a node of unknown kind",
            (_, Some(mode)) if port == standard::PIVOT && mode != PivotMode::Custom => {
                "is derived unless `pivot_mode` is Custom"
            }
            _ => return Ok(()),
        };
        Err(Error::refused(format_args!("{} {reason}", record.input_path(port))))
    }

    fn take_port(&mut self, slot: Slot, holder: Slot, index: usize) -> Result<()> {
        self.check_nesting(slot, holder)?;
        let held = &self.document()[holder].held;
        if self.document().holder(slot) == Some(holder) {
            return self.rehome(slot, holder, index.min(held.len() - 1), Keep::Placement);
        }
        // The scene has no holder for a former occupant to go to, so that only moves along.
        let occupant = if holder == Slot::ROOT { None } else { held.get(index).copied() };
        self.rehome(slot, holder, index, Keep::Placement)?;
        occupant.map_or(Ok(()), |occupant| self.unnest_slot(occupant, Keep::Placement))
    }

    /// After the type of a node's ports has changed: its wires must still fit, and literals that do not are reset.
    fn retype(&mut self, slot: Slot) -> Result<()> {
        let document = self.document();
        if let Some(pair) = document[slot]
            .wires
            .array_windows()
            .find(|[a, b]| a.input == b.input && !document[slot].takes_several(a.input))
        {
            return Err(Error::mistyped(format_args!(
                "{} has several wires",
                document[slot].input_path(pair[0].input)
            )));
        }
        let entering = document[slot].wires.iter().map(|wire| (slot, *wire));
        entering.chain(document.wires_from(slot)).try_for_each(|(reader, wire)| document.check_wire(reader, wire))?;
        for (port, literal) in document[slot].literals.clone() {
            let admitted = self.document()[slot].admit(port, literal).unwrap_or_default();
            self.store(slot, port, admitted);
        }
        Ok(())
    }

    /// A relative path starts in the current folder of the scene's host.
    pub(super) fn with_absolute_path(&self, wanted: Type, value: Value) -> Value {
        let path = match (wanted.item(), &value) {
            (Type::Path, Value::Text(text)) => Path::new(&**text),
            (Type::Path, Value::Path(path)) => path,
            (Type::Path, Value::List(items)) => {
                return Value::List(items.iter().map(|item| self.with_absolute_path(wanted, item.clone())).collect());
            }
            _ => return value,
        };
        if path.as_os_str().is_empty() { value } else { self.scene.host().absolute(path).into() }
    }

    pub(super) fn write(&mut self, slot: Slot, port: PortId, value: impl Into<Value>) -> Result<()> {
        let record = &self.document()[slot];
        let admitted = record.admit(port, value.into()).map_err(|error| error.at(record.input_path(port)))?;
        self.store(slot, port, admitted);
        Ok(())
    }

    pub(super) fn store(&mut self, slot: Slot, port: PortId, literal: Option<Value>) {
        if self.document()[slot].stored_literal(port) != literal.as_ref() {
            self.make(slot, Swap::Literal(port, literal));
        }
    }

    pub(super) fn rewire(&mut self, slot: Slot, port: PortId, change: impl FnOnce(&mut Vec<Wire>)) {
        let before = self.document()[slot].wires_into(port);
        let mut wires = before.to_vec();
        change(&mut wires);
        if wires != before {
            let from = before.iter().zip(&wires).take_while(|(before, now)| before == now).count();
            self.make(slot, Swap::Wires { port, from, wires: wires.split_off(from) });
        }
    }
}
