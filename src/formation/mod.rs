//! Formations, and collision-free flights between them, in the axes of a [`crate::show::Show`].
//!
//! A [`Fleet`] says how many drones there are and what they may do. A [`Flight`] is their plan: it
//! cruises, goes wherever it is sent, or flies the [`Step`]s of a [`Storyboard`].
//!
//! ```
//! use geoswarm::formation::{Fleet, Step, Storyboard, no_point_files};
//! use geoswarm::job::Progress;
//!
//! let storyboard = Storyboard { fleet: Fleet::of(100), steps: vec![Step::text("HELLO")] };
//! let show = storyboard.plan(&no_point_files, &Progress::default())?;
//! let formed_s = show.cues[0].time_s;
//! assert!(show.tracks.iter().all(|track| track.path.position_at(formed_s).unwrap().z > 5.0));
//! # Ok::<(), geoswarm::formation::FormationError>(())
//! ```

mod colour;
mod cruise;
mod error;
mod fleet;
mod flight;
mod layout;
mod leg;
mod lighting;
mod pace;
mod places;
mod plan_cache;
mod shape;
mod step;
mod storyboard;
mod transition;

pub use crate::show::Limits;
pub use colour::Colour;
pub use error::FormationError;
pub use fleet::Fleet;
pub use flight::{Flight, Moment, Target};
pub use layout::Layout;
pub use places::Formation;
pub use shape::{FontFace, MAX_TEXT_CHARS, Points, ReadPoints, no_point_files, system_fonts_for};
pub use step::{Plane, Shape, Step};
pub use storyboard::Storyboard;
pub use transition::assign;

use glam::DVec3;

use crate::camera::Bounds;

/// The box around some points; without any, it is inside out.
fn bounds(points: impl IntoIterator<Item = DVec3>) -> Bounds {
    Bounds::around(points).unwrap_or(Bounds { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY })
}

/// Reads an enum's variant by the name that it has in a saved file, in upper or lower case.
fn parse_word<T: serde::de::DeserializeOwned>(word: &str, expected: &'static str) -> Result<T, FormationError> {
    let variant = serde_json::from_value(word.trim().to_lowercase().into());
    variant.map_err(|_| FormationError::UnknownWord { found: word.into(), expected })
}
