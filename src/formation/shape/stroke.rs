use glam::Vec2;

use super::dots::Dots;

/// A line without corners, which gets a dot at each end and evenly spaced ones between.
pub(super) struct Stroke {
    points: Vec<Vec2>,
    /// The length up to each point.
    along: Vec<f32>,
}

impl Stroke {
    fn new(points: Vec<Vec2>) -> Self {
        let mut along = vec![0.0];
        for pair in points.windows(2) {
            along.push(along[along.len() - 1] + pair[0].distance(pair[1]));
        }
        Self { points, along }
    }

    pub fn length(&self) -> f32 {
        self.along[self.along.len() - 1]
    }

    /// Cuts lines wherever they turn sharply within `window` pixels, and irons out the steps of pixels.
    pub fn between_corners(lines: Vec<Vec<Vec2>>, window: f32) -> Vec<Self> {
        lines.into_iter().flat_map(|points| Self::new(points).cut(window)).collect()
    }

    fn cut(&self, window: f32) -> Vec<Self> {
        let mut cuts = self.corners(window);
        let length = self.length();
        if self.is_closed() {
            // A smooth loop starts at its top, so that a symmetric one gets symmetric dots.
            let first = cuts.first().copied().unwrap_or_else(|| self.top());
            cuts.resize(cuts.len().max(1), first);
            cuts.push(first + length);
        } else {
            cuts = [0.0].into_iter().chain(cuts).chain([length]).collect();
        }
        cuts.windows(2).map(|ends| self.smoothed(ends[0], ends[1], window / 2.0)).collect()
    }

    /// Points about `step` apart, each with the direction across the stroke.
    pub fn crossings(&self, step: f32) -> impl Iterator<Item = (Vec2, Vec2)> {
        let alongs = (0..(self.length() / step).round() as usize).map(move |i| (i as f32 + 0.5) * step);
        alongs.map(|along| (self.at(along), (self.at(along + 2.0) - self.at(along - 2.0)).perp().normalize_or_zero()))
    }

    fn is_closed(&self) -> bool {
        self.length() > 0.0 && self.points.first() == self.points.last()
    }

    fn top(&self) -> f32 {
        let middle = self.points.iter().sum::<Vec2>().x / self.points.len() as f32;
        let lowness = |point: Vec2| point.y + 0.5 * (point.x - middle).abs();
        let top = self.points.iter().zip(&self.along).min_by(|a, b| lowness(*a.0).total_cmp(&lowness(*b.0)));
        top.map_or(0.0, |top| *top.1)
    }

    fn at(&self, along: f32) -> Vec2 {
        let along = if self.is_closed() { along.rem_euclid(self.length()) } else { along.max(0.0) };
        let next = self.along.partition_point(|&reached| reached <= along);
        let Some(&to) = self.points.get(next) else { return self.points[next - 1] };
        self.points[next - 1].lerp(to, (along - self.along[next - 1]) / (self.along[next] - self.along[next - 1]))
    }

    fn corners(&self, window: f32) -> Vec<f32> {
        const SHARP_RAD: f32 = 0.7;
        let turn = |along: f32, window: f32| {
            let here = self.at(along);
            let (before, after) = (here - self.at(along - window), self.at(along + window) - here);
            before.perp_dot(after).atan2(before.dot(after)).abs()
        };
        let room = if self.is_closed() { 0.0 } else { window };
        let inner = self.along.iter().filter(|&&along| along >= room && along < self.length() - room);
        // A tight curve turns twice as far over twice the window; a corner turns no further.
        let mut turns: Vec<_> = inner.map(|&along| (turn(along, window), along)).collect();
        turns.retain(|&(angle, along)| angle > SHARP_RAD && turn(along, 2.0 * window) < 1.5 * angle);
        turns.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut corners: Vec<f32> = Vec::new();
        for (_, along) in turns {
            let apart = |other: &f32| (along - other).abs().min(self.length() - (along - other).abs()) > 1.5 * window;
            let place = corners.partition_point(|&other| other < along);
            let beside = [corners.first(), corners.last(), corners.get(place), corners.get(place.wrapping_sub(1))];
            if beside.into_iter().flatten().all(apart) {
                corners.insert(place, along);
            }
        }
        corners
    }

    fn smoothed(&self, from: f32, to: f32, radius: f32) -> Self {
        let steps = ((to - from) / 2.0).ceil().max(1.0);
        let point = |step: usize| {
            let along = from + (to - from) * step as f32 / steps;
            let radius = radius.min(along - from).min(to - along);
            [-1.0, -0.5, 0.0, 0.5, 1.0].iter().map(|side| self.at(along + side * radius)).sum::<Vec2>() / 5.0
        };
        Self::new((0..=steps as usize).map(point).collect())
    }
}

/// Dots strokes about `pitch` apart, ends first, leaving out any dot that is within `gap` of another.
pub(super) fn dot_strokes<'a>(
    strokes: impl Iterator<Item = &'a Stroke> + Clone,
    pitch: f32,
    gap: f32,
    dots: &mut Dots,
) {
    let is_speck = |stroke: &&Stroke| stroke.length() < gap;
    for stroke in strokes.clone().filter(|stroke| !is_speck(stroke)) {
        dots.offer(stroke.at(0.0), gap);
        dots.offer(stroke.at(stroke.length()), gap);
    }
    for stroke in strokes.clone().filter(is_speck) {
        dots.offer(stroke.at(stroke.length() / 2.0), gap);
    }
    for stroke in strokes {
        let steps = (stroke.length() / pitch + 0.35).floor();
        (1..steps as usize).for_each(|step| dots.offer(stroke.at(stroke.length() * step as f32 / steps), gap));
    }
}
