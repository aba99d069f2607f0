//! Mends a vehicle's reports with what is known from all those between two of its reboots.

use super::system::Fix;

/// A step between two reports lasts at least this share of what the vehicle's own clock says. It is less than the
/// whole, since that clock dates the sending and not the measuring, and is rough itself.
const LEAST_SHARE_OF_STEP: f64 = 0.7;
/// No link holds a message for longer; a larger difference is one of the clocks being set.
const MAX_HELD_S: f64 = 30.0;

/// When a message arrived, and what the vehicle's clock read as it was sent.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stamp {
    pub time_s: f64,
    pub boot_s: f64,
}

/// Reports in the order of their arrival, split where the vehicle's clock starts again.
pub(super) fn boots<T>(reports: &mut [(Stamp, T)]) -> impl Iterator<Item = &mut [(Stamp, T)]> {
    reports.chunk_by_mut(|(before, _), (after, _)| before.boot_s <= after.boot_s)
}

/// Moves reports that a link held back, and then delivered in a bunch, towards when they were sent.
/// The others keep their time of arrival.
pub(super) fn spread<T>(boot: &mut [(Stamp, T)]) {
    let [(first, _), .., (last, _)] = boot else { return };
    // A simulator's clock may run faster than the recorder's.
    let pace = ((last.time_s - first.time_s) / (last.boot_s - first.boot_s)).clamp(0.0, 1.0);
    let mut later = *last;
    for (stamp, _) in boot.iter_mut().rev() {
        let step_s = LEAST_SHARE_OF_STEP * pace * (later.boot_s - stamp.boot_s);
        if step_s > 0.0 && (0.0..MAX_HELD_S).contains(&(stamp.time_s + step_s - later.time_s)) {
            stamp.time_s = later.time_s - step_s;
        }
        later = *stamp;
    }
}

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
