//! Every integration test, in one binary so that it is linked once.

mod cli;
mod earth;
mod formation;
mod geodesy;
mod logs;
mod model;
mod render;
mod scene;
mod shows;
mod swarm;
#[cfg(feature = "viewer")]
mod viewer;

use std::path::PathBuf;

/// A file of the test data, which is not part of the repository. Tests that call this are `#[ignore]`d.
fn data(relative: &str) -> PathBuf {
    let folder = std::env::var_os("GEOSWARM_DATA").expect("set GEOSWARM_DATA to the test data's folder");
    let path = PathBuf::from(folder).join(relative);
    assert!(path.exists(), "{} is missing", path.display());
    path
}

/// One line for each warning, with the settings that it points to.
fn lines(warnings: &[geoswarm::job::Warning]) -> String {
    warnings.iter().map(|warning| format!("{warning} {:?}\n", warning.settings)).collect()
}

/// The device that all tests share. Without one they fail.
fn gpu() -> geoswarm::gpu::Gpu {
    static GPU: std::sync::OnceLock<geoswarm::gpu::Gpu> = std::sync::OnceLock::new();
    GPU.get_or_init(|| geoswarm::gpu::Gpu::headless().unwrap()).clone()
}

/// Built-in drones at a site in the Alps.
fn swarm_of(count: usize, drone: impl Fn(usize) -> geoswarm::Drone + Sync) -> geoswarm::swarm::Swarm {
    let site = geoswarm::geodesy::Geodetic::new(47.26, 11.34, 630.0).unwrap();
    let mut swarm = geoswarm::swarm::Swarm::with_builtin_drone(geoswarm::geodesy::SiteFrame::new(site));
    swarm.add_with(count, drone).unwrap();
    swarm
}
