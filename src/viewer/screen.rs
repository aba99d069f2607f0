//! The window's surface.

use std::sync::Arc;

use glam::UVec2;
use wgpu::CurrentSurfaceTexture;
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use super::painter::Painter;
use crate::gpu::{Gpu, GpuError};

/// What came of trying to paint.
pub(super) enum Painted {
    /// It is shown, or there is nobody to see it.
    Done,
    /// The surface was not ready.
    TryAgain,
    /// The surface is gone for good.
    Lost,
}

pub(super) struct Screen {
    pub gpu: Gpu,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
    pub painter: Painter,
}

impl Screen {
    pub fn open(window: &Arc<Window>, display: &OwnedDisplayHandle) -> Result<Self, GpuError> {
        let (gpu, surface) = Gpu::open(
            || wgpu::InstanceDescriptor::new_with_display_handle(Box::new(display.clone())),
            |instance| instance.create_surface(window.clone()).ok().map(Some),
        )?;
        let surface = surface.ok_or(GpuError::NoDriver)?;
        let format = egui_wgpu::preferred_framebuffer_format(&surface.get_capabilities(&gpu.adapter).formats)
            .map_err(|error| GpuError::Refused(error.to_string()))?;
        let config = wgpu::SurfaceConfiguration {
            format,
            present_mode: wgpu::PresentMode::AutoVsync,
            ..surface.get_default_config(&gpu.adapter, 1, 1).ok_or(GpuError::NoDriver)?
        };
        Ok(Self { painter: Painter::new(gpu.clone(), format), gpu, surface, config, is_configured: false })
    }

    pub fn max_side_px(&self) -> u32 {
        self.gpu.device.limits().max_texture_dimension_2d
    }

    /// Shows `picture` with its top left at the given pixel, under the `shapes`.
    pub fn paint(
        &mut self,
        window: &Window,
        screen: &egui_wgpu::ScreenDescriptor,
        picture: Option<(&wgpu::TextureView, UVec2)>,
        shapes: &[egui::ClippedPrimitive],
    ) -> Painted {
        let target = match self.next_texture(screen.size_in_pixels) {
            Ok(target) => target,
            Err(painted) => return painted,
        };
        self.painter.paint(&target.texture.create_view(&Default::default()), screen, picture, shapes);
        window.pre_present_notify();
        self.gpu.queue.present(target);
        Painted::Done
    }

    fn next_texture(&mut self, [width, height]: [u32; 2]) -> Result<wgpu::SurfaceTexture, Painted> {
        if !self.is_configured || [width, height] != [self.config.width, self.config.height] {
            (self.config.width, self.config.height, self.is_configured) = (width, height, true);
            self.surface.configure(&self.gpu.device, &self.config);
        }
        self.gpu.health().map_err(|_| Painted::Lost)?;
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(texture) => Ok(texture),
            CurrentSurfaceTexture::Suboptimal(texture) => {
                self.is_configured = false;
                Ok(texture)
            }
            CurrentSurfaceTexture::Occluded => Err(Painted::Done),
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Outdated => {
                self.is_configured = false;
                Err(Painted::TryAgain)
            }
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => Err(Painted::Lost),
        }
    }
}
