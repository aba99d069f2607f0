//! Clearance to fences, keep-out zones, buildings and terrain.
//!
//! The surroundings are brought into the show's axes, so that a new placement moves a few polygons and
//! leaves the sorted flights as they are.

mod envelope;
mod fence;
mod prism;
mod terrain;

use glam::{DVec2, DVec3};
use rayon::prelude::*;
use serde::Serialize;

pub use envelope::Envelope;

use super::limits::ON_LIMIT_M;
use super::zone::off_map;
use super::{CheckError, Kind, Violation, Zone};
use crate::geodesy::{Geodetic, Height, SiteFrame};
use crate::job::Progress;
use crate::show::{Placement, Show};
use envelope::{Obstacle, Tightest, mapped};
use fence::Fence;
use prism::Prism;
use terrain::{PAD_HEIGHT_M, PAD_RADIUS_M, Terrain};

/// The ground's height above sea level at a latitude and longitude in degrees, where it is known.
pub type GroundHeight<'a> = &'a (dyn Fn(f64, f64) -> Option<f64> + Sync);

/// What a show must keep clear of. Any of it may be left empty.
#[derive(Clone, Copy, Default)]
pub struct Surroundings<'a> {
    /// Each fence is the zones of one file. A drone must be in some zone of every fence.
    pub fences: &'a [Vec<Zone>],
    /// Zones to stay out of.
    pub keep_out: &'a [Zone],
    /// Like keep-out zones, but only the nearest and those that are hit are reported.
    pub buildings: &'a [Zone],
    /// The terrain. Without it, zones take the ground to be level with the show's origin.
    pub ground: Option<GroundHeight<'a>>,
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
}

impl Clearance {
    /// Whether the drone gets on the wrong side.
    pub fn is_broken(&self) -> bool {
        self.m < -ON_LIMIT_M
    }
}

/// The result of [`Envelope::clearances`]; [`super::Report::with_clearances`] joins it to the rest of a check.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Clearances {
    /// By kind, and the tightest of each kind first.
    pub clearances: Vec<Clearance>,
    /// One for each thing that is crossed, naming the drone that gets farthest.
    pub violations: Vec<Violation>,
    /// What was not checked, or was assumed.
    pub left_out: Vec<String>,
}

impl Envelope {
    /// Measures the clearances of `show`, which this envelope was made of. `placement` is `None` where neither the
    /// file nor the user gave a site; zones are then refused, not guessed at.
    pub fn clearances(
        &self,
        show: &Show,
        placement: Option<&Placement>,
        surroundings: &Surroundings,
        progress: &Progress,
    ) -> Result<Clearances, CheckError> {
        let Surroundings { fences, keep_out, buildings, ground } = *surroundings;
        let mut all = Clearances::default();
        let (Some(placement), Some(flown)) = (placement, self.bounds()) else {
            let has_zones = !fences.is_empty() || !keep_out.is_empty();
            return if placement.is_none() && has_zones { Err(CheckError::NoSite) } else { Ok(all) };
        };
        let map = Map::new(placement, ground);
        progress.begin("Checking clearances", (fences.len() + keep_out.len() + buildings.len()) as u64);
        let measure = |kind, zone: Option<&str>, obstacle: &dyn Obstacle, under_m| {
            progress.advance(1)?;
            let tightest = self.tightest(show, obstacle, under_m);
            Ok::<_, CheckError>(tightest.map(|tightest| self.describe(show, kind, zone, obstacle, tightest)))
        };
        let prism = |zone| Prism::new(zone, &map, &flown, false);

        let mut found = Vec::new();
        for zones in fences.iter().filter(|zones| !zones.is_empty()) {
            let fence = Fence::of(zones.iter().map(|zone| Prism::new(zone, &map, &flown, true)).collect());
            found.extend(measure(Kind::Fence, Some(&zones[0].name), &fence, FAR_M)?);
        }
        let zones = keep_out.par_iter().map(|zone| measure(Kind::KeepOut, Some(&zone.name), &prism(zone), FAR_M));
        found.extend(zones.collect::<Result<Vec<_>, _>>()?.into_iter().flatten());

        // With the likeliest first, most buildings are soon ruled out as farther than the nearest so far.
        let with_bound = |zone, prism: Prism| (prism.least_clearance_m(&flown.corners()), zone, prism);
        let mut buildings: Vec<_> = buildings.par_iter().map(|zone| with_bound(zone, prism(zone))).collect();
        buildings.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut nearest_m = FAR_M;
        for (_, zone, prism) in &buildings {
            if let Some(nearer) = measure(Kind::Building, Some(&zone.name), prism, nearest_m.max(-ON_LIMIT_M))? {
                nearest_m = nearest_m.min(nearer.0.m);
                found.pop_if(|(last, _)| last.kind == Kind::Building && !last.is_broken());
                found.push(nearer);
            }
        }

        if ground.is_some() {
            let terrain = Terrain::new(show, &self.level, &map, &flown);
            found.extend(measure(Kind::Terrain, None, &terrain, FAR_M)?);
            all.left_out.push(format!(
                "Terrain was read every {:.0} m, and not within {PAD_RADIUS_M} m around and {PAD_HEIGHT_M} m above \
                 each drone's take-off and landing.",
                terrain.cell_m
            ));
            all.left_out.extend(terrain.has_holes().then(|| "Part of the terrain under the show is unknown.".into()));
        } else if fences.iter().flatten().chain(keep_out).any(|zone| zone.floor.or(zone.ceiling).is_some()) {
            all.left_out.push("Without terrain, the ground of zones is taken as level with the site.".into());
        }

        found.sort_by(|(a, _), (b, _)| a.kind.cmp(&b.kind).then(a.m.total_cmp(&b.m)));
        for (clearance, violation) in found {
            all.clearances.push(clearance);
            all.violations.extend(violation);
        }
        Ok(all)
    }

