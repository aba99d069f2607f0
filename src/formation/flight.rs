use std::ops::Range;
use std::sync::Arc;

use glam::{DMat2, DVec3, Quat};
use rayon::prelude::*;

use super::cruise::Cruise;
use super::leg::{Curves, Leg, Positions, Route};
use super::lighting::{Colours, Effect, LightSpan, light_keys};
use super::pace::Pace;
use super::plan_cache::PlanCache;
use super::transition::Transition;
use super::{Bounds, Fleet, Formation, FormationError};
use crate::Drone;
use crate::job::Progress;
use crate::motion::{MotionSegment, TimedSegment, overlap, span_between};
use crate::show::{Cue, Path, Phases, Placement, Show, Track, lean};

/// Where a [`Flight`] is sent.
#[derive(Clone, Copy, Debug)]
pub enum Target<'a> {
    /// Back to the fleet's layout and its idle motion.
    Cruise,
    /// To a formation, where it hovers.
    Formation(&'a Formation),
}

/// The plan behind a cruise, typed text and a [storyboard](super::Storyboard::flight): legs and lights, as a pure
/// function of time. It can be sent elsewhere at any moment.
///
/// Clones are cheap. Drone `i` stays drone `i`, and the fleet's limits hold throughout.
///
/// ```
/// use geoswarm::formation::{Fleet, Flight, Step, Target, no_point_files};
/// use geoswarm::job::Progress;
///
/// let (fleet, progress) = (Fleet::of(50), Progress::default());
/// let cruising = Flight::cruise(&fleet)?;
/// // Text is typed at 10 s. Show this at once: the swarm brakes and hovers.
/// let halted = cruising.halted(10.0);
/// // Meanwhile, on another thread:
/// let text = Step::text("HI").formation(&fleet, &no_point_files, &progress)?;
/// let planned = halted.redirect(10.0, Target::Formation(&text), &progress)?;
/// // The plan comes back at 13 s.
/// let flight = planned.departing_after(13.0);
/// assert!(flight.arrival_s() > 13.0);
/// # Ok::<(), geoswarm::formation::FormationError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Flight {
    fleet: Fleet,
    /// In order of time. After a halt, the first is the one that was being flown then.
    legs: Vec<Leg>,
    lights: Vec<LightSpan>,
    pub(super) cues: Vec<Cue>,
    pub(super) phases: Phases,
    pub(super) cache: Arc<PlanCache>,
}

impl Flight {
    /// The fleet's layout, rolling in slow coloured waves a few tens of metres up, from time 0 for ever.
    pub fn cruise(fleet: &Fleet) -> Result<Self, FormationError> {
        let mut flight = Self::empty(fleet);
        flight.cruise_above(&fleet.homes()?, -Pace::ENDLESS.ramp_s);
        Ok(flight)
    }

    /// A flight to add legs to. It needs one before it is used.
    pub(super) fn empty(fleet: &Fleet) -> Self {
        let (legs, lights, cues, phases, cache) = Default::default();
        Self { fleet: *fleet, legs, lights, cues, phases, cache }
    }

    /// Adds a straight leg and a fade from each stop to the next. Returns the time of arrival.
    pub(super) fn fly_through(&mut self, stops: &[Formation], start_s: f64) -> f64 {
        stops.array_windows().fold(start_s, |start_s, ends: &[Formation; 2]| {
            let pace = Pace::between(ends[0].positions(), ends[1].positions(), &self.fleet.limits);
            let (route, duration_s) = (Route::Straight(ends.clone().map(|end| end.positions)), pace.duration_s());
            let effect = Effect::Fade { ends: ends.clone().map(|end| end.lights), duration_s };
            self.legs.push(Leg { start_s, pace, route, bounds: ends[0].bounds().union(ends[1].bounds()) });
            self.lights.push(LightSpan { start_s, end_s: start_s + duration_s, effect });
            start_s + duration_s
        })
    }

    /// When its first leg starts.
    pub(super) fn start_s(&self) -> f64 {
        self.legs[0].start_s
    }

    /// How long [`Flight::fly_through`] takes.
    pub(super) fn time_through_s(&self, stops: &[Formation]) -> f64 {
        let pace = |[from, to]: &[Formation; 2]| Pace::between(from.positions(), to.positions(), &self.fleet.limits);
        stops.array_windows().map(|ends| pace(ends).duration_s()).sum()
    }

