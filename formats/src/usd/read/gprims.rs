//! Cubes, spheres and the other prims that are given by their sizes. They become primitives, which stay editable.

use super::Reader;
use super::prim::Prim;
use super::walk::Place;
use crate::model::ModelNode;
use glam::{DVec2, DVec3, Vec3};
use nestwire_graph::{IndexLists, Mesh, Result};
use std::f64::consts::{FRAC_PI_2, TAU};
use std::rc::Rc;

pub const GPRIMS: [&str; 8] = ["Capsule", "Capsule_1", "Cone", "Cube", "Cylinder", "Cylinder_1", "Plane", "Sphere"];

impl Reader {
    pub fn add_gprim(&mut self, prim: &Rc<Prim>, group: usize, here: &Place) -> Result<()> {
        // What it holds must not inherit its material, so that goes beside it.
        let holds_prims = prim.children()?.iter().any(|child| child.type_name != "Material");
        let group =
            if holds_prims { self.model.add(ModelNode::new("Group", prim.name()).within(Some(group))) } else { group };
        let Some(node) = self.add_sampled(group, |reader, time| primitive(prim, time, reader.unit))? else {
            return Ok(());
        };
        for name in here.inherited.primvars.keys().filter(|name| !name.starts_with("primvars:display")) {
            self.model.warn_of("a cube, a sphere and their like take no primvars, so they lack {}", name);
        }
        let (materials, _) = self.materials_of(prim, &here.inherited, &[])?;
        self.model.node(node).wires.extend(materials.into_iter().map(|material| ("material", material, "material")));
        Ok(())
    }
}

fn primitive(prim: &Prim, time: f64, unit: f64) -> Result<Option<ModelNode>> {
    let length = |name, default| Ok::<_, nestwire_graph::Error>(prim.number(name, time, default)?.abs() * unit);
    let node = |kind| ModelNode::new(kind, prim.name());
    let along_y = match &*prim.type_name {
        "Cube" => return Ok(Some(node("Box").with("size", DVec3::splat(length("size", 2.0)?)))),
        "Sphere" => return Ok(Some(node("Sphere").with("radius", length("radius", 1.0)?))),
        "Cylinder" => node("Cylinder").with("radius", length("radius", 1.0)?).with("height", length("height", 2.0)?),
        "Cone" => node("Cone").with("radius", length("radius", 1.0)?).with("height", length("height", 2.0)?),
        "Cylinder_1" => node("Cone")
            .with("radius", length("radiusBottom", 1.0)?)
            .with("top_radius", length("radiusTop", 1.0)?)
            .with("height", length("height", 2.0)?),
        "Capsule" | "Capsule_1" => {
            let radius = prim.number("radius", time, 0.5)?;
            let radii = [length("radiusBottom", radius)?, length("radiusTop", radius)?];
            node("Mesh").with("mesh", nestwire_graph::Geometry::from(capsule(radii, length("height", 1.0)?)?))
        }
        "Plane" => node("Grid").with("size", DVec2::new(length("width", 2.0)?, length("length", 2.0)?)),
        _ => return Ok(None),
    };
    Ok(Some(match prim.word("axis")?.as_deref() {
        Some("Y") => along_y,
        // A plane's width then lies along Z.
        Some("X") => along_y.with("rotation", DVec3::new(90.0, 90.0, 0.0)),
        _ => along_y.with("rotation", DVec3::new(90.0, 0.0, 0.0)),
    }))
}

/// Along Y. `height` lies between the centres of its two caps.
fn capsule([bottom, top]: [f64; 2], height: f64) -> Result<Mesh> {
    const SEGMENTS: u32 = 32;
    const RINGS_IN_A_CAP: u32 = 8;
    // The side touches both caps at this latitude.
    let seam = if height > 0.0 { ((bottom - top) / height).clamp(-1.0, 1.0).asin() } else { 0.0 };
    let between = |from: f64, to: f64, ring: u32| from + (to - from) * f64::from(ring) / f64::from(RINGS_IN_A_CAP);
    let lower = (1..=RINGS_IN_A_CAP).map(|ring| (bottom, -height / 2.0, between(-FRAC_PI_2, seam, ring)));
    let upper = (0..RINGS_IN_A_CAP).map(|ring| (top, height / 2.0, between(seam, FRAC_PI_2, ring)));
    let mut positions = vec![Vec3::Y * (-height / 2.0 - bottom) as f32, Vec3::Y * (height / 2.0 + top) as f32];
    for (radius, centre, latitude) in lower.chain(upper) {
        for segment in 0..SEGMENTS {
            let around = DVec2::from_angle(TAU * f64::from(segment) / f64::from(SEGMENTS)) * radius * latitude.cos();
            positions.push(DVec3::new(around.x, centre + radius * latitude.sin(), -around.y).as_vec3());
        }
    }
    let point = |ring: u32, segment: u32| 2 + ring * SEGMENTS + segment % SEGMENTS;
    let last = 2 * RINGS_IN_A_CAP - 1;
    let mut faces = IndexLists::default();
    for segment in 0..SEGMENTS {
        faces.push([0, point(0, segment + 1), point(0, segment)]);
        for ring in 0..last {
            faces.push([
                point(ring, segment),
                point(ring, segment + 1),
                point(ring + 1, segment + 1),
                point(ring + 1, segment),
            ]);
        }
        faces.push([1, point(last, segment), point(last, segment + 1)]);
    }
    Mesh::new(positions, faces)
}
