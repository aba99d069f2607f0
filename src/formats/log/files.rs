//! Which files of a folder or archive are logs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{LogOptions, is_position_log};
use crate::files::{children, is_folder};
use crate::formats::source::{self, Entry};
use crate::formats::table::Table;
use crate::show::Doubt;

pub(super) fn is_named_as_log(entry: &Entry) -> bool {
    entry.has_extension("csv tsv tlog czml")
}

/// Whether it is a log that can be read, by its name or else by how it starts.
pub(super) fn is_log(entry: &Entry) -> bool {
    let is_czml = |start: Vec<u8>| {
        start.trim_ascii_start().starts_with(b"[") && memchr::memmem::find(&start, b"\"document\"").is_some()
    };
    let has_positions =
        || entry.stream(|stream| Ok(is_position_log(Table::new(stream)?.dialect().header(), &LogOptions::default())));
    is_named_as_log(entry)
        || (entry.has_extension("json") && entry.start().is_ok_and(is_czml))
        || (entry.has_extension("txt log dat") && has_positions().unwrap_or(false))
}

/// For files that may be another vehicle's log. One that shares its name with a log is that log in another form.
pub(super) fn doubt_of_skipped(skipped: &[&Entry], logs: &[&Entry]) -> Option<Doubt> {
    let stems: HashSet<_> = logs.iter().map(|entry| entry.stem()).collect();
    let mut unread = skipped.iter().filter(|entry| {
        // DJI's flight records are called .txt, but are not text.
        let is_binary = || entry.stream(|stream| Table::new(stream).map(drop)).is_err();
        let is_log =
            entry.has_extension("ulg ulog bin rlog dat gpx igc nmea bag db3 mcap xlsx xls parquet zip gz skyc");
        // ArduPilot's logs as text.
        let is_log = is_log || (entry.has_extension("log") && entry.starts_with("FMT"));
        (is_log || (entry.has_extension("txt") && is_binary())) && !stems.contains(entry.stem())
    });
    let cause = format!("{:?} may be a vehicle's log, but is not read.", unread.next()?.name());
    Some(Doubt::new(cause, "Convert it to CSV, or name only the files that count."))
}

/// For logs or drones in the subfolders of `paths`, which are not opened.
pub(in crate::formats) fn doubt_of_subfolders(paths: &[PathBuf]) -> Option<Doubt> {
    let children = paths.iter().flat_map(|path| children(path));
    let has_logs = |folder: &Path| source::entries(&[folder.into()]).is_ok_and(|all| all.iter().any(is_named_as_log));
    let is_shown = |folder: &Path| folder.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."));
    let folder = children
        .filter(|child| is_folder(child) && is_shown(child) && !paths.contains(child) && has_logs(child))
        .min()?;
    let cause = format!("The flights in the subfolder {:?} are not read.", folder.file_name()?);
    Some(Doubt::new(cause, "Name it too, or name only the files that count."))
}
