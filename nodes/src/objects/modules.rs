//! Designing a thing once, and using it many times.

use glam::{DAffine3, DVec3};
use nestwire_graph::placement::Pose;
use nestwire_graph::{Chosen, Color, Element, Kind, Object, OrderedElement, TypeName, builtin, kind};
use std::path::PathBuf;
use std::sync::Arc;

pub fn kinds() -> Vec<Kind> {
    vec![
        builtin::definition::<Module>(),
        builtin::library::<Library>(),
        builtin::instance::<Instance>(),
        builtin::parameter::<Parameter>(),
        builtin::output::<Output>(),
        builtin::element::<Matrix>(),
        builtin::element::<Identity>(),
        builtin::element::<Pen>(),
    ]
}

kind! {
    /// Holds a design in a space of its own. It draws nothing where it stands; its instances do.
    struct Module {}
}

kind! {
    /// A module that is linked from another scene file. Instances use it like a Module.
    struct Library {
        /// The scene file.
        #[port(unwirable())]
        path: Option<PathBuf> = None,
        /// The id or the name of the module there. It may be left empty if the file has only one.
        #[port(unwirable())]
        module: String = String::new(),
    }
}

kind! {
    /// Draws a module under its own placement. Each Parameter there is an input here, and each Output an output.
    struct Instance {
        /// The Module or the Library.
        module: Option<Object> = None,
        /// How many levels are drawn, if the module repeats itself. Instances inside the repetition ignore theirs.
        #[port(within(0, u32::MAX))]
        depth: u32 = 4,
    }
}

kind! {
    /// A setting of the scene, or in a module an input of its instances.
    struct Parameter {
        /// What it is known by. If empty, this node's id.
        #[port(unwirable())]
        label: String = String::new(),
        /// What it carries.
        value_type as "type": TypeName = TypeName::Float,
        /// Its value, unless an instance gives another. It is also named `number`.
        #[port(lifting(), also_named("number"))]
        default: Chosen = Chosen::default(),
        /// Whether it is a list of that type.
        #[port(unwirable())]
        list: bool = false,
        /// Names between commas, which make a Text a choice among them.
        #[port(unwirable())]
        choices: String = String::new(),
        /// Whether wired geometry arrives where it stands in the world, rather than in its own space.
        #[port(unwirable())]
        in_place: bool = false,
        /// The least that its numbers may be.
        #[port(unwirable())]
        min: f64 = f64::MIN,
        /// The most that its numbers may be.
        #[port(unwirable())]
        max: f64 = f64::MAX,
        /// What a slider moves it by, or 0 for any amount. Values between the steps are allowed.
        #[port(at_least(0), unwirable())]
        step: f64 = 0.0,
        /// What it is for.
        #[port(unwirable())]
        description: String = String::new(),
    } -> {
        /// Its value.
        value: Chosen,
    }
}

kind! {
    /// An output of the instances of the module that it is in.
    struct Output {
        /// The name of that output. If empty, this node's id.
        #[port(unwirable())]
        label: String = String::new(),
        /// What it carries.
        value_type as "type": TypeName = TypeName::Float,
        /// What it gives.
        #[port(lifting())]
        value: Chosen = Chosen::default(),
        /// Whether it is a list of that type.
        #[port(unwirable())]
        list: bool = false,
        /// Names between commas, which make a Text a choice among them.
        #[port(unwirable())]
        choices: String = String::new(),
    }
}

kind! {
    /// In a module, moves all that comes after it. It acts after the Matrix nodes before it.
    struct Matrix {
        /// The translation.
        #[port(measured_in("m"))]
        position: DVec3 = DVec3::ZERO,
        /// About X, then Y, then Z.
        #[port(measured_in("°"))]
        rotation: DVec3 = DVec3::ZERO,
        /// Along each axis.
        scale: DVec3 = DVec3::ONE,
        /// A matrix in front of the other three, such as shear.
        offset: DAffine3 = DAffine3::IDENTITY,
    }
}

impl OrderedElement for Matrix {
    fn element(self) -> Element {
        let Self { position, rotation, scale, offset } = self;
        Element::Matrix(offset * Pose { position, rotation, scale }.matrix())
    }
}

kind! {
    /// In a module, ends the effect of the Matrix nodes before it.
    struct Identity {}
}

impl OrderedElement for Identity {
    fn element(self) -> Element {
        Element::Identity
    }
}

kind! {
    /// In a module, colours all that comes after it and has no material.
    struct Pen as "Color" {
        /// In linear light, with opacity.
        #[port(within(0, 1))]
        color: Color = Color::BLACK,
    }
}

impl OrderedElement for Pen {
    fn element(self) -> Element {
        Element::Pen(Arc::new(self.color.into()))
    }
}
