use std::ops::Range;

use super::bookmark::Bookmark;
use crate::motion::{overlap, span_between, span_of_keys};

/// A light's colour over time: straight fades between keys, in linear RGB. Without keys it is white.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lights {
    keys: Vec<(f32, [u8; 3])>,
    bookmark: Bookmark,
    /// Loops are not written out as keys, so that a strobe takes no more memory than one flash.
    repeats: Vec<Repeat>,
}

/// What happened from `pattern_s` to `start_s` happens again and again until `end_s`.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Repeat {
    pattern_s: f64,
    start_s: f64,
    end_s: f64,
}

impl Lights {
    /// One colour for ever.
    pub fn steady(colour: [u8; 3]) -> Self {
        Self { keys: vec![(0.0, colour)], ..Self::default() }
    }

    /// Fades from the last key to `colour` at `time_s`. A time that is not later makes a jump.
    pub fn fade_to(&mut self, time_s: f64, colour: [u8; 3]) {
        let time_s = self.keys.last().map_or(time_s as f32, |last| last.0.max(time_s as f32));
        match self.keys.as_mut_slice() {
            [.., before, last] if before.1 == colour && last.1 == colour => last.0 = time_s,
            _ => self.keys.push((time_s, colour)),
        }
    }

    /// Holds the last colour until `time_s`, then jumps to `colour`.
    pub fn jump_to(&mut self, time_s: f64, colour: [u8; 3]) {
        if let Some(&(_, held)) = self.keys.last() {
            self.fade_to(time_s, held);
        }
        self.fade_to(time_s, colour);
    }

    /// Repeats what happened from `pattern_s` to `start_s`, the last key's time, until `end_s`, which may be never.
    pub(crate) fn repeat(&mut self, pattern_s: f64, start_s: f64, end_s: f64) {
        if let (true, Some(&(_, held))) = (pattern_s < start_s && start_s < end_s, self.keys.last()) {
            self.repeats.push(Repeat { pattern_s, start_s, end_s });
            self.fade_to(end_s.min(f32::MAX.into()), held);
        }
    }

    /// The same lights with their loops written out as far as `end_s`, or else as far as `max_keys` reach.
    pub(crate) fn unrolled(&self, end_s: f64, max_keys: usize) -> Self {
        let (mut plain, mut keys) = (Self::default(), self.keys.iter().peekable());
        for repeat in &self.repeats {
            // The first key at or after the start ends the pattern; any others at that time are made anew.
            while let Some(&(time_s, colour)) = keys.next_if(|key| key.0 < repeat.start_s as f32) {
                plain.fade_to(time_s.into(), colour);
            }
            let held = keys.peek().map_or([0; 3], |key| key.1);
            plain.fade_to(repeat.start_s, held);
            let first_colour = plain.colour_at(repeat.pattern_s);
            let pattern = plain.keys[plain.keys.partition_point(|key| key.0 <= repeat.pattern_s as f32)..].to_vec();
            let period_s = repeat.start_s - repeat.pattern_s;
            let is_steady = pattern.iter().all(|key| key.1 == first_colour);
            let rounds = if is_steady { 0.0 } else { ((repeat.end_s - repeat.start_s) / period_s).round() };
            for shift_s in (1..=rounds as u64).map(|round| round as f64 * period_s) {
                if repeat.pattern_s + shift_s > end_s || plain.keys.len() > max_keys {
                    return plain;
                }
                plain.jump_to(repeat.pattern_s + shift_s, first_colour);
                pattern.iter().for_each(|&(time_s, colour)| plain.fade_to(f64::from(time_s) + shift_s, colour));
            }
            if repeat.end_s > end_s {
                return plain;
            }
            plain.jump_to(repeat.end_s, self.colour_at(repeat.end_s));
            while keys.next_if(|key| key.0 < repeat.end_s as f32).is_some() {}
        }
        keys.for_each(|&(time_s, colour)| plain.fade_to(time_s.into(), colour));
        plain
    }

    /// Times and colours in order; two keys at one time are a jump. A light program's loops are not written out.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = (f64, [u8; 3])> + '_ {
        self.keys.iter().map(|&(time_s, colour)| (f64::from(time_s), colour))
    }

    /// The colour at `time_s`. The first and last colours hold outside the keys.
    pub fn colour_at(&self, time_s: f64) -> [u8; 3] {
        let time_s = self.in_pattern(time_s).0 as f32;
        let (past, coming) = self.keys.split_at(self.bookmark.partition_point(&self.keys, |key| key.0 <= time_s));
        match (past.last(), coming.first()) {
            (Some(&(from_s, from)), Some(&(to_s, to))) => {
                let share = (time_s - from_s) / (to_s - from_s);
                std::array::from_fn(|c| (f32::from(from[c]) * (1.0 - share) + f32::from(to[c]) * share + 0.5) as u8)
            }
            (Some(only), None) | (None, Some(only)) => only.1,
            (None, None) => [255; 3],
        }
    }

    /// The span around `time_s` in which the colour holds, or fades evenly.
    pub(super) fn even_span_at(&self, time_s: f64) -> Range<f64> {
        let (in_pattern_s, unbroken) = self.in_pattern(time_s);
        let next = self.bookmark.partition_point(&self.keys, |key| key.0 <= in_pattern_s as f32);
        let [last_s, next_s] = [next.wrapping_sub(1), next].map(|at| self.keys.get(at).map(|key| key.0));
        let (Range { start, end }, shift_s) = (span_of_keys(last_s, next_s), time_s - in_pattern_s);
        overlap(unbroken, start + shift_s..end + shift_s)
    }

    /// The time among the keys that `time_s` repeats, and the span around `time_s` in which no loop starts or ends.
    #[inline]
    fn in_pattern(&self, time_s: f64) -> (f64, Range<f64>) {
        let (mut shifted_s, mut unbroken) = (time_s, f64::NEG_INFINITY..f64::INFINITY);
        // A pattern can hold earlier repeats, of the loops inside its own.
        let mut earlier = self.repeats.as_slice();
        while !earlier.is_empty() {
            let (begun, coming) = earlier.split_at(earlier.partition_point(|repeat| repeat.start_s <= shifted_s));
            let ends_s = begun.last().map(|last| last.end_s).into_iter().chain(coming.first().map(|next| next.start_s));
            let Range { start, end } = span_between(ends_s, shifted_s);
            unbroken = overlap(unbroken, start + (time_s - shifted_s)..end + (time_s - shifted_s));
            let Some((repeat, before)) = begun.split_last().filter(|(last, _)| shifted_s < last.end_s) else { break };
            let period_s = repeat.start_s - repeat.pattern_s;
            let phase_s = (shifted_s - repeat.start_s) % period_s;
            unbroken = overlap(unbroken, time_s - phase_s..time_s - phase_s + period_s);
            (shifted_s, earlier) = (repeat.pattern_s + phase_s, before);
        }
        (shifted_s, unbroken)
    }

    /// Gives back spare memory once the last key is in.
    pub fn shrink_to_fit(&mut self) {
        self.keys.shrink_to_fit();
        self.repeats.shrink_to_fit();
    }
}
