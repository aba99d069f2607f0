//! The entries of a `.skyc`.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use glam::DVec3;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value, json};

use super::extras::{DroneExtras, Members, overlay};
use super::node::Files;
use super::{light_program, limits};
use crate::formats::FormatError;
use crate::formats::values::rounded;
use crate::geodesy::{Height, geoid_height_m};
use crate::job::{Warning, WarningKind};
use crate::show::{Attitude, Location, Path, Phases, Show, Track};

/// A drone as it is written.
pub struct Drone {
    /// From time 0, in lines and cubics.
    path: Path,
    light_program: Vec<u8>,
    /// The other members of its two entries.
    trajectory: Box<RawValue>,
    lights: Box<RawValue>,
    /// Its item in `show.json`.
    item: Box<RawValue>,
    /// The names of the members of its original file that are not written.
    pub lost: BTreeSet<String>,
}

/// The light program in the drone's file, while its lights are unchanged.
pub fn own_light_program(track: &Track) -> Option<&[u8]> {
    let program = track.extras.get::<DroneExtras>()?.light_program.as_deref()?;
    light_program::decode(program).is_ok_and(|decoded| decoded.lights == track.lights).then_some(program)
}

impl Drone {
    /// A drone of `show` with this path and program, whose entries go into `folder`.
    pub fn new(show: &Show, id: usize, folder: &str, path: Path, program: Vec<u8>) -> Result<Self, FormatError> {
        let (track, mut lost) = (&show.tracks[id], BTreeSet::new());
        let mut kept = json!({"item": {"type": "generic"}, "trajectory": {"landingTime": path.end_s()}, "lights": {}});
        if let Some(extras) = track.extras.get::<DroneExtras>() {
            // If the path has changed, keep only what depends on time alone; a return plan would no longer fit.
            let is_unchanged = extras.is_for(&track.path);
            let is_timed =
                |place: &[&str], key: &str| key == "pyro" || place == ["lights"] || place.contains(&"yawControl");
            extras.members.restore(&mut kept, |place, key| is_unchanged || is_timed(place, key), &mut lost);
            if extras.light_program.as_deref().is_some_and(|own| own != program && light_program::fires_pyro(own)) {
                lost.insert("the pyro commands of light programs".into());
            }
        }
        let [mut item, trajectory, lights] = ["item", "trajectory", "lights"].map(|key| kept[key].take());
        let [home, land_at] = [path.start_s(), path.end_s()].map(|time_s| path.position_at(time_s).map(rounded));
        let yaw_control = match &track.attitude {
            Attitude::Yaw(keys) => json!({"version": 1, "setpoints": keys}),
            _ if item["settings"]["yawControl"].is_object() => json!({"version": 1, "setpoints": []}),
            _ => Value::Null,
        };
        let settings = json!({
            "name": show.name_of(id),
            "home": home,
            "landAt": land_at,
            "trajectory": {"$ref": format!("./drones/{folder}/trajectory.json#")},
            "lights": {"$ref": format!("./drones/{folder}/lights.json#")},
            "yawControl": yaw_control,
        });
        overlay(&mut item, json!({"settings": settings}));
        let (item, trajectory, lights) = (to_raw_value(&item)?, to_raw_value(&trajectory)?, to_raw_value(&lights)?);
        Ok(Self { path, light_program: program, trajectory, lights, item, lost })
    }

    /// Its trajectory and its lights.
    pub fn entries(&self, folder: &str) -> Result<Vec<(String, Vec<u8>)>, FormatError> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Trajectory {
            version: u8,
            points: Vec<(f64, DVec3, Vec<DVec3>)>,
            takeoff_time: f64,
            #[serde(flatten)]
            others: Map<String, Value>,
        }
        let mut points = vec![(0.0, rounded(self.path.hull().next().unwrap_or_default()), Vec::new())];
        points.extend(self.path.segments().map(|segment| {
            let mut controls: Vec<_> = segment.points()[1..].iter().copied().map(rounded).collect();
            (segment.end_s, controls.pop().unwrap_or_default(), controls)
        }));
        let others = serde_json::from_str(self.trajectory.get())?;
        let trajectory = Trajectory { version: 1, points, takeoff_time: 0.0, others };
        let mut lights = serde_json::from_str(self.lights.get())?;
        let data = base64::engine::general_purpose::STANDARD.encode(&self.light_program);
        overlay(&mut lights, json!({"version": 1, "data": data}));
        Ok(vec![
            (format!("drones/{folder}/trajectory.json"), serde_json::to_vec(&trajectory)?),
            (format!("drones/{folder}/lights.json"), serde_json::to_vec(&lights)?),
        ])
    }
}

