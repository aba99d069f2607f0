//! Telling files apart, and opening shows and logs of any kind.

use std::path::{Path, PathBuf};

use super::log::{self, LogOptions};
use super::show_csv::{self, ShowColumns};
use super::source::{self, Entry};
use super::table::Table;
use super::{FormatError, skyc, zones};
use crate::job::{Loaded, Progress, Setting};
use crate::show::{Basis, Show};

/// What a file, folder or archive holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// A designed show or a log, for [`open`].
    Show,
    /// A static formation CSV, for [`super::open_formation`].
    Formation,
    /// GeoJSON, ED-269, KML or a QGroundControl plan, for [`super::open_zones`].
    Zones,
    /// None of these, or unreadable. [`open`] says why.
    Unknown,
}

enum Format {
    Skyc,
    ShowCsv,
    Log,
    Formation,
    Zones,
}

/// What a path holds, judged by names and first bytes alone.
pub fn kind_of(path: &Path) -> FileKind {
    match source::entries(&[path.to_owned()]).and_then(|entries| format_of(&entries, &LogOptions::default())) {
        Ok(Format::Skyc | Format::ShowCsv | Format::Log) => FileKind::Show,
        Ok(Format::Formation) => FileKind::Formation,
        Ok(Format::Zones) => FileKind::Zones,
        Err(_) => FileKind::Unknown,
    }
}

/// Opens a `.skyc`, Skybrush CSV files (loose, in a folder or zipped), or logs, which then share one timeline.
pub fn open(paths: &[PathBuf], options: &LogOptions, progress: &Progress) -> Result<Loaded<Show>, FormatError> {
    let first = paths.first().ok_or_else(|| FormatError::invalid("no file was given"))?;
    let mut all = Vec::new();
    for path in paths {
        let entries = source::entries(std::slice::from_ref(path))?;
        if paths.len() > 1 && skyc::main_entry(&entries).is_some() {
            return Err(FormatError::invalid("a .skyc show cannot be opened together with other files").in_file(path));
        }
        all.extend(entries);
    }
    // A shell lists "Drone 10.csv" before "Drone 2.csv".
    if paths.len() > 1 && all.len() == paths.len() && matches!(format_of(&all, options), Ok(Format::ShowCsv)) {
        all = source::sorted_without_litter(all);
    }
    let mut loaded = open_entries(&all, options, progress).map_err(|error| error.in_file(first))?;
    if loaded.value.basis != Basis::Curves {
        loaded.value.doubts.extend(log::files::doubt_of_subfolders(paths));
    }
    Ok(loaded)
}

/// As [`open`], for entries that are listed already or are in memory.
pub fn open_entries(entries: &[Entry], options: &LogOptions, progress: &Progress) -> Result<Loaded<Show>, FormatError> {
    match format_of(entries, options)? {
        Format::Skyc => skyc::read(entries, progress),
        Format::ShowCsv => show_csv::read(entries, progress),
        Format::Log => log::open(entries, options, progress),
        Format::Formation => Err(FormatError::invalid("this is a static formation, without times, and not a show")),
        Format::Zones => Err(FormatError::needs(
            &[Setting::Fence, Setting::KeepOut],
            "these are zones, not a show; give them as a fence or as zones to keep out of",
        )),
    }
}

fn format_of(entries: &[Entry], options: &LogOptions) -> Result<Format, FormatError> {
    let named = |extensions| entries.iter().find(|entry| entry.size() > 0 && entry.has_extension(extensions));
    if skyc::main_entry(entries).is_some() {
        return Ok(Format::Skyc);
    } else if let Some(table) = named("csv tsv") {
        return table_format(table, options);
    } else if named("tlog czml").is_some() {
        return Ok(Format::Log);
    } else if named("geojson kml plan").is_some() {
        return Ok(Format::Zones);
    }
    let entry = match entries {
        [entry] => entry,
        [] => return Err(FormatError::invalid("there are no files in it")),
        _ => named("txt").ok_or_else(|| FormatError::invalid("it holds no show.json, .csv, .czml or .tlog"))?,
    };
    let start = entry.start()?;
    let why = match start.trim_ascii_start().first() {
        None => "the file is empty",
        _ if entry.has_extension("vviz") => "VVIZ files are not read; export the show as .skyc or zipped CSV",
        _ if entry.has_extension("skyc zip") => "not a zip archive, as its name says it is",
        _ if zones::starts_as_zones(&start) => return Ok(Format::Zones),
        Some(b'[') if entry.has_extension("json") => return Ok(Format::Log),
        _ => match table_format(entry, options) {
            Ok(format) if entry.has_extension("txt") || has_header(entry) => return Ok(format),
            _ => "not a show or log; .skyc, Skybrush CSV, position CSV, .czml and .tlog can be opened",
        },
    };
    Err(entry.blame(FormatError::invalid(why)))
}

fn has_header(entry: &Entry) -> bool {
    let options = LogOptions::default();
    let is_known = |header: &[String]| ShowColumns::named(header).is_some() || log::is_position_log(header, &options);
    entry.stream(|stream| Ok(is_known(Table::new(stream)?.dialect().header()))).unwrap_or(false)
}

fn table_format(entry: &Entry, options: &LogOptions) -> Result<Format, FormatError> {
    entry.stream(|stream| {
        let mut table = Table::new(stream)?;
        let dialect = table.dialect().clone();
        let header = dialect.header();
        if header.is_empty() {
            // Without a header, the first column tells: names or a count for a formation, times for a show.
            let mut firsts = Vec::new();
            if let Some(chunk) = table.next() {
                dialect.for_each_row(&chunk?, |row| {
                    if firsts.len() < 2 {
                        firsts.push(row.try_number(0));
                    }
                    row.number(3, "the fourth column (time or name, x, y, z)").map(drop)
                })?;
            }
            return Ok(match firsts[..] {
                [None, ..] | [Some(1.0), Some(2.0)] => Format::Formation,
                _ => Format::ShowCsv,
            });
        }
        let names_columns = options.time_column.is_some() || options.id_column.is_some();
        Ok(match ShowColumns::named(header) {
            Some(columns) if columns.time_ms.is_some() && columns.name.is_none() && !names_columns => Format::ShowCsv,
            Some(_) if !log::is_position_log(header, options) => Format::Formation,
            _ => Format::Log,
        })
    })
}
