//! Fewer curves and fades, for paths and lights that would not fit into a drone.

use glam::DVec3;

use crate::formats::skyc::packing::{MAX_UPLOAD_BYTES, SEGMENT_BYTES};
use crate::show::{Lights, Path, Piece};

/// The farthest that a path strays when it has to be fitted with curves to fit into a drone.
pub const MAX_FIT_ERROR_M: f64 = 0.02;
/// The errors that are tried in turn.
pub(super) const ERRORS_M: [f64; 3] = [0.005, 0.01, MAX_FIT_ERROR_M];
pub(super) const COLOUR_ERRORS: [u8; 3] = [1, 2, 4];

/// The velocity at a point is the mean over this long before and after it, which evens out rounded positions.
const SMOOTHING_S: f64 = 0.1;

/// A gapless path as cubics and lines between some of its points, unless far too many are needed.
///
/// Cubics that meet share a velocity. None is higher, lower, faster or harsher than what it replaces, so none
/// can round a real corner, and the path's own segments stay there.
pub(super) fn curves(path: &Path, error_m: f64) -> Option<Path> {
    let times_s: Vec<_> = [path.start_s()].into_iter().chain(path.segments().map(|segment| segment.end_s)).collect();
    let at = |time_s| path.position_at(time_s).unwrap_or_default();
    let velocity = |time_s: f64| {
        let (from_s, to_s) = ((time_s - SMOOTHING_S).max(path.start_s()), (time_s + SMOOTHING_S).min(path.end_s()));
        (at(to_s) - at(from_s)) / (to_s - from_s)
    };
    let (mut fitted, mut from) = (Path::default(), 0);
    fitted.line_to(path.start_s(), at(path.start_s()));
    for _ in 0..MAX_UPLOAD_BYTES / SEGMENT_BYTES {
        if from + 1 == times_s.len() {
            return Some(fitted);
        }
        let start_s = times_s[from];
        let line = |end_s| [at(start_s), at(end_s)];
        let cubic = |end_s: f64| {
            let ([first, last], third_s) = (line(end_s), (end_s - start_s) / 3.0);
            [first, first + velocity(start_s) * third_s, last - velocity(end_s) * third_s, last]
        };
        let follows = |end_s, points: &[DVec3], error_m| follows(path, Piece { start_s, end_s, points }, error_m);
        // A line ends in a corner, unless it is all but exact.
        let line_to = farthest(&times_s, from, |&end_s| follows(end_s, &line(end_s), error_m / 10.0));
        let cubic_to = farthest(&times_s, from, |&end_s| {
            let points = &cubic(end_s);
            follows(end_s, points, error_m) && is_as_gentle(path, Piece { start_s, end_s, points }, error_m)
        });
        let (to, points) = if cubic_to - from > 2 * (line_to - from) {
            (cubic_to, cubic(times_s[cubic_to]).to_vec())
        } else if line_to > from + 1 {
            (line_to, line(times_s[line_to]).to_vec())
        } else {
            (from + 1, path.segment_at(start_s)?.points().to_vec())
        };
        fitted.curve_to(times_s[to], &points[1..points.len() - 1], at(times_s[to]));
        from = to;
    }
    None
}

