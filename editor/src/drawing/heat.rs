//! An attribute as colours, on whatever has it.
//!
//! Points, corners and faces colour their mesh. Edges are drawn as coloured lines over a grey mesh. An attribute on
//! copies tints each instance, so copies stay instanced. A mesh's own attribute goes before one that it carries.

use glam::{Vec3, Vec4};
use nestwire_graph::geometry::{AttributeType, Meaning, MeshCopy};
use nestwire_graph::{Attribute, Domain, IndexLists, Mesh, Result};
use rustc_hash::FxHashMap;

/// Lines take 216 bytes each on the graphics card. More edges than this colour their points instead.
const MAX_LINES: usize = 500_000;
/// Of a mesh under coloured edges. Both ends of the scale stand out from it.
const GREY: Vec4 = Vec4::new(0.4, 0.4, 0.4, 1.0);

/// From cold to hot, in linear light. It gets brighter all the way, so that it reads without telling hues apart.
pub fn color(share: f32) -> Vec3 {
    const STOPS: [[f32; 3]; 5] =
        [[0.01, 0.015, 0.2], [0.16, 0.02, 0.36], [0.62, 0.04, 0.14], [0.95, 0.3, 0.02], [1.0, 0.9, 0.3]];
    let along = share.clamp(0.0, 1.0) * (STOPS.len() - 1) as f32;
    let from = (along as usize).min(STOPS.len() - 2);
    Vec3::from(STOPS[from]).lerp(STOPS[from + 1].into(), along - from as f32)
}

/// Whether it is a vertex group, rather than something that a node has left to be looked at.
pub fn is_paintable(attribute: &Attribute) -> bool {
    attribute.on_strokes().is_some_and(Attribute::is_group) && attribute.meaning() != Meaning::Diagnostic
}

/// An Int counts exactly, a Bool as 0 or 1, and a vector by its length.
fn magnitude(attribute: &Attribute, element: usize) -> f64 {
    if attribute.value_type() == AttributeType::Int {
        return attribute.int(element) as f64;
    }
    match attribute.get(element) {
        [single] => (*single).into(),
        several => several.iter().map(|&number| f64::from(number).powi(2)).sum::<f64>().sqrt(),
    }
}

/// What the colours of a heat map stand for.
#[derive(Clone, Copy)]
pub struct HeatScale {
    pub low: f64,
    pub high: f64,
    /// Whether the attribute is a vertex group wherever it is drawn.
    pub is_paintable: bool,
}

impl HeatScale {
    const EMPTY: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY, is_paintable: true };

    fn include(&mut self, attribute: &Attribute, elements: std::ops::Range<usize>) {
        self.is_paintable &= is_paintable(attribute);
        for element in elements {
            let value = magnitude(attribute, element);
            self.low = self.low.min(value);
            self.high = self.high.max(value);
        }
    }

    /// Values that look like shares get the whole range from 0 to 1, so that weights always read alike.
    fn widened(self) -> Self {
        let Self { low, high, .. } = self;
        let is_share = low >= 0.0 && high <= 1.0 && (low == 0.0 || high == low || high - low > 0.2);
        if is_share { Self { low: 0.0, high: 1.0, ..self } } else { Self { high: high.max(low.next_up()), ..self } }
    }

    /// A colour shows as it is.
    fn color_of(&self, attribute: &Attribute, element: usize) -> Vec4 {
        if attribute.width() == 4 && attribute.meaning() != Meaning::Tangent {
            return Vec4::from_slice(attribute.get(element));
        }
        let share = (magnitude(attribute, element) - self.low) / (self.high - self.low);
        color(share as f32).extend(1.0)
    }

    fn colors(&self, mesh: &Mesh, attribute: &Attribute) -> Attribute {
        let domain = attribute.domain();
        let colors =
            Attribute::floats(domain, (0..mesh.count(domain)).map(|element| self.color_of(attribute, element)));
        match attribute.on_strokes() {
            Some(strokes) if domain != Domain::Point => colors.with_strokes(self.colors(mesh, strokes)),
            _ => colors,
        }
    }

    /// A line of its own colour for each edge.
    fn edge_lines(&self, mesh: &Mesh, attribute: &Attribute) -> Result<Mesh> {
        let edges = mesh.adjacency().edges();
        let ends = Vec::from_iter(edges.as_flattened().iter().map(|&point| mesh.positions()[point as usize]));
        let colors = Attribute::floats(Domain::Point, (0..ends.len()).map(|end| self.color_of(attribute, end / 2)));
        let segments = (0..edges.len() as u32).map(|edge| [2 * edge, 2 * edge + 1]).collect();
        let mut lines = Mesh::with_lines(ends, IndexLists::default(), segments)?;
        lines.set_attribute(Attribute::COLOR, colors)?;
        Ok(lines)
    }
}

