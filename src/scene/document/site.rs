use glam::DVec3;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::toml_file::is_default;
use crate::geodesy::{Coordinates, Geodetic, Height};
use crate::scene::error::SceneError;
use crate::show::Location;
use crate::swarm::MAX_COORDINATE_M;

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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Datum {
    /// Mean sea level (EGM96), as on maps.
    #[default]
    Sea,
    /// The WGS84 ellipsoid, as raw GPS heights are.
    Ellipsoid,
}

impl Site {
    /// The site at a file's or a live fleet's location.
    pub(in crate::scene) fn moved_to(self, location: Location) -> Self {
        let (height_m, datum) = match location.height {
            Height::AboveGround(_) => (None, Datum::Sea),
            Height::AboveSeaLevel(m) => (Some(m), Datum::Sea),
            Height::AboveEllipsoid(m) => (Some(m), Datum::Ellipsoid),
        };
        let origin = Some(Coordinates { lat_deg: location.lat_deg, lon_deg: location.lon_deg, height_m });
        Self { origin, datum, ..self }
    }

    /// This site, and for what it leaves open that of `base`.
    pub(in crate::scene) fn over(self, base: Self) -> Self {
        let Self { origin, datum, .. } = if self.origin.is_some() { self } else { base };
        Self {
            origin,
            datum,
            bearing_deg: self.bearing_deg.or(base.bearing_deg),
            audience: self.audience.or(base.audience),
        }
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
