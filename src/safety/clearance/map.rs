//! Places and heights on Earth, in the show's axes.

use std::sync::OnceLock;

use geo::{Coord, LineString, Polygon};
use glam::{DVec2, DVec3};

use super::Surroundings;
use super::envelope::Bounds;
use crate::geodesy::{Geodetic, Ground, GroundRange, Height, SiteFrame, geoid_height_m};
use crate::safety::zone::{off_map, on_map};
use crate::safety::{Zone, vertical};
use crate::show::{Placement, Show};

pub(super) struct Map<'a> {
    /// Its site is the show's origin.
    placement: Placement,
    /// `None` also where the site's height is unknown, as terrain then cannot be compared with the show.
    terrain: Option<&'a dyn Ground>,
    /// The ground's height without terrain.
    level_ground_m: Option<f64>,
    knows_height: bool,
    /// Why the terrain could not be read. It is not asked again, as a server may take long to fail.
    pub failure: OnceLock<String>,
}

/// A floor or ceiling on the map.
#[derive(Clone, Copy)]
pub(super) enum Surface {
    Level(f64),
    /// So far above the terrain.
    Draped(f64),
}

/// What is lacking to put a height on the map.
#[derive(Clone, Copy)]
pub(super) enum UnknownHeight {
    Site,
    Ground,
}

impl<'a> Map<'a> {
    pub fn new(show: &Show, placement: &Placement, surroundings: &Surroundings<'a>) -> Self {
        let (site, knows_height) = (placement.site(), !surroundings.site_height_is_unknown);
        let origin = site.geodetic_from_enu(placement.enu_from_show(DVec3::ZERO)).unwrap_or(site.origin());
        Self {
            placement: Placement::new(SiteFrame::new(origin), placement.bearing_deg()),
            terrain: if knows_height { surroundings.terrain } else { None },
            level_ground_m: vertical::ground_m(show, surroundings.ground_m),
            knows_height,
            failure: OnceLock::new(),
        }
    }

    pub fn origin(&self) -> Geodetic {
        self.placement.site().origin()
    }

    pub fn place(&self, point: DVec2) -> Geodetic {
        let site = self.placement.site();
        site.geodetic_from_enu(self.placement.enu_from_show(off_map(point))).unwrap_or(site.origin())
    }

    pub fn plan(&self, zone: &Zone) -> Polygon {
        let corner = |enu| Coord::from(on_map(self.placement.show_from_enu(enu)).to_array());
        let rings = zone.rings_in_enu(self.placement.site());
        let mut rings = rings.into_iter().map(|ring| ring.into_iter().map(corner).collect::<LineString>());
        Polygon::new(rings.next().unwrap_or_else(LineString::empty), rings.collect())
    }

    /// A height, as it is around `near`.
    pub fn surface(&self, height: Height, near: DVec2) -> Result<Surface, UnknownHeight> {
        match height {
            Height::AboveGround(m) if self.terrain.is_some() => Ok(Surface::Draped(m)),
            Height::AboveGround(m) => Ok(Surface::Level(m + self.level_ground_m.ok_or(UnknownHeight::Ground)?)),
            _ if !self.knows_height => Err(UnknownHeight::Site),
            _ => {
                let Geodetic { lat_deg, lon_deg, .. } = self.place(near);
                Ok(Surface::Level(height.above_ellipsoid_m(lat_deg, lon_deg, 0.0) - self.origin().height_m))
            }
        }
    }

    /// How far a surface is above the ground at a point, where that is known.
    pub fn above_ground_m(&self, surface: Surface, point: DVec2) -> Option<f64> {
        let ground_m = || match self.terrain {
            Some(_) => Some(self.terrain_under(&[point.extend(0.0)]).low_m).filter(|m| m.is_finite()),
            None => self.level_ground_m,
        };
        match surface {
            Surface::Draped(m) => Some(m),
            Surface::Level(m) => Some(m - ground_m()?),
        }
    }

    /// The terrain under the convex hull of `points`, in heights of the map.
    pub fn terrain_under(&self, points: &[DVec3]) -> GroundRange {
        let (Some(terrain), None) = (self.terrain, self.failure.get()) else { return GroundRange::UNKNOWN };
        let site_lon_deg = self.origin().lon_deg;
        let Bounds { low, high } = Bounds::around(points.iter().map(|point| {
            let Geodetic { lat_deg, lon_deg, .. } = self.place(point.truncate());
            // So that a box across the antimeridian stays small.
            DVec3::new(lon_deg - 360.0 * ((lon_deg - site_lon_deg) / 360.0).round(), lat_deg, 0.0)
        }));
        let range = terrain.range(low.truncate(), high.truncate()).unwrap_or_else(|cause| {
            _ = self.failure.set(cause);
            GroundRange::UNKNOWN
        });
        let sea_m = geoid_height_m(low.y.midpoint(high.y), low.x.midpoint(high.x)) - self.origin().height_m;
        GroundRange { low_m: range.low_m + sea_m, high_m: range.high_m + sea_m, ..range }
    }
}
