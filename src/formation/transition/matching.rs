//! A matching of close to the least total squared distance, in O(n log n) time.
//!
//! Starts and goals are each halved again and again into equal clusters. Each level inherits its
//! parents' matching, and improves it by solving blocks of neighbouring pairs exactly.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::exact::cheapest_rows;
use crate::job::{Cancelled, Progress};

/// The most pairs that are solved at once, and how often each level is cut into such blocks.
const BLOCK: usize = 48;
const PASSES: usize = 3;
const LARGE_BLOCK: usize = 256;
/// Short flights are an easy problem, which up to this size is solved whole.
const MAX_EXACT: usize = 2500;
/// From a flat shape to an upright one, countless matchings are equally short. Coupling the axes this
/// slightly picks the one that keeps neighbours together, which looks calm and is quick to verify.
const COUPLING: f64 = 0.02;
/// Less work than this is not worth another thread.
const MIN_PARALLEL: usize = 512;

/// A start or goal, or the centre of a cluster of them.
#[derive(Clone, Copy)]
struct Point {
    at: Vec3,
    index: u32,
}

#[derive(Clone, Copy)]
struct Pair {
    start: Point,
    goal: Point,
}

/// The index of each start's goal.
pub(super) fn near_optimal(starts: &[DVec3], goals: &[DVec3], progress: &Progress) -> Result<Vec<usize>, Cancelled> {
    let count = starts.len();
    if count == 0 {
        return Ok(Vec::new());
    }
    // All levels together hold twice as many pairs as the last.
    progress.begin("Matching drones to places", (count * PASSES * 9 / 4) as u64);
    let mut random = fastrand::Rng::with_seed(0);
    let (mut start_points, mut goal_points) = (centred(starts), centred(goals));
    let root = Point { at: Vec3::ZERO, index: 0 };
    let mut pairs = vec![Pair { start: root, goal: root }];
    // A cluster of odd size sets one point aside, which rejoins the others on the last level.
    let mut set_aside = Vec::new();
    let (mut size, mut saved) = (count, 0.0);
    while size > 1 {
        let (starts, goals) = rayon::join(|| halve(&mut start_points, size), || halve(&mut goal_points, size));
        if size % 2 == 1 {
            set_aside.extend(pairs.iter().map(|pair| pair.among(&starts.odd, &goals.odd, |index| index)));
        }
        pairs = pairs.iter().flat_map(|pair| pair.children(&starts.centres, &goals.centres)).collect();
        size /= 2;
        if size == 1 {
            pairs.iter_mut().for_each(|pair| *pair = pair.among(&start_points, &goal_points, |index| index));
            pairs.append(&mut set_aside);
        }
        // Coarse levels are cheap, and settle most of the cost.
        let (block, passes) = match pairs.len() {
            ..=LARGE_BLOCK => (LARGE_BLOCK, 1),
            _ if size >= 8 => (BLOCK, 2 * PASSES),
            _ => (BLOCK, PASSES),
        };
        saved = (0..passes).map(|_| improve(&mut pairs, block, random.fork(), progress)).sum::<Result<f64, _>>()?;
    }

    // Where the last level still saved much, flights are short, and long chains of small exchanges matter.
    let cost = |pair: &Pair| starts[pair.start.index as usize].distance_squared(goals[pair.goal.index as usize]);
    let cost = pairs.iter().map(cost).sum::<f64>();
    if count > LARGE_BLOCK && saved > 0.01 * cost {
        let (block, passes) = match saved > 0.1 * cost {
            true if count <= MAX_EXACT => (count, 1),
            true => (2 * LARGE_BLOCK, 12),
            false => (LARGE_BLOCK, 12),
        };
        progress.begin("Shortening flights", (count * passes) as u64);
        for _ in 0..passes {
            if improve(&mut pairs, block, random.fork(), progress)? < 0.001 * cost {
                break;
            }
        }
    }
    let mut goal_of = vec![0; count];
    pairs.iter().for_each(|pair| goal_of[pair.start.index as usize] = pair.goal.index as usize);
    Ok(goal_of)
}

impl Pair {
    fn among(&self, starts: &[Point], goals: &[Point], place: impl Fn(usize) -> usize) -> Self {
        Self { start: starts[place(self.start.index as usize)], goal: goals[place(self.goal.index as usize)] }
    }

    fn children(&self, starts: &[Point], goals: &[Point]) -> [Self; 2] {
        let [mut a, mut b] = [0, 1].map(|half| self.among(starts, goals, |index| 2 * index + half));
        if (a.start.at - b.start.at).dot(a.goal.at - b.goal.at) < 0.0 {
            std::mem::swap(&mut a.goal, &mut b.goal);
        }
        [a, b]
    }
}

