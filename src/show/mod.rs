//! A show: where each drone is, and what colour it has, at any time.
//!
//! Storyboards, show files and flight logs all become a [`Show`]. Its axes are Skybrush's:
//! metres, +X forward (away from the audience), +Y left, +Z up. A [`Placement`] puts them on Earth.

mod attitude;
pub(crate) mod bezier;
mod bookmark;
mod extras;
mod keys;
mod lights;
mod limits;
mod path;
mod piece;
mod placement;

use glam::{DQuat, DVec2, DVec3};

pub use attitude::{Attitude, Turns};
pub(crate) use attitude::{PackedQuat, SHOW_FROM_ENU, lean, quarter_turn_right};
pub use extras::Extras;
pub(crate) use keys::KeySource;
pub use lights::Lights;
pub use limits::{Limits, StatedLimits};
pub use path::{Path, Segment};
pub(crate) use piece::{Piece, Points};
pub use placement::{Location, Placement};

use crate::Drone;
use crate::job::Setting;
use crate::motion::{MotionSegment, TimedSegment, overlap, span_of_keys};

/// Everything that one drone does.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Track {
    /// The name in the file, where it has one.
    pub name: Option<Box<str>>,
    /// Where it flies.
    pub path: Path,
    /// Its light.
    pub lights: Lights,
    /// How it is turned.
    pub attitude: Attitude,
    /// What else its file says about it, such as a return plan.
    pub extras: Extras,
}

impl Track {
    /// The drone at `time_s`, in the site's frame.
    pub fn drone_at(&self, time_s: f64, placement: &Placement) -> Drone {
        let Some(segment) = self.path.segment_at(time_s) else { return Drone::ABSENT };
        Drone {
            position: placement.enu_from_show(segment.position(time_s)),
            rotation: self.attitude.enu_from_drone(time_s, &segment, placement),
            light: self.lights.colour_at(time_s),
            present: true,
        }
    }

    /// What the drone does from its last key of any kind before `time_s` to its next.
    pub(crate) fn motion_at(&self, time_s: f64, placement: &Placement) -> TimedSegment {
        let (segment, span) = self.path.smooth_span_at(time_s);
        let Some(segment) = segment else { return MotionSegment::absent(&span) };
        // Other keys have f32 times. One that is meant for the path's next key waits for it, and leaves no sliver.
        let latest_s = span_of_keys(None, Some(span.end as f32)).end.next_down().max(span.start);
        let keyed_s = time_s.min(latest_s);
        let keyed = overlap(self.lights.even_span_at(keyed_s), self.attitude.even_span_at(keyed_s));
        let end_s = if keyed.end > latest_s { span.end } else { keyed.end };
        // The ends of a loop of lights are rounded, and may miss the time.
        let span = span.start.max(keyed.start).min(time_s)..end_s.max(time_s.next_up());
        let times_s = MotionSegment::sample_times_s(&span, time_s);
        // Lights and attitudes may jump at either end.
        let inset_s = (times_s[3] - times_s[0]) / 1024.0;
        let inside_s = [times_s[0] + inset_s, times_s[3] - inset_s].map(|time_s| time_s.min(latest_s));
        MotionSegment::through(
            &span,
            times_s.map(|time_s| placement.enu_from_show(segment.position(time_s))),
            inside_s.map(|time_s| self.attitude.enu_from_drone(time_s, &segment, placement)),
            inside_s.map(|time_s| self.lights.colour_at(time_s)),
        )
    }
}

/// A named moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Cue {
    /// What the timeline shows.
    pub name: String,
    /// Show time.
    pub time_s: f64,
}

/// When a show takes off, performs and lands, each from and until a show time. A ground station needs them to fit
/// the take-off and the landing to the field.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Phases {
    /// From the pads to the first formation.
    pub takeoff: Option<[f64; 2]>,
    /// What the audience came for.
    pub show: Option<[f64; 2]>,
    /// From the last formation to the ground.
    pub landing: Option<[f64; 2]>,
}

