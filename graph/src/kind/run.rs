//! What a node's body can ask for, besides its inputs.

use super::{FileLog, InstanceRequest, Kind, PortId};
use crate::document::NodeRecord;
use crate::field::{Elements, FieldInput, Reports};
use crate::geometry::{GeometryInternals, Topology, losses_in_realizing};
use crate::memory::Claim;
use crate::{Chosen, Domain, Error, Geometry, Host, Lazy, Limit, Mesh, Monitor, PortType, Result, Type, Value};
use glam::DAffine3;
use std::any::{Any, TypeId};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A point or a face of a mesh with UVs, with the slack of arrays that grow.
const BYTES_IN_AN_ELEMENT: u64 = 48;

/// The evaluator, as a value node sees it.
pub(crate) trait ValueContext {
    fn node(&self) -> &NodeRecord;
    fn frame(&mut self) -> f64;
    fn fps(&mut self) -> f64;
    fn host(&self) -> &Host;

    /// `None` while the input is not yet evaluated. The body is then run again once it is.
    fn lazy(&mut self, port: PortId, frame: Option<f64>) -> Option<Value>;
    fn warn(&mut self, message: String);
}

/// One run of a value node. What the node asks for here is what makes it run again.
pub struct Moment<'a>(pub(crate) &'a mut dyn ValueContext, pub(crate) &'a [Value]);

impl Moment<'_> {
    /// The frame being evaluated.
    pub fn frame(&mut self) -> f64 {
        self.0.frame()
    }

    /// The frame being evaluated, in seconds.
    pub fn seconds(&mut self) -> f64 {
        self.0.frame() / self.0.fps()
    }

    /// The files and the limits of the scene. A [reload](crate::Scene::reload) follows the files that it reads.
    pub fn host(&self) -> &Host {
        self.0.host()
    }

    /// The inputs that the node's [text names](Kind::naming_inputs), or `None` if that text comes by wire.
    pub fn named_inputs(&self) -> Option<Vec<(String, FieldInput<Chosen>)>> {
        let node = self.0.node();
        let named = |port: PortId| Some((node.kind.input(port).name().into(), self.1.get(port.own_index()?)?.to()?));
        node.named_inputs()?.map(named).collect()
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

    /// Calls `read` with the elements of a mesh that stands in the world. What its fields warn of shows on this node.
    pub fn on_elements<T>(
        &mut self,
        mesh: &Mesh,
        domain: Domain,
        read: impl FnOnce(Elements) -> Result<T>,
    ) -> Result<T> {
        let reports = Reports::default();
        let found = read(Elements::new(mesh, domain, DAffine3::IDENTITY).reporting_to(&reports));
        for message in reports.take_warnings() {
            self.warn(message);
        }
        reports.vouch_for(found)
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
    pub(crate) kind: &'a Kind,
    pub(crate) host: &'a Host,
    pub(crate) files: FileLog,
    pub(crate) operands: &'a [Geometry],
    pub(crate) memory: Claim,
    /// The most elements that it has reserved.
    pub(crate) reserved: AtomicU64,
    pub(crate) monitor: &'a Monitor,
    pub(crate) prepared: Option<Prepared>,
    pub(crate) reports: Reports,
    pub(crate) to_world: DAffine3,
    /// What the node gives the parameters of its module, as (label, type, value).
    pub(crate) parameters: Vec<(Arc<str>, Type, Value)>,
    pub(crate) most_variants: u64,
    pub(crate) instance_requests: Vec<InstanceRequest>,
    pub(crate) posing: Option<Arc<super::Posing>>,
}

impl Run<'_> {
    /// For a skin.
    #[doc(hidden)]
    pub fn posing(&self) -> Arc<super::Posing> {
        self.posing.clone().unwrap_or_default()
    }

    /// The files and the limits of the scene. A [reload](crate::Scene::reload) follows the files that it reads.
    pub fn host(&self) -> &Host {
        self.files.watching(self.host)
    }

    /// Fails if a result of that many points and faces would be over a limit. Call it before taking memory.
    pub fn reserve(&self, elements: u64) -> Result<()> {
        self.host.limits().check(Limit::Elements, elements)?;
        let more = elements.saturating_sub(self.reserved.fetch_max(elements, Relaxed));
        // A result has the attributes of what it is made from.
        let inherited = self.operands.iter().map(Geometry::bytes_per_element).max().unwrap_or(0);
        self.reserve_bytes(more.saturating_mul(BYTES_IN_AN_ELEMENT + inherited))
    }

    /// Fails if there is no room for that many more bytes. Call it before taking them.
    pub fn reserve_bytes(&self, bytes: u64) -> Result<()> {
        self.memory.add(bytes, self.host.limits().get(Limit::MemoryBytes))
    }

    /// Fails unless a result of that many points and faces is allowed, and there is room for `bytes` more at present.
    ///
    /// Unlike [`reserve`](Self::reserve) it sets nothing aside, which suits work that asks again before each stage.
    pub fn check_stage(&self, elements: u64, bytes: u64) -> Result<()> {
        self.host.limits().check(Limit::Elements, elements)?;
        Claim::default().add(bytes, self.host.limits().get(Limit::MemoryBytes))
    }

    /// The geometry as one mesh, within the limits. The node warns of what one mesh cannot hold.
    pub fn realize(&self, geometry: &Geometry) -> Result<Mesh> {
        let elements = geometry.counts().elements();
        let mut bytes_each = self.kind.working_bytes;
        if !geometry.children().is_empty() {
            self.host.limits().check(Limit::Elements, elements)?;
            bytes_each += geometry.bytes_per_element();
        }
        self.reserve_bytes(elements.saturating_mul(bytes_each))?;
        let mesh = geometry.realize(self.host.limits().get(Limit::Elements))?;
        if !geometry.children().is_empty() {
            self.add_warnings(losses_in_realizing(geometry));
        }
        Ok(mesh)
    }

    /// Fails once the evaluation is cancelled. Call it now and then in long work.
    pub fn proceed(&self) -> Result<()> {
        self.monitor.proceed()
    }

    /// Shows a warning on the node.
    pub fn warn(&mut self, message: impl Into<String>) {
        self.add_warnings([message.into()]);
    }

    fn add_warnings(&self, messages: impl IntoIterator<Item = String>) {
        for message in messages {
            self.reports.warn(message);
        }
    }

    /// Data made from the mesh's topology and from `settings`, kept for this object while only positions change.
    ///
    /// `make` must read nothing else: it captures nothing, and looks at neither positions nor attributes.
    pub fn prepare<Settings, Data, Make>(&mut self, mesh: &Mesh, settings: Settings, make: Make) -> Result<Arc<Data>>
    where
        Settings: PartialEq + Send + Sync + 'static,
        Data: Send + Sync + 'static,
        Make: FnOnce(&Mesh, &Settings) -> Result<Data> + 'static,
    {
        const { assert!(size_of::<Make>() == 0, "`make` must capture nothing: pass what it needs as `settings`") };
        let topology = Topology::of(mesh);
        let maker = TypeId::of::<Make>();
        let kept = self.prepared.as_ref().filter(|kept| {
            kept.maker == maker && kept.settings.downcast_ref() == Some(&settings) && kept.topology == *topology
        });
        if let Some(data) = kept.and_then(|kept| kept.data.clone().downcast().ok()) {
            return Ok(data);
        }
        let data = Arc::new(make(mesh, &settings)?);
        let topology = topology.clone();
        self.prepared = Some(Prepared { maker, topology, settings: Arc::new(settings), data: data.clone() });
        Ok(data)
    }
}
