//! The part of glTF's JSON that is read. Every field may be missing, because files in the wild leave them out.

use super::json::objects;
use serde_json::Value as Json;
use std::collections::BTreeMap;

objects! {
    Root {
        asset: Asset,
        extensions_used: Vec<String>,
        extensions_required: Vec<String>,
        scene: Option<usize>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<View>,
        buffers: Vec<Buffer>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Image>,
        cameras: Vec<Camera>,
        skins: Vec<Skin>,
        animations: Vec<Animation>,
        extensions: RootExtensions,
        extras: Json,
    }
    Asset { version: String, copyright: Json, extras: Json }
    RootExtensions { punctual as "KHR_lights_punctual": Lights }
    Lights { lights: Vec<Light> }
    Light {
        name: String,
        shape as "type": String,
        color: [f64; 3] = [1.0; 3],
        intensity: f64 = 1.0,
        range: f64,
        spot: Spot,
    }
    Spot { inner_cone_angle: f64, outer_cone_angle: f64 = std::f64::consts::FRAC_PI_4 }
    Camera { name: String, perspective: Option<Perspective>, orthographic: Option<Orthographic>, extras: Json }
    Perspective { yfov: f64 = 0.7, aspect_ratio: f64, znear: f64, zfar: f64 }
    Orthographic { xmag: f64 = 1.0, ymag: f64 = 1.0, znear: f64, zfar: f64 }
    Scene { nodes: Vec<usize>, extras: Json }
    Node {
        name: String,
        children: Vec<usize>,
        matrix: Option<[f64; 16]>,
        translation: [f64; 3],
        rotation: [f64; 4] = [0.0, 0.0, 0.0, 1.0],
        scale: [f64; 3] = [1.0; 3],
        mesh: Option<usize>,
        camera: Option<usize>,
        skin: Option<usize>,
        weights: Vec<f64>,
        extensions: NodeExtensions,
        extras: Json,
    }
    NodeExtensions {
        light as "KHR_lights_punctual": Option<LightUse>,
        instancing as "EXT_mesh_gpu_instancing": Option<Instancing>,
        visibility as "KHR_node_visibility": Visibility,
    }
    Visibility { visible: bool = true }
    LightUse { light: usize }
    Instancing { attributes: BTreeMap<String, usize> }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize>, extras: Json }
    Animation { name: String, channels: Vec<Channel>, samplers: Vec<Keys>, extras: Json }
    Channel { sampler: usize, target: Target }
    Target { node: Option<usize>, path: String, extensions: TargetExtensions }
    TargetExtensions { animated as "KHR_animation_pointer": Animated }
    Animated { pointer: String }
    Keys { input: usize, output: usize, interpolation: String }
    Mesh { name: String, primitives: Vec<Primitive>, weights: Vec<f64>, extras: Json }
    Primitive {
        attributes: BTreeMap<String, usize>,
        indices: Option<usize>,
        material: Option<usize>,
        mode: u32 = super::TRIANGLES,
        targets: Vec<BTreeMap<String, usize>>,
        extensions: PrimitiveExtensions,
        extras: Json,
    }
    PrimitiveExtensions { draco as "KHR_draco_mesh_compression": Option<Draco> }
    Draco { buffer_view: usize, attributes: BTreeMap<String, u32> }
    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        element_type as "type": String,
        sparse: Option<Sparse>,
    }
    Sparse { count: usize, indices: SparsePart, values: SparsePart }
    SparsePart { buffer_view: usize, byte_offset: usize, component_type: u32 }
    View { buffer: usize, byte_offset: usize, byte_length: usize, byte_stride: usize, extensions: ViewExtensions }
    ViewExtensions {
        meshopt as "EXT_meshopt_compression" | "KHR_meshopt_compression": Option<Meshopt>,
    }
    Meshopt {
        buffer: usize, byte_offset: usize, byte_length: usize, byte_stride: usize, count: usize,
        mode: String, filter: String,
    }
    Buffer { uri: Option<String>, byte_length: usize }
    Material {
        name: String,
        pbr_metallic_roughness: MetallicRoughness,
        normal_texture: Option<TextureUse>,
        occlusion_texture: Option<TextureUse>,
        emissive_texture: Option<TextureUse>,
        emissive_factor: [f64; 3],
        alpha_mode: String,
        alpha_cutoff: f64 = 0.5,
        double_sided: bool,
        extensions: serde_json::Map<String, Json>,
        extras: Json,
    }
    MetallicRoughness {
        base_color_factor: [f64; 4] = [1.0; 4],
        base_color_texture: Option<TextureUse>,
        metallic_factor: f64 = 1.0,
        roughness_factor: f64 = 1.0,
        metallic_roughness_texture: Option<TextureUse>,
    }
    TextureUse { index: usize, tex_coord: u32, scale: f64 = 1.0, strength: f64 = 1.0, extensions: TextureExtensions }
    TextureExtensions { transform as "KHR_texture_transform": UvTransform }
    UvTransform { offset: [f64; 2], rotation: f64, scale: [f64; 2] = [1.0; 2], tex_coord: Option<u32> }
    Texture { sampler: Option<usize>, source: Option<usize>, extensions: OtherSources }
    OtherSources { webp as "EXT_texture_webp": Source }
    Source { source: Option<usize> }
    Sampler { mag_filter: u32, min_filter: u32, wrap_s: u32, wrap_t: u32 }
    Image { uri: Option<String>, buffer_view: Option<usize> }
}
