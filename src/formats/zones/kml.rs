//! KML's shapes, and the properties in a placemark's extended data and description.

use glam::DVec3;
use roxmltree::{Document, Node};
use serde_json::Value;

use super::circle::{self, Radius};
use super::found::ZoneList;
use super::heights::{Bound, Heights};
use super::keys::Member;
use super::solid::{self, Altitudes, Shape};
use crate::formats::FormatError;

pub(super) fn read(text: &str, found: &mut ZoneList) -> Result<(), FormatError> {
    let document =
        Document::parse(text).map_err(|error| FormatError::invalid(format_args!("not valid KML: {error}")))?;
    let mut read_up_to = 0;
    for node in document.descendants() {
        let added = match tag(node) {
            _ if node.range().start < read_up_to => continue,
            "NetworkLink" => Err(FormatError::invalid(
                "it links to another file (NetworkLink), whose zones are not read; save the linked content as KML",
            )),
            "Placemark" | "Polygon" | "LinearRing" | "LineString" => {
                read_up_to = node.range().end;
                add_placemark(node, found)
            }
            _ => continue,
        };
        added.map_err(|error| at_line_of(node, error))?;
    }
    Ok(())
}

fn at_line_of(node: Node, error: FormatError) -> FormatError {
    error.at_line(node.document().text_pos_at(node.range().start).row.into())
}

fn add_placemark(placemark: Node, found: &mut ZoneList) -> Result<(), FormatError> {
    let (name, properties) = (text(placemark, "name"), properties(placemark));
    let members: Vec<Member> = properties.iter().map(|(key, value)| (key.as_str(), value)).collect();
    let mut heights = Heights::of(&members);
    let (mut shapes, mut points) = (Vec::new(), Vec::new());
    // Some writers state the mode once, for all parts.
    let shared_mode = children(placemark, "MultiGeometry").find_map(mode);
    for node in placemark.descendants() {
        let is_boundary = || node.parent().is_some_and(|parent| tag(parent).ends_with("BoundaryIs"));
        let rings: Vec<_> = match tag(node) {
            "Polygon" => {
                let boundaries = children(node, "outerBoundaryIs").take(1).chain(children(node, "innerBoundaryIs"));
                boundaries.flat_map(|boundary| children(boundary, "LinearRing")).collect()
            }
            "LinearRing" if is_boundary() => continue,
            "LinearRing" | "LineString" | "Track" | "Point" => vec![node],
            _ => continue,
        };
        let altitudes = match mode(node).or(rings.first().copied().and_then(mode)).or(shared_mode.clone()).as_deref() {
            None | Some("clampToGround" | "clampToSeaFloor") => Altitudes::Clamped,
            Some("relativeToGround" | "relativeToSeaFloor") => Altitudes::AboveGround,
            Some("absolute") => Altitudes::AboveSea,
            Some(other) => {
                heights.ceiling = Bound::unknown(format!("its altitudeMode \"{other:.40}\" is not known"));
                Altitudes::Clamped
            }
        };
        let rings: Result<Vec<_>, _> = rings.into_iter().map(corners).collect();
        let mut rings = rings.map_err(|error| at_line_of(node, error))?;
        let offset_m = text(node, "altitudeOffset").parse().ok().filter(|m: &f64| m.abs() < 1e8).unwrap_or(0.0);
        for corner in rings.iter_mut().flatten() {
            corner.z = if altitudes == Altitudes::Clamped { 0.0 } else { corner.z + offset_m };
        }
        match tag(node) {
            "Point" => points.extend(rings.concat()),
            "LineString" | "Track" if rings[0].len() < 2 => found.labels += 1,
            kind => shapes.push(Shape {
                rings,
                altitudes,
                is_polygon: kind == "Polygon",
                is_ring: matches!(kind, "Polygon" | "LinearRing"),
                is_extruded: matches!(&*text(node, "extrude"), "1" | "true"),
            }),
        }
    }
    if !shapes.is_empty() {
        found.labels += points.len();
        return solid::add(&name, &shapes, &heights, found);
    }
    let radius = Radius::of(&members, circle::shared_unit_m(&members))?;
    let zone = found.zone(&name, &heights);
    points.into_iter().try_for_each(|centre| circle::add(centre.truncate(), radius, &zone, found))
}

