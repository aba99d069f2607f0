//! The unit of times that are bare numbers.

use super::samples::{Vehicle, median, time_range};
use super::units::{MICROSECONDS, MILLISECONDS, NANOSECONDS, SECONDS, Unit};
use crate::formats::FormatError;
use crate::job::Setting;

/// Whether seconds are a Unix time of the years 2000 to 2100.
pub(super) fn is_unix_time(time_s: f64) -> bool {
    (9.46e8..4.1e9).contains(&time_s)
}

/// The unit in which times from `first` on are Unix times.
pub(super) fn unix_unit(first: f64, usual_step: f64) -> Option<Unit> {
    // Microseconds since boot pass through the range of Unix seconds too, but in far longer steps.
    let as_unix = |unit: &Unit| is_unix_time(first * unit.factor) && usual_step * unit.factor < 1000.0;
    [SECONDS, MILLISECONDS, MICROSECONDS, NANOSECONDS].into_iter().find(as_unix)
}

/// The only unit in which the times of sorted vehicles make sense.
pub(super) fn infer(vehicles: &[Vehicle]) -> Result<Unit, FormatError> {
    const SPEED_OF_SOUND: f64 = 340.0;
    let (first, last) = time_range(vehicles);
    let some_vehicles = vehicles.iter().step_by(vehicles.len() / 100 + 1);
    let steps: Vec<_> = some_vehicles.flat_map(Vehicle::some_steps).filter(|step| step.0 > 0.0).collect();
    let usual = median(steps.iter().map(|step| step.0)).unwrap_or_default();

    if let Some(unit) = unix_unit(first, usual) {
        return Ok(unit);
    }
    // As days since 1900 these are the years 2000 to 2100; as seconds, over 1,000 positions a second.
    if (36_526.0..73_050.0).contains(&first) && usual > 0.0 && usual < 9e-4 {
        let why = format!(
            "times such as {first} look like a spreadsheet's day numbers; save them as dates, or give their unit as s"
        );
        return Err(FormatError::needs(&[Setting::TimeUnit], why));
    }
    let whole = steps.iter().all(|step| step.0.fract() == 0.0);
    let could_be_ms = usual >= 20.0 || (whole && usual >= 2.0 && last - first >= 1000.0);
    let pace = median(steps.iter().filter(|step| step.1 > 0.0).map(|step| step.1 / step.0)).unwrap_or_default();
    if could_be_ms && pace / MILLISECONDS.factor <= SPEED_OF_SOUND {
        let why = format!(
            "times run from {first} in steps of {usual}, which could be seconds or a smaller unit; \
             say which: s, ms, us or ns"
        );
        return Err(FormatError::needs(&[Setting::TimeUnit], why));
    }
    Ok(SECONDS)
}
