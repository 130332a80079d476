//! Polygons with their layers, and the lines and NURBS that `ufbx` makes polylines and polygons of.

use super::rig::Deformation;
use super::{Reader, allocator, failure, matrix, vector};
use crate::model::polygons::polygons;
use crate::model::{ModelNode, PIECES_IN_A_SPAN};
use crate::vertices::on_points_if_alike;
use glam::DAffine3;
use nestwire_graph::{Attribute, Color, Domain, IndexLists, Mesh, Result, within_limit};
use ufbx::{LineCurve, Node, TessellateCurveOpts, TessellateSurfaceOpts};

/// One mesh, which several nodes may draw.
#[derive(Clone)]
pub struct Shape {
    mesh: Mesh,
    uv_names: Vec<String>,
    deformation: Deformation,
}

impl<'a> Reader<'a> {
    /// Returns the objects that a node draws, but for those that have gone into a Skin or a Morph in `added`.
    pub fn add_shapes(&mut self, node: &'a Node, added: usize) -> Result<Vec<ModelNode>> {
        let in_node = matrix(&node.geometry_to_node);
        let placed = |object: ModelNode| if in_node == DAffine3::IDENTITY { object } else { object.placed(&in_node) };
        let name = &*node.element.name;
        let mut objects = Vec::new();
        for element in &node.all_attribs {
            let index = element.typed_id as usize;
            let object = match element.type_ {
                ufbx::ElementType::Mesh => {
                    let given = &self.scene.meshes[index];
                    if !self.shapes.contains_key(&element.typed_id) {
                        let shape = self.shape(given, node)?;
                        self.shapes.insert(element.typed_id, shape);
                    }
                    let shape = self.shapes[&element.typed_id].clone();
                    let object = self.object(node, &shape).with("label", &*element.name);
                    if !shape.deformation.is_empty() {
                        self.add_deformed(given, &shape.deformation, object, &in_node, added);
                        continue;
                    }
                    object
                }
                ufbx::ElementType::LineCurve => {
                    ModelNode::mesh(name, lines(&self.scene.line_curves[index])?.into(), &[])
                }
                ufbx::ElementType::NurbsCurve => {
                    let options = TessellateCurveOpts {
                        span_subdivision: PIECES_IN_A_SPAN,
                        result_allocator: allocator(self.file),
                        ..Default::default()
                    };
                    let curve =
                        ufbx::tessellate_nurbs_curve(&self.scene.nurbs_curves[index], options).map_err(failure)?;
                    ModelNode::mesh(name, lines(&curve)?.into(), &[])
                }
                ufbx::ElementType::NurbsSurface => {
                    let options = TessellateSurfaceOpts {
                        span_subdivision_u: PIECES_IN_A_SPAN,
                        span_subdivision_v: PIECES_IN_A_SPAN,
                        temp_allocator: allocator(self.file),
                        result_allocator: allocator(self.file),
                        skip_mesh_parts: true,
                    };
                    let surface =
                        ufbx::tessellate_nurbs_surface(&self.scene.nurbs_surfaces[index], options).map_err(failure)?;
                    let shape = self.shape(&surface, node)?;
                    self.object(node, &shape)
                }
                _ => continue,
            };
            objects.push(placed(object));
        }
        Ok(objects)
    }

    fn object(&mut self, node: &Node, shape: &Shape) -> ModelNode {
        let materials = Vec::from_iter(node.materials.iter().map(|material| self.material(material, &shape.uv_names)));
        ModelNode::mesh(&node.element.name, shape.mesh.clone().into(), &materials)
    }

