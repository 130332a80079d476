//! Prims that are made of points: meshes, curves, patches and point clouds, still or sampled over time.

use super::prim::Prim;
use super::primvars::Layout;
use super::walk::Place;
use super::{Reader, curves, mesh};
use crate::model::ModelNode;
use glam::Vec3;
use nestwire_graph::{Attribute, Domain, Error, Geometry, IndexLists, Limit, Mesh, Result};
use std::rc::Rc;

pub const POINT_BASED: [&str; 5] = ["BasisCurves", "Mesh", "NurbsCurves", "NurbsPatch", "Points"];

impl Reader {
    pub fn add_shape(&mut self, prim: &Rc<Prim>, group: usize, here: &Place) -> Result<()> {
        let subsets = self.subsets(prim, &here.inherited)?;
        let (materials, look) = self.materials_of(prim, &here.inherited, &subsets)?;
        let whole = |reader: &mut Self, time| {
            let (mut mesh, layout) = reader.bare_shape(prim, time)?;
            if mesh.positions().is_empty() {
                return Ok((mesh, layout));
            }
            reader.add_primvars(&mut mesh, prim, Some(&here.inherited), &layout, &look, time)?;
            mesh::set_slots(&mut mesh, &subsets, &layout, time)?;
            Ok::<_, Error>((mesh, layout))
        };
        let ((mut first, mut layout), times) = self.with_times(|reader| whole(reader, reader.start))?;
        if let Some(&time) = times.first() {
            (first, layout) = whole(self, time)?;
        }
        let rig = self.rig_of(prim, &here.inherited, &mut first, &layout)?;
        let first = first.linked();
        let mut latest = first.clone();
        let mut shapes = self.sample(&times, |reader, time| {
            if time == times[0] { Ok(first.clone()) } else { following(whole(reader, time)?.0, &mut latest) }
        })?;
        let holds_still = |shape: &Mesh| {
            let has_it_too = |(name, own)| first.find_attribute(name) == Some(own);
            shape.positions() == first.positions()
                && (*shape == first || shape.faces().is_empty() && shape.attributes().all(has_it_too))
        };
        if shapes.iter().all(|(_, shape)| holds_still(shape)) {
            shapes.clear();
        }
        let holder = match rig {
            Some(rig) => self.add_deformers(prim, group, rig)?,
            None => group,
        };
        let node = self.store_shapes(holder, first, shapes, &materials);
        if self.model.node(node).kind == "Mesh" && self.model.node(node).name != prim.name() {
            let label = self.display_name(prim)?;
            self.model.node(node).set("label", label);
        }
        Ok(())
    }

    /// Without attributes.
    fn bare_shape(&mut self, prim: &Prim, time: f64) -> Result<(Mesh, Layout)> {
        let points = prim.points("points", time, self.unit)?;
        let limit = self.limits.get(Limit::Elements);
        let (mesh, layout) = match &*prim.type_name {
            _ if points.is_empty() => (Mesh::default(), Layout::of_points(0)),
            "Mesh" => mesh::read(prim, points, time, &mut self.model)?,
            "BasisCurves" => curves::basis_curves(prim, &points, time, limit)?,
            "NurbsCurves" => curves::nurbs_curves(prim, &points, time, limit)?,
            "NurbsPatch" => curves::nurbs_patch(prim, &points, time, limit)?,
            _ => {
                let layout = Layout::of_points(points.len());
                (loose(points)?, layout)
            }
        };
        if mesh.positions().is_empty() {
            self.model.warn_of("{} has no points, at some time at least", prim.name());
        } else if prim.type_name.ends_with("Curves") && mesh.lines().len() < layout.uniform.count {
            self.model.warn_of("curves with too few points were left out of {}", prim.name());
        }
        self.spend((mesh.positions().len() + mesh.faces().len()) as u64)?;
        Ok((mesh, layout))
    }

    /// Makes a Group a Mesh, or a Sequence if there are `shapes` with their seconds.
    pub fn store_shapes(&mut self, group: usize, still: Mesh, shapes: Vec<(f64, Mesh)>, materials: &[usize]) -> usize {
        let mut node = ModelNode::mesh("", still.into(), materials);
        if let Some((end, _)) = shapes.last() {
            self.model.extend_clip(*end);
            self.model.follow_clip(group);
            let (times, shapes): (Vec<_>, Vec<_>) =
                shapes.into_iter().map(|(time, mesh)| (time, Geometry::from(mesh))).unzip();
            node.kind = "Sequence";
            node.inputs = vec![("times", times.into()), ("shapes", shapes.into())];
        }
        self.model.merge_into(group, node)
    }
}

/// A sample as a Sequence stores it: its points alone, if the `latest` whole one has all else. It may become that.
fn following(sample: Mesh, latest: &mut Mesh) -> Result<Mesh> {
    let has_same_slots =
        || (0..sample.faces().len()).all(|face| sample.material_slot(face) == latest.material_slot(face));
    let is_joined_alike = sample.positions().len() == latest.positions().len()
        && sample.faces() == latest.faces()
        && sample.lines() == latest.lines()
        && has_same_slots();
    if !is_joined_alike {
        *latest = sample.linked();
        return Ok(latest.clone());
    }
    // Normals are dropped when points move, and a point cloud has no whole shape to go by.
    let is_cloud = sample.faces().is_empty() && sample.lines().is_empty();
    let is_needed = |name, own: &Attribute| {
        is_cloud
            || latest.find_attribute(name) != Some(own)
            || own.meaning().is_shading() && own.domain() == Domain::Point
    };
    let needed = Vec::from_iter(sample.attributes().filter(|(name, own)| is_needed(name, own)));
    let is_all_on_points = needed.iter().all(|(_, own)| own.domain() == Domain::Point);
    let points = sample.positions().to_vec();
    let mut stored = if is_all_on_points { loose(points)? } else { latest.with_positions(points)? };
    for (name, attribute) in needed {
        stored.set_attribute(name, attribute.clone())?;
    }
    if !is_all_on_points {
        *latest = stored.clone();
    }
    Ok(stored)
}

fn loose(points: Vec<Vec3>) -> Result<Mesh> {
    Mesh::new(points, IndexLists::default())
}
