//! Places on the WGS84 ellipsoid, in f64: geodetic, Earth-centred (ECEF) and local east-north-up (ENU).
//!
//! ```
//! use geoswarm::geodesy::{Geodetic, SiteFrame};
//! use glam::DVec3;
//!
//! let site = SiteFrame::new(Geodetic::new(47.2602, 11.3440, 630.0)?);
//! let above = site.geodetic_from_enu(DVec3::new(0.0, 0.0, 100.0)).unwrap();
//! assert!((above.height_m - 730.0).abs() < 1e-6);
//! # Ok::<(), geoswarm::geodesy::GeodesyError>(())
//! ```

mod coordinates;
mod ellipsoid;
mod geoid;
mod ground;
mod ray;
mod site_frame;
mod sun;

pub use coordinates::{Coordinates, CoordinatesError};
pub use ellipsoid::{EQUATORIAL_RADIUS_M, GeodesyError, Geodetic, POLAR_RADIUS_M};
pub(crate) use geoid::GeoidCell;
pub use geoid::{Height, geoid_height_m};
pub use ground::{Ground, GroundRange};
pub use ray::EcefRay;
pub use site_frame::SiteFrame;
pub use sun::sun_direction_enu;
