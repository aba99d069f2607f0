//! What each drone does on its own: height, speed, acceleration and yaw rate.

use glam::DVec3;
use rayon::prelude::*;

use super::corners::{Corners, REACTION_S, VelocityChange};
use super::limits::ON_LIMIT_M;
use super::polynomial::Polynomial;
use super::rounding::Rounding;
use super::violation::{Breach, Culprits};
use super::{Kind, Subject};
use crate::job::{Cancelled, Progress};
use crate::show::{Attitude, Basis, Piece, Placement, Points};

/// The kinds that are measured here, in the order of [`Kinematics::gauges`].
pub(super) const KINDS: [Kind; 8] = [
    Kind::Altitude,
    Kind::SpeedXy,
    Kind::SpeedUp,
    Kind::SpeedDown,
    Kind::AccelerationXy,
    Kind::AccelerationZ,
    Kind::AccelerationUp,
    Kind::YawRate,
];

/// A first or last point under this is on the ground, however low the navigation altitude is.
const ON_GROUND_M: f64 = 0.5;
/// Rows that are farther apart do not show how a corner between them is flown.
const MAX_ROW_STEP_S: f64 = 1.05;

pub(super) struct Kinematics {
    pub gauges: [Gauge; KINDS.len()],
    pub breaches: Vec<(Culprits, Breach)>,
    /// For each drone with a corner that is too sharp unless it is rounded off between its rows: its id, and when.
    pub unclear_corners: Vec<(usize, f64)>,
}

/// The highest values of one kind.
pub(super) struct Gauge {
    /// The value, the drone and the time.
    pub peak: Option<(f64, usize, f64)>,
    /// For each bin; minus infinity where nothing was measured.
    pub series: Vec<f64>,
}

