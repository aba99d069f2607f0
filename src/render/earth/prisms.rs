//! Fences and keep-out zones, in one translucent draw.

use geo::TriangulateEarcut;
use glam::{DVec2, Vec3};

use crate::gpu::{Gpu, Pipeline, vertex_layout};
use crate::render::pass::{Pipelines, ScenePass};
use crate::render::{Prism, PrismKind, shaders};

/// How far a prism with no ceiling, or no floor, is drawn past the site's level or its other end.
const OPEN_END_M: f64 = 150.0;
/// Gentler corners than this, as of a circle, get no upright line.
const CORNER_DEG: f64 = 20.0;

wgsl_struct! {
    pub(in crate::render) struct Vertex {
        position: Vec3,
        across: [f32; 2],
        colour: [f32; 4],
    }
}

pub(in crate::render) const VERTICES: wgpu::VertexBufferLayout =
    vertex_layout::<Vertex>(&wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x2, 2 => Float32x4]);

fn triangles(prism: &Prism) -> Vec<Vertex> {
    let mut ring: Vec<_> = prism.ring.iter().copied().filter(|corner| corner.is_finite()).collect();
    ring.dedup();
    if ring.first() == ring.last() {
        ring.pop();
    }
    let (has_floor, has_ceiling) = (prism.floor_m.is_finite(), prism.ceiling_m.is_finite());
    let floor_m = if has_floor { prism.floor_m } else { prism.ceiling_m.min(0.0) - OPEN_END_M };
    let ceiling_m = if has_ceiling { prism.ceiling_m } else { prism.floor_m.max(0.0) + OPEN_END_M };
    let [r, g, b] = match prism.kind {
        PrismKind::Fence => [0.05, 0.8, 0.7],
        PrismKind::KeepOut => [1.0, 0.06, 0.04],
    };
    let vertex = |at: DVec2, up_m, across, alpha| Vertex {
        position: at.extend(up_m).as_vec3(),
        across,
        colour: [r, g, b, alpha],
    };
    let corner = |i: usize| ring[i % ring.len()];
    let is_sharp =
        |i: usize| (corner(i) - corner(i - 1)).angle_to(corner(i + 1) - corner(i)).abs() > CORNER_DEG.to_radians();
    let mut vertices = Vec::new();
    for i in 1..=ring.len() {
        // Edge lines lie at 0 and 1, so a side that has none stops short of them.
        let (left, right) = (if is_sharp(i) { 0.0 } else { 0.5 }, if is_sharp(i + 1) { 1.0 } else { 0.5 });
        let [start, end] = [(corner(i), left), (corner(i + 1), right)].map(|(at, u)| {
            [vertex(at, floor_m, [u, 0.0], 1.0), vertex(at, ceiling_m, [u, 1.0], f32::from(has_ceiling))]
        });
        vertices.extend([start[0], end[0], end[1], start[0], end[1], start[1]]);
    }
    if prism.kind == PrismKind::KeepOut && has_ceiling && ring.len() >= 3 {
        let lid = geo::Polygon::new(ring.iter().map(DVec2::to_array).collect(), Vec::new()).earcut_triangulation();
        vertices.extend(lid.triangle_indices.iter().map(|&i| vertex(lid.vertices[i].into(), ceiling_m, [0.5; 2], 1.0)));
    }
    vertices
}

pub(super) struct Prisms {
    prisms: Vec<Prism>,
    pipelines: Pipelines,
    vertices: wgpu::Buffer,
    vertex_count: u32,
}

impl Prisms {
    /// Keeps the pipelines of `old`, and its vertices too if the prisms are the same.
    pub fn prepare(old: Option<Self>, gpu: &Gpu, prisms: &[Prism]) -> Self {
        let pipelines = match old {
            Some(old) if old.prisms == prisms => return old,
            Some(old) => old.pipelines,
            None => Pipelines::of(gpu, &shaders::PRISMS),
        };
        let triangles: Vec<_> = prisms.iter().flat_map(triangles).collect();
        let vertices = gpu.buffer_of("prisms", &triangles, wgpu::BufferUsages::VERTEX);
        Self { prisms: prisms.to_vec(), pipelines, vertices, vertex_count: triangles.len() as u32 }
    }

    pub fn draw(&self, pass: &mut ScenePass) {
        let buffers = &[Some(VERTICES)];
        pass.use_pipeline(&self.pipelines, &[], Pipeline { buffers, ..Pipeline::translucent() });
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.draw(0..self.vertex_count, 0..1);
        pass.draw_calls += 1;
    }
}
