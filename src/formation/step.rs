use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::fleet::MIN_HEIGHT_M;
use super::{Colour, FormationError, MAX_TEXT_CHARS, parse_word};

const DEFAULT_HOLD_S: f64 = 10.0;

/// What a step forms.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// Text in any script, on one line or several.
    Text(String),
    /// A PNG, JPEG, WebP or SVG logo.
    Image(PathBuf),
    /// A file of coloured points, read by a [`super::ReadPoints`].
    Points(PathBuf),
}

/// How text or a picture is held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Plane {
    /// Standing, to be read from the audience.
    #[default]
    Upright,
    /// Lying with its top away from the audience, to be read from above.
    Flat,
}

impl FromStr for Plane {
    type Err = FormationError;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        parse_word(word, "upright or flat")
    }
}

/// One formation of a storyboard. Written, its shape is one of the keys `text`, `image` and `points`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(into = "WrittenStep")]
pub struct Step {
    /// What it forms.
    pub shape: Shape,
    /// The show time at which it stands formed. Without, it follows the step before as soon as it can.
    pub at_s: Option<f64>,
    /// How long it stands. It stands longer if the next step is pinned to a later time.
    pub hold_s: f64,
    /// One colour for all of it. Without, text is warm white and other shapes keep their own.
    pub colour: Option<Colour>,
    /// Its longest side. Without, it is as large as the fleet needs and the altitude limit allows.
    /// Drones that it has no room for stay dark.
    pub size_m: Option<f64>,
    /// The height of its lowest drone. Without, 30 m, or less if that keeps its top under 150 m.
    pub height_m: Option<f64>,
    /// How far it is turned from facing the audience, in degrees clockwise from above.
    pub facing_deg: f64,
    /// How text or a picture is held.
    pub plane: Plane,
    /// A font file for text, in place of Inter Bold.
    pub font: Option<PathBuf>,
}

impl Step {
    /// The latest time that a step can be pinned to.
    pub(crate) const LATEST_S: f64 = 86_400.0;

    /// A shape with every setting at its default.
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            at_s: None,
            hold_s: DEFAULT_HOLD_S,
            colour: None,
            size_m: None,
            height_m: None,
            facing_deg: 0.0,
            plane: Plane::Upright,
            font: None,
        }
    }

    /// Text with every setting at its default.
    pub fn text(text: impl Into<String>) -> Self {
        Self::new(Shape::Text(text.into()))
    }

    /// What a list or timeline calls it: its text on one line, or its file's name.
    pub fn name(&self) -> String {
        match &self.shape {
            Shape::Text(text) => text.split_whitespace().collect::<Vec<_>>().join(" "),
            Shape::Image(path) | Shape::Points(path) => path.file_name().unwrap_or_default().to_string_lossy().into(),
        }
    }

    /// The files that it names, for whoever makes them relative or absolute.
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let shape = match &mut self.shape {
            Shape::Text(_) => None,
            Shape::Image(path) | Shape::Points(path) => Some(path),
        };
        shape.into_iter().chain(&mut self.font)
    }

    /// Checks every setting, without opening any file.
    pub fn validate(&self) -> Result<(), FormationError> {
        let within = FormationError::unless_within;
        if let Shape::Text(text) = &self.shape {
            if text.trim().is_empty() {
                return Err(FormationError::BlankText);
            }
            within("the number of characters", text.chars().count() as f64, 1.0..=MAX_TEXT_CHARS as f64)?;
        }
        self.at_s.map_or(Ok(()), |at_s| within("at_s", at_s, 0.0..=Self::LATEST_S))?;
        within("hold time", self.hold_s, 0.0..=3600.0)?;
        self.size_m.map_or(Ok(()), |size_m| within("size", size_m, 1.0..=100_000.0))?;
        self.height_m.map_or(Ok(()), |height_m| within("height", height_m, MIN_HEIGHT_M..=10_000.0))?;
        within("facing", self.facing_deg, -360.0..=360.0)
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenStep {
    text: Option<String>,
    image: Option<PathBuf>,
    points: Option<PathBuf>,
    at_s: Option<f64>,
    hold_s: Option<f64>,
    #[serde(alias = "color")]
    colour: Option<Colour>,
    size_m: Option<f64>,
    height_m: Option<f64>,
    facing_deg: Option<f64>,
    plane: Option<Plane>,
    font: Option<PathBuf>,
}

// With serde's `try_from`, a mistake in any step would be reported at the line of the first.
impl<'de> Deserialize<'de> for Step {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(StepVisitor)
    }
}

struct StepVisitor;

impl<'de> Visitor<'de> for StepVisitor {
    type Value = Step;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a step")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Step, A::Error> {
        WrittenStep::deserialize(MapAccessDeserializer::new(map))?.try_into().map_err(A::Error::custom)
    }
}

impl TryFrom<WrittenStep> for Step {
    type Error = FormationError;

    fn try_from(written: WrittenStep) -> Result<Self, Self::Error> {
        let shape = match (written.text, written.image, written.points) {
            (Some(text), None, None) => Shape::Text(text),
            (None, Some(path), None) => Shape::Image(path),
            (None, None, Some(path)) => Shape::Points(path),
            _ => return Err(FormationError::NotOneShape),
        };
        let step = Self {
            shape,
            at_s: written.at_s,
            hold_s: written.hold_s.unwrap_or(DEFAULT_HOLD_S),
            colour: written.colour,
            size_m: written.size_m,
            height_m: written.height_m,
            facing_deg: written.facing_deg.unwrap_or_default(),
            plane: written.plane.unwrap_or_default(),
            font: written.font,
        };
        step.validate().map(|()| step)
    }
}

impl From<Step> for WrittenStep {
    fn from(step: Step) -> Self {
        let settings = Self {
            at_s: step.at_s,
            hold_s: Some(step.hold_s),
            colour: step.colour,
            size_m: step.size_m,
            height_m: step.height_m,
            facing_deg: Some(step.facing_deg).filter(|&facing_deg| facing_deg != 0.0),
            plane: Some(step.plane).filter(|&plane| plane != Plane::default()),
            font: step.font,
            ..Self::default()
        };
        match step.shape {
            Shape::Text(text) => Self { text: Some(text), ..settings },
            Shape::Image(path) => Self { image: Some(path), ..settings },
            Shape::Points(path) => Self { points: Some(path), ..settings },
        }
    }
}
