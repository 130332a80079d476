//! The facets: the separate results that a node can have, in a folder for each subject.
//!
//! Each folder's `mod.rs` declares what its results may read, for the loop check, and then computes them.
//! [`Facet::vertices`] ties the two together, so that an audit can hold every read against those declarations.
//!
//! This file has all that the engine asks about a facet.

mod copies;
mod libraries;
mod modules;
mod objects;
mod outcome;
mod placement;
mod simulations;
mod skins;
mod values;

pub use libraries::LinkedFiles;
pub use modules::{Call, ElementState};
pub use objects::{Job, ObjectResult, Scope};
pub use outcome::Outcome;
pub use placement::Worlds;
pub use simulations::{Recording, SampledFeed, advice_on_loop};
pub use skins::Rig;

use crate::document::{Document, NodeRecord, Slot, Wire};
use crate::eval::engine::{Cache, Computed, Facts, Key, Memo, Query};
use crate::eval::loops::{Part, Rules, Vertex};
use crate::kind::{PortId, Role};
use rustc_hash::FxHashMap;

/// One of the results of a node. `Own` comes first, since the cache finds all of a node's memos by a range from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Facet {
    /// What a value node, a camera or a light computes from its inputs. For an instance, its call.
    Own,

    // `placement`
    Local,
    World,
    Pivot,
    Handle,
    /// The sum and the count of the origins that a modifier holds.
    Origins,

    // `objects`
    /// The visibility, material and modifiers that hold at the node.
    Scope,
    /// An object's geometry after that many of the modifiers above it.
    Modified(u32),
    /// An object's geometry after all of them.
    Drawn,
    /// The nearest enabled geometry modifier at or above the node.
    NearestModifier,
    /// What a combiner makes of all that it holds.
    Combined,
    /// The node's `geometry` output, in its own space.
    Gathered,

    // `modules`
    /// The nearest definition at or above the node.
    Home,
    /// What a definition draws.
    Contents,
    /// What the ordered elements of a definition have set at each node that it holds.
    ElementStates,
    /// One of the outputs that an instance has from its definition.
    Result(PortId),
    /// Of the root: the definitions that repeat themselves.
    Recursions,

    // `copies`
    /// An object's geometry after some rounds of the repeating modifier at some level above it, as (level, rounds).
    Round(u32, u32),

    // `simulations`
    /// What a simulation reads at this time.
    Feed,
    /// The states that a simulation has been through. Any edit that could reach them makes a new one.
    Recording,
    /// What the objects of a simulation draw.
    Simulated,

    // `skins`
    /// Of a skin: its bones.
    Rig,
    /// The node's matrix relative to that skin.
    InRig(Slot),
    /// What the bone of that binding of that skin does to this object.
    Joint(Slot, u32),

    // The engine's own.
    /// One run of the node's body, in a context that stands for all that the body is given.
    Job,
    /// Stands for facts of this node when another node's result reads them.
    Watch(Facts),
}

/// What facets keep beside the memos.
#[derive(Default)]
pub struct FacetState {
    pub linked_files: FxHashMap<Slot, LinkedFiles>,
    pub joints_computed: u64,
}

impl Facts {
    /// Which definitions have instances of which, as a fact of the root.
    pub const CALLS: Self = Self::extra(0);
    /// Which bones there are, likewise.
    pub const BONES: Self = Self::extra(1);
}

impl Query<'_> {
    /// `None` if it has to wait.
    pub fn compute(&mut self) -> Option<Computed> {
        let Key { slot, facet, .. } = self.key;
        if self.document.get(slot).is_none() {
            return Some(Computed::Done(Outcome::Unset));
        }
        Some(Computed::Done(match facet {
            Facet::Own => self.compute_own()?,
            Facet::Local => self.compute_local()?.into(),
            Facet::World => self.compute_world().into(),
            Facet::Pivot => Outcome::Value(self.compute_pivot().into()),
            Facet::Handle => self.compute_handle().into(),
            Facet::Origins => self.compute_origins(),
            Facet::Scope => Outcome::Scope(self.compute_scope()),
            Facet::Modified(0) => return self.compute_source(),
            Facet::Modified(count) => self.compute_modified(count)?,
            Facet::Drawn => self.compute_drawn()?,
            Facet::NearestModifier => self.compute_nearest_modifier()?,
            Facet::Combined => self.compute_combined()?,
            Facet::Gathered => self.compute_gathered()?,
            Facet::Home => self.compute_home(),
            Facet::Contents => self.compute_contents()?,
            Facet::ElementStates => self.compute_element_states(),
            Facet::Result(port) => self.compute_result(port),
            Facet::Recursions => self.compute_recursions(),
            Facet::Round(level, rounds) => self.compute_round(level, rounds)?,
            Facet::Feed => self.compute_feed()?,
            Facet::Recording => self.compute_recording(),
            Facet::Simulated => self.compute_simulated()?,
            Facet::Rig => self.compute_rig()?,
            Facet::InRig(skin) => self.compute_in_rig(skin)?,
            Facet::Joint(skin, binding) => self.compute_joint(skin, binding as usize)?,
            Facet::Job => return self.compute_job(),
            Facet::Watch(facts) => {
                self.watch(slot, facts);
                Outcome::Unset
            }
        }))
    }
}

/// What a memo counts as in the loop check.
pub enum Vertices {
    /// Those vertices. It may read whatever they reach.
    These(Vec<Vertex>),
    /// It reads nothing that a wire could feed, so any result may read it.
    Source,
    /// No wire leads from it, so it may read anything, and only others like it may read it.
    Sink,
    /// Its reads count as those of its readers.
    Transparent,
}

