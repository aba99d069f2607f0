use std::collections::BTreeMap;

use serde::Serialize;

use super::motion::{self, Kinematics};
use super::separation::Separation;
use super::violation::{Approach, Breach, Culprits};
use super::{CheckedFile, CheckedSite, Clearance, Clearances, Kind, Limits, SiteMap, Subject, Violation, doubts};
use crate::job::Setting;
use crate::show::{Attitude, Basis, Doubt};

/// Only this many violations of each kind, the worst, are listed. [`Report::violation_counts`] counts all.
pub const MAX_LISTED_VIOLATIONS: usize = 1000;

/// What a check concludes, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// All that was asked was judged, and keeps its limit.
    Passed,
    /// No limit is known to be broken, but something could not be judged.
    Unknown,
    /// A limit is broken.
    Failed,
}

/// The result of a check. It serialises as `check --json`, and displays as a summary.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    /// The show's title.
    pub title: Option<String>,
    /// How many drones were checked.
    pub drone_count: usize,
    /// When the last drone stops.
    pub duration_s: f64,
    /// The conclusion.
    pub verdict: Verdict,
    /// Whether that is [`Verdict::Passed`].
    pub passed: bool,
    /// What could not be judged.
    pub doubts: Vec<Doubt>,
    /// What was checked against.
    pub limits: Limits,
    /// The closest approach of two drones that must keep apart; `None` if two never must.
    pub min_separation: Option<Closest>,
    /// That of two that are excused at take-off or landing, if it is under the least distance.
    pub min_contact: Option<Closest>,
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
    /// The greatest upward acceleration, where that has a limit of its own.
    pub max_acceleration_up: Option<Peak>,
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
    /// What was not asked for or is never checked, one sentence each.
    pub left_out: Vec<String>,
    /// Values over time, for charts.
    #[serde(skip)]
    pub series: Vec<Series>,
    /// The files that were checked, for a report that is handed on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<CheckedFile>,
    /// The site from above, for a report that is handed on.
    #[serde(skip)]
    pub map: Option<SiteMap>,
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
const NO_TERRAIN: &str = "No terrain was given.";
const NO_BUILDINGS: &str = "No buildings were given.";

impl Report {
    pub(super) fn new(subject: &Subject, motion: Kinematics, separation: Separation) -> Self {
        let Subject { show, limits, timeline, .. } = subject;
        let closest = separation.approaches.iter().flatten().min_by(|a, b| a.m.total_cmp(&b.m));
        let [min_separation, min_contact] = [closest.copied(), separation.excused].map(|closest| {
            let Approach { m, pair, t } = closest?;
            let pair = pair.map(|id| id as usize);
            Some(Closest { m, pair, names: pair.map(|id| show.name_of(id)), t })
        });
        let [altitude, xy, up, down, across, vertical, max_acceleration_up, max_yaw_rate] = motion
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

        let doubts = doubts::find(subject, &motion, &separation);
        let mut breaches: Vec<_> = motion.breaches.into_iter().chain(separation.breaches).collect();
        breaches.sort_unstable_by(|(a, a_breach), (b, b_breach)| {
            a.0.cmp(&b.0).then(b_breach.badness.total_cmp(&a_breach.badness)).then(a.1.cmp(&b.1))
        });
        let (violations, violation_counts) = list(subject, &breaches);
        let report = Self {
            title: show.title.clone(),
            drone_count: show.tracks.len(),
            duration_s: show.duration_s(),
            verdict: Verdict::Unknown,
            passed: false,
            doubts: Vec::new(),
            limits: *limits,
            min_separation,
            min_contact,
            max_altitude_m: altitude.as_ref().map_or(0.0, |peak| peak.value),
            max_altitude: altitude.unwrap_or_default(),
            max_speed_xy: size(xy),
            max_speed_up: size(up),
            max_speed_down: size(down),
            max_acceleration_xy: size(across),
            max_acceleration_z: size(vertical),
            max_acceleration_up: max_acceleration_up.map(|peak| size(Some(peak))),
            max_yaw_rate,
            site: None,
            clearances: Vec::new(),
            violations,
            violation_counts,
            counts_are_exact: !separation.is_crowded,
            left_out: left_out(subject, separation.is_crowded),
            series,
            files: Vec::new(),
            map: None,
        };
        report.with_doubts(doubts)
    }

