//! The rows of one chunk of a CSV log. Chunks are parsed in parallel.

use glam::{DVec3, EulerRot, Quat};

use super::columns::{Column, Columns, Coordinates, DEGREES};
use super::facing::{QUARTER_TURN_RIGHT, enu_from_drone};
use super::samples::PackedPoint;
use super::{LogAxes, LogDatum, dates};
use crate::formats::FormatError;
use crate::formats::table::{Chunk, Dialect, Row};
use crate::geodesy::{Geodetic, geoid_height_m};
use crate::show::PackedQuat;

/// Larger than Unix nanoseconds will be for centuries.
const MAX_TIME: f64 = 1e19;

/// One row that has a position.
pub(super) struct Sample {
    /// In the file's own unit.
    pub time: f64,
    pub position: PackedPoint,
    pub rotation: Option<PackedQuat>,
    pub light: Option<[u8; 3]>,
    /// Where its id ends in [`Parsed::ids`].
    pub id_end: u32,
}

/// How a time is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spelling {
    Number,
    Date,
    TimeOfDay,
}

/// What is learnt from rows, besides their samples.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tally {
    /// Above the ellipsoid.
    pub lowest_m: f64,
    /// As written.
    pub largest_angle: f64,
    pub without_position: u64,
}

impl Tally {
    pub const NONE: Self = Self { lowest_m: f64::INFINITY, largest_angle: 0.0, without_position: 0 };

    pub fn add(&mut self, other: Self) {
        self.lowest_m = self.lowest_m.min(other.lowest_m);
        self.largest_angle = self.largest_angle.max(other.largest_angle);
        self.without_position += other.without_position;
    }
}

pub(super) struct Parsed {
    pub samples: Vec<Sample>,
    /// The samples' ids, end to end.
    pub ids: Vec<u8>,
    pub tally: Tally,
}

pub(super) struct Parser<'a> {
    pub dialect: Dialect,
    pub columns: Columns,
    pub time_format: Option<&'a str>,
    /// That of the first time in the file; the others must match it.
    pub spelling: Option<Spelling>,
}

