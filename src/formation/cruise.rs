//! The idle motion of a layout: two swells that cross, under a drifting band of colour.
//!
//! Drones only rise and fall, so they stay as far apart as their homes are.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec2};

use super::colour::blend;
use super::{Bounds, Colour, Limits, bounds};

/// The height of the deepest trough.
const TROUGH_M: f64 = 24.0;
const COLOUR_CYCLE_S: f64 = 48.0;
/// A loop of hues that stay vivid when neighbours are mixed.
const PALETTE: [[u8; 3]; 8] = [
    [0, 255, 200],
    [0, 190, 255],
    [50, 100, 255],
    [160, 60, 255],
    [255, 40, 200],
    [255, 70, 90],
    [255, 150, 20],
    [255, 225, 60],
];

struct Swell {
    /// Waves along each axis, over the layout's width.
    waves: DVec2,
    /// Its part of the whole height.
    weight: f64,
    /// Its angular rate relative to the other's, at most 1.
    rate: f64,
}

const SWELLS: [Swell; 2] = [
    Swell { waves: DVec2::new(0.35, 1.1), weight: 0.7, rate: 1.0 },
    Swell { waves: DVec2::new(0.9, -0.5), weight: 0.3, rate: 0.77 },
];

#[derive(Clone, Copy, Debug)]
struct Slot {
    home: Vec2,
    /// In 256ths of a turn, so that one small table a frame serves every drone.
    phases: [u8; 2],
    hue: u8,
}

#[derive(Debug)]
pub(super) struct Cruise {
    slots: Arc<[Slot]>,
    amplitude_m: f64,
    radians_per_s: f64,
    pub bounds: Bounds,
}

impl Cruise {
    /// Drone `i` cruises above `homes[i]`; how it moves depends on that place, not on `i`.
    pub fn above(homes: &[DVec3], limits: &Limits) -> Self {
        // Rounded first, so that a cruise rebuilt from its own positions is the same cruise.
        let homes = homes.iter().map(|home| home.truncate().as_vec2());
        let Bounds { min, max } = bounds(homes.clone().map(|home| home.as_dvec2().extend(0.0)));
        let width_m = (max - min).max_element().max(20.0);
        let turn = |turns: f64| (turns * 256.0).round() as i64 as u8;
        let slot = |home: Vec2| {
            let across = home.as_dvec2() / width_m;
            let phases = SWELLS.map(|swell| turn(across.dot(swell.waves)));
            Slot { home, phases, hue: turn(across.dot(DVec2::new(0.15, -0.5))) }
        };
        // Speed is at most amplitude * rate. Acceleration is at most speed * rate, plus speed / 1 s while braking.
        let speed = 0.9 * limits.max_speed_up.min(limits.max_speed_down).min(limits.max_acceleration() / 1.5);
        let amplitude_m = (width_m * 0.12).min(20.0);
        Self {
            slots: homes.map(slot).collect(),
            amplitude_m,
            radians_per_s: (speed / amplitude_m).min(0.4),
            bounds: Bounds { min: min.with_z(TROUGH_M), max: max.with_z(TROUGH_M + 2.0 * amplitude_m) },
        }
    }

    /// For how long a cubic stays within 0.1 mm of the highest swell, and an even fade near its colours.
    pub fn longest_cubic_s(&self) -> f64 {
        (0.3 / self.radians_per_s).min(COLOUR_CYCLE_S / 32.0)
    }

    pub fn swells_at(&self, time_s: f64) -> Swells {
        let heights_m = SWELLS.map(|swell| {
            let angle = self.radians_per_s * swell.rate * time_s;
            let height =
                |step| TROUGH_M / 2.0 + self.amplitude_m * swell.weight * (1.0 + (TAU * turns(step) + angle).sin());
            std::array::from_fn(height)
        });
        Swells { slots: self.slots.clone(), heights_m: Box::new(heights_m) }
    }

    pub fn hues_at(&self, time_s: f64) -> Hues {
        let palette = PALETTE.map(|colour| Colour(colour).light());
        let lights = std::array::from_fn(|step| {
            let along = (turns(step) + time_s / COLOUR_CYCLE_S + 0.4).rem_euclid(1.0) * PALETTE.len() as f64;
            let [from, to] = [0, 1].map(|next| palette[(along as usize + next) % PALETTE.len()]);
            blend(from, to, along.fract() as f32)
        });
        Hues { slots: self.slots.clone(), lights: Box::new(lights) }
    }
}

fn turns(step: usize) -> f64 {
    step as f64 / 256.0
}

/// A cruise's heights at one moment.
pub(super) struct Swells {
    slots: Arc<[Slot]>,
    heights_m: Box<[[f64; 256]; 2]>,
}

impl Swells {
    #[inline]
    pub fn position(&self, drone: usize) -> DVec3 {
        let Slot { home, phases, .. } = self.slots[drone];
        home.as_dvec2().extend(self.heights_m[0][usize::from(phases[0])] + self.heights_m[1][usize::from(phases[1])])
    }
}

/// A cruise's colours at one moment.
pub(super) struct Hues {
    slots: Arc<[Slot]>,
    lights: Box<[[u8; 3]; 256]>,
}

impl Hues {
    #[inline]
    pub fn light(&self, drone: usize) -> [u8; 3] {
        self.lights[usize::from(self.slots[drone].hue)]
    }
}
