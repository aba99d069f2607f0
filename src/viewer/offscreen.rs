//! The whole window, painted on a texture, so that it can be timed without a display or its vsync.

use egui::{Pos2, RawInput, Rect, vec2};
use wgpu::{TextureFormat, TextureUsages};

use super::painter::Painter;
use super::{Viewer, ViewerOptions};
use crate::bench::{BenchError, SIZE_PX, Timed, seek_for_run};
use crate::gpu::Gpu;
use crate::render::FrameStats;
use crate::scene::Scene;

pub(crate) struct Offscreen {
    viewer: Viewer,
    context: egui::Context,
    painter: Painter,
    target: wgpu::TextureView,
    frames: u32,
}

impl Offscreen {
    pub fn new(gpu: &Gpu, scene: Scene, options: ViewerOptions) -> Self {
        let (context, format) = (egui::Context::default(), TextureFormat::Rgba8Unorm);
        let target = gpu.texture("window", SIZE_PX, format, 1, TextureUsages::RENDER_ATTACHMENT);
        let (viewer, painter) = (Viewer::new(&context, gpu, scene, options), Painter::new(gpu.clone(), format));
        Self { viewer, context, painter, target, frames: 0 }
    }
}

impl Timed for Offscreen {
    fn draw(&mut self, _: u32) -> Result<(f64, FrameStats), BenchError> {
        self.frames += 1;
        let input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, vec2(SIZE_PX.x as f32, SIZE_PX.y as f32))),
            time: Some(f64::from(self.frames) / 60.0),
            ..RawInput::default()
        };
        let output = self.context.run_ui(input, |ui| self.viewer.ui(ui));
        self.painter.update_textures(output.textures_delta);
        let (shapes, size_in_pixels) = (self.context.tessellate(output.shapes, 1.0), SIZE_PX.into());
        let screen = egui_wgpu::ScreenDescriptor { size_in_pixels, pixels_per_point: 1.0 };
        self.painter.paint(&self.target, &screen, self.viewer.picture(), &shapes);
        let view = &mut self.viewer.editor.view;
        Ok((view.advance_ms, view.renderer.stats()?))
    }

    fn finish(&mut self) -> Result<FrameStats, BenchError> {
        Ok(self.viewer.editor.view.renderer.finish()?)
    }

    fn seek(&mut self, share: f64, frames: u32) -> bool {
        seek_for_run(&mut self.viewer.editor.scene, share, frames)
    }
}