    /// This report with more that could not be judged, and the verdict that follows.
    #[must_use]
    pub fn with_doubts(mut self, doubts: impl IntoIterator<Item = Doubt>) -> Self {
        self.doubts.extend(doubts);
        self.verdict = match (self.violations.is_empty(), self.doubts.is_empty()) {
            (false, _) => Verdict::Failed,
            (true, false) => Verdict::Unknown,
            (true, true) => Verdict::Passed,
        };
        self.passed = self.verdict == Verdict::Passed;
        self
    }

    /// The same report, with each remedy followed by where an interface has its settings. `hinted` joins the two.
    #[must_use]
    pub fn with_hints(mut self, hinted: impl Fn(&str, &[Setting]) -> String) -> Self {
        for doubt in self.doubts.iter_mut().filter(|doubt| !doubt.settings.is_empty()) {
            doubt.remedy = hinted(doubt.remedy.trim_end_matches('.'), doubt.settings) + ".";
        }
        self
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
        for kind in &clearances.asked {
            let (note, given) = match kind {
                Kind::Terrain => (NO_TERRAIN, Some(Setting::Terrain)),
                Kind::Building => (NO_BUILDINGS, None),
                Kind::Fence => (NO_ZONES, Some(Setting::Fence)),
                _ => (NO_ZONES, None),
            };
            report.left_out.retain(|other| other != note);
            report.doubts.retain(|doubt| given.is_none() || doubt.settled_by != given);
        }
        report.left_out.extend_from_slice(&clearances.left_out);
        report.site = clearances.site;
        report.with_doubts(clearances.doubts.iter().cloned())
    }
}

/// The worst of the sorted breaches as violations, and the count of all.
fn list(subject: &Subject, breaches: &[(Culprits, Breach)]) -> (Vec<Violation>, BTreeMap<Kind, usize>) {
    let kinds = || breaches.chunk_by(|a, b| a.0.0 == b.0.0);
    let violation = |&((kind, [a, b]), Breach { badness, t, from_s, to_s }): &(Culprits, Breach)| {
        let drones = if a == b { vec![a as usize] } else { vec![a as usize, b as usize] };
        let names = drones.iter().map(|&id| subject.show.name_of(id)).collect();
        let (value, limit) = (if kind.has_lower_limit() { -badness } else { badness }, subject.limits.on(kind).value);
        Violation { kind, drone_count: drones.len(), drones, names, zone: None, value, limit, t, from_s, to_s }
    };
    (
        kinds().flat_map(|kind| kind.iter().take(MAX_LISTED_VIOLATIONS)).map(violation).collect(),
        kinds().map(|kind| (kind[0].0.0, kind.len())).collect(),
    )
}

fn left_out(Subject { show, ground_m, .. }: &Subject, is_crowded: bool) -> Vec<String> {
    let mut notes = Vec::new();
    if is_crowded {
        notes.push("Counting stopped among so many close pairs; there may be more, and closer.".into());
    }
    if ground_m.is_none() {
        notes.push("No ground was given, so altitude counts from the log's lowest position.".into());
    }
    if show.basis == Basis::Log {
        notes.push("A log is checked only from its first position to its last, and not for its yaw rate.".into());
    } else if !show.tracks.iter().any(|track| matches!(track.attitude, Attitude::Yaw(_))) {
        notes.push("No drone has a yaw program, so there is no yaw rate.".into());
    }
    notes.extend([NO_ZONES, NO_TERRAIN, NO_BUILDINGS].map(String::from));
    notes.push("Wind, downwash, position error, batteries and pyrotechnics are never checked.".into());
    notes
}
