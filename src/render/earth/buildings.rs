//! All the buildings, in one draw.

use std::sync::Arc;

use glam::Vec4;
use wgpu::BufferUsages;

use super::padded;
use crate::formats::buildings::{BuildingMesh, BuildingVertex};
use crate::geodesy::{EQUATORIAL_RADIUS_M, Geodetic, SiteFrame};
use crate::gpu::{Binding, Bound, Gpu, Pipeline, vertex_layout};
use crate::render::pass::{Pipelines, ScenePass};
use crate::render::{Shot, shaders};

wgsl_struct! {
    pub(in crate::render) struct Town {
        enu_from_mesh: [Vec4; 3],
        eye_in_mesh: Vec4,
    }
}

pub(in crate::render) const VERTICES: wgpu::VertexBufferLayout =
    vertex_layout::<BuildingVertex>(&wgpu::vertex_attr_array![0 => Float32x3, 1 => Snorm8x4]);

pub(super) struct Buildings {
    mesh: Arc<BuildingMesh>,
    pipelines: Pipelines,
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    town: wgpu::Buffer,
    bound: Bound,
}

impl Buildings {
    /// Keeps `old` if it holds the same mesh.
    pub fn prepare(old: Option<Self>, gpu: &Gpu, shot: &Shot, mesh: &Arc<BuildingMesh>) -> Self {
        let buildings = old.filter(|old| Arc::ptr_eq(&old.mesh, mesh)).unwrap_or_else(|| Self::new(gpu, mesh));
        // Level ground follows the site's height. Raising a town spreads it too, as verticals diverge.
        let site = shot.swarm.site();
        let height_m = if mesh.on_terrain { 0.0 } else { site.origin().height_m };
        let raised = SiteFrame::new(Geodetic { height_m, ..mesh.frame.origin() });
        let scale = 1.0 + height_m / EQUATORIAL_RADIUS_M;
        let enu_from_mesh = padded(site.ecef_from_enu_axes().transpose() * raised.ecef_from_enu_axes() * scale);
        let eye_in_mesh = raised.enu_from_ecef(site.ecef_from_enu(shot.camera.eye)) / scale;
        let town = Town { enu_from_mesh, eye_in_mesh: eye_in_mesh.as_vec3().extend(0.0) };
        gpu.queue.write_buffer(&buildings.town, 0, bytemuck::bytes_of(&town));
        buildings
    }

    fn new(gpu: &Gpu, mesh: &Arc<BuildingMesh>) -> Self {
        let town = gpu.buffer("town", size_of::<Town>(), BufferUsages::UNIFORM);
        Self {
            mesh: mesh.clone(),
            pipelines: Pipelines::of(gpu, &shaders::BUILDINGS),
            vertices: gpu.buffer_of("buildings", &mesh.vertices, BufferUsages::VERTEX),
            indices: gpu.buffer_of("buildings", &mesh.indices, BufferUsages::INDEX),
            bound: gpu.bind(wgpu::ShaderStages::VERTEX, &[Binding::Uniform(&town)]),
            town,
        }
    }

    pub fn draw(&self, pass: &mut ScenePass) {
        let buffers = &[Some(VERTICES)];
        let pipeline = Pipeline { buffers, cull: Some(wgpu::Face::Back), ..Pipeline::default() };
        pass.use_pipeline(&self.pipelines, &[&self.bound], pipeline);
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..self.mesh.indices.len() as u32, 0, 0..1);
        pass.draw_calls += 1;
    }
}
