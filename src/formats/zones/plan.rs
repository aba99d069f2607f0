//! The geofence of a QGroundControl plan, which says itself which shapes to stay in and which to stay out of.

use geo::{BooleanOps, MultiPolygon, Polygon};
use glam::DVec2;
use serde::Deserialize;
use serde_json::Value;

use super::circle;
use super::found::{ZoneList, on_earth};
use crate::formats::FormatError;
use crate::safety::{Zone, ZoneRole};

/// Far more than an autopilot holds. Intersecting them takes time by the square of their corners.
const MAX_INCLUSION_CORNERS: usize = 20_000;

/// Points are latitude, then longitude.
#[derive(Default, Deserialize)]
#[serde(default)]
struct GeoFence {
    polygons: Vec<FencePolygon>,
    circles: Vec<FenceCircle>,
    /// The one fence of version 1.
    polygon: Vec<[f64; 2]>,
}

#[derive(Deserialize)]
struct FencePolygon {
    inclusion: bool,
    polygon: Vec<[f64; 2]>,
}

#[derive(Deserialize)]
struct FenceCircle {
    inclusion: bool,
    circle: Circle,
}

#[derive(Deserialize)]
struct Circle {
    center: [f64; 2],
    radius: f64,
}

pub(super) fn read(plan: &Value, found: &mut ZoneList) -> Result<(), FormatError> {
    let fence = Option::<GeoFence>::deserialize(&plan["geoFence"]);
    let mut fence = fence.map_err(|error| FormatError::from(error).at("geoFence"))?.unwrap_or_default();
    if !fence.polygon.is_empty() {
        fence.polygons.push(FencePolygon { inclusion: true, polygon: fence.polygon });
    }
    if fence.polygons.is_empty() && fence.circles.is_empty() {
        return Err(FormatError::invalid("this plan has no geofence"));
    }
    let place = |&[lat, lon]: &[f64; 2]| on_earth(DVec2::new(lon, lat));
    let polygons = fence.polygons.iter().zip(1..).map(|(FencePolygon { inclusion, polygon }, number)| {
        (format!("polygon {number}"), *inclusion, polygon.iter().map(place).collect())
    });
    let circles = fence.circles.iter().zip(1..).map(|(FenceCircle { inclusion, circle }, number)| {
        let ring = place(&circle.center).and_then(|centre| circle::ring(centre, circle.radius));
        (format!("circle {number}"), *inclusion, ring)
    });
    let (mut inclusions, mut corners) = (Vec::new(), 0);
    for (name, is_inclusion, ring) in polygons.chain(circles) {
        let ring: Vec<_> = ring.map_err(|error| error.at(&name))?;
        if is_inclusion {
            corners += ring.len();
            inclusions.push((name, ring));
        } else {
            let zone = Zone { rings: vec![ring], stated_role: Some(ZoneRole::KeepOut), ..Zone::default() };
            found.add(Zone { name: format!("exclusion {name}"), ..zone }).map_err(|error| error.at(name))?;
        }
        if inclusions.len() > 1 {
            FormatError::check_limit(corners, MAX_INCLUSION_CORNERS, "corners of inclusion fences")?;
        }
    }
    let (name, parts) = match &inclusions[..] {
        [] => return Ok(()),
        [(name, ring)] => (format!("inclusion {name}"), vec![vec![ring.clone()]]),
        all => ("the overlap of the inclusion fences".into(), overlap(all.iter().map(|(_, ring)| ring))),
    };
    if parts.is_empty() {
        let why = "its inclusion fences do not overlap, and a drone must be inside all of them";
        return Err(FormatError::invalid(why));
    }
    let zone = Zone { name, stated_role: Some(ZoneRole::Fence), ..Zone::default() };
    parts.into_iter().try_for_each(|rings| found.add(Zone { rings, ..zone.clone() }))
}

/// The rings of each part that all outlines share. PX4, and by default ArduPilot, keep a vehicle inside all of them.
fn overlap<'a>(outlines: impl Iterator<Item = &'a Vec<DVec2>>) -> Vec<Vec<Vec<DVec2>>> {
    let area =
        |ring: &Vec<DVec2>| MultiPolygon::from(Polygon::new(ring.iter().map(DVec2::to_array).collect(), Vec::new()));
    let shared = outlines.map(area).reduce(|shared, next| shared.intersection(&next));
    shared.iter().flatten().map(Zone::rings_of).collect()
}
