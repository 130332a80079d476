//! Modifiers that change what points, corners and faces carry.

use super::topology::Axis;
use crate::mesh::{face_normals, store};
use glam::{Vec2, Vec3};
use nestwire_graph::field::Each;
use nestwire_graph::geometry::normals_by_angle;
use nestwire_graph::{
    Attribute, Chosen, Domain, Error, Geometry, Kind, Material, Mesh, Modify, Result, Run, Type, TypeName, choice, kind,
};
use std::f32::consts::{PI, TAU};
use std::sync::Arc;

pub fn kinds() -> Vec<Kind> {
    vec![
        Kind::modifier::<StoreAttribute>(),
        Kind::modifier::<VertexGroup>(),
        Kind::modifier::<SetMaterial>(),
        Kind::modifier::<Normals>(),
        Kind::modifier::<ProjectUv>(),
    ]
}

fn named(name: &str) -> Result<&str> {
    Some(name.trim())
        .filter(|name| !name.is_empty() && !name.contains(char::is_control))
        .ok_or_else(|| Error::refused("`name` must be text on one line"))
}

/// Where the mask is below a half, an attribute stays as it was, or is zero.
fn write(mut mesh: Mesh, name: &str, new: Attribute, mask: &Each<f64>, run: &Run) -> Result<Geometry> {
    let (domain, width, mut numbers) = (new.domain(), new.width(), new.numbers().to_vec());
    let elements = run.elements(&mesh, domain);
    let old = elements.attribute(name).filter(|old| old.width() == width);
    for (element, _) in mask.selected(&elements).into_iter().enumerate().filter(|(_, is_chosen)| !is_chosen) {
        numbers[element * width..][..width]
            .copy_from_slice(old.as_ref().map_or(&[0.0; 4][..width], |old| old.get(element)));
    }
    mesh.set_attribute(name, Attribute::new(domain, width, numbers)).map(|()| mesh.into())
}

choice! {
    enum On { Points, Corners, Faces }
}

kind! {
    /// Keeps the values of a field on the mesh. A Color named `color` paints it.
    struct StoreAttribute {
        /// What the Attribute node reads it by.
        name: String = "value".into(),
        /// A number, a vector or a colour.
        value_type as "type": TypeName = TypeName::Float,
        /// What to keep.
        value: Each<Chosen> = Each::all(Chosen::default()),
        /// What it is read and kept on.
        elements: On = On::Points,
        /// The elements on which this is a half or more.
        mask: Each<f64> = Each::all(1.0),
    }
}

impl Modify for StoreAttribute {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let (mesh, value_type) = (run.realize(geometry)?, Type::from(self.value_type));
        let width =
            value_type.lanes().ok_or_else(|| Error::refused(format_args!("a {value_type} cannot be an attribute")))?;
        let domain = [Domain::Point, Domain::Corner, Domain::Face][self.elements as usize];
        let new = Attribute::new(domain, width, self.value.numbers(&run.elements(&mesh, domain), width));
        write(mesh, named(&self.name)?, new, &self.mask, run)
    }
}

kind! {
    /// Keeps a weight from 0 to 1 on each point.
    struct VertexGroup {
        /// Of the group.
        name: String = "group".into(),
        /// It is brought within that range.
        weight: Each<f64> = Each::all(1.0),
        /// The points on which this is a half or more.
        mask: Each<f64> = Each::all(1.0),
    }
}

impl Modify for VertexGroup {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mesh = run.realize(geometry)?;
        let weights =
            self.weight.on(&run.elements(&mesh, Domain::Point)).into_iter().map(|weight| weight.clamp(0.0, 1.0));
        write(mesh, named(&self.name)?, Attribute::new(Domain::Point, 1, weights.collect()), &self.mask, run)
    }
}

kind! {
    /// Gives faces a material of their own.
    struct SetMaterial {
        /// Without one, they go back to their object's.
        paint: Option<Arc<Material>> = None,
        /// The faces on which this is a half or more.
        mask: Each<f64> = Each::all(1.0),
    }
}

