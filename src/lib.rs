//! Draws a drone swarm at its true place on Earth.
//!
//! ```no_run
//! use geoswarm::glam::{DVec3, UVec2};
//! use geoswarm::render::{Renderer, Scenery, Shot};
//! use geoswarm::{Drone, camera::Camera, geodesy::{Geodetic, SiteFrame}, gpu::Gpu, swarm::Swarm};
//!
//! let mut swarm = Swarm::with_builtin_drone(SiteFrame::new(Geodetic::new(47.26, 11.34, 630.0)?));
//! swarm.add_with(20, |i| Drone::at(DVec3::new(4.0 * i as f64 - 38.0, 0.0, 20.0)).lit([255, 40, 0]))?;
//!
//! let camera = Camera::look_at(DVec3::new(0.0, -70.0, 2.0), DVec3::Z * 20.0);
//! let mut renderer = Renderer::new(&Gpu::headless()?);
//! renderer.render(&Shot { scenery: Some(&Scenery::default()), ..Shot::new(&swarm, camera, UVec2::new(1280, 720)) })?;
//! renderer.read_picture()?.wait()?.save("swarm.png")?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! - A [`swarm::Swarm`] holds the drones of one moment. Move them with `update_all` or `update_many`.
//! - A [`render::Renderer`] draws it, and sends the GPU only what has changed.
//! - A [`show::Show`] holds whole flights. [`formation`] plans one, [`formats`] reads and writes them, and
//!   [`safety`] checks them. None of these needs a GPU.
//! - A [`scene::Scene`] puts all of that together, as the window and the command line do.
//!
//! Without its default features it has no window, command line, network or database; `Cargo.toml` lists them.
//! Diagnostics go to the `log` crate.

// What only the program or the window calls is not gated item by item.
#![cfg_attr(not(all(feature = "cli", feature = "viewer")), allow(dead_code, unused_imports))]

#[macro_use]
mod wgsl_struct;

// These are public only for the program, the tests and the benchmarks.
#[cfg(feature = "desktop")]
#[doc(hidden)]
pub mod bench;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod cull;

pub mod camera;
mod drone;
pub mod export;
mod files;
pub mod formation;
pub mod formats;
pub mod geodesy;
pub mod gpu;
pub mod job;
#[cfg(feature = "live")]
pub mod live;
pub mod model;
mod motion;
pub mod render;
pub mod safety;
pub mod scene;
pub mod show;
mod srgb;
pub mod swarm;
pub mod tiles;
#[cfg(feature = "viewer")]
pub mod viewer;

pub use drone::{Drone, MAX_DRONES};
// These crates' types are part of the API.
pub use {glam, image, wgpu};
