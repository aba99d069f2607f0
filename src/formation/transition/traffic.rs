//! Finds, in continuous time, the straight flights that come too close.

use std::collections::VecDeque;
use std::ops::Range;

use glam::{DVec3, Vec3A};
use rayon::prelude::*;

use crate::job::{Cancelled, Progress};

const LEAF: usize = 12;
/// Sorting fewer trips than this is not worth another thread.
const MIN_PARALLEL: usize = 1024;
/// So many close pairs in one leaf mean a heap of points, and listing them all would take quadratic time.
const HEAP: usize = 1024;

#[derive(Clone, Copy)]
struct Trip {
    start: DVec3,
    goal: DVec3,
    drone: usize,
}

impl Trip {
    fn closest_approach_squared(&self, other: &Self) -> f64 {
        let gap = self.start - other.start;
        let change = self.goal - other.goal - gap;
        let share = (-gap.dot(change) / change.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        (gap + change * share).length_squared()
    }
}

/// A box around some starts and one around their goals. At every moment, their blend holds those drones.
#[derive(Clone, Copy)]
struct MovingBox {
    min: [Vec3A; 2],
    max: [Vec3A; 2],
}

impl MovingBox {
    const EMPTY: Self = Self { min: [Vec3A::INFINITY; 2], max: [Vec3A::NEG_INFINITY; 2] };

    fn of(trip: &Trip) -> Self {
        let ends = [trip.start.as_vec3a(), trip.goal.as_vec3a()];
        Self { min: ends, max: ends }
    }

    fn around<'a>(trips: impl IntoIterator<Item = &'a Trip>) -> Self {
        trips.into_iter().map(Self::of).fold(Self::EMPTY, Self::union)
    }

    fn union(self, other: Self) -> Self {
        Self { min: [0, 1].map(|i| self.min[i].min(other.min[i])), max: [0, 1].map(|i| self.max[i].max(other.max[i])) }
    }

    /// Grown by a distance, and by more than f32 can have lost.
    fn padded(self, distance_m: f64) -> Self {
        let largest = self.min.iter().chain(&self.max).map(|at| at.abs().max_element()).fold(0.0, f32::max);
        let pad = distance_m as f32 + 0.01 + largest * 1e-5;
        Self { min: self.min.map(|at| at - pad), max: self.max.map(|at| at + pad) }
    }

    /// Whether there is a moment at which none of the six gaps between their faces is open.
    #[inline]
    fn meets(&self, other: &Self) -> bool {
        let (mut first, mut last) = (Vec3A::ZERO, Vec3A::ONE);
        for (low, high) in [(&self.min, &other.max), (&other.min, &self.max)] {
            let (before, after) = (low[0] - high[0], low[1] - high[1]);
            let (open_before, open_after) = (before.cmpgt(Vec3A::ZERO), after.cmpgt(Vec3A::ZERO));
            if (open_before & open_after).any() {
                return false;
            }
            let touching = before / (before - after);
            first = first.max(Vec3A::select(open_before, touching, Vec3A::ZERO));
            last = last.min(Vec3A::select(open_after, touching, Vec3A::ONE));
        }
        first.max_element() <= last.min_element()
    }
}

/// A trip that comes too close to another.
pub(super) struct Conflict {
    trip: usize,
    pub distance_m: f64,
}

/// Trips in a balanced tree of moving boxes. Box `k` has the children `2k` and `2k + 1`.
pub(super) struct Traffic {
    trips: Vec<Trip>,
    boxes: Vec<MovingBox>,
}

impl Traffic {
    pub fn new(starts: &[DVec3], goals: &[DVec3], goal_of: impl Iterator<Item = usize>) -> Self {
        let trip = |(drone, goal): (usize, usize)| Trip { start: starts[drone], goal: goals[goal], drone };
        let leaves = starts.len().div_ceil(LEAF).next_power_of_two();
        let mut traffic =
            Self { trips: goal_of.enumerate().map(trip).collect(), boxes: vec![MovingBox::EMPTY; 2 * leaves] };
        sort(&mut traffic.trips, 0..leaves, &|leaf| leaf * starts.len() / leaves);
        (1..2 * leaves).rev().for_each(|node| traffic.refit(node));
        traffic
    }

    /// Trips that come within `clearance_m` of another; none only if no pair does.
    pub fn conflicts(&self, clearance_m: f64, progress: &Progress) -> Result<Vec<Conflict>, Cancelled> {
        progress.begin("Checking distances", self.leaves() as u64);
        let in_leaf = |leaf| progress.advance(1).map(|()| self.conflicts_in(leaf, clearance_m));
        let found: Result<Vec<_>, _> = (0..self.leaves()).into_par_iter().with_min_len(16).map(in_leaf).collect();
        Ok(found?.into_iter().flatten().collect())
    }

