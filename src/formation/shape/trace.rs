//! From a picture to drones: how many to use, whether as lines or a fill, and how large.

use std::cell::LazyCell;

use glam::DVec3;

use super::Formation;
use super::dots::Dots;
use super::fill::Fill;
use super::lines::LineDrawing;
use super::picture::Picture;
use crate::formation::fleet::WAITING_HEIGHT_M;
use crate::formation::{Colour, Fleet, Plane, Step};
use crate::job::{Cancelled, Progress};

/// A shape that is too tall by less than this factor gives up some drones to fit.
const NEARLY_FITS: f64 = 1.06;
/// With more rows than this in a stroke, lines are not worth trying.
const ALWAYS_FILLED_ROWS: f32 = 12.0;

/// Draws a picture with as many drones as the step's size has room for, centred on the origin.
pub(super) fn trace(
    step: &Step,
    picture: &Picture,
    fleet: &Fleet,
    progress: &Progress,
) -> Result<Formation, Cancelled> {
    let (fill, lines) = (Fill::of(picture), LazyCell::new(|| LineDrawing::of(picture)));
    // The tallest that a shape can be, and stay under the ceiling.
    let headroom_m = fleet.limits.ceiling_m() - WAITING_HEIGHT_M;
    let height_m = |dots: &Dots| f64::from(dots.extent().y) * fleet.spacing_m / dots.least_gap();
    // Lines are the most legible, so they are used while they stay low, or a fill would be too coarse.
    let draw = |count: usize| {
        if !picture.is_photo() && !fill.is_grainy() && fill.rows_in_stroke(count) < ALWAYS_FILLED_ROWS {
            let dots = lines.dots(count, progress)?;
            if height_m(&dots) <= headroom_m || !fill.is_legible(count) {
                return Ok(dots);
            }
        }
        fill.dots(count, progress)
    };

    let most_in_square = |size_m: f64| (1.2 * (size_m / fleet.spacing_m + 1.0).powi(2)) as usize;
    let mut count = fleet.count.min(step.size_m.map_or(usize::MAX, most_in_square));
    let (dots, metres_per_pixel) = loop {
        let dots = draw(count)?;
        let (extent, least_scale) = (dots.extent().as_dvec2(), fleet.spacing_m / dots.least_gap());
        let scale = match (step.size_m, step.plane, step.height_m) {
            _ if dots.len() < 2 => break (dots, 0.0),
            (Some(size_m), ..) => size_m / extent.max_element(),
            (None, Plane::Upright, None) if height_m(&dots) < NEARLY_FITS * headroom_m => {
                least_scale.min(headroom_m / extent.y)
            }
            _ => least_scale,
        };
        if scale >= least_scale {
            break (dots, scale);
        }
        count = ((dots.len() as f64 * (scale / least_scale).min(0.99)) as usize).max(1);
    };

    let middle = dots.middle().as_dvec2();
    Ok(Formation::new(dots.points().iter().map(|&dot| {
        let (right, down) = ((dot.as_dvec2() - middle) * metres_per_pixel).into();
        let position = match step.plane {
            Plane::Upright => DVec3::new(0.0, -right, -down),
            Plane::Flat => DVec3::new(-down, -right, 0.0),
        };
        (position, picture.colour_at(dot).unwrap_or(Colour::WARM_WHITE).light())
    })))
}
