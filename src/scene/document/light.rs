use std::fmt;
use std::str::FromStr;

use glam::DVec3;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::geodesy::sun_direction_enu;
use crate::scene::error::SceneError;
use crate::show::Placement;

/// The time of day. As text: `day`, `dusk`, `night`, or a moment such as `2027-06-21T21:30+02:00`.
///
/// The presets put the sun at the same place for the audience at any site and bearing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "toml::Value", into = "String")]
pub enum Light {
    /// The sun is high, behind the audience.
    Day,
    /// The sun has set behind the drones, a little to the left.
    #[default]
    Dusk,
    /// The sky is dark.
    Night,
    /// The real sun at the site, with this moment as the show's time 0.
    At(Timestamp),
}

impl Light {
    /// The direction of the sun in the site's frame.
    pub fn to_sun(self, placement: &Placement, time_s: f64) -> DVec3 {
        let (right_deg, elevation_deg): (f64, f64) = match self {
            Self::Day => (215.0, 42.0),
            Self::Dusk => (-22.0, -5.0),
            Self::Night => (-22.0, -18.0),
            Self::At(start) => {
                let since = SignedDuration::try_from_secs_f64(time_s).unwrap_or_default();
                return sun_direction_enu(placement.site().origin(), start.checked_add(since).unwrap_or(start));
            }
        };
        let (east, north) = (placement.bearing_deg() + right_deg).to_radians().sin_cos();
        let (up, level) = elevation_deg.to_radians().sin_cos();
        DVec3::new(east * level, north * level, up)
    }
}

impl FromStr for Light {
    type Err = SceneError;

    fn from_str(text: &str) -> Result<Self, SceneError> {
        match text.trim().to_lowercase().as_str() {
            "day" => Ok(Self::Day),
            "dusk" => Ok(Self::Dusk),
            "night" => Ok(Self::Night),
            _ => text.trim().parse().map(Self::At).map_err(|_| {
                SceneError::Setting(format!(
                    "{text:?} is not day, dusk, night, or a date and time with its offset from UTC, \
                     such as 2027-06-21T21:30+02:00"
                ))
            }),
        }
    }
}

impl fmt::Display for Light {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Day => f.write_str("day"),
            Self::Dusk => f.write_str("dusk"),
            Self::Night => f.write_str("night"),
            Self::At(moment) => moment.fmt(f),
        }
    }
}

impl TryFrom<toml::Value> for Light {
    type Error = SceneError;

    /// TOML has dates of its own, without quotes.
    fn try_from(value: toml::Value) -> Result<Self, SceneError> {
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse)
    }
}

impl From<Light> for String {
    fn from(light: Light) -> Self {
        light.to_string()
    }
}
