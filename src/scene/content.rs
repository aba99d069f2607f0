use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::site::Frames;
use super::zones::Zones;
use super::{Document, SceneError, TileChoice};
use crate::Drone;
use crate::formation::{Flight, Points, Step, Storyboard};
use crate::formats;
use crate::formats::buildings::{self, Buildings};
use crate::job::{Loaded, Progress};
use crate::safety::FileStamps;
use crate::show::{Location, Placement, Show};
use crate::tiles::Terrain;

/// What moves the drones.
#[derive(Clone, Debug)]
pub enum Motion {
    /// The fleet cruises, or flies to where it was last sent.
    Flight(Flight),
    /// A storyboard, a show file or logs.
    Show(Arc<Show>),
    /// Vehicles report where they are.
    Live,
}

/// What a [`Document`] names, read and planned, without what only drawing needs. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Content {
    pub(super) document: Document,
    pub(super) motion: Motion,
    /// What a flight was sent to form.
    pub(super) flight_step: Option<Step>,
    duration_s: Option<f64>,
    notes: Vec<String>,
    /// The show or logs as they were just before they were read.
    pub(super) stamps: FileStamps,
    pub(super) frames: Frames,
    pub(super) terrain: Option<Terrain>,
    /// By file.
    pub(super) buildings: Arc<[(PathBuf, Buildings)]>,
    pub(super) zones: Arc<Zones>,
}

/// What a load may keep of an earlier one.
#[derive(Clone, Copy, Default)]
pub(super) struct Earlier<'a> {
    pub content: Option<&'a Content>,
    /// Files that have changed on disk since.
    pub changed_files: &'a [PathBuf],
    pub is_live: bool,
}

impl<'a> Earlier<'a> {
    /// The earlier content, if `settings` picks the same out of both documents and none of `files` has changed.
    pub fn with_same<'f, T: PartialEq>(
        self,
        document: &'a Document,
        settings: impl Fn(&'a Document) -> T,
        files: impl IntoIterator<Item = &'f PathBuf>,
    ) -> Option<&'a Content> {
        let is_fresh = !files.into_iter().any(|file| self.changed_files.contains(file));
        self.content.filter(|old| is_fresh && settings(&old.document) == settings(document))
    }

    /// The earlier content, if its drones are still the right ones.
    pub fn with_same_drones(self, document: &'a Document) -> Option<&'a Content> {
        if self.is_live {
            self.content
        } else if document.files.is_empty() {
            let mut steps = document.steps.clone();
            let files = steps.iter_mut().flat_map(Step::paths_mut).map(|path| &*path);
            self.with_same(document, |d| (&d.files, d.planned_fleet(), &d.steps), files)
        } else {
            self.with_same(document, |d| (&d.files, &d.log), &document.files)
        }
    }
}

impl Content {
    /// Reads and plans what `document` names.
    pub fn load(document: Document, progress: &Progress) -> Result<Loaded<Self>, SceneError> {
        Self::load_after(Earlier::default(), document, progress)
    }

    pub(super) fn load_after(
        earlier: Earlier,
        mut document: Document,
        progress: &Progress,
    ) -> Result<Loaded<Self>, SceneError> {
        document.validate()?;
        let mut warnings = Vec::new();
        // The surroundings come first, so that a mistake in them shows before a long plan is made.
        let terrain = match earlier.with_same(&document, |d| &d.terrain, []) {
            Some(old) => old.terrain.clone(),
            None => document.terrain.as_ref().and_then(TileChoice::allowed).map(Terrain::open).transpose()?,
        };
        let buildings = match earlier.with_same(&document, |d| &d.buildings, &document.buildings) {
            Some(old) => old.buildings.clone(),
            None => {
                let read = |path: &PathBuf| Ok((path.clone(), keep(buildings::read(path, progress)?, &mut warnings)));
                document.buildings.iter().map(read).collect::<Result<_, SceneError>>()?
            }
        };
        let zone_files = document.fences.iter().chain(&document.keep_out);
        let zones = match earlier.with_same(&document, |d| (&d.fences, &d.keep_out), zone_files) {
            Some(old) => old.zones.clone(),
            None => Arc::new(Zones::load(&document, &mut warnings)?),
        };
        let same_drones = earlier.with_same_drones(&document);
        let stamps = same_drones.map_or_else(|| FileStamps::of(&document.files), |old| old.stamps.clone());
        let (motion, duration_s, notes) = match same_drones {
            Some(old) => (old.motion.clone(), old.duration_s, old.notes.clone()),
            None if earlier.is_live => (Motion::Live, None, Vec::new()),
            None => {
                let Loaded { value: motion, warnings: notes } = load_motion(&document, progress)?;
                warnings.extend_from_slice(&notes);
                let duration_s = motion.show().map(|show| show.duration_s());
                (motion, duration_s, notes)
            }
        };
        let location = motion.show().and_then(|show| show.location);
        document.settle_site(location.is_some());
        if earlier.with_same_drones(&document).and_then(Self::replaced_location).is_none() {
            warnings.extend(document.site.replaces(location));
        }
        let frames = document.site.frames(motion.show().map(Arc::as_ref), terrain.as_ref(), &mut warnings)?;
        let value =
            Self { document, motion, flight_step: None, duration_s, notes, stamps, frames, terrain, buildings, zones };
        Ok(Loaded { value, warnings })
    }

    /// What it was loaded from.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// What moves the drones.
    pub fn motion(&self) -> &Motion {
        &self.motion
    }

    /// The show, unless the drones cruise or are live.
    pub fn show(&self) -> Option<&Arc<Show>> {
        self.motion.show()
    }

