//! Vehicles that are known by their samples, as in CSV and `.tlog`.

use glam::{DVec3, Quat};
use rayon::prelude::*;

use super::doubts;
use super::facing::{AlongTrack, LocalAxes};
use super::unplaced::{Log, ShowFrame, Space};
use crate::job::Progress;
use crate::show::{Attitude, Doubt, Lights, PackedQuat, Path, SHOW_FROM_ENU, Track, Turns};

/// Samples closer in time than this are one sample; their difference would be an absurd speed.
const MIN_STEP_S: f64 = 5e-5;
/// By default a silence is a gap when it lasts this long, and this many of the vehicle's usual steps.
const MIN_GAP_S: f64 = 5.0;
const MIN_GAP_STEPS: f64 = 10.0;

/// A position in 16 bytes, to 0.05 mm. With its time it takes less room than its row of text.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct PackedPoint([u64; 2]);

impl PackedPoint {
    /// The furthest that a coordinate may be from 0.
    pub const REACH_M: f64 = 1.09e8;
    const STEPS_PER_M: f64 = 20_000.0;
    /// Adding this rounds a float to a whole number, and leaves that number plus 2^41 in its low 42 bits.
    const BIAS: f64 = ((1u64 << 52) + (1 << 41)) as f64;
    const LOW_BITS: u64 = (1 << 42) - 1;

    #[inline(always)]
    pub fn new(point: DVec3) -> Self {
        let steps = |m: f64| (m * Self::STEPS_PER_M + Self::BIAS).to_bits() & Self::LOW_BITS;
        let z = steps(point.z);
        Self([steps(point.x) | z << 42, steps(point.y) | z >> 22 << 42])
    }

    #[inline(always)]
    pub fn get(self) -> DVec3 {
        let metres = |bits: u64| {
            let biased = f64::from_bits(Self::BIAS.to_bits() & !Self::LOW_BITS | bits & Self::LOW_BITS);
            (biased - Self::BIAS) / Self::STEPS_PER_M
        };
        let [x, y] = self.0;
        DVec3::new(metres(x), metres(y), metres(x >> 42 | y >> 42 << 22))
    }
}

/// Values with their times.
#[derive(Debug)]
pub(crate) struct TimeSeries<T>(pub Vec<(f64, T)>);

impl<T> Default for TimeSeries<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy> TimeSeries<T> {
    #[inline]
    pub fn push(&mut self, time: f64, value: T) {
        // Doubling would leave a third of a large log's memory unused.
        if self.0.len() == self.0.capacity() {
            self.0.reserve_exact(self.0.len() / 8 + self.0.len().clamp(1, 32));
        }
        self.0.push((time, value));
    }

    /// Makes room for `factor` times as many samples, unless memory is short.
    fn reserve_growth(&mut self, factor: f64) {
        if !self.0.is_empty() {
            let _ = self.0.try_reserve_exact(((self.0.len() + 1) as f64 * factor) as usize - self.0.len());
        }
    }

    fn sort(&mut self) {
        if !self.0.is_sorted_by(|a, b| a.0 <= b.0) {
            self.0.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
    }

    fn retime(&mut self, retime: impl Fn(f64) -> f64) {
        self.0.iter_mut().for_each(|sample| sample.0 = retime(sample.0));
    }

    /// `changes` are old and new times in the samples' order, among which are those of all samples.
    fn set_times(&mut self, mut changes: impl Iterator<Item = (f64, f64)>) {
        for sample in &mut self.0 {
            sample.0 = changes.find(|change| change.0 == sample.0).map_or(sample.0, |change| change.1);
        }
    }
}

/// One vehicle's samples, in any order.
#[derive(Debug, Default)]
pub(crate) struct Vehicle {
    pub name: Box<str>,
    pub positions: TimeSeries<PackedPoint>,
    /// Within east, north and up at the vehicle's own place.
    pub rotations: TimeSeries<PackedQuat>,
    pub lights: TimeSeries<[u8; 3]>,
    /// What a table's second clock read at each position. Empty once the clocks are aligned.
    pub second_times: TimeSeries<f64>,
}

impl Vehicle {
    /// Makes room for `factor` times as many samples, which spares copying them as they grow.
    pub fn reserve_growth(&mut self, factor: f64) {
        self.positions.reserve_growth(factor);
        self.rotations.reserve_growth(factor);
        self.lights.reserve_growth(factor);
        self.second_times.reserve_growth(factor);
    }

    pub fn sort(&mut self) {
        self.positions.sort();
        self.rotations.sort();
        self.lights.sort();
        self.second_times.sort();
    }

    pub fn retime(&mut self, retime: impl Fn(f64) -> f64) {
        self.positions.retime(&retime);
        self.rotations.retime(&retime);
        self.lights.retime(&retime);
        self.second_times.retime(&retime);
    }

    /// Gives each position a new time, and with it the rotation and light of its row.
    pub fn set_times(&mut self, times_s: &[f64]) {
        let old = std::mem::take(&mut self.second_times).0;
        let changes = || old.iter().map(|sample| sample.0).zip(times_s.iter().copied());
        self.positions.set_times(changes());
        self.rotations.set_times(changes());
        self.lights.set_times(changes());
    }

