//! Puts logs that have been read on one timeline and in one frame.

use std::collections::{HashMap, HashSet};

use glam::{DMat3, DVec3, Quat};

use super::clocks::Clock;
use super::{LogOptions, doubts};
use crate::MAX_DRONES;
use crate::formats::FormatError;
use crate::formats::source::Entry;
use crate::geodesy::{Geodetic, Height, SiteFrame, geoid_height_m};
use crate::job::{Loaded, Progress};
use crate::show::{Basis, Doubt, Location, Show, Track};

const MAX_WARNINGS: usize = 20;

/// What a log's positions are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    /// Earth-centred metres.
    Earth,
    /// Earth-centred metres as if the ground were at sea level.
    AboveGround,
    /// Metres east, north and up of a place that the log does not give.
    Local,
}

/// One file, read but not yet placed: its tracks depend on the other files.
pub(crate) struct Log {
    pub space: Space,
    /// Whether each vehicle's local metres count from its own start.
    pub has_own_origins: bool,
    pub clock: Clock,
    /// By how much its times may be off, as its dates are rounded.
    pub clock_slack_s: f64,
    pub start_s: f64,
    pub end_s: f64,
    /// Where each vehicle is first seen.
    pub starts: Vec<DVec3>,
    /// Above the ellipsoid.
    pub lowest_m: f64,
    /// The ground's height above the ellipsoid, where the log states it.
    pub ground_m: Option<f64>,
    pub title: Option<String>,
    /// What was assumed. Files that agree share one line.
    pub assumed: Vec<String>,
    /// What was left out of this file.
    pub skipped: Vec<String>,
    /// What could hide a violation in this file.
    pub doubts: Vec<Doubt>,
    pub tracks: Box<MakeTracks>,
}

impl Log {
    /// A log in Unix seconds, with no vehicles yet and nothing to remark.
    pub fn new(space: Space, tracks: Box<MakeTracks>) -> Self {
        Self {
            space,
            has_own_origins: false,
            clock: Clock::Utc,
            clock_slack_s: 0.0,
            start_s: 0.0,
            end_s: 0.0,
            starts: Vec::new(),
            lowest_m: f64::INFINITY,
            ground_m: None,
            title: None,
            assumed: Vec::new(),
            skipped: Vec::new(),
            doubts: Vec::new(),
            tracks,
        }
    }
}

/// Makes a log's tracks, and counts a step of progress for each vehicle.
pub(crate) type MakeTracks = dyn FnOnce(&Stage, &Progress) -> Result<Vec<Track>, FormatError> + Send;

/// The show's time and axes, as one log sees them. The show's +X is north.
pub(crate) struct Stage {
    /// The log's time at show time 0.
    zero_s: f64,
    /// The show time at which the last log ends.
    pub end_s: f64,
    /// `None` for local logs.
    pub site: Option<SiteFrame>,
    /// How far the log's heights are raised.
    lift_m: f64,
}

/// Turns east, north and up into the show's axes.
pub(crate) const SHOW_FROM_ENU: DMat3 = DMat3::from_cols(DVec3::NEG_Y, DVec3::X, DVec3::Z);

impl Stage {
    /// Show time, to the microsecond: Unix seconds are not exact, and a sample at 10 s must be at 10 s.
    #[inline]
    pub fn time_s(&self, logged_s: f64) -> f64 {
        // A sum of this size has no room for a fraction. `round` would be a call for each sample.
        const ROUNDER: f64 = (3u64 << 51) as f64;
        ((logged_s - self.zero_s) * 1e6 + ROUNDER - ROUNDER) / 1e6
    }

    /// A logged position in metres east, north and up of the show's origin.
    #[inline]
    pub fn enu(&self, logged: DVec3) -> DVec3 {
        let Some(site) = &self.site else { return logged };
        site.enu_from_ecef(if self.lift_m == 0.0 { logged } else { self.lifted(logged) })
    }

    // Inlined, this is computed for every sample before the test that makes it rare.
    #[cold]
    #[inline(never)]
    fn lifted(&self, ecef: DVec3) -> DVec3 {
        let lift = |place: Geodetic| Geodetic { height_m: place.height_m + self.lift_m, ..place }.to_ecef();
        Geodetic::from_ecef(ecef).map_or(ecef, lift)
    }

    /// Turns the log's axes into the show's.
    pub fn show_from_logged(&self) -> Quat {
        let enu_from_logged = self.site.map_or(DMat3::IDENTITY, |site| site.ecef_from_enu_axes().transpose());
        Quat::from_mat3(&(SHOW_FROM_ENU * enu_from_logged).as_mat3())
    }
}

