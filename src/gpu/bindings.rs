use wgpu::{BindingResource, BindingType, BufferBindingType, TextureSampleType, TextureViewDimension};

use super::Gpu;

/// A resource and the way a shader sees it.
#[derive(Clone, Copy)]
pub(crate) enum Binding<'a> {
    Uniform(&'a wgpu::Buffer),
    Read(&'a wgpu::Buffer),
    ReadWrite(&'a wgpu::Buffer),
    /// A texture that can be sampled with filtering.
    Image(&'a wgpu::TextureView),
    /// A texture that is only read with `textureLoad`.
    Table(&'a wgpu::TextureView),
    /// A storage texture.
    WriteTable(&'a wgpu::TextureView),
    Sampler(&'a wgpu::Sampler),
}

/// A bind group with its layout. Groups of the same kinds of binding fit the same pipelines.
#[derive(Clone)]
pub(crate) struct Bound {
    pub layout: wgpu::BindGroupLayout,
    pub group: wgpu::BindGroup,
}

impl Gpu {
    /// Binds resources to 0, 1, 2 and so on.
    pub(crate) fn bind(&self, visibility: wgpu::ShaderStages, bindings: &[Binding]) -> Bound {
        let (kinds, resources): (Vec<_>, Vec<_>) = (0..)
            .zip(bindings)
            .map(|(binding, &bound)| {
                let (ty, resource) = describe(bound);
                let kind = wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
                (kind, wgpu::BindGroupEntry { binding, resource })
            })
            .unzip();
        let layout = wgpu::BindGroupLayoutDescriptor { label: None, entries: &kinds };
        let layout = self.device.create_bind_group_layout(&layout);
        let group = wgpu::BindGroupDescriptor { label: None, layout: &layout, entries: &resources };
        Bound { group: self.device.create_bind_group(&group), layout }
    }
}

fn describe(binding: Binding<'_>) -> (BindingType, BindingResource<'_>) {
    let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    let dimension = |view: &wgpu::TextureView| match view.texture().depth_or_array_layers() {
        1 => TextureViewDimension::D2,
        _ => TextureViewDimension::D2Array,
    };
    let texture = |view: &wgpu::TextureView, filterable| BindingType::Texture {
        sample_type: match view.texture().format().sample_type(None, None) {
            Some(TextureSampleType::Uint) => TextureSampleType::Uint,
            _ => TextureSampleType::Float { filterable },
        },
        view_dimension: dimension(view),
        multisampled: false,
    };
    match binding {
        Binding::Uniform(data) => (buffer(BufferBindingType::Uniform), data.as_entire_binding()),
        Binding::Read(data) => (buffer(BufferBindingType::Storage { read_only: true }), data.as_entire_binding()),
        Binding::ReadWrite(data) => (buffer(BufferBindingType::Storage { read_only: false }), data.as_entire_binding()),
        Binding::Image(view) => (texture(view, true), BindingResource::TextureView(view)),
        Binding::Table(view) => (texture(view, false), BindingResource::TextureView(view)),
        Binding::WriteTable(view) => {
            let (access, format) = (wgpu::StorageTextureAccess::WriteOnly, view.texture().format());
            (
                BindingType::StorageTexture { access, format, view_dimension: dimension(view) },
                BindingResource::TextureView(view),
            )
        }
        Binding::Sampler(sampler) => {
            (BindingType::Sampler(wgpu::SamplerBindingType::Filtering), BindingResource::Sampler(sampler))
        }
    }
}
