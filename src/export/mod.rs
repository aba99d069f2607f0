//! What is made from a show for people to look at. Show files are written by [`crate::formats::save`].

mod credit;
mod ffmpeg;
mod numbered;
mod picture;
mod report;
mod video;

pub use ffmpeg::VIDEO_EXTENSIONS;
pub(crate) use numbered::is_numbered;
pub use picture::{ExportError, save_picture};
pub use report::{report_html, save_report};
pub use video::{MAX_FRAMES, Span, save_video};
