//! Altitudes from before an autopilot has a home.

use super::system::Fix;
use crate::formats::log::clocks::Stamp;

/// Until it has a home, an autopilot may give its height above the start as its altitude, and would then seem to
/// leap from the sea. Those positions are raised to meet the first that has a home.
pub(super) fn lift_to_home(boot: &mut [(Stamp, Fix)]) {
    let Some(settled) = boot.iter().position(|(_, fix)| fix.home_above_sea_m != 0.0) else { return };
    let (early, [(_, first), ..]) = boot.split_at_mut(settled) else { return };
    let step_m = early.last().map_or(0.0, |(_, last)| first.place.height_m - last.place.height_m);
    // Where the altitude itself does not step, it was right, and only home has moved.
    if step_m.abs() > first.home_above_sea_m.abs() / 2.0 {
        early.iter_mut().for_each(|(_, fix)| fix.place.height_m += step_m);
    }
}
