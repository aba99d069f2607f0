use std::collections::BTreeMap;

use serde::Serialize;

use super::motion::{self, Motion};
use super::separation::Separation;
use super::violation::{Breach, Culprits};
use super::{Clearance, Clearances, Kind, Limits, Subject, Violation};
use crate::show::Attitude;

/// Only this many violations of each kind, the worst, are listed. [`Report::violation_counts`] counts all.
pub const MAX_LISTED_VIOLATIONS: usize = 1000;

/// The result of a check. It serialises as `check --json`, and displays as a summary.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    /// The show's title.
    pub title: Option<String>,
    /// How many drones were checked.
    pub drone_count: usize,
    /// When the last drone stops.
    pub duration_s: f64,
    /// Whether there is no violation.
    pub passed: bool,
    /// What was checked against.
    pub limits: Limits,
    /// The closest approach of two airborne drones; `None` if two never are at once.
    pub min_separation: Option<Closest>,
    /// The value of `max_altitude`.
    pub max_altitude_m: f64,
    /// The greatest height.
    pub max_altitude: Peak,
    /// The greatest horizontal speed.
    pub max_speed_xy: Peak,
    /// The fastest climb.
    pub max_speed_up: Peak,
    /// The fastest descent.
    pub max_speed_down: Peak,
    /// The greatest horizontal acceleration.
    pub max_acceleration_xy: Peak,
    /// The greatest vertical acceleration.
    pub max_acceleration_z: Peak,
    /// The fastest turn; `None` if no drone has a yaw program.
    pub max_yaw_rate: Option<Peak>,
    /// Where the show stood for its clearances; `None` if it was not checked against any surroundings.
    pub site: Option<CheckedSite>,
    /// What [`Report::with_clearances`] added.
    pub clearances: Vec<Clearance>,
    /// By kind, and the worst of each kind first. A drone or pair stands once for each kind.
    pub violations: Vec<Violation>,
    /// How many drones, pairs or zones break each limit that is broken.
    pub violation_counts: BTreeMap<Kind, usize>,
    /// False where counting stopped in a pile or at [`super::MAX_CLOSE_PAIRS`], so that there are at least as many pairs as counted.
    pub counts_are_exact: bool,
    /// What was not checked, or was assumed, one sentence each.
    pub left_out: Vec<String>,
    /// Values over time, for charts.
    #[serde(skip)]
    pub series: Vec<Series>,
}

/// The place at which zones, terrain and buildings were checked. It displays as a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CheckedSite {
    /// The site's latitude in degrees.
    pub lat: f64,
    /// Its longitude in degrees.
    pub lon: f64,
    /// Its height above sea level.
    pub above_sea_m: f64,
    /// The compass bearing of the show's +X axis; `None` for positions that were measured on Earth.
    pub bearing_deg: Option<f64>,
}

/// The closest approach.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Closest {
    /// Metres from centre to centre.
    pub m: f64,
    /// The ids, the lower first.
    pub pair: [usize; 2],
    /// Their names.
    pub names: [String; 2],
    /// Show time.
    pub t: f64,
}

/// The greatest value of one kind.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Peak {
    /// In the unit of its [`Kind`].
    pub value: f64,
    /// The drone's id.
    pub drone: usize,
    /// Its name.
    pub name: String,
    /// Show time.
    pub t: f64,
}

/// The worst value of one kind among all drones, over time.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    /// What was measured.
    pub kind: Kind,
    /// Evenly spaced times, each with the worst value around it; `None` where there was nothing to measure.
    pub points: Vec<(f64, Option<f64>)>,
}

const NO_ZONES: &str = "No fence or keep-out zone was given.";
const NO_TERRAIN: &str = "Terrain was not checked.";
const NO_BUILDINGS: &str = "Buildings were not checked.";

impl Report {
    /// Says first of all that there are zones, but that they wait for a site or a bearing.
    pub(crate) fn note_unchecked_zones(&mut self, lacking: &str) {
        self.left_out.retain(|note| note != NO_ZONES);
        self.left_out.insert(0, format!("The zones were not checked: set the {lacking} first."));
    }

