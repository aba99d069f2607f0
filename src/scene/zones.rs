//! A document's fences and keep-out zones, and how they are drawn.

use std::path::PathBuf;

use super::content::keep;
use super::site::above_sea_m;
use super::{Document, SceneError};
use crate::formats::open_zones;
use crate::geodesy::{Geodetic, Height, SiteFrame};
use crate::render::{Prism, PrismKind};
use crate::safety::Zone;
use crate::tiles::Terrain;

/// Zones farther from the site are checked but not drawn: a country's file holds thousands.
const DRAWN_WITHIN_M: f64 = 30_000.0;
/// A file may hold more corners than a GPU's buffer does. Past this many, long rings are drawn more coarsely.
const DRAWN_CORNERS: usize = 100_000;

#[derive(Debug)]
pub(super) struct Zones {
    /// The zones of each file.
    pub fences: Vec<Vec<Zone>>,
    pub keep_out: Vec<Zone>,
}

impl Zones {
    pub fn load(document: &Document, warnings: &mut Vec<String>) -> Result<Self, SceneError> {
        let mut read = |paths: &[PathBuf]| {
            paths.iter().map(|path| Ok(keep(open_zones(path)?, warnings))).collect::<Result<Vec<_>, SceneError>>()
        };
        Ok(Self { fences: read(&document.fences)?, keep_out: read(&document.keep_out)?.concat() })
    }

    /// Heights above ground count from the terrain at the corner nearest to the site. Blocks while it is read.
    pub fn prisms(&self, site: &SiteFrame, terrain: Option<&Terrain>) -> Vec<Prism> {
        let fences = self.fences.iter().flatten().map(|zone| (zone, PrismKind::Fence));
        let mut prisms = Vec::new();
        for (zone, kind) in fences.chain(self.keep_out.iter().map(|zone| (zone, PrismKind::KeepOut))) {
            let rings = zone.rings_in_site(site);
            let nearest = rings.iter().flatten().min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
            let near = nearest.filter(|corner| corner.length() < DRAWN_WITHIN_M);
            let Some(Geodetic { lat_deg, lon_deg, .. }) = near.and_then(|&corner| site.geodetic_from_enu(corner))
            else {
                continue;
            };
            let up_m = |height: Height| {
                let ground_m = terrain.and_then(|terrain| terrain.height_above_sea_m(lat_deg, lon_deg).ok()?);
                let ground_m = ground_m.unwrap_or(above_sea_m(site.origin()));
                height.above_ellipsoid_m(lat_deg, lon_deg, ground_m) - site.origin().height_m
            };
            let floor = zone.floor.filter(|floor| !matches!(floor, Height::AboveGround(m) if *m <= 0.0));
            let (floor_m, ceiling_m) =
                (floor.map_or(f64::NEG_INFINITY, up_m), zone.ceiling.map_or(f64::INFINITY, up_m));
            prisms.extend(rings.iter().enumerate().map(|(index, ring)| Prism {
                ring: ring.iter().map(|corner| corner.truncate()).collect(),
                floor_m,
                ceiling_m,
                // A hole in a fence is somewhere to keep out of, and the other way round.
                kind: if (kind == PrismKind::Fence) == (index == 0) { PrismKind::Fence } else { PrismKind::KeepOut },
            }));
        }
        thin_out(&mut prisms);
        prisms
    }
}

fn thin_out(prisms: &mut Vec<Prism>) {
    const LEAST_CORNERS: usize = 16;
    let stride = prisms.iter().map(|prism| prism.ring.len()).sum::<usize>().div_ceil(DRAWN_CORNERS);
    let mut kept = 0;
    prisms.retain_mut(|Prism { ring, .. }| {
        *ring = ring.iter().copied().step_by(stride.min(ring.len() / LEAST_CORNERS).max(1)).collect();
        kept += ring.len();
        // Only tens of thousands of small zones near the site come to this.
        kept <= 4 * DRAWN_CORNERS
    });
}
