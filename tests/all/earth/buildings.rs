use geo::GeodesicArea;
use geoswarm::formats::FormatError;
use geoswarm::formats::buildings::{self, BuildingMesh, Buildings};
use geoswarm::formats::source::Entry;
use geoswarm::geodesy::geoid_height_m;
use geoswarm::job::{Loaded, Progress};
use geoswarm::tiles::Terrain;
use glam::{DVec3, Vec3};

use super::{expected, folder_of, png, source_at, terrarium};

pub fn parse(text: &str) -> Result<Loaded<Buildings>, FormatError> {
    buildings::read_entry(&Entry::from_bytes("town.geojson", text.into()), &Progress::default())
}

/// A block of 111 m by 111 m, north-east of 0 N 0 E.
pub fn block(properties: &str) -> String {
    let geometry = r#"{"type": "Polygon", "coordinates": [[[0,0], [0,0.001], [0.001,0.001], [0.001,0], [0,0]]]}"#;
    format!(r#"{{"type": "Feature", "properties": {{{properties}}}, "geometry": {geometry}}}"#)
}

#[test]
fn heights_are_read_as_mappers_write_them() {
    for (properties, height_m, min_height_m, warnings) in [
        (r#""height": "12.13 m", "building:levels": 9"#, 12.13, 0.0, 0),
        (r#""HEIGHT": 12, "min_height": "2,5m""#, 12.0, 2.5, 0),
        (r#""height": "100 ft""#, 30.48, 0.0, 0),
        (r#""height": "10'6\"""#, 3.2004, 0.0, 0),
        (r#""height": null, "building:levels": "3.5", "building:min_level": 1"#, 10.5, 3.0, 0),
        (r#""tags": {"height": "20"}"#, 20.0, 0.0, 0),
        (r#""height": "tall", "num_floors": 2"#, 6.0, 0.0, 1),
        (r#""height": 5, "min_height": 6"#, 5.0, 0.0, 1),
        (r#""height": -1"#, 9.0, 0.0, 1),
        (r#""height": 25.908"#, 25.908, 0.0, 0),
        (r#""height": "1,200""#, 9.0, 0.0, 2),
        (r#""height": 1e300"#, 9.0, 0.0, 2),
    ] {
        let loaded = parse(&format!("\u{feff}{}", block(properties))).unwrap();
        let building = &loaded.value.list[0];
        assert!((building.height_m - height_m).abs() < 1e-9, "{properties}: {}", building.height_m);
        assert_eq!((building.min_height_m, loaded.warnings.len()), (min_height_m, warnings), "{properties}");
    }
}

#[test]
fn a_building_says_where_its_height_comes_from() {
    use buildings::HeightSource::*;
    let source = |properties| parse(&block(properties)).unwrap().value.list[0].height_source;
    let cases = [r#""height": 12, "levels": 2"#, r#""height": "tall", "levels": 2"#, r#""min_height": 4"#];
    assert_eq!(cases.map(source), [Stated, Floors, Unknown]);
}

#[test]
fn outlines_masts_and_walls_are_footprints_too() {
    let holds = |properties: &str, kind: &str, coordinates: &str, [x, y]: [f64; 2]| {
        let geometry = format!(r#"{{"type": "{kind}", "coordinates": {coordinates}}}"#);
        let text = format!(r#"{{"type": "Feature", "properties": {{{properties}}}, "geometry": {geometry}}}"#);
        parse(&text).is_ok_and(|town| geo::Contains::contains(&town.value.list[0].footprint, &geo::Point::new(x, y)))
    };
    assert!(holds("", "LineString", "[[0,0], [0,1], [1,1], [0,0]]", [0.2, 0.8]));
    assert!(holds("", "Polygon", "[[[0,0], [0,1]]]", [0.0, 0.5]));
    assert!(holds(r#""height": 80"#, "Point", "[3, 4]", [3.0, 4.0]));
    assert!(holds(r#""height": 8"#, "LineString", "[[0,0], [0,1], [1,1]]", [0.5, 1.0]));
    assert!(!holds(r#""height": 8"#, "LineString", "[[0,0], [0,1], [1,1]]", [0.2, 0.8]));
    assert!(!holds(r#""entrance": "main""#, "Point", "[3, 4]", [3.0, 4.0]));
}

#[test]
fn broken_files_name_the_place_and_the_cause() {
    let collection = |second: &str| format!(r#"{{"features": [{}, {second}]}}"#, block(""));
    for (text, cause) in [
        (String::new(), "not GeoJSON"),
        (block("")[..60].to_owned(), "line 1"),
        (r#"{"asset": {}}"#.to_owned(), "not a GeoJSON FeatureCollection"),
        (r#"{"features": []}"#.to_owned(), "no polygons"),
        (collection(&block("").replace("0.001,0]", "385000,6672000]")), "feature 2: latitude 6672000"),
        (collection(&block("").replace("0.001,0]", "1]")), "feature 2"),
        (collection("7"), "feature 2"),
        ("[".repeat(buildings::MAX_CORNERS + 1), "limit of 2500000 corners"),
    ] {
        let message = parse(&text).unwrap_err().to_string();
        assert!(message.starts_with("town.geojson: ") && message.contains(cause), "{message}");
    }
}

#[test]
fn buildings_stand_on_the_terrain() {
    let folder = folder_of(&[("0/0/0.png", png(4, |_, _| terrarium(500)))]);
    let terrain = Terrain::open(&source_at(folder.path())).unwrap();
    let town = parse(&block(r#""height": 20"#)).unwrap().value;
    let mesh = BuildingMesh::new(&town, Some(&terrain), &Progress::default()).unwrap();
    let roof_m = mesh.vertices.iter().map(|vertex| vertex.position[2]).fold(0.0, f32::max);
    assert!((f64::from(roof_m) - geoid_height_m(0.0, 0.0) - 520.0).abs() < 0.01);
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn real_footprints_have_the_expected_heights_courtyards_and_roofs() {
    let rows = expected("expected-buildings.csv");
    for file in ["buildings-helsinki.geojson", "buildings-new-york.geojson"] {
        let path = crate::data(&format!("maps/{file}"));
        let json: serde_json::Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        let town = buildings::read(&path, &Progress::default()).unwrap().value;
        assert_eq!(town.credit.as_deref(), Some("© OpenStreetMap contributors"));
        let rows: Vec<_> = rows.iter().filter(|row| row["file"] == file).collect();
        assert_eq!(town.list.len(), rows.len());
        for (building, row) in town.list.iter().zip(rows) {
            let number = |key: &str| row[key].parse::<f64>().ok();
            assert_eq!(Some(building.height_m), number("height_m").or(number("levels").map(|levels| levels * 3.0)));
            // The table has no column for the lowest floor.
            let tags = &json["features"][row["index"].parse::<usize>().unwrap()]["properties"];
            let lowest_floor = tags["building:min_level"].as_str().map(|floor| floor.parse::<f64>().unwrap());
            let min_height_m = number("min_height_m").or(lowest_floor.map(|floor| floor * 3.0));
            assert_eq!(building.min_height_m, min_height_m.unwrap_or(0.0), "{row:?}");
            let holes: usize = building.footprint.iter().map(|polygon| polygon.interiors().len()).sum();
            assert_eq!(Some(holes as f64), number("holes"));
            let footprint_m2 = number("footprint_m2").unwrap();
            assert!((building.footprint.geodesic_area_signed().abs() - footprint_m2).abs() < 0.02, "{row:?}");

            let alone = Buildings { list: vec![building.clone()], credit: None };
            let mesh = BuildingMesh::new(&alone, None, &Progress::default()).unwrap();
            let (mut roof_m2, mut side_volume_m3) = (0.0, 0.0);
            for triangle in mesh.indices.as_chunks::<3>().0 {
                let [a, b, c] = triangle.map(|i| Vec3::from(mesh.vertices[i as usize].position).as_dvec3());
                let area = (b - a).cross(c - a) / 2.0;
                roof_m2 += if mesh.vertices[triangle[0] as usize].normal_and_height[2] > 0 { area.z } else { 0.0 };
                side_volume_m3 += (area * a).dot(DVec3::new(0.5, 0.5, 0.0));
            }
            assert!((roof_m2 - footprint_m2).abs() < 0.02, "{roof_m2} for {row:?}");
            // By the divergence theorem, which holds only if every wall is there and faces outwards.
            let wall_m = building.height_m - min_height_m.unwrap_or(-3.0);
            assert!((side_volume_m3 / wall_m - footprint_m2).abs() < 0.02, "{side_volume_m3} for {row:?}");
        }
    }
}
