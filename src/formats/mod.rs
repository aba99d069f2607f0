//! Reading and writing shows, logs and zones.

mod error;
pub mod log;
pub mod source;
pub mod table;

pub use error::{Cause, FormatError};
