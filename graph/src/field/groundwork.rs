//! What steps work out from all elements before any chunk runs: the operands that they gather, and what they prepare.
//!
//! A step may gather an operand on other elements than its own, so one step can be needed on several domains. Each is
//! done once for each of those, after all that it reads, and nothing recurses.

use super::evaluated::{Agreement, Table};
use super::expression::Step;
use super::kernel::Prepared;
use super::program::{evaluate_with, in_order};
use super::{Elements, Field, Operand, Whole};
use crate::Domain;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Which elements a step runs on: those of a domain of the mesh, or with `None` those that the field was asked for.
pub(super) type View = Option<Domain>;

#[derive(Default)]
pub(super) struct Groundwork {
    /// Each gathered operand by its number, on all elements.
    pub tables: Vec<(usize, Table)>,
    pub prepared: Option<Box<Prepared>>,
}

pub(super) struct Groundworks<'a> {
    asked: &'a Elements<'a>,
    /// The points, corners, faces and edges of the mesh.
    domains: [Elements<'a>; 4],
    done: FxHashMap<(usize, usize), Groundwork>,
}

/// Where a step is needed, and which of its outputs are, as bits.
#[derive(Clone, Default)]
struct Need {
    views: SmallVec<[View; 2]>,
    outputs: u32,
}

impl Need {
    fn add(&mut self, view: View, field: &Field) {
        self.outputs |= 1 << field.output;
        if !self.views.contains(&view) {
            self.views.push(view);
        }
    }
}

fn key(step: &Step, view: View) -> (usize, usize) {
    (std::ptr::from_ref(step).addr(), view.map_or(0, |domain| 1 + domain as usize))
}

impl<'a> Groundworks<'a> {
    pub fn of(operand: &Operand, asked: &'a Elements<'a>) -> Self {
        let domains = [Domain::Point, Domain::Corner, Domain::Face, Domain::Edge].map(|domain| asked.on(domain));
        let mut all = Self { asked, domains, done: FxHashMap::default() };
        let Some(field) = operand.field() else { return all };
        let steps = in_order(field, true);
        if !steps.iter().any(|step| step.kernel.has_groundwork()) {
            return all;
        }
        let needs = all.needs(field, &steps);
        for step in steps.into_iter().filter(|step| step.kernel.has_groundwork()) {
            let need = &needs[&std::ptr::from_ref(step)];
            for &view in &need.views {
                let groundwork = all.work_out(step, view, need.outputs);
                all.done.insert(key(step, view), groundwork);
            }
        }
        all
    }

    pub fn get(&self, step: &Step, view: View) -> Option<&Groundwork> {
        self.done.get(&key(step, view))
    }

    pub fn elements(&self, view: View) -> &Elements<'a> {
        view.and_then(|domain| self.domains.get(domain as usize)).unwrap_or(self.asked)
    }

    /// The view of a domain, or else that of the reader.
    fn view_of(&self, domain: Option<Domain>, reader: View) -> View {
        match domain {
            Some(domain) if domain == self.asked.domain() && self.asked.surface().is_none() => None,
            domain => domain.or(reader),
        }
    }

    fn view_of_operand(&self, step: &Step, operand: usize, reader: View) -> View {
        let gathered = step.kernel.gathered.iter().find(|gathered| gathered.operand == operand);
        gathered.map_or(reader, |gathered| self.view_of(gathered.domain.or(step.kernel.domain), reader))
    }

    fn needs(&self, field: &Field, steps: &[&Step]) -> FxHashMap<*const Step, Need> {
        let mut needs = FxHashMap::<*const Step, Need>::default();
        needs.entry(&*field.step).or_default().add(None, field);
        for &step in steps.iter().rev() {
            let views = needs[&std::ptr::from_ref(step)].views.clone();
            for (index, operand) in step.operands.iter().enumerate() {
                let Some(read) = operand.field() else { continue };
                for &view in &views {
                    needs.entry(&*read.step).or_default().add(self.view_of_operand(step, index, view), read);
                }
            }
        }
        needs
    }

    fn table(&self, operand: &Operand, view: View, is_evened: bool) -> Table {
        let elements = self.elements(view);
        match operand {
            Operand::Constant(sample) => Table::Same(*sample, elements.count()),
            Operand::Matrix(_) => Table::Each(evaluate_with(operand, view, 4, self)),
            Operand::Field(field) => {
                let mut table = evaluate_with(operand, view, field.width().min(4), self);
                if is_evened {
                    table.even_out(elements, Agreement::for_type(field.value_type()));
                }
                Table::Each(table)
            }
        }
    }

    fn work_out(&self, step: &Step, view: View, wanted_outputs: u32) -> Groundwork {
        let kernel = &step.kernel;
        let mut tables = Vec::new();
        for gathered in &kernel.gathered {
            let operand = &step.operands[gathered.operand];
            let on = self.view_of_operand(step, gathered.operand, view);
            tables.push((gathered.operand, self.table(operand, on, kernel.is_whole)));
        }
        let whole = Whole {
            elements: self.elements(self.view_of(kernel.domain, view)),
            readers: self.elements(view),
            tables: &tables,
            step,
            wanted_outputs,
        };
        let prepared = kernel.prepare.as_ref().map(|prepare| prepare(&whole));
        if kernel.is_whole {
            tables.clear();
        }
        Groundwork { tables, prepared }
    }
}
