use std::ops::RangeInclusive;
use std::path::PathBuf;

use crate::job::Cancelled;

/// Why a formation cannot be made or flown.
#[derive(Debug, thiserror::Error)]
pub enum FormationError {
    /// A number is outside its range.
    #[error("{name} must be from {} to {}, not {value}", range.start(), range.end())]
    OutOfRange {
        /// What the number is.
        name: &'static str,
        /// What was given.
        value: f64,
        /// What is allowed.
        range: RangeInclusive<f64>,
    },
    /// Drones would stand closer than they may fly.
    #[error(
        "a spacing of {spacing_m} m cannot keep drones {min_distance_m} m apart; \
         {least_m:.2} m would do, and {direct_m:.2} m lets them fly straight"
    )]
    TooTight {
        /// The least distance between the points that were asked for.
        spacing_m: f64,
        /// The limit.
        min_distance_m: f64,
        /// The least spacing that can be flown.
        least_m: f64,
        /// The least spacing that never needs to spread out first.
        direct_m: f64,
    },
    /// A formation does not have a point for each drone.
    #[error("the formation has {points} points, but the fleet has {drones}")]
    WrongCount {
        /// How many points there are.
        points: usize,
        /// How many drones there are.
        drones: usize,
    },
    /// The text has nothing to draw.
    #[error("the text is blank")]
    BlankText,
    /// No font has an outline for a character.
    #[error("no installed font can draw {character:?} (U+{:04X}); install or choose one that can", *character as u32)]
    NoFont {
        /// The first such character.
        character: char,
    },
    /// A picture, font or file of points cannot be used.
    #[error("{}: {problem}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
    },
    /// The points of a file cannot be flown.
    #[error("{}: {cause}", path.display())]
    InPoints {
        /// The file.
        path: PathBuf,
        /// What is wrong with its points.
        cause: Box<FormationError>,
    },
    /// A file of points could not be read.
    #[error(transparent)]
    Points(Box<dyn std::error::Error + Send + Sync>),
    /// A word is not one of those that a setting takes.
    #[error("{found:?} is not {expected}")]
    UnknownWord {
        /// What was given.
        found: String,
        /// What is allowed.
        expected: &'static str,
    },
    /// A step is pinned to a time at which the drones cannot be there yet.
    #[error("it cannot stand formed at {at_s} s; the earliest time is {earliest_s} s")]
    TooEarly {
        /// What was asked for.
        at_s: f64,
        /// The earliest that can be met, with the steps before it as they are.
        earliest_s: f64,
    },
    /// A step names no shape, or several.
    #[error("a step needs exactly one of text, image and points")]
    NotOneShape,
    /// One step of a storyboard is at fault.
    #[error("step {number}: {cause}")]
    Step {
        /// Counted from 1.
        number: usize,
        /// What is wrong with it.
        cause: Box<FormationError>,
    },
    /// The work was cancelled.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl FormationError {
    /// How far apart a file's points are, if that is what is wrong.
    pub(crate) fn tight_points_m(&self) -> Option<f64> {
        match self {
            Self::Step { cause, .. } => cause.tight_points_m(),
            Self::InPoints { cause, .. } if let Self::TooTight { spacing_m, .. } = **cause => Some(spacing_m),
            _ => None,
        }
    }

    pub(super) fn unless_within(name: &'static str, value: f64, range: RangeInclusive<f64>) -> Result<(), Self> {
        if range.contains(&value) { Ok(()) } else { Err(Self::OutOfRange { name, value, range }) }
    }

    pub(super) fn in_file(path: &std::path::Path, problem: impl ToString) -> Self {
        Self::File { path: path.to_owned(), problem: problem.to_string() }
    }

    pub(super) fn in_step(self, index: usize) -> Self {
        match self {
            Self::Cancelled(_) => self,
            cause => Self::Step { number: index + 1, cause: Box::new(cause) },
        }
    }
}
