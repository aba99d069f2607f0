//! The rows of one chunk of a CSV log. Chunks are parsed in parallel.

use std::collections::BTreeSet;

use fearless_simd::{Level, dispatch};
use glam::{DVec3, EulerRot, Quat};

use super::columns::{Column, Columns, Coordinates};
use super::dates::LastMinute;
use super::facing::local_from_drone;
use super::ids::IdColumn;
use super::samples::PackedPoint;
use super::time_column::{Spelling, is_missing, usable_time};
use super::times::Times;
use super::units::DEGREES;
use super::{LogAxes, LogDatum};
use crate::formats::FormatError;
use crate::formats::table::{Block, Chunk, Dialect, Row};
use crate::geodesy::{Geodetic, GeoidCell};
use crate::show::{PackedQuat, quarter_turn_right};

/// What is learnt from rows, besides their samples.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tally {
    /// The lowest height above the ellipsoid.
    pub lowest_m: f64,
    /// In the file's own unit.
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

/// The rows that have a position, as columns. Those that the table lacks are empty.
pub(super) struct Parsed {
    /// With times in the file's own unit.
    pub positions: Vec<(f64, PackedPoint)>,
    pub rotations: Vec<Option<PackedQuat>>,
    pub lights: Vec<Option<[u8; 3]>>,
    /// What the second clock reads, or NaN.
    pub second_times: Vec<f64>,
    pub ids: IdColumn,
    /// The ids of rows without a position.
    pub no_fix: BTreeSet<Box<[u8]>>,
    pub tally: Tally,
    /// The size of the chunk's text.
    pub bytes: u64,
}

pub(super) struct Parser<'a> {
    pub dialect: Dialect,
    pub columns: Columns,
    pub times: Times<'a>,
}

