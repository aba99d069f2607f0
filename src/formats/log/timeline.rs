//! Puts logs that have been read on one timeline and in one frame.

use std::collections::{HashMap, HashSet};

use glam::DVec3;

use super::unplaced::{Log, ShowFrame, Space};
use super::{LogOptions, doubts};
use crate::MAX_DRONES;
use crate::formats::FormatError;
use crate::formats::source::Entry;
use crate::geodesy::{Geodetic, Height, SiteFrame, geoid_height_m};
use crate::job::{Loaded, Progress, Warning, WarningKind};
use crate::show::{Basis, Doubt, Location, Show, Track};

const MAX_WARNINGS: usize = 20;

pub(super) fn assemble(
    mut logs: Vec<(Entry, Log)>,
    options: &LogOptions,
    progress: &Progress,
) -> Result<Loaded<Show>, FormatError> {
    let mut warnings = warnings_of(&logs);
    if logs.iter().all(|(_, log)| log.starts.is_empty()) {
        let Some((entry, log)) = logs.first() else { return Err(FormatError::invalid("there is no log to open")) };
        let why = log.skipped.first().map_or(String::new(), |skipped| format!("; {skipped}"));
        return Err(entry.blame(FormatError::invalid(format_args!("no vehicle has a position{why}"))));
    }
    let doubts = doubts::find(&logs, options);
    logs.retain(|(_, log)| !log.starts.is_empty());
    let all = || logs.iter().map(|(_, log)| log);
    let vehicle_count: usize = all().map(|log| log.starts.len()).sum();
    FormatError::check_limit(vehicle_count, MAX_DRONES, "vehicles").map_err(|error| logs[0].0.blame(error))?;
    let local = logs.iter().find(|(_, log)| log.space == Space::Local);
    if let (Some((entry, _)), true) = (local, all().any(|log| log.space != Space::Local)) {
        let why = "it has local metres, so it cannot be placed among logs with latitude and longitude";
        return Err(entry.blame(FormatError::invalid(why)));
    }

    let earliest = |dated| all().filter(|log| log.clock.is_dated() == dated).map(|log| log.start_s).reduce(f64::min);
    let (dated_zero_s, undated_zero_s) = (earliest(true), earliest(false));
    if dated_zero_s.is_some() && undated_zero_s.is_some() {
        let text = "some logs have no dates; they start together with the earliest that has";
        warnings.push(WarningKind::Assumed.of(text));
    }
    let zero_s = |log: &Log| if log.clock.is_dated() { dated_zero_s } else { undated_zero_s }.unwrap_or_default();
    let end_s = all().map(|log| log.end_s - zero_s(log)).fold(0.0, f64::max);

    let mut show = Show {
        title: all().find_map(|log| log.title.clone()),
        start: dated_zero_s.and_then(|unix_s| jiff::Timestamp::from_microsecond((unix_s * 1e6).round() as i64).ok()),
        basis: Basis::Log,
        doubts,
        ..Show::default()
    };
    let (mut site, mut ground_above_sea_m) = (None, 0.0);
    if local.is_none() {
        let middle = middle(all().flat_map(|log| &log.starts));
        let sea_m = geoid_height_m(middle.lat_deg, middle.lon_deg);
        let stated_m = all().filter_map(|log| log.ground_m).reduce(f64::min);
        let lowest_m = all().filter(|log| log.space == Space::Earth).map(|log| log.lowest_m).reduce(f64::min);
        let ground_m = stated_m.or(lowest_m);
        show.ground_is_unknown = stated_m.is_none() && lowest_m.is_some();
        // No ground is below the deepest sea or above the highest mountain.
        ground_above_sea_m = ground_m.map_or(0.0, |ground_m| (ground_m - sea_m).clamp(-11_000.0, 9000.0));
        site = Some(SiteFrame::new(Geodetic { height_m: sea_m + ground_above_sea_m, ..middle }));
        show.location = Some(Location {
            lat_deg: middle.lat_deg,
            lon_deg: middle.lon_deg,
            height: ground_m.map_or(Height::AboveGround(0.0), |_| Height::AboveSeaLevel(ground_above_sea_m)),
            bearing_deg: Some(0.0),
            surveyed: true,
        });
    }

    progress.begin("Placing", vehicle_count as u64);
    let mut files = Vec::with_capacity(logs.len());
    for (entry, log) in logs {
        let lift_m = if log.space == Space::AboveGround { ground_above_sea_m } else { 0.0 };
        let show_frame = ShowFrame { zero_s: zero_s(&log), end_s: (end_s * 1e6).round() / 1e6, site, lift_m };
        let tracks = (log.tracks)(&show_frame, progress).map_err(|error| entry.blame(error))?;
        files.push((entry, tracks));
    }
    show.tracks = named_apart(files);
    if let Some(index) = show.tracks.iter().position(|track| track.path.key_count() == 0) {
        let cause = format!("{:?} has no position while it is available.", show.name_of(index));
        show.doubts.push(Doubt::new(cause, doubts::GIVE_ITS_LOG));
    }
    Ok(Loaded { value: show, warnings })
}

fn warnings_of(logs: &[(Entry, Log)]) -> Vec<Warning> {
    let mut seen = HashSet::new();
    let assumed = logs.iter().flat_map(|(_, log)| &log.assumed).filter(|line| seen.insert(*line)).cloned();
    let skipped = logs.iter().flat_map(|(entry, log)| {
        let empty = log.starts.is_empty().then_some("no vehicle has a position");
        let lines = log.skipped.iter().map(String::as_str).chain(empty);
        lines.map(|line| WarningKind::Skipped.of(format!("{}: {line}", entry.name().escape_debug())))
    });
    let mut warnings: Vec<_> = assumed.chain(skipped).collect();
    if warnings.len() > MAX_WARNINGS {
        let more = warnings.drain(MAX_WARNINGS - 1..).count();
        warnings.push(WarningKind::Skipped.of(format!("and {more} more warnings")));
    }
    warnings
}

/// The place of the point nearest to the mean. The mean itself may be at sea, or deep inside the Earth.
fn middle<'a>(points: impl Iterator<Item = &'a DVec3> + Clone) -> Geodetic {
    let mean = points.clone().sum::<DVec3>() / points.clone().count() as f64;
    let nearest = points.min_by(|a, b| a.distance_squared(mean).total_cmp(&b.distance_squared(mean)));
    nearest.and_then(|&ecef| Geodetic::from_ecef(ecef)).unwrap_or_default()
}

/// Every track, with its file's name in front where two files use the same name.
fn named_apart(mut files: Vec<(Entry, Vec<Track>)>) -> Vec<Track> {
    if files.len() == 1 {
        return files.remove(0).1;
    }
    let mut last_file_of = HashMap::new();
    let mut shared = HashSet::new();
    for (file, (_, tracks)) in files.iter().enumerate() {
        let names = tracks.iter().filter_map(|track| track.name.as_ref());
        shared.extend(names.filter(|name| last_file_of.insert(*name, file).is_some_and(|last| last != file)).cloned());
    }
    for (entry, tracks) in &mut files {
        for name in tracks.iter_mut().filter_map(|track| track.name.as_mut()).filter(|name| shared.contains(*name)) {
            *name =
                if **name == *entry.stem() { entry.name().into() } else { format!("{}/{name}", entry.stem()).into() };
        }
    }
    files.into_iter().flat_map(|(_, tracks)| tracks).collect()
}
