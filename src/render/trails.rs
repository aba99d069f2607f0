//! Trails on the GPU. A row of points is sent once, when it is sampled.

use super::pass::{Pipelines, ScenePass};
use super::shaders;
use crate::gpu::{Binding, Bound, Gpu, Pipeline};
use crate::swarm::{TrailPoint, Trails, Version};

wgsl_struct! {
    pub(super) struct RingUniform {
        trail_count: u32,
        slot_stride: u32,
        newest_row: u32,
        newest_age: f32,
    }
}

pub(super) struct TrailLines {
    ring: wgpu::Buffer,
    points: wgpu::Buffer,
    sent: [Option<Version>; Trails::POINTS],
    count: usize,
    bound: Bound,
    pipelines: Pipelines,
}

impl TrailLines {
    /// Brings `old`, or new buffers, up to date with `trails`.
    pub fn showing(old: Option<Self>, gpu: &Gpu, trails: &Trails) -> Self {
        let mut lines = old.unwrap_or_else(|| Self::new(gpu));
        lines.count = trails.count();
        for (index, (row, sent)) in trails.rows.iter().zip(&mut lines.sent).enumerate() {
            if let Some(row) = row
                && sent.replace(row.version) != Some(row.version)
            {
                let bytes = bytemuck::cast_slice(&row.points);
                gpu.queue.write_buffer(&lines.points, (index * bytes.len()) as u64, bytes);
            }
        }
        let ring = RingUniform {
            trail_count: lines.count as u32,
            slot_stride: trails.stride() as u32,
            newest_row: trails.now.floor().rem_euclid(Trails::POINTS as f64) as u32,
            newest_age: trails.now.rem_euclid(1.0) as f32,
        };
        gpu.queue.write_buffer(&lines.ring, 0, bytemuck::bytes_of(&ring));
        lines
    }

    fn new(gpu: &Gpu) -> Self {
        let ring = gpu.buffer("trail ring", size_of::<RingUniform>(), wgpu::BufferUsages::UNIFORM);
        let bytes = Trails::MAX_TRAILS * Trails::POINTS * size_of::<TrailPoint>();
        let points = gpu.buffer("trail points", bytes, wgpu::BufferUsages::STORAGE);
        let bound = gpu.bind(wgpu::ShaderStages::VERTEX, &[Binding::Uniform(&ring), Binding::Read(&points)]);
        let pipelines = Pipelines::of(gpu, &shaders::TRAIL);
        Self { ring, points, sent: Default::default(), count: 0, bound, pipelines }
    }

    pub fn draw(&self, pass: &mut ScenePass, drones: &Bound) {
        let pipeline = Pipeline { topology: wgpu::PrimitiveTopology::LineList, ..Pipeline::translucent() };
        pass.use_pipeline(&self.pipelines, &[drones, &self.bound], pipeline);
        pass.draw(0..(2 * Trails::POINTS * self.count) as u32, 0..1);
        pass.draw_calls += 1;
    }
}
