use std::sync::{Arc, OnceLock};

use image::RgbaImage;

use super::{Gpu, GpuError};

/// Bytes on their way back from the GPU. They arrive some time after the encoder is submitted.
pub(crate) struct Readback {
    buffer: wgpu::Buffer,
    arrived: Arc<OnceLock<bool>>,
}

impl Readback {
    /// Reads `buffer`, which `encoder` fills.
    pub fn of_buffer(encoder: &wgpu::CommandEncoder, buffer: wgpu::Buffer) -> Self {
        let arrived = Arc::new(OnceLock::new());
        let notify = arrived.clone();
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| _ = notify.set(result.is_ok()));
        Self { buffer, arrived }
    }

    /// Reads a texture of four-byte texels; [`Readback::image`] gives the result.
    pub fn of_texture(gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, texture: &wgpu::Texture) -> Self {
        let row_bytes = padded_row_bytes(texture.width());
        let buffer = gpu.buffer("readback", row_bytes * texture.height() as usize, wgpu::BufferUsages::MAP_READ);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes as u32), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        Self::of_buffer(encoder, buffer)
    }

    pub fn has_arrived(&self) -> bool {
        self.arrived.get().is_some()
    }

    /// Passes the bytes to `look`, and gives back the buffer for another use.
    pub fn read<T>(self, look: impl FnOnce(&[u8]) -> T) -> Result<(T, wgpu::Buffer), GpuError> {
        let result = look(&self.buffer.get_mapped_range(..).map_err(|error| GpuError::Failed(error.to_string()))?);
        self.buffer.unmap();
        Ok((result, self.buffer))
    }

    pub fn image(self, size: glam::UVec2) -> Result<RgbaImage, GpuError> {
        let mut image = RgbaImage::new(size.x, size.y);
        self.read(|padded| {
            for (row, padded) in
                image.chunks_exact_mut(4 * size.x as usize).zip(padded.chunks(padded_row_bytes(size.x)))
            {
                row.copy_from_slice(&padded[..row.len()]);
            }
        })?;
        Ok(image)
    }
}

fn padded_row_bytes(width: u32) -> usize {
    (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT) as usize
}
