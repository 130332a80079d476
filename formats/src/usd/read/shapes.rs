//! Prims that are made of points: meshes, curves, patches and point clouds, still or sampled over time.

use super::prim::Prim;
use super::primvars::{Layout, Look};
use super::walk::Place;
use super::{Reader, curves, mesh};
use crate::model::ModelNode;
use glam::Vec3;
use nestwire_graph::{Domain, Error, Geometry, IndexLists, Limit, Mesh, Result};
use std::rc::Rc;

/// The attributes that decide what is joined to what.
const TOPOLOGY: [&str; 3] = ["faceVertexCounts", "faceVertexIndices", "curveVertexCounts"];

impl Reader {
    pub fn add_shape(&mut self, prim: &Rc<Prim>, group: usize, here: &Place) -> Result<()> {
        let subsets = self.subsets(prim, &here.inherited)?;
        let (materials, look) = self.materials_of(prim, &here.inherited, &subsets)?;
        let whole = |reader: &mut Self, time| {
            let (mut mesh, layout) = reader.bare_shape(prim, time)?;
            reader.add_primvars(&mut mesh, prim, Some(&here.inherited), &layout, &look, time)?;
            mesh::set_slots(&mut mesh, &subsets, &layout, time)?;
            Ok::<_, Error>((mesh, layout))
        };
        prim.take_times();
        let (mut first, mut layout) = whole(self, self.start)?;
        let times = prim.take_times();
        if let Some(&time) = times.first() {
            (first, layout) = whole(self, time)?;
        }
        let rig = self.rig_of(prim, &here.inherited, &mut first, &layout)?;
        let first = first.linked();

        let keeps_topology =
            !TOPOLOGY.iter().map(|name| prim.varies(name)).collect::<Result<Vec<_>>>()?.contains(&true);
        let mut shapes = self.sample(&times, |reader, time| match time {
            _ if time == times[0] => Ok(first.clone()),
            _ if keeps_topology && prim.type_name == "Mesh" => reader.moved(prim, &first, &layout, &look, time),
            _ => Ok(whole(reader, time)?.0.linked()),
        })?;
        if shapes.iter().all(|(_, shape)| *shape == first) {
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
            "Mesh" => mesh::read(prim, points, time, &mut self.model)?,
            "BasisCurves" => curves::basis_curves(prim, &points, time, limit)?,
            "NurbsCurves" => curves::nurbs_curves(prim, &points, time, limit)?,
            "NurbsPatch" => curves::nurbs_patch(prim, &points, time, limit)?,
            _ => {
                let layout = Layout::of_points(points.len());
                (loose(points)?, layout)
            }
        };
        self.spend((mesh.positions().len() + mesh.faces().len()) as u64)?;
        Ok((mesh, layout))
    }

    /// A later sample of a mesh: its points alone, unless something changes on its corners or faces too.
    fn moved(&mut self, prim: &Rc<Prim>, first: &Mesh, layout: &Layout, look: &Look, time: f64) -> Result<Mesh> {
        let points = prim.points("points", time, self.unit)?;
        self.spend(points.len() as u64)?;
        if points.len() != first.positions().len() {
            let cause = format!(
                "it has {} points at time {time}, but the same faces as for {}",
                points.len(),
                first.positions().len()
            );
            return Err(Error::format(cause));
        }
        let changed = self.attributes(first, prim, None, layout, look, time, true)?;
        let is_all_on_points = changed.values().all(|attribute| attribute.domain() == Domain::Point);
        let mut mesh = if is_all_on_points { loose(points)? } else { first.with_positions(points)? };
        for (name, attribute) in changed {
            mesh.set_attribute(&name, attribute)?;
        }
        Ok(mesh)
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

fn loose(points: Vec<Vec3>) -> Result<Mesh> {
    Mesh::new(points, IndexLists::default())
}
