//! A mesh over time, as a Mesh for its faces, BasisCurves for its lines, and Points for its loose points.

use super::Writer;
use super::layer::Value;
use super::primvars::Attributes;
use super::recording::Drawn;
use super::timeline::Timeline;
use crate::vertices::on_points_if_alike;
use glam::Vec3;
use nestwire_graph::geometry::{GeometryInternals, Meaning, Stencils, corner_normals, face_normals};
use nestwire_graph::{Attribute, Domain, IndexLists, Mesh, Result};
use std::collections::BTreeMap;

/// The mesh from one frame on.
struct Run<'a> {
    frame: i32,
    drawn: &'a Drawn,
    mesh: Mesh,
}

/// The points of a mesh that one prim has, with their attributes.
struct Picked {
    positions: Vec<Vec3>,
    attributes: Attributes,
}

impl Picked {
    fn strokes(mesh: &Mesh, points: &[u32]) -> Self {
        let stencils = Stencils::picking(points.iter().copied());
        let on_strokes =
            mesh.attributes().filter_map(|(name, own)| Some((name.to_owned(), stencils.carry(own.on_strokes()?))));
        Self {
            positions: points.iter().map(|&point| mesh.positions()[point as usize]).collect(),
            attributes: on_strokes.collect(),
        }
    }
}

/// With seams on corners, and without the points of lines.
fn faces_alone(mesh: &Mesh) -> Result<Mesh> {
    let mesh = mesh.welded()?;
    if !mesh.has_strokes() {
        return Ok(mesh);
    }
    let mut used = mesh.faces().corners().to_vec();
    used.sort_unstable();
    used.dedup();
    let renumbered =
        |face: &[u32]| Vec::from_iter(face.iter().map(|point| used.partition_point(|own| own < point) as u32));
    let Picked { positions, attributes } = Picked::strokes(&mesh, &used);
    let mut alone = Mesh::new(positions, mesh.faces().iter().map(renumbered).collect())?;
    for (name, attribute) in mesh.attributes() {
        match attribute.domain() {
            Domain::Point => alone.set_attribute(name, attributes[name].clone())?,
            Domain::Face => alone.set_attribute(name, attribute.clone())?,
            Domain::Corner => {
                alone.set_attribute(name, Stencils::picking(0..mesh.faces().corners().len() as u32).carry(attribute))?
            }
            _ => {}
        }
    }
    alone.set_material_slots((0..mesh.faces().len()).map(|face| mesh.material_slot(face) as u32).collect())?;
    alone.set_materials(mesh.materials().into());
    alone.set_faceted(mesh.is_faceted());
    Ok(alone)
}

/// Other programs have other rules for smoothing, so normals are always written.
fn attributes_of_faces(mesh: &Mesh) -> Attributes {
    let is_written = |name: &str, own: &Attribute| {
        own.domain() != Domain::Edge && own.meaning() != Meaning::ShadingOffset && name != Attribute::STROKE_WIDTH
    };
    let written = mesh.attributes().filter(|(name, own)| is_written(name, own));
    let mut attributes = Attributes::from_iter(written.map(|(name, own)| (name.to_owned(), own.clone())));
    let normals = if mesh.is_faceted() && !attributes.contains_key(Attribute::NORMAL) {
        Attribute::floats(Domain::Face, face_normals(mesh))
    } else {
        on_points_if_alike(mesh, Attribute::floats(Domain::Corner, corner_normals(mesh)))
    };
    attributes.insert(Attribute::NORMAL.into(), normals);
    attributes
}

fn sizes(lists: &IndexLists) -> Value {
    Value::indices(lists.iter().map(|list| list.len() as u32))
}

fn timeline<T: PartialEq>(runs: &[Run], of_run: impl Fn(&Run) -> T) -> Timeline<T> {
    runs.iter().map(|run| (run.frame, of_run(run))).collect()
}

impl Writer {
    /// Returns the Mesh, if there are faces.
    pub fn add_shapes(&mut self, holder: usize, name: &str, drawn: &Timeline<Drawn>) -> Result<Option<usize>> {
        let mesh_of = |drawn: &Drawn| drawn.geometry.own_mesh().cloned().unwrap_or_default();
        let mut runs = Vec::from_iter(drawn.runs().iter().map(|(frame, drawn)| Run {
            frame: *frame,
            drawn,
            mesh: mesh_of(drawn),
        }));
        if runs.iter().any(|run| !run.mesh.lines().is_empty()) {
            let curves = self.add_strokes(holder, "BasisCurves", name, &runs, |mesh| mesh.lines().corners().into());
            self.layer.prims[curves].set_uniform("type", Value::token("linear"));
            self.layer.prims[curves].animate("curveVertexCounts", &timeline(&runs, |run| sizes(run.mesh.lines())));
        }
        if runs.iter().any(|run| run.mesh.has_strokes() && !run.mesh.loose_points().is_empty()) {
            self.add_strokes(holder, "Points", name, &runs, Mesh::loose_points);
        }
        if runs.iter().all(|run| run.mesh.faces().is_empty()) {
            return Ok(None);
        }
        for run in &mut runs {
            run.mesh = faces_alone(&run.mesh)?;
        }
        Ok(Some(self.add_faces(holder, name, &runs)))
    }

