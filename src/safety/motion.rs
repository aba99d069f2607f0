//! What each drone does on its own: height, speed, acceleration and yaw rate.

use glam::DVec3;
use rayon::prelude::*;

use super::limits::ON_LIMIT_M;
use super::polynomial::Polynomial;
use super::violation::{Breach, Culprits};
use super::{Kind, Subject};
use crate::job::{Cancelled, Progress};
use crate::show::{Attitude, Piece, Points};

/// The kinds that are measured here, in the order of [`Motion::gauges`].
pub(super) const KINDS: [Kind; 7] = [
    Kind::Altitude,
    Kind::SpeedXy,
    Kind::SpeedUp,
    Kind::SpeedDown,
    Kind::AccelerationXy,
    Kind::AccelerationZ,
    Kind::YawRate,
];

/// How far a file's rounding can move two points apart.
const ROUNDING_M: f64 = 2e-4;
/// A shorter curve's own acceleration is mostly the rounding of its controls.
const MIN_CURVE_S: f64 = 0.5;
/// Samples that are closer in time are passed over when acceleration is measured, for the same reason.
const MIN_STRIDE_S: f64 = 0.199;

pub(super) struct Motion {
    pub gauges: [Gauge; KINDS.len()],
    pub breaches: Vec<(Culprits, Breach)>,
}

/// The highest values of one kind.
pub(super) struct Gauge {
    /// The value, the drone and the time.
    pub peak: Option<(f64, usize, f64)>,
    /// For each bin; minus infinity where nothing was measured.
    pub series: Vec<f64>,
}

pub(super) fn measure(subject: &Subject, progress: &Progress) -> Result<Motion, Cancelled> {
    // Fixed batches, joined in order, settle ties alike on every machine.
    let count = subject.show.tracks.len();
    let batch = count.div_ceil(16).max(1);
    progress.begin("Checking speeds", count as u64);
    let measure_batch = |first: usize| {
        let mut meter = Meter::new(subject);
        for id in first..count.min(first + batch) {
            meter.follow(id);
            progress.advance(1)?;
        }
        Ok(meter.motion)
    };
    let batches: Vec<Motion> =
        (0..count).into_par_iter().step_by(batch).map(measure_batch).collect::<Result<_, _>>()?;
    let mut all = Meter::new(subject).motion;
    for batch in batches {
        all.breaches.extend(batch.breaches);
        for (all, gauge) in all.gauges.iter_mut().zip(batch.gauges) {
            gauge.peak.into_iter().for_each(|peak| all.offer(peak));
            all.series.iter_mut().zip(gauge.series).for_each(|(all, value)| *all = all.max(value));
        }
    }
    Ok(all)
}

impl Gauge {
    fn offer(&mut self, peak: (f64, usize, f64)) {
        if self.peak.is_none_or(|old| peak.0 > old.0) {
            self.peak = Some(peak);
        }
    }
}

struct Meter<'a> {
    subject: &'a Subject<'a>,
    /// The limits, with what still counts as on them.
    allowed: [f64; KINDS.len()],
    motion: Motion,
    /// The drone that is being followed, to which the rest belong.
    id: usize,
    ground_m: f64,
    strides: Strides,
    breaches: [Option<Breach>; KINDS.len()],
}

/// A stretch of time over which something is measured.
#[derive(Clone, Copy)]
struct Stretch {
    start_s: f64,
    end_s: f64,
    first_bin: usize,
    last_bin: usize,
    /// How much of a value may be rounding.
    noise: f64,
}

/// Acceleration along a run of samples, from the mean velocities between them.
#[derive(Default)]
struct Strides {
    /// When the last piece ended. A piece that starts at another time begins a new run.
    end_s: f64,
    last_sample: Option<(f64, DVec3)>,
    /// The time of the stride's middle, and its velocity.
    last_velocity: Option<(f64, DVec3)>,
    /// The times and the horizontal and vertical sizes of the last accelerations, newest first.
    recent: [(f64, f64, f64); 2],
}

