//! Skybrush's CSV: one table for each drone, of times in milliseconds, positions and colours.

use std::collections::HashSet;

use glam::DVec3;

use super::FormatError;
use super::source::{Entry, try_map};
use super::table::{Row, Table};
use super::values::{checked_point, checked_time, rounded};
use crate::job::{Loaded, Progress, WarningKind};
use crate::show::{Basis, Doubt, Lights, Path, Show, Track};

/// The indices of the columns in a drone's table or a formation's.
#[derive(Clone, Copy)]
pub(super) struct ShowColumns {
    pub time_ms: Option<usize>,
    pub name: Option<usize>,
    position: [usize; 3],
    colour: [usize; 3],
}

impl ShowColumns {
    /// The order of the formats' own description; the first column is the time or the name.
    const USUAL: Self = Self { time_ms: Some(0), name: Some(0), position: [1, 2, 3], colour: [4, 5, 6] };

    /// The columns of a header that names x, y and z.
    pub fn named(header: &[String]) -> Option<Self> {
        let letters = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        // A row of units adds a second line to a name, which only the axes need.
        let names: Vec<_> = header.iter().map(|name| letters(name.lines().next().unwrap_or_default())).collect();
        let named = |wanted: &[&str]| names.iter().position(|name| wanted.contains(&name.as_str()));
        let header: Vec<_> = header.iter().map(|name| letters(name)).collect();
        let find = |names: &[&str]| header.iter().position(|name| names.contains(&name.as_str()));
        // With only some of the channels, the others are reported as missing.
        let colour = [["red", "r"], ["green", "g"], ["blue", "b"]].map(|wanted| named(&wanted).unwrap_or(usize::MAX));
        Some(Self {
            time_ms: find(&["timemsec"]),
            name: named(&["name", "id", "drone", "droneid", "vehicle", "vehicleid"]),
            position: [find(&["x", "xm"])?, find(&["y", "ym"])?, find(&["z", "zm"])?],
            colour,
        })
    }

    /// The columns of any table that is known to be of this family.
    pub fn of(header: &[String]) -> Result<Self, FormatError> {
        if header.is_empty() {
            return Ok(Self::USUAL);
        }
        Self::named(header)
            .ok_or_else(|| FormatError::invalid("the header does not name the columns x, y and z, in metres"))
    }

    pub fn position(&self, row: &Row) -> Result<DVec3, FormatError> {
        let [x, y, z] = self.position;
        checked_point(DVec3::new(row.number(x, "x")?, row.number(y, "y")?, row.number(z, "z")?))
    }

    /// White where the row has no colour.
    pub fn colour(&self, row: &Row) -> Result<[u8; 3], FormatError> {
        if self.colour.iter().all(|&column| row.cell(column).is_empty()) {
            return Ok([255; 3]);
        }
        let [red, green, blue] = self.colour;
        let channel = |column, name| match row.number(column, name)? {
            value if f64::from(value as u8) == value => Ok(value as u8),
            value => Err(FormatError::invalid(format_args!("{name} is {value}, not a whole number from 0 to 255"))),
        };
        Ok([channel(red, "red")?, channel(green, "green")?, channel(blue, "blue")?])
    }
}

/// Builds a path from samples. Of each standstill it keeps the first two and the last two, which show how far
/// apart the samples are beside it.
#[derive(Default)]
pub(super) struct Samples {
    path: Path,
    /// The latest sample, and how many in a row have had its point.
    last: Option<(f64, DVec3, usize)>,
    /// The time of the sample before it.
    before_s: f64,
}

impl Samples {
    /// Returns false, and adds nothing, unless the time is after the last.
    pub fn push(&mut self, time_s: f64, point: DVec3) -> bool {
        let (before_s, count) = match self.last {
            Some((last_s, ..)) if time_s <= last_s => return false,
            Some((last_s, last, count)) if last == point => (last_s, count + 1),
            _ => {
                self.end_standstill();
                (time_s, 1)
            }
        };
        if count <= 2 {
            self.path.line_to(time_s, point);
        }
        (self.before_s, self.last) = (before_s, Some((time_s, point, count)));
        true
    }

    pub fn finish(mut self) -> Path {
        self.end_standstill();
        self.path.shrink_to_fit();
        self.path
    }

    fn end_standstill(&mut self) {
        if let Some((last_s, point, 3..)) = self.last {
            self.path.line_to(self.before_s, point);
            self.path.line_to(last_s, point);
        }
    }
}

