use crate::gpu::Gpu;

/// Where drones outside the frustum are left out. Every setting draws the same picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Culling {
    /// Draw every drone.
    Off = 0,
    /// Test spheres on the CPU, with SIMD.
    Cpu = 1,
    /// Test spheres in a compute pass.
    Gpu = 2,
}

impl Culling {
    /// Every setting.
    pub const ALL: [Self; 3] = [Self::Off, Self::Cpu, Self::Gpu];
}

/// Whether far drones are drawn more simply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Detail {
    /// Draw the full mesh of every drone.
    Off,
    /// Simplified meshes, impostors and dots, by size on screen.
    Auto,
}

/// What is done to the picture after it is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quality {
    /// One sample a pixel, straight into the picture.
    Fast,
    /// High dynamic range and bloom, and multisampling where the picture has hard edges.
    Full,
}

/// How meshes are submitted.
#[derive(Clone, Copy, Debug)]
pub enum Draws {
    /// One draw for all the drones at a level of detail.
    Instanced,
    /// For comparison: one draw of the full mesh for each slot, with the instance index that this function
    /// gives for it. It implies no culling and no levels of detail.
    PerDrone(fn(u32) -> u32),
}

/// How changed drones are sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Uploads {
    /// As planned ranges, copied into mapped memory.
    Planned {
        /// The most ranges in a frame.
        budget: usize,
    },
    /// For comparison: one queue write for each changed value.
    PerDrone,
}

/// How a [`super::Renderer`] does its work.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// Where culling runs.
    pub culling: Culling,
    /// Whether levels of detail are used.
    pub detail: Detail,
    /// Anti-aliasing and bloom.
    pub quality: Quality,
    /// How meshes are submitted.
    pub draws: Draws,
    /// How changes are sent.
    pub uploads: Uploads,
}

impl Settings {
    /// What is quick enough to be interactive on this adapter; docs/performance.md has the measurements.
    pub fn for_adapter(gpu: &Gpu) -> Self {
        Self {
            culling: Culling::Gpu,
            detail: Detail::Auto,
            quality: if gpu.is_software() { Quality::Fast } else { Quality::Full },
            draws: Draws::Instanced,
            uploads: Uploads::Planned { budget: 65_536 },
        }
    }

    /// These settings, with what [`Draws::PerDrone`] implies.
    pub(super) fn in_effect(self) -> Self {
        match self.draws {
            Draws::Instanced => self,
            Draws::PerDrone(_) => Self { culling: Culling::Off, detail: Detail::Off, ..self },
        }
    }
}
