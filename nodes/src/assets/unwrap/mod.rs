//! UV atlases. The uvunwrap crate cuts charts where the surface turns, flattens them, and packs them by their shapes.
//! The islands between a user's seams are flattened here (`flatten`), so that each stays whole.
//!
//! Guarantee: all UVs lie in the unit square, no two faces overlap there, none is mirrored, and every chart has as many
//! texels for its area as any other.

mod flatten;
mod islands;
mod packing;

use crate::topology::sharpness_threshold;
use glam::Vec2;
use nestwire_graph::field::FieldInput;
use nestwire_graph::geometry::{Triangle, corner_normals, triangulate};
use nestwire_graph::{Attribute, Domain, Error, Geometry, Mesh, Modify, Result, Run, kind};
use packing::Layout;
use rayon::prelude::*;

/// Corner normals that differ by more degrees than this make a hard edge.
const HARD_EDGE: f64 = 35.0;

kind! {
    /// Cuts a surface into charts, flattens them, and packs them into the unit square as UVs.
    pub struct Unwrap {
        /// The edges to cut along. Without any it finds its own, and so it does for an island that cannot lie flat.
        seams: FieldInput<f64> = FieldInput::all(0.0),
        /// The least gap between charts, as a share of the square's side: 0.004 is four texels of 1024.
        #[port(within(0, 0.25))]
        margin: f64 = 0.004,
        /// Which set it writes: 0 for `uv`, 1 for `uv1`, as light maps use. Lower sets that are missing get the same.
        #[port(within(0, 15))]
        uv_set: u32 = 0,
        /// Keep the islands that the set has, or else those of `uv`, and only even out their sizes and pack them.
        pack_only: bool = false,
    }
}

impl Modify for Unwrap {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mut mesh = run.realize(geometry)?;
        if mesh.faces().is_empty() {
            return Ok(mesh.into());
        }
        let triangles = triangulate(&mesh);
        let seams = self.seams.selected(&run.elements(&mesh, Domain::Edge));
        let layout = if self.pack_only {
            self.existing_layout(&mesh, &triangles, seams)?
        } else if seams.contains(&true) {
            along_seams(&mesh, &triangles, seams, run)?
        } else {
            if self.seams.single().is_none() {
                run.warn("`seams` selects no edge, so it found its own");
            }
            Layout { seams: hard_edges(&mesh), uncharted: triangles, ..Layout::default() }
        };
        let uvs = Attribute::floats(Domain::Corner, packing::pack(&mesh, &layout, self.margin, run)?);
        for set in 0..=self.uv_set {
            let name = Attribute::uv_name(set);
            if set == self.uv_set || mesh.attribute(&name, 2).is_none() {
                mesh.set_attribute(&name, uvs.clone())?;
            }
        }
        if self.uv_set == 0 {
            mesh.remove_attribute(Attribute::TANGENT);
        }
        Ok(mesh.into())
    }
}

impl Unwrap {
    fn existing_layout(&self, mesh: &Mesh, triangles: &[Triangle], mut seams: Vec<bool>) -> Result<Layout> {
        let uvs = [self.uv_set, 0].into_iter().find_map(|set| mesh.attribute(&Attribute::uv_name(set), 2));
        let uvs = uvs.ok_or_else(|| Error::refused("there are no UVs to pack; turn `pack_only` off"))?;
        let uvs = Vec::from_iter(mesh.converted(uvs, Domain::Corner).numbers().chunks_exact(2).map(Vec2::from_slice));
        let adjacency = mesh.adjacency();
        for (corner, uv) in uvs.iter().enumerate() {
            seams[adjacency.edge_of(corner)] |=
                adjacency.twin(corner).is_some_and(|twin| uvs[adjacency.next(twin)] != *uv);
        }
        let islands = islands::numbers(mesh, &islands::between(mesh, triangles, &seams));
        Ok(Layout { seams, uvs, islands, charted: triangles.to_vec(), uncharted: Vec::new() })
    }
}

fn along_seams(mesh: &Mesh, triangles: &[Triangle], seams: Vec<bool>, run: &mut Run) -> Result<Layout> {
    let islands = islands::between(mesh, triangles, &seams);
    let flattened: Vec<_> = islands.par_iter().map(|island| flatten::flatten(island, run)).collect::<Result<_>>()?;
    let mut layout = Layout { seams, uvs: vec![Vec2::ZERO; mesh.count(Domain::Corner)], ..Layout::default() };
    layout.islands = islands::numbers(mesh, &islands);
    let mut stubborn = 0;
    for (island, uvs) in islands.iter().zip(flattened) {
        let Some(uvs) = uvs else {
            stubborn += 1;
            layout.uncharted.extend(&island.triangles);
            continue;
        };
        for (triangle, vertices) in island.triangles.iter().zip(&island.vertices) {
            for (&corner, &vertex) in triangle.corners.iter().zip(vertices) {
                layout.uvs[corner as usize] = uvs[vertex as usize].as_vec2();
            }
        }
        layout.charted.extend(&island.triangles);
    }
    if stubborn > 0 {
        let count = islands.len();
        run.warn(format!("{stubborn} of the {count} islands cannot lie flat with these `seams`, and got more cuts"));
    }
    Ok(layout)
}

/// A normal map changes abruptly across a hard edge, which shows as a line unless a margin lies between.
fn hard_edges(mesh: &Mesh) -> Vec<bool> {
    let adjacency = mesh.adjacency();
    let normals = corner_normals(mesh);
    let threshold = sharpness_threshold(HARD_EDGE);
    let mut is_hard = vec![false; adjacency.edges().len()];
    for (corner, normal) in normals.iter().enumerate() {
        if adjacency.twin(corner).is_some_and(|twin| normal.dot(normals[adjacency.next(twin)]) < threshold) {
            is_hard[adjacency.edge_of(corner)] = true;
        }
    }
    is_hard
}
