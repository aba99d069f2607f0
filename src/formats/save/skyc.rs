//! A show as a `.skyc` that can be uploaded.

use std::collections::BTreeSet;

use super::archive::{ShowZip, harmless_names};
use super::{fit, paths, with_paths};
use crate::formats::FormatError;
use crate::formats::skyc::light_program::{self, MAX_LIGHT_KEYS};
use crate::formats::skyc::packing::{self, Scale};
use crate::formats::skyc::write::{self, Drone};
use crate::formats::source::try_map;
use crate::job::{Progress, Warning, WarningKind};
use crate::safety::written_step_m;
use crate::show::{Attitude, Location, Path, Show, Track};

/// What it took to fit a drone's path and lights into their bytes, and how coarse its coordinates then are.
#[derive(Clone, Copy, Default)]
struct Errors {
    fit_m: f64,
    colour: u8,
    scale_m: f64,
}

/// The archive, and the show as it is flown.
pub(super) fn prepare(
    show: &Show,
    location: Option<Location>,
    warnings: &mut Vec<Warning>,
    progress: &Progress,
) -> Result<(ShowZip, Show), FormatError> {
    let (folders, end_s) = (harmless_names(show), show.duration_s());
    let prepare_drone = |id: usize, track: &Track| {
        let ((path, scale, fit_m), (program, colour)) = (trajectory(&track.path)?, light_program(track, end_s)?);
        let (flown, errors) =
            (packing::flown(&path, scale), Errors { fit_m, colour, scale_m: scale.m() + written_step_m(&path) });
        Ok((Drone::new(show, id, &folders[id], path, program)?, flown, errors))
    };
    progress.begin("Preparing", show.tracks.len() as u64);
    let prepared = try_map(&show.tracks, |id, track| {
        progress.advance(1)?;
        prepare_drone(id, track).map_err(|error: FormatError| error.at(show.name_of(id)))
    })?;
    let (drones, paths, errors): (Vec<_>, Vec<_>, Vec<_>) = prepared.into_iter().collect();
    let Errors { fit_m, colour, scale_m } = errors.into_iter().fold(Errors::default(), |a, b| Errors {
        fit_m: a.fit_m.max(b.fit_m),
        colour: a.colour.max(b.colour),
        scale_m: a.scale_m.max(b.scale_m),
    });

    let mut flown = Show { coordinate_step_m: scale_m, own_fence: show.own_fence.clone(), ..with_paths(show, paths) };
    for (flown, track) in flown.tracks.iter_mut().zip(&show.tracks) {
        if let Attitude::Yaw(_) = track.attitude {
            flown.attitude = track.attitude.clone();
        }
    }
    let has_attitudes = show.tracks.iter().any(|track| matches!(track.attitude, Attitude::Logged(_)));
    let lost: BTreeSet<_> = drones.iter().flat_map(|drone| &drone.lost).collect();
    let notes = [
        (fit_m > 0.0).then(|| format!("paths are fitted with curves, within {fit_m} m, to fit into a drone")),
        (colour > 0).then(|| format!("fades are joined, within {colour} of 255, to fit into a drone")),
        has_attitudes.then(|| "the vehicles' attitudes are left out".into()),
        drones.iter().position(|drone| !drone.lost.is_empty()).map(|id| {
            let name = show.name_of(id);
            format!("left out, as it could not be read or its drone has changed, such as {name:?}: {lost:?}")
        }),
    ];
    warnings.extend(notes.into_iter().flatten().map(|note| WarningKind::Lost.of(note)));
    let first = write::show_entries(show, &drones, location, warnings)?;
    Ok((ShowZip { first, names: folders, of_drone: Box::new(move |id, folder| drones[id].entries(folder)) }, flown))
}

/// The path as it is written, its scale, and within what distance it had to be fitted.
fn trajectory(path: &Path) -> Result<(Path, Scale, f64), FormatError> {
    let path = paths::on_whole_ms(&paths::gapless(path)?);
    Scale::of(&path)?;
    let packed = |path: &Path, error_m| {
        let path = paths::with_uploadable_durations(path);
        packing::check_trajectory(&path).map(|scale| (path, scale, error_m))
    };
    packed(&path, 0.0).or_else(|too_large| {
        let fitted = |&error_m: &f64| packed(&fit::curves(&path, error_m)?, error_m).ok();
        fit::ERRORS_M.iter().find_map(fitted).ok_or(too_large)
    })
}

/// The drone's light program, and by how much its colours had to change.
fn light_program(track: &Track, end_s: f64) -> Result<(Vec<u8>, u8), FormatError> {
    let packed = |program: Vec<u8>, error| packing::check_lights(&program).map(|()| (program, error));
    if let Some(own) = write::own_light_program(track) {
        return packed(own.into(), 0);
    }
    let plain = track.lights.unrolled(end_s, MAX_LIGHT_KEYS);
    FormatError::check_limit(plain.keys().len(), MAX_LIGHT_KEYS, "changes of colour")?;
    packed(light_program::encode(&plain), 0).or_else(|too_large| {
        let joined = |&error: &u8| packed(light_program::encode(&fit::fades(&plain, error)), error).ok();
        fit::COLOUR_ERRORS.iter().find_map(joined).ok_or(too_large)
    })
}
