//! The safety report as one HTML page, which needs no script, font or picture from anywhere else.

mod chart;
mod map;

use std::fmt;
use std::io::{self, Write as _};
use std::path::Path;

use crate::files::{OutputKind, write_whole};
use crate::safety::{CheckedFile, Finding, Kind, Limit, LimitSource, Report, Series, Verdict, Violation, one_line};
use crate::show::Doubt;
use map::MapFigure;

/// How many violations of each kind the page lists.
const LISTED: usize = 50;

/// The page for a report. `subject`, such as the file's name, heads it where the show has no title.
pub fn report_html(report: &Report, subject: &str) -> String {
    fmt::from_fn(|f| page(f, report, subject)).to_string()
}

/// Writes [`report_html`] to an `.html` or `.htm` file, whole or not at all.
pub fn save_report(report: &Report, subject: &str, path: &Path) -> io::Result<()> {
    OutputKind::Report.check_name(path)?;
    write_whole(path, |file| file.write_all(report_html(report, subject).as_bytes()))
}

fn page(f: &mut fmt::Formatter<'_>, report: &Report, subject: &str) -> fmt::Result {
    let title = report.title.as_deref().filter(|title| !title.trim().is_empty());
    let also = if title.is_some() { format!("{} · ", escaped(subject)) } else { String::new() };
    let title = escaped(title.unwrap_or(subject));
    write!(
        f,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <title>Safety check: {title}</title>\n<style>\n{style}</style>\n<main>\n\
             <header><div><p class=\"over\">Safety check</p><h1>{title}</h1><p class=\"quiet\">{also}{scope}</p></div>\
             <p class=\"verdict {class}\">{verdict}</p></header>\n",
        style = include_str!("style.css"),
        scope = report.scope(),
        class = match report.verdict {
            Verdict::Passed => "ok",
            Verdict::Unknown => "unknown",
            Verdict::Failed => "fail",
        },
        verdict = report.verdict(),
    )?;
    doubts(f, report)?;
    facts(f, report)?;
    report.map.iter().try_for_each(|map| writeln!(f, "{}", MapFigure::new(map, &report.clearances)))?;
    findings(f, report)?;
    violations(f, report)?;
    limits(f, report)?;
    writeln!(f, "<h2>Over time <small>the worst value among all drones</small></h2>\n<div class=\"charts\">")?;
    let moves = |series: &&Series| series.points.iter().any(|point| point.1.is_some_and(|value| value != 0.0));
    for series in report.series.iter().filter(moves) {
        let is_broken = report.violation_counts.contains_key(&series.kind);
        chart::write(f, series, report.limits.on(series.kind).value, is_broken)?;
        writeln!(f)?;
    }
    writeln!(f, "</div>")?;
    writeln!(f, "<h2>Not covered</h2>\n<ul>")?;
    report.left_out.iter().try_for_each(|note| writeln!(f, "<li>{}</li>", escaped(note)))?;
    writeln!(f, "</ul>\n<footer>This is a check of a file, not a permission to fly.</footer>\n</main>\n</html>")
}

fn doubts(f: &mut fmt::Formatter<'_>, report: &Report) -> fmt::Result {
    if report.doubts.is_empty() {
        return Ok(());
    }
    writeln!(f, "<section class=\"doubts\"><h2>Could not be judged</h2>\n<ul>")?;
    for Doubt { cause, remedy, .. } in &report.doubts {
        writeln!(f, "<li>{} <i>{}</i></li>", escaped(cause), escaped(remedy))?;
    }
    writeln!(f, "</ul></section>")
}

/// What was checked, where, when and by what.
fn facts(f: &mut fmt::Formatter<'_>, report: &Report) -> fmt::Result {
    let Report { files, site, map, .. } = report;
    let (now, version) = (jiff::Timestamp::now().strftime("%F %R UTC"), env!("CARGO_PKG_VERSION"));
    writeln!(f, "<dl>\n<dt>Checked<dd>{now}, with geoswarm {version}")?;
    if files.is_empty() && map.is_some() {
        writeln!(f, "<dt>Flight file<dd>None. This is a check of a design, before its export.")?;
    }
    for CheckedFile { name, sha256 } in files {
        writeln!(f, "<dt>Flight file<dd>{}<br><code>SHA-256 {sha256}</code>", escaped(name))?;
    }
    site.iter().try_for_each(|site| writeln!(f, "<dt>Site<dd>{}", site.place()))?;
    if let Some(audience) = map.as_ref().and_then(|map| map.audience) {
        writeln!(f, "<dt>Audience<dd>{:.1} m from the flown area", audience.place.distance(audience.nearest_flown))?;
    } else if map.is_some() {
        writeln!(f, "<dt>Audience<dd>Its place was not given.")?;
    }
    writeln!(f, "</dl>")
}