impl Facet {
    /// How many facets have a [`column`](Self::column).
    pub const COLUMNS: usize = 6;

    /// For the facets that most nodes have, which are found by index.
    pub fn column(self) -> Option<usize> {
        match self {
            Self::Own => Some(0),
            Self::Local => Some(1),
            Self::Scope => Some(2),
            Self::Modified(0) => Some(3),
            Self::Drawn => Some(4),
            Self::World => Some(5),
            _ => None,
        }
    }

    /// The results of a node that [`Evaluator::settle`] keeps up to date.
    pub fn settled(document: &Document, slot: Slot) -> impl Iterator<Item = Self> + use<> {
        let facets = document.get(slot).map(|node| {
            let role = node.role();
            // A value node that feeds others is theirs to ask for, which leaves the other branch of a switch alone.
            let is_last_value = !role.holds() && !document.feeds_any(slot);
            [
                (Self::Own, is_last_value || matches!(role, Role::CameraOrLight(_) | Role::Unknown)),
                (Self::Local, role.is_placed()),
                (Self::Scope, role.holds()),
                (Self::Drawn, role.draws()),
                (Self::Contents, node.kind.links),
            ]
        });
        facets.into_iter().flatten().filter(|(_, has)| *has).map(|(facet, _)| facet)
    }

    /// Whether it is among those for any node.
    pub fn is_settled(self) -> bool {
        matches!(self, Self::Own | Self::Local | Self::Scope | Self::Drawn | Self::Contents)
    }

    /// Whether computing it may run a kind's own code, which can take long.
    pub fn runs_body(self) -> bool {
        matches!(self, Self::Own | Self::Modified(_) | Self::Job | Self::Combined | Self::Simulated)
    }

    /// Whether it is read in the reader's own context at once, without first trying those that more readers share.
    pub fn is_read_directly(self) -> bool {
        matches!(self, Self::Job | Self::Round(..))
    }

    /// Whether the budget may drop its outcome.
    pub fn is_evictable(self) -> bool {
        matches!(self, Self::Modified(_))
    }

    /// Whether programs ask for it directly, so that it is worth keeping although no memo reads it.
    pub fn is_kept_without_readers(self, is_alive: impl Fn(Slot) -> bool) -> bool {
        match self {
            Self::Pivot | Self::Handle | Self::Gathered | Self::Contents => true,
            Self::Joint(skin, _) => is_alive(skin),
            _ => false,
        }
    }

    /// The node that it is about, besides its own.
    pub fn other_node(self) -> Option<Slot> {
        if let Self::InRig(skin) | Self::Joint(skin, _) = self { Some(skin) } else { None }
    }

    /// Whether a node makes invocations, and so takes the blame for too many.
    pub fn is_caller(node: &NodeRecord) -> bool {
        matches!(node.role(), Role::Instance)
    }

    /// Whether a node can be evaluated for an invocation.
    pub fn is_inside_callee(document: &Document, slot: Slot) -> bool {
        document.get(slot).is_some() && document.home(slot).is_some()
    }

    /// What a fresh memo counts as in the loop check.
    pub fn vertices(document: &Document, cache: &Cache, memo: &Memo) -> Vertices {
        let slot = memo.key.slot;
        let one = |slot, part| Vertices::These(vec![(slot, part)]);
        match memo.key.facet {
            Self::Own if document[slot].kind.links => Vertices::Source,
            Self::Own => one(slot, Part::Own),
            Self::Local => one(slot, Part::Local),
            Self::World | Self::ElementStates => one(slot, Part::World),
            Self::Pivot => one(slot, Part::Pivot),
            Self::Handle => one(slot, Part::Handle),
            Self::Origins => Vertices::These(document[slot].held.iter().map(|&held| (held, Part::Origin)).collect()),
            Self::Modified(0) | Self::Combined | Self::Gathered | Self::Feed | Self::Simulated => {
                one(slot, Part::Content)
            }
            Self::Modified(_) | Self::Round(..) => match objects::last_modifier(cache, memo) {
                Some(modifier) => one(modifier, Part::Content),
                None => Vertices::Transparent,
            },
            Self::Contents => one(slot, Part::Drawing),
            Self::Result(_) => one(slot, Part::Results),
            Self::InRig(skin) | Self::Joint(skin, _) => one(skin, Part::Content),
            Self::NearestModifier => Vertices::Transparent,
            Self::Scope | Self::Drawn => Vertices::Sink,
            Self::Home | Self::Recursions | Self::Recording | Self::Rig | Self::Job | Self::Watch(_) => {
                Vertices::Source
            }
        }
    }

    /// Whether it is a read that the loop check does not foresee, so that the scheduler has to find its loops.
    pub fn is_unforeseeable(document: &Document, reader: Key, read: Key) -> bool {
        objects::is_read_of_surroundings(document, reader, read)
    }
}

/// What the results of a node may read without a wire.
pub fn declare_reads(node: &NodeRecord, rules: &mut Rules) {
    placement::declare_reads(node, rules);
    values::declare_reads(node, rules);
    objects::declare_reads(node, rules);
    modules::declare_reads(node, rules);
    skins::declare_reads(node, rules);
    simulations::declare_reads(node, rules);
}

/// The parts of its source that a wire makes its reader read.
pub fn carried_by(source: &NodeRecord, reader: &NodeRecord, wire: Wire) -> &'static [Part] {
    modules::carried_by(reader, wire)
        .or_else(|| copies::carried_by(source, reader, wire))
        .or_else(|| skins::carried_by(source, reader, wire))
        .or_else(|| simulations::carried_by(source, reader, wire))
        .unwrap_or_else(|| values::carried_by(source, reader, wire, reader.reads_placed(wire.input)))
}

pub use values::fed_by;
