//! What a re-export keeps of a `.skyc`.

use base64::Engine;
use geoswarm::show::{Lights, StatedLimits};

use super::*;

/// Red, a pyro channel on, and a wait.
const FIRING: [u8; 9] = [0x04, 255, 0, 0, 50, 0x14, 0x81, 0x02, 50];

fn rich() -> Value {
    let settings = json!({
        "name": "One",
        "trajectory": {"version": 1, "takeoffTime": 2, "landingTime": 30, "landingHeight": 0.5, "points": [[0, [0, 0, 0], []], [9, [0, 0, 9], []]]},
        "lights": {"version": 1, "data": base64::engine::general_purpose::STANDARD.encode(FIRING)},
        "yawControl": {"version": 1, "autoYaw": true, "setpoints": []},
        "rthPlan": {"$ref": "plans/all.json#/0"},
        "pyro": {"version": 1, "events": [[1, 0, "a"]], "payloads": {"a": {"name": "Gerb"}}},
    });
    json!({
        "version": 1,
        "maker": {"logo": {"$ref": "assets/music.mp3"}, "missing": null},
        "meta": {"id": "x", "timestampOffset": 60, "segments": {"show": [2.5, 8.5], "encore": [9, 10]}, "notes": {"$ref": "gone.json"}},
        "environment": {
            "location": {"origin": [470000000, 110000000], "field": "north"},
            "cameras": [{"focalLength": 85}, {"name": "Wide", "type": "perspective", "focalLength": 12}],
            "terrain": {"$ref": "plans/terrain.json"},
        },
        "settings": {
            "cues": {"version": 1, "items": [{"name": "b", "time": 5, "colour": "red"}, {"name": "a", "time": 1}]},
            "validation": {"min_distance": 2, "maxWind": 8},
            "geofence": {"version": 1, "polygons": [{"isInclusion": true, "points": [[0, 0, 0], [9, 0, 0], [0, 9, 0]]}]},
        },
        "media": {"audio": {"data": {"$ref": "song.mp3"}, "filename": "song.mp3"}},
        "swarm": {"maker": "us", "drones": [{"type": "tethered", "settings": settings}]},
    })
}

fn opened(show: &Value) -> Loaded<Show> {
    let entries = [
        ("show.json", &*show.to_string()),
        ("plans/all.json", r#"[{"entries": [{"time": 5, "action": "land"}]}]"#),
        ("plans/terrain.json", r#"{"mesh": {"$ref": "hill%231.glb"}}"#),
        ("plans/hill#1.glb", "mesh"),
        ("assets/music.mp3", "logo"),
        ("song.mp3", "song"),
    ];
    open_bytes("a.skyc", zipped(&entries)).unwrap()
}

#[test]
fn a_re_export_keeps_what_is_not_understood() {
    let (own, Loaded { value: mut show, warnings }) = (rich(), opened(&rich()));
    assert!(show.own_fence[0].corners.len() == 3 && warnings[0].text.contains("pyrotechnics"));
    assert_eq!(show.location.unwrap().bearing_deg, None);
    assert!(export(&show, None, "a.zip").unwrap().warns("segments, geofence, return plans, pyrotechnics"));
    for round in 0..2 {
        let exported = export(&show, None, "a.skyc").unwrap();
        assert_eq!(exported.warnings, [r#"left out, as it could not be read: {"notes"}"#][round..]);
        let json = exported.json();
        let of_show = "meta/id meta/timestampOffset meta/segments environment/location settings/geofence \
            environment/cameras/0/focalLength environment/cameras/1/focalLength environment/cameras/1/type \
            settings/validation/maxWind media/audio/filename swarm/maker swarm/drones/0/type";
        let of_drone = ["trajectory/landingTime", "trajectory/landingHeight", "lights", "yawControl", "pyro"];
        let of_drone = of_drone.map(|key| format!("/swarm/drones/0/settings/{key}"));
        for pointer in of_show.split(' ').map(|key| format!("/{key}")).chain(of_drone) {
            assert_eq!(json.pointer(&pointer).unwrap(), own.pointer(&pointer).unwrap(), "{pointer}");
        }
        assert_eq!(json["swarm"]["drones"][0]["settings"]["rthPlan"]["entries"][0]["action"], "land");
        assert_eq!(
            json["settings"]["cues"]["items"],
            json!([{"name": "a", "time": 1.0}, {"name": "b", "time": 5.0, "colour": "red"}])
        );
        assert_eq!(json["maker"], json!({"logo": {"$ref": "./assets/music.mp3"}, "missing": null}));
        assert_eq!(json["environment"]["terrain"], json!({"mesh": {"$ref": "./plans/hill%231.glb"}}));
        assert_eq!([exported.entry("assets/music.mp3"), exported.entry("plans/hill#1.glb")], [b"logo", b"mesh"]);
        show = open_bytes("a.skyc", exported.bytes).unwrap().value;
        assert_eq!(show.audio.as_ref().unwrap().mp3, b"song");
    }
}

#[test]
fn what_went_with_a_changed_path_or_light_is_dropped_with_a_warning() {
    let mut show = opened(&rich()).value;
    show.tracks.insert(0, show.tracks[0].clone());
    show.tracks[1].path.line_to(20.0, DVec3::ONE);
    show.tracks[1].lights = Lights::steady([1; 3]);
    let exported = export(&show, None, "a.skyc").unwrap();
    assert!(["rthPlan", "landingHeight", "pyro commands"].iter().all(|words| exported.warns(words)));
    let json = exported.json();
    let [same, changed] = [0, 1].map(|id| &json["swarm"]["drones"][id]["settings"]);
    assert!(same["rthPlan"].is_object() && changed["rthPlan"].is_null() && same["lights"] != changed["lights"]);
    assert_eq!((&changed["pyro"], &changed["trajectory"]["landingTime"]), (&same["pyro"], &json!(20.0)));
}

#[test]
fn every_limit_is_written_over_the_files_own() {
    let mut show = opened(&rich()).value;
    show.limits = StatedLimits {
        contact_m: Some(0.25),
        margin_m: Some(2.0),
        min_distance_m: Some(1.5),
        max_altitude_m: Some(2.5),
        max_speed_xy: Some(3.5),
        max_speed_up: Some(4.5),
        max_speed_down: Some(5.5),
        max_acceleration_xy: Some(6.5),
        max_acceleration_z: Some(7.5),
        max_acceleration_up: Some(8.5),
        max_yaw_rate: Some(9.5),
        min_nav_altitude_m: Some(0.5),
    };
    let expected = json!({
        "minDistance": 1.5, "maxAltitude": 2.5, "maxVelocityXY": 3.5, "maxVelocityZUp": 4.5, "maxVelocityZ": 5.5,
        "maxAccelerationXY": 6.5, "maxAccelerationZ": 7.5, "maxAccelerationZUp": 8.5, "maxYawRate": 9.5,
        "minNavAltitude": 0.5, "minContactDistance": 0.25, "minZoneDistance": 2.0, "maxWind": 8,
    });
    assert_eq!(export(&show, None, "a.skyc").unwrap().json()["settings"]["validation"], expected);
}

#[test]
fn a_geofence_without_polygons_is_none() {
    let mut show = rich();
    show["settings"]["geofence"] = json!({"version": 1, "polygons": [], "action": "land"});
    assert!(opened(&show).value.own_fence.is_empty());
}
