//! Drones that crowd on the screen, which are summed instead of rasterised. `shaders/common/crowd.wgsl` has the layout.

use glam::UVec2;
use wgpu::{BufferUsages, ShaderStages, TextureFormat, TextureUsages};

use super::frame::{CrowdGrid, Frame};
use super::instances::Instances;
use super::pass::{Pipelines, ScenePass};
use super::shaders::{self, CELL_WORDS, CELLS, TILE_SIDE, dispatch_items};
use crate::gpu::{Binding, Bound, Gpu, Pipeline};

/// Density is counted from one drone in a few: as few as give so many samples, and no fewer than one in eight.
const SAMPLES: usize = 32_768;
const MAX_STRIDE: usize = 8;

wgsl_struct! {
    pub(super) struct SamplingUniform {
        drone_count: u32,
        stride: u32,
    }
}

pub(super) struct Crowd {
    pub grid: CrowdGrid,
    /// Bind group 2 of the sort: `shaders/sum.wgsl`.
    pub for_summing: Bound,
    for_counting: Bound,
    for_drawing: Bound,
    words: wgpu::Buffer,
    samples: u32,
    pipelines: ([wgpu::ComputePipeline; 3], Pipelines),
}

impl Crowd {
    /// Room for a picture's sums, with the pipelines of `old` if there is one.
    pub fn new(
        gpu: &Gpu,
        frame: &Frame,
        grid: CrowdGrid,
        (instances, count): (&Instances, usize),
        old: Option<Self>,
    ) -> Self {
        let old_pipelines = old.map(|old| old.pipelines);
        let cells = (grid.tiles * UVec2::splat(TILE_SIDE)).element_product();
        let usage = BufferUsages::STORAGE | BufferUsages::INDIRECT;
        let words = gpu.buffer("crowd", 4 * (CELLS + CELL_WORDS * cells) as usize, usage);
        // The draw has one instance.
        gpu.queue.write_buffer(&words, 4, bytemuck::bytes_of(&1_u32));
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::STORAGE_BINDING;
        let density = gpu.texture("density", grid.tiles, TextureFormat::Rgba16Float, 1, usage);
        let sampling =
            SamplingUniform { drone_count: count as u32, stride: (count / SAMPLES).clamp(1, MAX_STRIDE) as u32 };
        let for_counting = gpu.bind(
            ShaderStages::COMPUTE,
            &[
                Binding::Uniform(&gpu.buffer_of("sampling", &[sampling], BufferUsages::UNIFORM)),
                Binding::Table(&instances.matrices),
                Binding::Read(&instances.lights),
                Binding::ReadWrite(&words),
                Binding::WriteTable(&density),
            ],
        );
        let pipelines = old_pipelines.unwrap_or_else(|| {
            let (module, groups) = (shaders::DENSITY.compile(gpu), [&frame.bound, &for_counting]);
            (
                gpu.compute_pipelines(&module, ["erase", "count", "publish"], &groups),
                Pipelines::of(gpu, &shaders::CROWD),
            )
        });
        let for_summing =
            [Binding::Image(&density), Binding::Sampler(&gpu.smooth_sampler()), Binding::ReadWrite(&words)];
        Self {
            for_summing: gpu.bind(ShaderStages::COMPUTE, &for_summing),
            for_drawing: gpu.bind(ShaderStages::VERTEX_FRAGMENT, &[Binding::Read(&words)]),
            samples: sampling.drone_count.div_ceil(sampling.stride),
            grid,
            for_counting,
            words,
            pipelines,
        }
    }

    /// Finds the densities and empties the sums, which the sort then fills. The frame must be bound.
    pub fn count(&self, pass: &mut wgpu::ComputePass) {
        let tiles = self.grid.tiles.element_product();
        pass.set_bind_group(1, &self.for_counting.group, &[]);
        for (pipeline, items) in self.pipelines.0.iter().zip([tiles * TILE_SIDE, self.samples, tiles]) {
            pass.set_pipeline(pipeline);
            dispatch_items(pass, items);
        }
    }

    pub fn draw(&self, pass: &mut ScenePass) {
        pass.use_pipeline(&self.pipelines.1, &[&self.for_drawing], Pipeline::translucent());
        pass.draw_indirect(&self.words, 0);
        pass.draw_calls += 1;
    }
}
