//! What a modifier uses to read fields, and to ask for instances of a module.

use super::Run;
use crate::field::{Elements, Operand, Sample};
use crate::geometry::Placements;
use crate::limit::within_limit;
use crate::{Domain, Error, Mesh, Result, Value};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Copies of a module that a modifier wants added to its result. They are filled in afterwards, so that an edit of the
/// module does not run the modifier again.
#[derive(PartialEq)]
pub(crate) struct InstanceRequest {
    /// Which of the wires into its `module`.
    pub design: usize,
    pub arguments: Vec<(Arc<str>, Value)>,
    pub placements: Arc<Placements>,
}

impl Run<'_> {
    /// The elements of a mesh in the object's own space, to evaluate [fields](crate::field::FieldInput) on.
    pub fn elements<'m>(&self, mesh: &'m Mesh, domain: Domain) -> Elements<'m> {
        Elements::new(mesh, domain, self.to_world).warning_to(&self.warnings)
    }
}

/// Whether [`request_instances`] will read its elements.
pub fn has_field_parameters(run: &Run) -> bool {
    run.parameters.iter().any(|(.., value)| matches!(value, Value::Field(_)))
}

/// Asks for a copy at each placement, of the design at that index in `designs`, or else of the first.
///
/// Copies of one design whose parameters are equal are one variant, which is evaluated once.
pub fn request_instances(run: &mut Run, placements: Placements, designs: &[usize], elements: &Elements) -> Result<()> {
    let mut singles = Vec::new();
    let mut fields = Vec::new();
    for (label, value_type, value) in &run.parameters {
        match value {
            Value::Field(_) => fields.push((label, *value_type, Operand::of(value).samples(elements))),
            single => singles.push((label.clone(), single.clone())),
        }
    }
    if fields.is_empty() && designs.is_empty() {
        run.instance_requests.push(InstanceRequest { design: 0, arguments: singles, placements: Arc::new(placements) });
        return Ok(());
    }

    let mut known = FxHashMap::default();
    let mut variants = Vec::new();
    for copy in 0..placements.positions().len() {
        let design = designs.get(copy).copied().unwrap_or(0);
        let values = fields.iter().map(|(label, value_type, samples)| (label, samples[copy].to_value(*value_type)));
        let key = (design, Vec::from_iter(values.clone().map(|(_, value)| Sample::of(&value).bits())));
        let variant = *known.entry(key).or_insert(variants.len());
        if variant == variants.len() {
            within_limit(variant as u64 + 1, run.most_variants)
                .map_err(|error| error.at("the copies have too many distinct parameters"))?;
            if !fields.iter().all(|(.., samples)| samples[copy].channels().is_finite()) {
                return Err(Error::refused(format_args!("a parameter of copy {copy} is not finite")));
            }
            let mut arguments = singles.clone();
            arguments.extend(values.map(|(label, value)| (Arc::clone(label), value)));
            variants.push((design, arguments, Vec::new()));
        }
        variants[variant].2.push(copy as u32);
    }
    for (design, arguments, copies) in variants {
        let placements = Arc::new(placements.subset(&copies));
        run.instance_requests.push(InstanceRequest { design, arguments, placements });
    }
    Ok(())
}
