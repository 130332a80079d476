//! Kinds of node: a declaration of ports, a role, and the function that fills that role.

mod builder;
pub mod builtin;
mod declare;
mod fields;
mod file_log;
mod instancing;
pub(crate) mod interface;
mod naming;
mod port;
mod registry;
pub(crate) mod rig;
mod role_inputs;
mod roles;
mod run;
pub mod simulation;
pub(crate) mod standard;

pub use builder::{Arguments, KindBuilder};
pub use declare::{Declaration, Declared, argument, pack};
pub(crate) use fields::Lifted;
pub(crate) use file_log::{FileLog, Stamps};
pub(crate) use instancing::{InstanceRequest, Wanted};
pub use naming::Names;
pub use port::{Input, Output, RecordField};
pub(crate) use port::{PortId, check_within};
pub use registry::Registry;
pub use rig::{Binding, Posing};
pub(crate) use role_inputs::RoleInput;
pub use roles::{Combine, Compute, Element, MakeCameraOrLight, Modify, OrderedElement, Source};
pub(crate) use roles::{GeometryBody, ModuleUse, Role};
pub use run::{Moment, Run};
pub(crate) use run::{Prepared, ValueContext};

use crate::error::Place;
use crate::error::not_found;
use crate::value::Chosen;
use crate::{Error, PortType, Result, Type, TypeName};
use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

crate::kind! {
    /// The root of the document.
    struct Scene {
        /// Frames in a second.
        #[port(at_least(0.001), unwirable())]
        fps: f64 = 24.0,
        /// Where playback, an exported animation and a GIF start.
        #[port(unwirable())]
        first_frame: i32 = 0,
        /// The last frame that they show.
        #[port(unwirable())]
        last_frame: i32 = 120,
    }
}

/// A kind of node, ready for a [`Registry`].
#[derive(Clone, Debug)]
pub struct Kind {
    name: Cow<'static, str>,
    description: Cow<'static, str>,
    pub(crate) role: Role,
    closure: Option<builder::Closure>,
    pub(crate) own_inputs: Vec<Input>,
    pub(crate) own_outputs: Vec<Output>,
    role_inputs: role_inputs::RoleInputs,
    /// Whether Apply may bake into it.
    stores: bool,
    family: Option<&'static str>,
    is_pose_dependent: bool,
    /// Whether its body gets each object painted with the material that this has or inherits.
    pub(crate) reads_materials: bool,
    /// Whether an object that is scaled unevenly is warned of.
    pub(crate) measures_lengths: bool,
    /// What its body takes while it works, for each point and face that it realizes.
    working_bytes: u64,
    /// For a modifier that can be undone: what it must be given to make a geometry. Apply bakes through such a one.
    pub(crate) inverse: Option<GeometryBody>,
    is_shadowable: bool,
    /// The format version that brought a built-in kind of its name.
    pub(crate) since: u32,
    /// Whether it has the name of a newer built-in kind, but is not that kind.
    pub(crate) is_namesake: bool,
    /// Where the file that was opened names it, if it is unknown.
    pub(crate) written_at: Place,
    /// Whether it is a definition that stands for one in another file.
    pub(crate) links: bool,
    pub(crate) is_bone: bool,
    pub(crate) chooses_clip: bool,
    pub(crate) has_keys: bool,
    pub(crate) lift: Option<Lifted>,
    /// For a modifier whose `module` takes modules.
    pub(crate) uses_modules: Option<ModuleUse>,
    pub(crate) naming: Option<naming::Naming>,
    /// The registered kind, if this is a node's own: with the ports of a definition, or those that its text names.
    base: Option<Arc<Kind>>,
}

impl Kind {
    fn new<T: Declared>(role: Role) -> Self {
        Self::declared(T::declaration(), role)
    }

    #[inline(never)]
    fn declared(Declaration { name, description, inputs, outputs }: Declaration, role: Role) -> Self {
        Self {
            name,
            description: port::trimmed(description),
            role,
            closure: None,
            own_inputs: inputs,
            own_outputs: outputs,
            stores: false,
            family: None,
            is_pose_dependent: false,
            reads_materials: false,
            measures_lengths: false,
            working_bytes: 0,
            inverse: None,
            role_inputs: Default::default(),
            is_shadowable: false,
            since: 1,
            is_namesake: false,
            written_at: Place::START,
            links: false,
            is_bone: false,
            chooses_clip: false,
            has_keys: false,
            lift: None,
            uses_modules: None,
            naming: None,
            base: None,
        }
    }

    /// A value node.
    pub fn value<T: Compute>() -> Self {
        Self::new::<T>(Role::Value(|arguments, moment| T::from_arguments(arguments)?.compute(moment).map(T::pack)))
    }