    fn shape(&mut self, given: &ufbx::Mesh, node: &Node) -> Result<Shape> {
        /// A mesh with its attributes.
        const BYTES_FOR_A_CORNER: u64 = 60;
        self.elements += (given.num_vertices + given.num_faces) as u64;
        within_limit(self.elements, self.file.element_limit())?;
        nestwire_graph::memory::check_room(given.num_indices as u64, BYTES_FOR_A_CORNER)?;
        let name = &*node.element.name;
        let sizes = Vec::from_iter(given.faces.iter().map(|face| face.num_indices));
        // The corners of the faces, which is all of them unless some faces were empty.
        let corners = || {
            given
                .faces
                .iter()
                .flat_map(|face| face.index_begin as usize..(face.index_begin + face.num_indices) as usize)
        };
        let (faces, kept) =
            polygons(&sizes, &Vec::from_iter(corners().map(|corner| given.vertex_indices[corner])), false);
        if kept.dropped_faces > 0 {
            self.model.warn_of("faces of fewer than three corners were left out of {}", name);
        }
        if given.face_hole.contains(&true) {
            self.model.warn_of("the faces of {} that are marked as holes are drawn", name);
        }
        let mut mesh = Mesh::new(given.vertices.iter().map(|own| vector(*own).as_vec3()).collect(), faces)?;
        let mut store = |mesh: &mut Mesh, name: &str, width, numbers| {
            let attribute = kept.attribute(self.model.finite_attribute(name, Domain::Corner, width, numbers));
            let attribute = if name == Attribute::NORMAL { on_points_if_alike(mesh, attribute) } else { attribute };
            mesh.set_attribute(name, attribute)
        };
        if given.vertex_normal.exists {
            let normals = corners()
                .flat_map(|corner| vector(given.vertex_normal[corner]).normalize_or_zero().as_vec3().to_array());
            store(&mut mesh, Attribute::NORMAL, 3, normals.collect())?;
        }
        let uv_sets = Vec::from_iter(given.uv_sets.iter().filter(|set| set.vertex_uv.exists));
        for (set, number) in uv_sets.iter().zip(0..) {
            let uvs = corners().map(|corner| set.vertex_uv[corner]).flat_map(|uv| [uv.x as f32, (1.0 - uv.y) as f32]);
            store(&mut mesh, &Attribute::uv_name(number), 2, uvs.collect())?;
        }
        // Beside a texture they are masks for a game's shader, and no tint.
        let is_textured = node.materials.iter().any(|material| material.pbr.base_color.texture.is_some());
        for (set, number) in
            given.color_sets.iter().filter(|set| set.vertex_color.exists).zip(usize::from(is_textured)..)
        {
            let colors = corners()
                .map(|corner| set.vertex_color[corner])
                .map(|own| Color::from_srgb([own.x, own.y, own.z, own.w]));
            let name = if number == 0 { Attribute::COLOR.into() } else { format!("{}{number}", Attribute::COLOR) };
            store(&mut mesh, &name, 4, colors.flat_map(|color| color.0.map(|channel| channel as f32)).collect())?;
        }
        if given.face_material.len() == sizes.len() && node.materials.len() > 1 {
            mesh.set_material_slots(kept.of_faces(given.face_material.to_vec()))?;
        }
        set_creases(&mut mesh, given)?;
        let deformation = self.deformation(given, &mut mesh)?;
        Ok(Shape {
            mesh: mesh.linked(),
            uv_names: uv_sets.iter().map(|set| set.name.to_string()).collect(),
            deformation,
        })
    }
}

/// As `crease` on edges, from 0 to 1 as a Subdivide takes it.
fn set_creases(mesh: &mut Mesh, given: &ufbx::Mesh) -> Result<()> {
    if !given.edge_crease.iter().any(|crease| *crease > 0.0) {
        return Ok(());
    }
    let mut creases = vec![0.0; mesh.count(Domain::Edge)];
    for (edge, crease) in given.edges.iter().zip(&given.edge_crease).filter(|(_, crease)| **crease > 0.0) {
        let [from, to] = [edge.a, edge.b].map(|corner| given.vertex_indices[corner as usize]);
        if let Some(edge) = mesh.adjacency().edge_between(from, to) {
            creases[edge] = crease.min(1.0) as f32;
        }
    }
    mesh.set_attribute("crease", Attribute::new(Domain::Edge, 1, creases))
}

fn lines(curve: &LineCurve) -> Result<Mesh> {
    let points = |segment: &ufbx::LineSegment| {
        curve.point_indices.iter().skip(segment.index_begin as usize).take(segment.num_indices as usize).copied()
    };
    let lines = curve.segments.iter().filter(|segment| segment.num_indices > 1).map(points).collect();
    Mesh::with_lines(
        curve.control_points.iter().map(|own| vector(*own).as_vec3()).collect(),
        IndexLists::default(),
        lines,
    )
}
