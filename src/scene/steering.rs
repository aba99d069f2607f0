//! Sending a cruising fleet to text or a logo, and back.

use super::content::read_points;
use super::worker::{Waker, Worker};
use super::{Motion, Scene, SceneError};
use crate::formation::{Flight, Formation, Step, Target};
use crate::job::Progress;

/// How long a previewed flight takes to watch.
const PREVIEW_S: f64 = 5.0;

pub(super) struct Steering {
    /// The shape is made while the drones fly on, so that a mistake in it leaves them as they were.
    shaper: Worker<(Step, Formation)>,
    router: Worker<Flight>,
    /// What was last asked for, until it has a shape.
    asked: Option<Step>,
    /// What the drones form, or are on their way to.
    target: Option<Step>,
    /// The step that was added to the storyboard, until it is planned.
    added: Option<usize>,
}

impl Steering {
    pub fn new(waker: &Waker) -> Self {
        Self { shaper: Worker::new(waker), router: Worker::new(waker), asked: None, target: None, added: None }
    }

    pub fn progress(&self) -> Option<&Progress> {
        self.shaper.progress().or(self.router.progress())
    }
}

impl Scene {
    /// Sends the drones from where they are to text or a logo. This is not part of the document; a show file
    /// makes way for it. A storyboard gains it as its last step instead, and plays on from there. Both can be undone.
    pub fn fly_to(&mut self, step: Step) {
        let refusal =
            self.live.as_ref().map(|_| SceneError::Setting("a live fleet is only watched, never sent".into()));
        if self.or_tell(refusal.map_or_else(|| Ok(step.validate()?), Err)).is_none() {
            return;
        }
        self.leave_show();
        let index = self.document().steps.len();
        if index == 0 {
            self.steering.asked = Some(step);
            self.start_shaping();
        } else {
            self.edit(|document| document.steps.push(step));
            self.steering.added = Some(index);
            self.warn([format!("added to the storyboard as step {}; undo takes it back", index + 1)]);
        }
    }

    /// Sends the drones back to their cruise. A show file makes way; a storyboard stays, with a message.
    pub fn cruise(&mut self) {
        self.leave_show();
        if !self.document().steps.is_empty() {
            return self
                .warn(["the drones fly the storyboard; to cruise, remove its steps or choose File > New".into()]);
        }
        self.steering.shaper.cancel();
        self.steering.asked = None;
        if self.steering.target.take().is_some() || self.flight().is_some_and(|flight| flight.is_still(f64::MAX)) {
            self.start_routing(None);
        }
    }

    /// What the drones were last sent to form; `None` if they cruise or fly a show.
    pub fn target(&self) -> Option<&Step> {
        self.steering.target.as_ref()
    }

    /// While a long flight is sped up: the rate that it plays at, and how many seconds it would really take.
    pub fn preview_rate(&self) -> Option<(f64, f64)> {
        let flight =
            self.flight().filter(|flight| self.previews_flights && self.clock.time_s() < flight.arrival_s())?;
        let flight_s = flight.arrival_s() - flight.departure_s();
        Some((flight_s / PREVIEW_S, flight_s)).filter(|&(rate, _)| rate > self.clock.rate())
    }

    /// How far the clock runs in `real_s`. A preview ends on arrival.
    pub(super) fn flown_s(&self, real_s: f64) -> f64 {
        let usual_s = real_s * self.clock.rate();
        let Some(((rate, _), flight)) = self.preview_rate().zip(self.flight()) else { return usual_s };
        (real_s * rate).min(flight.arrival_s() - self.clock.time_s()).max(usual_s)
    }

    /// A fleet of another size forms what the last one did. A show that has not made way forgets what was asked.
    pub(super) fn steer_after_load(&mut self, has_new_drones: bool) {
        let added = self.steering.added.take().filter(|_| has_new_drones);
        if let Some(time_s) = added.and_then(|index| self.departure_s(index)) {
            self.clock.seek(time_s);
            self.clock.set_playing(true);
        }
        if has_new_drones || self.flight().is_none() {
            let step = self.steering.asked.take().or(self.steering.target.take());
            self.stop_steering();
            self.steering.asked = step.filter(|_| self.flight().is_some());
            self.start_shaping();
        }
    }

    pub(super) fn stop_steering(&mut self) {
        if self.steering.router.progress().is_some() {
            self.give_up_route();
        }
        self.steering.shaper.cancel();
        self.steering.asked = None;
    }

    pub(super) fn collect_flight(&mut self, wait: bool) {
        if let Some(shaped) = self.steering.shaper.take(wait) {
            self.steering.asked = None;
            if let Some((step, formation)) = self.or_tell(shaped) {
                self.steering.target = Some(step);
                self.start_routing(Some(formation));
            }
        }
        let Some(routed) = self.steering.router.take(wait) else { return };
        let Some(flight) = self.or_tell(routed) else { return self.give_up_route() };
        self.set_flight(flight.departing_after(self.clock.time_s()));
        self.clock.set_playing(true);
        self.subject_version += 1;
        self.stage.content.flight_step.clone_from(&self.steering.target);
    }

    /// The drones hover where they halted for it, and their target is the last one that had a route.
    fn give_up_route(&mut self) {
        self.steering.router.cancel();
        self.steering.target.clone_from(&self.stage.content.flight_step);
    }

    fn leave_show(&mut self) {
        self.edit(|document| document.files.clear());
    }

    /// When the drones leave the step before this one.
    fn departure_s(&self, index: usize) -> Option<f64> {
        let before = self.content().steps().get(..=index)?.iter().nth_back(1)?;
        Some(self.content().show()?.cues.get(index - 1)?.time_s + before.hold_s)
    }

    fn start_shaping(&mut self) {
        if let Some((step, fleet)) = self.steering.asked.clone().zip(self.flight().map(|flight| *flight.fleet())) {
            self.steering.shaper.start(move |progress| {
                let formation = step.formation(&fleet, &read_points, progress)?;
                Ok((step, formation))
            });
        }
    }

    fn start_routing(&mut self, formation: Option<Formation>) {
        let now_s = self.clock.time_s();
        let Some(halted) = self.flight().map(|flight| flight.halted(now_s)) else { return };
        self.set_flight(halted.clone());
        self.steering.router.start(move |progress| {
            Ok(halted.redirect(now_s, formation.as_ref().map_or(Target::Cruise, Target::Formation), progress)?)
        });
    }

    fn flight(&self) -> Option<&Flight> {
        if let Motion::Flight(flight) = &self.stage.content.motion { Some(flight) } else { None }
    }

    fn set_flight(&mut self, flight: Flight) {
        self.steering.router.discard(std::mem::replace(&mut self.stage.content.motion, Motion::Flight(flight)));
    }
}
