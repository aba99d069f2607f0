use serde::Serialize;

use super::{CheckError, Kind};
use crate::show::{self, Show, StatedLimits};

/// The highest navigation altitude that a show can set for itself.
const MAX_OWN_NAV_ALTITUDE_M: f64 = 10.0;

/// What a user may set for a check.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    /// Limits that override the file's own and the defaults.
    pub limits: StatedLimits,
    /// The ground's height above the origin of a log that [does not know it](Show::ground_is_unknown).
    pub ground_m: Option<f64>,
}

/// Who set a limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LimitSource {
    /// The user, through [`Options`].
    Option,
    /// The show.
    File,
    /// Nobody.
    Default,
}

/// One limit in force.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Limit {
    /// In the unit of its [`Kind`].
    pub value: f64,
    /// Who set it.
    pub source: LimitSource,
}

/// The limits in force: the options, else the file's own, else the defaults for outdoors or indoors.
pub type Limits = show::Limits<Limit>;

impl Limits {
    /// The limits that a check of `show` would use.
    pub fn of(show: &Show, options: &Options) -> Result<Self, CheckError> {
        let defaults = if show.indoor { show::Limits::INDOORS } else { show::Limits::OUTDOORS };
        // A file cannot allow its drones to touch, or call a whole flight a take-off.
        let min_nav_altitude_m = show.limits.min_nav_altitude_m.map(|m| m.min(MAX_OWN_NAV_ALTITUDE_M));
        let contact_m = show.limits.contact_m.map(|m| m.max(show::Limits::INDOORS.contact_m));
        let least_m = options.limits.contact_m.or(contact_m).unwrap_or(defaults.contact_m);
        let own = StatedLimits {
            min_distance_m: show.limits.min_distance_m.map(|m| m.max(least_m)),
            contact_m,
            min_nav_altitude_m,
            ..show.limits
        };
        let sources = options.limits.zip(own, |_, option, own| match (option, own) {
            (Some(_), _) => LimitSource::Option,
            (None, Some(_)) => LimitSource::File,
            (None, None) => LimitSource::Default,
        });
        let mut error = None;
        let limits = options.limits.over(own).or(defaults).zip(sources, |key, value, source| {
            if !(value.is_finite() && value >= 0.0) {
                error.get_or_insert(CheckError::Limit(key, value));
            }
            Limit { value, source }
        });
        error.map_or(Ok(limits), Err)
    }

    /// The limit on one kind of measure.
    pub fn on(&self, kind: Kind) -> Limit {
        match kind {
            Kind::Separation => self.min_distance_m,
            Kind::Contact => self.contact_m,
            Kind::Altitude => self.max_altitude_m,
            Kind::SpeedXy => self.max_speed_xy,
            Kind::SpeedUp => self.max_speed_up,
            Kind::SpeedDown => self.max_speed_down,
            Kind::AccelerationXy => self.max_acceleration_xy,
            Kind::AccelerationZ => self.max_acceleration_z,
            Kind::AccelerationUp => self.max_acceleration_up,
            Kind::YawRate => self.max_yaw_rate,
            Kind::Fence | Kind::KeepOut | Kind::Building => self.margin_m,
            Kind::Terrain => Limit { value: 0.0, source: LimitSource::Default },
        }
    }

    /// Whether upward acceleration has a limit of its own, so that the vertical one is for downward alone.
    pub fn has_own_upward(&self) -> bool {
        self.max_acceleration_up.value != self.max_acceleration_z.value
    }
}

/// A distance this near its limit is on it: files round positions, and so does [`crate::show::Path`].
pub(super) const ON_LIMIT_M: f64 = 0.001;
