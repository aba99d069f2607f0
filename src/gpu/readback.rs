use std::sync::{Arc, OnceLock};

use super::GpuError;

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

    pub fn has_arrived(&self) -> bool {
        self.arrived.get().is_some()
    }

    /// Passes the bytes to `look`, and gives back the buffer for another use.
    pub fn read<T>(self, look: impl FnOnce(&[u8]) -> T) -> Result<(T, wgpu::Buffer), GpuError> {
        let result = look(&self.buffer.get_mapped_range(..).map_err(|error| GpuError::Failed(error.to_string()))?);
        self.buffer.unmap();
        Ok((result, self.buffer))
    }
}