impl Modify for SetMaterial {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mut mesh = run.realize(geometry)?;
        let (is_chosen, mut materials) =
            (self.mask.selected(&run.elements(&mesh, Domain::Face)), mesh.materials().to_vec());
        // Faces may be in slots past the last material, and lines are in the first.
        let used =
            (0..is_chosen.len()).map(|face| mesh.material_slot(face) + 1).fold(materials.len().max(1), usize::max);
        materials.resize(used, None);
        let slot = materials.iter().position(|own| *own == self.paint).unwrap_or(used);
        materials.extend((slot == used).then_some(self.paint));
        let slots = is_chosen
            .iter()
            .enumerate()
            .map(|(face, &is_chosen)| if is_chosen { slot } else { mesh.material_slot(face) } as u32);
        mesh.set_material_slots(slots.collect())?;
        mesh.set_materials(materials);
        Ok(mesh.into())
    }
}

choice! {
    enum Shading { ByAngle, Flat, Smooth }
}

kind! {
    /// Chooses how a mesh is shaded. Put it above the modifiers that move points, since those drop stored normals.
    struct Normals {
        /// Which edges are smooth.
        shading: Shading = Shading::ByAngle,
        /// For ByAngle: edges between faces that meet at more than this are sharp.
        #[port(within(0, 180), measured_in("°"))]
        angle: f64 = 30.0,
    }
}

impl Modify for Normals {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mut mesh = run.realize(geometry)?;
        [Attribute::NORMAL, Attribute::TANGENT].into_iter().for_each(|name| mesh.remove_attribute(name));
        mesh.set_faceted(self.shading == Shading::Flat);
        let (domain, normals) = match self.shading {
            Shading::Flat => return Ok(mesh.into()),
            Shading::Smooth => (Domain::Point, mesh.point_normals().to_vec()),
            Shading::ByAngle => (Domain::Corner, normals_by_angle(&mesh, self.angle.to_radians().cos() as f32 - 1e-6)),
        };
        store(&mut mesh, Attribute::NORMAL, domain, normals.into_iter().map(<[f32; 3]>::from).collect())
            .map(|()| mesh.into())
    }
}

choice! {
    enum UvShape { Box, Plane, Cylinder, Sphere }
}

kind! {
    /// Gives faces UVs from where they are.
    struct ProjectUv {
        /// Box projects each face along the axis that it faces most.
        shape: UvShape = UvShape::Box,
        /// What a plane faces, or a cylinder or a sphere stands on.
        axis: Axis = Axis::Y,
        /// The length that one unit of UV covers. Around an axis, one unit is a whole turn.
        #[port(at_least(1e-9), measured_in("m"))]
        size: f64 = 1.0,
        /// The corners on which this is a half or more.
        mask: Each<f64> = Each::all(1.0),
    }
}

impl Modify for ProjectUv {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let (mesh, mut uvs) = (run.realize(geometry)?, Vec::<Vec2>::new());
        // As seen from the tip of each axis: right, down, and the axis itself.
        let seen = |axis: usize, at: Vec3| {
            [Vec3::new(-at.z, -at.y, at.x), Vec3::new(at.x, at.z, at.y), Vec3::new(at.x, -at.y, at.z)][axis]
        };
        for (face, normal) in mesh.faces().iter().zip(face_normals(&mesh)) {
            let axis = if self.shape == UvShape::Box { normal.abs().max_position() } else { self.axis as usize };
            let corners = face.iter().map(|&point| seen(axis, mesh.positions()[point as usize]) / self.size as f32);
            let turn = |at: Vec3| at.x.atan2(at.y) / TAU + 0.5;
            // All corners of a face stay on one side of the seam, and one on the axis takes the face's middle.
            let middle = turn(corners.clone().sum());
            let around =
                |at: Vec3| if at.truncate() == Vec2::ZERO { middle } else { turn(at) + (middle - turn(at)).round() };
            uvs.extend(corners.map(|at| match self.shape {
                UvShape::Box => Vec2::new(at.x * normal[axis].signum(), at.y),
                UvShape::Plane => at.truncate(),
                UvShape::Cylinder => Vec2::new(around(at), -at.z),
                UvShape::Sphere => Vec2::new(around(at), at.truncate().length().atan2(at.z) / PI),
            }));
        }
        write(mesh, "uv", Attribute::new(Domain::Corner, 2, bytemuck::cast_slice(&uvs).to_vec()), &self.mask, run)
    }
}
