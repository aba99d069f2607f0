use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::fleet::WAITING_HEIGHT_M;
use super::plan_cache::PlanCache;
use super::transition::Transition;
use super::{Fleet, Flight, Formation, FormationError, ReadPoints, Step};
use crate::job::Progress;
use crate::show::{Cue, Phases, Show};

const MAX_STEPS: usize = 1_000;
/// The most that drones times steps may come to.
const MAX_DRONE_STEPS: usize = 30_000_000;

/// The light of drones that are taking off or landing.
const WAITING_LIGHT: [u8; 3] = [20, 50, 140];

/// A show as its designer states it: take off, form each step in turn, land.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Storyboard {
    /// Who flies it.
    pub fleet: Fleet,
    /// The formations, in order. Written, each is a `[[step]]`.
    #[serde(rename = "step")]
    pub steps: Vec<Step>,
}

impl Storyboard {
    /// Checks every setting, without opening any file.
    pub fn validate(&self) -> Result<(), FormationError> {
        self.fleet.validate()?;
        let most_steps = MAX_STEPS.min(MAX_DRONE_STEPS / self.fleet.count) as f64;
        FormationError::unless_within("the number of steps for this fleet", self.steps.len() as f64, 0.0..=most_steps)?;
        self.steps.iter().enumerate().try_for_each(|(index, step)| step.validate().map_err(|e| e.in_step(index)))
    }

    /// The [flight](Storyboard::flight) as a show, to check or export.
    pub fn plan(&self, read_points: ReadPoints<'_>, progress: &Progress) -> Result<Show, FormationError> {
        Ok(self.flight(read_points, progress)?.to_show())
    }

    /// Plans and verifies every leg. Cue `i` is the moment at which step `i` stands formed.
    ///
    /// Drone `i` takes off from [`Fleet::homes`]`[i]`, and lands on whichever home is best placed for it.
    pub fn flight(&self, read_points: ReadPoints<'_>, progress: &Progress) -> Result<Flight, FormationError> {
        self.flight_after(None, read_points, progress)
    }

    /// The same flight, made sooner from the formations and transitions that it shares with an earlier one.
    pub(crate) fn flight_after(
        &self,
        earlier: Option<&Flight>,
        read_points: ReadPoints<'_>,
        progress: &Progress,
    ) -> Result<Flight, FormationError> {
        self.validate()?;
        let earlier = earlier.filter(|old| *old.fleet() == self.fleet).map(|old| old.cache.clone()).unwrap_or_default();
        let mut cache = PlanCache::default();
        let form = |(index, step): (usize, &Step)| {
            let make = || step.formation(&self.fleet, read_points, progress);
            cache.formation(&earlier, step, make).map_err(|error| error.in_step(index))
        };
        // Every file is read before any leg is planned, so that a mistake is reported at once.
        let formations = self.steps.iter().enumerate().map(form).collect::<Result<Vec<_>, _>>()?;

        let ground = Formation::new(self.fleet.homes()?.into_iter().map(|home| (home, WAITING_LIGHT)));
        let waiting = ground.moved(|home| home.with_z(WAITING_HEIGHT_M));
        // Transitions join formations in their own order of places, so that none depends on those before it.
        let (mut from, mut place_of) = (waiting.clone(), Vec::from_iter(0..self.fleet.count));
        let mut onward = |stops: &[Formation], to: &Formation| -> Result<_, FormationError> {
            let make = || Transition::between(&from, to, &self.fleet.limits, progress);
            let transition = cache.transition(&earlier, [&from, to], make)?;
            from = to.clone();
            Ok(transition.stops(&stops[stops.len() - 1], to, &mut place_of))
        };
        let (mut flight, mut now_s) = (Flight::empty(&self.fleet), 0.0);
        // Take-off is part of the first flight, so drones that have time to spare wait on the ground.
        let (mut stops, mut before) = (vec![waiting.clone()], Some(ground));
        for (index, (step, formation)) in self.steps.iter().zip(&formations).enumerate() {
            stops = onward(&stops, formation).map_err(|error| error.in_step(index))?;
            stops.splice(..0, before.take());
            if let Some(at_s) = step.at_s {
                let earliest_s = whole_ms(now_s + flight.time_through_s(&stops));
                if whole_ms(at_s) < earliest_s {
                    return Err(FormationError::TooEarly { at_s, earliest_s }.in_step(index));
                }
                now_s += whole_ms(at_s) - earliest_s;
            }
            now_s = flight.fly_through(&stops, now_s);
            flight.cues.push(Cue { name: step.name(), time_s: step.at_s.map_or(now_s, whole_ms) });
            now_s += whole_ms(step.hold_s);
        }
        if let Some(ground) = before {
            now_s = flight.fly_through(&[ground, waiting.clone()], now_s);
        }
        stops = onward(&stops, &waiting)?;
        stops.push(stops[stops.len() - 1].moved(|above| above.with_z(0.0)));
        let (formed_s, landed_s) =
            (flight.cues.first().map_or(now_s, |cue| cue.time_s), flight.fly_through(&stops, now_s));
        let [takeoff, show, landing] = [[flight.start_s(), formed_s], [formed_s, now_s], [now_s, landed_s]].map(Some);
        (flight.phases, flight.cache) = (Phases { takeoff, show, landing }, Arc::new(cache));
        Ok(flight)
    }
}

/// Files have no finer times.
fn whole_ms(time_s: f64) -> f64 {
    (time_s * 1000.0).round() / 1000.0
}
