//! Which vehicles are too close at this moment.

use glam::DVec3;

/// The most pairs that are listed at once.
pub const MAX_CLOSE_PAIRS: usize = 10_000;

/// Two vehicles that are closer than the limit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClosePair {
    /// Their indexes, the lower first.
    pub pair: [usize; 2],
    /// Centre to centre.
    pub distance_m: f64,
}

/// Pairs of numbered points closer than `limit_m`, closest first.
pub(super) fn find(points: impl Iterator<Item = (usize, DVec3)>, limit_m: f64) -> Vec<ClosePair> {
    // Points are sorted by their cell in a grid, so that each row of cells is one run, and its neighbours in the
    // four rows ahead are found by cursors that only move forwards.
    const ROW: i128 = 1 << 40;
    const LAYER: i128 = ROW << 40;
    const ROWS_AHEAD: [i128; 5] = [0, ROW, LAYER - ROW, LAYER, LAYER + ROW];
    let cell = |point: DVec3| {
        // Truncation makes the cells around zero twice as wide, which does no harm.
        let [x, y, z] = (point / limit_m.max(0.01)).to_array().map(|cells| i128::from(cells as i32));
        z * LAYER + y * ROW + x
    };
    let points: Vec<_> = points.collect();
    let mut cells: Vec<_> = points.iter().enumerate().map(|(at, point)| (cell(point.1), at)).collect();
    cells.sort_unstable_by_key(|cell| cell.0);

    let (mut pairs, mut cursors) = (Vec::new(), [0; ROWS_AHEAD.len()]);
    'search: for (at, &(own, a)) in cells.iter().enumerate() {
        for (cursor, row) in cursors.iter_mut().zip(ROWS_AHEAD) {
            *cursor = (*cursor).max(at + 1);
            while cells.get(*cursor).is_some_and(|other| other.0 < own + row - 1) {
                *cursor += 1;
            }
            for &(_, b) in cells[*cursor..].iter().take_while(|other| other.0 <= own + row + 1) {
                let ((a, from), (b, to)) = (points[a], points[b]);
                if from.distance_squared(to) < limit_m * limit_m.abs() {
                    pairs.push(ClosePair { pair: [a.min(b), a.max(b)], distance_m: from.distance(to) });
                    if pairs.len() == MAX_CLOSE_PAIRS {
                        break 'search;
                    }
                }
            }
        }
    }
    pairs.sort_by(|a, b| a.distance_m.total_cmp(&b.distance_m).then(a.pair.cmp(&b.pair)));
    pairs
}
