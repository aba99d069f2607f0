use std::sync::Arc;

use glam::DVec2;

use crate::formats::buildings::BuildingMesh;
use crate::tiles::Ground;

/// The ground and what stands on it. Any field may change between frames; the renderer notices.
///
/// The default is the bare globe with a grid at the site, and uses no network.
#[derive(Clone)]
pub struct Scenery {
    /// Imagery and terrain.
    pub ground: Ground,
    /// Buildings, extruded on the same terrain.
    pub buildings: Option<Arc<BuildingMesh>>,
    /// Fences and keep-out zones.
    pub prisms: Vec<Prism>,
    /// Whether the metre grid shows around the site, where there is no imagery.
    pub grid: bool,
}

impl Default for Scenery {
    fn default() -> Self {
        Self { ground: Ground::default(), buildings: None, prisms: Vec::new(), grid: true }
    }
}

/// An upright zone in the site's frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Prism {
    /// Its corners in metres east and north, either way round, closed or not.
    pub ring: Vec<DVec2>,
    /// Metres up from the site's origin; minus infinity for no floor.
    pub floor_m: f64,
    /// Likewise; with infinity the walls fade out upwards.
    pub ceiling_m: f64,
    /// What it means, and so its colour.
    pub kind: PrismKind,
}

/// Which side of a [`Prism`] drones belong on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PrismKind {
    /// Inside. Teal walls.
    Fence,
    /// Outside. Red walls and a lid.
    KeepOut,
}
