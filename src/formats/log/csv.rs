//! Position logs as tables: one row for each vehicle and time.

use std::collections::{BTreeSet, HashMap};
use std::io::Read;
use std::iter::Peekable;

use rayon::prelude::*;

use super::columns::{Column, Columns};
use super::dates::DAY_S;
use super::doubts::GIVE_ITS_LOG;
use super::ids::Ids;
use super::row::{Parsed, Parser, Tally};
use super::samples::{self, TimeSeries, Vehicle, time_range};
use super::times::{Times, Timing};
use super::units::DEGREES;
use super::unplaced::Log;
use super::{LogAxes, LogOptions, vertical};
use crate::MAX_DRONES;
use crate::formats::FormatError;
use crate::formats::source::Entry;
use crate::formats::table::{Chunk, Dialect, Table};
use crate::job::{Progress, Setting, Warning, WarningKind};
use crate::show::Doubt;

/// The longest time that a log may span: ten years.
const MAX_SPAN_S: f64 = 3653.0 * DAY_S;

pub(super) fn read(entry: &Entry, options: &LogOptions, progress: &Progress) -> Result<Log, FormatError> {
    entry.stream(|stream| {
        let table = Table::new(stream)?;
        let dialect = table.dialect().clone();
        let columns = Columns::find(dialect.header(), options)?;
        let mut parser = Parser { dialect, times: Times::new(&columns, options.time_format.as_deref()), columns };
        let mut rows =
            Rows { vehicles: Vec::new(), ids: Ids::default(), no_fix: BTreeSet::new(), bytes: 0, tally: Tally::NONE };
        let mut chunks = Chunks { dialect: parser.dialect.clone(), table: table.peekable(), cut_off: false };

        // While the pool parses one batch, this thread groups the batch before it and reads the one after.
        let (mut batch, mut parsed) = (chunks.batch(progress)?, Vec::new());
        let mut has_room = false;
        while !batch.is_empty() || !parsed.is_empty() {
            for chunk in &batch {
                if parser.times.main.spelling.is_none() {
                    parser.times.learn(&parser.columns, &parser.dialect, chunk);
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
                rows.vehicles.iter_mut().for_each(|vehicle| vehicle.reserve_growth(factor));
                has_room = true;
            }
        }
        let mut log = finish(rows, entry.stem(), &parser, options)?;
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

/// The rows so far, grouped by vehicle.
struct Rows {
    vehicles: Vec<Vehicle>,
    ids: Ids,
    /// The ids of rows without a position.
    no_fix: BTreeSet<Box<[u8]>>,
    /// The size of the text that they came from.
    bytes: u64,
    tally: Tally,
}

impl Rows {
    fn add(&mut self, parsed: &Parsed) -> Result<(), FormatError> {
        self.tally.add(parsed.tally);
        self.bytes += parsed.bytes;
        self.no_fix.extend(parsed.no_fix.iter().take(MAX_DRONES.saturating_sub(self.no_fix.len())).cloned());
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
            if let Some(&second) = parsed.second_times.get(row) {
                vehicle.second_times.push(time, second);
            }
        }
        Ok(())
    }
}

fn finish(rows: Rows, file_stem: &str, parser: &Parser, options: &LogOptions) -> Result<Log, FormatError> {
    let (Rows { mut vehicles, ids, no_fix, tally, .. }, columns) = (rows, &parser.columns);
    let id = settle_ids(&mut vehicles, columns, options)?;
    if id.is_none() {
        vehicles.iter_mut().for_each(|vehicle| vehicle.name = file_stem.into());
    }
    let Timing { clock, alignment, mut assumed } = parser.times.to_seconds(&mut vehicles, columns)?;
    let position_line = assumed.len();
    let ids_read = columns.id.as_ref().map(|Column { name, .. }| match id {
        Some(_) => format!("told the vehicles apart by {name:?}"),
        None => format!("read {name:?} as a sensor's id, and the file as one vehicle"),
    });
    assumed.extend(ids_read.map(|text| Warning::assumed(text, &[Setting::IdColumn])));
    let angles_read = settle_angles(&mut vehicles, columns, tally.largest_angle);
    assumed.extend(angles_read.map(|text| Warning::assumed(text, &[Setting::AngleUnit])));

    let row_count: usize = vehicles.iter().map(|vehicle| vehicle.positions.0.len()).sum();
    let (conflicts, conflict_doubt) = samples::tidy(&mut vehicles);
    let (start_s, end_s) = time_range(&vehicles);
    if end_s - start_s > MAX_SPAN_S {
        let why = "the times span more than ten years; check their unit, and for stray rows";
        return Err(FormatError::needs(&[Setting::TimeUnit], why));
    }
    // A column called just "id" may be that of a row, a flight or a message.
    if options.id_column.is_none() && id.is_none_or(|id| !id.names_vehicles()) {
        if conflicts * 4 > row_count {
            let why = format!(
                "{conflicts} of {row_count} rows put one vehicle in two places at once; name the column that tells \
                 vehicles apart, or that of a finer time"
            );
            return Err(FormatError::needs(&[Setting::IdColumn, Setting::TimeColumn], why));
        } else if let Some(Column { name, .. }) = id
            && vehicles.len() == row_count
            && end_s > start_s
        {
            let why = format!(
                "every row has another {name:?}; name the vehicles' column, or `none` if this only counts the rows"
            );
            return Err(FormatError::needs(&[Setting::IdColumn], why));
        }
    }
    assumed.extend(lookalike_ids(&vehicles).map(|text| WarningKind::Assumed.of(text)));

    let (space, datum_doubt) = vertical::settle(&vehicles, &columns.position)?;
    assumed.insert(position_line, vertical::explain(&columns.position, space));
    let no_fix = no_fix.iter().find(|name| id.is_some() && !ids.contains(name));
    let no_fix =
        no_fix.map(|name| Doubt::new(format!("{:?} has no position.", String::from_utf8_lossy(name)), GIVE_ITS_LOG));
    let skipped = [
        (tally.without_position, "without a position, or at latitude 0, longitude 0"),
        (conflicts as u64, "with the same vehicle and time as a later row"),
    ];
    let skipped =
        skipped.iter().filter(|(count, _)| *count > 0).map(|(count, why)| format!("skipped rows {why}: {count}"));
    Ok(Log {
        has_own_origins: columns.position.has_own_origins,
        clock,
        clock_slack_s: alignment.slack_s,
        assumed,
        skipped: skipped.collect(),
        doubts: [conflict_doubt, no_fix, datum_doubt, alignment.doubt()].into_iter().flatten().collect(),
        ..Log::sampled(vehicles, space, tally.lowest_m, options.max_gap)
    })
}

/// The column that tells the vehicles apart. Rows whose id is only that of a sensor are made one vehicle.
fn settle_ids<'a>(
    vehicles: &mut Vec<Vehicle>,
    columns: &'a Columns,
    options: &LogOptions,
) -> Result<Option<&'a Column>, FormatError> {
    let Some(id) = columns.id.as_ref().filter(|id| options.id_column.is_none() && id.names_sensors()) else {
        return Ok(columns.id.as_ref());
    };
    vehicles.par_iter_mut().for_each(Vehicle::sort);
    let mut spans: Vec<_> = vehicles.chunks(1).map(time_range).collect();
    spans.sort_by(|a, b| a.0.total_cmp(&b.0));
    if spans.windows(2).all(|pair| pair[0].1 < pair[1].0) {
        let others = vehicles.split_off(vehicles.len().min(1));
        others.into_iter().for_each(|other| vehicles[0].append(other));
        return Ok(None);
    }
    // Devices that report side by side are trackers, each on its own vehicle.
    if id.has("device") {
        return Ok(Some(id));
    }
    let why = "may tell sensors or vehicles apart; keep one sensor's rows, or name it as the vehicles' column";
    Err(FormatError::needs(&[Setting::IdColumn], format_args!("{:?} {why}", id.name)))
}

/// Ids are compared exactly, so a slip of the hand would split a vehicle in two unnoticed.
fn lookalike_ids(vehicles: &[Vehicle]) -> Option<String> {
    let mut by_likeness = HashMap::new();
    vehicles.iter().find_map(|Vehicle { name, .. }| {
        let likeness = name.trim_end_matches(".0").trim_end_matches('.').to_lowercase();
        by_likeness.insert(likeness, name).map(|other| format!("read {other:?} and {name:?} as two vehicles"))
    })
}

/// Drops rotations whose unit is in doubt, and says how the angles were understood.
fn settle_angles(vehicles: &mut [Vehicle], columns: &Columns, largest_angle: f64) -> Option<String> {
    if vehicles.iter().all(|vehicle| vehicle.rotations.0.is_empty()) {
        return None;
    }
    let name = &columns.angles.as_ref()?.0.name;
    if columns.angle_unit.is_none() && largest_angle > 0.0 && largest_angle < 6.3 {
        vehicles.iter_mut().for_each(|vehicle| vehicle.rotations = TimeSeries::default());
        return Some(format!("{name:?} could be degrees or radians, so vehicles face along their track"));
    }
    let sense = match columns.angle_axes {
        LogAxes::Ned => "clockwise from north",
        LogAxes::Enu => "anticlockwise from east",
        LogAxes::Nwu => "anticlockwise from north",
    };
    Some(format!("read {name:?} as {} {sense}", columns.angle_unit.unwrap_or(DEGREES).name()))
}
