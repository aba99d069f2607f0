//! The window: a view of a [`Scene`], and a panel that edits it.

mod app;
mod editor;
mod exports;
mod files;
mod fonts;
mod hints;
mod messages;
mod offscreen;
mod painter;
mod panels;
mod prompt;
mod purpose;
mod recovering;
mod screen;
mod shortcuts;
mod theme;
mod view;
mod widgets;
mod window;

pub use app::Viewer;
pub(crate) use offscreen::Offscreen;
pub(crate) use window::run_stoppable;

use crate::gpu::GpuError;
use crate::render::{Culling, Detail, Quality};
use crate::scene::Scene;

/// How the window starts. What is `None` is whatever is fastest on the adapter.
#[derive(Clone, Copy, Debug, Default)]
pub struct ViewerOptions {
    /// Where culling runs.
    pub culling: Option<Culling>,
    /// Whether far drones are drawn more simply.
    pub detail: Option<Detail>,
    /// Anti-aliasing and bloom.
    pub quality: Option<Quality>,
}

/// Why the window could not be opened, or had to close.
#[derive(Debug, thiserror::Error)]
pub enum ViewerError {
    /// There is no desktop to open a window on.
    #[error("no display was found, so no window can open")]
    NoDisplay,
    /// The desktop refused.
    #[error("the window could not be opened: {0}")]
    Window(String),
    /// Nothing can be drawn.
    #[error(transparent)]
    Gpu(#[from] GpuError),
    /// A live fleet's recording could not be finished.
    #[error(transparent)]
    Live(#[from] crate::live::LiveError),
}

/// Shows `scene` until the user closes the window. Call it once, from the main thread.
/// Unsaved work is kept in the [usual recovery folder](crate::scene::Recovery::usual_folder).
pub fn run(scene: Scene, options: ViewerOptions) -> Result<(), ViewerError> {
    run_stoppable(scene, options, drop)
}

/// The file that a scene is named after: its own, or else the first that its drones come from.
fn main_file(scene: &Scene) -> Option<&std::path::Path> {
    scene.history().file().or(scene.document().files.first().map(AsRef::as_ref))
}

/// Asks `context` for a frame.
fn waker(context: &egui::Context) -> crate::job::Waker {
    let context = context.clone();
    crate::job::Waker::new(move || context.request_repaint())
}
