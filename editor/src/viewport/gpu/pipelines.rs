//! The passes' fixed state.

use super::grid::GridVertex;
use crate::drawing::{GpuInstance, Look, MAPS, Place, Tangent};
use wgpu::*;

pub const COLOR: TextureFormat = TextureFormat::Rgba8Unorm;
pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub const MASK: TextureFormat = TextureFormat::Rg8Unorm;
pub const OCCLUSION: TextureFormat = TextureFormat::R8Unorm;
pub const SAMPLES: u32 = 4;

pub struct Pipelines {
    pub frame_layout: BindGroupLayout,
    pub texture_layout: BindGroupLayout,
    pub shadow_layout: BindGroupLayout,
    pub depth_layout: BindGroupLayout,
    /// By whether the faces are blended, then by whether they are textured.
    pub faces: [[RenderPipeline; 2]; 2],
    pub strokes: RenderPipeline,
    pub edges: RenderPipeline,
    pub grid: RenderPipeline,
    pub face_mask: RenderPipeline,
    pub stroke_mask: RenderPipeline,
    pub outline: RenderPipeline,
    pub marked_faces: RenderPipeline,
    pub edges_in_own_color: RenderPipeline,
    pub depth_from_light: RenderPipeline,
    pub depth_from_eye: RenderPipeline,
    pub occlusion: RenderPipeline,
}

/// What a pipeline draws into.
#[derive(Clone, Copy, PartialEq)]
enum Attachment {
    Solid,
    /// Behind what is solid, and hiding nothing.
    Blended,
    Mask,
    /// Over the finished image.
    Overlay,
    DepthAlone,
    Occlusion,
}

impl Attachment {
    fn color_state(self) -> ColorTargetState {
        let greatest = BlendComponent {
            src_factor: BlendFactor::One,
            dst_factor: BlendFactor::One,
            operation: BlendOperation::Max,
        };
        match self {
            Self::Solid | Self::DepthAlone => {
                ColorTargetState { format: COLOR, blend: None, write_mask: ColorWrites::COLOR }
            }
            Self::Occlusion => OCCLUSION.into(),
            Self::Blended | Self::Overlay => ColorTargetState {
                format: COLOR,
                blend: Some(BlendState::ALPHA_BLENDING),
                write_mask: ColorWrites::COLOR,
            },
            Self::Mask => ColorTargetState {
                format: MASK,
                blend: Some(BlendState { color: greatest, alpha: greatest }),
                write_mask: ColorWrites::ALL,
            },
        }
    }

    fn depth_state(self) -> Option<DepthStencilState> {
        if matches!(self, Self::Mask | Self::Overlay | Self::Occlusion) {
            return None;
        }
        Some(DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(self != Self::Blended),
            depth_compare: Some(CompareFunction::GreaterEqual),
            stencil: Default::default(),
            bias: Default::default(),
        })
    }
}

const MESH_BUFFERS: &[Option<VertexBufferLayout>] = &[
    Some(VertexBufferLayout {
        array_stride: size_of::<Place>() as u64,
        step_mode: VertexStepMode::Vertex,
        attributes: &vertex_attr_array![0 => Float32x3, 1 => Float32x3],
    }),
    Some(VertexBufferLayout {
        array_stride: size_of::<Look>() as u64,
        step_mode: VertexStepMode::Vertex,
        attributes: &vertex_attr_array![2 => Float32x4, 3 => Unorm16x4],
    }),
    Some(VertexBufferLayout {
        array_stride: size_of::<Tangent>() as u64,
        step_mode: VertexStepMode::Vertex,
        attributes: &vertex_attr_array![13 => Snorm16x4],
    }),
    Some(VertexBufferLayout {
        array_stride: size_of::<GpuInstance>() as u64,
        step_mode: VertexStepMode::Instance,
        attributes: &vertex_attr_array![
            4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Float32x3,
            8 => Float32x4, 9 => Float32x4, 10 => Float32x2, 11 => Unorm8x4, 12 => Float32x2,
        ],
    }),
];

const GRID_BUFFERS: &[Option<VertexBufferLayout>] = &[Some(VertexBufferLayout {
    array_stride: size_of::<GridVertex>() as u64,
    step_mode: VertexStepMode::Vertex,
    attributes: &vertex_attr_array![0 => Float32x3, 1 => Float32x2, 2 => Float32x4],
})];

