//! Results that the GPU has yet to hand back.

use glam::{IVec2, UVec2};
use image::RgbaImage;

use crate::gpu::{Gpu, GpuError, Readback};
use crate::swarm::DroneId;

/// A picture on its way back. Later frames can be drawn meanwhile.
pub struct PendingPicture {
    gpu: Gpu,
    submission: wgpu::SubmissionIndex,
    readback: Readback,
    size_px: UVec2,
}

impl PendingPicture {
    pub(super) fn submit(gpu: &Gpu, mut encoder: wgpu::CommandEncoder, texture: &wgpu::Texture) -> Self {
        let readback = Readback::of_texture(gpu, &mut encoder, texture);
        let size_px = UVec2::new(texture.width(), texture.height());
        Self { gpu: gpu.clone(), submission: gpu.queue.submit([encoder.finish()]), readback, size_px }
    }

    /// Whether [`PendingPicture::wait`] would return at once.
    pub fn is_ready(&self) -> bool {
        self.gpu.poll().is_err() || self.readback.has_arrived()
    }

    /// The picture, in sRGB.
    pub fn wait(self) -> Result<RgbaImage, GpuError> {
        self.gpu.wait(Some(self.submission))?;
        self.readback.image(self.size_px)
    }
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
