//! Other people's files, against their expected values.

use serde_json::{Value, json};

use super::{Desk, assert_near};

fn expected(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(crate::data(name)).unwrap()).unwrap()
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn shows_are_described_sampled_and_checked_as_expected() {
    let desk = Desk::new();
    for name in ["collmot-demo-20.skyc", "synthetic-features-4.skyc", "csv-macos-10.zip"] {
        let expected = expected(&format!("shows/{}.expected.json", name.split('.').next().unwrap()));
        let info = desk.json(&format!("info data:shows/{name}"));
        assert_eq!(info["drone_count"], expected["drone_count"]);
        assert_near(&info["duration_s"], &expected["duration_s"], 1e-3);
        for sample in expected["samples"].as_array().unwrap().iter().step_by(5) {
            let rows = desk.json(&format!("sample data:shows/{name} --time {}", sample["t"]));
            let row = &rows[sample["drone"].as_u64().unwrap() as usize];
            assert_near(&row["pos"], &sample["pos"], 1e-3);
            assert_near(&row["rgb"], &sample["rgb"], 1.5);
            if sample["lat_lon"].is_array() {
                assert_near(&json!([row["lat"], row["lon"]]), &sample["lat_lon"], 1e-7);
            }
        }
        let report = desk.run(&format!("check data:shows/{name} --min-nav-altitude 2.5 --json")).json();
        assert_near(&report["min_separation"]["m"], &expected["min_separation_above_2_5m"]["m"], 0.005);
        assert_near(&report["max_altitude_m"], &expected["max_altitude_m"], 0.005);
    }
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn a_log_stays_where_it_was_flown_whatever_the_site() {
    let (desk, expected) = (Desk::new(), expected("shows/traffic-280.expected.json"));
    let (moment, sample) = (&expected["entities_with_a_position_at"][0], &expected["samples"][0]);
    for site in ["", " --origin 48,11.5", " --origin -40,100,7 --bearing 77"] {
        let rows = desk.json(&format!("sample data:shows/traffic-280.czml --time {}{site}", moment["t"]));
        let rows = rows.as_array().unwrap();
        assert_eq!(rows.len(), moment["count"]);
        assert_near(&rows.iter().find(|row| row["name"] == sample["id"]).unwrap()["ecef"], &sample["ecef"], 0.005);
    }
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn models_are_described_or_refused_as_expected() {
    let desk = Desk::new();
    for (name, expected) in expected("models/expected.json").as_object().unwrap() {
        let ran: super::Ran =
            desk.command("info --json").arg(crate::data(&format!("models/{name}"))).output().unwrap().into();
        match expected["outcome"].as_str().unwrap() {
            "load" => {
                assert_eq!(ran.json()["triangles"], expected["triangles"], "{name}");
                let corners =
                    expected["bbox"].as_object().unwrap().values().flat_map(|corner| corner.as_array().unwrap());
                let size = corners.map(|at| at.as_f64().unwrap().abs()).fold(0.0, f64::max);
                ["min", "max"]
                    .iter()
                    .for_each(|c| assert_near(&ran.json()["bbox"][c], &expected["bbox"][c], 1e-3 * size));
            }
            "refuse" => ran.assert_refused(name.rsplit('/').next().unwrap()),
            _ => assert!(matches!(ran.status, Some(0 | 2)), "{name}: {ran:?}"),
        }
    }
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn a_site_without_a_height_stands_on_the_terrain() {
    // The middle of a pixel of the tile, which is 576.9 m above sea level.
    let (desk, site) = (Desk::new(), "sample --count 1 --time 0 --origin 47.2596602,11.3447571");
    let on_terrain = desk.json(&format!("{site} --terrain data:maps/terrarium"));
    assert_near(&on_terrain[0]["height"], &desk.json(&format!("{site},576.9"))[0]["height"], 0.05);
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn audio_that_cannot_be_played_leaves_a_silent_video() {
    let ran = Desk::new().succeed("render data:shows/audio-3.skyc --to 1 --fps 2 --size 64x48 --quality fast -o a.mp4");
    assert!(ran.stderr.contains("the video is silent"), "{ran:?}");
}
