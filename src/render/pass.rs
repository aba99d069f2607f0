//! The render pass that the scene is drawn in, for a picture or for picking, and the pipelines that it uses.

use std::collections::HashMap;
use std::ops::{Deref, DerefMut};
use std::sync::Mutex;

use wgpu::TextureFormat;

use super::Quality;
use super::frame::Frame;
use super::shaders::Shader;
use crate::gpu::{Attachments, Bound, Gpu, Pipeline};
use crate::job::lock;

/// The format of a finished picture.
pub const PICTURE_FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum PassKind {
    Colour {
        quality: Quality,
        is_multisampled: bool,
    },
    /// Ids as colours, without blending.
    Pick,
}

impl PassKind {
    pub fn attachments(self, gpu: &Gpu) -> Attachments {
        let (colour, samples) = match self {
            Self::Colour { quality: Quality::Fast, .. } => (PICTURE_FORMAT, 1),
            Self::Colour { quality: Quality::Full, is_multisampled } => {
                (hdr_format(gpu), if is_multisampled { 4 } else { 1 })
            }
            Self::Pick => (TextureFormat::Rgba8Unorm, 1),
        };
        Attachments { colour, samples, has_depth: true }
    }
}

/// The format of the scene before tone mapping.
pub(super) fn hdr_format(gpu: &Gpu) -> TextureFormat {
    // Half the bytes of 16-bit floats, and multisampling is bound by bytes.
    let has_small_floats = gpu.device.features().contains(wgpu::Features::RG11B10UFLOAT_RENDERABLE);
    if has_small_floats { TextureFormat::Rg11b10Ufloat } else { TextureFormat::Rgba16Float }
}

/// What tells one shader's pipelines apart. Its bind groups and vertex buffers are always laid out alike.
#[derive(PartialEq, Eq, Hash)]
struct PipelineKey {
    kind: PassKind,
    entry_points: [&'static str; 2],
    state: (wgpu::PrimitiveTopology, Option<wgpu::Face>, Option<wgpu::BlendState>, bool),
    constant_bits: Vec<u64>,
}

/// A shader and its pipelines. Most are never needed, so each is made on first use.
pub(super) struct Pipelines {
    module: wgpu::ShaderModule,
    made: Mutex<HashMap<PipelineKey, wgpu::RenderPipeline>>,
}

impl Pipelines {
    pub fn of(gpu: &Gpu, shader: &Shader) -> Self {
        Self { module: shader.compile(gpu), made: Mutex::default() }
    }
}

/// A render pass with the frame bound to group 0.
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

    /// Sets a pipeline and binds groups 1 and up. For picking, it is made opaque, with the fragment shader `pick`.
    pub fn use_pipeline(&mut self, pipelines: &Pipelines, groups: &[&Bound], pipeline: Pipeline) {
        let Pipeline { vertex, fragment, constants, topology, cull, blend, writes_depth, .. } = pipeline;
        let key = PipelineKey {
            kind: self.kind,
            entry_points: [vertex, fragment],
            state: (topology, cull, blend, writes_depth),
            constant_bits: constants.iter().map(|(_, value)| value.to_bits()).collect(),
        };
        let create = || {
            let groups = &[&[&self.frame.bound], groups].concat();
            let pipeline = match self.kind {
                PassKind::Colour { .. } => Pipeline { groups, ..pipeline },
                PassKind::Pick => Pipeline { groups, fragment: "pick", blend: None, writes_depth: true, ..pipeline },
            };
            self.gpu.render_pipeline(&pipelines.module, self.kind.attachments(self.gpu), pipeline)
        };
        self.pass.set_pipeline(lock(&pipelines.made).entry(key).or_insert_with(create));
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