    pub fn append(&mut self, other: Self) {
        self.positions.0.extend(other.positions.0);
        self.rotations.0.extend(other.rotations.0);
        self.lights.0.extend(other.lights.0);
        self.second_times.0.extend(other.second_times.0);
    }

    /// Sorts, and keeps the last of positions that share a time. Returns how many of the others were elsewhere.
    fn tidy(&mut self) -> usize {
        self.sort();
        let mut conflicts = 0;
        self.positions.0.dedup_by(|later, kept| {
            let is_same_time = later.0 - kept.0 < MIN_STEP_S;
            if is_same_time {
                conflicts += usize::from(later.1.get().distance(kept.1.get()) > 0.01);
                kept.1 = later.1;
            }
            is_same_time
        });
        conflicts
    }

    /// Up to a hundred steps from one position to the next, spread over the log, as time and distance.
    pub fn some_steps(&self) -> impl Iterator<Item = (f64, f64)> + '_ {
        let pairs = self.positions.0.windows(2).step_by(self.positions.0.len() / 100 + 1);
        pairs.map(|pair| (pair[1].0 - pair[0].0, pair[1].1.get().distance(pair[0].1.get())))
    }

    fn into_track(self, show_frame: &ShowFrame, max_gap_s: Option<f64>) -> Track {
        let usual_step_s = || median(self.some_steps().map(|step| step.0)).unwrap_or_default();
        let max_gap_s = max_gap_s.unwrap_or_else(|| MIN_GAP_S.max(MIN_GAP_STEPS * usual_step_s()));
        let mut along_track = self.rotations.0.is_empty().then(|| AlongTrack::new(show_frame.site));
        let (mut turns, mut axes) = (Turns::default(), LocalAxes::new(show_frame.site));
        let mut rotations = self.rotations.0.iter().peekable();
        let (end_s, mut last_s) = (self.positions.0.last().map(|last| last.0), 0.0);
        let path = Path::logged_from(self.positions.0, |(logged_s, position)| {
            let (time_s, enu) = (show_frame.time_s(logged_s), show_frame.enu(position.get()));
            let after_gap = time_s - std::mem::replace(&mut last_s, time_s) > max_gap_s;
            if let Some(along_track) = &mut along_track {
                along_track.pass(time_s, enu, after_gap);
            }
            let is_last = end_s == Some(logged_s);
            while let Some(&(turned_s, rotation)) = rotations.next_if(|next| is_last || next.0 <= logged_s) {
                turns.turn_to(show_frame.time_s(turned_s), axes.show_from_local(enu) * Quat::from(rotation));
            }
            (time_s, SHOW_FROM_ENU * enu, after_gap)
        });
        turns.shrink_to_fit();
        let mut lights = Lights::default();
        self.lights.0.iter().for_each(|&(logged_s, colour)| lights.fade_to(show_frame.time_s(logged_s), colour));
        lights.shrink_to_fit();
        let attitude = along_track.map_or(Attitude::Logged(turns), AlongTrack::finish);
        Track { name: Some(self.name), path, lights, attitude, ..Track::default() }
    }
}

/// Tidies each vehicle. Returns how many positions were dropped although they were elsewhere, and the doubt of that.
pub(crate) fn tidy(vehicles: &mut [Vehicle]) -> (usize, Option<Doubt>) {
    let conflicts: Vec<_> = vehicles.par_iter_mut().map(Vehicle::tidy).collect();
    let (count, first) = (conflicts.iter().sum(), conflicts.iter().position(|&count| count > 0));
    (count, first.map(|first| doubts::of_conflicts(&vehicles[first].name, count)))
}

/// The lower of the middle values.
pub(super) fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// The first and last time of sorted vehicles.
pub(super) fn time_range(vehicles: &[Vehicle]) -> (f64, f64) {
    let ends = vehicles.iter().filter_map(|vehicle| vehicle.positions.0.first().zip(vehicle.positions.0.last()));
    ends.fold((f64::INFINITY, f64::NEG_INFINITY), |range, (first, last)| (range.0.min(first.0), range.1.max(last.0)))
}

impl Log {
    /// The log of [tidy] vehicles whose times are Unix seconds.
    pub(crate) fn sampled(mut vehicles: Vec<Vehicle>, space: Space, lowest_m: f64, max_gap_s: Option<f64>) -> Self {
        vehicles.retain(|vehicle| !vehicle.positions.0.is_empty());
        let (start_s, end_s) = time_range(&vehicles);
        let starts = vehicles.iter().map(|vehicle| vehicle.positions.0[0].1.get()).collect();
        let tracks = move |show_frame: &ShowFrame, progress: &Progress| {
            let track = |vehicle: Vehicle| progress.advance(1).map(|()| vehicle.into_track(show_frame, max_gap_s));
            Ok(vehicles.into_par_iter().map(track).collect::<Result<_, _>>()?)
        };
        Self { start_s, end_s, starts, lowest_m, ..Self::new(space, Box::new(tracks)) }
    }
}
