use glam::DVec3;

use super::Limits;

/// The shortest time in which drones speed up or brake.
const MIN_RAMP_S: f64 = 2.0;
/// A leg on which no drone moves this far takes only the time of a fade.
const STILL_M: f64 = 0.0005;
const FADE_S: f64 = 0.5;

/// How far along a leg is over time: it speeds up, coasts and brakes.
/// While speed changes, acceleration rises evenly from zero and falls back, so that drones lean smoothly.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pace {
    /// How long it speeds up, and how long it brakes.
    pub ramp_s: f64,
    brake_at_s: f64,
    /// The share of the leg that is flown in a second while it coasts.
    top_rate: f64,
    /// The longest straight line that is flown at this pace.
    longest_m: f64,
}

impl Pace {
    /// Reaches one unit a second, and never brakes.
    pub const ENDLESS: Self = Self { ramp_s: MIN_RAMP_S, brake_at_s: f64::INFINITY, top_rate: 1.0, longest_m: 0.0 };

    /// From 0 to 1, as quickly as the limits let every drone fly its straight line.
    pub fn between(from: &[DVec3], to: &[DVec3], limits: &Limits) -> Self {
        let limits = limits.with_margin();
        let (mut at_top_speed_s, mut longest_m) = (0.0_f64, 0.0_f64);
        for way in from.iter().zip(to).map(|(from, to)| to - from) {
            let vertical_s = (way.z / limits.max_speed_up).max(-way.z / limits.max_speed_down);
            at_top_speed_s = at_top_speed_s.max(vertical_s).max(way.truncate().length() / limits.max_speed_xy);
            longest_m = longest_m.max(way.length());
        }
        if longest_m < STILL_M {
            // Only the lights change.
            return Self { ramp_s: FADE_S / 2.0, brake_at_s: FADE_S / 2.0, top_rate: 2.0 / FADE_S, longest_m };
        }
        // Peak acceleration is 2 * longest / (ramp * brake_at). Half seconds survive any file's rounding.
        let least_product = 2.0 * longest_m / limits.max_acceleration();
        let round_up = |seconds: f64| (seconds * 2.0).ceil() / 2.0;
        let ramp_s = round_up(least_product.sqrt().min(least_product / at_top_speed_s).max(MIN_RAMP_S));
        let brake_at_s = round_up(at_top_speed_s.max(least_product / ramp_s).max(ramp_s));
        Self { ramp_s, brake_at_s, top_rate: 1.0 / brake_at_s, longest_m }
    }

    pub fn duration_s(&self) -> f64 {
        self.brake_at_s + self.ramp_s
    }

    /// Of the fastest drone, in m/s.
    pub fn top_speed(&self) -> f64 {
        self.top_rate * self.longest_m
    }

    /// The times at which one cubic gives way to the next. It coasts from the third to the fourth.
    pub fn knots_s(&self) -> [f64; 6] {
        let Self { ramp_s, brake_at_s, .. } = *self;
        [0.0, ramp_s / 2.0, ramp_s, brake_at_s, brake_at_s + ramp_s / 2.0, self.duration_s()]
    }

    /// The same until `time_s`, and then stopping as soon as it smoothly can.
    pub fn braking_at(self, time_s: f64) -> Self {
        Self { brake_at_s: time_s.max(self.ramp_s).min(self.brake_at_s), ..self }
    }

    /// The share flown, and its acceleration.
    pub fn at(&self, time_s: f64) -> (f64, f64) {
        let time_s = time_s.min(self.duration_s());
        let (speeding, braking) = (self.ramp(time_s), self.ramp(time_s - self.brake_at_s));
        (speeding.0 - braking.0, speeding.1 - braking.1)
    }

    /// The share flown and its acceleration, without braking. Braking is the same, later and backwards.
    fn ramp(&self, time_s: f64) -> (f64, f64) {
        let half_s = self.ramp_s / 2.0;
        let jerk = self.top_rate / (half_s * half_s);
        let from_ends_s = (half_s - (time_s - half_s).abs()).max(0.0);
        (self.top_rate * (time_s - half_s).max(0.0) + jerk * from_ends_s.powi(3) / 6.0, jerk * from_ends_s)
    }

    /// The times and shares of its Bézier keys after the start: two cubics, a line if it coasts, and two more.
    pub fn keys(&self) -> impl Iterator<Item = (f64, f64)> + use<> {
        let Self { ramp_s, brake_at_s, top_rate, .. } = *self;
        let (half_s, sixth) = (ramp_s / 2.0, top_rate * ramp_s / 12.0);
        let cubic = |end_s: f64, shares: [f64; 3]| shares.map(|share| (end_s, share));
        let speeding = [cubic(half_s, [0.0, 0.0, sixth]), cubic(ramp_s, [2.0, 4.0, 6.0].map(|n| n * sixth))];
        let coasting = (brake_at_s > ramp_s).then_some((brake_at_s, 1.0 - 6.0 * sixth));
        let braking =
            [cubic(brake_at_s + half_s, [4.0, 2.0, 1.0].map(|n| 1.0 - n * sixth)), cubic(self.duration_s(), [1.0; 3])];
        speeding.into_iter().flatten().chain(coasting).chain(braking.into_iter().flatten())
    }
}
