//! The safety check of what a scene shows, surroundings included.

use std::sync::{Arc, OnceLock};

use geo::LineString;
use glam::DVec2;

use super::site::above_sea_m;
use super::worker::{Waker, Worker};
use super::{Content, Document, LimitOverrides, Scene, SceneError};
use crate::formats::buildings::Building;
use crate::geodesy::Height;
use crate::job::Progress;
use crate::safety::{self, CheckedSite, Envelope, Kind, Options, Report, Surroundings, Zone};
use crate::show::{Show, StatedLimits};

/// A finished check, with the slow parts that the next one may keep.
#[derive(Clone)]
struct Checked {
    show: Arc<Show>,
    limits: LimitOverrides,
    flights: Arc<Report>,
    envelope: Option<Arc<Envelope>>,
    report: Arc<Report>,
}

pub(super) struct Checker {
    worker: Worker<Checked>,
    last: Option<Checked>,
    is_due: bool,
}

impl Checker {
    pub fn new(waker: &Waker) -> Self {
        Self { worker: Worker::new(waker), last: None, is_due: true }
    }

    /// A check of the same drones runs to its end, so that results keep coming while the show is dragged round.
    pub fn check_again(&mut self, has_new_drones: bool) {
        self.is_due = true;
        if has_new_drones {
            self.worker.cancel();
            self.worker.discard(self.last.take());
        }
    }
}

impl Scene {
    /// The latest safety check of the show, which runs by itself in the background. It is out of date while there
    /// is [`Scene::check_progress`]. A cruise and a live fleet have none.
    pub fn report(&self) -> Option<&Arc<Report>> {
        self.checker.last.as_ref().map(|checked| &checked.report)
    }

    /// The check that is under way.
    pub fn check_progress(&self) -> Option<&Progress> {
        self.checker.worker.progress()
    }

    pub(super) fn collect_check(&mut self, wait: bool) {
        if let Some(result) = self.checker.worker.take(wait) {
            self.checker.last = self.or_tell(result);
        }
        let Checker { worker, last, is_due } = &mut self.checker;
        if worker.progress().is_none()
            && std::mem::take(is_due)
            && let Some(show) = self.stage.content.show().cloned()
        {
            let (content, last) = (self.stage.content.clone(), last.clone());
            worker.start(move |progress| {
                // Without a site the flights are still worth checking, but that is no check of the zones.
                let mut checked = content.check_flights(show, last, progress)?;
                if let Some(lacking) = content.lacking_for_zones() {
                    Arc::make_mut(&mut checked.report).note_unchecked_zones(lacking);
                    return Ok(checked);
                }
                content.check_surroundings(checked, progress)
            });
        }
    }
}

impl Content {
    /// Checks the [show](Content::to_show) against its limits and surroundings. Zones need a site and bearing.
    pub fn check(&self, progress: &Progress) -> Result<Report, SceneError> {
        self.check_show(self.to_show(progress)?, progress)
    }

    fn check_show(&self, show: Arc<Show>, progress: &Progress) -> Result<Report, SceneError> {
        if let Some(lacking) = self.lacking_for_zones() {
            let options = if self.has_known_site() { "--bearing" } else { "--origin and --bearing" };
            return Err(SceneError::Setting(format!(
                "the show has no {lacking}, so it cannot be checked against zones; set one in the window, or with {options}"
            )));
        }
        let flights = self.check_flights(show, None, progress)?;
        Ok(Arc::unwrap_or_clone(self.check_surroundings(flights, progress)?.report))
    }

    /// The worst violation of each kind by the document's limits and surroundings, which a show file does not hold.
    pub(super) fn own_violations(&self, show: &Arc<Show>, progress: &Progress) -> Result<Vec<String>, SceneError> {
        if self.document.limits == LimitOverrides::default() && !self.has_surroundings() {
            return Ok(Vec::new());
        }
        let report = self.check_show(show.clone(), progress)?;
        let kinds = report.violations.chunk_by(|a, b| a.kind == b.kind);
        Ok(kinds.map(|kind| format!("the show fails this scene's check: {}", kind[0])).collect())
    }

