//! CZML's JSON, as far as moving things need it.

use glam::DVec3;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::MAX_INTERPOLATION_DEGREE;
use super::property::{Beyond, Interval, Layer, Method, Sample, Source, Value};
use crate::formats::FormatError;
use crate::formats::log::dates;
use crate::geodesy::Geodetic;

/// What one packet says.
pub(super) struct Packet {
    pub id: Option<String>,
    pub name: Option<String>,
    pub delete: bool,
    pub clock: Option<Interval>,
    pub availability: Option<Vec<Interval>>,
    pub position: Vec<Layer>,
    pub orientation: Vec<Layer>,
    /// In linear RGB.
    pub colour: Option<[u8; 3]>,
    /// Whether it says that its heights count from the ground.
    pub is_relative_to_ground: bool,
    pub has_label: bool,
    /// Whether it has a point, a billboard or a model.
    pub has_body: bool,
}

#[derive(Deserialize)]
struct PacketJson<'a> {
    id: Option<serde_json::Value>,
    name: Option<serde_json::Value>,
    #[serde(default)]
    delete: bool,
    clock: Option<serde_json::Value>,
    point: Option<serde_json::Value>,
    billboard: Option<serde_json::Value>,
    model: Option<serde_json::Value>,
    label: Option<IgnoredAny>,
    #[serde(borrow)]
    availability: Option<&'a RawValue>,
    position: Option<&'a RawValue>,
    orientation: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PropertyJson<'a> {
    interval: Option<String>,
    epoch: Option<String>,
    reference: Option<String>,
    reference_frame: Option<String>,
    interpolation_algorithm: Option<Method>,
    interpolation_degree: Option<f64>,
    backward_extrapolation_type: Option<Beyond>,
    backward_extrapolation_duration: Option<f64>,
    forward_extrapolation_type: Option<Beyond>,
    forward_extrapolation_duration: Option<f64>,
    #[serde(borrow)]
    cartographic_degrees: Option<Vec<&'a RawValue>>,
    cartographic_radians: Option<Vec<&'a RawValue>>,
    cartesian: Option<Vec<&'a RawValue>>,
    cartesian_velocity: Option<Vec<&'a RawValue>>,
    unit_quaternion: Option<Vec<&'a RawValue>>,
}

impl Packet {
    /// Parses the file's packet at `index`.
    pub fn parse(json: &RawValue, index: usize) -> Result<Self, FormatError> {
        let json: PacketJson = from_raw(json).map_err(|error| error.at(format_args!("packet {}", index + 1)))?;
        let text = |value: &serde_json::Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let id = json.id.as_ref().map(text);
        let layers = |property| one_or_many(property)?.iter().map(PropertyJson::layer).collect::<Result<_, _>>();
        let parse = || {
            let intervals = |list| one_or_many::<String>(Some(list))?.iter().map(|text| interval(text)).collect();
            let clock = json.clock.as_ref().and_then(|clock| clock["interval"].as_str());
            let bodies = || [&json.point, &json.billboard, &json.model].into_iter().flatten();
            Ok(Self {
                id: id.clone(),
                name: json.name.as_ref().map(text),
                delete: json.delete,
                clock: clock.map(interval).transpose()?,
                availability: json.availability.map(intervals).transpose()?,
                position: layers(json.position)?,
                orientation: layers(json.orientation)?,
                colour: json.point.as_ref().and_then(|point| colour(&point["color"])),
                is_relative_to_ground: bodies().any(|body| body["heightReference"].to_string().contains("RELATIVE")),
                has_label: json.label.is_some(),
                has_body: bodies().next().is_some(),
            })
        };
        let place = || format!("packet {} ({:.60})", index + 1, id.as_deref().unwrap_or("no id"));
        parse().map_err(|error: FormatError| error.at(place()))
    }
}

