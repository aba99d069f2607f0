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
    (log::open(&entries, &LogOptions::default(), &Progress::default()).unwrap().value, expected(name))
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
    for name in ["flight-v1.tlog", "copter-sitl-v2.tlog"] {
        let (show, expected) = load(name);
        assert_eq!(names(&show), ["1"]);
        let fixes = number(&expected["position_frames_with_valid_checksum"]) - number(&expected["positions_at_0_0"]);
        assert_eq!(show.tracks[0].path.hull().count() as f64, fixes);
        let top_m = show.tracks[0].path.hull().map(|point| point.z).fold(0.0, f64::max);
        assert!((top_m - number(&expected["max_relative_alt_m"])).abs() < 0.5, "{top_m}");
        for speed in show.tracks[0].path.segments().map(|segment| segment.derivative().points()[0]) {
            let reported = number(&expected["max_reported_speed_xy"]);
            assert!(speed.truncate().length() < 1.3 * reported && speed.z.abs() < 5.0, "{name}: {speed}");
        }
        for sample in list(&expected["samples"]).iter().filter(|sample| sample["lat"] != 0.0) {
            let [unix_s, lat, lon, alt, heading] =
                ["unix_s", "lat", "lon", "alt_msl", "hdg_deg"].map(|key| number(&sample[key]));
            // The expected times are rounded to milliseconds.
            let time_s = (unix_s - show.start.unwrap().as_duration().as_secs_f64()).clamp(0.0, show.duration_s());
            assert_near(ecef(&show, 0, time_s), above_sea(lat, lon, alt), 0.02);
            let forward = (drone(&show, 0, time_s).rotation * Vec3::Y).truncate();
            let (east, north) = (heading as f32).to_radians().sin_cos();
            assert!(forward.angle_to(glam::vec2(east, north)).abs() < 0.2, "{name} at {time_s} s");
        }
    }
}
