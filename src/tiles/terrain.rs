use std::fmt;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};

use lru::LruCache;

use super::heights::Heights;
use super::id::square_from_degrees;
use super::pyramid::Pyramid;
use super::{TileError, TileId, TileSource};
use crate::job::lock;

/// Where the public Terrarium and Terrain-RGB sets end.
const SERVER_MAX_ZOOM: u8 = 15;
const KEPT_ANSWERS: NonZeroUsize = NonZeroUsize::new(256).unwrap();

/// An open source of ground heights, in Terrarium or Terrain-RGB tiles.
/// Clones are cheap, share their caches, and are equal to each other.
#[derive(Clone)]
pub struct Terrain(Arc<Shared>);

struct Shared {
    pyramid: Pyramid<f32>,
    /// For a square of the finest level, the finest tile that covers it.
    finest: Mutex<LruCache<TileId, Option<Arc<Heights>>>>,
}

impl Terrain {
    /// Checks a file or folder. A server is not contacted until a tile is wanted.
    pub fn open(source: &TileSource) -> Result<Self, TileError> {
        let pyramid = Pyramid::open(source, SERVER_MAX_ZOOM)?;
        Ok(Self(Arc::new(Shared { pyramid, finest: Mutex::new(LruCache::new(KEPT_ANSWERS)) })))
    }

    /// Whom to credit beside the picture.
    pub fn credit(&self) -> Option<&str> {
        self.0.pyramid.outline.credit.as_deref()
    }

    /// The ground's height above sea level by the finest tile there is, which is the surface drawn
    /// close up. Over water it is the water's. `None` where the source has no data; there the ground is drawn at sea level.
    ///
    /// The first call for an area blocks while its tiles are read. A tile that should exist but
    /// cannot be had is an error, never a coarser answer.
    pub fn height_above_sea_m(&self, lat_deg: f64, lon_deg: f64) -> Result<Option<f64>, TileError> {
        let Shared { pyramid, finest } = &*self.0;
        let Some(point) = square_from_degrees(lat_deg, lon_deg) else { return Ok(None) };
        let square = TileId::containing(point, pyramid.outline.finest_zoom());
        if let Some(known) = lock(finest).get(&square) {
            return Ok(known.as_ref().and_then(|heights| heights.above_sea_m(point)));
        }
        let mut stored = (0..=square.z).rev().filter(|&z| pyramid.outline.stores(z)).map(|z| square.ancestor(z));
        let heights = stored.find_map(|id| {
            let shared = lock(finest).iter().find_map(|(_, known)| known.clone().filter(|known| known.id == id));
            shared.map(Ok).or_else(|| Heights::load(pyramid, id).map(|new| new.map(Arc::new)).transpose())
        });
        let heights = heights.transpose()?;
        lock(finest).put(square, heights.clone());
        Ok(heights.and_then(|heights| heights.above_sea_m(point)))
    }

    pub(super) fn pyramid(&self) -> &Pyramid<f32> {
        &self.0.pyramid
    }
}

impl PartialEq for Terrain {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Terrain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Terrain({})", self.0.pyramid.outline.name)
    }
}
