//! Turns text, pictures and lists of points into places for a fleet.

mod bitmap;
mod centre_lines;
mod contour;
mod darkness;
mod dots;
mod fill;
mod glyphs;
mod likeness;
mod lines;
mod logo;
mod picture;
mod skeleton;
mod stroke;
mod svg;
mod text;
mod trace;

use std::error::Error;
use std::path::Path;

use glam::{DQuat, DVec3};

pub use glyphs::FontFace;
pub use text::{MAX_TEXT_CHARS, system_fonts_for};

use super::fleet::{MIN_HEIGHT_M, WAITING_HEIGHT_M};
use super::transition::{check_coordinates, spacing_m};
use super::{Fleet, Formation, FormationError, Layout, Shape, Step};
use crate::camera::Bounds;
use crate::files;
use crate::job::Progress;
use trace::trace;

/// The largest picture or font file that is read.
const MAX_FILE_BYTES: u64 = 128 << 20;

const USUAL_HEIGHT_M: f64 = 30.0;

/// Positions in the show's axes, each with a linear colour.
pub type Points = Vec<(DVec3, [u8; 3])>;

/// Reads the file of a [`Shape::Points`]. Its errors are shown as they are, so they should name the file.
pub type ReadPoints<'a> = &'a dyn Fn(&Path) -> Result<Points, Box<dyn Error + Send + Sync>>;

/// The [`ReadPoints`] for steps that are all text or pictures: it refuses every file.
pub fn no_point_files(path: &Path) -> Result<Points, Box<dyn Error + Send + Sync>> {
    Err(format!("{}: files of points cannot be read here", path.display()).into())
}

/// Adds a low, dark grid behind the shape, for the rest of the fleet.
fn with_surplus_parked(shape: &Formation, fleet: &Fleet) -> Formation {
    let Bounds { min, max } = shape.bounds();
    let grid = Layout::Grid.points(fleet.count - shape.positions.len(), 0);
    let front = grid.first().map_or(0.0, |first| first.x);
    let centre = DVec3::new(max.x + (3.0 - front) * fleet.spacing_m, min.midpoint(max).y, min.z.min(WAITING_HEIGHT_M));
    let parked = grid.iter().map(|cell| (centre + cell.extend(0.0) * fleet.spacing_m, [0; 3]));
    Formation::new(shape.positions.iter().copied().zip(shape.lights.iter().copied()).chain(parked))
}

impl Step {
    /// Where the fleet stands for this step. Slow for large fleets.
    pub fn formation(
        &self,
        fleet: &Fleet,
        read_points: ReadPoints<'_>,
        progress: &Progress,
    ) -> Result<Formation, FormationError> {
        fleet.validate()?;
        self.validate()?;
        progress.begin("Drawing the shape", 1);
        let pixels = (fleet.count as f32 * 40.0).clamp(3e5, 4e6);
        let (mut shape, height_m) = match &self.shape {
            Shape::Text(text) => {
                (trace(self, &text::picture(text, self.font.as_deref(), pixels)?, fleet, progress)?, None)
            }
            Shape::Image(path) => (trace(self, &logo::picture(path, pixels)?, fleet, progress)?, None),
            Shape::Points(path) => {
                let shape = self.listed(path, fleet, read_points, progress)?;
                let own_height_m = Some(shape.bounds().min.z).filter(|&lowest_m| lowest_m >= MIN_HEIGHT_M);
                (shape, own_height_m)
            }
        };
        let Bounds { min, max } = shape.bounds();
        let room_m = fleet.limits.ceiling_m() - (max.z - min.z);
        let usual_m = if room_m > WAITING_HEIGHT_M - 1e-6 { room_m.min(USUAL_HEIGHT_M) } else { USUAL_HEIGHT_M };
        let lift_m = self.height_m.or(height_m).unwrap_or(usual_m) - min.z;
        shape = shape.moved(|position| position.with_z(position.z + lift_m));
        if let Some(colour) = self.colour {
            shape.lights = vec![colour.light(); shape.lights.len()].into();
        }
        let turn = DQuat::from_rotation_z(-self.facing_deg.to_radians());
        Ok(with_surplus_parked(&shape, fleet).moved(|position| turn * position))
    }

    fn listed(
        &self,
        path: &Path,
        fleet: &Fleet,
        read_points: ReadPoints<'_>,
        progress: &Progress,
    ) -> Result<Formation, FormationError> {
        let in_file = |error| FormationError::InPoints { path: path.to_owned(), cause: Box::new(error) };
        let mut shape = Formation::new(read_points(path).map_err(FormationError::Points)?);
        if !(1..=fleet.count).contains(&shape.positions.len()) {
            return Err(in_file(FormationError::WrongCount { points: shape.positions.len(), drones: fleet.count }));
        }
        check_coordinates(&shape.positions).map_err(in_file)?;
        let Bounds { min, max } = shape.bounds();
        if let Some(size_m) = self.size_m
            && min != max
        {
            let base = min.midpoint(max).with_z(min.z);
            shape = shape.moved(|position| base + (position - base) * size_m / (max - min).max_element());
        }
        fleet.limits.allow_spacing(spacing_m(&shape.positions, &fleet.limits, progress)?).map_err(in_file)?;
        Ok(shape)
    }
}

fn read_file(path: &Path) -> Result<Vec<u8>, FormationError> {
    let read = files::open(path).and_then(|file| files::read_up_to(file, MAX_FILE_BYTES + 1));
    let bytes = read.map_err(|error| FormationError::in_file(path, error))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(FormationError::in_file(path, format!("larger than {} MB", MAX_FILE_BYTES >> 20)));
    }
    Ok(bytes)
}
