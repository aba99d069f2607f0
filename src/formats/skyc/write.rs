//! The entries of a `.skyc`, for a show whose paths are cubic at most.

use base64::Engine;
use glam::DVec3;
use serde::Serialize;
use serde_json::{Value, json};

use super::light_program;
use crate::formats::FormatError;
use crate::formats::values::rounded;
use crate::geodesy::{Height, geoid_height_m};
use crate::safety::Limits;
use crate::show::{Attitude, Lights, Location, Path, Show, Track};

const AUDIO: &str = "assets/music.mp3";

/// The entries of one drone, which go into `folder`.
pub fn drone_entries(
    folder: &str,
    path: &Path,
    lights: &Lights,
    end_s: f64,
) -> Result<Vec<(String, Vec<u8>)>, FormatError> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Trajectory {
        version: u8,
        points: Vec<(f64, DVec3, Vec<DVec3>)>,
        takeoff_time: f64,
        landing_time: f64,
    }
    let mut points = vec![(path.start_s(), ends(path)[0], Vec::new())];
    points.extend(path.segments().map(|segment| {
        let mut controls: Vec<_> = segment.points()[1..].iter().copied().map(rounded).collect();
        (segment.end_s, controls.pop().unwrap_or_default(), controls)
    }));
    let trajectory = Trajectory { version: 1, points, takeoff_time: 0.0, landing_time: path.end_s() };
    let program = base64::engine::general_purpose::STANDARD.encode(light_program::encode(lights, end_s)?);
    Ok(vec![
        (format!("drones/{folder}/trajectory.json"), serde_json::to_vec(&trajectory)?),
        (format!("drones/{folder}/lights.json"), serde_json::to_vec(&json!({"version": 1, "data": program}))?),
    ])
}

/// `show.json` and the other entries that belong to no drone. `tracks` are the show's, as they are written.
pub fn show_entries(
    show: &Show,
    tracks: &[Track],
    folders: &[String],
    location: Option<Location>,
    limits: &Limits,
) -> Result<Vec<(String, Vec<u8>)>, FormatError> {
    let drones = tracks.iter().zip(folders).enumerate().map(|(id, (track, folder))| {
        let [home, land_at] = ends(&track.path);
        let mut settings = json!({
            "name": show.name_of(id),
            "home": home,
            "landAt": land_at,
            "trajectory": {"$ref": format!("./drones/{folder}/trajectory.json#")},
            "lights": {"$ref": format!("./drones/{folder}/lights.json#")},
        });
        if let Attitude::Yaw(keys) = &track.attitude {
            settings["yawControl"] = json!({"version": 1, "setpoints": keys});
        }
        serde_json::value::to_raw_value(&json!({"type": "generic", "settings": settings}))
    });
    let cameras = show.cameras.iter().map(|camera| {
        let [x, y, z, w] = camera.orientation.to_array();
        json!({
            "name": camera.name,
            "type": "perspective",
            "position": camera.position,
            "orientation": [w, x, y, z],
            "default": camera.opens_show,
        })
    });
    let stated = &show.limits;
    let validation = present([
        ("minDistance", json!(stated.min_distance_m)),
        ("maxAltitude", json!(stated.max_altitude_m)),
        ("maxVelocityXY", json!(stated.max_speed_xy)),
        ("maxVelocityZ", json!(stated.max_speed_down)),
        // Left out, this one would be read as the limit on descent.
        ("maxVelocityZUp", json!((stated.max_speed_up != stated.max_speed_down).then_some(limits.max_speed_up.value))),
        ("maxAccelerationXY", json!(stated.max_acceleration_xy)),
        ("maxAccelerationZ", json!(stated.max_acceleration_z)),
        ("maxYawRate", json!(stated.max_yaw_rate)),
        ("minNavAltitude", json!(stated.min_nav_altitude_m.filter(|&m| m >= 0.0))),
    ]);
    let audio = show.audio.as_ref().map(
        |audio| json!({"data": {"$ref": format!("./{AUDIO}")}, "mediaType": "audio/mpeg", "startTime": audio.start_s}),
    );

    #[derive(Serialize)]
    struct Root<Swarm> {
        #[serde(flatten)]
        rest: Value,
        swarm: Swarm,
    }
    let rest = json!({
        "version": 1,
        "meta": present([("title", json!(show.title))]),
        "environment": present([
            ("type", json!(if show.indoor { "indoor" } else { "outdoor" })),
            ("location", json!(location.map(location_json))),
            ("cameras", cameras.collect()),
        ]),
        "settings": {"cues": {"$ref": "./cues.json"}, "validation": validation},
        "media": present([("audio", json!(audio))]),
    });
    let swarm = std::collections::BTreeMap::from([("drones", drones.collect::<Result<Vec<_>, _>>()?)]);
    let cues: Value = show.cues.iter().map(|cue| json!({"name": cue.name, "time": cue.time_s})).collect();
    let mut entries = vec![
        ("show.json".into(), serde_json::to_vec(&Root { rest, swarm })?),
        ("cues.json".into(), serde_json::to_vec(&json!({"version": 1, "items": cues}))?),
    ];
    entries.extend(show.audio.as_ref().map(|audio| (AUDIO.into(), audio.mp3.clone())));
    Ok(entries)
}

fn ends(path: &Path) -> [DVec3; 2] {
    [path.start_s(), path.end_s()].map(|time_s| rounded(path.position_at(time_s).unwrap_or_default()))
}

/// An object of those members that have a value.
fn present<const N: usize>(members: [(&str, Value); N]) -> Value {
    members.into_iter().filter(|(_, value)| !value.is_null()).collect()
}

fn location_json(Location { lat_deg, lon_deg, height, bearing_deg, .. }: Location) -> Value {
    let above_sea_m = match height {
        Height::AboveGround(_) => None,
        Height::AboveSeaLevel(m) => Some(m),
        Height::AboveEllipsoid(m) => Some(m - geoid_height_m(lat_deg, lon_deg)),
    };
    let origin = [lat_deg * 1e7, lon_deg * 1e7].into_iter().chain(above_sea_m.map(|m| m * 1000.0));
    json!({"origin": origin.map(|units| units.round() as i64).collect::<Value>(), "orientation": bearing_deg.rem_euclid(360.0)})
}
