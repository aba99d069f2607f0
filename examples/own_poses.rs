//! Feeds a swarm with poses of its own and writes a picture: `cargo run --release --example own_poses`.

use std::f64::consts::TAU;

use geoswarm::Drone;
use geoswarm::camera::Camera;
use geoswarm::geodesy::{Geodetic, SiteFrame};
use geoswarm::gpu::Gpu;
use geoswarm::render::{Quality, Renderer, Scenery, Shot};
use geoswarm::swarm::Swarm;
use glam::{DVec3, UVec2};

const COUNT: usize = 600;

/// Drone `index` of a turning helix, in metres east, north and up of the site.
fn helix(index: usize, time_s: f64) -> Drone {
    let share = index as f64 / COUNT as f64;
    let angle = 9.0 * TAU * share + 0.2 * time_s;
    let position = DVec3::new(angle.cos(), angle.sin(), 0.0) * (45.0 - 25.0 * share) + DVec3::Z * (15.0 + 70.0 * share);
    Drone::at(position).facing(-angle.to_degrees() as f32).lit([
        (255.0 * share) as u8,
        60,
        (255.0 * (1.0 - share)) as u8,
    ])
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut swarm = Swarm::with_builtin_drone(SiteFrame::new(Geodetic::new(47.2602, 11.3440, 630.0)?));
    let ids = swarm.add_with(COUNT, |index| helix(index, 0.0))?.to_vec();

    let mut renderer = Renderer::new(&Gpu::headless()?);
    renderer.settings.quality = Quality::Full;
    let (scenery, camera) = (Scenery::default(), Camera::look_at(DVec3::new(0.0, -135.0, 2.0), DVec3::Z * 42.0));
    for frame in 0..3 {
        let updates: Vec<_> = ids.iter().enumerate().map(|(index, &id)| (id, helix(index, f64::from(frame)))).collect();
        swarm.update_many(&updates)?;
        let dusk = DVec3::new(-0.6, 0.8, -0.08);
        renderer.render(&Shot {
            scenery: Some(&scenery),
            to_sun: dusk,
            ..Shot::new(&swarm, camera, UVec2::new(1280, 720))
        })?;
    }

    renderer.read_picture()?.wait()?.save("own_poses.png")?;
    println!("wrote own_poses.png: {:?}", renderer.finish()?);
    Ok(())
}
