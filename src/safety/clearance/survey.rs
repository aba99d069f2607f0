//! Measuring each sort of surroundings, and judging what is found.

use std::cell::Cell;
use std::slice;

use geo::{Distance, Haversine, Point};
use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::envelope::{Bounds, Envelope, Obstacle, Tightest, mapped};
use super::fence::Fence;
use super::map::Map;
use super::prism::{Part, Prism};
use super::terrain::{Holes, PAD_HEIGHT_M, PAD_RADIUS_M, Terrain};
use super::{Clearance, Clearances, FAR_M, broken_under_m};
use crate::geodesy::geoid_height_m;
use crate::job::{Cancelled, Progress};
use crate::safety::absences::Silence;
use crate::safety::wording::GIVE_GROUND;
use crate::safety::{Kind, Violation, Zone, ZoneRole};
use crate::show::{Basis, Doubt, Show};

/// A file whose zones are all farther away than this is not meant for the site.
const IMPLAUSIBLE_M: f64 = 100_000.0;
/// More doubts of one file would say the same again.
const MAX_DOUBTS: usize = 5;

pub(super) struct Survey<'a> {
    pub envelope: &'a Envelope,
    pub show: &'a Show,
    pub map: &'a Map<'a>,
    pub flown: Bounds,
    pub margin_m: f64,
    pub dropouts: Vec<Silence>,
    pub progress: &'a Progress,
    pub found: Clearances,
}

/// A clearance, and its violation if it is broken.
type Measured = (Clearance, Option<Violation>);

/// The result for one zone to stay out of.
enum Outcome {
    Measured(Measured),
    /// It may be entered.
    Doubt(Doubt),
}

impl<'a> Survey<'a> {
    pub fn fence(&mut self, zones: &[Zone]) -> Result<(), Cancelled> {
        self.progress.advance(1)?;
        let Some(first) = zones.first() else { return Ok(()) };
        let parts: Vec<_> = zones.par_iter().map(|zone| Part::new(zone, self.map, &self.flown, true)).collect();
        let name = if zones.len() > 1 && !first.file.is_empty() { &*first.file } else { &first.name };
        let fence = Fence::of(&parts, self.map);
        let Some(measured) = self.measure(Kind::Fence, Some(name), &fence, FAR_M) else {
            return Ok(());
        };
        self.doubt_place(zones, -measured.0.m);
        self.found.doubts.extend(self.within_reach(&measured, &fence));
        let is_entered =
            |part: &Part| self.envelope.tightest(self.show, &self.prism(part), self.margin_m, self.margin_m).is_some();
        let entered = parts.iter().filter(|part| part.doubt.is_some() && is_entered(part));
        let doubts: Vec<_> = entered.filter_map(|part| part.doubt.clone()).take(MAX_DOUBTS).collect();
        self.found.doubts.extend(doubts);
        self.keep([Outcome::Measured(measured)]);
        Ok(())
    }

    /// The zones of one file.
    pub fn keep_out(&mut self, zones: &[Zone]) -> Result<(), Cancelled> {
        let outcome = |zone| {
            self.progress.advance(1)?;
            Ok(self.avoid(Kind::KeepOut, zone, &Part::new(zone, self.map, &self.flown, false), FAR_M))
        };
        let outcomes: Vec<_> = zones.par_iter().map(outcome).collect::<Result<_, _>>()?;
        let away_m = |outcome: &Outcome| if let Outcome::Measured((found, _)) = outcome { found.m } else { 0.0 };
        self.doubt_place(zones, outcomes.iter().flatten().map(away_m).reduce(f64::min).unwrap_or(0.0));
        self.keep(outcomes.into_iter().flatten());
        Ok(())
    }

