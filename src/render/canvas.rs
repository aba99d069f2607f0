//! The textures that a pass draws into.

use glam::UVec2;
use wgpu::{LoadOp, Operations, StoreOp, TextureUsages};

use super::Quality;
use super::bloom::Bloom;
use super::frame::Frame;
use super::pass::{PICTURE_FORMAT, PassKind, ScenePass};
use crate::gpu::{Attachments, Gpu};

pub(super) struct Canvas {
    pub kind: PassKind,
    pub size_px: UVec2,
    /// The result: the picture, or the pick colours.
    pub output: wgpu::TextureView,
    depth: wgpu::TextureView,
    /// What is resolved into the bloom's scene.
    samples: Option<wgpu::TextureView>,
    bloom: Option<Bloom>,
}

impl Canvas {
    /// Returns `old` if its kind and size are the same, and otherwise keeps what it can of it.
    pub fn for_pass(old: Option<Self>, gpu: &Gpu, kind: PassKind, size_px: UVec2) -> Self {
        let Attachments { colour, samples, .. } = kind.attachments(gpu);
        let has_bloom = matches!(kind, PassKind::Colour { quality: Quality::Full, .. });
        let (output, bloom) = match old {
            Some(old) if (old.kind, old.size_px) == (kind, size_px) => return old,
            Some(old) if (old.bloom.is_some(), old.size_px) == (has_bloom, size_px) => (old.output, old.bloom),
            old => {
                let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC;
                let output = gpu.texture("picture", size_px, if has_bloom { PICTURE_FORMAT } else { colour }, 1, usage);
                (output, has_bloom.then(|| Bloom::new(gpu, size_px, old.and_then(|old| old.bloom))))
            }
        };
        let attachment = |label, format| gpu.texture(label, size_px, format, samples, TextureUsages::RENDER_ATTACHMENT);
        let (depth, samples) =
            (attachment("depth", Attachments::DEPTH), (samples > 1).then(|| attachment("scene", colour)));
        Self { kind, size_px, output, depth, samples, bloom }
    }

    /// Clears, lets `draw` draw the scene, and finishes the output. Returns the number of draw calls.
    pub fn paint(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
        has_sky: bool,
        mut at_end: Option<wgpu::RenderPassTimestampWrites>,
        draw: impl FnOnce(&mut ScenePass),
    ) -> usize {
        let load = match self.kind {
            PassKind::Pick => LoadOp::Clear(wgpu::Color::TRANSPARENT),
            // SAFETY: the sky is a closed dome around the eye, drawn without blending before anything is blended,
            // on every sample that nothing opaque has written. So no sample is left undefined or read while it is.
            PassKind::Colour { .. } if has_sky => LoadOp::DontCare(unsafe { wgpu::LoadOpDontCare::enabled() }),
            PassKind::Colour { .. } => LoadOp::Clear(wgpu::Color::BLACK),
        };
        let scene = self.bloom.as_ref().map_or(&self.output, Bloom::scene);
        let (view, resolve_target, store) = match &self.samples {
            Some(samples) => (samples, Some(scene), StoreOp::Discard),
            None => (scene, None, StoreOp::Store),
        };
        let ops = Operations { load, store };
        let colour = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops };
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("scene"),
            color_attachments: &[Some(colour)],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(Operations { load: LoadOp::Clear(0.0), store: StoreOp::Discard }),
                stencil_ops: None,
            }),
            timestamp_writes: if self.bloom.is_none() { at_end.take() } else { None },
            ..Default::default()
        });
        let mut pass = ScenePass::new(pass, gpu, frame, self.kind);
        draw(&mut pass);
        let draw_calls = pass.draw_calls;
        drop(pass);
        draw_calls + self.bloom.as_ref().map_or(0, |bloom| bloom.finish(encoder, &self.output, at_end))
    }
}
