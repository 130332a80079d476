//! Copies as a domain: numbering them, and giving them attributes.
//!
//! The copies of a geometry are the outermost that were made by placements, as by a Scatter or an Array. So a tree of
//! several meshes is one copy, and the land that it stands on is none. Where there are no such, each object is a copy.

use super::join_attributes::join_onto_points;
use crate::limit::within_limit;
use crate::{
    Attribute, Domain, Error, Geometry, GeometryInternals, IndexLists, Instance, Mesh, Placements, Result, Stencils,
};
use glam::{DAffine3, DVec3, Vec3};
use std::sync::Arc;

/// A piece of a geometry.
pub(super) struct Part {
    /// Where it stands in the whole, and what it inherits there.
    pub outer: Instance,
    /// If it is copies, those. Otherwise `outer` has its geometry.
    pub copies: Option<Instance>,
}

impl Geometry {
    /// A loose point at the origin of each copy, with the attributes that the copies carry. Fields are read on these.
    ///
    /// The copies are the outermost that a Scatter, an Array or the like has made, or if there are none, the objects.
    /// It fails if there are more than `limit`.
    pub fn copy_origins(&self, limit: u64) -> Result<Mesh> {
        let mut lists = Vec::new();
        for Part { outer, copies } in self.parts(limit)? {
            let Some(copies @ Instance { many: Some(many), .. }) = &copies else { continue };
            let mut list = many.as_points();
            if outer.matrix != DAffine3::IDENTITY || copies.matrix.translation != DVec3::ZERO {
                list = list
                    .deformed(|copy, _| outer.matrix.transform_point3(copies.matrix_of(copy).translation).as_vec3())?;
            }
            for (name, attribute) in many.attributes().iter() {
                list.set_attribute(name, attribute.clone().with_domain(Domain::Point))?;
            }
            lists.push(list);
        }
        if lists.len() == 1 {
            return Ok(lists.remove(0));
        }
        let origins = lists.iter().flat_map(Mesh::positions).copied().collect();
        let mut points = Mesh::new(origins, IndexLists::default())?;
        join_onto_points(&lists, &mut points)?;
        Ok(points)
    }

    /// The same geometry, whose copies carry an attribute with one value for each of
    /// [`copy_origins`](Self::copy_origins). They stay shared.
    pub fn with_copy_attribute(&self, name: &str, attribute: &Attribute, limit: u64) -> Result<Self> {
        let parts = self.parts(limit)?;
        if attribute.domain() != Domain::Copy {
            return Err(Error::refused(format_args!("`{name}` is not on copies")));
        }
        let count = parts.iter().flat_map(|part| &part.copies).map(Instance::count).sum();
        attribute.check(name, count)?;
        let mut instances = Vec::new();
        let mut first = 0;
        for Part { mut outer, copies } in parts {
            if let Some(mut copies) = copies {
                let own = first..first + copies.count() as u32;
                first = own.end;
                if let Some(many) = &mut copies.many {
                    let own =
                        if own.len() == count { attribute.clone() } else { Stencils::picking(own).carry(attribute) };
                    Arc::make_mut(many).set_attribute(name, own)?;
                }
                outer.geometry = Self::new(None, vec![copies]);
            }
            instances.push(outer);
        }
        Ok(Self::new(None, instances).beside_copies())
    }

    /// In drawing order.
    pub(super) fn parts(&self, limit: u64) -> Result<Vec<Part>> {
        if !self.has_placements() {
            return Ok(self.objects_as_copies());
        }
        let mut parts = Vec::new();
        let mut count = 0_u64;
        let mut waiting = vec![Part { outer: Instance::new(self.clone(), DAffine3::IDENTITY), copies: None }];
        while let Some(part) = waiting.pop() {
            let outer = &part.outer;
            if part.copies.is_some() || !outer.geometry.has_placements() {
                count += part.copies.as_ref().map_or(1, Instance::count) as u64;
                within_limit(count, limit)?;
                parts.push(part);
                continue;
            }
            for child in outer.geometry.children().iter().rev() {
                waiting.push(match child.many {
                    Some(_) => Part { outer: outer.clone(), copies: Some(child.clone()) },
                    None => Part { outer: outer.around(child), copies: None },
                });
            }
            if let Some(mesh) = outer.geometry.own_mesh() {
                waiting.push(Part { outer: Instance { geometry: mesh.clone().into(), ..outer.clone() }, copies: None });
            }
        }
        Ok(parts)
    }

    fn objects_as_copies(&self) -> Vec<Part> {
        let mut outer = Instance::new(self.clone(), DAffine3::IDENTITY);
        while let (None, [only]) = (outer.geometry.own_mesh(), outer.geometry.children()) {
            outer = outer.around(only);
        }
        let own = outer.geometry.own_mesh().map(|mesh| Instance::new(mesh.clone().into(), DAffine3::IDENTITY));
        let once = Arc::new(Placements::new(vec![Vec3::ZERO], Vec::new()));
        let as_copy =
            |object| Part { outer: outer.clone(), copies: Some(Instance { many: Some(once.clone()), ..object }) };
        own.into_iter().chain(outer.geometry.children().iter().cloned()).map(as_copy).collect()
    }
}

impl Instance {
    /// One instance that draws what `inner` does within this one. Neither has placements.
    pub(super) fn around(&self, inner: &Self) -> Self {
        let material = if self.repaint { None } else { inner.material.clone() };
        Self {
            geometry: inner.geometry.clone(),
            matrix: self.matrix * inner.matrix,
            material: crate::Material::prevailing(material, self.material.clone()),
            repaint: self.repaint || inner.repaint,
            node: inner.node.clone().or_else(|| self.node.clone()),
            many: None,
        }
    }
}
