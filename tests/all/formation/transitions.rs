use geoswarm::formation::{Fleet, FormationError, Layout, Limits, Plane, Step, assign};
use geoswarm::job::Progress;
use glam::DVec3;

use super::{closest_approach, form};

fn assigned(starts: &[DVec3], goals: &[DVec3]) -> Result<Vec<DVec3>, FormationError> {
    let goal_of = assign(starts, goals, &Limits::default(), &Progress::default())?;
    let mut used = goal_of.clone();
    used.sort_unstable();
    assert!(used.into_iter().eq(0..goals.len()), "each goal is used once");
    Ok(goal_of.into_iter().map(|goal| goals[goal]).collect())
}

/// Random points in a box, as close as 4.3 m.
fn cloud(count: usize, random: &mut fastrand::Rng) -> Vec<DVec3> {
    let mut unit = || DVec3::new(random.f64(), random.f64(), random.f64());
    let proportions = unit() + 0.1;
    let size = proportions * (count as f64 * 200.0 / proportions.element_product()).cbrt();
    let mut points: Vec<DVec3> = Vec::new();
    while points.len() < count {
        let point = unit() * size;
        if points.iter().all(|other| other.distance_squared(point) >= 4.3 * 4.3) {
            points.push(point);
        }
    }
    points
}

fn any_shape(count: usize, random: &mut fastrand::Rng) -> Vec<DVec3> {
    let points = match random.u8(..6) {
        0 => layout(Layout::Grid, count, 0),
        1 => layout(Layout::Circle, count, 0),
        2 => layout(Layout::Random, count, random.u32(..)),
        3 => cloud(count, random),
        kind => {
            let plane = if kind == 4 { Plane::Flat } else { Plane::Upright };
            let text = Step::text(random.choice(["HELLO", "2027", "♥", "A\nB"]).unwrap());
            let size_m = random.bool().then_some(60.0);
            form(&Step { plane, size_m, facing_deg: random.f64() * 360.0, ..text }, count).unwrap().positions().to_vec()
        }
    };
    let offset = DVec3::X * random.choice([0.0, 0.0, 7.0, 50_000.0]).unwrap();
    points.into_iter().map(|point| point + offset).collect()
}

fn layout(layout: Layout, count: usize, seed: u32) -> Vec<DVec3> {
    Fleet { layout, seed, ..Fleet::of(count) }.homes().unwrap()
}

fn text(text: &str, plane: Plane, count: usize) -> Vec<DVec3> {
    form(&Step { plane, ..Step::text(text) }, count).unwrap().positions().to_vec()
}

/// A lower bound on the least total squared distance, within 0.1% of it: the dual value of a dense
/// auction. Whatever the prices are, no assignment can cost less.
fn least_cost(starts: &[DVec3], goals: &[DVec3], about: f64) -> f64 {
    let count = starts.len();
    let costs: Vec<Vec<f64>> = starts.iter().map(|s| goals.iter().map(|g| s.distance_squared(*g)).collect()).collect();
    let mut prices = vec![0.0; count];
    let best_two = |drone: usize, prices: &[f64]| {
        let (mut goal, mut best, mut second) = (0, f64::INFINITY, f64::INFINITY);
        for index in 0..count {
            let total = costs[drone][index] + prices[index];
            if total < best {
                (goal, best, second) = (index, total, best);
            } else if total < second {
                second = total;
            }
        }
        (goal, best, second)
    };
    for share in [1.0, 0.1, 0.01, 0.001] {
        let (mut owners, mut bidders) = (vec![None; count], Vec::from_iter(0..count));
        while let Some(drone) = bidders.pop() {
            let (goal, best, second) = best_two(drone, &prices);
            prices[goal] += second - best + share * about / count as f64;
            bidders.extend(owners[goal].replace(drone));
        }
    }
    (0..count).map(|drone| best_two(drone, &prices).1).sum::<f64>() - prices.iter().sum::<f64>()
}

fn assert_near_optimal(starts: &[DVec3], goals: &[DVec3]) {
    let goals = assigned(starts, goals).unwrap();
    let cost: f64 = starts.iter().zip(&goals).map(|(start, goal)| start.distance_squared(*goal)).sum();
    let least = least_cost(starts, &goals, cost);
    assert!(least <= cost * (1.0 + 1e-9) && cost < least * 1.02, "{cost} against {least} for {} drones", starts.len());
    assert!(closest_approach(starts, &goals) > 3.0);
}

#[test]
fn any_two_shapes_are_joined_safely() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let count = if seed < 6 { seed as usize + 1 } else { random.usize(7..700) };
        let (starts, goals) = (any_shape(count, &mut random), any_shape(count, &mut random));
        let closest = closest_approach(&starts, &assigned(&starts, &goals).unwrap());
        assert!(closest > 3.0, "seed {seed}: {closest}");
    }
}

#[test]
fn matching_by_index_would_collide() {
    assert!(closest_approach(&layout(Layout::Grid, 400, 0), &text("HELLO", Plane::Flat, 400)) < 1.0);
}

#[test]
fn long_flights_are_within_two_percent_of_the_optimum() {
    assert_near_optimal(&layout(Layout::Grid, 600, 0), &text("HELLO", Plane::Flat, 600));
    assert_near_optimal(&layout(Layout::Circle, 777, 0), &text("HELLO", Plane::Upright, 777));
    assert_near_optimal(&text("2026", Plane::Upright, 2000), &text("2027", Plane::Upright, 2000));
}

#[test]
fn short_flights_are_within_two_percent_of_the_optimum() {
    let mut random = fastrand::Rng::with_seed(1);
    assert_near_optimal(&layout(Layout::Random, 2000, 1), &layout(Layout::Random, 2000, 2));
    assert_near_optimal(&layout(Layout::Grid, 700, 0), &layout(Layout::Circle, 700, 0));
    assert_near_optimal(&cloud(1001, &mut random), &cloud(1001, &mut random));
}

#[test]
fn drones_that_are_in_place_stay_there() {
    let starts = text("HELLO", Plane::Upright, 3000);
    let mut goals = starts.clone();
    fastrand::Rng::with_seed(0).shuffle(&mut goals);
    assert_eq!(assigned(&starts, &goals).unwrap(), starts);
}

#[test]
fn a_right_angle_that_is_too_tight_names_the_spacing_that_would_do() {
    let corner = |spacing: f64| assigned(&[DVec3::ZERO, DVec3::X * spacing], &[DVec3::ZERO, DVec3::Y * spacing]);
    let message = corner(4.0).unwrap_err().to_string();
    assert!(message.contains("spacing of 4 m") && message.contains("4.25 m"), "{message}");
    assert!(corner(4.25).is_ok());
}

#[test]
fn bad_points_are_refused() {
    let grid = layout(Layout::Grid, 20_000, 0);
    let heap: Vec<_> = grid.iter().map(|point| point / 1000.0).collect();
    assert!(matches!(assigned(&heap, &grid), Err(FormationError::TooTight { .. })));
    assert!(matches!(assigned(&grid[..2], &grid[..3]), Err(FormationError::WrongCount { .. })));
    assert!(matches!(assigned(&[DVec3::NAN], &[DVec3::ZERO]), Err(FormationError::OutOfRange { .. })));
    assert!(assigned(&[], &[]).unwrap().is_empty());
}

#[test]
fn planning_can_be_cancelled() {
    let (grid, progress) = (layout(Layout::Grid, 1000, 0), Progress::default());
    progress.cancel();
    assert!(matches!(assign(&grid, &grid, &Limits::default(), &progress), Err(FormationError::Cancelled(_))));
}
