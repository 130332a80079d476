//! Dragging a wire: what would take it, and what letting go does.

use super::card::{OBJECT, Port, Socket};
use crate::session::{Command, Session};
use nestwire_graph::{Edit, Kind, Node, Result, Scene, Type};
use rustc_hash::FxHashMap;
use std::time::{Duration, Instant};

/// The time in each pass for trying sockets.
const TRYING_TIME: Duration = Duration::from_millis(3);

/// A wire with one end in hand.
pub struct WireDrag {
    /// The end that stays.
    pub anchor: Socket,
    /// The input that the end in hand was pulled off.
    pub pulled_off: Option<Socket>,
    /// For each socket that has been tried, why it refuses, if it does.
    verdicts: FxHashMap<Socket, Option<String>>,
    untried: Vec<Socket>,
}

impl WireDrag {
    /// A wired input gives up its last wire. Any other socket starts a new one.
    pub fn start(node: Node, socket: Socket) -> Self {
        let source = match &socket.port {
            Port::Output(_) => None,
            Port::Nesting(index) => node.held_at(*index).map(|held| (held.id(), OBJECT)),
            Port::Input(name) => {
                node.wires().filter(|(input, _)| input == name).last().map(|(_, end)| (end.node, end.output))
            }
        };
        let (anchor, pulled_off) = match source {
            Some((node, output)) => (Socket { node: node.into(), port: Port::Output(output.into()) }, Some(socket)),
            None => (socket, None),
        };
        Self { anchor, pulled_off, verdicts: Default::default(), untried: Vec::new() }
    }

    pub fn seeks_input(&self) -> bool {
        matches!(self.anchor.port, Port::Output(_))
    }

    pub fn value_type(&self, scene: &Scene) -> Type {
        scene.by_id(&self.anchor.node).map_or(Type::Any, |node| self.anchor.value_type(node))
    }

    /// Whether a socket is on the other side of a node.
    pub fn faces(&self, socket: &Socket) -> bool {
        self.seeks_input() != matches!(socket.port, Port::Output(_))
    }

    /// `None` until the socket has been tried, which this asks for.
    pub fn verdict(&mut self, socket: &Socket) -> Option<Result<(), &str>> {
        if !self.verdicts.contains_key(socket) {
            self.untried.push(socket.clone());
        }
        self.verdicts.get(socket).map(|refusal| refusal.as_deref().map_or(Ok(()), Err))
    }

    pub fn has_tried_all(&self) -> bool {
        self.untried.is_empty()
    }

    /// Tries the real command on each socket, so that what lights up is exactly what would succeed.
    pub fn try_sockets(&mut self, session: &mut Session) {
        let started = Instant::now();
        for socket in std::mem::take(&mut self.untried).into_iter().rev() {
            if started.elapsed() >= TRYING_TIME {
                break;
            }
            let command = self.dropped_on(session.scene(), &socket);
            self.verdicts.insert(socket, session.rehearse(&command).err().map(|error| error.to_string()));
        }
    }

    pub fn dropped_on(&self, scene: &Scene, socket: &Socket) -> Command {
        let mut from = self.anchor.clone();
        let mut to = socket.clone();
        if !self.seeks_input() {
            std::mem::swap(&mut from, &mut to);
        }
        let label = |socket: &Socket| scene.by_id(&socket.node).map_or("", Node::label);
        let nests = |socket: &Socket| matches!(socket.port, Port::Nesting(_));
        let name =
            if nests(&to) { format!("Nest {}", label(&from)) } else { format!("Connect {}.{}", label(&to), to.name()) };
        // Nesting elsewhere takes a node out of its holder by itself.
        let pulled_off = self.pulled_off.clone().filter(|former| *former != to && !(nests(former) && nests(&to)));
        Command::new(name, move |edit| {
            if let Some(former) = &pulled_off {
                take_off(edit, &from, former)?;
            }
            edit.connect(&from.node, &from.name(), &to.node, &to.name())
        })
    }

    /// `None` for a new wire.
    pub fn let_go(&self, scene: &Scene) -> Option<Command> {
        let former = self.pulled_off.clone()?;
        let name = match former.port {
            Port::Nesting(_) => format!("Unnest {}", scene.by_id(&self.anchor.node)?.label()),
            _ => format!("Disconnect {}.{}", scene.by_id(&former.node)?.label(), former.name()),
        };
        let source = self.anchor.clone();
        Some(Command::new(name, move |edit| take_off(edit, &source, &former)))
    }

    /// The sockets of a node that a drop on its body could mean.
    pub fn candidates(&self, scene: &Scene, node: Node) -> Vec<Socket> {
        let ports = fitting_ports(node.kind(), &self.anchor.port, self.value_type(scene), node.held().len());
        ports.into_iter().map(|port| Socket { node: node.shared_id(), port }).collect()
    }
}

/// Takes the wire from that output off an input, which keeps its others.
pub fn take_off(edit: &mut Edit, output: &Socket, input: &Socket) -> Result<()> {
    let node = &input.node;
    let name = input.name();
    let wires = edit.scene().node(node)?.wires().filter(|(own, _)| *own == name);
    let mut kept = Vec::from_iter(wires.map(|(_, end)| (end.node.to_owned(), end.output.to_owned())));
    kept.retain(|(from, port)| **from != *output.node || *port != output.name());
    edit.disconnect(node, &name)?;
    for (from, output) in &kept {
        edit.connect(from, output, node, &name)?;
    }
    Ok(())
}

/// The ports of a kind whose types suit a wire from or to `other`, those of the very same type first.
pub fn fitting_ports(kind: &Kind, other: &Port, value_type: Type, spare: usize) -> Vec<Port> {
    let mut ports: Vec<(Type, Port)> = match other {
        Port::Nesting(_) => return vec![Port::Output(OBJECT.into())],
        Port::Output(_) => {
            let inputs = kind.inputs().filter(|input| input.is_wirable() && input.value_type().accepts(value_type));
            let mut ports = Vec::from_iter(inputs.map(|input| (input.value_type(), Port::Input(input.name().into()))));
            if value_type == Type::Object {
                ports.retain(|(own, _)| *own != Type::Any);
                if kind.holds() {
                    ports.push((Type::Object, Port::Nesting(spare)));
                }
            }
            ports
        }
        Port::Input(_) => {
            let is_meant = |output: &&nestwire_graph::Output| output.name() != OBJECT || value_type != Type::Geometry;
            let outputs = kind.outputs().filter(is_meant).filter(|output| value_type.accepts(output.value_type()));
            outputs.map(|output| (output.value_type(), Port::Output(output.name().into()))).collect()
        }
    };
    ports.sort_by_key(|(own, _)| *own != value_type);
    ports.into_iter().map(|(_, port)| port).collect()
}