impl Pipelines {
    pub fn new(device: &Device) -> Self {
        let frame_layout = bind_group_layout(device, 1);
        let texture_layout = bind_group_layout(device, MAPS);
        let shadow_layout = shadow_layout(device);
        let depth_layout = layout_of(device, 11, &[texture_binding(TextureSampleType::Float { filterable: false })]);
        let source =
            concat!(include_str!("shader.wgsl"), include_str!("surroundings.wgsl"), include_str!("shadows.wgsl"));
        let module = device
            .create_shader_module(ShaderModuleDescriptor { label: None, source: ShaderSource::Wgsl(source.into()) });
        let pipeline = |vertex, fragment, target| {
            let bind_group_layouts: &[_] = match target {
                Attachment::DepthAlone => &[Some(&frame_layout)],
                Attachment::Occlusion => &[Some(&frame_layout), Some(&depth_layout)],
                _ => &[Some(&frame_layout), Some(&texture_layout), Some(&shadow_layout)],
            };
            let layout = device.create_pipeline_layout(&PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts,
                immediate_size: 0,
            });
            pipeline(device, &layout, &module, vertex, fragment, target)
        };
        let faces = |target| [pipeline("face", "plain", target), pipeline("face", "textured", target)];
        Self {
            faces: [faces(Attachment::Solid), faces(Attachment::Blended)],
            strokes: pipeline("stroke", "plain", Attachment::Solid),
            edges: pipeline("edge", "edge_color", Attachment::Blended),
            grid: pipeline("grid", "grid_color", Attachment::Blended),
            face_mask: pipeline("face", "selected", Attachment::Mask),
            stroke_mask: pipeline("stroke", "selected", Attachment::Mask),
            outline: pipeline("whole_screen", "outline", Attachment::Overlay),
            marked_faces: pipeline("lifted_face", "plain", Attachment::Blended),
            edges_in_own_color: pipeline("edge", "own_color", Attachment::Blended),
            depth_from_light: pipeline("from_light", "", Attachment::DepthAlone),
            depth_from_eye: pipeline("from_eye", "", Attachment::DepthAlone),
            occlusion: pipeline("whole_screen", "occlusion", Attachment::Occlusion),
            frame_layout,
            texture_layout,
            shadow_layout,
            depth_layout,
        }
    }
}

fn layout_of(device: &Device, first_binding: u32, types: &[BindingType]) -> BindGroupLayout {
    let entry =
        |(binding, &ty)| BindGroupLayoutEntry { binding, visibility: ShaderStages::VERTEX_FRAGMENT, ty, count: None };
    let entries = Vec::from_iter((first_binding..).zip(types).map(entry));
    device.create_bind_group_layout(&BindGroupLayoutDescriptor { label: None, entries: &entries })
}

fn texture_binding(sample_type: TextureSampleType) -> BindingType {
    BindingType::Texture { sample_type, view_dimension: TextureViewDimension::D2, multisampled: false }
}

fn smooth_map() -> [BindingType; 2] {
    [
        texture_binding(TextureSampleType::Float { filterable: true }),
        BindingType::Sampler(SamplerBindingType::Filtering),
    ]
}

/// A uniform buffer, and then a texture and a sampler for each map.
fn bind_group_layout(device: &Device, maps: usize) -> BindGroupLayout {
    let uniform =
        BindingType::Buffer { ty: BufferBindingType::Uniform, has_dynamic_offset: false, min_binding_size: None };
    layout_of(device, 0, &[vec![uniform], smooth_map().repeat(maps)].concat())
}

/// The shadow map and the occlusion, each with its sampler.
fn shadow_layout(device: &Device) -> BindGroupLayout {
    let shadow_map = [texture_binding(TextureSampleType::Depth), BindingType::Sampler(SamplerBindingType::Comparison)];
    layout_of(device, 0, &[shadow_map, smooth_map()].concat())
}

/// `vertex` and `fragment` name entry points of the shader.
fn pipeline(
    device: &Device,
    layout: &PipelineLayout,
    module: &ShaderModule,
    vertex: &str,
    fragment: &str,
    target: Attachment,
) -> RenderPipeline {
    let buffers = match vertex {
        "grid" => GRID_BUFFERS,
        "whole_screen" => &[],
        _ => MESH_BUFFERS,
    };
    let topology = match vertex {
        "edge" | "grid" => PrimitiveTopology::LineList,
        _ => PrimitiveTopology::TriangleList,
    };
    let samples =
        if matches!(target, Attachment::Solid | Attachment::Blended | Attachment::Mask) { SAMPLES } else { 1 };
    device.create_render_pipeline(&RenderPipelineDescriptor {
        label: Some(fragment),
        layout: Some(layout),
        vertex: VertexState { module, entry_point: Some(vertex), compilation_options: Default::default(), buffers },
        primitive: PrimitiveState { topology, ..Default::default() },
        depth_stencil: target.depth_state(),
        multisample: MultisampleState { count: samples, ..Default::default() },
        fragment: (target != Attachment::DepthAlone).then_some(FragmentState {
            module,
            entry_point: Some(fragment),
            compilation_options: Default::default(),
            targets: &[Some(target.color_state())],
        }),
        multiview_mask: None,
        cache: None,
    })
}