    /// A placed object that makes geometry.
    pub fn source<T: Source>() -> Self {
        Self::new::<T>(Role::Source(|arguments, _, run| T::from_arguments(arguments)?.geometry(run)))
    }

    /// A modifier that works on each object beneath it.
    pub fn modifier<T: Modify>() -> Self {
        Self::new::<T>(Role::Modifier(|arguments, operands, run| {
            T::from_arguments(arguments)?.modify(&operands[0], run)
        }))
    }

    /// A modifier that reads several objects at once.
    pub fn combiner<T: Combine>() -> Self {
        Self::new::<T>(Role::Combiner(|arguments, operands, run| T::from_arguments(arguments)?.combine(operands, run)))
    }

    /// For a modifier whose result depends on where points lie, as a deformer's does.
    ///
    /// It then matters whether a skin acts before or after it, so an export cannot move the skin past it.
    #[must_use]
    pub fn pose_dependent(self) -> Self {
        Self { is_pose_dependent: true, ..self }
    }

    /// For a modifier that is to get each object [painted](crate::Geometry::painted) with the material that it shows,
    /// and likewise the geometry that is wired to it.
    #[must_use]
    pub fn reading_materials(self) -> Self {
        Self { reads_materials: true, ..self }
    }

    /// For a modifier that is of little use unless lengths in an object's own space are in proportion to those drawn.
    /// It warns of an object that is scaled unevenly.
    #[must_use]
    pub fn measuring_lengths(self) -> Self {
        Self { measures_lengths: true, ..self }
    }

    /// Whether it was made [`pose_dependent`](Self::pose_dependent).
    pub fn is_pose_dependent(&self) -> bool {
        self.is_pose_dependent
    }

    /// About how many bytes its body takes at its peak, for each point and face that it [realizes](Run::realize).
    ///
    /// A node that would take more memory than there is then fails before it starts. What it [reserves](Run::reserve)
    /// counts on top of that.
    #[must_use]
    pub fn working_in(self, bytes: u64) -> Self {
        Self { working_bytes: bytes, ..self }
    }

    /// Files it under that heading in menus.
    #[must_use]
    pub fn in_family(self, family: &'static str) -> Self {
        Self { family: Some(family), ..self }
    }

