use std::time::Instant;

use serde::Serialize;

use super::{BenchError, Workload, ms_since, quantile};
use crate::job::Progress;
use crate::render::{FrameStats, RenderError, Renderer};

const RUNS: usize = 3;
/// How long a run takes where the number of frames is left open.
const RUN_MS: f64 = 1000.0;

/// What a workload's frames cost.
#[derive(Clone, Debug, Serialize)]
pub struct Timing {
    /// The median of `runs_ms`.
    pub frame_ms: f64,
    /// For each run, the wall time from its first frame's start until the GPU has finished its last, per frame.
    pub runs_ms: Vec<f64>,
    /// The time from one frame to the next that 99% of all runs' frames stay within.
    pub p99_ms: f64,
    /// The longest time from a jump in a show until its frame is finished.
    pub seek_ms: Option<f64>,
    /// The frames in a run.
    pub frames: u32,
    /// The median time to move the drones and submit a frame.
    pub cpu_ms: f64,
    /// The part of that which comes before the renderer, such as giving the drones new poses.
    pub update_ms: f64,
    /// The median time of a frame on the GPU, where the adapter has timestamps.
    pub gpu_ms: Option<f64>,
    /// Instance data sent in the last frame.
    pub upload_bytes: usize,
    /// The ranges that it was sent in.
    pub upload_calls: usize,
    /// The drones in the swarm.
    pub total: usize,
    /// Those inside the frustum in the last frame.
    pub visible: usize,
    /// The last frame's draw calls.
    pub draw_calls: usize,
}

/// What draws the frames that are timed.
pub(crate) trait Timed {
    /// Submits a frame. Gives the milliseconds before drawing began, and the figures of the last finished frame.
    fn draw(&mut self, frame: u32) -> Result<(f64, FrameStats), BenchError>;

    /// As [`Renderer::finish`].
    fn finish(&mut self) -> Result<FrameStats, BenchError>;

    /// As [`Workload::seek`].
    fn seek(&mut self, share: f64, frames: u32) -> bool;
}

impl Timed for (&mut Renderer, &mut dyn Workload) {
    fn draw(&mut self, frame: u32) -> Result<(f64, FrameStats), BenchError> {
        let ((renderer, workload), start) = (self, Instant::now());
        let shot = workload.shot(frame)?;
        let update_ms = ms_since(start);
        renderer.render(&shot)?;
        Ok((update_ms, renderer.stats()?))
    }

    fn finish(&mut self) -> Result<FrameStats, BenchError> {
        Ok(self.0.finish()?)
    }

    fn seek(&mut self, share: f64, frames: u32) -> bool {
        self.1.seek(share, frames)
    }
}

/// Times three runs of frames, which overlap as they do in a window. Counts that are not given are chosen
/// so that a run takes about a second.
pub fn time_frames(
    renderer: &mut Renderer,
    workload: &mut dyn Workload,
    warmup: Option<u32>,
    frames: Option<u32>,
    progress: &Progress,
) -> Result<Timing, BenchError> {
    time_runs(&mut (renderer, workload), warmup, frames, progress)
}

pub(crate) fn time_runs(
    timed: &mut dyn Timed,
    warmup: Option<u32>,
    frames: Option<u32>,
    progress: &Progress,
) -> Result<Timing, BenchError> {
    // The first frame makes pipelines and sends every drone, and says nothing of how many fit a run.
    timed.draw(0)?;
    timed.finish()?;
    let (start, mut frame) = (Instant::now(), 0);
    while warmup.map_or(frame == 0 || ms_since(start) < RUN_MS / 2.0, |warmup| frame < warmup) {
        frame += 1;
        timed.draw(frame)?;
    }
    timed.finish()?;
    let frames = frames.unwrap_or((f64::from(frame) * RUN_MS / ms_since(start)) as u32).max(1);

    progress.begin("Timing frames", RUNS as u64 * u64::from(frames));
    let (mut runs_ms, mut update_ms, mut finished) = (Vec::new(), Vec::new(), Vec::new());
    let (mut intervals_ms, mut seeks_ms) = (Vec::new(), Vec::new());
    for run in 0..RUNS {
        let start = Instant::now();
        if timed.seek((run as f64 + 0.5) / RUNS as f64, frames) {
            timed.draw(frame)?;
            timed.finish()?;
            seeks_ms.push(ms_since(start));
        }
        let start = Instant::now();
        for _ in 0..frames {
            frame = frame.wrapping_add(1);
            let frame_start = Instant::now();
            let (before_drawing_ms, stats) = timed.draw(frame)?;
            update_ms.push(before_drawing_ms);
            finished.push(stats);
            progress.advance(1)?;
            intervals_ms.push(ms_since(frame_start));
        }
        finished.push(timed.finish()?);
        runs_ms.push(ms_since(start) / f64::from(frames));
    }
    let (last, update_ms) = (timed.finish()?, quantile(&update_ms, 0.5));
    let gpu_ms: Vec<_> = finished.iter().filter_map(|stats| stats.gpu_ms).collect();
    Ok(Timing {
        frame_ms: quantile(&runs_ms, 0.5),
        runs_ms,
        p99_ms: quantile(&intervals_ms, 0.99),
        seek_ms: seeks_ms.into_iter().reduce(f64::max),
        frames,
        cpu_ms: update_ms + quantile(&finished.iter().map(|stats| stats.cpu_ms).collect::<Vec<_>>(), 0.5),
        update_ms,
        gpu_ms: (!gpu_ms.is_empty()).then(|| quantile(&gpu_ms, 0.5)),
        upload_bytes: last.upload.bytes,
        upload_calls: last.upload.calls,
        total: last.total,
        visible: last.visible,
        draw_calls: last.draw_calls,
    })
}

/// The median milliseconds from asking what the middle of the last frame shows until the answer is back.
pub fn time_picking(renderer: &Renderer) -> Result<f64, RenderError> {
    let picture = renderer.picture().ok_or(RenderError::NothingDrawn)?.texture();
    let pick = |_| {
        let start = Instant::now();
        renderer.pick(glam::UVec2::new(picture.width(), picture.height()) / 2, 6)?.wait()?;
        Ok(ms_since(start))
    };
    Ok(quantile(&(0..5).map(pick).collect::<Result<Vec<_>, RenderError>>()?, 0.5))
}
