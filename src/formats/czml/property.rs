//! A property over time: layers of values, of which later ones cover earlier ones.

use std::collections::{BinaryHeap, HashMap};

use serde::Deserialize;

/// A position and a velocity, or a quaternion.
pub(super) type Value = [f64; 6];

#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    pub time_s: f64,
    pub value: Value,
}

/// A stretch of time with both its ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Interval {
    pub start_s: f64,
    pub end_s: f64,
}

impl Interval {
    pub const ALWAYS: Self = Self { start_s: f64::NEG_INFINITY, end_s: f64::INFINITY };

    pub fn within(self, other: Self) -> Option<Self> {
        let (start_s, end_s) = (self.start_s.max(other.start_s), self.end_s.min(other.end_s));
        (start_s <= end_s).then_some(Self { start_s, end_s })
    }

    pub fn map(self, retime: impl Fn(f64) -> f64) -> Self {
        Self { start_s: retime(self.start_s), end_s: retime(self.end_s) }
    }
}

#[derive(Debug)]
pub(super) enum Source {
    Nothing,
    Fixed(Value),
    Samples(Vec<Sample>),
    /// The same property of the entity with this id.
    Reference(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Method {
    Linear,
    Lagrange,
    Hermite,
}

/// What happens outside the samples.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Beyond {
    None,
    Hold,
    Extrapolate,
}

/// What a packet sets, or the sum of what several set for one interval.
#[derive(Debug)]
pub(super) struct Layer {
    pub interval: Option<Interval>,
    pub source: Source,
    pub method: Option<Method>,
    pub degree: Option<usize>,
    pub has_velocity: bool,
    /// Before the first sample, and after the last.
    pub beyond: [Option<Beyond>; 2],
    pub beyond_s: [Option<f64>; 2],
}

#[derive(Debug, Default)]
pub(super) struct Property {
    pub layers: Vec<Layer>,
    /// The last layer with each interval.
    by_interval: HashMap<Option<[u64; 2]>, usize>,
}

impl Property {
    /// Samples join those of the same interval. Anything else covers what was there.
    pub fn apply(&mut self, added: Layer) {
        let key = added.interval.map(|interval| [interval.start_s.to_bits(), interval.end_s.to_bits()]);
        let is_open = |&at: &usize| key.is_some() || at + 1 == self.layers.len();
        let same = self.by_interval.get(&key).copied().filter(is_open).map(|at| &mut self.layers[at]);
        if let (Some(layer), Source::Samples(more)) = (same, &added.source)
            && let Source::Samples(samples) = &mut layer.source
        {
            samples.extend_from_slice(more);
            layer.method = added.method.or(layer.method);
            layer.degree = added.degree.or(layer.degree);
            layer.has_velocity &= added.has_velocity;
            layer.beyond = [0, 1].map(|side| added.beyond[side].or(layer.beyond[side]));
            layer.beyond_s = [0, 1].map(|side| added.beyond_s[side].or(layer.beyond_s[side]));
            return;
        }
        if key.is_none() {
            *self = Self::default();
        }
        self.by_interval.insert(key, self.layers.len());
        self.layers.push(added);
    }

    /// Converts every time, and puts samples in order. Of two at one time the later counts.
    pub fn retime(&mut self, retime: impl Fn(f64) -> f64) {
        for layer in &mut self.layers {
            layer.interval = layer.interval.map(|interval| interval.map(&retime));
            if let Source::Samples(samples) = &mut layer.source {
                samples.iter_mut().for_each(|sample| sample.time_s = retime(sample.time_s));
                samples.reverse();
                samples.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
                samples.dedup_by_key(|sample| sample.time_s);
            }
        }
    }

    /// The parts of the layers that no later layer covers, in order of time.
    pub fn uncovered(&self) -> Vec<(Interval, &Layer)> {
        let intervals: Vec<_> = self.layers.iter().map(|layer| layer.interval.unwrap_or(Interval::ALWAYS)).collect();
        topmost(&intervals).into_iter().map(|(interval, at)| (interval, &self.layers[at])).collect()
    }
}

/// Cuts intervals into parts that do not overlap, in order of time, each with the last interval that holds it.
pub(super) fn topmost(intervals: &[Interval]) -> Vec<(Interval, usize)> {
    let mut cuts: Vec<_> = intervals.iter().flat_map(|interval| [interval.start_s, interval.end_s]).collect();
    cuts.sort_by(f64::total_cmp);
    cuts.dedup();
    let mut waiting: Vec<_> = (0..intervals.len()).collect();
    waiting.sort_by(|&a, &b| intervals[b].start_s.total_cmp(&intervals[a].start_s));
    let (mut begun, mut parts) = (BinaryHeap::new(), Vec::<(Interval, usize)>::new());
    for cut in cuts.windows(2) {
        begun.extend(std::iter::from_fn(|| waiting.pop_if(|at| intervals[*at].start_s <= cut[0])));
        while begun.peek().is_some_and(|&top| intervals[top].end_s <= cut[0]) {
            begun.pop();
        }
        match (begun.peek(), parts.last_mut()) {
            (Some(top), Some((part, at))) if at == top => part.end_s = cut[1],
            (Some(&top), _) => parts.push((Interval { start_s: cut[0], end_s: cut[1] }, top)),
            (None, _) => {}
        }
    }
    parts
}
