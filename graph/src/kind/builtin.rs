//! The roles that only the built-in library fills.

pub use super::instancing::{has_field_parameters, request_instances, request_passes};
use super::{Compute, Declared, Kind, MakeCameraOrLight, Modify, ModuleUse, OrderedElement, Role, Run, Source};
use crate::{Geometry, Result};

/// A modifier that requests instances of the modules or the objects that are wired to its `module`.
pub fn copying<T: Modify>() -> Kind {
    Kind { uses_modules: Some(ModuleUse::Copies), ..Kind::modifier::<T>() }
}

/// A modifier that passes each object through a module. It needs the inputs `module` and `count`.
pub fn repeating<T: Declared>() -> Kind {
    Kind {
        uses_modules: Some(ModuleUse::Repeats),
        ..Kind::new::<T>(Role::Modifier(|_, operands, _| Ok(operands[0].clone())))
    }
}

/// A modifier that [requests passes](request_passes) through the module that is wired to its `module`.
pub fn passing_pieces<T: Modify>() -> Kind {
    Kind { uses_modules: Some(ModuleUse::Pieces), ..Kind::modifier::<T>() }
}

/// A placed holder without geometry.
pub fn group<T: Declared>() -> Kind {
    Kind::new::<T>(Role::Group)
}

/// A placed holder that skins follow.
pub fn bone<T: Declared>() -> Kind {
    Kind { is_bone: true, ..group::<T>() }
}

/// A placed modifier that follows bones. It needs the inputs `skeleton`, `bones` and `automatic`.
pub fn skin<T: Modify>() -> Kind {
    Kind::new::<T>(Role::Skin(|arguments, operands, run| T::from_arguments(arguments)?.modify(&operands[0], run)))
}

/// A modifier whose effect can be taken back.
pub trait Invert: Modify {
    /// What the modifier turns into `modified`.
    fn invert(self, modified: &Geometry, run: &mut Run) -> Result<Geometry>;
}

/// While a modifier of that kind is animated, it stays when one above it is applied: the bake goes through it.
pub fn invertible<T: Invert>(kind: Kind) -> Kind {
    Kind { inverse: Some(|arguments, operands, run| T::from_arguments(arguments)?.invert(&operands[0], run)), ..kind }
}

/// A modifier that carries a state through time. It needs the inputs `colliders`, `start_frame`, `end_frame` and
/// `cache`.
pub fn simulator<T: Declared>(start: super::simulation::Start) -> Kind {
    Kind::new::<T>(Role::Simulator(Some(start)))
}

/// A modifier that passes each object through a module once in each frame. It needs the inputs `module`,
/// `start_frame`, `end_frame` and `cache`.
pub fn module_simulator<T: Declared>() -> Kind {
    Kind { uses_modules: Some(ModuleUse::Frames), ..Kind::new::<T>(Role::Simulator(None)) }
}

/// A value node that plays one of several animations. It needs the inputs `clip`, which names that, and `clips`, a list
/// of records with a `name` and a `duration`.
pub fn clip_chooser<T: Compute>() -> Kind {
    Kind { chooses_clip: true, ..Kind::value::<T>() }
}

/// A value node that goes from key to key. It needs the input `keys`, a list of records with a `frame`.
pub fn keyed<T: Compute>() -> Kind {
    Kind { has_keys: true, ..Kind::value::<T>() }
}

/// The source that Apply bakes into. It needs the input `mesh`.
pub fn stored<T: Source>() -> Kind {
    Kind { stores: true, ..Kind::source::<T>() }
}

/// A camera or a light.
pub fn camera_or_light<T: MakeCameraOrLight>() -> Kind {
    Kind::new::<T>(Role::CameraOrLight(|arguments| T::from_arguments(arguments)?.camera_or_light()))
}

/// A modifier that moves, turns and scales what it holds about a pivot.
pub fn pivoted<T: Declared>() -> Kind {
    Kind::new::<T>(Role::Pivoted)
}

/// A holder that is a space of its own, and draws only through instances.
pub fn definition<T: Declared>() -> Kind {
    Kind::new::<T>(Role::Definition)
}

/// A definition that stands for one in another scene file. It needs the inputs `path` and `module`.
pub fn library<T: Declared>() -> Kind {
    Kind { links: true, ..definition::<T>() }
}

/// A placed node that draws a definition. It needs the inputs `module` and `depth`.
pub fn instance<T: Declared>() -> Kind {
    Kind::new::<T>(Role::Instance)
}

/// An input of a definition's instances. It needs the inputs `label`, `default`, `list`, `choices`,
/// `in_place`, `min`, `max` and `description`. Outside any definition it is an input of the scene.
pub fn parameter<T: Declared>() -> Kind {
    Kind::new::<T>(Role::Parameter)
}

/// An output of a definition's instances. It needs the inputs `label`, `value`, `list` and `choices`.
pub fn output<T: Declared>() -> Kind {
    Kind::new::<T>(Role::Output)
}

/// A node that acts on what its definition holds after it.
pub fn element<T: OrderedElement>() -> Kind {
    Kind::new::<T>(Role::Element(|arguments| Ok(T::from_arguments(arguments)?.element())))
}
