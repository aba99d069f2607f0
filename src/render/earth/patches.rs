//! The ground: one instanced draw for the patches that share a mesh size and textures.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::{Arc, Weak};

use glam::{Vec2, Vec3, Vec4};
use lru::LruCache;
use wgpu::BufferUsages;

use super::padded;
use crate::gpu::{Binding, Bound, Gpu, Pipeline, vertex_layout};
use crate::model::Mipmaps;
use crate::render::pass::{Pipelines, ScenePass};
use crate::render::whole_earth::WholeEarth;
use crate::render::{Scenery, Shot, shaders};
use crate::tiles::{Chosen, Ground, MAX_PATCHES, MESH_CELLS, MeshId, Terrain, Tile, mesh_indices};

const KEPT_MESHES: NonZeroUsize = NonZeroUsize::new(2 * MAX_PATCHES).unwrap();
/// The grid is gone when the camera is this far from the site.
const GRID_RANGE_M: f64 = 200_000.0;

wgsl_struct! {
    pub(in crate::render) struct Globe {
        enu_from_ecef: [Vec4; 3],
        eye: Vec2,
        grid_radius_m: f32,
        grid_strength: f32,
        picture_share: f32,
        padding: [f32; 3],
    }
}

wgsl_struct! {
    pub(in crate::render) struct Instance {
        centre_from_eye: Vec3,
        skirt_m: f32,
        centre_in_ecef: Vec3,
        vertices: [u32; 2],
        imagery: Vec3,
        normals: Vec3,
    }
}

pub(in crate::render) const INSTANCES: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    step_mode: wgpu::VertexStepMode::Instance,
    ..vertex_layout::<Instance>(
        &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32, 2 => Float32x3, 3 => Uint32x2, 4 => Float32x3, 5 => Float32x3],
    )
};

struct Batch {
    /// Imagery, then normals.
    textures: [Bound; 2],
    detail: usize,
    has_grid: bool,
    instances: Range<u32>,
}

pub(super) struct Patches {
    pipelines: Pipelines,
    /// Whether the picture of the whole Earth, imagery and terrain are drawn.
    features: [bool; 3],
    indices: wgpu::Buffer,
    index_ranges: [Range<u32>; MESH_CELLS.len()],
    instances: wgpu::Buffer,
    shared: Shared,
    bound: Bound,
    /// Transparent imagery and level normals, for patches that have no tile.
    blanks: [Bound; 2],
    whole_earth: WholeEarth,
    /// By each tile's address, for as long as the ground keeps the tile.
    textures: HashMap<usize, (Weak<Tile>, Bound)>,
    /// What the meshes were made for: the terrain, and the level of ground that has none.
    surface: (Option<Terrain>, f64),
    meshes: LruCache<MeshId, Vec<[f32; 4]>>,
    /// Each mesh's first vertex in the vertex buffer.
    uploaded: HashMap<MeshId, u32>,
    uploaded_vertices: usize,
    batches: Vec<Batch>,
}

/// Bind group 1.
struct Shared {
    globe: wgpu::Buffer,
    vertices: wgpu::Buffer,
    whole_earth: wgpu::TextureView,
    sampler: wgpu::Sampler,
}

impl Shared {
    fn bind(&self, gpu: &Gpu) -> Bound {
        use Binding::{Image, Read, Sampler, Uniform};
        let bindings = [Uniform(&self.globe), Read(&self.vertices), Image(&self.whole_earth), Sampler(&self.sampler)];
        gpu.bind(wgpu::ShaderStages::VERTEX_FRAGMENT, &bindings)
    }
}

