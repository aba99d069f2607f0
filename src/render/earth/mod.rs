//! The globe and what stands on it.

mod buildings;
mod patches;
mod prisms;
mod scenery;
mod whole_earth;

use std::sync::{Arc, Mutex};

use super::Shot;
use super::stage::StagePass;
use crate::gpu::{Binding, Bound, Gpu};
use crate::job::lock;
use crate::model::Mipmaps;
use crate::tiles::{Ground, GroundView, Wake};
use buildings::Buildings;
use patches::Patches;
use prisms::Prisms;
pub use prisms::{Prism, PrismKind};
pub use scenery::{DrawnGround, Loading, Scenery};

pub(super) struct Earth {
    ground: Arc<Mutex<Ground<Bound>>>,
    /// The last scenery's, for background threads to call.
    wake: Arc<Mutex<Option<Wake>>>,
    patches: Patches,
    buildings: Option<Buildings>,
    prisms: Option<Prisms>,
}

impl Earth {
    pub fn new(gpu: &Gpu) -> Self {
        let wake = Arc::new(Mutex::new(None::<Wake>));
        let latest = wake.clone();
        let forward = Arc::new(move || {
            let wake = lock(&latest).clone();
            wake.inspect(|wake| wake());
        });
        Self {
            ground: Arc::new(Mutex::new(Ground::new(forward))),
            wake,
            patches: Patches::new(gpu),
            buildings: None,
            prisms: None,
        }
    }

    /// Chooses and uploads what this shot needs.
    pub fn prepare(&mut self, gpu: &Gpu, shot: &Shot, scenery: &Scenery) {
        let site = shot.swarm.site();
        let view = GroundView {
            eye: site.ecef_from_enu(shot.camera.eye),
            ecef_from_view: site.ecef_from_enu_axes() * shot.camera.site_from_view,
            focal_length_px: shot.camera.focal_length_px(shot.size_px),
            size_px: shot.size_px.as_dvec2(),
            // Small triangles are what a software rasteriser is worst at, which matters in a window.
            terrain_error_px: if gpu.is_software() && scenery.loading.wake().is_some() { 3.5 } else { 2.5 },
        };
        *lock(&self.wake) = scenery.loading.wake().cloned();
        scenery.drawn.follow(&self.ground);

        let ground = &mut *lock(&self.ground);
        ground.set_imagery(scenery.imagery.as_ref());
        if ground.set_surface(scenery.terrain.as_ref(), site.origin().height_m) {
            self.patches.forget_meshes();
        }
        let upload = &mut |picture: &Mipmaps| tile_texture(gpu, picture);
        let chosen = match &scenery.loading {
            Loading::Wait(progress) => ground.choose_when_loaded(&view, upload, progress),
            Loading::InBackground(_) => ground.choose(&view, upload),
        };
        self.patches.prepare(gpu, shot, scenery, ground, &chosen);
        self.buildings =
            scenery.buildings.as_ref().map(|mesh| Buildings::prepare(self.buildings.take(), gpu, shot, mesh));
        self.prisms = (!scenery.prisms.is_empty()).then(|| Prisms::prepare(self.prisms.take(), gpu, &scenery.prisms));
    }

    /// Draws ground and buildings; in the pick stage, as transparent black.
    pub fn draw_opaque(&self, pass: &mut StagePass) {
        if let Some(buildings) = &self.buildings {
            buildings.draw(pass);
        }
        self.patches.draw(pass);
    }

    /// Draws what is blended over the sky.
    pub fn draw_translucent(&self, pass: &mut StagePass) {
        if let Some(prisms) = &self.prisms {
            prisms.draw(pass);
        }
    }
}

fn tile_texture(gpu: &Gpu, picture: &Mipmaps) -> Bound {
    gpu.bind(wgpu::ShaderStages::FRAGMENT, &[Binding::Image(&gpu.image("tile", picture))])
}

/// A matrix as WGSL lays out `mat3x3f`.
fn padded(matrix: glam::DMat3) -> [glam::Vec4; 3] {
    [0, 1, 2].map(|column| matrix.col(column).as_vec3().extend(0.0))
}

fn vertex_layout<T>(
    step_mode: wgpu::VertexStepMode,
    attributes: &[wgpu::VertexAttribute],
) -> Option<wgpu::VertexBufferLayout<'_>> {
    Some(wgpu::VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode, attributes })
}
