//! Position logs as tables: one row for each vehicle and time.

use std::collections::HashMap;
use std::io::Read;
use std::iter::Peekable;

use rayon::prelude::*;

use super::columns::{Columns, Coordinates};
use super::dates::DAY_S;
use super::ids::Ids;
use super::row::{Parsed, Parser, Spelling, Tally};
use super::samples::{Series, Vehicle, time_range};
use super::timeline::{Log, Space};
use super::units::DEGREES;
use super::{LogAxes, LogDatum, LogOptions, time_unit};
use crate::formats::FormatError;
use crate::formats::source::Entry;
use crate::formats::table::{Chunk, Dialect, Table};
use crate::job::Progress;

/// The longest time that a log may span: ten years.
const MAX_SPAN_S: f64 = 3653.0 * DAY_S;

pub(super) fn read(entry: &Entry, options: &LogOptions, progress: &Progress) -> Result<Log, FormatError> {
    entry.stream(|stream| {
        let table = Table::new(stream)?;
        let dialect = table.dialect().clone();
        let columns = Columns::find(dialect.header(), options)?;
        let mut parser = Parser { dialect, columns, time_format: options.time_format.as_deref(), spelling: None };
        let mut rows = Rows { vehicles: Vec::new(), ids: Ids::default(), bytes: 0, tally: Tally::NONE };
        let mut chunks = Chunks { dialect: parser.dialect.clone(), table: table.peekable(), cut_off: false };

        // While the pool parses one batch, this thread files the batch before it and reads the one after.
        let (mut batch, mut parsed) = (chunks.batch(progress)?, Vec::new());
        let mut has_room = false;
        while !batch.is_empty() || !parsed.is_empty() {
            for chunk in &batch {
                if parser.spelling.is_none() {
                    parser.learn_spelling(chunk);
                }
            }
            let earlier = std::mem::take(&mut parsed);
            let mut parse = || parsed = batch.par_iter().map(|chunk| parser.parse(chunk)).collect();
            batch = rayon::in_place_scope(|scope| {
                if batch.len() > 1 {
                    scope.spawn(|_| parse())
                } else {
                    parse()
                }
                earlier.into_iter().try_for_each(|parsed: Result<Parsed, _>| rows.add(&parsed?))?;
                chunks.batch(progress)
            })?;
            // The start of a large file tells how much is to come.
            if !has_room && (entry.size() / 64 + 1..entry.size() / 2).contains(&rows.bytes) {
                let factor = 1.02 * entry.size() as f64 / rows.bytes as f64;
                rows.vehicles.iter_mut().for_each(|vehicle| vehicle.expect(factor));
                has_room = true;
            }
        }
        if parser.columns.id.is_none() {
            rows.vehicles.iter_mut().for_each(|vehicle| vehicle.name = entry.stem().into());
        }
        let mut log = finish(rows.vehicles, rows.tally, &parser, options)?;
        log.skipped.extend(chunks.cut_off.then(|| "skipped the last row, which is cut short".into()));
        Ok(log)
    })
}

struct Chunks<R: Read> {
    table: Peekable<Table<R>>,
    dialect: Dialect,
    cut_off: bool,
}

impl<R: Read> Chunks<R> {
    /// The next few chunks; none at the end.
    fn batch(&mut self, progress: &Progress) -> Result<Vec<Chunk>, FormatError> {
        let size = (2 * rayon::current_num_threads()).min(32);
        let mut batch: Vec<Chunk> = self.table.by_ref().take(size).collect::<Result<_, _>>()?;
        progress.advance(batch.iter().map(|chunk| chunk.text.len() as u64).sum())?;
        if let (Some(Chunk { text, .. }), None) = (batch.last_mut(), self.table.peek()) {
            // A logger that was stopped leaves half a row, whose last number may have lost digits.
            let mut lines = text.rsplit(|&byte| byte == b'\n');
            let (last, before) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
            let cells = |line| memchr::memchr_iter(self.dialect.separator(), line).count() + 1;
            if !last.trim_ascii().is_empty() && cells(last) < cells(before).min(self.dialect.header().len()) {
                self.cut_off = true;
                text.truncate(text.len() - last.len());
            }
        }
        Ok(batch)
    }
}

/// Rows, filed by vehicle.
struct Rows {
    vehicles: Vec<Vehicle>,
    ids: Ids,
    /// Of the text that they came from.
    bytes: u64,
    tally: Tally,
}

impl Rows {
    fn add(&mut self, parsed: &Parsed) -> Result<(), FormatError> {
        self.tally.add(parsed.tally);
        self.bytes += parsed.bytes;
        for (row, &(time, position)) in parsed.positions.iter().enumerate() {
            let id = parsed.ids.get(row);
            let index = self.ids.index_of(id)?;
            if index == self.vehicles.len() {
                self.vehicles.push(Vehicle { name: String::from_utf8_lossy(id).into(), ..Vehicle::default() });
            }
            let vehicle = &mut self.vehicles[index];
            vehicle.positions.push(time, position);
            if let Some(&Some(rotation)) = parsed.rotations.get(row) {
                vehicle.rotations.push(time, rotation);
            }
            if let Some(&Some(light)) = parsed.lights.get(row) {
                vehicle.lights.push(time, light);
            }
        }
        Ok(())
    }
}