pub(super) fn assemble(
    mut logs: Vec<(Entry, Log)>,
    options: &LogOptions,
    progress: &Progress,
) -> Result<Loaded<Show>, FormatError> {
    let mut warnings = warnings_of(&logs);
    if logs.iter().all(|(_, log)| log.starts.is_empty()) {
        let Some((entry, log)) = logs.first() else { return Err(FormatError::invalid("there is no log to open")) };
        let why = log.skipped.first().map_or(String::new(), |skipped| format!("; {skipped}"));
        return Err(entry.blame(FormatError::invalid(format_args!("no vehicle has a position{why}"))));
    }
    let doubts = doubts::find(&logs, options);
    logs.retain(|(_, log)| !log.starts.is_empty());
    let all = || logs.iter().map(|(_, log)| log);
    let vehicle_count: usize = all().map(|log| log.starts.len()).sum();
    if vehicle_count > MAX_DRONES {
        return Err(logs[0].0.blame(FormatError::too_large("vehicles", MAX_DRONES as u64)));
    }
    let local = logs.iter().find(|(_, log)| log.space == Space::Local);
    if let (Some((entry, _)), true) = (local, all().any(|log| log.space != Space::Local)) {
        let why = "it has local metres, so it cannot be placed among logs with latitude and longitude";
        return Err(entry.blame(FormatError::invalid(why)));
    }

    let earliest = |dated| all().filter(|log| log.clock.is_dated() == dated).map(|log| log.start_s).reduce(f64::min);
    let (dated_zero_s, undated_zero_s) = (earliest(true), earliest(false));
    if dated_zero_s.is_some() && undated_zero_s.is_some() {
        warnings.push("some logs have no dates; they start together with the earliest that has".into());
    }
    let zero_s = |log: &Log| if log.clock.is_dated() { dated_zero_s } else { undated_zero_s }.unwrap_or_default();
    let end_s = all().map(|log| log.end_s - zero_s(log)).fold(0.0, f64::max);

    let mut show = Show {
        title: all().find_map(|log| log.title.clone()),
        start: dated_zero_s.and_then(|unix_s| jiff::Timestamp::from_microsecond((unix_s * 1e6).round() as i64).ok()),
        basis: Basis::Log,
        doubts,
        ..Show::default()
    };
    let (mut site, mut ground_above_sea_m) = (None, 0.0);
    if local.is_none() {
        let middle = middle(all().flat_map(|log| &log.starts));
        let sea_m = geoid_height_m(middle.lat_deg, middle.lon_deg);
        let stated_m = all().filter_map(|log| log.ground_m).reduce(f64::min);
        let lowest_m = all().filter(|log| log.space == Space::Earth).map(|log| log.lowest_m).reduce(f64::min);
        let ground_m = stated_m.or(lowest_m);
        show.ground_is_unknown = stated_m.is_none() && lowest_m.is_some();
        // No ground is below the deepest sea or above the highest mountain.
        ground_above_sea_m = ground_m.map_or(0.0, |ground_m| (ground_m - sea_m).clamp(-11_000.0, 9000.0));
        site = Some(SiteFrame::new(Geodetic { height_m: sea_m + ground_above_sea_m, ..middle }));
        show.location = Some(Location {
            lat_deg: middle.lat_deg,
            lon_deg: middle.lon_deg,
            height: ground_m.map_or(Height::AboveGround(0.0), |_| Height::AboveSeaLevel(ground_above_sea_m)),
            bearing_deg: Some(0.0),
            surveyed: true,
        });
    }

    progress.begin("Placing", vehicle_count as u64);
    let mut files = Vec::with_capacity(logs.len());
    for (entry, log) in logs {
        let lift_m = if log.space == Space::AboveGround { ground_above_sea_m } else { 0.0 };
        let stage = Stage { zero_s: zero_s(&log), end_s: (end_s * 1e6).round() / 1e6, site, lift_m };
        let tracks = (log.tracks)(&stage, progress).map_err(|error| entry.blame(error))?;
        files.push((entry, tracks));
    }
    show.tracks = named_apart(files);
    if let Some(index) = show.tracks.iter().position(|track| track.path.key_count() == 0) {
        let cause = format!("{:?} has no position while it is available.", show.name_of(index));
        show.doubts.push(Doubt::new(cause, doubts::GIVE_ITS_LOG));
    }
    Ok(Loaded { value: show, warnings })
}

fn warnings_of(logs: &[(Entry, Log)]) -> Vec<String> {
    let mut seen = HashSet::new();
    let assumed = logs.iter().flat_map(|(_, log)| &log.assumed).filter(|line| seen.insert(*line)).cloned();
    let skipped = logs.iter().flat_map(|(entry, log)| {
        let empty = log.starts.is_empty().then_some("no vehicle has a position");
        let lines = log.skipped.iter().map(String::as_str).chain(empty);
        lines.map(|line| format!("{}: {line}", entry.name().escape_debug()))
    });
    let mut warnings: Vec<_> = assumed.chain(skipped).collect();
    if warnings.len() > MAX_WARNINGS {
        let more = warnings.drain(MAX_WARNINGS - 1..).count();
        warnings.push(format!("and {more} more warnings"));
    }
    warnings
}

/// The place of the point nearest to the mean. The mean itself may be at sea, or deep inside the Earth.
fn middle<'a>(points: impl Iterator<Item = &'a DVec3> + Clone) -> Geodetic {
    let mean = points.clone().sum::<DVec3>() / points.clone().count() as f64;
    let nearest = points.min_by(|a, b| a.distance_squared(mean).total_cmp(&b.distance_squared(mean)));
    nearest.and_then(|&ecef| Geodetic::from_ecef(ecef)).unwrap_or_default()
}

/// Every track, with its file's name in front where two files use the same name.
fn named_apart(mut files: Vec<(Entry, Vec<Track>)>) -> Vec<Track> {
    if files.len() == 1 {
        return files.remove(0).1;
    }
    let mut last_file_of = HashMap::new();
    let mut shared = HashSet::new();
    for (file, (_, tracks)) in files.iter().enumerate() {
        let names = tracks.iter().filter_map(|track| track.name.as_ref());
        shared.extend(names.filter(|name| last_file_of.insert(*name, file).is_some_and(|last| last != file)).cloned());
    }
    for (entry, tracks) in &mut files {
        for name in tracks.iter_mut().filter_map(|track| track.name.as_mut()).filter(|name| shared.contains(*name)) {
            *name =
                if **name == *entry.stem() { entry.name().into() } else { format!("{}/{name}", entry.stem()).into() };
        }
    }
    files.into_iter().flat_map(|(_, tracks)| tracks).collect()
}
