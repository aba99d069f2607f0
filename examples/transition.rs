//! Times the planning of one transition, and prints JSON.
//!
//!     cargo run --release --example transition -- FROM TO COUNT [--points]
//!
//! FROM and TO are `grid`, `circle`, `random`, `cloud`, `far-cloud`, `flat:TEXT`, or any other text, upright.
//! `--points` adds the starts and their assigned goals, for `benches/peers/planner/compare.py`.

use std::time::Instant;

use anyhow::{Result, bail};
use geoswarm::formation::{Fleet, Plane, Step, assign, no_point_files};
use geoswarm::job::Progress;
use glam::DVec3;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [from, to, count, options @ ..] = arguments.as_slice() else { bail!("usage: FROM TO COUNT [--points]") };
    let fleet = Fleet::of(count.parse()?);
    let (starts, goals) = (points(from, Fleet { seed: 1, ..fleet })?, points(to, Fleet { seed: 2, ..fleet })?);

    let began = Instant::now();
    let goal_of = assign(&starts, &goals, &fleet.limits, &Progress::default())?;
    let seconds = began.elapsed().as_secs_f64();

    let goals: Vec<_> = goal_of.iter().map(|&goal| goals[goal]).collect();
    let cost: f64 = starts.iter().zip(&goals).map(|(start, goal)| start.distance_squared(*goal)).sum();
    let mut report = serde_json::json!({ "seconds": seconds, "cost": cost });
    if options == ["--points"] {
        report["starts"] = serde_json::to_value(starts)?;
        report["goals"] = serde_json::to_value(goals)?;
    }
    println!("{report}");
    Ok(())
}

fn points(name: &str, fleet: Fleet) -> Result<Vec<DVec3>> {
    if let Ok(layout) = name.parse() {
        return Ok(Fleet { layout, ..fleet }.homes()?.into_iter().map(|home| home.with_z(10.0)).collect());
    }
    let step = match (name, name.strip_prefix("flat:")) {
        ("cloud", _) => return Ok(cloud(fleet, DVec3::ZERO)),
        ("far-cloud", _) => return Ok(cloud(fleet, DVec3::X * 5000.0)),
        (_, Some(text)) => Step { plane: Plane::Flat, ..Step::text(text) },
        (text, None) => Step::text(text),
    };
    Ok(step.formation(&fleet, &no_point_files, &Progress::default())?.positions().to_vec())
}

/// A random quarter of the cells of a cube, each with a point somewhere near its corner.
fn cloud(fleet: Fleet, corner: DVec3) -> Vec<DVec3> {
    let mut random = fastrand::Rng::with_seed(fleet.seed.into());
    let side = (4.0 * fleet.count as f64).cbrt().ceil() as usize;
    let mut cells: Vec<_> = (0..side.pow(3)).collect();
    random.shuffle(&mut cells);
    let point = |&cell: &usize| {
        let cell = DVec3::from([cell % side, cell / side % side, cell / side / side].map(|at| at as f64));
        corner + (cell * 1.5 + DVec3::new(random.f64(), random.f64(), random.f64()) * 0.5) * fleet.spacing_m
    };
    cells[..fleet.count].iter().map(point).collect()
}
