//! Culling and the choice of detail: `shaders/sort.wgsl` turns them into lists and indirect draws.

use std::ops::Range;

use glam::Vec2;
use wgpu::BufferUsages;

use super::crowd::Crowd;
use super::frame::{Frame, pixel_scale};
use super::instances::Instances;
use super::shaders::{
    self, BUCKETS, CHUNKS_PER_SEGMENT, CLASSIFY_THREADS, DOT_BUCKET, FIRST_IMPOSTOR_BUCKET, MARGIN_PX, MAX_SEGMENTS,
    SPECK_BUCKET, dispatch_items,
};
use super::{Culling, Detail, Settings, Shot};
use crate::cull::{self, Frustum};
use crate::gpu::{Binding, Bound, Gpu};
use crate::swarm::Version;

pub(super) const SPECKS: Range<u32> = SPECK_BUCKET..DOT_BUCKET;
pub(super) const DOTS: Range<u32> = DOT_BUCKET..FIRST_IMPOSTOR_BUCKET;
pub(super) const IMPOSTORS: Range<u32> = FIRST_IMPOSTOR_BUCKET..FIRST_IMPOSTOR_BUCKET + WIDTHS_PX.len() as u32 - 1;

/// The width of a drone's sphere at which it enters each band of impostors, and then becomes a mesh.
/// Impostors are blended, and the bands order them well enough from back to front.
const WIDTHS_PX: [f32; 5] = [5.0, 9.0, 17.0, 33.0, 64.0];
/// A simplified mesh is used once its error is smaller than this.
const MESH_ERROR_PX: f32 = 1.5;
pub(super) const SPRITE_BYTES: usize = 32;
const DRAWS_OFFSET: usize = 4 * (BUCKETS * (1 + MAX_SEGMENTS) + 1) as usize;

/// The bucket of a model's level of detail; level 0 is the full mesh.
pub(super) fn mesh_bucket(level: usize) -> u32 {
    BUCKETS - 1 - level as u32
}

wgsl_struct! {
    /// An indirect draw whose count the sort fills in.
    pub(super) struct Draw {
        vertex_count: u32,
        instance_count: u32,
        rest: [u32; 3],
        first_bucket: u32,
        end_bucket: u32,
        vertices_per_drone: u32,
    }
}

impl Draw {
    /// One instance of these indices for each drone in the bucket.
    pub fn mesh(indices: &Range<u32>, bucket: u32) -> Self {
        let (vertex_count, rest) = (indices.len() as u32, [indices.start, 0, 0]);
        Self { vertex_count, instance_count: 0, rest, ..Self::flat(0, bucket..bucket + 1) }
    }

    /// One run of vertices for all the drones in the buckets: GPUs are slow at instances this small.
    pub fn flat(vertices_per_drone: u32, Range { start: first_bucket, end: end_bucket }: Range<u32>) -> Self {
        Self { vertex_count: 0, instance_count: 1, rest: [0; 3], first_bucket, end_bucket, vertices_per_drone }
    }

    /// Where the draw with this index lies in [`Sort::tally`].
    pub fn offset(index: usize) -> u64 {
        (DRAWS_OFFSET + index * size_of::<Self>()) as u64
    }
}

wgsl_struct! {
    pub(super) struct SortUniform {
        slope: Vec2,
        reach_m: Vec2,
        least_ahead_m: f32,
        culling: u32,
        drone_count: u32,
        chunk_count: u32,
        thresholds_m: [f32; 12],
    }
}

pub(super) struct Sort {
    pub sprites: wgpu::Buffer,
    /// Where each bucket starts, the number of visible drones, and the draws.
    pub tally: wgpu::Buffer,
    uniform: wgpu::Buffer,
    mask_buffer: wgpu::Buffer,
    mask: Vec<u32>,
    /// What the mask was made for.
    masked: Option<(Frustum, Version)>,
    bound: Bound,
    pipelines: [wgpu::ComputePipeline; 4],
    /// The workgroups of each pipeline but the last, across and down.
    workgroups: [(u32, u32); 3],
    count: u32,
}

impl Sort {
    /// Where the number of visible drones lies in [`Sort::tally`].
    pub const VISIBLE_OFFSET: u64 = 4 * BUCKETS as u64;

