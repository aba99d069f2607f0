//! Content that is ready to draw.

mod assets;
mod framing;

use std::sync::Arc;

use glam::UVec2;

use assets::Assets;
use framing::Framing;
pub use framing::View;

use super::content::{Content, Earlier, Motion, PlacedMotion};
use super::document::Document;
use super::error::SceneError;
use crate::camera::{Bounds, Camera, Orbit};
use crate::files::Inputs;
use crate::formation::Flight;
use crate::job::{Loaded, Progress, drop_in_background};
use crate::render::{Scenery, Shot};
use crate::swarm::{Swarm, Trails};
use crate::tiles::{GroundView, Loading};

/// [`Content`] ready to draw at one moment. Its drones have the ids 0, 1, 2 and so on, in the file's order.
#[derive(Clone)]
pub struct Stage {
    pub(super) content: Content,
    pub(super) assets: Assets,
    pub(super) swarm: Swarm,
    pub(super) scenery: Scenery,
    pub(super) trails: Option<Trails>,
    /// The box around all that a show does, in its own axes.
    show_bounds: Option<Bounds>,
    pub(super) time_s: f64,
    pub(super) model_time_s: f64,
    /// The time at which the drones were last placed; `None` once their motion has changed or been turned.
    placed_at_s: Option<f64>,
}

/// What was loaded for a stage, on any thread.
pub(super) struct StageUpdate {
    pub content: Content,
    assets: Assets,
    /// `None` where the stage's own drones stay.
    drones: Option<(Swarm, Option<Bounds>)>,
}

impl StageUpdate {
    pub fn load(
        earlier: Earlier,
        old_assets: Option<&Assets>,
        document: &Document,
        progress: &Progress,
    ) -> Result<Loaded<Self>, SceneError> {
        let Loaded { value: (content, assets), warnings } =
            Assets::load_with_content(earlier, old_assets, document, progress)?;
        let mut drones = None;
        if earlier.with_same_drones(document).is_none() {
            let mut swarm = Swarm::new(*content.placement().site(), assets.airframe.clone());
            swarm.add_with(content.drone_count(), content.drones_at(0.0))?;
            drones = Some((swarm, framing::bounds_of(&content)));
        }
        Ok(Loaded { value: Self { content, assets, drones }, warnings })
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
        let Loaded { value: StageUpdate { content, assets, drones }, warnings } =
            StageUpdate::load(Earlier { is_live, ..Earlier::default() }, None, document, progress)?;
        let (swarm, show_bounds) = drones.expect("nothing was loaded earlier, so the drones are new");
        let (scenery, trails, time_s, model_time_s, placed_at_s) = Default::default();
        let mut stage =
            Self { content, assets, swarm, scenery, trails, show_bounds, time_s, model_time_s, placed_at_s };
        stage.use_assets();
        Ok(Loaded { value: stage, warnings })
    }

    pub(super) fn update(&mut self, StageUpdate { mut content, assets, drones }: StageUpdate) {
        match drones {
            Some((swarm, show_bounds)) => {
                self.show_bounds = show_bounds;
                drop_in_background(std::mem::replace(&mut self.swarm, swarm));
            }
            // The fleet may have been sent elsewhere while the rest was loading.
            None => (content.motion, content.target) = (self.content.motion.clone(), self.content.target.take()),
        }
        drop_in_background((
            std::mem::replace(&mut self.content, content),
            std::mem::replace(&mut self.assets, assets),
        ));
        self.use_assets();
    }

    /// Takes over the settings for which nothing has to be loaded.
    pub(super) fn take_instant_settings(&mut self, from: &Document) {
        let before = (self.content.placement(), self.content.document.trails_s);
        self.content.document.take_instant_settings(from);
        if before != (self.content.placement(), self.content.document.trails_s) {
            self.forget_positions();
        }
    }

    /// Sends a fleet that has no storyboard elsewhere.
    pub(super) fn set_flight(&mut self, flight: Flight) {
        drop_in_background(std::mem::replace(&mut self.content.motion, Motion::Flight(flight)));
        self.placed_at_s = None;
    }

    fn use_assets(&mut self) {
        self.swarm.set_site(*self.content.placement().site());
        self.swarm.set_airframe(self.assets.airframe.clone());
        self.scenery.ground.set_sources(self.assets.imagery.as_ref(), self.content.terrain.as_ref());
        self.scenery.prisms.clone_from(&self.assets.prisms);
        self.scenery.buildings.clone_from(&self.assets.buildings);
        self.forget_positions();
    }

    fn forget_positions(&mut self) {
        let length_s = self.content.document.trails_s;
        (self.trails, self.placed_at_s) = ((length_s > 0.0).then(|| Trails::new(length_s)), None);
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

    /// Does nothing if they are there already.
    pub(super) fn move_drones(&mut self, time_s: f64) -> Result<(), SceneError> {
        if !time_s.is_finite() {
            return Err(SceneError::Setting(format!("the time must be a finite number, not {time_s}")));
        }
        self.time_s = time_s;
        let placed_at_s = self.placed_at_s.replace(time_s);
        if placed_at_s.is_some_and(|old_s| old_s == time_s || self.is_still(old_s.min(time_s)))
            || matches!(self.content.motion, Motion::Live)
        {
            return Ok(());
        }
        if placed_at_s.is_none() {
            let (motion, placement) = (self.content.motion.clone(), self.content.placement());
            drop_in_background(self.swarm.play(Arc::new(PlacedMotion {
                motion,
                placement,
                show_bounds: self.show_bounds,
            })));
        }
        self.swarm.seek(time_s);
        if let Some(trails) = &mut self.trails {
            trails.follow(time_s, self.swarm.len(), |time_s| self.content.drones_at(time_s));
        }
        Ok(())
    }

    /// Whether no drone or trail changes from `time_s` on, but for news of a live fleet.
    pub(super) fn is_still(&self, time_s: f64) -> bool {
        match &self.content.motion {
            Motion::Flight(flight) => flight.is_still(time_s - self.content.document.trails_s),
            Motion::Show(_) => false,
            Motion::Live => true,
        }
    }

    /// The camera for a view in a picture of this size. What does not exist gives [`View::All`].
    pub fn orbit(&self, view: View, size_px: UVec2) -> Orbit {
        let Self { content, swarm, show_bounds, time_s, .. } = self;
        Framing { content, swarm, show_bounds: *show_bounds, time_s: *time_s }.orbit(view, size_px)
    }

    /// Gets the imagery and terrain for a view. A [shot](Stage::shot) of a scene that has any needs this first.
    pub fn load_tiles(&mut self, camera: Camera, size_px: UVec2, loading: &Loading) {
        self.scenery.ground.load(&GroundView::new(self.swarm.site(), camera, size_px), loading);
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

    /// What no output may replace: its document's files, and those that its model names.
    pub(crate) fn inputs(&self) -> Inputs {
        self.content.document.inputs().iter().chain(self.assets.airframe.model().side_files()).collect()
    }
}
