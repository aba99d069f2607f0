//! The three kinds of render pass that the scene is drawn in, and pipelines made on first use for each.

use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

use wgpu::TextureFormat;

use super::Quality;
use super::frame::Frame;
use crate::gpu::{Attachments, Bound, Gpu, Pipeline};

/// The format of a finished picture.
pub const PICTURE_FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PassKind {
    Colour(Quality),
    /// Ids as colours, without blending.
    Pick,
}

impl PassKind {
    pub fn target(self, gpu: &Gpu) -> Attachments {
        // Half the bytes of 16-bit floats, and multisampling is bound by bytes.
        let has_small_floats = gpu.device.features().contains(wgpu::Features::RG11B10UFLOAT_RENDERABLE);
        let (colour, samples) = match self {
            Self::Colour(Quality::Fast) => (PICTURE_FORMAT, 1),
            Self::Colour(Quality::Full) if has_small_floats => (TextureFormat::Rg11b10Ufloat, 4),
            Self::Colour(Quality::Full) => (TextureFormat::Rgba16Float, 4),
            Self::Pick => (TextureFormat::Rgba8Unorm, 1),
        };
        Attachments { colour, samples, has_depth: true }
    }

    /// A colour pipeline as this kind needs it: for picking, opaque and with the fragment shader `pick`.
    pub fn adapt(self, pipeline: Pipeline) -> Pipeline {
        match self {
            Self::Colour(_) => pipeline,
            Self::Pick => Pipeline { fragment: "pick", blend: None, writes_depth: true, ..pipeline },
        }
    }
}

/// One pipeline for each kind of pass. Most are never needed, so none is made before it is.
#[derive(Default)]
pub(super) struct Pipelines([OnceLock<wgpu::RenderPipeline>; 3]);

/// A render pass of some kind, with the frame bound to group 0.
pub(super) struct ScenePass<'a> {
    pass: wgpu::RenderPass<'a>,
    gpu: &'a Gpu,
    frame: &'a Frame,
    pub kind: PassKind,
    /// Drawing code counts its calls here.
    pub draw_calls: usize,
}

impl<'a> ScenePass<'a> {
    pub fn new(mut pass: wgpu::RenderPass<'a>, gpu: &'a Gpu, frame: &'a Frame, kind: PassKind) -> Self {
        pass.set_bind_group(0, &frame.bound.group, &[]);
        Self { pass, gpu, frame, kind, draw_calls: 0 }
    }

    /// Sets this kind's pipeline of `cache`, made from `pipeline` the first time, and binds groups 1 and up.
    pub fn use_pipeline(
        &mut self,
        cache: &Pipelines,
        module: &wgpu::ShaderModule,
        groups: &[&Bound],
        pipeline: Pipeline,
    ) {
        let slot = match self.kind {
            PassKind::Colour(quality) => quality as usize,
            PassKind::Pick => 2,
        };
        let create = || {
            let groups = &[&[&self.frame.bound], groups].concat();
            self.gpu.render_pipeline(module, self.kind.target(self.gpu), Pipeline { groups, ..pipeline })
        };
        self.pass.set_pipeline(cache.0[slot].get_or_init(create));
        for (index, bound) in (1..).zip(groups) {
            self.pass.set_bind_group(index, &bound.group, &[]);
        }
    }
}

impl<'a> Deref for ScenePass<'a> {
    type Target = wgpu::RenderPass<'a>;

    fn deref(&self) -> &Self::Target {
        &self.pass
    }
}

impl DerefMut for ScenePass<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.pass
    }
}
