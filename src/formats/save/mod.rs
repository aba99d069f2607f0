//! Writing a show as `.skyc` or zipped CSV. What is checked is the show as the drones will fly it.

mod archive;
mod csv;
mod fit;
mod paths;
mod rows;
mod skyc;

use std::path::{Path, PathBuf};

use super::{Cause, FormatError};
use crate::job::{Progress, Warning, WarningKind};
use crate::safety::{self, CheckError, Report};
use crate::show::{Location, Placement, Show, Track};
use archive::ShowZip;

const SKYBRUSH_MAX_DRONES: usize = 5000;

/// A `.skyc`, or a `.zip` of Skybrush CSV files, that is ready to be written.
pub struct FlightFile {
    path: PathBuf,
    archive: ShowZip,
    flown: Show,
    warnings: Vec<Warning>,
}

impl FlightFile {
    /// Makes the file, of the kind that the extension of `path` names, and writes nothing.
    /// It refuses what the format or a drone cannot hold, and does not ask whether the show is safe.
    ///
    /// Pass a `placement` only where the user chose the site. Without one, the show's own location is kept, if it
    /// has any.
    pub fn prepare(
        show: &Show,
        placement: Option<&Placement>,
        path: &Path,
        progress: &Progress,
    ) -> Result<Self, FormatError> {
        let location =
            placement.map(Placement::location).or(show.location).map(|at| Location { surveyed: false, ..at });
        let mut warnings = Vec::new();
        let prepared = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            _ if show.tracks.is_empty() => Err(FormatError::invalid("the show has no drones")),
            Some("skyc") => skyc::prepare(show, location, &mut warnings, progress),
            Some("zip") => csv::prepare(show, location, &mut warnings, progress),
            _ => Err(FormatError::invalid("a show is written as .skyc, or as .zip for zipped CSV")),
        };
        let (archive, flown) = prepared.map_err(|error| error.in_file(path))?;
        if show.tracks.iter().any(|track| track.path.absent_before || track.path.absent_after) {
            let text = "vehicles cannot be absent in this file: they wait at their ends and fly straight across gaps";
            warnings.push(WarningKind::Lost.of(text));
        }
        if show.tracks.iter().any(|track| track.path.start_s() < 0.0) {
            warnings.push(WarningKind::Lost.of("what happens before time 0 is left out"));
        }
        if show.tracks.len() > SKYBRUSH_MAX_DRONES {
            let text = format!("Skybrush Viewer does not open more than {SKYBRUSH_MAX_DRONES} drones");
            warnings.push(WarningKind::Unflyable.of(text));
        }
        let flown = Show { location, doubts: show.doubts.clone(), ..flown };
        Ok(Self { path: path.to_owned(), archive, flown, warnings })
    }

    /// The show as the drones will fly it, without lights: a `.skyc` as it is packed for them, or the rows of a CSV.
    pub fn flown(&self) -> &Show {
        &self.flown
    }

    /// Writes the file, whole or not at all. Returns what it has lost or changed, one line each.
    pub fn write(&self, progress: &Progress) -> Result<Vec<Warning>, FormatError> {
        self.archive.write(&self.path, progress).map_err(|error| error.in_file(&self.path))?;
        Ok(self.warnings.clone())
    }
}

impl std::fmt::Debug for FlightFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("FlightFile").field("path", &self.path).finish_non_exhaustive()
    }
}

/// What [`save`] has written.
#[derive(Clone, Debug)]
pub struct Saved {
    /// The check of the show as it will be flown, against its own limits.
    pub report: Report,
    /// What the file has lost or changed, one line each.
    pub warnings: Vec<Warning>,
}

/// [Prepares](FlightFile::prepare) a flight file, checks it as it will be flown, and writes it.
///
/// A show that does not pass is refused with [`Cause::NotPassed`]; [`FlightFile::write`] writes it all the same.
pub fn save(
    show: &Show,
    placement: Option<&Placement>,
    path: &Path,
    progress: &Progress,
) -> Result<Saved, FormatError> {
    let file = FlightFile::prepare(show, placement, path, progress)?;
    let report = check(file.flown(), progress).map_err(|error| error.in_file(path))?;
    if !report.passed {
        return Err(FormatError::from(Cause::NotPassed(Box::new(report))).in_file(path));
    }
    Ok(Saved { report, warnings: file.write(progress)? })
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
