//! The space that a show flies through, and the search for its point of least clearance to anything.

use std::collections::HashSet;

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use crate::job::{Cancelled, Progress};
use crate::safety::limits::ON_LIMIT_M;
use crate::safety::tree::{Node, Tree, arrange};
use crate::safety::vertical::Level;
use crate::safety::zone::on_map;
use crate::show::{Piece, Points, Show};

/// The space that a show flies through, sorted for quick searches. It does not depend on where the show is
/// placed: make it once, and call [`Envelope::clearances`] for each placement.
#[derive(Clone, Debug)]
pub struct Envelope {
    pub(super) level: Level,
    flights: Vec<FlightPart>,
    tree: Tree<Bounds>,
}

/// One drone over a few of its pieces.
#[derive(Clone, Copy, Debug)]
struct FlightPart {
    id: usize,
    from_s: f64,
    to_s: f64,
}

/// A box on the map: the show's x and y, and height.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    pub low: DVec3,
    pub high: DVec3,
}

/// Something to keep clear of, on the map.
pub(super) trait Obstacle {
    /// No point of the convex hull of `points` has less clearance. For one point, it is the clearance.
    fn least_clearance_m(&self, points: &[DVec3]) -> f64;

    /// How exactly a least clearance of about this size is worth finding.
    fn accuracy_m(&self, _clearance_m: f64) -> f64 {
        ON_LIMIT_M
    }

    /// Whether a drone need not keep clear anywhere in the convex hull of `points`.
    fn excuses(&self, _id: usize, _points: &[DVec3]) -> bool {
        false
    }
}

/// The least clearance, the drone, the time and its place on the map.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tightest {
    pub m: f64,
    pub id: usize,
    pub t: f64,
    pub point: DVec3,
}

impl Envelope {
    /// Sorts a show's flights, on all cores.
    pub fn of(show: &Show, progress: &Progress) -> Result<Self, Cancelled> {
        const MAX_FLIGHTS: usize = 400_000;
        let level = Level::of(show);
        let keys_per_flight =
            (show.tracks.iter().map(|track| track.path.key_count()).sum::<usize>() / MAX_FLIGHTS).max(4);
        progress.begin("Checking clearances", show.tracks.len() as u64);
        let flights_of = |id: usize| {
            let path = &show.tracks[id].path;
            let (mut flights, mut keys) = (Vec::<(FlightPart, Bounds)>::new(), usize::MAX);
            path.for_each_piece(path.start_s(), path.end_s(), &mut 0, |piece| {
                let bounds = Bounds::around(piece.points.iter().map(|&point| mapped(&level, point)));
                match flights.last_mut() {
                    Some((flight, all)) if keys < keys_per_flight => {
                        (flight.to_s, *all) = (piece.end_s, all.union(bounds))
                    }
                    _ => {
                        flights.push((FlightPart { id, from_s: piece.start_s, to_s: piece.end_s }, bounds));
                        keys = 0;
                    }
                }
                keys += (piece.points.len() - 1).max(1);
            });
            progress.advance(1).map(|()| flights)
        };
        let mut all = (0..show.tracks.len()).into_par_iter().map(flights_of).collect::<Result<Vec<_>, _>>()?.concat();
        arrange(&mut all, 1, &|(_, bounds)| (bounds.low + bounds.high).as_vec3().to_array());
        let (flights, bounds) = all.into_iter().unzip();
        Ok(Self { level, flights, tree: Tree::new(bounds, Bounds::union) })
    }

    pub(super) fn bounds(&self) -> Option<Bounds> {
        self.tree.root().map(|root| *self.tree.bounds(root))
    }

    /// The point of least clearance to `obstacle`, if that is under `under_m`. It is under `broken_m` if any is.
    pub(super) fn tightest(
        &self,
        show: &Show,
        obstacle: &dyn Obstacle,
        under_m: f64,
        broken_m: f64,
    ) -> Option<Tightest> {
        self.search(show, obstacle, under_m, Goal::Tightest { broken_m }).tightest
    }

    /// How many drones have a clearance under `under_m` at some time.
    pub(super) fn count_under(&self, show: &Show, obstacle: &dyn Obstacle, under_m: f64) -> usize {
        match self.search(show, obstacle, under_m, Goal::Drones(HashSet::new())).goal {
            Goal::Drones(ids) => ids.len(),
            Goal::Tightest { .. } => 0,
        }
    }

