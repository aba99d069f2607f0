//! What all kinds of video have in common.

use std::sync::mpsc::Receiver;

use super::picture::{ExportError, PendingFrame};
use crate::job::{Progress, Warning};
use crate::scene::Stage;

/// The most frames of one video: over nine hours at 30 a second.
const MAX_FRAMES: u64 = 1_000_000;
const DEFAULT_FPS: f64 = 30.0;
const DEFAULT_LENGTH_S: f64 = 10.0;

/// Which stretch of time a video shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    /// The show time of the first frame.
    pub from_s: f64,
    /// The show time at which the last frame ends.
    pub to_s: f64,
    /// Frames a second.
    pub fps: f64,
}

impl Span {
    /// The whole show, or ten seconds from `start_s` where the drones have no end; at 30 frames a second.
    pub fn of(stage: &Stage, start_s: f64) -> Self {
        let endless = (start_s, start_s + DEFAULT_LENGTH_S);
        let (from_s, to_s) = stage.content().duration_s().map_or(endless, |end_s| (0.0, end_s));
        Self { from_s, to_s, fps: DEFAULT_FPS }
    }

    /// How many frames it has; it fails if that is none or too many.
    pub fn frames(&self) -> Result<u64, ExportError> {
        let Self { from_s, to_s, fps } = *self;
        let frames = ((to_s - from_s) * fps - 1e-6).ceil();
        let problem = if !(0.01..=1000.0).contains(&fps) {
            format!("the frame rate must be from 0.01 to 1000, not {fps}")
        } else if frames.is_nan() || frames < 1.0 {
            format!("the video would start at {from_s} s, which is not before its end at {to_s} s")
        } else if frames > MAX_FRAMES as f64 {
            format!("{frames} frames are more than the limit of {MAX_FRAMES}")
        } else {
            return Ok(frames as u64);
        };
        Err(ExportError::Setting(problem))
    }
}

/// Where frames go. Until it is finished, nothing is at the destination.
pub(super) trait Encoder: Send {
    /// Takes frames until there are no more.
    fn encode(&mut self, frames: Receiver<PendingFrame>, progress: &Progress) -> Result<(), ExportError>;
    /// Puts the result in place, and returns warnings.
    fn finish(self: Box<Self>) -> Result<Vec<Warning>, ExportError>;
}