    /// Its heading in menus.
    pub fn family(&self) -> &'static str {
        match self.family {
            _ if self.role.is_pivoted() => "Modifiers",
            Some(family) => family,
            None if self.is_modifier() => "Modifiers",
            None if self.holds() => "Objects",
            None => "Values",
        }
    }

    /// The name that scripts and files use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it does.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// Its inputs: those that it declares, then those of its role. A holder's `Input0`, … are not among them.
    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.input_ids().map(|port| self.input(port))
    }

    /// Its outputs.
    pub fn outputs(&self) -> impl Iterator<Item = &Output> {
        self.output_ids().map(|port| self.output(port))
    }

    /// Whether its nodes can hold others.
    pub fn holds(&self) -> bool {
        self.role.holds()
    }

    /// Whether its nodes can be applied.
    pub fn is_modifier(&self) -> bool {
        self.role.is_modifier()
    }

    pub(crate) fn root() -> &'static Arc<Self> {
        static ROOT: LazyLock<Arc<Kind>> = LazyLock::new(|| {
            let mut root = Kind::new::<Scene>(Role::Root);
            root.resolve_role_inputs().expect("the root declares the inputs of its role");
            Arc::new(root)
        });
        &ROOT
    }

    /// Stands in for a kind that a file names, with the ports that the file uses.
    pub(crate) fn unknown(
        name: &str,
        inputs: &[&str],
        outputs: &[&str],
        namesake: Option<&Self>,
        written_at: Place,
    ) -> Self {
        let input = |name: &&str| Input::new(name.to_string(), "", Chosen::default());
        let output = |name: &&str| Output::new::<Chosen>(name.to_string(), "");
        Self {
            name: name.to_owned().into(),
            description: "A kind that this program does not know. The node is kept as it was written.".into(),
            role: Role::Unknown,
            own_inputs: inputs.iter().map(input).collect(),
            own_outputs: outputs.iter().map(output).collect(),
            since: namesake.map_or(1, |kind| kind.since),
            is_namesake: namesake.is_some(),
            written_at,
            role_inputs: Default::default(),
            ..(**Self::root()).clone()
        }
    }

    pub(crate) fn own_input_ids(&self) -> impl Iterator<Item = PortId> + use<> {
        (0..self.own_inputs.len()).map(PortId::own)
    }

    pub(crate) fn input_ids(&self) -> impl Iterator<Item = PortId> + use<> {
        self.own_input_ids().chain(standard::inputs_of(&self.role).iter().copied())
    }

    pub(crate) fn own_output_ids(&self) -> impl Iterator<Item = PortId> + use<> {
        (0..self.own_outputs.len()).map(PortId::own)
    }

    pub(crate) fn output_ids(&self) -> impl Iterator<Item = PortId> + use<> {
        self.own_output_ids().chain(standard::outputs_of(&self.role).iter().copied())
    }

    pub(crate) fn input(&self, port: PortId) -> &Input {
        port.own_index().map_or_else(|| &standard::INPUTS[port.0 as usize], |index| &self.own_inputs[index])
    }

    pub(crate) fn output(&self, port: PortId) -> &Output {
        port.own_index().map_or_else(|| &standard::OUTPUTS[port.0 as usize], |index| &self.own_outputs[index])
    }

    pub(crate) fn find_input(&self, name: &str) -> Result<PortId> {
        let found = self.input_ids().find(|&port| self.input(port).answers_to(name));
        found.ok_or_else(|| not_found(format_args!("{} has no input", self.name), name, self.inputs().map(Input::name)))
    }

    pub(crate) fn find_output(&self, name: &str) -> Result<PortId> {
        let found = self.output_ids().find(|&port| self.output(port).name == name);
        found.ok_or_else(|| {
            let names = Vec::from_iter(self.outputs().map(Output::name));
            let error = not_found(format_args!("{} has no output", self.name), name, names.iter().copied());
            Error::new(error.kind(), format_args!("{error} (it has {})", names.join(", ")))
        })
    }

    /// The input that chooses the type of this kind's untyped ports.
    pub(crate) fn type_chooser(&self) -> Option<PortId> {
        self.own_inputs.iter().position(|input| input.value_type == TypeName::TYPE).map(PortId::own)
    }

    pub(crate) fn can_start_field(&self) -> bool {
        let has_implicit = || self.own_inputs.iter().any(|input| input.implicit.is_some());
        self.lift.is_some_and(|lift| lift.reads_elements || has_implicit())
    }

    /// Whether it gets ports from the module that is wired to its `module`.
    pub(crate) fn has_module_ports(&self) -> bool {
        matches!(self.role, Role::Instance) || self.uses_modules.is_some()
    }

    /// Whether the type of other ports depends on that input.
    pub(crate) fn is_typed_by(&self, port: PortId) -> bool {
        self.type_chooser() == Some(port)
            || port == self.port(RoleInput::IsList)
            || port == self.port(RoleInput::Choices)
    }

    fn check_declaration(&self) -> Result<()> {
        let is_value = matches!(self.role, Role::Value(_) | Role::Parameter);
        let mut types = self.inputs().map(Input::value_type).chain(self.outputs().map(Output::value_type));
        if types.any(|port_type| port_type == Type::Any) && self.type_chooser().is_none() {
            return Err(Error::refused("a Chosen port needs a TypeName input"));
        }
        if !is_value && (!self.own_outputs.is_empty() || self.inputs().any(|input| input.lazy)) {
            return Err(Error::refused("only value nodes have outputs of their own and lazy inputs"));
        }
        let has_singles = self.lift.is_some_and(|lift| lift.has_singles);
        let is_text = self.naming_input().is_some_and(|input| input.value_type == Type::Text);
        if self.naming.is_some() && !(has_singles && is_text) {
            return Err(Error::refused("`naming_inputs` needs `Kind::value_or_field`, and an input of the type Text"));
        }
        let mut names: Vec<_> = self.inputs().map(Input::name).chain(self.outputs().map(Output::name)).collect();
        names.sort_unstable();
        let repeated = names.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| pair[0]);
        if let Some(name) = repeated.or_else(|| names.iter().copied().find(|name| nesting_port(name).is_some())) {
            return Err(Error::refused(format_args!("the port name `{name}` is taken")));
        }
        for input in self.inputs() {
            input.check_declaration()?;
            self.check_lifting(input)?;
        }
        Ok(())
    }
}

#[doc(hidden)]
impl Kind {
    /// For a built-in kind that the first release did not have: a program may have its own of that name, which wins.
    ///
    /// In a file of an older format version, the name is always such a program's. Of several versions the latest
    /// counts, so a kind can be newer than its family.
    #[must_use]
    #[inline(never)]
    pub fn shadowable_since(self, version: u32) -> Self {
        Self { is_shadowable: true, since: self.since.max(version), ..self }
    }

    /// Whether it is the built-in kind of that name, and not a program's own that has taken its place.
    pub fn is(&self, name: &str) -> bool {
        self.name == name && !self.is_namesake
    }
}

/// The index that a name such as `Input3` stands for.
pub(crate) fn nesting_port(name: &str) -> Option<usize> {
    name.strip_prefix("Input").filter(|digits| digits.bytes().all(|digit| digit.is_ascii_digit()))?.parse().ok()
}
