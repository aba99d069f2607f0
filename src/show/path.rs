use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;

use super::bezier::{self, MAX_CONTROLS};
use super::bookmark::Bookmark;
use super::keys::{KeySource, Keys, StoredKeys};
use super::piece::{Piece, Points};
use crate::motion::{INSTANT_S, MAX_TRAVEL_M, part_at};

/// A drone's position over time: Bézier segments, each run through at an even pace of its parameter.
///
/// A show's drone rests at its first and last point outside their times. A logged vehicle is absent
/// there, and in its gaps.
///
/// ```
/// use geoswarm::show::Path;
/// use glam::DVec3;
///
/// let mut path = Path::default();
/// path.line_to(0.0, DVec3::ZERO);
/// path.line_to(10.0, DVec3::Z * 20.0);
/// assert_eq!(path.position_at(2.5), Some(DVec3::Z * 5.0));
/// assert_eq!(path.position_at(99.0), Some(DVec3::Z * 20.0));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path {
    keys: Keys,
    bookmark: Bookmark,
    /// The vehicle has no position before its first point.
    pub absent_before: bool,
    /// The vehicle has no position after its last point.
    pub absent_after: bool,
}

impl Path {
    /// The most control points that one segment may have.
    pub const MAX_CONTROLS: usize = MAX_CONTROLS;

    /// An empty path for a logged vehicle, which is absent outside its samples.
    pub fn logged() -> Self {
        Self { absent_before: true, absent_after: true, ..Self::default() }
    }

    /// One drone's path in a plan. It takes no memory of its own.
    pub(crate) fn planned(source: Arc<dyn KeySource>, drone: usize) -> Self {
        Self { keys: Keys::Planned(source, drone), ..Self::default() }
    }

    /// A logged vehicle's path, made in the memory of its samples if each is as large as a key.
    /// `read` gives a sample's time, its finite point and whether a gap lies before it. Times must not fall.
    #[inline]
    pub(crate) fn logged_from<T>(samples: Vec<T>, mut read: impl FnMut(T) -> (f64, DVec3, bool)) -> Self {
        let (mut stored, mut last_s) = (StoredKeys::default(), f64::NEG_INFINITY);
        let keys = samples.into_iter().filter_map(|sample| {
            let (time_s, point, follows_gap) = read(sample);
            (time_s > std::mem::replace(&mut last_s, time_s)).then(|| stored.key(time_s, point, follows_gap))
        });
        stored.list = keys.collect();
        stored.list.shrink_to_fit();
        Self { keys: Keys::Stored(stored), ..Self::logged() }
    }

    /// Adds a straight flight to `point`, or the first point.
    /// Returns false, and adds nothing, unless `time_s` is after the last point and all is finite.
    pub fn line_to(&mut self, time_s: f64, point: DVec3) -> bool {
        self.curve_to(time_s, &[], point)
    }

    /// As [`Path::line_to`], along a Bézier curve with at most [`Path::MAX_CONTROLS`] controls.
    pub fn curve_to(&mut self, time_s: f64, controls: &[DVec3], point: DVec3) -> bool {
        self.add(time_s, controls, point, false)
    }

    /// As [`Path::line_to`], but the vehicle is absent until it appears at `point`.
    pub fn reappear_at(&mut self, time_s: f64, point: DVec3) -> bool {
        self.add(time_s, &[], point, true)
    }

    #[inline]
    fn add(&mut self, time_s: f64, controls: &[DVec3], point: DVec3, follows_gap: bool) -> bool {
        let stored = self.keys.stored_mut();
        let controls = if stored.list.is_empty() { &[] } else { controls };
        let valid = stored.list.last().is_none_or(|last| time_s > last.time_s)
            && time_s.is_finite()
            && controls.len() <= MAX_CONTROLS
            && controls.iter().chain([&point]).all(|point| point.is_finite());
        if valid {
            controls.iter().chain([&point]).for_each(|&point| stored.push(time_s, point, follows_gap));
        }
        valid
    }

    /// Makes room for this many more points and controls.
    pub fn reserve(&mut self, points: usize) {
        self.keys.stored_mut().list.reserve_exact(points);
    }

    /// Gives back spare memory once the last point is in.
    pub fn shrink_to_fit(&mut self) {
        if let Keys::Stored(stored) = &mut self.keys {
            stored.list.shrink_to_fit();
        }
    }

    /// The first point's time; 0 for an empty path.
    pub fn start_s(&self) -> f64 {
        self.keys.time_s(0).unwrap_or(0.0)
    }

    /// The last point's time; 0 for an empty path.
    pub fn end_s(&self) -> f64 {
        self.keys.time_s(self.keys.len().saturating_sub(1)).unwrap_or(0.0)
    }

