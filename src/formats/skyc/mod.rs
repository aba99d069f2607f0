//! Skybrush's `.skyc`: a zip of JSON documents, found through `show.json`.

mod drone;
mod extras;
pub(super) mod light_program;
mod limits;
mod node;
pub(super) mod packing;
mod trajectory;
mod upload;
pub(super) mod write;

use glam::{DQuat, DVec3};

pub(super) use extras::has_drone_settings;
pub use upload::as_uploaded;

use super::FormatError;
use super::source::{Entry, try_map};
use super::values::{checked_point, checked_time};
use crate::geodesy::{Geodetic, Height};
use crate::job::{Loaded, Progress, Warning, WarningKind};
use crate::show::{Audio, Cue, Extras, Location, OwnArea, Show, ShowCamera};
use extras::Members;
use node::{Archive, Fields, Node};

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
    let swarm = root.fields("swarm")?;
    let drones = swarm.items("drones")?;
    if drones.is_empty() {
        return Err(FormatError::invalid("the show has no drones"));
    }
    progress.begin("Reading", drones.len() as u64);
    let drones = try_map(&drones, |index, drone| {
        progress.advance(1)?;
        drone::read(archive, drone).map_err(|error| error.at(format_args!("drone {}", index + 1)))
    })?;

    let (tracks, remarks): (Vec<_>, Vec<_>) = drones.into_iter().unzip();

    let (environment, settings, meta) = (root.fields("environment")?, root.fields("settings")?, root.fields("meta")?);
    let mut warnings = Vec::new();
    if remarks.iter().any(|remarks| remarks.has_pyro) {
        let text = "the show's pyrotechnics are not shown or checked; a .skyc export keeps them";
        warnings.push(WarningKind::Skipped.of(text));
    }
    // An unreadable fence becomes an empty one, so that no drone counts as inside it.
    let own_fence = read_geofence(&settings).unwrap_or_else(|error| {
        warnings.push(WarningKind::Skipped.of(format!("the show's own geofence cannot be read: {error}")));
        vec![OwnArea { is_inclusion: true, corners: Vec::new() }]
    });
    let mut cues = read_optional(&settings.fields("cues")?.items("items")?, "cues", read_cue, &mut warnings);
    cues.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
    let media = root.fields("media")?;
    let audio = media.get("audio").cloned();

    let mut members = Members::default();
    members.keep(&[], root, &["swarm", "media", "meta", "settings", "environment"]);
    members.keep(&["meta"], &meta, &[]);
    members.keep(&["settings"], &settings, &[]);
    members.keep(&["environment"], &environment, &[]);
    members.keep(&["swarm"], &swarm, &["drones"]);
    members.keep(&["media"], &media, &["audio"]);
    members.keep(&["media", "audio"], &media.fields("audio").unwrap_or_default(), &["data"]);
    let show = Show {
        tracks,
        title: meta.parse("title")?,
        phases: meta.parse("segments").unwrap_or_default().unwrap_or_default(),
        cues,
        cameras: read_optional(&environment.items("cameras")?, "cameras", read_camera, &mut warnings),
        limits: limits::read(&settings.fields("validation")?, &mut warnings)?,
        indoor: environment.parse::<String>("type")?.is_some_and(|kind| kind.eq_ignore_ascii_case("indoor")),
        location: environment.get("location").map(read_location).transpose()?,
        audio: read_optional(audio.as_slice(), "audio", read_audio, &mut warnings).pop(),
        own_fence,
        extras: Extras::new(members),
        ..Show::default()
    };
    let mut refusals = remarks.into_iter().enumerate().filter_map(|(id, remarks)| Some((id, remarks.refusal?)));
    if let Some((id, refusal)) = refusals.next() {
        let (count, refusal) = (1 + refusals.count(), refusal.at(show.name_of(id)));
        let text = format!("drones that cannot be uploaded from this file: {count}, such as {refusal}");
        warnings.push(WarningKind::Unflyable.of(text));
    }
    Ok(Loaded { value: show, warnings })
}

fn check_version(version: Option<f64>) -> Result<(), FormatError> {
    match version {
        Some(version) if version != 1.0 => Err(FormatError::invalid(format_args!("version {version} is not known"))),
        _ => Ok(()),
    }
}

/// Reads things that a show can fly without, and warns of the broken ones.
fn read_optional<T>(
    nodes: &[Node],
    what: &str,
    read: fn(&Fields) -> Result<T, FormatError>,
    warnings: &mut Vec<Warning>,
) -> Vec<T> {
    let (mut items, mut first_error) = (Vec::new(), None);
    for node in nodes {
        match node.fields().and_then(|fields| read(&fields)) {
            Ok(item) => items.push(item),
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    let skipped = nodes.len() - items.len();
    warnings.extend(first_error.map(|e| WarningKind::Skipped.of(format!("skipped {what}: {skipped}, such as {e}"))));
    items
}

fn read_geofence(settings: &Fields) -> Result<Vec<OwnArea>, FormatError> {
    let area = |polygon: &Node| {
        let polygon = polygon.fields()?;
        let corner = |point: Vec<f64>| match point[..] {
            [x, y, ..] => checked_point(DVec3::new(x, y, 0.0)).map(DVec3::truncate),
            _ => Err(FormatError::invalid("a point needs an x and a y")),
        };
        let points: Vec<Vec<f64>> = polygon.parse("points")?.unwrap_or_default();
        let is_inclusion =
            polygon.parse("isInclusion")?.ok_or_else(|| FormatError::invalid("isInclusion is missing"))?;
        Ok(OwnArea { is_inclusion, corners: points.into_iter().map(corner).collect::<Result<_, _>>()? })
    };
    settings.fields("geofence")?.items("polygons")?.iter().map(area).collect()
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
    let bearing_deg = location.parse::<f64>("orientation")?.map(|deg| deg % 360.0);
    Ok(Location { lat_deg, lon_deg, height, bearing_deg, surveyed: false })
}
