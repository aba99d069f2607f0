//! A playing swarm on the GPU: its segments of motion, and the pass that turns them into matrices and lights.

use std::collections::VecDeque;

use glam::UVec2;
use wgpu::{BufferUsages, ShaderStages};

use super::patch::Upload;
use super::schedule::{BATCH, Schedule};
use super::shaders::{self, SEGMENT_TEXELS, dispatch_items, pages_for};
use super::staging::Staging;
use crate::gpu::{Binding, Bound, Gpu, GpuError};
use crate::motion::{MotionSegment, split_time};
use crate::swarm::{Playing, Version};

const SEGMENT_BYTES: usize = size_of::<MotionSegment>();
/// A batch starts with its count and its number.
pub(super) const HEADER_BYTES: usize = 16;
/// Bounds the staging memory of a seek.
const MAX_BATCHES_IN_FLIGHT: usize = 2;

wgsl_struct! {
    pub(super) struct ClockUniform {
        time_s: [f32; 2],
        drone_count: u32,
        padding: u32,
    }
}

pub(super) struct Segments {
    count: u32,
    schedule: Schedule,
    /// The motion and the time that the banks are good for.
    sent: Option<(Version, f64)>,
    batches: u32,
    staging: Staging,
    clock: wgpu::Buffer,
    store: (wgpu::ComputePipeline, Bound),
    play: (wgpu::ComputePipeline, Bound),
}

impl Segments {
    /// Room for `count` drones. It compiles `pipelines` if there are none yet.
    pub fn new(
        gpu: &Gpu,
        count: usize,
        matrices: &wgpu::TextureView,
        lights: &wgpu::Buffer,
        pipelines: &mut Option<[wgpu::ComputePipeline; 2]>,
    ) -> Self {
        let banks = gpu.word_tables("segments", pages_for(count) * UVec2::new(1, SEGMENT_TEXELS), 2);
        let staging = Staging::new(gpu, HEADER_BYTES + count.clamp(1, BATCH) * SEGMENT_BYTES);
        let clock = gpu.buffer("clock", size_of::<ClockUniform>(), BufferUsages::UNIFORM);
        let bind = |bindings: &[Binding]| gpu.bind(ShaderStages::COMPUTE, bindings);
        let for_storing = bind(&[Binding::Read(&staging.buffer), Binding::WriteTable(&banks)]);
        let for_playing = bind(&[
            Binding::Uniform(&clock),
            Binding::WriteTable(matrices),
            Binding::ReadWrite(lights),
            Binding::Table(&banks),
        ]);
        let [store, play] = pipelines.get_or_insert_with(|| {
            let [store] = gpu.compute_pipelines(&shaders::STORE_SEGMENTS.compile(gpu), ["store"], &[&for_storing]);
            let [play] = gpu.compute_pipelines(&shaders::PLAY_SEGMENTS.compile(gpu), ["play"], &[&for_playing]);
            [store, play]
        });
        Self {
            store: (store.clone(), for_storing),
            play: (play.clone(), for_playing),
            count: count as u32,
            schedule: Schedule::new(count),
            sent: None,
            batches: 0,
            staging,
            clock,
        }
    }

    /// Sends the segments that are due. If they are many, it submits what `encoder` holds on the way.
    pub fn send(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        &Playing { ref source, version, time_s, .. }: &Playing,
    ) -> Result<Upload, GpuError> {
        match self.sent.replace((version, time_s)) {
            Some(sent) if sent == (version, time_s) => return Ok(Upload::default()),
            Some((old, old_s)) if old != version || old_s > time_s => self.schedule.restart(),
            _ => {}
        }
        let clock = ClockUniform { time_s: split_time(time_s), drone_count: self.count, padding: 0 };
        gpu.queue.write_buffer(&self.clock, 0, bytemuck::bytes_of(&clock));

        let (mut upload, mut unsubmitted, mut in_flight) = (Upload::default(), 0, VecDeque::new());
        self.schedule.renew(&**source, time_s, |segments| {
            unsubmitted += segments.len();
            if unsubmitted > BATCH {
                let full = std::mem::replace(encoder, gpu.device.create_command_encoder(&Default::default()));
                in_flight.push_back(gpu.queue.submit([full.finish()]));
                if in_flight.len() >= MAX_BATCHES_IN_FLIGHT {
                    gpu.wait(in_flight.pop_front())?;
                }
                unsubmitted = segments.len();
            }
            let (count, bytes) = (segments.len() as u32, HEADER_BYTES + size_of_val(segments));
            self.batches = self.batches.wrapping_add(1);
            let header = [count, self.batches, 0, 0];
            self.staging.fill(encoder, bytes, [bytemuck::bytes_of(&header), bytemuck::cast_slice(segments)])?;
            run(&mut encoder.begin_compute_pass(&Default::default()), &self.store, count);
            upload = upload + Upload { bytes, calls: 1 };
            Ok::<_, GpuError>(())
        })?;
        Ok(upload)
    }

    pub fn play(&self, pass: &mut wgpu::ComputePass) {
        run(pass, &self.play, self.count);
    }
}

fn run(pass: &mut wgpu::ComputePass, (pipeline, bound): &(wgpu::ComputePipeline, Bound), items: u32) {
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, &bound.group, &[]);
    dispatch_items(pass, items);
}
