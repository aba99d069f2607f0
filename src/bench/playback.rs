//! The scene that the window opens with, seen from a camera that circles it.

use std::time::Instant;

use super::{BenchError, SIZE_PX, Workload, ms_since};
use crate::camera::Orbit;
use crate::formation::Step;
use crate::render::{Renderer, Shot};
use crate::scene::{Message, Motion, Scene, SceneError, View};
use crate::tiles::Loading;

const TURN_DEG_PER_FRAME: f64 = 0.25;

/// A [`Scene`], played as the window plays it.
pub struct Playback {
    scene: Scene,
    opening: Orbit,
    frame: u32,
}

impl Playback {
    /// Starts at frame 0, from the scene's opening view.
    pub fn new(scene: Scene) -> Self {
        Self { opening: scene.player.stage().orbit(View::Opening, SIZE_PX), scene, frame: 0 }
    }

    /// Plans the flight to `text`, if there is any, and waits for the check that runs by itself, which would take
    /// cores from the first seconds of frames.
    pub fn get_ready(&mut self, text: Option<&str>) -> Result<(), SceneError> {
        text.inspect(|&text| self.scene.fly_to(Step::text(text)));
        self.scene.finish_work();
        let error = |message| if let Message::Error(error) = message { Some(error) } else { None };
        self.scene.take_messages().into_iter().find_map(error).map_or(Ok(()), Err)
    }

    /// For a window to play.
    pub fn into_scene(self) -> Scene {
        self.scene
    }

    /// Changes the number of drones by one, and gives the milliseconds until the first new frame is finished.
    pub fn time_count_change(&mut self, renderer: &mut Renderer) -> Result<f64, BenchError> {
        let start = Instant::now();
        self.scene.edit(|document| {
            document.fleet.count = if document.fleet.count > 1 { document.fleet.count - 1 } else { 2 }
        });
        self.scene.finish_work();
        renderer.render(&self.shot(self.frame)?)?;
        renderer.finish()?;
        Ok(ms_since(start))
    }
}

impl Workload for Playback {
    fn shot(&mut self, frame: u32) -> Result<Shot<'_>, BenchError> {
        // A cruise only plays forwards.
        let frames = frame.saturating_sub(std::mem::replace(&mut self.frame, frame));
        self.scene.advance(f64::from(frames) / 60.0);
        let mut orbit = self.opening;
        orbit.turn(TURN_DEG_PER_FRAME * f64::from(frame), 0.0);
        let camera = orbit.camera(self.scene.swarm().site());
        self.scene.player.load_tiles(camera, SIZE_PX, &Loading::Wait(Default::default()));
        Ok(self.scene.player.stage().shot(camera, SIZE_PX))
    }

    fn seek(&mut self, share: f64, frames: u32) -> bool {
        seek_for_run(&mut self.scene, share, frames)
    }
}

/// As [`Workload::seek`]. In a storyboard, the run has a change of leg in its middle.
pub(crate) fn seek_for_run(scene: &mut Scene, share: f64, frames: u32) -> bool {
    let Some(duration_s) = scene.content().duration_s() else { return false };
    let middle_s = match scene.content().motion() {
        Motion::Flight(flight) => {
            let changes_s = flight.leg_changes_s();
            changes_s[(share * changes_s.len() as f64) as usize]
        }
        _ => share * duration_s,
    };
    scene.player.clock.seek(middle_s - f64::from(frames) / 120.0);
    scene.player.clock.set_playing(true);
    true
}
