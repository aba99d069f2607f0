//! The safety limits in `settings.validation`.

use serde_json::Value;

use super::node::Fields;
use crate::formats::FormatError;
use crate::job::{Warning, WarningKind};
use crate::safety::Limits;
use crate::show::{Show, StatedLimits};

/// Each limit with its key, and the key's other spelling.
fn keyed(limits: &mut StatedLimits) -> [(&mut Option<f64>, &'static str, &'static str); 12] {
    [
        (&mut limits.min_distance_m, "minDistance", "min_distance"),
        (&mut limits.max_altitude_m, "maxAltitude", "max_altitude"),
        (&mut limits.max_speed_xy, "maxVelocityXY", "max_velocity_xy"),
        (&mut limits.max_speed_up, "maxVelocityZUp", "max_velocity_z_up"),
        (&mut limits.max_speed_down, "maxVelocityZ", "max_velocity_z"),
        (&mut limits.max_acceleration_xy, "maxAccelerationXY", "max_acceleration_xy"),
        (&mut limits.max_acceleration_z, "maxAccelerationZ", "max_acceleration_z"),
        (&mut limits.max_acceleration_up, "maxAccelerationZUp", "max_acceleration_z_up"),
        (&mut limits.max_yaw_rate, "maxYawRate", "max_yaw_rate"),
        (&mut limits.min_nav_altitude_m, "minNavAltitude", "min_nav_altitude"),
        // Skybrush has no keys for these, and passes over those that it does not know.
        (&mut limits.contact_m, "minContactDistance", "min_contact_distance"),
        (&mut limits.margin_m, "minZoneDistance", "min_zone_distance"),
    ]
}

pub(super) fn read(validation: &Fields, warnings: &mut Vec<Warning>) -> Result<StatedLimits, FormatError> {
    let mut limits = StatedLimits::default();
    for (limit, key, other_spelling) in keyed(&mut limits) {
        let value: Option<f64> = validation.parse(key)?.or(validation.parse(other_spelling)?);
        *limit = value
            .filter(|&value| value > 0.0 || (value == 0.0 && ["minNavAltitude", "minZoneDistance"].contains(&key)));
        if let (Some(value), None) = (value, limit) {
            warnings.push(WarningKind::Assumed.of(format!("the limit {key} is {value}, so the default is used")));
        }
    }
    limits.max_speed_up = limits.max_speed_up.or(limits.max_speed_down);
    Ok(limits)
}

/// The members to lay over a file's own. Nulls remove the limits that the show does not state, and other spellings.
pub(super) fn write(show: &Show) -> Result<Value, FormatError> {
    let in_force = Limits::of(show, &Default::default()).map_err(FormatError::invalid)?;
    let mut limits = show.limits;
    // Left out, the limit on climbing would be read as that on descent.
    limits.max_speed_up = limits.max_speed_up.or(limits.max_speed_down.and(Some(in_force.max_speed_up.value)));
    let members =
        keyed(&mut limits).map(|(limit, key, other)| [(key, limit.filter(|&value| value >= 0.0)), (other, None)]);
    Ok(members.into_iter().flatten().collect())
}
