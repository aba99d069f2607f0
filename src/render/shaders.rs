//! Every shader, and the constants that they share with Rust.

use super::Culling;
use crate::gpu::Gpu;
use crate::model::Impostors;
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
    /// Buckets run from far to near: specks, dots, four bands of impostors, then meshes from coarse to full.
    DOT_BUCKET: u32 = 1;
    FIRST_IMPOSTOR_BUCKET: u32 = 2;
    BUCKETS: u32 = 12;
    /// How far a glow or ring may reach past a drone's sphere, and so how near the picture culling keeps drones.
    MARGIN_PX: f32 = 16.0;
    /// The workgroup size of the passes that have a thread for each drone.
    DRONE_THREADS: u32 = 128;
    /// The sort counts drones in chunks of 32, with four threads each, and chunks in segments.
    CLASSIFY_THREADS: u32 = 64;
    SCAN_THREADS: u32 = 128;
    CHUNKS_PER_THREAD: u32 = 8;
    CHUNKS_PER_SEGMENT: u32 = SCAN_THREADS * CHUNKS_PER_THREAD;
    MAX_SEGMENTS: u32 = 128;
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
    UPLOAD = "common/frame" "common/instance" "upload";
    SORT = "common/frame" "common/lighting" "common/instance" "common/detail" "sort";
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
