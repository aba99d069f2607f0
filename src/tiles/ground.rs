use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use glam::{DVec3, Vec3};
use lru::LruCache;
use web_time::Instant;

use super::id::{MAX_ZOOM, square_from_degrees};
use super::layer::{Layer, Tile};
use super::patch::{MESH_CELLS, PatchId, PatchShape};
use super::select::{Chosen, GroundView, MAX_PATCHES, Selection, surface};
use super::{Imagery, Terrain, TileId};
use crate::geodesy::{EcefRay, Geodetic, SiteFrame};
use crate::job::{Progress, Waker, Warning};

const KEPT_SHAPES: NonZeroUsize = NonZeroUsize::new(4 * MAX_PATCHES).unwrap();

/// What [`Ground::load`] does about tiles that have not arrived.
#[derive(Clone)]
pub enum Loading {
    /// For pictures and video: it blocks until each has arrived or failed, or until cancelled.
    Wait(Progress),
    /// For a window: coarser tiles stand in.
    InBackground {
        /// Woken when loading again would show more.
        waker: Waker,
        /// Fewer triangles, for a software adapter.
        has_coarse_terrain: bool,
    },
}

/// The ground: its sources, the tiles that have arrived, and the patches that were chosen for the latest view.
/// The default is bare, level with the site, and needs no loading. A clone starts without tiles.
pub struct Ground {
    imagery: Option<(Imagery, Layer)>,
    terrain: Option<(Terrain, Layer)>,
    shapes: LruCache<(PatchId, Option<TileId>), PatchShape>,
    chosen: Option<(GroundView, Vec<Chosen>)>,
    waker: Waker,
    waits: bool,
}

impl Default for Ground {
    fn default() -> Self {
        let (imagery, terrain, chosen, waker) = Default::default();
        Self { imagery, terrain, shapes: LruCache::sparse(KEPT_SHAPES), chosen, waker, waits: true }
    }
}

impl Clone for Ground {
    fn clone(&self) -> Self {
        Self::new(self.imagery(), self.terrain())
    }
}

impl Ground {
    /// Ground with pictures or heights. [Load](Ground::load) it for each view before that is drawn.
    pub fn new(imagery: Option<&Imagery>, terrain: Option<&Terrain>) -> Self {
        let mut ground = Self::default();
        ground.set_sources(imagery, terrain);
        ground
    }

    /// Keeps the tiles of a source that stays.
    pub fn set_sources(&mut self, imagery: Option<&Imagery>, terrain: Option<&Terrain>) {
        if self.imagery() != imagery {
            self.imagery = imagery.map(|new| (new.clone(), Layer::of_imagery(new.clone(), &self.waker)));
            self.chosen = None;
        }
        if self.terrain() != terrain {
            self.terrain = terrain.map(|new| (new.clone(), Layer::of_terrain(new.clone(), &self.waker)));
            self.chosen = None;
        }
    }

    /// The pictures that are laid over it.
    pub fn imagery(&self) -> Option<&Imagery> {
        self.imagery.as_ref().map(|(source, _)| source)
    }

    /// Its heights.
    pub fn terrain(&self) -> Option<&Terrain> {
        self.terrain.as_ref().map(|(source, _)| source)
    }

    /// Takes in the tiles that have arrived, chooses what to draw for a view, and asks for the tiles that it lacks.
    pub fn load(&mut self, view: &GroundView, loading: &Loading) {
        self.waits = matches!(loading, Loading::Wait(_));
        // With one time for all passes, no tile that fails during a wait is tried again within it.
        let now = Instant::now();
        match loading {
            Loading::Wait(progress) => loop {
                self.choose(view, false, now);
                match self.layers().find(|layer| layer.pending() > 0) {
                    Some(layer) if progress.advance(0).is_ok() => layer.workers.wait(Duration::from_millis(20)),
                    _ => break,
                }
            },
            Loading::InBackground { waker, has_coarse_terrain } => {
                self.waker.set(waker);
                if self.patches(view).is_none() || self.layers().any(|layer| layer.workers.has_done()) {
                    self.choose(view, *has_coarse_terrain, now);
                }
                if self.layers().any(|layer| layer.workers.has_done()) {
                    waker.wake();
                }
            }
        }
    }

    fn choose(&mut self, view: &GroundView, has_coarse_terrain: bool, now: Instant) {
        if self.chosen.as_ref().is_none_or(|(old, _)| old.level_m != view.level_m) {
            self.shapes.clear();
        }
        let mut layers = [self.terrain.as_mut().map(|(_, layer)| layer), self.imagery.as_mut().map(|(_, layer)| layer)];
        layers.iter_mut().flatten().for_each(|layer| layer.begin_pass());
        let [terrain, imagery] = layers.each_mut().map(Option::as_deref_mut);
        let terrain_error_px = if has_coarse_terrain { 3.5 } else { 2.5 };
        let patches = Selection { view, terrain_error_px, terrain, imagery, shapes: &mut self.shapes, now }.run();
        layers.into_iter().flatten().for_each(Layer::end_pass);
        self.chosen = Some((*view, patches));
    }

