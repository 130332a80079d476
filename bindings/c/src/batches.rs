//! The draw list as C reads it. The library owns these structs and C only points at them, so each may grow at its end.

use crate::session::c_text;
use nestwire_formats::draw::{self, DrawList};
use nestwire_graph::{AlphaMode, Filter, Result, Scene};
use std::any::Any;
use std::ffi::c_char;
use std::ptr::{from_ref, null};
use std::rc::Rc;
use std::sync::Arc;

/// One instanced draw call: the copies of a mesh that a node draws in one material.
#[repr(C)]
pub struct Batch {
    /// Above zero. It stays the same from one draw to the next, and is never used again.
    id: u64,
    /// The id of the node.
    node: *const c_char,
    mesh: *const Mesh,
    material: *const Material,
    copy_count: usize,
    /// Sixteen numbers for each copy: its matrix to the world, by columns.
    matrices: *const f32,
    /// Linear RGBA for each copy, which multiplies its colour, or null.
    colors: *const f32,
    /// Whether all its matrices mirror, so that the front of a triangle is its clockwise side. Otherwise none does.
    mirrored: bool,
    /// Whether the last draw gave it another mesh. All three are true of a new batch.
    mesh_changed: bool,
    material_changed: bool,
    copies_changed: bool,
}

/// The triangles in one material of a mesh, or its lines, or its loose points. Y is up, and the unit is the metre.
#[repr(C)]
pub struct Mesh {
    /// The same in all batches of a scene that draw it, and never used again.
    id: u64,
    /// 3 for triangles, whose front is their counterclockwise side, 2 for lines and 1 for points.
    indices_per_shape: u32,
    index_count: usize,
    indices: *const u32,
    vertex_count: usize,
    /// Three numbers for each vertex.
    positions: *const f32,
    /// Three for each, or null. Triangles always have them.
    normals: *const f32,
    /// Four for each, as in glTF, or null without a normal map.
    tangents: *const f32,
    /// Two sets of two for each, or null. (0, 0) is an image's top left corner.
    uvs: [*const f32; 2],
    /// Linear RGBA for each, which multiplies the base colour, or null.
    colors: *const f32,
}

/// glTF's metallic-roughness model. Colours are linear, and each texture, which may be null, multiplies its factor.
#[repr(C)]
pub struct Material {
    label: *const c_char,
    base_color: [f32; 4],
    metallic: f32,
    roughness: f32,
    emissive: [f32; 3],
    transmission: f32,
    ior: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    /// It is cut away where its opacity is less than this, which is 0 unless it is a mask.
    alpha_cutoff: f32,
    /// Whether its opacity lets what is behind show through.
    blends: bool,
    double_sided: bool,
    unlit: bool,
    base_color_texture: *const Texture,
    /// Roughness in green, and metallic in blue.
    metallic_roughness_texture: *const Texture,
    normal_texture: *const Texture,
    occlusion_texture: *const Texture,
    emissive_texture: *const Texture,
}

/// What lies beyond the edge of an image.
#[repr(C)]
pub enum Wrap {
    Repeat,
    Mirror,
    Clamp,
}

/// An image, and how it is sampled.
#[repr(C)]
pub struct Texture {
    /// A PNG, JPEG or WebP file.
    image: *const u8,
    image_length: usize,
    /// Which of the mesh's UVs place it.
    uv_set: u32,
    /// From those to the image, as a 2 by 3 matrix by columns.
    uv_matrix: [f32; 6],
    wrap_u: Wrap,
    wrap_v: Wrap,
    /// Whether it is read as its nearest pixel, and not as a blend.
    nearest: bool,
}

fn or_null<T>(items: &[T]) -> *const T {
    if items.is_empty() { null() } else { items.as_ptr() }
}

impl Mesh {
    fn of(primitive: &draw::Primitive) -> Self {
        Self {
            id: primitive.id,
            indices_per_shape: primitive.mode as u32,
            index_count: primitive.indices.len(),
            indices: primitive.indices.as_ptr(),
            vertex_count: primitive.positions.len() / 3,
            positions: primitive.positions.as_ptr(),
            normals: or_null(&primitive.normals),
            tangents: or_null(&primitive.tangents),
            uvs: primitive.uvs.each_ref().map(|set| or_null(set)),
            colors: or_null(&primitive.colors),
        }
    }
}

