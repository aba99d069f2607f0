//! Writing a show as `.skyc` or zipped CSV. What is checked is the show as it will be read back.

mod archive;
mod paths;

use std::path::Path;

use rayon::prelude::*;

use super::source::try_map;
use super::{Cause, FormatError, show_csv, skyc};
use crate::geodesy::Height;
use crate::job::Progress;
use crate::safety::{self, CheckError, Report};
use crate::show::{Attitude, Location, Placement, Show, Track};
use paths::Rows;

/// The rows of a zipped CSV are not made denser once all drones together would have more than this many.
/// At four rows a second, it may have ten times as many.
pub const MAX_REFINED_CSV_ROWS: u64 = 60_000_000;

/// One drone's table is whole in memory while it is written.
const MAX_CSV_ROWS_PER_DRONE: u64 = 4_000_000;
const CSV_STEPS_MS: [u64; 10] = [250, 200, 100, 50, 40, 20, 10, 5, 2, 1];
/// With rounding, and what is missed between probes, this keeps a CSV within a centimetre.
const MAX_CSV_ERROR_M: f64 = 0.009;
const SKYBRUSH_MAX_DRONES: usize = 5000;

/// What [`save`] has written.
#[derive(Clone, Debug)]
pub struct Saved {
    /// The check of the written positions, against the show's limits.
    pub report: Report,
    /// The limits that the file breaks and what it has lost, one line each.
    pub warnings: Vec<String>,
}

/// Writes a `.skyc`, or a `.zip` of Skybrush CSV files, by the extension of `path`; whole or not at all.
///
/// Pass a `placement` only where the user chose the site. Without one, the show's own location is kept, if it
/// has any. A show that breaks a limit is still written, with a warning.
pub fn save(
    show: &Show,
    placement: Option<&Placement>,
    path: &Path,
    progress: &Progress,
) -> Result<Saved, FormatError> {
    let location = placement.map_or(show.location, |placement| {
        let site = placement.site();
        let origin = site.geodetic_from_enu(placement.enu_from_show(glam::DVec3::ZERO)).unwrap_or(site.origin());
        let (height, bearing_deg) = (Height::AboveEllipsoid(origin.height_m), placement.bearing_deg());
        Some(Location { lat_deg: origin.lat_deg, lon_deg: origin.lon_deg, height, bearing_deg, surveyed: false })
    });
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let saved = match extension.to_str() {
        _ if show.tracks.is_empty() => Err(FormatError::invalid("the show has no drones")),
        Some("skyc") => save_skyc(show, location, path, progress),
        Some("zip") => save_csv(show, location, path, progress),
        _ => Err(FormatError::invalid("a show is written as .skyc, or as .zip for zipped CSV")),
    };
    let Saved { report, mut warnings } = saved.map_err(|error| error.in_file(path))?;
    if show.tracks.iter().any(|track| track.path.absent_before || track.path.absent_after) {
        warnings.push(
            "vehicles cannot be absent in this file: they wait at their ends and fly straight across gaps".into(),
        );
    }
    if show.tracks.iter().any(|track| track.path.start_s() < 0.0) {
        warnings.push("what happens before time 0 is left out".into());
    }
    if show.tracks.len() > SKYBRUSH_MAX_DRONES {
        warnings.push(format!("Skybrush Viewer does not open more than {SKYBRUSH_MAX_DRONES} drones"));
    }
    let worst = report.violations.chunk_by(|a, b| a.kind == b.kind).map(|kind| &kind[0]);
    warnings.splice(..0, worst.map(|violation| format!("the written show breaks a limit: {violation}")));
    Ok(Saved { report, warnings })
}

fn save_skyc(show: &Show, location: Option<Location>, path: &Path, progress: &Progress) -> Result<Saved, FormatError> {
    let mut written = flyable(show, progress)?;
    let mut warnings = Vec::new();
    for (written, track) in written.tracks.iter_mut().zip(&show.tracks) {
        match &track.attitude {
            Attitude::Forward => {}
            Attitude::Yaw(keys) => written.attitude = Attitude::Yaw(keys.clone()),
            _ if warnings.is_empty() => warnings.push("the vehicles' attitudes are left out".into()),
            _ => {}
        }
    }
    let (report, folders, end_s) = (check(&written, progress)?, archive::harmless_names(show), show.duration_s());
    let first = skyc::write::show_entries(show, &written.tracks, &folders, location, &report.limits)?;
    let of_drone = |id: usize, folder: &str| {
        skyc::write::drone_entries(folder, &written.tracks[id].path, &show.tracks[id].lights, end_s)
    };
    archive::write(path, &first, &folders, of_drone, progress)?;
    Ok(Saved { report, warnings })
}

