//! The passes' fixed state.

use super::super::drawing::{Instance, Vertex};
use super::frame::GridVertex;
use wgpu::*;

pub const COLOR: TextureFormat = TextureFormat::Rgba8Unorm;
pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub const MASK: TextureFormat = TextureFormat::Rg8Unorm;
pub const SAMPLES: u32 = 4;

pub struct Pipelines {
    pub frame_layout: BindGroupLayout,
    pub paint_layout: BindGroupLayout,
    /// By whether the faces are blended, then by whether they are textured.
    pub faces: [[RenderPipeline; 2]; 2],
    pub strokes: RenderPipeline,
    pub edges: RenderPipeline,
    pub grid: RenderPipeline,
    /// For faces, then for strokes.
    pub masks: [RenderPipeline; 2],
    pub outline: RenderPipeline,
}

/// What a pipeline draws into.
#[derive(Clone, Copy, PartialEq)]
enum Target {
    Solid,
    /// Behind what is solid, and hiding nothing.
    Veil,
    Mask,
    /// The finished picture.
    Overlay,
}

impl Pipelines {
    pub fn new(device: &Device) -> Self {
        let entry =
            |binding, ty| BindGroupLayoutEntry { binding, visibility: ShaderStages::VERTEX_FRAGMENT, ty, count: None };
        let uniform = entry(
            0,
            BindingType::Buffer { ty: BufferBindingType::Uniform, has_dynamic_offset: false, min_binding_size: None },
        );
        let texture = BindingType::Texture {
            sample_type: TextureSampleType::Float { filterable: true },
            view_dimension: TextureViewDimension::D2,
            multisampled: false,
        };
        let maps = (0..3).flat_map(|map| {
            [entry(1 + 2 * map, texture), entry(2 + 2 * map, BindingType::Sampler(SamplerBindingType::Filtering))]
        });
        let [frame_layout, paint_layout] =
            [vec![uniform], [uniform].into_iter().chain(maps).collect()].map(|entries| {
                device.create_bind_group_layout(&BindGroupLayoutDescriptor { label: None, entries: &entries })
            });
        let bind_group_layouts = &[Some(&frame_layout), Some(&paint_layout)];
        let layout = device.create_pipeline_layout(&PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts,
            immediate_size: 0,
        });
        let module = device.create_shader_module(include_wgsl!("shader.wgsl"));

        let corners = vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x4, 3 => Unorm16x4];
        let copies: [_; 7] = std::array::from_fn(|index| VertexAttribute {
            format: VertexFormat::Float32x4,
            offset: 16 * index as u64,
            shader_location: 4 + index as u32,
        });
        let grid_corners = vertex_attr_array![0 => Float32x3, 1 => Float32x2, 2 => Float32x4];
        let buffer = |size: usize, step_mode, attributes| {
            Some(VertexBufferLayout { array_stride: size as u64, step_mode, attributes })
        };
        let meshes = [
            buffer(size_of::<Vertex>(), VertexStepMode::Vertex, &corners[..]),
            buffer(size_of::<Instance>(), VertexStepMode::Instance, &copies),
        ];
        let grid = [buffer(size_of::<GridVertex>(), VertexStepMode::Vertex, &grid_corners)];

        let pipeline = |vertex: &str, fragment: &str, target: Target| {
            let buffers = match vertex {
                "grid" => &grid[..],
                "whole_screen" => &[],
                _ => &meshes,
            };
            let topology = if ["edge", "grid"].contains(&vertex) {
                PrimitiveTopology::LineList
            } else {
                PrimitiveTopology::TriangleList
            };
            let greatest = BlendComponent {
                src_factor: BlendFactor::One,
                dst_factor: BlendFactor::One,
                operation: BlendOperation::Max,
            };
            let (format, blend) = match target {
                Target::Solid => (COLOR, None),
                Target::Veil | Target::Overlay => (COLOR, Some(BlendState::ALPHA_BLENDING)),
                Target::Mask => (MASK, Some(BlendState { color: greatest, alpha: greatest })),
            };
            let has_depth = matches!(target, Target::Solid | Target::Veil);
            device.create_render_pipeline(&RenderPipelineDescriptor {
                label: Some(fragment),
                layout: Some(&layout),
                vertex: VertexState {
                    module: &module,
                    entry_point: Some(vertex),
                    compilation_options: Default::default(),
                    buffers,
                },
                primitive: PrimitiveState { topology, ..Default::default() },
                depth_stencil: has_depth.then(|| DepthStencilState {
                    format: DEPTH,
                    depth_write_enabled: Some(target == Target::Solid),
                    depth_compare: Some(CompareFunction::GreaterEqual),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: MultisampleState {
                    count: if target == Target::Overlay { 1 } else { SAMPLES },
                    ..Default::default()
                },
                fragment: Some(FragmentState {
                    module: &module,
                    entry_point: Some(fragment),
                    compilation_options: Default::default(),
                    targets: &[Some(ColorTargetState {
                        format,
                        blend,
                        write_mask: if target == Target::Mask { ColorWrites::ALL } else { ColorWrites::COLOR },
                    })],
                }),
                multiview_mask: None,
                cache: None,
            })
        };
        Self {
            faces: [Target::Solid, Target::Veil]
                .map(|target| ["plain", "textured"].map(|fragment| pipeline("face", fragment, target))),
            strokes: pipeline("stroke", "plain", Target::Solid),
            edges: pipeline("edge", "edge_color", Target::Veil),
            grid: pipeline("grid", "grid_color", Target::Veil),
            masks: ["face", "stroke"].map(|vertex| pipeline(vertex, "selected", Target::Mask)),
            outline: pipeline("whole_screen", "outline", Target::Overlay),
            frame_layout,
            paint_layout,
        }
    }
}