impl Parser<'_> {
    /// Settles the spelling of times, if `chunk` has any.
    pub fn learn_spelling(&mut self, chunk: &Chunk) {
        let mut spelling = None;
        // The error only stops the search.
        let _ = self.dialect.for_each_row(chunk, |row| {
            if is_missing(row, &self.columns.time) {
                return Ok(());
            }
            let mut spellings = [Spelling::Number, Spelling::Date, Spelling::TimeOfDay].into_iter();
            spelling = spellings.find(|&spelling| self.time(row, spelling).is_some()).or(Some(Spelling::Date));
            Err(FormatError::invalid(""))
        });
        self.spelling = spelling;
    }

    pub fn parse(&self, chunk: &Chunk) -> Result<Parsed, FormatError> {
        const SHORT_ROW_BYTES: usize = 32;
        let rows = chunk.text.len() / SHORT_ROW_BYTES;
        let mut parsed = Parsed { samples: Vec::with_capacity(rows), ids: Vec::new(), tally: Tally::NONE };
        self.dialect.for_each_row(chunk, |row| {
            let Some(position) = self.position(row, &mut parsed.tally)? else {
                parsed.tally.without_position += 1;
                return Ok(());
            };
            let time = self.spelling.and_then(|spelling| self.time(row, spelling));
            if let Some(id) = &self.columns.id {
                let cell = row.cell(id.index);
                if cell.is_empty() {
                    return Err(FormatError::invalid(format_args!("{} is missing", id.name)));
                }
                parsed.ids.extend_from_slice(cell);
            }
            parsed.samples.push(Sample {
                time: time.ok_or_else(|| self.bad_time(row))?,
                position: PackedPoint::new(position),
                rotation: self.rotation(row, &mut parsed.tally).map(PackedQuat::from),
                light: self.light(row),
                id_end: parsed.ids.len() as u32,
            });
            Ok(())
        })?;
        Ok(parsed)
    }

    fn time(&self, row: &Row, spelling: Spelling) -> Option<f64> {
        let column = self.columns.time.index;
        match (spelling, self.time_format) {
            (Spelling::Number, None) => row.try_number(column).filter(|time| time.abs() < MAX_TIME),
            (Spelling::TimeOfDay, None) if self.columns.date.is_none() => dates::time_of_day(&row.text(column)),
            (Spelling::Date, None) => dates::unambiguous(&self.date_and_time(row)),
            (Spelling::Date, Some(pattern)) => dates::by_pattern(&self.date_and_time(row), pattern),
            _ => None,
        }
    }

    fn date_and_time<'r>(&self, row: &'r Row) -> std::borrow::Cow<'r, str> {
        let time = row.text(self.columns.time.index);
        match &self.columns.date {
            Some(date) if time.split_once(':').is_some_and(|(hour, _)| hour.len() <= 2) => {
                format!("{} {time}", row.text(date.index)).into()
            }
            _ => time,
        }
    }

    fn bad_time(&self, row: &Row) -> FormatError {
        let (Column { index, name, .. }, text) = (&self.columns.time, self.date_and_time(row));
        let text: String = text.chars().take(40).collect();
        if text.is_empty() || self.spelling == Some(Spelling::Number) {
            let too_large = |_| FormatError::invalid(format_args!("{name} is {text}, too large for a time"));
            return row.number(*index, name).map_or_else(|error| error, too_large);
        }
        FormatError::invalid(match self.time_format {
            Some(pattern) => format!("{name} is {text:?}, which does not fit --time-format {pattern:?}"),
            None => format!(
                "{name} is {text:?}, which is not a clear date and time; \
                 give its pattern with --time-format, such as \"%d/%m/%Y %H:%M:%S\""
            ),
        })
    }

    /// Earth-centred or east, north and up; `None` where the vehicle had no fix.
    fn position(&self, row: &Row, tally: &mut Tally) -> Result<Option<DVec3>, FormatError> {
        let mut numbers = [0.0; 3];
        for (number, (column, factor)) in numbers.iter_mut().zip(&self.columns.position) {
            *number = match row.try_number(column.index) {
                Some(number) => number * factor,
                None if is_missing(row, column) => return Ok(None),
                None => row.number(column.index, &column.name)?,
            };
        }
        let [a, b, c] = numbers;
        Ok(Some(match self.columns.coordinates {
            Coordinates::Geographic(_) if a == 0.0 && b == 0.0 => return Ok(None),
            Coordinates::Geographic(datum) => {
                let mut place = Geodetic::new(a, b, c).map_err(FormatError::invalid)?;
                if datum != LogDatum::Ellipsoid {
                    place.height_m += geoid_height_m(a, b);
                }
                tally.lowest_m = tally.lowest_m.min(place.height_m);
                place.to_ecef()
            }
            Coordinates::Local(_) if numbers.iter().any(|m| m.abs() > PackedPoint::REACH_M) => {
                return Err(FormatError::too_large("metres from the origin", PackedPoint::REACH_M as u64));
            }
            Coordinates::Local(LogAxes::Enu) => DVec3::new(a, b, c),
            Coordinates::Local(LogAxes::Ned) => DVec3::new(b, a, -c),
            Coordinates::Local(LogAxes::Nwu) => DVec3::new(-b, a, c),
        }))
    }

    fn rotation(&self, row: &Row, tally: &mut Tally) -> Option<Quat> {
        let (yaw, tilts) = self.columns.angles.as_ref()?;
        let yaw = row.try_number(yaw.index)?;
        let [pitch, roll] = tilts.each_ref().map(|tilt| tilt.as_ref().and_then(|tilt| row.try_number(tilt.index)));
        let angles = [yaw, pitch.unwrap_or_default(), roll.unwrap_or_default()];
        tally.largest_angle = angles.iter().fold(tally.largest_angle, |largest, angle| largest.max(angle.abs()));
        let [yaw, pitch, roll] = angles.map(|angle| (angle * self.columns.angle_unit.unwrap_or(DEGREES).factor) as f32);
        let axes_from_drone = || Quat::from_euler(EulerRot::ZYX, yaw, pitch, roll) * QUARTER_TURN_RIGHT;
        let rotation = match self.columns.angle_axes {
            LogAxes::Ned => enu_from_drone(yaw, pitch, roll),
            LogAxes::Enu => axes_from_drone(),
            LogAxes::Nwu => QUARTER_TURN_RIGHT.inverse() * axes_from_drone(),
        };
        rotation.is_finite().then_some(rotation)
    }

    fn light(&self, row: &Row) -> Option<[u8; 3]> {
        let [red, green, blue] = self.columns.colour.as_ref()?.each_ref().map(|column| row.try_number(column.index));
        Some([red?, green?, blue?].map(|level| (level + 0.5) as u8))
    }
}

/// Whether a cell says that there is no value, as loggers and spreadsheets do.
fn is_missing(row: &Row, column: &Column) -> bool {
    let cell = row.cell(column.index);
    ["", "nan", "-nan", "na", "n/a", "#n/a", "null", "none", "-"]
        .iter()
        .any(|no| cell.eq_ignore_ascii_case(no.as_bytes()))
}
