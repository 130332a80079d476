//! Running a value node on fields, which builds a larger field and evaluates nothing.

use super::attempt::Attempt;
use crate::field::{Elements, Field, Operand, Takes};
use crate::kind::Lifted;
use crate::{Domain, IndexLists, Mesh, Moment, Result, Value};
use glam::{DAffine3, Vec3, Vec4};

impl Attempt<'_> {
    /// Without any field among its inputs, the kernel gives single values.
    pub fn run_lifted(&mut self, lift: Lifted, arguments: &[Value]) -> Result<Value> {
        let (node, mut settings, mut operands) = (self.node(), arguments.to_vec(), Vec::new());
        for ((port, input), argument) in node.kind.own_input_ids().zip(&node.kind.own_inputs).zip(&mut settings) {
            if input.takes == Takes::Lifting {
                let given = Operand::of(&std::mem::replace(argument, node.default(port)));
                operands.push(input.implicit.filter(|_| !node.is_wired(port)).map_or(given, Operand::implicit));
            }
        }
        let is_field = lift.reads_elements || operands.iter().any(|operand| matches!(operand, Operand::Field(_)));
        let types =
            Vec::from_iter(node.kind.output_ids().take(node.kind.own_outputs.len()).map(|port| node.output_type(port)));
        if let Some(unfit) = types.iter().find(|value_type| value_type.lanes().is_none()) {
            return Err(crate::Error::mistyped(format_args!(
                "it works on numbers, vectors and colours, not on {unfit}"
            )));
        }
        let kernel = (lift.kernel)(&settings, &mut Moment(self))?;
        let fields = Field::outputs(kernel, operands, &types, (node.kind.name().into(), settings), lift.gathers);
        let mut outputs = match is_field {
            true => Vec::from_iter(fields.into_iter().map(Value::Field)),
            false => {
                let point = Mesh::new(vec![Vec3::ZERO], IndexLists::default())?;
                let only = Elements::new(&point, Domain::Point, DAffine3::IDENTITY);
                let single = |(field, value_type): (&Field, &crate::Type)| {
                    value_type.with_lanes(Vec4::from_slice(&field.evaluate(&only, 4)))
                };
                fields.iter().zip(&types).map(single).collect()
            }
        };
        Ok(if outputs.len() == 1 { outputs.remove(0) } else { Value::List(outputs.into()) })
    }
}