/// Moving either set changes no matching's rank, and keeps f32 precise.
fn centred(positions: &[DVec3]) -> Vec<Point> {
    let mean = positions.iter().sum::<DVec3>() / positions.len() as f64;
    let coupled = |at: DVec3| (at + COUPLING * at.element_sum()).as_vec3();
    positions.iter().zip(0..).map(|(&at, index)| Point { at: coupled(at - mean), index }).collect()
}

struct Halves {
    centres: Vec<Point>,
    /// What each cluster set aside, if their size was odd.
    odd: Vec<Point>,
}

/// Cuts each cluster of `size` consecutive points across its widest axis.
fn halve(points: &mut Vec<Point>, size: usize) -> Halves {
    let (half, is_odd) = (size / 2, size % 2 == 1);
    let centre = |points: &[Point]| mean(points.iter().map(|point| point.at));
    points.par_chunks_mut(size).with_min_len(MIN_PARALLEL.div_ceil(size)).for_each(|cluster| {
        let middle = centre(cluster);
        if is_odd {
            let central = (0..size).min_by_key(|&i| cluster[i].at.distance_squared(middle).to_bits());
            cluster.swap(central.unwrap_or_default(), size - 1);
        }
        let axis = variances(cluster.iter().map(|point| point.at), middle).max_position();
        cluster[..2 * half].select_nth_unstable_by(half, |a, b| a.at[axis].total_cmp(&b.at[axis]));
    });
    let mut odd = Vec::new();
    if is_odd {
        let mut places = (0..size).cycle();
        odd.extend(points.extract_if(.., |_| places.next() == Some(size - 1)));
    }
    Halves {
        centres: points.chunks(half).zip(0..).map(|(half, index)| Point { at: centre(half), index }).collect(),
        odd,
    }
}

fn mean(points: impl ExactSizeIterator<Item = Vec3>) -> Vec3 {
    let count = points.len() as f64;
    (points.map(Vec3::as_dvec3).sum::<DVec3>() / count).as_vec3()
}

fn variances(points: impl ExactSizeIterator<Item = Vec3>, centre: Vec3) -> Vec3 {
    mean(points.map(|at| (at - centre) * (at - centre)))
}

/// Cuts pairs into blocks that are neighbours halfway, differently each time, and solves each. Returns the saving.
fn improve(pairs: &mut [Pair], block: usize, mut random: fastrand::Rng, progress: &Progress) -> Result<f64, Cancelled> {
    let count = pairs.len();
    if count <= block {
        progress.advance(count as u64)?;
        return Ok(solve(pairs));
    }
    let halfway = |pair: &Pair| pair.start.at + pair.goal.at;
    let sample = pairs.iter().step_by(count.div_ceil(24)).map(halfway);
    let spread = variances(sample.clone(), mean(sample));
    let slant = Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5;
    let across = Vec3::AXES[spread.max_position()] + slant;
    let cut = (count as f32 * (0.3 + 0.4 * random.f32())) as usize;
    pairs.select_nth_unstable_by(cut, |a, b| halfway(a).dot(across).total_cmp(&halfway(b).dot(across)));
    let (left, right) = pairs.split_at_mut(cut);
    let other = random.fork();
    let (left, right) = (|| improve(left, block, random, progress), || improve(right, block, other, progress));
    let (left, right) = if count < MIN_PARALLEL { (left(), right()) } else { rayon::join(left, right) };
    Ok(left? + right?)
}

fn solve(pairs: &mut [Pair]) -> f64 {
    // With both sides at one place and scale, most goals are nearest to their own start: the solver's easy case.
    let normalised = |side: fn(&Pair) -> Vec3| {
        let centre = mean(pairs.iter().map(side));
        let scale = variances(pairs.iter().map(side), centre).element_sum().sqrt().max(1e-6);
        (pairs.iter().map(|pair| (side(pair) - centre) / scale).collect::<Vec<_>>(), scale)
    };
    let ((starts, start_scale), (goals, goal_scale)) = (normalised(|p| p.start.at), normalised(|p| p.goal.at));
    let size = pairs.len();
    let mut costs = Vec::with_capacity(size * size);
    for start in &starts {
        costs.extend(goals.iter().map(|goal| goal.distance_squared(*start)));
    }
    let rows = cheapest_rows(&costs, size);
    let saving: f32 = rows.iter().enumerate().map(|(i, row)| costs[i * size + i] - costs[row * size + i]).sum();
    if saving <= 0.0 {
        return 0.0;
    }
    let goals: Vec<_> = pairs.iter().map(|pair| pair.goal).collect();
    rows.iter().zip(goals).for_each(|(&row, goal)| pairs[row].goal = goal);
    f64::from(saving * start_scale * goal_scale)
}
