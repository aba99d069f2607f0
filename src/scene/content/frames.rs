//! Turning a chosen site and a file's location into frames on Earth.

use crate::geodesy::{Coordinates, Geodetic, Height, SiteFrame, geoid_height_m};
use crate::job::{Warning, WarningKind};
use crate::scene::document::{Datum, Site};
use crate::scene::error::SceneError;
use crate::show::{Location, Show};
use crate::tiles::Terrain;

/// Where a scene stands when nothing says otherwise: Innsbruck airport.
const DEFAULT_ORIGIN: Coordinates = Coordinates { lat_deg: 47.2602, lon_deg: 11.344, height_m: None };
const DEFAULT_GROUND_ABOVE_SEA_M: f64 = 581.0;

/// The frames that a site and a file's location come to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Frames {
    pub site: SiteFrame,
    /// Where the origin of surveyed positions is, whatever the site.
    pub survey: Option<SiteFrame>,
    /// Whether the height of the show's origin is known. If not, it stands at sea level to be drawn.
    pub has_height: bool,
    /// The ground's height above the origin of a log that does not know it, where the site or terrain does.
    pub log_ground_m: Option<f64>,
}

impl Frames {
    /// Blocks while terrain is read.
    pub fn of(
        chosen: &Site,
        show: Option<&Show>,
        terrain: Option<&Terrain>,
        warnings: &mut Vec<Warning>,
    ) -> Result<Self, SceneError> {
        let terrain_m =
            |lat_deg, lon_deg| terrain.map_or(Ok(None), |terrain| terrain.height_above_sea_m(lat_deg, lon_deg));
        // A frame, and whether its height is known. `level_m` is the ground above sea level where no terrain says.
        let mut frame = |lat_deg, lon_deg, height: Height, level_m: Option<f64>| {
            let is_on_ground = matches!(height, Height::AboveGround(_));
            let ground_m = if is_on_ground { terrain_m(lat_deg, lon_deg)? } else { Some(0.0) };
            if ground_m.is_none() && terrain.is_some() {
                warnings.push(WarningKind::Assumed.of(format!("the terrain has no data at {lat_deg}, {lon_deg}")));
            }
            let ground_m = if terrain.is_some() { ground_m } else { ground_m.or(level_m) };
            let height_m = height.above_ellipsoid_m(lat_deg, lon_deg, ground_m.unwrap_or(0.0));
            Ok::<_, SceneError>((SiteFrame::new(Geodetic::new(lat_deg, lon_deg, height_m)?), ground_m.is_some()))
        };
        let location = show.and_then(|show| show.location);
        let survey = location.filter(|location| location.surveyed);
        let (site, has_height) = match (chosen.origin, location) {
            (Some(Coordinates { lat_deg, lon_deg, height_m }), _) => {
                let height = match (height_m, chosen.datum) {
                    (Some(m), Datum::Sea) => Height::AboveSeaLevel(m),
                    (Some(m), Datum::Ellipsoid) => Height::AboveEllipsoid(m),
                    (None, _) => Height::AboveGround(0.0),
                };
                // Without terrain, a log may know where the ground is.
                let measured = survey.filter(|own| !matches!(own.height, Height::AboveGround(_)));
                let level_m = measured.map(|Location { lat_deg, lon_deg, height, .. }| {
                    height.above_ellipsoid_m(lat_deg, lon_deg, 0.0) - geoid_height_m(lat_deg, lon_deg)
                });
                frame(lat_deg, lon_deg, height, level_m)?
            }
            (None, Some(location)) => frame(location.lat_deg, location.lon_deg, location.height, None)?,
            (None, None) => {
                let Coordinates { lat_deg, lon_deg, .. } = DEFAULT_ORIGIN;
                frame(lat_deg, lon_deg, Height::AboveGround(0.0), Some(DEFAULT_GROUND_ABOVE_SEA_M))?
            }
        };
        let level_m = has_height.then(|| site.origin().above_sea_m());
        let moved = survey.zip(chosen.origin).map(|(own, _)| frame(own.lat_deg, own.lon_deg, own.height, level_m));
        let moved = moved.transpose()?;
        let (own, has_height) = moved.unwrap_or((site, has_height));

        let typed_m = chosen.origin.and_then(|origin| origin.height_m).and(level_m);
        let ground_m = match show.is_some_and(|show| show.ground_is_unknown) {
            true => terrain_m(own.origin().lat_deg, own.origin().lon_deg).map(|m| typed_m.or(m))?,
            false => None,
        };
        let log_ground_m = ground_m.map(|ground_m| ground_m - own.origin().above_sea_m());
        Ok(Self { site, survey: moved.map(|moved| moved.0), has_height, log_ground_m })
    }
}
