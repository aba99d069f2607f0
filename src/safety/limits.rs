use serde::Serialize;

use super::{CheckError, Kind};
use crate::show::{Show, StatedLimits};

/// What a user may set for a check.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    /// Limits that override the file's own and the defaults.
    pub limits: StatedLimits,
    /// The distance between centres under which two drones touch.
    pub contact_m: Option<f64>,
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
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Limits {
    /// Least distance between two airborne drones, centre to centre.
    pub min_distance_m: Limit,
    /// Least distance between two drones when either is not airborne.
    pub contact_m: Limit,
    /// The height from which a drone counts as airborne.
    pub min_nav_altitude_m: Limit,
    /// Greatest height.
    pub max_altitude_m: Limit,
    /// Greatest horizontal speed, m/s.
    pub max_speed_xy: Limit,
    /// Greatest climb, m/s.
    pub max_speed_up: Limit,
    /// Greatest descent, m/s.
    pub max_speed_down: Limit,
    /// Greatest horizontal acceleration, m/s².
    pub max_acceleration_xy: Limit,
    /// Greatest vertical acceleration, m/s².
    pub max_acceleration_z: Limit,
    /// Greatest yaw rate, degrees a second.
    pub max_yaw_rate: Limit,
}

impl Limits {
    /// The limits that a check of `show` would use.
    pub fn of(show: &Show, options: &Options) -> Result<Self, CheckError> {
        let choose = |name, option: Option<f64>, file: Option<f64>, outdoor: f64, indoor: f64| {
            let (value, source) = match (option, file) {
                (Some(value), _) => (value, LimitSource::Option),
                (None, Some(value)) => (value, LimitSource::File),
                (None, None) => (if show.indoor { indoor } else { outdoor }, LimitSource::Default),
            };
            (value.is_finite() && value >= 0.0).then_some(Limit { value, source }).ok_or(CheckError::Limit(name, value))
        };
        let (user, file) = (&options.limits, &show.limits);
        let min_distance_m = choose("distance", user.min_distance_m, file.min_distance_m, 3.0, 0.5)?;
        // A log states a negative one where its ground is unknown, which the check sees to for each vehicle.
        let file_nav_m = file.min_nav_altitude_m.filter(|&m| m >= 0.0);
        let apart_m = min_distance_m.value;
        Ok(Self {
            min_distance_m,
            contact_m: choose("contact", options.contact_m, None, apart_m.min(0.3), apart_m.min(0.1))?,
            min_nav_altitude_m: choose("navigation", user.min_nav_altitude_m, file_nav_m, 2.5, 0.1)?,
            max_altitude_m: choose("altitude", user.max_altitude_m, file.max_altitude_m, 150.0, 6.0)?,
            max_speed_xy: choose("speed", user.max_speed_xy, file.max_speed_xy, 10.0, 2.5)?,
            max_speed_up: choose("climb", user.max_speed_up, file.max_speed_up, 2.0, 1.0)?,
            max_speed_down: choose("descent", user.max_speed_down, file.max_speed_down, 2.0, 1.0)?,
            max_acceleration_xy: choose("acceleration", user.max_acceleration_xy, file.max_acceleration_xy, 4.0, 4.0)?,
            max_acceleration_z: choose("acceleration", user.max_acceleration_z, file.max_acceleration_z, 4.0, 4.0)?,
            max_yaw_rate: choose("yaw rate", user.max_yaw_rate, file.max_yaw_rate, 30.0, 30.0)?,
        })
    }

    /// The limit on one kind of measure. For clearances it is 0.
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
            Kind::YawRate => self.max_yaw_rate,
            Kind::Fence | Kind::KeepOut | Kind::Building | Kind::Terrain => {
                Limit { value: 0.0, source: LimitSource::Default }
            }
        }
    }
}

/// A distance this near its limit is on it: files round positions, and so does [`crate::show::Path`].
pub(super) const ON_LIMIT_M: f64 = 0.001;