    fn add_strokes(
        &mut self,
        holder: usize,
        type_name: &'static str,
        name: &str,
        runs: &[Run],
        points: fn(&Mesh) -> Vec<u32>,
    ) -> usize {
        let prim = self.layer.add(holder, type_name, name);
        let picked = Vec::from_iter(runs.iter().map(|run| (run.frame, Picked::strokes(&run.mesh, &points(&run.mesh)))));
        self.add_points(prim, picked);
        let is_colored = runs.iter().any(|run| run.mesh.attribute(Attribute::COLOR, 4).is_some());
        let material =
            timeline(runs, |run| run.drawn.material_for(run.mesh.materials().first().and_then(Option::as_ref)));
        self.bind(prim, name, &material, is_colored, false);
        prim
    }

    fn add_points(&mut self, prim: usize, runs: Vec<(i32, Picked)>) {
        let extent = |Picked { positions, attributes }: &Picked| {
            let widths = attributes.get(Attribute::STROKE_WIDTH).map(Attribute::numbers).unwrap_or_default();
            let margin = widths.iter().copied().fold(0.0, f32::max) / 2.0;
            let corner =
                |further: fn(Vec3, Vec3) -> Vec3| positions.iter().copied().reduce(further).unwrap_or_default();
            Value::vectors("float3[]", &[corner(Vec3::min) - margin, corner(Vec3::max) + margin])
        };
        let own = &mut self.layer.prims[prim];
        own.animate("extent", &runs.iter().map(|(frame, picked)| (*frame, extent(picked))).collect());
        own.animate(
            "points",
            &runs.iter().map(|(frame, picked)| (*frame, Value::vectors("point3f[]", &picked.positions))).collect(),
        );
        self.add_primvars(prim, &Vec::from_iter(runs.into_iter().map(|(frame, picked)| (frame, picked.attributes))));
    }

    fn add_faces(&mut self, holder: usize, name: &str, runs: &[Run]) -> usize {
        let prim = self.layer.add(holder, "Mesh", name);
        let own = &mut self.layer.prims[prim];
        own.set_uniform("subdivisionScheme", Value::token("none"));
        own.animate("faceVertexCounts", &timeline(runs, |run| sizes(run.mesh.faces())));
        own.animate(
            "faceVertexIndices",
            &timeline(runs, |run| Value::indices(run.mesh.faces().corners().iter().copied())),
        );

        // A primvar's interpolation cannot change over time, and corners can stand for any.
        let mut attributes = Vec::from_iter(runs.iter().map(|run| attributes_of_faces(&run.mesh)));
        let mut domains = BTreeMap::new();
        for (name, attribute) in attributes.iter().flatten() {
            let domain = domains.entry(name.clone()).or_insert(attribute.domain());
            if *domain != attribute.domain() {
                *domain = Domain::Corner;
            }
        }
        for (run, own) in runs.iter().zip(&mut attributes) {
            for (name, attribute) in own.iter_mut().filter(|(name, own)| own.domain() != domains[*name]) {
                *attribute = run.mesh.converted(attribute, domains[name]);
            }
        }
        let picked = runs
            .iter()
            .zip(attributes)
            .map(|(run, attributes)| (run.frame, Picked { positions: run.mesh.positions().into(), attributes }));
        self.add_points(prim, picked.collect());
        self.bind_slots(prim, name, runs, domains.contains_key(Attribute::COLOR));
        prim
    }

    /// One material for the mesh, or a GeomSubset for each slot.
    fn bind_slots(&mut self, prim: usize, name: &str, runs: &[Run], is_colored: bool) {
        // For each slot, its faces in each run.
        let mut faces = BTreeMap::<usize, Vec<Vec<u32>>>::new();
        if runs.iter().all(|run| run.mesh.has_one_slot()) {
            faces.insert(0, Vec::new());
        } else {
            for (index, run) in runs.iter().enumerate() {
                for face in 0..run.mesh.faces().len() {
                    let of_slot =
                        faces.entry(run.mesh.material_slot(face)).or_insert_with(|| vec![Vec::new(); runs.len()]);
                    of_slot[index].push(face as u32);
                }
            }
        }
        let material_in = |slot: usize| {
            timeline(runs, |run| run.drawn.material_for(run.mesh.materials().get(slot).and_then(Option::as_ref)))
        };
        let materials = Vec::from_iter(faces.keys().copied().map(material_in));
        if materials.iter().flat_map(Timeline::states).any(|own| own.as_ref().is_none_or(|own| own.double_sided)) {
            self.layer.prims[prim].set_uniform("doubleSided", Value::bool(true));
        }
        if materials.iter().all(|own| *own == materials[0]) {
            return self.bind(prim, name, &materials[0], is_colored, false);
        }
        self.layer.prims[prim].set_uniform("subsetFamily:materialBind:familyType", Value::token("nonOverlapping"));
        for (faces, material) in faces.into_values().zip(materials) {
            let label =
                material.last().and_then(Option::as_ref).map(|own| &*own.label).filter(|label| !label.is_empty());
            let subset = self.layer.add(prim, "GeomSubset", label.unwrap_or("faces"));
            let own = &mut self.layer.prims[subset];
            own.set_uniform("elementType", Value::token("face"));
            own.set_uniform("familyName", Value::token("materialBind"));
            own.animate(
                "indices",
                &runs.iter().zip(faces).map(|(run, faces)| (run.frame, Value::indices(faces))).collect(),
            );
            self.bind(subset, name, &material, is_colored, true);
        }
    }
}
