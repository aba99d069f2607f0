//! What moves the drones.

use std::error::Error;
use std::path::Path;
use std::sync::Arc;

use crate::Drone;
use crate::camera::Bounds;
use crate::formation::{Flight, Points, Shape, Step, Storyboard};
use crate::formats;
use crate::job::{Loaded, Progress, Setting, Warning, WarningKind};
use crate::motion::{DronesAt, MotionSegment, MotionSource, SegmentAt};
use crate::scene::document::Document;
use crate::scene::error::SceneError;
use crate::show::{Placement, Show};

/// What moves the drones.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "a scene has one")]
pub enum Motion {
    /// The fleet cruises, flies to where it was last sent, or flies a storyboard.
    Flight(Flight),
    /// A show file or logs.
    Show(Arc<Show>),
    /// Vehicles report where they are.
    Live,
}

impl Motion {
    pub(super) fn load(
        document: &Document,
        earlier: Option<&Self>,
        progress: &Progress,
    ) -> Result<Loaded<Self>, SceneError> {
        let mut warnings = Vec::new();
        let value = if !document.files.is_empty() {
            Self::Show(Arc::new(formats::open(&document.files, &document.log, progress)?.unpack(&mut warnings)))
        } else if !document.steps.is_empty() {
            Self::Flight(plan(document, earlier.and_then(Self::flight), &mut warnings, progress)?)
        } else {
            Self::Flight(Flight::cruise(&document.planned_fleet())?)
        };
        Ok(Loaded { value, warnings })
    }

    fn flight(&self) -> Option<&Flight> {
        if let Self::Flight(flight) = self { Some(flight) } else { None }
    }

    pub(super) fn show(&self) -> Option<&Arc<Show>> {
        if let Self::Show(show) = self { Some(show) } else { None }
    }

    pub(super) fn drones_at(&self, time_s: f64, placement: Placement) -> DronesAt {
        match self {
            Self::Flight(flight) => {
                let moment = flight.at(time_s, &placement);
                Arc::new(move |id| moment.drone(id))
            }
            Self::Show(show) => {
                let show = show.clone();
                Arc::new(move |id| {
                    show.tracks.get(id).map_or(Drone::ABSENT, |track| track.drone_at(time_s, &placement))
                })
            }
            Self::Live => Arc::new(|_| Drone::ABSENT),
        }
    }

    pub(super) fn duration_s(&self) -> Option<f64> {
        match self {
            Self::Flight(flight) => flight.duration_s(),
            Self::Show(show) => Some(show.duration_s()),
            Self::Live => None,
        }
    }
}

/// A motion at its place on Earth, for a swarm to play.
pub(crate) struct PlacedMotion {
    pub motion: Motion,
    pub placement: Placement,
    /// The box around all that a show does, in its own axes.
    pub show_bounds: Option<Bounds>,
}

impl MotionSource for PlacedMotion {
    fn drones_at(&self, time_s: f64) -> DronesAt {
        self.motion.drones_at(time_s, self.placement)
    }

    fn segments(&self) -> SegmentAt<'_> {
        match &self.motion {
            Motion::Flight(flight) => Box::new(flight.segments(self.placement)),
            Motion::Show(show) => Box::new(|id, time_s| show.tracks[id].motion_at(time_s, &self.placement)),
            Motion::Live => Box::new(|_, _| MotionSegment::absent(&(f64::NEG_INFINITY..f64::INFINITY))),
        }
    }

    fn hull_at(&self, time_s: f64) -> Option<Bounds> {
        let bounds = self.motion.flight().map(|flight| flight.leg_bounds_at(time_s)).or(self.show_bounds)?;
        Bounds::around(bounds.corners().map(|corner| self.placement.enu_from_show(corner)))
    }
}

/// A scene whose own points break the least distance that it states still opens, and then fails its check.
fn plan(
    document: &Document,
    earlier: Option<&Flight>,
    warnings: &mut Vec<Warning>,
    progress: &Progress,
) -> Result<Flight, SceneError> {
    const MARGIN_M: f64 = 0.01;
    let mut storyboard = Storyboard { fleet: document.planned_fleet(), steps: document.steps.clone() };
    loop {
        let error = match storyboard.flight_after(earlier, &read_points, progress) {
            Ok(flight) => {
                warnings.extend(mostly_dark(&document.steps, &flight));
                return Ok(flight);
            }
            Err(error) => error,
        };
        let limit_m = &mut storyboard.fleet.limits.min_distance_m;
        let possible_m = error.tight_points_m().map(|m| m - MARGIN_M).filter(|m| (MARGIN_M..*limit_m).contains(m));
        let (Some(possible_m), Some(_stated)) = (possible_m, document.limits.min_distance_m) else {
            return Err(error.into());
        };
        warnings.push(WarningKind::Unflyable.of(format!("{error}; until then the show does not pass")));
        *limit_m = possible_m;
    }
}

/// Names the step that lights the fewest drones, if the altitude limit leaves most of the fleet dark.
fn mostly_dark(steps: &[Step], flight: &Flight) -> Option<Warning> {
    let is_sized_by_limit = |step: &Step| step.size_m.is_none() && !matches!(step.shape, Shape::Points(_));
    let steps = (1..).zip(steps).zip(flight.cues()).filter(|((_, step), _)| is_sized_by_limit(step));
    let (lit, number) = steps.map(|((number, _), cue)| (flight.lit_at(cue.time_s), number)).min()?;
    let count = flight.fleet().count;
    let text = format!("step {number} lights only {lit} of {count} drones, to stay under the altitude limit");
    (2 * lit < count).then(|| WarningKind::Changed.of(text).with_settings(&[Setting::MaxAltitude, Setting::TextPlane]))
}

pub(in crate::scene) fn read_points(path: &Path) -> Result<Points, Box<dyn Error + Send + Sync>> {
    Ok(formats::open_formation(path)?.into_iter().map(|point| (point.position, point.colour)).collect())
}