impl Patches {
    pub fn new(gpu: &Gpu) -> Self {
        let mut indices = Vec::new();
        let index_ranges = MESH_CELLS.map(|cells| {
            let start = indices.len() as u32;
            indices.extend(mesh_indices(cells));
            start..indices.len() as u32
        });
        let blanks = [[0; 4], [128, 128, 255, 255]]
            .map(|texel| Mipmaps::new(image::RgbaImage::from_pixel(1, 1, texel.into()), false));
        // Ground is mostly seen at a slant, but filtering for that makes lavapipe forty times slower.
        let anisotropy_clamp = if gpu.is_software() { 1 } else { 4 };
        let sampler =
            gpu.device.create_sampler(&wgpu::SamplerDescriptor { anisotropy_clamp, ..gpu.smooth_filtering() });
        let shared = Shared {
            globe: gpu.buffer("globe", size_of::<Globe>(), BufferUsages::UNIFORM),
            vertices: gpu.buffer("ground", 0, BufferUsages::STORAGE),
            whole_earth: gpu.image("whole Earth", &blanks[0]),
            sampler,
        };
        Self {
            pipelines: Pipelines::of(gpu, &shaders::GROUND),
            features: [false; 3],
            indices: gpu.buffer_of("ground", &indices, BufferUsages::INDEX),
            index_ranges,
            instances: gpu.buffer("patches", MAX_PATCHES * size_of::<Instance>(), BufferUsages::VERTEX),
            bound: shared.bind(gpu),
            shared,
            blanks: blanks.map(|picture| tile_texture(gpu, &picture)),
            whole_earth: WholeEarth::default(),
            textures: HashMap::new(),
            surface: (None, 0.0),
            meshes: LruCache::new(KEPT_MESHES),
            uploaded: HashMap::new(),
            uploaded_vertices: 0,
            batches: Vec::new(),
        }
    }

    pub fn prepare(&mut self, gpu: &Gpu, shot: &Shot, scenery: &Scenery, chosen: &[Chosen]) {
        let (site, eye, eye_height_m, ground) =
            (shot.swarm.site(), shot.camera.eye, shot.eye_height_m(), &scenery.ground);
        let surface = (ground.terrain().cloned(), site.origin().height_m);
        if self.surface != surface {
            self.meshes.clear();
            self.uploaded.clear();
            (self.surface, self.uploaded_vertices) = (surface, 0);
        }
        self.textures.retain(|_, (tile, _)| tile.strong_count() > 0);
        if let Some(picture) = self.whole_earth.poll(eye_height_m, ground.waker()) {
            self.shared.whole_earth = gpu.image("whole Earth", &picture);
            self.bound = self.shared.bind(gpu);
        }
        let picture_share = self.whole_earth.share(eye_height_m);
        self.features = [picture_share > 0.0, ground.imagery().is_some(), ground.terrain().is_some()];
        let nearness = (1.0 - eye.length() / GRID_RANGE_M).max(0.0) as f32;
        let globe = Globe {
            enu_from_ecef: padded(site.ecef_from_enu_axes().transpose()),
            eye: eye.truncate().as_vec2(),
            grid_radius_m: (250.0 + eye.length() * if ground.terrain().is_some() { 0.25 } else { 1.6 }) as f32,
            grid_strength: if scenery.grid { nearness * nearness } else { 0.0 },
            picture_share,
            padding: [0.0; 3],
        };
        gpu.queue.write_buffer(&self.shared.globe, 0, bytemuck::bytes_of(&globe));
        self.upload_meshes(gpu, ground, chosen);
        let origin = site.origin().to_ecef();

        // Batches go in the order of their nearest patches, so that most hidden ground is never shaded.
        let has_grid = |patch: &Chosen| {
            globe.grid_strength > 0.0 && patch.shape.offset_to(origin).truncate().length() < globe.grid_radius_m.into()
        };
        let kind = |patch: &Chosen| (patch.imagery, patch.mesh.terrain, patch.mesh.detail, has_grid(patch));
        let nearest: HashMap<_, _> = chosen.iter().enumerate().rev().map(|(rank, patch)| (kind(patch), rank)).collect();
        let mut ordered: Vec<_> = chosen.iter().collect();
        ordered.sort_by_cached_key(|patch| nearest[&kind(patch)]);
        let mut instances = Vec::with_capacity(chosen.len());
        self.batches.clear();
        for alike in ordered.chunk_by(|a, b| kind(a) == kind(b)) {
            let first = instances.len() as u32;
            instances.extend(alike.iter().map(|patch| {
                let [imagery, normals] =
                    ground.tiles(patch).map(|texture| texture.map_or(Vec3::ZERO, |(_, part)| part));
                Instance {
                    centre_from_eye: (site.enu_from_ecef(patch.shape.centre) - eye).as_vec3(),
                    skirt_m: patch.shape.skirt_m as f32,
                    centre_in_ecef: patch.shape.centre.as_vec3(),
                    vertices: [self.uploaded[&patch.mesh], MESH_CELLS[patch.mesh.detail] as u32 + 1],
                    imagery,
                    normals,
                }
            }));
            let tiles = ground.tiles(alike[0]);
            let textures = [0, 1].map(|i| match tiles[i] {
                Some((tile, _)) => self.texture_of(gpu, tile),
                None => self.blanks[i].clone(),
            });
            self.batches.push(Batch {
                textures,
                detail: alike[0].mesh.detail,
                has_grid: has_grid(alike[0]),
                instances: first..instances.len() as u32,
            });
        }
        gpu.queue.write_buffer(&self.instances, 0, bytemuck::cast_slice(&instances));
    }

