//! How a trajectory is packed for a drone before a flight. Only durations survive, in whole milliseconds, and
//! coordinates become 16-bit counts of one unit.

use glam::DVec3;

use crate::formats::FormatError;
use crate::formats::values::rounded;
use crate::show::Path;

/// The most bytes of trajectory, and of light program, that can be uploaded to a drone.
pub(in crate::formats) const MAX_UPLOAD_BYTES: usize = 65_535;
/// How far from the origin, along any axis, a trajectory can reach and still be uploaded.
const MAX_UPLOAD_REACH_M: f64 = (127 * COUNTS - 1) as f64 / 1000.0;

/// A longer segment is cut into equal parts.
pub(in crate::formats) const MAX_SEGMENT_MS: u64 = 65_000;
/// The size of a segment in which nothing moves.
pub(in crate::formats) const SEGMENT_BYTES: usize = 3;
const HEADER_BYTES: usize = 9;
/// How many units a coordinate can count on each side of the origin.
const COUNTS: u32 = 32_768;

/// How long a drone takes over a segment. The seconds are rounded to three decimals, and then floored as
/// milliseconds in f64, which takes one more from some: 1.001 s lasts 1,000 ms.
pub(in crate::formats) fn duration_ms(duration_s: f64) -> u64 {
    let ms = duration_s * 1000.0;
    // A tie in the product need not be one in the exact value, which decides.
    let lost_ms = if ms.fract() == 0.5 { duration_s.mul_add(1000.0, -ms) } else { 0.0 };
    let ms = if lost_ms == 0.0 { ms.round_ties_even() } else { ms + 0.5f64.copysign(lost_ms) };
    let parts = part_count(ms / 1000.0) as f64;
    ((ms / 1000.0 / parts * 1000.0).floor() * parts) as u64
}

fn part_count(duration_s: f64) -> usize {
    let longest_s = MAX_SEGMENT_MS as f64 / 1000.0;
    if duration_s > longest_s { (duration_s / longest_s) as usize + 1 } else { 1 }
}

/// The step to which one drone's coordinates are cut.
#[derive(Clone, Copy)]
pub(in crate::formats) struct Scale {
    mm: f64,
}

impl Scale {
    /// The finest that holds every point and control of the path.
    pub fn of(path: &Path) -> Result<Self, FormatError> {
        let reach_m = rounded(path.hull().map(DVec3::abs).fold(DVec3::ZERO, DVec3::max)).max_element();
        if reach_m > MAX_UPLOAD_REACH_M {
            let what = "metres from the origin that can be uploaded to a drone";
            return Err(FormatError::too_large(what, MAX_UPLOAD_REACH_M as u64));
        }
        Ok(Self { mm: (((reach_m * 1000.0).ceil() + 1.0) / f64::from(COUNTS)).ceil() })
    }

    pub fn m(self) -> f64 {
        self.mm / 1000.0
    }

    fn cut(self, point: DVec3) -> DVec3 {
        (rounded(point) * (1000.0 / self.mm)).trunc() * self.mm / 1000.0
    }
}

/// Refuses a path that reaches too far or takes too many bytes.
pub(in crate::formats) fn check_trajectory(path: &Path) -> Result<Scale, FormatError> {
    const MOST_SEGMENT_BYTES: usize = SEGMENT_BYTES + 3 * 14;
    let scale = Scale::of(path)?;
    let most_segments = path.key_count() + part_count(path.end_s() - path.start_s().min(0.0));
    if HEADER_BYTES + most_segments * MOST_SEGMENT_BYTES > MAX_UPLOAD_BYTES {
        let what = "bytes of trajectory that can be uploaded to a drone";
        FormatError::check_limit(bytes(path, scale), MAX_UPLOAD_BYTES, what)?;
    }
    Ok(scale)
}

/// Refuses a light program that takes too many bytes.
pub(in crate::formats) fn check_lights(program: &[u8]) -> Result<(), FormatError> {
    let what = "bytes of light program that can be uploaded to a drone";
    FormatError::check_limit(program.len(), MAX_UPLOAD_BYTES, what)
}

fn bytes(path: &Path, scale: Scale) -> usize {
    let mut bytes = HEADER_BYTES + if path.start_s() > 0.0 { SEGMENT_BYTES * part_count(path.start_s()) } else { 0 };
    path.for_each_piece(path.start_s(), path.end_s(), &mut 0, |piece| {
        let first = scale.cut(piece.first());
        let moving_axes =
            piece.points[1..].iter().fold(0, |axes, &point| axes | scale.cut(point).cmpne(first).bitmask());
        let axis_bytes = match piece.points.len() {
            1 => return,
            2 => 2,
            3 | 4 => 6,
            _ => 14,
        };
        bytes += part_count(piece.duration_s()) * (SEGMENT_BYTES + axis_bytes * moving_axes.count_ones() as usize);
    });
    bytes
}

/// What a drone flies for a path of lines and cubics.
pub(in crate::formats) fn flown(path: &Path, scale: Scale) -> Path {
    let (mut flown, mut now_ms, mut points) = (Path::default(), 0, Vec::new());
    flown.reserve(path.key_count());
    for segment in path.segments() {
        points.clear();
        points.extend(segment.points().iter().map(|&point| scale.cut(point)));
        now_ms += duration_ms(segment.end_s - segment.start_s);
        if let [first, controls @ .., last] = &points[..] {
            flown.line_to(0.0, *first);
            flown.curve_to(now_ms as f64 / 1000.0, controls, *last);
        }
    }
    flown
}