/// A point of view that came with a show, in the show's axes.
#[derive(Clone, Debug, PartialEq)]
pub struct ShowCamera {
    /// What the menu shows.
    pub name: String,
    /// Where it stands.
    pub position: DVec3,
    /// Unrotated, it looks along -Z with +Y at the top of the picture.
    pub orientation: DQuat,
    /// Whether the show opens with it.
    pub opens_show: bool,
}

/// A show's music.
#[derive(Clone, Debug, PartialEq)]
pub struct Audio {
    /// An MP3 file's bytes.
    pub mp3: Vec<u8>,
    /// The show time at which it begins.
    pub start_s: f64,
}

/// A polygon of a show's own geofence.
#[derive(Clone, Debug, PartialEq)]
pub struct OwnArea {
    /// Whether the drones stay inside it, or else outside.
    pub is_inclusion: bool,
    /// In the show's x and y.
    pub corners: Vec<DVec2>,
}

/// What a show's points are, which decides what may be concluded from them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Basis {
    /// The very curves that are to be flown.
    #[default]
    Curves,
    /// Samples of a planned flight, such as the rows of a CSV.
    Samples,
    /// Measurements of a flight.
    Log,
}

/// Something that keeps a check from giving a verdict.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Doubt {
    /// What is unknown, as a sentence.
    pub cause: String,
    /// What would settle it, as a sentence.
    pub remedy: String,
    /// The settings that the remedy speaks of.
    #[serde(skip)]
    pub settings: &'static [Setting],
    /// What settles it, once the show is checked against that.
    #[serde(skip)]
    pub(crate) settled_by: Option<Setting>,
}

impl Doubt {
    /// A doubt from its two sentences.
    pub fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { cause: cause.into(), remedy: remedy.into(), settings: &[], settled_by: None }
    }

    pub(crate) fn with_settings(self, settings: &'static [Setting]) -> Self {
        Self { settings, ..self }
    }

    /// The same doubt, which goes once the show is checked against what this setting gives.
    pub(crate) fn until_given(self, setting: &'static Setting) -> Self {
        Self { settings: std::slice::from_ref(setting), settled_by: Some(*setting), ..self }
    }
}

/// The drones of a show or log, and what came with them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Show {
    /// One per drone, in the file's order.
    pub tracks: Vec<Track>,
    /// The title, where it has one.
    pub title: Option<String>,
    /// Named moments, in order of time.
    pub cues: Vec<Cue>,
    /// Its take-off, performance and landing, where they are stated.
    pub phases: Phases,
    /// Points of view.
    pub cameras: Vec<ShowCamera>,
    /// Its own safety limits.
    pub limits: StatedLimits,
    /// Indoor shows have tighter default limits.
    pub indoor: bool,
    /// Where it is meant to fly, or was flown.
    pub location: Option<Location>,
    /// Its music.
    pub audio: Option<Audio>,
    /// What else its file says, such as a geofence.
    pub extras: Extras,
    /// The moment of show time 0, for a log that states it.
    pub start: Option<jiff::Timestamp>,
    /// What its points are.
    pub basis: Basis,
    /// Whether the origin's level is only a log's lowest position, which may be in the air.
    pub ground_is_unknown: bool,
    /// The step to which coordinates have been cut, where that is known; else 0.
    pub coordinate_step_m: f64,
    /// The geofence that its file holds.
    pub own_fence: Vec<OwnArea>,
    /// What its reader had to leave open. A show with doubts does not pass the check.
    pub doubts: Vec<Doubt>,
}

impl Show {
    /// What to call a drone: its name in the file, or else "Drone 1" for id 0, and so on.
    pub fn name_of(&self, id: usize) -> String {
        let name = self.tracks.get(id).and_then(|track| track.name.as_deref());
        name.map_or_else(|| format!("Drone {}", id + 1), str::to_owned)
    }

    /// When the last drone stops.
    pub fn duration_s(&self) -> f64 {
        self.tracks.iter().map(|track| track.path.end_s()).fold(0.0, f64::max)
    }
}
