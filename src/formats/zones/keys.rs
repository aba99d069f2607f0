//! What the keys of a zone's properties mean. No standard names them, so they are taken apart into known words.

use serde_json::Value;

use crate::formats::words::{is_among, length, unit_m, words_of};

/// A property's key and value.
pub(super) type Member<'a> = (&'a str, &'a Value);

const UPPER: &str = "upper ceiling";
const LOWER: &str = "lower floor lowerceiling";
/// These are about heights only beside a word that is.
const MOST: &str = "max maximum top";
const LEAST: &str = "min minimum bottom";
const HEIGHT: &str = "alt altitude height vertical distvert";
const FILLERS: &str = "limit val value";
const UNIT_KEYS: &str = "uom unit units uomdimensions";
const REFERENCE_KEYS: &str = "reference ref datum code";
const UNITS: &str = "m metres meters ft feet";
const REFERENCES: &str = "agl amsl msl asl wgs84";
/// Other words for heights, some in the languages of national files.
const HINTS: &str = "level elev ele hgt roof fl zmin zmax hmin hmax minh maxh upr lwr ceil plafond plancher hauteur altura hoogte höhe hoehe \
                     obergrenze untergrenze";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Lower,
    Upper,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Key {
    /// With the unit and reference that the key itself names. `is_bare_value` if it only makes sense with a unit.
    Height {
        side: Side,
        unit: Option<&'static str>,
        reference: Option<&'static str>,
        is_bare_value: bool,
    },
    /// Of one side's height, or of both.
    Unit(Option<Side>),
    Reference(Option<Side>),
}

impl Key {
    /// In any letter case and with any separators: `upperLimit`, `max_altitude_m`, `DISTVERTLOWER_UOM`.
    pub fn of(key: &str) -> Option<Self> {
        let words = known_words(&words_of(key).concat())?;
        let find = |among: &str| words.iter().copied().find(|word| is_among(word, among));
        let has = |among: &str| find(among).is_some();
        let is_vertical = has(HEIGHT) || has(UPPER) || has(LOWER) || has(REFERENCES);
        let side = match (has(UPPER) || has(MOST), has(LOWER) || has(LEAST)) {
            (false, false) => None,
            (true, false) if is_vertical => Some(Side::Upper),
            (false, true) if is_vertical => Some(Side::Lower),
            _ => return None,
        };
        if has(UNIT_KEYS) {
            return Some(Self::Unit(side));
        } else if has(REFERENCE_KEYS) {
            return (is_vertical || has("reference")).then_some(Self::Reference(side));
        }
        // An altitude alone may be that of the ground, the floor or the top.
        let side = side.or((has("height") || (has("alt altitude") && has("limit"))).then_some(Side::Upper))?;
        Some(Self::Height { side, unit: find(UNITS), reference: find(REFERENCES), is_bare_value: has("val") })
    }
}

/// The words that `name` consists of, if all are known.
fn known_words(mut name: &str) -> Option<Vec<&'static str>> {
    const KNOWN: [&str; 10] =
        [UPPER, LOWER, MOST, LEAST, HEIGHT, FILLERS, UNIT_KEYS, REFERENCE_KEYS, UNITS, REFERENCES];
    const MAX_WORDS: usize = 6;
    let mut words = Vec::new();
    while !name.is_empty() && words.len() < MAX_WORDS {
        let known = KNOWN.iter().flat_map(|words| words.split(' '));
        let word = known.filter(|word| name.starts_with(word)).max_by_key(|word| word.len())?;
        name = &name[word.len()..];
        words.push(word);
    }
    name.is_empty().then_some(words)
}

/// The side that a key seems to be about, if it looks like a height at all.
pub(super) fn hinted_side(key: &str) -> Option<Side> {
    const NAME_PARTS: [&str; 8] = ["altitud", "height", "ceiling", "elevation", "level", "hgt", "maxalt", "minalt"];
    let words = words_of(&key.replace(|c: char| c.is_ascii_digit(), " "));
    let name = words.concat();
    let has = |among: &str| words.iter().any(|word| is_among(word, among));
    let is_hinted = [UPPER, LOWER, HEIGHT, HINTS, "top bottom agl amsl msl"].into_iter().any(has)
        || NAME_PARTS.iter().any(|part| name.contains(part))
        || ["upper", "lower"].iter().any(|part| name.starts_with(part))
        || ((has("z h") || has(UNITS)) && (has(MOST) || has(LEAST)))
        || (has("limit limits") && has(UNITS))
        || is_among(&name, "max min maximum minimum limit limits z altm altft");
    let is_lower = has(LOWER) || has(LEAST) || has("base zmin hmin minh lwr plancher untergrenze");
    is_hinted.then_some(if is_lower { Side::Lower } else { Side::Upper })
}

/// Whether prose speaks of a height: "up to 50 m", "120m AGL", "400 ft", "FL65".
pub(super) fn mentions_height(text: &str) -> bool {
    let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
    let mut spaced = String::new();
    for (before, letter) in std::iter::once(' ').chain(text.chars()).zip(text.chars()) {
        spaced.extend((before.is_ascii_digit() != letter.is_ascii_digit()).then_some(' '));
        spaced.push(letter);
    }
    let words = words_of(&spaced);
    let vertical_words = [UPPER, LOWER, MOST, HEIGHT, HINTS, REFERENCES, "up above below under high"];
    let is_vertical = |word: &String| vertical_words.iter().any(|among| is_among(word, among));
    let has_pair = |fits: &dyn Fn(&str, &str) -> bool| words.windows(2).any(|pair| fits(&pair[0], &pair[1]));
    has_pair(&|a, b| (a == "fl" && is_number(b)) || (is_number(a) && is_among(b, "ft feet agl amsl msl")))
        || (has_pair(&|a, b| is_number(a) && unit_m(b) == Some(1.0)) && words.iter().any(is_vertical))
        || has_pair(&|a, b| is_among(a, "altitude height ceiling") && is_number(b))
}

/// The members of an object that have a value.
pub(super) fn members_of(object: &Value) -> Vec<Member<'_>> {
    let members = object.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value));
    members.filter(|(_, value)| !value.is_null() && value.as_str().is_none_or(|text| !text.trim().is_empty())).collect()
}

/// A number, also in quotes.
pub(super) fn number_in(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok().filter(|number: &f64| number.is_finite()))
}

/// A number, and the metres in its unit if it is text that names one.
pub(super) fn amount(value: &Value) -> Option<(f64, Option<f64>)> {
    value.as_f64().map(|number| (number, None)).or_else(|| length(value.as_str()?))
}

/// A member as a message shows it.
pub(super) fn quoted((key, value): Member) -> String {
    let value = value.to_string();
    let more = if value.chars().nth(80).is_some() { "..." } else { "" };
    format!("its {:?}: {value:.80}{more}", format!("{key:.40}"))
}
