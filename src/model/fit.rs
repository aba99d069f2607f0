//! How a model is turned and sized to be a drone.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use glam::{DAffine3, DMat3, DVec3};
use serde::{Deserialize, Serialize};

use crate::camera::Bounds;

/// A model of such a width is taken to be in metres already.
const PLAUSIBLE_WIDTH_M: RangeInclusive<f64> = 0.1..=2.0;
/// An origin this many widths from its model is that of map coordinates, not a pivot, so the model is centred.
const FAR_OFF_WIDTHS: f64 = 100.0;

/// How a model is turned and sized to be a drone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Fit {
    /// How large it is drawn.
    pub size: Size,
    /// Which of the file's axes is its nose.
    pub forward: Axis,
}

/// How large a model is drawn. As text: `auto`, metres such as `0.5`, or a scale such as `0.001x`.
///
/// The drawn width is kept within [`Size::WIDTH_M`]; a number that is not positive and finite counts as `Auto`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "SizeField", into = "String")]
pub enum Size {
    /// Centred; as it is if that is 0.1 to 2 m wide, and otherwise 1 m wide.
    #[default]
    Auto,
    /// Centred, with this widest extent.
    Metres(f32),
    /// This many metres to the file's unit, about the file's origin unless that is over 100 widths away.
    Scale(f32),
}

/// One of a file's axes, written like `+z` or `-x`. Up is +Y, unless forward is along Y: then it is +Z.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Axis {
    /// `+x`
    PlusX,
    /// `-x`
    MinusX,
    /// `+y`
    PlusY,
    /// `-y`
    MinusY,
    /// `+z`, glTF's own forward.
    #[default]
    PlusZ,
    /// `-z`
    MinusZ,
}

/// Text that is no [`Size`] or [`Axis`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseFitError {
    /// It is no size.
    #[error("{0:?} is not a model size: use auto, a width from 0.001 to 1000 metres, or a scale such as 0.01x")]
    Size(String),
    /// It is no axis.
    #[error("{0:?} is not an axis: use +x, -x, +y, -y, +z or -z")]
    Axis(String),
}

impl Fit {
    pub(super) fn drone_from_model(self, bounds: Bounds) -> DAffine3 {
        let forward = self.forward.direction();
        let up = if forward.y == 0.0 { DVec3::Y } else { DVec3::Z };
        let turn = DMat3::from_cols(forward.cross(up), forward, up).transpose();
        let width = (bounds.max - bounds.min).max_element();
        let (width_m, origin) = match self.size {
            Size::Metres(metres) if metres.is_finite() && metres > 0.0 => (metres.into(), bounds.centre()),
            Size::Scale(scale) if scale.is_finite() && scale > 0.0 => {
                let far_off = bounds.centre().length() > FAR_OFF_WIDTHS * width;
                (width * f64::from(scale), if far_off { bounds.centre() } else { DVec3::ZERO })
            }
            _ => (if PLAUSIBLE_WIDTH_M.contains(&width) { width } else { 1.0 }, bounds.centre()),
        };
        let scale = width_m.clamp((*Size::WIDTH_M.start()).into(), (*Size::WIDTH_M.end()).into()) / width;
        DAffine3::from_mat3(turn * scale) * DAffine3::from_translation(-origin)
    }
}

impl Size {
    /// How wide a drone can be drawn.
    pub const WIDTH_M: RangeInclusive<f32> = 0.001..=1000.0;
}

impl FromStr for Size {
    type Err = ParseFitError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let lower = text.trim().to_lowercase();
        let number = |digits: &str| digits.trim().parse::<f32>().ok().filter(|n| n.is_finite() && *n > 0.0);
        let size = match lower.strip_suffix('x') {
            _ if lower == "auto" => Some(Self::Auto),
            Some(scale) => number(scale).map(Self::Scale),
            None => {
                let metres = number(lower.strip_suffix('m').unwrap_or(&lower));
                metres.filter(|metres| Self::WIDTH_M.contains(metres)).map(Self::Metres)
            }
        };
        size.ok_or_else(|| ParseFitError::Size(text.into()))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => f.write_str("auto"),
            Self::Metres(metres) => write!(f, "{metres} m"),
            Self::Scale(scale) => write!(f, "{scale}x"),
        }
    }
}

/// A saved file may give metres as a bare number.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a model size: auto, metres, or a scale such as \"0.01x\"")]
enum SizeField {
    Number(f32),
    Text(String),
}

impl TryFrom<SizeField> for Size {
    type Error = ParseFitError;

    fn try_from(field: SizeField) -> Result<Self, Self::Error> {
        match field {
            SizeField::Number(metres) => metres.to_string().parse(),
            SizeField::Text(text) => text.parse(),
        }
    }
}

impl From<Size> for String {
    fn from(size: Size) -> Self {
        size.to_string()
    }
}

impl Axis {
    /// Every axis, for a menu.
    pub const ALL: [Self; 6] = [Self::PlusX, Self::MinusX, Self::PlusY, Self::MinusY, Self::PlusZ, Self::MinusZ];

    fn direction(self) -> DVec3 {
        [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z][self as usize]
    }

    fn name(self) -> &'static str {
        ["+x", "-x", "+y", "-y", "+z", "-z"][self as usize]
    }
}

impl FromStr for Axis {
    type Err = ParseFitError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let lower = text.trim().to_lowercase();
        let named = |axis: &Self| lower == axis.name() || lower == axis.name().trim_start_matches('+');
        Self::ALL.into_iter().find(named).ok_or_else(|| ParseFitError::Axis(text.into()))
    }
}

impl fmt::Display for Axis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl TryFrom<String> for Axis {
    type Error = ParseFitError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Axis> for String {
    fn from(axis: Axis) -> Self {
        axis.to_string()
    }
}
