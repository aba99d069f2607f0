use geoswarm::tiles::Terrain;

use super::server::{TileServer, reply};
use super::{expected, folder_of, png, source_at, terrarium};

#[test]
fn the_finest_tile_answers_and_the_surface_is_continuous_across_tiles() {
    let flat = |height_m| png(4, |_, _| terrarium(height_m));
    let folder = folder_of(&[("1/1/0.png", flat(7)), ("2/3/1.png", flat(100)), ("2/0/1.png", flat(300))]);
    let terrain = Terrain::open(&source_at(folder.path())).unwrap();
    let height = |lat_deg, lon_deg| terrain.height_above_sea_m(lat_deg, lon_deg).unwrap();
    assert_eq!(height(30.0, 45.0), Some(7.0));
    assert_eq!(height(30.0, 135.0), Some(100.0));
    for lon_deg in [179.999_999, 180.0, -180.0, -179.999_999] {
        assert!((height(30.0, lon_deg).unwrap() - 200.0).abs() < 1e-3);
    }
    for (lat_deg, lon_deg) in [(-30.0, 45.0), (90.0, 45.0), (f64::NAN, 0.0), (30.0, f64::INFINITY)] {
        assert_eq!(height(lat_deg, lon_deg), None);
    }
}

#[test]
fn water_stands_over_the_sea_floor_but_known_depressions_keep_their_depth() {
    let folder = folder_of(&[("0/0/0.png", png(1024, |_, _| [127, 176, 0, 255]))]);
    let terrain = Terrain::open(&source_at(folder.path())).unwrap();
    let (off_sydney, off_tel_aviv, jericho) = ((-33.9, 152.0), (32.0, 34.0), (31.8, 35.4));
    let (caspian, lake_michigan) = ((42.0, 50.5), (43.5, -87.0));
    for ((lat_deg, lon_deg), height_m) in
        [(off_sydney, 0.0), (off_tel_aviv, 0.0), (jericho, -80.0), (caspian, -27.0), (lake_michigan, 176.0)]
    {
        let found_m = terrain.height_above_sea_m(lat_deg, lon_deg).unwrap().unwrap();
        assert!((found_m - height_m).abs() < 1e-3, "{found_m} at {lat_deg}, {lon_deg}");
    }
}

#[test]
fn a_server_is_asked_once_and_its_failure_is_no_height() {
    let server = TileServer::start(|request| match request.id {
        id if id.x < 1 << id.z >> 1 => reply("500 Internal Server Error", b""),
        id if id.z <= 12 => reply("200 OK", &png(4, |_, _| terrarium(id.z.into()))),
        _ => reply("404 Not Found", b""),
    });
    let terrain = Terrain::open(&server.source()).unwrap();
    for step in 0..100 {
        assert_eq!(terrain.height_above_sea_m(47.0, 11.0 + f64::from(step) * 1e-7), Ok(Some(12.0)));
    }
    // Three finer levels, then the tile and its eight neighbours.
    assert_eq!(server.requests().len(), 12);
    assert!(terrain.height_above_sea_m(47.0, -11.0).unwrap_err().to_string().contains("500"));
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn heights_agree_with_an_independent_decoder_in_both_encodings() {
    for row in expected("expected-terrain.csv") {
        let terrain = Terrain::open(&source_at(&crate::data(&format!("maps/{}", row["encoding"])))).unwrap();
        let [lat_deg, lon_deg, height_m] =
            ["lat_deg", "lon_deg", "height_m"].map(|key| row[key].parse::<f64>().unwrap());
        let found_m = terrain.height_above_sea_m(lat_deg, lon_deg).unwrap().unwrap();
        // The table's places are rounded to 6 mm, on slopes of up to 4 in 1.
        assert!((found_m - height_m.max(0.0)).abs() < 0.03, "{found_m} for {row:?}");
    }
}

#[test]
fn the_inspector_reads_the_terrain_under_its_drone_though_nothing_is_drawn() {
    use geoswarm::scene::{Document, Scene};
    let folder = folder_of(&[("12/2048/2047.png", png(64, |_, _| terrarium(400)))]);
    let mut document = Document { terrain: Some(source_at(folder.path()).into()), ..Document::default() };
    document.site.origin = "0.04, 0.04, 1000".parse().ok();
    let (mut scene, id) = (Scene::load(document, &Default::default()).unwrap(), geoswarm::swarm::DroneId(3));
    assert_eq!(scene.player.details(id).unwrap().above_ground_m, None);
    scene.player.pick(Some(id));
    scene.finish_work();
    let details = scene.player.details(id).unwrap();
    assert!((details.above_ground_m.unwrap() - 600.0 - details.enu.z).abs() < 0.02, "{details:?}");
}
