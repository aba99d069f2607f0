use geoswarm::formats::read_zones;
use geoswarm::formats::source::Entry;
use geoswarm::geodesy::Height;
use geoswarm::safety::Zone;
use glam::DVec2;

use super::*;

const KML: &str = "<kml xmlns='http://www.opengis.net/kml/2.2'><Folder><Placemark><name>A &amp; B</name>
<Polygon><altitudeMode>absolute</altitudeMode><outerBoundaryIs><LinearRing>
<coordinates>11,47,900 11.5, 47, 900 11,47.5,900 11,47,900</coordinates>
</LinearRing></outerBoundaryIs></Polygon></Placemark></Folder></kml>";

fn read(text: &str) -> Result<Vec<Zone>, FormatError> {
    Ok(read_zones(&Entry::from_bytes("fence", text.into()))?.value)
}

fn geojson(properties: &str, corner: &str) -> Result<Vec<Zone>, FormatError> {
    read(&format!(
        r#"{{"type": "Feature", "properties": {{"Name": "A & B", {properties}}},
            "geometry": {{"type": "Polygon", "coordinates": [[[11, 47], {corner}, [11, 47.5], [11, 47]]]}}}}"#
    ))
}

#[test]
fn kml_and_geojson_give_the_same_zone() {
    let rings = vec![[[11.0, 47.0], [11.5, 47.0], [11.0, 47.5]].map(DVec2::from).to_vec()];
    let expected = [Zone { name: "A & B".into(), rings, ceiling: Some(Height::AboveSeaLevel(900.0)), ..Zone::default() }];
    assert_eq!(read(KML).unwrap(), expected);
    assert_eq!(geojson(r#""upper_limit": "900", "upperReference": "amsl""#, "[11.5, 47]").unwrap(), expected);
    let in_feet = geojson(r#""max_altitude": 1000, "uom": "ft""#, "[11.5, 47]").unwrap();
    assert_eq!(in_feet[0].ceiling, Some(Height::AboveGround(304.8)));

    let folder = tempfile::tempdir().unwrap();
    let kmz = folder.path().join("fence.kmz");
    std::fs::write(&kmz, zipped(&[("doc.kml", KML), ("icon.png", "")])).unwrap();
    assert_eq!(formats::open_zones(&kmz).unwrap().value, expected);
}

#[test]
fn broken_zones_are_refused() {
    assert_refused(read(&KML[..150]), "not valid KML");
    assert_refused(read(&KML.replace("11.5", "east")), "fence: line 2: \"east,47,900\" is not");
    assert_refused(read(&"<Folder>".repeat(200_000)), "KML");
    assert_refused(geojson(r#""a": 1"#, "[47, 120]"), "feature 1: latitude 120 is outside");
    assert_refused(geojson(r#""a": 1"#, "[11, 47]"), "three corners");
    assert_refused(geojson(r#""upper": "FL 50""#, "[11.5, 47]"), "not a plain number");
    assert_refused(geojson(r#""upper": 5, "lower": 9"#, "[11.5, 47]"), "not above");
    assert_refused(read(r#"{"type": "Point", "coordinates": [11, 47]}"#), "no polygon");
}

#[test]
fn a_small_file_cannot_make_large_zones() {
    let parts = |name: &str, part: &str, count| {
        let parts = format!("<LinearRing><coordinates>{part}</coordinates></LinearRing>").repeat(count);
        read(&format!("<kml><Placemark>{parts}<name>{name}</name></Placemark>{parts}</kml>"))
    };
    let zones = parts(&"n".repeat(10_000), "1,2 2,2 2,3", 2).unwrap();
    assert_eq!((zones[1].name.len(), zones[2].name.as_str()), (200, "#3"));
    assert_refused(parts("long sides", &"1,2 2,2 2,3 ".repeat(30_000), 1), "points along the sides");
}
