use std::sync::{Arc, Mutex, Weak};

use super::Prism;
use crate::formats::buildings::BuildingMesh;
use crate::geodesy::{EcefRay, Geodetic};
use crate::gpu::Bound;
use crate::job::{Progress, lock};
use crate::tiles::{Ground, Imagery, Terrain, Wake};

/// The ground and what stands on it. Any field may change between frames; the renderer notices.
///
/// The default is the bare globe with a grid at the site, and uses no network.
#[derive(Clone)]
pub struct Scenery {
    /// Pictures laid over the ground.
    pub imagery: Option<Imagery>,
    /// The ground's heights. Without them it is level with the site's origin.
    pub terrain: Option<Terrain>,
    /// Buildings, extruded on the same terrain.
    pub buildings: Option<Arc<BuildingMesh>>,
    /// Fences and keep-out zones.
    pub prisms: Vec<Prism>,
    /// Whether the metre grid shows around the site, where there is no imagery.
    pub grid: bool,
    /// Whether a frame waits for its tiles.
    pub loading: Loading,
    /// Answers questions about the ground of the last frame that showed this scenery.
    pub drawn: DrawnGround,
}

impl Default for Scenery {
    fn default() -> Self {
        let (loading, drawn) = (Loading::Wait(Progress::default()), DrawnGround::default());
        Self { imagery: None, terrain: None, buildings: None, prisms: Vec::new(), grid: true, loading, drawn }
    }
}

impl Scenery {
    /// The credits to show beside the picture, without repeats.
    pub fn credits(&self) -> Vec<&str> {
        let buildings = self.buildings.as_ref().and_then(|mesh| mesh.credit.as_deref());
        let globe = lock(&self.drawn.0).shows_whole_earth.then_some("Blue Marble: NASA Earth Observatory");
        let all = [
            self.imagery.as_ref().and_then(Imagery::credit),
            self.terrain.as_ref().and_then(Terrain::credit),
            buildings,
            globe,
        ];
        all.iter()
            .enumerate()
            .filter(|&(i, credit)| !all[..i].contains(credit))
            .filter_map(|(_, credit)| *credit)
            .collect()
    }
}

/// What a frame does about tiles that have not arrived.
#[derive(Clone)]
pub enum Loading {
    /// For pictures and video: it waits until each has arrived or failed, or until cancelled.
    Wait(Progress),
    /// For a window: coarser tiles stand in, and this is called when another frame would show more.
    InBackground(Wake),
}

impl Loading {
    pub(super) fn wake(&self) -> Option<&Wake> {
        match self {
            Self::Wait(_) => None,
            Self::InBackground(wake) => Some(wake),
        }
    }
}

/// The ground as it was last drawn. Nothing here reads a tile. Clones share their answers.
#[derive(Clone, Default)]
pub struct DrawnGround(Arc<Mutex<LastFrame>>);

#[derive(Default)]
struct LastFrame {
    ground: Weak<Mutex<Ground<Bound>>>,
    shows_whole_earth: bool,
}

impl DrawnGround {
    /// Where a ray first meets the ground, as for a click on the map. Buildings do not count.
    pub fn hit(&self, ray: EcefRay) -> Option<Geodetic> {
        self.ask(|ground| ground.hit(ray)).flatten()
    }

    /// The ground's height above the ellipsoid, as for keeping a camera above it; `None` before the first frame.
    pub fn height_m(&self, lat_deg: f64, lon_deg: f64) -> Option<f64> {
        self.ask(|ground| ground.height_m(lat_deg, lon_deg))
    }

    /// How many tiles the view is still waiting for. More may follow from them.
    pub fn pending_tiles(&self) -> usize {
        self.ask(Ground::pending).unwrap_or(0)
    }

    /// The tiles that could not be had in this or recent frames: one line for each source and cause.
    pub fn problems(&self) -> Vec<String> {
        self.ask(Ground::problems).unwrap_or_default()
    }

    fn ask<T>(&self, question: impl FnOnce(&Ground<Bound>) -> T) -> Option<T> {
        let ground = lock(&self.0).ground.upgrade()?;
        Some(question(&lock(&ground)))
    }

    pub(super) fn follow(&self, ground: &Arc<Mutex<Ground<Bound>>>) {
        lock(&self.0).ground = Arc::downgrade(ground);
    }

    pub(super) fn set_shows_whole_earth(&self, shows: bool) {
        lock(&self.0).shows_whole_earth = shows;
    }
}
