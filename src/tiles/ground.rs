use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use glam::Vec3;
use lru::LruCache;

use super::id::{MAX_ZOOM, square_from_degrees};
use super::layer::Layer;
use super::patch::{MESH_CELLS, PatchId, Shape};
use super::select::{Chosen, GroundView, MAX_PATCHES, Selection, surface};
use super::{Imagery, Terrain, TileId, Wake};
use crate::geodesy::{EcefRay, Geodetic};
use crate::job::Progress;
use crate::model::Mipmaps;

const KEPT_SHAPES: NonZeroUsize = NonZeroUsize::new(4 * MAX_PATCHES).unwrap();

/// The ground as it is drawn: patches chosen for a view, and the tiles that have arrived for them.
/// `T` is a texture, of which this knows nothing.
pub(crate) struct Ground<T> {
    level_m: f64,
    imagery: Option<(Imagery, Layer<T>)>,
    terrain: Option<(Terrain, Layer<T>)>,
    shapes: LruCache<(PatchId, Option<TileId>), Shape>,
    wake: Wake,
}

impl<T> Ground<T> {
    pub fn new(wake: Wake) -> Self {
        Self { level_m: 0.0, imagery: None, terrain: None, shapes: LruCache::new(KEPT_SHAPES), wake }
    }

    pub fn set_imagery(&mut self, imagery: Option<&Imagery>) {
        if self.imagery.as_ref().map(|(old, _)| old) != imagery {
            self.imagery = imagery.map(|new| (new.clone(), Layer::of_imagery(new.clone(), self.wake.clone())));
        }
    }

    /// Without terrain the ground is `level_m` above the ellipsoid. Tells whether meshes changed.
    pub fn set_surface(&mut self, terrain: Option<&Terrain>, level_m: f64) -> bool {
        let other_terrain = self.terrain.as_ref().map(|(old, _)| old) != terrain;
        if other_terrain {
            self.terrain = terrain.map(|new| (new.clone(), Layer::of_terrain(new.clone(), self.wake.clone())));
        }
        let changed = other_terrain || (terrain.is_none() && level_m != self.level_m);
        self.level_m = level_m;
        if changed {
            self.shapes.clear();
        }
        changed
    }

    fn terrain(&self) -> Option<&Layer<T>> {
        self.terrain.as_ref().map(|(_, layer)| layer)
    }

    fn layers(&self) -> impl Iterator<Item = &Layer<T>> {
        self.terrain().into_iter().chain(self.imagery.as_ref().map(|(_, layer)| layer))
    }

    /// The patches to draw with what has arrived, nearest first. Orders the rest and never waits.
    pub fn choose(&mut self, view: &GroundView, upload: &mut dyn FnMut(&Mipmaps) -> T) -> Vec<Chosen> {
        let chosen = self.pass(view, upload, Instant::now());
        if self.layers().any(|layer| layer.has_arrivals(Duration::ZERO)) {
            (self.wake)();
        }
        chosen
    }

    /// As [`Ground::choose`], once every tile for the view has arrived or failed, or on being cancelled.
    pub fn choose_when_loaded(
        &mut self,
        view: &GroundView,
        upload: &mut dyn FnMut(&Mipmaps) -> T,
        progress: &Progress,
    ) -> Vec<Chosen> {
        // With the clock held, no tile that fails during the wait is tried again within it.
        let start = Instant::now();
        loop {
            let chosen = self.pass(view, upload, start);
            match self.layers().find(|layer| layer.pending() > 0) {
                Some(layer) if progress.advance(0).is_ok() => layer.has_arrivals(Duration::from_millis(20)),
                _ => return chosen,
            };
        }
    }

    fn pass(&mut self, view: &GroundView, upload: &mut dyn FnMut(&Mipmaps) -> T, now: Instant) -> Vec<Chosen> {
        let mut layers = [self.terrain.as_mut().map(|(_, layer)| layer), self.imagery.as_mut().map(|(_, layer)| layer)];
        layers.iter_mut().flatten().for_each(|layer| layer.begin_pass(upload));
        let [terrain, imagery] = layers.each_mut().map(Option::as_deref_mut);
        let chosen = Selection { view, level_m: self.level_m, terrain, imagery, shapes: &mut self.shapes, now }.run();
        layers.into_iter().flatten().for_each(Layer::end_pass);
        chosen
    }

    /// See [`PatchId::vertices`].
    pub fn vertices(&self, Chosen { mesh, shape, .. }: &Chosen) -> Vec<[f32; 4]> {
        mesh.patch.vertices(surface(self.terrain(), mesh.terrain, self.level_m), shape.centre, MESH_CELLS[mesh.detail])
    }

    /// A patch's imagery and normals, each with the corner and side of the part that it covers.
    pub fn textures(&self, chosen: &Chosen) -> [Option<(&T, Vec3)>; 2] {
        let imagery = self.imagery.as_ref().map(|(_, layer)| layer);
        [(imagery, chosen.imagery), (self.terrain(), chosen.mesh.terrain)].map(|(layer, id)| {
            let tile = layer?.ready(id?)?;
            let (corner, side) = chosen.mesh.patch.tile.within(id?);
            // The outermost normals lie on the tile's edge, and the outermost colours half a texel inside.
            let inset = if tile.heights.is_some() { 0.5 / tile.side_px as f64 } else { 0.0 };
            Some((
                &tile.texture,
                (corner.extend(side) * (1.0 - 2.0 * inset) + glam::DVec3::new(inset, inset, 0.0)).as_vec3(),
            ))
        })
    }

    /// How many tiles the last view still waits for.
    pub fn pending(&self) -> usize {
        self.layers().map(Layer::pending).sum()
    }

    pub fn problems(&self) -> Vec<String> {
        self.layers().flat_map(Layer::problems).collect()
    }

    /// The ground's height above the ellipsoid, by the finest tile that has arrived.
    pub fn height_m(&self, lat_deg: f64, lon_deg: f64) -> f64 {
        let above_sea_m = self.terrain().zip(square_from_degrees(lat_deg, lon_deg)).and_then(|(layer, point)| {
            let finest = (0..=MAX_ZOOM).rev().find_map(|z| layer.ready(TileId::containing(point, z)))?;
            finest.heights.as_ref()?.above_sea_m(point)
        });
        surface(self.terrain(), None, self.level_m).above_ellipsoid_m(lat_deg, lon_deg, above_sea_m.unwrap_or(0.0))
    }

    /// Where a ray from above the ground first meets it.
    pub fn hit(&self, ray: EcefRay) -> Option<Geodetic> {
        const ABOVE_ANY_SUMMIT_M: f64 = 12_000.0;
        let clearance_m = |distance_m| {
            let place = Geodetic::from_ecef(ray.at(distance_m))?;
            Some(place.height_m - self.height_m(place.lat_deg, place.lon_deg))
        };
        let (entry_m, exit_m) = ray.span_in_ellipsoid(self.level_m.max(0.0) + ABOVE_ANY_SUMMIT_M)?;
        let (mut above_m, mut below_m) = (None, entry_m);
        // Steps that step over no slope under 75 degrees, unless it is smaller than a pixel or two.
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
