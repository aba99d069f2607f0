//! The globe and what stands on it.

pub(super) mod buildings;
pub(super) mod patches;
pub(super) mod prisms;

use super::pass::ScenePass;
use super::{Scenery, Shot};
use crate::gpu::Gpu;
use crate::tiles::{Ground, GroundView, Loading};
use buildings::Buildings;
use patches::Patches;
use prisms::Prisms;

pub(super) struct Earth {
    /// Chooses the patches when the scenery's ground is bare and was not loaded for the view.
    bare: Ground,
    patches: Patches,
    buildings: Option<Buildings>,
    prisms: Option<Prisms>,
}

impl Earth {
    pub fn new(gpu: &Gpu) -> Self {
        Self { bare: Ground::default(), patches: Patches::new(gpu), buildings: None, prisms: None }
    }

    /// Uploads what this shot needs. `view` must be what its ground was loaded for, unless that is bare.
    pub fn prepare(&mut self, gpu: &Gpu, shot: &Shot, scenery: &Scenery, view: &GroundView) {
        let chosen = match scenery.ground.patches(view) {
            Some(chosen) => chosen,
            None => {
                self.bare.load(view, &Loading::Wait(Default::default()));
                self.bare.patches(view).unwrap_or_default()
            }
        };
        self.patches.prepare(gpu, shot, scenery, chosen);
        self.buildings =
            scenery.buildings.as_ref().map(|mesh| Buildings::prepare(self.buildings.take(), gpu, shot, mesh));
        self.prisms = (!scenery.prisms.is_empty()).then(|| Prisms::prepare(self.prisms.take(), gpu, &scenery.prisms));
    }

    /// Draws ground and buildings; in the pick pass, as transparent black.
    pub fn draw_opaque(&self, pass: &mut ScenePass) {
        if let Some(buildings) = &self.buildings {
            buildings.draw(pass);
        }
        self.patches.draw(pass);
    }

    /// Draws what is blended over the sky.
    pub fn draw_translucent(&self, pass: &mut ScenePass) {
        if let Some(prisms) = &self.prisms {
            prisms.draw(pass);
        }
    }
}

/// A matrix as WGSL lays out `mat3x3f`.
fn padded(matrix: glam::DMat3) -> [glam::Vec4; 3] {
    [0, 1, 2].map(|column| matrix.col(column).as_vec3().extend(0.0))
}
