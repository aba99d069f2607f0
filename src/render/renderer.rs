use glam::{UVec2, Vec2};
use web_time::Instant;

use super::canvas::Canvas;
use super::drones::Drones;
use super::earth::Earth;
use super::edges::Edges;
use super::frame::{Frame, FrameUniform};
use super::in_flight::InFlight;
use super::pass::{PassKind, ScenePass};
use super::pending::SpareBuffers;
use super::sky::Sky;
use super::sort::SPRITE_BYTES;
use super::trails::TrailLines;
use super::{FrameStats, PendingPick, PendingPicture, Quality, Settings, Shot};
use crate::MAX_DRONES;
use crate::camera::Camera;
use crate::gpu::{Gpu, GpuError};
use crate::tiles::GroundView;

const MAX_PICK_REACH_PX: u32 = 64;

/// Why a picture could not be drawn or read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RenderError {
    /// The picture is empty or too large.
    #[error("a picture of {}x{} is outside this device's limit of 1 to {limit} pixels a side", size_px.x, size_px.y)]
    Size {
        /// What was asked for.
        size_px: UVec2,
        /// The longest side allowed.
        limit: u32,
    },
    /// The swarm has more drones than [`Renderer::max_drones`].
    #[error(transparent)]
    TooManyDrones(#[from] TooManyForDevice),
    /// The camera has a number that is not finite, or no field of view.
    #[error("the camera needs a finite place and direction, and a field of view between 0 and 180 degrees")]
    Camera,
    /// The ground has imagery or terrain, but was not [loaded](crate::tiles::Ground::load) for this view.
    #[error("the ground's tiles were not loaded for this view")]
    GroundNotLoaded,
    /// A picture or pick was asked for before the first frame.
    #[error("nothing has been drawn yet")]
    NothingDrawn,
    /// The device failed.
    #[error(transparent)]
    Gpu(#[from] GpuError),
}

/// A swarm does not fit the graphics device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{count} drones are more than this graphics device's limit of {limit}")]
pub struct TooManyForDevice {
    /// What was asked for.
    pub count: usize,
    /// [`Renderer::max_drones`].
    pub limit: usize,
}

impl TooManyForDevice {
    pub(crate) fn check(count: usize, limit: usize) -> Result<(), Self> {
        if count > limit { Err(Self { count, limit }) } else { Ok(()) }
    }
}

/// What the last frame left on the GPU.
struct Drawn {
    drones: Drones,
    trails: Option<TrailLines>,
    canvas: Canvas,
    uniform: FrameUniform,
    settings: Settings,
    has_scenery: bool,
}

/// Draws [`Shot`]s into a texture of its own. It keeps a swarm on the GPU, and sends only what changed.
pub struct Renderer {
    /// How the next frame is drawn.
    pub settings: Settings,
    gpu: Gpu,
    frame: Frame,
    in_flight: InFlight,
    edges: Edges,
    spare_readbacks: SpareBuffers,
    outdoors: Option<(Sky, Earth)>,
    drawn: Option<Drawn>,
}

impl Renderer {
    /// A renderer with the best settings for this device.
    pub fn new(gpu: &Gpu) -> Self {
        let (frame, in_flight) = (Frame::new(gpu), InFlight::new(gpu));
        let (edges, spare_readbacks, outdoors, drawn) = Default::default();
        Self {
            settings: Settings::for_adapter(gpu),
            gpu: gpu.clone(),
            frame,
            in_flight,
            edges,
            spare_readbacks,
            outdoors,
            drawn,
        }
    }

    /// The device that it draws on.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The most drones that fit this device's buffers: over four million with wgpu's default limits.
    pub fn max_drones(&self) -> usize {
        let limits = self.gpu.device.limits();
        let bytes = limits.max_buffer_size.min(limits.max_storage_buffer_binding_size);
        (bytes / SPRITE_BYTES as u64).min(MAX_DRONES as u64) as usize
    }

    /// Starts drawing a frame. It waits only if the GPU is three frames behind.
    pub fn render(&mut self, shot: &Shot) -> Result<(), RenderError> {
        let (gpu, settings, size_px) = (&self.gpu, self.settings.in_effect(), shot.size_px);
        self.check_view(shot.camera, size_px)?;
        TooManyForDevice::check(shot.swarm.len(), self.max_drones())?;
        let view = GroundView::new(shot.swarm.site(), shot.camera, size_px);
        if shot.scenery.is_some_and(|scenery| !scenery.ground.is_bare() && scenery.ground.patches(&view).is_none()) {
            return Err(RenderError::GroundNotLoaded);
        }
        self.in_flight.make_room(gpu)?;
        let start = Instant::now();

        let quality = settings.quality;
        let is_multisampled = quality == Quality::Full && self.edges.are_hard(shot, settings.detail);
        // Taken, so that after a failed frame everything is uploaded again.
        let old = self.drawn.take();
        let (drones, trails, canvas) =
            old.map_or_else(Default::default, |old| (Some(old.drones), old.trails, Some(old.canvas)));
        let mut drawn = Drawn {
            drones: Drones::for_shot(drones, gpu, &self.frame, shot),
            trails: shot
                .trails
                .filter(|shown| shown.fits(shot.swarm))
                .map(|shown| TrailLines::showing(trails, gpu, shown)),
            canvas: Canvas::for_pass(canvas, gpu, PassKind::Colour { quality, is_multisampled }, size_px),
            uniform: FrameUniform::new(shot, settings.quality),
            settings,
            has_scenery: shot.scenery.is_some(),
        };
        self.frame.write(gpu, &drawn.uniform);
        if let Some(scenery) = shot.scenery {
            let (_, earth) = self.outdoors.get_or_insert_with(|| (Sky::new(gpu), Earth::new(gpu)));
            earth.prepare(gpu, shot, scenery, &view);
        }
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let upload =
            drawn.drones.prepare(gpu, &mut encoder, &self.frame, shot, &settings, self.in_flight.at_start())?;
        let draw_calls =
            drawn.canvas.paint(gpu, &mut encoder, &self.frame, drawn.has_scenery, self.in_flight.at_end(), |pass| {
                self.draw(pass, &drawn)
            });
        self.in_flight.submit(gpu, encoder, &drawn.drones.sort, || {
            let cpu_ms = start.elapsed().as_secs_f64() * 1e3;
            FrameStats { total: shot.swarm.len(), draw_calls, upload, cpu_ms, ..FrameStats::default() }
        });
        self.drawn = Some(drawn);
        Ok(gpu.health()?)
    }

    pub(crate) fn check_view(&self, camera: Camera, size_px: UVec2) -> Result<(), RenderError> {
        let limit = self.gpu.device.limits().max_texture_dimension_2d;
        if size_px.min_element() == 0 || size_px.max_element() > limit {
            return Err(RenderError::Size { size_px, limit });
        }
        if camera.is_valid() { Ok(()) } else { Err(RenderError::Camera) }
    }

    /// Waits for every frame, and gives the last one's figures.
    pub fn finish(&mut self) -> Result<FrameStats, RenderError> {
        self.gpu.wait(None)?;
        Ok(self.in_flight.collect(&self.gpu)?)
    }

    /// The figures of the latest frame that the GPU has finished. It never waits.
    pub fn stats(&mut self) -> Result<FrameStats, RenderError> {
        self.gpu.poll()?;
        Ok(self.in_flight.collect(&self.gpu)?)
    }

    /// Whether [`Renderer::stats`] has yet to give the last frame's figures.
    pub fn is_busy(&self) -> bool {
        !self.in_flight.is_empty()
    }

    /// The last frame, in [`super::PICTURE_FORMAT`]. The texture is a new one after a change of size or quality.
    /// Except on OpenGL, it can also be viewed as `Rgba8Unorm`, which egui wants.
    pub fn picture(&self) -> Option<&wgpu::TextureView> {
        self.drawn.as_ref().map(|drawn| &drawn.canvas.output)
    }

    /// Starts reading the last frame back.
    pub fn read_picture(&self) -> Result<PendingPicture, RenderError> {
        let picture = self.picture().ok_or(RenderError::NothingDrawn)?;
        let encoder = self.gpu.device.create_command_encoder(&Default::default());
        Ok(PendingPicture::submit(&self.gpu, encoder, picture.texture(), self.spare_readbacks.clone()))
    }

    /// Starts finding the drone that the last frame shows at `pixel` (from the top left), or within `reach_px` of it.
    pub fn pick(&self, pixel: UVec2, reach_px: u32) -> Result<PendingPick, RenderError> {
        let (gpu, drawn) = (&self.gpu, self.drawn.as_ref().ok_or(RenderError::NothingDrawn)?);
        let side_px = 2 * reach_px.min(MAX_PICK_REACH_PX) + 1;
        let canvas = Canvas::for_pass(None, gpu, PassKind::Pick, UVec2::splat(side_px));
        self.frame.write(gpu, &drawn.uniform.cropped(pixel.as_vec2() + Vec2::splat(0.5), side_px as f32));
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        canvas.paint(gpu, &mut encoder, &self.frame, false, None, |pass| self.draw(pass, drawn));
        Ok(PendingPick(PendingPicture::submit(gpu, encoder, canvas.output.texture(), SpareBuffers::default())))
    }

    fn draw(&self, pass: &mut ScenePass, drawn: &Drawn) {
        drawn.drones.draw_opaque(pass, &drawn.settings);
        if drawn.has_scenery
            && let Some((sky, earth)) = &self.outdoors
        {
            earth.draw_opaque(pass);
            if pass.kind != PassKind::Pick {
                sky.draw(pass);
                earth.draw_translucent(pass);
            }
        }
        if pass.kind != PassKind::Pick
            && let Some(trails) = &drawn.trails
        {
            trails.draw(pass, &drawn.drones.bound);
        }
        drawn.drones.draw_translucent(pass, &drawn.settings);
    }
}
