//! Live fleets: MAVLink over UDP, and lines of JSON from any simulator.
//!
//! ```
//! use geoswarm::geodesy::{Geodetic, SiteFrame};
//! use geoswarm::live::{Fleet, LiveOptions};
//!
//! let site = SiteFrame::new(Geodetic::new(47.26, 11.34, 630.0)?);
//! let lines = r#"{"id": "scout", "enu": [10, 0, 25]}"#.as_bytes();
//! let mut fleet = Fleet::start(LiveOptions { lines: Some(Box::new(lines)), ..Default::default() }, &site)?;
//! while !fleet.has_ended() {
//!     fleet.poll(&site); // Once a frame.
//! }
//! assert_eq!(fleet.drones()[0].position.z, 25.0);
//! assert_eq!(fleet.status(0).unwrap().name, "scout");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod close_pairs;
mod fleet;
mod hub;
mod lines;
mod listen;
mod record;
mod udp;
mod vehicle;

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

pub use close_pairs::{ClosePair, MAX_CLOSE_PAIRS};
pub use fleet::{Fleet, LiveOptions, Status};
pub use hub::Counters;
pub use lines::{MAX_ID_BYTES, MAX_LINE_BYTES};
pub use listen::Listen;

/// The most vehicles of a live fleet. Updates with further ids are counted and skipped.
pub const MAX_VEHICLES: usize = 100_000;
/// The most UDP ports of a live fleet.
pub const MAX_PORTS: usize = 512;
/// A vehicle is stale when its last position is this old.
pub const STALE_AFTER: Duration = Duration::from_secs(3);

/// Why a fleet could not be started or recorded.
#[derive(Debug, thiserror::Error)]
pub enum LiveError {
    /// The text is not `[ADDRESS:]PORT[-PORT]`.
    #[error(
        "{0:?} is not a port such as 14550, a range such as 14550-14559, or either after an IP address and a colon"
    )]
    Address(String),
    /// There are more than [`MAX_PORTS`] ports.
    #[error("more than the limit of {MAX_PORTS} ports")]
    TooManyPorts,
    /// A port could not be opened.
    #[error("cannot listen on {0}: {1}")]
    Listen(SocketAddr, io::Error),
    /// The recording would replace a file.
    #[error("{0} exists, and a recording never replaces a file")]
    RecordingExists(PathBuf),
    /// The recording would not open again under this name.
    #[error("{0}: a recording is a table, so its name must end in .csv")]
    RecordingName(PathBuf),
    /// The recording could not be written. What was written before still opens.
    #[error("cannot record to {0}: {1}")]
    Record(PathBuf, io::Error),
    /// The system refused a thread.
    #[error("cannot start receiving: {0}")]
    Thread(io::Error),
}