fn save_csv(show: &Show, location: Option<Location>, path: &Path, progress: &Progress) -> Result<Saved, FormatError> {
    let exact = flyable(show, progress)?;
    let (rows, error_m, report) = choose_rows(&exact, progress)?;
    let names = archive::harmless_names(show);
    let of_drone = |id: usize, name: &str| {
        let table = show_csv::write_drone(&exact.tracks[id].path, &show.tracks[id].lights, rows.times_ms())?;
        Ok(vec![(format!("{name}.csv"), table)])
    };
    archive::write(path, &Vec::new(), &names, of_drone, progress)?;

    let step_s = rows.step_ms as f64 / 1000.0;
    let blinks = |track: &Track| {
        let mut changes = track.lights.keys().zip(track.lights.keys().skip(1)).filter(|(a, b)| a.1 != b.1);
        changes.any(|(from, to)| to.0 > 0.0 && to.0 - from.0 < 0.9 * step_s)
    };
    let lost = [
        ("yaw and attitudes", show.tracks.iter().any(|track| track.attitude != Attitude::Forward)),
        ("title", show.title.is_some()),
        ("cues", !show.cues.is_empty()),
        ("cameras", !show.cameras.is_empty()),
        ("audio", show.audio.is_some()),
        ("location", location.is_some()),
        ("safety limits", show.limits != Default::default() || show.indoor),
        ("changes of colour between rows", show.tracks.par_iter().any(blinks)),
    ];
    let lost: Vec<_> = lost.into_iter().filter_map(|(what, is_lost)| is_lost.then_some(what)).collect();
    let renamed = (0..names.len()).find(|&id| names[id] != show.name_of(id));
    let warnings = [
        (!lost.is_empty()).then(|| format!("CSV cannot hold the show's {}", lost.join(", "))),
        renamed.map(|id| format!("drones are renamed to make file names in their order, such as {:?}", names[id])),
        (rows.step_ms < CSV_STEPS_MS[0]).then(|| format!("rows are {} ms apart, to follow the paths", rows.step_ms)),
        (error_m > MAX_CSV_ERROR_M).then(|| format!("positions stray up to {error_m:.3} m; a .skyc would keep them")),
    ];
    Ok(Saved { report, warnings: warnings.into_iter().flatten().collect() })
}

/// The sparsest rows that follow the paths and break no limit that the paths keep; their error, and their check.
fn choose_rows(exact: &Show, progress: &Progress) -> Result<(Rows, f64, Report), FormatError> {
    const MAX_RETRIES: usize = 3;
    let end_ms = (exact.duration_s() * 1000.0 - 1e-6).ceil() as u64;
    let [usual, denser @ ..] = CSV_STEPS_MS.map(|step_ms| Rows { step_ms, end_ms });
    let total = |rows: Rows| rows.count() * exact.tracks.len() as u64;
    if total(usual) > 10 * MAX_REFINED_CSV_ROWS {
        return Err(FormatError::too_large("rows of CSV", 10 * MAX_REFINED_CSV_ROWS));
    } else if usual.count() > MAX_CSV_ROWS_PER_DRONE {
        return Err(FormatError::too_large("rows of CSV for one drone", MAX_CSV_ROWS_PER_DRONE));
    }
    let fits = |&rows: &Rows| total(rows) <= MAX_REFINED_CSV_ROWS && rows.count() <= MAX_CSV_ROWS_PER_DRONE;
    let mut ladder = vec![usual];
    ladder.extend(denser.into_iter().filter(fits));

    let (mut failed, mut exact_report) = (Vec::new(), None);
    for (rung, &rows) in ladder.iter().enumerate() {
        progress.begin("Sampling", exact.tracks.len() as u64);
        let sample = |track: &Track| {
            progress.advance(1).ok()?;
            let (path, error_m) = rows.sample(&track.path);
            (error_m <= MAX_CSV_ERROR_M || rung + 1 == ladder.len()).then_some((path, error_m))
        };
        let sampled: Option<(Vec<_>, Vec<_>)> = exact.tracks.par_iter().map(sample).collect();
        progress.advance(0)?;
        let Some((paths, errors_m)) = sampled else { continue };
        let choice = (rows, errors_m.into_iter().fold(0.0, f64::max), check(&with_paths(exact, paths), progress)?);
        if !choice.2.passed && exact_report.is_none() {
            exact_report = Some(check(exact, progress)?);
        }
        let was_broken = |kind| exact_report.as_ref().is_some_and(|exact| exact.violation_counts.contains_key(kind));
        if choice.2.violation_counts.keys().all(was_broken) {
            return Ok(choice);
        }
        failed.push(choice);
        if failed.len() > MAX_RETRIES {
            break;
        }
    }
    Ok(failed.swap_remove(0))
}

fn flyable(show: &Show, progress: &Progress) -> Result<Show, FormatError> {
    progress.begin("Preparing", show.tracks.len() as u64);
    let paths = try_map(&show.tracks, |id, track| {
        progress.advance(1)?;
        paths::flyable(&track.path).map_err(|error| error.at(show.name_of(id)))
    })?;
    Ok(with_paths(show, paths))
}

/// As much of a show as a check looks at, with other paths.
fn with_paths(show: &Show, paths: Vec<crate::show::Path>) -> Show {
    let track = |(track, path): (&Track, _)| Track { name: track.name.clone(), path, ..Track::default() };
    let tracks = show.tracks.iter().zip(paths).map(track).collect();
    Show { tracks, title: show.title.clone(), limits: show.limits, indoor: show.indoor, ..Show::default() }
}

fn check(show: &Show, progress: &Progress) -> Result<Report, FormatError> {
    safety::check(show, &safety::Options::default(), progress).map_err(|error| match error {
        CheckError::Cancelled(_) => Cause::Cancelled.into(),
        error => FormatError::invalid(error),
    })
}
