//! Skybrush's `.skyc`: a zip of JSON documents, found through `show.json`.

mod light_program;
mod node;
mod trajectory;
pub(super) mod write;

use base64::Engine;
use glam::{DQuat, DVec3};
use serde::Deserialize;

pub use light_program::{MAX_LIGHT_KEYS, MAX_LOOP_DEPTH};
pub use node::{MAX_REFERENCE_DEPTH, MAX_REREAD_BYTES};

use super::FormatError;
use super::source::{Entry, try_map};
use super::values::{checked_point, checked_time};
use crate::geodesy::{Geodetic, Height};
use crate::job::{Loaded, Progress};
use crate::show::{Attitude, Audio, Cue, Lights, Location, Show, ShowCamera, StatedLimits, Track};
use node::{Archive, Fields, Node};
use trajectory::Trajectory;

/// The `show.json` at the top, or in the one folder that was zipped along.
pub(super) fn main_entry(entries: &[Entry]) -> Option<&Entry> {
    let candidates = entries.iter().filter(|entry| entry.has_extension("json") && entry.stem() == "show");
    candidates.min_by_key(|entry| entry.name().len())
}

pub(super) fn read(entries: &[Entry], progress: &Progress) -> Result<Loaded<Show>, FormatError> {
    let main = main_entry(entries).ok_or_else(|| FormatError::invalid("the archive has no show.json"))?;
    let archive = Archive::new(entries);
    read_show(&archive, &archive.document(main, 0)?.fields()?, progress).map_err(|error| main.blame(error))
}

fn read_show(archive: &Archive, root: &Fields, progress: &Progress) -> Result<Loaded<Show>, FormatError> {
    check_version(root.parse("version")?)?;
    let drones = root.fields("swarm")?.items("drones")?;
    if drones.is_empty() {
        return Err(FormatError::invalid("the show has no drones"));
    }
    progress.begin("Reading", drones.len() as u64);
    let tracks = try_map(&drones, |index, drone| {
        progress.advance(1)?;
        read_drone(archive, drone).map_err(|error| error.at(format_args!("drone {}", index + 1)))
    })?;

    let (environment, settings) = (root.fields("environment")?, root.fields("settings")?);
    let mut warnings = Vec::new();
    if tracks.iter().any(|(_, has_pyro)| *has_pyro) {
        warnings.push("the show's pyrotechnics are not shown, checked or exported".into());
    }
    if settings.get("geofence").is_some() {
        warnings.push("the show's own geofence is not read or exported; give it with --fence".into());
    }
    let mut cues = what_is_sound(&settings.fields("cues")?.items("items")?, "cues", read_cue, &mut warnings);
    cues.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
    let audio = root.fields("media")?.get("audio").cloned();
    let show = Show {
        tracks: tracks.into_iter().map(|(track, _)| track).collect(),
        title: root.fields("meta")?.parse("title")?,
        cues,
        cameras: what_is_sound(&environment.items("cameras")?, "cameras", read_camera, &mut warnings),
        limits: read_limits(&settings.fields("validation")?, &mut warnings)?,
        indoor: environment.parse::<String>("type")?.is_some_and(|kind| kind.eq_ignore_ascii_case("indoor")),
        location: environment.get("location").map(read_location).transpose()?,
        audio: what_is_sound(audio.as_slice(), "audio", read_audio, &mut warnings).pop(),
        ..Show::default()
    };
    Ok(Loaded { value: show, warnings })
}

fn check_version(version: Option<f64>) -> Result<(), FormatError> {
    match version {
        Some(version) if version != 1.0 => Err(FormatError::invalid(format_args!("version {version} is not known"))),
        _ => Ok(()),
    }
}

/// Reads things that a show can fly without, and warns of the broken ones.
fn what_is_sound<T>(
    nodes: &[Node],
    what: &str,
    read: fn(&Fields) -> Result<T, FormatError>,
    warnings: &mut Vec<String>,
) -> Vec<T> {
    let mut first_error = None;
    let read = |node: &Node| node.fields().and_then(|fields| read(&fields));
    let sound = nodes.iter().filter_map(|node| read(node).map_err(|error| _ = first_error.get_or_insert(error)).ok());
    let sound: Vec<_> = sound.collect();
    warnings.extend(first_error.map(|error| format!("skipped {what}: {}, such as {error}", nodes.len() - sound.len())));
    sound
}

/// The track, and whether it has pyrotechnics.
fn read_drone(archive: &Archive, drone: &Node) -> Result<(Track, bool), FormatError> {
    let settings = drone.fields()?.fields("settings")?;
    let trajectory =
        settings.get("trajectory").ok_or_else(|| FormatError::invalid("it has no trajectory"))?.followed()?;
    let path = trajectory.parse::<Trajectory>()?.into_path().map_err(|error| trajectory.blame(error))?;
    let lights = match settings.get("lights").map(Node::followed).transpose()? {
        Some(lights) => read_lights(archive, &lights).map_err(|error| lights.blame(error))?,
        None => Lights::default(),
    };
    let yaw: Box<[(f64, f64)]> = settings.fields("yawControl")?.parse("setpoints")?.unwrap_or_default();
    if !yaw.is_sorted_by_key(|key| key.0) || yaw.iter().any(|key| checked_time(key.0).is_err() || key.1.abs() > 1e9) {
        return Err(FormatError::invalid("its yaw setpoints are out of order or out of range"));
    }
    let attitude = if yaw.is_empty() { Attitude::Forward } else { Attitude::Yaw(yaw) };
    let name = match settings.parse("name")? {
        Some(serde_json::Value::String(name)) => Some(name.into()),
        other => other.map(|number| number.to_string().into()),
    };
    Ok((Track { name, path, lights, attitude }, settings.get("pyro").is_some()))
}

