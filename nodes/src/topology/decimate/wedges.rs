//! A mesh as meshoptimizer takes it, and the collapse itself.

use meshoptimizer_rs::{
    Attributes, Limits, Positions, SimplifyOptions, SimplifySettings, VertexFlags, Workspace, simplify_with_attributes,
};
use nestwire_graph::geometry::triangulate;
use nestwire_graph::{Attribute, Domain, Error, Mesh, Result};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The corners at one point that have the same attributes and material, by the first of them.
#[derive(Clone, Copy)]
pub struct Wedge {
    pub point: u32,
    pub corner: u32,
    pub face: u32,
}

/// The crate sees a seam where several vertices have one position, so each wedge is one.
pub struct Wedges {
    all: Vec<Wedge>,
    /// Three for each triangle.
    indices: Vec<u32>,
}

impl Wedges {
    pub fn of(mesh: &Mesh) -> Self {
        let attributes = mesh.attributes().map(|(_, attribute)| attribute);
        let has_seams = |own: &&Attribute| matches!(own.domain(), Domain::Corner | Domain::Face);
        let varying = Vec::from_iter(attributes.filter(has_seams).filter(|own| !own.meaning().is_shading()));
        let values_of = |wedge: Wedge| {
            let slot = mesh.material_slot(wedge.face as usize) as i64;
            varying.iter().flat_map(move |attribute| bits_at(attribute, wedge)).chain([slot])
        };

        let mut all = Vec::new();
        let mut indices = Vec::new();
        // Most points have one wedge, and need no look-up. The tip of a cone has one for each face.
        let mut first_at_point = vec![None; mesh.positions().len()];
        let mut others = FxHashMap::default();
        for triangle in triangulate(mesh) {
            for corner in triangle.corners {
                let wedge = Wedge { point: mesh.faces().corners()[corner as usize], corner, face: triangle.face };
                let new = all.len();
                let mut index = *first_at_point[wedge.point as usize].get_or_insert(new);
                if index != new && !values_of(all[index]).eq(values_of(wedge)) {
                    let values = SmallVec::<[i64; 8]>::from_iter(values_of(wedge));
                    index = *others.entry((wedge.point, values)).or_insert(new);
                }
                if index == new {
                    all.push(wedge);
                }
                indices.push(index as u32);
            }
        }
        Self { all, indices }
    }

    /// About that share of the triangles.
    pub fn simplify(&self, mesh: &Mesh, is_free: &[bool], share: f64) -> Result<Vec<[Wedge; 3]>> {
        let points = || self.all.iter().map(|wedge| wedge.point as usize);
        let positions = Vec::from_iter(points().map(|point| mesh.positions()[point].to_array()));
        let flags =
            Vec::from_iter(points().map(|point| if is_free[point] { VertexFlags::EMPTY } else { VertexFlags::LOCK }));
        let wanted = (self.indices.len() as f64 / 3.0 * share).round() as usize * 3;
        let settings = SimplifySettings {
            target_index_count: wanted.min(self.indices.len()),
            target_error: f32::MAX,
            options: SimplifyOptions::EMPTY,
        };
        // The scene's limit on elements has already bounded the mesh.
        let mut workspace = Workspace::new(Limits { max_bytes: usize::MAX, max_work: u64::MAX });
        let failed = |cause| Error::refused(format_args!("the mesh cannot be decimated: {cause}"));
        let none = Attributes::from_interleaved(&[], positions.len(), 0, 0, 0).map_err(failed)?;
        let positions = Positions::from_packed(&positions);
        let kept =
            simplify_with_attributes(&self.indices, positions, none, &[], Some(&flags), settings, &mut workspace);
        let indices = kept.map_err(failed)?.indices;
        Ok(indices.as_chunks::<3>().0.iter().map(|triangle| triangle.map(|index| self.all[index as usize])).collect())
    }
}

/// Equal for equal values.
fn bits_at(attribute: &Attribute, wedge: Wedge) -> impl Iterator<Item = i64> {
    let element = if attribute.domain() == Domain::Face { wedge.face } else { wedge.corner } as usize;
    let int = attribute.as_ints().map(|ints| ints[element]);
    let floats = if int.is_some() { &[] } else { attribute.get(element) };
    // Adding zero turns -0 into 0.
    floats.iter().map(|number| (number + 0.0).to_bits().into()).chain(int)
}
