//! Everything that draws a swarm, made anew only when its structure changes.

use std::sync::Arc;

use super::crowd::Crowd;
use super::frame::{CrowdGrid, Frame};
use super::instances::Instances;
use super::meshes::Meshes;
use super::pass::{PassKind, Pipelines, ScenePass};
use super::shaders::{self, BUCKETS};
use super::sort::{DOTS, Draw, IMPOSTORS, SPECKS, Sort};
use super::{Detail, Draws, Settings, Shot, Upload};
use crate::gpu::{Binding, Bound, Gpu, GpuError, Pipeline};
use crate::model::Airframe;
use crate::swarm::Version;

/// The draws that come before the meshes' in the tally.
const SPECK_DRAW: usize = 0;
const DOT_DRAW: usize = 1;
const IMPOSTOR_DRAW: usize = 2;
const LIGHT_DRAW: usize = 3;
const FIRST_MESH_DRAW: usize = 4;

/// A model on the GPU, at every level of detail.
struct GpuModel {
    meshes: Meshes,
    views: wgpu::Buffer,
    atlases: Bound,
    impostors: Pipelines,
    sprites: Pipelines,
}

impl GpuModel {
    fn new(gpu: &Gpu, airframe: &Arc<Airframe>) -> Self {
        let impostors = airframe.impostors();
        let (colour, surface) = (gpu.image("impostors", &impostors.colour), gpu.image("normals", &impostors.surface));
        let emission = impostors.emission.as_ref().map_or_else(|| colour.clone(), |image| gpu.image("emission", image));
        let sampler = gpu.smooth_sampler();
        let atlases =
            [Binding::Image(&colour), Binding::Image(&surface), Binding::Image(&emission), Binding::Sampler(&sampler)];
        Self {
            meshes: Meshes::new(gpu, airframe),
            views: gpu.buffer_of("views", &impostors.views, wgpu::BufferUsages::STORAGE),
            atlases: gpu.bind(wgpu::ShaderStages::FRAGMENT, &atlases),
            impostors: Pipelines::of(gpu, &shaders::IMPOSTOR),
            sprites: Pipelines::of(gpu, &shaders::SPRITE),
        }
    }
}

pub(super) struct Drones {
    structure: Version,
    count: u32,
    model: GpuModel,
    instances: Instances,
    crowd: Crowd,
    pub sort: Sort,
    /// Bind group 1: `shaders/common/drawn.wgsl`.
    pub bound: Bound,
}

impl Drones {
    /// Returns `old` if the swarm's structure is the same; otherwise reuses its pipelines and, if it can, its model.
    pub fn for_shot(old: Option<Self>, gpu: &Gpu, frame: &Frame, shot: &Shot) -> Self {
        let (swarm, grid) = (shot.swarm, CrowdGrid::of(shot.size_px));
        let (model, instances, crowd, sort) = match old {
            Some(mut old) if old.structure == swarm.versions().structure => {
                if old.crowd.grid != grid {
                    old.crowd = Crowd::new(gpu, frame, grid, (&old.instances, swarm.len()), Some(old.crowd));
                }
                return old;
            }
            Some(old) => (Some(old.model), Some(old.instances), Some(old.crowd), Some(old.sort)),
            None => Default::default(),
        };
        let model = model.filter(|model| Arc::ptr_eq(&model.meshes.airframe, swarm.airframe()));
        let model = model.unwrap_or_else(|| GpuModel::new(gpu, swarm.airframe()));
        let instances = Instances::new(gpu, swarm, instances);
        let flat = [
            Draw::flat(1, SPECKS),
            Draw::flat(3, DOTS),
            Draw::flat(6, IMPOSTORS),
            Draw::flat(3, IMPOSTORS.start..BUCKETS),
        ];
        let draws: Vec<_> = flat.into_iter().chain(model.meshes.draws()).collect();
        let crowd = Crowd::new(gpu, frame, grid, (&instances, swarm.len()), crowd);
        let sort = Sort::new(gpu, frame, &crowd, (&instances, swarm.len()), &model.views, &draws, sort);
        let bound = gpu.bind(
            wgpu::ShaderStages::VERTEX_FRAGMENT,
            &[
                Binding::Table(&instances.matrices),
                Binding::Table(&instances.pick_atlas),
                Binding::Read(&instances.lights),
                Binding::Read(&sort.tally),
                Binding::Read(&sort.sprites),
                Binding::Read(&model.views),
            ],
        );
        Self { structure: swarm.versions().structure, count: swarm.len() as u32, model, instances, crowd, sort, bound }
    }

