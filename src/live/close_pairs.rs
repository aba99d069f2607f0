//! Which vehicles are too close at this moment, or were a moment ago.

use glam::DVec3;

/// Positions are kept this often, and joined by straight lines.
const KEPT_EVERY_S: f64 = 0.25;
/// A vehicle that moves further between two of them has jumped, and has not passed what lies between.
const MAX_LEG_M: f64 = 200.0;
/// A vehicle on the ground that moves less between two of them is parked.
const PARKED_MOVEMENT_M: f64 = 0.25;

/// The most pairs that are listed at once.
pub const MAX_CLOSE_PAIRS: usize = 10_000;

/// Two vehicles that are closer than the limit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClosePair {
    /// Their indexes, the lower first.
    pub pair: [usize; 2],
    /// Centre to centre, where they were closest.
    pub distance_m: f64,
}

/// Where vehicles were a moment ago, so that no meeting slips through between two looks.
#[derive(Default)]
pub(super) struct RecentPositions {
    /// The older positions and the newer; `None` for a vehicle that was absent or stale.
    kept: [Vec<Option<DVec3>>; 2],
    kept_s: [f64; 2],
}

/// One vehicle's straight way between two moments.
#[derive(Clone, Copy)]
struct Movement {
    index: usize,
    from: DVec3,
    travel: DVec3,
    is_parked: bool,
}

impl RecentPositions {
    /// Takes note of the positions at `shown_s`, before the vehicles move on to `next_s`.
    pub fn note(&mut self, shown_s: f64, next_s: f64, positions: impl Iterator<Item = Option<DVec3>>) {
        if (next_s - self.kept_s[1]).abs() >= KEPT_EVERY_S {
            self.kept.swap(0, 1);
            self.kept[1].clear();
            self.kept[1].extend(positions);
            self.kept_s = [self.kept_s[1], shown_s];
        }
    }

    /// The time of the oldest positions.
    pub fn since_s(&self) -> f64 {
        self.kept_s[0]
    }

    /// The pairs that came closer than `limit_m` on their way to `now`, closest first, unless both are parked.
    pub fn close_pairs(
        &self,
        now: &[Option<DVec3>],
        is_grounded: impl Fn(usize) -> bool,
        limit_m: f64,
    ) -> Vec<ClosePair> {
        let before = |kept: &[Option<DVec3>], index: usize, to: DVec3| {
            kept.get(index).copied().flatten().filter(|from| from.distance(to) < MAX_LEG_M).unwrap_or(to)
        };
        let (mut newer, mut older) = (Vec::new(), Vec::new());
        for (index, to) in now.iter().enumerate().filter_map(|(index, to)| Some((index, (*to)?))) {
            let via = before(&self.kept[1], index, to);
            let from = before(&self.kept[0], index, via);
            let is_parked = is_grounded(index) && from.distance(via).max(via.distance(to)) < PARKED_MOVEMENT_M;
            newer.push(Movement { index, from: via, travel: to - via, is_parked });
            // A newcomer was not there then, so it met nobody.
            if self.kept[1].get(index).is_some_and(Option::is_some) {
                older.push(Movement { index, from, travel: via - from, is_parked });
            }
        }
        let mut pairs = meetings(newer, limit_m);
        pairs.extend(meetings(older, limit_m));
        pairs.sort_unstable_by(|a, b| a.pair.cmp(&b.pair).then(a.distance_m.total_cmp(&b.distance_m)));
        pairs.dedup_by_key(|close| close.pair);
        pairs.sort_by(|a, b| a.distance_m.total_cmp(&b.distance_m));
        pairs.truncate(MAX_CLOSE_PAIRS);
        pairs
    }
}

impl Movement {
    fn meets(&self, other: &Self, limit_m: f64) -> Option<ClosePair> {
        let (apart, closing) = (other.from - self.from, self.travel - other.travel);
        let share = (apart.dot(closing) / closing.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        let squared = (apart - closing * share).length_squared();
        let pair = [self.index.min(other.index), self.index.max(other.index)];
        (squared < limit_m * limit_m.abs() && !(self.is_parked && other.is_parked))
            .then(|| ClosePair { pair, distance_m: squared.sqrt() })
    }
}

fn meetings(mut movements: Vec<Movement>, limit_m: f64) -> Vec<ClosePair> {
    /// The few fastest are tried against all, so that they do not widen the search among the rest.
    const FASTEST: usize = 8;
    let few = FASTEST.min(movements.len());
    if few < movements.len() {
        movements.select_nth_unstable_by(few, |a, b| b.travel.length_squared().total_cmp(&a.travel.length_squared()));
    }
    let against_all = (0..few).flat_map(|a| (a + 1..movements.len()).map(move |b| (a, b)));
    let mut pairs: Vec<_> =
        against_all.filter_map(|(a, b)| movements[a].meets(&movements[b], limit_m)).take(MAX_CLOSE_PAIRS).collect();

    // Where two movements meet, their middles are no further apart than the limit and half of each.
    let rest = &movements[few..];
    let reach_m = limit_m + rest.first().map_or(0.0, |longest| longest.travel.length());
    for_each_nearby(rest, reach_m, |a, b| {
        pairs.extend(a.meets(b, limit_m));
        pairs.len() < MAX_CLOSE_PAIRS
    });
    pairs
}

/// Visits at least the pairs whose middles are within `reach_m` and that are not both parked, while `visit` says to.
fn for_each_nearby(movements: &[Movement], reach_m: f64, mut visit: impl FnMut(&Movement, &Movement) -> bool) {
    // Points are sorted by their cell in a grid, so that each row of cells is one run, and its neighbours in the
    // four rows ahead are found by cursors that only move forwards.
    const ROW: i128 = 1 << 40;
    const LAYER: i128 = ROW << 40;
    const ROWS_AHEAD: [i128; 5] = [0, ROW, LAYER - ROW, LAYER, LAYER + ROW];
    let cell = |point: DVec3| {
        // Truncation makes the cells around zero twice as wide, which does no harm.
        let [x, y, z] = (point / reach_m.max(0.01)).to_array().map(|cells| i128::from(cells as i32));
        z * LAYER + y * ROW + x
    };
    let mut cells: Vec<_> =
        movements.iter().map(|movement| (cell(movement.from + movement.travel / 2.0), movement)).collect();
    cells.sort_unstable_by_key(|(cell, movement)| (*cell, movement.is_parked));

    let mut cursors = [0; ROWS_AHEAD.len()];
    for (at, &(own, a)) in cells.iter().enumerate() {
        for (cursor, row) in cursors.iter_mut().zip(ROWS_AHEAD) {
            *cursor = (*cursor).max(at + 1);
            while cells.get(*cursor).is_some_and(|other| other.0 < own + row - 1) {
                *cursor += 1;
            }
            let mut next = *cursor;
            while let Some(&(cell, b)) = cells.get(next).filter(|other| other.0 <= own + row + 1) {
                // The parked come last in their cell, and may be a heap of thousands.
                if a.is_parked && b.is_parked {
                    next += cells[next..].partition_point(|other| other.0 == cell);
                } else if visit(a, b) {
                    next += 1;
                } else {
                    return;
                }
            }
        }
    }
}
