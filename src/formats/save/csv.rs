//! A show as zipped CSV, with rows as dense as it needs.

use rayon::prelude::*;

use super::archive::{ShowZip, harmless_names};
use super::rows::RowTimes;
use super::{check, paths, with_paths};
use crate::formats::show_csv;
use crate::formats::source::try_map;
use crate::formats::{FormatError, skyc};
use crate::job::{Progress, Warning, WarningKind};
use crate::show::{Attitude, Basis, Location, Show, Track};

/// The rows of a zipped CSV are not made denser once all drones together would have more than this many.
/// At four rows a second, it may have ten times as many.
const MAX_REFINED_CSV_ROWS: u64 = 60_000_000;

/// One drone's table is whole in memory while it is written.
const MAX_CSV_ROWS_PER_DRONE: u64 = 4_000_000;
const CSV_STEPS_MS: [u64; 10] = [250, 200, 100, 50, 40, 20, 10, 5, 2, 1];
/// With rounding, and what is missed between probes, this keeps a CSV within a centimetre.
const MAX_CSV_ERROR_M: f64 = 0.009;

/// The archive, and the show as its rows give it back.
pub(super) fn prepare(
    show: &Show,
    location: Option<Location>,
    warnings: &mut Vec<Warning>,
    progress: &Progress,
) -> Result<(ShowZip, Show), FormatError> {
    progress.begin("Preparing", show.tracks.len() as u64);
    let paths = try_map(&show.tracks, |id, track| {
        progress.advance(1)?;
        paths::gapless(&track.path).map_err(|error| error.at(show.name_of(id)))
    })?;
    let basis = if show.basis == Basis::Curves { Basis::Curves } else { Basis::Samples };
    let exact = Show { basis, ..with_paths(show, paths) };
    let ((rows, error_m, flown), names) = (choose_rows(&exact, progress)?, harmless_names(show));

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
        ("segments", show.phases != Default::default()),
        ("geofence", !show.own_fence.is_empty()),
        ("return plans, pyrotechnics and other settings of drones", skyc::has_drone_settings(show)),
        ("changes of colour between rows", show.tracks.par_iter().any(blinks)),
    ];
    let lost: Vec<_> = lost.into_iter().filter_map(|(what, is_lost)| is_lost.then_some(what)).collect();
    let renamed = (0..names.len()).find(|&id| names[id] != show.name_of(id));
    let notes = [
        (!lost.is_empty()).then(|| format!("CSV cannot hold the show's {}", lost.join(", "))),
        renamed.map(|id| format!("drones are renamed to make file names in their order, such as {:?}", names[id])),
        (rows.step_ms < CSV_STEPS_MS[0]).then(|| format!("rows are {} ms apart, to follow the paths", rows.step_ms)),
        (error_m > MAX_CSV_ERROR_M).then(|| format!("positions stray up to {error_m:.3} m; a .skyc would keep them")),
    ];
    warnings.extend(notes.into_iter().flatten().map(|note| WarningKind::Lost.of(note)));

    let drones: Vec<_> =
        exact.tracks.into_iter().zip(&show.tracks).map(|(exact, own)| (exact.path, own.lights.clone())).collect();
    let of_drone = move |id: usize, name: &str| {
        let (path, lights) = &drones[id];
        Ok(vec![(format!("{name}.csv"), show_csv::write_drone(path, lights, rows.times_ms()))])
    };
    Ok((ShowZip { first: Vec::new(), names, of_drone: Box::new(of_drone) }, flown))
}

/// The sparsest rows that follow the paths and break no limit that the paths keep; their error, and their show.
fn choose_rows(exact: &Show, progress: &Progress) -> Result<(RowTimes, f64, Show), FormatError> {
    const MAX_RETRIES: usize = 3;
    let end_ms = (exact.duration_s() * 1000.0 - 1e-6).ceil() as u64;
    let [usual, denser @ ..] = CSV_STEPS_MS.map(|step_ms| RowTimes { step_ms, end_ms });
    let total = |rows: RowTimes| rows.count() * exact.tracks.len() as u64;
    FormatError::check_limit(total(usual), 10 * MAX_REFINED_CSV_ROWS, "rows of CSV")?;
    FormatError::check_limit(usual.count(), MAX_CSV_ROWS_PER_DRONE, "rows of CSV for one drone")?;
    let fits = |&rows: &RowTimes| total(rows) <= MAX_REFINED_CSV_ROWS && rows.count() <= MAX_CSV_ROWS_PER_DRONE;
    let mut ladder = vec![usual];
    ladder.extend(denser.into_iter().filter(fits));

    let choice = |rows, paths, errors_m: Vec<f64>| {
        (rows, errors_m.into_iter().fold(0.0, f64::max), Show { basis: Basis::Samples, ..with_paths(exact, paths) })
    };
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
        let choice = choice(rows, paths, errors_m);
        if failed.is_empty() && rung + 1 == ladder.len() {
            // There is nothing else to choose, and the caller checks what is written.
            return Ok(choice);
        }
        let report = check(&choice.2, progress)?;
        if !report.passed && exact_report.is_none() {
            exact_report = Some(check(exact, progress)?);
        }
        let was_broken = |kind| exact_report.as_ref().is_some_and(|exact| exact.violation_counts.contains_key(kind));
        if report.violation_counts.keys().all(was_broken) {
            return Ok(choice);
        }
        failed.push(rows);
        if failed.len() > MAX_RETRIES {
            break;
        }
    }
    let (paths, errors_m): (Vec<_>, Vec<_>) =
        exact.tracks.par_iter().map(|track| failed[0].sample(&track.path)).unzip();
    Ok(choice(failed[0], paths, errors_m))
}