    /// Compares a leaf's trips with all later ones.
    fn conflicts_in(&self, leaf: usize, clearance_m: f64) -> Vec<Conflict> {
        let reach = |leaf: usize| self.boxes[self.leaves() + leaf].padded(clearance_m);
        let clear = clearance_m * clearance_m;
        let (mut nearest, mut close_pairs) = ([clear; LEAF], 0);
        self.visit(1, &reach(leaf), &mut |other_leaf| {
            let near = reach(other_leaf);
            for (i, nearest) in self.trips_of(leaf).zip(&mut nearest) {
                if other_leaf >= leaf && near.meets(&MovingBox::of(&self.trips[i])) {
                    for j in self.trips_of(other_leaf).filter(|&j| j > i) {
                        let squared = self.trips[i].closest_approach_squared(&self.trips[j]);
                        *nearest = nearest.min(squared);
                        close_pairs += usize::from(squared < clear);
                    }
                }
            }
            close_pairs < HEAP
        });
        let close = self.trips_of(leaf).zip(nearest).filter(|&(_, squared)| squared < clear);
        close.map(|(trip, squared)| Conflict { trip, distance_m: squared.sqrt() }).collect()
    }

    /// Swaps the goals of conflicting trips, and of those that conflict as a result.
    /// Every swap shortens the total, so this ends. False at a conflict that no swap can help.
    pub fn resolve(
        &mut self,
        conflicts: &[Conflict],
        clearance_m: f64,
        goal_of: &mut [usize],
        progress: &Progress,
    ) -> Result<bool, Cancelled> {
        progress.begin("Keeping drones apart", 4 * conflicts.len() as u64);
        let mut suspects: VecDeque<_> = conflicts.iter().map(|conflict| conflict.trip).collect();
        while let Some(i) = suspects.pop_front() {
            progress.advance(1)?;
            let Some((j, agreement)) = self.worst_rival(i, clearance_m) else { continue };
            let (a, b) = (self.trips[i], self.trips[j]);
            if agreement >= 0.0 || a.start.distance(b.start).min(a.goal.distance(b.goal)) < clearance_m {
                return Ok(false);
            }
            (self.trips[i].goal, self.trips[j].goal) = (b.goal, a.goal);
            goal_of.swap(a.drone, b.drone);
            for trip in [i, j] {
                let mut node = self.leaves() + ((trip + 1) * self.leaves() - 1) / self.trips.len();
                while node > 0 {
                    self.refit(node);
                    node /= 2;
                }
                suspects.push_back(trip);
            }
        }
        Ok(true)
    }

    /// Of the trips that come too close to one, that with the least (start - start) · (goal - goal).
    fn worst_rival(&self, index: usize, clearance_m: f64) -> Option<(usize, f64)> {
        let trip = &self.trips[index];
        let mut worst: Option<(usize, f64)> = None;
        self.visit(1, &MovingBox::of(trip).padded(clearance_m), &mut |leaf| {
            for (other, rival) in self.trips_of(leaf).map(|other| (other, &self.trips[other])) {
                if other != index && trip.closest_approach_squared(rival) < clearance_m * clearance_m {
                    let agreement = (trip.start - rival.start).dot(trip.goal - rival.goal);
                    worst = worst.filter(|worst| worst.1 <= agreement).or(Some((other, agreement)));
                }
            }
            true
        });
        worst
    }

    /// Calls `found` with each leaf that meets `reach`, for as long as it returns true.
    fn visit(&self, node: usize, reach: &MovingBox, found: &mut impl FnMut(usize) -> bool) -> bool {
        if !self.boxes[node].meets(reach) {
            true
        } else if node >= self.leaves() {
            found(node - self.leaves())
        } else {
            self.visit(2 * node + 1, reach, found) && self.visit(2 * node, reach, found)
        }
    }

    fn refit(&mut self, node: usize) {
        self.boxes[node] = match node.checked_sub(self.leaves()) {
            Some(leaf) => MovingBox::around(&self.trips[self.trips_of(leaf)]),
            None => self.boxes[2 * node].union(self.boxes[2 * node + 1]),
        };
    }

    fn leaves(&self) -> usize {
        self.boxes.len() / 2
    }

    fn trips_of(&self, leaf: usize) -> Range<usize> {
        let shift = self.leaves().trailing_zeros();
        (leaf * self.trips.len()) >> shift..((leaf + 1) * self.trips.len()) >> shift
    }
}

/// Orders the trips of some leaves by halving them across the widest of their six coordinates.
fn sort(trips: &mut [Trip], leaves: Range<usize>, first_trip: &(impl Fn(usize) -> usize + Sync)) {
    if leaves.len() < 2 {
        return;
    }
    let MovingBox { min, max } = MovingBox::around(&*trips);
    let (starts, goals) = (max[0] - min[0], max[1] - min[1]);
    let by_start = starts.max_element() >= goals.max_element();
    let axis = if by_start { starts } else { goals }.max_position();
    let key = |trip: &Trip| if by_start { trip.start[axis] } else { trip.goal[axis] };
    let middle = leaves.start.midpoint(leaves.end);
    let cut = first_trip(middle) - first_trip(leaves.start);
    trips.select_nth_unstable_by(cut, |a, b| key(a).total_cmp(&key(b)));
    let parallel = trips.len() > MIN_PARALLEL;
    let (left, right) = trips.split_at_mut(cut);
    let (mut left, mut right) =
        (|| sort(left, leaves.start..middle, first_trip), || sort(right, middle..leaves.end, first_trip));
    if parallel {
        rayon::join(left, right);
    } else {
        left();
        right();
    }
}
