//! Fences and keep-out zones from GeoJSON (with the additions of ED-318), KML and KMZ.

mod geojson;
mod kml;

use std::path::Path;

use glam::DVec2;

use super::FormatError;
use super::source::{self, Entry};
use crate::geodesy::Geodetic;
use crate::job::Loaded;
use crate::safety::Zone;

/// The most bytes of a file of zones.
pub const MAX_ZONE_FILE_BYTES: u64 = 32 << 20;
/// The most corners of all zones in one file.
pub const MAX_ZONE_POINTS: usize = 2_000_000;
/// The most points of all outlines in one file, with those that long sides need between their corners.
const MAX_OUTLINE_POINTS: usize = 10_000_000;
/// Every part of a shape bears its name, so longer names are cut.
const MAX_NAME_CHARS: usize = 200;

/// Reads every polygon and circle of a GeoJSON, KML or KMZ file, with its heights where it has them.
pub fn open_zones(path: &Path) -> Result<Loaded<Vec<Zone>>, FormatError> {
    let entries = source::entries(&[path.to_owned()])?;
    let documents: Vec<_> = entries.iter().filter(|entry| entries.len() == 1 || entry.has_extension("kml")).collect();
    match documents[..] {
        [entry] => read_zones(entry),
        _ => Err(FormatError::invalid("zones are read from one GeoJSON, KML or KMZ file").in_file(path)),
    }
}

/// As [`open_zones`], for an entry that is listed already or is in memory.
pub fn read_zones(entry: &Entry) -> Result<Loaded<Vec<Zone>>, FormatError> {
    let read = || {
        if entry.size() > MAX_ZONE_FILE_BYTES {
            return Err(FormatError::too_large("bytes of zones", MAX_ZONE_FILE_BYTES));
        }
        let (bytes, mut found) = (entry.text()?, Found::default());
        let text = String::from_utf8_lossy(&bytes);
        match text.trim_start().bytes().next() {
            Some(b'{') => geojson::read(&text, &mut found)?,
            Some(b'<') => kml::read(text.trim_start(), &mut found)?,
            Some(_) => return Err(FormatError::invalid("not GeoJSON or KML")),
            None => return Err(FormatError::invalid("the file is empty")),
        }
        let Found { zones, skipped, mut warnings, .. } = found;
        if zones.is_empty() {
            return Err(FormatError::invalid(
                "it holds no polygon; a zone must be an area, not a point or an open line",
            ));
        } else if skipped > 0 {
            warnings.push(format!("skipped points and open lines, which are not areas: {skipped}"));
        }
        Ok(Loaded { value: zones, warnings })
    };
    read().map_err(|error| entry.blame(error))
}

fn tidy_name(name: &str) -> String {
    name.trim().chars().take(MAX_NAME_CHARS).collect()
}

#[derive(Default)]
struct Found {
    zones: Vec<Zone>,
    points: usize,
    outline_points: usize,
    skipped: usize,
    warnings: Vec<String>,
}

impl Found {
    fn add(&mut self, mut zone: Zone) -> Result<(), FormatError> {
        for ring in &mut zone.rings {
            self.points += ring.len();
            for point in &mut *ring {
                let place = Geodetic::new(point.y, point.x, 0.0);
                let place =
                    place.map_err(|error| FormatError::invalid(format_args!("{error}; longitude comes first")))?;
                *point = DVec2::new(place.lon_deg, place.lat_deg);
            }
            ring.dedup();
            let first = ring.first().copied();
            ring.pop_if(|last| Some(*last) == first);
        }
        self.outline_points += zone.outline_points();
        let same_datum =
            zone.floor.zip(zone.ceiling).filter(|(a, b)| std::mem::discriminant(a) == std::mem::discriminant(b));
        if self.points > MAX_ZONE_POINTS {
            return Err(FormatError::too_large("corners", MAX_ZONE_POINTS as u64));
        } else if self.outline_points > MAX_OUTLINE_POINTS {
            return Err(FormatError::too_large("points along the sides", MAX_OUTLINE_POINTS as u64));
        } else if zone.rings.is_empty() || zone.rings.iter().any(|ring| ring.len() < 3) {
            return Err(FormatError::invalid("a polygon needs three corners or more"));
        } else if same_datum
            .is_some_and(|(a, b)| a.above_ellipsoid_m(0.0, 0.0, 0.0) >= b.above_ellipsoid_m(0.0, 0.0, 0.0))
        {
            return Err(FormatError::invalid("its upper limit is not above its lower limit"));
        } else if zone.name.is_empty() {
            zone.name = format!("#{}", self.zones.len() + 1);
        }
        self.zones.push(zone);
        Ok(())
    }

    /// Takes a line that returns to its start as an outline.
    fn add_line(&mut self, zone: Zone) -> Result<(), FormatError> {
        let is_closed = zone.rings.iter().all(|line| line.len() > 3 && line.first() == line.last());
        self.skipped += usize::from(!is_closed);
        if is_closed { self.add(zone) } else { Ok(()) }
    }

    fn warn_once(&mut self, warning: &str) {
        if !self.warnings.iter().any(|old| old == warning) {
            self.warnings.push(warning.into());
        }
    }
}