    /// Keeps only the nearest, and those that are too near.
    pub fn buildings(&mut self, zones: &[Zone]) -> Result<(), Cancelled> {
        let with_bound = |zone| {
            let part = Part::new(zone, self.map, &self.flown, false);
            (self.prism(&part).least_clearance_m(&self.flown.corners()), zone, part)
        };
        let mut buildings: Vec<_> = zones.par_iter().map(with_bound).collect();
        for file in buildings.chunk_by(|a, b| a.1.file == b.1.file) {
            let nearest = file.iter().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or(&file[0]);
            self.doubt_place(slice::from_ref(nearest.1), nearest.0);
        }
        // With the likeliest first, most buildings are soon ruled out as farther than the nearest so far.
        buildings.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut outcomes, mut nearest, mut nearest_m) = (Vec::new(), None, FAR_M);
        for (_, zone, part) in &buildings {
            self.progress.advance(1)?;
            match self.avoid(Kind::Building, zone, part, nearest_m.max(broken_under_m(self.margin_m))) {
                Some(Outcome::Measured(clear @ (_, None))) => (nearest_m, nearest) = (clear.0.m, Some(clear)),
                Some(Outcome::Measured(hit)) => {
                    (nearest_m, nearest) = (f64::MIN, None);
                    outcomes.push(Outcome::Measured(hit));
                }
                doubt => outcomes.extend(doubt),
            }
        }
        self.keep(outcomes.into_iter().chain(nearest.map(Outcome::Measured)));
        Ok(())
    }

    pub fn terrain(&mut self, knows_site_height: bool) {
        if !knows_site_height {
            let cause = "The terrain has no data at the site, so the site's height is unknown.";
            return self.found.doubts.push(Doubt::new(cause, GIVE_GROUND));
        }
        let terrain = Terrain::new(self.show, &self.envelope.level, self.map);
        self.keep(self.measure(Kind::Terrain, None, &terrain, FAR_M).map(Outcome::Measured));
        self.found.doubts.extend(terrain.buried_pad(self.show));
        self.note_raised_site();

        let holes = Holes { map: self.map, resolution_m: Cell::new(0.0) };
        let hole = self.envelope.tightest(self.show, &holes, 0.0, -1.0).map(|Tightest { id, t, point, .. }| {
            let place = self.map.place(point.truncate());
            let (name, lat, lon) = (self.show.name_of(id), place.lat_deg, place.lon_deg);
            format!("The terrain has no tile or no data under {name} at {t:.2} s ({lat:.5}, {lon:.5}).")
        });
        let cause = self.map.failure.get().map(|failure| format!("The terrain cannot be read: {failure}.")).or(hole);
        self.found.doubts.extend(cause.map(|cause| Doubt::new(cause, "Give terrain that covers the whole flight.")));
        let resolution_m = holes.resolution_m.get();
        if resolution_m > 0.0 {
            self.found.left_out.push(format!(
                "The terrain has a height every {resolution_m:.1} m; anything narrower is not in it. Its clearance \
                 leaves out {PAD_RADIUS_M} m around and {PAD_HEIGHT_M} m above each take-off and landing."
            ));
        }
    }

    /// A site may be on a roof. But one that is raised by just the geoid's height has the wrong datum.
    fn note_raised_site(&mut self) {
        const LEAST_M: f64 = 5.0;
        let (raised_m, origin) = (-self.map.terrain_under(&[DVec3::ZERO]).high_m, self.map.origin());
        if raised_m.is_finite() && raised_m > LEAST_M && self.show.basis != Basis::Log {
            let fact = format!("The site stands {raised_m:.1} m above the terrain");
            if (raised_m - geoid_height_m(origin.lat_deg, origin.lon_deg).abs()).abs() < LEAST_M {
                let cause = format!("{fact}, which is how much sea level and the ellipsoid differ there.");
                self.found.doubts.push(Doubt::new(cause, "Check what the site's height is measured from."));
            } else {
                self.found.left_out.push(format!("{fact}, as its height was given."));
            }
        }
    }

    fn prism(&self, part: &Part) -> Prism<'a> {
        Prism::new(slice::from_ref(&part.plan), part.span, ZoneRole::KeepOut, self.map)
    }

    fn avoid(&self, kind: Kind, zone: &Zone, part: &Part, under_m: f64) -> Option<Outcome> {
        let prism = self.prism(part);
        let measured = self.measure(kind, Some(&zone.name), &prism, under_m)?;
        let doubt = if measured.1.is_some() { part.doubt.clone() } else { self.within_reach(&measured, &prism) };
        Some(doubt.map_or(Outcome::Measured(measured), Outcome::Doubt))
    }

    /// A doubt, if a vehicle that seems to keep clear of a zone could have reached it while it was silent.
    fn within_reach(&self, (clearance, violation): &Measured, obstacle: &dyn Obstacle) -> Option<Doubt> {
        if violation.is_some() {
            return None;
        }
        let could_reach = |silence: &&Silence| {
            let ends =
                [silence.from_s, silence.to_s].map(|time_s| self.show.tracks[silence.id].path.position_at(time_s));
            let ends = ends.map(|end| mapped(&self.envelope.level, end.unwrap_or_default()));
            let needed_m = self.margin_m + silence.reach_m;
            clearance.m < needed_m && obstacle.least_clearance_m(&ends) < needed_m
        };
        let silence = self.dropouts.iter().find(could_reach)?;
        Some(silence.doubt(self.show, clearance.zone.as_deref()?))
    }

    fn keep(&mut self, outcomes: impl IntoIterator<Item = Outcome>) {
        let most_doubts = self.found.doubts.len() + MAX_DOUBTS;
        for outcome in outcomes {
            match outcome {
                Outcome::Measured((clearance, violation)) => {
                    self.found.clearances.push(clearance);
                    self.found.violations.extend(violation);
                }
                Outcome::Doubt(doubt) if self.found.doubts.len() < most_doubts => self.found.doubts.push(doubt),
                Outcome::Doubt(_) => {}
            }
        }
    }

    /// Doubts a file that is nowhere near the show, or would be much nearer with its coordinates swapped.
    fn doubt_place(&mut self, zones: &[Zone], away_m: f64) {
        const NEAR_M: f64 = 2000.0;
        let is_far = away_m > NEAR_M;
        if !is_far || zones.is_empty() {
            return;
        }
        let site = self.map.place(self.flown.centre());
        let to_swapped_m =
            |corner: &DVec2| Haversine.distance(Point::new(site.lon_deg, site.lat_deg), Point::new(corner.y, corner.x));
        let corners = zones.iter().flat_map(|zone| &zone.rings).flatten();
        let seems_swapped = corners.map(to_swapped_m).any(|m| m < 0.1 * away_m.min(IMPLAUSIBLE_M));
        if seems_swapped || away_m > IMPLAUSIBLE_M {
            let name = if zones[0].file.is_empty() { &zones[0].name } else { &*zones[0].file };
            let swapped = if seems_swapped { "; its latitudes and longitudes seem to be swapped" } else { "" };
            let cause = format!("{name} lies {:.0} km away from the show{swapped}.", away_m / 1000.0);
            let remedy = "Check the site, and that the file has longitude before latitude.";
            self.found.doubts.push(Doubt::new(cause, remedy));
        }
    }

    fn measure(&self, kind: Kind, zone: Option<&str>, obstacle: &dyn Obstacle, under_m: f64) -> Option<Measured> {
        let (show, limit) = (self.show, if kind == Kind::Terrain { 0.0 } else { self.margin_m });
        let broken_m = broken_under_m(limit);
        let Tightest { m, id, t, point } = self.envelope.tightest(show, obstacle, under_m, broken_m)?;
        let drones_past = if m < broken_m { self.envelope.count_under(show, obstacle, broken_m).max(1) } else { 0 };
        let (zone, name) = (zone.map(String::from), show.name_of(id));
        let violation = (drones_past > 0).then(|| {
            let (from_s, to_s) = self.extent_s(id, t, obstacle, broken_m);
            let (drones, names, zone) = (vec![id], vec![name.clone()], zone.clone());
            Violation { kind, drones, names, drone_count: drones_past, zone, value: m, limit, t, from_s, to_s }
        });
        Some((Clearance { kind, zone, m, drone: id, name, t, pos: point, drones_past }, violation))
    }

    /// When a drone's clearance is first and last under `under_m`, as it is at `known_s`.
    fn extent_s(&self, id: usize, known_s: f64, obstacle: &dyn Obstacle, under_m: f64) -> (f64, f64) {
        const STEPS: u32 = 2000;
        let path = &self.show.tracks[id].path;
        let times = (0..=STEPS)
            .map(|step| path.start_s() + (path.end_s() - path.start_s()) * f64::from(step) / f64::from(STEPS));
        // A drone rests at its ends for the rest of the show.
        let times = [path.start_s().min(0.0)].into_iter().chain(times).chain([self.show.duration_s()]);
        let mut broken = times.filter(|&time_s| {
            let point = path.position_at(time_s).map(|point| [mapped(&self.envelope.level, point)]);
            point.is_some_and(|point| obstacle.least_clearance_m(&point) < under_m && !obstacle.excuses(id, &point))
        });
        (broken.next().map_or(known_s, |s| s.min(known_s)), broken.next_back().map_or(known_s, |s| s.max(known_s)))
    }
}
