//! What is made from a show for people to look at. Show files are written by [`crate::formats::save`].

mod credit;
#[cfg(feature = "desktop")]
mod encoder;
#[cfg(feature = "desktop")]
mod ffmpeg;
#[cfg(feature = "desktop")]
mod numbered;
mod picture;
mod report;
#[cfg(feature = "desktop")]
mod video;

pub use picture::{ExportError, save_picture};
pub use report::{report_html, save_report};
#[cfg(feature = "desktop")]
pub use {encoder::Span, ffmpeg::VIDEO_EXTENSIONS, video::save_video};
#[cfg(feature = "cli")]
pub(crate) use {numbered::is_numbered, picture::write_png};
