//! What a modifier uses to read fields, and to ask for instances of a module.

use super::Run;
use crate::field::{Elements, Operand, Sample};
use crate::geometry::{Instance, Placements};
use crate::limit::within_limit;
use crate::{Domain, Error, Mesh, Result, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::sync::Arc;

/// What a modifier wants of a module, to be added to its result. That is filled in afterwards, so that an edit of the
/// module does not run the modifier again.
#[derive(PartialEq)]
pub(crate) struct InstanceRequest {
    pub arguments: Vec<(Arc<str>, Value)>,
    pub wanted: Wanted,
}

#[derive(PartialEq)]
pub(crate) enum Wanted {
    /// What one of the wires into its `module` draws, at each placement.
    Copies { design: usize, placements: Arc<Placements> },
    /// That instance, with what the module makes of its geometry.
    Pass(Instance),
}

impl Run<'_> {
    /// The elements of a mesh in the object's own space, to evaluate [fields](crate::field::FieldInput) on.
    pub fn elements<'m>(&self, mesh: &'m Mesh, domain: Domain) -> Elements<'m> {
        Elements::new(mesh, domain, self.to_world).reporting_to(&self.reports)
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
    let parameters = Parameters::on(elements, run);
    let has_one_design = designs.iter().all(|&design| design == 0);
    if parameters.fields.is_empty() && has_one_design || placements.positions().is_empty() {
        let wanted = Wanted::Copies { design: 0, placements: Arc::new(placements) };
        run.instance_requests.push(InstanceRequest { arguments: parameters.singles, wanted });
        return Ok(());
    }

    let mut known = FxHashMap::default();
    let mut variants = Vec::new();
    for copy in 0..placements.positions().len() {
        let design = designs.get(copy).copied().unwrap_or(0);
        let key =
            (design, SmallVec::<[_; 2]>::from_iter(parameters.values_at(copy).map(|(_, own)| Sample::of(&own).bits())));
        let variant = *known.entry(key).or_insert(variants.len());
        if variant == variants.len() {
            within_limit(variant as u64 + 1, run.most_variants)
                .map_err(|error| error.at("the copies have too many distinct parameters"))?;
            variants.push((design, parameters.arguments_at(copy, "copy")?, Vec::new()));
        }
        variants[variant].2.push(copy as u32);
    }
    for (design, arguments, copies) in variants {
        let wanted = Wanted::Copies { design, placements: Arc::new(placements.subset(&copies)) };
        run.instance_requests.push(InstanceRequest { arguments, wanted });
    }
    Ok(())
}

/// Asks for each of some pieces, one for each of the elements, to be passed through the module.
///
/// `make_pieces` is called only if there are not too many.
pub fn request_passes(
    run: &mut Run,
    elements: &Elements,
    make_pieces: impl FnOnce() -> Result<Vec<Instance>>,
) -> Result<()> {
    /// About what the results of a small module take for each piece.
    const BYTES_IN_A_PASS: u64 = 8000;
    let count = elements.count() as u64;
    within_limit(count, run.most_variants).map_err(|error| error.at("there are too many pieces"))?;
    run.reserve_bytes(count * BYTES_IN_A_PASS)?;
    let parameters = Parameters::on(elements, run);
    for (number, piece) in make_pieces()?.into_iter().enumerate() {
        let arguments = parameters.arguments_at(number, "piece")?;
        run.instance_requests.push(InstanceRequest { arguments, wanted: Wanted::Pass(piece) });
    }
    Ok(())
}

/// What a modifier gives the parameters of its module, on some elements.
struct Parameters {
    singles: Vec<(Arc<str>, Value)>,
    fields: Vec<(Arc<str>, Type, Vec<Sample>)>,
}

impl Parameters {
    fn on(elements: &Elements, run: &Run) -> Self {
        let mut parameters = Self { singles: Vec::new(), fields: Vec::new() };
        for (label, value_type, value) in run.parameters.iter().cloned() {
            match value {
                Value::Field(_) => parameters.fields.push((label, value_type, Operand::of(&value).samples(elements))),
                single => parameters.singles.push((label, single)),
            }
        }
        parameters
    }

    fn values_at(&self, element: usize) -> impl Iterator<Item = (&Arc<str>, Value)> {
        self.fields.iter().map(move |(label, value_type, samples)| (label, samples[element].to_value(*value_type)))
    }

    /// `what` an element is called in an error.
    fn arguments_at(&self, element: usize, what: &str) -> Result<Vec<(Arc<str>, Value)>> {
        if !self.fields.iter().all(|(.., samples)| samples[element].channels().is_finite()) {
            return Err(Error::refused(format_args!("a parameter of {what} {element} is not finite")));
        }
        let of_fields = self.values_at(element).map(|(label, value)| (label.clone(), value));
        Ok(self.singles.iter().cloned().chain(of_fields).collect())
    }
}
