use glam::DVec2;
use roxmltree::{Document, Node};

use super::{Found, tidy_name};
use crate::formats::FormatError;
use crate::geodesy::Height;
use crate::safety::Zone;

pub(super) fn read(text: &str, found: &mut Found) -> Result<(), FormatError> {
    let document =
        Document::parse(text).map_err(|error| FormatError::invalid(format_args!("not valid KML: {error}")))?;
    let (mut name, mut placemark) = (String::new(), 0..0);
    for node in document.descendants() {
        if node.tag_name().name() == "Placemark" {
            (name, placemark) = (tidy_name(&self::text(node, "name")), node.range());
        }
        let name = if placemark.contains(&node.range().start) { name.as_str() } else { "" };
        let is_boundary = || node.parent().is_some_and(|parent| parent.tag_name().name().ends_with("BoundaryIs"));
        let added = match node.tag_name().name() {
            "Polygon" => {
                let boundaries = children(node, "outerBoundaryIs").take(1).chain(children(node, "innerBoundaryIs"));
                let rings = boundaries.flat_map(|boundary| children(boundary, "LinearRing"));
                zone(name, node, rings, found).and_then(|zone| found.add(zone))
            }
            "LinearRing" if !is_boundary() => zone(name, node, [node], found).and_then(|zone| found.add(zone)),
            "LineString" => zone(name, node, [node], found).and_then(|zone| found.add_line(zone)),
            tag => {
                found.skipped += usize::from(tag == "Point");
                Ok(())
            }
        };
        added.map_err(|error| error.at_line(document.text_pos_at(node.range().start).row.into()))?;
    }
    Ok(())
}

/// A shape that is lifted off the ground is the top of its zone, as Google Earth draws it when it is extruded.
fn zone<'a>(
    name: &str,
    shape: Node,
    rings: impl IntoIterator<Item = Node<'a, 'a>>,
    found: &mut Found,
) -> Result<Zone, FormatError> {
    let mut top_m = 0.0f64;
    let mut corner = |group: &str| {
        let numbers: Option<Vec<f64>> =
            group.split(',').map(|n| n.parse().ok().filter(|n: &f64| n.abs() < 1e8)).collect();
        let Some(&[lon, lat, ref altitude @ ..]) = numbers.as_deref().filter(|numbers| numbers.len() <= 3) else {
            return Err(FormatError::invalid(format_args!(
                "{:?} is not longitude,latitude,altitude",
                format!("{group:.60}")
            )));
        };
        top_m = altitude.iter().copied().fold(top_m, f64::max);
        Ok(DVec2::new(lon, lat))
    };
    let mut corners = |ring| {
        // People type spaces after the commas, which Google Earth lets pass.
        let groups = text(ring, "coordinates").split(',').map(str::trim).collect::<Vec<_>>().join(",");
        groups.split_whitespace().map(&mut corner).collect()
    };
    let rings: Vec<Vec<_>> = rings.into_iter().map(&mut corners).collect::<Result<_, _>>()?;
    let ceiling = match &*text(shape, "altitudeMode") {
        "absolute" if top_m > 0.0 => Some(Height::AboveSeaLevel(top_m)),
        "relativeToGround" if top_m > 0.0 => Some(Height::AboveGround(top_m)),
        _ => None,
    };
    if ceiling.is_some() && shape.has_tag_name("Polygon") {
        found.warn_once("a polygon's altitude is taken as the top of its zone");
    }
    Ok(Zone { name: name.into(), rings, ceiling, ..Zone::default() })
}

fn children<'a, 'x>(node: Node<'a, 'x>, name: &str) -> impl Iterator<Item = Node<'a, 'x>> {
    node.children().filter(move |child| child.tag_name().name() == name)
}

/// The text of the first child of this name, without any comments in it.
fn text(node: Node, name: &str) -> String {
    let parts = children(node, name).take(1).flat_map(|child| child.children()).filter(Node::is_text);
    parts.filter_map(|part| part.text()).collect::<String>().trim().to_owned()
}
