//! What a user sets, and scene files.

mod fleet_choice;
mod light;
mod merge;
mod migration;
mod role;
mod site;
mod tile_choice;
mod toml_file;

use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, de};

pub use fleet_choice::FleetChoice;
use fleet_choice::checked_fleet;
pub use light::Light;
use merge::merged;
use migration::FleetLimits;
pub use role::Role;
pub use site::{Datum, Site};
pub use tile_choice::TileChoice;
pub(super) use toml_file::read_text;
pub use toml_file::{FORMAT_VERSION, MAX_SCENE_BYTES};
use toml_file::{folder_of, is_default, is_network_share, one_or_more, relative_path, without_defaults};

use super::error::SceneError;
use crate::camera::Orbit;
use crate::files::{Inputs, OutputKind, is_vacant, write_whole};
use crate::formation::{Fleet, Shape, Step};
use crate::formats::FormatError;
use crate::formats::log::LogOptions;
use crate::job::{Warning, WarningKind};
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

    /// Every file and folder that it names, tiles included.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let tiles = self.imagery.iter().chain(&self.terrain).filter_map(|tiles| tiles.allowed()?.path());
        self.paths().into_iter().chain(tiles.map(PathBuf::from)).collect()
    }

    fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let Self { files, buildings, fences, keep_out, model, steps, .. } = self;
        let zones = fences.iter_mut().chain(keep_out).chain(buildings);
        files.iter_mut().chain(zones).chain(&mut model.file).chain(steps.iter_mut().flat_map(Step::paths_mut))
    }

    /// Takes over the settings for which nothing has to be loaded.
    pub(super) fn take_instant_settings(&mut self, from: &Self) {
        (self.light, self.trails_s, self.site.audience) = (from.light, from.trails_s, from.site.audience);
        // For a fleet, new limits need a new plan.
        if !self.files.is_empty() {
            self.limits = from.limits;
        }
        // While another show is being opened, these belong to it.
        if from.earlier_site.is_none() {
            (self.camera, self.site.bearing_deg) = (from.camera, from.site.bearing_deg);
        }
    }

    /// Uses or drops [`Document::earlier_site`], now that the files are read.
    pub(super) fn settle_site(&mut self, files_have_location: bool) {
        if let Some(earlier) = self.earlier_site.take()
            && !files_have_location
        {
            self.site = self.site.over(earlier);
        }
    }

    /// Whether the two differ only in settings for which nothing has to be loaded.
    pub(super) fn loads_like(&self, other: &Self) -> bool {
        let mut other = other.clone();
        other.take_instant_settings(self);
        *self == other
    }

    /// Puts each file in its [`Role`]: a scene file replaces the document, shows and logs replace the drones, and
    /// a logo or points become the storyboard's last step. Nothing but a scene file is loaded yet.
    /// A show or log also drops the steps and the camera, and stands at its own location if it has one.
    /// [`Role::Zones`] are refused: add them to `fences`, `keep_out` or `buildings`.
    /// Returns a warning for each file whose role was a guess.
    pub fn open(&mut self, paths: &[PathBuf]) -> Result<Vec<Warning>, SceneError> {
        let mut files =
            paths.iter().map(|path| Ok((Role::of(path, &self.log)?, path))).collect::<Result<Vec<_>, SceneError>>()?;
        if let Some((_, second)) = files.iter().filter(|file| file.0 == Role::Scene).nth(1) {
            return Err(SceneError::in_file(second, "only one scene file can be open"));
        }
        // The others add to a scene file, and a font is for the steps that come with it.
        files.sort_by_key(|(role, _)| (*role != Role::Scene, *role == Role::Font));
        let (mut drones, mut warnings) = (Vec::new(), Vec::new());
        for (role, path) in files {
            let (owned, tiles) = (path.clone(), || path.to_string_lossy().parse().map(Some));
            if role == Role::Imagery {
                let guess = format!("{} is taken for imagery; heights have `terrain` in their name", path.display());
                warnings.push(WarningKind::Assumed.of(guess));
            }
            match role {
                Role::Scene => *self = Self::read(path)?,
                Role::Drones => drones.push(owned),
                Role::Model => self.model = ModelChoice { file: Some(owned), ..Default::default() },
                Role::Logo => self.add_step(Shape::Image(owned)),
                Role::Points => self.add_step(Shape::Points(owned)),
                Role::Font => self.set_font(path)?,
                Role::Imagery => self.imagery = tiles()?,
                Role::Terrain => self.terrain = tiles()?,
                Role::Zones => return Err(SceneError::UnstatedRole(owned)),
                Role::Plan if !self.fences.contains(path) => self.fences.push(owned),
                Role::Plan => {}
            }
        }
        if !drones.is_empty() {
            (self.files, self.steps, self.camera) = (drones, Vec::new(), None);
            self.earlier_site = Some(std::mem::take(&mut self.site).over(self.earlier_site.unwrap_or_default()));
        }
        Ok(warnings)
    }

    /// Gives every step of text this font. Fails if there is none.
    pub(crate) fn set_font(&mut self, font: &Path) -> Result<(), SceneError> {
        let texts = self.steps.iter_mut().filter(|step| matches!(step.shape, Shape::Text(_)));
        match texts.map(|step| step.font = Some(font.to_owned())).count() {
            0 => Err(SceneError::in_file(font, "there is no text to set in this font")),
            _ => Ok(()),
        }
    }

    fn add_step(&mut self, shape: Shape) {
        self.files.clear();
        self.settle_site(false);
        self.steps.push(Step::new(shape));
    }

    /// Reads a scene file. The paths in it count from its folder, and the servers in it are off.
    pub fn read(path: &Path) -> Result<Self, SceneError> {
        let mut document = read_text(path).and_then(|text| Self::parse(&text)).map_err(|error| error.in_file(path))?;
        document.validate().map_err(|error| SceneError::in_file(path, error))?;
        if let Some(share) = document.paths_mut().find(|named| is_network_share(named)) {
            let problem =
                format!("{} is on the network; name it by a drive letter or a relative path", share.display());
            return Err(SceneError::in_file(path, problem));
        }
        document.anchor_paths(&folder_of(path)?)?;
        Ok(document)
    }

    /// Makes the paths of a scene file in `folder` absolute.
    fn anchor_paths(&mut self, folder: &Path) -> Result<(), SceneError> {
        self.move_paths(|named| folder.join(named.to_string_lossy().replace('\\', "/")))
    }

    fn move_paths(&mut self, moved: impl Fn(&Path) -> PathBuf) -> Result<(), SceneError> {
        self.paths_mut().for_each(|path| *path = moved(path));
        for tiles in [&mut self.imagery, &mut self.terrain] {
            *tiles = tiles.take().map(|tiles| tiles.with_path(&moved)).transpose()?;
        }
        Ok(())
    }

    pub(super) fn parse(text: &str) -> Result<Self, FormatError> {
        let (mut document, planned): (Self, _) = toml_file::parse(text, FleetLimits::take_from)?;
        // They never applied to a show or log, and must not loosen its own limits now.
        if let Some(planned) = planned
            && document.files.is_empty()
        {
            planned.merge_into(&mut document.fleet, &mut document.limits, !document.steps.is_empty());
        }
        Ok(document)
    }

    /// Writes a scene file, whole or not at all, with paths that count from its folder. A scene file that is there
    /// keeps its comments, its order and the spelling of what has not changed; any other file is not replaced.
    /// Returns warnings: a tile URL that was typed with a key in it is left out, since scene files get passed on.
    pub fn write(&self, path: &Path) -> Result<Vec<Warning>, SceneError> {
        self.would_replace_another(path)?;
        self.write_like(path, Some(path))
    }

    /// Whether `path` holds a scene that differs from this one in more than its camera. It fails if a scene must not
    /// be written there at all.
    pub(crate) fn would_replace_another(&self, path: &Path) -> Result<bool, SceneError> {
        self.check_output(path)?;
        if is_vacant(path) {
            return Ok(false);
        }
        let old = Self::read(path).map_err(|error| {
            SceneError::Setting(format!("what does not open as a scene is not replaced by one: {error}"))
        })?;
        Ok(Self { camera: self.camera, ..old }.plain_text(path)? != self.plain_text(path)?)
    }

    /// Writes it with the comments, order and spelling of the scene file `source`, as far as that can be read.
    pub(crate) fn write_like(&self, path: &Path, source: Option<&Path>) -> Result<Vec<Warning>, SceneError> {
        self.validate()?;
        // A file with such a step could not be opened again.
        self.steps.iter().try_for_each(Step::validate)?;
        self.check_output(path)?;
        let secret = self.imagery.iter().chain(&self.terrain).filter(|tiles| tiles.would_leak_key());
        let left_out =
            |tiles| format!("the URL of {tiles} was not saved, as it may hold a key; add it yourself to share it");
        let mut losses: Vec<_> = secret.map(left_out).collect();

        let (mut text, folder) = (self.plain_text(path)?, folder_of(path)?);
        if let Some(old) = source.and_then(|source| read_text(source).ok()).filter(|old| !old.trim().is_empty()) {
            let plain = |text: &str| {
                let mut document = Self::parse(text).ok()?;
                document.anchor_paths(&folder).ok()?;
                document.text_with(|named| relative_path(named, &folder), TileChoice::would_leak_key).ok()
            };
            match merged(&old, &text, plain) {
                Some(merged) => text = merged,
                None => losses.push(format!("{} is written anew, without the old comments", path.display())),
            }
        }
        write_whole(path, |file| file.write_all(text.as_bytes())).map_err(|error| SceneError::in_file(path, error))?;
        Ok(losses.into_iter().map(|loss| WarningKind::Lost.of(loss)).collect())
    }

    pub(super) fn check_output(&self, path: &Path) -> Result<(), SceneError> {
        let checked =
            OutputKind::Scene.check_name(path).and_then(|()| Inputs::from_iter(self.inputs()).check_output(path));
        checked.map_err(|error| SceneError::in_file(path, error))
    }

    /// What a new scene file at `path` would hold.
    pub(super) fn plain_text(&self, path: &Path) -> Result<String, SceneError> {
        let folder = folder_of(path)?;
        let text = self.text_with(|named| relative_path(named, &folder), TileChoice::would_leak_key);
        text.map_err(|error| SceneError::in_file(path, error))
    }

    /// As TOML, with its paths `moved` and without its secret tiles.
    pub(super) fn text_with(
        &self,
        moved: impl Fn(&Path) -> PathBuf,
        is_secret: fn(&TileChoice) -> bool,
    ) -> Result<String, SceneError> {
        let mut document = Self { camera: self.camera.map(rounded), ..self.clone() };
        for tiles in [&mut document.imagery, &mut document.terrain] {
            tiles.take_if(|tiles| is_secret(tiles));
        }
        document.move_paths(moved)?;
        let text = toml::to_string(&document).map_err(|error| SceneError::Setting(error.to_string()))?;
        Ok(format!("version = {FORMAT_VERSION}\n\n{text}"))
    }
}

