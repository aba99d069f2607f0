//! What logs leave open that could hide a violation. Each doubt keeps the check from passing them.

use glam::DVec3;

use super::LogOptions;
use super::clocks::{Alignment, Clock};
use super::unplaced::{Log, Space};
use crate::formats::source::Entry;
use crate::job::Setting;
use crate::show::Doubt;

pub(crate) const GIVE_ITS_LOG: &str = "Use a log that has its positions, or remove it if it did not fly.";

pub(super) fn of_datum(cause: String) -> Doubt {
    let remedy = "Say what the altitudes count from, or use logs that are all above sea level.";
    Doubt::new(cause, remedy).with_settings(&[Setting::LogDatum])
}

/// For positions that were dropped, as another of the same vehicle has their time.
pub(crate) fn of_conflicts(vehicle: &str, count: usize) -> Doubt {
    let cause = format!(
        "{vehicle:?} is in two places at one time, and only one of them is checked (positions left out: {count})."
    );
    let remedy = "Give each vehicle its own id and each position its own time, or name their columns.";
    Doubt::new(cause, remedy).with_settings(&[Setting::IdColumn, Setting::TimeColumn])
}

impl Alignment {
    pub(crate) fn doubt(&self) -> Option<Doubt> {
        let pace = self.odd_pace?;
        let cause =
            format!("A second of a vehicle's clock lasts {pace:.2} s on the recorder's, which gives the speeds.");
        let remedy = "Record a simulator in real time, or choose a table's clock.";
        Some(Doubt::new(cause, remedy).with_settings(&[Setting::TimeColumn]))
    }
}

/// The doubts of single files, one for each remedy, and then those about the files together.
pub(super) fn find(logs: &[(Entry, Log)], options: &LogOptions) -> Vec<Doubt> {
    let mut found: Vec<(Doubt, usize)> = Vec::new();
    for (entry, log) in logs {
        let empty = log.starts.is_empty().then(|| Doubt::new("No vehicle has a position.", GIVE_ITS_LOG));
        for doubt @ Doubt { cause, remedy, .. } in empty.iter().chain(&log.doubts) {
            match found.iter_mut().find(|(earlier, _)| earlier.remedy == *remedy) {
                Some((_, more)) => *more += 1,
                None => found.push((Doubt { cause: format!("{}: {cause}", name(entry)), ..doubt.clone() }, 0)),
            }
        }
    }
    let counted = found.into_iter().map(|(doubt, more)| match more {
        0 => doubt,
        _ => Doubt { cause: format!("{} More of this kind: {more}.", doubt.cause), ..doubt },
    });
    let logs: Vec<_> = logs.iter().filter(|(_, log)| !log.starts.is_empty()).collect();
    let mut doubts: Vec<_> = counted.collect();
    if logs.iter().map(|(_, log)| log.starts.len()).sum::<usize>() > 1 {
        let clocks = if options.shared_clock { None } else { of_clocks(&logs) };
        doubts.extend([clocks, of_heights(&logs, options), of_origins(&logs)].into_iter().flatten());
    }
    doubts
}

fn name(entry: &Entry) -> String {
    entry.name().escape_debug().to_string()
}

fn of_clocks(logs: &[&(Entry, Log)]) -> Option<Doubt> {
    let (first_entry, first) = logs.first()?;
    let pair = |entry| format!("{} and {}", name(first_entry), name(entry));
    let cause = logs.iter().find_map(|(entry, log)| match log.clock {
        Clock::EachVehicle => Some(format!("The times of {} may count from each vehicle's own start", name(entry))),
        _ if log.clock_slack_s > 1.0 => {
            Some(format!("The dates of {} are only true to {:.0} s", name(entry), log.clock_slack_s))
        }
        clock if clock != first.clock && clock.is_dated() && first.clock.is_dated() => {
            Some(format!("Only one of {} names its time zone", pair(entry)))
        }
        clock if clock != first.clock => Some(format!("{} do not count time from the same moment", pair(entry))),
        // Recorders that are started one by one do not begin and end on the very same reading.
        Clock::Elapsed if (log.start_s, log.end_s) != (first.start_s, first.end_s) => {
            Some(format!("{} have no dates, and may each count from their own start", pair(entry)))
        }
        _ => None,
    })?;
    let cause = format!("{cause}, so it is unknown which positions are of the same moment.");
    let remedy = "Use logs with dates and time zones, or say that they share a clock if their times match as they are.";
    Some(Doubt::new(cause, remedy).with_settings(&[Setting::SharedClock]))
}

fn of_heights(logs: &[&(Entry, Log)], options: &LogOptions) -> Option<Doubt> {
    /// Vehicles that start within this of each other take off from one field.
    const FIELD_M: f64 = 200.0;
    let (relative, log) = logs.iter().find(|(_, log)| log.space == Space::AboveGround)?;
    let relative = name(relative);
    let knows_ground = logs.iter().any(|(_, log)| log.ground_m.is_some());
    if let Some((other, _)) = logs.iter().find(|(_, log)| log.space == Space::Earth && !knows_ground) {
        let cause = format!("The heights of {relative} count from the ground, but those of {} do not.", name(other));
        return Some(of_datum(cause));
    }
    let up = log.starts[0].normalize();
    let is_elsewhere = |start: &DVec3| (*start - log.starts[0]).reject_from_normalized(up).length() > FIELD_M;
    let is_spread = options.log_datum.is_none() && logs.iter().flat_map(|(_, log)| &log.starts).any(is_elsewhere);
    let cause =
        format!("The heights of {relative} count from the ground, which may not be level between the vehicles.");
    let remedy = "Use altitudes above sea level, or say that they count from the ground if it is level.";
    is_spread.then(|| Doubt::new(cause, remedy).with_settings(&[Setting::LogDatum]))
}

fn of_origins(logs: &[&(Entry, Log)]) -> Option<Doubt> {
    /// No two vehicles fit this near to one point.
    const AT_ORIGIN_M: f64 = 0.05;
    let local = || logs.iter().filter(|(_, log)| log.space == Space::Local);
    let at_origin = local().flat_map(|(_, log)| &log.starts).filter(|start| start.length() < AT_ORIGIN_M);
    (at_origin.count() > 1 || local().any(|(_, log)| log.has_own_origins)).then(|| {
        let cause = "Each vehicle's metres count from its own start, so the distances between them are unknown.";
        Doubt::new(cause, "Use logs with latitude and longitude, or metres from one origin.")
    })
}
