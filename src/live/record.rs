//! Writes what is received as a CSV log.
//!
//! Other files are written whole or not at all. This one grows by whole rows, so that a kill loses nothing.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use glam::EulerRot;

use super::LiveError;
use super::hub::{Hub, Rows};
use super::vehicle::{Place, Update};
use crate::geodesy::SiteFrame;

pub(super) struct Recorder {
    file: File,
    path: PathBuf,
    /// The Unix time at which the fleet started. The wall clock may be set during a flight.
    start_us: i64,
    /// Whether the columns are latitude and longitude. The first position decides, and others are converted.
    on_earth: Option<bool>,
    /// Each vehicle's name as a cell, and its last row's time.
    vehicles: HashMap<Arc<str>, (Vec<u8>, i64)>,
}

impl Recorder {
    pub fn create(path: &Path, hub: &Hub) -> Result<Self, LiveError> {
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv")) {
            return Err(LiveError::RecordingName(path.to_owned()));
        }
        let file = File::create_new(path).map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => LiveError::RecordingExists(path.to_owned()),
            _ => LiveError::Record(path.to_owned(), error),
        })?;
        let start_us = jiff::Timestamp::now().as_microsecond() - (hub.now_s() * 1e6) as i64;
        Ok(Self { file, path: path.to_owned(), start_us, on_earth: None, vehicles: HashMap::new() })
    }

    /// Writes until every sender is gone, or the disk fails.
    pub fn run(mut self, batches: Receiver<Rows>, hub: &Hub) -> Result<(), LiveError> {
        let mut text = Vec::new();
        let written = batches.into_iter().try_for_each(|Rows { site, updates }| {
            text.clear();
            updates.iter().try_for_each(|update| self.row(update, &site, &mut text))?;
            self.file.write_all(&text)
        });
        let finished = written.and_then(|()| self.file.sync_all());
        finished.map_err(|error| LiveError::Record(self.path, error)).inspect_err(|error| hub.warn(error.to_string()))
    }

    fn row(&mut self, update: &Update, site: &SiteFrame, text: &mut Vec<u8>) -> io::Result<()> {
        /// Updates that arrive in a burst stay apart in the log.
        const MIN_STEP_US: i64 = 100;
        let Some(place) = update.place else { return Ok(()) };
        if self.on_earth.is_none() {
            let on_earth = *self.on_earth.insert(matches!(place, Place::Earth(_)));
            let position = if on_earth { "lat,lon,alt_ellipsoid_m" } else { "east_m,north_m,up_m" };
            writeln!(
                text,
                "unix_time_s,vehicle,{position},heading_deg,pitch_deg,roll_deg,red,green,blue,battery_percent"
            )?;
        }
        let place = match (place, self.on_earth) {
            (Place::Earth(place), Some(false)) => Place::Site(site.enu_from_geodetic(place)),
            (Place::Site(enu), Some(true)) => Place::Earth(site.geodetic_from_enu(enu).unwrap_or_default()),
            _ => place,
        };

        let (name, last_us) = self.vehicles.entry(update.name.clone()).or_insert_with(|| (cell(&update.name), 0));
        *last_us = (self.start_us + (update.time_s * 1e6) as i64).max(*last_us + MIN_STEP_US);
        write!(text, "{}.{:06},", *last_us / 1_000_000, *last_us % 1_000_000)?;
        text.extend_from_slice(name);
        // The shortest digits of a rounded number are written several times faster than a fixed count of them.
        let rounded = |value: f64, steps: f64| (value * steps).round() / steps + 0.0;
        let [a, b, c] = match place {
            Place::Earth(place) => {
                [rounded(place.lat_deg, 1e9), rounded(place.lon_deg, 1e9), rounded(place.height_m, 1e4)]
            }
            Place::Site(enu) => enu.to_array().map(|metres| rounded(metres, 1e4)),
        };
        write!(text, ",{a},{b},{c}")?;
        match update.rotation.map(|rotation| rotation.to_euler(EulerRot::ZXY)) {
            Some((yaw, pitch, roll)) => {
                let degrees = [(-yaw).rem_euclid(std::f32::consts::TAU), pitch, roll].map(f32::to_degrees);
                let [heading, pitch, roll] = degrees.map(|angle| rounded(angle.into(), 100.0));
                write!(text, ",{heading},{pitch},{roll}")?;
            }
            None => text.extend(b",,,"),
        }
        match update.light {
            Some([red, green, blue]) => write!(text, ",{red},{green},{blue},")?,
            None => text.extend(b",,,,"),
        }
        update.battery.map_or(Ok(()), |percent| write!(text, "{percent}"))?;
        writeln!(text)
    }
}

/// A name as a CSV cell that a spreadsheet does not take for a formula.
fn cell(name: &str) -> Vec<u8> {
    let is_formula = name.starts_with(['=', '+', '-', '@']) && name.parse::<i64>().is_err();
    let name = format!("{}{name}", if is_formula { "'" } else { "" });
    if name.contains([',', ';', '|', '"']) { format!("\"{}\"", name.replace('"', "\"\"")) } else { name }.into_bytes()
}