/// Whether a curve stays near the segments of `path` that it spans, and within their heights and speeds.
fn follows(path: &Path, curve: Piece, error_m: f64) -> bool {
    /// What the probes may miss between them.
    const MARGIN: f64 = 0.95;
    let measures =
        |point: DVec3, velocity: DVec3| [point.z, -point.z, velocity.truncate().length(), velocity.z, -velocity.z];
    let slack = [error_m / 10.0, error_m / 10.0, error_m, error_m, error_m];
    let (mut own_most, mut curve_most, mut room) = ([f64::MIN; 5], [f64::MIN; 5], [DVec3::ZERO; _]);
    let curve_velocity = curve.derivative(&mut room);
    for segment in path.segments_after(curve.start_s).take_while(|segment| segment.start_s < curve.end_s) {
        let duration_s = segment.end_s - segment.start_s;
        // A line between samples has the flight's true velocity only in its middle.
        let middle_s = segment.start_s + duration_s / 2.0;
        let velocities = [segment.derivative().position(middle_s), curve_velocity.position(middle_s)];
        let probes = 2 * (8.0 * duration_s / curve.duration_s()).ceil() as u32 * (segment.points().len() as u32 - 1);
        for time_s in (0..=probes).map(|probe| segment.start_s + duration_s * f64::from(probe) / f64::from(probes)) {
            let points = [segment.position(time_s), curve.position(time_s)];
            if points[0].distance(points[1]) > MARGIN * error_m {
                return false;
            }
            for (side, most) in [&mut own_most, &mut curve_most].into_iter().enumerate() {
                most.iter_mut()
                    .zip(measures(points[side], velocities[side]))
                    .for_each(|(most, now)| *most = most.max(now));
            }
        }
    }
    (0..slack.len()).all(|measure| curve_most[measure] <= own_most[measure] + slack[measure])
}

/// Whether a cubic accelerates no harder than `path` does meanwhile.
fn is_as_gentle(path: &Path, cubic: Piece, error_m: f64) -> bool {
    /// In m/s² for each metre of error.
    const SLACK: f64 = 4.0;
    let measures = |acceleration: DVec3| DVec3::new(acceleration.truncate().length(), acceleration.z, -acceleration.z);
    let own = (0..=8).filter_map(|eighth| {
        let time_s = cubic.time_at(f64::from(eighth) / 8.0);
        // Over a whole number of samples, the corners that their lines cut cancel out.
        let step_s = path.segment_at(time_s).map(|segment| segment.end_s - segment.start_s)?;
        let stride_s = step_s * (SMOOTHING_S / step_s).ceil();
        let is_within = time_s - stride_s >= path.start_s() && time_s + stride_s <= path.end_s();
        let [before, now, after] = [-stride_s, 0.0, stride_s].map(|shift_s| path.position_at(time_s + shift_s));
        is_within.then_some(measures((before? - 2.0 * now? + after?) / stride_s.powi(2)))
    });
    let most = own.fold(DVec3::ZERO, DVec3::max) + SLACK * error_m;
    let [mut velocity_room, mut room] = [[DVec3::ZERO; _]; 2];
    let acceleration = cubic.derivative(&mut velocity_room).derivative(&mut room);
    acceleration.points.iter().all(|&at_end| measures(at_end).cmple(most).all())
}

/// Lights without loops, with fades joined wherever no channel then changes by more than `error`.
pub(super) fn fades(lights: &Lights, error: u8) -> Lights {
    let keys: Vec<_> = lights.keys().enumerate().collect();
    let channels = |colour: [u8; 3]| DVec3::from(colour.map(f64::from));
    let (mut joined, mut from) = (Lights::default(), 0);
    while let Some(&(_, (start_s, first))) = keys.get(from) {
        joined.fade_to(start_s, first);
        from = farthest(&keys, from, |&(to, (end_s, last))| {
            keys[from..to].iter().all(|&(_, (time_s, colour))| {
                let faded = channels(first).lerp(channels(last), (time_s - start_s) / (end_s - start_s));
                faded.abs_diff_eq(channels(colour), error.into())
            })
        });
    }
    joined
}

/// How far from the item at `from` one can `reach`, found by doubling and halving. The next item always can.
fn farthest<T>(items: &[T], from: usize, reaches: impl Fn(&T) -> bool) -> usize {
    let mut near = from + 1;
    while items.get(2 * near - from).is_some_and(&reaches) {
        near = 2 * near - from;
    }
    let mut far = items.len().min(2 * near - from);
    while near + 1 < far {
        let middle = near.midpoint(far);
        *(if reaches(&items[middle]) { &mut near } else { &mut far }) = middle;
    }
    near
}
