//! The hooks that kinds fill in. Each is a pure function of the node's inputs.

use super::simulation::Start;
use super::{Declared, Moment, Run};
use crate::{CameraOrLight, Geometry, Material, Result, Value};
use glam::DAffine3;
use std::sync::Arc;

/// A value node.
pub trait Compute: Declared {
    /// Its outputs.
    fn compute(self, moment: &mut Moment) -> Result<Self::Outputs>;
}

/// A placed object that makes geometry.
pub trait Source: Declared {
    /// What it draws, in its own space.
    fn geometry(self, run: &mut Run) -> Result<Geometry>;
}

/// A modifier that works on each object beneath it. Holding, `enabled` and Apply come with the role.
pub trait Modify: Declared {
    /// What one object becomes, in that object's own space.
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry>;
}

/// A modifier that reads several objects at once.
pub trait Combine: Declared {
    /// Each port is one operand, in the space of the first object. That gets the result; the others are consumed.
    fn combine(self, operands: &[Geometry], run: &mut Run) -> Result<Geometry>;
}

/// A placed node that is a camera or a light.
pub trait MakeCameraOrLight: Declared {
    /// What it adds to the evaluated scene.
    fn camera_or_light(self) -> Result<CameraOrLight>;
}

/// A node that acts on what its definition holds after it.
pub trait OrderedElement: Declared {
    /// What it does there.
    fn element(self) -> Element;
}

/// The effect of an ordered element.
pub enum Element {
    /// Goes in front of the running matrix.
    Matrix(DAffine3),
    /// Resets the running matrix.
    Identity,
    /// Becomes the material of whatever has none.
    Pen(Arc<Material>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ModuleUse {
    /// It places instances of the module.
    Copies,
    /// It passes each object through the module several times.
    Repeats,
    /// It passes each piece of an object through the module.
    Pieces,
    /// It passes each object through the module once in each frame.
    Frames,
}

impl ModuleUse {
    /// Whether it has elements to evaluate the module's parameters on, which may then be fields.
    pub fn takes_fields(self) -> bool {
        matches!(self, Self::Copies | Self::Pieces)
    }
}

pub(crate) type GeometryBody = fn(&[Value], &[Geometry], &mut Run) -> Result<Geometry>;

/// What the runtime does with a node, along with the kind's hook for it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Role {
    Root,
    Value(fn(&[Value], &mut Moment) -> Result<Value>),
    Group,
    Source(GeometryBody),
    CameraOrLight(fn(&[Value]) -> Result<CameraOrLight>),
    /// A modifier whose effect is its own placement, about a pivot.
    Pivoted,
    Modifier(GeometryBody),
    Combiner(GeometryBody),
    /// A modifier with a placement, whose body is told where its bones stand.
    Skin(GeometryBody),
    /// A modifier that carries a state through time. Without a hook, that state is geometry, which its module steps.
    Simulator(Option<Start>),
    Definition,
    Instance,
    Parameter,
    Output,
    Element(fn(&[Value]) -> Result<Element>),
    /// A node from a file, of a kind that is not registered.
    Unknown,
}

impl Role {
    pub fn holds(&self) -> bool {
        !matches!(self, Self::Value(_) | Self::Parameter | Self::Output | Self::Element(_))
    }

    /// Whether it is a port on the instances of its definition.
    pub fn makes_port(&self) -> bool {
        matches!(self, Self::Parameter | Self::Output)
    }

    pub fn is_placed(&self) -> bool {
        matches!(
            self,
            Self::Group | Self::Source(_) | Self::CameraOrLight(_) | Self::Pivoted | Self::Skin(_) | Self::Instance
        )
    }

    pub fn is_pivoted(&self) -> bool {
        matches!(self, Self::Pivoted)
    }

    pub fn simulates(&self) -> bool {
        matches!(self, Self::Simulator(_))
    }

    /// Whether it simulates by passing geometry through a module, so that its state has materials too.
    pub fn steps_by_module(&self) -> bool {
        matches!(self, Self::Simulator(None))
    }

    pub fn is_definition(&self) -> bool {
        matches!(self, Self::Definition)
    }

    pub fn is_modifier(&self) -> bool {
        self.is_pivoted() || self.modifies_geometry()
    }

    pub fn modifies_geometry(&self) -> bool {
        matches!(self, Self::Modifier(_) | Self::Combiner(_) | Self::Skin(_) | Self::Simulator(_))
    }

    pub fn geometry_body(&self) -> Option<GeometryBody> {
        match *self {
            Self::Source(body) | Self::Modifier(body) | Self::Combiner(body) | Self::Skin(body) => Some(body),
            _ => None,
        }
    }

    /// Whether what it holds is part of its `geometry`. A definition's is drawn only through instances.
    pub fn has_content(&self) -> bool {
        self.holds() && !self.is_definition()
    }

    /// Whether it has geometry of its own.
    pub fn draws(&self) -> bool {
        matches!(self, Self::Source(_) | Self::Instance)
    }

    /// Whether it is part of the picture by itself.
    pub fn is_shown(&self) -> bool {
        self.draws() || matches!(self, Self::CameraOrLight(_))
    }

    /// Whether it has `visible` and `material`.
    pub fn has_look(&self) -> bool {
        self.holds() && !matches!(self, Self::Unknown)
    }
}