    /// Sends what changed, then culls and sorts.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
        shot: &Shot,
        settings: &Settings,
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
    ) -> Result<Upload, GpuError> {
        self.model.meshes.pose(gpu, shot.model_time_s);
        let mut upload = self.instances.send(gpu, encoder, shot.swarm, settings.uploads)?;
        let mask_bytes = self.sort.prepare(gpu, shot, settings);
        upload.bytes += mask_bytes;
        upload.calls += usize::from(mask_bytes > 0);

        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("drones"), timestamp_writes });
        self.instances.unpack(&mut pass);
        pass.set_bind_group(0, &frame.bound.group, &[]);
        self.crowd.count(&mut pass);
        self.sort.run(&mut pass, &self.crowd);
        Ok(upload)
    }

    /// Draws what hides the things behind it.
    pub fn draw_opaque(&self, pass: &mut ScenePass, settings: &Settings) {
        self.draw_meshes(pass, settings, false);
    }

    /// Draws what is blended over everything else, from far to near.
    pub fn draw_translucent(&self, pass: &mut ScenePass, settings: &Settings) {
        if pass.kind != PassKind::Pick {
            self.crowd.draw(pass);
        }
        if settings.detail == Detail::Auto {
            self.draw_sprites(pass, SPECK_DRAW);
            self.draw_sprites(pass, DOT_DRAW);
            let impostors = self.model.meshes.airframe.impostors();
            let emission_scale = impostors.emission.as_ref().map_or(0.0, |_| impostors.emission_scale.into());
            let pipeline = Pipeline { constants: &[("EMISSION_SCALE", emission_scale)], ..Pipeline::translucent() };
            pass.use_pipeline(&self.model.impostors, &[&self.bound, &self.model.atlases], pipeline);
            self.draw_flat(pass, IMPOSTOR_DRAW);
        }
        self.draw_meshes(pass, settings, true);
        self.draw_sprites(pass, LIGHT_DRAW);
    }

    fn draw_meshes(&self, pass: &mut ScenePass, settings: &Settings, blended: bool) {
        self.model.meshes.draw(pass, &self.bound, blended, |pass, index, level, indices| match settings.draws {
            _ if level > 0 && settings.detail == Detail::Off => {}
            Draws::Instanced => {
                pass.draw_indexed_indirect(&self.sort.tally, Draw::offset(FIRST_MESH_DRAW + index));
                pass.draw_calls += 1;
            }
            Draws::PerDrone(instance_of) => {
                for instance in (0..self.count).map(instance_of) {
                    pass.draw_indexed(indices.clone(), 0, instance..instance.saturating_add(1));
                }
                pass.draw_calls += self.count as usize;
            }
        });
    }

    fn draw_sprites(&self, pass: &mut ScenePass, draw: usize) {
        let has_lamp = self.model.meshes.airframe.model().materials().iter().any(|material| material.is_light);
        let constants = &[("DRAWS_DOTS", f64::from(draw == DOT_DRAW)), ("HAS_LAMP", f64::from(has_lamp))];
        let mut pipeline = Pipeline { constants, ..Pipeline::translucent() };
        if draw == SPECK_DRAW {
            (pipeline.fragment, pipeline.topology) = ("speck", wgpu::PrimitiveTopology::PointList);
        }
        pipeline.vertex = match (draw == SPECK_DRAW, pass.kind == PassKind::Pick) {
            (true, true) => "pick_speck",
            (true, false) => "speck_vertex",
            (false, true) => "pick_vertex",
            (false, false) => "vertex",
        };
        pass.use_pipeline(&self.model.sprites, &[&self.bound], pipeline);
        self.draw_flat(pass, draw);
    }

    fn draw_flat(&self, pass: &mut ScenePass, draw: usize) {
        match (pass.kind, draw) {
            (PassKind::Pick, SPECK_DRAW) => pass.draw(0..self.count, 0..1),
            _ => pass.draw_indirect(&self.sort.tally, Draw::offset(draw)),
        }
        pass.draw_calls += 1;
    }
}