    fn heights(&self) -> Option<&Layer> {
        self.terrain.as_ref().map(|(_, layer)| layer)
    }

    fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.heights().into_iter().chain(self.imagery.as_ref().map(|(_, layer)| layer))
    }

    pub(crate) fn is_bare(&self) -> bool {
        self.layers().next().is_none()
    }

    /// What to wake for a picture that is not ready, unless the latest load waited.
    pub(crate) fn waker(&self) -> Option<&Waker> {
        (!self.waits).then_some(&self.waker)
    }

    /// The patches to draw, nearest first; `None` unless it was last loaded for this view.
    pub(crate) fn patches(&self, view: &GroundView) -> Option<&[Chosen]> {
        self.chosen.as_ref().filter(|(own, _)| own == view).map(|(_, patches)| &patches[..])
    }

    /// See [`PatchId::vertices`].
    pub(crate) fn vertices(&self, Chosen { mesh, shape, .. }: &Chosen, level_m: f64) -> Vec<[f32; 4]> {
        mesh.patch.vertices(surface(self.heights(), mesh.terrain, level_m), shape.centre, MESH_CELLS[mesh.detail])
    }

    /// A patch's imagery and normals, each with the corner and side of the part that it covers.
    pub(crate) fn tiles(&self, chosen: &Chosen) -> [Option<(&Arc<Tile>, Vec3)>; 2] {
        let imagery = self.imagery.as_ref().map(|(_, layer)| layer);
        [(imagery, chosen.imagery), (self.heights(), chosen.mesh.terrain)].map(|(layer, id)| {
            let tile = layer?.ready(id?)?;
            let (corner, side) = chosen.mesh.patch.tile.within(id?);
            // The outermost normals lie on the tile's edge, and the outermost colours half a texel inside.
            let inset = if tile.heights.is_some() { 0.5 / tile.side_px() as f64 } else { 0.0 };
            Some((tile, (corner.extend(side) * (1.0 - 2.0 * inset) + DVec3::new(inset, inset, 0.0)).as_vec3()))
        })
    }

    /// How many tiles the latest view still waits for. More may follow from them.
    pub fn pending_tiles(&self) -> usize {
        self.layers().map(Layer::pending).sum()
    }

    /// The tiles that could not be had for this or recent views: one warning for each source and cause.
    pub fn problems(&self) -> Vec<Warning> {
        self.layers().flat_map(Layer::problems).collect()
    }

    /// The height above the ellipsoid of the ground as it is drawn: by the finest tile that has arrived.
    pub fn height_m(&self, Geodetic { lat_deg, lon_deg, .. }: Geodetic, site: &SiteFrame) -> f64 {
        let above_sea_m = self.heights().zip(square_from_degrees(lat_deg, lon_deg)).and_then(|(layer, point)| {
            let finest = (0..=MAX_ZOOM).rev().find_map(|z| layer.ready(TileId::containing(point, z)))?;
            finest.heights.as_ref()?.above_sea_m(point)
        });
        let surface = surface(self.heights(), None, site.origin().height_m);
        surface.above_ellipsoid_m(lat_deg, lon_deg, above_sea_m.unwrap_or(0.0))
    }

    /// Where a ray from above the ground first meets it as it is drawn. Buildings do not count.
    pub fn hit(&self, ray: EcefRay, site: &SiteFrame) -> Option<Geodetic> {
        const ABOVE_ANY_SUMMIT_M: f64 = 12_000.0;
        let clearance_m = |distance_m| {
            let place = Geodetic::from_ecef(ray.at(distance_m))?;
            Some(place.height_m - self.height_m(place, site))
        };
        let (entry_m, exit_m) = ray.span_in_ellipsoid(site.origin().height_m.max(0.0) + ABOVE_ANY_SUMMIT_M)?;
        let (mut above_m, mut below_m) = (None, entry_m);
        // These steps miss no hill whose slopes are under 75 degrees, unless it is smaller than a pixel or two.
        while let Some(clearance_m) = clearance_m(below_m).filter(|&m| m > 0.0) {
            above_m = Some(below_m);
            below_m += (clearance_m / 4.0).max(0.05 + (below_m - entry_m) / 500.0);
            if below_m > exit_m {
                return None;
            }
        }
        let mut above_m = above_m?;
        for _ in 0..30 {
            let middle_m = above_m.midpoint(below_m);
            *if clearance_m(middle_m)? > 0.0 { &mut above_m } else { &mut below_m } = middle_m;
        }
        Geodetic::from_ecef(ray.at(below_m))
    }
}
