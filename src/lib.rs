//! Draws a drone swarm at its true place on Earth.

pub mod bench;
pub mod camera;
pub mod cli;
pub mod cull;
mod drone;
pub mod export;
pub mod files;
pub mod formation;
pub mod formats;
pub mod geodesy;
pub mod gpu;
pub mod job;
pub mod live;
pub mod model;
pub mod render;
pub mod safety;
pub mod scene;
pub mod show;
pub mod swarm;
pub mod tiles;
#[cfg(feature = "viewer")]
pub mod viewer;

pub use drone::{Drone, MAX_DRONES};
