//! Other people's files, against values from their makers' own players.

use geoswarm::formats::{self, FileKind};
use geoswarm::geodesy::Height;
use geoswarm::job::Progress;
use geoswarm::safety::{Kind, Options};
use geoswarm::show::Show;
use glam::DVec3;

use super::*;

const SHOWS: [&str; 9] = [
    "audio-3.skyc",
    "cake-993.skyc",
    "collmot-demo-20.skyc",
    "collmot-demo-40.skyc",
    "synthetic-features-4.skyc",
    "up-down-2.skyc",
    "csv-hand-100.zip",
    "csv-macos-10.zip",
    "csv-windows-2.zip",
];

fn path(name: &str) -> std::path::PathBuf {
    crate::data(&format!("shows/{name}"))
}

fn expected(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(path(name).with_extension("expected.json")).unwrap()).unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn assert_samples(show: &Show, name: &str, tolerance_m: f64, colour_tolerance: f64) {
    for sample in expected(name)["samples"].as_array().unwrap() {
        let (track, time_s) = (&show.tracks[number(&sample["drone"]) as usize], number(&sample["t"]));
        let position: DVec3 = serde_json::from_value(sample["pos"].clone()).unwrap();
        assert!(track.path.position_at(time_s).unwrap().distance(position) <= tolerance_m, "{name} {sample}");
        let colour = track.lights.colour_at(time_s);
        let off = |channel: usize| (f64::from(colour[channel]) - number(&sample["rgb"][channel])).abs();
        assert!((0..3).all(|channel| off(channel) <= colour_tolerance), "{name} {colour:?} {sample}");
    }
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn shows_play_as_in_their_makers_players() {
    for name in SHOWS {
        let (show, expected) = (open_path(&path(name)), expected(name));
        assert_eq!(formats::kind_of(&path(name)), FileKind::Show);
        assert_eq!(show.tracks.len(), expected["drone_count"], "{name}");
        assert_near(show.duration_s(), number(&expected["duration_s"]), 1e-3);
        assert_eq!(show.title.as_deref(), expected["title"].as_str());
        assert_eq!(show.cues.len(), expected["cues"].as_array().map_or(0, Vec::len));
        assert_eq!(show.cameras.len() as u64, expected["camera_count"].as_u64().unwrap_or(0));
        assert_eq!(show.audio.as_ref().map(|audio| audio.mp3.len() as u64), expected["audio_bytes"].as_u64());
        assert_eq!(
            show.location.and_then(|location| location.bearing_deg),
            expected["location"]["orientation"].as_f64()
        );
        for (track, name) in show.tracks.iter().zip(expected["first_names"].as_array().unwrap()) {
            assert_eq!(track.name.as_deref(), name.as_str());
        }
        assert_samples(&show, name, 1e-3, 1.5);
    }
    let dialect = open_path(&path("dialect-fig8.skyc"));
    assert_eq!((dialect.duration_s(), dialect.indoor), (43.0, true));
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn checks_agree_with_dense_sampling() {
    for name in SHOWS {
        let (show, expected) = (open_path(&path(name)), expected(name));
        let (report, separation) = (checked(&show), &expected["min_separation_above_2_5m"]);
        let closest = report.min_separation.as_ref().unwrap();
        assert_near(closest.m, number(&separation["m"]), 0.005);
        let [a, b] = closest.pair.map(|id| show.tracks[id].path.position_at(closest.t).unwrap());
        assert_near(a.distance(b), closest.m, 1e-4);
        let pairs = report.violation_counts.get(&Kind::Separation).map_or(0.0, |&count| count as f64);
        // Of the pairs that are close only under 2.5 m, those that move sideways count.
        let fewest = number(&separation["pairs_below_limit"][0]);
        let most = number(&expected["min_separation_all"]["pairs_below_limit"][1]);
        assert!((fewest..=most).contains(&pairs), "{name}: {pairs} pairs");

        let json = serde_json::to_value(&report).unwrap();
        assert_near(number(&json["max_altitude_m"]), number(&expected["max_altitude_m"]), 0.005);
        for speed in ["max_speed_xy", "max_speed_up", "max_speed_down"] {
            let value = number(&expected[speed]["value"]);
            assert_near(number(&json[speed]["value"]), value, 0.01 * value + 1e-3);
        }
    }
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn logs_go_through_the_same_check() {
    for name in ["geo-swarm-4.zip", "icarous-3.csv"] {
        let report = geoswarm::safety::check(&open_path(&path(name)), &Options::default(), &Progress::default());
        let closest = report.unwrap().min_separation.unwrap();
        assert_near(closest.m, number(&expected(name)["min_separation_all"]["m"]), 0.005);
    }
    assert_refused(formats::open(&[path("drotek-5.vviz")], &Default::default(), &Progress::default()), "VVIZ");
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn saved_shows_still_match() {
    let cases =
        [("collmot-demo-40.skyc", "out.skyc"), ("csv-macos-10.zip", "out.skyc"), ("csv-macos-10.zip", "out.zip")];
    for (name, out) in cases {
        let show = open_path(&path(name));
        let back = open_bytes(out, export(&show, None, out).unwrap().bytes).unwrap().value;
        assert_samples(&back, name, 1e-3, if name.ends_with(".zip") { 12.0 } else { 1.5 });
        assert_eq!(checked(&back).violation_counts, checked(&show).violation_counts);
    }
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn every_show_flies_as_it_was_designed_once_exported() {
    let more =
        ["circle-colours-1.skyc", "group-3.skyc", "knight-100.skyc", "show-of-16.skyc", "csv-3.zip", "csv-6.zip"];
    let more = more.map(|name| crate::data(&format!("more/shows/{name}")));
    for file in SHOWS.into_iter().chain(["dialect-fig8.skyc"]).map(path).chain(more) {
        let show = open_path(&file);
        assert_eq!(formats::as_uploaded(&show).is_some(), file.ends_with("synthetic-features-4.skyc"), "{file:?}");
        let (exported, _) = flown::assert_flies_as(&show, 0.003);
        assert_eq!(exported.warnings.is_empty(), !file.ends_with("dialect-fig8.skyc"), "{file:?}");
    }
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn zones_have_their_corners_and_heights() {
    for name in ["fence-simple.geojson", "fence-ed318.geojson", "zones-zurich.kml"] {
        assert_eq!(formats::kind_of(&path(name)), FileKind::Zones);
        let (mut zones, expected) = (formats::open_zones(&path(name)).unwrap().value, expected(name));
        zones.retain(|zone| zone.height_doubt.as_ref().is_none_or(|doubt| !doubt.contains("open line")));
        assert_eq!(zones.len(), expected["zone_count"], "{name}");
        for (zone, expected) in zones.iter().zip(expected["zones"].as_array().unwrap()) {
            let area_m2 = match expected["radius_m"].as_f64() {
                Some(radius_m) => std::f64::consts::PI * radius_m * radius_m,
                None => number(&expected["area_m2"]),
            };
            let outline: geo::LineString = zone.rings[0].iter().map(|point| point.to_array()).collect();
            let own_m2 = geo::GeodesicArea::geodesic_area_signed(&geo::Polygon::new(outline, Vec::new())).abs();
            assert_near(own_m2, area_m2, 1e-4 * area_m2);
            if let Some(upper_m) = expected["layer"]["upper"].as_f64() {
                let lower_m = number(&expected["layer"]["lower"]);
                assert_eq!([zone.floor, zone.ceiling], [lower_m, upper_m].map(|m| Some(Height::AboveGround(m))));
            }
        }
    }
}
