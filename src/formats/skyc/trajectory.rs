use std::fmt;

use glam::DVec3;
use serde::de::{Error, IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::extras::Drift;
use super::upload;
use crate::formats::FormatError;
use crate::formats::values::{checked_point, checked_time};
use crate::show::Path;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Trajectory {
    version: Option<f64>,
    points: Points,
    takeoff_time: Option<f64>,
    #[serde(flatten)]
    pub others: serde_json::Map<String, serde_json::Value>,
}

/// The points of a trajectory. They cannot go straight into a path, as `takeoffTime` may follow them in the file.
#[derive(Default)]
struct Points {
    /// Each point's time, and how many controls it has.
    heads: Vec<(f64, usize)>,
    /// Each point's controls, then the point.
    positions: Vec<DVec3>,
    has_more_axes: bool,
}

/// A time, a position, and the controls of the curve that leads there.
#[derive(Deserialize)]
struct Point(f64, Position, #[serde(default)] Controls);

/// A point, and whether it has further numbers. Some writers add a fourth, which is passed over.
struct Position(DVec3, bool);

#[derive(Default)]
struct Controls([DVec3; Path::MAX_CONTROLS], usize);

impl Trajectory {
    /// Whether its positions hold more than x, y and z.
    pub fn has_more_axes(&self) -> bool {
        self.points.has_more_axes
    }

    /// How a drone would depart from its `path`, or why it cannot be uploaded.
    pub fn drift(&self, path: &Path) -> Result<Option<Drift>, FormatError> {
        upload::drift(&self.points.heads, self.takeoff_time.unwrap_or(0.0), path)
    }

    pub fn to_path(&self) -> Result<Path, FormatError> {
        super::check_version(self.version)?;
        let Points { heads, positions, .. } = &self.points;
        if heads.is_empty() {
            return Err(FormatError::invalid("the trajectory has no points"));
        }
        let (mut path, mut coming) = (Path::default(), positions.as_slice());
        path.reserve(positions.len());
        for (index, &(time_s, count)) in heads.iter().enumerate() {
            let (controls, point) = (&coming[..count], &coming[count]);
            coming = &coming[count + 1..];
            let mut add = || {
                let time_s = checked_time(time_s + self.takeoff_time.unwrap_or(0.0))?;
                controls.iter().chain([point]).try_for_each(|&point| checked_point(point).map(drop))?;
                let is_repeat = |path: &Path| {
                    time_s == path.end_s() && path.position_at(time_s).is_some_and(|last| last.distance(*point) < 1e-3)
                };
                if path.curve_to(time_s, controls, *point) || is_repeat(&path) {
                    return Ok(());
                }
                Err(FormatError::invalid("its time is not after that of the one before"))
            };
            add().map_err(|error| error.at(format_args!("trajectory point {}", index + 1)))?;
        }
        Ok(path)
    }
}

impl<'de> Deserialize<'de> for Points {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for Points {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of points")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut points: A) -> Result<Self, A::Error> {
        while let Some(Point(time_s, Position(point, has_more_axes), Controls(controls, count))) =
            points.next_element()?
        {
            self.has_more_axes |= has_more_axes;
            self.heads.push((time_s, count));
            self.positions.extend(controls[..count].iter().chain([&point]));
        }
        Ok(self)
    }
}

impl<'de> Deserialize<'de> for Position {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self(DVec3::ZERO, false))
    }
}

impl<'de> Visitor<'de> for Position {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a position [x, y, z]")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut numbers: A) -> Result<Self, A::Error> {
        for axis in 0..3 {
            self.0[axis] = numbers.next_element()?.ok_or_else(|| Error::invalid_length(axis, &self))?;
        }
        while numbers.next_element::<IgnoredAny>()?.is_some() {
            self.1 = true;
        }
        Ok(self)
    }
}

impl<'de> Deserialize<'de> for Controls {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for Controls {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a list of at most {} control points", Path::MAX_CONTROLS)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut controls: A) -> Result<Self, A::Error> {
        while let Some(Position(control, _)) = controls.next_element()? {
            if self.1 == Path::MAX_CONTROLS {
                return Err(Error::invalid_length(self.1 + 1, &self));
            }
            self.0[self.1] = control;
            self.1 += 1;
        }
        Ok(self)
    }
}
