//! Layouts, shapes, transitions, storyboards and live flights.

mod flights;
mod shapes;
mod storyboards;
mod transitions;

use geoswarm::formation::{Fleet, Formation, FormationError, Step, no_point_files};
use geoswarm::job::Progress;
use glam::DVec3;

fn form(step: &Step, count: usize) -> Result<Formation, FormationError> {
    step.formation(&Fleet::of(count), &no_point_files, &Progress::default())
}

fn lit(formation: &Formation) -> Vec<DVec3> {
    let points = formation.positions().iter().zip(formation.lights());
    points.filter(|(_, light)| **light != [0; 3]).map(|(position, _)| *position).collect()
}

fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(|i| (0..i).map(move |j| (i, j)))
}

fn least_distance(points: &[DVec3]) -> f64 {
    pairs(points.len()).map(|(i, j)| points[i].distance_squared(points[j])).fold(f64::INFINITY, f64::min).sqrt()
}

/// The closest that any two drones come on straight flights at a shared pace, over every pair:
/// the distance from the origin to the segment that their difference follows.
fn closest_approach(starts: &[DVec3], goals: &[DVec3]) -> f64 {
    let approach = |(i, j): (usize, usize)| {
        let (a, b) = (starts[i] - starts[j], goals[i] - goals[j]);
        let passes_between = a.dot(a - b) > 0.0 && b.dot(b - a) > 0.0;
        if passes_between { a.cross(b).length() / a.distance(b) } else { a.length().min(b.length()) }
    };
    pairs(starts.len()).map(approach).fold(f64::INFINITY, f64::min)
}

fn bounds(points: &[DVec3]) -> (DVec3, DVec3) {
    let corner = |pick| points.iter().copied().reduce(pick).unwrap();
    (corner(DVec3::min as fn(DVec3, DVec3) -> DVec3), corner(DVec3::max))
}
