//! The faults of a mesh as users are told of them: counted, named, and with their places.

use super::Health;
use glam::{DAffine3, Vec3};
use nestwire_graph::geometry::{Copies, join};
use nestwire_graph::{EvaluatedNode, EvaluatedScene, Mesh, Result};
use std::fmt;
use std::sync::Arc;

/// One sort of fault.
#[derive(Clone, Debug)]
pub struct Fault {
    /// Its name in the protocol, such as `open_edges`.
    pub key: &'static str,
    pub count: usize,
    /// The edges that have it, or those around the faces that do.
    pub edges: Vec<[Vec3; 2]>,
}

impl Fault {
    /// In words, as a heading: "non-manifold edges".
    pub fn label(&self) -> String {
        self.key.replace("non_", "non-").replace("inside_", "inside-").replace('_', " ")
    }
}

/// Such as "1 open edge".
impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = self.label();
        write!(f, "{} {}", self.count, if self.count == 1 { label.trim_end_matches('s') } else { &label })
    }
}

/// Every sort of fault, also those that a mesh is free of.
#[derive(Clone, Debug)]
pub struct Report {
    pub faults: [Fault; 5],
}

impl Report {
    pub fn of(mesh: &Mesh) -> Self {
        let health = Health::of(mesh);
        let placed = |ends: [u32; 2]| ends.map(|end| mesh.positions()[end as usize]);
        let of_edges =
            |key, edges: Vec<_>| Fault { key, count: edges.len(), edges: edges.into_iter().map(placed).collect() };
        let of_faces = |key, count, faces: &[u32]| {
            let outlines = faces.iter().map(|&face| mesh.faces().get(face as usize));
            let sides = outlines.flat_map(|points| points.iter().zip(points.iter().cycle().skip(1)));
            Fault { key, count, edges: sides.map(|(&from, &to)| placed([from, to])).collect() }
        };
        let faults = [
            of_edges("open_edges", health.open_edges),
            of_edges("non_manifold_edges", health.non_manifold_edges),
            of_faces("degenerate_faces", health.degenerate_faces.len(), &health.degenerate_faces),
            of_faces("intersecting_faces", health.intersecting_faces.len(), &health.intersecting_faces),
            of_faces("inside_out_parts", health.inside_out_parts.len(), &health.inside_out_parts.concat()),
        ];
        Self { faults }
    }

    pub fn is_sound(&self) -> bool {
        self.faults.iter().all(|fault| fault.count == 0)
    }

    /// With the faults of another too.
    #[must_use]
    pub fn joined(mut self, other: Self) -> Self {
        for (own, other) in self.faults.iter_mut().zip(other.faults) {
            own.count += other.count;
            own.edges.extend(other.edges);
        }
        self
    }
}

impl Default for Report {
    fn default() -> Self {
        Self::of(&Mesh::default())
    }
}

/// Such as "3 open edges (at 0, 1, 0.5) and 1 degenerate face (at 2, 0, 0)". Each place is that of the first.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let told =
            |fault: &Fault| fault.edges.first().map(|&[from, to]| format!("{fault} ({})", Place(from.midpoint(to))));
        write!(f, "{}", Vec::from_iter(self.faults.iter().filter_map(told)).join(" and "))
    }
}

/// Such as "at 0, 1.25, 0.5": to four digits of its largest coordinate.
pub struct Place(pub Vec3);

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = (3.0 - self.0.abs().max_element().log10().floor()).clamp(0.0, 12.0);
        let scale = 10_f64.powi(decimals as i32);
        let [x, y, z] = self.0.to_array().map(|number| (f64::from(number) * scale).round() / scale + 0.0);
        write!(f, "at {x}, {y}, {z}")
    }
}

/// A report for each object that has faces, with its id. The places are in the world.
///
/// An object's copies count as one mesh, but each object in a module counts by itself. It is judged in its own space,
/// so that moving it changes nothing.
pub fn reports(scene: &EvaluatedScene) -> Result<Vec<(Arc<str>, Report)>> {
    const WORKING_BYTES: u64 = 240;
    scene.check_spelled_out()?;
    scene.check_room_shared(WORKING_BYTES)?;
    let mut reports = Vec::new();
    for item in scene.items.iter().filter(|item| item.geometry.counts().faces > 0) {
        let mut report = Report::default();
        let mut waiting = vec![item.clone()];
        while let Some(object) = waiting.pop() {
            match object.parts() {
                parts if parts.is_empty() => report = report.joined(report_in_world(&object)?),
                parts => waiting.extend(parts),
            }
        }
        reports.push((item.id.clone(), report));
    }
    Ok(reports)
}

fn report_in_world(object: &EvaluatedNode) -> Result<Report> {
    let copies = Vec::from_iter(Copies::new(&object.geometry, DAffine3::IDENTITY, None));
    let mut report = Report::of(&join(&copies)?);
    for end in report.faults.iter_mut().flat_map(|fault| fault.edges.as_flattened_mut()) {
        *end = object.world.transform_point3(end.as_dvec3()).as_vec3();
    }
    Ok(report)
}
