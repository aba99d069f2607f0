//! The safety check: closest approaches in continuous time, heights, speeds, and clearance to the surroundings.
//!
//! ```
//! use geoswarm::job::Progress;
//! use geoswarm::safety::{Kind, Options, check};
//! use geoswarm::show::{Show, Track};
//! use glam::DVec3;
//!
//! let mut show = Show::default();
//! for start in [DVec3::new(-20.0, 0.0, 10.0), DVec3::new(0.0, -20.0, 11.0)] {
//!     let mut track = Track::default();
//!     track.path.line_to(0.0, start);
//!     track.path.line_to(8.0, start * DVec3::new(-1.0, -1.0, 1.0));
//!     show.tracks.push(track);
//! }
//! let report = check(&show, &Options::default(), &Progress::default())?;
//! assert_eq!(report.violations[0].kind, Kind::Separation);
//! assert!((report.min_separation.unwrap().m - 1.0).abs() < 1e-3);
//! # Ok::<(), geoswarm::safety::CheckError>(())
//! ```

mod clearance;
mod limits;
mod motion;
mod polynomial;
mod report;
mod separation;
mod summary;
mod timeline;
mod tree;
mod vertical;
mod violation;
mod zone;

pub use clearance::{Clearance, Clearances, Envelope, GroundHeight, Surroundings};
pub use limits::{Limit, LimitSource, Limits, Options};
pub use report::{CheckedSite, Closest, MAX_LISTED_VIOLATIONS, Peak, Report, Series};
pub use separation::MAX_CLOSE_PAIRS;
pub use summary::Finding;
pub use violation::{Kind, Violation};
pub use zone::{Zone, ZoneRole};

use crate::job::{Cancelled, Progress};
use crate::show::Show;
use timeline::Timeline;
use vertical::Vertical;

/// Why a check gave no answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CheckError {
    /// A limit is negative or not a number.
    #[error("the limit on {0} is {1}; it must be a number, 0 or more")]
    Limit(&'static str, f64),
    /// Zones are on Earth, and the show is not.
    #[error("the show has no site, so it cannot be checked against zones")]
    NoSite,
    /// The work was stopped.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// What every part of a check works from.
struct Subject<'a> {
    show: &'a Show,
    limits: Limits,
    vertical: Vertical,
    timeline: Timeline,
}

/// Checks a show or log against its limits, on all cores. For fences and terrain, see [`Envelope`].
pub fn check(show: &Show, options: &Options, progress: &Progress) -> Result<Report, CheckError> {
    let limits = Limits::of(show, options)?;
    let vertical = Vertical::of(show, limits.min_nav_altitude_m.value);
    let subject = Subject { show, limits, vertical, timeline: Timeline::of(show) };
    let motion = motion::measure(&subject, progress)?;
    let separation = separation::measure(&subject, progress)?;
    Ok(Report::new(&subject, motion, separation))
}
