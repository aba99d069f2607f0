//! Reading and writing shows, logs and zones.
//!
//! [`open`] reads any show or log, and [`save`] writes one. Every reader also takes [`source::Entry`]s,
//! which can be made from bytes.
//!
//! ```
//! use geoswarm::formats::{open_entries, source::Entry};
//!
//! let csv = "Time [msec],x [m],y [m],z [m],Red,Green,Blue\n0,0,0,0,255,0,0\n4000,0,0,6,0,0,255\n";
//! let entries = [Entry::from_bytes("Drone 1.csv", csv.into())];
//! let show = open_entries(&entries, &Default::default(), &Default::default())?.value;
//! assert_eq!(show.tracks[0].path.position_at(1.0).unwrap().z, 1.5);
//! # Ok::<(), geoswarm::formats::FormatError>(())
//! ```

pub mod buildings;
mod czml;
mod error;
mod formation_csv;
mod kind;
pub mod log;
mod save;
mod show_csv;
mod skyc;
pub mod source;
#[doc(hidden)]
pub mod table;
pub(crate) mod tlog;
mod values;
mod words;
mod zones;

pub use error::{Cause, FormatError};
pub use formation_csv::{FormationPoint, open_formation, read_formation};
pub use kind::{FileKind, kind_of, open, open_entries};
pub use save::{FlightFile, Saved, save};
pub use skyc::as_uploaded;
pub use values::MAX_COORDINATE_M;
pub use zones::{open_zones, read_zones};