    /// The show. For a flight one is planned: take off, form what the flight was sent to, if anything, and land.
    pub fn to_show(&self, progress: &Progress) -> Result<Arc<Show>, SceneError> {
        match &self.motion {
            Motion::Show(show) => Ok(show.clone()),
            Motion::Flight(flight) => {
                let storyboard =
                    Storyboard { fleet: *flight.fleet(), steps: self.flight_step.iter().cloned().collect() };
                Ok(Arc::new(storyboard.plan(&read_points, progress)?))
            }
            Motion::Live => {
                Err(SceneError::Setting("a live fleet is no show; record it, and open the recording".into()))
            }
        }
    }

    /// When the show ends.
    pub fn duration_s(&self) -> Option<f64> {
        self.duration_s
    }

    /// What was assumed or skipped while the show or logs were read, one line each.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The storyboard's steps, if they are what flies. `cues[i]` of the show is when step `i` stands formed.
    pub fn steps(&self) -> &[Step] {
        if self.document.files.is_empty() && self.show().is_some() { &self.document.steps } else { &[] }
    }

    /// The number of drones; 0 for a live fleet.
    pub fn drone_count(&self) -> usize {
        match &self.motion {
            Motion::Flight(flight) => flight.fleet().count,
            Motion::Show(show) => show.tracks.len(),
            Motion::Live => 0,
        }
    }

    /// What to call a drone of the flight or show.
    pub fn name_of(&self, id: usize) -> String {
        self.show().map_or_else(|| Show::default().name_of(id), |show| show.name_of(id))
    }

    /// The place that the file gives.
    pub fn location(&self) -> Option<Location> {
        self.show().and_then(|show| show.location)
    }

    pub(super) fn replaced_location(&self) -> Option<String> {
        self.document.site.replaces(self.location())
    }

    /// Whether the positions were measured on Earth, so that site and bearing do not move them.
    pub fn is_surveyed(&self) -> bool {
        self.location().is_some_and(|location| location.surveyed)
    }

    /// Whether the user or the file gave the site. If not, it is only somewhere to stand.
    pub fn has_known_site(&self) -> bool {
        self.document.site.origin.is_some() || self.location().is_some()
    }

    /// Whether the user, the file or the terrain gave the height of the show's origin.
    pub fn has_known_height(&self) -> bool {
        self.frames.has_height
    }

    /// Where the show's axes stand on Earth, and the site's frame.
    pub fn placement(&self) -> Placement {
        let own_bearing_deg = self.location().and_then(|location| location.bearing_deg).unwrap_or(0.0);
        let bearing_deg = self.document.site.bearing_deg.filter(|_| !self.is_surveyed()).unwrap_or(own_bearing_deg);
        match self.frames {
            Frames { site, survey: Some(survey), .. } => Placement::new(survey, bearing_deg).seen_from(site),
            Frames { site, survey: None, .. } => Placement::new(site, bearing_deg),
        }
    }

    /// Gives each drone at `time_s`, by id, in the site's frame. Threads can share it.
    pub fn drones_at(&self, time_s: f64) -> impl Fn(usize) -> Drone + Sync {
        let placement = self.placement();
        let (moment, tracks) = match &self.motion {
            Motion::Flight(flight) => (Some(flight.at(time_s, &placement)), &[][..]),
            Motion::Show(show) => (None, &show.tracks[..]),
            Motion::Live => (None, &[][..]),
        };
        move |id| match &moment {
            Some(moment) => moment.drone(id),
            None => tracks.get(id).map_or(Drone::ABSENT, |track| track.drone_at(time_s, &placement)),
        }
    }
}

impl Motion {
    fn show(&self) -> Option<&Arc<Show>> {
        if let Self::Show(show) = self { Some(show) } else { None }
    }
}

fn load_motion(document: &Document, progress: &Progress) -> Result<Loaded<Motion>, SceneError> {
    let mut warnings = Vec::new();
    let value = if !document.files.is_empty() {
        let loaded = formats::open(&document.files, &document.log, progress)?;
        Motion::Show(Arc::new(keep(loaded, &mut warnings)))
    } else if !document.steps.is_empty() {
        Motion::Show(Arc::new(plan(document, &mut warnings, progress)?))
    } else {
        Motion::Flight(Flight::cruise(&document.planned_fleet())?)
    };
    Ok(Loaded { value, warnings })
}

/// A scene whose own points break the least distance that it states still opens, and then fails its check.
fn plan(document: &Document, warnings: &mut Vec<String>, progress: &Progress) -> Result<Show, SceneError> {
    const MARGIN_M: f64 = 0.01;
    let mut storyboard = Storyboard { fleet: document.planned_fleet(), steps: document.steps.clone() };
    loop {
        let error = match storyboard.plan(&read_points, progress) {
            Ok(show) => return Ok(show),
            Err(error) => error,
        };
        let limit_m = &mut storyboard.fleet.limits.min_distance_m;
        let possible_m = error.tight_points_m().map(|m| m - MARGIN_M).filter(|m| (MARGIN_M..*limit_m).contains(m));
        let Some(possible_m) = possible_m.filter(|_| document.limits.min_distance_m.is_some()) else {
            return Err(error.into());
        };
        warnings.push(format!("{error}; until then the show does not pass"));
        *limit_m = possible_m;
    }
}

pub(super) fn read_points(path: &Path) -> Result<Points, Box<dyn Error + Send + Sync>> {
    Ok(formats::open_formation(path)?.into_iter().map(|point| (point.position, point.colour)).collect())
}

/// The value, with its warnings added to the others.
pub(super) fn keep<T>(loaded: Loaded<T>, warnings: &mut Vec<String>) -> T {
    warnings.extend(loaded.warnings);
    loaded.value
}
