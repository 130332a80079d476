//! Kinds of node: a declaration of ports, a role, and the function that fills that role.

mod declare;
pub(crate) mod interface;
mod port;
mod registry;
pub(crate) mod rig;
mod roles;
mod run;
pub mod simulation;
pub(crate) mod standard;

pub use declare::{Declaration, Declared, argument, pack};
pub(crate) use port::PortId;
pub use port::{Input, Output, RecordField};
pub use registry::Registry;
pub use rig::{Binding, Posing};
pub use roles::{Combine, Compute, Element, Fix, Modify, Order, Source};
pub(crate) use roles::{GeometryBody, Lifted, ModuleUse, Role};
pub use run::{Moment, Run};
pub(crate) use run::{Order as CopyOrder, Prepared, Surroundings};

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

/// The root's frame rate.
pub(crate) const FPS: PortId = PortId::own(0);
pub(crate) const FRAME_RANGE: [PortId; 2] = [PortId::own(1), PortId::own(2)];

/// A kind of node, ready for a [`Registry`].
#[derive(Clone, Debug)]
pub struct Kind {
    name: Cow<'static, str>,
    description: &'static str,
    pub(crate) role: Role,
    pub(crate) own_inputs: Vec<Input>,
    pub(crate) own_outputs: Vec<Output>,
    /// Whether Apply may bake into its first input.
    stores: bool,
    family: Option<&'static str>,
    gives_way: bool,
    /// The format version that brought a built-in kind of its name.
    pub(crate) since: u32,
    /// Whether it has the name of a newer built-in kind, but is not that kind.
    pub(crate) is_namesake: bool,
    /// Where the file that was opened names it, if it is unknown.
    pub(crate) written_at: Place,
    /// Whether it is a definition that stands for one in another file.
    pub(crate) links: bool,
    pub(crate) is_bone: bool,
    pub(crate) lift: Option<Lifted>,
    /// For a modifier whose first input takes modules.
    pub(crate) uses_modules: Option<ModuleUse>,
    /// The registered kind, if this is an instance's with the ports of a definition.
    base: Option<Arc<Kind>>,
}

