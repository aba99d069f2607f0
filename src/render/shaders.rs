//! Every shader, and the constants that they share with Rust.

use glam::UVec2;

use super::Culling;
use crate::gpu::Gpu;
use crate::model::Impostors;
use crate::motion::MotionSegment;
use crate::swarm::{self, Trails};

/// Defines constants in Rust, and `wgsl_constants` to give them to WGSL.
macro_rules! constants {
    ($($(#[$doc:meta])* $name:ident: $kind:ty = $value:expr;)+) => {
        $($(#[$doc])* pub(super) const $name: $kind = $value;)+

        fn wgsl_constants() -> String {
            [$(format!("const {}: {} = {:?};\n", stringify!($name), stringify!($kind), $name)),+].concat()
        }
    };
}

constants! {
    /// The matrix texture's width, which is wgpu's default limit.
    PAGE_WIDTH: u32 = 8192;
    SEGMENT_TEXELS: u32 = size_of::<MotionSegment>() as u32 / 16;
    /// In the address of a segment of motion, above its slot.
    FIRST_BANK_BIT: u32 = 1 << 30;
    /// Buckets run from far to near: the crowd, specks, dots, four bands of impostors, then meshes from coarse to full.
    CROWD_BUCKET: u32 = 0;
    SPECK_BUCKET: u32 = CROWD_BUCKET + 1;
    DOT_BUCKET: u32 = SPECK_BUCKET + 1;
    FIRST_IMPOSTOR_BUCKET: u32 = DOT_BUCKET + 1;
    BUCKETS: u32 = 13;
    /// The crowd's tiles, and where each part of its buffer starts, in words: see `shaders/common/crowd.wgsl`.
    TILE_SIDE: u32 = 16;
    MAX_TILES: u32 = 16_384;
    TILE_LIST: u32 = 4;
    TILE_FLAGS: u32 = TILE_LIST + MAX_TILES;
    TILE_COUNTS: u32 = TILE_FLAGS + MAX_TILES;
    CELLS: u32 = TILE_COUNTS + 2 * MAX_TILES;
    CELL_WORDS: u32 = 5;
    /// How far a glow or ring may reach past a drone's sphere, and so how near the picture culling keeps drones.
    MARGIN_PX: f32 = 16.0;
    /// The workgroup size of the passes that have a thread for each drone.
    DRONE_THREADS: u32 = 128;
    /// The sort counts drones in chunks of 32, with four threads each, and chunks in segments.
    CLASSIFY_THREADS: u32 = 64;
    SCAN_THREADS: u32 = 128;
    CHUNKS_PER_THREAD: u32 = 8;
    CHUNKS_PER_SEGMENT: u32 = SCAN_THREADS * CHUNKS_PER_THREAD;
    MAX_SEGMENTS: u32 = (crate::MAX_DRONES as u32).div_ceil(32 * CHUNKS_PER_SEGMENT);
    /// The sky dome's grid.
    SECTORS: u32 = 96;
    RINGS: u32 = 20;
    CULL_ON_CPU: u32 = Culling::Cpu as u32;
    CULL_ON_GPU: u32 = Culling::Gpu as u32;
    HIGHLIGHT: u32 = swarm::HIGHLIGHT;
    TRAIL_POINTS: u32 = Trails::POINTS as u32;
    /// In floats, because naga fails on a converted constant's `.x` in a stage with an override.
    VIEW_COLUMNS: f32 = Impostors::AZIMUTHS as f32;
    VIEW_ROWS: f32 = Impostors::ELEVATIONS as f32;
    CELL_PX: f32 = Impostors::CELL_PX as f32;
}

/// The size of a texture with one texel for each of `count` drones.
pub(super) fn pages_for(count: usize) -> UVec2 {
    let count = count.max(1) as u32;
    UVec2::new(count.min(PAGE_WIDTH), count.div_ceil(PAGE_WIDTH))
}

/// Runs a thread for each item, which `item_of` numbers. One row of workgroups could not hold them all.
pub(super) fn dispatch_items(pass: &mut wgpu::ComputePass, items: u32) {
    pass.dispatch_workgroups(2, items.div_ceil(2 * DRONE_THREADS), 1);
}

/// Some files of `shaders/`, joined.
pub(crate) struct Shader {
    pub name: &'static str,
    files: &'static str,
}

impl Shader {
    pub fn source(&self) -> String {
        wgsl_constants() + self.files
    }

    pub fn compile(&self, gpu: &Gpu) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(self.source().into());
        gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(self.name), source })
    }
}

macro_rules! shaders {
    ($($name:ident = $($file:literal)+;)+) => {
        $(pub(crate) const $name: Shader = Shader {
            name: stringify!($name),
            files: concat!($(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $file, ".wgsl"))),+),
        };)+

        #[cfg(test)]
        pub(super) const ALL: &[Shader] = &[$($name),+];
    };
}

shaders! {
    UPLOAD = "common/frame" "common/instance" "common/store_matrix" "upload";
    STORE_SEGMENTS = "common/frame" "common/instance" "common/segment" "store_segments";
    PLAY_SEGMENTS = "common/frame" "common/instance" "common/segment" "common/store_matrix" "play_segments";
    SORT = "common/frame" "common/lighting" "common/instance" "common/detail" "common/crowd" "sum" "sort";
    DENSITY = "common/frame" "common/lighting" "common/instance" "common/detail" "common/crowd" "density";
    CROWD = "common/frame" "common/lighting" "common/instance" "common/detail" "common/crowd" "crowd";
    MESH = "common/frame" "common/lighting" "common/instance" "common/detail" "common/drawn" "mesh";
    IMPOSTOR = "common/frame" "common/lighting" "common/instance" "common/detail" "common/drawn" "impostor";
    SPRITE = "common/frame" "common/lighting" "common/instance" "common/detail" "common/drawn" "sprite";
    TRAIL = "common/frame" "common/lighting" "common/instance" "common/detail" "common/drawn" "trail";
    SKY = "common/frame" "common/lighting" "sky";
    GROUND = "common/frame" "common/lighting" "earth/air" "earth/ground";
    BUILDINGS = "common/frame" "common/lighting" "earth/air" "earth/buildings";
    PRISMS = "common/frame" "common/lighting" "earth/prisms";
    BLOOM = "bloom";
    PICTURE = "viewer/picture";
}