impl Parser<'_> {
    pub fn parse(&self, chunk: &Chunk) -> Result<Parsed, FormatError> {
        const SHORT_ROW_BYTES: usize = 32;
        let rows = chunk.text.len() / SHORT_ROW_BYTES;
        let mut parsed = Parsed {
            positions: Vec::with_capacity(rows),
            rotations: Vec::new(),
            lights: Vec::new(),
            second_times: Vec::new(),
            no_fix: BTreeSet::new(),
            ids: IdColumn::with_capacity(rows),
            tally: Tally::NONE,
            bytes: chunk.text.len() as u64,
        };
        let (mut points, mut minute) = (Vec::new(), LastMinute::default());
        self.dialect.for_each_block(chunk, |block| {
            points.clear();
            self.read(block, &mut minute, &mut points, &mut parsed)?;
            self.place(&mut points, &mut parsed);
            Ok(())
        })?;
        Ok(parsed)
    }

    /// Adds each row's time and position cells to `points`, and the rest of it to `parsed`.
    fn read(
        &self,
        block: &Block,
        minute: &mut LastMinute,
        points: &mut Vec<(f64, [f64; 3])>,
        parsed: &mut Parsed,
    ) -> Result<(), (usize, FormatError)> {
        let Columns { time, id, position, angles, colour, .. } = &self.columns;
        let numbers = |column: &Column| block.numbers(column.index);
        let [a, b, c] = position.columns.each_ref().map(|(column, factor)| (numbers(column), *factor));
        let times = (self.times.main.spelling == Some(Spelling::Number)).then(|| numbers(time));
        let angles =
            angles.as_ref().map(|(yaw, tilts)| (numbers(yaw), tilts.each_ref().map(|tilt| tilt.as_ref().map(numbers))));
        let colour = colour.as_ref().map(|colour| colour.each_ref().map(numbers));
        for at in 0..block.len() {
            let cells = [a.0[at] * a.1, b.0[at] * b.1, c.0[at] * c.1];
            let Some(point) = self.point(cells) else {
                self.skip(&block.row(at), cells, parsed).map_err(|error| (at, error))?;
                continue;
            };
            if let Some(id) = id {
                match block.row(at).cell(id.index) {
                    [] => return Err((at, FormatError::invalid(format_args!("{} is missing", id.name)))),
                    cell => parsed.ids.push(cell),
                }
            }
            let time = match times {
                Some(times) => usable_time(times[at]),
                None => self.times.main.read(&block.row(at), minute),
            };
            points.push((time.ok_or_else(|| (at, self.times.main.error(&block.row(at))))?, point));
            if let Some((yaws, tilts)) = angles {
                let [pitch, roll] =
                    tilts.map(|tilts| tilts.map(|tilts| tilts[at]).filter(|tilt| !tilt.is_nan()).unwrap_or_default());
                parsed.rotations.push(self.rotation([yaws[at], pitch, roll], &mut parsed.tally));
            }
            if let Some(levels) = colour.map(|colour| colour.map(|levels| levels[at])) {
                let is_whole = !levels.iter().any(|level| level.is_nan());
                parsed.lights.push(is_whole.then(|| levels.map(|level| (level + 0.5) as u8)));
            }
        }
        // A separate pass, so that it does not slow down tables with one clock.
        if let Some(second) = &self.times.second {
            let placed =
                (0..block.len()).filter(|&at| self.point([a.0[at] * a.1, b.0[at] * b.1, c.0[at] * c.1]).is_some());
            parsed.second_times.extend(placed.map(|at| second.read(&block.row(at), minute).unwrap_or(f64::NAN)));
        }
        Ok(())
    }

    /// The position cells, in degrees and metres, if they name a place.
    #[inline]
    fn point(&self, [a, b, c]: [f64; 3]) -> Option<[f64; 3]> {
        match self.columns.position.coordinates {
            Coordinates::Geographic(_) if a == 0.0 && b == 0.0 => None,
            Coordinates::Geographic(_) => Geodetic::new(a, b, c).ok().map(|at| [at.lat_deg, at.lon_deg, at.height_m]),
            Coordinates::Local(_) => Some([a, b, c]).filter(|all| all.iter().all(|m| m.abs() <= PackedPoint::REACH_M)),
        }
    }

    /// Passes over a row that is no data or is from before a fix. Any other without a [`Parser::point`] is an error.
    #[cold]
    fn skip(&self, row: &Row, [a, b, c]: [f64; 3], parsed: &mut Parsed) -> Result<(), FormatError> {
        if !self.dialect.is_data(row) {
            return Ok(());
        }
        parsed.tally.without_position += 1;
        let id = self.columns.id.as_ref().map_or(&[][..], |id| row.cell(id.index));
        // A row without a time is a note or a total, and no vehicle's.
        if !id.is_empty()
            && !parsed.no_fix.contains(id)
            && self.times.main.read(row, &mut LastMinute::default()).is_some()
        {
            parsed.no_fix.insert(id.into());
        }
        for (column, _) in &self.columns.position.columns {
            if is_missing(row, column) {
                return Ok(());
            }
            row.number(column.index, &column.name)?;
        }
        match self.columns.position.coordinates {
            Coordinates::Geographic(_) if a == 0.0 && b == 0.0 => Ok(()),
            Coordinates::Geographic(_) => Geodetic::new(a, b, c).map(drop).map_err(FormatError::invalid),
            Coordinates::Local(_) => Err(FormatError::too_large("metres from the origin", PackedPoint::REACH_M as u64)),
        }
    }

    /// Adds `points` as positions that are Earth-centred, or east, north and up.
    fn place(&self, points: &mut [(f64, [f64; 3])], Parsed { positions, tally, .. }: &mut Parsed) {
        match self.columns.position.coordinates {
            Coordinates::Geographic(datum) => {
                if datum != LogDatum::Ellipsoid {
                    let mut sea = GeoidCell::empty();
                    points.iter_mut().for_each(|(_, [lat, lon, height])| *height += sea.height_m(*lat, *lon));
                }
                let lower = |a: f64, b: f64| if b < a { b } else { a };
                tally.lowest_m = points.iter().map(|(_, [.., height])| *height).fold(tally.lowest_m, lower);
                pack(
                    points,
                    positions,
                    #[inline(always)]
                    |[lat_deg, lon_deg, height_m]| Geodetic { lat_deg, lon_deg, height_m }.to_ecef(),
                )
            }
            Coordinates::Local(LogAxes::Enu) => pack(points, positions, DVec3::from),
            Coordinates::Local(LogAxes::Ned) => pack(points, positions, |[a, b, c]| DVec3::new(b, a, -c)),
            Coordinates::Local(LogAxes::Nwu) => pack(points, positions, |[a, b, c]| DVec3::new(-b, a, c)),
        }
    }

    #[inline]
    fn rotation(&self, angles: [f64; 3], tally: &mut Tally) -> Option<PackedQuat> {
        if angles[0].is_nan() {
            return None;
        }
        tally.largest_angle = angles.iter().fold(tally.largest_angle, |largest, angle| largest.max(angle.abs()));
        let [yaw, pitch, roll] = angles.map(|angle| (angle * self.columns.angle_unit.unwrap_or(DEGREES).factor) as f32);
        let axes_from_drone = || Quat::from_euler(EulerRot::ZYX, yaw, pitch, roll) * quarter_turn_right();
        let rotation = match self.columns.angle_axes {
            LogAxes::Ned => local_from_drone(yaw, pitch, roll),
            LogAxes::Enu => axes_from_drone(),
            LogAxes::Nwu => quarter_turn_right().inverse() * axes_from_drone(),
        };
        rotation.is_finite().then(|| rotation.into())
    }
}

/// The compiler makes this loop take several points at once.
fn pack(points: &[(f64, [f64; 3])], positions: &mut Vec<(f64, PackedPoint)>, place: impl Fn([f64; 3]) -> DVec3) {
    let known = positions.len();
    positions.resize(known + points.len(), Default::default());
    dispatch!(Level::new(), _ => for (to, &(time, point)) in positions[known..].iter_mut().zip(points) {
        *to = (time, PackedPoint::new(place(point)));
    });
}
