//! The names of results, and what they hold.

use super::context::{Call, ContextId};
use super::elements::Running;
use super::recording::Recording;
use super::rig::Rig;
use super::simulating::Fed;
use crate::document::Slot;
use crate::geometry::Compared;
use crate::kind::{CopyOrder, PortId, Prepared, standard};
use crate::value::same_matrix;
use crate::{Fixture, Geometry, Material, Value};
use glam::{DAffine3, DMat3, DVec3};
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex};

/// The parts of a node's record that edits change one by one, as a set of bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Facts(u16);

impl Facts {
    pub const OWN: Self = Self(1);
    pub const PLACEMENT: Self = Self(2);
    pub const LOOK: Self = Self(4);
    pub const ENABLED: Self = Self(8);
    pub const HELD: Self = Self(16);
    pub const HOLDER: Self = Self(32);
    /// The current frame, which counts as a fact of the root.
    pub const FRAME: Self = Self(64);
    /// The node's kind, and that it exists. Every result reads this.
    pub const KIND: Self = Self(128);

    /// Which definitions have instances of which, a fact of the root too.
    pub const CALLS: Self = Self(256);
    /// Which bones there are, another.
    pub const BONES: Self = Self(512);

    pub fn of_input(port: PortId) -> Self {
        match port {
            standard::VISIBLE | standard::MATERIAL => Self::LOOK,
            standard::ENABLED => Self::ENABLED,
            _ if port.own_index().is_some() => Self::OWN,
            _ => Self::PLACEMENT,
        }
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn overlap(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// One of the results of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Facet {
    /// What a value node, a camera or a light computes from its inputs. For an instance, its call.
    Own,
    Local,
    /// The visibility, material and modifiers that hold at the node.
    Scope,
    /// An object's geometry after that many of the modifiers above it.
    Stage(u32),
    /// An object's geometry after all of them.
    Drawn,
    World,
    Pivot,
    Handle,
    /// The sum and the count of the origins that a modifier holds.
    Origins,
    /// The nearest enabled geometry modifier at or above the node.
    NearestModifier,
    /// The nearest definition at or above the node.
    Home,
    /// One run of the node's body, in a context that stands for all that the body is given.
    Work,
    Combined,
    /// The node's `geometry` output, in its own space.
    Gathered,
    /// What a definition draws.
    Contents,
    /// What the ordered elements of a definition have set at each node that it holds.
    Running,
    /// One of the outputs that an instance has from its definition.
    Result(PortId),
    /// What a simulation reads at this time.
    Feed,
    /// The states that a simulation has been through. Any edit that could reach them makes a new one.
    Recording,
    /// What the objects of a simulation draw.
    Simulated,
    /// Of a skin: its bones.
    Rig,
    /// The node's matrix relative to that skin.
    InRig(Slot),
    /// What the bone of that binding of that skin does to this object.
    Joint(Slot, u32),
    /// Of the root: the definitions that repeat themselves.
    Recursions,
    /// Stands for facts of this node when another node's result reads them.
    Watch(Facts),
}

impl Facet {
    pub fn skin(self) -> Option<Slot> {
        if let Self::InRig(skin) | Self::Joint(skin, _) = self { Some(skin) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub slot: Slot,
    pub context: ContextId,
    pub facet: Facet,
}

impl Key {
    /// In the scene itself, at the current frame.
    pub fn root(slot: Slot, facet: Facet) -> Self {
        Self { slot, context: ContextId::ROOT, facet }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope {
    /// Inside a definition, whether its instances draw the node.
    pub visible: bool,

    pub material: Option<Arc<Material>>,
    /// The enabled geometry modifiers at or above the node.
    pub modifiers: u32,
}

#[derive(Clone)]
pub struct Shape {
    pub geometry: Geometry,
    /// The node that made it. For a combiner's own result, the object that receives it.
    pub by: Slot,
    /// The first node on the way here that failed.
    pub fault: Option<Slot>,
    pub consumed: bool,
    pub prepared: Option<Box<Prepared>>,
    pub orders: Option<Arc<[CopyOrder]>>,
}

impl Shape {
    pub fn new(geometry: Geometry, by: Slot) -> Self {
        Self { geometry, by, fault: None, consumed: false, prepared: None, orders: None }
    }

    fn history(&self) -> (Slot, Option<Slot>, bool) {
        (self.by, self.fault, self.consumed)
    }
}

#[derive(Clone, Default)]
pub enum Outcome {
    /// Differs from everything, itself included.
    #[default]
    Unset,
    /// The node failed, or has no such result.
    Nothing,
    Value(Value),
    Fixture(Box<Fixture>),
    Matrix(Box<DAffine3>),
    /// A matrix that only moves. Most are such, and this needs no allocation.
    Shift(DVec3),
    Origins(DVec3, f64),
    Node(Slot),
    Scope(Scope),
    Shape(Shape),
    Call(Call),
    Running(Arc<FxHashMap<Slot, Running>>),
    Recursions(Arc<FxHashMap<Slot, Slot>>),
    Rig(Arc<Rig>),
    Feed(Arc<Fed>),
    Recording(Arc<Mutex<Recording>>),
    Objects(Arc<FxHashMap<Slot, Geometry>>),
}

impl Outcome {
    /// Whether readers of the one can keep their results with the other.
    pub fn same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Value(a), Self::Value(b)) => a.same(b),
            (Self::Shape(a), Self::Shape(b)) => {
                a.geometry.same(&b.geometry) && a.history() == b.history() && a.orders.is_none() && b.orders.is_none()
            }
            (Self::Call(a), Self::Call(b)) => a == b,
            (Self::Unset | Self::Feed(_) | Self::Recording(_) | Self::Objects(_), _) => false,
            _ => self.equals(other, &mut Compared::default()),
        }
    }

    /// Whether both have the same contents.
    pub fn equals(&self, other: &Self, compared: &mut Compared) -> bool {
        match (self, other) {
            (Self::Unset, Self::Unset) | (Self::Nothing, Self::Nothing) => true,
            (Self::Value(a), Self::Value(b)) => a == b,
            (Self::Fixture(a), Self::Fixture(b)) => a == b,
            (Self::Matrix(_), Self::Matrix(_)) | (Self::Shift(_), Self::Shift(_)) => {
                same_matrix(&self.matrix(), &other.matrix())
            }
            (Self::Origins(a, a_count), Self::Origins(b, b_count)) => (a, a_count) == (b, b_count),
            (Self::Node(a), Self::Node(b)) => a == b,
            (Self::Scope(a), Self::Scope(b)) => a == b,
            (Self::Call(a), Self::Call(b)) => a.equals(b),
            (Self::Running(a), Self::Running(b)) => a == b,
            (Self::Recursions(a), Self::Recursions(b)) => a == b,
            (Self::Rig(a), Self::Rig(b)) => a == b,
            (Self::Feed(a), Self::Feed(b)) => a == b,
            (Self::Recording(_), Self::Recording(_)) => true,
            (Self::Objects(a), Self::Objects(b)) => a == b,
            (Self::Shape(a), Self::Shape(b)) => {
                a.geometry.equals(&b.geometry, compared) && (a.history(), &a.orders) == (b.history(), &b.orders)
            }
            _ => false,
        }
    }

    pub fn matrix(&self) -> DAffine3 {
        self.any_matrix().unwrap_or_default()
    }

    pub fn any_matrix(&self) -> Option<DAffine3> {
        match self {
            Self::Matrix(matrix) => Some(**matrix),
            Self::Shift(way) => Some(DAffine3::from_translation(*way)),
            _ => None,
        }
    }

    pub fn value(&self) -> Option<&Value> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }

    pub fn fixture(&self) -> Option<Fixture> {
        if let Self::Fixture(fixture) = self { Some((**fixture).clone()) } else { None }
    }

    pub fn node(&self) -> Option<Slot> {
        if let Self::Node(slot) = self { Some(*slot) } else { None }
    }

    pub fn scope(&self) -> Scope {
        if let Self::Scope(scope) = self { scope.clone() } else { Scope::default() }
    }

    pub fn shape(&self) -> Option<&Shape> {
        if let Self::Shape(shape) = self { Some(shape) } else { None }
    }

    pub fn geometry(&self) -> Geometry {
        self.shape().map(|shape| shape.geometry.clone()).unwrap_or_default()
    }
}

impl From<DAffine3> for Outcome {
    fn from(matrix: DAffine3) -> Self {
        if matrix.matrix3 == DMat3::IDENTITY { Self::Shift(matrix.translation) } else { Self::Matrix(Box::new(matrix)) }
    }
}
