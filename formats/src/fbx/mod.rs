//! FBX, as text or binary. `ufbx` parses it, works out pivots and units, and bakes its curves into keys.

mod animation;
mod lights;
mod material;
mod mesh;
mod rig;

use crate::model::placement::{Z_TO_Y, Z_UP, pose, quaternion};
use crate::model::rig::bone_length;
use crate::model::{Model, ModelNode};
use crate::side_file::SourceFile;
use glam::{DAffine3, DQuat, DVec3};
use nestwire_graph::{Error, ErrorKind, Limit, Result};
use rustc_hash::FxHashMap;
use ufbx::{
    AllocatorOpts, CoordinateAxes, CoordinateAxis, ErrorType, Exporter, LoadOpts, Node, SceneRoot, SpaceConversion,
};

struct Reader<'a> {
    scene: &'a ufbx::Scene,
    file: SourceFile<'a>,
    model: Model,
    /// What each FBX node has become, by its `typed_id`.
    nodes: FxHashMap<u32, usize>,
    shapes: FxHashMap<u32, mesh::Shape>,
    materials: material::Materials,
    rigs: rig::Rigs<'a>,
    /// The points and faces so far.
    elements: u64,
}

fn vector(own: ufbx::Vec3) -> DVec3 {
    DVec3::new(own.x, own.y, own.z)
}

fn turn(own: ufbx::Quat) -> DQuat {
    quaternion([own.x, own.y, own.z, own.w])
}

fn matrix(own: &ufbx::Matrix) -> DAffine3 {
    let ufbx::Matrix { m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23 } = *own;
    DAffine3::from_cols_array(&[m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23])
}

/// Compressed arrays may unpack to as much as a file may have.
fn allocator(file: SourceFile) -> AllocatorOpts {
    /// What it takes to read even the smallest.
    const LEAST: u64 = 16 << 20;
    let limits = file.host.limits();
    let most = limits.get(Limit::FileBytes).min(limits.get(Limit::MemoryBytes) / 4).max(LEAST);
    AllocatorOpts { memory_limit: most.try_into().unwrap_or(usize::MAX), ..AllocatorOpts::default() }
}

fn failure(error: ufbx::Error) -> Error {
    match error.type_ {
        ErrorType::MemoryLimit | ErrorType::OutOfMemory => {
            Error::new(ErrorKind::Limit, "it unpacks to more than the limits `file_bytes` and `memory_bytes` allow")
        }
        ErrorType::EmptyFile | ErrorType::UnrecognizedFileFormat => Error::format("it is no FBX file"),
        ErrorType::TruncatedFile => Error::format("it is cut short, or is no FBX file"),
        ErrorType::Unknown => Error::format("it is cut short or damaged, or is no FBX file"),
        _ => Error::format(format_args!("it is damaged: {} {}", error.description, error.info())),
    }
}

/// `ufbx` takes a text that ends early for a whole one.
fn check_braces(text: &[u8]) -> Result<()> {
    let mut depth = 0;
    let mut has_any = false;
    for line in text.split(|byte| *byte == b'\n') {
        let outside_strings = line.split(|byte| *byte == b'"').step_by(2).flatten();
        for byte in outside_strings.take_while(|byte| **byte != b';') {
            has_any |= *byte == b'{';
            depth += i64::from(*byte == b'{') - i64::from(*byte == b'}');
        }
    }
    if has_any && depth <= 0 { Ok(()) } else { Err(Error::format("it is cut short, or is no FBX file")) }
}

fn load(bytes: &[u8], file: SourceFile) -> Result<SceneRoot> {
    let options = || LoadOpts {
        temp_allocator: allocator(file),
        result_allocator: allocator(file),
        file_format: ufbx::FileFormat::Fbx,
        ..LoadOpts::default()
    };
    let outline = ufbx::load_memory(bytes, LoadOpts { ignore_all_content: true, ..options() }).map_err(failure)?;
    if outline.metadata.ascii {
        check_braces(bytes)?;
    }
    // Blender writes metres under a scale of 100, and other programs write centimetres.
    let is_from_blender = matches!(outline.metadata.exporter, Exporter::BlenderBinary | Exporter::BlenderAscii);
    let facing_minus_z = CoordinateAxes {
        right: CoordinateAxis::PositiveX,
        up: CoordinateAxis::PositiveY,
        front: CoordinateAxis::PositiveZ,
    };
    let options = LoadOpts {
        target_unit_meters: 1.0,
        space_conversion: if is_from_blender {
            SpaceConversion::AdjustTransforms
        } else {
            SpaceConversion::ModifyGeometry
        },
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        index_error_handling: ufbx::IndexErrorHandling::Clamp,
        target_camera_axes: facing_minus_z,
        target_light_axes: facing_minus_z,
        use_blender_pbr_material: true,
        skip_mesh_parts: true,
        skip_skin_vertices: true,
        ..options()
    };
    ufbx::load_memory(bytes, options).map_err(failure)
}

