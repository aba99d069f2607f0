//! The graphics device, and short ways to make what every pass needs from it.

mod bindings;
mod pipeline;
mod readback;
mod resources;

use std::sync::{Arc, OnceLock};

pub(crate) use bindings::{Binding, Bound};
pub(crate) use pipeline::{Attachments, Pipeline, vertex_layout};
pub(crate) use readback::Readback;
pub(crate) use resources::write_image;

/// Enough for [`MAX_DRONES`](crate::MAX_DRONES). All other limits are wgpu's defaults.
const LARGEST_BUFFER_BYTES: u64 = 512 << 20;

/// Why nothing can be drawn.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GpuError {
    /// No adapter can run compute shaders and indirect draws.
    #[error(
        "no graphics driver with Vulkan, Metal, DirectX 12 or OpenGL 4.3 was found: install your GPU's driver \
         (on Debian or Ubuntu: apt install mesa-vulkan-drivers)"
    )]
    NoDriver,
    /// The adapter gave no device.
    #[error("the graphics device could not be opened: {0}")]
    Refused(String),
    /// The device was lost or ran out of memory. Make a new [`Gpu`] and renderer; scenes are unharmed.
    #[error("the graphics device failed: {0}")]
    Failed(String),
}

/// An open graphics device. Clones share it.
#[derive(Clone, Debug)]
pub struct Gpu {
    /// The adapter that the device is on.
    pub adapter: wgpu::Adapter,
    /// The device.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
    failure: Arc<OnceLock<String>>,
}

impl Gpu {
    /// The best device of this machine, with no window.
    pub fn headless() -> Result<Self, GpuError> {
        Self::open(wgpu::InstanceDescriptor::new_without_display_handle, |_| Some(None)).map(|(gpu, _)| gpu)
    }

    /// The best device that can draw to the surface that `surface_on` makes, if it makes one.
    /// `WGPU_BACKEND` and `WGPU_ADAPTER_NAME` narrow the choice.
    pub fn open(
        descriptor: impl Fn() -> wgpu::InstanceDescriptor,
        surface_on: impl Fn(&wgpu::Instance) -> Option<Option<wgpu::Surface<'static>>>,
    ) -> Result<(Self, Option<wgpu::Surface<'static>>), GpuError> {
        let allowed = wgpu::Backends::from_env().unwrap_or_default();
        let wanted = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default().to_lowercase();
        let best_of = |backends| {
            // Without wgpu's default flags, which would check our own indirect draws in an extra pass.
            let flags = wgpu::InstanceFlags::empty().with_env();
            let instance =
                wgpu::Instance::new(wgpu::InstanceDescriptor { backends: backends & allowed, flags, ..descriptor() });
            let surface = surface_on(&instance)?;
            let adapters = pollster::block_on(instance.enumerate_adapters(backends));
            let suits = |adapter: &wgpu::Adapter| {
                adapter.get_info().name.to_lowercase().contains(&wanted)
                    && surface.as_ref().is_none_or(|s| adapter.is_surface_supported(s))
            };
            Some((adapters.into_iter().filter(is_usable).filter(suits).min_by_key(slowness)?, surface))
        };
        // Starting OpenGL takes long, so it is tried only where nothing else is there.
        let found = best_of(wgpu::Backends::PRIMARY).or_else(|| best_of(wgpu::Backends::GL));
        let (adapter, surface) = found.ok_or(GpuError::NoDriver)?;
        log::info!("drawing on {:?}", adapter.get_info());
        Ok((Self::on(adapter)?, surface))
    }

    /// Draws on a host program's device, which needs wgpu's default limits. The host keeps its own handlers for errors
    /// and for a lost device, so [`Gpu::health`] learns of neither.
    pub fn from_device(adapter: wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Result<Self, GpuError> {
        let mut lacking = Vec::new();
        let needed = wgpu::Limits::default().or_worse_values_from(&adapter.limits());
        needed.check_limits_with_fail_fn(&device.limits(), false, |name, _, _| lacking.push(name));
        if !is_usable(&adapter) {
            Err(GpuError::NoDriver)
        } else if !lacking.is_empty() {
            Err(GpuError::Refused(format!("these of its limits are under wgpu's defaults: {}", lacking.join(", "))))
        } else {
            Ok(Self { adapter, device, queue, failure: Arc::default() })
        }
    }

    fn on(adapter: wgpu::Adapter) -> Result<Self, GpuError> {
        let roomy = wgpu::Limits {
            max_buffer_size: LARGEST_BUFFER_BYTES,
            max_storage_buffer_binding_size: LARGEST_BUFFER_BYTES,
            ..Default::default()
        };
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features()
                & (wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::RG11B10UFLOAT_RENDERABLE),
            required_limits: roomy.or_worse_values_from(&adapter.limits()),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).map_err(|e| GpuError::Refused(e.to_string()))?;
        let failure = Arc::new(OnceLock::new());
        let (on_loss, on_error) = (failure.clone(), failure.clone());
        device.set_device_lost_callback(move |_, cause| _ = on_loss.set(format!("it was lost. {cause}")));
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            log::error!("{error}");
            _ = on_error.set(error.to_string().split_whitespace().collect::<Vec<_>>().join(" "));
        }));
        Ok(Self { adapter, device, queue, failure })
    }

    /// The adapter's name and graphics API.
    pub fn name(&self) -> String {
        let info = self.adapter.get_info();
        format!("{} ({})", info.name, info.backend)
    }

    /// Whether the CPU does the drawing.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Fails for good once the device has been lost or has refused any work.
    pub fn health(&self) -> Result<(), GpuError> {
        self.failure.get().map_or(Ok(()), |cause| Err(GpuError::Failed(cause.clone())))
    }

    /// Waits for one submission, or for all.
    pub(crate) fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<(), GpuError> {
        let waited = self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None });
        self.health()?;
        waited.map(drop).map_err(|error| GpuError::Failed(error.to_string()))
    }

    /// Collects finished work without waiting.
    pub(crate) fn poll(&self) -> Result<(), GpuError> {
        _ = self.device.poll(wgpu::PollType::Poll);
        self.health()
    }
}

fn is_usable(adapter: &wgpu::Adapter) -> bool {
    use wgpu::DownlevelFlags as Flags;
    let needs = Flags::COMPUTE_SHADERS | Flags::INDIRECT_EXECUTION | Flags::VERTEX_STORAGE;
    adapter.get_downlevel_capabilities().flags.contains(needs)
}

fn slowness(adapter: &wgpu::Adapter) -> u8 {
    match adapter.get_info().device_type {
        wgpu::DeviceType::DiscreteGpu => 0,
        wgpu::DeviceType::IntegratedGpu => 1,
        wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
        wgpu::DeviceType::Cpu => 3,
    }
}
