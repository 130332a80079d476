//! The inputs that the runtime itself reads of a kind in some role. They are found by name, once, when it is made.

use super::{Kind, ModuleUse, PortId, Role};
use crate::{Error, Result};

/// What the runtime uses an input for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RoleInput {
    Fps,
    FirstFrame,
    LastFrame,
    /// The wire from the definition that an instance draws, or that a modifier uses.
    Module,
    /// The levels of a recursion.
    Depth,
    /// How often a repeating modifier passes geometry through its module.
    Count,
    /// The file of a library.
    Path,
    /// The name of the module in that file.
    LinkedModule,
    Label,
    /// A parameter's default, or what an output gives.
    Value,
    IsList,
    Choices,
    /// Whether geometry reaches a parameter where it stands in the world.
    InPlace,
    Min,
    Max,
    Description,
    Skeleton,
    Bindings,
    /// Whether a skin weighs the meshes that have no weights.
    Automatic,
    Colliders,
    StartFrame,
    EndFrame,
    CacheMegabytes,
    /// The name of the clip that plays, and all that could.
    Clip,
    Clips,
    Keys,
    /// What Apply bakes into.
    StoredGeometry,
}

/// The port of each [`RoleInput`] in one kind.
#[derive(Clone, Copy, Debug)]
pub(super) struct RoleInputs([PortId; RoleInput::StoredGeometry as usize + 1]);

impl Default for RoleInputs {
    fn default() -> Self {
        Self([PortId::ABSENT; _])
    }
}

impl Kind {
    /// The inputs that a kind in its role must declare, in any order.
    fn required_inputs(&self) -> &'static [(RoleInput, &'static str)] {
        use RoleInput::*;
        match self.role {
            Role::Root => &[(Fps, "fps"), (FirstFrame, "first_frame"), (LastFrame, "last_frame")],
            Role::Instance => &[(Module, "module"), (Depth, "depth")],
            Role::Definition if self.links => &[(Path, "path"), (LinkedModule, "module")],
            Role::Parameter => &[
                (Label, "label"),
                (Value, "default"),
                (IsList, "list"),
                (Choices, "choices"),
                (InPlace, "in_place"),
                (Min, "min"),
                (Max, "max"),
                (Description, "description"),
            ],
            Role::Output => &[(Label, "label"), (Value, "value"), (IsList, "list"), (Choices, "choices")],
            Role::Skin(_) => &[(Skeleton, "skeleton"), (Bindings, "bones"), (Automatic, "automatic")],
            Role::Simulator(None) => {
                &[(Module, "module"), (StartFrame, "start_frame"), (EndFrame, "end_frame"), (CacheMegabytes, "cache")]
            }
            Role::Simulator(_) => &[
                (Colliders, "colliders"),
                (StartFrame, "start_frame"),
                (EndFrame, "end_frame"),
                (CacheMegabytes, "cache"),
            ],
            Role::Value(_) if self.chooses_clip => &[(Clip, "clip"), (Clips, "clips")],
            Role::Value(_) if self.has_keys => &[(Keys, "keys")],
            Role::Source(_) if self.stores => &[(StoredGeometry, "mesh")],
            _ => match self.uses_modules {
                Some(ModuleUse::Repeats) => &[(Module, "module"), (Count, "count")],
                Some(_) => &[(Module, "module")],
                None => &[],
            },
        }
    }

    /// Looks those inputs up. Refused if one is missing.
    pub(super) fn resolve_role_inputs(&mut self) -> Result<()> {
        for &(purpose, name) in self.required_inputs() {
            let Some(index) = self.own_inputs.iter().position(|input| input.name == name) else {
                return Err(Error::refused(format_args!("a kind in its role needs an input `{name}`")));
            };
            self.role_inputs.0[purpose as usize] = PortId::own(index);
        }
        Ok(())
    }

    /// The input for that purpose. If its role has none, a port that equals none of its own.
    pub(crate) fn port(&self, purpose: RoleInput) -> PortId {
        self.role_inputs.0[purpose as usize]
    }
}
