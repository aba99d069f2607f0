//! Results that the GPU has yet to hand back.

use std::sync::{Arc, Mutex};

use glam::{IVec2, UVec2};
use image::RgbaImage;

use crate::gpu::{Gpu, GpuError, Readback};
use crate::job::lock;
use crate::swarm::DroneId;

/// Buffers that pictures have been read from. Making a new one takes longer than drawing a frame.
pub(super) type SpareBuffers = Arc<Mutex<Vec<wgpu::Buffer>>>;

/// A picture on its way back. Later frames can be drawn meanwhile.
pub struct PendingPicture {
    gpu: Gpu,
    submission: wgpu::SubmissionIndex,
    readback: Readback,
    size_px: UVec2,
    spares: SpareBuffers,
}

impl PendingPicture {
    /// Reads a texture of four-byte texels.
    pub(super) fn submit(
        gpu: &Gpu,
        mut encoder: wgpu::CommandEncoder,
        texture: &wgpu::Texture,
        spares: SpareBuffers,
    ) -> Self {
        let size_px = UVec2::new(texture.width(), texture.height());
        let row_bytes = padded_row_bytes(size_px.x);
        let bytes = row_bytes * size_px.y as usize;
        let spare = lock(&spares).pop().filter(|spare| spare.size() == bytes as u64);
        let buffer = spare.unwrap_or_else(|| gpu.buffer("readback", bytes, wgpu::BufferUsages::MAP_READ));
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes as u32), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        let readback = Readback::of_buffer(&encoder, buffer);
        Self { gpu: gpu.clone(), submission: gpu.queue.submit([encoder.finish()]), readback, size_px, spares }
    }

    /// Whether [`PendingPicture::wait`] would return at once.
    pub fn is_ready(&self) -> bool {
        self.gpu.poll().is_err() || self.readback.has_arrived()
    }

    /// The picture, in sRGB.
    pub fn wait(self) -> Result<RgbaImage, GpuError> {
        let size_px = self.size_px;
        let bytes = self.read(|pieces| Vec::from_iter(pieces).concat())?;
        Ok(RgbaImage::from_raw(size_px.x, size_px.y, bytes).expect("every row was read"))
    }

    /// Waits, and shows `look` the picture's bytes where they lie: in one piece, unless its rows are padded.
    pub(crate) fn read<T>(self, look: impl FnOnce(&mut dyn Iterator<Item = &[u8]>) -> T) -> Result<T, GpuError> {
        self.gpu.wait(Some(self.submission))?;
        let (row_bytes, padded_bytes) = (4 * self.size_px.x as usize, padded_row_bytes(self.size_px.x));
        let (result, buffer) = self.readback.read(|all| match row_bytes == padded_bytes {
            true => look(&mut std::iter::once(all)),
            false => look(&mut all.chunks(padded_bytes).map(|row| &row[..row_bytes])),
        })?;
        lock(&self.spares).push(buffer);
        Ok(result)
    }
}

fn padded_row_bytes(width: u32) -> usize {
    (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT) as usize
}

/// The answer to a click, on its way back.
pub struct PendingPick(pub(super) PendingPicture);

impl PendingPick {
    /// Whether [`PendingPick::wait`] would return at once.
    pub fn is_ready(&self) -> bool {
        self.0.is_ready()
    }

    /// The drone that shows closest to the pixel, if any is within reach.
    pub fn wait(self) -> Result<Option<DroneId>, GpuError> {
        let colours = self.0.wait()?;
        let reach_px = colours.width() as i32 / 2;
        let hits = colours.enumerate_pixels().filter_map(|(x, y, colour)| {
            let distance_squared = (IVec2::new(x as i32, y as i32) - reach_px).length_squared();
            Some((distance_squared, DroneId(u32::from_le_bytes(colour.0).checked_sub(1)?)))
        });
        Ok(hits.filter(|&(distance_squared, _)| distance_squared <= reach_px * reach_px).min().map(|(_, id)| id))
    }
}
