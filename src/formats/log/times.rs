//! Turns a table's times into seconds, with the help of a second clock where it has one.

use rayon::prelude::*;

use super::clocks::{self, Alignment, Clock, Stamp};
use super::columns::Columns;
use super::dates::DAY_S;
use super::samples::{TimeSeries, Vehicle, time_range};
use super::time_column::{Spelling, TimeColumn};
use super::time_unit::{self, is_unix_time};
use super::units::{MICROSECONDS, MILLISECONDS, NANOSECONDS, SECONDS, Unit};
use crate::formats::FormatError;
use crate::formats::table::{Chunk, Dialect};
use crate::job::{Setting, Warning, WarningKind};

/// Until it has a fix, a receiver writes 0, or the first days of Unix or GPS time: 1970 or 1980.
const BEFORE_FIX_S: f64 = 3.2e8;

/// A table's columns of times.
pub(super) struct Times<'a> {
    pub main: TimeColumn<'a>,
    /// Dates beside elapsed time, or the vehicle's own clock beside dates.
    pub second: Option<TimeColumn<'a>>,
    second_is_own: bool,
    /// The name of a column that looks like dates, for when none is read.
    unread_dates: Option<String>,
}

/// How the times were understood.
pub(super) struct Timing {
    pub clock: Clock,
    pub alignment: Alignment,
    pub assumed: Vec<Warning>,
}

impl<'a> Times<'a> {
    pub fn new(columns: &Columns, format: Option<&'a str>) -> Self {
        let main = TimeColumn::new(&columns.time, &columns.date, format);
        Self { main, second: None, second_is_own: false, unread_dates: None }
    }

    /// Settles the spellings and the second clock, if `chunk` has any time.
    pub fn learn(&mut self, columns: &Columns, dialect: &Dialect, chunk: &Chunk) {
        let format = self.main.format;
        let learnt = |column, format| {
            let mut times = TimeColumn::new(column, &columns.date, format);
            times.learn(dialect, chunk);
            times
        };
        self.main = learnt(&columns.time, format);
        let others = || columns.other_times.iter();
        let mut dates = others().filter(|column| column.may_be_dates()).map(|column| learnt(column, format));
        // A receiver writes 0 until it has a fix.
        let is_date = |times: &TimeColumn| match (times.spelling, times.first) {
            (Some(Spelling::Number), Some(0.0)) => times.column.has("utc unix"),
            (Some(Spelling::Number), Some(first)) => time_unit::unix_unit(first, 0.0).is_some(),
            (Some(Spelling::TimeOfDay), _) => false,
            (_, first) => first.is_some(),
        };
        let date = dates.clone().find(is_date);
        if self.main.first.is_none() && date.is_some() {
            // The pattern is that of the dates beside it.
            self.main = learnt(&columns.time, None);
        }
        let own = others().filter(|column| column.may_be_elapsed()).map(|column| learnt(column, None));
        let mut own = own.filter(|times| times.spelling == Some(Spelling::Number) && !is_date(times));
        let is_count = self.main.spelling == Some(Spelling::Number);
        let unread = dates.find(|times| match times.spelling {
            _ if is_date(times) => false,
            Some(Spelling::Number) => times.column.has("date datetime utc"),
            spelling => spelling.is_some(),
        });
        self.unread_dates = unread.map(|times| times.column.name);
        let own = if !is_count || is_date(&self.main) { own.next() } else { None };
        self.second_is_own = own.is_some();
        self.second = if is_count { own.or(date) } else { own };
    }

