//! Paths as the files can hold them.

use glam::DVec3;

use crate::formats::FormatError;
use crate::formats::show_csv::Samples;
use crate::formats::values::{checked_point, checked_time, rounded};
use crate::show::{Path, Piece, Points};

/// A path from time 0 on, without gaps, of cubics at most, rounded, with a millisecond or more between points.
pub(super) fn flyable(path: &Path) -> Result<Path, FormatError> {
    path.hull().try_for_each(|point| checked_point(point).map(drop))?;
    let (from_s, to_s) = (path.start_s().max(0.0), checked_time(path.end_s())?.max(0.0));
    let mut flyable = Path::default();
    path.for_each_piece(from_s, to_s, &mut 0, |piece| {
        add(&mut flyable, piece.start_s, &[], piece.first());
        add_as_cubics(&mut flyable, piece, 12);
    });
    if flyable.key_count() == 0 {
        add(&mut flyable, 0.0, &[], path.hull().last().ok_or_else(|| FormatError::invalid("it has no position"))?);
    }
    flyable.shrink_to_fit();
    Ok(flyable)
}

fn add(path: &mut Path, time_s: f64, controls: &[DVec3], point: DVec3) {
    let time_us = (time_s * 1e6).round();
    if path.key_count() == 0 || time_us - (path.end_s() * 1e6).round() >= 1000.0 {
        let mut room = [DVec3::ZERO; 2];
        room.iter_mut().zip(controls).for_each(|(to, &control)| *to = rounded(control));
        path.curve_to(time_us / 1e6, &room[..controls.len()], rounded(point));
    }
}

fn add_as_cubics(path: &mut Path, piece: Piece, halvings: u32) {
    const MAX_ERROR_M: f64 = 0.0005;
    let (points, degree) = (piece.points, piece.points.len() - 1);
    if degree <= 3 {
        return add(path, piece.end_s, points.get(1..degree).unwrap_or_default(), piece.last());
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

/// The rows of a CSV: every `step_ms` from 0, and one at the end.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    pub step_ms: u64,
    pub end_ms: u64,
}

impl Rows {
    pub fn count(self) -> u64 {
        self.end_ms.div_ceil(self.step_ms) + 1
    }

    pub fn times_ms(self) -> impl Iterator<Item = u64> {
        (0..self.count()).map(move |row| (row * self.step_ms).min(self.end_ms))
    }

    /// A [`flyable`] path as these rows give it back, and how far from it that strays.
    pub fn sample(self, path: &Path) -> (Path, f64) {
        let (mut samples, mut error_m, mut cursor) = (Samples::default(), 0.0f64, 0);
        let mut from = (0.0, rounded(path.position_at(0.0).unwrap_or_default()));
        samples.push(from.0, from.1);
        for to_s in self.times_ms().skip(1).map(|time_ms| time_ms as f64 / 1000.0) {
            let mut to = from.1;
            path.for_each_piece(from.0, to_s, &mut cursor.clone(), |piece| to = rounded(piece.last()));
            path.for_each_piece(from.0, to_s, &mut cursor, |piece| {
                for time_s in [0.25, 0.5, 0.75, 1.0].map(|share| piece.time_at(share)) {
                    let sampled = from.1.lerp(to, (time_s - from.0) / (to_s - from.0));
                    error_m = error_m.max(sampled.distance(piece.position(time_s)));
                }
            });
            from = (to_s, to);
            samples.push(to_s, to);
        }
        (samples.finish(), error_m)
    }
}
