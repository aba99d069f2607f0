//! Other people's files, against values from Cesium, pymavlink and pyproj.

use geoswarm::formats::source;
use serde_json::Value;

use super::*;

fn expected(name: &str) -> Value {
    let path = crate::data(&format!("shows/{name}")).with_extension("expected.json");
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

fn load(name: &str) -> (Show, Value) {
    let entries = source::entries(&[crate::data(&format!("shows/{name}"))]).unwrap();
    (without_doubts(&entries), expected(name))
}

fn without_doubts(entries: &[Entry]) -> Show {
    let show = log::open(entries, &LogOptions::default(), &Progress::default()).unwrap().value;
    assert_eq!(show.doubts, []);
    show
}

fn logged(name: &str) -> Show {
    without_doubts(&source::entries(&[crate::data(name)]).unwrap())
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn speeds_are_by_the_vehicles_own_clock() {
    for (name, across, up) in [
        ("real/mavlogdump-global.csv", Some(27.75), 11.07),
        ("real/mavlogdump-local.csv", None, 11.07),
        ("faults/logs/receive-time.csv", Some(5.0), 0.0),
        ("faults/logs/bunched.tlog", Some(8.0), 0.0),
    ] {
        let [fastest_across, fastest_up] = fastest(&logged(name));
        assert!(across.is_none_or(|across| (fastest_across - across).abs() < 0.02), "{name}: {fastest_across}");
        assert!((fastest_up - up).abs() < 0.01, "{name}: {fastest_up}");
    }
    assert_near(ecef(&logged("real/mavlogdump-global.csv"), 0, 0.0), above_sea(-35.3629904, 149.1649392, 587.85), 1e-3);
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn vehicles_are_counted_and_placed_as_they_flew() {
    let px4 = logged("real/px4-local-position.csv");
    let top_m = px4.tracks[0].path.hull().map(|point| point.z).fold(0.0, f64::max);
    assert_eq!((px4.duration_s(), (top_m * 1e3).round()), (31.104, 2159.0));
    assert_eq!(
        logged("real/px4-gps-new.csv").tracks.iter().map(|track| track.path.hull().count()).collect::<Vec<_>>(),
        [583]
    );
    assert_eq!(names(&logged("faults/logs/wide_id.tlog")), ["7", "80", "1000"]);
    let dated = logged("faults/logs/dated");
    assert!((ecef(&dated, 0, 30.0).distance(ecef(&dated, 1, 30.0)) - 1.0).abs() < 1e-3);
    assert_eq!(logged("more/shows/real-flight-v1.tlog").tracks.len(), 1);
    assert_eq!(logged("more/shows/traffic-models-141.czml").tracks.len(), 141);
}

fn list(json: &Value) -> &[Value] {
    json.as_array().filter(|list| !list.is_empty()).unwrap()
}

fn number(json: &Value) -> f64 {
    json.as_f64().unwrap()
}

fn point(json: &Value) -> DVec3 {
    DVec3::from_array([0, 1, 2].map(|axis| number(&json[axis])))
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn geographic_tables() {
    for name in ["geo-swarm-4.zip", "icarous-3.csv"] {
        let (show, expected) = load(name);
        assert_eq!(Value::from(names(&show)), expected["first_names"]);
        let [start_s, end_s] = [0, 1].map(|end| number(&expected["time_range_s"][end]));
        assert!((show.duration_s() - (end_s - start_s)).abs() < 1e-6);
        for sample in list(&expected["samples"]) {
            let [index, time_s, lat, lon, alt] = ["drone", "t", "lat", "lon", "alt"].map(|key| number(&sample[key]));
            assert_near(ecef(&show, index as usize, time_s - start_s), above_sea(lat, lon, alt), 1e-3);
            let light = drone(&show, index as usize, time_s - start_s).light;
            assert_eq!(DVec3::from(light.map(f64::from)), sample.get("rgb").map_or(DVec3::splat(255.0), point));
        }
        let segments = show.tracks.iter().flat_map(|track| track.path.segments());
        let top_speed = segments.map(|segment| segment.derivative().points()[0].length()).fold(0.0, f64::max);
        assert!((top_speed / number(&expected["max_speed_3d"]) - 1.0).abs() < 0.01, "{top_speed}");
    }
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn czml_traffic() {
    let (show, expected) = load("traffic-280.czml");
    assert_eq!((show.tracks.len(), show.duration_s()), (280, number(&expected["duration_s"])));
    assert_eq!(show.start.unwrap().to_string(), expected["start"]);
    for moment in list(&expected["entities_with_a_position_at"]) {
        assert_eq!(
            (0..280).filter(|&index| drone(&show, index, number(&moment["t"])).present).count(),
            moment["count"]
        );
    }
    for sample in list(&expected["samples"]) {
        let index = names(&show).iter().position(|name| sample["id"] == *name).unwrap();
        assert_near(ecef(&show, index, number(&sample["t"])), point(&sample["ecef"]), 1e-3);
    }
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn czml_satellites_are_refused_but_their_curves_match_cesium() {
    let name = "inertial-satellites.czml";
    let text = std::fs::read_to_string(crate::data(&format!("shows/{name}"))).unwrap();
    assert_says(&refusal(name, &text), &["INERTIAL"]);

    let (show, expected) = (open(name, text.replace("INERTIAL", "FIXED")), expected(name));
    assert_eq!(show.tracks.len(), expected["moving_entity_count"]);
    for sample in list(&expected["samples"]) {
        let id = sample["id"].as_str().unwrap();
        let index = ["Geoeye1", "Sensor", "ISS", "Molniya_1-92"].iter().position(|end| id.ends_with(end)).unwrap();
        assert_near(ecef(&show, index, number(&sample["t"])), point(&sample["inertial_xyz"]), 2e-3);
    }
}

#[test]
#[ignore = "needs GEOSWARM_DATA"]
fn telemetry_logs() {
    // The top speeds are by `time_boot_ms`, from a script.
    for (name, top_speed) in [("flight-v1.tlog", 13.21), ("copter-sitl-v2.tlog", 0.044)] {
        let (show, expected) = load(name);
        assert_eq!(names(&show), ["1"]);
        let fixes = number(&expected["position_frames_with_valid_checksum"]) - number(&expected["positions_at_0_0"]);
        assert_eq!(show.tracks[0].path.hull().count() as f64, fixes);
        let top_m = show.tracks[0].path.hull().map(|point| point.z).fold(0.0, f64::max);
        assert!((top_m - number(&expected["max_relative_alt_m"])).abs() < 0.5, "{top_m}");
        let [across, up] = fastest(&show);
        assert!((across / top_speed - 1.0).abs() < 0.03 && up < 10.0, "{name}: {across}, {up}");
        for sample in list(&expected["samples"]).iter().filter(|sample| sample["lat"] != 0.0) {
            let [unix_s, lat, lon, alt, heading] =
                ["unix_s", "lat", "lon", "alt_msl", "hdg_deg"].map(|key| number(&sample[key]));
            // The expected times are rounded to milliseconds.
            let time_s = (unix_s - show.start.unwrap().as_duration().as_secs_f64()).clamp(0.0, show.duration_s());
            // They are those of arrival, and this link held a position for up to a second.
            let off_m = |time_s: &f64| ecef(&show, 0, *time_s).distance(above_sea(lat, lon, alt));
            let sent_s =
                (0..1000).map(|ms| (time_s - f64::from(ms) / 1e3).max(0.0)).find(|sent_s| off_m(sent_s) < 0.02);
            let time_s = sent_s.unwrap_or_else(|| panic!("{name} at {time_s} s"));
            let forward = (drone(&show, 0, time_s).rotation * Vec3::Y).truncate();
            let (east, north) = (heading as f32).to_radians().sin_cos();
            assert!(forward.angle_to(glam::vec2(east, north)).abs() < 0.2, "{name} at {time_s} s");
        }
    }
}
