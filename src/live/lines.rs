//! Updates as lines of JSON.

use std::io::{self, BufRead, BufReader, Read};

use glam::DVec3;
use serde::Deserialize;
use serde_json::Value;

use super::hub::{Batch, Hub};
use super::vehicle::{Place, Update};
use crate::formats::log::facing::local_from_drone;
use crate::formats::log::samples::PackedPoint;
use crate::geodesy::{Geodetic, geoid_height_m};

/// The most bytes of a line. A longer one is counted as garbage.
pub const MAX_LINE_BYTES: usize = 64 << 10;
/// The most bytes of a live vehicle's id.
pub const MAX_ID_BYTES: usize = 128;

#[derive(Deserialize)]
struct Line {
    id: Value,
    lat: Option<f64>,
    lon: Option<f64>,
    /// Above sea level.
    alt: Option<f64>,
    /// Above the ellipsoid.
    height: Option<f64>,
    #[serde(alias = "pos", alias = "position")]
    enu: Option<[f64; 3]>,
    x: Option<f64>,
    y: Option<f64>,
    z: Option<f64>,
    #[serde(alias = "yaw")]
    heading: Option<f32>,
    pitch: Option<f32>,
    roll: Option<f32>,
    #[serde(alias = "color", alias = "colour")]
    rgb: Option<[f64; 3]>,
    battery: Option<f64>,
}

/// Reads until the input ends or the hub stops.
pub(super) fn receive(input: impl Read, hub: &Hub) {
    if let Err(error) = read_lines(input, hub) {
        hub.warn(format!("cannot read further lines: {error}"));
    }
    hub.change(|state| state.lines_ended = true);
}

fn read_lines(input: impl Read, hub: &Hub) -> io::Result<()> {
    let mut input = BufReader::with_capacity(MAX_LINE_BYTES, input);
    let (mut line, mut batch, mut has_warned) = (Vec::new(), Batch::default(), false);
    for number in 1u64.. {
        // What is at hand is delivered before a read that may wait.
        if batch.is_full() || memchr::memchr(b'\n', input.buffer()).is_none() {
            hub.deliver(&mut batch);
        }
        line.clear();
        if input.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 || hub.is_stopping() {
            break;
        }
        let update = if line.len() > MAX_LINE_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            Err(format!("more than the limit of {MAX_LINE_BYTES} bytes"))
        } else if line.trim_ascii().is_empty() {
            continue;
        } else {
            parse(&line, hub.now_s())
        };
        match update {
            Ok(update) => batch.updates.push(update),
            Err(why) => {
                batch.garbage += 1;
                if !std::mem::replace(&mut has_warned, true) {
                    hub.warn(format!("skipped line {number}: {why:.200}; further bad lines are only counted"));
                }
            }
        }
    }
    Ok(())
}

fn parse(text: &[u8], time_s: f64) -> Result<Update, String> {
    // PowerShell starts a pipe with a byte-order mark.
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).trim_ascii();
    let line: Line = serde_json::from_slice(text).map_err(|error| error.to_string().replace("line 1 ", ""))?;
    let name = match &line.id {
        Value::String(text) => text.trim().to_owned(),
        Value::Number(number) => number.to_string(),
        _ => String::new(),
    };
    if name.is_empty() || name.len() > MAX_ID_BYTES || name.contains(char::is_control) {
        return Err(format!("id must be a number, or a line of text of at most {MAX_ID_BYTES} bytes"));
    }
    let angles = [line.heading, line.pitch, line.roll];
    let rotation = angles.iter().any(Option::is_some).then(|| {
        let [heading, pitch, roll] = angles.map(|degrees| degrees.unwrap_or_default().to_radians());
        local_from_drone(heading, pitch, roll)
    });
    Ok(Update {
        name: name.into(),
        time_s,
        place: Some(line.place()?),
        rotation: rotation.filter(|rotation| rotation.is_finite()),
        light: line.rgb.map(|levels| levels.map(|level| level.round() as u8)),
        battery: line.battery.filter(|percent| (0.0..=100.0).contains(percent)).map(|percent| percent.round() as u8),
        ..Update::default()
    })
}

impl Line {
    fn place(&self) -> Result<Place, String> {
        if let (Some(lat), Some(lon)) = (self.lat, self.lon) {
            let height_m =
                self.alt.map(|alt| alt + geoid_height_m(lat, lon)).or(self.height).ok_or("alt is missing")?;
            if (lat, lon) == (0.0, 0.0) {
                return Err("latitude 0, longitude 0 means that there is no fix".into());
            }
            return Geodetic::new(lat, lon, height_m).map(Place::Earth).map_err(|error| error.to_string());
        }
        let enu = self.enu.or_else(|| Some([self.x?, self.y?, self.z?])).map(DVec3::from);
        match enu.ok_or("it needs lat, lon and alt, or x, y and z, or enu")? {
            enu if enu.abs().max_element() <= PackedPoint::REACH_M => Ok(Place::Site(enu)),
            _ => Err(format!("more than the limit of {} metres from the site", PackedPoint::REACH_M)),
        }
    }
}