    pub fn to_seconds(&self, vehicles: &mut [Vehicle], columns: &Columns) -> Result<Timing, FormatError> {
        let (clock, assumed) = self.main_to_seconds(vehicles, columns)?;
        let mut timing = Timing { clock, alignment: Alignment::default(), assumed: vec![assumed] };
        let main_is_own = clock == Clock::Elapsed;
        // What turns the second clock into seconds. It helps only if one is the vehicle's own and the other shared.
        let factor = match (&self.second, main_is_own, self.second_is_own) {
            (Some(shared), true, false) => shared_factor(shared, vehicles),
            (Some(own), false, true) => {
                let by_pace = || unit_by_pace(vehicles, |shared_s, own| (shared_s, own));
                own.column.time_unit().or_else(by_pace).map(|unit| unit.factor)
            }
            _ => None,
        };
        let (Some(second), Some(factor)) = (&self.second, factor) else {
            return Ok(self.by_main_alone(timing, vehicles));
        };
        let (own, shared) = if main_is_own { (&self.main, second) } else { (second, &self.main) };
        let stamp = |&(main_s, second): &(f64, f64)| match main_is_own {
            true => Stamp {
                time_s: Some(second * factor).filter(|&at| at > BEFORE_FIX_S).unwrap_or(f64::NAN),
                own_s: main_s,
            },
            false => Stamp { time_s: main_s, own_s: second * factor },
        };
        let shared_s = || vehicles.iter().flat_map(|vehicle| &vehicle.second_times.0).map(|times| stamp(times).time_s);
        let is_arrival = own.column.counts_from_boot() && shared.spelling == Some(Spelling::Number);
        let is_cut_to = |tick_s: &f64| !is_arrival && shared_s().all(|at| at.is_nan() || at % tick_s == 0.0);
        let tick_s = [DAY_S, 60.0, 1.0].into_iter().find(is_cut_to).unwrap_or(0.0);
        // A day's date beside elapsed time is a label, and no clock.
        if tick_s == DAY_S && main_is_own {
            return Ok(self.by_main_alone(timing, vehicles));
        }
        let (own_name, shared_name) = (&own.column.name, &shared.column.name);
        let aligned = vehicles.par_iter_mut().map(|vehicle| {
            let stamps: Vec<_> = vehicle.second_times.0.iter().map(stamp).collect();
            if stamps.iter().all(|stamp| stamp.time_s.is_nan()) {
                return Err(FormatError::invalid(format!("no row of {:?} has a time in {shared_name}", vehicle.name)));
            }
            Ok(align(vehicle, stamps, tick_s))
        });
        for alignment in aligned.collect::<Vec<_>>() {
            timing.alignment = timing.alignment.and(alignment?);
        }
        if main_is_own {
            timing.clock = dated_clock(shared);
        }
        let text = format!("took the steps from {own_name:?} and the start from {shared_name:?}");
        timing.assumed.push(Warning::assumed(text, &[Setting::TimeColumn]));
        Ok(timing)
    }

    fn by_main_alone(&self, mut timing: Timing, vehicles: &mut [Vehicle]) -> Timing {
        if timing.clock == Clock::Elapsed && (self.main.column.counts_from_boot() || self.unread_dates.is_some()) {
            timing.clock = Clock::EachVehicle;
            if let Some(name) = &self.unread_dates {
                let text = format!("{name:?} is not read as dates; give their pattern");
                timing.assumed.push(Warning::assumed(text, &[Setting::TimeFormat]));
            }
        }
        vehicles.iter_mut().for_each(|vehicle| vehicle.second_times = TimeSeries::default());
        timing
    }

    fn main_to_seconds(&self, vehicles: &mut [Vehicle], columns: &Columns) -> Result<(Clock, Warning), FormatError> {
        let name = &self.main.column.name;
        vehicles.par_iter_mut().for_each(Vehicle::sort);
        Ok(match self.main.spelling {
            Some(Spelling::Date) => (
                dated_clock(&self.main),
                WarningKind::Assumed.of(format!("read {name:?} as dates, in UTC unless they have an offset")),
            ),
            Some(Spelling::TimeOfDay) => {
                let mut times = vehicles.iter().flat_map(|vehicle| &vehicle.positions.0).map(|sample| sample.0 / DAY_S);
                let (first_s, last_s) = time_range(vehicles);
                let spans_midnight = last_s - first_s > DAY_S / 2.0 && !times.any(|day| (0.4..0.6).contains(&day));
                if spans_midnight {
                    let unwrapped = |time_s| if time_s < DAY_S / 2.0 { time_s + DAY_S } else { time_s };
                    vehicles.iter_mut().for_each(|vehicle| vehicle.retime(unwrapped));
                }
                (Clock::TimeOfDay, WarningKind::Assumed.of(format!("read {name:?} as times of day")))
            }
            Some(Spelling::Number) | None => {
                let by_dates = || {
                    let (Some(dates), false) = (&self.second, self.second_is_own) else { return None };
                    let factor = shared_factor(dates, vehicles)?;
                    unit_by_pace(vehicles, |own, shared| (shared * factor, own))
                };
                let unit = columns.time_unit.or_else(by_dates).map_or_else(|| time_unit::infer(vehicles), Ok)?;
                if unit.factor != 1.0 {
                    vehicles.par_iter_mut().for_each(|vehicle| vehicle.retime(|time| time * unit.factor));
                }
                let (clock, kind) =
                    if is_unix_time(time_range(vehicles).0) { (Clock::Utc, "Unix ") } else { (Clock::Elapsed, "") };
                (clock, Warning::assumed(format!("read {name:?} as {kind}{}", unit.name()), &[Setting::TimeUnit]))
            }
        })
    }
}

