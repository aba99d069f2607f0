use geoswarm::camera::Camera;
use geoswarm::formats::buildings::BuildingMesh;
use geoswarm::geodesy::{EcefRay, geoid_height_m};
use geoswarm::job::Progress;
use geoswarm::render::{Prism, PrismKind, Quality, Scenery, Shot};
use geoswarm::tiles::{Ground, Imagery, Terrain};
use glam::{DVec3, UVec2, dvec2, dvec3};

use super::buildings::{block, parse};
use super::server::{TileServer, reply};
use super::studio::Studio;
use super::{expected, folder_of, png, source_at, terrarium};

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn the_globe_has_its_deserts_forests_ice_and_seas_in_place() {
    let mut studio = Studio::new(Scenery::default());
    for row in expected("expected-earth.csv") {
        studio.move_to(row["lat_deg"].parse().unwrap(), row["lon_deg"].parse().unwrap(), 0.0);
        let drawn = studio.colour_from(1e6);
        // Sunlight brightens the picture a little, and the air adds blue.
        for ((channel, most_added), drawn) in [("r", 28), ("g", 32), ("b", 48)].into_iter().zip(drawn) {
            let added = i32::from(drawn) - row[channel].parse::<i32>().unwrap();
            assert!((-8..=most_added).contains(&added), "{channel} is {drawn} for {row:?}");
        }
    }
    let credits = [1e3, 1e6].map(|height_m| {
        let shot = Shot::new(&studio.swarm, Camera::look_at(DVec3::Z * height_m, DVec3::ZERO), studio.size_px);
        Shot { scenery: Some(&studio.scenery), ..shot }.credits()
    });
    assert_eq!(credits, [vec![], vec!["Blue Marble: NASA Earth Observatory"]]);
}

/// Rounding at Earth's radius would shift the grid by decimetres, and differently at each place.
#[test]
fn the_ground_looks_the_same_from_two_metres_anywhere_on_earth() {
    let mut studio = Studio::new(Scenery::default());
    let mut picture_at = |(lat_deg, lon_deg, height_m)| {
        studio.move_to(lat_deg, lon_deg, height_m);
        studio.picture(dvec3(0.31, -1.2, 1.6), dvec3(0.2, 0.1, 0.0))
    };
    let reference = picture_at((0.0, 0.0, 0.0));
    let greens = || reference.pixels().map(|pixel| pixel[1]);
    assert!(greens().max().unwrap() > greens().min().unwrap() + 20, "there is no grid");
    for place in [
        (90.0, 0.0, 0.0),
        (-90.0, 77.0, 2800.0),
        (-17.0, 180.0, 0.0),
        (85.051_128_8, -180.0, 9.0),
        (47.26, 11.34, 630.0),
    ] {
        let worst = picture_at(place).iter().zip(reference.iter()).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
        assert!(worst <= 2, "{worst} codes off at {place:?}");
    }
}

/// The ground is painted black, so whatever is bright below the horizon is sky through a crack.
#[test]
fn no_sky_shows_through_the_ground() {
    let black = folder_of(&[("0/0/0.png", png(1, |_, _| [0, 0, 0, 255]))]);
    let hills = TileServer::start(|request| {
        let id = request.id;
        let wave = |tile: u32, pixel: u32| {
            ((f64::from(tile) + (f64::from(pixel) + 0.5) / 32.0) * 5e4 / f64::from(1 << id.z)).sin()
        };
        reply("200 OK", &png(32, |x, y| terrarium((300.0 + 250.0 * wave(id.x, x) * wave(id.y, y)) as u32)))
    });
    let imagery = Some(Imagery::open(&source_at(black.path())).unwrap());
    let mut studio = Studio::new(Scenery { grid: false, ..Scenery::default() });
    studio.size_px = UVec2::new(640, 360);
    for terrain in [None, Some(Terrain::open(&hills.source()).unwrap())] {
        studio.scenery.ground.set_sources(imagery.as_ref(), terrain.as_ref());
        for (lat_deg, lon_deg) in [(0.0, 180.0), (47.0, 11.0), (85.05, 30.0), (-90.0, 0.0)] {
            studio.move_to(lat_deg, lon_deg, 0.0);
            for eye in [dvec3(300.0, -900.0, 900.0), dvec3(0.0, 0.0, 30_000.0)] {
                let brightest = studio.picture(eye, DVec3::ZERO).pixels().map(|pixel| pixel[2]).max().unwrap();
                assert!(brightest < 150, "{brightest} at {lat_deg}, {lon_deg} from {eye}");
            }
        }
    }
}

#[test]
fn the_horizon_has_no_specks_under_multisampling() {
    let mut studio = Studio::new(Scenery { grid: false, ..Scenery::default() });
    studio.renderer.settings.quality = Quality::Full;
    studio.move_to(47.26, 11.34, 0.0);
    for step in 0..8 {
        let picture = studio.picture(dvec3(90.0, -140.0, 45.0), DVec3::Z * (30.0 + 0.1 * f64::from(step)));
        // The ground only darkens from the horizon down, give or take dither.
        let horizon_row = picture.height() / 2 - 25;
        for (x, y, pixel) in picture.enumerate_pixels().filter(|&(_, y, _)| y > horizon_row) {
            assert!(i32::from(pixel[2]) - i32::from(picture[(x, y - 1)][2]) < 12, "at {x}, {y} in step {step}");
        }
    }
}