/// What is drawn in place of one mesh.
struct StandIn {
    surface: Mesh,
    edge_lines: Option<Mesh>,
}

impl StandIn {
    fn new(mesh: &Mesh, attribute: Option<&Attribute>, scale: &HeatScale) -> Result<Self> {
        let mut surface = mesh.clone();
        surface.remove_attribute(Attribute::COLOR);
        let mut edge_lines = None;
        match attribute {
            Some(attribute) if attribute.domain() == Domain::Edge && mesh.count(Domain::Edge) <= MAX_LINES => {
                edge_lines = Some(scale.edge_lines(mesh, attribute)?);
            }
            Some(attribute) => surface.set_attribute(Attribute::COLOR, scale.colors(mesh, attribute))?,
            None => {}
        }
        Ok(Self { surface, edge_lines })
    }
}

/// How one copy is drawn in a heat map, with a white material.
pub struct HeatedCopy<'a> {
    pub surface: &'a Mesh,
    pub tint: Vec4,
    pub edge_lines: Option<&'a Mesh>,
}

pub struct HeatMap<'a> {
    pub scale: HeatScale,
    name: &'a str,
    /// By the address of each mesh that has or carries the attribute.
    stand_ins: FxHashMap<*const Mesh, StandIn>,
}

impl<'a> HeatMap<'a> {
    /// `None` if none of the copies has a value of that attribute.
    pub fn new(name: &'a str, copies: impl Iterator<Item = MeshCopy<'a>>) -> Result<Option<Self>> {
        let mut scale = HeatScale::EMPTY;
        let mut meshes = FxHashMap::default();
        for copy in copies {
            let mesh = copy.mesh;
            if let Some(own) = mesh.find_attribute(name) {
                if meshes.insert(std::ptr::from_ref(mesh), mesh).is_none() {
                    scale.include(own, 0..mesh.count(own.domain()));
                }
            } else if let Some((carried, index)) = copy.attribute(name) {
                meshes.insert(std::ptr::from_ref(mesh), mesh);
                scale.include(carried, index..index + 1);
            }
        }
        if scale.low > scale.high {
            return Ok(None);
        }
        let scale = scale.widened();
        let mut stand_ins = FxHashMap::default();
        for (address, mesh) in meshes {
            stand_ins.insert(address, StandIn::new(mesh, mesh.find_attribute(name), &scale)?);
        }
        Ok(Some(Self { scale, name, stand_ins }))
    }

    /// `None` for a copy that lacks the attribute, and keeps its look.
    pub fn apply(&self, copy: &MeshCopy) -> Option<HeatedCopy<'_>> {
        let StandIn { surface, edge_lines } = self.stand_ins.get(&std::ptr::from_ref(copy.mesh))?;
        let tint = if copy.mesh.find_attribute(self.name).is_none() {
            let (carried, index) = copy.attribute(self.name)?;
            self.scale.color_of(carried, index)
        } else if edge_lines.is_some() {
            GREY
        } else {
            Vec4::ONE
        };
        Some(HeatedCopy { surface, tint, edge_lines: edge_lines.as_ref() })
    }
}
