//! Paths as the files can hold them.

use glam::DVec3;

use crate::formats::FormatError;
use crate::formats::skyc::packing::{self, MAX_SEGMENT_MS};
use crate::formats::values::{checked_point, checked_time, rounded};
use crate::show::{Path, Piece, Points, Segment};

/// A path from time 0 on, without gaps, in lines and cubics.
pub(super) fn gapless(path: &Path) -> Result<Path, FormatError> {
    path.hull().try_for_each(|point| checked_point(point).map(drop))?;
    let mut gapless = Path::default();
    path.for_each_piece(0.0, checked_time(path.end_s())?.max(0.0), &mut 0, |piece| {
        // The wait before the first piece and the flight across a gap. Elsewhere these points are there already.
        gapless.line_to(0.0, piece.first());
        gapless.line_to(piece.start_s, piece.first());
        add_as_cubics(&mut gapless, piece, 12);
    });
    if gapless.key_count() == 0 {
        gapless.line_to(0.0, path.hull().last().ok_or_else(|| FormatError::invalid("it has no position"))?);
    }
    gapless.shrink_to_fit();
    Ok(gapless)
}

fn add_as_cubics(path: &mut Path, piece: Piece, halvings: u32) {
    const MAX_ERROR_M: f64 = 0.0005;
    let (points, degree) = (piece.points, piece.points.len() - 1);
    if matches!(degree, 0 | 1 | 3) {
        path.curve_to(piece.end_s, points.get(1..degree).unwrap_or_default(), piece.last());
        return;
    }
    // The cubic with the same ends and the same velocities there.
    let control = |end: DVec3, next: DVec3| end + (next - end) * (degree as f64 / 3.0);
    let cubic = [points[0], control(points[0], points[1]), control(points[degree], points[degree - 1]), points[degree]];
    let cubic = Piece { points: &cubic, ..piece };
    let mut times = (1..8).map(|step| piece.time_at(f64::from(step) / 8.0));
    if halvings == 0 || times.all(|time_s| cubic.position(time_s).distance(piece.position(time_s)) < MAX_ERROR_M) {
        return add_as_cubics(path, cubic, 0);
    }
    let (mut room, middle_s): (Points, _) = ([DVec3::ZERO; _], piece.time_at(0.5));
    add_as_cubics(path, piece.part(piece.start_s, middle_s, &mut room), halvings - 1);
    add_as_cubics(path, piece.part(middle_s, piece.end_s, &mut room), halvings - 1);
}

/// A [`gapless`] path with its points at whole milliseconds. Each slides along the path into the slower of its
/// two segments, so that no rest moves and nothing gets faster.
pub(super) fn on_whole_ms(path: &Path) -> Path {
    let speed = |segment: &Segment| {
        segment.points()[0].distance(segment.position(segment.end_s)) / (segment.end_s - segment.start_s)
    };
    let (mut whole, mut segments) = (Path::default(), path.segments().peekable());
    let mut from = path.hull().next().unwrap_or_default();
    whole.reserve(path.key_count());
    whole.line_to(0.0, from);
    while let Some(segment) = segments.next() {
        let end_ms = (segment.end_s * 1e9).round() / 1e6;
        let is_next_faster = |next: &Segment| speed(next) > speed(&segment);
        let slides_back = end_ms.fract() > 0.0 && segments.peek().is_some_and(is_next_faster);
        let end_s = if slides_back { end_ms.floor() } else { end_ms.ceil() } / 1000.0;
        let (to, own_duration_s) = (path.position_at(end_s).unwrap_or_default(), segment.end_s - segment.start_s);
        let is_added = match *segment.points() {
            // The velocities at its ends stay as they are.
            [first, second, third, last] if own_duration_s >= 0.001 => {
                let stretch = (end_s - whole.end_s()) / own_duration_s;
                whole.curve_to(end_s, &[from + (second - first) * stretch, to + (third - last) * stretch], to)
            }
            _ => whole.line_to(end_s, to),
        };
        from = if is_added { to } else { from };
    }
    whole
}

/// A path [`on_whole_ms`], rounded as it is written, with one segment at least. Segments whose duration would not
/// survive an upload are cut into parts that do.
pub(super) fn with_uploadable_durations(path: &Path) -> Path {
    const PARKED_S: f64 = 1.0;
    let survives = |ms: u64| ms <= MAX_SEGMENT_MS && packing::duration_ms(ms as f64 / 1000.0) == ms;
    let (mut cut, mut room, home) =
        (Path::default(), [DVec3::ZERO; _], rounded(path.hull().next().unwrap_or_default()));
    cut.reserve(path.key_count());
    cut.line_to(0.0, home);
    for segment in path.segments() {
        let piece = Piece { start_s: segment.start_s, end_s: segment.end_s, points: segment.points() };
        let [mut now_ms, end_ms] = [piece.start_s, piece.end_s].map(|time_s| (time_s * 1000.0).round() as u64);
        while now_ms < end_ms {
            let left_ms = end_ms - now_ms;
            let even_ms = if survives(left_ms) { left_ms } else { left_ms / left_ms.div_ceil(MAX_SEGMENT_MS).max(2) };
            now_ms += (1..=even_ms).rfind(|&ms| survives(ms)).unwrap_or(1);
            let part = piece.part(cut.end_s(), now_ms as f64 / 1000.0, &mut room);
            let controls = [1, 2].map(|index| rounded(part.points.get(index).copied().unwrap_or_default()));
            cut.curve_to(part.end_s, &controls[..part.points.len() - 2], rounded(part.last()));
        }
    }
    if cut.key_count() == 1 {
        cut.line_to(PARKED_S, home);
    }
    cut.shrink_to_fit();
    cut
}
