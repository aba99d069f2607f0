//! What a document names, read and planned; its check and its export.

mod export;
mod frames;
mod motion;
mod place;
mod rules;
mod zones;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use export::Export;
use frames::Frames;
pub use motion::Motion;
pub(crate) use motion::PlacedMotion;
pub(super) use motion::read_points;
pub use place::Place;
pub(super) use rules::CheckCache;
use rules::Rules;
use zones::Zones;

use super::document::{Document, TileChoice};
use super::error::{Lacking, SceneError};
use crate::Drone;
use crate::formation::{Flight, Step, Storyboard};
use crate::formats::buildings::{self, Buildings};
use crate::job::{Loaded, Progress, Setting, Warning, WarningKind};
use crate::safety::{FileStamps, Kind, Report};
use crate::show::{Cue, Placement, Show};
use crate::tiles::Terrain;

/// What a [`Document`] names, read and planned, without what only drawing needs. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Content {
    pub(super) document: Document,
    pub(super) motion: Motion,
    /// What a cruising fleet was last sent to form.
    pub(super) target: Option<Step>,
    duration_s: Option<f64>,
    notes: Vec<Warning>,
    /// The show or logs as they were just before they were read.
    stamps: FileStamps,
    frames: Frames,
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
                let read = |path: &PathBuf| Ok((path.clone(), buildings::read(path, progress)?.unpack(&mut warnings)));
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
                let old = earlier.content.map(Content::motion);
                let Loaded { value: motion, warnings: notes } = Motion::load(&document, old, progress)?;
                warnings.extend_from_slice(&notes);
                let duration_s = motion.duration_s();
                (motion, duration_s, notes)
            }
        };
        let show = motion.show().map(Arc::as_ref);
        document.settle_site(show.is_some_and(|show| show.location.is_some()));
        let frames = Frames::of(&document.site, show, terrain.as_ref(), &mut warnings)?;
        let was_moved = earlier.with_same_drones(&document).is_some_and(|old| old.place().moved_show().is_some());
        let value =
            Self { document, motion, target: None, duration_s, notes, stamps, frames, terrain, buildings, zones };
        if !was_moved {
            warnings.extend(value.place().moved_show());
        }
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

    /// The show or logs that were opened from files.
    pub fn show(&self) -> Option<&Arc<Show>> {
        self.motion.show()
    }

    /// The flight of a fleet that has no storyboard, and so can be sent anywhere.
    pub(super) fn free_flight(&self) -> Option<&Flight> {
        match &self.motion {
            Motion::Flight(flight) if self.duration_s.is_none() => Some(flight),
            _ => None,
        }
    }

    /// What is checked and exported. A fleet with no storyboard takes off, forms what it was sent to, and lands.
    pub fn to_show(&self, progress: &Progress) -> Result<Arc<Show>, SceneError> {
        match &self.motion {
            Motion::Show(show) => Ok(show.clone()),
            Motion::Flight(flight) if self.duration_s.is_some() => Ok(Arc::new(flight.to_show())),
            Motion::Flight(flight) => {
                let storyboard = Storyboard { fleet: *flight.fleet(), steps: Vec::from_iter(self.target.clone()) };
                Ok(Arc::new(storyboard.plan(&read_points, progress)?))
            }
            Motion::Live => {
                Err(SceneError::Setting("a live fleet is no show; record it, and open the recording".into()))
            }
        }
    }

    /// When the storyboard, show or log ends.
    pub fn duration_s(&self) -> Option<f64> {
        self.duration_s
    }

    /// What was assumed or skipped while the show or logs were read.
    pub fn notes(&self) -> &[Warning] {
        &self.notes
    }

    /// The storyboard's steps, if they are what flies. Step `i` stands formed at [cue](Content::cues) `i`.
    pub fn steps(&self) -> &[Step] {
        if matches!(self.motion, Motion::Flight(_)) { &self.document.steps } else { &[] }
    }

    /// The named moments, in order of time.
    pub fn cues(&self) -> &[Cue] {
        match &self.motion {
            Motion::Flight(flight) => flight.cues(),
            Motion::Show(show) => &show.cues,
            Motion::Live => &[],
        }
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

    /// Where the drones stand on Earth, and how much of that is known.
    pub fn place(&self) -> Place {
        let (Document { site, files, .. }, location) = (&self.document, self.show().and_then(|show| show.location));
        Place { site: *site, location, is_planned: files.is_empty(), frames: self.frames }
    }

    /// Where the show's axes stand on Earth, and the site's frame.
    pub fn placement(&self) -> Placement {
        self.place().placement()
    }

    /// Gives each drone at `time_s`, by id, in the site's frame. Threads can share it.
    pub fn drones_at(&self, time_s: f64) -> impl Fn(usize) -> Drone + Sync {
        let drones = self.motion.drones_at(time_s, self.placement());
        move |id| drones(id)
    }

    /// Checks the [show](Content::to_show) against its limits and surroundings. Zones need a site and bearing.
    pub fn check(&self, progress: &Progress) -> Result<Report, SceneError> {
        self.rules().require_place_for_zones()?;
        self.rules().check(&mut CheckCache::new(self.to_show(progress)?), progress)
    }

    /// As [`Content::check`], with the map and the files' digests, which a saved report needs.
    pub fn check_for_report(&self, progress: &Progress) -> Result<Report, SceneError> {
        self.rules().require_place_for_zones()?;
        let mut cache = CheckCache::new(self.to_show(progress)?);
        self.rules().documented(self.rules().check(&mut cache, progress)?, &cache.show, &self.stamps)
    }

    /// Whether there is a fence or a keep-out zone.
    pub fn has_zones(&self) -> bool {
        self.rules().has_zones()
    }

    /// What must be set before the zones, buildings and terrain can be checked, if there are any.
    pub fn lacking_for_surroundings(&self) -> Option<Lacking> {
        self.rules().lacking_for_surroundings()
    }

    /// What would mend a violation of this kind, where that is in the user's hands.
    pub fn hint(&self, kind: Kind) -> Option<Warning> {
        let hint = "to fly lower, give the tall step a smaller size or lay it flat; \
                    if you may fly higher, raise the altitude limit";
        let settings = &[Setting::ShapeSize, Setting::TextPlane, Setting::MaxAltitude];
        (kind == Kind::Altitude && self.show().is_none())
            .then(|| WarningKind::Unflyable.of(hint).with_settings(settings))
    }

    /// Writes the [show](Content::to_show) as `.skyc` or zipped CSV, if it passes the check.
    pub fn export(&self, path: &Path, progress: &Progress) -> Result<Vec<Warning>, SceneError> {
        self.prepare_export(path, progress)?.write_if_passed(progress)
    }

    /// Makes and checks a flight file, with the limits in force and as much of the site as is known.
    pub fn prepare_export(&self, path: &Path, progress: &Progress) -> Result<Export, SceneError> {
        Export::prepare(self.to_show(progress)?, &self.rules(), path, progress)
    }

    /// The report of an export that has been written, with the map and the file's digest.
    pub fn report_of(&self, export: &Export) -> Result<Report, SceneError> {
        export.documented_report(&self.rules())
    }

    pub(super) fn rules(&self) -> Rules<'_> {
        let Self { document, zones, buildings, terrain, .. } = self;
        Rules { document, place: self.place(), zones, buildings, terrain: terrain.as_ref() }
    }
}