fn read_lights(archive: &Archive, node: &Node) -> Result<Lights, FormatError> {
    #[derive(Deserialize)]
    struct Program {
        version: Option<f64>,
        data: String,
    }
    const BYTES_PER_COMMAND: u64 = 16;
    let Program { version, data } = node.parse()?;
    check_version(version)?;
    let bytes = base64::engine::general_purpose::STANDARD_NO_PAD.decode(data.trim().trim_end_matches('='));
    let bytes =
        bytes.map_err(|error| FormatError::invalid(format_args!("the light program is not base64: {error}")))?;
    let (lights, commands) = light_program::decode(&bytes)?;
    archive.spend(commands as u64 * BYTES_PER_COMMAND)?;
    Ok(lights)
}

fn read_cue(cue: &Fields) -> Result<Cue, FormatError> {
    let time_s = cue.parse("time")?.ok_or_else(|| FormatError::invalid("a cue has no time"))?;
    Ok(Cue { name: cue.parse("name")?.unwrap_or_default(), time_s: checked_time(time_s)? })
}

fn read_camera(camera: &Fields) -> Result<ShowCamera, FormatError> {
    let [w, x, y, z] = camera.parse("orientation")?.unwrap_or([1.0, 0.0, 0.0, 0.0]);
    let orientation = glam::DVec4::new(x, y, z, w).try_normalize();
    Ok(ShowCamera {
        name: camera.parse("name")?.unwrap_or_else(|| "Camera".into()),
        position: checked_point(camera.parse("position")?.unwrap_or(DVec3::ZERO))?,
        orientation: DQuat::from_vec4(orientation.ok_or_else(|| FormatError::invalid("an orientation is no turn"))?),
        opens_show: camera.parse("default")?.unwrap_or(false),
    })
}

fn read_audio(audio: &Fields) -> Result<Audio, FormatError> {
    let data = audio.get("data").ok_or_else(|| FormatError::invalid("the audio has no data"))?;
    Ok(Audio { mp3: data.referred_bytes()?, start_s: checked_time(audio.parse("startTime")?.unwrap_or(0.0))? })
}

fn read_location(node: &Node) -> Result<Location, FormatError> {
    let location = node.fields()?;
    let refuse = |why: &dyn std::fmt::Display| node.blame(FormatError::invalid(why).at("location"));
    let (lat, lon, height) = match location.parse::<Vec<f64>>("origin")?.as_deref() {
        Some(&[lat, lon]) => (lat, lon, None),
        Some(&[lat, lon, millimetres]) => (lat, lon, Some(millimetres / 1000.0)),
        _ => return Err(refuse(&"the origin is not a latitude and a longitude")),
    };
    if lat.fract() != 0.0 || lon.fract() != 0.0 {
        return Err(refuse(&"the origin must be whole numbers: degrees times 10,000,000"));
    }
    let Geodetic { lat_deg, lon_deg, .. } =
        Geodetic::new(lat / 1e7, lon / 1e7, height.unwrap_or(0.0)).map_err(|error| refuse(&error))?;
    let height = height.map_or(Height::AboveGround(0.0), Height::AboveSeaLevel);
    let bearing_deg = location.parse::<f64>("orientation")?.unwrap_or(0.0) % 360.0;
    Ok(Location { lat_deg, lon_deg, height, bearing_deg, surveyed: false })
}

fn read_limits(validation: &Fields, warnings: &mut Vec<String>) -> Result<StatedLimits, FormatError> {
    let mut limit = |key: &str, other_spelling: &str| {
        let value: Option<f64> = validation.parse(key)?.or(validation.parse(other_spelling)?);
        let is_usable = |value: &f64| *value > 0.0 || (*value == 0.0 && key == "minNavAltitude");
        let unusable = value.filter(|value| !is_usable(value));
        warnings.extend(unusable.map(|value| format!("the limit {key} is {value}, so the default is used")));
        Ok::<_, FormatError>(value.filter(is_usable))
    };
    let max_speed_down = limit("maxVelocityZ", "max_velocity_z")?;
    Ok(StatedLimits {
        min_distance_m: limit("minDistance", "min_distance")?,
        max_altitude_m: limit("maxAltitude", "max_altitude")?,
        max_speed_xy: limit("maxVelocityXY", "max_velocity_xy")?,
        max_speed_up: limit("maxVelocityZUp", "max_velocity_z_up")?.or(max_speed_down),
        max_speed_down,
        max_acceleration_xy: limit("maxAccelerationXY", "max_acceleration_xy")?,
        max_acceleration_z: limit("maxAccelerationZ", "max_acceleration_z")?,
        max_acceleration_up: limit("maxAccelerationZUp", "max_acceleration_z_up")?,
        max_yaw_rate: limit("maxYawRate", "max_yaw_rate")?,
        min_nav_altitude_m: limit("minNavAltitude", "min_nav_altitude")?,
    })
}
