use glam::UVec2;
use wgpu::{BufferUsages, MipmapFilterMode, TextureFormat, TextureUsages};

use super::Gpu;
use crate::model::Mipmaps;

impl Gpu {
    /// A zeroed buffer that can be written to. It is never empty, because those cannot be bound.
    pub(crate) fn buffer(&self, label: &str, bytes: usize, usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size: bytes.max(64).next_multiple_of(16) as u64,
            usage: usage | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    }

    /// Filled through the queue, because mapping at creation panics on a lost device.
    pub(crate) fn buffer_of<T: bytemuck::Pod>(&self, label: &str, items: &[T], usage: BufferUsages) -> wgpu::Buffer {
        let buffer = self.buffer(label, size_of_val(items), usage);
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(items));
        buffer
    }

    /// A texture of one level.
    pub(crate) fn texture(
        &self,
        label: &str,
        size: UVec2,
        format: TextureFormat,
        samples: u32,
        usage: TextureUsages,
    ) -> wgpu::TextureView {
        // A host may want to read a picture's sRGB codes as they are.
        let can_view = self.adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::VIEW_FORMATS);
        let view_formats = &[if can_view { format.remove_srgb_suffix() } else { format }];
        let descriptor =
            wgpu::TextureDescriptor { sample_count: samples, view_formats, ..describe(label, size, format, usage) };
        self.device.create_texture(&descriptor).create_view(&Default::default())
    }

    /// Layers of four words a texel, which compute shaders write and read.
    pub(crate) fn word_tables(&self, label: &str, size: UVec2, layers: u32) -> wgpu::TextureView {
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::STORAGE_BINDING;
        let mut descriptor = describe(label, size, TextureFormat::Rgba32Uint, usage);
        descriptor.size.depth_or_array_layers = layers;
        self.device.create_texture(&descriptor).create_view(&Default::default())
    }

    /// An image with its mipmaps, less any levels that are too large for the device.
    pub(crate) fn image(&self, label: &str, image: &Mipmaps) -> wgpu::TextureView {
        let limit = self.device.limits().max_texture_dimension_2d;
        let levels = &image.levels[image.levels.partition_point(|level| level.width().max(level.height()) > limit)..];
        let format = if image.srgb { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm };
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            mip_level_count: levels.len() as u32,
            ..describe(label, levels[0].dimensions().into(), format, usage)
        });
        for (mip_level, level) in (0..).zip(levels) {
            let destination = wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() };
            write_image(&self.queue, destination, level.dimensions().into(), level);
        }
        texture.create_view(&Default::default())
    }

    /// Smooth filtering that clamps at the edges. A software adapter reads one mipmap, since a second doubles its work.
    pub(crate) fn smooth_filtering(&self) -> wgpu::SamplerDescriptor<'static> {
        wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: if self.is_software() { MipmapFilterMode::Nearest } else { MipmapFilterMode::Linear },
            ..Default::default()
        }
    }

    pub(crate) fn smooth_sampler(&self) -> wgpu::Sampler {
        self.device.create_sampler(&self.smooth_filtering())
    }
}

/// Writes rows of four-byte texels.
pub(crate) fn write_image(queue: &wgpu::Queue, destination: wgpu::TexelCopyTextureInfo, size: UVec2, texels: &[u8]) {
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * size.x), ..Default::default() };
    queue.write_texture(destination, texels, layout, extent(size));
}

fn describe(label: &str, size: UVec2, format: TextureFormat, usage: TextureUsages) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: extent(size),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

fn extent(size: UVec2) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 }
}