    /// What must be set before the zones can be checked: "site" or "bearing". A guess could pass a show that fails.
    pub fn lacking_for_zones(&self) -> Option<&'static str> {
        let Document { files, site, .. } = &self.document;
        let has_bearing =
            files.is_empty() || site.bearing_deg.or(self.location().and_then(|at| at.bearing_deg)).is_some();
        let needs = [("site", self.has_known_site()), ("bearing", has_bearing)];
        needs.into_iter().find(|(_, is_known)| self.has_zones() && !is_known).map(|(name, _)| name)
    }

    /// What would mend a violation of this kind, where that is in the user's hands.
    pub fn hint(&self, kind: Kind) -> Option<&'static str> {
        (kind == Kind::Altitude && self.document.files.is_empty()).then_some(
            "to fly lower, give the tall step a smaller size (--shape-size) or lay it flat (--text-plane flat); \
             if you may fly higher, raise the altitude limit (--max-altitude)",
        )
    }

    fn has_surroundings(&self) -> bool {
        self.has_zones() || self.terrain.is_some() || self.buildings.is_some()
    }

    /// Whether there is a fence or a keep-out zone.
    pub fn has_zones(&self) -> bool {
        !(self.zones.fences.is_empty() && self.zones.keep_out.is_empty())
    }

    fn check_flights(
        &self,
        show: Arc<Show>,
        last: Option<Checked>,
        progress: &Progress,
    ) -> Result<Checked, SceneError> {
        let (last, limits) = (last.filter(|last| Arc::ptr_eq(&last.show, &show)), self.document.limits);
        let flights = match &last {
            Some(last) if last.limits == limits => last.flights.clone(),
            _ => Arc::new(safety::check(&show, &limits.options(), progress)?),
        };
        Ok(Checked { show, limits, report: flights.clone(), flights, envelope: last.and_then(|last| last.envelope) })
    }

    fn check_surroundings(&self, mut checked: Checked, progress: &Progress) -> Result<Checked, SceneError> {
        if !self.has_known_site() || !self.has_surroundings() {
            return Ok(checked);
        }
        let envelope = match checked.envelope.take() {
            Some(envelope) => envelope,
            None => Arc::new(Envelope::of(&checked.show, progress)?),
        };
        let all_buildings = self.buildings.iter().flat_map(|buildings| &buildings.list);
        let buildings = all_buildings.map(|building| self.zones_of(building)).collect::<Result<Vec<_>, _>>()?.concat();
        // A tile that cannot be read must fail the check, not pass for a hole in the data.
        let failure = OnceLock::new();
        let ground = |lat_deg, lon_deg| {
            let height = self.terrain.as_ref()?.height_above_sea_m(lat_deg, lon_deg);
            height.map_err(|error| failure.set(error)).ok()?
        };
        let surroundings = Surroundings {
            fences: &self.zones.fences,
            keep_out: &self.zones.keep_out,
            buildings: &buildings,
            ground: self.terrain.is_some().then_some(&ground),
        };
        let clearances = envelope.clearances(&checked.show, Some(&self.placement()), &surroundings, progress)?;
        if let Some(error) = failure.into_inner() {
            return Err(error.into());
        }
        let site = Some(self.checked_site());
        let report = Arc::new(Report { site, ..checked.flights.with_clearances(&clearances) });
        Ok(Checked { envelope: Some(envelope), report, ..checked })
    }

    fn checked_site(&self) -> CheckedSite {
        let (origin, bearing_deg) = (self.placement().site().origin(), self.placement().bearing_deg());
        let bearing_deg = (!self.is_surveyed()).then_some(bearing_deg);
        CheckedSite { lat: origin.lat_deg, lon: origin.lon_deg, above_sea_m: above_sea_m(origin), bearing_deg }
    }

    /// A building as it is drawn: on the lowest ground under it, or level with the site.
    fn zones_of(&self, building: &Building) -> Result<Vec<Zone>, SceneError> {
        let ground_m = match &self.terrain {
            Some(terrain) => building.ground_above_sea_m(terrain)?,
            None => above_sea_m(self.placement().site().origin()),
        };
        let ring = |ring: &LineString| ring.coords().map(|corner| DVec2::new(corner.x, corner.y)).collect();
        let zones = building.footprint.iter().map(|polygon| Zone {
            name: building.name.clone(),
            rings: [polygon.exterior()].into_iter().chain(polygon.interiors()).map(ring).collect(),
            floor: (building.min_height_m > 0.0).then_some(Height::AboveSeaLevel(ground_m + building.min_height_m)),
            ceiling: Some(Height::AboveSeaLevel(ground_m + building.height_m)),
            ..Zone::default()
        });
        Ok(zones.collect())
    }
}

impl LimitOverrides {
    pub(super) fn options(self) -> Options {
        let limits = StatedLimits {
            min_distance_m: self.min_distance_m,
            max_altitude_m: self.max_altitude_m,
            max_speed_xy: self.max_speed_xy,
            max_speed_up: self.max_speed_up,
            max_speed_down: self.max_speed_down,
            max_acceleration_xy: self.max_acceleration_xy,
            max_acceleration_z: self.max_acceleration_z,
            max_acceleration_up: None,
            max_yaw_rate: self.max_yaw_rate,
            min_nav_altitude_m: self.min_nav_altitude_m,
        };
        Options { limits, contact_m: self.contact_m }
    }
}
