//! Recorded positions: CSV, CZML and MAVLink `.tlog`, on one timeline.

mod options;

pub use options::{LengthUnit, LogAxes, LogDatum, LogOptions, TimeUnit};
