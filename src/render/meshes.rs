//! Near drones, drawn as instanced meshes.

use std::ops::Range;
use std::sync::Arc;

use wgpu::BufferUsages;

use super::materials::{Textures, shader_constants};
use super::pass::{Pipelines, ScenePass};
use super::shaders;
use super::sort::{Draw, mesh_bucket};
use crate::gpu::{Bound, Gpu, Pipeline, vertex_layout};
use crate::model::{Airframe, Alpha, Paint, Part, Shape};

/// One material of one level of detail.
struct MeshPart {
    indices: Range<u32>,
    level: usize,
    material: usize,
    bound: Bound,
}

pub(super) struct Meshes {
    pub airframe: Arc<Airframe>,
    shapes: wgpu::Buffer,
    paints: wgpu::Buffer,
    indices: wgpu::Buffer,
    /// In the order of their draws in the tally, which puts the nearest first.
    parts: Vec<MeshPart>,
    pipelines: Pipelines,
    posed: Vec<Shape>,
    posed_at_s: Option<f64>,
}

impl Meshes {
    pub fn new(gpu: &Gpu, airframe: &Arc<Airframe>) -> Self {
        let mut textures = Textures::new(gpu, airframe.model());
        let mut parts = Vec::new();
        for (level, mesh) in airframe.levels().iter().enumerate() {
            for Part { material, indices } in mesh.parts.iter().cloned() {
                let bound = textures.bind(gpu, &airframe.model().materials()[material], mesh_bucket(level));
                parts.push(MeshPart { indices, level, material, bound });
            }
        }
        Self {
            shapes: gpu.buffer_of("shapes", airframe.rest(), BufferUsages::VERTEX),
            paints: gpu.buffer_of("paints", airframe.paint(), BufferUsages::VERTEX),
            indices: gpu.buffer_of("indices", airframe.indices(), BufferUsages::INDEX),
            parts,
            pipelines: Pipelines::of(gpu, &shaders::MESH),
            airframe: airframe.clone(),
            posed: airframe.rest()[airframe.moving()].to_vec(),
            posed_at_s: None,
        }
    }

    pub fn draws(&self) -> impl Iterator<Item = Draw> {
        self.parts.iter().map(|part| Draw::mesh(&part.indices, mesh_bucket(part.level)))
    }

    /// Plays the model's animation. All drones share it, so it is done once, on the CPU.
    pub fn pose(&mut self, gpu: &Gpu, time_s: Option<f64>) {
        if self.posed.is_empty() || std::mem::replace(&mut self.posed_at_s, time_s) == time_s {
            return;
        }
        let airframe = &self.airframe;
        match time_s {
            Some(time_s) => airframe.pose(time_s, &mut self.posed),
            None => self.posed.copy_from_slice(&airframe.rest()[airframe.moving()]),
        }
        let offset = airframe.moving().start * size_of::<Shape>();
        gpu.queue.write_buffer(&self.shapes, offset as u64, bytemuck::cast_slice(&self.posed));
    }

    /// Binds each opaque part, or each blended one, and calls `draw` with its index among [`Meshes::draws`],
    /// its level and its indices.
    pub fn draw(
        &self,
        pass: &mut ScenePass,
        drones: &Bound,
        blended: bool,
        mut draw: impl FnMut(&mut ScenePass, usize, usize, Range<u32>),
    ) {
        pass.set_vertex_buffer(0, self.shapes.slice(..));
        pass.set_vertex_buffer(1, self.paints.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        for (index, part) in self.parts.iter().enumerate() {
            let material = &self.airframe.model().materials()[part.material];
            if (material.alpha == Alpha::Blend) != blended {
                continue;
            }
            let pipeline = Pipeline {
                buffers: &VERTEX_BUFFERS,
                constants: &shader_constants(material),
                cull: (!material.double_sided).then_some(wgpu::Face::Back),
                ..if blended { Pipeline::translucent() } else { Pipeline::default() }
            };
            pass.use_pipeline(&self.pipelines, &[drones, &part.bound], pipeline);
            draw(pass, index, part.level, part.indices.clone());
        }
    }
}

pub(super) const VERTEX_BUFFERS: [Option<wgpu::VertexBufferLayout>; 2] = [
    Some(vertex_layout::<Shape>(&wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3])),
    Some(vertex_layout::<Paint>(&wgpu::vertex_attr_array![2 => Float32x4, 3 => Unorm8x4])),
];
