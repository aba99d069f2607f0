use std::hash::{DefaultHasher, Hash, Hasher};

use glam::{DVec3, Vec3};

use super::bookmark::Bookmark;

use super::{Piece, Points, bezier};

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
    keys: Vec<Key>,
    /// Keys are f32 offsets from these, which keeps them small and exact to 0.03 mm anywhere.
    anchors: Vec<DVec3>,
    bookmark: Bookmark,
    /// The vehicle has no position before its first point.
    pub absent_before: bool,
    /// The vehicle has no position after its last point.
    pub absent_after: bool,
}

/// A point, or a control point of the segment that ends at the next point, whose time it shares.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Key {
    time_s: f64,
    offset: Vec3,
    /// The anchor's index, with `AFTER_GAP`.
    tag: u32,
}

const AFTER_GAP: u32 = 1 << 31;
const MAX_OFFSET_M: f64 = 1024.0;

impl Path {
    /// The most control points that one segment may have.
    pub const MAX_CONTROLS: usize = 6;

    /// An empty path for a logged vehicle, which is absent outside its samples.
    pub fn logged() -> Self {
        Self { absent_before: true, absent_after: true, ..Self::default() }
    }

    /// A logged vehicle's path, made in the memory of its samples if each is as large as a key.
    /// `read` gives a sample's time, its finite point and whether a gap lies before it. Times must not fall.
    #[inline]
    pub(crate) fn logged_from<T>(samples: Vec<T>, mut read: impl FnMut(T) -> (f64, DVec3, bool)) -> Self {
        let (mut path, mut last_s) = (Self::logged(), f64::NEG_INFINITY);
        let keys = samples.into_iter().filter_map(|sample| {
            let (time_s, point, after_gap) = read(sample);
            let key = (time_s > std::mem::replace(&mut last_s, time_s)).then(|| path.key(time_s, point))?;
            Some(Key { tag: if after_gap { key.tag | AFTER_GAP } else { key.tag }, ..key })
        });
        path.keys = keys.collect();
        path.shrink_to_fit();
        path
    }

    /// Adds a straight flight to `point`, or the first point.
    /// Returns false, and adds nothing, unless `time_s` is after the last point and all is finite.
    pub fn line_to(&mut self, time_s: f64, point: DVec3) -> bool {
        self.curve_to(time_s, &[], point)
    }

    /// As [`Path::line_to`], along a Bézier curve with at most [`Path::MAX_CONTROLS`] controls.
    pub fn curve_to(&mut self, time_s: f64, controls: &[DVec3], point: DVec3) -> bool {
        let controls = if self.keys.is_empty() { &[] } else { controls };
        let valid = self.keys.last().is_none_or(|last| time_s > last.time_s)
            && time_s.is_finite()
            && controls.len() <= Self::MAX_CONTROLS
            && controls.iter().chain([&point]).all(|point| point.is_finite());
        if valid {
            for &point in controls.iter().chain([&point]) {
                let key = self.key(time_s, point);
                self.keys.push(key);
            }
        }
        valid
    }

    /// As [`Path::line_to`], but the vehicle is absent until it appears at `point`.
    pub fn reappear_at(&mut self, time_s: f64, point: DVec3) -> bool {
        let added = self.line_to(time_s, point);
        if let (true, Some(last)) = (added, self.keys.last_mut()) {
            last.tag |= AFTER_GAP;
        }
        added
    }

    /// Makes room for this many more points and controls.
    pub fn reserve(&mut self, points: usize) {
        self.keys.reserve_exact(points);
    }

    /// Gives back spare memory once the last point is in.
    pub fn shrink_to_fit(&mut self) {
        self.keys.shrink_to_fit();
    }

    /// The first point's time; 0 for an empty path.
    pub fn start_s(&self) -> f64 {
        self.keys.first().map_or(0.0, |key| key.time_s)
    }

    /// The last point's time; 0 for an empty path.
    pub fn end_s(&self) -> f64 {
        self.keys.last().map_or(0.0, |key| key.time_s)
    }

    /// Where the drone is, in the show's axes.
    pub fn position_at(&self, time_s: f64) -> Option<DVec3> {
        Some(self.segment_at(time_s)?.position(time_s))
    }

    /// The segment that is flown at `time_s`; a rest is a segment of one point and no length.
    pub fn segment_at(&self, time_s: f64) -> Option<Segment> {
        let next = self.bookmark.partition_point(&self.keys, |key| key.time_s <= time_s);
        let Some(start) = next.checked_sub(1) else {
            return (!self.absent_before && !self.keys.is_empty()).then(|| self.rest_at(0));
        };
        self.segment_from(start).or_else(|| {
            let rests = next == self.keys.len() && !self.absent_after;
            (rests || self.keys[start].time_s == time_s).then(|| self.rest_at(start))
        })
    }

