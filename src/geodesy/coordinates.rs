use std::fmt;
use std::str::FromStr;

use super::{GeodesyError, Geodetic};

/// A place as people type or paste it. What the height is above is the caller's to say.
///
/// ```
/// use geoswarm::geodesy::Coordinates;
///
/// let pasted: Coordinates = "47°15′36″N 11°20′24″E".parse()?;
/// assert_eq!(pasted.to_string(), "47.26, 11.34");
/// assert_eq!("47,11,500".parse::<Coordinates>()?.height_m, Some(500.0));
/// assert_eq!("-33,86; 151,21; 40 m".parse::<Coordinates>()?.height_m, Some(40.0));
/// # Ok::<(), geoswarm::geodesy::CoordinatesError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Coordinates {
    /// Degrees north of the equator.
    pub lat_deg: f64,
    /// Degrees east of Greenwich, from -180 to 180.
    pub lon_deg: f64,
    /// Metres, if a height was given.
    pub height_m: Option<f64>,
}

/// Why text is not [`Coordinates`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CoordinatesError {
    /// It is not two angles and perhaps a height.
    #[error("expected latitude, longitude and perhaps a height, such as 47.26, 11.34, 580 or 47°15'36\"N 11°20'24\"E")]
    Shape,
    /// A word or sign has no meaning here.
    #[error("{0:?} is not part of a coordinate; write one such as 47.26, 11.34 or 47°15'36\"N 11°20'24\"E")]
    Unknown(String),
    /// Minutes or seconds are out of range.
    #[error("{0} is too many minutes or seconds: they stay below 60")]
    Sixty(f64),
    /// The compass letters contradict each other or a minus sign.
    #[error("give one angle N or S and the other E or W, without minus signs")]
    Hemispheres,
    /// Commas could be decimal marks or separators.
    #[error("the commas could be decimal marks or separators; write decimals with a point")]
    Commas,
    /// The numbers name no place.
    #[error(transparent)]
    Range(#[from] GeodesyError),
}

impl FromStr for Coordinates {
    type Err = CoordinatesError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let plain = read(text);
        let mut pointed = text.as_bytes().to_vec();
        for (before, three) in text.as_bytes().windows(3).enumerate() {
            if matches!(three, [b'0'..=b'9', b',', b'0'..=b'9']) {
                pointed[before + 1] = b'.';
            }
        }
        // LAT,LON[,HEIGHT] is the usual form, so its commas are never decimal marks.
        let is_list = text.split(',').count() <= 3 && text.split(',').all(|part| part.trim().parse::<f64>().is_ok());
        if is_list || text.contains('.') || pointed == text.as_bytes() {
            return plain;
        }
        match (plain, read(&String::from_utf8_lossy(&pointed))) {
            (Ok(_), Ok(_)) => Err(CoordinatesError::Commas),
            (Err(CoordinatesError::Shape), Err(CoordinatesError::Unknown(_))) => Err(CoordinatesError::Commas),
            (Err(CoordinatesError::Shape), decimal) | (Err(_), decimal @ Ok(_)) => decimal,
            (plain, _) => plain,
        }
    }
}

impl fmt::Display for Coordinates {
    /// Decimal degrees to a tenth of a millimetre, in a form that parses back.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let round = |value: f64, per_unit: f64| (value * per_unit).round() / per_unit + 0.0;
        write!(f, "{}, {}", round(self.lat_deg, 1e9), round(self.lon_deg, 1e9))?;
        self.height_m.map_or(Ok(()), |m| write!(f, ", {}", round(m, 1e4)))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Number(f64),
    /// Degrees, minutes or seconds: the power of 60 that divides the number before.
    Sexagesimal(i32),
    Metres,
    Compass(char),
    Separator,
}