    fn texture_of(&mut self, gpu: &Gpu, tile: &Arc<Tile>) -> Bound {
        let upload = || (Arc::downgrade(tile), tile_texture(gpu, &tile.picture));
        self.textures.entry(Arc::as_ptr(tile).addr()).or_insert_with(upload).1.clone()
    }

    /// New meshes go at the buffer's end. When it is full it starts again with those in view.
    fn upload_meshes(&mut self, gpu: &Gpu, ground: &Ground, chosen: &[Chosen]) {
        const VERTEX_BYTES: usize = size_of::<[f32; 4]>();
        let bytes = |patch: &Chosen| (MESH_CELLS[patch.mesh.detail] + 1).pow(2) * VERTEX_BYTES;
        let new_bytes: usize = chosen.iter().filter(|patch| !self.uploaded.contains_key(&patch.mesh)).map(bytes).sum();
        let capacity = self.shared.vertices.size() as usize;
        if self.uploaded_vertices * VERTEX_BYTES + new_bytes > capacity {
            self.uploaded.clear();
            self.uploaded_vertices = 0;
            let roomy = (2 * chosen.iter().map(bytes).sum::<usize>()).next_power_of_two();
            if roomy > capacity {
                self.shared.vertices = gpu.buffer("ground", roomy, BufferUsages::STORAGE);
                self.bound = self.shared.bind(gpu);
            }
        }
        let mut new = Vec::new();
        for patch in chosen {
            self.uploaded.entry(patch.mesh).or_insert_with(|| {
                let start = self.uploaded_vertices + new.len();
                new.extend_from_slice(self.meshes.get_or_insert(patch.mesh, || ground.vertices(patch, self.surface.1)));
                start as u32
            });
        }
        let offset = self.uploaded_vertices * VERTEX_BYTES;
        gpu.queue.write_buffer(&self.shared.vertices, offset as u64, bytemuck::cast_slice(&new));
        self.uploaded_vertices += new.len();
    }

    pub fn draw(&self, pass: &mut ScenePass) {
        let buffers = &[Some(INSTANCES)];
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
        pass.set_vertex_buffer(0, self.instances.slice(..));
        for Batch { textures: [imagery, normals], detail, has_grid, instances } in &self.batches {
            let [globe, pictures, terrain] = self.features;
            let flags =
                [("HAS_GLOBE", globe), ("HAS_IMAGERY", pictures), ("HAS_TERRAIN", terrain), ("HAS_GRID", *has_grid)];
            let constants = &flags.map(|(name, on)| (name, f64::from(on)));
            let pipeline = Pipeline { buffers, constants, cull: Some(wgpu::Face::Back), ..Pipeline::default() };
            pass.use_pipeline(&self.pipelines, &[&self.bound, imagery, normals], pipeline);
            pass.draw_indexed(self.index_ranges[*detail].clone(), 0, instances.clone());
        }
        pass.draw_calls += self.batches.len();
    }
}

fn tile_texture(gpu: &Gpu, picture: &Mipmaps) -> Bound {
    gpu.bind(wgpu::ShaderStages::FRAGMENT, &[Binding::Image(&gpu.image("tile", picture))])
}
