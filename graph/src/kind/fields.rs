//! The kinds that make fields. Running one builds a larger field, and evaluates nothing.

use super::{Compute, Input, Kind, Moment, Role};
use crate::document::NodeRecord;
use crate::field::{AnyKernel, Elements, Field, MakeField, Operand, Recipe, Takes, operand_marker};
use crate::{Domain, Error, IndexLists, Mesh, Result, Type, Value};
use glam::{DAffine3, Vec3};

/// How a value node works on fields.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lifted {
    pub(super) kernel: fn(&[Value], &mut Moment) -> Result<AnyKernel>,
    pub reads_elements: bool,
    /// Whether its role's body is there for single values.
    pub has_singles: bool,
}

impl Kind {
    /// A node whose kernel reads the [elements](crate::field::Chunk::elements), so that it always gives fields.
    pub fn field<T: MakeField>() -> Self {
        Self::without_body::<T>().lifted(Lifted { reads_elements: true, ..Lifted::of::<T>() })
    }

    /// A node whose kernel reads only its inputs. It gives fields if any input is one, and otherwise single values.
    pub fn function<T: MakeField>() -> Self {
        Self::without_body::<T>().lifted(Lifted::of::<T>())
    }

    /// The same, but single values are worked out by `compute`, in double precision.
    pub fn value_or_field<T: Compute + MakeField>() -> Self {
        Self::value::<T>().lifted(Lifted { has_singles: true, ..Lifted::of::<T>() })
    }

    fn without_body<T: MakeField>() -> Self {
        Self::new::<T>(Role::Value(|_, _| Ok(Value::None)))
    }

    fn lifted(mut self, lift: Lifted) -> Self {
        for input in self.own_inputs.iter_mut().filter(|input| input.takes == Takes::Field && !input.is_for_target) {
            input.takes = Takes::Lifting;
        }
        Self { lift: Some(lift), ..self }
    }

    /// Refuses the options for fields where they would have no effect.
    pub(super) fn check_lifting(&self, input: &Input) -> Result<()> {
        let always_runs_kernel = self.lift.is_some_and(|lift| !lift.has_singles);
        let passes_on = matches!(self.role, Role::Value(_) | Role::Parameter | Role::Output);
        let cause = if input.takes != Takes::Lifting {
            return Ok(());
        } else if input.implicit.is_some() && !always_runs_kernel {
            "has `or_else`, which needs `Kind::field` or `Kind::function`"
        } else if self.lift.is_some() && !input.is_field_input {
            "must be a `FieldInput` for a kernel to read it"
        } else if self.lift.is_none() && !(passes_on && input.value_type == Type::Any) {
            "has `lifting`, which is for a Chosen that a value node passes on; a `FieldInput` takes fields without it"
        } else {
            return Ok(());
        };
        Err(Error::refused(format_args!("`{}` {cause}", input.name)))
    }
}

impl Lifted {
    fn of<T: MakeField>() -> Self {
        let kernel = |arguments: &[_], moment: &mut Moment| Ok(T::from_arguments(arguments)?.kernel(moment)?.erased());
        Self { kernel, reads_elements: false, has_singles: false }
    }

    /// The node's outputs. Without any field among its inputs, the kernel gives single values.
    pub fn run(self, node: &NodeRecord, arguments: &[Value], moment: &mut Moment) -> Result<Value> {
        let types = Vec::from_iter(node.kind.own_output_ids().map(|port| node.output_type(port)));
        let mut chosen_width = 0;
        for (value_type, output) in types.iter().zip(&node.kind.own_outputs) {
            let is_chosen = output.value_type == Type::Any;
            let width = if is_chosen { value_type.lanes() } else { value_type.field_lanes() };
            let unfit =
                || Error::mistyped(format_args!("it works on numbers, vectors and colours, not on {value_type}"));
            let width = width.ok_or_else(unfit)?;
            if is_chosen {
                chosen_width = width;
            }
        }

        for (port, input) in node.kind.own_input_ids().zip(&node.kind.own_inputs) {
            if input.implicit.is_some() && node.is_given(port) && !node.is_wired(port) {
                moment.warn(format!("`{}` is each element's own whatever it is set to; wire the value", input.name));
            }
        }
        let (arguments, operands) = take_operands(node, arguments);
        let is_field = self.reads_elements || operands.iter().any(|operand| operand.field().is_some());
        let kernel = (self.kernel)(&arguments, &mut Moment(moment.0, &arguments))?;
        // A text that names inputs, as a formula does, may name attributes too.
        let reads_elements = self.reads_elements || node.kind.naming.is_some();
        let recipe = Recipe { kind: node.kind.name().into(), arguments, chosen_width, reads_elements };
        let mut outputs = Vec::new();
        for (field, &value_type) in Field::outputs(kernel, operands, &types, recipe).into_iter().zip(&types) {
            outputs.push(if is_field { Value::Field(field) } else { single_value(field, value_type)? });
        }
        Ok(if outputs.len() == 1 { outputs.remove(0) } else { Value::List(outputs.into()) })
    }
}

/// The arguments with a marker in place of each that may be a field, and those as operands.
fn take_operands(node: &NodeRecord, arguments: &[Value]) -> (Vec<Value>, Vec<Operand>) {
    let mut arguments = arguments.to_vec();
    let mut operands = Vec::new();
    for ((port, input), argument) in node.kind.own_input_ids().zip(&node.kind.own_inputs).zip(&mut arguments) {
        if input.takes != Takes::Lifting {
            continue;
        }
        let given = std::mem::replace(argument, operand_marker(operands.len()));
        operands.push(match input.implicit {
            Some(implicit) if !node.is_wired(port) => Operand::implicit(implicit),
            _ => Operand::of(&given),
        });
    }
    (arguments, operands)
}

/// Of a field that is the same everywhere.
fn single_value(field: Field, value_type: Type) -> Result<Value> {
    let point = Mesh::new(vec![Vec3::ZERO], IndexLists::default())?;
    let only = Elements::new(&point, Domain::Point, DAffine3::IDENTITY);
    Ok(Operand::Field(field).samples(&only)[0].to_value(value_type))
}
