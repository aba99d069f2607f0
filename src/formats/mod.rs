//! The formats module.

pub mod log;
