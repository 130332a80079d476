//! How faces are shaded: their materials and their normals.

use super::weighted::weighted_normals;
use crate::topology::sharpness_threshold;
use nestwire_graph::field::FieldInput;
use nestwire_graph::geometry::normals_by_angle;
use nestwire_graph::parallel::filled;
use nestwire_graph::{Attribute, Domain, Geometry, Material, Modify, Result, Run, choice, kind};
use std::sync::Arc;

kind! {
    /// Gives faces a material of their own.
    pub struct SetMaterial {
        /// Without one, they go back to their object's.
        paint: Option<Arc<Material>> = None,
        /// The faces on which this is a half or more.
        mask: FieldInput<f64> = FieldInput::all(1.0),
    }
}

impl Modify for SetMaterial {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mut mesh = run.realize(geometry)?;
        let is_chosen = self.mask.selected(&run.elements(&mesh, Domain::Face));
        let faces = 0..is_chosen.len();
        let mut materials = mesh.materials().to_vec();
        // Faces may be in slots past the last material, and lines are in the first.
        let used = faces.clone().map(|face| mesh.material_slot(face) + 1).fold(materials.len().max(1), usize::max);
        materials.resize(used, None);
        let slot = materials.iter().position(|own| *own == self.paint).unwrap_or(used);
        if slot == used {
            materials.push(self.paint);
        }
        let slots = filled(faces.len(), |face| [mesh.material_slot(face), slot][usize::from(is_chosen[face])] as u32);
        mesh.set_material_slots(slots)?;
        mesh.set_materials(materials);
        Ok(mesh.into())
    }
}

choice! {
    pub enum Shading { ByAngle, Flat, Smooth, Weighted }
}

kind! {
    /// Chooses how a mesh is shaded. Put it above the modifiers that move points, since those drop stored normals.
    pub struct Normals {
        /// Which edges are smooth. Weighted is ByAngle with large faces kept flat beside small ones, as after a Bevel.
        shading: Shading = Shading::ByAngle,
        /// For ByAngle and Weighted: edges between faces that meet at more than this are sharp.
        #[port(within(0, 180), measured_in("°"))]
        angle: f64 = 30.0,
    }
}

impl Modify for Normals {
    fn modify(self, geometry: &Geometry, run: &mut Run) -> Result<Geometry> {
        let mut mesh = run.realize(geometry)?;
        mesh.remove_attribute(Attribute::NORMAL);
        mesh.remove_attribute(Attribute::TANGENT);
        mesh.set_faceted(self.shading == Shading::Flat);
        let on_corners = |normals| Attribute::new(Domain::Corner, 3, bytemuck::cast_vec(normals));
        let normals = match self.shading {
            Shading::Flat => return Ok(mesh.into()),
            Shading::Smooth => Attribute::new(Domain::Point, 3, bytemuck::cast_slice(mesh.point_normals()).to_vec()),
            Shading::Weighted => on_corners(weighted_normals(&mesh, self.angle)),
            Shading::ByAngle => on_corners(normals_by_angle(&mesh, sharpness_threshold(self.angle))),
        };
        mesh.set_attribute(Attribute::NORMAL, normals)?;
        Ok(mesh.into())
    }
}