fn limits(f: &mut fmt::Formatter<'_>, report: &Report) -> fmt::Result {
    let limits = &report.limits;
    let measured =
        [Kind::Altitude, Kind::SpeedXy, Kind::SpeedUp, Kind::SpeedDown, Kind::AccelerationXy, Kind::AccelerationZ];
    let measured =
        measured.into_iter().chain(limits.has_own_upward().then_some(Kind::AccelerationUp)).chain([Kind::YawRate]);
    let distances = [
        ("Least distance between two drones, centre to centre", "m", limits.min_distance_m),
        ("The same, above their own pads while one takes off or lands", "m", limits.contact_m),
        ("Height up to which a drone is taking off or landing", "m", limits.min_nav_altitude_m),
        ("Least distance to fences, keep-out zones and buildings", "m", limits.margin_m),
    ];
    writeln!(
        f,
        "<section><h2>Limits</h2>\n<table class=\"list\"><thead><tr><th>Limit<th class=\"n\">Value<th>Set by<tbody>"
    )?;
    let measured = measured.map(|kind| (kind.label(), kind.unit(), limits.on(kind)));
    for (label, unit, Limit { value, source }) in distances.into_iter().chain(measured) {
        let source = match source {
            LimitSource::Option => "the operator",
            LimitSource::File => "the show",
            LimitSource::Default => "the checking program",
        };
        writeln!(f, "<tr><td>{label}<td class=\"n\"><b>{value}</b> <i>{unit}</i><td>{source}")?;
    }
    writeln!(f, "</table></section>")
}

fn findings(f: &mut fmt::Formatter<'_>, report: &Report) -> fmt::Result {
    writeln!(
        f,
        "<h2>Results</h2>\n<table><thead><tr><th>Measure<th class=\"n\">Worst<th>Limit<th>Drones<th class=\"n\">Time<th>Result<tbody>"
    )?;
    for finding in report.findings() {
        let excuse = report.excuse(&finding).map_or(String::new(), |cause| format!("<small>{cause}</small>"));
        let Finding { kind, label, value, limit, who, t, broken_by } = finding;
        let result = broken_by.map_or(format!("<span class=\"ok\">kept</span>{excuse}"), |by| {
            format!("<span class=\"fail\">broken by {by}</span>")
        });
        let (label, who, unit) = (escaped(&label), escaped(&who), kind.unit());
        let (sign, limit) = (if kind.has_lower_limit() { "≥" } else { "≤" }, limit.value);
        writeln!(
            f,
            "<tr><th>{label}<td class=\"n\"><b>{value:.3}</b> <i>{unit}</i><td class=\"w\">{sign} {limit} <i>{unit}</i><td>{who}\
                 <td class=\"n\">{t:.2} s<td>{result}"
        )?;
    }
    writeln!(f, "</table>")
}

fn violations(f: &mut fmt::Formatter<'_>, report: &Report) -> fmt::Result {
    for all in report.violations.chunk_by(|a, b| a.kind == b.kind) {
        let kind = all[0].kind;
        let count = report.violation_counts.get(&kind).copied().unwrap_or(all.len());
        let listed = if count > LISTED { format!("the worst {LISTED} of {count}") } else { count.to_string() };
        writeln!(f, "<h2>{} <small>violations: {listed}</small></h2>", kind.label())?;
        writeln!(
            f,
            "<table class=\"list\"><thead><tr><th>Drones<th class=\"n\">Worst<th class=\"n\">At<th class=\"n\">From<th class=\"n\">To<tbody>"
        )?;
        for violation @ Violation { zone, value, t, from_s, to_s, .. } in all.iter().take(LISTED) {
            let zone = zone.as_ref().map_or(String::new(), |zone| format!(" · {}", escaped(zone)));
            writeln!(
                f,
                "<tr><td>{}{zone}<td class=\"n\"><b>{value:.3}</b> <i>{}</i><td class=\"n\">{t:.2} s\
                     <td class=\"n\">{from_s:.2} s<td class=\"n\">{to_s:.2} s",
                escaped(&violation.who()),
                kind.unit()
            )?;
        }
        writeln!(f, "</table>")?;
    }
    Ok(())
}

/// A user's text, made safe to put in a page.
fn escaped(text: &str) -> String {
    let escape = |c: char| if "<>&\"'".contains(c) { format!("&#{};", u32::from(c)) } else { c.to_string() };
    one_line(text).chars().map(escape).collect()
}
