//! From a picture to drones: how many to use, whether as lines or a fill, and how large.

use std::cell::LazyCell;

use glam::DVec3;

use super::Formation;
use super::dots::Dots;
use super::fill::Fill;
use super::likeness::Likeness;
use super::lines::{LineDrawing, Pen};
use super::picture::Picture;
use crate::formation::fleet::WAITING_HEIGHT_M;
use crate::formation::{Colour, Fleet, Plane, Step};
use crate::job::{Cancelled, Progress};

/// In any fleet, a shape that is too tall by less than this factor gives up some drones to fit.
const NEARLY_FITS: f64 = 1.06;
/// With more rows than this in a stroke, lines are not worth trying.
const ALWAYS_FILLED_ROWS: f32 = 12.0;
/// Up to this fleet, a shape leaves drones dark rather than reach above the ceiling.
const MAX_FITTED_FLEET: usize = 5_000;
/// The blur through which drawings are judged, in pitches of the fill.
const BLUR: f32 = 0.45;

/// Dots in a picture, and the metres that a pixel becomes.
type Drawing = (Dots, f64);

/// Draws a picture with as many drones as the step's size has room for, centred on the origin.
pub(super) fn trace(
    step: &Step,
    picture: &Picture,
    fleet: &Fleet,
    progress: &Progress,
) -> Result<Formation, Cancelled> {
    let (fill, lines) = (Fill::of(picture), LazyCell::new(|| LineDrawing::of(picture)));
    let room = Room { step, fleet };
    let may_be_lines = |count| !fill.is_grainy() && fill.rows_in_stroke(count) < ALWAYS_FILLED_ROWS;
    let (dots, metres_per_pixel) = if picture.is_logo() {
        let filled = room.fit(|count| fill.dots(count, progress))?;
        let (count, mut drawings) = (filled.0.len().max(1), vec![filled]);
        for pen in [Pen::CentreLine, Pen::Outline].into_iter().filter(|_| may_be_lines(count)) {
            drawings.push(room.fit(|count| lines.dots(pen, count, progress))?);
        }
        let likeness = LazyCell::new(|| Likeness::to(picture, BLUR * fill.pitch(count)));
        let is_better = |a: &Drawing, b: &Drawing| likeness.of(a.0.points()) > likeness.of(b.0.points());
        drawings
            .into_iter()
            .reduce(|best, next| if is_better(&next, &best) { next } else { best })
            .expect("there is a fill")
    } else {
        // Letters are most legible as lines, so those are used while they stay low, or a fill would be too coarse.
        room.fit(|count| {
            if may_be_lines(count) {
                let dots = lines.dots(Pen::CentreLine, count, progress)?;
                if room.height_m(&dots) <= room.headroom_m() || !fill.is_legible(count) {
                    return Ok(dots);
                }
            }
            fill.dots(count, progress)
        })?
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

/// The space that a step gives its shape.
#[derive(Clone, Copy)]
struct Room<'a> {
    step: &'a Step,
    fleet: &'a Fleet,
}

impl Room<'_> {
    /// The tallest that a shape can be, and stay under the ceiling.
    fn headroom_m(&self) -> f64 {
        self.fleet.limits.ceiling_m() - WAITING_HEIGHT_M
    }

    fn height_m(&self, dots: &Dots) -> f64 {
        f64::from(dots.extent().y) * self.fleet.spacing_m / dots.least_gap()
    }

    /// What `draw` makes of as many drones as fit.
    fn fit(&self, draw: impl Fn(usize) -> Result<Dots, Cancelled>) -> Result<Drawing, Cancelled> {
        let (Self { step, fleet }, headroom_m) = (*self, self.headroom_m());
        let most_in_square = |size_m: f64| (1.2 * (size_m / fleet.spacing_m + 1.0).powi(2)) as usize;
        let mut count = fleet.count.min(step.size_m.map_or(usize::MAX, most_in_square));
        loop {
            let dots = draw(count)?;
            let (extent, least_scale) = (dots.extent().as_dvec2(), fleet.spacing_m / dots.least_gap());
            let keeps_low = (fleet.count <= MAX_FITTED_FLEET && headroom_m > fleet.spacing_m)
                || self.height_m(&dots) < NEARLY_FITS * headroom_m;
            let scale = match (step.size_m, step.plane, step.height_m) {
                _ if dots.len() < 2 => return Ok((dots, 0.0)),
                (Some(size_m), ..) => size_m / extent.max_element(),
                (None, Plane::Upright, None) if keeps_low => least_scale.min(headroom_m / extent.y),
                _ => least_scale,
            };
            if scale >= least_scale {
                return Ok((dots, scale));
            }
            count = ((dots.len() as f64 * (scale / least_scale).min(0.99)) as usize).max(1);
        }
    }
}
