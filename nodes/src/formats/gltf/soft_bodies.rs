//! What a simulation moves goes out unskinned, with a morph target for each frame.

use super::rigs::{OWN, Rig, Rigs, drawn};
use crate::library::rigging::Target;
use crate::mesh::store;
use glam::Vec3;
use nestwire_graph::{Attribute, Domain, Mesh, Node, Picture, Result, Scene, within_limit};
use std::ops::RangeInclusive;

/// Whether an enabled simulation holds the object, or feeds a modifier that does, as a soft cage feeds a Lattice.
pub fn is_soft(scene: &mut Scene, object: &str) -> Result<bool> {
    let modifiers = scene.node(object)?.holders().filter(|above| above.kind().is_modifier());
    let near = modifiers.flat_map(|above| {
        above
            .wires()
            .filter(|(_, end)| end.output == "geometry")
            .filter_map(move |(_, end)| above.other(end.node))
            .chain([above])
    });
    for simulator in Vec::from_iter(near.filter(|node| node.simulates()).map(Node::shared_id)) {
        if scene.get(&simulator, "enabled")? == true.into() {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Rig {
    /// `false` if the mesh has other faces than at first.
    fn add_frame(&mut self, frame: f64, mesh: &Mesh) -> Result<bool> {
        // A Triangulate may cut a few faces otherwise, which leaves each point what it was.
        let [now, first] = [mesh, &self.mesh].map(|mesh| mesh.faces().corners());
        let others = now.iter().zip(first).filter(|(now, first)| now != first).count();
        if (mesh.positions().len(), now.len()) != (self.mesh.positions().len(), first.len()) || 10 * others > now.len()
        {
            return Ok(false);
        }
        let offsets = |now: &[Vec3], first: &[Vec3]| {
            Vec::from_iter(now.iter().zip(first).map(|(now, first)| (now - first).to_array()))
        };
        let (index, positions) = (self.targets.len(), offsets(mesh.positions(), self.mesh.positions()));
        store(&mut self.mesh, &format!("{OWN}{index} POSITION"), Domain::Point, positions)?;
        if !mesh.is_faceted() {
            let normals = offsets(mesh.point_normals(), self.mesh.point_normals());
            store(&mut self.mesh, &format!("{OWN}{index} NORMAL"), Domain::Point, normals)?;
        }
        self.targets.push(Target { name: format!("frame {frame}"), weight: 0.0 });
        Ok(true)
    }
}

impl Rigs {
    pub fn record_soft_bodies(
        &mut self,
        scene: &mut Scene,
        still: &Picture,
        frames: RangeInclusive<i32>,
    ) -> Result<()> {
        let (count, mut recorded) = (frames.clone().count() as u64, Vec::new());
        let has_any = count > 1 && scene.root().own_nodes().any(Node::simulates);
        for item in still.items.iter().filter(|item| has_any && !item.geometry.is_empty()) {
            if is_soft(scene, &item.id)? {
                let size = count.saturating_mul(2 * item.geometry.counts().vertices + count);
                within_limit(size, still.limit)
                    .map_err(|error| error.at(format_args!("a morph target of `{}` for each frame", item.id)))?;
                let mut mesh = item.geometry.realize(still.limit)?;
                mesh.clone()
                    .attributes()
                    .filter(|(_, own)| own.is_group())
                    .for_each(|(name, _)| mesh.remove_attribute(name));
                if !mesh.is_faceted() {
                    let normals = Attribute::new(Domain::Point, 3, bytemuck::cast_slice(mesh.point_normals()).to_vec());
                    mesh.set_attribute(Attribute::NORMAL, normals)?;
                }
                let mut rig = Rig::default();
                (rig.mesh, rig.first_frame) = (mesh, Some(f64::from(*frames.start())));
                recorded.push((item.id.clone(), rig, true));
            }
        }
        scene.visit(frames.filter(|_| has_any).map(f64::from), |scene| {
            for (id, rig, is_whole) in recorded.iter_mut().filter(|(.., is_whole)| *is_whole) {
                let geometry = drawn(scene, id)?;
                *is_whole = rig.add_frame(scene.frame(), &geometry.realize(still.limit)?)?;
            }
            Ok(())
        })?;
        self.0.extend(recorded.into_iter().filter_map(|(id, rig, is_whole)| is_whole.then_some((id, rig))));
        Ok(())
    }
}
