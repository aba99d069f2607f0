//! Fences and keep-out zones from GeoJSON and its aviation dialects, ED-269, KML, KMZ and QGroundControl plans.

mod circle;
mod found;
mod geojson;
mod heights;
mod keys;
mod kml;
mod plan;
mod solid;

use std::path::Path;

use serde_json::Value;

use self::found::ZoneList;
pub(super) use self::found::cover;
use super::FormatError;
use super::source::{self, Entry};
use crate::job::Loaded;
use crate::safety::Zone;

const MAX_ZONE_FILE_BYTES: u64 = 32 << 20;

/// Reads every area of a file of zones, with its heights where it has them.
///
/// A height that is not certain is left open, and [`Zone::height_doubt`] says why. A line that may stand for an
/// area becomes a zone that covers it, also with a doubt.
pub fn open_zones(path: &Path) -> Result<Loaded<Vec<Zone>>, FormatError> {
    let entries = source::entries(&[path.to_owned()])?;
    let is_document = |entry: &Entry| entry.has_extension("kml geojson json plan");
    let documents: Vec<_> = entries.iter().filter(|entry| entries.len() == 1 || is_document(entry)).collect();
    match documents[..] {
        [entry] => read(entry, &path.file_name().unwrap_or_default().to_string_lossy()),
        _ => Err(FormatError::invalid("zones are read from one GeoJSON, ED-269, KML, KMZ or .plan file").in_file(path)),
    }
}

/// As [`open_zones`], for an entry that is listed already or is in memory.
pub fn read_zones(entry: &Entry) -> Result<Loaded<Vec<Zone>>, FormatError> {
    read(entry, entry.name())
}

fn read(entry: &Entry, file: &str) -> Result<Loaded<Vec<Zone>>, FormatError> {
    let read = || {
        FormatError::check_limit(entry.size(), MAX_ZONE_FILE_BYTES, "bytes of zones")?;
        let (bytes, mut found) = (entry.text()?, ZoneList::in_file(file));
        let text = String::from_utf8_lossy(&bytes);
        match text.trim_start().bytes().next() {
            Some(b'{' | b'[') => match serde_json::from_str::<Value>(&text)? {
                plan if plan["fileType"] == "Plan" => plan::read(&plan, &mut found)?,
                document => geojson::read(&document, &mut found)?,
            },
            Some(b'<') => kml::read(text.trim_start(), &mut found)?,
            Some(_) => return Err(FormatError::invalid("not GeoJSON, ED-269, KML or a QGroundControl plan")),
            None => return Err(FormatError::invalid("the file is empty")),
        }
        found.finish()
    };
    read().map_err(|error| entry.blame(error))
}

/// Whether text that starts with these bytes is a file of zones.
pub(super) fn starts_as_zones(start: &[u8]) -> bool {
    let has = |texts: &[&str]| texts.iter().any(|text| memchr::memmem::find(start, text.as_bytes()).is_some());
    let has_zones = || has(&["\"Feature", "\"Polygon\"", "\"MultiPolygon\"", "\"UASZoneList\"", "\"zoneAuthority\""]);
    let has_aviation_keys = || has(&["\"restriction\"", "\"uomDimensions\"", "\"icaoClass\"", "\"geoFence\""]);
    match start.trim_ascii_start().first() {
        Some(b'<') => has(&["<kml"]),
        // CZML is a list too.
        Some(b'[') if has(&["\"document\""]) => false,
        Some(b'{' | b'[') => has_zones() || has_aviation_keys(),
        _ => false,
    }
}