fn finish(mut vehicles: Vec<Vehicle>, tally: Tally, parser: &Parser, options: &LogOptions) -> Result<Log, FormatError> {
    let columns = &parser.columns;
    let (dated, time_assumed) = into_seconds(&mut vehicles, parser)?;
    let mut assumed = vec![time_assumed, columns.assumed.clone()];
    assumed.extend(settle_angles(&mut vehicles, columns, tally.largest_angle));

    let row_count: usize = vehicles.iter().map(|vehicle| vehicle.positions.0.len()).sum();
    let conflicts: usize = vehicles.par_iter_mut().map(Vehicle::tidy).sum();
    let (start_s, end_s) = time_range(&vehicles);
    if end_s - start_s > MAX_SPAN_S {
        return Err(FormatError::invalid("the times span more than ten years; check --time-unit, and for stray rows"));
    }
    // A column called just "id" may be that of a row, a flight or a message.
    if options.id_column.is_none() && columns.id.as_ref().is_none_or(|id| !id.names_vehicles()) {
        if conflicts * 4 > row_count {
            return Err(FormatError::invalid(format_args!(
                "{conflicts} of {row_count} rows put one vehicle in two places at once; name the column that tells \
                 vehicles apart with --id-column, or a finer time with --time-column"
            )));
        } else if let Some(id) = columns.id.as_ref().filter(|_| vehicles.len() == row_count && end_s > start_s) {
            return Err(FormatError::invalid(format_args!(
                "every row has another {:?}; say --id-column none if it only counts the rows, or name the vehicles' column",
                id.name
            )));
        }
    }

    assumed.extend(lookalike_ids(&vehicles));

    let space = match columns.coordinates {
        Coordinates::Geographic(LogDatum::Ground) => Space::AboveGround,
        Coordinates::Geographic(_) => Space::Earth,
        Coordinates::Local(_) => Space::Local,
    };
    let skipped = [
        (tally.without_position, "without a position, or at latitude 0, longitude 0"),
        (conflicts as u64, "with the same vehicle and time as a later row"),
    ];
    let skipped =
        skipped.iter().filter(|(count, _)| *count > 0).map(|(count, why)| format!("skipped rows {why}: {count}"));
    Ok(Log {
        dated,
        assumed,
        skipped: skipped.collect(),
        ..Log::sampled(vehicles, space, tally.lowest_m, options.max_gap)
    })
}

/// Ids are compared exactly, so a slip of the hand would split a vehicle in two unnoticed.
fn lookalike_ids(vehicles: &[Vehicle]) -> Option<String> {
    let mut by_likeness = HashMap::new();
    vehicles.iter().find_map(|Vehicle { name, .. }| {
        let likeness = name.trim_end_matches(".0").trim_end_matches('.').to_lowercase();
        by_likeness.insert(likeness, name).map(|other| format!("read {other:?} and {name:?} as two vehicles"))
    })
}

/// Returns whether the seconds are Unix times, and how they were understood.
fn into_seconds(vehicles: &mut [Vehicle], parser: &Parser) -> Result<(bool, String), FormatError> {
    let name = &parser.columns.time.name;
    vehicles.par_iter_mut().for_each(Vehicle::sort);
    Ok(match parser.spelling {
        Some(Spelling::Date) => (true, format!("read {name:?} as dates, in UTC unless they have an offset")),
        Some(Spelling::TimeOfDay) => {
            let mut times = vehicles.iter().flat_map(|vehicle| &vehicle.positions.0).map(|sample| sample.0 / DAY_S);
            let (first_s, last_s) = time_range(vehicles);
            let spans_midnight = last_s - first_s > DAY_S / 2.0 && !times.any(|day| (0.4..0.6).contains(&day));
            if spans_midnight {
                let unwrapped = |time_s| if time_s < DAY_S / 2.0 { time_s + DAY_S } else { time_s };
                vehicles.iter_mut().for_each(|vehicle| vehicle.retime(unwrapped));
            }
            (false, format!("read {name:?} as times of day"))
        }
        Some(Spelling::Number) | None => {
            let unit = parser.columns.time_unit.map_or_else(|| time_unit::infer(vehicles), Ok)?;
            if unit.factor != 1.0 {
                vehicles.par_iter_mut().for_each(|vehicle| vehicle.retime(|time| time * unit.factor));
            }
            let dated = time_unit::is_unix_time(time_range(vehicles).0);
            (dated, format!("read {name:?} as {}{} (--time-unit)", if dated { "Unix " } else { "" }, unit.name()))
        }
    })
}

/// Drops rotations whose unit is in doubt, and says how the angles were understood.
fn settle_angles(vehicles: &mut [Vehicle], columns: &Columns, largest_angle: f64) -> Option<String> {
    let has_angles = vehicles.iter().any(|vehicle| !vehicle.rotations.0.is_empty());
    let name = &columns.angles.as_ref().filter(|_| has_angles)?.0.name;
    if columns.angle_unit.is_none() && largest_angle > 0.0 && largest_angle < 6.3 {
        vehicles.iter_mut().for_each(|vehicle| vehicle.rotations = Series::default());
        return Some(format!(
            "{name:?} could be degrees or radians, so vehicles face along their track (--angle-unit)"
        ));
    }
    let sense = match columns.angle_axes {
        LogAxes::Ned => "clockwise from north",
        LogAxes::Enu => "anticlockwise from east",
        LogAxes::Nwu => "anticlockwise from north",
    };
    Some(format!("read {name:?} as {} {sense} (--angle-unit)", columns.angle_unit.unwrap_or(DEGREES).name()))
}
