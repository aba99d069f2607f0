use std::str::FromStr;

use serde::de::{IntoDeserializer, value};
use serde::{Deserialize, Serialize};

/// How to read position logs. What is left `None` is taken from the file, or asked for where that is ambiguous.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LogOptions {
    /// The CSV column that holds the time.
    pub time_column: Option<String>,
    /// The CSV column that tells vehicles apart, or `none` for a file of one vehicle.
    pub id_column: Option<String>,
    /// The CSV column that holds latitude in degrees.
    pub lat_column: Option<String>,
    /// The CSV column that holds longitude in degrees.
    pub lon_column: Option<String>,
    /// The CSV column that holds altitude.
    pub alt_column: Option<String>,
    /// The CSV column that holds the first local coordinate.
    pub x_column: Option<String>,
    /// The CSV column that holds the second local coordinate.
    pub y_column: Option<String>,
    /// The CSV column that holds the third local coordinate.
    pub z_column: Option<String>,
    /// The unit of a CSV's times, where they are numbers.
    pub time_unit: Option<TimeUnit>,
    /// The `strptime` pattern of a CSV's times, where they are dates but not ISO 8601: `%d/%m/%Y %H:%M:%S`.
    pub time_format: Option<String>,
    /// The unit of a CSV's altitudes and local coordinates.
    pub length_unit: Option<LengthUnit>,
    /// The unit of a CSV's heading, pitch and roll.
    pub angle_unit: Option<AngleUnit>,
    /// What a CSV's altitudes are measured from.
    pub log_datum: Option<LogDatum>,
    /// Where a CSV's local x, y and z point.
    pub log_axes: Option<LogAxes>,
    /// The longest silence, in seconds, that a vehicle of a CSV or `.tlog` is flown through.
    pub max_gap: Option<f64>,
    /// Whether the times of all vehicles match as they are, although their dates do not show it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub shared_clock: bool,
}

/// The unit of times that are numbers. Parses from `s`, `ms`, `us` and `ns`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TimeUnit {
    /// Seconds.
    #[serde(rename = "s")]
    Seconds,
    /// Thousandths of a second.
    #[serde(rename = "ms")]
    Milliseconds,
    /// Millionths of a second.
    #[serde(rename = "us")]
    Microseconds,
    /// Billionths of a second.
    #[serde(rename = "ns")]
    Nanoseconds,
}

/// The unit of altitudes and local coordinates. Parses from `m`, `cm`, `mm` and `ft`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LengthUnit {
    /// Metres.
    #[serde(rename = "m")]
    Metres,
    /// Hundredths of a metre.
    #[serde(rename = "cm")]
    Centimetres,
    /// Thousandths of a metre.
    #[serde(rename = "mm")]
    Millimetres,
    /// Feet of 0.3048 m.
    #[serde(rename = "ft")]
    Feet,
}

/// The unit of heading, pitch and roll. Parses from `deg` and `rad`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AngleUnit {
    /// 360 to a turn.
    #[serde(rename = "deg")]
    Degrees,
    /// 2π to a turn.
    #[serde(rename = "rad")]
    Radians,
}

/// What altitudes are measured from. Parses from `sea`, `ellipsoid` and `ground`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogDatum {
    /// Mean sea level (EGM96).
    Sea,
    /// The WGS84 ellipsoid.
    Ellipsoid,
    /// The ground at the site, as for heights above take-off.
    Ground,
}

/// Where local x, y and z point. Parses from `enu`, `ned` and `nwu`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogAxes {
    /// East, north, up, as in ROS.
    Enu,
    /// North, east, down, as in PX4 and ArduPilot.
    Ned,
    /// North, west, up, as in a show that faces north.
    Nwu,
}

/// Parses the names that scene files use, so that the two cannot drift apart.
macro_rules! parse_as_serde {
    ($($choice:ty),*) => {$(
        impl FromStr for $choice {
            type Err = value::Error;

            fn from_str(name: &str) -> Result<Self, Self::Err> {
                Self::deserialize(name.to_lowercase().into_deserializer())
            }
        }
    )*};
}
parse_as_serde!(TimeUnit, LengthUnit, AngleUnit, LogDatum, LogAxes);
