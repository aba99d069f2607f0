//! Motion as short cubic segments, which the GPU evaluates in each frame. `shaders/play_segments.wgsl` does so.

use std::ops::Range;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use glam::{DVec3, Quat, Vec3, Vec4};

use crate::Drone;
use crate::camera::Bounds;

/// The farthest that a segment may lead, so that f32 holds it to a tenth of a millimetre.
pub(crate) const MAX_TRAVEL_M: f64 = 1000.0;
/// How long something that exists only at one moment is shown.
pub(crate) const INSTANT_S: f64 = 1e-6;
/// Stands for the start of a segment that has always been flown.
const EARLIEST_S: f64 = -1e18;

/// Drones whose poses are a function of time.
pub(crate) trait MotionSource: Send + Sync + RefUnwindSafe {
    fn drones_at(&self, time_s: f64) -> DronesAt;

    fn segments(&self) -> SegmentAt<'_>;

    /// A box in the site's frame that holds every drone at `time_s`, and perhaps much more.
    fn hull_at(&self, time_s: f64) -> Option<Bounds>;
}

/// Gives each drone at one moment, by slot.
pub(crate) type DronesAt = Arc<dyn Fn(usize) -> Drone + Send + Sync + RefUnwindSafe>;

/// Gives the segment that a slot's drone flies at a time. Asking for many at one time is quickest.
pub(crate) type SegmentAt<'a> = Box<dyn FnMut(usize, f64) -> TimedSegment + 'a>;

/// A segment, and the time at which it runs out.
pub(crate) type TimedSegment = (MotionSegment, f64);

wgsl_struct! {
    /// What one drone does for a while: it flies a cubic, turns evenly and fades evenly.
    pub(crate) struct MotionSegment {
        /// The start time's nearest f32, and what that lost.
        start_s: [f32; 2],
        /// 0 for an endless segment.
        share_per_s: f32,
        /// Where the renderer is to keep it.
        pub address: u32,
        origin_m: Vec3,
        first_light: u32,
        /// The factor of the share; then those of its square and its cube.
        linear_m: Vec3,
        /// What rounding the origin lost, east and north, as signed 16-bit fractions of a metre.
        lost_xy: u32,
        quadratic_m: Vec3,
        last_light: u32,
        cubic_m: Vec3,
        /// The same for up. The upper half is 0 for an absent drone.
        lost_z_and_presence: u32,
        /// The first and the last quaternion, in signed 16-bit fractions.
        rotations: [u32; 4],
    }
}

impl MotionSegment {
    /// Where [`MotionSegment::through`] wants positions: at the ends and thirds of a span.
    /// Nothing changes in an endless one, so there any `time_s` within it will do.
    pub fn sample_times_s(span: &Range<f64>, time_s: f64) -> [f64; 4] {
        let third_s = (span.end - span.start) / 3.0;
        if third_s.is_finite() { [span.start, span.start + third_s, span.end - third_s, span.end] } else { [time_s; 4] }
    }

    #[inline]
    pub fn through(
        span: &Range<f64>,
        [origin, a, b, c]: [DVec3; 4],
        [first, last]: [Quat; 2],
        lights: [[u8; 3]; 2],
    ) -> TimedSegment {
        let (a, b, c) = (a - origin, b - origin, c - origin);
        let lost_m = (origin - origin.as_vec3().as_dvec3()).as_vec3();
        let [lost_xy, lost_z_and_presence] = snorm16(lost_m.extend(1.0));
        let the_short_way = if first.dot(last) < 0.0 { -last } else { last };
        let [first_light, last_light] = lights.map(|[red, green, blue]| u32::from_le_bytes([red, green, blue, 0]));
        let segment = Self {
            origin_m: origin.as_vec3(),
            lost_xy,
            lost_z_and_presence,
            linear_m: (9.0 * a - 4.5 * b + c).as_vec3(),
            quadratic_m: (18.0 * b - 22.5 * a - 4.5 * c).as_vec3(),
            cubic_m: (13.5 * (a - b) + 4.5 * c).as_vec3(),
            rotations: bytemuck::cast([snorm16(first.into()), snorm16(the_short_way.into())]),
            first_light,
            last_light,
            ..Self::absent(span).0
        };
        (segment, span.end)
    }

    #[inline]
    pub fn absent(span: &Range<f64>) -> TimedSegment {
        let (start_s, share_per_s) = (split_time(span.start.max(EARLIEST_S)), (span.end - span.start).recip() as f32);
        (Self { start_s, share_per_s, ..bytemuck::Zeroable::zeroed() }, span.end)
    }
}

/// A time's nearest f32, and what that lost.
#[inline]
pub(crate) fn split_time(time_s: f64) -> [f32; 2] {
    [time_s as f32, (time_s - f64::from(time_s as f32)) as f32]
}

#[inline]
fn snorm16(values: Vec4) -> [u32; 2] {
    let scaled = values.clamp(Vec4::NEG_ONE, Vec4::ONE) * f32::from(i16::MAX);
    [integer_pair(scaled.x, scaled.y), integer_pair(scaled.z, scaled.w)]
}

/// Rounds two numbers into the halves of a word.
#[inline(always)]
pub(crate) fn integer_pair(low: f32, high: f32) -> u32 {
    nearest_integer(low) & 0xffff | nearest_integer(high) << 16
}

/// Rounds a small number into the low bits, in two's complement. Adding 1.5 * 2^23 leaves no bits for
/// a fraction, and is one instruction where `round` and `as` are dozens.
#[inline(always)]
pub(crate) fn nearest_integer(value: f32) -> u32 {
    (value + 12_582_912.0).to_bits()
}

/// From the last of some times that is not after `time_s`, to the first that is.
pub(crate) fn span_between(times_s: impl IntoIterator<Item = f64>, time_s: f64) -> Range<f64> {
    times_s.into_iter().fold(f64::NEG_INFINITY..f64::INFINITY, |Range { start, end }, other_s| {
        if other_s <= time_s { start.max(other_s)..end } else { start..end.min(other_s) }
    })
}

/// Cuts a span into equal parts of at most `longest_s`, and gives the one that holds `time_s`.
pub(crate) fn part_at(span: Range<f64>, longest_s: f64, time_s: f64) -> Range<f64> {
    let (duration_s, longest_s) = (span.end - span.start, longest_s.max(INSTANT_S));
    if duration_s <= longest_s {
        return span;
    }
    let parts = (duration_s / longest_s).ceil();
    let part_s = if parts.is_finite() { duration_s / parts } else { longest_s };
    let cut_s = |part: f64| if part < parts { span.start + part.max(0.0) * part_s } else { span.end };
    // Rounding may put the time in a neighbour.
    let part = ((time_s - span.start) / part_s).floor();
    span_between([-1.0, 0.0, 1.0, 2.0].map(|next| cut_s(part + next)), time_s)
}

/// What two spans have in common.
pub(crate) fn overlap(a: Range<f64>, b: Range<f64>) -> Range<f64> {
    a.start.max(b.start)..a.end.min(b.end)
}

/// The times that round to an f32 from one key's up to the next key's.
pub(crate) fn span_of_keys(last_s: Option<f32>, next_s: Option<f32>) -> Range<f64> {
    let first_s = |key_s: f32| f64::from(key_s.next_down()).midpoint(key_s.into()).next_up();
    last_s.map_or(f64::NEG_INFINITY, first_s)..next_s.map_or(f64::INFINITY, first_s)
}
