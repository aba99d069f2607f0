//! A document's fences and keep-out zones, and how they are drawn.

use std::path::PathBuf;
use std::sync::Arc;

use crate::formats::buildings::{Building, Buildings, FLOOR_HEIGHT_M, HeightSource};
use crate::formats::open_zones;
use crate::geodesy::{Geodetic, Height, SiteFrame};
use crate::job::Warning;
use crate::render::{Prism, PrismKind};
use crate::safety::{Zone, ZoneRole};
use crate::scene::document::Document;
use crate::scene::error::SceneError;
use crate::tiles::Terrain;

/// Zones farther from the site are checked but not drawn: a country's file holds thousands.
const DRAWN_WITHIN_M: f64 = 30_000.0;
/// A file may hold more corners than a GPU's buffer does. Past this many, long rings are drawn more coarsely.
const DRAWN_CORNERS: usize = 100_000;

/// What a roof may add to floors that are twice as tall as usual.
const MAX_ROOF_M: f64 = 10.0;

#[derive(Debug, Default)]
pub(in crate::scene) struct Zones {
    /// The zones of each fence.
    pub fences: Vec<Vec<Zone>>,
    pub keep_out: Vec<Zone>,
    /// What was assumed or skipped in their files, as sentences.
    pub notes: Vec<String>,
}

impl Zones {
    pub fn load(document: &Document, warnings: &mut Vec<Warning>) -> Result<Self, SceneError> {
        let mut all = Self::default();
        let fences = document.fences.iter().map(|path| (path, ZoneRole::Fence));
        for (path, role) in fences.chain(document.keep_out.iter().map(|path| (path, ZoneRole::KeepOut))) {
            let mut fence = Vec::new();
            let (loaded, name) = (open_zones(path)?, path.file_name().unwrap_or_default().display());
            all.notes.extend(loaded.warnings.iter().map(|warning| format!("In {name}, {warning}.")));
            for zone in loaded.unpack(warnings) {
                match (zone.stated_role, role) {
                    // An autopilot keeps a vehicle inside each of a plan's shapes, not only inside one.
                    (Some(ZoneRole::Fence), _) => all.fences.push(vec![zone]),
                    (None, ZoneRole::Fence) => fence.push(zone),
                    (Some(ZoneRole::KeepOut), _) | (None, ZoneRole::KeepOut) => all.keep_out.push(zone),
                }
            }
            all.fences.extend((!fence.is_empty()).then_some(fence));
        }
        Ok(all)
    }

    /// Heights above ground count from the terrain at the corner nearest to the site. Blocks while it is read.
    pub fn prisms(&self, site: &SiteFrame, terrain: Option<&Terrain>) -> Vec<Prism> {
        let fences = self.fences.iter().flatten().map(|zone| (zone, PrismKind::Fence));
        let mut prisms = Vec::new();
        for (zone, kind) in fences.chain(self.keep_out.iter().map(|zone| (zone, PrismKind::KeepOut))) {
            let rings = zone.rings_in_enu(site);
            let nearest = rings.iter().flatten().min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
            let near = nearest.filter(|corner| corner.length() < DRAWN_WITHIN_M);
            let Some(Geodetic { lat_deg, lon_deg, .. }) = near.and_then(|&corner| site.geodetic_from_enu(corner))
            else {
                continue;
            };
            let up_m = |height: Height| {
                let ground_m = terrain.and_then(|terrain| terrain.height_above_sea_m(lat_deg, lon_deg).ok()?);
                let ground_m = ground_m.unwrap_or(site.origin().above_sea_m());
                height.above_ellipsoid_m(lat_deg, lon_deg, ground_m) - site.origin().height_m
            };
            let floor = zone.floor.filter(|floor| !matches!(floor, Height::AboveGround(m) if *m <= 0.0));
            let ceiling = if kind == PrismKind::Fence { zone.drawn_top.or(zone.ceiling) } else { zone.ceiling };
            let (floor_m, ceiling_m) = (floor.map_or(f64::NEG_INFINITY, up_m), ceiling.map_or(f64::INFINITY, up_m));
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

/// Buildings as zones. One whose height is not stated is two: what it surely fills, and what it may.
pub(super) fn zones_of_buildings(files: &[(PathBuf, Buildings)], terrain: Option<&Terrain>) -> Vec<Zone> {
    let mut zones = Vec::new();
    for (path, buildings) in files {
        let file: Arc<str> = path.file_name().unwrap_or_default().to_string_lossy().into();
        for building @ &Building { height_m, min_height_m, .. } in &buildings.list {
            // As it is drawn, on the lowest ground. Sea level also stands in for ground that has no data.
            let ground_m = terrain.and_then(|terrain| building.ground_above_sea_m(terrain).ok()).filter(|&m| m != 0.0);
            let height = |m| ground_m.map_or(Height::AboveGround(m), |ground_m| Height::AboveSeaLevel(ground_m + m));
            let tops: &[_] = match building.height_source {
                HeightSource::Stated => &[(Some(height_m), None)],
                HeightSource::Floors => &[
                    (Some(height_m), None),
                    (Some(2.0 * height_m + MAX_ROOF_M), Some("only its number of floors is known")),
                ],
                HeightSource::Unknown => {
                    &[(Some(min_height_m + FLOOR_HEIGHT_M), None), (None, Some("its file gives no height"))]
                }
            };
            for (top_m, doubt) in tops {
                zones.extend(building.footprint.iter().map(|polygon| Zone {
                    name: building.name.clone(),
                    rings: Zone::rings_of(polygon),
                    floor: (min_height_m > 0.0).then(|| height(min_height_m)),
                    ceiling: top_m.map(height),
                    height_doubt: doubt.map(String::from),
                    file: file.clone(),
                    ..Zone::default()
                }));
            }
        }
    }
    zones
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