impl Kind {
    fn new<T: Declared>(role: Role) -> Self {
        let Declaration { name, description, inputs, outputs } = T::declaration();
        let description = description.trim_ascii();
        Self {
            name: name.into(),
            description,
            role,
            own_inputs: inputs,
            own_outputs: outputs,
            stores: false,
            family: None,
            gives_way: false,
            since: 1,
            is_namesake: false,
            written_at: Place::START,
            links: false,
            is_bone: false,
            lift: None,
            uses_modules: None,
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

    /// Files it under that heading in menus.
    #[doc(hidden)]
    #[must_use]
    pub fn in_family(self, family: &'static str) -> Self {
        Self { family: Some(family), ..self }
    }

    /// For a built-in kind that the first release did not have: a program may have its own of that name, which wins.
    ///
    /// In a file of an older format version, the name is always such a program's.
    #[doc(hidden)]
    #[must_use]
    pub fn giving_way_since(self, version: u32) -> Self {
        Self { gives_way: true, since: version, ..self }
    }

    /// Its heading in menus.
    #[doc(hidden)]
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
        self.description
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

    /// Whether it is the built-in kind of that name, and not a program's own that has taken its place.
    #[doc(hidden)]
    pub fn is(&self, name: &str) -> bool {
        self.name == name && !self.is_namesake
    }

    /// Whether its nodes can be applied.
    pub fn is_modifier(&self) -> bool {
        self.role.is_modifier()
    }

    pub(crate) fn root() -> &'static Arc<Self> {
        static ROOT: LazyLock<Arc<Kind>> = LazyLock::new(|| Arc::new(Kind::new::<Scene>(Role::Root)));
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
        let input = |name: &&str| {
            let mut input = Input::new("", "", Chosen::default());
            input.name = name.to_string().into();
            input
        };
        let output = |name: &&str| {
            let mut output = Output::new::<Chosen>("", "");
            output.name = name.to_string().into();
            output
        };
        Self {
            name: name.to_owned().into(),
            description: "A kind that this program does not know. The node is kept as it was written.",
            role: Role::Unknown,
            own_inputs: inputs.iter().map(input).collect(),
            own_outputs: outputs.iter().map(output).collect(),
            since: namesake.map_or(1, |kind| kind.since),
            is_namesake: namesake.is_some(),
            written_at,
            ..(**Self::root()).clone()
        }
    }

    pub(crate) fn own_input_ids(&self) -> impl Iterator<Item = PortId> + use<> {
        (0..self.own_inputs.len()).map(PortId::own)
    }

    pub(crate) fn input_ids(&self) -> impl Iterator<Item = PortId> + use<> {
        self.own_input_ids().chain(standard::inputs_of(&self.role).iter().copied())
    }

    pub(crate) fn output_ids(&self) -> impl Iterator<Item = PortId> + use<> {
        (0..self.own_outputs.len()).map(PortId::own).chain(standard::outputs_of(&self.role).iter().copied())
    }

    pub(crate) fn input(&self, port: PortId) -> &Input {
        port.own_index().map_or_else(|| &standard::INPUTS[port.0 as usize], |index| &self.own_inputs[index])
    }

    pub(crate) fn output(&self, port: PortId) -> &Output {
        port.own_index().map_or_else(|| &standard::OUTPUTS[port.0 as usize], |index| &self.own_outputs[index])
    }

    pub(crate) fn find_input(&self, name: &str) -> Result<PortId> {
        let found = self.input_ids().find(|&port| self.input(port).name == name);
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
        self.lift
            .is_some_and(|lift| lift.reads_elements || self.own_inputs.iter().any(|input| input.implicit.is_some()))
    }

    /// Whether it gets ports from the module that is wired to its first input.
    pub(crate) fn has_module_ports(&self) -> bool {
        matches!(self.role, Role::Instance) || self.uses_modules.is_some()
    }

    /// Whether the type of other ports depends on that input.
    pub(crate) fn is_typed_by(&self, port: PortId) -> bool {
        self.type_chooser() == Some(port)
            || self.role.makes_port() && [interface::IS_LIST, interface::CHOICES].contains(&port)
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
        let mut names: Vec<_> = self.inputs().map(Input::name).chain(self.outputs().map(Output::name)).collect();
        names.sort_unstable();
        let repeated = names.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| pair[0]);
        if let Some(name) = repeated.or_else(|| names.iter().copied().find(|name| nesting_port(name).is_some())) {
            return Err(Error::refused(format_args!("the port name `{name}` is taken")));
        }
        self.inputs().try_for_each(|input| input.check_range(&input.default))
    }
}

/// The index that a name such as `Input3` stands for.
pub(crate) fn nesting_port(name: &str) -> Option<usize> {
    name.strip_prefix("Input").filter(|digits| digits.bytes().all(|digit| digit.is_ascii_digit()))?.parse().ok()
}

/// The roles that only the built-in library fills.
pub mod builtin {
    use super::{Compute, Declared, Fix, Kind, Lifted, Modify, ModuleUse, Order, Role, Source};
    use crate::field::Lift;

    fn lifting<T: Lift>(kind: Kind, reads_elements: bool, has_singles: bool, gathers: bool) -> Kind {
        let kernel = |arguments: &[_], moment: &mut super::Moment| T::from_arguments(arguments)?.kernel(moment);
        Kind { lift: Some(Lifted { kernel, reads_elements, has_singles, gathers }), ..kind }
    }

    /// A value node that has exact arithmetic for single values, and a kernel for fields.
    pub fn lifted<T: Compute + Lift>() -> Kind {
        lifting::<T>(Kind::value::<T>(), false, true, false)
    }

