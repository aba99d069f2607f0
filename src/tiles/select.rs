//! Choosing the patches to draw: split the one that looks worst until all are good enough.

use std::collections::BinaryHeap;

use glam::{DMat3, DVec2, DVec3, UVec2};
use lru::LruCache;
use web_time::Instant;

use super::TileId;
use super::id::MAX_ZOOM;
use super::layer::{Descent, Layer};
use super::patch::{MESH_CELLS, PatchId, PatchShape, Region, Surface};
use crate::camera::Camera;
use crate::geodesy::SiteFrame;

/// The most patches in a view. Past this the ground gets coarser everywhere.
pub(crate) const MAX_PATCHES: usize = 1024;
const LEVEL_ERROR_PX: f64 = 0.4;

const IMAGERY_TEXEL_PX: f64 = 1.5;
const NORMAL_TEXEL_PX: f64 = 2.5;
/// Haze is worked out at vertices, so a cell is at most this share of its distance.
const CELL_PER_DISTANCE: f64 = 0.4;
/// Patches this small need no splitting for haze, nor for the precision of f32.
const SMALL_PATCH_M: f64 = 200.0;

/// A view of the ground, in Earth-centred metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GroundView {
    eye: DVec3,
    /// Right, up and backward, as columns.
    ecef_from_view: DMat3,
    focal_length_px: f64,
    size_px: DVec2,
    /// The height above the ellipsoid of ground that has no terrain.
    pub(super) level_m: f64,
}

impl GroundView {
    /// What a camera in a site's frame sees, in a picture of this size.
    pub fn new(site: &SiteFrame, camera: Camera, size_px: UVec2) -> Self {
        Self {
            eye: site.ecef_from_enu(camera.eye),
            ecef_from_view: site.ecef_from_enu_axes() * camera.enu_from_view,
            focal_length_px: camera.focal_length_px(size_px),
            size_px: size_px.as_dvec2(),
            level_m: site.origin().height_m,
        }
    }
}

/// Everything that decides a mesh's vertices, but for the ground's level.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct MeshId {
    pub patch: PatchId,
    pub terrain: Option<TileId>,
    /// An index into [`MESH_CELLS`].
    pub detail: usize,
}

/// A patch to draw.
#[derive(Clone, Copy)]
pub(crate) struct Chosen {
    pub mesh: MeshId,
    pub imagery: Option<TileId>,
    pub shape: PatchShape,
    pub distance_m: f64,
}

struct Candidate {
    chosen: Chosen,
    terrain: Descent,
    imagery: Descent,
}

pub(super) struct Selection<'a> {
    pub view: &'a GroundView,
    /// How far, at worst, drawn terrain may stray from its tiles.
    pub terrain_error_px: f64,
    pub terrain: Option<&'a mut Layer>,
    pub imagery: Option<&'a mut Layer>,
    pub shapes: &'a mut LruCache<(PatchId, Option<TileId>), PatchShape>,
    pub now: Instant,
}

pub(super) fn surface(terrain: Option<&Layer>, tile: Option<TileId>, level_m: f64) -> Surface<'_> {
    terrain.map_or(Surface::Level(level_m), |layer| {
        Surface::Terrain(tile.and_then(|id| layer.ready(id)?.heights.as_ref()))
    })
}

