use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::file::{checked_camera, checked_fleet, checked_trails, is_default, one_or_more, without_defaults};
use super::{Light, SceneError, Site, TileChoice};
use crate::camera::Orbit;
use crate::formation::{Fleet, FormationError, Layout, Step};
use crate::formats::log::LogOptions;
use crate::model::{Axis, Size};
use crate::safety;
use crate::show::{Show, StatedLimits};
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
    /// GeoJSON files of footprints.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "one_or_more")]
    pub buildings: Vec<PathBuf>,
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
    pub fleet: FleetChoice,
    /// What every drone looks like.
    #[serde(skip_serializing_if = "is_default", serialize_with = "without_defaults")]
    pub model: ModelChoice,
    /// How logs among the `files` are read.
    #[serde(skip_serializing_if = "is_default")]
    pub log: LogOptions,
    /// What flights are planned to, checked against and exported with, in place of a show's own limits.
    #[serde(skip_serializing_if = "is_default")]
    pub limits: StatedLimits,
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

/// The drones that cruise or fly the steps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FleetChoice {
    /// From 1 to [`crate::MAX_DRONES`].
    pub count: usize,
    /// How they stand on the ground, and cruise.
    pub layout: Layout,
    /// The least distance between drones in a layout, text or picture; `None` suits it to the limits.
    pub spacing_m: Option<f64>,
    /// Chooses among random layouts.
    pub seed: u32,
}

impl Default for FleetChoice {
    fn default() -> Self {
        let Fleet { count, layout, seed, .. } = Fleet::default();
        Self { count, layout, spacing_m: None, seed }
    }
}

impl FleetChoice {
    /// So many drones in a grid.
    pub fn of(count: usize) -> Self {
        Self { count, ..Self::default() }
    }

    /// The fleet that keeps to these limits, as far as any flight can.
    pub fn within(self, limits: StatedLimits) -> Fleet {
        // With this much room, straight flights can always be made safe.
        const SPACING_PER_DISTANCE: f64 = 1.5;
        let (Self { count, layout, spacing_m, seed }, usual) = (self, Fleet::default());
        let limits = limits.or(usual.limits).plannable();
        let spacing_m = spacing_m.unwrap_or(usual.spacing_m.max(SPACING_PER_DISTANCE * limits.min_distance_m));
        Fleet { count, layout, spacing_m, seed, limits }
    }

    /// Checks what does not depend on the limits.
    pub(super) fn validate(self) -> Result<(), FormationError> {
        self.within(StatedLimits { min_distance_m: Some(0.0), ..Default::default() }).validate()
    }
}

impl Document {
    /// Checks the settings that loading would not, without opening any file.
    pub fn validate(&self) -> Result<(), SceneError> {
        self.fleet.validate()?;
        self.site.validate()?;
        safety::Limits::of(&Show::default(), &safety::Options { limits: self.limits, ..Default::default() })?;
        validate_trails(self.trails_s)?;
        self.camera.as_ref().map_or(Ok(()), validate_camera)
    }

    /// The fleet that flights are planned for.
    pub fn planned_fleet(&self) -> Fleet {
        self.fleet.within(self.limits)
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
        (self.light, self.trails_s, self.site.audience) = (from.light, from.trails_s, from.site.audience);
        // A fleet's flights must be planned again.
        if !self.files.is_empty() {
            self.limits = from.limits;
        }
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