impl PropertyJson<'_> {
    fn layer(&self) -> Result<Layer, FormatError> {
        if let Some(frame) = self.reference_frame.as_ref().filter(|frame| *frame != "FIXED") {
            let why = format!("positions in the {frame:.20} frame are not supported; export them in the FIXED frame");
            return Err(FormatError::invalid(why));
        }
        if self.interpolation_degree.is_some_and(|degree| degree > MAX_INTERPOLATION_DEGREE as f64) {
            return Err(FormatError::too_large("as the degree of interpolation", MAX_INTERPOLATION_DEGREE as u64));
        }
        let source = if let Some(reference) = &self.reference {
            let (id, _) = reference.rsplit_once('#').unwrap_or((reference, ""));
            Source::Reference(id.replace("\\#", "#").replace("\\.", ".").replace("\\\\", "\\"))
        } else if let Some(cells) = &self.cartesian {
            self.source(cells, 3, earth_centred)?
        } else if let Some(cells) = &self.cartesian_velocity {
            self.source(cells, 6, earth_centred)?
        } else if let Some(cells) = &self.cartographic_degrees {
            self.source(cells, 3, |[lon, lat, height, ..]| cartographic(lon, lat, height))?
        } else if let Some(cells) = &self.cartographic_radians {
            self.source(cells, 3, |[lon, lat, height, ..]| cartographic(lon.to_degrees(), lat.to_degrees(), height))?
        } else if let Some(cells) = &self.unit_quaternion {
            self.source(cells, 4, Ok)?
        } else {
            Source::Nothing
        };
        let seconds = |duration: f64| if duration > 0.0 { duration } else { f64::INFINITY };
        Ok(Layer {
            interval: self.interval.as_deref().map(interval).transpose()?,
            source,
            method: self.interpolation_algorithm,
            degree: self.interpolation_degree.map(|degree| degree as usize),
            has_velocity: self.cartesian_velocity.is_some(),
            beyond: [self.backward_extrapolation_type, self.forward_extrapolation_type],
            beyond_s: [
                self.backward_extrapolation_duration.map(seconds),
                self.forward_extrapolation_duration.map(seconds),
            ],
        })
    }

    fn source(
        &self,
        cells: &[&RawValue],
        width: usize,
        convert: fn(Value) -> Result<Value, FormatError>,
    ) -> Result<Source, FormatError> {
        let value = |cells: &[&RawValue]| {
            let mut numbers = Value::default();
            for (to, cell) in numbers.iter_mut().zip(cells) {
                *to = number(cell)?;
            }
            convert(numbers)
        };
        if cells.len() == width {
            return value(cells).map(Source::Fixed);
        } else if !cells.len().is_multiple_of(width + 1) {
            let why = format!("{} values are not whole groups of a time and {width} numbers", cells.len());
            return Err(FormatError::invalid(why));
        }
        let epoch_s = self.epoch.as_deref().map(moment).transpose()?;
        let sample = |cells: &[&RawValue]| {
            let time_s = match cells[0].get().strip_prefix('"') {
                Some(text) => moment(text.trim_end_matches('"'))?,
                None => {
                    number(cells[0])? + epoch_s.ok_or_else(|| FormatError::invalid("times in seconds need an epoch"))?
                }
            };
            if time_s.abs() > 1e11 || time_s.is_nan() {
                return Err(FormatError::invalid(format_args!("the time {:.40} is out of range", cells[0].get())));
            }
            Ok(Sample { time_s, value: value(&cells[1..])? })
        };
        cells.chunks(width + 1).map(sample).collect::<Result<_, _>>().map(Source::Samples)
    }
}

fn cartographic(lon_deg: f64, lat_deg: f64, height_m: f64) -> Result<Value, FormatError> {
    let DVec3 { x, y, z } = Geodetic::new(lat_deg, lon_deg, height_m).map_err(FormatError::invalid)?.to_ecef();
    Ok([x, y, z, 0.0, 0.0, 0.0])
}

fn earth_centred(value: Value) -> Result<Value, FormatError> {
    let point = DVec3::from_slice(&value);
    if (6.3e6..1.1e8).contains(&point.length()) && DVec3::from_slice(&value[3..]).length() < 1e6 {
        return Ok(value);
    }
    Err(FormatError::invalid("a cartesian position is not on or near the Earth; it is metres from the Earth's centre"))
}

fn number(cell: &RawValue) -> Result<f64, FormatError> {
    let number = fast_float2::parse(cell.get()).ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| FormatError::invalid(format_args!("{:.40} is not a finite number", cell.get())))
}

fn moment(text: &str) -> Result<f64, FormatError> {
    // Cesium spells "always" with the first and last year that it knows.
    let time_s = match text.get(..5) {
        Some("0000-") => Some(f64::NEG_INFINITY),
        Some("9999-") => Some(f64::INFINITY),
        _ => dates::iso(text),
    };
    time_s.ok_or_else(|| FormatError::invalid(format_args!("\"{text:.40}\" is not an ISO 8601 time")))
}

fn interval(text: &str) -> Result<Interval, FormatError> {
    let invalid = || FormatError::invalid(format_args!("\"{text:.80}\" is not an interval of the form start/stop"));
    let (start, stop) = text.split_once('/').ok_or_else(invalid)?;
    let (date, _) = start.split_once('T').unwrap_or((start, ""));
    let same_day = |error| moment(&format!("{date}T{}", stop.trim_start_matches('T'))).map_err(|_| error);
    Ok(Interval { start_s: moment(start)?, end_s: moment(stop).or_else(same_day)? })
}

/// A constant colour, which CZML gives in sRGB.
fn colour(json: &serde_json::Value) -> Option<[u8; 3]> {
    let levels = |key: &str, full: f64| {
        let [red, green, blue, _] = <[f64; 4]>::deserialize(&json[key]).ok()?;
        Some([red, green, blue].map(|level| (level / full) as f32))
    };
    Some(levels("rgba", 255.0).or_else(|| levels("rgbaf", 1.0))?.map(crate::srgb::light_from_srgb))
}

fn one_or_many<'a, T: Deserialize<'a>>(json: Option<&'a RawValue>) -> Result<Vec<T>, FormatError> {
    match json {
        Some(list) if list.get().starts_with('[') => from_raw(list),
        json => json.into_iter().map(from_raw).collect(),
    }
}

fn from_raw<'a, T: Deserialize<'a>>(json: &'a RawValue) -> Result<T, FormatError> {
    // The line would be counted from this part's start, not from the file's.
    let without_line = |error: serde_json::Error| error.to_string().split(" at line ").next().map(str::to_owned);
    serde_json::from_str(json.get()).map_err(|error| FormatError::invalid(without_line(error).unwrap_or_default()))
}
