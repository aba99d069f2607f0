use super::{Bound, Gpu};

/// The attachments of a render pass.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Attachments {
    pub colour: wgpu::TextureFormat,
    pub samples: u32,
    pub has_depth: bool,
}

impl Attachments {
    /// Depth is reversed: 1 at the near plane and 0 at infinity.
    pub const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
}

/// What varies between render pipelines. The default draws opaque triangles with `vertex` and `fragment`.
#[derive(Clone, Copy)]
pub(crate) struct Pipeline<'a> {
    pub vertex: &'static str,
    pub fragment: &'static str,
    pub groups: &'a [&'a Bound],
    pub buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    pub constants: &'a [(&'a str, f64)],
    pub topology: wgpu::PrimitiveTopology,
    pub cull: Option<wgpu::Face>,
    pub blend: Option<wgpu::BlendState>,
    pub writes_depth: bool,
}

impl Default for Pipeline<'_> {
    fn default() -> Self {
        Self {
            vertex: "vertex",
            fragment: "fragment",
            groups: &[],
            buffers: &[],
            constants: &[],
            topology: wgpu::PrimitiveTopology::TriangleList,
            cull: None,
            blend: None,
            writes_depth: true,
        }
    }
}

impl Pipeline<'_> {
    /// Lays premultiplied colour over what is there, and hides nothing drawn later.
    pub fn translucent() -> Self {
        Self { blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING), writes_depth: false, ..Self::default() }
    }
}

/// A buffer with one `T` for each vertex.
pub(crate) const fn vertex_layout<T>(attributes: &[wgpu::VertexAttribute]) -> wgpu::VertexBufferLayout<'_> {
    wgpu::VertexBufferLayout {
        array_stride: size_of::<T>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes,
    }
}

impl Gpu {
    pub(crate) fn render_pipeline(
        &self,
        module: &wgpu::ShaderModule,
        target: Attachments,
        pipeline: Pipeline,
    ) -> wgpu::RenderPipeline {
        let options = wgpu::PipelineCompilationOptions { constants: pipeline.constants, ..Default::default() };
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(pipeline.fragment),
            layout: Some(&self.pipeline_layout(pipeline.groups)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(pipeline.vertex),
                compilation_options: options.clone(),
                buffers: pipeline.buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(pipeline.fragment),
                compilation_options: options,
                targets: &[Some(wgpu::ColorTargetState { blend: pipeline.blend, ..target.colour.into() })],
            }),
            primitive: wgpu::PrimitiveState {
                topology: pipeline.topology,
                cull_mode: pipeline.cull,
                ..Default::default()
            },
            depth_stencil: target.has_depth.then(|| wgpu::DepthStencilState {
                format: Attachments::DEPTH,
                depth_write_enabled: Some(pipeline.writes_depth),
                depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: target.samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }

    /// One pipeline for each entry point of a shader.
    pub(crate) fn compute_pipelines<const N: usize>(
        &self,
        module: &wgpu::ShaderModule,
        entries: [&str; N],
        groups: &[&Bound],
    ) -> [wgpu::ComputePipeline; N] {
        let layout = self.pipeline_layout(groups);
        entries.map(|entry| {
            self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: Some(&layout),
                module,
                entry_point: Some(entry),
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            })
        })
    }

    fn pipeline_layout(&self, groups: &[&Bound]) -> wgpu::PipelineLayout {
        let bind_group_layouts = &groups.iter().map(|bound| Some(&bound.layout)).collect::<Vec<_>>();
        self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() })
    }
}
