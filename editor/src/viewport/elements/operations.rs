//! Making nodes of what is picked: a Pick, and the modifier that reads its mask.

use crate::action::Operation;
use crate::session::canvas::make_room;
use crate::session::{Cage, Command, commands};
use nestwire_graph::{Domain, Edit, Error, Keep, Mesh, Node, Result, Value};
use nestwire_nodes::converted_mask;

/// What a Pick node stores.
#[derive(Clone)]
pub struct Picked {
    pub domain: Domain,
    pub mask: Vec<bool>,
}

pub fn name_of(domain: Domain) -> &'static str {
    match domain {
        Domain::Point => "Points",
        Domain::Edge => "Edges",
        _ => "Faces",
    }
}

impl Picked {
    pub fn nothing(mesh: &Mesh, domain: Domain) -> Self {
        Self { domain, mask: vec![false; mesh.count(domain)] }
    }

    /// What a Pick node has, unless that was picked on another topology.
    pub fn of_node(node: Node, cage: &Cage) -> Option<Self> {
        let elements = node.input_state("elements")?.literal;
        let domain = [Domain::Point, Domain::Edge, Domain::Face]
            .into_iter()
            .find(|&own| elements == Value::Choice(name_of(own)))?;
        let mut picked = Self::nothing(&cage.mesh, domain);
        let topology: String = node.literal("topology")?;
        if topology.is_empty() || topology == cage.topology {
            for index in node.literal::<Vec<i64>>("indices")? {
                picked.mask.get_mut(index as usize).into_iter().for_each(|is_picked| *is_picked = true);
            }
        }
        Some(picked)
    }

    pub fn indices(&self) -> impl Iterator<Item = usize> {
        (0..self.mask.len()).filter(|&element| self.mask[element])
    }

    pub fn on(&self, mesh: &Mesh, domain: Domain) -> Self {
        let mut mask = converted_mask(mesh, &self.mask, self.domain, domain);
        if domain == Domain::Point {
            for (follower, _) in mesh.links() {
                mask[follower] = false;
            }
        }
        Self { domain, mask }
    }

    fn writer(&self, cage: &Cage) -> impl Fn(&mut Edit, &str) -> Result<()> + Send + use<> {
        let indices = Value::from(Vec::from_iter(self.indices().map(|index| index as i64)));
        let elements = name_of(self.domain);
        let topology = cage.topology.clone();
        move |edit, pick| {
            edit.set(pick, "elements", elements)?;
            edit.set(pick, "indices", indices.clone())?;
            edit.set(pick, "topology", topology.as_str())
        }
    }

    pub fn store_in(&self, cage: &Cage, pick: crate::Id) -> Command {
        let write = self.writer(cage);
        Command::new(format!("Pick {}", name_of(self.domain)), move |edit| write(edit, &pick))
    }

    /// Refused if that would change nothing.
    pub fn command(&self, operation: Operation, cage: &Cage) -> Result<Command> {
        let (needed, input) = match operation {
            Operation::Bevel => (Domain::Edge, "edge_mask"),
            Operation::Extrude | Operation::Inset => (Domain::Face, "mask"),
            _ => (self.domain, "mask"),
        };
        if !self.on(&cage.mesh, needed).mask.contains(&true) {
            return Err(Error::refused(format_args!(
                "{operation:?} needs whole {}: pick some.",
                name_of(needed).to_lowercase()
            )));
        }
        let size = self.usual_length(&cage.mesh);
        let inputs: Vec<(&str, Value)> = match operation {
            Operation::Bevel => vec![("width", round(0.1 * size).into()), ("angle", 0.0.into())],
            Operation::Extrude => vec![("distance", round(0.5 * size).into())],
            Operation::Inset => vec![("width", round(0.15 * size).into()), ("individual", false.into())],
            _ => vec![("elements", name_of(self.domain).into())],
        };
        let write = self.writer(cage);
        let source = cage.source.clone();
        Ok(Command::new(format!("{operation:?} {}", name_of(self.domain)), move |edit| {
            let pick = commands::add_node(edit, "Pick")?;
            if let Some(module) = edit.scene().node(&source)?.home().map(Node::shared_id) {
                edit.nest(&pick, &module, None, Keep::Placement)?;
            }
            write(edit, &pick)?;
            if operation == Operation::Mask {
                return Ok(vec![pick]);
            }
            let modifier = commands::add_node(edit, &format!("{operation:?}"))?;
            for (input, value) in &inputs {
                edit.set(&modifier, input, value.clone())?;
            }
            make_room(edit, &modifier, &source)?;
            commands::wrap(edit, &modifier, std::slice::from_ref(&source))?;
            edit.connect(&pick, "mask", &modifier, input)?;
            Ok(vec![modifier])
        }))
    }

    /// The median length of the picked edges, so that an operation starts at a size that suits them.
    fn usual_length(&self, mesh: &Mesh) -> f64 {
        let length = |edge: usize| {
            let [from, to] = mesh.adjacency().edges()[edge].map(|point| mesh.positions()[point as usize]);
            f64::from(from.distance(to))
        };
        let mut lengths = Vec::from_iter(self.on(mesh, Domain::Edge).indices().map(length));
        lengths.sort_by(f64::total_cmp);
        lengths.get(lengths.len() / 2).copied().unwrap_or(1.0)
    }
}

/// To one significant digit.
fn round(length: f64) -> f64 {
    format!("{length:.0e}").parse().unwrap_or(length)
}