    /// A value node whose kernel serves single values too.
    pub fn kernel<T: Lift>() -> Kind {
        lifting::<T>(Kind::new::<T>(Role::Value(|_, _| Ok(Default::default()))), false, false, false)
    }

    /// A value node whose kernel reads the elements, so that it always gives fields.
    pub fn field<T: Lift>() -> Kind {
        lifting::<T>(kernel::<T>(), true, false, false)
    }

    /// The same, with its first input read at any element.
    pub fn gathering<T: Lift>() -> Kind {
        lifting::<T>(kernel::<T>(), true, false, true)
    }

    /// A modifier that orders copies of the modules or the objects that are wired to its first input.
    pub fn copying<T: Modify>() -> Kind {
        Kind { uses_modules: Some(ModuleUse::Copies), ..Kind::modifier::<T>() }
    }

    /// A modifier that passes each object through a module. Its inputs are the module, and how many times.
    pub fn repeating<T: Declared>() -> Kind {
        Kind {
            uses_modules: Some(ModuleUse::Repeats),
            ..Kind::new::<T>(Role::Modifier(|_, operands, _| Ok(operands[0].clone())))
        }
    }

    /// A placed holder without geometry.
    pub fn group<T: Declared>() -> Kind {
        Kind::new::<T>(Role::Group)
    }

    /// A placed holder that skins follow.
    pub fn bone<T: Declared>() -> Kind {
        Kind { is_bone: true, ..group::<T>() }
    }

    /// A placed modifier that follows bones. Its first inputs are the skeleton, the bindings, and whether it weighs
    /// meshes that have no weights.
    pub fn skin<T: Modify>() -> Kind {
        Kind::new::<T>(Role::Skin(|arguments, operands, run| T::from_arguments(arguments)?.modify(&operands[0], run)))
    }

    /// A modifier that carries a state through time. Its first inputs are what it collides with, its first and its last
    /// frame, and the megabytes of its cache.
    pub fn simulator<T: Declared>(start: super::simulation::Start) -> Kind {
        Kind::new::<T>(Role::Simulator(start))
    }

    /// The source that Apply bakes into. Its first input is the geometry.
    pub fn stored<T: Source>() -> Kind {
        Kind { stores: true, ..Kind::source::<T>() }
    }

    /// A camera or a light.
    pub fn fixture<T: Fix>() -> Kind {
        Kind::new::<T>(Role::Fixture(|arguments| T::from_arguments(arguments)?.fixture()))
    }

    /// A modifier that moves, turns and scales what it holds about a pivot.
    pub fn pivoted<T: Declared>() -> Kind {
        Kind::new::<T>(Role::Pivoted)
    }

    /// A holder that is a space of its own, and draws only through instances.
    pub fn definition<T: Declared>() -> Kind {
        Kind::new::<T>(Role::Definition)
    }

    /// A definition that stands for one in another scene file. Its inputs are the path and the name there.
    pub fn library<T: Declared>() -> Kind {
        Kind { links: true, ..definition::<T>() }
    }

    /// A placed node that draws a definition. Its inputs are `module` and `depth`.
    pub fn instance<T: Declared>() -> Kind {
        Kind::new::<T>(Role::Instance)
    }

    /// An input of a definition's instances. Its inputs are the label, the type, the default, whether it is a list, its
    /// choices, and whether geometry arrives in place.
    pub fn parameter<T: Declared>() -> Kind {
        Kind::new::<T>(Role::Parameter)
    }

    /// An output of a definition's instances. Its inputs are the first five of a parameter.
    pub fn output<T: Declared>() -> Kind {
        Kind::new::<T>(Role::Output)
    }

    /// A node that acts on what its definition holds after it.
    pub fn element<T: Order>() -> Kind {
        Kind::new::<T>(Role::Element(|arguments| Ok(T::from_arguments(arguments)?.element())))
    }
}
