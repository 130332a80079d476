//! What a simulation moves goes out unskinned, with a morph target for each frame.

use super::rigs::{Rig, Rigs, TargetOffsets, drawn, offsets_between};
use nestwire_graph::{Attribute, Domain, EvaluatedNode, EvaluatedScene, Mesh, Node, Result, Scene, within_limit};
use nestwire_nodes::rigging::Target;
use std::ops::RangeInclusive;

/// Whether an enabled simulation holds the object, or feeds a modifier that does, as a soft cage feeds a Lattice.
pub fn is_soft(scene: &mut Scene, object: &str) -> Result<bool> {
    let mut simulators = Vec::new();
    for modifier in scene.node(object)?.holders().filter(|above| above.kind().is_modifier()) {
        let geometry_wires = modifier.wires().filter(|(_, end)| end.output == "geometry");
        let sources = geometry_wires.filter_map(|(_, end)| modifier.other(end.node));
        simulators.extend(sources.chain([modifier]).filter(|node| node.simulates()).map(Node::shared_id));
    }
    for simulator in simulators {
        if scene.get(&simulator, "enabled")? == true.into() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A Triangulate may cut a few faces otherwise from frame to frame, which leaves each point what it was.
fn has_same_points(mesh: &Mesh, first: &Mesh) -> bool {
    /// One corner in this many may differ.
    const CORNERS_FOR_EACH_CHANGED: usize = 10;
    let corners = mesh.faces().corners();
    let first_corners = first.faces().corners();
    let changed = corners.iter().zip(first_corners).filter(|(now, first)| now != first).count();
    mesh.positions().len() == first.positions().len()
        && corners.len() == first_corners.len()
        && CORNERS_FOR_EACH_CHANGED * changed <= corners.len()
}

impl Rig {
    /// A rig without targets yet, whose mesh is the item's with no vertex groups.
    fn for_recording(item: &EvaluatedNode, frames: &RangeInclusive<i32>, limit: u64) -> Result<Self> {
        let count = frames.clone().count() as u64;
        // Each target has a position and a normal for each point, and a weight in each frame.
        let size = count.saturating_mul(2 * item.geometry.counts().vertices + count);
        within_limit(size, limit)
            .map_err(|error| error.at(format_args!("a morph target of `{}` for each frame", item.id)))?;
        let source = item.geometry.realize(limit)?;
        let mut mesh = source.clone();
        for (name, _) in source.groups() {
            mesh.remove_attribute(name);
        }
        if !mesh.is_faceted() {
            let normals = Attribute::new(Domain::Point, 3, bytemuck::cast_slice(mesh.point_normals()).to_vec());
            mesh.set_attribute(Attribute::NORMAL, normals)?;
        }
        Ok(Self { mesh, first_frame: Some(f64::from(*frames.start())), ..Self::default() })
    }

    fn add_frame(&mut self, frame: f64, mesh: &Mesh) -> Result<()> {
        let position = offsets_between(self.mesh.positions(), mesh.positions())?;
        let mut offsets = TargetOffsets { position, normal: None, tangent: None };
        if !mesh.is_faceted() {
            offsets.normal = Some(offsets_between(self.mesh.point_normals(), mesh.point_normals())?);
        }
        self.columns.targets.push(offsets);
        self.targets.push(Target { name: format!("frame {frame}"), weight: 0.0 });
        Ok(())
    }
}

impl Rigs {
    /// An object whose points change over the frames gets no rig.
    pub fn record_soft_bodies(
        &mut self,
        scene: &mut Scene,
        still: &EvaluatedScene,
        frames: RangeInclusive<i32>,
    ) -> Result<()> {
        if frames.end() <= frames.start() || !scene.root().own_nodes().any(Node::simulates) {
            return Ok(());
        }
        let mut recordings = Vec::new();
        for item in still.items.iter().filter(|item| !item.geometry.is_empty()) {
            if is_soft(scene, &item.id)? {
                recordings.push((item.id.clone(), Rig::for_recording(item, &frames, still.limit)?));
            }
        }
        scene.visit(frames.map(f64::from), |scene| {
            for (id, mut rig) in std::mem::take(&mut recordings) {
                let mesh = drawn(scene, &id)?.realize(still.limit)?;
                if has_same_points(&mesh, &rig.mesh) {
                    rig.add_frame(scene.frame(), &mesh)?;
                    recordings.push((id, rig));
                }
            }
            Ok(())
        })?;
        self.0.extend(recordings);
        Ok(())
    }
}
