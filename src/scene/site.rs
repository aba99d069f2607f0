use glam::DVec3;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::SceneError;
use super::file::is_default;
use crate::geodesy::{Coordinates, Geodetic, Height, SiteFrame, geoid_height_m};
use crate::show::{Location, Show};
use crate::swarm::MAX_COORDINATE_M;
use crate::tiles::Terrain;

/// Where a scene stands when nothing says otherwise: Innsbruck airport.
const DEFAULT_ORIGIN: Coordinates = Coordinates { lat_deg: 47.2602, lon_deg: 11.344, height_m: None };
const DEFAULT_GROUND_ABOVE_SEA_M: f64 = 581.0;

/// Where the user puts a scene. What is `None` is taken from the show or log, where that says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Site {
    /// The place. Without a height it stands on the terrain; where there is none, its height is unknown.
    #[serde(serialize_with = "write_origin", deserialize_with = "read_origin")]
    pub origin: Option<Coordinates>,
    /// What the origin's height is above.
    #[serde(skip_serializing_if = "is_default")]
    pub datum: Datum,
    /// The compass bearing of the show's +X axis, which points away from the audience.
    #[serde(deserialize_with = "read_bearing")]
    pub bearing_deg: Option<f64>,
    /// Where the audience's eyes are, in the show's axes.
    pub audience: Option<DVec3>,
}

/// What a typed height is above.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Datum {
    /// Mean sea level (EGM96), as on maps
    #[default]
    Sea,
    /// The WGS84 ellipsoid, as raw GPS heights are
    Ellipsoid,
}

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

impl Site {
    /// The site at a file's or a live fleet's location.
    pub(super) fn moved_to(self, location: Location) -> Self {
        let (height_m, datum) = match location.height {
            Height::AboveGround(_) => (None, Datum::Sea),
            Height::AboveSeaLevel(m) => (Some(m), Datum::Sea),
            Height::AboveEllipsoid(m) => (Some(m), Datum::Ellipsoid),
        };
        let origin = Some(Coordinates { lat_deg: location.lat_deg, lon_deg: location.lon_deg, height_m });
        Self { origin, datum, ..self }
    }

    /// This site, and for what it leaves open that of `base`.
    pub(super) fn over(self, base: Self) -> Self {
        let Self { origin, datum, .. } = if self.origin.is_some() { self } else { base };
        Self {
            origin,
            datum,
            bearing_deg: self.bearing_deg.or(base.bearing_deg),
            audience: self.audience.or(base.audience),
        }
    }

    /// A warning, if this site moves or turns a show away from its own location.
    pub(super) fn replaces(self, own: Option<Location>) -> Option<String> {
        let own @ Location { lat_deg, lon_deg, height, bearing_deg, .. } = own.filter(|own| !own.surveyed)?;
        let is_moved = self.origin.is_some() && self != self.moved_to(own);
        let is_turned = self.bearing_deg.zip(bearing_deg).is_some_and(|(set, own)| (set - own) % 360.0 != 0.0);
        let bearing = bearing_deg.map(|deg| format!(", bearing {deg}°")).unwrap_or_default();
        let what = match (is_moved, is_turned) {
            (true, true) => "site and bearing",
            (true, false) => "site",
            (false, true) => "bearing",
            (false, false) => return None,
        };
        Some(format!(
            "the file's own location ({lat_deg}, {lon_deg}, {height}{bearing}) is replaced by the {what} that you set"
        ))
    }

    pub(super) fn validate(&self) -> Result<(), SceneError> {
        if let Some(Coordinates { lat_deg, lon_deg, height_m }) = self.origin {
            Geodetic::new(lat_deg, lon_deg, height_m.unwrap_or(0.0))?;
        }
        if self.audience.is_some_and(|place| !place.abs().cmple(DVec3::splat(MAX_COORDINATE_M / 4.0)).all()) {
            return Err(SceneError::Setting(
                "the audience needs a finite place near the show: x, y and z in metres".into(),
            ));
        }
        match self.bearing_deg.filter(|bearing_deg| !(-360.0..=360.0).contains(bearing_deg)) {
            Some(bad) => Err(SceneError::Setting(format!("the bearing must be from -360 to 360 degrees, not {bad}"))),
            None => Ok(()),
        }
    }

    /// Blocks while terrain is read.
    pub(super) fn frames(
        &self,
        show: Option<&Show>,
        terrain: Option<&Terrain>,
        warnings: &mut Vec<String>,
    ) -> Result<Frames, SceneError> {
        let terrain_m =
            |lat_deg, lon_deg| terrain.map_or(Ok(None), |terrain| terrain.height_above_sea_m(lat_deg, lon_deg));
        // A frame, and whether its height is known. `level_m` is the ground above sea level where no terrain says.
        let mut frame = |lat_deg, lon_deg, height: Height, level_m: Option<f64>| {
            let is_on_ground = matches!(height, Height::AboveGround(_));
            let ground_m = if is_on_ground { terrain_m(lat_deg, lon_deg)? } else { Some(0.0) };
            if ground_m.is_none() && terrain.is_some() {
                warnings.push(format!("the terrain has no data at {lat_deg}, {lon_deg}"));
            }
            let ground_m = ground_m.or(level_m.filter(|_| terrain.is_none()));
            let height_m = height.above_ellipsoid_m(lat_deg, lon_deg, ground_m.unwrap_or(0.0));
            Ok::<_, SceneError>((SiteFrame::new(Geodetic::new(lat_deg, lon_deg, height_m)?), ground_m.is_some()))
        };
        let location = show.and_then(|show| show.location);
        let survey = location.filter(|location| location.surveyed);
        let (site, has_height) = match (self.origin, location) {
            (Some(Coordinates { lat_deg, lon_deg, height_m }), _) => {
                let height = match (height_m, self.datum) {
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
        let moved =
            survey.filter(|_| self.origin.is_some()).map(|own| frame(own.lat_deg, own.lon_deg, own.height, level_m));
        let moved = moved.transpose()?;
        let (own, has_height) = moved.unwrap_or((site, has_height));

        let typed_m = level_m.filter(|_| self.origin.is_some_and(|origin| origin.height_m.is_some()));
        let ground_m = match show.is_some_and(|show| show.ground_is_unknown) {
            true => terrain_m(own.origin().lat_deg, own.origin().lon_deg).map(|m| typed_m.or(m))?,
            false => None,
        };
        let log_ground_m = ground_m.map(|ground_m| ground_m - own.origin().above_sea_m());
        Ok(Frames { site, survey: moved.map(|moved| moved.0), has_height, log_ground_m })
    }
}

fn write_origin<S: Serializer>(origin: &Option<Coordinates>, to: S) -> Result<S::Ok, S::Error> {
    origin.map(|origin| origin.to_string()).serialize(to)
}

fn read_origin<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Coordinates>, D::Error> {
    let text = match toml::Value::deserialize(from)? {
        toml::Value::String(text) => text,
        toml::Value::Array(numbers) => numbers.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "),
        other => other.to_string(),
    };
    text.parse().map(Some).map_err(de::Error::custom)
}

fn read_bearing<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
    let bearing_deg = Some(f64::deserialize(from)?);
    Site { bearing_deg, ..Site::default() }.validate().map(|()| bearing_deg).map_err(de::Error::custom)
}
