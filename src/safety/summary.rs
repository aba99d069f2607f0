//! A report in words.

use std::fmt;

use super::wording::{counted, one_line};
use super::{CheckedSite, Kind, Limit, LimitSource, Peak, Report, Verdict};
use crate::show::Doubt;

/// How many violations of each kind the summary spells out.
const SHOWN: usize = 5;
const SHOWN_CLEARANCES: usize = 20;

/// One row of a report's overview: the worst value of one kind, or the clearance to one thing.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// What was measured.
    pub kind: Kind,
    /// The kind's label, with the name of the zone where there is one.
    pub label: String,
    /// The worst value.
    pub value: f64,
    /// Its limit.
    pub limit: Limit,
    /// The names of the drone or the pair.
    pub who: String,
    /// Show time.
    pub t: f64,
    /// How many break the limit, in words, such as "12 pairs"; `None` if it is kept.
    pub broken_by: Option<String>,
}

impl Report {
    /// Why a finding breaks no limit although its value, to three places, is past it.
    pub fn excuse(&self, finding: &Finding) -> Option<&'static str> {
        let over = finding.value - finding.limit.value;
        let is_past = if finding.kind.has_lower_limit() { -over } else { over } >= 0.0005;
        let cause = if self.doubts.is_empty() { "within the data's precision" } else { "imprecise or in doubt" };
        (is_past && finding.broken_by.is_none()).then_some(cause)
    }

    /// The worst value of each kind, then the tightest clearances of each kind, ready for a table.
    pub fn findings(&self) -> Vec<Finding> {
        let finding = |kind: Kind, value, who, t| {
            let broken_by = self.violation_counts.get(&kind).map(|&count| match kind {
                Kind::Separation | Kind::Contact if !self.counts_are_exact => format!("at least {count} pairs"),
                Kind::Separation | Kind::Contact => counted(count, "pair"),
                _ => counted(count, "drone"),
            });
            Finding { kind, label: kind.label().into(), value, limit: self.limits.on(kind), who, t, broken_by }
        };
        let closest = self.min_separation.iter().map(|c| finding(Kind::Separation, c.m, c.names.join(" and "), c.t));
        let contact = self.violations.iter().find(|violation| violation.kind == Kind::Contact);
        let contact = contact.map(|worst| (worst.value, &worst.names[..], worst.t));
        let contact = contact.or(self.min_contact.as_ref().map(|closest| (closest.m, &closest.names[..], closest.t)));
        let contact = contact.map(|(m, names, t)| finding(Kind::Contact, m, names.join(" and "), t));
        let peaks = [
            (Kind::Altitude, &self.max_altitude),
            (Kind::SpeedXy, &self.max_speed_xy),
            (Kind::SpeedUp, &self.max_speed_up),
            (Kind::SpeedDown, &self.max_speed_down),
            (Kind::AccelerationXy, &self.max_acceleration_xy),
            (Kind::AccelerationZ, &self.max_acceleration_z),
        ];
        let rarer = [(Kind::AccelerationUp, &self.max_acceleration_up), (Kind::YawRate, &self.max_yaw_rate)];
        let peaks = peaks.into_iter().chain(rarer.into_iter().filter_map(|(kind, peak)| Some((kind, peak.as_ref()?))));
        let peaks = peaks.map(|(kind, Peak { value, name, t, .. })| finding(kind, *value, name.clone(), *t));
        let by_kind = self.clearances.chunk_by(|a, b| a.kind == b.kind);
        let clearances = by_kind.flat_map(|all| all.iter().take(SHOWN_CLEARANCES)).map(|clearance| Finding {
            label: [clearance.kind.label(), clearance.zone.as_deref().unwrap_or("")].join(" ").trim().into(),
            broken_by: clearance.is_broken().then(|| counted(clearance.drones_past, "drone")),
            ..finding(clearance.kind, clearance.m, clearance.name.clone(), clearance.t)
        });
        closest.chain(contact).chain(peaks).chain(clearances).collect()
    }

    /// The outcome in a few words, such as "Passed", "Cannot tell" or "Failed: 12 violations".
    pub fn verdict(&self) -> String {
        let at_least = if self.counts_are_exact { "" } else { "at least " };
        match self.verdict {
            Verdict::Passed => "Passed".into(),
            Verdict::Unknown => "Cannot tell".into(),
            Verdict::Failed => {
                format!("Failed: {at_least}{}", counted(self.violation_counts.values().sum(), "violation"))
            }
        }
    }

    /// Why it does not pass, a line each: the worst violation of each kind, and what could not be judged.
    pub fn objections(&self) -> impl Iterator<Item = String> {
        let worst = self.violations.chunk_by(|a, b| a.kind == b.kind).map(|kind| kind[0].to_string());
        worst.chain(self.doubts.iter().map(|Doubt { cause, remedy, .. }| one_line(&format!("{cause} {remedy}"))))
    }

    /// The size of what was checked, such as "20 drones, 184.4 s".
    pub fn scope(&self) -> String {
        format!("{}, {:.1} s", counted(self.drone_count, "drone"), self.duration_s)
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match self.source {
            _ if self.value == 0.0 => "0".into(),
            LimitSource::Option => format!("{} (yours)", self.value),
            LimitSource::File => format!("{} (show's)", self.value),
            LimitSource::Default => format!("{} (default)", self.value),
        })
    }
}

