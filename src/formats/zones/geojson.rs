//! GeoJSON, and the lists of zones that borrow its geometries: ED-269, ED-318 and OpenAIP.

use std::cell::OnceCell;

use glam::DVec2;
use serde_json::Value;

use super::circle::{self, Radius};
use super::found::ZoneList;
use super::heights::Heights;
use super::keys::{Member, members_of, number_in};
use crate::formats::FormatError;
use crate::formats::words::{is_among, words_of};
use crate::safety::Zone;

pub(super) fn read(document: &Value, found: &mut ZoneList) -> Result<(), FormatError> {
    refuse_other_crs(document)?;
    let is_cut = [document, &document["properties"]].iter().any(|part| part["exceededTransferLimit"] == true);
    if is_cut || document["totalPages"].as_u64() > Some(1) {
        return Err(FormatError::invalid("it says that it is only one page of a longer list; download a smaller area"));
    }
    let lists = [document, &document["features"], &document["UASZoneList"], &document["items"]];
    let mut lists = lists.into_iter().filter_map(Value::as_array).peekable();
    let alone = lists.peek().is_none().then_some(document);
    for (index, feature) in lists.flatten().chain(alone).enumerate() {
        add_feature(feature, found).map_err(|error| error.at(format_args!("feature {}", index + 1)))?;
    }
    Ok(())
}

/// Degrees of another datum look like WGS84's, and may lie hundreds of metres from them.
fn refuse_other_crs(document: &Value) -> Result<(), FormatError> {
    // WGS84, and the national datums that are within a metre or two of it.
    const NEAR_WGS84: [&str; 10] = ["crs84", "crs84h", "4326", "4979", "4258", "4269", "4283", "7844", "4167", "6668"];
    let stated = &document["crs"]["properties"];
    let name = stated["name"].as_str().map(str::to_owned).or(stated["code"].as_u64().map(|code| code.to_string()));
    let Some(name) = name else { return Ok(()) };
    if words_of(&name).last().is_some_and(|code| NEAR_WGS84.contains(&code.as_str())) {
        return Ok(());
    }
    let why = format!("its coordinates are in {name:.60}; save it as longitude and latitude (WGS84, EPSG:4326)");
    Err(FormatError::invalid(why))
}

/// What a geometry takes over from its feature.
struct Feature<'a> {
    name: &'a str,
    members: &'a [Member<'a>],
    /// The unit of its heights.
    unit_m: Option<f64>,
    /// Read once for all its points, and only if it has any.
    radius: OnceCell<Option<Radius>>,
}

