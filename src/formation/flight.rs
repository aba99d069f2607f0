use std::sync::Arc;

use glam::{DMat2, DVec3, Quat};

use super::colour::blend;
use super::cruise::{Cruise, Waves};
use super::pace::Pace;
use super::transition::{Line, route};
use super::{Fleet, Formation, FormationError, bounds};
use crate::Drone;
use crate::job::Progress;
use crate::show::{Placement, lean};

/// Where a [`Flight`] is sent.
#[derive(Clone, Copy, Debug)]
pub enum Target<'a> {
    /// Back to the fleet's layout and its idle motion.
    Cruise,
    /// To a formation, where it hovers.
    Formation(&'a Formation),
}

/// A fleet in the air, as a pure function of time, that can be sent elsewhere at any moment.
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
    /// The leg that was being flown at the last halt, then those planned since.
    legs: Vec<Leg>,
}

#[derive(Clone, Debug)]
struct Leg {
    start_s: f64,
    pace: Pace,
    motion: Motion,
}

#[derive(Clone, Debug)]
enum Motion {
    Cruise(Arc<Cruise>),
    Straight(Arc<Formation>, Arc<Formation>),
}

impl Leg {
    fn end_s(&self) -> f64 {
        self.start_s + self.pace.duration_s()
    }

    fn at(&self, time_s: f64) -> State<'_> {
        let share = self.pace.share(time_s - self.start_s);
        match &self.motion {
            Motion::Cruise(cruise) => State::Cruise(cruise.at(share)),
            Motion::Straight(from, to) => {
                let acceleration = self.pace.acceleration(time_s - self.start_s);
                State::Straight { from, to, share: share.clamp(0.0, 1.0), acceleration }
            }
        }
    }
}

impl Flight {
    /// The fleet's layout, rolling in slow coloured waves a few tens of metres up, from time 0 for ever.
    pub fn cruise(fleet: &Fleet) -> Result<Self, FormationError> {
        let motion = Motion::Cruise(Arc::new(Cruise::above(&fleet.homes()?, &fleet.limits)));
        Ok(Self { fleet: *fleet, legs: vec![Leg { start_s: -Pace::ENDLESS.ramp_s(), pace: Pace::ENDLESS, motion }] })
    }

    /// The drones that fly it.
    pub fn fleet(&self) -> &Fleet {
        &self.fleet
    }

    /// This flight from `time_s` on, but braking along its way to a hover. It takes no time to compute.
    pub fn halted(&self, time_s: f64) -> Self {
        let leg = self.leg_at(time_s);
        Self { fleet: self.fleet, legs: vec![Leg { pace: leg.pace.braking_at(time_s - leg.start_s), ..leg.clone() }] }
    }

    /// [`Flight::halted`] at `time_s`, and then on to `target` by a verified route. Slow for large fleets.
    pub fn redirect(&self, time_s: f64, target: Target<'_>, progress: &Progress) -> Result<Self, FormationError> {
        let limits = &self.fleet.limits;
        let mut flight = self.halted(time_s);
        let mut start_s = flight.legs[0].end_s().max(time_s);
        let hovering = flight.legs[0].at(start_s);
        let from = Arc::new(Formation::new((0..self.fleet.count).map(|index| hovering.point(index))));
        let (lines, cruise) = match target {
            Target::Formation(to) => (route(from, to, limits, progress)?, None),
            Target::Cruise => {
                let to = Cruise::above(&self.fleet.homes()?, limits).at(0.0).formation();
                let lines = route(from, &to, limits, progress)?;
                let cruise = Cruise::above(lines[lines.len() - 1].to.positions(), limits);
                (lines, Some((Pace::ENDLESS, Motion::Cruise(Arc::new(cruise)))))
            }
        };
        let lines = lines.into_iter().map(|Line { from, to, pace }| (pace, Motion::Straight(from, to)));
        for (pace, motion) in lines.chain(cruise) {
            flight.legs.push(Leg { start_s, pace, motion });
            start_s += pace.duration_s();
        }
        Ok(flight)
    }

    /// A redirected flight that hovers at least until `time_s`: the moment at which its plan is put to use.
    pub fn departing_after(mut self, time_s: f64) -> Self {
        let delay_s = (time_s - self.departure_s()).max(0.0);
        self.legs[1..].iter_mut().for_each(|leg| leg.start_s += delay_s);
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
        let last = self.leg_at(f64::INFINITY);
        if let Motion::Cruise(cruise) = &last.motion {
            return cruise.bounds;
        }
        let end = last.at(last.end_s());
        let points = (0..self.fleet.count).map(|index| end.point(index));
        let all_dark = points.clone().all(|(_, light)| light == [0; 3]);
        bounds(points.filter(|&(_, light)| all_dark || light != [0; 3]).map(|(position, _)| position))
    }

    /// The swarm at one moment. Make one for each frame, and ask it for each drone.
    pub fn at(&self, time_s: f64, placement: &Placement) -> Moment<'_> {
        let [forward, left] = [DVec3::X, DVec3::Y].map(|axis| (placement.site_from_show() * axis).truncate());
        Moment {
            state: self.leg_at(time_s).at(time_s),
            site_from_show: DMat2::from_cols(forward, left),
            level: Drone::ABSENT.facing(placement.bearing_deg() as f32).rotation,
        }
    }

    fn leg_at(&self, time_s: f64) -> &Leg {
        self.legs.iter().rfind(|leg| leg.start_s < time_s).unwrap_or(&self.legs[0])
    }
}

/// A [`Flight`] at one moment, which threads can share.
pub struct Moment<'a> {
    state: State<'a>,
    site_from_show: DMat2,
    level: Quat,
}

enum State<'a> {
    Cruise(Waves<'a>),
    Straight { from: &'a Formation, to: &'a Formation, share: f64, acceleration: f64 },
}

impl State<'_> {
    #[inline]
    fn point(&self, index: usize) -> (DVec3, [u8; 3]) {
        match *self {
            Self::Cruise(ref waves) => waves.point(index),
            Self::Straight { from, to, share, .. } => (
                from.positions()[index].lerp(to.positions()[index], share),
                blend(from.lights()[index], to.lights()[index], share as f32),
            ),
        }
    }
}

impl Moment<'_> {
    /// One drone, in the site's frame. Panics unless `index` is below the fleet's count.
    #[inline]
    pub fn drone(&self, index: usize) -> Drone {
        let (position, light) = self.state.point(index);
        let rotation = match self.state {
            State::Straight { from, to, acceleration, .. } if acceleration != 0.0 => {
                let way = self.site_from_show * (to.positions()[index] - from.positions()[index]).truncate();
                lean(way * acceleration) * self.level
            }
            _ => self.level,
        };
        let position = (self.site_from_show * position.truncate()).extend(position.z);
        Drone { position, rotation, light, present: true }
    }
}
