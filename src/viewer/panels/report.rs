//! The result of a safety check: the worst values, charts over time, and the violations.

use egui::{Button, RichText, Ui};
use egui_plot::{HLine, Line, Plot, VLine};

use crate::safety::{Kind, Report, Series, Verdict, Violation};
use crate::show::Doubt;
use crate::viewer::fonts::bold;
use crate::viewer::hints::hinted;
use crate::viewer::theme::{self, ROW_HEIGHT};
use crate::viewer::widgets::{self, clock, section};

/// What the user wants to see.
pub(super) struct Jump {
    pub time_s: f64,
    /// Those to move in on, if any.
    pub drones: Vec<usize>,
}

/// `charted` is the kind that the chart shows, and the list too if it has any.
pub(super) fn show(ui: &mut Ui, report: &Report, time_s: f64, charted: &mut Kind) -> Option<Jump> {
    let mut jump = None;
    ui.horizontal(|ui| {
        let colour = match report.verdict {
            Verdict::Passed => theme::GOOD,
            Verdict::Unknown => theme::WARNING,
            Verdict::Failed => theme::BAD,
        };
        ui.label(RichText::new(report.verdict()).font(bold(14.0)).color(colour));
        widgets::on_the_right(ui, |ui| ui.add(egui::Label::new(RichText::new(report.scope()).weak()).truncate()));
    });
    for Doubt { cause, remedy, settings, .. } in &report.doubts {
        ui.colored_label(theme::WARNING, cause);
        widgets::note(ui, hinted(remedy, settings));
    }
    let broken = || report.violations.iter().map(|violation| violation.kind);
    if let Some(kind) = broken().find(|kind| kind == charted).or(broken().next()) {
        let listed: Vec<_> = report.violations.iter().filter(|violation| violation.kind == kind).collect();
        let more = if listed.len() < report.violations.len() { " Click a red row below for the others." } else { "" };
        widgets::note(ui, format!("{}, limit {} {}.{more}", kind.label(), listed[0].limit, kind.unit()));
        jump = violations(ui, &listed).map(|chosen| Jump { time_s: chosen.t, drones: chosen.drones.clone() });
    }
    let series = report.series.iter().find(|series| series.kind == *charted).or(report.series.first());
    if let Some(series) = series {
        section(ui, &format!("{}, {}", series.kind.label(), series.kind.unit()));
        let clicked_s = chart(ui, series, report.limits.on(series.kind).value, time_s);
        jump = jump.or(clicked_s.map(|time_s| Jump { time_s, drones: Vec::new() }));
    }
    ui.scope(|ui| {
        (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (0.0, 21.0);
        for finding in report.findings() {
            let colour = if finding.broken_by.is_some() { theme::BAD } else { theme::TEXT };
            let value = RichText::new(format!("{:.2} {}", finding.value, finding.kind.unit())).color(colour);
            let is_charted = series.is_some_and(|series| series.kind == finding.kind);
            let row = Button::selectable(is_charted, &finding.label).right_text(value).truncate();
            let excuse = report.excuse(&finding).map_or(String::new(), |cause| format!(", {cause}"));
            let about = format!("{} at {}{excuse}. Limit: {}", finding.who, clock(finding.t), finding.limit);
            if ui.add_sized([ui.available_width(), 21.0], row).on_hover_text(about).clicked() {
                (*charted, jump) = (finding.kind, Some(Jump { time_s: finding.t, drones: Vec::new() }));
            }
        }
    });
    report.site.iter().for_each(|site| widgets::note(ui, site.to_string()));
    ui.collapsing("Left out of the check", |ui| report.left_out.iter().for_each(|line| widgets::note(ui, line)));
    jump
}

fn violations<'a>(ui: &mut Ui, violations: &[&'a Violation]) -> Option<&'a Violation> {
    let mut clicked = None;
    let list = egui::ScrollArea::vertical().id_salt("violations").max_height(4.5 * ROW_HEIGHT);
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        list.show_rows(ui, ROW_HEIGHT, violations.len(), |ui, rows| {
            for &violation in &violations[rows] {
                let Violation { kind, value, t, .. } = violation;
                let text = format!("{value:.2} {} by {}", kind.unit(), violation.who());
                let row = widgets::list_item(&text, clock(*t)).fill(theme::CARD);
                if widgets::wide(ui, row).on_hover_text(violation.to_string()).clicked() {
                    clicked = Some(violation);
                }
            }
        })
    });
    clicked
}

/// Returns the time that was clicked.
fn chart(ui: &mut Ui, series: &Series, limit: f64, time_s: f64) -> Option<f64> {
    let plot = Plot::new("chart").height(120.0).include_y(0.0).y_axis_min_width(24.0).grid_spacing(24.0..=120.0);
    let plot = plot.allow_drag(false).allow_zoom(false).allow_scroll(false).allow_boxed_zoom(false);
    let plot = plot.allow_axis_zoom_drag(false).show_x(false).show_y(false).grid_color(theme::LINE);
    let least_step_s = series.points.last().map_or(0.0, |point| point.0) / 4.0;
    let round_steps_s = [1.0, 2.0, 5.0, 10.0, 30.0, 60.0, 120.0, 300.0, 600.0, 1800.0, 3600.0];
    let step_s = round_steps_s.into_iter().find(|&step_s| step_s >= least_step_s).unwrap_or(least_step_s.round());
    let plot = plot.x_grid_spacer(egui_plot::uniform_grid_spacer(move |_| [step_s; 3]));
    let shown = plot.x_axis_formatter(|mark, _| clock(mark.value).replace(".0", "")).show(ui, |plot| {
        for run in series.points.split(|(_, value)| value.is_none()).filter(|run| !run.is_empty()) {
            let points: Vec<_> = run.iter().filter_map(|&(t, value)| Some([t, value?])).collect();
            plot.line(Line::new("", points).color(theme::ACCENT).width(1.5));
        }
        plot.hline(HLine::new("", limit).color(theme::BAD).style(egui_plot::LineStyle::dashed_dense()));
        plot.vline(VLine::new("", time_s).color(theme::TEXT));
        plot.pointer_coordinate()
    });
    if shown.response.is_pointer_button_down_on() { shown.inner.map(|point| point.x) } else { None }
}