impl<'a> Feature<'a> {
    fn new(name: &'a str, members: &'a [Member<'a>]) -> Self {
        Self { name, members, unit_m: circle::shared_unit_m(members), radius: OnceCell::new() }
    }

    fn radius(&self) -> Result<Option<Radius>, FormatError> {
        match self.radius.get() {
            Some(&radius) => Ok(radius),
            None => Radius::of(self.members, self.unit_m).map(|radius| *self.radius.get_or_init(|| radius)),
        }
    }
}

fn add_feature(feature: &Value, found: &mut ZoneList) -> Result<(), FormatError> {
    let is_geometry = feature["type"] != "Feature" && feature.get("geometry").is_none();
    let geometry = if is_geometry { feature } else { &feature["geometry"] };
    // ED-269 and OpenAIP's own lists have no "properties", and keep them beside the geometry.
    let parts = if is_geometry { "geometries coordinates layer extent" } else { "properties geometry" };
    let mut members = members_of(&feature["properties"]);
    members.extend(members_of(feature).into_iter().filter(|(key, _)| !is_among(key, parts)));
    let keys: Vec<_> = members.iter().map(|(key, _)| words_of(key).concat()).collect();
    let name = ["name", "nametxt", "title", "facility", "apt1name", "identifier"].iter().find_map(|wanted| {
        let name = members[keys.iter().position(|key| key == wanted)?].1;
        name.as_str().or(name[0]["text"].as_str())
    });
    if geometry.is_null() && members_of(&feature["properties"]).is_empty() && name.is_none() {
        return Ok(());
    }
    add_geometry(geometry, &Heights::of(&members), &Feature::new(name.unwrap_or_default(), &members), found)
}

fn add_geometry(geometry: &Value, outer: &Heights, feature: &Feature, found: &mut ZoneList) -> Result<(), FormatError> {
    if let Some(volumes) = geometry.as_array().filter(|volumes| !volumes.is_empty()) {
        return volumes.iter().try_for_each(|volume| add_geometry(volume, outer, feature, found));
    } else if let Some(projection) = geometry.get("horizontalProjection") {
        let members = members_of(geometry);
        let heights = Heights::of(&members).or(outer);
        return add_geometry(projection, &heights, &Feature::new(feature.name, &members), found);
    }
    let mut heights = Heights::of(&members_of(&geometry["layer"])).or(outer);
    let coordinates = &geometry["coordinates"];
    if let Some(height_m) = third_number(coordinates) {
        heights.remark.get_or_insert(format!("its corners have a height, such as {height_m}, that may be its top"));
    }
    let zone = found.zone(feature.name, &heights);
    let polygon = |rings| Ok::<_, FormatError>(Zone { rings: list(rings, line)?, ..zone.clone() });
    match geometry["type"].as_str().unwrap_or_default() {
        "Polygon" => found.add(polygon(coordinates)?),
        "MultiPolygon" => items(coordinates)?.iter().try_for_each(|rings| found.add(polygon(rings)?)),
        "LineString" => found.add_line(line(coordinates)?, &zone),
        "MultiLineString" => list(coordinates, line)?.into_iter().try_for_each(|line| found.add_line(line, &zone)),
        "GeometryCollection" => {
            items(&geometry["geometries"])?.iter().try_for_each(|part| add_geometry(part, &heights, feature, found))
        }
        kind @ ("Point" | "MultiPoint" | "Circle") => {
            let centre = geometry.get("center").unwrap_or(coordinates);
            let centres = if kind == "MultiPoint" { line(centre)? } else { vec![lon_lat(centre)?] };
            let own = match geometry.get("extent") {
                Some(extent) => Radius::of(&members_of(extent), None)?,
                None => Radius::of(&members_of(geometry), feature.unit_m)?,
            };
            let radius = if own.is_some() { own } else { feature.radius()? };
            if radius.is_none() && (kind == "Circle" || geometry.get("extent").is_some()) {
                return Err(FormatError::invalid("a circle needs a radius"));
            }
            centres.into_iter().try_for_each(|centre| circle::add(centre, radius, &zone, found))
        }
        "" => Err(FormatError::invalid("it has no GeoJSON geometry, so its place is not known")),
        other => Err(FormatError::invalid(format_args!("a geometry of the type \"{other:.40}\" is not read"))),
    }
}

fn items(value: &Value) -> Result<&Vec<Value>, FormatError> {
    value.as_array().ok_or_else(|| FormatError::invalid("its coordinates are not nested as its type needs"))
}

fn list<T>(value: &Value, read: fn(&Value) -> Result<T, FormatError>) -> Result<Vec<T>, FormatError> {
    items(value)?.iter().map(read).collect()
}

fn line(positions: &Value) -> Result<Vec<DVec2>, FormatError> {
    list(positions, lon_lat)
}

fn lon_lat(position: &Value) -> Result<DVec2, FormatError> {
    let pair = number_in(&position[0]).zip(number_in(&position[1]));
    pair.map(DVec2::from).ok_or_else(|| FormatError::invalid("a position needs a longitude and a latitude"))
}

/// The first height among nested positions that is not 0.
fn third_number(coordinates: &Value) -> Option<f64> {
    let own = number_in(&coordinates[2]).filter(|height_m| *height_m != 0.0);
    own.or_else(|| coordinates.as_array()?.iter().find_map(third_number))
}
