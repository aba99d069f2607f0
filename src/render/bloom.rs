//! From the high-dynamic-range scene to the picture: bloom, then tone mapping.

use glam::UVec2;
use wgpu::{LoadOp, TextureUsages};

use super::pass::{PICTURE_FORMAT, hdr_format};
use super::shaders;
use crate::gpu::{Attachments, Binding, Bound, Gpu, Pipeline};

/// Halving stops at about this many lines, so that the glow is the same share of any picture.
const SMALLEST_HEIGHT_PX: u32 = 16;

/// A texture that one step draws and another reads.
struct Target {
    view: wgpu::TextureView,
    bound: Bound,
}

pub(super) struct Bloom {
    /// The scene, then a quarter of its size, then ever smaller halves.
    targets: Vec<Target>,
    pipelines: BloomPipelines,
}

struct BloomPipelines {
    extract: wgpu::RenderPipeline,
    halve: wgpu::RenderPipeline,
    double: wgpu::RenderPipeline,
    tone_map: wgpu::RenderPipeline,
}

impl Bloom {
    /// Targets for a picture of this size, with the pipelines of `old` if there is one.
    pub fn new(gpu: &Gpu, size_px: UVec2, old: Option<Self>) -> Self {
        let format = hdr_format(gpu);
        let sampler = gpu.smooth_sampler();
        let target = |halvings: u32| {
            let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
            let view = gpu.texture("bloom", (size_px >> halvings).max(UVec2::ONE), format, 1, usage);
            let bound = gpu.bind(wgpu::ShaderStages::FRAGMENT, &[Binding::Image(&view), Binding::Sampler(&sampler)]);
            Target { view, bound }
        };
        let targets: Vec<_> =
            std::iter::once(0).chain(2..=(size_px.y / SMALLEST_HEIGHT_PX).max(4).ilog2()).map(target).collect();
        let pipelines = old.map(|old| old.pipelines).unwrap_or_else(|| {
            let module = shaders::BLOOM.compile(gpu);
            let step = |fragment, colour, sources, blend| {
                let groups = &[&targets[0].bound; 2][..sources];
                let attachments = Attachments { colour, samples: 1, has_depth: false };
                gpu.render_pipeline(&module, attachments, Pipeline { fragment, groups, blend, ..Pipeline::default() })
            };
            BloomPipelines {
                extract: step("extract", format, 1, None),
                halve: step("halve", format, 1, None),
                double: step("double", format, 1, Pipeline::translucent().blend),
                tone_map: step("tone_map", PICTURE_FORMAT, 2, None),
            }
        });
        Self { targets, pipelines }
    }

    /// Where the scene is resolved to.
    pub fn scene(&self) -> &wgpu::TextureView {
        &self.targets[0].view
    }

    /// Draws the finished picture, and returns the number of draw calls.
    pub fn finish(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        picture: &wgpu::TextureView,
        timestamp_writes: Option<wgpu::RenderPassTimestampWrites>,
    ) -> usize {
        let mut step = |pipeline, sources: &[Target], view, load, timestamp_writes| {
            let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
            let colour = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(colour)],
                timestamp_writes,
                ..Default::default()
            });
            pass.set_pipeline(pipeline);
            for (index, source) in (0..).zip(sources) {
                pass.set_bind_group(index, &source.bound.group, &[]);
            }
            pass.draw(0..3, 0..1);
        };
        // SAFETY: the steps that use it draw every pixel, without blending.
        let overwrite = LoadOp::DontCare(unsafe { wgpu::LoadOpDontCare::enabled() });
        let (targets, pipelines) = (&self.targets, &self.pipelines);
        for to in 1..targets.len() {
            let pipeline = if to == 1 { &pipelines.extract } else { &pipelines.halve };
            step(pipeline, &targets[to - 1..to], &targets[to].view, overwrite, None);
        }
        for from in (2..targets.len()).rev() {
            step(&pipelines.double, &targets[from..=from], &targets[from - 1].view, LoadOp::Load, None);
        }
        step(&pipelines.tone_map, &targets[..2], picture, overwrite, timestamp_writes);
        2 * (targets.len() - 1)
    }
}
