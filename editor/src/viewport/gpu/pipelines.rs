//! The passes' fixed state.

use super::grid::GridVertex;
use crate::drawing::{GpuInstance, Vertex};
use wgpu::*;

pub const COLOR: TextureFormat = TextureFormat::Rgba8Unorm;
pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub const MASK: TextureFormat = TextureFormat::Rg8Unorm;
pub const SAMPLES: u32 = 4;

pub struct Pipelines {
    pub frame_layout: BindGroupLayout,
    pub texture_layout: BindGroupLayout,
    /// By whether the faces are blended, then by whether they are textured.
    pub faces: [[RenderPipeline; 2]; 2],
    pub strokes: RenderPipeline,
    pub edges: RenderPipeline,
    pub grid: RenderPipeline,
    pub face_mask: RenderPipeline,
    pub stroke_mask: RenderPipeline,
    pub outline: RenderPipeline,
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
}

impl Attachment {
    fn color_state(self) -> ColorTargetState {
        let greatest = BlendComponent {
            src_factor: BlendFactor::One,
            dst_factor: BlendFactor::One,
            operation: BlendOperation::Max,
        };
        match self {
            Self::Solid => ColorTargetState { format: COLOR, blend: None, write_mask: ColorWrites::COLOR },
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
        if matches!(self, Self::Mask | Self::Overlay) {
            return None;
        }
        Some(DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(self == Self::Solid),
            depth_compare: Some(CompareFunction::GreaterEqual),
            stencil: Default::default(),
            bias: Default::default(),
        })
    }
}

const MESH_BUFFERS: &[Option<VertexBufferLayout>] = &[
    Some(VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: VertexStepMode::Vertex,
        attributes: &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x4, 3 => Unorm16x4],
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
        let frame_layout = bind_group_layout(device, 0);
        let texture_layout = bind_group_layout(device, 3);
        let layout = device.create_pipeline_layout(&PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&frame_layout), Some(&texture_layout)],
            immediate_size: 0,
        });
        let module = device.create_shader_module(include_wgsl!("shader.wgsl"));
        let pipeline = |vertex, fragment, target| pipeline(device, &layout, &module, vertex, fragment, target);
        let faces = |target| [pipeline("face", "plain", target), pipeline("face", "textured", target)];
        Self {
            faces: [faces(Attachment::Solid), faces(Attachment::Blended)],
            strokes: pipeline("stroke", "plain", Attachment::Solid),
            edges: pipeline("edge", "edge_color", Attachment::Blended),
            grid: pipeline("grid", "grid_color", Attachment::Blended),
            face_mask: pipeline("face", "selected", Attachment::Mask),
            stroke_mask: pipeline("stroke", "selected", Attachment::Mask),
            outline: pipeline("whole_screen", "outline", Attachment::Overlay),
            frame_layout,
            texture_layout,
        }
    }
}

/// A uniform buffer, and then a texture and a sampler for each map.
fn bind_group_layout(device: &Device, maps: u32) -> BindGroupLayout {
    let entry =
        |binding, ty| BindGroupLayoutEntry { binding, visibility: ShaderStages::VERTEX_FRAGMENT, ty, count: None };
    let uniform =
        BindingType::Buffer { ty: BufferBindingType::Uniform, has_dynamic_offset: false, min_binding_size: None };
    let texture = BindingType::Texture {
        sample_type: TextureSampleType::Float { filterable: true },
        view_dimension: TextureViewDimension::D2,
        multisampled: false,
    };
    let mut entries = vec![entry(0, uniform)];
    for map in 0..maps {
        entries.push(entry(1 + 2 * map, texture));
        entries.push(entry(2 + 2 * map, BindingType::Sampler(SamplerBindingType::Filtering)));
    }
    device.create_bind_group_layout(&BindGroupLayoutDescriptor { label: None, entries: &entries })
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
    let samples = if target == Attachment::Overlay { 1 } else { SAMPLES };
    device.create_render_pipeline(&RenderPipelineDescriptor {
        label: Some(fragment),
        layout: Some(layout),
        vertex: VertexState { module, entry_point: Some(vertex), compilation_options: Default::default(), buffers },
        primitive: PrimitiveState { topology, ..Default::default() },
        depth_stencil: target.depth_state(),
        multisample: MultisampleState { count: samples, ..Default::default() },
        fragment: Some(FragmentState {
            module,
            entry_point: Some(fragment),
            compilation_options: Default::default(),
            targets: &[Some(target.color_state())],
        }),
        multiview_mask: None,
        cache: None,
    })
}
