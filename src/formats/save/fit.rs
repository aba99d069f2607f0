//! Fewer curves and fades, for paths and lights that would not fit into a drone.

use glam::DVec3;

use crate::formats::skyc::packing::{MAX_UPLOAD_BYTES, SEGMENT_BYTES};
use crate::show::{Lights, Path, Piece, Segment};

/// How far a fitted path, and a fitted colour channel, may stray. Each is tried in turn.
pub(super) const ERRORS_M: [f64; 2] = [0.01, 0.02];
pub(super) const COLOUR_ERRORS: [u8; 3] = [1, 2, 4];

/// The most points that one cubic replaces, which bounds the work at each step.
const MAX_SPAN: usize = 1024;
/// How far a cubic may go beyond the heights and speeds of what it replaces, in m and m/s.
const HEIGHT_SLACK_M: f64 = 0.0005;
const SPEED_SLACK: f64 = 0.005;
/// Likewise in m/s², tried in turn. Past the last, the corners between samples do less harm.
const ACCELERATION_SLACKS: [f64; 3] = [0.04, 0.1, 0.25];

/// A gapless path as cubics and lines between some of its points, unless far too many are needed.
///
/// Cubics that meet share a velocity. None is higher, lower, faster or harsher than what it replaces, so none
/// can round a real corner, and the path's own segments stay there.
pub(super) fn curves(path: &Path, error_m: f64) -> Option<Path> {
    let times_s: Vec<_> = [path.start_s()].into_iter().chain(path.segments().map(|segment| segment.end_s)).collect();
    let at = |time_s| path.position_at(time_s).unwrap_or_default();
    let (mut fitted, mut from) = (Path::default(), 0);
    fitted.line_to(path.start_s(), at(path.start_s()));
    for _ in 0..MAX_UPLOAD_BYTES / SEGMENT_BYTES {
        if from + 1 == times_s.len() {
            return Some(fitted);
        }
        let start_s = times_s[from];
        let (first, first_velocity) = (at(start_s), motion_at(path, start_s).0);
        let line = |end_s| [first, at(end_s)];
        let cubic = |end_s: f64| {
            let (last, third_s) = (at(end_s), (end_s - start_s) / 3.0);
            [first, first + first_velocity * third_s, last - motion_at(path, end_s).0 * third_s, last]
        };
        let is_near = |end_s, points: &[DVec3], error_m| is_near(path, Piece { start_s, end_s, points }, error_m);
        // A line ends in a corner, unless it is all but exact.
        let line_to = farthest(&times_s, from, |&end_s| is_near(end_s, &line(end_s), error_m / 20.0));
        let ahead_s = &times_s[..times_s.len().min(from + MAX_SPAN)];
        let near_to = farthest(ahead_s, from, |&end_s| is_near(end_s, &cubic(end_s), error_m));
        // Noise makes short cubics harsh, so these searches go from long to short.
        let spans = std::iter::successors(Some(near_to - from), |span| Some(span * 4 / 5));
        let ends = spans.take_while(|&span| span > 2 * (line_to - from)).map(|span| from + span);
        let cubic_to = ACCELERATION_SLACKS.iter().find_map(|&slack| {
            ends.clone().find(|&to| {
                let cubic = Piece { start_s, end_s: times_s[to], points: &cubic(times_s[to]) };
                is_as_gentle(path, cubic, slack) && is_near(cubic.end_s, cubic.points, error_m)
            })
        });
        let (to, points) = if let Some(to) = cubic_to {
            (to, cubic(times_s[to]).to_vec())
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

/// The velocity and acceleration of the flight that a path was sampled from.
fn motion_at(path: &Path, time_s: f64) -> (DVec3, DVec3) {
    // A tenth of a second evens out rounded positions. Over whole samples, the corners that lines cut cancel out.
    let step_s = path.segment_at(time_s).map_or(0.0, |segment| segment.end_s - segment.start_s).clamp(0.001, 0.25);
    let stride_s = step_s * (0.1 / step_s - 1e-6).ceil();
    // Near an end, it is carried on from where all five points are on the path.
    let middle_s = time_s.min(path.end_s() - 2.0 * stride_s).max(path.start_s() + 2.0 * stride_s);
    let [a, b, c, d, e] =
        [-2.0, -1.0, 0.0, 1.0, 2.0].map(|n| path.position_at(middle_s + n * stride_s).unwrap_or_default());
    let (velocity, acceleration) =
        ((8.0 * (d - b) - (e - a)) / (12.0 * stride_s), (b - 2.0 * c + d) / stride_s.powi(2));
    let (jerk, shift_s) = ((e - a - 2.0 * (d - b)) / (2.0 * stride_s.powi(3)), time_s - middle_s);
    (velocity + (acceleration + jerk * shift_s / 2.0) * shift_s, acceleration)
}

/// The segments of `path` that a curve spans, each with the times at which the two are compared.
fn probes(path: &Path, curve: Piece) -> impl Iterator<Item = (Segment, impl Iterator<Item = f64>)> {
    let Piece { start_s, end_s, .. } = curve;
    path.segments_after(start_s).take_while(move |segment| segment.start_s < end_s).map(move |segment| {
        let duration_s = segment.end_s - segment.start_s;
        let count = 2 * (8.0 * duration_s / (end_s - start_s)).ceil() as usize * (segment.points().len() - 1);
        (segment, (0..count).map(move |probe| segment.start_s + duration_s * probe as f64 / count as f64))
    })
}

fn is_near(path: &Path, curve: Piece, error_m: f64) -> bool {
    // The probes may miss a little between them.
    let allowed_m = 0.95 * error_m;
    probes(path, curve)
        .all(|(own, mut times_s)| times_s.all(|s| own.position(s).distance(curve.position(s)) <= allowed_m))
}

/// Whether a cubic goes no higher or lower than `path` does meanwhile, and has no more speed or acceleration.
fn is_as_gentle(path: &Path, cubic: Piece, acceleration_slack: f64) -> bool {
    let [mut velocity_room, mut room] = [[DVec3::ZERO; _]; 2];
    let velocity = cubic.derivative(&mut velocity_room);
    let accelerations = velocity.derivative(&mut room).points.iter().copied();
    let own_accelerations = (0..=8).map(|eighth| motion_at(path, cubic.time_at(f64::from(eighth) / 8.0)).1);
    // A line between samples has the flight's true velocity only in its middle.
    let middles = || probes(path, cubic).map(|(own, _)| (own, own.start_s.midpoint(own.end_s)));
    let all =
        || probes(path, cubic).flat_map(|(own, times_s)| times_s.chain([own.end_s]).map(move |time_s| (own, time_s)));
    let (speeds, own_speeds) =
        (middles().map(|(_, s)| velocity.position(s)), middles().map(|(own, s)| own.derivative().position(s)));
    let (heights, own_heights) =
        (all().map(|(_, s)| cubic.position(s) * DVec3::Z), all().map(|(own, s)| own.position(s)));
    is_within(accelerations, own_accelerations, acceleration_slack)
        && is_within(speeds, own_speeds, SPEED_SLACK)
        && is_within(heights, own_heights, HEIGHT_SLACK_M)
}

/// Whether no vector goes farther sideways, up or down than one of the `bounds` does.
fn is_within(mut vectors: impl Iterator<Item = DVec3>, bounds: impl Iterator<Item = DVec3>, slack: f64) -> bool {
    let extent = |vector: DVec3| DVec3::new(vector.truncate().length(), vector.z, -vector.z);
    let most = bounds.map(extent).fold(DVec3::MIN, DVec3::max) + slack;
    vectors.all(|vector| extent(vector).cmple(most).all())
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
        if reaches(&items[middle]) { near = middle } else { far = middle }
    }
    near
}