impl Selection<'_> {
    /// The patches in view, nearest first.
    pub fn run(mut self) -> Vec<Chosen> {
        let sight = Sight::new(self.view, if self.terrain.is_some() { LOWEST_LAND_M } else { self.view.level_m });
        let mut candidates: Vec<Option<Candidate>> = Vec::new();
        // Positive floats order as their bits do.
        let mut worst = BinaryHeap::<(u64, usize)>::new();
        let mut next = [Region::Mercator, Region::NorthCap, Region::SouthCap]
            .map(|region| (PatchId { region, tile: TileId::default() }, Descent::default(), Descent::default()))
            .to_vec();
        loop {
            for (patch, terrain, imagery) in next.drain(..) {
                if let Some(candidate) = self.consider(&sight, patch, terrain, imagery) {
                    worst.push((self.coarseness(&candidate).to_bits(), candidates.len()));
                    candidates.push(Some(candidate));
                }
            }
            let has_room = worst.len() + 3 <= MAX_PATCHES;
            let Some(Candidate { chosen, mut terrain, imagery }) = worst
                .pop()
                .filter(|&(coarseness, _)| has_room && f64::from_bits(coarseness) > 1.0)
                .and_then(|(_, index)| candidates[index].take())
            else {
                break;
            };
            // A terrain tile serves the patches one level down, which share it.
            let PatchId { region, tile } = chosen.mesh.patch;
            if let (Some(layer), Region::Mercator) = (&mut self.terrain, region) {
                terrain = layer.descend(terrain, tile, self.now);
            }
            next.extend(tile.children().map(|tile| (PatchId { region, tile }, terrain, imagery)));
        }
        let mut chosen: Vec<_> = candidates.into_iter().flatten().map(|candidate| candidate.chosen).collect();
        chosen.sort_by(|a, b| a.distance_m.total_cmp(&b.distance_m));
        chosen
    }

    fn consider(&mut self, sight: &Sight, patch: PatchId, terrain: Descent, mut imagery: Descent) -> Option<Candidate> {
        let measure = || PatchShape::of(patch, surface(self.terrain.as_deref(), terrain.best, self.view.level_m));
        let shape = *self.shapes.get_or_insert((patch, terrain.best), measure);
        let distance_m = shape.offset_to(self.view.eye).length().max(1.0);
        if !wraps_the_globe(patch) && sight.hides(&shape, distance_m) {
            return None;
        }
        if let (Some(layer), Region::Mercator) = (&mut self.imagery, patch.region) {
            imagery = layer.descend(imagery, patch.tile, self.now);
        }
        let suffices = |&detail: &usize| {
            shape.error_m[detail] <= self.tolerance_m(distance_m)
                && shape.size_m / MESH_CELLS[detail] as f64 <= CELL_PER_DISTANCE * distance_m.max(SMALL_PATCH_M / 2.0)
        };
        let detail = (0..MESH_CELLS.len()).find(suffices).unwrap_or(MESH_CELLS.len() - 1);
        let mesh = MeshId { patch, terrain: terrain.best, detail };
        Some(Candidate { chosen: Chosen { mesh, imagery: imagery.best, shape, distance_m }, terrain, imagery })
    }

    fn tolerance_m(&self, distance_m: f64) -> f64 {
        distance_m / self.view.focal_length_px
            * if self.terrain.is_some() { self.terrain_error_px } else { LEVEL_ERROR_PX }
    }

    /// How many times too coarse a patch looks: above 1 it wants splitting.
    fn coarseness(&self, Candidate { chosen, terrain, imagery }: &Candidate) -> f64 {
        let Chosen { mesh: MeshId { patch, .. }, shape, distance_m, .. } = *chosen;
        if wraps_the_globe(patch) {
            return f64::INFINITY;
        } else if patch.tile.z == MAX_ZOOM {
            return 0.0;
        }
        let for_haze = shape.size_m / (3.0 * distance_m).max(SMALL_PATCH_M);
        let for_outline = shape.error_m[MESH_CELLS.len() - 1] / self.tolerance_m(distance_m);
        // Ground seen at a slant covers fewer pixels, and needs fewer tiles.
        let slant = (shape.offset_to(self.view.eye).z.abs() / distance_m).sqrt().clamp(0.35, 1.0);
        let size_px = shape.size_m / distance_m * self.view.focal_length_px;
        let for_layer = |layer: &Option<&mut Layer>, descent: Descent, next_z: u8, too_many_px: f64| match layer {
            Some(layer) if patch.region == Region::Mercator && layer.may_have_level(descent, next_z) => {
                let side_px = descent.best.and_then(|id| layer.ready(id)).map_or(0, |tile| tile.side_px()).max(256);
                size_px / side_px as f64 / too_many_px
            }
            _ => 0.0,
        };
        let for_imagery = for_layer(&self.imagery, *imagery, patch.tile.z + 1, IMAGERY_TEXEL_PX / slant);
        let for_terrain = for_layer(&self.terrain, *terrain, patch.tile.z, NORMAL_TEXEL_PX / 2.0 / slant.max(0.6));
        for_haze.max(for_outline).max(for_imagery).max(for_terrain)
    }
}

/// Too large for its box, or for one range of longitudes, to mean anything.
fn wraps_the_globe(patch: PatchId) -> bool {
    patch.tile.z < if patch.region == Region::Mercator { 2 } else { 1 }
}

/// Below the shore of the Dead Sea, so whatever is behind this level's horizon is hidden.
const LOWEST_LAND_M: f64 = -500.0;

/// What the eye can see.
struct Sight {
    eye: DVec3,
    inward_normals: [DVec3; 4],
    floor_m: f64,
    eye_to_horizon_m: f64,
}

impl Sight {
    fn new(view: &GroundView, floor_m: f64) -> Self {
        let half = view.size_px / 2.0 / view.focal_length_px;
        let normals = [(1.0, 0.0, -half.x), (-1.0, 0.0, -half.x), (0.0, 1.0, -half.y), (0.0, -1.0, -half.y)];
        let eye_m = crate::geodesy::Geodetic::from_ecef(view.eye).map_or(floor_m, |place| place.height_m);
        let inward_normals = normals.map(|normal| view.ecef_from_view * DVec3::from(normal));
        Self { eye: view.eye, inward_normals, floor_m, eye_to_horizon_m: horizon_m(eye_m, floor_m) }
    }

    fn hides(&self, shape: &PatchShape, distance_m: f64) -> bool {
        distance_m > self.eye_to_horizon_m + horizon_m(shape.top_m, self.floor_m)
            || self.inward_normals.iter().any(|&normal| shape.is_behind(self.eye, normal))
    }
}

/// At most this far is the floor's horizon from a height.
fn horizon_m(height_m: f64, floor_m: f64) -> f64 {
    const LARGEST_RADIUS_M: f64 = 6_400_000.0;
    let above_m = (height_m - floor_m).max(0.1);
    (above_m * (2.0 * (LARGEST_RADIUS_M + floor_m) + above_m)).sqrt()
}
