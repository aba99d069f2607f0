//! A stretch of a stage's time, as a video or as numbered PNGs.

use std::path::Path;
use std::sync::mpsc::sync_channel;

use glam::UVec2;

use super::encoder::{Encoder, Span};
use super::ffmpeg::Ffmpeg;
use super::numbered::NumberedPngs;
use super::picture::{ExportError, PendingFrame};
use crate::camera::Camera;
use crate::files::OutputKind;
use crate::job::{Progress, Warning};
use crate::render::Renderer;
use crate::scene::Stage;

/// How many frames may wait for the encoder.
const QUEUED_FRAMES: usize = 2;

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
) -> Result<Vec<Warning>, ExportError> {
    let count = span.frames()?;
    let mut encoder: Box<dyn Encoder> = if OutputKind::named(path) == Some(OutputKind::Png) {
        Box::new(NumberedPngs::start(path, count, stage.inputs())?)
    } else {
        stage.inputs().check_output(path).map_err(|error| ExportError::Write(path.into(), error))?;
        Box::new(Ffmpeg::start(path, size_px, span, stage.content().show().and_then(|show| show.audio.as_ref()))?)
    };
    progress.begin("Drawing frames", count);
    // This thread draws, while the other waits for earlier frames to come back and encodes them.
    let (drawn, encoded) = std::thread::scope(|scope| {
        let (sender, frames) = sync_channel(QUEUED_FRAMES);
        let encoding = scope.spawn(|| encoder.encode(frames, progress));
        let mut draw = || {
            for index in 0..count {
                progress.advance(0)?;
                stage.seek(span.from_s + index as f64 / span.fps)?;
                if sender.send(PendingFrame::draw(renderer, stage, (camera, size_px), progress)?).is_err() {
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
    Ok([stage.scenery().ground.problems(), encoder.finish()?].concat())
}
