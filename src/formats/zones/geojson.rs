use geo::{Destination, Geodesic, Point};
use geojson::{GeoJson, Geometry, GeometryValue, JsonObject, JsonValue, Position};
use glam::DVec2;

use super::{Found, tidy_name};
use crate::formats::FormatError;
use crate::geodesy::Height;
use crate::safety::Zone;

/// GeoJSON has no field for heights. These are in use, written here in small letters without separators.
const FLOORS: [&str; 6] = ["lower", "lowerlimit", "floor", "minaltitude", "minalt", "minheight"];
const CEILINGS: [&str; 7] = ["upper", "upperlimit", "ceiling", "maxaltitude", "maxalt", "maxheight", "height"];

pub(super) fn read(text: &str, found: &mut Found) -> Result<(), FormatError> {
    let features = match serde_json::from_str(text)? {
        GeoJson::FeatureCollection(collection) => collection.features,
        GeoJson::Feature(feature) => vec![feature],
        GeoJson::Geometry(geometry) => vec![geometry.into()],
    };
    for (index, feature) in features.into_iter().enumerate() {
        let properties = feature.properties.unwrap_or_default();
        let mut add = |geometry: &Geometry| {
            let name = ["name", "title", "identifier"].iter().find_map(|key| {
                let name = member(&properties, &[key])?;
                name.as_str().or(name[0]["text"].as_str())
            });
            let zone = Zone { name: tidy_name(name.unwrap_or_default()), ..Zone::default() };
            add_geometry(geometry, with_heights(zone, &properties, found)?, &properties, found)
        };
        feature
            .geometry
            .iter()
            .try_for_each(&mut add)
            .map_err(|error| error.at(format_args!("feature {}", index + 1)))?;
    }
    Ok(())
}

fn add_geometry(
    geometry: &Geometry,
    zone: Zone,
    properties: &JsonObject,
    found: &mut Found,
) -> Result<(), FormatError> {
    let addition = |key| geometry.foreign_members.as_ref()?.get(key)?.as_object();
    let zone = match addition("layer") {
        Some(layer) => with_heights(zone, layer, found)?,
        None => zone,
    };
    let shaped = |rings: &[Vec<Position>]| {
        let rings = rings.iter().map(|ring| ring.iter().map(lon_lat).collect()).collect::<Result<_, _>>()?;
        Ok::<_, FormatError>(Zone { rings, ..zone.clone() })
    };
    match &geometry.value {
        GeometryValue::Polygon { coordinates } => found.add(shaped(coordinates)?),
        GeometryValue::MultiPolygon { coordinates } => coordinates.iter().try_for_each(|part| found.add(shaped(part)?)),
        GeometryValue::LineString { coordinates } => found.add_line(shaped(std::slice::from_ref(coordinates))?),
        GeometryValue::MultiLineString { coordinates } => {
            coordinates.chunks(1).try_for_each(|line| found.add_line(shaped(line)?))
        }
        GeometryValue::GeometryCollection { geometries } => {
            geometries.iter().try_for_each(|part| add_geometry(part, zone.clone(), properties, found))
        }
        GeometryValue::Point { coordinates }
            if let Some(radius_m) = number(addition("extent").unwrap_or(properties), &["radius"])? =>
        {
            found.add(Zone { rings: vec![circle(lon_lat(coordinates)?, radius_m)?], ..zone })
        }
        GeometryValue::Point { .. } | GeometryValue::MultiPoint { .. } => {
            found.skipped += 1;
            Ok(())
        }
    }
}

fn lon_lat(position: &Position) -> Result<DVec2, FormatError> {
    match *position.as_slice() {
        [lon, lat, ..] => Ok(DVec2::new(lon, lat)),
        _ => Err(FormatError::invalid("a position needs a longitude and a latitude")),
    }
}

/// A polygon that strays no more than a few centimetres from the circle.
fn circle(centre: DVec2, radius_m: f64) -> Result<Vec<DVec2>, FormatError> {
    if !(radius_m > 0.0 && radius_m < 5e6) {
        return Err(FormatError::invalid(format_args!("the radius {radius_m} m is not between 0 and 5,000 km")));
    }
    let corners = (radius_m.sqrt() * 12.0).clamp(64.0, 1024.0) as u32;
    let corner =
        |k| Geodesic.destination(Point::new(centre.x, centre.y), 360.0 * f64::from(k) / f64::from(corners), radius_m);
    Ok((0..corners).map(corner).map(|corner| DVec2::new(corner.x(), corner.y())).collect())
}

/// The zone with the heights that `members` state.
fn with_heights(zone: Zone, members: &JsonObject, found: &mut Found) -> Result<Zone, FormatError> {
    let word = |keys: &[&str]| member(members, keys).and_then(JsonValue::as_str).map(|word| word.trim().to_uppercase());
    let mut height = |keys: &[&str], reference: [&str; 3]| {
        let Some(value) = number(members, keys)? else { return Ok(None) };
        let m = match word(&["uom", "uomdimensions", "unit", "units"]).as_deref() {
            None | Some("M" | "METRES" | "METERS") => value,
            Some("FT" | "FEET") => value * 0.3048,
            Some(unit) => return Err(FormatError::invalid(format_args!("the unit {unit:?} is not m or ft"))),
        };
        let reference = word(&reference);
        if reference.is_none() {
            found.warn_once("heights without a reference (AGL, AMSL or WGS84) are taken as above the ground");
        }
        match reference.as_deref() {
            None | Some("AGL" | "SFC" | "GND") => Ok(Some(Height::AboveGround(m))),
            Some("AMSL" | "MSL") => Ok(Some(Height::AboveSeaLevel(m))),
            Some("WGS84" | "W84") => Ok(Some(Height::AboveEllipsoid(m))),
            Some(other) => Err(FormatError::invalid(format_args!("the reference {other:?} is not AGL, AMSL or WGS84"))),
        }
    };
    let floor = height(&FLOORS, ["lowerreference", "lowerverticalreference", "reference"])?.or(zone.floor);
    let ceiling = height(&CEILINGS, ["upperreference", "upperverticalreference", "reference"])?.or(zone.ceiling);
    Ok(Zone { floor, ceiling, ..zone })
}

/// The first of `keys` that has a value, in any letter case and with any separators.
fn member<'a>(members: &'a JsonObject, keys: &[&str]) -> Option<&'a JsonValue> {
    let is_spelt = |name: &str, key: &str| {
        name.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase()).eq(key.chars())
    };
    let has_value = |value: &JsonValue| !value.is_null() && value != "";
    keys.iter().find_map(|key| Some(members.iter().find(|(name, value)| is_spelt(name, key) && has_value(value))?.1))
}

fn number(members: &JsonObject, keys: &[&str]) -> Result<Option<f64>, FormatError> {
    let read = |value: &JsonValue| {
        let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.abs() < 1e8);
        number.ok_or_else(|| FormatError::invalid(format_args!("{} is {value}, not a plain number of metres", keys[0])))
    };
    member(members, keys).map(read).transpose()
}
