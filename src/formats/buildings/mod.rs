//! Buildings from GeoJSON footprints with OpenStreetMap's tags, and the mesh that draws them.

mod mesh;
mod tags;

use std::path::Path;

use geojson::{Feature, GeometryValue, Position, feature::Id};
use glam::DVec2;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::source::{self, Entry, try_map};
use super::{FormatError, zones};
use crate::geodesy::Geodetic;
use crate::job::{Loaded, Progress, WarningKind};
use crate::tiles::{Terrain, TileError};
pub use mesh::{BuildingMesh, BuildingVertex, MeshError};
pub use tags::{DEFAULT_HEIGHT_M, FLOOR_HEIGHT_M};

const MAX_FILE_BYTES: u64 = 256 << 20;
/// The most corners and rings of all footprints together: about 250,000 buildings.
pub const MAX_CORNERS: usize = 2_500_000;
/// The most JSON values of the file, tags included.
const MAX_VALUES: usize = 25_000_000;
/// The most bytes that one building may take in the file: about 40,000 corners.
const MAX_FEATURE_BYTES: usize = 1 << 20;

/// An upright prism that stands on the lowest ground under its corners.
#[derive(Clone, Debug, PartialEq)]
pub struct Building {
    /// Its name, or else its id or its place in the file.
    pub name: String,
    /// Longitude as x and latitude as y, in degrees. Holes are courtyards.
    pub footprint: geo::MultiPolygon,
    /// From the ground to the roof.
    pub height_m: f64,
    /// How far `height_m` can be trusted.
    pub height_source: HeightSource,
    /// From the ground to the underside; more than 0 for a bridge or a canopy.
    pub min_height_m: f64,
}

/// Where a building's height comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeightSource {
    /// The file states it.
    Stated,
    /// It is estimated from the count of floors, at [`FLOOR_HEIGHT_M`] each.
    Floors,
    /// The file gives neither, and [`DEFAULT_HEIGHT_M`] is only something to draw.
    Unknown,
}

impl Building {
    /// The height above sea level of the ground that it stands on. Blocks while tiles are read.
    pub fn ground_above_sea_m(&self, terrain: &Terrain) -> Result<f64, TileError> {
        let mut corners = self.footprint.iter().flat_map(|polygon| polygon.exterior());
        corners.try_fold(f64::INFINITY, |lowest, corner| {
            Ok(lowest.min(terrain.height_above_sea_m(corner.y, corner.x)?.unwrap_or(0.0)))
        })
    }
}

/// What a file of buildings holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Buildings {
    /// In the file's order, and at least one.
    pub list: Vec<Building>,
    /// Whom to credit beside the picture.
    pub credit: Option<String>,
}

/// The buildings of several files as one, with each credit once.
impl FromIterator<Self> for Buildings {
    fn from_iter<I: IntoIterator<Item = Self>>(files: I) -> Self {
        let (mut list, mut credits) = (Vec::new(), Vec::new());
        for file in files {
            list.extend(file.list);
            credits.extend(file.credit.filter(|credit| !credits.contains(credit)));
        }
        Self { list, credit: (!credits.is_empty()).then(|| credits.join("; ")) }
    }
}

/// Reads a GeoJSON file, which may be zipped.
pub fn read(path: &Path, progress: &Progress) -> Result<Loaded<Buildings>, FormatError> {
    match source::entries(&[path.to_owned()])?.as_slice() {
        [entry] => read_entry(entry, progress),
        _ => Err(FormatError::invalid("expected one GeoJSON file").in_file(path)),
    }
}

/// As [`read`], for a file that is in memory or in an archive.
pub fn read_entry(entry: &Entry, progress: &Progress) -> Result<Loaded<Buildings>, FormatError> {
    FormatError::check_limit(entry.size(), MAX_FILE_BYTES, "bytes of buildings").map_err(|error| entry.blame(error))?;
    parse(&String::from_utf8_lossy(&entry.text()?), progress).map_err(|error| entry.blame(error))
}

/// Features stay text until each is needed, so a city takes little more memory than its file.
#[derive(Deserialize)]
#[serde(expecting = "a GeoJSON FeatureCollection")]
struct Document<'a> {
    r#type: Option<String>,
    #[serde(borrow)]
    features: Option<Vec<&'a RawValue>>,
    #[serde(borrow)]
    copyright: Option<&'a RawValue>,
}

