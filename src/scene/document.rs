use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::file::{checked_camera, checked_fleet, checked_trails, is_default, without_defaults};
use super::{Light, SceneError, Site, TileChoice};
use crate::camera::Orbit;
use crate::formation::{Fleet, Step};
use crate::formats::log::LogOptions;
use crate::model::{Axis, Size};
use crate::safety;
use crate::show::Show;
use crate::swarm::MAX_COORDINATE_M;

const MAX_TRAILS_S: f64 = 600.0;

/// Everything that a user sets. The drones come from `files` if there are any, else from `steps`, else they cruise.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Document {
    /// A show, or logs that share a timeline.
    #[serde(skip_serializing_if = "is_default")]
    pub files: Vec<PathBuf>,
    /// The time of day.
    #[serde(skip_serializing_if = "is_default")]
    pub light: Light,
    /// How many seconds of its way each drone leaves behind it; 0 for no trails.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "checked_trails")]
    pub trails_s: f64,
    /// Pictures of the ground.
    pub imagery: Option<TileChoice>,
    /// Whom to credit for the imagery, in place of what its source says.
    pub credit: Option<String>,
    /// Heights of the ground.
    pub terrain: Option<TileChoice>,
    /// A GeoJSON file of footprints.
    pub buildings: Option<PathBuf>,
    /// Files of zones to stay inside.
    #[serde(skip_serializing_if = "is_default")]
    pub fences: Vec<PathBuf>,
    /// Files of zones to stay out of.
    #[serde(skip_serializing_if = "is_default")]
    pub keep_out: Vec<PathBuf>,
    /// Where on Earth it is.
    #[serde(skip_serializing_if = "is_default")]
    pub site: Site,
    /// The site of the scene that `files` were [opened](Document::open) into, until they are loaded. It then fills
    /// the gaps of `site` if they have no location of their own, and is dropped.
    #[serde(skip)]
    pub earlier_site: Option<Site>,
    /// The drones that cruise or fly the steps.
    #[serde(skip_serializing_if = "is_default", serialize_with = "without_defaults")]
    #[serde(deserialize_with = "checked_fleet")]
    pub fleet: Fleet,
    /// What every drone looks like.
    #[serde(skip_serializing_if = "is_default", serialize_with = "without_defaults")]
    pub model: ModelChoice,
    /// How logs among the `files` are read.
    #[serde(skip_serializing_if = "is_default")]
    pub log: LogOptions,
    /// Limits for the safety check, in place of the show's own.
    #[serde(skip_serializing_if = "is_default")]
    pub limits: LimitOverrides,
    /// The view that it opens with.
    #[serde(deserialize_with = "checked_camera")]
    pub camera: Option<Orbit>,
    /// The storyboard: take off, form each of these in turn, land.
    #[serde(rename = "step", skip_serializing_if = "is_default")]
    pub steps: Vec<Step>,
}

/// A model, and how it is made a drone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModelChoice {
    /// A glTF or GLB file in place of the built-in quadcopter.
    pub file: Option<PathBuf>,
    /// How large it is drawn.
    pub size: Size,
    /// Which of the file's axes is its nose.
    pub forward: Axis,
}

/// Limits that the user sets for the safety check; `None` leaves the show's own, or the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct LimitOverrides {
    /// Least distance between two airborne drones
    #[arg(long = "min-distance", value_name = "M", allow_negative_numbers = true)]
    pub min_distance_m: Option<f64>,
    /// Greatest height above the site
    #[arg(long = "max-altitude", value_name = "M", allow_negative_numbers = true)]
    pub max_altitude_m: Option<f64>,
    /// Greatest horizontal speed
    #[arg(long, value_name = "M/S", allow_negative_numbers = true)]
    pub max_speed_xy: Option<f64>,
    /// Fastest climb
    #[arg(long, value_name = "M/S", allow_negative_numbers = true)]
    pub max_speed_up: Option<f64>,
    /// Fastest descent
    #[arg(long, value_name = "M/S", allow_negative_numbers = true)]
    pub max_speed_down: Option<f64>,
    /// Greatest horizontal acceleration
    #[arg(long, value_name = "M/S2", allow_negative_numbers = true)]
    pub max_acceleration_xy: Option<f64>,
    /// Greatest vertical acceleration
    #[arg(long, value_name = "M/S2", allow_negative_numbers = true)]
    pub max_acceleration_z: Option<f64>,
    /// Fastest turn
    #[arg(long, value_name = "DEG/S", allow_negative_numbers = true)]
    pub max_yaw_rate: Option<f64>,
    /// Height from which a drone counts as airborne
    #[arg(long = "min-nav-altitude", value_name = "M", allow_negative_numbers = true)]
    pub min_nav_altitude_m: Option<f64>,
    /// Distance under which two drones touch
    #[arg(long = "contact", value_name = "M", allow_negative_numbers = true)]
    pub contact_m: Option<f64>,
}

