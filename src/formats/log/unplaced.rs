//! A log that has been read, and the frame that it is then put in.

use glam::{DMat3, DVec3, Quat};

use super::clocks::Clock;
use crate::formats::FormatError;
use crate::geodesy::{Geodetic, SiteFrame};
use crate::job::{Progress, Warning};
use crate::show::{Doubt, SHOW_FROM_ENU, Track};

/// What a log's positions are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    /// Earth-centred metres.
    Earth,
    /// Earth-centred metres as if the ground were at sea level.
    AboveGround,
    /// Metres east, north and up of a place that the log does not give.
    Local,
}

/// One file, read but not yet placed: its tracks depend on the other files.
pub(crate) struct Log {
    pub space: Space,
    /// Whether each vehicle's local metres count from its own start.
    pub has_own_origins: bool,
    pub clock: Clock,
    /// By how much its times may be off, as its dates are rounded.
    pub clock_slack_s: f64,
    pub start_s: f64,
    pub end_s: f64,
    /// Where each vehicle is first seen.
    pub starts: Vec<DVec3>,
    /// The lowest height above the ellipsoid.
    pub lowest_m: f64,
    /// The ground's height above the ellipsoid, where the log states it.
    pub ground_m: Option<f64>,
    pub title: Option<String>,
    /// What was assumed. Files that agree share one line.
    pub assumed: Vec<Warning>,
    /// What was left out of this file.
    pub skipped: Vec<String>,
    /// What could hide a violation in this file.
    pub doubts: Vec<Doubt>,
    pub tracks: Box<MakeTracks>,
}

impl Log {
    /// A log in Unix seconds, with no vehicles yet and nothing to remark.
    pub fn new(space: Space, tracks: Box<MakeTracks>) -> Self {
        Self {
            space,
            has_own_origins: false,
            clock: Clock::Utc,
            clock_slack_s: 0.0,
            start_s: 0.0,
            end_s: 0.0,
            starts: Vec::new(),
            lowest_m: f64::INFINITY,
            ground_m: None,
            title: None,
            assumed: Vec::new(),
            skipped: Vec::new(),
            doubts: Vec::new(),
            tracks,
        }
    }
}

/// Makes a log's tracks, and counts a step of progress for each vehicle.
pub(crate) type MakeTracks = dyn FnOnce(&ShowFrame, &Progress) -> Result<Vec<Track>, FormatError> + Send;

/// The show's time and axes, as one log sees them. The show's +X is north.
pub(crate) struct ShowFrame {
    /// The log's time at show time 0.
    pub(super) zero_s: f64,
    /// The show time at which the last log ends.
    pub end_s: f64,
    /// `None` for local logs.
    pub site: Option<SiteFrame>,
    /// How far the log's heights are raised.
    pub(super) lift_m: f64,
}

impl ShowFrame {
    /// Show time, to the microsecond: Unix seconds are not exact, and a sample at 10 s must be at 10 s.
    #[inline]
    pub fn time_s(&self, logged_s: f64) -> f64 {
        // Adding and subtracting this rounds. `round` would cost a function call for each sample.
        const ROUNDER: f64 = (3u64 << 51) as f64;
        ((logged_s - self.zero_s) * 1e6 + ROUNDER - ROUNDER) / 1e6
    }

    /// A logged position in metres east, north and up of the show's origin.
    #[inline]
    pub fn enu(&self, logged: DVec3) -> DVec3 {
        let Some(site) = &self.site else { return logged };
        site.enu_from_ecef(if self.lift_m == 0.0 { logged } else { self.lifted(logged) })
    }

    // Inlined, this is computed for every sample before the test that makes it rare.
    #[cold]
    #[inline(never)]
    fn lifted(&self, ecef: DVec3) -> DVec3 {
        let lift = |place: Geodetic| Geodetic { height_m: place.height_m + self.lift_m, ..place }.to_ecef();
        Geodetic::from_ecef(ecef).map_or(ecef, lift)
    }

    /// Turns the log's axes into the show's.
    pub fn show_from_logged(&self) -> Quat {
        let enu_from_logged = self.site.map_or(DMat3::IDENTITY, |site| site.ecef_from_enu_axes().transpose());
        Quat::from_mat3(&(SHOW_FROM_ENU * enu_from_logged).as_mat3())
    }
}
