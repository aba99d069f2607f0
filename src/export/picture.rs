//! One picture of a stage, as a PNG.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use glam::UVec2;
use image::buffer::ConvertBuffer;
use image::codecs::png::PngEncoder;
use image::{ImageError, RgbImage, RgbaImage};

use super::credit;
use crate::camera::Camera;
use crate::files::{OutputKind, write_whole};
use crate::job::{Cancelled, Progress, Warning};
use crate::render::{PendingPicture, RenderError, Renderer};
use crate::scene::{SceneError, Stage};
use crate::tiles::Loading;

/// Why a picture or video was not written. Whatever was at its path is as it was.
#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    /// The name, times or frame rate make no sense.
    #[error("{0}")]
    Setting(String),
    /// The file could not be written.
    #[error("{0}: {1}")]
    Write(PathBuf, io::Error),
    /// There is no `ffmpeg` to run.
    #[error(
        "a video needs ffmpeg, which could not be run ({0}): install it, or write PNGs with a name such as frame-%04d.png"
    )]
    NoFfmpeg(io::Error),
    /// `ffmpeg` gave up.
    #[error("ffmpeg failed: {0}")]
    Ffmpeg(String),
    /// The picture could not be drawn.
    #[error(transparent)]
    Render(#[from] RenderError),
    /// The drones could not be moved.
    #[error(transparent)]
    Scene(#[from] SceneError),
    /// The work was stopped.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// Draws the stage as it is, with all its tiles and their credit, and writes it as a PNG, whole or not at all.
/// Returns warnings, such as the tiles that could not be had. The renderer keeps the frame, for picking.
pub fn save_picture(
    renderer: &mut Renderer,
    stage: &mut Stage,
    (camera, size_px): (Camera, UVec2),
    path: &Path,
    progress: &Progress,
) -> Result<Vec<Warning>, ExportError> {
    let unwritable = |error| ExportError::Write(path.into(), error);
    OutputKind::Png.check_name(path).and_then(|()| stage.inputs().check_output(path)).map_err(unwritable)?;
    progress.begin("Drawing", 1);
    let picture = PendingFrame::draw(renderer, stage, (camera, size_px), progress)?.finish()?;
    progress.advance(1)?;
    write_whole(path, |file| write_png(&picture, file)).map_err(unwritable)?;
    Ok(stage.scenery().ground.problems())
}

/// A picture that the GPU is still working on.
pub(super) struct PendingFrame {
    picture: PendingPicture,
    credits: Vec<String>,
}

impl PendingFrame {
    pub fn draw(
        renderer: &mut Renderer,
        stage: &mut Stage,
        (camera, size_px): (Camera, UVec2),
        progress: &Progress,
    ) -> Result<Self, RenderError> {
        renderer.check_view(camera, size_px)?;
        stage.load_tiles(camera, size_px, &Loading::Wait(progress.clone()));
        let shot = stage.shot(camera, size_px);
        renderer.render(&shot)?;
        let credits = shot.credits().into_iter().map(String::from).collect();
        Ok(Self { picture: renderer.read_picture()?, credits })
    }

    pub fn finish(self) -> Result<RgbaImage, RenderError> {
        let mut picture = self.picture.wait()?;
        credit::burn(&self.credits, &mut picture);
        Ok(picture)
    }

    /// Writes its bytes. Only a picture that gets a credit is copied first.
    pub fn write_raw(self, to: &mut dyn Write) -> Result<io::Result<()>, RenderError> {
        if !self.credits.is_empty() {
            return Ok(to.write_all(&self.finish()?));
        }
        Ok(self.picture.read(|mut pieces| (&mut pieces).try_for_each(|piece| to.write_all(piece)))?)
    }
}

pub(crate) fn write_png(picture: &RgbaImage, to: &mut dyn Write) -> io::Result<()> {
    let opaque: RgbImage = picture.convert();
    opaque.write_with_encoder(PngEncoder::new(to)).map_err(|error| match error {
        ImageError::IoError(error) => error,
        error => io::Error::other(error),
    })
}
