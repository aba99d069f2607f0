//! Reading one drone of a `.skyc`.

use base64::Engine;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::extras::DroneExtras;
use super::node::{Archive, Node};
use super::packing::{self, MAX_UPLOAD_BYTES};
use super::trajectory::Trajectory;
use super::{check_version, light_program};
use crate::formats::FormatError;
use crate::formats::values::checked_time;
use crate::show::{Attitude, Extras, Lights, Path, Track};

/// What a user should hear about a drone.
#[derive(Default)]
pub(super) struct Remarks {
    pub has_pyro: bool,
    /// Why it cannot be uploaded.
    pub refusal: Option<FormatError>,
}

pub(super) fn read(archive: &Archive, node: &Node) -> Result<(Track, Remarks), FormatError> {
    let (drone, mut extras, mut remarks) = (node.fields()?, DroneExtras::default(), Remarks::default());
    let settings = drone.fields("settings")?;
    let trajectory =
        settings.get("trajectory").ok_or_else(|| FormatError::invalid("it has no trajectory"))?.followed()?;
    let path = read_path(&trajectory, &mut extras, &mut remarks).map_err(|error| trajectory.blame(error))?;
    let lights = match settings.get("lights").map(Node::followed).transpose()? {
        Some(lights) => {
            read_lights(archive, &lights, &mut extras, &mut remarks).map_err(|error| lights.blame(error))?
        }
        None => Lights::default(),
    };
    let yaw_control = settings.fields("yawControl")?;
    let yaw: Box<[(f64, f64)]> = yaw_control.parse("setpoints")?.unwrap_or_default();
    if !yaw.is_sorted_by_key(|key| key.0) || yaw.iter().any(|key| checked_time(key.0).is_err() || key.1.abs() > 1e9) {
        return Err(FormatError::invalid("its yaw setpoints are out of order or out of range"));
    }
    let attitude = if yaw.is_empty() { Attitude::Forward } else { Attitude::Yaw(yaw) };
    let name = match settings.parse("name")? {
        Some(Value::String(name)) => Some(name.into()),
        other => other.map(|number| number.to_string().into()),
    };
    remarks.has_pyro |= settings.get("pyro").is_some();

    let is_generic = drone.parse::<String>("type").is_ok_and(|kind| kind.as_deref() == Some("generic"));
    extras.members.keep(&["item"], &drone, if is_generic { &["settings", "type"] } else { &["settings"] });
    let written_anew = ["name", "home", "landAt", "trajectory", "lights", "yawControl"];
    extras.members.keep(&["item", "settings"], &settings, &written_anew);
    extras.members.keep(&["item", "settings", "yawControl"], &yaw_control, &["version", "setpoints"]);
    let extras = (!extras.is_empty()).then(|| DroneExtras { path_fingerprint: path.fingerprint(), ..extras });
    Ok((Track { name, path, lights, attitude, extras: extras.map(Extras::new).unwrap_or_default() }, remarks))
}

fn read_path(node: &Node, extras: &mut DroneExtras, remarks: &mut Remarks) -> Result<Path, FormatError> {
    let mut trajectory: Trajectory = node.parse()?;
    let path = trajectory.to_path()?;
    match trajectory.drift(&path) {
        Ok(drift) => extras.drift = drift,
        Err(refusal) => remarks.refusal = Some(refusal),
    }
    let is_end = |value: &Value| value.as_f64().is_some_and(|time_s| (time_s - path.end_s()).abs() < 0.001);
    trajectory.others.retain(|key, value| key != "landingTime" || !is_end(value));
    if trajectory.has_more_axes() {
        // Its other members may describe that dialect, which is not written.
        extras.members.lost.push("the fourth number of positions".into());
        extras.members.lost.extend(std::mem::take(&mut trajectory.others).into_iter().map(|(key, _)| key));
    }
    extras.members.keep_parsed(&["trajectory"], trajectory.others);
    Ok(path)
}

fn read_lights(
    archive: &Archive,
    node: &Node,
    extras: &mut DroneExtras,
    remarks: &mut Remarks,
) -> Result<Lights, FormatError> {
    #[derive(Deserialize)]
    struct Program {
        version: Option<f64>,
        data: String,
        #[serde(flatten)]
        others: Map<String, Value>,
    }
    const BYTES_PER_COMMAND: u64 = 16;
    let Program { version, data, others } = node.parse()?;
    check_version(version)?;
    let bytes = base64::engine::general_purpose::STANDARD_NO_PAD.decode(data.trim().trim_end_matches('='));
    let bytes =
        bytes.map_err(|error| FormatError::invalid(format_args!("the light program is not base64: {error}")))?;
    let decoded = light_program::decode(&bytes)?;
    archive.spend(decoded.commands as u64 * BYTES_PER_COMMAND)?;
    remarks.has_pyro = decoded.fires_pyro;
    remarks.refusal = remarks.refusal.take().or(packing::check_lights(&bytes).err());
    extras.members.keep_parsed(&["lights"], others);
    // Written anew, a plain program loses nothing, but may take up to four times the bytes.
    let might_outgrow = (MAX_UPLOAD_BYTES / 4..=MAX_UPLOAD_BYTES).contains(&bytes.len());
    extras.light_program = (!decoded.is_plain || might_outgrow).then(|| bytes.into());
    Ok(decoded.lights)
}
