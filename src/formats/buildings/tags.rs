//! Heights from a feature's properties, by OpenStreetMap's keys and those of common exports.

use geojson::{JsonObject, JsonValue};

use super::HeightSource;
use crate::formats::words::{length, number};

/// What a floor counts for where no height is given.
pub const FLOOR_HEIGHT_M: f64 = 3.0;
/// The height of a building with neither height nor floor count.
pub const DEFAULT_HEIGHT_M: f64 = 9.0;
/// A greater height is taken for a mistake.
const MAX_HEIGHT_M: f64 = 2_000.0;

const HEIGHT: &[&str] = &["height", "building:height", "render_height", "height_m"];
const FLOORS: &[&str] = &["building:levels", "building_levels", "levels", "num_floors", "floors"];
const MIN_HEIGHT: &[&str] = &["min_height", "building:min_height", "render_min_height", "minheight"];
const MIN_FLOOR: &[&str] = &["building:min_level", "min_level", "min_floor"];

pub(super) struct TaggedHeights {
    pub roof_m: f64,
    pub underside_m: f64,
    pub source: HeightSource,
    /// A value that was passed over, quoted.
    pub unreadable: Option<String>,
}

pub(super) struct Tags(JsonObject);

impl Tags {
    /// Some converters keep the tags in an object of their own.
    pub fn of(mut properties: JsonObject) -> Self {
        if let Some(JsonValue::Object(tags)) = properties.remove("tags") {
            properties.extend(tags);
        }
        Self(properties)
    }

    /// The first of these keys that has a value, in any letter case.
    pub fn text(&self, keys: &[&str]) -> Option<String> {
        let values = keys.iter().flat_map(|key| self.0.iter().filter(|(own, _)| own.trim().eq_ignore_ascii_case(key)));
        let mut texts = values.map(|(_, value)| match value {
            JsonValue::String(text) => text.trim().to_owned(),
            JsonValue::Null => String::new(),
            other => other.to_string(),
        });
        texts.find(|text| !text.is_empty())
    }

    pub fn heights(&self) -> TaggedHeights {
        let mut unreadable = None;
        let mut read = |keys: &[&str], to_metres: fn(&str) -> Option<f64>| {
            let text = self.text(keys)?;
            let metres = to_metres(&text).filter(|metres| *metres <= MAX_HEIGHT_M);
            if metres.is_none() {
                unreadable = Some(format!("{} {:?}", keys[0], text.chars().take(40).collect::<String>()));
            }
            // Data sets write 0 or -1 for unknown.
            metres.filter(|metres| *metres > 0.0)
        };
        let floors = |text: &str| Some(number(text)? * FLOOR_HEIGHT_M);
        let stated = read(HEIGHT, length_m).map(|roof_m| (roof_m, HeightSource::Stated));
        let roof = stated.or_else(|| Some((read(FLOORS, floors)?, HeightSource::Floors)));
        let underside_m = read(MIN_HEIGHT, length_m).or_else(|| read(MIN_FLOOR, floors)).unwrap_or(0.0);
        let (roof_m, source) = roof.unwrap_or((underside_m + DEFAULT_HEIGHT_M, HeightSource::Unknown));
        if underside_m >= roof_m {
            unreadable = Some(format!("min_height {underside_m} m, above the roof"));
        }
        TaggedHeights { roof_m, underside_m: if underside_m < roof_m { underside_m } else { 0.0 }, source, unreadable }
    }
}

/// Metres unless a unit says otherwise.
fn length_m(text: &str) -> Option<f64> {
    // No roof is thousands of metres up, so a point is a decimal point.
    let plain_m = text.trim_end_matches([' ', 'm']).parse().ok();
    plain_m.or_else(|| length(text).map(|(amount, unit_m)| amount * unit_m.unwrap_or(1.0)))
}