impl LimitOverrides {
    /// These limits, and for the rest those of `base`.
    pub(crate) fn over(self, base: Self) -> Self {
        Self {
            min_distance_m: self.min_distance_m.or(base.min_distance_m),
            max_altitude_m: self.max_altitude_m.or(base.max_altitude_m),
            max_speed_xy: self.max_speed_xy.or(base.max_speed_xy),
            max_speed_up: self.max_speed_up.or(base.max_speed_up),
            max_speed_down: self.max_speed_down.or(base.max_speed_down),
            max_acceleration_xy: self.max_acceleration_xy.or(base.max_acceleration_xy),
            max_acceleration_z: self.max_acceleration_z.or(base.max_acceleration_z),
            max_yaw_rate: self.max_yaw_rate.or(base.max_yaw_rate),
            min_nav_altitude_m: self.min_nav_altitude_m.or(base.min_nav_altitude_m),
            contact_m: self.contact_m.or(base.contact_m),
        }
    }
}

impl Document {
    /// Checks the settings that loading would not, without opening any file.
    pub fn validate(&self) -> Result<(), SceneError> {
        self.fleet.validate()?;
        self.site.validate()?;
        safety::Limits::of(&Show::default(), &self.limits.options())?;
        validate_trails(self.trails_s)?;
        self.camera.as_ref().map_or(Ok(()), validate_camera)
    }

    /// The servers that a scene file named, and that stay off until [`Document::allow_network`].
    pub fn blocked_servers(&self) -> Vec<String> {
        let blocked = self.imagery.iter().chain(&self.terrain).filter(|tiles| tiles.allowed().is_none());
        let mut hosts: Vec<_> = blocked.map(TileChoice::to_string).collect();
        hosts.dedup();
        hosts
    }

    /// Turns the [blocked servers](Document::blocked_servers) on. Call it only when the user says so.
    pub fn allow_network(&mut self) {
        self.imagery.iter_mut().chain(&mut self.terrain).for_each(TileChoice::allow);
    }

    /// Every file that it names, but for tiles.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.clone().paths_mut().map(std::mem::take).collect()
    }

    pub(super) fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let Self { files, buildings, fences, keep_out, model, steps, .. } = self;
        let zones = fences.iter_mut().chain(keep_out).chain(buildings);
        files.iter_mut().chain(zones).chain(&mut model.file).chain(steps.iter_mut().flat_map(Step::paths_mut))
    }

    /// Takes over the settings for which nothing has to be loaded.
    pub(super) fn take_instant_settings(&mut self, from: &Self) {
        (self.light, self.trails_s, self.limits) = (from.light, from.trails_s, from.limits);
        // Those of a show that is being opened are not for the one before it.
        if from.earlier_site.is_none() {
            (self.camera, self.site.bearing_deg) = (from.camera, from.site.bearing_deg);
        }
    }

    /// Ends the wait of [`Document::earlier_site`], now that the files are read.
    pub(super) fn settle_site(&mut self, files_have_location: bool) {
        if let Some(earlier) = self.earlier_site.take().filter(|_| !files_have_location) {
            self.site = self.site.over(earlier);
        }
    }

    /// Whether the two differ only in settings for which nothing has to be loaded.
    pub(super) fn loads_like(&self, other: &Self) -> bool {
        let mut other = other.clone();
        other.take_instant_settings(self);
        *self == other
    }
}

pub(super) fn validate_trails(trails_s: f64) -> Result<(), SceneError> {
    let problem = || SceneError::Setting(format!("trails must be from 0 to {MAX_TRAILS_S} s long, not {trails_s}"));
    (0.0..=MAX_TRAILS_S).contains(&trails_s).then_some(()).ok_or_else(problem)
}

pub(super) fn validate_camera(orbit: &Orbit) -> Result<(), SceneError> {
    let lengths_m = orbit.target.extend(orbit.distance_m).to_array();
    let valid = lengths_m.iter().all(|length_m| length_m.abs() <= MAX_COORDINATE_M)
        && orbit.distance_m > 0.0
        && orbit.heading_deg.is_finite()
        && orbit.pitch_deg.abs() <= 90.0;
    let problem = "the camera needs a target, a heading, a pitch from -90 to 90 and a distance above 0, all finite";
    valid.then_some(()).ok_or_else(|| SceneError::Setting(problem.into()))
}