    /// The flown segments in order, without rests at the ends and without gaps.
    pub fn segments(&self) -> impl Iterator<Item = Segment> + '_ {
        self.segments_after(f64::NEG_INFINITY)
    }

    /// As [`Path::segments`], from the one that ends after `time_s`.
    pub fn segments_after(&self, time_s: f64) -> impl Iterator<Item = Segment> + '_ {
        let first = self.keys.partition_point(|key| key.time_s <= time_s).saturating_sub(1);
        (first..self.keys.len()).filter_map(|start| self.segment_from(start))
    }

    /// When the vehicle is absent between two of its points: from, and to.
    pub fn gaps(&self) -> impl Iterator<Item = (f64, f64)> + '_ {
        self.keys.windows(2).filter(|pair| pair[1].tag & AFTER_GAP != 0).map(|pair| (pair[0].time_s, pair[1].time_s))
    }

    /// The first and the last point.
    pub fn ends(&self) -> Option<[DVec3; 2]> {
        Some([self.point(self.keys.first()?), self.point(self.keys.last()?)])
    }

    /// Every point and control. Their bounding box holds the whole path.
    pub fn hull(&self) -> impl Iterator<Item = DVec3> + '_ {
        self.keys.iter().map(|key| self.point(key))
    }

    /// How many points and controls it has.
    pub(crate) fn key_count(&self) -> usize {
        self.keys.len()
    }

    /// A hash of its points and times, to tell later in this run whether it has changed.
    pub(crate) fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for key in &self.keys {
            self.point(key).extend(key.time_s).to_array().map(f64::to_bits).hash(&mut hasher);
        }
        hasher.finish()
    }

    /// Brings what [`Path::for_each_piece`] reads first from `cursor` into the cache.
    #[inline]
    pub(crate) fn prefetch(&self, cursor: usize) {
        let key = |ahead: usize| self.keys.get(cursor + ahead).map(|key| key.time_s);
        std::hint::black_box((self.anchors.first().map(|anchor| anchor.x), [0, 2, 4, 6].map(key)));
    }

    /// Visits all that the drone does between two times, in order, cut to those times, and with its rests.
    /// `cursor` may hold anything; kept from a call that ended at `from_s`, it saves a search.
    #[inline]
    pub(crate) fn for_each_piece(&self, from_s: f64, to_s: f64, cursor: &mut usize, mut visit: impl FnMut(Piece)) {
        let keys = self.keys.as_slice();
        let is_past = |key: &Key| key.time_s <= from_s;
        if !keys.get(*cursor).is_some_and(is_past) || keys.get(*cursor + 1).is_some_and(is_past) {
            let has_begun = keys.first().is_some_and(is_past);
            *cursor = if has_begun { keys.partition_point(is_past) - 1 } else { 0 };
        }
        let Some(mut key) = keys.get(*cursor) else { return };
        let mut points: Points = [DVec3::ZERO; _];
        points[0] = self.point(key);
        if key.time_s > from_s && !self.absent_before {
            visit(Piece { start_s: from_s, end_s: key.time_s.min(to_s), points: &points[..1] });
        }
        while key.time_s <= to_s {
            let (start_s, coming) = (key.time_s.max(from_s), &keys[*cursor + 1..]);
            let Some(next) = coming.first().filter(|next| next.tag & AFTER_GAP == 0) else {
                let is_lone = key.time_s >= from_s && (*cursor == 0 || key.tag & AFTER_GAP != 0);
                let rests = coming.is_empty() && !self.absent_after;
                if rests || is_lone {
                    visit(Piece { start_s, end_s: if rests { to_s } else { start_s }, points: &points[..1] });
                }
                let Some(next) = coming.first().filter(|next| next.time_s <= to_s) else { return };
                (key, points[0], *cursor) = (next, self.point(next), *cursor + 1);
                continue;
            };
            if key.time_s == to_s {
                return;
            }
            let mut degree = 0;
            for control in coming.iter().take_while(|control| control.time_s == next.time_s) {
                degree += 1;
                points[degree] = self.point(control);
            }
            let (end, end_s) = (points[degree], next.time_s.min(to_s));
            if start_s > key.time_s || end_s < next.time_s {
                let share = |time_s| (time_s - key.time_s) / (next.time_s - key.time_s);
                bezier::clip(&mut points[..=degree], share(start_s), share(end_s));
            }
            visit(Piece { start_s, end_s, points: &points[..=degree] });
            if end_s < next.time_s {
                return;
            }
            (key, points[0], *cursor) = (&coming[degree - 1], end, *cursor + degree);
        }
    }

    /// Adds an anchor if the last is too far away.
    #[inline]
    fn key(&mut self, time_s: f64, point: DVec3) -> Key {
        let anchor = match self.anchors.last() {
            Some(&anchor) if (point - anchor).abs().max_element() < MAX_OFFSET_M => anchor,
            _ => {
                // Most paths need one anchor, and a first push would make room for four.
                self.anchors.reserve_exact(usize::from(self.anchors.is_empty()));
                self.anchors.push(point);
                point
            }
        };
        Key { time_s, offset: (point - anchor).as_vec3(), tag: self.anchors.len() as u32 - 1 }
    }

    fn point(&self, key: &Key) -> DVec3 {
        self.anchors[(key.tag & !AFTER_GAP) as usize] + key.offset.as_dvec3()
    }

    fn rest_at(&self, index: usize) -> Segment {
        let key = &self.keys[index];
        Segment { start_s: key.time_s, end_s: key.time_s, points: [self.point(key); 8], len: 1 }
    }

    /// The segment that starts at a key, unless that is a control, the last point or before a gap.
    fn segment_from(&self, start: usize) -> Option<Segment> {
        let coming = &self.keys[start + 1..];
        let next = coming.first().filter(|key| key.tag & AFTER_GAP == 0 && key.time_s > self.keys[start].time_s)?;
        let mut segment = Segment { end_s: next.time_s, ..self.rest_at(start) };
        for key in coming.iter().take_while(|key| key.time_s == next.time_s) {
            segment.points[segment.len] = self.point(key);
            segment.len += 1;
        }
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
    points: [DVec3; Path::MAX_CONTROLS + 2],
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