fn validate_trails(trails_s: f64) -> Result<(), SceneError> {
    let problem = || SceneError::Setting(format!("trails must be from 0 to {MAX_TRAILS_S} s long, not {trails_s}"));
    (0.0..=MAX_TRAILS_S).contains(&trails_s).then_some(()).ok_or_else(problem)
}

fn validate_camera(orbit: &Orbit) -> Result<(), SceneError> {
    let lengths_m = orbit.target.extend(orbit.distance_m).to_array();
    let valid = lengths_m.iter().all(|length_m| length_m.abs() <= MAX_COORDINATE_M)
        && orbit.distance_m > 0.0
        && orbit.heading_deg.is_finite()
        && orbit.pitch_deg.abs() <= 90.0;
    let problem = "the camera needs a target, a heading, a pitch from -90 to 90 and a distance above 0, all finite";
    valid.then_some(()).ok_or_else(|| SceneError::Setting(problem.into()))
}

// Values are checked while they are read, because only then is their line known.

fn checked_camera<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Orbit>, D::Error> {
    let orbit = Orbit::deserialize(from)?;
    validate_camera(&orbit).map(|()| Some(orbit)).map_err(de::Error::custom)
}

fn checked_trails<'de, D: Deserializer<'de>>(from: D) -> Result<f64, D::Error> {
    let trails_s = f64::deserialize(from)?;
    validate_trails(trails_s).map(|()| trails_s).map_err(de::Error::custom)
}

/// To millimetres and hundredths of a degree.
fn rounded(orbit: Orbit) -> Orbit {
    // Adding 0 turns -0 into 0.
    let round = |value: f64, parts: f64| (value * parts).round() / parts + 0.0;
    Orbit {
        target: orbit.target.map(|m| round(m, 1000.0)),
        heading_deg: round(orbit.heading_deg % 360.0, 100.0),
        pitch_deg: round(orbit.pitch_deg, 100.0),
        distance_m: round(orbit.distance_m, 1000.0).max(0.001),
    }
}
