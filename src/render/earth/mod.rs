//! The globe and what stands on it.

use super::Shot;
use super::stage::StagePass;
use crate::gpu::Gpu;

/// The ground and what stands on it.
#[derive(Clone, Default)]
pub struct Scenery {}

pub(super) struct Earth {}

impl Earth {
    pub fn new(_gpu: &Gpu) -> Self {
        Self {}
    }

    /// Chooses and uploads what this shot needs.
    pub fn prepare(&mut self, _gpu: &Gpu, _shot: &Shot, _scenery: &Scenery) {}

    /// Draws ground and buildings; in the pick stage, as transparent black.
    pub fn draw_opaque(&self, _pass: &mut StagePass) {}

    /// Draws what is blended over the sky.
    pub fn draw_translucent(&self, _pass: &mut StagePass) {}
}
