//! A path as the rows of a CSV give it back. They are worked out when they are read, since there may be too many to hold.

use std::sync::Arc;

use glam::DVec3;

use crate::formats::show_csv::{Samples, row_point};
use crate::show::{KeySource, Path};

/// The rows of a CSV: every `step_ms` from 0, and one at the end.
#[derive(Clone, Copy, Debug)]
pub(super) struct RowTimes {
    pub step_ms: u64,
    pub end_ms: u64,
}

impl RowTimes {
    pub fn count(self) -> u64 {
        self.end_ms.div_ceil(self.step_ms) + 1
    }

    pub fn times_ms(self) -> impl Iterator<Item = u64> {
        (0..self.count()).map(move |row| self.time_ms(row))
    }

    fn time_ms(self, row: u64) -> u64 {
        (row * self.step_ms).min(self.end_ms)
    }

    fn time_s(self, row: u64) -> f64 {
        self.time_ms(row) as f64 / 1000.0
    }

    /// A gapless path as these rows give it back, and how far from it that strays.
    pub fn sample(self, path: &Path) -> (Path, f64) {
        let (mut samples, mut error_m, mut cursor) = (Samples::default(), 0.0f64, 0);
        let mut from = (0.0, row_point(path, 0.0));
        samples.push(from.0, from.1);
        for to_s in (1..self.count()).map(|row| self.time_s(row)) {
            let to = row_point(path, to_s);
            path.for_each_piece(from.0, to_s, &mut cursor, |piece| {
                for time_s in [0.25, 0.5, 0.75, 1.0].map(|share| piece.time_at(share)) {
                    let sampled = from.1.lerp(to, (time_s - from.0) / (to_s - from.0));
                    error_m = error_m.max(sampled.distance(piece.position(time_s)));
                }
            });
            from = (to_s, to);
            samples.push(to_s, to);
        }
        (Path::planned(Arc::new(KeptRows::of(&samples.finish(), self, path.clone())), 0), error_m)
    }
}

/// The very rows that the reader keeps of one drone: the check judges a file's rounding from its keys.
#[derive(Debug)]
struct KeptRows {
    exact: Path,
    times: RowTimes,
    /// For each run of rows, its first key, and how many rows have been left out before it.
    runs: Vec<(usize, u64)>,
    len: usize,
}

impl KeptRows {
    fn of(read: &Path, times: RowTimes, exact: Path) -> Self {
        let mut runs = vec![(0, 0)];
        for (key, time_s) in read.key_times_s().enumerate() {
            let left_out = ((time_s * 1000.0).round() as u64).div_ceil(times.step_ms) - key as u64;
            runs.extend(runs.last().is_some_and(|run| run.1 != left_out).then_some((key, left_out)));
        }
        Self { exact, times, runs, len: read.key_count() }
    }
}

impl KeySource for KeptRows {
    fn len(&self) -> usize {
        self.len
    }

    fn time_s(&self, _drone: usize, key: usize) -> f64 {
        self.times.time_s(key as u64 + self.runs[self.runs.partition_point(|run| run.0 <= key) - 1].1)
    }

    fn point(&self, drone: usize, key: usize) -> DVec3 {
        row_point(&self.exact, self.time_s(drone, key))
    }
}