#[test]
fn level_ground_passes_through_the_site_and_swallows_no_landed_drone() {
    let mut studio = Studio::new(Scenery::default());
    // The geoid climbs by decimetres a kilometre here, so ground that followed it would rise.
    studio.move_to(28.0, 86.0, 4000.0);
    let from_above = dvec3(0.0, -4.0, 3.0);
    for position in [DVec3::Z * 0.1, DVec3::X * 3000.0, DVec3::Y * 3000.0, DVec3::Y * -3000.0] {
        assert!(studio.can_pick(position, position + from_above), "{position}");
    }
    assert!(!studio.can_pick(DVec3::Z * -0.5, from_above));
}

#[test]
fn a_ridge_hides_a_drone_and_stops_a_click() {
    // Pixels are 153 m wide; the ridge runs north from 1,223 to 1,529 m east of the site.
    let folder = folder_of(&[("12/2048/2047.png", png(64, |x, _| terrarium(if x == 8 || x == 9 { 400 } else { 0 })))]);
    let terrain = Some(Terrain::open(&source_at(folder.path())).unwrap());
    let mut studio = Studio::new(Scenery { ground: Ground::new(None, terrain.as_ref()), ..Scenery::default() });
    studio.move_to(0.04, 0.0, geoid_height_m(0.04, 0.0));
    let eye = DVec3::Z * 200.0;
    assert!(studio.can_pick(dvec3(1000.0, 0.0, 200.0), eye));
    assert!(studio.can_pick(dvec3(2000.0, 0.0, 700.0), eye));
    assert!(!studio.can_pick(dvec3(2000.0, 0.0, 200.0), eye));

    let site = *studio.swarm.site();
    let ray = |direction| EcefRay { origin: site.ecef_from_enu(eye), direction: site.ecef_from_enu_axes() * direction };
    let hit = site.enu_from_geodetic(studio.scenery.ground.hit(ray(DVec3::X), &site).unwrap());
    assert!(hit.distance(dvec3(1223.0, 0.0, 200.0)) < 0.5, "{hit}");
    assert_eq!(studio.scenery.ground.hit(ray(DVec3::Z), &site), None);

    studio.scenery.ground = Ground::default();
    assert!(studio.can_pick(dvec3(2000.0, 0.0, 200.0), eye));
}

#[test]
fn buildings_hide_drones_and_zones_only_tint_them() {
    let town = parse(&block(r#""height": 30"#)).unwrap().value;
    let buildings = Some(BuildingMesh::new(&town, None, &Progress::default()).unwrap().into());
    let mut studio = Studio::new(Scenery { buildings, grid: false, ..Scenery::default() });
    studio.move_to(0.0, 0.0, 700.0);
    let eye = dvec3(55.0, 55.0, 40.0);
    assert!(!studio.can_pick(dvec3(55.0, 55.0, 29.0), eye));

    studio.move_to(0.0, -0.01, 700.0);
    let plain = studio.colour_from(80.0);
    let ring = vec![dvec2(-9.0, -9.0), dvec2(9.0, -9.0), dvec2(0.0, 9.0)];
    studio.scenery.prisms = vec![Prism { ring, floor_m: f64::NEG_INFINITY, ceiling_m: 20.0, kind: PrismKind::KeepOut }];
    let tinted = studio.colour_from(80.0);
    assert!(tinted[0] > plain[0] + 15 && tinted[1] <= plain[1] + 3, "{plain:?} became {tinted:?}");
    assert!(studio.can_pick(DVec3::Z * 10.0, DVec3::Z * 30.0));

    studio.move_to(0.0, 0.0, 20.0);
    assert!(studio.can_pick(dvec3(55.0, 55.0, 31.0), eye));
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn ten_metres_above_innsbruck_airport_is_ten_metres_above_the_drawn_ground() {
    let (lat_deg, lon_deg) = (47.2602, 11.3440);
    for encoding in ["terrarium", "terrain-rgb"] {
        let terrain = Terrain::open(&source_at(&crate::data(&format!("maps/{encoding}")))).unwrap();
        let ground_m = terrain.height_above_sea_m(lat_deg, lon_deg).unwrap().unwrap();
        assert!((ground_m - 581.0).abs() < 6.0);
        let mut studio = Studio::new(Scenery { ground: Ground::new(None, Some(&terrain)), ..Scenery::default() });
        studio.move_to(lat_deg, lon_deg, ground_m + 10.0 + geoid_height_m(lat_deg, lon_deg));
        assert!(studio.can_pick(DVec3::Z * -9.8, DVec3::ZERO));
        assert!(!studio.can_pick(DVec3::Z * -10.4, DVec3::ZERO));
        let drawn_m = studio.scenery.ground.height_m(studio.swarm.site().origin(), studio.swarm.site());
        assert!((studio.swarm.site().origin().height_m - drawn_m - 10.0).abs() < 1e-3);
    }
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn both_archives_put_land_and_sea_in_place() {
    let mut studio = Studio::new(Scenery { grid: false, ..Scenery::default() });
    // One paints the sea black, the other lighter than the land.
    for (file, land_is_lighter) in [("stamen-toner-z3.pmtiles", true), ("world-plain.mbtiles", false)] {
        let imagery = Imagery::open(&source_at(&crate::data(&format!("maps/{file}")))).unwrap();
        studio.scenery.ground.set_sources(Some(&imagery), None);
        // Siberia, and the sea that a flipped row or column would put there.
        let [land, south, west] = [(55.0, 135.0), (-55.0, 135.0), (55.0, -140.0)].map(|(lat_deg, lon_deg)| {
            studio.move_to(lat_deg, lon_deg, 0.0);
            studio.colour_from(20_000.0)[1]
        });
        assert!(
            [south, west].iter().all(|&sea| sea.abs_diff(land) > 8 && (land > sea) == land_is_lighter),
            "{file}: {land} {south} {west}"
        );
    }
}
