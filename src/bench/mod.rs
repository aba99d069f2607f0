//! Measuring the renderer. docs/performance.md defines the scenes and the method.

mod compare;
mod grid;
mod playback;
mod timing;

pub use compare::{Comparison, Contender, Contest, compare, compare_culling};
pub use grid::{Grid, GridScene};
pub use playback::Playback;
pub(crate) use playback::seek_for_run;
pub(crate) use timing::{Timed, time_runs};
pub use timing::{Timing, time_frames, time_picking};

use crate::job::Cancelled;
use crate::render::{RenderError, Shot};
use crate::swarm::SwarmError;

/// The size of every benchmark's picture.
pub(crate) const SIZE_PX: glam::UVec2 = glam::UVec2::new(1920, 1080);

/// Why a measurement gave no figures.
#[derive(Debug, thiserror::Error)]
pub enum BenchError {
    /// Times for different pictures would mean nothing.
    #[error("{0} and {1} draw different pictures, so their times cannot be compared")]
    DifferentPictures(&'static str, &'static str),
    #[error(transparent)]
    Render(#[from] RenderError),
    #[error(transparent)]
    Swarm(#[from] SwarmError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// Something to draw, frame after frame.
pub trait Workload {
    /// Moves on to a frame, of 60 a second. The time that this takes counts as part of the frame.
    fn shot(&mut self, frame: u32) -> Result<Shot<'_>, BenchError>;

    /// Jumps to where a run of so many frames is to start, `share` of the way through a show. False without a show.
    fn seek(&mut self, _share: f64, _frames: u32) -> bool {
        false
    }
}

/// A still picture.
impl Workload for Shot<'_> {
    fn shot(&mut self, _: u32) -> Result<Shot<'_>, BenchError> {
        Ok(*self)
    }
}

/// The sample below which this share of the samples lies; NaN without any.
fn quantile(samples: &[f64], share: f64) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted.get((share * (samples.len() as f64 - 1.0)).round() as usize).copied().unwrap_or(f64::NAN)
}

fn ms_since(start: std::time::Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}