impl<'a> Meter<'a> {
    fn new(subject: &'a Subject) -> Self {
        let allowed = KINDS.map(|kind| match (kind, subject.limits.on(kind).value) {
            (Kind::Altitude, limit) => limit + ON_LIMIT_M,
            (Kind::AccelerationXy | Kind::AccelerationZ, limit) => limit + 0.01,
            (_, limit) => limit + 0.001,
        });
        let gauges = KINDS.map(|_| Gauge { peak: None, series: vec![f64::NEG_INFINITY; subject.timeline.bins] });
        let motion = Motion { gauges, breaches: Vec::new() };
        Self { subject, allowed, motion, id: 0, ground_m: 0.0, strides: Strides::default(), breaches: [None; _] }
    }

    fn follow(&mut self, id: usize) {
        let Subject { show, timeline, vertical, .. } = self.subject;
        (self.id, self.ground_m, self.strides) = (id, vertical.ground_m(id), Strides::default());
        let track = &show.tracks[id];
        let mut rooms: [Points; 2] = [[DVec3::ZERO; _]; _];
        track.path.for_each_piece(timeline.start_s, timeline.end_s, &mut 0, |piece| self.piece(piece, &mut rooms));
        if let Attitude::Yaw(keys) = &track.attitude {
            for pair in keys.windows(2) {
                // A jump is taken as the turn of one millisecond, the least step of a show file.
                let rate = (pair[1].1 - pair[0].1).abs() / (pair[1].0 - pair[0].0).max(0.001);
                self.steady(Kind::YawRate, self.stretch(pair[0].0, pair[1].0), rate);
            }
        }
        for (kind, breach) in KINDS.into_iter().zip(&mut self.breaches) {
            self.motion.breaches.extend(breach.take().map(|breach| ((kind, [id as u32; 2]), breach)));
        }
    }

    #[inline]
    fn piece(&mut self, piece: Piece, [velocity, acceleration]: &mut [Points; 2]) {
        let (level, ground_m) = (&self.subject.vertical.level, self.ground_m);
        let stretch = self.stretch(piece.start_s, piece.end_s);
        let up = level.height_and_up(piece.first().midpoint(piece.last())).1;
        self.signed(Kind::Altitude, stretch, piece.points, |point| level.height_m(point) - ground_m);

        let velocity = piece.derivative(velocity);
        let is_repeated_sample = piece.duration_s() < 0.001 && piece.first().distance(piece.last()) < ON_LIMIT_M;
        if !is_repeated_sample {
            let stretch = Stretch { noise: ROUNDING_M / piece.duration_s(), ..stretch };
            self.across(Kind::SpeedXy, stretch, velocity.points, up);
            self.signed(Kind::SpeedUp, stretch, velocity.points, |velocity| velocity.dot(up));
            self.signed(Kind::SpeedDown, stretch, velocity.points, |velocity| -velocity.dot(up));
        }

        if piece.points.len() > 2 && piece.duration_s() >= MIN_CURVE_S {
            let acceleration = velocity.derivative(acceleration).points;
            self.across(Kind::AccelerationXy, stretch, acceleration, up);
            self.signed(Kind::AccelerationZ, stretch, acceleration, |acceleration| acceleration.dot(up));
            self.signed(Kind::AccelerationZ, stretch, acceleration, |acceleration| -acceleration.dot(up));
        } else if let Some((from_s, to_s, across, vertical)) = self.strides.advance(&piece, up) {
            let stretch = self.stretch(from_s, to_s);
            self.steady(Kind::AccelerationXy, stretch, across);
            self.steady(Kind::AccelerationZ, stretch, vertical);
        }
    }

    #[inline]
    fn stretch(&self, start_s: f64, end_s: f64) -> Stretch {
        let (first_bin, last_bin) = self.subject.timeline.bins_between(start_s, end_s.max(start_s)).into_inner();
        Stretch { start_s, end_s, first_bin, last_bin, noise: 0.0 }
    }

    #[inline]
    fn steady(&mut self, kind: Kind, stretch: Stretch, value: f64) {
        if self.could_matter(kind, stretch, value) {
            self.record(kind, stretch, Polynomial::new([value]), false);
        }
    }

    /// Measures a number that is linear in a curve's controls.
    #[inline]
    fn signed(&mut self, kind: Kind, stretch: Stretch, controls: &[DVec3], value: impl Fn(DVec3) -> f64) {
        let values = || controls.iter().map(|&control| value(control));
        if self.could_matter(kind, stretch, values().fold(f64::MIN, larger)) {
            self.record(kind, stretch, Polynomial::new(values()), false);
        }
    }

