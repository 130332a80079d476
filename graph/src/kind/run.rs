//! What a node's body can ask for, besides its inputs.

use super::PortId;
use crate::field::{Elements, Operand};
use crate::geometry::{Placements, Positions, Topology};
use crate::limit::within_limit;
use crate::{Domain, Error, Geometry, Lazy, Mesh, Monitor, PortType, Result, Type, Value};
use glam::{DAffine3, Vec4};
use rustc_hash::FxHashMap;
use std::any::{Any, TypeId};
use std::sync::Arc;

/// The evaluator, as a value node sees it.
pub(crate) trait Surroundings {
    fn frame(&mut self) -> f64;
    fn fps(&mut self) -> f64;

    /// `None` while the input is not yet evaluated. The body is then run again once it is.
    fn lazy(&mut self, port: PortId, frame: Option<f64>) -> Option<Value>;
    fn warn(&mut self, message: String);
}

/// One run of a value node. What the node asks for here is what makes it run again.
pub struct Moment<'a>(pub(crate) &'a mut dyn Surroundings);

impl Moment<'_> {
    /// The frame being evaluated.
    pub fn frame(&mut self) -> f64 {
        self.0.frame()
    }

    /// The frame being evaluated, in seconds.
    pub fn seconds(&mut self) -> f64 {
        self.0.frame() / self.0.fps()
    }

    /// The value of a lazy input. Pass its error on with `?`: that is how the node waits for the value.
    pub fn read<T: PortType>(&mut self, input: &Lazy<T>) -> Result<T> {
        self.lazy(input, None)
    }

    /// The value that a lazy input has at another frame.
    pub fn read_at<T: PortType>(&mut self, input: &Lazy<T>, frame: f64) -> Result<T> {
        self.lazy(input, Some(frame))
    }

    fn lazy<T: PortType>(&mut self, input: &Lazy<T>, frame: Option<f64>) -> Result<T> {
        self.0
            .lazy(PortId(input.port), frame)
            .and_then(|value| value.to())
            .ok_or_else(|| Error::refused("an input is out of range"))
    }

    /// Shows a warning on the node.
    pub fn warn(&mut self, message: impl Into<String>) {
        self.0.warn(message.into());
    }
}

/// Data that a modifier worked out from a topology, kept from one run to the next.
#[derive(Clone)]
pub(crate) struct Prepared {
    maker: TypeId,
    topology: Arc<Topology>,
    settings: Arc<dyn Any + Send + Sync>,
    data: Arc<dyn Any + Send + Sync>,
}

/// One run of a node that makes geometry, possibly on another thread.
pub struct Run<'a> {
    pub(crate) limit: u64,
    pub(crate) monitor: &'a Monitor,
    pub(crate) prepared: Option<Prepared>,
    pub(crate) warnings: Vec<String>,
    pub(crate) to_world: DAffine3,
    /// What the node gives the parameters of its module, as (label, type, value).
    pub(crate) parameters: Vec<(Arc<str>, Type, Value)>,
    pub(crate) most_variants: u64,
    pub(crate) orders: Vec<Order>,
    pub(crate) posing: Option<Arc<super::Posing>>,
}

/// Copies of a module that a modifier wants added to its result. They are filled in afterwards, so that an edit of the
/// module does not run the modifier again.
#[derive(PartialEq)]
pub(crate) struct Order {
    /// Which of the wires into its first input.
    pub design: usize,
    pub arguments: Vec<(Arc<str>, Value)>,
    pub placements: Arc<Placements>,
}

