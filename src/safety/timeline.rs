use std::ops::RangeInclusive;

use crate::show::Show;

/// A show's time in equal bins: the points of the charts, and the longest steps of the sweep.
#[derive(Clone, Copy, Debug)]
pub(super) struct Timeline {
    pub start_s: f64,
    pub end_s: f64,
    pub bins: usize,
    bins_per_s: f64,
}

impl Timeline {
    pub fn of(show: &Show) -> Self {
        const MAX_BINS: f64 = 300.0;
        // Each bin visits every drone, so a large, short show gets fewer.
        const CHEAP_VISITS: f64 = 3e6;
        const USUAL_BIN_S: f64 = 2.0;
        let start_s = show.tracks.iter().map(|track| track.path.start_s()).fold(0.0, f64::min);
        let end_s = show.duration_s().max(start_s + 0.001);
        let bins = ((end_s - start_s) / USUAL_BIN_S).max(CHEAP_VISITS / show.tracks.len() as f64).min(MAX_BINS).ceil();
        Self { start_s, end_s, bins: bins as usize, bins_per_s: bins / (end_s - start_s) }
    }

    pub fn bin_s(&self) -> f64 {
        (self.end_s - self.start_s) / self.bins as f64
    }

    /// When a bin starts, which is when the one before it ends.
    pub fn edge_s(&self, bin: usize) -> f64 {
        if bin == self.bins { self.end_s } else { self.start_s + bin as f64 * self.bin_s() }
    }

    pub fn bin_at(&self, time_s: f64) -> usize {
        (((time_s - self.start_s) * self.bins_per_s) as u32 as usize).min(self.bins - 1)
    }

    pub fn bins_between(&self, from_s: f64, to_s: f64) -> RangeInclusive<usize> {
        self.bin_at(from_s)..=self.bin_at(to_s)
    }
}
