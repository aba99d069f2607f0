//! Names and lengths as people write them.

pub(super) const FOOT_M: f64 = 0.3048;

/// The words of a name in small letters, split at punctuation and where a capital follows a small letter.
pub(super) fn words_of(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, letter) in std::iter::once(' ').chain(text.chars()).zip(text.chars()) {
        spaced.extend((before.is_lowercase() && letter.is_uppercase()).then_some(' '));
        spaced.extend(letter.to_lowercase().map(|letter| if letter.is_alphanumeric() { letter } else { ' ' }));
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// Whether `word` is one of `words`, which have spaces between them.
pub(super) fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|own| own == word)
}

/// The metres in a unit of length, which is given in small letters.
pub(super) fn unit_m(word: &str) -> Option<f64> {
    let units = [
        ("m metre metres meter meters", 1.0),
        ("ft foot feet", FOOT_M),
        ("km kilometre kilometres kilometer kilometers", 1000.0),
        ("nm nmi", 1852.0),
        ("mi mile miles", 1609.344),
    ];
    units.iter().find(|(words, _)| is_among(word, words)).map(|unit| unit.1)
}

/// A number, and the metres in its unit if it has one: `12.13 m`, `12,5`, `2,000 ft`, `7'4"`.
pub(super) fn length(text: &str) -> Option<(f64, Option<f64>)> {
    // Those who measure in feet write a comma between thousands.
    let feet = |text: &str| match text.trim().split_once(',') {
        Some((thousands, rest)) if rest.len() == 3 => format!("{thousands}{rest}").parse::<u32>().ok().map(f64::from),
        _ => number(text),
    };
    let text = text.trim().to_lowercase().replace(['′', '’'], "'");
    if let Some((whole, inches)) = text.split_once('\'') {
        let inches = inches.trim_end_matches(['"', '″', '”', '\'']).trim();
        let inches = if inches.is_empty() { 0.0 } else { number(inches).filter(|inches| *inches < 12.0)? };
        return Some((feet(whole)? + inches / 12.0, Some(FOOT_M)));
    }
    let amount = text.trim_end_matches(|c: char| c.is_alphabetic() || c == '.');
    let unit_m = match text[amount.len()..].trim_end_matches('.') {
        "" => None,
        unit => Some(unit_m(unit)?),
    };
    Some((if unit_m == Some(FOOT_M) { feet(amount) } else { number(amount) }?, unit_m))
}

/// With a decimal point or comma, but not `1,200` or `18.000`, whose mark could be one between thousands.
pub(super) fn number(text: &str) -> Option<f64> {
    let text = text.trim();
    let could_be_thousands = text.split_once([',', '.']).is_some_and(|(whole, decimals)| {
        (1..=3).contains(&whole.len()) && !whole.starts_with('0') && decimals.len() == 3
    });
    text.replace(',', ".").parse().ok().filter(|value: &f64| value.is_finite() && !could_be_thousands)
}
