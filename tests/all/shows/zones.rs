use geo::{Contains, Distance, Geodesic, Point};
use geoswarm::formats::read_zones;
use geoswarm::formats::source::Entry;
use geoswarm::geodesy::Height;
use geoswarm::safety::{Zone, ZoneRole};
use glam::DVec2;

use super::*;

const KML: &str = "<kml xmlns='http://www.opengis.net/kml/2.2'><Folder><Placemark><name>A &amp; B</name>
<Polygon><extrude>1</extrude><altitudeMode>absolute</altitudeMode><outerBoundaryIs><LinearRing>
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

fn with(properties: &str) -> Zone {
    geojson(properties, "[11.5, 47]").unwrap().remove(0)
}

/// Floor and ceiling, as a report words them.
fn limits(zone: &Zone) -> String {
    let [floor, ceiling] = [zone.floor, zone.ceiling].map(|limit| limit.map_or("open".into(), |at| at.to_string()));
    format!("{floor} to {ceiling}").replace(" m above ground", " AGL").replace(" m above sea level", " AMSL")
}

#[track_caller]
fn assert_certain(zone: &Zone, expected: &str) {
    assert_eq!((limits(zone).as_str(), &zone.height_doubt), (expected, &None));
}

#[track_caller]
fn assert_doubted(zone: &Zone, expected: &str, words: &str) {
    assert_eq!(limits(zone), expected, "{words}");
    assert!(zone.height_doubt.as_ref().is_some_and(|doubt| doubt.contains(words)), "{zone:?} lacks {words:?}");
}

fn area(zone: &Zone) -> geo::Polygon {
    geo::Polygon::new(zone.rings[0].iter().map(DVec2::to_array).collect(), Vec::new())
}

fn holds(zone: &Zone, lon: f64, lat: f64) -> bool {
    area(zone).contains(&Point::new(lon, lat))
}

