//! Drawing a swarm and its scenery with wgpu. The window, the command line and the tests all come here.

mod bloom;
mod canvas;
mod crowd;
mod daylight;
mod drones;
mod earth;
mod edges;
mod frame;
mod in_flight;
mod instances;
mod materials;
mod meshes;
mod pass;
mod patch;
mod pending;
mod renderer;
mod scenery;
mod schedule;
mod segments;
mod settings;
pub(crate) mod shaders;
mod shot;
mod sky;
mod sort;
mod staging;
mod trails;
mod whole_earth;

pub use in_flight::FrameStats;
pub use pass::PICTURE_FORMAT;
pub use patch::Upload;
pub(crate) use patch::upload_bandwidth;
pub use pending::{PendingPick, PendingPicture};
pub use renderer::{RenderError, Renderer, TooManyForDevice};
pub use scenery::{Prism, PrismKind, Scenery};
pub use settings::{Culling, Detail, Draws, Quality, Settings, Uploads};
pub use shot::Shot;

#[cfg(test)]
mod motion_tests;
#[cfg(test)]
mod shader_tests;
