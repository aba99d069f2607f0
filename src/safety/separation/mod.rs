//! The closest approach of every pair, in continuous time.
//!
//! Time is cut into windows. In each, cheap bounds rule out nearly all pairs; for the rest, the squared distance
//! is a polynomial between any two of their keys, whose least value is found by halving.

mod neighbours;
mod window;

use std::collections::HashMap;
use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use glam::DVec3;
use rayon::prelude::*;

use super::limits::ON_LIMIT_M;
use super::polynomial::Polynomial;
use super::violation::{Approach, Breach, Culprits};
use super::{Kind, Subject};
use crate::job::{Cancelled, Progress, lock};
use crate::show::{Piece, Points, bezier};
use neighbours::{Examiner, Neighbours};
use window::{PieceState, Window};

/// Counting stops once this many pairs are too close; the closest approach is still looked for.
pub const MAX_CLOSE_PAIRS: usize = 250_000;

/// Counting also stops in a pile: when drones are, on average, too close to twice this many others.
const PILE_PAIRS_PER_LEG: usize = 32;

/// The bins are swept in this many runs, whatever the number of cores, so that ties are settled alike.
const RUNS: usize = 16;
/// Each run holds every drone, in some 300 bytes. So fewer are swept at once in a large show.
const MAX_DRONES_IN_SWEEPS: usize = 2_000_000;
/// A window that takes too much work is halved, down to this.
const MIN_WINDOW_S: f64 = 0.25;
/// Away from the closest approach, the chart may be this much too high.
const CHART_ERROR: f64 = 0.02;

pub(super) struct Separation {
    /// The closest pair of each bin, among those that must keep apart.
    pub approaches: Vec<Option<Approach>>,
    /// The closest excused pair, if that is under the least distance.
    pub excused: Option<Approach>,
    pub breaches: Vec<(Culprits, Breach)>,
    /// Breaches that are not certain: the pair may be on the ground, or one may have been moved while not logging.
    pub unclear: Vec<(Culprits, Breach)>,
    /// Whether counting stopped, at [`MAX_CLOSE_PAIRS`] or in a pile.
    pub is_crowded: bool,
}

/// By culprits, and whether the breach is certain.
type Breaches = HashMap<(Culprits, bool), Breach>;

/// What the runs share.
#[derive(Default)]
struct Tally {
    breaches: Mutex<Breaches>,
    /// The closest excused pair of each run.
    excused: Mutex<Vec<Approach>>,
    is_crowded: AtomicBool,
}

pub(super) fn measure(subject: &Subject, progress: &Progress) -> Result<Separation, Cancelled> {
    let (bins, tally) = (subject.timeline.bins, Tally::default());
    progress.begin("Checking distances", bins as u64);
    let run = |run: usize| sweep(subject, run * bins / RUNS..(run + 1) * bins / RUNS, &tally, progress);
    let in_turn = RUNS.div_ceil((MAX_DRONES_IN_SWEEPS / subject.show.tracks.len().max(1)).max(2));
    let runs = (0..RUNS).into_par_iter().with_min_len(in_turn).with_max_len(in_turn);
    let runs: Vec<_> = runs.map(run).collect::<Result<_, _>>()?;
    let breaches = tally.breaches.into_inner().unwrap_or_else(PoisonError::into_inner);
    let excused = lock(&tally.excused).iter().copied().min_by(|a, b| a.m.total_cmp(&b.m).then(a.t.total_cmp(&b.t)));
    let with = |is_certain| {
        breaches.iter().filter(|(key, _)| key.1 == is_certain).map(|(key, &breach)| (key.0, breach)).collect()
    };
    Ok(Separation {
        approaches: runs.concat(),
        excused,
        breaches: with(true),
        unclear: with(false),
        is_crowded: tally.is_crowded.into_inner(),
    })
}

