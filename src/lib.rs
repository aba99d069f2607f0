//! Draws a drone swarm at its true place on Earth.

mod drone;
pub mod files;
pub mod formation;
pub mod formats;
pub mod geodesy;
pub mod job;
pub mod live;
pub mod model;
pub mod safety;
pub mod show;
pub mod tiles;

pub use drone::{Drone, MAX_DRONES};