pub(super) fn read(entries: &[Entry], progress: &Progress) -> Result<Loaded<Show>, FormatError> {
    let is_table = |entry: &Entry| {
        entry.has_extension("csv tsv") || (entry.has_extension("txt") && holds_flight(entry).unwrap_or(false))
    };
    let has_tables = entries.iter().any(is_table);
    let (tables, others): (Vec<_>, Vec<_>) = entries.iter().partition(|entry| !has_tables || is_table(entry));
    progress.begin("Reading", tables.len() as u64);
    let drones = try_map(&tables, |_, entry| read_drone(entry, progress))?;

    let (mut show, mut warnings, mut names) = (Show::default(), Vec::new(), HashSet::new());
    show.basis = Basis::Samples;
    if drones.iter().flatten().any(|(_, has_header)| !has_header) {
        let text = "without a header, the columns are taken as milliseconds, x, y, z, red, green, blue";
        warnings.push(WarningKind::Assumed.of(text));
    }
    if let Some(first) = drones.iter().position(Option::is_none) {
        let (count, name) = (drones.iter().filter(|drone| drone.is_none()).count(), tables[first].name());
        warnings.push(WarningKind::Skipped.of(format!("skipped files without rows: {count}, such as {name:?}")));
    }
    for (entry, drone) in tables.iter().zip(drones) {
        if drone.is_some() && !names.insert(entry.stem()) {
            return Err(entry.blame(FormatError::invalid("another drone's file has the same name")));
        }
        show.tracks.extend(drone.map(|(track, _)| track));
    }
    if show.tracks.is_empty() {
        return Err(FormatError::invalid("there are no rows of time, x, y and z"));
    }
    // A file that shares its name with a drone is that drone in another form.
    let unread = others.iter().find(|entry| !names.contains(entry.stem()) && may_be_drone(entry));
    show.doubts.extend(unread.map(|entry| {
        let cause = format!("{:?} may be a drone, but is not read.", entry.name());
        Doubt::new(cause, "Save it as .csv, or take it out.")
    }));
    Ok(Loaded { value: show, warnings })
}

fn may_be_drone(entry: &Entry) -> bool {
    entry.has_extension("xls xlsx ods gz") || holds_flight(entry).unwrap_or(entry.has_extension("txt"))
}

/// Whether it starts as a drone's table does: with its header, or with rows of four numbers or more.
fn holds_flight(entry: &Entry) -> Result<bool, FormatError> {
    entry.stream(|stream| {
        let mut table = Table::new(stream)?;
        let dialect = table.dialect().clone();
        let mut found = ShowColumns::named(dialect.header()).is_some_and(|columns| columns.time_ms.is_some());
        if let Some(chunk) = table.next() {
            dialect.for_each_row(&chunk?, |row| {
                found |= (0..4).all(|column| row.try_number(column).is_some());
                Ok(())
            })?;
        }
        Ok(found)
    })
}

/// The drone, unless it has no rows, and whether its table has a header.
fn read_drone(entry: &Entry, progress: &Progress) -> Result<Option<(Track, bool)>, FormatError> {
    entry.stream(|stream| {
        let table = Table::new(stream)?;
        let dialect = table.dialect().clone();
        let columns = ShowColumns::of(dialect.header())?;
        let time = columns.time_ms.ok_or_else(|| FormatError::invalid("the header has no column Time [msec]"))?;
        let (mut samples, mut lights) = (Samples::default(), Lights::default());
        for chunk in table {
            progress.advance(0)?;
            dialect.for_each_row(&chunk?, |row| {
                let time_ms = row.number(time, "the time")?;
                let time_s = checked_time(time_ms / 1000.0)?;
                lights.fade_to(time_s, columns.colour(row)?);
                if samples.push(time_s, columns.position(row)?) {
                    return Ok(());
                }
                Err(FormatError::invalid(format_args!("the time {time_ms} is not after that of the row before")))
            })?;
        }
        lights.shrink_to_fit();
        progress.advance(1)?;
        let track = Track { name: Some(entry.stem().into()), path: samples.finish(), lights, ..Track::default() };
        Ok((track.path.key_count() > 0).then_some((track, !dialect.header().is_empty())))
    })
}

/// The position that is written for a time.
#[inline]
pub(super) fn row_point(path: &Path, time_s: f64) -> DVec3 {
    rounded(path.position_at(time_s).unwrap_or_default())
}

pub(super) fn write_drone(path: &Path, lights: &Lights, times_ms: impl Iterator<Item = u64>) -> Vec<u8> {
    let mut text = b"Time [msec],x [m],y [m],z [m],Red,Green,Blue\r\n".to_vec();
    // Formatting floats would take as long as compressing them.
    let mut digits = itoa::Buffer::new();
    for time_ms in times_ms {
        let time_s = time_ms as f64 / 1000.0;
        text.extend(digits.format(time_ms).as_bytes());
        for metres in row_point(path, time_s).to_array() {
            let units = (metres.abs() * 1e4).round() as u64;
            text.extend(if metres < 0.0 { &b",-"[..] } else { b"," });
            text.extend(digits.format(units / 10_000).as_bytes());
            let decimals = digits.format(10_000 + units % 10_000)[1..].trim_end_matches('0');
            text.extend((!decimals.is_empty()).then_some(b'.').into_iter().chain(decimals.bytes()));
        }
        for channel in lights.colour_at(time_s) {
            text.push(b',');
            text.extend(digits.format(channel).as_bytes());
        }
        text.extend(b"\r\n");
    }
    text
}
