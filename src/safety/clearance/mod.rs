//! Clearance to fences, keep-out zones, buildings and terrain.
//!
//! The surroundings are brought into the show's axes, so that a new placement moves a few polygons and
//! leaves the sorted flights as they are.

mod envelope;
mod fence;
mod map;
mod outline;
pub(super) mod own_fence;
mod prism;
mod survey;
mod terrain;

use glam::DVec3;
use serde::Serialize;

pub use envelope::Envelope;
pub(super) use {envelope::mapped, outline::nearest_on};

use super::limits::ON_LIMIT_M;
use super::{CheckError, Kind, Violation, Zone, absences};
use crate::geodesy::Ground;
use crate::job::Progress;
use crate::show::{Basis, Doubt, Limits, Placement, Show};
use map::Map;
use survey::Survey;

/// Farther than anything on Earth.
const FAR_M: f64 = 1e12;

/// What a show must keep clear of. Any of it may be left empty.
#[derive(Clone, Copy, Default)]
pub struct Surroundings<'a> {
    /// Each fence is the zones of one file. A drone must be in some zone of every fence.
    pub fences: &'a [Vec<Zone>],
    /// Zones to stay out of.
    pub keep_out: &'a [Zone],
    /// Like keep-out zones, but only the nearest and those that are hit are reported.
    pub buildings: &'a [Zone],
    /// Without it, zones take the ground to be level with the show's origin.
    pub terrain: Option<&'a dyn Ground>,
    /// The margin to keep, and how far a logged vehicle can stray between two positions.
    pub limits: Limits,
    /// Whether the placement's height is a placeholder, because neither the file nor the user gave one.
    pub site_height_is_unknown: bool,
    /// As [`super::Options::ground_m`].
    pub ground_m: Option<f64>,
}

/// The place at which zones, terrain and buildings were checked. It displays as a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CheckedSite {
    /// The latitude of the show's origin, in degrees.
    pub lat: f64,
    /// Its longitude in degrees.
    pub lon: f64,
    /// Its height above sea level, where that is known.
    pub above_sea_m: Option<f64>,
    /// The compass bearing of the show's +X axis; `None` for positions that were measured on Earth.
    pub bearing_deg: Option<f64>,
}

/// How near a show comes to one thing.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Clearance {
    /// A fence, keep-out zone, building or the terrain.
    pub kind: Kind,
    /// The name of the zone.
    pub zone: Option<String>,
    /// Metres from a drone's centre; negative by how far it gets on the wrong side.
    pub m: f64,
    /// The id of the drone that comes nearest.
    pub drone: usize,
    /// Its name.
    pub name: String,
    /// Show time.
    pub t: f64,
    /// Where it is then, in the show's axes.
    pub pos: DVec3,
    /// How many drones get on the wrong side, or within the margin.
    pub drones_past: usize,
}

impl Clearance {
    /// Whether a drone gets on the wrong side, or within the margin.
    pub fn is_broken(&self) -> bool {
        self.drones_past > 0
    }
}

/// The result of [`Envelope::clearances`]; [`super::Report::with_clearances`] joins it to the rest of a check.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Clearances {
    /// Where the show stood.
    pub site: Option<CheckedSite>,
    /// The kinds of surroundings that were given.
    pub asked: Vec<Kind>,
    /// By kind, and the tightest of each kind first.
    pub clearances: Vec<Clearance>,
    /// One for each thing that is crossed, naming the drone that gets farthest.
    pub violations: Vec<Violation>,
    /// What could not be judged.
    pub doubts: Vec<Doubt>,
    /// What was assumed or not checked, one sentence each.
    pub left_out: Vec<String>,
}

impl Surroundings<'_> {
    /// The kinds that it holds.
    pub fn kinds(&self) -> Vec<Kind> {
        let given = [
            (Kind::Fence, !self.fences.is_empty()),
            (Kind::KeepOut, !self.keep_out.is_empty()),
            (Kind::Building, !self.buildings.is_empty()),
            (Kind::Terrain, self.terrain.is_some()),
        ];
        given.into_iter().filter_map(|(kind, is_given)| is_given.then_some(kind)).collect()
    }
}

impl Envelope {
    /// Measures the clearances of `show`, which this envelope was made of. `placement` is `None` where neither the
    /// file nor the user gave a site; surroundings are then refused, not guessed at.
    pub fn clearances(
        &self,
        show: &Show,
        placement: Option<&Placement>,
        surroundings: &Surroundings,
        progress: &Progress,
    ) -> Result<Clearances, CheckError> {
        let Surroundings { fences, keep_out, buildings, terrain, limits, .. } = *surroundings;
        let asked = surroundings.kinds();
        if placement.is_none() && !asked.is_empty() {
            return Err(CheckError::NoSite);
        }
        let (Some(placement), Some(flown)) = (placement, self.bounds()) else { return Ok(Clearances::default()) };
        progress.begin("Checking clearances", (fences.len() + keep_out.len() + buildings.len()) as u64);
        let map = Map::new(show, placement, surroundings);
        let logged = if show.basis == Basis::Log { &show.tracks[..] } else { &[] };
        let dropouts =
            logged.iter().enumerate().flat_map(|(id, track)| absences::dropouts(id, &track.path, &limits)).collect();
        let margin_m = limits.margin_m;
        let mut survey =
            Survey { envelope: self, show, map: &map, flown, margin_m, dropouts, progress, found: Default::default() };
        fences.iter().try_for_each(|zones| survey.fence(zones))?;
        keep_out.chunk_by(|a, b| a.file == b.file).try_for_each(|zones| survey.keep_out(zones))?;
        survey.buildings(buildings)?;
        let mut zones = fences.iter().flatten().chain(keep_out).chain(buildings);
        if terrain.is_some() {
            survey.terrain(!surroundings.site_height_is_unknown);
        } else if zones.any(|zone| zone.floor.or(zone.ceiling).is_some()) {
            survey.found.left_out.push("Without terrain, the ground is taken as level with the site.".into());
        }

        let (mut all, origin) = (survey.found, map.origin());
        all.clearances.sort_by(|a, b| a.kind.cmp(&b.kind).then(a.m.total_cmp(&b.m)));
        all.violations.sort_by(|a, b| a.kind.cmp(&b.kind).then(a.value.total_cmp(&b.value)));
        let site = CheckedSite {
            lat: origin.lat_deg,
            lon: origin.lon_deg,
            above_sea_m: (!surroundings.site_height_is_unknown).then(|| origin.above_sea_m()),
            bearing_deg: show.location.is_none_or(|location| !location.surveyed).then(|| placement.bearing_deg()),
        };
        Ok(Clearances { site: Some(site), asked, ..all })
    }
}

/// The clearance under which a limit is broken.
fn broken_under_m(limit_m: f64) -> f64 {
    limit_m - ON_LIMIT_M
}
