//! The sky, the sun and the stars.

use super::pass::{Pipelines, ScenePass};
use super::shaders::{self, RINGS, SECTORS};
use crate::gpu::{Gpu, Pipeline};

const STARS: u32 = 2500;

pub(super) struct Sky {
    pipelines: Pipelines,
    indices: wgpu::Buffer,
}

impl Sky {
    pub fn new(gpu: &Gpu) -> Self {
        let quad = |corner: u32| {
            let next = corner / SECTORS * SECTORS + (corner + 1) % SECTORS;
            [corner, next, corner + SECTORS, corner + SECTORS, next, next + SECTORS].map(|index| index as u16)
        };
        let indices: Vec<_> = (0..SECTORS * (RINGS - 1)).map(quad).collect();
        Self {
            pipelines: Pipelines::of(gpu, &shaders::SKY),
            indices: gpu.buffer_of("sky", &indices, wgpu::BufferUsages::INDEX),
        }
    }

    /// Fills what nothing opaque has covered.
    pub fn draw(&self, pass: &mut ScenePass) {
        let dome = Pipeline { vertex: "dome", fragment: "sky", writes_depth: false, ..Pipeline::default() };
        pass.use_pipeline(&self.pipelines, &[], dome);
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
        pass.draw_indexed(0..6 * SECTORS * (RINGS - 1), 0, 0..1);
        let stars = Pipeline { vertex: "star", fragment: "starlight", ..Pipeline::translucent() };
        pass.use_pipeline(&self.pipelines, &[], stars);
        pass.draw(0..3 * STARS, 0..1);
        pass.draw_calls += 2;
    }
}
