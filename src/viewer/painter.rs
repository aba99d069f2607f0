//! Paints the picture and then egui, on a window's surface or any other texture.

use egui::epaint::ImageDelta;
use glam::UVec2;

use super::theme;
use crate::gpu::{Attachments, Binding, Bound, Gpu, Pipeline};
use crate::render::shaders;

pub(super) struct Painter {
    gpu: Gpu,
    format: wgpu::TextureFormat,
    egui: egui_wgpu::Renderer,
    copy_picture: Option<wgpu::RenderPipeline>,
}

impl Painter {
    pub fn new(gpu: Gpu, format: wgpu::TextureFormat) -> Self {
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        Self { egui: egui_wgpu::Renderer::new(&gpu.device, format, options), gpu, format, copy_picture: None }
    }

    /// egui sends only new glyphs, so a painter that replaces another must be given the old ones.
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

    /// Paints `picture` with its top left at the given pixel, under the `shapes`.
    pub fn paint(
        &mut self,
        view: &wgpu::TextureView,
        screen: &egui_wgpu::ScreenDescriptor,
        picture: Option<(&wgpu::TextureView, UVec2)>,
        shapes: &[egui::ClippedPrimitive],
    ) {
        let gpu = self.gpu.clone();
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let uploads = self.egui.update_buffers(&gpu.device, &gpu.queue, &mut encoder, shapes, screen);
        // Panels have no fill of their own: clearing is far cheaper on a software adapter.
        let [r, g, b, a] = theme::PANEL.to_normalized_gamma_f32().map(f64::from);
        let ops =
            wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }), store: wgpu::StoreOp::Store };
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
    }

    fn copy_picture(&mut self, picture: &Bound) -> &wgpu::RenderPipeline {
        self.copy_picture.get_or_insert_with(|| {
            let module = shaders::PICTURE.compile(&self.gpu);
            let target = Attachments { colour: self.format, samples: 1, has_depth: false };
            self.gpu.render_pipeline(&module, target, Pipeline { groups: &[picture], ..Default::default() })
        })
    }
}