fn sweep(
    subject: &Subject,
    bins: Range<usize>,
    tally: &Tally,
    progress: &Progress,
) -> Result<Vec<Option<Approach>>, Cancelled> {
    let (mut pairs, mut neighbours, mut approaches) = (Pairs::new(subject), Neighbours::default(), Vec::new());
    let (mut window, drones) = (Window::default(), subject.show.tracks.len());
    let max_legs = 24 * drones + 4096;
    // Where short windows do not help, they must not make a long show endless.
    let mut short_windows_left = 4096;
    let mut window_s = subject.timeline.bin_s();
    for bin in bins {
        let (mut from_s, end_s) = (subject.timeline.edge_s(bin), subject.timeline.edge_s(bin + 1));
        while from_s < end_s {
            progress.advance(0)?;
            let to_s = if from_s + 1.5 * window_s < end_s { (from_s + window_s).max(from_s.next_up()) } else { end_s };
            let can_halve = to_s - from_s > MIN_WINDOW_S.max(1e-12 * to_s.abs()) * 1.5;
            let fits = window.fill(subject, from_s, to_s, if can_halve { max_legs } else { usize::MAX });
            let phase_pieces = window.leg_count();
            let budget = 6 * (drones + phase_pieces) as i64 + 4096;
            let may_retry = can_halve && short_windows_left > 0;
            pairs.breaches_left += (PILE_PAIRS_PER_LEG * phase_pieces) as i64;
            pairs.begin(budget, may_retry, tally.is_crowded.load(Relaxed));
            let finished = fits && neighbours.search(&window, &mut pairs).is_continue();
            tally.is_crowded.fetch_or(pairs.is_crowded, Relaxed);

            if !fits || (!finished && may_retry) {
                window_s = 0.5 * (to_s - from_s);
                continue;
            }
            if (pairs.work < budget / 4 || short_windows_left == 0) && phase_pieces < max_legs / 2 {
                window_s = (2.0 * window_s).min(subject.timeline.bin_s());
            } else if to_s < end_s && phase_pieces < max_legs / 8 {
                short_windows_left -= 1;
            }
            from_s = to_s;
        }
        approaches.push(pairs.bin_closest.take());
        progress.advance(1)?;
    }
    lock(&tally.excused).extend(pairs.excused);
    let mut all = lock(&tally.breaches);
    pairs.breaches.into_iter().for_each(|(culprits, breach)| all.entry(culprits).or_insert(breach).merge(breach));
    tally.is_crowded.fetch_or(all.len() > MAX_CLOSE_PAIRS, Relaxed);
    Ok(approaches)
}

/// Measures the pairs of one run exactly.
struct Pairs {
    /// The distance under which a pair is a violation, indexed by whether it must keep apart, like `reach_m`.
    too_close_m: [f64; 2],
    /// The distance under which a pair is a violation that still needs counting, or a new closest.
    reach_m: [f64; 2],
    bin_closest: Option<Approach>,
    excused: Option<Approach>,
    /// The distance under which an excused pair is certainly too close, whether or not the ground is known.
    contact_m: f64,
    run_closest_m: f64,
    breaches: Breaches,
    /// How many more times a pair may be found too close. Each window adds to it.
    breaches_left: i64,
    is_crowded: bool,
    /// Comparisons in this window that found no violation, which a shorter window might have spared.
    work: i64,
    budget: i64,
    may_retry: bool,
    rooms: [Points; 2],
}

impl Pairs {
    fn new(subject: &Subject) -> Self {
        let (contact_m, apart_m) = (subject.limits.contact_m.value, subject.limits.min_distance_m.value);
        // Where the ground is unknown, a pair that seems to stand on it may be hovering, and is a doubt.
        let limits_m = [if subject.ground_m.is_some() { contact_m } else { apart_m.max(contact_m) }, apart_m];
        let on_limit_m = subject.on_limit_m;
        Self {
            too_close_m: limits_m.map(|limit_m| (limit_m - on_limit_m).max(0.0)),
            reach_m: [0.0; 2],
            bin_closest: None,
            excused: None,
            contact_m: contact_m - on_limit_m,
            run_closest_m: f64::INFINITY,
            breaches: HashMap::new(),
            breaches_left: MAX_CLOSE_PAIRS as i64,
            is_crowded: false,
            work: 0,
            budget: 0,
            may_retry: false,
            rooms: [[DVec3::ZERO; _]; _],
        }
    }

    fn begin(&mut self, budget: i64, may_retry: bool, is_crowded: bool) {
        (self.work, self.budget, self.may_retry) = (0, budget, may_retry);
        self.is_crowded |= is_crowded;
        self.update_reach();
    }

    fn update_reach(&mut self) {
        const FAR_M: f64 = 1e12;
        let bin_closest_m = self.bin_closest.map_or(FAR_M, |closest| closest.m);
        let closer_m = (bin_closest_m * (1.0 - CHART_ERROR)).max(self.run_closest_m.min(FAR_M)) - 0.5 * ON_LIMIT_M;
        let [contact_m, apart_m] = if self.is_crowded { [0.0; 2] } else { self.too_close_m };
        let excused_m = self.excused.map_or(apart_m, |excused| excused.m.min(apart_m) - ON_LIMIT_M);
        self.reach_m = [contact_m.max(excused_m), apart_m.max(closer_m)];
    }