pub fn read(bytes: &[u8], file: SourceFile) -> Result<Model> {
    let scene = load(bytes, file)?;
    let mut reader = Reader {
        scene: &scene,
        file,
        model: Model::default(),
        nodes: FxHashMap::default(),
        shapes: FxHashMap::default(),
        materials: material::Materials::new(file),
        rigs: rig::Rigs::of(&scene),
        elements: 0,
    };
    reader.name_what_is_left_out();
    let top = upright(scene.settings.axes.up)
        .map(|(name, turn)| reader.model.add(ModelNode::new("Group", name).with("rotation", turn)));
    let mut waiting = Vec::from_iter(scene.root_node.children.iter().rev().map(|child| (&**child, top)));
    while let Some((node, parent)) = waiting.pop() {
        let added = reader.add_node(node, parent).map_err(|error| error.at(format_args!("`{}`", node.element.name)))?;
        waiting.extend(node.children.iter().rev().map(|child| (&**child, Some(added))));
    }
    reader.bind_skins();
    reader.model.keep_materials_from_children();
    reader.add_takes()?;
    Ok(reader.model)
}

/// The name and the rotation of a Group that turns that axis up.
fn upright(up: CoordinateAxis) -> Option<(&'static str, DVec3)> {
    match up {
        CoordinateAxis::PositiveZ => Some((Z_UP, Z_TO_Y)),
        CoordinateAxis::NegativeZ => Some(("z_down", -Z_TO_Y)),
        CoordinateAxis::PositiveX => Some(("x_up", DVec3::Z * 90.0)),
        CoordinateAxis::NegativeX => Some(("x_down", DVec3::Z * -90.0)),
        CoordinateAxis::NegativeY => Some(("y_down", DVec3::X * 180.0)),
        CoordinateAxis::PositiveY | CoordinateAxis::Unknown => None,
    }
}

fn direction(axis: CoordinateAxis) -> DVec3 {
    match axis {
        CoordinateAxis::PositiveX => DVec3::X,
        CoordinateAxis::NegativeX => DVec3::NEG_X,
        CoordinateAxis::PositiveY => DVec3::Y,
        CoordinateAxis::NegativeY => DVec3::NEG_Y,
        CoordinateAxis::PositiveZ => DVec3::Z,
        CoordinateAxis::NegativeZ => DVec3::NEG_Z,
        CoordinateAxis::Unknown => DVec3::ZERO,
    }
}

/// Whether it is one of the coarser levels of detail in a group of those.
fn is_coarser_level(node: &Node) -> bool {
    let group = node.parent.as_ref().filter(|parent| parent.attrib_type == ufbx::ElementType::LodGroup);
    group.is_some_and(|group| group.children[0].element.typed_id != node.element.typed_id)
}

impl<'a> Reader<'a> {
    fn name_what_is_left_out(&mut self) {
        let scene = self.scene;
        let lost = [
            ("constraints", scene.constraints.len()),
            ("point caches", scene.cache_deformers.len()),
            ("trimmed NURBS surfaces", scene.nurbs_trim_surfaces.len()),
            ("procedural geometry", scene.procedural_geometries.len()),
            ("sound", scene.audio_clips.len()),
        ];
        for (what, _) in lost.into_iter().filter(|(_, count)| *count > 0) {
            self.model.warn(format!("its {what} cannot be read, and were left out"));
        }
        let CoordinateAxes { right, up, front } = scene.settings.axes;
        if direction(right).cross(direction(up)).dot(direction(front)) < 0.0 {
            self.model.warn("its axes are left-handed, so it is mirrored here: a scale of -1 on one axis undoes that");
        }
        for warning in &scene.metadata.warnings {
            self.model.warn_of("it is faulty, and was mended: {}", &*warning.description);
        }
    }

    fn add_node(&mut self, node: &'a Node, parent: Option<usize>) -> Result<usize> {
        let name = if node.is_scale_helper { "scale" } else { &node.element.name };
        let placed = &node.local_transform;
        let position = vector(placed.translation);
        let mut own = ModelNode::new("Group", name).within(parent);
        if self.rigs.is_bone(node) {
            let children = Vec::from_iter(node.children.iter().map(|child| vector(child.local_transform.translation)));
            own.kind = "Bone";
            own.set("length", bone_length(position, &children));
        }
        own.set_pose(&pose(position, turn(placed.rotation), vector(placed.scale)));
        let added = self.model.add(own);
        self.nodes.insert(node.element.typed_id, added);

        let mut objects = self.add_shapes(node, added)?;
        objects.extend(self.camera_or_light(node));
        for object in objects {
            if self.model.node(added).kind == "Group" && object.input("position").or(object.input("offset")).is_none() {
                self.model.merge_into(added, object);
            } else {
                self.model.add(object.within(Some(added)));
            }
        }
        if !node.visible || is_coarser_level(node) {
            self.model.node(added).set("visible", false);
        }
        Ok(added)
    }
}