#[test]
fn kml_and_geojson_give_the_same_zone() {
    let rings = vec![[[11.0, 47.0], [11.5, 47.0], [11.0, 47.5]].map(DVec2::from).to_vec()];
    let ceiling = Some(Height::AboveSeaLevel(900.0));
    let expected = Zone { name: "A & B".into(), rings, ceiling, file: "fence".into(), ..Zone::default() };
    assert_eq!(with(r#""upper_limit": "900", "upperReference": "amsl""#), expected);
    assert_eq!(geojson(r#""a": 1"#, r#"["11.5", "47"]"#).unwrap()[0].rings, expected.rings);
    let drawn = Zone { drawn_top: ceiling, ..expected };
    assert_eq!(read(KML).unwrap(), std::slice::from_ref(&drawn));

    let folder = tempfile::tempdir().unwrap();
    let kmz = folder.path().join("fence.kmz");
    std::fs::write(&kmz, zipped(&[("doc.kml", KML), ("icon.png", "")])).unwrap();
    assert_eq!(formats::open_zones(&kmz).unwrap().value, [Zone { file: "fence.kmz".into(), ..drawn }]);
}

#[test]
fn heights_are_read_as_their_publishers_write_them() {
    for (properties, expected) in [
        (r#""upper": 120, "stroke-width": 2, "alt_name": "Zone 2", "ref": "B7""#, "open to 120.0 AGL"),
        (r#""max_altitude": 1000, "uom": "ft""#, "open to 304.8 AGL"),
        (r#""max_altitude_m": 20, "MinAlt": "5,5""#, "5.5 AGL to 20.0 AGL"),
        (r#""ceiling_ft": 400, "upper_m": 122"#, "open to 121.9 AGL"),
        (r#""alt_max_amsl": 700"#, "open to 700.0 AMSL"),
        (r#""max_altitude": 700, "altitude_reference": "MSL""#, "open to 700.0 AMSL"),
        (r#""lower": "GND", "upper": "UNL""#, "0.0 AGL to open"),
        (r#""lower": "50m above ground", "upper": "3500ftMSL""#, "50.0 AGL to 1066.8 AMSL"),
        // The FAA's security restrictions, facility maps, and class and special use airspace.
        (r#""Base": "Fort 7", "Floor": "Surface", "Ceiling": "400' AGL""#, "0.0 AGL to 121.9 AGL"),
        (r#""Floor": "Surface", "Ceiling": "2,000' MSL""#, "0.0 AGL to 609.6 AMSL"),
        (r#""CEILING": 0, "UNIT": "Feet", "APT1_FAAID": "MDW""#, "open to 0.0 AGL"),
        (r#""CEILING": 200, "APT1_FAAID": "MDW""#, "open to 61.0 AGL"),
        (
            r#""LOWER_VAL": 700, "LOWER_UOM": "FT", "LOWER_CODE": "SFC", "LEVEL": "L", "UPPER_DESC": "TI",
               "UPPER_VAL": "3600", "UPPER_UOM": "FT", "UPPER_CODE": "MSL", "TYPE_CODE": "R""#,
            "213.4 AGL to 1097.3 AMSL",
        ),
        (r#""DISTVERTUPPER_VAL": -9998, "DISTVERTUPPER_CODE": "UNLTD""#, "open to open"),
        // OpenAIP.
        (r#""lowerCeiling": {"value": 100, "unit": "FT", "referenceDatum": "GND"}"#, "30.5 AGL to open"),
        (
            r#""lowerLimit": {"value": 300, "unit": 0, "referenceDatum": 0},
               "upperLimit": {"value": 4000, "unit": 1, "referenceDatum": 1}"#,
            "300.0 AGL to 1219.2 AMSL",
        ),
    ] {
        assert_certain(&with(properties), expected);
    }
}

#[test]
fn a_height_that_is_not_certain_is_left_open_and_named() {
    for (properties, expected, words) in [
        (r#""top_level": 7, "lower": 5"#, "5.0 AGL to open", r#"its "top_level": 7 is not read as a height"#),
        (r#""base_alt": 7, "upper": 50"#, "open to 50.0 AGL", "base_alt"),
        (r#""altitude": 120"#, "open to open", "altitude"),
        (r#""rules": {"maxHeight": 30}"#, "open to open", "maxHeight"),
        (r#""layer": {"upper": 30}"#, "open to open", "upper"),
        (r#""upper": "18,000", "uom": "FT""#, "open to open", "18,000"),
        (r#""upper": "10.000 ft AGL""#, "open to open", "10.000"),
        (r#""upper": 600, "datum": "above sea level""#, "open to open", "datum"),
        (r#""upper": 600, "alt_type": "WGS84""#, "open to open", "alt_type"),
        (r#""HMAX_M": 40"#, "open to open", "HMAX_M"),
        (r#""max_ft": 40"#, "open to open", "max_ft"),
        (r#""limit_m": 40"#, "open to open", "limit_m"),
        (r#""MAXHGT": 40"#, "open to open", "MAXHGT"),
        (r#""ceiling": 503, "is_amsl": "yes""#, "open to open", "is_amsl"),
        (r#""ceiling": 503, "agl": false"#, "open to open", "agl"),
        (r#""ceiling": 20, "feet": true"#, "open to open", "feet"),
        (r#""max_z": 40"#, "open to open", "max_z"),
        (r#""ceiling": 620, "altitudeMode": "absolute""#, "open to open", "absolute"),
        (r#""floor": 100, "ceiling_ft": 400"#, "open to 121.9 AGL", "only one"),
        (r#""lower": 600, "upper": "900 m AMSL""#, "open to 900.0 AMSL", "only one"),
        (r#""ALT2": 30"#, "open to open", "ALT2"),
        (r#""note": "Stay below 50m""#, "open to open", "below 50m"),
        (r#""upper": "see NOTAM""#, "open to open", "see NOTAM"),
        (r#""upper": "1200 MSL""#, "open to open", "no unit"),
        (r#""upper": "1.500 m""#, "open to open", "1.500"),
        (r#""upper": 120, "uom": "yd""#, "open to open", "yd"),
        (r#""upper": 120, "upperReference": "QFE""#, "open to open", "QFE"),
        (r#""upper": 700, "measured": "AMSL""#, "open to open", "measured"),
        (r#""upper": 120, "ceiling": 50"#, "open to open", "contradict"),
        (r#""ceiling_ft": 120, "uom": "m""#, "open to open", "contradict"),
        (r#""upper": 5, "lower": 9"#, "open to open", "not above"),
        (r#""UPPER_VAL": -9998, "UPPER_UOM": "FT""#, "open to open", "-9998"),
        (r#""upper": "FL 65""#, "open to open", "flight level"),
        (r#""upperLimit": {"value": 95, "unit": 6, "referenceDatum": 2}"#, "open to open", "flight level"),
        (r#""upperLimit": {"value": 95, "unit": 3, "referenceDatum": 0}"#, "open to open", "upperLimit"),
        // 10,000 ft are 3,048 m, less a fifth for the cold and 750 m for a deep low.
        (r#""lower": "FL100""#, "1688.4 AMSL to open", "flight level"),
    ] {
        assert_doubted(&with(properties), expected, words);
    }
    assert_doubted(&geojson(r#""a": 1"#, "[11.5, 47, 80]").unwrap()[0], "open to open", "80");
}

/// The least and greatest distance of a zone's sides from 11 E, 47 N.
fn reach_m(zone: &Zone) -> [f64; 2] {
    let sides = zone.rings[0].windows(2).flat_map(|side| [side[0], side[0].midpoint(side[1])]);
    let distances = sides.map(|at| Geodesic.distance(Point::new(11.0, 47.0), Point::new(at.x, at.y)));
    distances.fold([f64::INFINITY, 0.0], |[least, most], m| [least.min(m), most.max(m)])
}

fn circle(properties: &str) -> Result<Vec<Zone>, FormatError> {
    let point = r#"{"type": "Point", "coordinates": [11, 47]}"#;
    read(&format!(r#"{{"type": "Feature", "properties": {{{properties}}}, "geometry": {point}}}"#))
}

#[test]
fn circles_are_true_to_two_centimetres_in_any_unit() {
    for (properties, radius_m) in [
        (r#""radius": 5"#, 5.0),
        (r#""radius": "1.5 km""#, 1500.0),
        (r#""radius_nm": 30"#, 55_560.0),
        (r#""Radius_Val": 100, "Radius_UOM": "FT""#, 30.48),
    ] {
        reach_m(&circle(properties).unwrap()[0]).into_iter().for_each(|m| assert_near(m, radius_m, 0.02));
    }
    assert_refused(circle(r#""radius": "2 leagues""#), "not read as a radius");
    assert_refused(circle(r#""diameter": 50"#), "diameter");
}

fn ed269(list: &str, unit: &str) -> String {
    format!(
        r#"{{"{list}": [{{"identifier": "T1", "type": "COMMON", "restriction": "PROHIBITED", "geometry": [
            {{"uomDimensions": "{unit}", "lowerLimit": "0", "lowerVerticalReference": "AGL", "upperLimit": 1000,
              "upperVerticalReference": "AMSL",
              "horizontalProjection": {{"type": "Circle", "center": [11, 47], "radius": 500}}}}]}}]}}"#
    )
}

#[test]
fn ed269_has_two_lists_and_a_radius_that_may_be_in_feet() {
    let [zone] = &read(&ed269("UASZoneList", "M")).unwrap()[..] else { panic!("one zone") };
    assert_certain(zone, "0.0 AGL to 1000.0 AMSL");
    assert_near(reach_m(zone)[0], 500.0, 0.02);
    let [inner, outer] = &read(&ed269("features", "FT")).unwrap()[..] else { panic!("two zones") };
    assert_certain(inner, "0.0 AGL to 304.8 AMSL");
    assert_doubted(outer, "0.0 AGL to 304.8 AMSL", "radius");
    assert_eq!([inner, outer].map(|zone| (&*zone.name, reach_m(zone)[0].round())), [("T1", 152.0), ("T1", 500.0)]);
}

const SQUARE: [&str; 5] = ["11,47", "11.1,47", "11.1,47.1", "11,47.1", "11,47"];

fn face(tags: &str, corners: &str) -> String {
    let ring = format!("<LinearRing><coordinates>{corners}</coordinates></LinearRing>");
    format!("<Polygon>{tags}<outerBoundaryIs>{ring}</outerBoundaryIs></Polygon>")
}

fn square_at(altitudes: [u32; 4]) -> String {
    SQUARE.iter().zip(altitudes.iter().cycle()).map(|(corner, altitude)| format!("{corner},{altitude} ")).collect()
}

fn placemark(inside: &str) -> Result<Vec<Zone>, FormatError> {
    read(&format!("<kml xmlns:gx='gx'><Placemark>{inside}</Placemark></kml>"))
}

const ABSOLUTE: &str = "<altitudeMode>absolute</altitudeMode>";
const RELATIVE: &str = "<altitudeMode>relativeToGround</altitudeMode>";

#[test]
fn a_drawn_altitude_is_a_ceiling_only_if_it_is_a_top() {
    let sloped = square_at([10, 10, 120, 120]);
    let line = |tags: &str| format!("<LineString>{tags}<coordinates>{sloped}</coordinates></LineString>");
    let (sea, ground) = (Some(Height::AboveSeaLevel(10.0)), Some(Height::AboveGround(10.0)));
    for (shape, expected, drawn_top) in [
        (face(RELATIVE, &sloped), "open to 120.0 AGL", ground),
        (face("<gx:altitudeMode>relativeToSeaFloor</gx:altitudeMode>", &sloped), "open to 120.0 AGL", ground),
        (face(ABSOLUTE, &sloped), "open to open", sea),
        (face("", &sloped), "open to open", None),
        (line(RELATIVE), "open to open", ground),
        (line(&format!("{ABSOLUTE}<extrude>1</extrude>")), "open to 120.0 AMSL", sea),
    ] {
        let zone = &placemark(&shape).unwrap()[0];
        assert_certain(zone, expected);
        assert_eq!(zone.drawn_top, drawn_top, "{shape}");
    }
}

#[test]
fn a_solid_is_one_zone() {
    let wall = |side: &[&str]| face(ABSOLUTE, &format!("{0},700 {1},700 {1},900 {0},900 {0},700", side[0], side[1]));
    let walls: String = SQUARE.windows(2).map(wall).collect();
    let [floor, roof] = [700, 900].map(|altitude| face(ABSOLUTE, &square_at([altitude; 4])));
    for faces in [format!("{walls}{roof}{floor}"), format!("{roof}{walls}"), format!("{floor}{roof}"), walls] {
        let [zone] = &placemark(&format!("<MultiGeometry>{faces}</MultiGeometry>")).unwrap()[..] else { panic!() };
        assert_certain(zone, "700.0 AMSL to 900.0 AMSL");
        assert!(holds(zone, 11.01, 47.09) && zone.rings[0].len() == 4);
    }
    assert_refused(placemark(&wall(&SQUARE)), "encloses nothing");
}

#[test]
fn kml_states_heights_in_its_data_or_description() {
    let zone =
        |about: &str, altitude| placemark(&[about, &face(RELATIVE, &square_at([altitude; 4]))].concat()).unwrap();
    let data = "<ExtendedData><Data name='upper'><value>400 ft</value></Data>
        <SchemaData><SimpleData name='lower'>10 m</SimpleData></SchemaData></ExtendedData>";
    assert_certain(&zone(data, 0)[0], "10.0 AGL to 121.9 AGL");
    assert_doubted(&zone(data, 50)[0], "10.0 AGL to open", "is drawn at 50.0 m");
    for html in [
        "Mast<br/>Upper limit: 2000 FT SFC<br/>Lower limit: SFC",
        "<![CDATA[<table><tr><th>Ceiling</th>\n<td>2000 ft AGL</td></tr><tr><td>Floor</td><td>GND</td></tr></table>]]>",
    ] {
        assert_certain(&zone(&format!("<description>{html}</description>"), 0)[0], "0.0 AGL to 609.6 AGL");
    }
    assert_doubted(&zone("<description>Fly no higher than 120m AGL</description>", 0)[0], "open to open", "120m");
    assert_certain(&zone("<description>Gate 4, 50 m from the road</description>", 0)[0], "open to open");
}

#[test]
fn a_point_with_a_height_is_a_mast() {
    let mast = &circle(r#""height": "80 m AGL""#).unwrap()[0];
    assert_certain(mast, "open to 80.0 AGL");
    assert_doubted(&circle(r#""height": 60, "elevation": 581"#).unwrap()[0], "open to open", "elevation");
    assert_refused(circle(r#""radius": "1.500 m""#), "radius");
    assert!(reach_m(mast).iter().all(|m| (m - 1.0).abs() < 0.02));
}

#[test]
fn lines_that_may_be_areas_do_not_vanish() {
    let line =
        |corners: &str| format!("<Placemark><LineString><coordinates>{corners}</coordinates></LineString></Placemark>");
    // It ends 3 m from its start.
    let walked = line("11,47 11.001,47 11.001,47.001 11,47.001 11,47.00003");
    let sides = ["12,47 12.1,47", "12.1,47.1 12.1,47", "12.1,47.1 12,47.1"].map(line).concat();
    let label = "<Placemark><Point><coordinates>13,47</coordinates></Point></Placemark>";
    let [closed, open] = &read(&format!("<kml>{walked}{label}{sides}</kml>")).unwrap()[..] else { panic!("two zones") };
    assert_certain(closed, "open to open");
    assert_doubted(open, "open to open", "open line");
    assert!(holds(closed, 11.0005, 47.0005) && holds(open, 12.02, 47.05) && !holds(open, 12.2, 47.05));
}

fn plan(polygons: &str, circles: &str) -> String {
    format!(r#"{{"fileType": "Plan", "geoFence": {{"polygons": [{polygons}], "circles": [{circles}], "version": 2}}}}"#)
}

#[test]
fn a_plan_states_its_roles_and_keeps_a_drone_inside_all_inclusions() {
    let square = |west: f64| {
        let east = west + 0.2;
        format!(r#"{{"inclusion": true, "polygon": [[47, {west}], [47, {east}], [47.2, {east}], [47.2, {west}]]}}"#)
    };
    let mast = r#"{"inclusion": false, "circle": {"center": [47, 11], "radius": 40}, "version": 1}"#;
    let zones = read(&plan(&[11.0, 11.1].map(square).join(","), mast)).unwrap();
    let [keep_out, fence] = &zones[..] else { panic!("two zones") };
    assert_eq!([keep_out.stated_role, fence.stated_role], [Some(ZoneRole::KeepOut), Some(ZoneRole::Fence)]);
    assert_near(reach_m(keep_out)[0], 40.0, 0.02);
    assert_eq!([11.05, 11.15, 11.25].map(|lon| holds(fence, lon, 47.1)), [false, true, false]);
    assert_refused(read(&plan(&[11.0, 12.0].map(square).join(","), "")), "do not overlap");
    assert_refused(read(&plan("", "")), "no geofence");
}

#[test]
fn every_format_is_known_as_zones() {
    let polygon = r#"{"type": "Polygon", "coordinates": [[[-180, -85], [180, -85], [180, 85], [-180, 85]]]}"#;
    let openaip = format!(r#"[{{"name": "World", "icaoClass": 8, "geometry": {polygon}}}]"#);
    assert_eq!(
        read(&openaip).unwrap()[0].rings[0].iter().map(|at| at.x).collect::<Vec<_>>(),
        [-180.0, 180.0, 180.0, -180.0]
    );
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("a.json", openaip), ("b.json", ed269("features", "M")), ("c.plan", plan("", ""))] {
        std::fs::write(folder.path().join(name), text).unwrap();
        assert_eq!(formats::kind_of(&folder.path().join(name)), formats::FileKind::Zones, "{name}");
    }
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn published_zones_have_their_heights() {
    for (name, expected) in [
        ("real/swiss-ed269.json", "0.0 AGL to open"),
        ("real/openaip-ceiling.json", "0.0 AGL to 152.4 AGL"),
        ("faults/check/ed269.json", "0.0 AGL to 120.0 AGL"),
        ("faults/check/walls.kml", "open to 120.0 AGL"),
        ("faults/check/walked.kml", "open to open"),
    ] {
        assert_eq!(formats::kind_of(&crate::data(name)), formats::FileKind::Zones);
        let [zone] = &formats::open_zones(&crate::data(name)).unwrap().value[..] else { panic!("{name}") };
        assert_certain(zone, expected);
        assert_eq!(holds(zone, 6.169, 46.2155), name.contains("swiss"));
    }
}

#[test]
fn broken_zones_are_refused() {
    assert_refused(read(&KML[..150]), "not valid KML");
    assert_refused(read(&KML.replace("11.5", "east")), "fence: line 2: \"east,47,900\" is not");
    assert_refused(read(&KML.replace("<Folder>", "<Folder><NetworkLink/>")), "links to another file");
    assert_refused(read(&"<Folder>".repeat(200_000)), "KML");
    assert_refused(geojson(r#""a": 1"#, "[47, 120]"), "feature 1: latitude 120 is outside");
    assert_refused(geojson(r#""a": 1"#, "[11, 47]"), "three corners");
    assert_refused(read(r#"{"type": "Point", "coordinates": [11, 47]}"#), "no polygon");
    assert_refused(
        read(r#"{"type": "Feature", "properties": {"name": "P1"}, "geometry": null}"#),
        "place is not known",
    );
    assert_refused(read(r#"{"features": [], "crs": {"properties": {"name": "EPSG:4230"}}}"#), "EPSG:4230");
    assert_refused(read(r#"{"features": [], "properties": {"exceededTransferLimit": true}}"#), "one page");
}

#[test]
fn a_small_file_cannot_make_large_zones() {
    let parts = |name: &str, part: &str, count| {
        let parts = format!("<LinearRing><coordinates>{part}</coordinates></LinearRing>").repeat(count);
        read(&format!("<kml><Placemark>{parts}<name>{name}</name></Placemark>{parts}</kml>"))
    };
    let zones = parts(&"n".repeat(10_000), "1,2 2,2 2,3", 2).unwrap();
    assert_eq!((zones[0].name.len(), zones[2].name.as_str()), (200, "#3"));
    assert_refused(parts("long sides", &"1,2 2,2 2,3 ".repeat(30_000), 1), "points along the sides");
}