    /// Where the drone is, in the show's axes.
    pub fn position_at(&self, time_s: f64) -> Option<DVec3> {
        // Nearly every call falls in a line or a cubic, which need no `Segment`.
        let (keys, next) = (&self.keys, self.next_key(time_s));
        if let (Some(start_s), Some(end_s)) = (keys.time_s(next.wrapping_sub(1)), keys.time_s(next))
            && !keys.follows_gap(next)
        {
            let share = (time_s - start_s) / (end_s - start_s);
            let between = |from: DVec3, to: DVec3| from + (to - from) * share;
            let line = |first: usize| between(keys.point(first), keys.point(first + 1));
            match (1..4).take_while(|later| keys.time_s(next + later) == Some(end_s)).count() {
                0 => return Some(line(next - 1)),
                2 => {
                    let (a, b, c) = (line(next - 1), line(next), line(next + 1));
                    return Some(between(between(a, b), between(b, c)));
                }
                _ => {}
            }
        }
        Some(self.segment_at(time_s)?.position(time_s))
    }

    /// The segment that is flown at `time_s`; a rest is a segment of one point and no length.
    pub fn segment_at(&self, time_s: f64) -> Option<Segment> {
        let next = self.next_key(time_s);
        let Some(start) = next.checked_sub(1) else { return if self.absent_before { None } else { self.rest_at(0) } };
        self.segment_from(start).or_else(|| {
            let rests = next == self.keys.len() && !self.absent_after;
            self.rest_at(start).filter(|rest| rests || rest.start_s == time_s)
        })
    }

    /// The segment at `time_s`, and a span around that time in which a short cubic follows it.
    pub(super) fn smooth_span_at(&self, time_s: f64) -> (Option<Segment>, Range<f64>) {
        let next = self.next_key(time_s);
        let last_s = self.keys.time_s(next.wrapping_sub(1)).unwrap_or(f64::NEG_INFINITY);
        let next_s = self.keys.time_s(next).unwrap_or(f64::INFINITY);
        // A vehicle that vanishes at a point stays there for an instant.
        let segment = self.segment_at(if time_s < last_s + INSTANT_S { last_s } else { time_s });
        let vanishes = if next == self.keys.len() { self.absent_after } else { self.keys.follows_gap(next) };
        let span = match &segment {
            None => last_s + INSTANT_S..next_s,
            Some(_) if vanishes => last_s..next_s.min(last_s + INSTANT_S),
            Some(segment) => part_at(last_s..next_s, segment.longest_cubic_s(), time_s),
        };
        (segment, span)
    }

    #[inline]
    fn next_key(&self, time_s: f64) -> usize {
        match &self.keys {
            Keys::Stored(stored) => self.bookmark.partition_point(&stored.list, |key| key.time_s <= time_s),
            planned => planned.count_until(time_s),
        }
    }