fn tokens(text: &str) -> Result<Vec<Token>, CoordinatesError> {
    let text = text.replace(['−', '–', '—', '‐', '‑'], "-").replace(['′', '’', '‘', '´', '`'], "'").replace("''", "\"");
    let mut rest = text.as_str();
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        let run = |more: fn(char) -> bool| 1 + rest[1..].find(|c| !more(c)).unwrap_or(rest.len() - 1);
        let numeric = matches!(first, '0'..='9' | '.' | '+' | '-');
        let (word, after) = rest.split_at(match first {
            _ if numeric => run(|c| c.is_ascii_digit() || c == '.'),
            'a'..='z' | 'A'..='Z' => run(|c| c.is_ascii_alphabetic()),
            _ => first.len_utf8(),
        });
        rest = after;
        let unknown = || CoordinatesError::Unknown(word.chars().take(20).collect());
        tokens.push(match word.to_ascii_lowercase().as_str() {
            _ if numeric => Token::Number(word.parse().map_err(|_| unknown())?),
            "°" | "º" | "˚" | "d" | "deg" => Token::Sexagesimal(0),
            "'" => Token::Sexagesimal(1),
            "\"" | "″" | "”" | "“" => Token::Sexagesimal(2),
            "m" => Token::Metres,
            "n" | "s" | "e" | "w" | "north" | "south" | "east" | "west" => Token::Compass(first.to_ascii_uppercase()),
            "," | ";" | "/" => Token::Separator,
            "(" | ")" | "[" | "]" | "\u{feff}" | "\u{200e}" => continue,
            _ if first.is_whitespace() => continue,
            _ => return Err(unknown()),
        });
    }
    Ok(tokens)
}

/// An angle or the height.
struct Field {
    value: f64,
    compass: Option<char>,
    metres: bool,
}

fn fields(tokens: &[Token]) -> Result<Vec<Field>, CoordinatesError> {
    use Token::{Compass, Metres, Number, Separator, Sexagesimal};
    // With compass letters to end each angle, minutes and seconds need no marks.
    let lettered = tokens.iter().any(|token| matches!(token, Compass(_)));
    let letters_lead = matches!(tokens.first(), Some(Compass(_)));
    let mut rest = tokens;
    let mut fields = Vec::new();
    while !rest.is_empty() {
        let mut compass = None;
        if letters_lead && let [Compass(letter), after @ ..] = rest {
            (compass, rest) = (Some(*letter), after);
        }
        let (mut value, metres, after) = match rest {
            [Number(value), Metres, after @ ..] => (*value, true, after),
            [Number(value), Sexagesimal(0), after @ ..] | [Number(value), after @ ..] => (*value, false, after),
            _ => return Err(CoordinatesError::Shape),
        };
        rest = after;
        let mut last = value;
        for power in 1..=2 {
            (last, rest) = match rest {
                _ if metres || last.fract() != 0.0 => break,
                [Number(part), Sexagesimal(mark), after @ ..] if *mark == power => (*part, after),
                [Number(_), Sexagesimal(_) | Metres, ..] => break,
                [Number(part), after @ ..] if lettered && fields.len() < 2 => (*part, after),
                _ => break,
            };
            if !(0.0..60.0).contains(&last) {
                return Err(CoordinatesError::Sixty(last));
            }
            value += (last / 60f64.powi(power)).copysign(value);
        }
        if !letters_lead && let [Compass(letter), after @ ..] = rest {
            (compass, rest) = (Some(*letter), after);
        }
        rest = rest.strip_prefix(&[Separator]).unwrap_or(rest);
        fields.push(Field { value, compass, metres });
    }
    Ok(fields)
}

fn read(text: &str) -> Result<Coordinates, CoordinatesError> {
    let fields = fields(&tokens(text)?)?;
    let (first, second, height_m) = match fields.as_slice() {
        [first, second, ..] if first.metres || second.metres => return Err(CoordinatesError::Shape),
        [first, second] => (first, second, None),
        [first, second, Field { value, compass: None, .. }] => (first, second, Some(*value)),
        _ => return Err(CoordinatesError::Shape),
    };
    let (lat, lon) = match (first.compass, second.compass) {
        (None, None) => (first, second),
        _ if first.value < 0.0 || second.value < 0.0 => return Err(CoordinatesError::Hemispheres),
        (Some('N' | 'S'), Some('E' | 'W')) => (first, second),
        (Some('E' | 'W'), Some('N' | 'S')) => (second, first),
        _ => return Err(CoordinatesError::Hemispheres),
    };
    let signed = |angle: &Field| if matches!(angle.compass, Some('S' | 'W')) { -angle.value } else { angle.value };
    let place = Geodetic::new(signed(lat), signed(lon), height_m.unwrap_or(0.0))?;
    Ok(Coordinates { lat_deg: place.lat_deg, lon_deg: place.lon_deg, height_m })
}
