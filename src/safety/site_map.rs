//! The site from above, for a report.

use glam::{DVec2, DVec3, UVec2};
use rayon::prelude::*;

use super::clearance::{mapped, nearest_on};
use super::polynomial::Polynomial;
use super::vertical::Level;
use super::zone::on_map;
use super::{Kind, Zone, plan_bounds};
use crate::show::{Piece, Placement, Points, Show};

/// How many cells the longer side of the flown area has.
const CELLS: f64 = 160.0;

/// A show and its surroundings from above, in the show's x and y.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SiteMap {
    /// Where each drone starts.
    pub pads: Vec<DVec2>,
    /// Rectangles, by their low and high corners, that together cover all that is flown over.
    pub flown: Vec<[DVec2; 2]>,
    /// Fences, keep-out zones and buildings.
    pub zones: Vec<MappedZone>,
    /// The audience, where its place is known.
    pub audience: Option<Audience>,
    /// The compass bearing of +X, where it is known.
    pub bearing_deg: Option<f64>,
}

/// A zone on a [`SiteMap`].
#[derive(Clone, Debug, PartialEq)]
pub struct MappedZone {
    /// Its role.
    pub kind: Kind,
    /// Its name.
    pub name: String,
    /// The outline, then any holes, each ending on its first point.
    pub rings: Vec<Vec<DVec2>>,
}

/// The audience on a [`SiteMap`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Audience {
    /// Where it stands.
    pub place: DVec2,
    /// The nearest point that is flown over.
    pub nearest_flown: DVec2,
}

impl SiteMap {
    /// The map of a show and its audience, without zones.
    pub fn of(show: &Show, audience: Option<DVec3>) -> Self {
        let level = Level::of(show);
        let starts = show.tracks.iter().filter_map(|track| Some(mapped(&level, track.path.ends()?[0]).truncate()));
        let audience = audience.map(DVec3::truncate);
        let audience =
            audience.and_then(|place| Some(Audience { place, nearest_flown: nearest(show, &level, place)? }));
        Self { pads: starts.collect(), flown: flown(show, &level), audience, ..Self::default() }
    }

    /// Puts the map on Earth, with zones of each kind.
    pub fn place<'a>(&mut self, placement: &Placement, zones: impl IntoIterator<Item = (Kind, &'a Zone)>) {
        self.bearing_deg = Some(placement.bearing_deg());
        let ring = |ring: Vec<DVec3>| ring.into_iter().map(|enu| on_map(placement.show_from_enu(enu))).collect();
        self.zones.extend(zones.into_iter().map(|(kind, zone)| MappedZone {
            kind,
            name: zone.name.clone(),
            rings: zone.rings_in_enu(placement.site()).into_iter().map(ring).collect(),
        }));
    }
}

impl MappedZone {
    /// The point of its edge that is nearest to `point`.
    pub(crate) fn nearest_to(&self, point: DVec2) -> Option<DVec2> {
        let feet = self.rings.iter().flat_map(|ring| ring.windows(2)).map(|side| nearest_on([side[0], side[1]], point));
        feet.min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)))
    }
}

/// Folds every piece of a show, laid flat on the map, into one value for each thread.
fn fold_pieces<T: Send>(
    show: &Show,
    level: &Level,
    new: impl Fn() -> T + Sync + Send,
    add: impl Fn(&mut T, Piece) + Sync + Send,
) -> Vec<T> {
    let folded = show.tracks.par_iter().fold(new, |mut value, track| {
        let mut room: Points = [DVec3::ZERO; _];
        track.path.for_each_piece(track.path.start_s(), track.path.end_s(), &mut 0, |piece| {
            room.iter_mut().zip(piece.points).for_each(|(to, &point)| *to = mapped(level, point).with_z(0.0));
            add(&mut value, Piece { points: &room[..piece.points.len()], ..piece });
        });
        value
    });
    folded.collect()
}

fn nearest(show: &Show, level: &Level, place: DVec2) -> Option<DVec2> {
    let closer = |best: &mut (f64, DVec2), piece: Piece| {
        let mut room: Points = [DVec3::ZERO; _];
        room.iter_mut().zip(piece.points).for_each(|(to, point)| *to = point - place.extend(0.0));
        if let Some((squared, share)) = Polynomial::length_squared(&room[..piece.points.len()]).least_under(best.0) {
            *best = (squared, piece.position(piece.time_at(share)).truncate());
        }
    };
    let bests = fold_pieces(show, level, || (f64::INFINITY, place), closer);
    bests.into_iter().filter(|best| best.0.is_finite()).min_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
}

/// A hull would also cover the corners that a route goes round, so the area is made of cells.
fn flown(show: &Show, level: &Level) -> Vec<[DVec2; 2]> {
    const MIN_CELL_M: f64 = 0.25;
    let points = show.tracks.iter().flat_map(|track| track.path.hull()).map(|point| mapped(level, point).truncate());
    let Some([low, high]) = plan_bounds::around(points) else {
        return Vec::new();
    };
    let cell_m = ((high - low).max_element() / CELLS).max(MIN_CELL_M);
    let (low, size) = (low - 0.5 * cell_m, ((high - low) / cell_m).as_uvec2() + 2);
    let mark = |cells: &mut Vec<bool>, piece: Piece| {
        let length_m: f64 = piece.points.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        let steps = (2.0 * length_m / cell_m).ceil().max(1.0) as u32;
        for step in 0..=steps {
            let point = piece.position(piece.time_at(f64::from(step) / f64::from(steps))).truncate();
            let cell = ((point - low) / cell_m).as_uvec2().min(size - 1);
            cells[(cell.y * size.x + cell.x) as usize] = true;
        }
    };
    let grids = fold_pieces(show, level, || vec![false; size.element_product() as usize], mark);
    let mut rectangles = Vec::new();
    for y in 0..size.y {
        let row: Vec<_> = (0..size.x).filter(|x| grids.iter().any(|cells| cells[(y * size.x + x) as usize])).collect();
        rectangles.extend(row.chunk_by(|a, b| a + 1 == *b).map(|run| {
            [UVec2::new(run[0], y), UVec2::new(run[run.len() - 1] + 1, y + 1)].map(|at| low + at.as_dvec2() * cell_m)
        }));
    }
    rectangles
}