    /// Lists for `count` drones, with the pipelines of `old` if there is one.
    pub fn new(
        gpu: &Gpu,
        frame: &Frame,
        crowd: &Crowd,
        (instances, count): (&Instances, usize),
        views: &wgpu::Buffer,
        draws: &[Draw],
        old: Option<Self>,
    ) -> Self {
        let old_pipelines = old.map(|old| old.pipelines);
        let chunks = count.div_ceil(32);
        let storage = |label, bytes| gpu.buffer(label, bytes, BufferUsages::STORAGE);
        let sprites = storage("sprites", SPRITE_BYTES * count);
        let mask_buffer = storage("cull mask", 4 * chunks);
        let uniform = gpu.buffer("sorting", size_of::<SortUniform>(), BufferUsages::UNIFORM);
        let usage = BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::COPY_SRC;
        let tally = gpu.buffer_of("tally", &[&[0; DRAWS_OFFSET], bytemuck::cast_slice::<_, u8>(draws)].concat(), usage);
        let bound = gpu.bind(
            wgpu::ShaderStages::COMPUTE,
            &[
                Binding::Uniform(&uniform),
                Binding::Table(&instances.matrices),
                Binding::Read(&instances.lights),
                Binding::Read(views),
                Binding::Read(&mask_buffer),
                Binding::ReadWrite(&storage("chunk buckets", 16 * chunks)),
                Binding::ReadWrite(&storage("earlier in bucket", 4 * BUCKETS as usize * chunks)),
                Binding::ReadWrite(&tally),
                Binding::ReadWrite(&sprites),
            ],
        );
        let pipelines = old_pipelines.unwrap_or_else(|| {
            let entries = ["classify", "scan", "write_draws", "fill"];
            gpu.compute_pipelines(&shaders::SORT.compile(gpu), entries, &[&frame.bound, &bound, &crowd.for_summing])
        });
        let workgroups = [
            ((4 * chunks as u32).div_ceil(CLASSIFY_THREADS), 1),
            ((chunks as u32).div_ceil(CHUNKS_PER_SEGMENT), BUCKETS),
            (1, 1),
        ];
        Self {
            sprites,
            tally,
            uniform,
            mask_buffer,
            mask: Vec::new(),
            masked: None,
            bound,
            pipelines,
            workgroups,
            count: count as u32,
        }
    }

    /// Sets the view, and culls on the CPU if that is asked for and anything has moved.
    /// Returns the bytes of mask that were sent.
    pub fn prepare(&mut self, gpu: &Gpu, shot: &Shot, settings: &Settings) -> usize {
        let swarm = shot.swarm;
        let frustum =
            Frustum::new(&shot.camera, shot.size_px, swarm.airframe().radius_m(), MARGIN_PX * pixel_scale(shot));
        let uniform = SortUniform {
            slope: frustum.slope,
            reach_m: frustum.reach_m,
            least_ahead_m: frustum.least_ahead_m,
            culling: settings.culling as u32,
            drone_count: swarm.len() as u32,
            chunk_count: swarm.len().div_ceil(32) as u32,
            thresholds_m: thresholds_m(shot, settings.detail),
        };
        gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&uniform));

        let wanted = Some((frustum, swarm.versions().bounds));
        if settings.culling != Culling::Cpu || self.masked == wanted {
            return 0;
        }
        self.masked = wanted;
        cull::spheres(&frustum, swarm.positions(), &mut self.mask);
        gpu.queue.write_buffer(&self.mask_buffer, 0, bytemuck::cast_slice(&self.mask));
        size_of_val(&self.mask[..])
    }

    /// The frame must be bound.
    pub fn run(&self, pass: &mut wgpu::ComputePass, crowd: &Crowd) {
        pass.set_bind_group(1, &self.bound.group, &[]);
        pass.set_bind_group(2, &crowd.for_summing.group, &[]);
        for (pipeline, (across, down)) in self.pipelines.iter().zip(self.workgroups) {
            pass.set_pipeline(pipeline);
            pass.dispatch_workgroups(across, down, 1);
        }
        pass.set_pipeline(&self.pipelines[3]);
        dispatch_items(pass, self.count);
    }
}

pub(super) fn meshes_within_m(shot: &Shot) -> f32 {
    distance_at_width_m(shot, WIDTHS_PX[WIDTHS_PX.len() - 1])
}

fn distance_at_width_m(shot: &Shot, width_px: f32) -> f32 {
    2.0 * shot.swarm.airframe().radius_m() * shot.camera.focal_length_px(shot.size_px) as f32 / width_px
}

/// Entry `i` is the distance within which a drone leaves the `i`th bucket from the specks' for the next.
fn thresholds_m(shot: &Shot, detail: Detail) -> [f32; 12] {
    let airframe = shot.swarm.airframe();
    let focal_px = shot.camera.focal_length_px(shot.size_px) as f32;
    let entering_m = WIDTHS_PX.map(|width_px| distance_at_width_m(shot, width_px));
    let largest_area_m2 = airframe.impostors().views.iter().map(|view| view.colour[3]).fold(0.0, f32::max);
    let meshes_within_m = meshes_within_m(shot);
    std::array::from_fn(|bucket| match (BUCKETS - 1 - SPECK_BUCKET) as usize - bucket {
        0 => 0.0,
        _ if detail == Detail::Off => f32::MAX,
        // A speck can show no more than one square pixel.
        _ if bucket == 0 => (largest_area_m2.sqrt() * focal_px).max(entering_m[0]),
        _ if bucket <= entering_m.len() => entering_m[bucket - 1],
        // The bucket of a level that the model lacks stays empty.
        level => airframe
            .levels()
            .get(level)
            .map_or(meshes_within_m, |level| (level.error_m * focal_px / MESH_ERROR_PX).min(meshes_within_m)),
    })
}
