use glam::DVec3;

use super::bezier::{self, MAX_CONTROLS};

/// Room for the points of any piece.
pub(crate) type Points = [DVec3; MAX_CONTROLS + 2];

/// A stretch of a path as one Bézier curve. A rest has one point, and a lone sample also takes no time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece<'a> {
    pub start_s: f64,
    pub end_s: f64,
    pub points: &'a [DVec3],
}

impl Piece<'_> {
    pub fn first(&self) -> DVec3 {
        self.points[0]
    }

    pub fn last(&self) -> DVec3 {
        self.points[self.points.len() - 1]
    }

    pub fn duration_s(&self) -> f64 {
        self.end_s - self.start_s
    }

    pub fn time_at(&self, share: f64) -> f64 {
        self.start_s + share * self.duration_s()
    }

    pub fn share_at(&self, time_s: f64) -> f64 {
        if self.end_s > self.start_s { (time_s - self.start_s) / self.duration_s() } else { 0.0 }
    }

    pub fn position(&self, time_s: f64) -> DVec3 {
        bezier::value_at(self.points, self.share_at(time_s))
    }

    /// The part between two times within it, with its points in `room`.
    #[inline]
    pub fn part<'a>(&self, start_s: f64, end_s: f64, room: &'a mut Points) -> Piece<'a> {
        let points = &mut room[..self.points.len()];
        points.copy_from_slice(self.points);
        if start_s > self.start_s || end_s < self.end_s {
            bezier::clip(points, self.share_at(start_s), self.share_at(end_s));
        }
        Piece { start_s, end_s, points }
    }

    /// The piece whose position is this one's velocity, with its points in `room`.
    #[inline]
    pub fn derivative<'a>(&self, room: &'a mut Points) -> Piece<'a> {
        let degree = self.points.len() - 1;
        let rate = degree as f64 / self.duration_s();
        room[0] = DVec3::ZERO;
        room.iter_mut().zip(self.points.windows(2)).for_each(|(slope, pair)| *slope = (pair[1] - pair[0]) * rate);
        Piece { start_s: self.start_s, end_s: self.end_s, points: &room[..degree.max(1)] }
    }
}