#[doc(hidden)]
impl Run<'_> {
    pub fn elements<'m>(&self, mesh: &'m Mesh, domain: Domain) -> Elements<'m> {
        Elements::new(mesh, domain, self.to_world)
    }

    /// For a skin.
    pub fn posing(&self) -> Arc<super::Posing> {
        self.posing.clone().unwrap_or_default()
    }

    /// Whether [`order`](Self::order) will read its elements.
    pub fn has_field_parameters(&self) -> bool {
        self.parameters.iter().any(|(.., value)| matches!(value, Value::Field(_)))
    }

    /// Orders a copy for each placement, of the design at that index in `designs`, or else of the first.
    pub fn order(&mut self, placements: Placements, designs: &[usize], elements: &Elements) -> Result<()> {
        let (fields, singles): (Vec<_>, Vec<_>) =
            self.parameters.iter().partition(|(.., value)| matches!(value, Value::Field(_)));
        let singles = || singles.iter().map(|(label, _, value)| (label.clone(), value.clone()));
        if fields.is_empty() && designs.is_empty() {
            self.orders.push(Order { design: 0, arguments: singles().collect(), placements: Arc::new(placements) });
            return Ok(());
        }
        let columns = Vec::from_iter(fields.iter().map(|(.., field)| crate::field::numbers(field, elements, 4)));
        let (mut known, mut groups) = (FxHashMap::default(), Vec::new());
        for copy in 0..placements.positions.len() {
            let (design, numbers) = (
                designs.get(copy).copied().unwrap_or(0),
                columns.iter().map(|column| Vec4::from_slice(&column[4 * copy..])),
            );
            let values = || {
                fields
                    .iter()
                    .zip(numbers.clone())
                    .map(|((label, wanted, _), numbers)| (label.clone(), wanted.with_lanes(numbers)))
            };
            let key = (design, Vec::from_iter(values().flat_map(|(_, value)| Operand::of(&value).bits())));
            let group = *known.entry(key).or_insert(groups.len());
            if group == groups.len() {
                let too_many = |error: Error| error.at("the copies have too many distinct parameters");
                within_limit(group as u64 + 1, self.most_variants).map_err(too_many)?;
                if !numbers.clone().all(Vec4::is_finite) {
                    return Err(Error::refused(format_args!("a parameter of copy {copy} is not finite")));
                }
                groups.push((design, Vec::from_iter(singles().chain(values())), Vec::new(), Vec::new()));
            }
            let (.., positions, axes) = &mut groups[group];
            positions.push(placements.positions[copy]);
            axes.extend(placements.axes.get(copy));
        }
        self.orders.extend(groups.into_iter().map(|(design, arguments, positions, axes)| Order {
            design,
            arguments,
            placements: Arc::new(Placements { positions: Arc::new(Positions(positions)), axes }),
        }));
        Ok(())
    }
}

impl Run<'_> {
    /// Fails if a result of that many points and faces would be over the limit. Call it before taking memory.
    pub fn reserve(&self, elements: u64) -> Result<()> {
        within_limit(elements, self.limit)
    }

    /// The geometry as one mesh, within the limit.
    pub fn realize(&self, geometry: &Geometry) -> Result<Mesh> {
        geometry.realize(self.limit)
    }

    /// Fails once the evaluation is cancelled. Call it now and then in long work.
    pub fn proceed(&self) -> Result<()> {
        self.monitor.proceed()
    }

    /// Shows a warning on the node.
    pub fn warn(&mut self, message: impl Into<String>) {
        self.warnings.push(message.into());
    }

    /// Data made from the mesh's faces and lines and from `settings`, kept for this object while only positions change.
    ///
    /// `make` must read nothing else: it captures nothing, and looks at neither positions nor attributes.
    pub fn prepare<Settings, Data, Make>(&mut self, mesh: &Mesh, settings: Settings, make: Make) -> Result<Arc<Data>>
    where
        Settings: PartialEq + Send + Sync + 'static,
        Data: Send + Sync + 'static,
        Make: FnOnce(&Mesh, &Settings) -> Result<Data> + 'static,
    {
        const { assert!(size_of::<Make>() == 0, "`make` must capture nothing: pass what it needs as `settings`") };
        let maker = TypeId::of::<Make>();
        let kept = self.prepared.as_ref().filter(|kept| {
            kept.maker == maker && kept.settings.downcast_ref() == Some(&settings) && kept.topology == mesh.topology
        });
        if let Some(data) = kept.and_then(|kept| kept.data.clone().downcast().ok()) {
            return Ok(data);
        }
        let data = Arc::new(make(mesh, &settings)?);
        let topology = mesh.topology.clone();
        self.prepared = Some(Prepared { maker, topology, settings: Arc::new(settings), data: data.clone() });
        Ok(data)
    }
}
