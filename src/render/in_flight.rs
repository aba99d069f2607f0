//! Frames that the GPU has not finished: capping their number, and collecting their figures.

use std::collections::VecDeque;

use super::Upload;
use super::sort::Sort;
use crate::gpu::{Gpu, GpuError, Readback};

/// Without a window nothing else stops the CPU from running ahead.
const MAX_IN_FLIGHT: usize = 3;

/// What one frame drew and cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct FrameStats {
    /// The drones in the swarm.
    pub total: usize,
    /// Those inside the frustum, whether or not something hides them. Without culling, all that are present.
    pub visible: usize,
    /// Draw calls, those for scenery and bloom included.
    pub draw_calls: usize,
    /// Instance data sent.
    pub upload: Upload,
    /// Time in [`super::Renderer::render`], less any wait for earlier frames.
    pub cpu_ms: f64,
    /// From the first pass to the last, where the adapter gives timestamps. It may be of a frame or two before.
    pub gpu_ms: Option<f64>,
}

struct Submitted {
    index: wgpu::SubmissionIndex,
    figures: Readback,
    is_timed: bool,
    stats: FrameStats,
}

pub(super) struct InFlight {
    frames: VecDeque<Submitted>,
    free_buffers: Vec<wgpu::Buffer>,
    timestamps: Option<(wgpu::QuerySet, wgpu::Buffer)>,
    latest: FrameStats,
}

impl InFlight {
    pub fn new(gpu: &Gpu) -> Self {
        let timestamps = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            let queries = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
            let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
            (gpu.device.create_query_set(&queries), gpu.buffer("timestamps", 16, usage))
        });
        Self { frames: VecDeque::new(), free_buffers: Vec::new(), timestamps, latest: FrameStats::default() }
    }

    /// Timestamps stall the GPU a little, so only one frame in flight has them.
    fn free_timestamps(&self) -> Option<&(wgpu::QuerySet, wgpu::Buffer)> {
        if self.frames.iter().any(|frame| frame.is_timed) { None } else { self.timestamps.as_ref() }
    }

    pub fn at_start(&self) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        self.free_timestamps().map(|(query_set, _)| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: None,
        })
    }

    pub fn at_end(&self) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        self.free_timestamps().map(|(query_set, _)| wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: None,
            end_of_pass_write_index: Some(1),
        })
    }

    /// Submits a frame, with a request for its timestamps and its number of visible drones.
    pub fn submit(
        &mut self,
        gpu: &Gpu,
        mut encoder: wgpu::CommandEncoder,
        sort: &Sort,
        stats: impl FnOnce() -> FrameStats,
    ) {
        let buffer = self.free_buffers.pop().unwrap_or_else(|| gpu.buffer("figures", 20, wgpu::BufferUsages::MAP_READ));
        if let Some((queries, resolved)) = self.free_timestamps() {
            encoder.resolve_query_set(queries, 0..2, resolved, 0);
            encoder.copy_buffer_to_buffer(resolved, 0, &buffer, 0, 16);
        }
        encoder.copy_buffer_to_buffer(&sort.tally, Sort::VISIBLE_OFFSET, &buffer, 16, 4);
        let (figures, is_timed) = (Readback::of_buffer(&encoder, buffer), self.free_timestamps().is_some());
        let index = gpu.queue.submit([encoder.finish()]);
        self.frames.push_back(Submitted { index, figures, is_timed, stats: stats() });
    }

    /// Waits, if it must, until another frame may start.
    pub fn make_room(&mut self, gpu: &Gpu) -> Result<(), GpuError> {
        match self.frames.front() {
            Some(oldest) if self.frames.len() >= MAX_IN_FLIGHT => gpu.wait(Some(oldest.index.clone()))?,
            _ => gpu.poll()?,
        }
        self.collect(gpu).map(drop)
    }

    /// Reads the frames that have finished, and gives the latest one's figures.
    pub fn collect(&mut self, gpu: &Gpu) -> Result<FrameStats, GpuError> {
        while let Some(Submitted { figures, is_timed, stats, .. }) =
            self.frames.pop_front_if(|frame| frame.figures.has_arrived())
        {
            let ([start, end, visible], buffer) =
                figures.read(|bytes| bytemuck::pod_read_unaligned::<[u64; 3]>(&bytes[..24]))?;
            let measured_ms = elapsed_ms(start, end, gpu.queue.get_timestamp_period());
            self.latest = FrameStats {
                visible: visible as usize,
                gpu_ms: if is_timed { measured_ms } else { self.latest.gpu_ms },
                ..stats
            };
            self.free_buffers.push(buffer);
        }
        Ok(self.latest)
    }

    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }
}

/// A timestamp that was not taken resolves to 0, as on some versions of Metal, and a counter may be reset between two.
fn elapsed_ms(start: u64, end: u64, period_ns: f32) -> Option<f64> {
    (start > 0 && end > start).then(|| (end - start) as f64 * f64::from(period_ns) / 1e6)
}

#[cfg(test)]
mod tests {
    use super::elapsed_ms;

    #[test]
    fn a_missing_timestamp_gives_no_time() {
        assert_eq!(elapsed_ms(1_000, 501_000, 4.0), Some(2.0));
        assert_eq!([(0, 0), (0, 9_000), (9_000, 0), (9_000, 8_000)].map(|(a, b)| elapsed_ms(a, b, 1.0)), [None; 4]);
    }
}