/// That of KML itself or of Google's extension.
fn mode(shape: Node) -> Option<String> {
    let modes = children(shape, "altitudeMode").map(own_text).filter(|mode| !mode.is_empty());
    modes.min_by_key(|mode| mode.starts_with("clamp"))
}

/// Longitude, latitude and altitude.
fn corners(line: Node) -> Result<Vec<DVec3>, FormatError> {
    let corner = |group: &str| {
        let numbers: Option<Vec<f64>> =
            group.split(',').map(|n| n.parse().ok().filter(|n: &f64| n.abs() < 1e8)).collect();
        match numbers.as_deref() {
            Some(&[lon, lat]) => Ok(DVec3::new(lon, lat, 0.0)),
            Some(&[lon, lat, altitude]) => Ok(DVec3::new(lon, lat, altitude)),
            _ => Err(FormatError::invalid(format!("{:?} is not longitude,latitude,altitude", format!("{group:.60}")))),
        }
    };
    // People type spaces after the commas, which Google Earth lets pass.
    let groups = text(line, "coordinates").split(',').map(str::trim).collect::<Vec<_>>().join(",");
    let of_track =
        children(line, "coord").map(|coord| own_text(coord).split_whitespace().collect::<Vec<_>>().join(","));
    groups.split_whitespace().map(corner).chain(of_track.map(|group| corner(&group))).collect()
}

/// The placemark's name, its extended data, and its description both whole and as the keys and values in it.
fn properties(placemark: Node) -> Vec<(String, Value)> {
    let data = children(placemark, "ExtendedData").flat_map(|data| data.descendants()).filter_map(|node| {
        let key = node.attribute("name");
        match tag(node) {
            "Data" => Some((key?.to_owned(), text(node, "value"))),
            "" | "value" | "displayName" => None,
            other => Some((key.unwrap_or(other).to_owned(), own_text(node))),
        }
    });
    let description = children(placemark, "description").map(plain_text).collect::<String>();
    let pairs = description.lines().filter_map(|line| line.split_once([':', '=', '\t']));
    let pairs = pairs.map(|(key, value)| (key.trim().to_owned(), value.trim().to_owned()));
    let whole = [("name".into(), text(placemark, "name")), ("description".into(), description.trim().to_owned())];
    let all = data.chain(pairs).chain(whole);
    all.filter(|(_, value)| !value.is_empty()).map(|(key, value)| (key, value.into())).collect()
}

/// The text of a description, whose HTML may be escaped or not. A row of a table is a line with tabs between its cells.
fn plain_text(description: Node) -> String {
    let part =
        |node: Node| if node.is_text() { node.text().unwrap_or_default().into() } else { format!("<{}>", tag(node)) };
    let html = description.descendants().skip(1).map(part).collect::<String>().replace("&nbsp;", " ");
    let mut parts = html.split('<');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let Some((tag, text)) = part.split_once('>') else {
            plain.extend(["<", part]);
            continue;
        };
        match tag.split([' ', '/']).next().unwrap_or_default().to_lowercase().as_str() {
            "td" | "th" if !plain.ends_with('\n') => plain.push('\t'),
            "br" | "tr" | "p" | "div" | "li" => plain.push('\n'),
            _ => {}
        }
        plain.push_str(if text.trim().is_empty() { "" } else { text });
    }
    plain
}

fn tag<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

fn children<'a, 'x>(node: Node<'a, 'x>, name: &str) -> impl Iterator<Item = Node<'a, 'x>> {
    node.children().filter(move |child| tag(*child) == name)
}

/// The text of the first child of this name.
fn text(node: Node, name: &str) -> String {
    children(node, name).next().map(own_text).unwrap_or_default()
}

/// Without any comments in it.
fn own_text(node: Node) -> String {
    node.children().filter(Node::is_text).filter_map(|part| part.text()).collect::<String>().trim().to_owned()
}