    /// The flown segments in order, without rests at the ends and without gaps.
    pub fn segments(&self) -> impl Iterator<Item = Segment> + '_ {
        self.segments_after(f64::NEG_INFINITY)
    }

    /// As [`Path::segments`], from the one that ends after `time_s`.
    pub fn segments_after(&self, time_s: f64) -> impl Iterator<Item = Segment> + '_ {
        (self.keys.count_until(time_s).saturating_sub(1)..self.keys.len()).filter_map(|start| self.segment_from(start))
    }

    /// When the vehicle is absent between two of its points: from, and to.
    pub fn gaps(&self) -> impl Iterator<Item = (f64, f64)> + '_ {
        let ends = (1..self.keys.len()).filter(|&key| self.keys.follows_gap(key));
        ends.filter_map(|key| self.keys.time_s(key - 1).zip(self.keys.time_s(key)))
    }

    /// The first and the last point.
    pub fn ends(&self) -> Option<[DVec3; 2]> {
        Some([0, self.keys.len().checked_sub(1)?].map(|key| self.keys.point(key)))
    }

    /// Every point and control. Their bounding box holds the whole path.
    pub fn hull(&self) -> impl Iterator<Item = DVec3> + '_ {
        (0..self.keys.len()).map(|key| self.keys.point(key))
    }

    /// The time of every point and control.
    pub(crate) fn key_times_s(&self) -> impl Iterator<Item = f64> + '_ {
        (0..).map_while(|key| self.keys.time_s(key))
    }

    /// How many points and controls it has.
    pub(crate) fn key_count(&self) -> usize {
        self.keys.len()
    }

    /// A hash of its points and times, to tell later in this run whether it has changed.
    pub(crate) fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for (time_s, point, _) in self.keys.iter() {
            point.extend(time_s).to_array().map(f64::to_bits).hash(&mut hasher);
        }
        hasher.finish()
    }

    /// Brings what [`Path::for_each_piece`] reads first from `cursor` into the cache.
    #[inline]
    pub(crate) fn prefetch(&self, cursor: usize) {
        self.keys.prefetch(cursor);
    }

    /// Visits all that the drone does between two times, in order, cut to those times, and with its rests.
    /// `cursor` may hold anything; kept from a call that ended at `from_s`, it saves a search.
    #[inline]
    pub(crate) fn for_each_piece(&self, from_s: f64, to_s: f64, cursor: &mut usize, mut visit: impl FnMut(Piece)) {
        let keys = &self.keys;
        let is_past = |key| keys.time_s(key).is_some_and(|time_s| time_s <= from_s);
        if !is_past(*cursor) || is_past(*cursor + 1) {
            *cursor = if is_past(0) { keys.count_until(from_s) - 1 } else { 0 };
        }
        let Some(mut key_s) = keys.time_s(*cursor) else { return };
        let mut points: Points = [DVec3::ZERO; _];
        points[0] = keys.point(*cursor);
        if key_s > from_s && !self.absent_before {
            visit(Piece { start_s: from_s, end_s: key_s.min(to_s), points: &points[..1] });
        }
        while key_s <= to_s {
            let (start_s, next_s) = (key_s.max(from_s), keys.time_s(*cursor + 1));
            let (Some(next_s), false) = (next_s, keys.follows_gap(*cursor + 1)) else {
                let is_lone = key_s >= from_s && (*cursor == 0 || keys.follows_gap(*cursor));
                let rests = next_s.is_none() && !self.absent_after;
                if rests || is_lone {
                    visit(Piece { start_s, end_s: if rests { to_s } else { start_s }, points: &points[..1] });
                }
                let Some(next_s) = next_s.filter(|&next_s| next_s <= to_s) else { return };
                (key_s, points[0], *cursor) = (next_s, keys.point(*cursor + 1), *cursor + 1);
                continue;
            };
            if key_s == to_s {
                return;
            }
            let degree = self.read_segment(*cursor, next_s, &mut points);
            let (end, end_s) = (points[degree], next_s.min(to_s));
            if start_s > key_s || end_s < next_s {
                let share = |time_s| (time_s - key_s) / (next_s - key_s);
                bezier::clip(&mut points[..=degree], share(start_s), share(end_s));
            }
            visit(Piece { start_s, end_s, points: &points[..=degree] });
            if end_s < next_s {
                return;
            }
            (key_s, points[0], *cursor) = (next_s, end, *cursor + degree);
        }
    }

    /// Fills in the controls and the end of the segment from key `start` until `end_s`. Returns its degree.
    #[inline(always)]
    fn read_segment(&self, start: usize, end_s: f64, points: &mut Points) -> usize {
        let mut degree = 0;
        while self.keys.time_s(start + degree + 1) == Some(end_s) {
            degree += 1;
            points[degree] = self.keys.point(start + degree);
        }
        degree
    }

    fn rest_at(&self, key: usize) -> Option<Segment> {
        let time_s = self.keys.time_s(key)?;
        Some(Segment { start_s: time_s, end_s: time_s, points: [self.keys.point(key); _], len: 1 })
    }

    /// The segment that starts at a key, unless that is a control, the last point or before a gap.
    fn segment_from(&self, start: usize) -> Option<Segment> {
        let end_s = self.keys.time_s(start + 1)?;
        if self.keys.time_s(start)? == end_s || self.keys.follows_gap(start + 1) {
            return None;
        }
        let mut segment = Segment { end_s, ..self.rest_at(start)? };
        segment.len += self.read_segment(start, end_s, &mut segment.points);
        Some(segment)
    }
}

/// One Bézier curve of a [`Path`].
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    /// When it starts.
    pub start_s: f64,
    /// When it ends.
    pub end_s: f64,
    points: Points,
    len: usize,
}

impl Segment {
    /// The start, the controls and the end.
    pub fn points(&self) -> &[DVec3] {
        &self.points[..self.len]
    }

    /// The position at a time within the segment.
    pub fn position(&self, time_s: f64) -> DVec3 {
        let share = (time_s - self.start_s) / (self.end_s - self.start_s);
        let mut points = self.points;
        for left in (1..self.len).rev() {
            for i in 0..left {
                points[i] += (points[i + 1] - points[i]) * share;
            }
        }
        points[0]
    }

    /// For how long a cubic through its ends and thirds stays within 0.1 mm of any part, and is not too long for f32.
    fn longest_cubic_s(&self) -> f64 {
        // Such a cubic is off by at most this times the fourth derivative, times its duration to the fourth.
        const ERROR_FACTOR: f64 = 1.0 / 1944.0;
        let greatest = |curve: &Self| curve.points().iter().map(|point| point.length()).fold(0.0, f64::max);
        let velocity = self.derivative();
        let snap = if self.len > 4 { greatest(&velocity.derivative().derivative().derivative()) } else { 0.0 };
        (MAX_TRAVEL_M / greatest(&velocity)).min((1e-4 / (ERROR_FACTOR * snap)).sqrt().sqrt())
    }

    /// The curve whose position is this one's velocity.
    pub fn derivative(&self) -> Self {
        let mut derivative = Self { points: [DVec3::ZERO; 8], len: (self.len - 1).max(1), ..*self };
        let rate = (self.len - 1) as f64 / (self.end_s - self.start_s);
        for (slope, pair) in derivative.points.iter_mut().zip(self.points().windows(2)) {
            *slope = (pair[1] - pair[0]) * rate;
        }
        derivative
    }
}
