use std::fmt;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};

use glam::DVec2;
use lru::LruCache;

use super::heights::Heights;
use super::id::square_from_degrees;
use super::pyramid::Pyramid;
use super::{TileError, TileId, TileSource};
use crate::geodesy::{Geodetic, Ground, GroundRange};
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
        self.0.pyramid.info.credit.as_deref()
    }

    /// The ground's height above sea level by the finest tile there is, which is the surface drawn
    /// close up. Over water it is the water's. `None` where the source has no data; there the ground is
    /// drawn at sea level.
    ///
    /// The first call for an area blocks while its tiles are read. A tile that should exist but
    /// cannot be had is an error, never a coarser answer.
    pub fn height_above_sea_m(&self, lat_deg: f64, lon_deg: f64) -> Result<Option<f64>, TileError> {
        let Some(point) = square_from_degrees(lat_deg, lon_deg) else { return Ok(None) };
        let square = TileId::containing(point, self.0.pyramid.info.finest_zoom());
        Ok(self.finest_over(square)?.and_then(|heights| heights.above_sea_m(point)))
    }

    /// As [`Terrain::height_above_sea_m`], but `None` where that would have to read a tile.
    pub(crate) fn height_if_read(&self, Geodetic { lat_deg, lon_deg, .. }: Geodetic) -> Option<Option<f64>> {
        let Some(point) = square_from_degrees(lat_deg, lon_deg) else { return Some(None) };
        let square = TileId::containing(point, self.0.pyramid.info.finest_zoom());
        Some(lock(&self.0.finest).get(&square)?.as_ref().and_then(|heights| heights.above_sea_m(point)))
    }

    /// The finest tile that covers a square of the finest level.
    fn finest_over(&self, square: TileId) -> Result<Option<Arc<Heights>>, TileError> {
        let Shared { pyramid, finest } = &*self.0;
        if let Some(known) = lock(finest).get(&square) {
            return Ok(known.clone());
        }
        let mut stored = (0..=square.z).rev().filter(|&z| pyramid.info.stores(z)).map(|z| square.ancestor(z));
        let heights = stored.find_map(|id| {
            let shared = lock(finest).iter().find_map(|(_, known)| known.clone().filter(|known| known.id == id));
            shared.map(Ok).or_else(|| Heights::load(pyramid, id).map(|new| new.map(Arc::new)).transpose())
        });
        let heights = heights.transpose()?;
        lock(finest).put(square, heights.clone());
        Ok(heights)
    }

    pub(super) fn pyramid(&self) -> &Pyramid<f32> {
        &self.0.pyramid
    }
}

impl Ground for Terrain {
    fn range(&self, south_west: DVec2, north_east: DVec2) -> Result<GroundRange, String> {
        // A larger box is left to be halved, so that only tiles near a flight are read.
        const MAX_TILES: f64 = 2.0;
        let zoom = self.0.pyramid.info.finest_zoom();
        let corners =
            square_from_degrees(north_east.y, south_west.x).zip(square_from_degrees(south_west.y, north_east.x));
        let Some((from, to)) = corners else {
            return Ok(if south_west == north_east { GroundRange::UNKNOWN } else { GroundRange::UNBOUNDED });
        };
        if (north_east.x - south_west.x) / 360.0 * f64::from(1u32 << zoom) > MAX_TILES
            || (to.y - from.y) * f64::from(1u32 << zoom) > MAX_TILES
        {
            return Ok(GroundRange::UNBOUNDED);
        }
        // One across the antimeridian is cut there.
        let boxes =
            if from.x <= to.x { vec![(from, to)] } else { vec![(from, to.with_x(1.0)), (from.with_x(0.0), to)] };
        let mut range = GroundRange::NOWHERE;
        for (from, to) in boxes {
            let [first, last] = [from, to].map(|corner| TileId::containing(corner, zoom));
            for square in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| TileId { z: zoom, x, y })) {
                let heights = self.finest_over(square).map_err(|error| error.to_string())?;
                range = range.union(heights.map_or(GroundRange::UNKNOWN, |heights| heights.range(from, to)));
            }
        }
        Ok(range)
    }
}

impl PartialEq for Terrain {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Terrain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Terrain({})", self.0.pyramid.info.name)
    }
}
