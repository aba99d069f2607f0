//! Writing what a scene shows as a flight file, once it has passed the check as it will be flown.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Content, SceneError};
use crate::formats::{Cause, FlightFile, FormatError};
use crate::geodesy::Height;
use crate::job::Progress;
use crate::safety::{FileStamps, Report};
use crate::show::{Location, Show};

/// A flight file that is made and checked, but not written yet.
#[derive(Debug)]
pub struct Export {
    path: PathBuf,
    file: FlightFile,
    report: Report,
    warnings: Vec<String>,
}

impl Export {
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
    pub fn write(&self, progress: &Progress) -> Result<Vec<String>, SceneError> {
        let objections = self.report.objections().map(|why| format!("the written show does not pass: {why}"));
        Ok(objections.chain(self.file.write(progress)?).chain(self.warnings.iter().cloned()).collect())
    }
}

impl Content {
    /// Writes the [show](Content::to_show) as `.skyc` or zipped CSV, if it passes the check. Returns warnings.
    pub fn export(&self, path: &Path, progress: &Progress) -> Result<Vec<String>, SceneError> {
        let export = self.prepare_export(path, progress)?;
        if export.report.passed {
            export.write(progress)
        } else {
            Err(FormatError::from(Cause::NotPassed(Box::new(export.report))).in_file(path).into())
        }
    }

    /// Makes and checks a flight file, with the limits in force and as much of the site as is known.
    pub fn prepare_export(&self, path: &Path, progress: &Progress) -> Result<Export, SceneError> {
        let (mut show, site) = (self.to_show(progress)?, self.document.site);
        self.require_place_for_zones()?;
        let report = self.check_show(&show, progress)?;

        let limits = self.document.limits.over(show.limits);
        if limits != show.limits {
            Arc::make_mut(&mut show).limits = limits;
        }
        let lacks_site = site.bearing_deg.is_some() && !self.has_known_site();
        let warnings = Vec::from_iter(lacks_site.then(|| "the bearing is not written, as there is no site".into()));
        let is_moved = self.has_known_site() && (site.origin.is_some() || site.bearing_deg.is_some());
        let mut placement = is_moved.then(|| self.placement());
        // What only stands in for a height or a bearing must not be passed on as a fact.
        let (has_height, has_bearing) = (self.has_stated_height(), self.lacking_for_place().is_none());
        if let Some(placement) = placement.take_if(|_| !(has_height && has_bearing)) {
            let own = placement.location();
            let height = if has_height { own.height } else { Height::AboveGround(0.0) };
            let bearing_deg = own.bearing_deg.filter(|_| has_bearing);
            Arc::make_mut(&mut show).location = Some(Location { height, bearing_deg, ..own });
        }
        let file = FlightFile::prepare(&show, placement.as_ref(), path, progress)?;
        let report = if report.passed { self.check_show(file.flown(), progress)? } else { report };
        Ok(Export { path: path.to_owned(), file, report, warnings })
    }

    /// The report of an export that has been written, with the map and the file's digest.
    pub fn report_of(&self, export: &Export) -> Result<Report, SceneError> {
        self.for_handing_on(
            export.report.clone(),
            export.file.flown(),
            &FileStamps::of(std::slice::from_ref(&export.path)),
        )
    }

    pub(super) fn for_handing_on(&self, report: Report, show: &Show, files: &FileStamps) -> Result<Report, SceneError> {
        let files = files.digests().map_err(|(path, error)| SceneError::in_file(path, error))?;
        Ok(Report { files, map: Some(self.site_map(show)), ..report })
    }

    fn has_stated_height(&self) -> bool {
        let by_file = self.location().is_some_and(|location| !matches!(location.height, Height::AboveGround(_)));
        let by_user = self.document.site.origin.map(|origin| origin.height_m.is_some());
        if self.is_surveyed() { by_file || by_user == Some(true) } else { by_user.unwrap_or(by_file) }
    }
}
