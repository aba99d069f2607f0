//! Drawing a swarm and its scenery with wgpu. The window, the command line and the tests all come here.

mod bloom;
mod canvas;
mod daylight;
mod drones;
mod earth;
mod frame;
mod in_flight;
mod instances;
mod materials;
mod meshes;
mod patch;
mod pending;
mod renderer;
mod settings;
mod shot;
mod sky;
mod sort;
mod stage;
mod trails;

pub use earth::*;
pub use in_flight::FrameStats;
pub use patch::Upload;
pub(crate) use patch::upload_bandwidth;
pub use pending::{PendingPick, PendingPicture};
pub use renderer::{RenderError, Renderer};
pub use settings::{Culling, Detail, Draws, Quality, Settings, Uploads};
pub use shot::Shot;
pub use stage::PICTURE_FORMAT;
