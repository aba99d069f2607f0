//! What a show file's numbers may be.

use glam::DVec3;

use super::FormatError;

/// The farthest that a point of a show file may be from its origin, along any axis.
pub const MAX_COORDINATE_M: f64 = 1e8;
/// The latest time in a show file: about 115 days.
const MAX_SHOW_S: f64 = 1e7;

pub(super) fn checked_point(point: DVec3) -> Result<DVec3, FormatError> {
    let is_near = point.abs().cmple(DVec3::splat(MAX_COORDINATE_M)).all();
    is_near.then_some(point).ok_or_else(|| FormatError::too_large("metres from the origin", MAX_COORDINATE_M as u64))
}

pub(super) fn checked_time(time_s: f64) -> Result<f64, FormatError> {
    let is_soon = time_s.abs() <= MAX_SHOW_S;
    is_soon.then_some(time_s).ok_or_else(|| FormatError::too_large("seconds of show time", MAX_SHOW_S as u64))
}

/// To the tenth of a millimetre that files are written with.
pub(super) fn rounded(point: DVec3) -> DVec3 {
    (point * 1e4).round() / 1e4 + 0.0
}
