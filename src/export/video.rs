//! A stretch of a stage's time, as a video or as numbered PNGs.

use std::path::Path;
use std::sync::mpsc::{Receiver, sync_channel};

use glam::UVec2;

use super::ffmpeg::Ffmpeg;
use super::numbered::NumberedPngs;
use super::picture::{ExportError, Frame};
use crate::camera::Camera;
use crate::files::OutputKind;
use crate::job::Progress;
use crate::render::Renderer;
use crate::scene::Stage;

/// The most frames of one video: over nine hours at 30 a second.
pub const MAX_FRAMES: u64 = 1_000_000;
/// How many frames may wait for the encoder.
const QUEUED_FRAMES: usize = 2;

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
    /// The usual frame rate.
    pub const DEFAULT_FPS: f64 = 30.0;
    /// How long a video of drones that have no end is, unless one is given.
    pub const DEFAULT_LENGTH_S: f64 = 10.0;

    /// The whole show, or else [`Span::DEFAULT_LENGTH_S`] from `start_s`.
    pub fn of(stage: &Stage, start_s: f64) -> Self {
        let endless = (start_s, start_s + Self::DEFAULT_LENGTH_S);
        let (from_s, to_s) = stage.content().duration_s().map_or(endless, |end_s| (0.0, end_s));
        Self { from_s, to_s, fps: Self::DEFAULT_FPS }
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
    fn encode(&mut self, frames: Receiver<Frame>, progress: &Progress) -> Result<(), ExportError>;
    /// Puts the result in place, and returns warnings.
    fn finish(self: Box<Self>) -> Result<Vec<String>, ExportError>;
}

/// Writes a video with the show's audio through `ffmpeg`, by the extension of `path`; whole or not at all.
/// A `.png` path gives numbered pictures, with the number in place of a `%04d` or else after the name.
/// Returns warnings, such as the tiles that could not be had.
pub fn save_video(
    renderer: &mut Renderer,
    stage: &mut Stage,
    (camera, size_px): (Camera, UVec2),
    span: Span,
    path: &Path,
    progress: &Progress,
) -> Result<Vec<String>, ExportError> {
    let count = span.frames()?;
    let mut encoder: Box<dyn Encoder> = if OutputKind::named(path) == Some(OutputKind::Png) {
        Box::new(NumberedPngs::start(path, count, stage.inputs())?)
    } else {
        stage.inputs().check_output(path).map_err(|error| ExportError::Write(path.into(), error))?;
        Box::new(Ffmpeg::start(path, size_px, span, stage.content().show().and_then(|show| show.audio.as_ref()))?)
    };
    progress.begin("Drawing frames", count);
    stage.wait_for_tiles(progress);
    // This thread draws, while the other waits for earlier frames to come back and encodes them.
    let (drawn, encoded) = std::thread::scope(|scope| {
        let (sender, frames) = sync_channel(QUEUED_FRAMES);
        let encoding = scope.spawn(|| encoder.encode(frames, progress));
        let mut draw = || {
            for index in 0..count {
                progress.advance(0)?;
                stage.seek(span.from_s + index as f64 / span.fps)?;
                if sender.send(Frame::draw(renderer, stage, (camera, size_px))?).is_err() {
                    break;
                }
            }
            Ok::<_, ExportError>(())
        };
        let drawn = draw();
        drop(sender);
        (drawn, encoding.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    // Ctrl-C ends ffmpeg too, and that is not its failure.
    progress.advance(0)?;
    drawn.and(encoded)?;
    Ok([stage.scenery().drawn.problems(), encoder.finish()?].concat())
}
