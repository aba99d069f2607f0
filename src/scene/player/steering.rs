//! Sending a cruising fleet to text or a logo, and back.

use crate::formation::{Flight, Formation, FormationError, Step, Target};
use crate::job::{Progress, Task, Waker};
use crate::scene::content::{Content, read_points};
use crate::scene::error::SceneError;
use crate::scene::stage::Stage;

pub(super) struct Steering {
    request: Request,
    shaper: Task<Result<Formation, FormationError>>,
    /// The drones hover while it finds their route to `routing_to`, or else back to the cruise.
    router: Task<Result<Flight, FormationError>>,
    routing_to: Option<Step>,
}

/// A step that was asked for, and has no shape yet.
#[derive(Default)]
enum Request {
    #[default]
    None,
    /// A show or storyboard is still shown, and the fleet that replaces it is being loaded.
    AwaitingFleet(Step),
    /// The drones carry on meanwhile, so that a mistake in the step leaves them as they were.
    Shaping(Step),
}

impl Steering {
    pub fn new(waker: &Waker) -> Self {
        Self { request: Request::None, shaper: Task::new(waker), router: Task::new(waker), routing_to: None }
    }

    pub fn progress(&self) -> Option<&Progress> {
        self.shaper.progress().or(self.router.progress())
    }

    pub fn wait(&self) {
        self.shaper.wait();
        self.router.wait();
    }

    /// What the drones form, or have halted for.
    pub fn target<'a>(&'a self, content: &'a Content) -> Option<&'a Step> {
        if self.router.progress().is_some() { self.routing_to.as_ref() } else { content.target.as_ref() }
    }

    /// What was last asked for, however far it has got.
    pub fn request(&self, content: &Content) -> Option<Step> {
        match &self.request {
            Request::AwaitingFleet(step) | Request::Shaping(step) => Some(step.clone()),
            Request::None => self.target(content).cloned(),
        }
    }

    pub fn cancel(&mut self) {
        self.shaper.cancel();
        self.router.cancel();
        self.request = Request::None;
    }

    pub fn fly_to(&mut self, step: Step, content: &Content) {
        self.shaper.cancel();
        let Some(&fleet) = content.free_flight().map(Flight::fleet) else {
            return self.request = Request::AwaitingFleet(step);
        };
        self.request = Request::Shaping(step.clone());
        self.shaper.start(move |progress| step.formation(&fleet, &read_points, progress));
    }

    pub fn cruise(&mut self, stage: &mut Stage, now_s: f64) {
        self.cancel();
        if stage.content.free_flight().is_some_and(|flight| flight.is_still(f64::MAX)) {
            self.route(None, stage, now_s);
        }
    }

    /// Takes finished work. Returns whether the drones have set off on a new route.
    pub fn poll(&mut self, stage: &mut Stage, now_s: f64) -> Result<bool, SceneError> {
        if let Some(formation) = self.shaper.take()
            && let Request::Shaping(step) = std::mem::take(&mut self.request)
        {
            self.route(Some((step, formation??)), stage, now_s);
        }
        if let Some(flight) = self.router.take() {
            stage.set_flight(flight??.departing_after(now_s));
            stage.content.target = self.routing_to.take();
            return Ok(true);
        }
        Ok(false)
    }

    fn route(&mut self, to: Option<(Step, Formation)>, stage: &mut Stage, now_s: f64) {
        let Some(halted) = stage.content.free_flight().map(|flight| flight.halted(now_s)) else { return };
        let (step, formation) = to.unzip();
        stage.set_flight(halted.clone());
        self.routing_to = step;
        self.router.start(move |progress| {
            halted.redirect(now_s, formation.as_ref().map_or(Target::Cruise, Target::Formation), progress)
        });
    }
}