    fn search<'a>(&'a self, show: &'a Show, obstacle: &'a dyn Obstacle, under_m: f64, goal: Goal) -> Search<'a> {
        let mut search = Search { envelope: self, show, obstacle, tightest: None, under_m, goal };
        if let Some(root) = self.tree.root()
            && obstacle.least_clearance_m(&self.tree.bounds(root).corners()) < under_m
        {
            search.node(root);
        }
        search
    }
}

/// A point of the show on the map.
pub(in crate::safety) fn mapped(level: &Level, point: DVec3) -> DVec3 {
    if matches!(level, Level::Flat) {
        return point;
    }
    let (height_m, up) = level.height_and_up(point);
    on_map(point - height_m * up).extend(height_m)
}

enum Goal {
    /// The tightest point, and for certain one under this clearance if there is any.
    Tightest { broken_m: f64 },
    /// Every drone that gets under the clearance.
    Drones(HashSet<usize>),
}

struct Search<'a> {
    envelope: &'a Envelope,
    show: &'a Show,
    obstacle: &'a dyn Obstacle,
    tightest: Option<Tightest>,
    /// Only what may have less clearance than this is looked into.
    under_m: f64,
    goal: Goal,
}

impl Search<'_> {
    fn node(&mut self, node: Node) {
        let Envelope { level, flights, tree } = self.envelope;
        if node.level == 0 {
            let FlightPart { id, from_s, to_s } = flights[node.index];
            let Some(track) = self.show.tracks.get(id) else { return };
            let mut room: Points = [DVec3::ZERO; _];
            return track.path.for_each_piece(from_s, to_s, &mut 0, |piece| {
                room.iter_mut().zip(piece.points).for_each(|(to, &point)| *to = mapped(level, point));
                self.piece(id, Piece { points: &room[..piece.points.len()], ..piece }, 40);
            });
        }
        let obstacle = self.obstacle;
        for (least_m, child) in tree.children_by(node, |bounds| obstacle.least_clearance_m(&bounds.corners())) {
            if least_m < self.under_m {
                self.node(child);
            }
        }
    }

    fn piece(&mut self, id: usize, piece: Piece, halvings: u32) {
        let is_counted = matches!(&self.goal, Goal::Drones(ids) if ids.contains(&id));
        if is_counted
            || self.obstacle.least_clearance_m(piece.points) >= self.under_m
            || self.obstacle.excuses(id, piece.points)
        {
            return;
        }
        let middle_s = piece.time_at(0.5);
        for (t, point) in [(piece.start_s, piece.first()), (piece.end_s, piece.last())] {
            let m = self.obstacle.least_clearance_m(&[point]);
            if m < self.tightest.map_or(self.under_m, |tightest| tightest.m) && !self.obstacle.excuses(id, &[point]) {
                match &mut self.goal {
                    Goal::Drones(ids) => _ = ids.insert(id),
                    Goal::Tightest { broken_m } => {
                        let worth_finding_m = m - self.obstacle.accuracy_m(m) - 1e-4 * m.abs();
                        self.under_m = if m > *broken_m { worth_finding_m.max(*broken_m) } else { worth_finding_m };
                        self.tightest = Some(Tightest { m, id, t, point });
                    }
                }
            }
        }
        let Bounds { low, high } = Bounds::around(piece.points.iter().copied());
        if halvings > 0 && (high - low).max_element() > ON_LIMIT_M {
            let mut room: Points = [DVec3::ZERO; _];
            self.piece(id, piece.part(piece.start_s, middle_s, &mut room), halvings - 1);
            self.piece(id, piece.part(middle_s, piece.end_s, &mut room), halvings - 1);
        }
    }
}

impl Bounds {
    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        let none = Self { low: DVec3::INFINITY, high: DVec3::NEG_INFINITY };
        points.into_iter().fold(none, |all, point| all.union(Self { low: point, high: point }))
    }

    fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Its middle in plan.
    pub fn centre(&self) -> DVec2 {
        self.low.midpoint(self.high).truncate()
    }

    /// Four corners are enough, as obstacles look at the plan and at the range of heights apart.
    pub fn corners(&self) -> [DVec3; 4] {
        [self.low, self.high, self.low.with_x(self.high.x), self.low.with_y(self.high.y)]
    }
}
