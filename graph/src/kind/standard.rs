//! The ports that a kind gets from its role.

use super::{Input, Output, PortId, Role};
use crate::{Geometry, Material, Object};
use glam::{DAffine3, DVec3};
use std::sync::{Arc, LazyLock};

pub const VISIBLE: PortId = PortId(0);
pub const MATERIAL: PortId = PortId(1);
pub const ENABLED: PortId = PortId(2);
pub const POSITION: PortId = PortId(3);
pub const ROTATION: PortId = PortId(4);
pub const SCALE: PortId = PortId(5);
pub const OFFSET: PortId = PortId(6);
pub const PIVOT_MODE: PortId = PortId(7);
pub const PIVOT: PortId = PortId(8);

pub const OBJECT: PortId = PortId(0);
pub const GEOMETRY: PortId = PortId(1);
pub const WORLD: PortId = PortId(2);
pub const HANDLE: PortId = PortId(3);

crate::choice! {
    /// Where the pivot of a pivoted modifier lies.
    pub enum PivotMode { Custom, ObjectCenter, ParentCenter, WorldCenter }
}

pub static INPUTS: LazyLock<[Input; 9]> = LazyLock::new(|| {
    [
        Input::new("visible", "Whether it and its contents are drawn. Hidden nodes still feed wires.", true),
        Input::new("material", "Its surface, and that of contents which have none.", None::<Arc<Material>>),
        Input::new("enabled", "Whether the modifier has its effect.", true),
        Input::new("position", "Where its origin stands in its holder.", DVec3::ZERO).measured_in("m"),
        Input::new("rotation", "About X, then Y, then Z.", DVec3::ZERO).measured_in("°"),
        Input::new("scale", "Along its own axes.", DVec3::ONE),
        Input::new("offset", "A matrix in front of position, rotation and scale, such as shear.", DAffine3::IDENTITY),
        Input::new("pivot_mode", "Where the pivot lies.", PivotMode::Custom).unwirable(),
        Input::new("pivot", "The pivot, in its holder's space. Derived outside Custom.", DVec3::ZERO).measured_in("m"),
    ]
});

pub static OUTPUTS: LazyLock<[Output; 4]> = LazyLock::new(|| {
    [
        Output::new::<Object>("object", "The node itself. Wire it into a holder's spare port to nest it."),
        Output::new::<Geometry>("geometry", "Itself and all beneath it, through the modifiers at or beneath it."),
        Output::new::<DAffine3>("world", "From its own space to the world."),
        Output::new::<DAffine3>("handle", "Where its gizmo stands in the world."),
    ]
});

pub fn inputs_of(role: &Role) -> &'static [PortId] {
    match role {
        Role::Value(_) | Role::Parameter | Role::Output | Role::Element(_) | Role::Unknown => &[],
        Role::Root | Role::Definition => &[VISIBLE, MATERIAL],
        Role::Modifier(_) | Role::Combiner(_) | Role::Simulator(_) => &[ENABLED, VISIBLE, MATERIAL],
        Role::Skin(_) => &[ENABLED, POSITION, ROTATION, SCALE, OFFSET, VISIBLE, MATERIAL],
        Role::Pivoted => &[ENABLED, POSITION, ROTATION, SCALE, OFFSET, PIVOT_MODE, PIVOT, VISIBLE, MATERIAL],
        Role::Group | Role::Source(_) | Role::CameraOrLight(_) | Role::Instance => {
            &[POSITION, ROTATION, SCALE, OFFSET, VISIBLE, MATERIAL]
        }
    }
}

pub fn outputs_of(role: &Role) -> &'static [PortId] {
    match role {
        Role::Value(_) | Role::Parameter | Role::Output | Role::Element(_) | Role::Unknown => &[OBJECT],
        Role::Root | Role::Definition | Role::Modifier(_) | Role::Combiner(_) | Role::Simulator(_) => {
            &[OBJECT, GEOMETRY]
        }
        Role::Pivoted => &[OBJECT, GEOMETRY, WORLD, HANDLE],
        Role::Group | Role::Source(_) | Role::CameraOrLight(_) | Role::Skin(_) | Role::Instance => {
            &[OBJECT, GEOMETRY, WORLD]
        }
    }
}
