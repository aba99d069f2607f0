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

mod absences;
mod clearance;
mod corners;
mod digest;
mod doubts;
mod limits;
mod motion;
mod pads;
pub(crate) mod plan_bounds;
mod polynomial;
mod report;
mod rounding;
mod separation;
mod site_map;
mod summary;
mod timeline;
mod tree;
mod vertical;
mod violation;
mod wording;
mod zone;

use rayon::prelude::*;

pub use clearance::{CheckedSite, Clearance, Clearances, Envelope, Surroundings};
pub use digest::CheckedFile;
pub(crate) use digest::FileStamps;
pub use limits::{Limit, LimitSource, Limits, Options};
pub use report::{Closest, MAX_LISTED_VIOLATIONS, Peak, Report, Series, Verdict};
pub(crate) use rounding::written_step_m;
pub use separation::MAX_CLOSE_PAIRS;
pub use site_map::{Audience, MappedZone, SiteMap};
pub use summary::Finding;
pub use violation::{Kind, Violation};
pub(crate) use wording::one_line;
pub use zone::{Zone, ZoneRole};

use crate::job::{Cancelled, Progress};
use crate::show::Show;
use pads::PhaseChanges;
use timeline::Timeline;
use vertical::Level;

/// Why a check gave no answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CheckError {
    /// A limit is negative or not a number.
    #[error("the limit {0} is {1}; it must be a number, 0 or more")]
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
    level: Level,
    /// The ground's height, where it is known. Else heights count from the origin, a log's lowest position.
    ground_m: Option<f64>,
    /// A distance this near its limit is on it.
    on_limit_m: f64,
    /// By drone.
    phases: Vec<PhaseChanges>,
    timeline: Timeline,
}

/// Checks a show or log against its limits, on all cores. For fences and terrain, see [`Envelope`].
pub fn check(show: &Show, options: &Options, progress: &Progress) -> Result<Report, CheckError> {
    let limits = Limits::of(show, options)?;
    let (level, ground_m) = (Level::of(show), vertical::ground_m(show, options.ground_m));
    let rule = pads::Rule {
        level,
        ground_m: ground_m.unwrap_or(0.0),
        nav_altitude_m: limits.min_nav_altitude_m.value,
        basis: show.basis,
    };
    let phases = show.tracks.par_iter().map(|track| rule.phases_of(&track.path)).collect();
    let on_limit_m = limits::ON_LIMIT_M + rounding::distance_error_m(show);
    let subject = Subject { show, limits, level, ground_m, on_limit_m, phases, timeline: Timeline::of(show) };
    let motion = motion::measure(&subject, progress)?;
    let separation = separation::measure(&subject, progress)?;
    let own_fence = clearance::own_fence::doubts(show, limits.margin_m.value, progress)?;
    Ok(Report::new(&subject, motion, separation).with_doubts(own_fence))
}
