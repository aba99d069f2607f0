//! The safety check of what a scene shows, surroundings included.

use std::sync::Arc;

use super::zones::zones_of_buildings;
use super::{Content, Document, SceneError};
use crate::formats;
use crate::geodesy::Ground;
use crate::job::Progress;
use crate::safety::{self, CheckError, Clearances, Envelope, Kind, Options, Report, SiteMap, Surroundings};
use crate::show::{Doubt, Show};

/// A finished check, with the slow parts that the next one may keep.
#[derive(Clone)]
pub(super) struct Checked {
    show: Arc<Show>,
    options: Options,
    flights: Arc<Report>,
    envelope: Option<Arc<Envelope>>,
    pub report: Arc<Report>,
}

impl Content {
    /// Checks the [show](Content::to_show) against its limits and surroundings. Zones need a site and bearing.
    pub fn check(&self, progress: &Progress) -> Result<Report, SceneError> {
        Ok(Arc::unwrap_or_clone(self.check_afresh(progress)?.report))
    }

    /// As [`Content::check`], with the map and the files' digests, which a report that is handed on needs.
    pub fn check_for_report(&self, progress: &Progress) -> Result<Report, SceneError> {
        let Checked { report, show, .. } = self.check_afresh(progress)?;
        self.for_handing_on(Arc::unwrap_or_clone(report), &show, &self.stamps)
    }

    fn check_afresh(&self, progress: &Progress) -> Result<Checked, SceneError> {
        self.require_place_for_zones()?;
        self.check_after(None, self.to_show(progress)?, progress)
    }

    pub(super) fn require_place_for_zones(&self) -> Result<(), SceneError> {
        let Some(lacking) = self.lacking_for_place().filter(|_| self.has_zones()) else { return Ok(()) };
        let options = if self.has_known_site() { "--bearing" } else { "--origin and --bearing" };
        Err(SceneError::Setting(format!(
            "the show has no {lacking}, so it cannot be checked against zones; set one in the window, or with {options}"
        )))
    }

    /// Checks paths as they are, whatever file they came from.
    pub(super) fn check_show(&self, show: &Show, progress: &Progress) -> Result<Report, SceneError> {
        self.with_surroundings(&safety::check(show, &self.options(), progress)?, show, &mut None, progress)
    }

    /// Checks `show` and its file, and keeps what still holds of the `last` check.
    pub(super) fn check_after(
        &self,
        last: Option<Checked>,
        show: Arc<Show>,
        progress: &Progress,
    ) -> Result<Checked, SceneError> {
        let (options, last) = (self.options(), last.filter(|last| Arc::ptr_eq(&last.show, &show)));
        let flights = match &last {
            Some(last) if last.options == options => last.flights.clone(),
            _ => Arc::new(check_also_as_uploaded(&show, &options, progress)?),
        };
        let mut envelope = last.and_then(|last| last.envelope);
        let report = Arc::new(self.with_surroundings(&flights, &show, &mut envelope, progress)?);
        Ok(Checked { show, options, flights, envelope, report })
    }

    fn options(&self) -> Options {
        Options { limits: self.document.limits, ground_m: self.frames.log_ground_m }
    }

    /// Adds the clearances to a check of the flights. Makes the show's `envelope`, if it is needed and there is none.
    fn with_surroundings(
        &self,
        flights: &Report,
        show: &Show,
        envelope: &mut Option<Arc<Envelope>>,
        progress: &Progress,
    ) -> Result<Report, SceneError> {
        let buildings = zones_of_buildings(&self.buildings, self.terrain.as_ref());
        let surroundings = Surroundings {
            fences: &self.zones.fences,
            keep_out: &self.zones.keep_out,
            buildings: &buildings,
            terrain: self.terrain.as_ref().map(|terrain| terrain as &dyn Ground),
            limits: flights.limits.map(|limit| limit.value),
            site_height_is_unknown: !self.has_known_height(),
            ground_m: self.frames.log_ground_m,
        };
        let mut clearances = Clearances { asked: surroundings.kinds(), ..Clearances::default() };
        if let Some(lacking) = self.lacking_for_surroundings() {
            let cause = format!("The show has no {lacking}, so its zones, buildings and terrain cannot be checked.");
            clearances.doubts.push(Doubt::new(cause, format!("Set the {lacking}.")));
        } else if !clearances.asked.is_empty() {
            let envelope = match envelope {
                Some(envelope) => envelope,
                None => envelope.insert(Arc::new(Envelope::of(show, progress)?)),
            };
            clearances = envelope.clearances(show, Some(&self.placement()), &surroundings, progress)?;
        }
        if let Some(server) = self.document.terrain.as_ref().filter(|_| self.terrain.is_none()) {
            clearances.asked.push(Kind::Terrain);
            clearances
                .doubts
                .push(Doubt::new(format!("The terrain from {server} is turned off."), "Allow the network."));
        }
        clearances.left_out.extend_from_slice(&self.zones.notes);
        Ok(flights.with_clearances(&clearances))
    }

    pub(super) fn site_map(&self, show: &Show) -> SiteMap {
        let mut map = SiteMap::of(show, self.document.site.audience);
        if self.lacking_for_place().is_none() {
            let buildings = zones_of_buildings(&self.buildings, None);
            let fences = self.zones.fences.iter().flatten().map(|zone| (Kind::Fence, zone));
            let keep_out = self.zones.keep_out.iter().map(|zone| (Kind::KeepOut, zone));
            let buildings =
                buildings.iter().filter(|zone| zone.height_doubt.is_none()).map(|zone| (Kind::Building, zone));
            map.place(&self.placement(), fences.chain(keep_out).chain(buildings));
        }
        map
    }

    /// What must be set before the zones, buildings and terrain can be checked, if there are any: "site" or "bearing".
    /// A guess could pass a show that fails.
    pub fn lacking_for_surroundings(&self) -> Option<&'static str> {
        self.lacking_for_place().filter(|_| self.has_zones() || self.terrain.is_some() || !self.buildings.is_empty())
    }

    pub(super) fn lacking_for_place(&self) -> Option<&'static str> {
        let Document { files, site, .. } = &self.document;
        let has_bearing =
            files.is_empty() || site.bearing_deg.or(self.location().and_then(|at| at.bearing_deg)).is_some();
        let needs = [("site", self.has_known_site()), ("bearing", has_bearing)];
        needs.into_iter().find(|(_, is_known)| !is_known).map(|(name, _)| name)
    }

    /// What would mend a violation of this kind, where that is in the user's hands.
    pub fn hint(&self, kind: Kind) -> Option<&'static str> {
        (kind == Kind::Altitude && self.document.files.is_empty()).then_some(
            "to fly lower, give the tall step a smaller size (--shape-size) or lay it flat (--text-plane flat); \
             if you may fly higher, raise the altitude limit (--max-altitude)",
        )
    }

    /// Whether there is a fence or a keep-out zone.
    pub fn has_zones(&self) -> bool {
        !(self.zones.fences.is_empty() && self.zones.keep_out.is_empty())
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