/// `show.json` and the other entries that belong to no drone.
pub fn show_entries(
    show: &Show,
    drones: &[Drone],
    location: Option<Location>,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<(String, Vec<u8>)>, FormatError> {
    let (mut root, mut lost) = (json!({"swarm": {}, "media": {"audio": {"mediaType": "audio/mpeg"}}}), BTreeSet::new());
    if let Some(members) = show.extras.get::<Members>() {
        members.restore(&mut root, |_, _| true, &mut lost);
    }
    if !lost.is_empty() {
        warnings.push(WarningKind::Lost.of(format!("left out, as it could not be read: {lost:?}")));
    }
    let (own_location, mut files) = (root["environment"]["location"].clone(), carried_files(show)?);
    let audio = show.audio.as_ref().map(|audio| {
        let mut name = String::from("assets/music.mp3");
        while files.get(&name).is_some_and(|other| *other != audio.mp3) {
            name.insert("assets/".len(), '_');
        }
        files.insert(name.clone(), audio.mp3.clone());
        json!({"data": {"$ref": format!("./{name}")}, "startTime": audio.start_s})
    });
    let cameras = show.cameras.iter().map(|camera| {
        let [x, y, z, w] = camera.orientation.to_array();
        json!({"name": camera.name, "position": camera.position, "orientation": [w, x, y, z], "default": camera.opens_show})
    });
    let cues: Value = show.cues.iter().map(|cue| json!({"name": cue.name, "time": cue.time_s})).collect();
    let mut meta = json!({"title": show.title});
    if show.phases != Phases::default() {
        meta["segments"] = json!(show.phases);
    }
    let ours = json!({
        "version": 1,
        "meta": meta,
        "environment": {
            "type": if show.indoor { "indoor" } else { "outdoor" },
            "location": location.map(location_json),
            "cameras": cameras.collect::<Value>(),
        },
        "settings": {"cues": {"version": 1, "items": cues}, "validation": limits::write(show)?},
        "media": {"audio": audio},
    });
    overlay(&mut root, ours);
    let placed = |location: &Value| (location["origin"].clone(), location["orientation"].as_f64());
    if !show.own_fence.is_empty() && placed(&own_location) != placed(&root["environment"]["location"]) {
        let text = "the show's own geofence is kept as it was, although the show has another location";
        warnings.push(WarningKind::Assumed.of(text));
    }

    #[derive(Serialize)]
    struct With<T> {
        #[serde(flatten)]
        rest: Value,
        #[serde(flatten)]
        member: BTreeMap<&'static str, T>,
    }
    let cues = std::mem::replace(&mut root["settings"]["cues"], json!({"$ref": "./cues.json"}));
    let drones: Vec<_> = drones.iter().map(|drone| &drone.item).collect();
    let swarm = root.as_object_mut().and_then(|root| root.remove("swarm")).unwrap_or_default();
    let root =
        With { rest: root, member: [("swarm", With { rest: swarm, member: [("drones", drones)].into() })].into() };
    let first = [("show.json".into(), serde_json::to_vec(&root)?), ("cues.json".into(), serde_json::to_vec(&cues)?)];
    Ok(first.into_iter().chain(files).collect())
}

/// The entries that kept members refer to.
fn carried_files(show: &Show) -> Result<Files, FormatError> {
    let of_drones = show.tracks.iter().filter_map(|track| Some(&track.extras.get::<DroneExtras>()?.members));
    let mut files = Files::new();
    for (name, bytes) in show.extras.get::<Members>().into_iter().chain(of_drones).flat_map(|members| &members.files) {
        if files.entry(name.clone()).or_insert_with(|| bytes.clone()) != bytes {
            let why = "drones from two files bring different entries of this name";
            return Err(FormatError::invalid(why).in_entry(name));
        }
    }
    Ok(files)
}

fn location_json(Location { lat_deg, lon_deg, height, bearing_deg, .. }: Location) -> Value {
    let above_sea_m = match height {
        Height::AboveGround(_) => None,
        Height::AboveSeaLevel(m) => Some(m),
        Height::AboveEllipsoid(m) => Some(m - geoid_height_m(lat_deg, lon_deg)),
    };
    let origin = [lat_deg * 1e7, lon_deg * 1e7].into_iter().chain(above_sea_m.map(|m| m * 1000.0));
    let origin: Value = origin.map(|units| units.round() as i64).collect();
    json!({"origin": origin, "orientation": bearing_deg.map(|deg| deg.rem_euclid(360.0))})
}