impl Texture {
    fn of(texture: &nestwire_graph::Texture) -> Option<Self> {
        let bytes = draw::image_of(texture)?;
        let wrap = |wrap| match wrap {
            nestwire_graph::Wrap::Mirror => Wrap::Mirror,
            nestwire_graph::Wrap::Clamp => Wrap::Clamp,
            _ => Wrap::Repeat,
        };
        Some(Self {
            image: bytes.as_ptr(),
            image_length: bytes.len(),
            uv_set: texture.uv_set,
            uv_matrix: texture.placing().to_cols_array(),
            wrap_u: wrap(texture.wrap_u),
            wrap_v: wrap(texture.wrap_v),
            nearest: texture.filter == Filter::Nearest,
        })
    }
}

/// What the pointers lead to, besides the arrays of the draw list. Each is in an `Rc` so that it never moves.
#[derive(Default)]
struct Pointees(Vec<Rc<dyn Any>>);

impl Pointees {
    fn keep<T: 'static>(&mut self, item: T) -> *const T {
        let item = Rc::new(item);
        self.0.push(item.clone());
        Rc::as_ptr(&item)
    }

    fn text(&mut self, text: &str) -> *const c_char {
        let text = Rc::new(c_text(text));
        self.0.push(text.clone());
        text.as_ptr()
    }

    fn texture(&mut self, texture: &Option<Arc<nestwire_graph::Texture>>) -> *const Texture {
        texture.as_deref().and_then(Texture::of).map_or(null(), |texture| self.keep(texture))
    }

    fn material(&mut self, material: &nestwire_graph::Material) -> *const Material {
        let [red, green, blue, _] = material.emissive.0;
        let described = Material {
            label: self.text(&material.label),
            base_color: material.base_color.0.map(|channel| channel as f32),
            metallic: material.metallic as f32,
            roughness: material.roughness as f32,
            emissive: [red, green, blue].map(|channel| channel as f32),
            transmission: material.transmission as f32,
            ior: material.ior as f32,
            normal_scale: material.normal_scale as f32,
            occlusion_strength: material.occlusion_strength as f32,
            alpha_cutoff: if material.alpha_mode == AlphaMode::Mask { material.alpha_cutoff as f32 } else { 0.0 },
            blends: material.alpha_mode == AlphaMode::Blend,
            double_sided: material.double_sided,
            unlit: material.unlit,
            base_color_texture: self.texture(&material.base_color_texture),
            metallic_roughness_texture: self.texture(&material.metallic_roughness_texture),
            normal_texture: self.texture(&material.normal_texture),
            occlusion_texture: self.texture(&material.occlusion_texture),
            emissive_texture: self.texture(&material.emissive_texture),
        };
        self.keep(described)
    }

    fn batch(&mut self, batch: &draw::Batch) -> Batch {
        Batch {
            id: batch.id,
            node: self.text(&batch.node),
            mesh: self.keep(Mesh::of(&batch.primitive)),
            material: self.material(&batch.material),
            copy_count: batch.copies.matrices.len(),
            matrices: batch.copies.matrices.as_flattened().as_ptr(),
            colors: or_null(batch.copies.colors.as_flattened()),
            mirrored: batch.is_mirrored,
            mesh_changed: batch.changed.primitive,
            material_changed: batch.changed.material,
            copies_changed: batch.changed.copies,
        }
    }
}

/// The draw list, with the structs that point into it.
#[derive(Default)]
pub struct Drawing {
    list: DrawList,
    batches: Vec<Batch>,
    pointees: Pointees,
}

// SAFETY: its pointers lead only to what it owns, and its `Rc`s are never shared.
unsafe impl Send for Drawing {}

impl Drawing {
    pub fn update(&mut self, scene: &mut Scene) -> Result<()> {
        self.list.update(scene)?;
        self.pointees = Pointees::default();
        self.batches = self.list.batches().iter().map(|batch| self.pointees.batch(batch)).collect();
        Ok(())
    }

    pub fn batch(&self, index: usize) -> *const Batch {
        self.batches.get(index).map_or(null(), from_ref)
    }

    pub fn removed(&self, index: usize) -> Option<u64> {
        self.list.removed().get(index).copied()
    }
}
