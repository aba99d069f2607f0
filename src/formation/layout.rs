use std::f64::consts::{PI, TAU};
use std::str::FromStr;

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::{FormationError, parse_word};

/// How drones stand before they form anything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    /// Rows in a square, from the audience's front left.
    #[default]
    Grid,
    /// A disc of concentric rings.
    Circle,
    /// Scattered over a square.
    Random,
}

impl FromStr for Layout {
    type Err = FormationError;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        parse_word(word, "grid, circle or random")
    }
}

impl Layout {
    /// Points around the origin, at least 1 apart.
    pub(super) fn points(self, count: usize, seed: u32) -> Vec<DVec2> {
        match self {
            Self::Grid => grid(count),
            Self::Circle => rings(count),
            Self::Random => scattered(count, seed),
        }
    }
}

fn columns(count: usize) -> usize {
    ((count as f64).sqrt().ceil() as usize).max(1)
}

fn grid(count: usize) -> Vec<DVec2> {
    let columns = columns(count);
    let middle = DVec2::new(count.div_ceil(columns) as f64 - 1.0, columns as f64 - 1.0) / 2.0;
    (0..count).map(|i| DVec2::new((i / columns) as f64 - middle.x, middle.y - (i % columns) as f64)).collect()
}

fn rings(count: usize) -> Vec<DVec2> {
    // Slightly wide, so that six fit the first ring however sines are rounded.
    let radius = |ring: usize| ring as f64 * 1.001;
    let room = |ring: usize| if ring == 0 { 1 } else { (PI / (0.5 / radius(ring)).asin()) as usize };
    let (mut rings, mut room_left) = (0, 0);
    while room_left < count {
        room_left += room(rings);
        rings += 1;
    }
    // Every ring shares the spare room, so that the outermost is as complete as the others.
    let mut points = Vec::with_capacity(count);
    for ring in 0..rings {
        let here = ((count - points.len()) as f64 * room(ring) as f64 / room_left as f64).round() as usize;
        points.extend((0..here).map(|i| DVec2::from_angle(TAU * i as f64 / here as f64) * radius(ring)));
        room_left -= room(ring);
    }
    points
}

/// Starts from a wide grid, and lets each point jump about in its cell wherever its neighbours leave room.
fn scattered(count: usize, seed: u32) -> Vec<DVec2> {
    const CELL: f64 = 1.6;
    let mut random = fastrand::Rng::with_seed(seed.into());
    let (cells, columns) = (grid(count), columns(count));
    let mut points: Vec<_> = cells.iter().map(|&cell| cell * CELL).collect();
    for i in (0..4).flat_map(|_| 0..count) {
        let jump = (cells[i] + DVec2::new(random.f64(), random.f64()) - 0.5) * CELL;
        let rows = [i.saturating_sub(columns), i, i + columns];
        let mut neighbours = rows.into_iter().flat_map(|j| j.saturating_sub(1)..(j + 2).min(count));
        if neighbours.all(|j| j == i || points[j].distance_squared(jump) > 1.002) {
            points[i] = jump;
        }
    }
    points
}
