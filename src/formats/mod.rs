//! Reading and writing shows, logs and zones.

pub mod buildings;
mod czml;
mod error;
pub mod log;
pub mod source;
pub mod table;
pub(crate) mod tlog;

pub use error::{Cause, FormatError};
