//! Loading models and making drones of them.

mod airframe;
mod bad_files;
pub mod draft;
mod impostors;
mod loading;
mod mipmaps;
mod samples;
mod witness;
