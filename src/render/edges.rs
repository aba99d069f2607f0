//! When multisampling is needed. It doubles the cost of a frame, and the usual view of a show has no use for it:
//! lights, impostors, the grid and the sky filter themselves, and level ground fades into the haze.

use super::frame::SPACE_FROM_M;
use super::sort::meshes_within_m;
use super::{Detail, Scenery, Shot};
use crate::camera::Bounds;
use crate::swarm::Version;

#[derive(Default)]
pub(super) struct Edges {
    /// The swarm's hull, which may take a look at every drone, and the version of its bounds.
    hull: Option<(Version, Option<Bounds>)>,
}

impl Edges {
    /// Whether the picture may show a mesh, a line or an outline.
    pub fn are_hard(&mut self, shot: &Shot, detail: Detail) -> bool {
        let has_outlines = |Scenery { ground, buildings, prisms, .. }: &Scenery| {
            !ground.is_bare() || buildings.is_some() || !prisms.is_empty() || shot.eye_height_m() > SPACE_FROM_M
        };
        detail == Detail::Off
            || shot.trails.is_some()
            || shot.scenery.is_some_and(has_outlines)
            || self.has_meshes(shot)
    }

    fn has_meshes(&mut self, shot: &Shot) -> bool {
        let (version, eye) = (shot.swarm.versions().bounds, shot.camera.eye);
        self.hull.take_if(|(seen, _)| *seen != version);
        let (_, hull) = self.hull.get_or_insert_with(|| (version, shot.swarm.hull()));
        // Some drones change their level a little early.
        hull.is_some_and(|hull| eye.distance(eye.clamp(hull.min, hull.max)) < 1.1 * f64::from(meshes_within_m(shot)))
    }
}
