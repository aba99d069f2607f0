use glam::UVec2;

use super::content::Earlier;
use super::looks::Looks;
use super::{Content, Document, Motion, SceneError};
use crate::camera::{Bounds, Camera};
use crate::job::{Loaded, Progress};
use crate::render::{DrawnGround, Loading, Scenery, Shot};
use crate::swarm::{Swarm, Trails};

/// [`Content`] ready to draw at one moment. Its drones have the ids 0, 1, 2 and so on, in the file's order.
#[derive(Clone)]
pub struct Stage {
    pub(super) content: Content,
    pub(super) looks: Looks,
    pub(super) swarm: Swarm,
    pub(super) scenery: Scenery,
    pub(super) trails: Option<Trails>,
    /// The box around all that a show does, in its own axes.
    pub(super) show_bounds: Option<Bounds>,
    pub(super) time_s: f64,
    pub(super) model_time_s: f64,
}

/// What was loaded for a stage, away from it.
pub(super) struct Delivery {
    content: Content,
    looks: Looks,
    /// `None` where the drones are the ones that the stage has.
    drones: Option<(Swarm, Option<Bounds>)>,
}

impl Delivery {
    pub fn load(
        earlier: Earlier,
        old_looks: Option<&Looks>,
        document: &Document,
        progress: &Progress,
    ) -> Result<Loaded<Self>, SceneError> {
        let Loaded { value: (content, looks), warnings } =
            Looks::load_with_content(earlier, old_looks, document, progress)?;
        let mut drones = None;
        if earlier.with_same_drones(document).is_none() {
            let mut swarm = Swarm::new(*content.placement().site(), looks.airframe.clone());
            swarm.add_with(content.drone_count(), content.drones_at(0.0))?;
            drones = Some((swarm, content.show().and_then(|show| super::framing::bounds_of(show))));
        }
        Ok(Loaded { value: Self { content, looks, drones }, warnings })
    }

    pub fn has_new_drones(&self) -> bool {
        self.drones.is_some()
    }
}

impl Stage {
    /// Loads all that `document` names, at time 0.
    pub fn load(document: &Document, progress: &Progress) -> Result<Loaded<Self>, SceneError> {
        Self::load_first(document, false, progress)
    }

    pub(super) fn load_first(
        document: &Document,
        is_live: bool,
        progress: &Progress,
    ) -> Result<Loaded<Self>, SceneError> {
        let earlier = Earlier { is_live, ..Earlier::default() };
        let Loaded { value: Delivery { content, looks, drones }, warnings } =
            Delivery::load(earlier, None, document, progress)?;
        let (swarm, show_bounds) = drones.expect("nothing was loaded earlier, so the drones are new");
        let scenery = Scenery::default();
        let mut stage =
            Self { content, looks, swarm, scenery, trails: None, show_bounds, time_s: 0.0, model_time_s: 0.0 };
        stage.dress();
        stage.reset_trails();
        Ok(Loaded { value: stage, warnings })
    }

    /// Takes a delivery, and gives back what it replaces, which may take long to drop.
    pub(super) fn accept(&mut self, Delivery { mut content, looks, drones }: Delivery) -> impl Send + use<> {
        let old_swarm = match drones {
            Some((swarm, show_bounds)) => {
                self.show_bounds = show_bounds;
                Some(std::mem::replace(&mut self.swarm, swarm))
            }
            None => {
                // A flight may have been redirected while the rest was loading.
                (content.motion, content.flight_step) = (self.content.motion.clone(), self.content.flight_step.take());
                None
            }
        };
        let old = (old_swarm, std::mem::replace(&mut self.content, content), std::mem::replace(&mut self.looks, looks));
        self.dress();
        self.reset_trails();
        old
    }

    fn dress(&mut self) {
        self.swarm.set_site(*self.content.placement().site());
        self.swarm.set_airframe(self.looks.airframe.clone());
        self.scenery.imagery.clone_from(&self.looks.imagery);
        self.scenery.terrain.clone_from(&self.content.terrain);
        self.scenery.prisms.clone_from(&self.looks.prisms);
        self.scenery.buildings.clone_from(&self.looks.buildings);
    }

    pub(super) fn reset_trails(&mut self) {
        let length_s = self.content.document.trails_s;
        self.trails = (length_s > 0.0).then(|| Trails::new(length_s));
    }

    /// Makes frames wait for their tiles, unless `progress` is cancelled, and forgets the ground of earlier frames.
    pub(crate) fn wait_for_tiles(&mut self, progress: &Progress) {
        (self.scenery.loading, self.scenery.drawn) = (Loading::Wait(progress.clone()), DrawnGround::default());
    }

    /// What is shown.
    pub fn content(&self) -> &Content {
        &self.content
    }

    /// The drones at the present moment.
    pub fn swarm(&self) -> &Swarm {
        &self.swarm
    }

    /// The ground and what stands on it, with its credits and the tiles that are missing.
    pub fn scenery(&self) -> &Scenery {
        &self.scenery
    }

    /// The present moment.
    pub fn time_s(&self) -> f64 {
        self.time_s
    }

    /// Goes to a moment, rotors and all. What is shown there does not depend on how one got there.
    pub fn seek(&mut self, time_s: f64) -> Result<(), SceneError> {
        self.model_time_s = time_s;
        self.move_drones(time_s)
    }

    pub(super) fn move_drones(&mut self, time_s: f64) -> Result<(), SceneError> {
        self.time_s = time_s;
        match &self.content.motion {
            // Apart from the other motions, so that the loop over a million drones has no choice to make.
            Motion::Flight(flight) => {
                let moment = flight.at(time_s, &self.content.placement());
                self.swarm.update_all(|id| moment.drone(id))?;
            }
            Motion::Show(_) => self.swarm.update_all(self.content.drones_at(time_s))?,
            Motion::Live => return Ok(()),
        }
        if let Some(trails) = &mut self.trails {
            trails.follow(time_s, self.swarm.len(), |time_s| self.content.drones_at(time_s));
        }
        Ok(())
    }

    /// The present moment, for a renderer.
    pub fn shot(&self, camera: Camera, size_px: UVec2) -> Shot<'_> {
        Shot {
            scenery: Some(&self.scenery),
            to_sun: self.content.document.light.to_sun(&self.content.placement(), self.time_s),
            model_time_s: Some(self.model_time_s),
            trails: self.trails.as_ref(),
            ..Shot::new(&self.swarm, camera, size_px)
        }
    }
}
