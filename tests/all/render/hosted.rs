//! Drawing on a device that another program has opened.

use geoswarm::Drone;
use geoswarm::camera::Camera;
use geoswarm::gpu::{Gpu, GpuError};
use geoswarm::render::{Quality, Renderer, Shot};
use glam::{DVec3, UVec2};

fn hosted(required_limits: wgpu::Limits) -> Result<Gpu, GpuError> {
    // Not the other tests' adapter: on OpenGL, all of an adapter's devices share one context.
    let adapter = Gpu::headless().unwrap().adapter;
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    Gpu::from_device(adapter, device, queue)
}

#[test]
fn a_hosts_device_draws_what_ours_does_unless_its_limits_are_too_low() {
    let usual = crate::gpu().device.limits();
    let swarm = crate::swarm_of(5, |index| Drone::at(DVec3::X * index as f64).lit([255, 0, 0]));
    let shot = Shot::new(&swarm, Camera::look_at(DVec3::splat(3.0), DVec3::X), UVec2::new(96, 64));
    let mut renderer = Renderer::new(&hosted(usual.clone()).unwrap());
    renderer.settings.quality = Quality::Fast;
    let (picture, _) = super::draw(&mut renderer, &shot);
    assert!(super::ink(&picture) > 1.0 && picture == super::draw(&mut super::renderer(), &shot).0);

    let refusal = hosted(wgpu::Limits { max_storage_buffers_per_shader_stage: 4, ..usual }).unwrap_err();
    assert!(refusal.to_string().contains("max_storage_buffers_per_shader_stage"), "{refusal}");
}

#[test]
fn default_limits_hold_four_million_drones_and_more_are_refused_by_name() {
    let mut renderer =
        Renderer::new(&hosted(wgpu::Limits::default().or_worse_values_from(&crate::gpu().device.limits())).unwrap());
    let limit = renderer.max_drones();
    assert!((4_000_000..geoswarm::MAX_DRONES).contains(&limit));
    let swarm = crate::swarm_of(limit + 1, |_| Drone::ABSENT);
    let refusal = renderer.render(&Shot::new(&swarm, Camera::look_at(DVec3::ONE, DVec3::X), UVec2::ONE)).unwrap_err();
    assert!(refusal.to_string().ends_with(&format!("device's limit of {limit}")), "{refusal}");
}
