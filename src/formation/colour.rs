use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::FormationError;
use crate::srgb::light_from_srgb;

/// An sRGB colour, written `#rrggbb`, `#rgb` or by a common name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Colour(pub [u8; 3]);

const NAMES: [(&str, [u8; 3]); 14] = [
    ("white", [255, 255, 255]),
    ("black", [0, 0, 0]),
    ("red", [255, 0, 0]),
    ("orange", [255, 165, 0]),
    ("gold", [255, 215, 0]),
    ("yellow", [255, 255, 0]),
    ("green", [0, 255, 0]),
    ("lime", [0, 255, 0]),
    ("cyan", [0, 255, 255]),
    ("blue", [0, 0, 255]),
    ("purple", [160, 32, 240]),
    ("violet", [238, 130, 238]),
    ("magenta", [255, 0, 255]),
    ("pink", [255, 105, 180]),
];

impl Colour {
    /// The colour of text that states none.
    pub const WARM_WHITE: Self = Self([255, 236, 204]);

    /// The same colour in the linear RGB of a drone's light.
    pub fn light(self) -> [u8; 3] {
        self.0.map(|code| light_from_srgb(f32::from(code) / 255.0))
    }
}

/// The light that is `share` of the way from one to another.
#[inline]
pub(super) fn blend(from: [u8; 3], to: [u8; 3], share: f32) -> [u8; 3] {
    let weight = (share * 256.0) as u16;
    std::array::from_fn(|c| ((u16::from(from[c]) * (256 - weight) + u16::from(to[c]) * weight + 128) >> 8) as u8)
}

impl FromStr for Colour {
    type Err = FormationError;

    fn from_str(written: &str) -> Result<Self, Self::Err> {
        let word = written.trim().to_lowercase();
        let digits: Option<Vec<u8>> =
            word.trim_start_matches('#').chars().map(|c| Some(c.to_digit(16)? as u8)).collect();
        match (NAMES.iter().find(|named| named.0 == word), digits.as_deref()) {
            (Some(named), _) => Ok(Self(named.1)),
            (_, Some(&[r, g, b])) => Ok(Self([r * 17, g * 17, b * 17])),
            (_, Some(six @ [_, _, _, _, _, _])) => Ok(Self([0, 2, 4].map(|i| six[i] * 16 + six[i + 1]))),
            _ => Err(FormationError::UnknownWord {
                found: written.into(),
                expected: "a colour such as #ff8800, white, red, orange, gold, green, cyan, blue, purple or pink",
            }),
        }
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [r, g, b] = self.0;
        match NAMES.iter().find(|named| named.1 == self.0) {
            Some(named) => f.write_str(named.0),
            None => write!(f, "#{r:02x}{g:02x}{b:02x}"),
        }
    }
}

impl TryFrom<String> for Colour {
    type Error = FormationError;

    fn try_from(written: String) -> Result<Self, Self::Error> {
        written.parse()
    }
}

impl From<Colour> for String {
    fn from(colour: Colour) -> Self {
        colour.to_string()
    }
}