    fn describe(
        &self,
        show: &Show,
        kind: Kind,
        zone: Option<&str>,
        obstacle: &dyn Obstacle,
        Tightest { m, id, t }: Tightest,
    ) -> (Clearance, Option<Violation>) {
        let clearance = Clearance { kind, zone: zone.map(String::from), m, drone: id, name: show.name_of(id), t };
        let violation = clearance.is_broken().then(|| {
            const STEPS: u32 = 2000;
            let path = &show.tracks[id].path;
            let times = (0..=STEPS)
                .map(|step| path.start_s() + (path.end_s() - path.start_s()) * f64::from(step) / f64::from(STEPS));
            // A drone rests at its ends for the rest of the show.
            let times = [path.start_s().min(0.0)].into_iter().chain(times).chain([show.duration_s()]);
            let mut broken = times.filter(|&time_s| {
                let point = path.position_at(time_s).map(|point| [mapped(&self.level, point)]);
                point.is_some_and(|point| {
                    obstacle.least_clearance_m(&point) < -ON_LIMIT_M && !obstacle.excuses(id, &point)
                })
            });
            let (from_s, to_s) = (broken.next().map_or(t, |s| s.min(t)), broken.next_back().map_or(t, |s| s.max(t)));
            let (drones, names, zone) = (vec![id], vec![clearance.name.clone()], clearance.zone.clone());
            Violation { kind, drones, names, zone, value: m, limit: 0.0, t, from_s, to_s }
        });
        (clearance, violation)
    }
}

/// Farther than anything on Earth.
const FAR_M: f64 = 1e12;

/// Places and heights on Earth, in the show's axes.
struct Map<'a> {
    /// Its site is the show's origin.
    placement: Placement,
    ground: Option<GroundHeight<'a>>,
}

impl<'a> Map<'a> {
    fn new(placement: &Placement, ground: Option<GroundHeight<'a>>) -> Self {
        let site = placement.site();
        let origin = site.geodetic_from_enu(placement.enu_from_show(DVec3::ZERO)).unwrap_or(site.origin());
        Self { placement: Placement::new(SiteFrame::new(origin), placement.bearing_deg()), ground }
    }

    fn place(&self, point: DVec2) -> Geodetic {
        let site = self.placement.site();
        site.geodetic_from_enu(self.placement.enu_from_show(off_map(point))).unwrap_or(site.origin())
    }

    fn ground_m(&self, point: DVec2) -> Option<f64> {
        let (ground, place) = (self.ground?, self.place(point));
        let above_sea_m = ground(place.lat_deg, place.lon_deg).filter(|m| m.is_finite())?;
        Some(self.height_at_m(Height::AboveSeaLevel(above_sea_m), place))
    }

    fn height_m(&self, height: Height, point: DVec2) -> f64 {
        match height {
            Height::AboveGround(m) => m + self.ground_m(point).unwrap_or(0.0),
            _ => self.height_at_m(height, self.place(point)),
        }
    }

    fn height_at_m(&self, height: Height, place: Geodetic) -> f64 {
        height.above_ellipsoid_m(place.lat_deg, place.lon_deg, 0.0) - self.placement.site().origin().height_m
    }
}
