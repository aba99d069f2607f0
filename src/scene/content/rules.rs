//! The safety check of a show in its surroundings.

use std::path::PathBuf;
use std::sync::Arc;

use super::place::Place;
use super::zones::{Zones, zones_of_buildings};
use crate::formats;
use crate::formats::buildings::Buildings;
use crate::geodesy::Ground;
use crate::job::{Progress, Setting};
use crate::safety::{self, CheckError, Clearances, Envelope, FileStamps, Kind, Options, Report, SiteMap, Surroundings};
use crate::scene::document::Document;
use crate::scene::error::{Lacking, SceneError};
use crate::show::{Doubt, Show};
use crate::tiles::Terrain;

/// A show, with the slow parts of its last check, which the next one may keep.
#[derive(Clone)]
pub(in crate::scene) struct CheckCache {
    pub show: Arc<Show>,
    flights: Option<(Options, Arc<Report>)>,
    envelope: Option<Arc<Envelope>>,
}

impl CheckCache {
    pub fn new(show: Arc<Show>) -> Self {
        Self { show, flights: None, envelope: None }
    }
}

/// What a show is checked against.
pub(in crate::scene) struct Rules<'a> {
    pub(super) document: &'a Document,
    pub(super) place: Place,
    pub(super) zones: &'a Zones,
    pub(super) buildings: &'a [(PathBuf, Buildings)],
    pub(super) terrain: Option<&'a Terrain>,
}

impl Rules<'_> {
    pub fn has_zones(&self) -> bool {
        !(self.zones.fences.is_empty() && self.zones.keep_out.is_empty())
    }

    pub fn require_place_for_zones(&self) -> Result<(), SceneError> {
        match self.place.lacking() {
            Some(lacking) if self.has_zones() => Err(SceneError::Unplaced(lacking)),
            _ => Ok(()),
        }
    }

    pub fn lacking_for_surroundings(&self) -> Option<Lacking> {
        if self.has_zones() || self.terrain.is_some() || !self.buildings.is_empty() {
            self.place.lacking()
        } else {
            None
        }
    }

    /// Checks paths as they are, whatever file they came from.
    pub fn check_paths(&self, show: &Show, progress: &Progress) -> Result<Report, SceneError> {
        self.with_surroundings(&safety::check(show, &self.options(), progress)?, show, &mut None, progress)
    }

    /// Checks a show, and its file as it would be uploaded.
    pub fn check(&self, cache: &mut CheckCache, progress: &Progress) -> Result<Report, SceneError> {
        let (CheckCache { show, flights, envelope }, options) = (cache, self.options());
        let (_, flights) = match flights {
            Some(known) if known.0 == options => known,
            _ => flights.insert((options, Arc::new(check_also_as_uploaded(show, &options, progress)?))),
        };
        self.with_surroundings(flights, show, envelope, progress)
    }

    fn options(&self) -> Options {
        Options { limits: self.document.limits, ground_m: self.place.frames.log_ground_m }
    }

    /// Adds the clearances to a check of the flights. Makes the show's `envelope`, if it is needed and there is none.
    fn with_surroundings(
        &self,
        flights: &Report,
        show: &Show,
        envelope: &mut Option<Arc<Envelope>>,
        progress: &Progress,
    ) -> Result<Report, SceneError> {
        let buildings = zones_of_buildings(self.buildings, self.terrain);
        let surroundings = Surroundings {
            fences: &self.zones.fences,
            keep_out: &self.zones.keep_out,
            buildings: &buildings,
            terrain: self.terrain.map(|terrain| terrain as &dyn Ground),
            limits: flights.limits.map(|limit| limit.value),
            site_height_is_unknown: !self.place.has_known_height(),
            ground_m: self.place.frames.log_ground_m,
        };
        let mut clearances = Clearances { asked: surroundings.kinds(), ..Clearances::default() };
        if let Some(lacking) = self.lacking_for_surroundings() {
            let cause = format!("The show has no {lacking}, so its zones, buildings and terrain cannot be checked.");
            clearances.doubts.push(Doubt::new(cause, format!("Set the {lacking}.")).with_settings(lacking.settings()));
        } else if !clearances.asked.is_empty() {
            let envelope = match envelope {
                Some(envelope) => envelope,
                None => envelope.insert(Arc::new(Envelope::of(show, progress)?)),
            };
            clearances = envelope.clearances(show, Some(&self.place.placement()), &surroundings, progress)?;
        }
        if let (Some(server), None) = (&self.document.terrain, self.terrain) {
            clearances.asked.push(Kind::Terrain);
            let doubt = Doubt::new(format!("The terrain from {server} is turned off."), "Allow the network.");
            clearances.doubts.push(doubt.with_settings(&[Setting::AllowNetwork]));
        }
        clearances.left_out.extend_from_slice(&self.zones.notes);
        Ok(flights.with_clearances(&clearances))
    }

    /// Adds what a report needs to stand on its own: a map, and the digests of the files that it is about.
    pub fn documented(&self, report: Report, show: &Show, files: &FileStamps) -> Result<Report, SceneError> {
        let files = files.digests().map_err(|(path, error)| SceneError::in_file(path, error))?;
        let mut map = SiteMap::of(show, self.document.site.audience);
        if self.place.lacking().is_none() {
            let buildings = zones_of_buildings(self.buildings, None);
            let fences = self.zones.fences.iter().flatten().map(|zone| (Kind::Fence, zone));
            let keep_out = self.zones.keep_out.iter().map(|zone| (Kind::KeepOut, zone));
            let buildings =
                buildings.iter().filter(|zone| zone.height_doubt.is_none()).map(|zone| (Kind::Building, zone));
            map.place(&self.place.placement(), fences.chain(keep_out).chain(buildings));
        }
        Ok(Report { files, map: Some(map), ..report })
    }
}

/// Packing a `.skyc` for the drones can change its timing, and then that must pass too.
fn check_also_as_uploaded(show: &Show, options: &Options, progress: &Progress) -> Result<Report, CheckError> {
    let report = safety::check(show, options, progress)?;
    let Some(uploaded) = report.violations.is_empty().then(|| formats::as_uploaded(show)).flatten() else {
        return Ok(report);
    };
    let doubt = safety::check(&uploaded, options, progress)?.violations.first().map(|violation| {
        let cause = format!("Packing this file for the drones changes its timing, and it then fails. {violation}.");
        Doubt::new(cause, "Export it again, which keeps its timing, and fly that file.")
    });
    Ok(report.with_doubts(doubt))
}