fn dated_clock(times: &TimeColumn) -> Clock {
    if times.has_zone || times.spelling == Some(Spelling::Number) { Clock::Utc } else { Clock::Zoneless }
}

/// What turns the second column into Unix seconds, if it holds dates.
fn shared_factor(second: &TimeColumn, vehicles: &[Vehicle]) -> Option<f64> {
    let mut times = vehicles.iter().flat_map(|vehicle| &vehicle.second_times.0).map(|times| times.1);
    let first = times.find(|&at| at > BEFORE_FIX_S)?;
    match second.spelling? {
        Spelling::Number => time_unit::unix_unit(first, 0.0).map(|unit| unit.factor),
        _ => Some(1.0),
    }
}

/// The unit in which a counter runs as fast as the clock beside it. `split` is given a step of the main and of the
/// second column, and returns the clock's step in seconds and the counter's step.
fn unit_by_pace(vehicles: &[Vehicle], split: impl Fn(f64, f64) -> (f64, f64)) -> Option<Unit> {
    let pairs = vehicles.iter().take(100).flat_map(|vehicle| vehicle.second_times.0.windows(2));
    let steps = pairs.map(|pair| split(pair[1].0 - pair[0].0, pair[1].1 - pair[0].1));
    let forward = steps.filter(|step| step.0 >= 0.0 && step.1 >= 0.0);
    let (seconds, count) = forward.fold((0.0, 0.0), |sum, step| (sum.0 + step.0, sum.1 + step.1));
    let mut units = [SECONDS, MILLISECONDS, MICROSECONDS, NANOSECONDS].into_iter();
    units.find(|unit| (0.5..2.0).contains(&(count * unit.factor / seconds)))
}

/// Gives a vehicle the times of its aligned stamps, which are in the order of its positions.
fn align(vehicle: &mut Vehicle, mut stamps: Vec<Stamp>, tick_s: f64) -> Alignment {
    // A date that never advances is that of the start.
    if let [first, .., last] = stamps[..]
        && last.own_s - first.own_s > tick_s + 1.0
        && stamps.iter().all(|stamp| stamp.time_s == first.time_s)
    {
        stamps[1..].iter_mut().for_each(|stamp| stamp.time_s = f64::NAN);
    }
    let mut rows: Vec<_> =
        (0..stamps.len()).filter(|&row| (stamps[row].time_s + stamps[row].own_s).is_finite()).collect();
    rows.sort_by(|&a, &b| {
        stamps[a].time_s.total_cmp(&stamps[b].time_s).then(stamps[a].own_s.total_cmp(&stamps[b].own_s))
    });
    let mut reports: Vec<_> = rows.iter().map(|&row| (stamps[row], vehicle.positions.0[row].1)).collect();
    let alignment = clocks::align(&mut reports, tick_s);
    rows.into_iter().zip(reports).for_each(|(row, (stamp, _))| stamps[row] = stamp);
    // A row without a date goes by the last that has one, or else by the first.
    let mut dated = stamps.iter().copied().find(|stamp| !stamp.time_s.is_nan());
    let times_s = stamps.into_iter().map(|stamp| match dated {
        Some(dated) if stamp.time_s.is_nan() => dated.time_s + (stamp.own_s - dated.own_s),
        _ => dated.insert(stamp).time_s,
    });
    vehicle.set_times(&times_s.collect::<Vec<_>>());
    alignment
}