pub(super) fn measure(subject: &Subject, progress: &Progress) -> Result<Kinematics, Cancelled> {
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
    let batches: Vec<Kinematics> =
        (0..count).into_par_iter().step_by(batch).map(measure_batch).collect::<Result<_, _>>()?;
    let mut all = Meter::new(subject).motion;
    for batch in batches {
        all.breaches.extend(batch.breaches);
        all.unclear_corners.extend(batch.unclear_corners);
        for (all, gauge) in all.gauges.iter_mut().zip(batch.gauges) {
            if let Some(peak) = gauge.peak {
                all.offer(peak);
            }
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
    /// Each limit plus its tolerance.
    allowed: [f64; KINDS.len()],
    /// The kind that upward acceleration counts as.
    upward: Kind,
    survey: Option<Placement>,
    motion: Kinematics,
    /// The drone that is being followed, to which the rest belong.
    id: usize,
    rounding: Rounding,
    corners: Corners,
    /// How far it is ahead of a drone that keeps each limit on speed.
    ahead_m: [f64; 3],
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

impl<'a> Meter<'a> {
    fn new(subject: &'a Subject) -> Self {
        let allowed = KINDS.map(|kind| match (kind, subject.limits.on(kind).value) {
            (Kind::Altitude, limit) => limit + ON_LIMIT_M,
            (Kind::AccelerationXy | Kind::AccelerationZ | Kind::AccelerationUp, limit) => limit + 0.01,
            (_, limit) => limit + 0.001,
        });
        let gauges = KINDS.map(|_| Gauge { peak: None, series: vec![f64::NEG_INFINITY; subject.timeline.bins] });
        Self {
            subject,
            allowed,
            upward: if subject.limits.has_own_upward() { Kind::AccelerationUp } else { Kind::AccelerationZ },
            survey: super::vertical::survey_of(subject.show),
            motion: Kinematics { gauges, breaches: Vec::new(), unclear_corners: Vec::new() },
            id: 0,
            rounding: Rounding::default(),
            corners: Corners::default(),
            ahead_m: [0.0; _],
            breaches: [None; _],
        }
    }

    fn follow(&mut self, id: usize) {
        let Subject { show, timeline, level, limits, .. } = self.subject;
        let track = &show.tracks[id];
        let Some([first, last]) = track.path.ends() else { return };
        (self.id, self.rounding, self.ahead_m) = (id, Rounding::of(show, &track.path, self.survey.as_ref()), [0.0; _]);
        self.corners = Corners::new(show.basis, self.rounding);
        // A show's drone rests before and after it. One that starts in the air is an excerpt, which may be cut anywhere.
        let [starts_low, ends_low] = [first, last].map(|end| {
            show.basis != Basis::Log && level.height_m(end) < limits.min_nav_altitude_m.value.max(ON_GROUND_M)
        });
        let rest = |meter: &mut Self, point: DVec3, start_s: f64, end_s: f64| {
            meter.changes(Piece { start_s, end_s, points: &[point] }, level.height_and_up(point).1);
        };
        let mut rooms: [Points; 2] = [[DVec3::ZERO; _]; _];
        if starts_low {
            rest(self, first, timeline.start_s - REACTION_S, timeline.start_s);
        }
        track.path.for_each_piece(timeline.start_s, timeline.end_s, &mut 0, |piece| self.piece(piece, &mut rooms));
        if starts_low || ends_low {
            rest(self, last, timeline.end_s, timeline.end_s + REACTION_S);
        }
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
        let (level, ground_m) = (&self.subject.level, self.subject.ground_m.unwrap_or(0.0));
        let stretch = self.stretch(piece.start_s, piece.end_s);
        let up = level.height_and_up(piece.first().midpoint(piece.last())).1;
        self.signed(Kind::Altitude, stretch, piece.points, |point| level.height_m(point) - ground_m);

        let (velocity, degree) = (piece.derivative(velocity), (piece.points.len() - 1) as f64);
        let (way, duration_s) = (piece.last() - piece.first(), piece.duration_s());
        let is_repeated_sample = duration_s < 0.001 && way.length() < ON_LIMIT_M;
        if !is_repeated_sample {
            let ways_m = [way.reject_from_normalized(up).length(), way.dot(up), -way.dot(up)];
            let [across, climb, descent] = std::array::from_fn(|index| {
                // Rounding excuses a short step that is too fast, but not a run of them.
                let (allowed, ahead_m) = (self.allowed[slot(Kind::SpeedXy) + index], &mut self.ahead_m[index]);
                let error_m = self.rounding.displacement_error_m(allowed);
                *ahead_m = larger(0.0, *ahead_m + ways_m[index] - allowed * duration_s);
                Stretch { noise: if *ahead_m > error_m { 0.0 } else { degree * error_m / duration_s }, ..stretch }
            });
            self.across(Kind::SpeedXy, across, velocity.points, up);
            self.signed(Kind::SpeedUp, climb, velocity.points, |velocity| velocity.dot(up));
            self.signed(Kind::SpeedDown, descent, velocity.points, |velocity| -velocity.dot(up));
        }

        if degree > 1.0 && duration_s >= REACTION_S {
            let acceleration = velocity.derivative(acceleration).points;
            let noise =
                2.0 * degree * (degree - 1.0) * self.rounding.displacement_error_m(0.0) / (duration_s * duration_s);
            let stretch = Stretch { noise, ..stretch };
            self.across(Kind::AccelerationXy, stretch, acceleration, up);
            self.signed(self.upward, stretch, acceleration, |acceleration| acceleration.dot(up));
            self.signed(Kind::AccelerationZ, stretch, acceleration, |acceleration| -acceleration.dot(up));
        }
        self.changes(piece, up);
    }

    /// Measures the changes of velocity that end in a piece.
    #[inline]
    fn changes(&mut self, piece: Piece, up: DVec3) {
        let mut corners = self.corners;
        corners.advance(&piece, |VelocityChange { at_s, over_s, velocity, noise }| {
            let (stretch, vertical) = (self.stretch(at_s, at_s), velocity.dot(up));
            let vertical_kind = if vertical > 0.0 { self.upward } else { Kind::AccelerationZ };
            let across = velocity.reject_from_normalized(up).length();
            for (kind, change) in [(Kind::AccelerationXy, across), (vertical_kind, vertical.abs())] {
                self.steady(kind, Stretch { noise: noise / over_s, ..stretch }, change / over_s);
                let is_unclear = over_s > MAX_ROW_STEP_S
                    && self.subject.show.basis == Basis::Samples
                    && change - noise > self.allowed[slot(kind)] * REACTION_S;
                if is_unclear && self.motion.unclear_corners.last().is_none_or(|last| last.0 != self.id) {
                    self.motion.unclear_corners.push((self.id, at_s));
                }
            }
        });
        self.corners = corners;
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

fn slot(kind: Kind) -> usize {
    kind as usize - Kind::Altitude as usize
}

/// As `f64::max`, without its care for NaN, which is slow.
fn larger(a: f64, b: f64) -> f64 {
    if b > a { b } else { a }
}
