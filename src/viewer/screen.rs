//! The window's surface, on which the picture and then egui are painted.

use std::sync::Arc;

use egui::epaint::ImageDelta;
use glam::UVec2;
use wgpu::CurrentSurfaceTexture;
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use super::theme;
use crate::gpu::{Attachments, Binding, Bound, Gpu, GpuError, Pipeline};
use crate::render::shaders;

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
    egui: egui_wgpu::Renderer,
    copy_picture: Option<wgpu::RenderPipeline>,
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
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let egui = egui_wgpu::Renderer::new(&gpu.device, format, options);
        Ok(Self { gpu, surface, config, is_configured: false, egui, copy_picture: None })
    }

    pub fn max_side_px(&self) -> u32 {
        self.gpu.device.limits().max_texture_dimension_2d
    }

    /// egui sends only new glyphs, so a screen that replaces another must be given the old ones.
    pub fn restore_glyphs(&mut self, context: &egui::Context) {
        let atlas = ImageDelta::full(context.fonts(|fonts| fonts.image()), egui::TextureOptions::LINEAR);
        self.egui.update_texture(&self.gpu.device, &self.gpu.queue, egui::TextureId::default(), &atlas);
    }

    pub fn update_textures(&mut self, mut textures: egui::TexturesDelta) {
        for (&id, deltas) in &textures.set {
            deltas.iter().for_each(|delta| self.egui.update_texture(&self.gpu.device, &self.gpu.queue, id, delta));
        }
        textures.free.iter().for_each(|id| self.egui.free_texture(id));
        textures.clear();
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
        let gpu = self.gpu.clone();
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let uploads = self.egui.update_buffers(&gpu.device, &gpu.queue, &mut encoder, shapes, screen);
        // Panels have no fill of their own: clearing is far cheaper on a software adapter.
        let [r, g, b, a] = theme::PANEL.to_normalized_gamma_f32().map(f64::from);
        let ops =
            wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }), store: wgpu::StoreOp::Store };
        let view = &target.texture.create_view(&Default::default());
        let attachment = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
        let pass = wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
        let mut pass = encoder.begin_render_pass(&pass).forget_lifetime();
        if let Some((picture, corner_px)) = picture {
            let bound = gpu.bind(wgpu::ShaderStages::VERTEX_FRAGMENT, &[Binding::Table(picture)]);
            let (corner_px, size_px) = (corner_px.as_vec2(), picture.texture().size());
            pass.set_viewport(corner_px.x, corner_px.y, size_px.width as f32, size_px.height as f32, 0.0, 1.0);
            pass.set_pipeline(self.copy_picture(&bound));
            pass.set_bind_group(0, &bound.group, &[]);
            pass.draw(0..3, 0..1);
        }
        self.egui.render(&mut pass, shapes, screen);
        drop(pass);
        gpu.queue.submit(uploads.into_iter().chain([encoder.finish()]));
        window.pre_present_notify();
        gpu.queue.present(target);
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

    fn copy_picture(&mut self, picture: &Bound) -> &wgpu::RenderPipeline {
        self.copy_picture.get_or_insert_with(|| {
            let module = shaders::PICTURE.compile(&self.gpu);
            let target = Attachments { colour: self.config.format, samples: 1, has_depth: false };
            self.gpu.render_pipeline(&module, target, Pipeline { groups: &[picture], ..Default::default() })
        })
    }
}