    fn cruise_above(&mut self, homes: &[DVec3], start_s: f64) {
        let (cruise, pace) = (Arc::new(Cruise::above(homes, &self.fleet.limits)), Pace::ENDLESS);
        self.legs.push(Leg { start_s, pace, route: Route::Cruise(cruise.clone()), bounds: cruise.bounds });
        // The colours keep in step with the swells, which lose half a ramp while they speed up.
        let start_s = start_s + pace.ramp_s / 2.0;
        self.lights.push(LightSpan { start_s, end_s: f64::INFINITY, effect: Effect::Cruise(cruise) });
    }

    /// The drones that fly it.
    pub fn fleet(&self) -> &Fleet {
        &self.fleet
    }

    /// For a storyboard, the moment at which each step stands formed.
    pub fn cues(&self) -> &[Cue] {
        &self.cues
    }

    /// When a storyboard has landed; `None` for a flight that stays in the air.
    pub fn duration_s(&self) -> Option<f64> {
        self.phases.landing.map(|[_, end_s]| end_s)
    }

    /// This flight from `time_s` on, but braking along its way to a hover. It takes no time to compute.
    pub fn halted(&self, time_s: f64) -> Self {
        let (mut leg, mut lights) = (self.leg_at(time_s).clone(), self.lights_at(time_s).clone());
        leg.pace = leg.pace.braking_at(time_s - leg.start_s);
        lights.end_s = lights.end_s.min(leg.end_s());
        Self { legs: vec![leg], lights: vec![lights], ..Self::empty(&self.fleet) }
    }

    /// [`Flight::halted`] at `time_s`, and then on to `target` by a verified route. Slow for large fleets.
    pub fn redirect(&self, time_s: f64, target: Target<'_>, progress: &Progress) -> Result<Self, FormationError> {
        let mut flight = self.halted(time_s);
        let start_s = flight.arrival_s().max(time_s);
        let to = match target {
            Target::Formation(to) => to.clone(),
            Target::Cruise => Self::cruise(&self.fleet)?.formation_at(-Pace::ENDLESS.ramp_s),
        };
        let from = flight.formation_at(start_s);
        let transition = Transition::between(&from, &to, &self.fleet.limits, progress)?;
        let stops = transition.stops(&from, &to, &mut Vec::from_iter(0..self.fleet.count));
        let arrival_s = flight.fly_through(&stops, start_s);
        if let Target::Cruise = target {
            flight.cruise_above(stops[stops.len() - 1].positions(), arrival_s);
        }
        Ok(flight)
    }

    /// Delays a redirected flight so that it hovers at least until `time_s`, such as the time at which planning ended.
    pub fn departing_after(mut self, time_s: f64) -> Self {
        let delay_s = (time_s - self.departure_s()).max(0.0);
        self.legs[1..].iter_mut().for_each(|leg| leg.start_s += delay_s);
        for span in &mut self.lights[1..] {
            (span.start_s, span.end_s) = (span.start_s + delay_s, span.end_s + delay_s);
        }
        self
    }

    /// When it sets off for its target; with none, the same as [`Flight::arrival_s`].
    pub fn departure_s(&self) -> f64 {
        self.legs.get(1).map_or(self.arrival_s(), |leg| leg.start_s)
    }

    /// When it stands formed, is back in cruise, or has halted. Negative if it has only ever cruised.
    pub fn arrival_s(&self) -> f64 {
        let last = self.leg_at(f64::INFINITY);
        if last.end_s().is_finite() { last.end_s() } else { last.start_s }
    }

    /// Whether nothing changes from `time_s` on, so that drones need no more updates.
    pub fn is_still(&self, time_s: f64) -> bool {
        time_s >= self.leg_at(f64::INFINITY).end_s()
    }

    /// The least and greatest corner, in the show's axes, of the cruise or the lit shape at which it arrives.
    pub fn bounds(&self) -> (DVec3, DVec3) {
        if let Route::Cruise(cruise) = &self.leg_at(f64::INFINITY).route {
            return (cruise.bounds.min, cruise.bounds.max);
        }
        let points = (0..self.fleet.count).into_par_iter().map(self.points_at(self.arrival_s()));
        let lit = points.filter(|&(_, light)| light != [0; 3]).map(|(min, _)| Bounds { min, max: min });
        let lit = lit.reduce_with(Bounds::union).unwrap_or_else(|| self.formation_at(self.arrival_s()).bounds());
        (lit.min, lit.max)
    }

    /// How many drones have their lights on.
    pub(crate) fn lit_at(&self, time_s: f64) -> usize {
        let colours = self.lights_at(time_s).at(time_s);
        (0..self.fleet.count).filter(|&drone| colours.of(drone) != [0; 3]).count()
    }

    /// The moments at which one leg gives way to the next.
    pub(crate) fn leg_changes_s(&self) -> Vec<f64> {
        self.legs[1..].iter().map(|leg| leg.start_s).collect()
    }

