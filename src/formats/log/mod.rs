//! Recorded positions: CSV, CZML and MAVLink `.tlog`, on one timeline.
//!
//! ```
//! use geoswarm::formats::{log, source::Entry};
//! use geoswarm::job::Progress;
//!
//! let text = "time,drone,lat,lon,alt\n5,a,47.26,11.34,600\n8,a,47.26,11.34,630\n";
//! let entries = [Entry::from_bytes("flight.csv", text.into())];
//! let show = log::open(&entries, &log::LogOptions::default(), &Progress::default())?.value;
//! assert_eq!(show.duration_s(), 3.0);
//! assert!((show.tracks[0].path.position_at(1.0).unwrap().z - 10.0).abs() < 1e-3);
//! # Ok::<(), geoswarm::formats::FormatError>(())
//! ```

pub(crate) mod clocks;
mod columns;
mod csv;
pub(super) mod dates;
pub(crate) mod doubts;
pub(crate) mod facing;
pub(super) mod files;
mod ids;
mod options;
mod row;
pub(crate) mod samples;
mod time_column;
mod time_unit;
mod timeline;
mod times;
mod units;
pub(super) mod unplaced;
mod vertical;

pub use columns::is_position_log;
pub use options::{AngleUnit, LengthUnit, LogAxes, LogDatum, LogOptions, TimeUnit};

use super::source::{Entry, try_map};
use super::{FormatError, czml, tlog};
use crate::job::{Loaded, Progress, Setting, WarningKind};
use crate::show::Show;

/// The most bytes of all logs that are opened together.
const MAX_LOG_BYTES: u64 = 16 << 30;

/// Reads logs of any mix of kinds into one show, whose time 0 is the earliest sample or a CZML clock's start.
///
/// A `.tlog`, `.czml` or `.json` is known by its extension, and the rest are read as tables. The warnings say
/// what was assumed and what was skipped, and [`Show::doubts`] what of it could hide a violation.
pub fn open(entries: &[Entry], options: &LogOptions, progress: &Progress) -> Result<Loaded<Show>, FormatError> {
    if options.max_gap.is_some_and(|gap_s| gap_s.is_nan() || gap_s <= 0.0) {
        return Err(FormatError::needs(&[Setting::MaxGap], "the longest gap must be more than 0 seconds"));
    }
    // Folders and archives hold notes and pictures too.
    let any_named = entries.iter().any(files::is_named_as_log);
    let (entries, others): (Vec<_>, Vec<_>) = entries.iter().partition(|entry| !any_named || files::is_log(entry));
    let mut bytes = 0;
    for entry in &entries {
        bytes = entry.size().saturating_add(bytes);
        FormatError::check_limit(bytes, MAX_LOG_BYTES, "bytes of logs").map_err(|error| entry.blame(error))?;
    }
    progress.begin("Reading", bytes);
    let logs = try_map(&entries, |_, &entry| {
        let log = if entry.has_extension("tlog") {
            tlog::read(entry, options.max_gap, progress)
        } else if entry.has_extension("czml json") {
            czml::read(entry, progress)
        } else {
            csv::read(entry, options, progress)
        };
        log.map(|log| (entry.clone(), log)).map_err(|error| entry.blame(error))
    })?;
    let mut loaded = timeline::assemble(logs, options, progress)?;
    loaded.value.doubts.extend(files::doubt_of_skipped(&others, &entries));
    if let Some(first) = others.first() {
        let (count, name) = (others.len(), first.name());
        let text = format!("skipped files that are not .csv, .tlog or .czml: {count}, such as {name:?}");
        loaded.warnings.push(WarningKind::Skipped.of(text));
    }
    Ok(loaded)
}