    pub(super) fn new(subject: &Subject, motion: Motion, separation: Separation) -> Self {
        let Subject { show, limits, timeline, .. } = subject;
        let closest = separation.approaches.iter().flatten().min_by(|a, b| a.m.total_cmp(&b.m));
        let min_separation = closest.map(|closest| {
            let pair = closest.pair.map(|id| id as usize);
            Closest { m: closest.m, pair, names: pair.map(|id| show.name_of(id)), t: closest.t }
        });
        let [altitude, xy, up, down, across, vertical, max_yaw_rate] = motion
            .gauges
            .each_ref()
            .map(|gauge| gauge.peak.map(|(value, drone, t)| Peak { value, drone, name: show.name_of(drone), t }));
        // A show that only climbs has no descent, rather than a negative one.
        let size =
            |peak: Option<Peak>| peak.map_or_else(Peak::default, |peak| Peak { value: peak.value.max(0.0), ..peak });

        let times = || (0..timeline.bins).map(|bin| timeline.edge_s(bin) + 0.5 * timeline.bin_s());
        let distances = separation.approaches.iter().map(|approach| approach.map(|approach| approach.m));
        let mut series = vec![Series { kind: Kind::Separation, points: times().zip(distances).collect() }];
        series.extend(motion::KINDS.into_iter().zip(&motion.gauges).map(|(kind, gauge)| {
            let least = if kind == Kind::Altitude { f64::MIN } else { 0.0 };
            let values = gauge.series.iter().map(|value| value.is_finite().then_some(value.max(least)));
            Series { kind, points: times().zip(values).collect() }
        }));
        series.retain(|series| series.points.iter().any(|point| point.1.is_some()));

        let breaches = motion.breaches.into_iter().chain(separation.breaches).collect();
        let (violations, violation_counts) = list(subject, breaches);
        Self {
            title: show.title.clone(),
            drone_count: show.tracks.len(),
            duration_s: show.duration_s(),
            passed: violations.is_empty(),
            limits: *limits,
            min_separation,
            max_altitude_m: altitude.as_ref().map_or(0.0, |peak| peak.value),
            max_altitude: altitude.unwrap_or_default(),
            max_speed_xy: size(xy),
            max_speed_up: size(up),
            max_speed_down: size(down),
            max_acceleration_xy: size(across),
            max_acceleration_z: size(vertical),
            max_yaw_rate,
            site: None,
            clearances: Vec::new(),
            violations,
            violation_counts,
            counts_are_exact: !separation.is_crowded,
            left_out: left_out(subject, separation.is_crowded),
            series,
        }
    }

    /// A copy of this report with the clearances to the surroundings, and their violations, added.
    #[must_use]
    pub fn with_clearances(&self, clearances: &Clearances) -> Self {
        let mut report = self.clone();
        report.clearances.extend_from_slice(&clearances.clearances);
        for violation in &clearances.violations {
            let count = report.violation_counts.entry(violation.kind).or_default();
            *count += 1;
            report.violations.extend((*count <= MAX_LISTED_VIOLATIONS).then(|| violation.clone()));
        }
        report.passed = report.violations.is_empty();
        for clearance in &clearances.clearances {
            let now_checked = match clearance.kind {
                Kind::Terrain => NO_TERRAIN,
                Kind::Building => NO_BUILDINGS,
                _ => NO_ZONES,
            };
            report.left_out.retain(|note| note != now_checked);
        }
        report.left_out.extend_from_slice(&clearances.left_out);
        report
    }
}

fn list(subject: &Subject, mut breaches: Vec<(Culprits, Breach)>) -> (Vec<Violation>, BTreeMap<Kind, usize>) {
    breaches.sort_unstable_by(|(a, a_breach), (b, b_breach)| {
        a.0.cmp(&b.0).then(b_breach.badness.total_cmp(&a_breach.badness)).then(a.1.cmp(&b.1))
    });
    let kinds = || breaches.chunk_by(|a, b| a.0.0 == b.0.0);
    let violation = |&((kind, [a, b]), Breach { badness, t, from_s, to_s }): &(Culprits, Breach)| {
        let drones = if a == b { vec![a as usize] } else { vec![a as usize, b as usize] };
        let names = drones.iter().map(|&id| subject.show.name_of(id)).collect();
        let value = if kind.has_lower_limit() { -badness } else { badness };
        Violation { kind, drones, names, zone: None, value, limit: subject.limits.on(kind).value, t, from_s, to_s }
    };
    (
        kinds().flat_map(|kind| kind.iter().take(MAX_LISTED_VIOLATIONS)).map(violation).collect(),
        kinds().map(|kind| (kind[0].0.0, kind.len())).collect(),
    )
}

fn left_out(Subject { show, limits, vertical, .. }: &Subject, is_crowded: bool) -> Vec<String> {
    let (nav_m, contact_m) = (limits.min_nav_altitude_m.value, limits.contact_m.value);
    let mut notes = vec![
        format!("While either drone of a pair is under {nav_m} m, only contact ({contact_m} m) is reported."),
        "A single corner between two pieces of a path is not counted as an acceleration.".into(),
    ];
    if is_crowded {
        notes.push("Counting stopped among so many close pairs; there may be more, and closer.".into());
    }
    if show.tracks.iter().any(|track| track.path.absent_before || track.path.absent_after) {
        notes.push("A vehicle is not checked while it has no position.".into());
    }
    match vertical.unknown_grounds() {
        None => {}
        Some(0) => notes.push("Heights count from the ground where each vehicle took off or landed.".into()),
        Some(unknown) => notes.push(format!(
            "{unknown} of {} vehicles are not seen on the ground: they count as airborne throughout, and their \
             heights count from the site's level. Other heights count from where the vehicle took off or landed.",
            show.tracks.len()
        )),
    }
    if !show.tracks.iter().any(|track| matches!(track.attitude, Attitude::Yaw(_))) {
        notes.push("Yaw rate was not checked, as no drone has a yaw program.".into());
    }
    notes.extend([NO_ZONES, NO_TERRAIN, NO_BUILDINGS].map(String::from));
    notes.push("Wind, downwash, position error, batteries and pyrotechnics are never checked.".into());
    notes
}