    /// The box around a storyboard's whole flight, in the show's axes.
    pub(crate) fn storyboard_bounds(&self) -> Option<Bounds> {
        self.duration_s().and(self.legs.iter().map(|leg| leg.bounds).reduce(Bounds::union))
    }

    /// The box around the leg that is flown at `time_s`, in the show's axes.
    pub(crate) fn leg_bounds_at(&self, time_s: f64) -> Bounds {
        self.leg_at(time_s).bounds
    }

    /// The swarm at one moment. Make one for each frame, and ask it for each drone.
    pub fn at(&self, time_s: f64, placement: &Placement) -> Moment {
        let [forward, left] = [DVec3::X, DVec3::Y].map(|axis| (placement.enu_from_show_axes() * axis).truncate());
        Moment {
            positions: self.leg_at(time_s).at(time_s),
            colours: self.lights_at(time_s).at(time_s),
            enu_from_show_axes: DMat2::from_cols(forward, left),
            level: Drone::ABSENT.facing(placement.bearing_deg() as f32).rotation,
        }
    }

    /// Gives the segment that a drone flies at a time. All drones share their spans, so the last one is remembered.
    pub(crate) fn segments(&self, placement: Placement) -> impl FnMut(usize, f64) -> TimedSegment {
        let mut last: Option<(Range<f64>, [Moment; 4])> = None;
        move |index, time_s| {
            last.take_if(|(span, _)| !span.contains(&time_s));
            let (span, moments) = last.get_or_insert_with(|| {
                let span = self.smooth_span_at(time_s);
                let times_s = MotionSegment::sample_times_s(&span, time_s);
                (span, times_s.map(|time_s| self.at(time_s, &placement)))
            });
            let [first, last] = [0, 3].map(|end| moments[end].drone(index));
            let positions = [first.position, moments[1].position(index), moments[2].position(index), last.position];
            MotionSegment::through(span, positions, [first.rotation, last.rotation], [first.light, last.light])
        }
    }

    fn smooth_span_at(&self, time_s: f64) -> Range<f64> {
        let changes_s = self.lights.iter().flat_map(|span| [span.start_s, span.end_s]);
        let unchanged = span_between(changes_s.chain(self.legs.iter().map(|leg| leg.start_s)), time_s);
        overlap(unchanged, self.leg_at(time_s.next_up()).smooth_span_at(time_s))
    }

    /// A storyboard's flight, for the check and for export. Its curves are not stored, but read from the legs.
    pub(crate) fn to_show(&self) -> Show {
        let (curves, lights_of) = (Arc::new(Curves::of(&self.legs)), light_keys(&self.lights));
        let track =
            |drone| Track { path: Path::planned(curves.clone(), drone), lights: lights_of(drone), ..Track::default() };
        let tracks = (0..self.fleet.count).into_par_iter().map(track).collect();
        let limits = self.fleet.limits.map(Some);
        Show { tracks, cues: self.cues.clone(), phases: self.phases, limits, ..Show::default() }
    }

    fn formation_at(&self, time_s: f64) -> Formation {
        Formation::new((0..self.fleet.count).map(self.points_at(time_s)))
    }

    fn points_at(&self, time_s: f64) -> impl Fn(usize) -> (DVec3, [u8; 3]) {
        let (positions, colours) = (self.leg_at(time_s).at(time_s), self.lights_at(time_s).at(time_s));
        move |drone| (positions.of(drone), colours.of(drone))
    }

    fn leg_at(&self, time_s: f64) -> &Leg {
        &self.legs[self.legs.partition_point(|leg| leg.start_s < time_s).saturating_sub(1)]
    }

    fn lights_at(&self, time_s: f64) -> &LightSpan {
        &self.lights[self.lights.partition_point(|span| span.start_s < time_s).saturating_sub(1)]
    }
}

/// A [`Flight`] at one moment, which threads can share.
pub struct Moment {
    positions: Positions,
    colours: Colours,
    enu_from_show_axes: DMat2,
    level: Quat,
}

impl Moment {
    /// One drone, in the site's frame. Panics unless `index` is below the fleet's count.
    #[inline]
    pub fn drone(&self, index: usize) -> Drone {
        let acceleration = self.positions.acceleration_xy(index);
        Drone {
            position: self.position(index),
            rotation: acceleration.map_or(self.level, |xy| lean(self.enu_from_show_axes * xy) * self.level),
            light: self.colours.of(index),
            present: true,
        }
    }

    #[inline]
    fn position(&self, index: usize) -> DVec3 {
        let position = self.positions.of(index);
        (self.enu_from_show_axes * position.truncate()).extend(position.z)
    }
}