fn parse(text: &str, progress: &Progress) -> Result<Loaded<Buildings>, FormatError> {
    // Each corner and ring opens a bracket, so too many are refused before any is parsed.
    let count = |byte| memchr::memchr_iter(byte, text.as_bytes()).count();
    FormatError::check_limit(count(b'['), MAX_CORNERS, "corners and rings of buildings")?;
    FormatError::check_limit(count(b','), MAX_VALUES, "JSON values")?;
    let document: Document =
        serde_json::from_str(text).map_err(|e| FormatError::invalid(format_args!("not GeoJSON: {e}")))?;
    let features = match (document.features, document.r#type.as_deref()) {
        (Some(features), _) => features,
        (None, Some("Feature")) => vec![serde_json::from_str(text)?],
        _ => return Err(FormatError::invalid("not a GeoJSON FeatureCollection")),
    };
    progress.begin("Reading buildings", features.len() as u64);
    let (mut list, mut unmeasured, mut unreadable) = (Vec::new(), 0, Vec::new());
    // In batches, to report progress and to stop when cancelled.
    for (batch, first) in features.chunks(4096).zip((1..).step_by(4096)) {
        let read = try_map(batch, |i, text| {
            feature(text.get(), first + i).map_err(|error| error.at(format_args!("feature {}", first + i)))
        })?;
        for (building, heights) in read.into_iter().flatten() {
            unmeasured += usize::from(heights.source == HeightSource::Unknown);
            unreadable.extend(heights.unreadable.map(|tag| format!("{tag} of {:?}", building.name)));
            list.push(building);
        }
        progress.advance(batch.len() as u64)?;
    }
    if list.is_empty() {
        return Err(FormatError::invalid("it holds no polygons, and a building needs a footprint"));
    }
    let example = unreadable.first().map_or("", String::as_str);
    let counts = [
        (features.len() - list.len(), "points and open lines, which are not footprints, were left out".to_owned()),
        (unmeasured, format!("buildings with neither height nor floor count are taken as {DEFAULT_HEIGHT_M} m high")),
        (unreadable.len(), format!("heights could not be used, such as {example}")),
    ];
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    let warnings = counts.map(|(count, what)| WarningKind::Assumed.of(format!("{count} {what}"))).collect();
    let copyright = document.copyright.and_then(|text| serde_json::from_str::<String>(text.get()).ok());
    let credit = copyright.filter(|text| !text.trim().is_empty()).map(|text| {
        match text.to_lowercase().contains("openstreetmap") {
            true => crate::tiles::OSM_CREDIT.to_owned(),
            false => text.chars().filter(|c| !c.is_control()).take(300).collect(),
        }
    });
    Ok(Loaded { value: Buildings { list, credit }, warnings })
}

fn feature(text: &str, number: usize) -> Result<Option<(Building, tags::TaggedHeights)>, FormatError> {
    FormatError::check_limit(text.len(), MAX_FEATURE_BYTES, "bytes in one building")?;
    // Through a value, whose errors have no line numbers: those would count from the feature's start.
    let feature: Feature = serde_json::from_value(serde_json::from_str(text)?)?;
    let mut polygons = Vec::new();
    let tags = tags::Tags::of(feature.properties.unwrap_or_default());
    let heights = tags.heights();
    if let Some(geometry) = &feature.geometry {
        collect_polygons(&geometry.value, heights.source != HeightSource::Unknown, &mut polygons)?;
    }
    let id = feature.id.map(|id| match id {
        Id::String(text) => text,
        Id::Number(number) => number.to_string(),
    });
    let name = tags.text(&["name"]).or(id).or_else(|| tags.text(&["@id", "id", "osm_id"]));
    let name = name.unwrap_or_else(|| format!("building {number}"));
    let building = Building {
        name,
        footprint: polygons.into(),
        height_m: heights.roof_m,
        height_source: heights.source,
        min_height_m: heights.underside_m,
    };
    Ok((!building.footprint.0.is_empty()).then_some((building, heights)))
}

/// A line that closes is an outline. A polygon without area is kept as a thin footprint, and so is a point or an
/// open line that `has_height`, such as a mast or a wall.
fn collect_polygons(
    geometry: &GeometryValue,
    has_height: bool,
    polygons: &mut Vec<geo::Polygon>,
) -> Result<(), FormatError> {
    let mut add = |rings: &[Vec<Position>], is_area: bool| {
        let ring = |ring: &Vec<Position>| ring.iter().map(|position| corner(position.as_slice())).collect();
        let mut rings = rings.iter().map(ring).collect::<Result<Vec<geo::LineString>, _>>()?.into_iter();
        let Some(outline) = rings.next() else { return Ok(()) };
        if (is_area && outline.0.len() >= 3) || (outline.is_closed() && outline.0.len() > 3) {
            polygons.push(geo::Polygon::new(outline, rings.filter(|ring| ring.0.len() >= 3).collect()));
        } else if is_area || has_height {
            polygons.extend(outline.0.windows(outline.0.len().clamp(1, 2)).map(thin));
        }
        Ok(())
    };
    match geometry {
        GeometryValue::Polygon { coordinates } => add(coordinates, true),
        GeometryValue::MultiPolygon { coordinates } => coordinates.iter().try_for_each(|rings| add(rings, true)),
        GeometryValue::LineString { coordinates } => add(std::slice::from_ref(coordinates), false),
        GeometryValue::MultiLineString { coordinates } => coordinates.chunks(1).try_for_each(|line| add(line, false)),
        GeometryValue::Point { coordinates } => add(&[vec![coordinates.clone()]], false),
        GeometryValue::MultiPoint { coordinates } => {
            coordinates.iter().try_for_each(|point| add(&[vec![point.clone()]], false))
        }
        GeometryValue::GeometryCollection { geometries } => {
            geometries.iter().try_for_each(|part| collect_polygons(&part.value, has_height, polygons))
        }
    }
}

/// A footprint that reaches about a metre around a point or a side.
fn thin(points: &[geo::Coord]) -> geo::Polygon {
    let points: Vec<_> = points.iter().map(|point| DVec2::new(point.x, point.y)).collect();
    geo::Polygon::new(zones::cover(&points).iter().map(DVec2::to_array).collect(), Vec::new())
}

fn corner(position: &[f64]) -> Result<geo::Coord, FormatError> {
    let &[lon_deg, lat_deg, ..] = position else {
        return Err(FormatError::invalid("a corner has fewer than two numbers"));
    };
    let place = Geodetic::new(lat_deg, lon_deg, 0.0).map_err(|error| {
        FormatError::invalid(format_args!("{error}; save the file as longitude and latitude (WGS84, EPSG:4326)"))
    })?;
    Ok(geo::Coord { x: place.lon_deg, y: place.lat_deg })
}