impl CheckedSite {
    /// Its position, height and bearing in words.
    pub fn place(&self) -> String {
        let Self { lat, lon, above_sea_m, bearing_deg } = self;
        let height = above_sea_m.map_or("at an unknown height".into(), |m| format!("{m:.1} m above sea level"));
        let bearing = bearing_deg.map_or("the positions as measured".into(), |deg| format!("a bearing of {deg:.2}°"));
        format!("{lat:.7}, {lon:.7}, {height}, with {bearing}")
    }
}

impl fmt::Display for CheckedSite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Surroundings were checked at {}.", self.place())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let title = self.title.as_ref().map_or(String::new(), |title| format!("{}: ", one_line(title)));
        writeln!(f, "{title}{}", self.scope())?;
        self.site.iter().try_for_each(|site| writeln!(f, "{site}"))?;
        writeln!(f)?;
        let findings = self.findings();
        let width = findings.iter().map(|finding| finding.label.chars().count()).max().unwrap_or(0).min(40);
        writeln!(f, "      {:width$} {:>9}       {:14} Where", "", "Worst", "Limit")?;
        for finding in findings {
            let excuse = self.excuse(&finding);
            let Finding { kind, label, value, limit, who, t, broken_by } = finding;
            let (mark, label, who) =
                (if broken_by.is_some() { "FAIL" } else { "ok" }, one_line(&label), one_line(&who));
            write!(f, "{mark:5} {label:width$} {value:9.3} {:5} {limit:14} {who} at {t:.2} s", kind.unit())?;
            writeln!(f, "{}", broken_by.as_deref().or(excuse).map_or(String::new(), |remark| format!(" ({remark})")))?;
        }
        if !self.violations.is_empty() {
            writeln!(f, "\nWorst violations:")?;
        }
        for (kind, count) in &self.violation_counts {
            let mut worst = self.violations.iter().filter(|violation| violation.kind == *kind).take(SHOWN);
            worst.try_for_each(|violation| writeln!(f, "  {violation}"))?;
            if *count > SHOWN {
                writeln!(f, "  {}: {} more", kind.label(), count - SHOWN)?;
            }
        }
        writeln!(f, "\nLeft out:")?;
        self.left_out.iter().try_for_each(|note| writeln!(f, "  {}", one_line(note)))?;
        if !self.doubts.is_empty() {
            writeln!(f, "\nCould not be judged:")?;
        }
        self.doubts
            .iter()
            .try_for_each(|Doubt { cause, remedy, .. }| writeln!(f, "  {} {}", one_line(cause), one_line(remedy)))?;
        write!(f, "\n{}", self.verdict())
    }
}
