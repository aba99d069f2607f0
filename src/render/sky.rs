//! The sky, the sun and the stars.

use super::stage::{Pipelines, StagePass};
use crate::gpu::{Gpu, Pipeline, wgsl};

/// The dome's grid. Mirrors `shaders/sky.wgsl`.
const SECTORS: u16 = 96;
const RINGS: u16 = 20;
const STARS: u32 = 2500;

pub(super) struct Sky {
    module: wgpu::ShaderModule,
    indices: wgpu::Buffer,
    dome: Pipelines,
    stars: Pipelines,
}

impl Sky {
    pub fn new(gpu: &Gpu) -> Self {
        let quad = |corner: u16| {
            let next = corner / SECTORS * SECTORS + (corner + 1) % SECTORS;
            [corner, next, corner + SECTORS, corner + SECTORS, next, next + SECTORS]
        };
        let indices: Vec<_> = (0..SECTORS * (RINGS - 1)).map(quad).collect();
        Self {
            module: gpu.shader("sky", wgsl!("common/frame", "common/lighting", "sky")),
            indices: gpu.buffer_of("sky", &indices, wgpu::BufferUsages::INDEX),
            dome: Pipelines::default(),
            stars: Pipelines::default(),
        }
    }

    /// Fills what nothing opaque has covered.
    pub fn draw(&self, pass: &mut StagePass) {
        let dome = Pipeline { vertex: "dome", fragment: "sky", writes_depth: false, ..Pipeline::default() };
        pass.use_pipeline(&self.dome, &self.module, &[], dome);
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
        pass.draw_indexed(0..6 * u32::from(SECTORS * (RINGS - 1)), 0, 0..1);
        let stars = Pipeline { vertex: "star", fragment: "starlight", ..Pipeline::translucent() };
        pass.use_pipeline(&self.stars, &self.module, &[], stars);
        pass.draw(0..3 * STARS, 0..1);
        pass.draw_calls += 2;
    }
}
