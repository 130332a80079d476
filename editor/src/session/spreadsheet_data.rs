//! What the spreadsheet shows of a geometry. Whatever takes a pass over all elements is done here, by the worker.

use super::results::PortRef;
use crate::Id;
use crate::drawing::MAX_COPIES;
use nestwire_graph::geometry::GeometryInternals;
use nestwire_graph::{Domain, Geometry, Mesh, Result};
use rustc_hash::FxHashMap;

/// Up to this many, edges and copies are counted even if nobody looks at them.
const FEW: usize = 50_000;

#[derive(Clone, PartialEq)]
pub struct SpreadsheetRequest {
    pub node: Id,
    /// Which of the geometry's drawn meshes.
    pub object: u64,
    /// The elements that are listed, unless the objects are.
    pub domain: Option<Domain>,
}

impl SpreadsheetRequest {
    pub fn port(&self) -> PortRef {
        (self.node.clone(), "geometry".into())
    }
}

pub struct SpreadsheetData {
    request: SpreadsheetRequest,
    pub geometry: Geometry,
    /// Of the requested object, or else of the last.
    pub mesh: Mesh,
    /// For each linked point, another that it is one with: its leader, or the first point that it leads.
    pub partners: FxHashMap<usize, usize>,
    /// Whether the mesh has lines or loose points.
    pub has_strokes: bool,
    /// Whether the mesh's adjacency has been built.
    has_edges: bool,
    /// A point for each copy, with what that carries, unless there are many and they were not asked for.
    pub copies: Option<Result<Mesh>>,
}

impl SpreadsheetData {
    /// `None` if the geometry is empty.
    pub fn new(request: &SpreadsheetRequest, geometry: &Geometry) -> Option<Self> {
        let objects = geometry.counts().objects;
        let mesh = geometry.copies().nth(request.object.min(objects.checked_sub(1)?) as usize)?.mesh.clone();

        let half_edges = mesh.count(Domain::Corner) + mesh.lines().corners().len();
        let has_edges = request.domain == Some(Domain::Edge) || half_edges <= FEW;
        if has_edges {
            // It stays with the topology, for the panel to read.
            mesh.adjacency();
        }
        let has_strokes = mesh.has_strokes();
        let mut partners = FxHashMap::default();
        if request.domain == Some(Domain::Point) {
            for (follower, leader) in mesh.links() {
                partners.insert(follower, leader);
                partners.entry(leader).or_insert(follower);
            }
        }
        let wants_copies = request.domain == Some(Domain::Copy) || objects <= FEW as u64;
        let copies = if wants_copies { Some(geometry.copy_origins(MAX_COPIES)) } else { None };
        Some(Self {
            request: request.clone(),
            geometry: geometry.clone(),
            mesh,
            partners,
            has_strokes,
            has_edges,
            copies,
        })
    }

    pub fn is_of(&self, request: &SpreadsheetRequest, geometry: &Geometry) -> bool {
        self.request == *request && self.geometry.serial() == geometry.serial()
    }

    pub fn node(&self) -> &str {
        &self.request.node
    }

    /// `None` for elements that have not been counted.
    pub fn count(&self, domain: Domain) -> Option<usize> {
        match domain {
            Domain::Edge if !self.has_edges => None,
            Domain::Copy => Some(self.copies.as_ref()?.as_ref().ok()?.positions().len()),
            _ => Some(self.mesh.count(domain)),
        }
    }
}
