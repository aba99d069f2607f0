//! The GPU's copy of a swarm: the matrix texture, the lights and the pick atlas, updated where they changed.

use glam::UVec2;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::Uploads;
use super::patch::{Column, Patch, Upload};
use super::segments::Segments;
use super::shaders::{self, dispatch_items, pages_for};
use crate::gpu::{Binding, Bound, Gpu, GpuError, write_image};
use crate::swarm::{Columns, Dirty, Swarm, Version, Versions};

/// A patch, bound for the compute pass that unpacks it.
struct UploadChannel {
    patch: Patch,
    bound: Bound,
}

pub(super) struct Instances {
    pub matrices: wgpu::TextureView,
    pub pick_atlas: wgpu::TextureView,
    pub lights: wgpu::Buffer,
    pose_channel: UploadChannel,
    light_channel: UploadChannel,
    /// For poses and for lights.
    pipelines: [wgpu::ComputePipeline; 2],
    /// The swarm's versions and that of its highlights, as they were last sent.
    seen: Option<(Versions, Version)>,
    /// While the swarm plays a motion.
    segments: Option<Segments>,
    segment_pipelines: Option<[wgpu::ComputePipeline; 2]>,
    has_changed: bool,
}

impl Instances {
    /// Room for `swarm`, with the pipelines of `old` if there is one.
    pub fn new(gpu: &Gpu, swarm: &Swarm, old: Option<Self>) -> Self {
        let (old_pipelines, segment_pipelines) =
            old.map_or((None, None), |old| (Some(old.pipelines), old.segment_pipelines));
        let pages = pages_for(swarm.len());
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC;
        let matrices = gpu.texture("matrices", pages * UVec2::new(1, 4), TextureFormat::Rgba32Float, 1, usage);
        let lights = gpu.buffer("lights", 4 * swarm.len(), BufferUsages::STORAGE | BufferUsages::COPY_SRC);

        // An id's colour is the bytes of the id plus one, which leaves zero for the background.
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
        let pick_atlas = gpu.texture("pick atlas", pages, TextureFormat::Rgba8Unorm, 1, usage);
        let mut colours: Vec<_> = swarm.ids().iter().map(|id| (id.0 + 1).to_le_bytes()).collect();
        colours.resize(pages.element_product() as usize, [0; 4]);
        write_image(&gpu.queue, pick_atlas.texture().as_image_copy(), pages, colours.as_flattened());

        let [pose_channel, light_channel] = [24, 4].map(|item_bytes| {
            let patch = Patch::new(gpu, swarm.len(), item_bytes);
            let bindings =
                [Binding::Read(&patch.staging.buffer), Binding::WriteTable(&matrices), Binding::ReadWrite(&lights)];
            UploadChannel { bound: gpu.bind(wgpu::ShaderStages::COMPUTE, &bindings), patch }
        });
        let pipelines = old_pipelines.unwrap_or_else(|| {
            let entries = ["write_matrices", "write_lights"];
            gpu.compute_pipelines(&shaders::UPLOAD.compile(gpu), entries, &[&pose_channel.bound])
        });
        Self {
            matrices,
            pick_atlas,
            lights,
            pose_channel,
            light_channel,
            pipelines,
            seen: None,
            segments: None,
            segment_pipelines,
            has_changed: false,
        }
    }

    /// Copies what changed since the last call. [`Instances::unpack`] must follow.
    pub fn send(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        swarm: &Swarm,
        uploads: Uploads,
    ) -> Result<Upload, GpuError> {
        let now = (swarm.versions(), swarm.highlights.version);
        let seen = self.seen.replace(now).filter(|_| self.segments.is_some() == swarm.playing.is_some());
        self.has_changed = seen != Some(now);
        let (moved, recoloured) = match (seen, &swarm.playing) {
            (Some((seen, _)), None) => (swarm.matrices_since(seen.matrices), swarm.colours_since(seen.colours)),
            (None, None) => (Dirty::All, Dirty::All),
            (_, Some(_)) => {
                (Dirty::Slots(Vec::new()), seen.map_or(Dirty::All, |(_, seen)| swarm.highlights.since(seen)))
            }
        };
        let mut upload = Upload::default();
        if let Some(playing) = &swarm.playing {
            let new = || Segments::new(gpu, swarm.len(), &self.matrices, &self.lights, &mut self.segment_pipelines);
            upload = self.segments.get_or_insert_with(new).send(gpu, encoder, playing)?;
        } else {
            self.segments = None;
        }
        let Columns { positions, rotations, lights } = &swarm.columns;
        let (poses, lights) = ([Column::of(positions), Column::of(rotations)], [Column::of(lights)]);
        let poses = self.pose_channel.patch.send(gpu, encoder, moved, &poses, uploads)?;
        let lights = self.light_channel.patch.send(gpu, encoder, recoloured, &lights, uploads)?;
        Ok(upload + poses + lights)
    }

    pub fn unpack(&self, pass: &mut wgpu::ComputePass) {
        for (channel, pipeline) in [&self.pose_channel, &self.light_channel].into_iter().zip(&self.pipelines) {
            let items = channel.patch.items();
            if items > 0 {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, &channel.bound.group, &[]);
                dispatch_items(pass, items);
            }
        }
        if let (Some(segments), true) = (&self.segments, self.has_changed) {
            segments.play(pass);
        }
    }
}