    /// Takes in the squared distance of a pair over a piece's time. Returns whether it is a violation.
    fn record(
        &mut self,
        pair: [u32; 2],
        [a, b]: [PieceState; 2],
        squared: &Polynomial,
        from_s: f64,
        to_s: f64,
    ) -> bool {
        let (keeps_apart, are_seen) = (a.phase.keeps_apart_from(b.phase), a.is_seen && b.is_seen);
        let reach_m = self.reach_m[usize::from(keeps_apart)];
        let Some((least, share)) = squared.least_under(reach_m.powi(2)) else { return false };
        let time_at = |share: f64| from_s + share * (to_s - from_s);
        let (m, t) = (least.max(0.0).sqrt(), time_at(share));
        if keeps_apart && are_seen && self.bin_closest.is_none_or(|closest| m < closest.m) {
            self.bin_closest = Some(Approach { m, pair, t });
            self.run_closest_m = self.run_closest_m.min(m);
        }
        if !keeps_apart && are_seen && self.excused.is_none_or(|excused| m < excused.m) {
            self.excused = Some(Approach { m, pair, t });
        }
        let too_close_m = self.too_close_m[usize::from(keeps_apart)];
        if m < too_close_m {
            let (from, to) = squared.extent_under(too_close_m.powi(2), share);
            let breach = Breach { badness: -m, t, from_s: time_at(from), to_s: time_at(to) };
            let kind = if keeps_apart { Kind::Separation } else { Kind::Contact };
            let is_certain = are_seen && (keeps_apart || m < self.contact_m);
            self.breaches.entry(((kind, pair), is_certain)).or_insert(breach).merge(breach);
            self.breaches_left -= 1;
            self.is_crowded |= self.breaches.len() > MAX_CLOSE_PAIRS || self.breaches_left < 0;
        }
        self.update_reach();
        m < too_close_m
    }

    #[inline]
    fn distance_squared(&mut self, a: Piece, b: Piece, start_s: f64, end_s: f64) -> Polynomial {
        let len = a.points.len().max(b.points.len());
        for (piece, room) in [a, b].iter().zip(&mut self.rooms) {
            piece.part(start_s, end_s, room);
            bezier::elevate(&mut room[..len], piece.points.len());
        }
        let [apart, other] = &mut self.rooms;
        apart[..len].iter_mut().zip(other).for_each(|(apart, other)| *apart -= *other);
        Polynomial::length_squared(&apart[..len])
    }
}

impl Examiner for Pairs {
    #[inline]
    fn reach_m(&self, keeps_apart: bool) -> f32 {
        // A pair that must keep apart may also touch while it is excused.
        self.reach_m[usize::from(keeps_apart)].max(self.reach_m[0]) as f32
    }

    fn charge(&mut self) -> ControlFlow<()> {
        self.work += 1;
        // Among a crowd that has failed the check already, the very closest pair is not worth any price.
        let gives_up = self.work > self.budget && self.may_retry || self.work > 8 * self.budget && self.is_crowded;
        if gives_up { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn examine(&mut self, window: &Window, a: u32, b: u32) {
        let (mut own, mut others) = (window.phase_pieces(a as usize), window.phase_pieces(b as usize));
        let (mut own_leg, mut other_leg) = (own.next(), others.next());
        let (mut work, mut violates) = (0, false);
        while let (Some((first, first_state)), Some((second, second_state))) = (own_leg, other_leg) {
            let (start_s, end_s) = (first.start_s.max(second.start_s), first.end_s.min(second.end_s));
            if start_s <= end_s {
                let squared = self.distance_squared(first, second, start_s, end_s);
                let keeps_apart = first_state.phase.keeps_apart_from(second_state.phase);
                if squared.floor() < self.reach_m[usize::from(keeps_apart)].powi(2) {
                    violates |=
                        self.record([a.min(b), a.max(b)], [first_state, second_state], &squared, start_s, end_s);
                }
            }
            work += 1;
            if first.end_s <= end_s {
                own_leg = own.next();
            }
            if second.end_s <= end_s {
                other_leg = others.next();
            }
        }
        self.work += if violates { -2 * work } else { work };
    }
}
