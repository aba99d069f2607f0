//! Writing what a scene shows as a flight file, once it has passed the check as it will be flown.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::rules::Rules;
use crate::formats::{Cause, FlightFile, FormatError};
use crate::geodesy::Height;
use crate::job::{Progress, Warning, WarningKind};
use crate::safety::{FileStamps, Report};
use crate::scene::error::SceneError;
use crate::show::{Location, Show};

/// A flight file that is made and checked, but not written yet.
#[derive(Debug)]
pub struct Export {
    path: PathBuf,
    file: FlightFile,
    report: Report,
    warnings: Vec<Warning>,
}

impl Export {
    pub(super) fn prepare(
        mut show: Arc<Show>,
        rules: &Rules,
        path: &Path,
        progress: &Progress,
    ) -> Result<Self, SceneError> {
        let (place, site) = (rules.place, rules.place.site);
        rules.require_place_for_zones()?;
        let report = rules.check_paths(&show, progress)?;

        let limits = rules.document.limits.over(show.limits);
        if limits != show.limits {
            Arc::make_mut(&mut show).limits = limits;
        }
        let lacks_site = site.bearing_deg.is_some() && !place.has_known_site();
        let warnings =
            Vec::from_iter(lacks_site.then(|| WarningKind::Lost.of("the bearing is not written, as there is no site")));
        let is_moved = place.has_known_site() && (site.origin.is_some() || site.bearing_deg.is_some());
        let mut placement = is_moved.then(|| place.placement());
        // What only stands in for a height or a bearing must not be passed on as a fact.
        let (has_height, has_bearing) = (place.has_stated_height(), place.lacking().is_none());
        if let Some(placement) = placement.take_if(|_| !(has_height && has_bearing)) {
            let own = placement.location();
            let height = if has_height { own.height } else { Height::AboveGround(0.0) };
            let bearing_deg = if has_bearing { own.bearing_deg } else { None };
            Arc::make_mut(&mut show).location = Some(Location { height, bearing_deg, ..own });
        }
        let file = FlightFile::prepare(&show, placement.as_ref(), path, progress)?;
        let report = if report.passed { rules.check_paths(file.flown(), progress)? } else { report };
        Ok(Self { path: path.to_owned(), file, report, warnings })
    }

    /// Where it goes.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The check of the file as the drones will fly it; or that of the show, if that does not pass itself.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Writes the file, whole or not at all, whatever the verdict. Returns warnings: what the file has lost, and
    /// why it does not pass.
    pub fn write(&self, progress: &Progress) -> Result<Vec<Warning>, SceneError> {
        let objections = self.report.objections().map(|why| format!("the written show does not pass: {why}"));
        let objections = objections.map(|why| WarningKind::Unflyable.of(why));
        Ok(objections.chain(self.file.write(progress)?).chain(self.warnings.iter().cloned()).collect())
    }

    pub(super) fn write_if_passed(self, progress: &Progress) -> Result<Vec<Warning>, SceneError> {
        match self.report.passed {
            true => self.write(progress),
            false => Err(FormatError::from(Cause::NotPassed(Box::new(self.report))).in_file(&self.path).into()),
        }
    }

    pub(super) fn documented_report(&self, rules: &Rules) -> Result<Report, SceneError> {
        rules.documented(self.report.clone(), self.file.flown(), &FileStamps::of(std::slice::from_ref(&self.path)))
    }
}