    /// Measures the horizontal length of a curve of vectors.
    #[inline]
    fn across(&mut self, kind: Kind, stretch: Stretch, controls: &[DVec3], up: DVec3) {
        let levelled = || controls.iter().map(|control| control.reject_from_normalized(up));
        if self.could_matter(kind, stretch, levelled().map(DVec3::length_squared).fold(0.0, larger).sqrt()) {
            let mut room: Points = [DVec3::ZERO; _];
            room.iter_mut().zip(levelled()).for_each(|(to, control)| *to = control);
            self.record(kind, stretch, Polynomial::length_squared(&room[..controls.len()]), true);
        }
    }

    /// Whether a value of at most `ceiling` could break the limit or raise the chart.
    #[inline]
    fn could_matter(&self, kind: Kind, stretch: Stretch, ceiling: f64) -> bool {
        let series = &self.motion.gauges[slot(kind)].series[stretch.first_bin..=stretch.last_bin];
        ceiling > self.allowed[slot(kind)] || series.iter().any(|&highest| ceiling > highest)
    }

    fn record(&mut self, kind: Kind, stretch: Stretch, curve: Polynomial, is_squared: bool) {
        let plain = |value: f64| if is_squared { value.max(0.0).sqrt() } else { value + 0.0 };
        let (timeline, duration_s) = (&self.subject.timeline, stretch.end_s - stretch.start_s);
        let time_at = |share: f64| stretch.start_s + share * duration_s;
        let negated = curve.negated();
        let Some((least, share)) = negated.least_under(f64::INFINITY) else { return };
        let (value, t) = (plain(-least), time_at(share));

        // The chart takes the exact peak, and the value in the middle of each other bin.
        let gauge = &mut self.motion.gauges[slot(kind)];
        gauge.offer((value, self.id, t));
        let peak_bin = timeline.bin_at(t);
        gauge.series[peak_bin] = gauge.series[peak_bin].max(value);
        for bin in (stretch.first_bin..=stretch.last_bin).filter(|&bin| bin != peak_bin) {
            if value > gauge.series[bin] {
                let share = (timeline.edge_s(bin) + 0.5 * timeline.bin_s() - stretch.start_s) / duration_s;
                gauge.series[bin] = gauge.series[bin].max(plain(curve.at(share.clamp(0.0, 1.0))));
            }
        }

        let allowed = self.allowed[slot(kind)] + stretch.noise;
        if value > allowed {
            let (from, to) = negated.extent_under(if is_squared { -allowed * allowed } else { -allowed }, share);
            let breach = Breach { badness: value, t, from_s: time_at(from), to_s: time_at(to) };
            self.breaches[slot(kind)].get_or_insert(breach).merge(breach);
        }
    }
}

impl Strides {
    /// Takes in a piece's end, and gives a span of time with the horizontal and vertical acceleration kept up
    /// over it. A corner shows in two accelerations in a row at most, so the least of three leaves corners out.
    #[inline]
    fn advance(&mut self, piece: &Piece, up: DVec3) -> Option<(f64, f64, f64, f64)> {
        if piece.start_s != std::mem::replace(&mut self.end_s, piece.end_s) {
            (self.last_sample, self.last_velocity) = (None, None);
        }
        let (sample_s, sample) = *self.last_sample.get_or_insert((piece.start_s, piece.first()));
        if piece.end_s - sample_s < MIN_STRIDE_S {
            return None;
        }
        self.last_sample = Some((piece.end_s, piece.last()));
        let now = (sample_s.midpoint(piece.end_s), (piece.last() - sample) * (piece.end_s - sample_s).recip());
        let Some(before) = self.last_velocity.replace(now) else {
            self.recent = [(sample_s, 0.0, 0.0); 2];
            return None;
        };
        let acceleration = (now.1 - before.1) * (now.0 - before.0).recip();
        let newest = (sample_s, acceleration.reject_from_normalized(up).length(), acceleration.dot(up).abs());
        let [a, b, c] = [newest, self.recent[0], self.recent[1]];
        self.recent = [a, b];
        Some((c.0, a.0, a.1.min(b.1).min(c.1), a.2.min(b.2).min(c.2)))
    }
}

fn slot(kind: Kind) -> usize {
    kind as usize - Kind::Altitude as usize
}

/// As `f64::max`, without its care for NaN, which is slow.
fn larger(a: f64, b: f64) -> f64 {
    if b > a { b } else { a }
}
