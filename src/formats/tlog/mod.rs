//! MAVLink telemetry logs: frames, each after its Unix time in big-endian microseconds.

mod frame;
mod home;
mod system;

use std::collections::BTreeMap;
use std::io::Read;

pub(crate) use frame::Frame;
pub(crate) use system::{News, System};

use self::system::Fix;
use super::FormatError;
use super::log::clocks::{self, Alignment, Stamp};
use super::log::doubts::GIVE_ITS_LOG;
use super::log::samples::{self, PackedPoint, TimeSeries, Vehicle};
use super::log::unplaced::{Log, Space};
use super::source::Entry;
use crate::MAX_DRONES;
use crate::job::Progress;
use crate::show::{Doubt, PackedQuat};

const TIME_LEN: usize = 8;
const BLOCK_LEN: usize = 1 << 20;
/// One record, and enough of the next to tell that it is one.
const LOOKAHEAD: usize = 2 * TIME_LEN + Frame::MAX_LEN + 1;

/// One system of the log.
#[derive(Default)]
struct Sender {
    system: System,
    fixes: Vec<(Stamp, Fix)>,
    rotations: Vec<(Stamp, PackedQuat)>,
}

pub(super) fn read(entry: &Entry, max_gap_s: Option<f64>, progress: &Progress) -> Result<Log, FormatError> {
    let mut senders = BTreeMap::<u32, Sender>::new();
    let (mut record_count, mut unreadable) = (0u64, 0u64);
    entry.stream(|stream| {
        let (mut bytes, mut last_s, mut at_end) = (Vec::new(), None, false);
        while !at_end {
            let added = stream.take(BLOCK_LEN as u64).read_to_end(&mut bytes)?;
            progress.advance(added as u64)?;
            at_end = added < BLOCK_LEN;
            let mut at = 0;
            while at + if at_end { 0 } else { LOOKAHEAD } < bytes.len() {
                if let Some((time_s, frame)) = record(&bytes[at..], last_s) {
                    if frame.is_checked() {
                        senders.entry(frame.system).or_default().hear(&frame, time_s);
                        record_count += 1;
                    }
                    (at, last_s) = (at + TIME_LEN + frame.len, Some(time_s));
                } else {
                    (at, unreadable) = (at + 1, unreadable + 1);
                }
            }
            if record_count == 0 && (at_end || unreadable > BLOCK_LEN as u64) {
                return Err(FormatError::invalid("not a MAVLink telemetry log: found no timed heartbeat or position"));
            }
            FormatError::check_limit(senders.len(), MAX_DRONES, "vehicles")?;
            bytes.drain(..at);
        }
        Ok(())
    })?;

    let alignment = senders.values_mut().map(Sender::align).fold(Alignment::default(), Alignment::and);
    let fixes = senders.values().flat_map(|sender| &sender.fixes);
    let lowest_m = fixes.map(|(_, fix)| fix.place.height_m).fold(f64::INFINITY, f64::min);
    let ground_m = senders.values().filter_map(Sender::home_m).reduce(f64::min);
    let no_fix = senders.iter().find(|(_, sender)| sender.system.is_vehicle && sender.fixes.is_empty());
    let no_fix =
        no_fix.map(|(id, _)| Doubt::new(format!("Vehicle {id} has a heartbeat, but no position."), GIVE_ITS_LOG));
    // More than a few records: all those of one vehicle may be among them.
    let damage = (unreadable > (entry.size() / 20).max(2 * LOOKAHEAD as u64)).then(|| {
        let cause = format!("{unreadable} bytes cannot be read, and may hold a vehicle.");
        Doubt::new(cause, "Use an undamaged copy of the log.")
    });
    let mut vehicles: Vec<_> = senders.into_iter().map(|(id, sender)| sender.into_vehicle(id)).collect();
    let doubts = [samples::tidy(&mut vehicles).1, no_fix, damage, alignment.doubt()].into_iter().flatten().collect();
    let mut log = Log { ground_m, doubts, ..Log::sampled(vehicles, Space::Earth, lowest_m, max_gap_s) };
    if log.starts.is_empty() {
        log.skipped.push("it has no GLOBAL_POSITION_INT with a fix".into());
    }
    log.skipped.extend((unreadable > 0).then(|| format!("skipped bytes that are damaged or cut short: {unreadable}")));
    Ok(log)
}

/// The record that `bytes` starts with. After damage, this is tried at every byte.
fn record(bytes: &[u8], last_s: Option<f64>) -> Option<(f64, Frame)> {
    /// The start of the year 2200.
    const LATEST_S: f64 = 7_258_118_400.0;
    const MAX_STEP_S: f64 = 3600.0;
    let timed = |bytes: &[u8]| {
        let (time, frame) = bytes.split_first_chunk::<TIME_LEN>()?;
        let time_s = u64::from_be_bytes(*time) as f64 / 1e6;
        (Frame::can_start_with(*frame.first()?) && time_s < LATEST_S).then_some(time_s)
    };
    let time_s = timed(bytes)?;
    let frame = Frame::parse(&bytes[TIME_LEN..])?;
    let rest = &bytes[TIME_LEN + frame.len..];
    // No checksum covers the time, so a neighbour must agree with it.
    let agrees = |other_s: f64| (other_s - time_s).abs() < MAX_STEP_S;
    let stands_alone = frame.is_checked() || rest.len() <= TIME_LEN;
    (timed(rest).is_some_and(agrees) || (stands_alone && last_s.is_none_or(agrees))).then_some((time_s, frame))
}

impl Sender {
    fn hear(&mut self, frame: &Frame, time_s: f64) {
        let stamp = Stamp { time_s, own_s: frame.boot_s() };
        match self.system.hear(frame, time_s) {
            Some(News::Fix(fix)) => {
                self.rotations.extend(fix.rotation.map(|rotation| (stamp, rotation.into())));
                self.fixes.push((stamp, fix));
            }
            Some(News::Rotation(rotation)) => self.rotations.push((stamp, rotation.into())),
            Some(News::NotAVehicle) => (self.fixes, self.rotations) = Default::default(),
            Some(News::Battery(_)) | None => {}
        }
    }

    /// Corrects its times, and its altitudes from before it had a home.
    fn align(&mut self) -> Alignment {
        clocks::boots(&mut self.fixes, 0.0).into_iter().for_each(home::lift_to_home);
        clocks::align(&mut self.rotations, 0.0);
        clocks::align(&mut self.fixes, 0.0)
    }

    /// Home's height above the ellipsoid when the vehicle was furthest above it. At first home is not yet settled.
    fn home_m(&self) -> Option<f64> {
        let fixes = self.fixes.iter().rev().map(|(_, fix)| fix).filter(|fix| fix.above_home_m > 0.0);
        let summit = fixes.max_by(|a, b| a.above_home_m.total_cmp(&b.above_home_m))?;
        Some(summit.place.height_m - summit.above_home_m)
    }

    fn into_vehicle(self, id: u32) -> Vehicle {
        let positions = self.fixes.iter().map(|(stamp, fix)| (stamp.time_s, PackedPoint::new(fix.place.to_ecef())));
        Vehicle {
            name: id.to_string().into(),
            positions: TimeSeries(positions.collect()),
            rotations: TimeSeries(self.rotations.iter().map(|&(stamp, rotation)| (stamp.time_s, rotation)).collect()),
            ..Vehicle::default()
        }
    }
}
